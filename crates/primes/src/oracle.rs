//! Reads each value from its page, if that is stored or is now worth sieving, and else computes it on its own.

use std::rc::Rc;

use upto_limits::{Halt, Lease, Meter};

use crate::counts::Counts;
use crate::pages::Pages;
use crate::sieve::Sieve;
use crate::{Entry, Sieved, factor};

/// Below this, a factorisation takes microseconds.
const QUICKLY_FACTORED: u64 = 1 << 50;

/// One thread's tables.
pub struct Primes {
    pages: [Pages; Sieved::COUNT],
    sieve: Sieve,
    factors: Vec<u64>,
    divisors_lease: Lease,
    pub(crate) counts: Counts,
    pub(crate) meter: Rc<Meter>,
}

impl Primes {
    /// It starts with nothing sieved. Its work and memory count against `meter`.
    pub fn new(meter: Rc<Meter>) -> Self {
        use Sieved::*;
        let memory = meter.memory();
        Self {
            pages: [IsPrime, Prime, PrimePi, Omega, BigOmega, Mobius, Tau, Totient, Sigma, LeastFactor]
                .map(|table| Pages::new(table, memory)),
            sieve: Sieve::new(memory),
            factors: Vec::new(),
            divisors_lease: memory.empty_lease(),
            counts: Counts::new(memory),
            meter,
        }
    }

    /// For compiled code: the address of each table's [`SLOTS`](crate::SLOTS) entries, indexed by `Sieved as usize`.
    /// The addresses hold for as long as `self` lives, but an entry only until the next call. What a page holds for 0
    /// means nothing unless the function is defined there.
    pub fn directories(&self) -> [*const Entry; Sieved::COUNT] {
        self.pages.each_ref().map(|pages| pages.directory.as_ptr())
    }

    /// Whether [`Self::value`] is sure to take no longer than sieving a few pages does.
    pub fn is_quick(&self, table: Sieved, n: u64) -> bool {
        match table {
            Sieved::IsPrime => true,
            Sieved::Prime | Sieved::PrimePi => table.admits(n) && self.counts.is_near(table, n),
            _ => n < QUICKLY_FACTORED,
        }
    }

    /// `None` if the argument is outside the function's domain or out of reach, or the value is too large.
    pub fn value(&mut self, table: Sieved, n: u64) -> Result<Option<i64>, Halt> {
        if !table.admits(n) {
            return Ok(None);
        }
        if let Some(value) = self.paged(table, n)? {
            return Ok(Some(value));
        }
        Ok(match table {
            Sieved::IsPrime => Some(factor::is_prime(n).into()),
            Sieved::Prime => Some(self.primes_from(n, 1)?[0] as i64),
            Sieved::PrimePi => Some(self.count_below(n + 1)? as i64),
            _ => {
                self.factors.clear();
                factor::factorise(n, &mut self.factors, &self.meter)?;
                factor::evaluate(table, &self.factors)
            }
        })
    }

    /// The least prime above `n`, if it fits.
    pub fn next_prime(&mut self, n: i64) -> Result<Option<i64>, Halt> {
        if n < 2 {
            return Ok(Some(2));
        }
        for odd in ((n as u64 + 1) | 1..=i64::MAX as u64).step_by(2) {
            if self.paged(Sieved::IsPrime, odd)?.map_or_else(|| factor::is_prime(odd), |bit| bit == 1) {
                return Ok(Some(odd as i64));
            }
        }
        Ok(None)
    }

    /// The prime factors of a positive number in order, each as often as it divides.
    pub fn factors(&mut self, n: i64) -> Result<&[u64], Halt> {
        self.factorise(n)?;
        Ok(&self.factors)
    }

    /// Replaces `items` with the distinct prime factors of a positive number, in order.
    pub fn prime_factors(&mut self, n: i64, items: &mut Vec<i64>) -> Result<(), Halt> {
        self.factorise(n)?;
        items.clear();
        items.extend(self.factors.iter().map(|&prime| prime as i64));
        items.dedup();
        Ok(())
    }

    /// Replaces `items` with the divisors of a positive number, in order.
    pub fn divisors(&mut self, n: i64, items: &mut Vec<i64>) -> Result<(), Halt> {
        self.factorise(n)?;
        let count = factor::evaluate(Sieved::Tau, &self.factors).unwrap_or(0) as u64;
        self.meter.spend(count)?;
        self.divisors_lease.cover(16 * count)?;
        items.clear();
        items.push(1);
        for run in self.factors.chunk_by(|a, b| a == b) {
            for at in 0..items.len() * run.len() {
                items.push(items[at] * run[0] as i64);
            }
        }
        items.sort_unstable();
        Ok(())
    }

    /// Divides by the least prime factor repeatedly. As `n` runs through consecutive numbers so does each `n / p`, more
    /// slowly, so the pages of the cofactors get sieved too.
    fn factorise(&mut self, n: i64) -> Result<(), Halt> {
        assert!(n > 0, "only positive numbers have factors");
        self.factors.clear();
        self.factors.extend((0..n.trailing_zeros()).map(|_| 2));
        let mut rest = n as u64 >> n.trailing_zeros();
        while rest > 1 {
            let least = match self.paged(Sieved::LeastFactor, rest)? {
                None => return factor::factorise(rest, &mut self.factors, &self.meter),
                Some(0) => rest,
                Some(least) => least as u64,
            };
            self.factors.push(least);
            rest /= least;
        }
        Ok(())
    }

    #[inline]
    fn paged(&mut self, table: Sieved, n: u64) -> Result<Option<i64>, Halt> {
        let pages = &mut self.pages[table as usize];
        if let Some(page) = pages.get(n) {
            return Ok(Some(table.read(page, n)));
        }
        if !pages.is_due(n) {
            return Ok(None);
        }
        match self.page(table, n) {
            Ok(page) => Ok(Some(table.read(page, n))),
            Err(Halt::OutOfMemory { .. }) => Ok(None),
            Err(halt) => Err(halt),
        }
    }

    /// The page that `n` lies in, sieved now if need be.
    pub(crate) fn page(&mut self, table: Sieved, n: u64) -> Result<&[u8], Halt> {
        if self.pages[table as usize].get(n).is_none() {
            let low = n >> table.page_bits() << table.page_bits();
            let mut page = self.pages[table as usize].make_room(n, self.meter.memory())?;
            match table {
                Sieved::Prime | Sieved::PrimePi => self.fill_by_counting(table, low, &mut page)?,
                _ => self.sieve.fill(table, low, &mut page, &self.meter)?,
            }
            self.pages[table as usize].keep(n, page);
        }
        Ok(self.pages[table as usize].get(n).expect("the page was just kept"))
    }
}
