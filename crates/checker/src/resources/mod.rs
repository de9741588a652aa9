//! The time, memory and threads that a run may use.

pub(crate) mod alarm;
pub(crate) mod host;
