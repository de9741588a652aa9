//! Rechecks a proof from its certificate, with no guessing and no search.

use upto_report::{Proof, Tool, Verdict, text};

use super::{Finding, Mismatch, Replay, require};
use crate::files::Integrity;
use crate::points::{Place, Sizes, named};
use crate::problem::Problem;
use crate::provers::{NoProof, Shown, by_method};

impl Replay<'_> {
    pub(super) fn check_proof(&mut self, problem: &Problem, proof: &Proof) -> Finding {
        let Some((prover, certificate)) = proof.method.parse().ok().and_then(by_method).zip(proof.certificate.as_ref())
        else {
            return Err(Mismatch("the claim is not finite, and its proof has no certificate of a known kind".into()));
        };
        let listed = self.standing.evidence.listing.as_ref().map_or(1, |listing| listing.points.len());
        let (shown, again) = match prover.recheck(problem, certificate, listed + 1, &self.meter) {
            Ok(result) => result,
            Err(NoProof::Refused(why) | NoProof::Stuck(why)) => {
                return Err(Mismatch(format!("the certificate fails: {why}")));
            }
            Err(NoProof::Halted(_) | NoProof::Unfinished(_)) => {
                self.out.cut_short("the certificate");
                return Ok(());
            }
        };
        if again != *proof {
            // Another release may word the same proof differently, and 0.1.0 kept old names after a rename.
            let is_this_release = self.stored.report.tool.version == Tool::default().version;
            let is_reworded_by_hand =
                self.stored.integrity == Integrity::Unsealed && again.certificate == proof.certificate;
            require(!is_this_release && !is_reworded_by_hand, || {
                "the summary or the lemmas are not those of the certificate".into()
            })?;
            self.out.say(format!("not rechecked: the proof as worded; its certificate shows this. {}", again.summary));
        }
        let agrees = match &shown {
            Shown::Always | Shown::SettledBy(_) => self.said.verdict == Verdict::Proved,
            Shown::Fails(places) => self.lists_just(places),
        };
        require(agrees, || "the certificate shows something other than the report says".into())?;
        let method = prover.method();
        let Shown::SettledBy(enough) = shown else {
            self.out.say(format!("rechecked: the whole argument by {method}, from its certificate"));
            return Ok(());
        };
        let last = enough.max(problem.first.clone());
        self.out
            .say(format!("rechecked: by {method}, the sizes up to {} settle it", text::exact_size(&last.to_string())));
        self.redo(problem, &[Sizes { first: problem.first.clone(), last }])
    }

    /// Whether the report's failures are the first of these, and it calls its list complete only where it is.
    fn lists_just(&self, places: &[Place]) -> bool {
        let evidence = &self.standing.evidence;
        let Some(failure) = &evidence.failure else { return false };
        let listed = evidence.listing.as_ref().map_or(std::slice::from_ref(&failure.point), |listing| &listing.points);
        let complete_to = evidence.listing.as_ref().and_then(|listing| listing.complete_to.as_ref());
        places.iter().take(listed.len()).map(|place| named(self.claim, &place.point)).eq(listed.iter().cloned())
            && places.get(listed.len()).is_none_or(|next| complete_to < Some(&next.size))
            && failure.size == places[0].size
            && (failure.confirmation.by_reference
                || (failure.confirmation.values.is_empty() && failure.confirmation.witnesses.is_empty()))
    }
}
