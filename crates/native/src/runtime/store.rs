//! The kept values of one definition or game function: where a value goes, and when its table grows.
//!
//! A value goes in the shared dense table or in the thread's window if its arguments have a place there, and else in
//! the thread's memo.

use crate::runtime::list_store::ListMemo;
use upto_lang::{Callee, Type};
use upto_limits::{Halt, Memory};
use upto_plan::TablePolicy;

use crate::runtime::context::{Context, Status};
use crate::runtime::dense::{Dense, box_bytes};
use crate::runtime::memo::Memo;
use crate::runtime::shared::{Change, Layout};

pub(crate) const WINDOW_LENGTH: usize = 2048;
/// A table that is only a cache stops growing here.
const CACHE_BYTES: u64 = 128 << 20;
/// A table of one coordinate grows by this many entries at a time.
const GROWTH: u64 = 1 << 16;

/// The most that a table takes which is only a cache.
pub fn cache_bytes(memory: &Memory) -> u64 {
    CACHE_BYTES.min(memory.limit() / 8)
}

pub(crate) struct StoreSpec {
    pub callee: Callee,
    pub table: TablePolicy,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub has_lists: bool,
    pub key_words: usize,
    pub result_words: usize,
}

impl StoreSpec {
    /// Where filling upwards starts. Tables have no negative indices.
    pub fn chain_from(&self) -> Option<i64> {
        self.table.chain.map(|chain| chain.from.max(0))
    }
}

/// What compiled code reads and writes of a store, for one thread.
#[repr(C)]
pub(crate) struct StoreHeader {
    pub ring: *mut [i128; 2],
    /// The highest index that the ring has held.
    pub top: i64,
    /// How many values this thread has kept that are not yet in the shared count.
    pub computed: u64,
}

/// The last terms of a recurrence: each with its index, at that index modulo the length.
#[derive(Clone)]
pub(crate) struct Window {
    pub top: i64,
    pub ring: Vec<[i128; 2]>,
}

pub(crate) struct Store {
    pub ring: Vec<[i128; 2]>,
    pub memo: Memo,
    pub list_memo: ListMemo,
}

impl Store {
    pub fn new(spec: &StoreSpec, memory: &Memory) -> Self {
        let length = if spec.table.chain.is_some_and(|chain| chain.lookback.is_some()) { WINDOW_LENGTH } else { 0 };
        // Place `i` only ever holds indices congruent to `i`, so the index `i + 1` marks it as empty.
        Self {
            ring: (0..length).map(|place| [place as i128 + 1, 0]).collect(),
            memo: Memo::new(memory),
            list_memo: ListMemo::new(memory),
        }
    }

    pub fn header(&mut self) -> StoreHeader {
        StoreHeader { ring: self.ring.as_mut_ptr(), top: -1, computed: 0 }
    }
}

impl Context {
    /// For arguments with no place in the table: the memo's value, or else a larger table if one is due.
    pub fn recall(&mut self, store: usize) -> Status {
        let spec = &self.shared.stores[store];
        if spec.has_lists {
            return self.recall_by_lists(store);
        }
        let mut key = [0; crate::runtime::context::MAX_WORDS];
        (0..spec.key_words).for_each(|at| key[at] = self.arg(at));
        let key = &key[..spec.key_words];
        if let Some(result) = self.stores[store].memo.get(key) {
            self.out[..spec.result_words].copy_from_slice(&result[..spec.result_words]);
            return Status::Found;
        }
        if !self.shared.is_current(&self.tables) {
            return Status::Retry;
        }
        let Layout::Dense(dense) = &self.tables.layouts[store] else { return Status::Done };
        let computed = self.shared.count_computed(store, std::mem::take(&mut self.header_array[store].computed));
        match make_room(dense, spec, key, computed, self.meter.memory()) {
            Ok(None) => Status::Done,
            Ok(Some(extents)) => self.retry_with(store, Change::Enlarge { extents, width: dense.width() }),
            Err(halt) => self.halted(halt),
        }
    }

    /// Keeps a value that compiled code could not store by itself: it has no place in the table, or is too wide.
    pub fn remember(&mut self, store: usize) -> Status {
        let spec = &self.shared.stores[store];
        if spec.has_lists {
            return self.remember_by_lists(store);
        }
        let (key, result) =
            (self.read_all(&self.args[..spec.key_words]), self.read_all(&self.out[..spec.result_words]));
        let (key, result) = (&key[..spec.key_words], &result[..spec.result_words]);
        self.header_array[store].computed += 1;
        if let Layout::Dense(dense) = &self.tables.layouts[store]
            && let Some(index) = dense.index_of(key)
        {
            let fits = |width: &usize| result[0].unsigned_abs() <= Dense::largest(*width) as u128;
            return match [1, 2, 4, 8, 16].into_iter().find(fits) {
                Some(width) if width <= dense.width() => {
                    dense.set(index, result[0]);
                    Status::Done
                }
                Some(width) if self.holds(Dense::largest(width)) => {
                    self.retry_with(store, Change::Enlarge { extents: dense.extents(), width })
                }
                _ => Status::Bail,
            };
        }
        match self.stores[store].memo.insert(key, result) {
            Ok(()) => Status::Done,
            Err(halt) => self.halted(halt),
        }
    }

    /// The index from which a chain must be filled to reach the argument.
    pub fn first_missing(&mut self, store: usize) -> Status {
        let Ok(wanted) = i64::try_from(self.arg(0)) else { return Status::Bail };
        let from = self.shared.stores[store].chain_from().unwrap_or(0);
        self.out[0] = match &self.tables.layouts[store] {
            Layout::Dense(dense) => {
                let is_known = |at: i64| dense.index_of(&[at.into()]).and_then(|index| dense.get(index)).is_some();
                end_of_known(from, wanted, is_known).into()
            }
            _ => {
                let header = &mut self.header_array[store];
                if header.top >= wanted - 1 {
                    return self.retry_with(store, Change::KeepAll);
                }
                if wanted - header.top > WINDOW_LENGTH as i64
                    && let Some(window) = self.shared.window_between(store, header.top, wanted)
                {
                    self.stores[store].ring.copy_from_slice(&window.ring);
                    header.top = window.top;
                }
                (header.top + 1).max(from).into()
            }
        };
        Status::Done
    }
}

/// Grows the table in place to hold `key`, or gives the extents of a new one, or leaves the key to the memo.
///
/// A chain's table must grow. Any other grows only in proportion to the number of values computed, so that a few
/// scattered arguments do not claim a huge box.
fn make_room(
    dense: &Dense,
    spec: &StoreSpec,
    key: &[i128],
    computed: u64,
    memory: &Memory,
) -> Result<Option<Vec<u64>>, Halt> {
    let must = spec.table.chain.is_some();
    if key.iter().any(|&at| at < 0 || (at >= 1 << 40 && !must)) {
        return Ok(None);
    }
    let step = (GROWTH / box_bytes(dense.inner(), 1)).max(1);
    let mut extents = dense.extents();
    let old_bytes = box_bytes(&extents, dense.width());
    for (axis, (extent, &at)) in extents.iter_mut().zip(key).enumerate() {
        let at = at.min(1 << 60) as u64;
        if at >= *extent {
            // With odd extents, neighbouring rows do not compete for the same part of the processor's cache.
            *extent = if axis == 0 { at + step } else { (at + at / 2) | 1 };
        }
    }
    let (bytes, in_place) = (box_bytes(&extents, dense.width()), extents[1..] == *dense.inner());
    if !must {
        let earned = if key.len() == 1 { (1 << 20) + 16 * computed } else { (16 << 20) + 256 * computed };
        let most = if spec.table.cache { cache_bytes(memory) } else { u64::MAX };
        let spare = memory.available().saturating_sub(memory.limit() / 8);
        if bytes > earned.min(most) || bytes - old_bytes > spare {
            return Ok(None);
        }
        if in_place && dense.grow(extents[0]).unwrap_or(true) || bytes > spare {
            return Ok(None);
        }
    } else if dense.grow(extents[0])? {
        return Ok(None);
    }
    Ok(Some(extents))
}

/// The place after a known term, or `from`, found by galloping down from `wanted` and bisecting. If the known terms have
/// gaps it may not be the last such place, which costs only some look-ups.
fn end_of_known(from: i64, wanted: i64, is_known: impl Fn(i64) -> bool) -> i64 {
    let (mut low, mut high, mut stride) = (wanted.max(from), wanted.max(from), 1i64);
    while low > from && !is_known(low - 1) {
        high = low - 1;
        low = low.saturating_sub(stride).max(from);
        stride = stride.saturating_mul(2);
    }
    while low < high {
        let middle = low.midpoint(high).min(high - 1);
        if is_known(middle) { low = middle + 1 } else { high = middle }
    }
    low
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_end_of_the_known_terms_is_found_in_few_looks() {
        for (from, end, wanted) in [(-9, -9, 5), (-9, -4, -1), (0, 7, 7), (1, 12345, 1 << 60), (3, 3, 2), (0, 6, 7)] {
            assert_eq!(super::end_of_known(from, wanted, |at| (from..end).contains(&at)), end);
        }
    }
}
