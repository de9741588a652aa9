//! Seeks a proof for all sizes, and falls back on a sweep, so that a claim without one still gets a true bound.

use crate::methods::BEYOND_A_SWEEP;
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
use crate::evidence::{CoveredSpan, Ending, Limit, Reach};
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::provers::{self, NoProof, Prover, Shown};
use crate::resources::alarm::Alarm;
use crate::search::End;

/// The parts of a turn while provers are hopeful, in 120ths of its time. What is left goes to a search.
const ROUNDS: [Round; 3] = [Round::Proofs(20), Round::Search(4), Round::Proofs(55)];
/// These come first if several provers apply, so that a quick answer does not wait for a slow failure.
const GLANCES: [Round; 2] = [Round::Glances { each: 1, last: 4 }, Round::Search(1)];
const PARTS: u32 = 120;
/// If a search of a finite claim covers less than one part in so many in its first look, or leaves more than a sweep could
/// do, automata get a turn.
const HOPELESS_SHARE: u32 = 1000;
const FIRST_LOOK: Duration = Duration::from_secs(1);
const TIME_FOR_FAR_POINTS: Duration = Duration::from_secs(3);
/// Before a proof that needs a sweep of more sizes, the other provers get their try.
const LONG_SWEEP: u64 = 1 << 28;
/// What is proved is sampled among this many sizes.
const SAMPLED_SIZES: u32 = 1 << 16;

#[derive(Clone, Copy)]
enum Round {
    /// The provers share it.
    Proofs(u32),
    /// The last prover keeps no other waiting, so it gets longer.
    Glances { each: u32, last: u32 },
    /// For a counterexample, which would make further attempts pointless.
    Search(u32),
}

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
        let mut lacks = Vec::new();
        let glances = if hopeful.len() > 1 { &GLANCES[..] } else { &[] };
        for &round in glances.iter().chain(&ROUNDS) {
            if self.has_ended() || hopeful.is_empty() {
                break;
            }
            let (part, count) = (time / PARTS, hopeful.len());
            let (each, last) = match round {
                Round::Proofs(parts) => (part * parts / count as u32, part * parts / count as u32),
                Round::Glances { each, last } => (part * each, part * last),
                Round::Search(parts) if may_sweep => {
                    self.search_for(problem, time / PARTS * parts)?;
                    continue;
                }
                Round::Search(_) => continue,
            };
            let mut long_way = None;
            for (place, prover) in std::mem::take(&mut hopeful).into_iter().enumerate() {
                let share = if place + 1 == count { last } else { each };
                let alarm = Alarm::new(&self.options.interrupt, Duration::ZERO, Instant::now().checked_add(share));
                match prover.attempt(problem, self.options.failures_wanted(), &alarm.meter(&problem.memory)) {
                    Ok((Shown::SettledBy(enough), proof)) if enough > LONG_SWEEP.into() => {
                        long_way = Some((prover.method(), enough, proof))
                    }
                    Ok((shown, proof)) => return self.accept(problem, prover.method(), shown, proof, &first),
                    Err(NoProof::Refused(why)) => {
                        self.note_refusal(prover.method(), why, !may_sweep && !self.options.has_only_time())?
                    }
                    Err(NoProof::Stuck(why)) => self.note_refusal(prover.method(), why, false)?,
                    Err(NoProof::Halted(_)) => hopeful.push(prover),
                    Err(NoProof::Unfinished(lack)) => {
                        lacks.push((prover.method(), lack));
                        hopeful.push(prover);
                    }
                }
            }
            if let Some((method, enough, proof)) = long_way {
                return self.accept(problem, method, Shown::SettledBy(enough), proof, &first);
            }
        }
        let fails_early = first.event.is_some();
        drop(first);
        let lacking = hopeful.iter().map(|prover| {
            let latest = lacks.iter().rfind(|lack| lack.0 == prover.method());
            format!("not by {}: {}", prover.method(), latest.map_or(prover.lacks(), |lack| &lack.1))
        });
        self.standing.why_no_proof.extend(lacking);
        if self.standing.goal.bound.is_none() {
            // The claim will be verified, so its report has no `reason` to say this in.
            let (name, why) = (&self.claim.name, self.standing.why_no_proof.join("; "));
            self.listener.note(&format!("note: `{name}` is swept, since it is not proved ({why})"));
        }
        match self.options.method.filter(|_| self.standing.goal.bound_size().is_some() && !fails_early) {
            Some(method) if hopeful.is_empty() => {
                self.standing.ending = Ending::GaveUp(method, "it found no proof".into())
            }
            Some(_) => self.note_halt(Halt::Stopped),
            None if !self.has_ended() => self.search(problem, None)?,
            None => {}
        }
        Ok(())
    }

    /// A finite claim needs no prover, but automata can answer for points that no search will reach.
    pub(super) fn settle_finite(&mut self, problem: &Problem) -> Result<(), Trouble> {
        let (named, automata) = (self.options.method, provers::FOR_FAR_POINTS);
        let is_named = named == Some(automata.method());
        let is_whole = self.options.run.shard.is_none() && self.options.run.counterexamples.is_none();
        if !(is_whole && (named.is_none() || is_named)) || automata.applies(problem).is_err() {
            return self.search(problem, named.filter(|method| !method.proves()));
        }
        self.search_for(problem, FIRST_LOOK)?;
        let (done, all) =
            (self.standing.evidence.coverage.first_open(&problem.first), problem.last.clone().unwrap_or_default());
        if self.has_ended() || done > all {
            return Ok(());
        }
        if is_named
            || &all - &done > BEYOND_A_SWEEP.into()
            || (done - &problem.first) * HOPELESS_SHARE <= all - &problem.first
        {
            let end = Instant::now() + if is_named { PROOF_TIME } else { TIME_FOR_FAR_POINTS };
            let alarm = Alarm::new(
                &self.options.interrupt,
                Duration::ZERO,
                self.timing.deadline.into_iter().chain([end]).min(),
            );
            let meter = alarm.meter(&problem.memory);
            if let Ok((shown, proof)) = automata.attempt(problem, self.options.failures_wanted(), &meter) {
                let first = FirstPoints::new(problem, &self.timing.wrap_up.meter(&problem.memory), first_points::STEPS);
                return self.accept(problem, automata.method(), shown, proof, &first);
            }
        }
        self.search(problem, None)
    }

    /// Searches for a part of the turn. The end of that part is not the end of the turn.
    fn search_for(&mut self, problem: &Problem, time: Duration) -> Result<(), Trouble> {
        let end = self.timing.deadline.into_iter().chain(Instant::now().checked_add(time)).min();
        let alarm =
            std::mem::replace(&mut self.timing.search, Alarm::new(&self.options.interrupt, Duration::ZERO, end));
        let deadline = std::mem::replace(&mut self.timing.deadline, end);
        let result = self.search(problem, None);
        (self.timing.search, self.timing.deadline) = (alarm, deadline);
        // A proof needs neither the time nor the memory that a search has run out of.
        if matches!(self.standing.ending, Ending::Stopped(Limit::Time | Limit::Memory(_)))
            && !self.timing.search.has_rung()
        {
            (self.standing.ending, self.stop) = (Ending::Done, None);
        }
        result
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
        let last = problem.last.iter().filter(|_| problem.stated.is_finite()).cloned().fold(last, IBig::min);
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
