//! One thread's index of a sequence of keys: for each target, the first place whose key is in a given relation to it.
//!
//! For equality, a table gives the first place of each key. For an order such as `>=`, the first key that is at least
//! the target exceeds all keys before it. So only these records are kept, and as they are monotone, bisection finds it.

use rustc_hash::FxHashMap;
use upto_lang::Relation;
use upto_limits::{Lease, Memory};
use upto_plan::Index;

/// Keys below about this many times the number of places go in arrays (`pages`); the others are hashed.
const DENSE_SPREAD: usize = 16;
/// The most memory that a hashed key takes, which is while the table doubles.
const HASHED_BYTES: usize = 128;
const PAGE: usize = 1024;

type Page = [u32; PAGE];

/// Places are kept as 1 more than their distance from the start, so that 0 can mean "none".
pub(crate) struct FirstPlaces {
    index: Index,
    noted: u32,
    pages: Vec<Option<Box<Page>>>,
    hashed: FxHashMap<i128, u32>,
    /// For an order relation: each key that is greater (for `<` and `<=`, less) than all before it, with its place.
    records: Vec<(i128, u32)>,
    /// Set when memory runs out. The index then stops growing, and later places are searched one by one.
    is_full: bool,
    bytes: u64,
    allowance: u64,
    lease: Lease,
}

impl FirstPlaces {
    pub fn new(index: Index, memory: &Memory) -> Self {
        let (pages, hashed, records) = Default::default();
        let (allowance, lease) = (memory.limit() / 3, memory.empty_lease());
        Self { index, noted: 0, bytes: 0, pages, hashed, records, is_full: false, allowance, lease }
    }

    /// The first place that has not been noted.
    pub fn next(&self) -> i128 {
        i128::from(self.index.start) + i128::from(self.noted)
    }

    pub fn find(&self, target: i128) -> Option<i128> {
        let kept = if self.index.relation == Relation::Equal {
            let paged =
                usize::try_from(target).ok().and_then(|at| Some(&self.pages.get(at / PAGE)?.as_ref()?[at % PAGE]));
            *paged.filter(|&&kept| kept > 0).or_else(|| self.hashed.get(&target))?
        } else {
            let answers = |key: i128| self.index.relation.admits(key.cmp(&target));
            self.records.get(self.records.partition_point(|record| !answers(record.0)))?.1
        };
        (kept > 0).then(|| i128::from(self.index.start) + i128::from(kept) - 1)
    }

    /// Records the key at `place`, which is ignored unless it is the next one. A place with no key matches no target.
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
                self.pay(HASHED_BYTES)?;
                self.records.push((key, kept));
            }
            return Some(());
        }
        let at = usize::try_from(key).unwrap_or(usize::MAX);
        if at / PAGE >= self.pages.len() && at < DENSE_SPREAD * (kept as usize + 256) {
            let length = at / PAGE * 2 + 1;
            self.pay(size_of::<usize>() * length)?;
            self.pages.resize_with(length, || None);
        }
        // A key that was hashed before the pages reached it stays there.
        if self.hashed.contains_key(&key) {
            return Some(());
        }
        match self.pages.get(at / PAGE) {
            None => {
                self.pay(HASHED_BYTES)?;
                self.hashed.insert(key, kept);
                return Some(());
            }
            Some(None) => self.pay(size_of::<Page>())?,
            Some(Some(_)) => {}
        }
        let first = &mut self.pages[at / PAGE].get_or_insert_with(|| Box::new([0; PAGE]))[at % PAGE];
        if *first == 0 {
            *first = kept;
        }
        Some(())
    }

    fn pay(&mut self, more: usize) -> Option<()> {
        self.bytes += more as u64;
        (self.bytes <= self.allowance).then(|| self.lease.cover(self.bytes).ok())?
    }
}
