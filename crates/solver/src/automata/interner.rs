//! Gives each distinct list of integers a number, in order of first appearance.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use upto_limits::{Halt, Lease, Meter};

pub(super) struct Interner {
    items: Vec<u32>,
    starts: Vec<usize>,
    /// A list's number and its hash, kept so that growing reads no list again.
    table: HashTable<(u32, u32)>,
    lease: Lease,
}

impl Interner {
    pub fn new(meter: &Meter) -> Self {
        Self { items: vec![], starts: vec![0], table: HashTable::new(), lease: meter.memory().empty_lease() }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.starts.truncate(1);
        self.table.clear();
    }

    pub fn get(&self, number: u32) -> &[u32] {
        &self.items[self.starts[number as usize]..self.starts[number as usize + 1]]
    }

    pub fn find(&self, list: &[u32]) -> Option<u32> {
        self.find_hashed(list, hash(list))
    }

    pub fn intern(&mut self, list: &[u32]) -> Result<u32, Halt> {
        let hash = hash(list);
        if let Some(number) = self.find_hashed(list, hash) {
            return Ok(number);
        }
        let number = i32::try_from(self.len()).map_err(|_| Halt::OutOfSteps)? as u32;
        // The figure for each list leaves room for a few words that the caller keeps about it.
        self.lease.cover((8 * (self.items.len() + list.len()) + 56 * self.starts.len()) as u64)?;
        self.items.extend_from_slice(list);
        self.starts.push(self.items.len());
        self.table.insert_unique(widen(hash), (number, hash), |&(_, hash)| widen(hash));
        Ok(number)
    }

    fn find_hashed(&self, list: &[u32], hash: u32) -> Option<u32> {
        let found = self.table.find(widen(hash), |&(number, other)| other == hash && self.get(number) == list);
        found.map(|&(number, _)| number)
    }
}

fn hash(list: &[u32]) -> u32 {
    FxBuildHasher.hash_one(list) as u32
}

/// The hash table uses both the high and the low bits of a 64-bit hash, so both halves must vary.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
