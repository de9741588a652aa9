//! Counts the threads that are at work on claims, since one that was left behind in a huge operation goes on taking
//! memory and a core.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

static AT_WORK: AtomicUsize = AtomicUsize::new(0);

/// Counts as one such thread until it is dropped.
pub(crate) struct AtWork(());

impl AtWork {
    pub fn begin() -> Self {
        AT_WORK.fetch_add(1, SeqCst);
        Self(())
    }

    /// Whether any other thread is counted.
    pub fn has_company(&self) -> bool {
        AT_WORK.load(SeqCst) > 1
    }
}

impl Drop for AtWork {
    fn drop(&mut self) {
        AT_WORK.fetch_sub(1, SeqCst);
    }
}
