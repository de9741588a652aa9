//! Runs the methods that search sizes in order, each with its audits and checkpoints.

mod audits;
mod saving;

use std::sync::Arc;
use std::time::{Duration, Instant};

use upto_lang::reference::Fault;
use upto_limits::Halt;
use upto_number::IBig;
use upto_report::Method;

use super::headway::Headway;
use super::trouble::Trouble;
use super::{Progress, Session};
use crate::audit::confirm;
use crate::audit::first_points::{Event, Expectation, FirstPoints};
use crate::error::Disagreement;
use crate::evidence::{CoveredSpan, Ending, Evidence, Limit, Reach};
use crate::methods::{self, Outset, Stage, Trial};
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::search::schedule::{self, Findings, Job, Todo, split_after};
use crate::search::{End, Strategy};

pub(crate) fn redone_by_shards(claim: &str) -> String {
    format!(
        "note: `{claim}` builds each size on those before it, so every shard redoes that work from the start; \
         shards will save little time"
    )
}

/// A search through a problem's open sizes, by one method after another.
struct Search<'s, 'a> {
    session: &'s mut Session<'a>,
    problem: &'s Problem,
    todo: Todo,
    failures: Vec<Place>,
    first_points: Option<FirstPoints<'s>>,
}

/// One method's part in a search.
struct Run {
    strategy: Arc<dyn Strategy>,
    trial: Option<Trial>,
    began: Instant,
    expectation: Expectation,
    /// The sizes that it has checked.
    checked: Vec<Sizes>,
    /// The points at which the reference has agreed with it.
    compared: Reach,
    /// `None` if it has checked all that it was given.
    end: Option<(Place, End)>,
    time_at_end: Duration,
    state_is_drafted: bool,
}

impl Session<'_> {
    /// Checks the sizes of the problem that are not yet covered.
    pub(super) fn search(&mut self, problem: &Problem, named: Option<Method>) -> Result<(), Trouble> {
        let todo = self.todo(problem)?;
        if let Some(limit) = self.known_limit().filter(|_| !todo.is_empty()) {
            self.standing.ending = Ending::Stopped(limit);
            return Ok(());
        }
        let choice = methods::choose(problem, named, &self.outset(problem, &todo))
            .map_err(|why| Trouble::DoesNotApply(named.unwrap_or(Method::Sweep), why))?;
        let before = self.standing.evidence.clone();
        let result =
            Search { session: self, problem, todo, failures: Vec::new(), first_points: None }.run(choice.stages);
        if result.is_err() {
            // Nothing that a faulty method has said is kept.
            self.standing.evidence = Evidence { method: self.standing.evidence.method, ..before };
        }
        result
    }

    fn outset(&self, problem: &Problem, todo: &Todo) -> Outset {
        let spans = self.standing.evidence.coverage.spans().iter().filter(|span| span.method == Method::Ranges);
        Outset {
            first_open: todo.front().map_or(&problem.first, |gap| &gap.first).clone(),
            decided_by_ranges: Sizes::count(spans.map(|span| &span.sizes)),
            may_use_ranges: !self.options.run.is_second_opinion,
            is_timed: self.options.has_only_time(),
        }
    }
}

impl Search<'_, '_> {
    fn run(mut self, stages: Vec<Stage>) -> Result<(), Trouble> {
        let mut most_covered = None;
        for Stage { strategy, until, trial } in stages {
            let for_later = until.map(|last| split_after(&mut self.todo, &last)).unwrap_or_default();
            if self.todo.is_empty() {
                self.todo = for_later;
                continue;
            }
            let method = strategy.method();
            self.session.standing.evidence.method = method;
            let run = self.run_stage(strategy, trial).map_err(|why| Trouble::Disagrees(method, why))?;
            let covered = Sizes::count(&run.checked);
            if most_covered.as_ref().is_none_or(|(most, _)| covered >= *most) {
                most_covered = Some((covered, method));
            }
            match run.end.map(|(_, end)| end) {
                None => self.todo = for_later,
                Some(End::HandOver(_)) => self.todo.extend(for_later),
                Some(End::Broken(why)) => return Err(Trouble::BrokeDown(method, why)),
                Some(End::Enough | End::Fault(_)) => break,
            }
        }
        // A bound that time has ended is credited to the method that did most for it.
        let standing = &mut self.session.standing;
        if let Some((_, method)) = most_covered.filter(|_| standing.ending == Ending::Stopped(Limit::Time)) {
            standing.evidence.method = method;
        }
        Ok(())
    }

    /// Runs one method on what is left.
    fn run_stage(&mut self, strategy: Arc<dyn Strategy>, trial: Option<Trial>) -> Result<Run, Disagreement> {
        let mut run = Run {
            strategy,
            trial,
            began: Instant::now(),
            expectation: Expectation::default(),
            checked: Vec::new(),
            compared: Reach::default(),
            end: None,
            time_at_end: Duration::ZERO,
            state_is_drafted: false,
        };
        self.audit_first_points(&mut run)?;
        self.restore_state(&mut run);
        self.search_sizes(&mut run)?;
        if !matches!(run.end, Some((_, End::Broken(_)))) {
            self.leave_fallback(&run);
            // The reference asks out of order, which turns a recurrence's window into a table, so it comes last.
            self.audit_by_rules(&run)?;
            self.save_state(&run);
            self.audit_by_reference(&run)?;
            self.note_fallbacks(&run);
            self.conclude(&run)?;
        }
        Ok(run)
    }

    fn search_sizes(&mut self, run: &mut Run) -> Result<(), Disagreement> {
        let mut threads = self.session.options.threads();
        loop {
            let mut findings = self.schedule(run, threads);
            self.settle_admission(&mut findings);
            run.expectation.check(self.problem, &findings.sizes(), first_event(&findings).as_ref())?;
            add_findings(&mut self.session.standing.evidence, &findings);
            run.checked.extend(findings.sizes());
            self.failures.extend(findings.failures);
            run.end = findings.end;
            run.time_at_end = findings.time_at_end;
            let Some((place, end)) = &run.end else { return Ok(()) };
            self.todo.retain(|gap| gap.last.as_ref().is_none_or(|last| *last >= place.size));
            self.todo.iter_mut().for_each(|gap| gap.first = place.size.clone().max(gap.first.clone()));
            // Work on later points may have taken the memory, and must not change the result.
            let is_out_of_memory = matches!(end, End::Fault(Fault::Halted(Halt::OutOfMemory { .. })));
            if !is_out_of_memory || threads == 1 || run.strategy.is_sequential() {
                return Ok(());
            }
            self.failures.retain(|failure| failure.size < place.size);
            threads = 1;
        }
    }

    /// Asks the reference whether `where` admits a point before the end, if the search has left that open.
    fn settle_admission(&self, findings: &mut Findings) {
        let first_failure = self.failures.first().or(findings.failures.first());
        if let Some((sizes, admitted @ false)) = findings.checked.last_mut().filter(|_| findings.admitted_near_the_end)
        {
            let last = first_failure.iter().map(|place| &place.size - 1).fold(sizes.last.clone(), IBig::min);
            *admitted = self.problem.admits_a_point_in(&Sizes { first: sizes.first.clone(), last });
        }
    }

    fn schedule(&mut self, run: &mut Run, threads: usize) -> Findings {
        let job = Job {
            strategy: run.strategy.clone(),
            todo: self.todo.clone(),
            threads,
            memory: self.problem.memory.clone(),
            wanted: self.session.options.failures_wanted() - self.failures.len(),
        };
        let began = Instant::now();
        let mut headway = run.trial.map(|trial| Headway::new(trial, self.session.timing.deadline));
        // Why the search was stopped, if not by the alarm.
        let mut cause = None;
        let mut findings = schedule::search(job, &mut |findings| {
            let Session { claim, listener, timing, .. } = &mut *self.session;
            listener.progress(&Progress::new(
                &claim.name,
                run.strategy.method(),
                &self.todo,
                findings,
                began,
                timing.deadline,
            ));
            if timing.checkpoint_is_due() {
                self.checkpoint(run, findings);
            }
            let shortage = self.problem.memory.check_process().err();
            cause = match headway.as_mut().map(|headway| headway.is_too_slow(&findings.sizes()) || shortage.is_some()) {
                Some(must_yield) => must_yield.then(|| End::HandOver("it makes too little headway".into())),
                None => shortage.map(|halt| End::Fault(halt.into())),
            };
            cause.is_some() || self.session.timing.search.has_rung()
        });
        if let (Some((place, end @ End::Fault(Fault::Halted(Halt::Stopped)))), Some(cause)) = (&mut findings.end, cause)
        {
            *end = cause;
            // The next method starts that size again.
            findings.failures.retain(|failure| run.trial.is_none() || failure.size < place.size);
        }
        findings
    }

    fn note_fallbacks(&mut self, run: &Run) {
        let meter = self.session.timing.wrap_up.meter(&self.problem.memory);
        let engine = run.strategy.engine().filter(|_| run.strategy.method() == Method::Sweep);
        self.session.standing.left_native_code =
            engine.and_then(|engine| engine.left_native_code(&run.checked, &meter));
    }

    /// Adds the failures, or else the reason for the end, to what is known.
    fn conclude(&mut self, run: &Run) -> Result<(), Disagreement> {
        let session = &mut *self.session;
        session.standing.ending = Ending::Done;
        if !self.failures.is_empty() {
            return session.note_failures(self.problem, run.strategy.engine(), &self.failures, run.end.as_ref());
        }
        match &run.end {
            Some((place, End::Fault(Fault::Halted(halt)))) => {
                session.note_halt(*halt);
                session.stop = Some((place.clone(), run.time_at_end));
            }
            Some((place, End::Fault(fault))) => {
                let meter = session.timing.wrap_up.meter(&self.problem.memory);
                let fault = confirm::error(self.problem, &place.point, &meter)?.unwrap_or_else(|| fault.clone());
                session.note_fault(Some(&place.size), &place.point, fault);
                session.stop = Some((place.clone(), Duration::ZERO));
            }
            Some((_, End::HandOver(why))) => {
                session.standing.ending = Ending::GaveUp(run.strategy.method(), why.clone())
            }
            Some((_, End::Enough | End::Broken(_))) | None => {}
        }
        Ok(())
    }
}

/// Sizes and what they rest on enter the evidence together, for a checkpoint as for the final report.
fn add_findings(evidence: &mut Evidence, findings: &Findings) {
    let span = |(sizes, admitted): &(Sizes, bool)| CoveredSpan::new(sizes.clone(), evidence.method, *admitted);
    let spans: Vec<_> = findings.checked.iter().map(span).collect();
    evidence.coverage.extend(spans);
    evidence.assumptions |= findings.assumptions;
}

fn first_event(findings: &Findings) -> Option<Event> {
    match (findings.failures.first(), &findings.end) {
        (Some(place), _) => Some(Event::Fails(place.clone())),
        (None, Some((place, End::Fault(Fault::Undefined { .. })))) => Some(Event::Undefined(place.clone())),
        (None, _) => None,
    }
}
