//! What ends a computation early: a stop flag, a budget of steps and a budget of memory.
//!
//! Internal to `upto`. Only the items that `upto-solver` re-exports are stable.

mod gauge;
mod locks;
mod memory;
mod roll_call;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use gauge::Process;
pub use locks::{lock, try_lock, wait_for};
pub use memory::{Lease, Memory};
pub use roll_call::RollCall;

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
    /// The flag of a [`RollCall`], if another thread watches this one.
    roll_call: Option<Arc<AtomicBool>>,
    steps: Cell<u64>,
    memory: Memory,
}

impl Meter {
    /// A meter with no budget of steps.
    pub fn new(stop: Arc<AtomicBool>, memory: Memory) -> Self {
        Self { stop, roll_call: None, steps: Cell::new(u64::MAX), memory }
    }

    #[doc(hidden)]
    pub fn watched(by: &RollCall, memory: Memory) -> Self {
        Self { roll_call: Some(by.called.clone()), ..Self::new(by.stop.clone(), memory) }
    }

    /// A meter that never halts.
    pub fn unlimited() -> Self {
        Self::new(Arc::default(), Memory::new(u64::MAX))
    }

    /// A meter with the same stop flag and memory, and its own budget of steps.
    pub fn with_steps(&self, steps: u64) -> Self {
        Self {
            stop: self.stop.clone(),
            roll_call: self.roll_call.clone(),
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

    /// The one flag that a loop over points must test: that of the roll call, or else the stop flag.
    #[doc(hidden)]
    pub fn flag_between_points(&self) -> &Arc<AtomicBool> {
        self.roll_call.as_ref().unwrap_or(&self.stop)
    }

    /// Says that a new point of the claim has begun.
    #[doc(hidden)]
    pub fn answer_roll_call(&self) {
        if let Some(called) = self.roll_call.as_ref().filter(|called| called.load(Ordering::Relaxed)) {
            called.store(false, Ordering::SeqCst);
            called.fetch_or(self.stop.load(Ordering::SeqCst), Ordering::SeqCst);
        }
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
    fn a_roll_call_is_answered_once_and_never_hides_a_stop() {
        let roll_call = RollCall::default();
        let meter = Meter::watched(&roll_call, Memory::new(0));
        roll_call.call();
        assert!(!roll_call.call());
        meter.answer_roll_call();
        assert!(roll_call.call());
        roll_call.stop();
        meter.answer_roll_call();
        assert!(meter.flag_between_points().load(Ordering::Relaxed));
    }

    #[test]
    fn memory_that_no_lease_counts_still_fills_the_process() {
        let process = Process { resident: || 9000, trim: || {} };
        let memory = Memory::new(8000).within(process, 10_000);
        assert!(memory.lease(900).is_ok() && memory.check_process().is_ok());
        assert_eq!(memory.lease(1500).unwrap_err(), Halt::OutOfMemory { needed: 8500 });
        assert!(Memory::new(8000).within(process, 8999).check_process().is_err());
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
