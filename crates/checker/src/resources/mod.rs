//! The time, memory and threads that a run may use.

pub(crate) mod alarm;
mod cgroup;
pub(crate) mod host;
pub(crate) mod threads;
