//! Hash tables whose keys and values are packed into bytes, for positions of any length. A small number takes one byte.

use std::hash::BuildHasher;
use std::sync::Mutex;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use upto_limits::{Halt, Lease, Memory, lock};

/// Threads seldom want the same one of so many locks, and each part of the table doubles by itself.
const SHARDS: usize = 256;

/// Appends a number, seven bits to a byte.
#[inline]
pub fn pack(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Takes the first number off what [`pack`] wrote.
#[inline]
pub fn unpack(bytes: &mut &[u8]) -> u64 {
    let length = 1 + bytes.iter().take_while(|&&byte| byte >= 0x80).count();
    let own = bytes.split_off(..length).expect("a number was packed here");
    own.iter().rfold(0, |number, &byte| number << 7 | u64::from(byte & 0x7f))
}

/// A table for one thread.
pub struct Table {
    /// Where each entry starts in `bytes`.
    starts: HashTable<u32>,
    /// For each entry: the length of its key, the key, and the value.
    bytes: Vec<u8>,
    lease: Lease,
}

/// The key of an entry, and all that follows it.
#[inline]
fn entry(bytes: &[u8], start: u32) -> (&[u8], &[u8]) {
    let mut rest = &bytes[start as usize..];
    let length = unpack(&mut rest);
    rest.split_at(length as usize)
}

#[inline]
fn hash(key: &[u8]) -> u64 {
    FxBuildHasher.hash_one(key)
}

impl Table {
    /// An empty table, which is charged to `memory` as it grows.
    pub fn new(memory: &Memory) -> Self {
        Self { starts: HashTable::new(), bytes: Vec::new(), lease: memory.empty_lease() }
    }

    /// A slice that starts with the key's value. The caller knows where that ends.
    pub fn get(&self, key: &[u8]) -> Option<&[u8]> {
        self.find(hash(key), key)
    }

    #[inline]
    fn find(&self, hash: u64, key: &[u8]) -> Option<&[u8]> {
        self.starts.find(hash, |&start| entry(&self.bytes, start).0 == key).map(|&start| entry(&self.bytes, start).1)
    }

    /// Adds a key that it lacks.
    pub fn insert(&mut self, key: &[u8], value: &[u8]) -> Result<(), Halt> {
        let start = u32::try_from(self.bytes.len()).map_err(|_| Halt::OutOfMemory { needed: u64::MAX })?;
        let needed = self.bytes.len() + key.len() + value.len() + 10;
        if needed > self.bytes.capacity() || self.starts.len() == self.starts.capacity() {
            let room = if needed > self.bytes.capacity() { needed + needed / 4 } else { self.bytes.capacity() };
            let slots = (8 * (self.starts.len() + 1) / 7 + 1).next_power_of_two();
            self.lease.resize((room + 5 * slots) as u64)?;
            self.bytes.reserve_exact(room - self.bytes.len());
        }
        let bytes = &mut self.bytes;
        pack(key.len() as u64, bytes);
        bytes.extend_from_slice(key);
        bytes.extend_from_slice(value);
        self.starts.insert_unique(hash(key), start, |&start| hash(entry(bytes, start).0));
        Ok(())
    }

    /// About how many bytes its entries take.
    pub fn used(&self) -> usize {
        self.bytes.len() + 8 * self.starts.len()
    }

    /// Empties it, and keeps its room.
    pub fn clear(&mut self) {
        self.starts.clear();
        self.bytes.clear();
    }
}

/// A table of numbers that threads share.
pub struct SharedTable(Vec<Shard>);

/// On a cache line of its own.
#[repr(align(128))]
struct Shard(Mutex<Table>);

impl SharedTable {
    /// An empty table, which is charged to `memory` as it grows.
    pub fn new(memory: &Memory) -> Self {
        Self((0..SHARDS).map(|_| Shard(Table::new(memory).into())).collect())
    }

    /// A table within a shard uses the lowest and the highest bits of a hash.
    #[inline]
    fn shard(&self, hash: u64) -> &Mutex<Table> {
        &self.0[(hash >> 40) as usize % SHARDS].0
    }

    /// The number at this key.
    #[inline]
    pub fn get(&self, key: &[u8]) -> Option<u64> {
        let hash = hash(key);
        lock(self.shard(hash)).find(hash, key).map(|mut value| unpack(&mut value))
    }

    /// Adds a key, unless another thread has. The key's own array serves as scratch space.
    pub fn insert(&self, key: &mut Vec<u8>, number: u64) -> Result<(), Halt> {
        let (length, hash) = (key.len(), hash(key));
        pack(number, key);
        let ((key, value), mut table) = (key.split_at(length), lock(self.shard(hash)));
        if table.find(hash, key).is_some() { Ok(()) } else { table.insert(key, value) }
    }
}
