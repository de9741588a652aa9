//! What each command of the `upto` program does, apart from reading its arguments and printing.

pub(crate) mod check;
pub(crate) mod eval;
pub(crate) mod explain;
pub(crate) mod export;
pub(crate) mod illustration;
pub(crate) mod merge;
pub(crate) mod period;
pub(crate) mod tabulate;
