//! Rechecks a proof from its certificate, with no guessing and no search.

use upto_lang::Claim;
use upto_report::{Proof, Tool, Verdict, text};

use super::{Finding, Mismatch, Replay, require};
use crate::problem::{Problem, named};
use crate::proofs::{NoProof, Shown, by_method};
use crate::search::Sizes;
use crate::verdict::number;

impl Replay<'_> {
    pub(super) fn check_proof(&mut self, claim: &Claim, problem: &Problem, proof: &Proof) -> Finding {
        let said = self.said;
        let Some((prover, certificate)) = proof.method.parse().ok().and_then(by_method).zip(proof.certificate.as_ref())
        else {
            return Err(Mismatch("the claim is not finite, and its proof has no certificate of a known kind".into()));
        };
        let first = said.counterexample.iter().map(|found| found.point.clone()).collect();
        let listed: Vec<_> = said.counterexamples.clone().unwrap_or(first);
        let (shown, again) = match prover.recheck(problem, certificate, listed.len() + 1, &self.meter) {
            Ok(result) => result,
            Err(NoProof::Refused(why)) => return Err(Mismatch(format!("the certificate fails: {why}"))),
            Err(NoProof::Halted(_)) => {
                self.cut_short("the certificate");
                return Ok(());
            }
        };
        // Another version may word the same proof differently.
        require(again == *proof || self.report.tool.version != Tool::default().version, || {
            "the summary or the lemmas are not those of the certificate".into()
        })?;
        if again != *proof {
            self.say(format!("not rechecked: the proof as worded; its certificate shows this. {}", again.summary));
        }
        let searched = said.searched_up_to.as_deref().and_then(number);
        let agrees = match &shown {
            Shown::Always | Shown::SettledBy(_) => said.verdict == Verdict::Proved,
            Shown::Fails(places) => said.counterexample.as_ref().is_some_and(|found| {
                places.iter().take(listed.len()).map(|place| named(claim, &place.point)).eq(listed.iter().cloned())
                    && places.get(listed.len()).is_none_or(|next| searched.is_none_or(|searched| searched < next.size))
                    && found.point == listed[0]
                    && found.size == Some(places[0].size.to_string())
                    && (found.confirmed || found.values.is_empty())
            }),
        };
        require(agrees, || "the certificate shows something other than the report says".into())?;
        let method = prover.method();
        let Shown::SettledBy(enough) = shown else {
            self.say(format!("rechecked: the whole argument by {method}, from its certificate"));
            return Ok(());
        };
        let last = enough.max(problem.first.clone());
        self.say(format!("rechecked: by {method}, the sizes up to {} settle it", text::bound(&last.to_string())));
        self.redo(claim, &[Sizes { first: problem.first.clone(), last }])
    }
}
