//! Holds the memory that the whole process has resident under a ceiling.
//!
//! Leases count only tables. Huge numbers, stacks, compiled code and what the allocator keeps are seen here.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The process is measured each time that leases have grown by this part of the ceiling.
const LOOKS_PER_CEILING: u64 = 128;

/// How to measure the process, which only a program that owns it can say.
#[derive(Clone, Copy, Debug)]
pub struct Process {
    /// In bytes.
    pub resident: fn() -> u64,
    /// Makes the allocator give back the pages that it holds unused.
    pub trim: fn(),
}

#[derive(Debug)]
pub(crate) struct Gauge {
    process: Process,
    ceiling: u64,
    granted_unseen: AtomicU64,
}

impl Gauge {
    pub fn new(process: Process, ceiling: u64) -> Self {
        Self { process, ceiling, granted_unseen: 0.into() }
    }

    /// By how much the process would pass the ceiling if it took `more` bytes.
    pub fn excess(&self, more: u64) -> Option<u64> {
        let measure = || (self.process.resident)().saturating_add(more).checked_sub(self.ceiling);
        measure()?;
        (self.process.trim)();
        measure()
    }

    /// The same, but small requests are mostly let through, since measuring takes a system call.
    pub fn excess_if_due(&self, more: u64) -> Option<u64> {
        let stride = self.ceiling / LOOKS_PER_CEILING;
        if self.granted_unseen.fetch_add(more, Relaxed).saturating_add(more) < stride {
            return None;
        }
        let excess = self.excess(more);
        self.granted_unseen.store(if excess.is_some() { stride } else { 0 }, Relaxed);
        excess
    }
}
