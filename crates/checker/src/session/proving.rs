//! Seeks a proof for all sizes, and falls back on a sweep, so that a claim without one still gets a true bound.

use std::time::{Duration, Instant};

use upto_lang::Inapplicable;
use upto_limits::Halt;
use upto_number::IBig;
use upto_report::{AuditKind, Method, Proof};

use super::trouble::Trouble;
use super::{PROOF_TIME, Session};
use crate::audit::first_points::{self, Event, FirstPoints};
use crate::audit::samples::{Effort, sample};
use crate::error::Disagreement;
use crate::evidence::{CoveredSpan, Ending, Reach};
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::provers::{NoProof, Prover, Shown};
use crate::resources::alarm::Alarm;
use crate::search::End;

/// The sixths of the time that the provers share before a short sweep, and after it.
const ROUNDS: [u32; 2] = [1, 3];
/// The short sweep takes about `2^SWEPT_BITS` points.
const SWEPT_BITS: usize = 20;
/// What is proved is sampled among this many sizes.
const SAMPLED_SIZES: u32 = 1 << 16;

impl Session<'_> {
    fn has_ended(&self) -> bool {
        self.standing.evidence.is_settled() || self.standing.ending != Ending::Done
    }

    fn note_refusal(&mut self, method: Method, why: Inapplicable, is_an_error: bool) -> Result<(), Trouble> {
        if is_an_error {
            return Err(Trouble::DoesNotApply(method, why));
        }
        self.standing.why_no_proof.push(format!("not by {method}: {why}"));
        Ok(())
    }

    pub(super) fn prove(&mut self, problem: &Problem, provers: Vec<&dyn Prover>) -> Result<(), Trouble> {
        if self.options.run.shard.is_some() {
            return Err(Trouble::ProofInShards);
        }
        let may_sweep = self.options.method.is_none();
        let mut hopeful = Vec::new();
        for prover in provers {
            match prover.applies(problem) {
                Ok(()) => hopeful.push(prover),
                Err(why) => self.note_refusal(prover.method(), why, !may_sweep)?,
            }
        }
        let first = FirstPoints::new(problem, &self.timing.search.meter(&problem.memory), first_points::STEPS);
        if first.event.is_some() && may_sweep {
            return self.search(problem, None);
        }
        let time =
            self.timing.deadline.map_or(PROOF_TIME, |deadline| deadline.saturating_duration_since(Instant::now()));
        for (round, sixths) in ROUNDS.into_iter().enumerate() {
            if round > 0 && !hopeful.is_empty() && may_sweep {
                let last = &problem.first + (1u32 << (SWEPT_BITS / problem.claim.variables.len()));
                self.search(&problem.up_to(last), None)?;
            }
            if self.has_ended() {
                break;
            }
            let share = time / 6 * sixths / hopeful.len().max(1) as u32;
            for prover in std::mem::take(&mut hopeful) {
                let alarm = Alarm::new(&self.options.interrupt, Duration::ZERO, Instant::now().checked_add(share));
                match prover.attempt(problem, self.options.failures_wanted(), &alarm.meter(&problem.memory)) {
                    Ok((shown, proof)) => return self.accept(problem, prover.method(), shown, proof, &first),
                    Err(NoProof::Refused(why)) => {
                        self.note_refusal(prover.method(), why, !may_sweep && !self.options.has_only_time())?
                    }
                    Err(NoProof::Halted(_)) => hopeful.push(prover),
                }
            }
        }
        drop(first);
        let lacking = hopeful.iter().map(|prover| format!("not by {}: {}", prover.method(), prover.lacks()));
        self.standing.why_no_proof.extend(lacking);
        if self.standing.goal.bound.is_none() {
            // The claim will be verified, so its report has no `reason` to say this in.
            let (name, why) = (&self.claim.name, self.standing.why_no_proof.join("; "));
            self.listener.note(&format!("note: `{name}` is swept, since it is not proved ({why})"));
        }
        if self.standing.goal.bound_size().is_some() {
            self.note_halt(Halt::Stopped);
        } else if !self.has_ended() {
            self.search(problem, None)?;
        }
        Ok(())
    }

    fn accept(
        &mut self,
        problem: &Problem,
        method: Method,
        shown: Shown,
        proof: Proof,
        first: &FirstPoints,
    ) -> Result<(), Trouble> {
        self.standing.why_no_proof.clear();
        let failures = match shown {
            Shown::SettledBy(enough) => return self.finish_by_sweep(problem, enough, method, proof),
            Shown::Fails(places) => places,
            Shown::Always => Vec::new(),
        };
        self.standing.evidence.method = method;
        let disagrees = |why| Trouble::Disagrees(method, why);
        self.audit_decision(problem, failures.first(), first).map_err(disagrees)?;
        let Some(least) = failures.first() else {
            self.standing.evidence.proof = Some(proof);
            return Ok(());
        };
        let is_within = |place: &&Place| problem.last.as_ref().is_none_or(|last| place.size <= *last);
        let listed: Vec<_> = failures.iter().filter(is_within).cloned().collect();
        // Only a sweep would find whether `where` admits a point within the bound.
        if listed.is_empty() && !first.admits_a_point() {
            return self.search(problem, None);
        }
        if let Some(last) = listed.last() {
            let end = (listed.len() == self.options.failures_wanted()).then(|| (last.clone(), End::Enough));
            self.note_failures(problem, None, &listed, end.as_ref()).map_err(disagrees)?;
        }
        let evidence = &mut self.standing.evidence;
        evidence.failure.iter_mut().for_each(|failure| failure.proof = Some(proof.clone()));
        let sizes =
            Sizes { first: problem.first.clone(), last: problem.up_to(&least.size - 1).last.unwrap_or_default() };
        evidence.coverage.extend([CoveredSpan::new(sizes, method, first.admits_a_point())]);
        Ok(())
    }

    /// Compares what was decided with the reference, at the first points and at seeded ones.
    fn audit_decision(
        &mut self,
        problem: &Problem,
        least_failure: Option<&Place>,
        first: &FirstPoints,
    ) -> Result<(), Disagreement> {
        let last = least_failure.iter().map(|place| &place.size - 1).fold(&problem.first + SAMPLED_SIZES, IBig::min);
        let passed = Sizes::between(problem.first.clone(), last);
        first.expectation().check(problem, passed.as_slice(), least_failure.cloned().map(Event::Fails).as_ref())?;
        let mut reference = problem.reference(&self.timing.wrap_up.meter(&problem.memory), 0);
        let seeded = sample(problem, passed.as_slice(), &mut reference, Effort::USUAL)?;
        let evidence = &mut self.standing.evidence;
        let (method, leading, count) = (evidence.method, first.points.len(), seeded.len());
        evidence
            .audits
            .say(format!("{method} agrees with the reference at the first {leading} points and {count} seeded ones"));
        evidence
            .audits
            .record(AuditKind::Reference, first.reach().and(Reach::of(seeded.iter().map(|(place, _)| &place.size))));
        Ok(())
    }

    /// The proof stands once the sizes up to `enough` have been swept.
    fn finish_by_sweep(
        &mut self,
        problem: &Problem,
        enough: IBig,
        method: Method,
        proof: Proof,
    ) -> Result<(), Trouble> {
        let needed = Sizes { first: problem.first.clone(), last: enough.max(problem.first.clone()) };
        self.search(&problem.up_to(needed.last.clone()), None)?;
        if self.has_ended() || !self.standing.evidence.coverage.includes(&needed) {
            let last = upto_report::text::exact_size(&needed.last.to_string());
            self.standing.why_no_proof.push(format!("by {method}, a sweep to {last} would prove it"));
        } else if self.standing.evidence.coverage.spans().iter().any(|span| span.admitted) {
            self.standing.evidence.method = method;
            self.standing.evidence.proof = Some(proof);
        } else {
            self.standing.ending = Ending::NoPoint;
        }
        Ok(())
    }
}
