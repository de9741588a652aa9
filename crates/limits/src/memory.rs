//! A shared budget of bytes. Whatever grows with the input asks here before it allocates.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Halt;
use crate::gauge::{Gauge, Process};

/// A budget of bytes. Clones share it.
#[derive(Clone, Debug)]
pub struct Memory {
    limit: u64,
    used: Arc<AtomicU64>,
    gauge: Option<Arc<Gauge>>,
}

impl Memory {
    /// A budget of `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self { limit, used: Arc::default(), gauge: None }
    }

    /// The same budget, which also refuses what would take the process's resident memory past `ceiling`.
    #[doc(hidden)]
    pub fn within(self, process: Process, ceiling: u64) -> Self {
        Self { gauge: Some(Gauge::new(process, ceiling).into()), ..self }
    }

    /// Fails if the process is past its ceiling already.
    #[doc(hidden)]
    pub fn check_process(&self) -> Result<(), Halt> {
        self.refuse(self.gauge.as_ref().and_then(|gauge| gauge.excess(0)))
    }

    fn refuse(&self, excess: Option<u64>) -> Result<(), Halt> {
        excess.map_or(Ok(()), |excess| Err(Halt::OutOfMemory { needed: self.limit.saturating_add(excess) }))
    }

    #[doc(hidden)]
    pub fn limit(&self) -> u64 {
        self.limit
    }

    #[doc(hidden)]
    pub fn available(&self) -> u64 {
        self.limit.saturating_sub(self.used())
    }

    #[doc(hidden)]
    pub fn used(&self) -> u64 {
        self.used.load(Ordering::Relaxed)
    }

    #[doc(hidden)]
    pub fn lease(&self, bytes: u64) -> Result<Lease, Halt> {
        let mut lease = self.empty_lease();
        lease.resize(bytes)?;
        Ok(lease)
    }

    #[doc(hidden)]
    pub fn empty_lease(&self) -> Lease {
        Lease { memory: self.clone(), bytes: 0 }
    }
}

/// A share of a [`Memory`], given back when dropped.
#[derive(Debug)]
pub struct Lease {
    memory: Memory,
    bytes: u64,
}

impl Lease {
    /// How many bytes of the budget it holds.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Holds exactly `bytes` from now on. If that would exceed the budget, it fails and keeps what it had.
    pub fn resize(&mut self, bytes: u64) -> Result<(), Halt> {
        let Memory { limit, used, gauge } = &self.memory;
        let total = |used: u64| (used - self.bytes).saturating_add(bytes);
        if let Some(gauge) = gauge.as_ref().filter(|_| bytes > self.bytes && total(self.memory.used()) <= *limit) {
            self.memory.refuse(gauge.excess_if_due(bytes - self.bytes))?;
        }
        used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |used| {
            Some(total(used)).filter(|total| total <= limit)
        })
        .map_err(|used| Halt::OutOfMemory { needed: total(used) })?;
        self.bytes = bytes;
        Ok(())
    }

    /// Grows to at least `bytes`, in strides, so that frequent callers seldom touch the shared count.
    #[inline]
    pub fn cover(&mut self, bytes: u64) -> Result<(), Halt> {
        const STRIDE: u64 = 1 << 16;
        if bytes <= self.bytes { Ok(()) } else { self.resize(bytes.saturating_add(STRIDE)) }
    }

    /// Gives everything back.
    pub fn clear(&mut self) {
        self.memory.used.fetch_sub(std::mem::take(&mut self.bytes), Ordering::Relaxed);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.clear();
    }
}
