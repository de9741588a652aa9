//! The methods, and the choice among them.

mod exact;

mod ranges;
mod sparse;
mod sweep;
mod table;

use std::sync::Arc;

use upto_lang::Inapplicable;
use upto_number::IBig;
use upto_report::Method;

use crate::problem::Problem;
use crate::search::Strategy;

/// With fewer sizes than this, a sweep is too quick for `ranges` to be worth a try.
const FEWEST_FOR_RANGES: u64 = 1 << 25;
/// Where no sweep could finish, `ranges` is tried again after so many sizes, with so many steps.
const SECOND_CHANCES: [(u64, u64); 2] = [(1 << 24, 1 << 23), (1 << 30, 1 << 26)];
const BEYOND_A_SWEEP: u64 = 1 << 40;

/// One method's turn.
pub(crate) struct Stage {
    pub strategy: Arc<dyn Strategy>,
    /// The last size that it is given, if the next stage should take over even where this one pays.
    pub until: Option<IBig>,
}

/// The methods to run, each from where the one before hands over.
#[derive(Default)]
pub(crate) struct Choice {
    pub stages: Vec<Stage>,
    /// What is known of each stage, and why no faster method applies, for `explain`.
    pub notes: Vec<String>,
    pub bytes_per_size: f64,
}

impl Choice {
    fn then(mut self, strategy: Arc<dyn Strategy>, until: Option<IBig>) -> Self {
        self.stages.push(Stage { strategy, until });
        self
    }
}

/// Fails, with the reason, if the method that was named does not apply.
pub(crate) fn choose(problem: &Problem, named: Option<Method>) -> Result<Choice, Inapplicable> {
    let (mut choice, Problem { program, claim, .. }) = (Choice::default(), problem);
    match named {
        Some(Method::Reference) => return Ok(choice.then(Arc::new(exact::ByReference(problem.clone())), None)),
        Some(Method::Ranges) => {
            upto_ranges::applies(program, claim)?;
            return Ok(choice.then(Arc::new(ranges::ByRanges::new(problem, None)), None));
        }
        None | Some(Method::Sparse) => match upto_plan::two_heaps::plan_sparse(program, claim) {
            Ok(plan) => {
                choice.notes.push(plan.description.clone());
                choice.bytes_per_size = plan.bytes_per_size;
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
        _ if named.is_some() => {}
        Err(why) => choice.notes.push(format!("not by ranges: {why}")),
        Ok(()) if sizes < FEWEST_FOR_RANGES => choice.notes.push("not by ranges: the bound is small".into()),
        Ok(()) => {
            let credit = ranges::trial_credit(problem, sizes, sweep.has_state());
            let trial = |credit| Arc::new(ranges::ByRanges::new(problem, Some(credit)));
            choice = choice.then(trial(credit), None);
            for (swept, credit) in SECOND_CHANCES.into_iter().filter(|_| sizes > BEYOND_A_SWEEP && !sweep.has_state()) {
                choice = choice.then(sweep.clone(), Some(&problem.first + swept)).then(trial(credit), None);
            }
        }
    }
    Ok(choice.then(sweep, None))
}
