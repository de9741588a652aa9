//! Each rewrite means what the original does, by the reference evaluator.

mod folds;
mod narrow;
mod sparse;
mod storage;
mod table;

use std::sync::Arc;

use upto_games::Games;
use upto_lang::Program;
use upto_limits::Memory;
use upto_plan::Plan;

fn plan(program: &Arc<Program>) -> Plan {
    Plan::new(program, &program.claims[0], &Games::new(program.clone(), Memory::new(u64::MAX)))
}
