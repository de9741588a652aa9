//! Locks that suit threads which may be told to stop.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use crate::{Halt, Meter};

/// How often a waiting thread yields before it starts to sleep.
const YIELDS: u32 = 100;
const NAP: Duration = Duration::from_micros(100);

/// For data that is never left half changed, so that a panic in another thread does not matter.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a solver that another thread may be running; `None` if one is.
///
/// # Panics
/// If that thread panicked, and so may have left the solver half changed.
pub fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::WouldBlock) => None,
        Err(TryLockError::Poisoned(_)) => panic!("the solver failed in another thread"),
    }
}

/// Repeats `attempt` until it gives a value. Unlike blocking on a lock, this notices the stop flag.
pub fn wait_for<T>(meter: &Meter, mut attempt: impl FnMut() -> Result<Option<T>, Halt>) -> Result<T, Halt> {
    let mut yields_left = YIELDS;
    loop {
        if let Some(result) = attempt()? {
            return Ok(result);
        }
        meter.spend(0)?;
        match yields_left.checked_sub(1) {
            Some(fewer) => {
                yields_left = fewer;
                std::thread::yield_now();
            }
            None => std::thread::sleep(NAP),
        }
    }
}
