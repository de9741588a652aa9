//! The cache of one table's pages: when a page is worth sieving, and which is dropped to make room for it.
//!
//! A miss is a request for a value whose page is not stored. A page is sieved once its misses have cost about as much
//! as sieving it would.

use std::collections::VecDeque;

use upto_limits::{Halt, Lease, Memory};

use crate::Sieved;

/// A page's place in the directory is its number modulo this.
pub const SLOTS: usize = 2048;
/// The most that one table keeps.
const MOST_BYTES: usize = 64 << 20;
/// Once a page has had enough misses, this many more are sieved at their first miss if they follow a stored page.
const CREDIT: u32 = 31;

/// A page's tag, which is its number plus 1, or 0 for no page; and the address of its values.
pub type Entry = [u64; 2];

#[derive(Clone, Default)]
struct Slot {
    values: Vec<u8>,
    /// The tag of the last page that was dropped from here.
    dropped: u64,
    /// The tag of the last page that was missed here, and how often it has been.
    wanted: u64,
    misses: u64,
}

pub(crate) struct Pages {
    table: Sieved,
    pub directory: Vec<Entry>,
    slots: Vec<Slot>,
    /// The slots in use, oldest first.
    queue: VecDeque<usize>,
    /// How many pages to keep. It grows only when a dropped page is needed again, so one ascending pass keeps few.
    capacity: usize,
    credit: u32,
    lease: Lease,
}

impl Pages {
    pub fn new(table: Sieved, memory: &Memory) -> Self {
        let (directory, lease) = (vec![[0; 2]; SLOTS], memory.empty_lease());
        Self { table, directory, slots: Vec::new(), queue: VecDeque::new(), capacity: 8, credit: 0, lease }
    }

    /// The slot and the tag of the page that `n` lies in.
    #[inline]
    fn place(&self, n: u64) -> (usize, u64) {
        let number = n >> self.table.page_bits();
        (number as usize % SLOTS, number + 1)
    }

    /// The page that `n` lies in.
    #[inline]
    pub fn get(&self, n: u64) -> Option<&[u8]> {
        let (at, tag) = self.place(n);
        (self.directory[at][0] == tag).then(|| &self.slots[at].values[..])
    }

    /// Counts a miss, and says whether the page of `n` should now be sieved.
    pub fn is_due(&mut self, n: u64) -> bool {
        let ((at, tag), low) = (self.place(n), n >> self.table.page_bits() << self.table.page_bits());
        if !self.table.has_page(low) {
            return false;
        }
        let follows = low > 0 && self.get(low - 1).is_some() && self.directory[at][0] == 0;
        self.slots.resize_with(SLOTS, Slot::default);
        let slot = &mut self.slots[at];
        if follows && self.credit > 0 && slot.dropped != tag {
            self.credit -= 1;
            return true;
        }
        slot.misses = if slot.wanted == tag { slot.misses + 1 } else { 1 };
        slot.wanted = tag;
        let has_paid = slot.misses >= self.table.misses_worth_a_page(low);
        if has_paid {
            (slot.misses, self.credit) = (0, CREDIT);
        }
        has_paid
    }

    /// Room for the page of `n`: a new buffer, or that of a page which is dropped for it.
    pub fn make_room(&mut self, n: u64, memory: &Memory) -> Result<Vec<u8>, Halt> {
        let ((at, tag), bytes) = (self.place(n), self.table.page_bytes());
        self.slots.resize_with(SLOTS, Slot::default);
        if self.slots[at].dropped == tag {
            self.capacity = (self.capacity + 2).min(MOST_BYTES / bytes);
        }
        // Pages only save time, so they leave half of the budget to what cannot do without it.
        let is_full = self.queue.len() >= self.capacity || memory.available() < memory.limit() / 2;
        let victim = match self.directory[at][0] {
            0 if is_full && self.queue.len() > 1 => Some(0),
            0 => None,
            _ => self.queue.iter().position(|&used| used == at),
        };
        let Some(victim) = victim.and_then(|place| self.queue.remove(place)) else {
            self.lease.resize(((self.queue.len() + 1) * bytes) as u64)?;
            return Ok(vec![0; bytes]);
        };
        self.slots[victim].dropped = std::mem::take(&mut self.directory[victim])[0];
        Ok(std::mem::take(&mut self.slots[victim].values))
    }

    /// Keeps the page of `n`, in the room that was last made.
    pub fn keep(&mut self, n: u64, values: Vec<u8>) {
        let (at, tag) = self.place(n);
        self.slots[at].values = values;
        self.directory[at] = [tag, self.slots[at].values.as_ptr().expose_provenance() as u64];
        self.queue.push_back(at);
    }
}
