//! Checks one claim: sets up the problem, runs its methods, cross-checks them, and keeps its report current.

mod proving;
mod stages;

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use upto_lang::reference::{Fault, Outcome, Reference};
use upto_lang::{Bound, Claim, Span};
use upto_limits::Halt;
use upto_number::IBig;
use upto_report::{ClaimError, ClaimReport, Verdict, text};

use crate::claim_start::{bound_of, last_size};
use crate::files::StateFile;
use crate::problem::{Problem, named, shown};
use crate::run::Progress;
use crate::schedule::Todo;
use crate::search::{End, Place, Sizes, Strategy};
use crate::timing::Timing;
use crate::verdict::{Goal, gaps, normalise, settle};
use crate::{Options, Spec, confirm, proofs, shard};

/// How long a claim with `bound = "all"` gets when no `--time` is given.
const PROOF_TIME: Duration = Duration::from_secs(60);
/// A run with only a time limit ends at this power of ten, which ranges can reach in a moment.
const FARTHEST_DIGITS: usize = 10_000;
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
    pub why_no_proof: Vec<String>,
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
            Ok(mut problem) => {
                (goal.first, goal.last) = (problem.first.clone(), problem.last.clone());
                if bound.is_none() && problem.last.is_none() {
                    problem.last = Some(IBig::from(10).pow(FARTHEST_DIGITS));
                }
                self.report.first_size = (!self.claim.is_finite()).then(|| problem.first.to_string());
                if let Err(message) = self.solve(&problem, &goal, &mut timing) {
                    self.report.error = Some(ClaimError { message, ..ClaimError::default() });
                }
            }
            Err(stumble) => self.note_fault(None, &stumble.point, stumble.fault),
        }
        let out_of_time = self.report.reason.as_deref() == Some(OUT_OF_TIME);
        goal.time_was_the_bound = (out_of_time || self.report.reason.is_none()) && bound.is_none();
        let listing_on = self.options.counterexamples.is_some() && self.report.counterexample.is_some();
        if let Some(stop) = self.report.reason.as_mut().filter(|_| !interrupt.load(Relaxed)) {
            let was_swept = wants_proof && !self.report.covered.is_empty();
            let opening = was_swept.then(|| format!("no proof was found, and the sweep {stop}"));
            *stop =
                [opening.unwrap_or(stop.clone())].into_iter().chain(self.why_no_proof).collect::<Vec<_>>().join("\n");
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
        if self.todo(problem)?.is_empty() {
            return Ok(());
        }
        if self.options.interrupt.load(Relaxed) {
            self.note_fault(None, &[], Halt::Stopped.into());
            return Ok(());
        }
        let (named, provers) = (self.options.method, proofs::for_claim(self.claim, self.options));
        if provers.is_empty() {
            // A finite claim needs no prover.
            return self.search(problem, named.filter(|&method| proofs::by_method(method).is_none()), goal, timing);
        }
        self.why_no_proof = self.prove(problem, provers, goal, timing)?;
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

    /// Replaces the check of the same kind by the same method, so that a resumed report does not grow.
    fn add_cross_check(&mut self, summary: Option<String>) {
        let kind = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
        if let Some(summary) = summary {
            self.report.cross_checks.retain(|known| kind(known) != kind(&summary));
            self.report.cross_checks.push(summary);
        }
    }

    /// Puts the failures and the end of a stage into the report. Fails if the reference disagrees.
    fn conclude(
        &mut self,
        problem: &Problem,
        strategy: Option<&dyn Strategy>,
        (failures, end): (&[Place], Option<&(Place, End)>),
        timing: &Timing,
    ) -> Result<(), String> {
        let meter = timing.wrap_up.meter(&problem.memory);
        if let Some(place) = failures.first() {
            let found = confirm::counterexample(problem, strategy, place, &meter)?;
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
                self.report.reason = Some(format!("`{}` stopped: {why}", self.report.method))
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
