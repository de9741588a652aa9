//! The methods, and the choice among them.

mod exact;

mod premise;
mod ranges;
mod rows;
mod sparse;
mod sweep;
mod table;
mod within_size;

use std::sync::Arc;
use std::time::Duration;

use upto_lang::Inapplicable;
use upto_number::IBig;
use upto_report::Method;

use crate::problem::Problem;
use crate::search::Strategy;

/// With fewer sizes than this, a sweep is too quick for `ranges` to be worth a try.
const FEWEST_FOR_RANGES: u64 = 1 << 25;
/// Where no sweep could finish, `ranges` is tried again after so many sizes, with so many steps.
const SECOND_CHANCES: [(u64, u64); 2] = [(1 << 24, 1 << 23), (1 << 30, 1 << 26)];
pub(crate) const BEYOND_A_SWEEP: u64 = 1 << 40;

/// One method's turn.
pub(crate) struct Stage {
    pub strategy: Arc<dyn Strategy>,
    /// The last size that it is given, if the next stage should take over even where this one pays.
    pub until: Option<IBig>,
    /// Set if it must yield to the next stage when it is slow.
    pub trial: Option<Trial>,
}

/// The terms on which a method is tried.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    /// How long it may take before it has paid; `None` where a sweep would gain next to nothing.
    pub time: Option<Duration>,
}

/// Where a search starts.
pub(crate) struct Outset {
    pub first_open: IBig,
    /// How many sizes earlier turns have decided by ranges.
    pub decided_by_ranges: IBig,
    pub may_use_ranges: bool,
    /// Whether it has no bound but the time.
    pub is_timed: bool,
}

impl Outset {
    pub fn fresh(problem: &Problem) -> Self {
        Self { first_open: problem.first.clone(), decided_by_ranges: IBig::ZERO, may_use_ranges: true, is_timed: false }
    }
}

/// The methods to run, each from where the one before hands over.
#[derive(Default)]
pub(crate) struct Choice {
    pub stages: Vec<Stage>,
    /// What is known of each stage, and why no faster method applies, for `explain`.
    pub notes: Vec<String>,
}

impl Choice {
    fn then(mut self, strategy: Arc<dyn Strategy>, until: Option<IBig>) -> Self {
        self.stages.push(Stage { strategy, until, trial: None });
        self
    }

    fn then_try_ranges(mut self, problem: &Problem, outset: &Outset, steps: u64) -> Self {
        let (strategy, trial) = ranges::on_trial(problem, outset, steps);
        self.stages.push(Stage { strategy: Arc::new(strategy), until: None, trial: Some(trial) });
        self
    }
}

/// Fails, with the reason, if the method that was named does not apply.
pub(crate) fn choose(problem: &Problem, named: Option<Method>, outset: &Outset) -> Result<Choice, Inapplicable> {
    let (mut choice, Problem { program, claim, .. }) = (Choice::default(), problem);
    match named {
        Some(Method::Reference) => return Ok(choice.then(Arc::new(exact::ByReference(problem.clone())), None)),
        Some(Method::Ranges) => {
            upto_ranges::applies(program, claim)?;
            return Ok(choice.then(Arc::new(ranges::ByRanges::new(problem, outset, None)), None));
        }
        None | Some(Method::Sparse) => match upto_plan::two_heaps::plan_sparse(program, claim) {
            Ok(plan) => {
                choice.notes.push(plan.description.clone());
                return Ok(choice.then(Arc::new(sparse::Sparse::new(problem, plan)), None));
            }
            Err(why) if named.is_some() => return Err(why),
            Err(why) => choice.notes.push(format!("not sparse: {why}")),
        },
        Some(_) => {}
    }
    if let Ok(plan) = upto_plan::two_heaps::plan_table(program, claim) {
        choice.notes.push(plan.description.clone());
        choice = choice.then(Arc::new(table::Streamed::new(problem, plan)), None);
    }
    let sweep: Arc<dyn Strategy> = Arc::new(sweep::Sweep::new(problem));
    let sizes = problem
        .last
        .as_ref()
        .map_or(u64::MAX, |last| (last - &problem.first).max(IBig::ZERO).try_into().unwrap_or(u64::MAX));
    match upto_ranges::applies(program, claim) {
        _ if named.is_some() || !outset.may_use_ranges => {}
        Err(why) => choice.notes.push(format!("not by ranges: {why}")),
        Ok(()) if sizes < FEWEST_FOR_RANGES => choice.notes.push("not by ranges: the bound is small".into()),
        Ok(()) => {
            let credit = ranges::trial_credit(problem, sizes, sweep.has_state());
            choice = choice.then_try_ranges(problem, outset, credit);
            for (swept, credit) in SECOND_CHANCES.into_iter().filter(|_| sizes > BEYOND_A_SWEEP && !sweep.has_state()) {
                choice = choice
                    .then(sweep.clone(), Some(&outset.first_open + swept))
                    .then_try_ranges(problem, outset, credit);
            }
        }
    }
    Ok(choice.then(sweep, None))
}
