//! One thread's hash table from arguments to results, for what no dense table holds.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use upto_limits::{Halt, Lease, Memory};

pub(crate) struct Memo {
    /// Where each entry starts in `words`.
    index: HashTable<usize>,
    /// Each entry's key, then its result.
    words: Vec<i128>,
    lease: Lease,
    /// How many entries may be kept between spans, and how many the last span left.
    allowance: usize,
    kept: usize,
}

fn hash(key: &[i128]) -> u64 {
    let mut hasher = FxHasher::default();
    key.iter().for_each(|&word| hasher.write_u64(word as u64 ^ ((word >> 64) as u64).rotate_left(29)));
    hasher.finish()
}

impl Memo {
    pub fn new(memory: &Memory) -> Self {
        let allowance = (memory.limit() >> 12).min(1 << 18) as usize;
        Self { index: HashTable::new(), words: Vec::new(), lease: memory.empty_lease(), allowance, kept: 0 }
    }

    /// A slice that starts with the key's result. The caller knows how many words that has.
    pub fn get(&self, key: &[i128]) -> Option<&[i128]> {
        let start = self.index.find(hash(key), |&start| self.words[start..start + key.len()] == *key)?;
        Some(&self.words[start + key.len()..])
    }

    pub fn insert(&mut self, key: &[i128], result: &[i128]) -> Result<(), Halt> {
        let length = key.len() + result.len();
        if self.words.len() + length > self.words.capacity() {
            let words = (2 * self.words.len()).max(256 * length);
            // The index is at its largest while it doubles.
            self.lease.resize((words * 16 + words / length * 32) as u64)?;
            self.words.reserve_exact(words - self.words.len());
        }
        let (start, words) = (self.words.len(), &mut self.words);
        words.extend_from_slice(key);
        words.extend_from_slice(result);
        self.index.insert_unique(hash(key), start, |&start| hash(&words[start..start + key.len()]));
        Ok(())
    }

    /// Empties the memo if it has passed its allowance. Unless it is a mere cache, the allowance rises when a single
    /// span fills over half of it, since that work would be redone after every emptying.
    pub fn tidy(&mut self, cache: bool) {
        if !cache && self.index.len() - self.kept > self.allowance / 2 {
            self.allowance = self.allowance.max(self.index.len()) * 4;
        }
        if self.index.len() > self.allowance {
            self.index.clear();
            self.words.clear();
        }
        self.kept = self.index.len();
    }
}
