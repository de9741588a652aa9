//! Proofs by periodicity. If the Grundy values of the one-heap games in a claim are eventually periodic, and the claim
//! combines them only in ways that keep this, then its truth is eventually periodic too. Finitely many sizes settle it.

mod check;
mod periods;
mod search;

pub use check::{GamePeriod, Obstacle, ProvedPeriod, Reduction, applies, recheck};
pub use periods::with_periods;
pub use search::search;
pub use upto_solver::heap::{Repeat, Theorem};
