//! Proves statements about a spec for all integers at once, in linear arithmetic. It may give up, and is never wrong.
//!
//! [`symbolic`] evaluates an expression at unknown integers, which gives a [`Formula`], and [`Logic::refutes`] shows
//! that formulas have no solution. [`moves`] applies both to a game's rules. Every fast path that skips points or
//! replaces a game's moves rests on this crate.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod formula;
pub mod moves;
pub mod symbolic;

pub use formula::{Formula, Linear, Logic, Variable};
