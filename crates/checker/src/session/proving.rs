//! Seeks a proof for all sizes, and falls back on a sweep, so that a claim without one still gets a true bound.

use std::time::{Duration, Instant};

use upto_limits::Halt;
use upto_number::IBig;
use upto_report::{Method, Proof};

use super::stages::{covered, disagreement};
use super::{PROOF_TIME, Session};
use crate::alarm::Alarm;
use crate::cross_check::{Prefix, sample_points};
use crate::problem::Problem;
use crate::proofs::{NoProof, Prover, Shown};
use crate::schedule::Findings;
use crate::search::{Place, Sizes};
use crate::timing::Timing;
use crate::verdict::{Goal, gaps, normalise};

/// The sixths of the time that the provers share before a short sweep, and after it.
const ROUNDS: [u32; 2] = [1, 3];
/// The short sweep takes about `2^SWEPT_BITS` points.
const SWEPT_BITS: usize = 20;
/// What is proved is sampled among this many sizes.
const SAMPLED_SIZES: u32 = 1 << 16;

fn up_to(problem: &Problem, last: IBig) -> Problem {
    Problem { last: Some(problem.last.iter().cloned().fold(last, IBig::min)), ..problem.clone() }
}

impl Session<'_> {
    fn has_ended(&self) -> bool {
        self.report.counterexample.is_some() || self.report.error.is_some() || self.report.reason.is_some()
    }

    /// Gives the reasons why there is no proof, if the claim is left open.
    pub(super) fn prove(
        &mut self,
        problem: &Problem,
        mut provers: Vec<&dyn Prover>,
        goal: &Goal,
        timing: &mut Timing,
    ) -> Result<Vec<String>, String> {
        if self.options.shard.is_some() {
            return Err("a proof cannot be shared among shards".into());
        }
        let is_named = self.options.method.is_some();
        let mut reasons = Vec::new();
        let mut refuse = |method: Method, why: String| match is_named {
            true => Err(format!("the method `{method}` does not apply: {why}")),
            false => {
                reasons.push(format!("not by {method}: {why}"));
                Ok(())
            }
        };
        for prover in std::mem::take(&mut provers) {
            match prover.applies(problem) {
                Ok(()) => provers.push(prover),
                Err(why) => refuse(prover.method(), why)?,
            }
        }
        let prefix = Prefix::new(problem, &timing.search.meter(&problem.memory));
        if prefix.summary().1.is_some() && !is_named {
            return self.search(problem, None, goal, timing).map(|()| reasons);
        }
        let time = self.deadline.map_or(PROOF_TIME, |deadline| deadline.saturating_duration_since(Instant::now()));
        let wanted = self.options.counterexamples.unwrap_or(1);
        for (round, sixths) in ROUNDS.into_iter().enumerate() {
            if round > 0 && !provers.is_empty() && !is_named {
                let last = &problem.first + (1u32 << (SWEPT_BITS / problem.claim.variables.len()));
                self.search(&up_to(problem, last), None, goal, timing)?;
            }
            if self.has_ended() {
                break;
            }
            let share = time / 6 * sixths / provers.len().max(1) as u32;
            for prover in std::mem::take(&mut provers) {
                let alarm = Alarm::new(&self.options.interrupt, Duration::ZERO, Instant::now().checked_add(share));
                match prover.attempt(problem, wanted, &alarm.meter(&problem.memory)) {
                    Ok(shown) => return self.accept(problem, (prover.method(), shown), &prefix, goal, timing),
                    Err(NoProof::Refused(why)) => refuse(prover.method(), why)?,
                    Err(NoProof::Halted(_)) => provers.push(prover),
                }
            }
        }
        drop(prefix);
        reasons.extend(provers.iter().map(|prover| format!("not by {}: {}", prover.method(), prover.lacks())));
        if problem.last.is_some() {
            self.note_fault(None, &[], Halt::Stopped.into());
        } else if !self.has_ended() {
            self.search(problem, None, goal, timing)?;
        }
        Ok(reasons)
    }

    fn accept(
        &mut self,
        problem: &Problem,
        (method, (shown, proof)): (Method, (Shown, Proof)),
        prefix: &Prefix,
        goal: &Goal,
        timing: &mut Timing,
    ) -> Result<Vec<String>, String> {
        let failures = match shown {
            Shown::SettledBy(enough) => return self.finish_by_sweep(problem, enough, (method, proof), goal, timing),
            Shown::Fails(places) => places,
            Shown::Always => Vec::new(),
        };
        self.report.method = method;
        self.check_decision(problem, &failures, prefix, timing).map_err(|why| disagreement(method, &why))?;
        let is_within = |place: &&Place| problem.last.as_ref().is_none_or(|last| place.size <= *last);
        let listed: Vec<_> = failures.iter().filter(is_within).cloned().collect();
        let Some(first) = failures.first() else {
            self.report.proof = Some(proof);
            return Ok(Vec::new());
        };
        // Only a sweep would find whether `where` admits a point within the bound.
        if listed.is_empty() && !prefix.admits_a_point() {
            return self.search(problem, None, goal, timing).map(|()| Vec::new());
        }
        let last = up_to(problem, &first.size - 1).last.unwrap_or_default();
        let checked = vec![(Sizes { first: problem.first.clone(), last }, prefix.admits_a_point())];
        self.report.covered.extend(covered(method, &Findings { checked, ..Findings::default() }));
        let end = listed.last().filter(|_| Some(listed.len()) == self.options.counterexamples);
        let end = end.map(|place| (place.clone(), crate::search::End::Enough));
        self.conclude(problem, None, (&listed, end.as_ref()), timing).map_err(|why| disagreement(method, &why))?;
        self.report.counterexample.iter_mut().for_each(|found| found.proof = Some(proof.clone()));
        Ok(Vec::new())
    }

    /// Compares what was decided with the reference, at the first points and at seeded ones.
    fn check_decision(
        &mut self,
        problem: &Problem,
        failures: &[Place],
        prefix: &Prefix,
        timing: &Timing,
    ) -> Result<(), String> {
        let sampled = failures.iter().map(|place| &place.size - 1).fold(&problem.first + SAMPLED_SIZES, IBig::min);
        let spans: Vec<_> = [Sizes { first: problem.first.clone(), last: sampled }]
            .into_iter()
            .filter(|span| span.first <= span.last)
            .collect();
        let checked = spans.iter().map(|span| (span.clone(), true)).collect();
        prefix
            .expectation()
            .check(problem, &Findings { checked, failures: failures.to_vec(), ..Findings::default() })?;
        let (first, seeded) =
            (prefix.summary().0, sample_points(problem, &spans, &timing.wrap_up.meter(&problem.memory))?);
        let method = self.report.method;
        self.add_cross_check(Some(format!(
            "{method} agrees with the reference at the first {first} points and {seeded} seeded ones"
        )));
        Ok(())
    }

    fn finish_by_sweep(
        &mut self,
        problem: &Problem,
        enough: IBig,
        (method, proof): (Method, Proof),
        goal: &Goal,
        timing: &mut Timing,
    ) -> Result<Vec<String>, String> {
        let enough = enough.max(problem.first.clone());
        self.search(&up_to(problem, enough.clone()), None, goal, timing)?;
        normalise(&mut self.report.covered, None);
        let sizes = upto_report::text::bound(&enough.to_string());
        if self.has_ended() || !gaps(&self.report.covered, &problem.first, Some(&enough)).is_empty() {
            return Ok(vec![format!("by {method}, a sweep to {sizes} would prove it")]);
        }
        if self.report.covered.iter().any(|span| span.admitted) {
            (self.report.method, self.report.proof) = (method, Some(proof));
        } else {
            self.report.reason = Some("the claim admits no point, so nothing was tested".into());
        }
        Ok(Vec::new())
    }
}
