//! The natural numbers that are not yet taken, for sets that fill up from below.
//!
//! Everything below the word of the lowest free number is taken, so it is not stored. That word is
//! kept apart, which lets the solver's inner loop hold it in a register.

use std::io::{self, Read, Write};

use upto_limits::{Halt, Lease, Memory};

use crate::bytes::{damaged, read_word, write_words};

const SPARE_WORDS: u64 = 256;

#[derive(Debug)]
pub(super) struct FreeSet {
    /// The index of the word that holds the lowest free number.
    current: u64,
    /// The free numbers of that word. Never zero.
    free: u64,
    /// The taken numbers of later words. Words past the end are wholly free.
    taken: Vec<u64>,
    /// The index of `taken[0]`.
    origin: u64,
    lease: Lease,
}

impl FreeSet {
    /// All numbers from `least`, which is below 64, are free.
    pub fn starting_at(least: u32, memory: &Memory) -> Self {
        Self { current: 0, free: u64::MAX << least, taken: Vec::new(), origin: 0, lease: memory.empty_lease() }
    }

    #[inline(always)]
    pub fn lowest(&self) -> u64 {
        self.current * 64 + u64::from(self.free.trailing_zeros())
    }

    #[inline(always)]
    fn stored_word(&self, index: u64) -> u64 {
        !self.taken.get((index - self.origin) as usize).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn word(&self, index: u64) -> u64 {
        match index.cmp(&self.current) {
            std::cmp::Ordering::Equal => self.free,
            std::cmp::Ordering::Greater => self.stored_word(index),
            std::cmp::Ordering::Less => 0,
        }
    }

    #[inline(always)]
    pub fn is_free(&self, number: u64) -> bool {
        self.word(number / 64) >> (number % 64) & 1 == 1
    }

    /// The least free number above `number`.
    #[inline(always)]
    pub fn after(&self, number: u64) -> u64 {
        let mut index = number / 64;
        let mut free = self.word(index) & (u64::MAX << 1 << (number % 64));
        while free == 0 {
            index += 1;
            free = self.word(index);
        }
        index * 64 + u64::from(free.trailing_zeros())
    }

    /// Takes a number, for which [`Self::reserve`] has made room.
    #[inline(always)]
    pub fn take(&mut self, number: u64) {
        self.take_bits(number / 64, 1 << (number % 64));
    }

    /// Takes several numbers of the word with this index.
    #[inline(always)]
    pub fn take_bits(&mut self, index: u64, bits: u64) {
        if index > self.current {
            self.taken[(index - self.origin) as usize] |= bits;
        } else if index == self.current {
            self.keep_in_lowest_word(self.free & !bits);
        }
    }

    /// The first number of the word that holds the lowest free one, and that word's free numbers.
    #[inline(always)]
    pub fn lowest_word(&self) -> (u64, u64) {
        (self.current * 64, self.free)
    }

    /// Takes all of that word but `free`.
    #[inline(always)]
    pub fn keep_in_lowest_word(&mut self, free: u64) {
        self.free = free;
        while self.free == 0 {
            self.current += 1;
            self.free = self.stored_word(self.current);
        }
    }

    fn live_words(&self) -> &[u64] {
        self.taken.get((self.current - self.origin) as usize..).unwrap_or_default()
    }

    pub fn bytes(&self) -> u64 {
        self.lease.bytes()
    }

    /// Makes room to take numbers up to `greatest`, and forgets the full words.
    pub fn reserve(&mut self, greatest: u64) -> Result<(), Halt> {
        let end = greatest / 64 + 1;
        if end <= self.current.max(self.origin + self.taken.len() as u64) {
            return Ok(());
        }
        let length = (end - self.current) * 9 / 8 + SPARE_WORDS;
        self.lease.resize(8 * length.max(self.taken.capacity() as u64))?;
        self.taken.drain(..self.taken.len() - self.live_words().len());
        self.taken.reserve_exact(length as usize - self.taken.len());
        self.taken.resize(length as usize, 0);
        self.taken.shrink_to_fit();
        self.origin = self.current;
        self.lease.resize(8 * self.taken.capacity() as u64)
    }

    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        write_words(out, &[self.current, self.free, self.live_words().len() as u64])?;
        write_words(out, self.live_words())
    }

    /// Reads a saved set in which no number from `size` on is taken.
    pub fn restore(&mut self, input: &mut dyn Read, size: u64) -> io::Result<()> {
        let (current, free, length) = (read_word(input)?, read_word(input)?, read_word(input)?);
        if free == 0 || current > size / 64 || length > size / 32 + 1024 {
            return Err(damaged());
        }
        self.lease.resize(8 * length).map_err(|halt| io::Error::new(io::ErrorKind::OutOfMemory, halt))?;
        (self.current, self.origin, self.free) = (current, current, free);
        self.taken = crate::bytes::read_words(input, length as usize)?;
        Ok(())
    }
}
