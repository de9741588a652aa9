//! Random specs within the reach of one method. Its own crate tests the method on them, and `upto-checker` the verdicts.

pub mod automata;
pub mod folds;
pub mod ranges;
pub mod words;
