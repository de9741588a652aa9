//! What ends a computation early: a stop flag, a budget of steps and a budget of memory.
//!
//! Internal to `upto`. Only the items that `upto-solver` re-exports are stable.

mod locks;
mod memory;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use locks::{lock, try_lock, wait_for};
pub use memory::{Lease, Memory};

/// Why a computation ended without a result. It says nothing about the mathematics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// The stop flag was raised.
    #[error("stopped")]
    Stopped,
    /// The budget of steps is spent.
    #[error("out of steps")]
    OutOfSteps,
    /// Going on would take at least `needed` bytes in all.
    #[error("out of memory")]
    OutOfMemory {
        /// In bytes, counting those already in use.
        needed: u64,
    },
}

/// The limits of one thread's work. Long computations call [`Meter::spend`] as they go.
#[derive(Debug)]
pub struct Meter {
    stop: Arc<AtomicBool>,
    /// Raised at the start of each point of a claim, so that another thread can tell one slow point from many quick
    /// ones.
    new_point: Arc<AtomicBool>,
    steps: Cell<u64>,
    memory: Memory,
}

impl Meter {
    /// A meter with no budget of steps.
    pub fn new(stop: Arc<AtomicBool>, memory: Memory) -> Self {
        Self { stop, new_point: Arc::default(), steps: Cell::new(u64::MAX), memory }
    }

    /// A meter that never halts.
    pub fn unlimited() -> Self {
        Self::new(Arc::default(), Memory::new(u64::MAX))
    }

    /// A meter with the same stop flag and memory, and its own budget of steps.
    pub fn with_steps(&self, steps: u64) -> Self {
        Self {
            stop: self.stop.clone(),
            new_point: self.new_point.clone(),
            steps: Cell::new(steps),
            memory: self.memory.clone(),
        }
    }

    /// Counts work that is about to be done against the budget, and checks the stop flag. A step is some nanoseconds of
    /// work; `spend(0)` only checks the flag.
    #[inline]
    pub fn spend(&self, steps: u64) -> Result<(), Halt> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Halt::Stopped);
        }
        let left = self.steps.get().checked_sub(steps);
        self.steps.set(left.unwrap_or(0));
        left.map(drop).ok_or(Halt::OutOfSteps)
    }

    #[doc(hidden)]
    pub fn steps_left(&self) -> u64 {
        self.steps.get()
    }

    #[doc(hidden)]
    pub fn set_steps(&self, steps: u64) {
        self.steps.set(steps);
    }

    #[doc(hidden)]
    pub fn stop_flag(&self) -> &Arc<AtomicBool> {
        &self.stop
    }

    #[doc(hidden)]
    pub fn new_point_flag(&self) -> &Arc<AtomicBool> {
        &self.new_point
    }

    /// The memory budget, which threads share.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_run_out_and_the_flag_stops() {
        let meter = Meter::unlimited().with_steps(10);
        assert_eq!(meter.spend(10), Ok(()));
        assert_eq!(meter.spend(1), Err(Halt::OutOfSteps));
        meter.stop_flag().store(true, Ordering::Relaxed);
        assert_eq!(meter.with_steps(5).spend(0), Err(Halt::Stopped));
    }

    #[test]
    fn a_dropped_lease_frees_its_bytes() {
        let memory = Memory::new(100);
        let first = memory.lease(60).unwrap();
        assert_eq!(memory.lease(60).unwrap_err(), Halt::OutOfMemory { needed: 120 });
        drop(first);
        assert_eq!(memory.lease(100).unwrap().bytes(), 100);
    }
}
