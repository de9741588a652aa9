//! Checks one claim: sets up the problem, runs its methods, cross-checks them, and keeps its report current.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use upto_lang::reference::{Fault, Outcome, Reference};
use upto_lang::{Bound, Claim, Span};
use upto_limits::Halt;
use upto_number::IBig;
use upto_report::{ClaimError, ClaimReport, Covered, Method, Tool, Verdict, text};

use crate::claim_start::{bound_of, last_size};
use crate::cross_check::{Prefix, far_points, spot_check};
use crate::files::StateFile;
use crate::methods::Stage;
use crate::problem::{Problem, named, shown};
use crate::run::Progress;
use crate::schedule::{Findings, Job, Todo, search, split_after};
use crate::search::{End, Place, Sizes, Strategy};
use crate::timing::Timing;
use crate::verdict::{Goal, gaps, normalise, settle};
use crate::{Options, Spec, confirm, methods, shard};

/// How long a claim with `bound = "all"` gets when no `--time` is given.
const PROOF_TIME: Duration = Duration::from_secs(60);
const PROBABLE_PRIMES: &str = "numbers above 2^64 that pass the Baillie-PSW test are prime";
pub(crate) const OUT_OF_TIME: &str = "stopped at the time limit";

/// What a session tells the run.
pub(crate) trait Listener {
    fn progress(&mut self, progress: &Progress);
    fn note(&mut self, text: &str);
    /// Returns whether the report has reached its file.
    fn checkpoint(&mut self, report: &ClaimReport) -> bool;
}

pub(crate) struct Session<'a> {
    pub spec: &'a Spec,
    pub claim: &'a Claim,
    pub options: &'a Options,
    pub deadline: Option<Instant>,
    pub state: Option<StateFile>,
    pub listener: &'a mut dyn Listener,
    /// Starts as what an earlier run left, or blank.
    pub report: ClaimReport,
}

impl Session<'_> {
    /// Gives the report, and whether more time would take it further.
    pub fn run(mut self) -> (ClaimReport, bool) {
        let (started, bound) = (Instant::now(), bound_of(self.claim, self.options));
        let wants_proof = bound == Some(Bound::All) && !self.claim.is_finite();
        let deadline = self.deadline.or(wants_proof.then(|| started + PROOF_TIME));
        let interrupt = &self.options.interrupt;
        let mut timing = Timing::start(interrupt, deadline, self.report.seconds);
        let meter = timing.search.meter(&self.options.budget());
        let mut goal = Goal { first: IBig::ZERO, last: None, time_was_the_bound: false };
        self.report.reason = None;
        match Problem::new(&self.spec.program, self.claim, last_size(bound.as_ref()), meter) {
            Ok(problem) => {
                (goal.first, goal.last) = (problem.first.clone(), problem.last.clone());
                self.report.first_size = (!self.claim.is_finite()).then(|| problem.first.to_string());
                if let Err(message) = self.solve(&problem, &goal, &mut timing) {
                    self.report.error = Some(ClaimError { message, ..ClaimError::default() });
                }
            }
            Err(stumble) => self.note_fault(None, &stumble.point, stumble.fault),
        }
        let out_of_time = self.report.reason.as_deref() == Some(OUT_OF_TIME);
        goal.time_was_the_bound = out_of_time && bound.is_none();
        let listing_on = self.options.counterexamples.is_some() && self.report.counterexample.is_some();
        if wants_proof && !interrupt.load(Relaxed) {
            self.report.reason = self.report.reason.take().map(|stop| format!("no method proves it; the sweep {stop}"));
        }
        let share_is_done = self.report.reason.is_none();
        settle(&mut self.report, self.claim, &goal);
        if let Some(shard) =
            self.options.shard.filter(|_| self.report.verdict == Verdict::Incomplete && self.report.reason.is_none())
        {
            self.report.reason = Some(format!("shard {shard} has done its share; `upto merge` joins the shards"));
            self.report.as_expected = share_is_done && !self.report.recorded_is_wrong;
        }
        self.report.seconds = timing.seconds();
        (self.report, out_of_time && !listing_on)
    }

    /// Fails with the message of an error that belongs to no point.
    fn solve(&mut self, problem: &Problem, goal: &Goal, timing: &mut Timing) -> Result<(), String> {
        self.check_recorded(problem, timing)?;
        if self.report.counterexample.is_some() || self.report.proof.is_some() {
            return Ok(());
        }
        let mut todo = self.todo(problem)?;
        if todo.is_empty() {
            return Ok(());
        }
        if self.options.interrupt.load(Relaxed) {
            self.note_fault(None, &[], Halt::Stopped.into());
            return Ok(());
        }
        let named = self.options.method;
        let choice = methods::choose(problem, named)
            .map_err(|why| format!("the method `{}` does not apply: {why}", named.unwrap_or(Method::Sweep)))?;
        let (earlier, mut failures) = (self.report.clone(), Vec::new());
        let mut prefix = None;
        for Stage { strategy, until } in &choice.stages {
            let rest = until.as_ref().map(|last| split_after(&mut todo, last)).unwrap_or_default();
            if todo.is_empty() {
                todo = rest;
                continue;
            }
            self.report.method = strategy.method();
            let (end, found) = self
                .run_stage(problem, (strategy, &mut prefix), &mut todo, goal, timing, &mut failures)
                .inspect_err(|_| self.report = ClaimReport { method: strategy.method(), ..earlier.clone() })?;
            self.report.reason = None;
            self.conclude(problem, strategy.as_ref(), (&failures, end.as_ref()), timing).map_err(|why| {
                self.report = ClaimReport { method: strategy.method(), ..earlier.clone() };
                disagreement(strategy.as_ref(), &why)
            })?;
            match end {
                None => todo = rest,
                Some((_, End::HandOver(_))) if !found => todo.extend(rest),
                Some(_) => break,
            }
        }
        Ok(())
    }

    fn check_recorded(&self, problem: &Problem, timing: &Timing) -> Result<(), String> {
        let Some(point) = &self.claim.counterexample else { return Ok(()) };
        let meter = timing.search.meter(&problem.memory);
        meter.set_steps(200_000);
        let mut reference = Reference::new(&problem.program, meter);
        let without_holds = Claim { holds: upto_lang::Expr::constant(true), ..self.claim.clone() };
        let outside = match reference.in_domain(self.claim, point) {
            Ok(false) => "`for` does not include",
            Ok(true) if reference.test(&without_holds, point) == Ok(Outcome::Skipped) => "`where` leaves out",
            _ => return Ok(()),
        };
        let message = format!("{outside} the recorded counterexample, {}", shown(self.claim, point));
        Err(self.located(&message, self.claim.counterexample_span))
    }

    /// The sizes that this run should check and no earlier one has.
    fn todo(&mut self, problem: &Problem) -> Result<Todo, String> {
        normalise(&mut self.report.covered, None);
        let covered = &self.report.covered;
        let Some(shard) = self.options.shard else {
            return Ok(gaps(covered, &problem.first, problem.last.as_ref()).into());
        };
        let last = problem.last.clone().ok_or("a proof cannot be shared among shards; give a number with --bound")?;
        let share = shard::share(shard, &Sizes { first: problem.first.clone(), last });
        Ok(share.iter().flat_map(|sizes| gaps(covered, &sizes.first, Some(&sizes.last))).collect())
    }

    /// Runs one method on what is left. Gives how it ended, and whether it has all the failures wanted.
    fn run_stage<'p>(
        &mut self,
        problem: &'p Problem,
        (strategy, prefix): (&Arc<dyn Strategy>, &mut Option<Prefix<'p>>),
        todo: &mut Todo,
        goal: &Goal,
        timing: &mut Timing,
        failures: &mut Vec<Place>,
    ) -> Result<(Option<(Place, End)>, bool), String> {
        let differs = |why: String| disagreement(strategy.as_ref(), &why);
        let is_fast = strategy.method() != Method::Reference;
        let meter = timing.search.meter(&problem.memory);
        let mut expectation = None;
        if is_fast {
            let first_points = prefix.get_or_insert_with(|| Prefix::new(problem, &meter));
            let summary = first_points.audit(strategy.as_ref(), &meter).map_err(differs)?;
            self.add_cross_check(summary);
            expectation = Some(first_points.expectation());
            // A trial of ranges leaves it for the sweep. Any other method needs the memory.
            prefix.take_if(|_| strategy.method() != Method::Ranges);
        }
        if self.options.shard.is_some_and(|shard| shard.count > 1)
            && strategy.builds_on_earlier_sizes()
            && !self.claim.is_finite()
        {
            self.listener.note(&crate::explain::redone_by_shards(&self.claim.name));
        }
        if let (Some(state), Some((next, _)), false) = (&mut self.state, todo.front(), self.report.covered.is_empty())
            && let Err(complaint) = state.restore(strategy.as_ref(), next)
        {
            self.listener.note(&complaint);
        }

        let wanted = self.options.counterexamples.unwrap_or(1);
        let (mut threads, mut spans) = (self.options.threads(), Vec::new());
        let end = loop {
            let job = Job {
                strategy: strategy.clone(),
                todo: todo.clone(),
                threads,
                memory: problem.memory.clone(),
                wanted: wanted - failures.len(),
            };
            let (all, began) = (todo.clone(), Instant::now());
            let findings = search(job, &mut |findings| {
                self.listener.progress(&Progress::new(
                    &self.claim.name,
                    strategy.method(),
                    &all,
                    findings,
                    began,
                    self.deadline,
                ));
                if timing.checkpoint_is_due() && !timing.search.has_rung() {
                    let trusted = expectation.as_ref().is_none_or(|expected| expected.check(problem, findings).is_ok());
                    if trusted && failures.is_empty() {
                        self.checkpoint(problem, strategy.as_ref(), findings, goal, timing);
                    }
                }
                timing.search.has_rung()
            });
            expectation.as_ref().map_or(Ok(()), |expected| expected.check(problem, &findings)).map_err(differs)?;
            self.report.covered.extend(covered(strategy.method(), &findings));
            if findings.probable_primes && !self.report.assumptions.iter().any(|known| known == PROBABLE_PRIMES) {
                self.report.assumptions.push(PROBABLE_PRIMES.into());
            }
            spans.extend(findings.checked.into_iter().map(|(sizes, _)| sizes));
            failures.extend(findings.failures);
            let Some((place, end)) = findings.end else { break None };
            todo.retain(|(_, last)| last.as_ref().is_none_or(|last| *last >= place.size));
            todo.iter_mut().for_each(|(first, _)| *first = place.size.clone().max(first.clone()));
            // Work on later points may have taken the memory, and must not change the result.
            if matches!(end, End::Fault(Fault::Halted(Halt::OutOfMemory { .. })))
                && threads > 1
                && !strategy.is_sequential()
            {
                failures.retain(|failure| failure.size < place.size);
                threads = 1;
                continue;
            }
            break Some((place, end));
        };
        if let Some((_, End::Broken(why))) = &end {
            return Err(format!("the method `{}` broke down: {why}", strategy.method()));
        }
        if let Some(state) = self.state.as_mut().filter(|_| failures.is_empty() && !self.claim.is_finite()) {
            state.finish(strategy.as_ref(), problem.memory.used(), timing.search.has_rung(), self.listener);
        }
        if let Some(first) = failures.first() {
            spans.retain(|sizes| sizes.first < first.size);
            spans.iter_mut().for_each(|sizes| sizes.last = sizes.last.clone().min(&first.size - 1));
        }
        if is_fast {
            let summary = far_points(problem, strategy.as_ref(), &spans, &timing.wrap_up.meter(&problem.memory))
                .map_err(differs)?;
            self.add_cross_check(summary);
            let summary = spot_check(problem, strategy.as_ref(), &timing.wrap_up.meter(&problem.memory));
            self.add_cross_check(summary.map_err(differs)?);
        }
        Ok((end, failures.len() >= wanted))
    }

    /// Replaces the check of the same kind by the same method, so that a resumed report does not grow.
    fn add_cross_check(&mut self, summary: Option<String>) {
        let kind = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
        if let Some(summary) = summary {
            self.report.cross_checks.retain(|known| kind(known) != kind(&summary));
            self.report.cross_checks.push(summary);
        }
    }

    fn checkpoint(
        &mut self,
        problem: &Problem,
        strategy: &dyn Strategy,
        findings: &Findings,
        goal: &Goal,
        timing: &mut Timing,
    ) {
        // State that is ahead of the report is of no use, so it is saved as a draft one tick before the
        // report, and put in place after it.
        if !std::mem::replace(&mut timing.state_is_drafted, true) {
            if let Some(state) = &mut self.state {
                state.draft_checkpoint(strategy, problem.memory.used(), self.listener);
            }
            return;
        }
        let mut report = self.report.clone();
        // A failure is confirmed before it is reported, and nothing past it counts as covered.
        report.covered.extend(covered(strategy.method(), findings));
        normalise(&mut report.covered, findings.failures.first().map(|place| &place.size));
        report.reason = Some("a checkpoint: the run had not ended when this was written".into());
        report.seconds = timing.seconds();
        settle(&mut report, self.claim, goal);
        if self.listener.checkpoint(&report)
            && let Some(state) = &mut self.state
        {
            state.publish();
        }
        (timing.last_checkpoint, timing.state_is_drafted) = (Instant::now(), false);
    }

    /// Puts the failures and the end of a stage into the report. Fails if the reference disagrees.
    fn conclude(
        &mut self,
        problem: &Problem,
        strategy: &dyn Strategy,
        (failures, end): (&[Place], Option<&(Place, End)>),
        timing: &Timing,
    ) -> Result<(), String> {
        let meter = timing.wrap_up.meter(&problem.memory);
        if let Some(place) = failures.first() {
            let found = confirm::counterexample(problem, Some(strategy), place, &meter)?;
            self.report.counterexample =
                Some(upto_report::Counterexample { size: Some(place.size.to_string()), ..found });
            if self.options.counterexamples.is_some() {
                // With one variable a size is one point, so the size of the last failure is complete too.
                let is_whole = |end: &End| *end == End::Enough && self.claim.variables.len() == 1;
                let searched =
                    end.map_or(problem.last.clone(), |(place, end)| Some(&place.size - u8::from(!is_whole(end))));
                // A shard searches only its share.
                let searched = searched.filter(|_| self.options.shard.is_none());
                self.report.counterexamples =
                    Some(failures.iter().map(|place| named(self.claim, &place.point)).collect());
                self.report.searched_up_to = searched.filter(|_| !self.claim.is_finite()).map(|size| size.to_string());
            }
            return Ok(());
        }
        match end {
            Some((place, End::Fault(fault))) => {
                let is_error = matches!(fault, Fault::Undefined { .. });
                let confirmed = if is_error { confirm::error(problem, place, &meter)? } else { None };
                self.note_fault(Some(&place.size), &place.point, confirmed.unwrap_or_else(|| fault.clone()));
            }
            Some((_, End::HandOver(why))) => {
                self.report.reason = Some(format!("`{}` stopped: {why}", strategy.method()))
            }
            _ => {}
        }
        Ok(())
    }

    fn note_fault(&mut self, size: Option<&IBig>, point: &[upto_lang::Value], fault: Fault) {
        let point = (!point.is_empty()).then(|| named(self.claim, point));
        match fault {
            Fault::Undefined { message, span } => {
                let size = size.map(IBig::to_string);
                self.report.error = Some(ClaimError { message: self.located(&message, span), point, size });
            }
            Fault::Halted(halt) => {
                self.report.stopped_at = point;
                self.report.reason = Some(match halt {
                    Halt::OutOfMemory { needed } => self.options.out_of_memory(needed),
                    _ if self.options.interrupt.load(Relaxed) => "stopped by a signal".into(),
                    _ => OUT_OF_TIME.into(),
                });
            }
        }
    }

    fn located(&self, message: &str, span: Span) -> String {
        let source = &self.spec.program.text;
        let Some((line, column)) = source.position(span) else { return message.into() };
        format!(
            "{message}\nin `{}`, at {}:{line}:{column}",
            text::abridged(&source.snippet(span)),
            self.spec.record.path
        )
    }
}

fn covered(method: Method, findings: &Findings) -> impl Iterator<Item = Covered> {
    findings.checked.iter().map(move |(sizes, admitted)| Covered {
        from: sizes.first.to_string(),
        to: sizes.last.to_string(),
        method,
        version: Tool::default().version,
        admitted: *admitted,
    })
}

fn disagreement(strategy: &dyn Strategy, why: &str) -> String {
    format!(
        "the method `{}` disagrees with the reference evaluator: {why}. This is a bug in upto: please report it. \
         `--method reference` avoids it",
        strategy.method()
    )
}
