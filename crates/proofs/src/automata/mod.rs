//! Proofs by finite automata, as in Walnut: for claims about addition, games with linear moves, and recurrences such
//! as Hofstadter's.

mod check;
mod export;
mod search;

pub use check::{Certificate, Decision, Failure, applies, recheck};
pub use export::{Exported, to_dot, to_walnut};
pub use search::{Oracle, decide};
