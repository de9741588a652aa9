//! How a watching thread tells one slow point of a claim from many quick ones.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

/// A flag that the watcher raises, and that the worker lowers when it next begins a point.
///
/// It is also raised whenever the stop flag is. So a loop over points need test only this flag, and costs no more for
/// being watched.
#[derive(Clone, Debug, Default)]
pub struct RollCall {
    pub(crate) stop: Arc<AtomicBool>,
    pub(crate) called: Arc<AtomicBool>,
}

impl RollCall {
    /// Whether the worker has begun a point since the last call.
    pub fn call(&self) -> bool {
        !self.called.swap(true, SeqCst)
    }

    /// Tells the worker to stop.
    pub fn stop(&self) {
        self.stop.store(true, SeqCst);
        self.called.store(true, SeqCst);
    }
}
