//! What the tests of this crate share.

use std::rc::Rc;
use std::sync::Arc;

use upto_games::Games;
use upto_lang::Program;
use upto_limits::Meter;
use upto_native::{Machine, Precision, Runner};
use upto_plan::Plan;

/// For the program's first claim.
pub fn runner(program: &Arc<Program>, precision: Precision, sizes: (i128, i128)) -> Runner {
    let meter = Rc::new(Meter::unlimited());
    let games = Arc::new(Games::new(program.clone(), meter.memory().clone()));
    let plan = Arc::new(Plan::new(program, &program.claims[0], &games));
    Runner::new(Machine::new(plan, games, meter.memory().clone(), precision, sizes).unwrap(), meter)
}
