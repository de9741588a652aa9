//! The methods, and the choice among them.

mod engine;
mod exact;
mod local_check;
mod sparse;
mod sweep;
mod table;

use std::sync::Arc;

pub(crate) use engine::Engine;
use upto_report::Method;

use crate::problem::Problem;
use crate::search::Strategy;

/// The methods to run, each from where the one before hands over.
pub(crate) struct Choice {
    pub stages: Vec<Arc<dyn Strategy>>,
    /// What is known of each stage, and why no faster method applies, for `explain`.
    pub notes: Vec<String>,
    pub bytes_per_size: f64,
}

/// Fails, with the reason, if the method that was named does not apply.
pub(crate) fn choose(problem: &Problem, named: Option<Method>) -> Result<Choice, String> {
    let mut choice = Choice { stages: Vec::new(), notes: Vec::new(), bytes_per_size: 0.0 };
    match named {
        Some(Method::Reference) => {
            choice.stages.push(Arc::new(exact::ByReference(problem.clone())));
            return Ok(choice);
        }
        None | Some(Method::Sparse) => match upto_games::plan_sparse(&problem.program, &problem.claim) {
            Ok(plan) => {
                choice.notes.push(plan.description.clone());
                choice.bytes_per_size = plan.bytes_per_size;
                choice.stages.push(Arc::new(sparse::Sparse::new(problem, plan)));
                return Ok(choice);
            }
            Err(why) if named.is_some() => return Err(why),
            Err(why) => choice.notes.push(format!("not sparse: {why}")),
        },
        Some(Method::Sweep) => {}
        Some(_) => return Err("this version does not have it".into()),
    }
    if let Ok(plan) = upto_games::plan_table(&problem.program, &problem.claim) {
        choice.notes.push(plan.description.clone());
        choice.stages.push(Arc::new(table::Streamed::new(problem, plan)));
    }
    choice.stages.push(Arc::new(sweep::Sweep::new(problem)));
    Ok(choice)
}
