//! One thread's index of a sequence: for each target, the first place whose key answers to it.

use rustc_hash::FxHashMap;
use upto_lang::Relation;
use upto_limits::{Lease, Memory};
use upto_plan::Index;

/// Keys below this many times the number of places, or so, go in an array.
const DENSE_SPREAD: usize = 16;
/// A hashed key at its worst, while the table doubles.
const HASHED_BYTES: usize = 128;

/// Places are kept as 1 more than their distance from the start, so that 0 is none.
pub(crate) struct FirstPlaces {
    index: Index,
    noted: u32,
    small: Vec<u32>,
    hashed: FxHashMap<i128, u32>,
    /// For an order relation: each key that outdoes all before it.
    records: Vec<(i128, u32)>,
    /// Out of memory it takes no more, and later places are searched one by one.
    is_full: bool,
    allowance: u64,
    lease: Lease,
}

impl FirstPlaces {
    pub fn new(index: Index, memory: &Memory) -> Self {
        let (small, hashed, records) = Default::default();
        let (allowance, lease) = (memory.limit() / 3, memory.empty_lease());
        Self { index, noted: 0, small, hashed, records, is_full: false, allowance, lease }
    }

    /// The first place that has not been noted.
    pub fn next(&self) -> i128 {
        i128::from(self.index.start) + i128::from(self.noted)
    }

    pub fn find(&self, target: i128) -> Option<i128> {
        let kept = if self.index.relation == Relation::Equal {
            let small = usize::try_from(target).ok().and_then(|at| self.small.get(at));
            *small.or_else(|| self.hashed.get(&target))?
        } else {
            let answers = |key: i128| self.index.relation.admits(key.cmp(&target));
            self.records.get(self.records.partition_point(|record| !answers(record.0)))?.1
        };
        (kept > 0).then(|| i128::from(self.index.start) + i128::from(kept) - 1)
    }

    /// A place out of turn is ignored. One without a key does not count.
    pub fn note(&mut self, place: i128, key: Option<i128>) {
        if place == self.next() && !self.is_full {
            self.is_full = self.noted == u32::MAX || key.is_some_and(|key| self.insert(key).is_none());
            self.noted += u32::from(!self.is_full);
        }
    }

    fn insert(&mut self, key: i128) -> Option<()> {
        let (kept, relation) = (self.noted + 1, self.index.relation);
        if relation != Relation::Equal {
            if self.records.last().is_none_or(|best| key != best.0 && relation.admits(key.cmp(&best.0))) {
                self.pay(self.small.len())?;
                self.records.push((key, kept));
            }
            return Some(());
        }
        let at = usize::try_from(key).unwrap_or(usize::MAX);
        if at >= self.small.len() && at < DENSE_SPREAD * (kept as usize + 256) {
            let length = at + at / 2 + 1024;
            self.pay(length)?;
            self.small.reserve_exact(length - self.small.len());
            self.small.resize(length, 0);
            let moved = self.hashed.extract_if(|key, _| (0..length as i128).contains(key));
            moved.for_each(|(key, kept)| self.small[key as usize] = kept);
        }
        match self.small.get_mut(at) {
            Some(first) if *first == 0 => *first = kept,
            Some(_) => {}
            None => {
                self.pay(self.small.len())?;
                self.hashed.entry(key).or_insert(kept);
            }
        }
        Some(())
    }

    fn pay(&mut self, small: usize) -> Option<()> {
        let bytes = (4 * small + HASHED_BYTES * (self.hashed.len() + self.records.len() + 1)) as u64;
        (bytes <= self.allowance).then(|| self.lease.cover(bytes).ok())?
    }
}
