//! Proofs by periodicity: a game of one heap repeats for ever, so the claim does, and finitely many sizes settle it.

mod check;
mod search;

pub use check::{GamePeriod, Obstacle, ProvedPeriod, Reduction, applies, recheck};
pub use search::search;
pub use upto_solver::heap::{Repeat, Theorem};
