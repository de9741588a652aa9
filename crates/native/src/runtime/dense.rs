//! A table over a box of arguments, shared by the threads without a lock.
//!
//! An entry is 0 until it is known, and definitions are pure, so two threads can only write the same
//! value to it. The first coordinate grows in place, inside address space reserved in advance.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use memmap2::{MmapOptions, MmapRaw};
use upto_limits::lock;
use upto_limits::{Halt, Lease, Memory};

/// A table of up to this many bytes does without large pages, which take long to clear.
#[cfg(target_os = "linux")]
const SMALL_TABLE: usize = 2 << 20;

pub(crate) struct Dense {
    map: MmapRaw,
    rows: AtomicU64,
    /// The extents of the coordinates after the first.
    inner: Vec<u64>,
    /// Bytes for each entry: 1, 2, 4, 8 or 16.
    width: usize,
    /// Whether it is filled from the start, with no gaps.
    is_chain: bool,
    lease: Mutex<Lease>,
}

/// The bytes of a box; saturates.
pub(crate) fn box_bytes(extents: &[u64], width: usize) -> u64 {
    extents.iter().fold(width as u64, |bytes, &extent| bytes.saturating_mul(extent))
}

impl Dense {
    pub fn new(extents: &[u64], width: usize, is_chain: bool, memory: &Memory) -> Result<Self, Halt> {
        let bytes = box_bytes(extents, width);
        let lease = memory.lease(bytes)?;
        let roomy = bytes.saturating_mul(64).max((memory.limit() / 16).min(1 << 30)).min(memory.limit()).max(bytes);
        let reserve = |length: u64| MmapOptions::new().len(length as usize + 16).no_reserve_swap().map_anon().ok();
        let map = reserve(roomy).or_else(|| reserve(bytes)).ok_or(Halt::OutOfMemory { needed: bytes })?;
        #[cfg(target_os = "linux")]
        if let Some(rest) = map.len().checked_sub(SMALL_TABLE).filter(|_| !is_chain) {
            // Only a hint: large pages make scattered reads faster. A chain is used nearly in order, and a virtual machine can
            // take several times as long to supply large pages as small ones.
            let _ = map.advise_range(memmap2::Advice::HugePage, SMALL_TABLE, rest);
        }
        let (rows, inner) = (AtomicU64::new(extents[0]), extents[1..].to_vec());
        Ok(Self { map: map.into(), rows, inner, width, is_chain, lease: Mutex::new(lease) })
    }

    pub fn address(&self) -> i64 {
        self.map.as_ptr() as i64
    }

    pub fn rows_address(&self) -> i64 {
        self.rows.as_ptr() as i64
    }

    pub fn inner(&self) -> &[u64] {
        &self.inner
    }

    pub fn extents(&self) -> Vec<u64> {
        [&[self.rows.load(Relaxed)], &self.inner[..]].concat()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Entries of up to 8 bytes hold the value plus this, modulo 2^64, which leaves 0 free to mean "not known".
    pub fn bias(&self) -> i64 {
        1 << (8 * self.width.min(8) - 1)
    }

    /// The largest magnitude that an entry of this width holds.
    pub fn largest(width: usize) -> i128 {
        (1 << (8 * width - 1).min(125)) - 1
    }

    /// Grows the first coordinate in place; `false` if the reserved space ends first.
    pub fn grow(&self, rows: u64) -> Result<bool, Halt> {
        let bytes = rows.saturating_mul(box_bytes(&self.inner, self.width));
        if bytes > self.map.len() as u64 - 16 {
            return Ok(false);
        }
        let mut lease = lock(&self.lease);
        if bytes > lease.bytes() {
            #[cfg(target_os = "linux")]
            let more = bytes - lease.bytes();
            lease.resize(bytes)?;
            #[cfg(target_os = "linux")]
            if self.is_chain && more <= SMALL_TABLE as u64 {
                // Also a hint: pages are cheaper to get together than one by one.
                let _ = self.map.advise_range(memmap2::Advice::PopulateWrite, (bytes - more) as usize, more as usize);
            }
            self.rows.store(rows, Relaxed);
        }
        Ok(true)
    }

    pub fn index_of(&self, key: &[i128]) -> Option<usize> {
        let extents = [self.rows.load(Relaxed)].into_iter().chain(self.inner.iter().copied());
        key.iter().zip(extents).try_fold(0, |index, (&at, extent)| {
            u64::try_from(at).ok().filter(|&at| at < extent).map(|at| index * extent as usize + at as usize)
        })
    }

    /// The table as atomics of type `T`.
    fn cells<T>(&self) -> &[T] {
        let bytes = box_bytes(&self.inner, self.width) * self.rows.load(Relaxed);
        // SAFETY: the mapping is page-aligned, zeroed at first, at least 16 bytes longer than this, and
        // lives as long as `self`. `T` is an atomic integer, so other threads may write meanwhile.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().cast(), (bytes as usize).div_ceil(size_of::<T>())) }
    }

    /// The whole table in 64-bit pieces. Each can be copied alone while other threads write, since it holds whole
    /// entries, or one half of a 16-byte entry with its own mark of being known.
    pub fn raw(&self) -> &[AtomicU64] {
        self.cells()
    }

    pub fn get(&self, index: usize) -> Option<i128> {
        let stored = match self.width {
            1 => self.cells::<AtomicU8>()[index].load(Relaxed).into(),
            2 => self.cells::<AtomicU16>()[index].load(Relaxed).into(),
            4 => self.cells::<AtomicU32>()[index].load(Relaxed).into(),
            8 => self.raw()[index].load(Relaxed),
            _ => {
                // Each half has 63 bits of the value and a low bit set, so a half-written entry reads as not known.
                let [low, high] = [0, 1].map(|half| self.raw()[2 * index + half].load(Relaxed));
                return (low != 0 && high != 0).then(|| i128::from(high as i64 >> 1) << 63 | i128::from(low >> 1));
            }
        };
        (stored != 0).then(|| (stored as i64).wrapping_sub(self.bias()).into())
    }

    /// The value must be within [`Dense::largest`].
    pub fn set(&self, index: usize, value: i128) {
        let stored = (value as i64).wrapping_add(self.bias());
        match self.width {
            1 => self.cells::<AtomicU8>()[index].store(stored as u8, Relaxed),
            2 => self.cells::<AtomicU16>()[index].store(stored as u16, Relaxed),
            4 => self.cells::<AtomicU32>()[index].store(stored as u32, Relaxed),
            8 => self.raw()[index].store(stored as u64, Relaxed),
            _ => {
                self.raw()[2 * index].store((value as u64) << 1 | 1, Relaxed);
                self.raw()[2 * index + 1].store(((value >> 63) as u64) << 1 | 1, Relaxed);
            }
        }
    }

    /// A copy in a box that is at least as large, with entries at least as wide.
    pub fn enlarged(&self, extents: &[u64], width: usize, memory: &Memory) -> Result<Self, Halt> {
        let old = self.extents();
        let extents: Vec<u64> = extents.iter().zip(&old).map(|(new, old)| *new.max(old)).collect();
        let copy = Self::new(&extents, width.max(self.width), self.is_chain, memory)?;
        let (&length, outer) = old.split_last().expect("a table has a coordinate");
        for line in 0..outer.iter().product::<u64>() {
            let (mut rest, mut start, mut stride) = (line, 0, extents[outer.len()]);
            for (old, new) in outer.iter().zip(&extents).rev() {
                (rest, start, stride) = (rest / old, start + rest % old * stride, stride * new);
            }
            for at in 0..length {
                if let Some(value) = self.get((line * length + at) as usize) {
                    copy.set((start + at) as usize, value);
                }
            }
        }
        Ok(copy)
    }
}
