//! Runs the methods that search sizes in order, with their cross-checks and checkpoints.

use std::sync::Arc;
use std::time::Instant;

use upto_lang::reference::Fault;
use upto_limits::Halt;
use upto_report::{ClaimReport, Covered, Method, Tool};

use super::Session;
use crate::cross_check::{Prefix, far_points, spot_check};
use crate::methods::{self, Stage};
use crate::problem::Problem;
use crate::run::Progress;
use crate::schedule::{Findings, Job, Todo, search, split_after};
use crate::search::{End, Place, Strategy};
use crate::timing::Timing;
use crate::verdict::{Goal, normalise, settle};

const PROBABLE_PRIMES: &str = "numbers above 2^64 that pass the Baillie-PSW test are prime";

impl Session<'_> {
    /// Checks the sizes of the problem that are not yet covered.
    pub(super) fn search(
        &mut self,
        problem: &Problem,
        named: Option<Method>,
        goal: &Goal,
        timing: &mut Timing,
    ) -> Result<(), String> {
        let mut todo = self.todo(problem)?;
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
            self.conclude(problem, Some(strategy.as_ref()), (&failures, end.as_ref()), timing).map_err(|why| {
                self.report = ClaimReport { method: strategy.method(), ..earlier.clone() };
                disagreement(strategy.method(), &why)
            })?;
            match end {
                None => todo = rest,
                Some((_, End::HandOver(_))) if !found => todo.extend(rest),
                Some(_) => break,
            }
        }
        Ok(())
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
        let differs = |why: String| disagreement(strategy.method(), &why);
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
}

pub(super) fn covered(method: Method, findings: &Findings) -> impl Iterator<Item = Covered> {
    findings.checked.iter().map(move |(sizes, admitted)| Covered {
        from: sizes.first.to_string(),
        to: sizes.last.to_string(),
        method,
        version: Tool::default().version,
        admitted: *admitted,
    })
}

pub(super) fn disagreement(method: Method, why: &str) -> String {
    format!(
        "the method `{method}` disagrees with the reference evaluator: {why}. This is a bug in upto: please report it. \
         `--method reference` avoids it"
    )
}
