//! Fills one page of a table by a segmented sieve of Eratosthenes.
//!
//! Each prime up to the square root of the page's end visits its multiples in the page, and so do its powers where
//! exponents matter. That leaves at most one prime factor of each number unseen. For `tau`, `totient` and `sigma` it is
//! found by division. For `omega`, `big_omega` and `mobius` only its presence matters, which a sum of rounded
//! logarithms decides exactly.

use std::sync::LazyLock;

use upto_limits::{Halt, Lease, Memory, Meter};

use crate::Sieved;

/// Small primes go over this many bytes at a time, which stay in the first-level cache.
const BLOCK_BYTES: usize = 1 << 14;
/// How many primes count as small.
const SMALL: usize = 54;
/// The prime powers that divide this are copied from a pattern, and not sieved.
const PERIOD: u64 = 16 * 9 * 5 * 7 * 11;
/// The most that the working arrays take.
const WORK_BYTES: u64 = 5 << 18;

/// The multiples of these primes are struck out by a pattern for each group, eight numbers to a byte.
const PRESIEVED: [&[usize]; 9] =
    [&[3, 5, 7, 11], &[13, 17, 19], &[23, 29, 31], &[37, 41], &[43, 47], &[53, 59], &[61, 67], &[71, 73], &[79, 83]];
const PRESIEVED_UP_TO: u32 = 83;

static PRESIEVE: LazyLock<[Vec<u8>; 9]> = LazyLock::new(|| {
    PRESIEVED.map(|primes| {
        let mut pattern = vec![u8::MAX; primes.iter().product()];
        for &prime in primes {
            (0..8 * pattern.len()).step_by(prime).for_each(|multiple| pattern[multiple / 8] &= !(1 << (multiple % 8)));
        }
        pattern
    })
});

pub(crate) struct Sieve {
    /// Every prime below `listed`.
    primes: Vec<u32>,
    listed: u64,
    flags: Vec<u8>,
    tallies: Vec<u16>,
    /// One period of tallies, without and with repeated factors.
    patterns: [Vec<u16>; 2],
    /// For each number, the part of it that the primes so far make up, and the function's value there.
    parts: Vec<(u64, u64)>,
    lease: Lease,
}

/// Visits the items that stand for positive multiples of `step`, where the first item stands for `low`.
#[inline]
fn strike<T>(items: &mut [T], low: u64, step: u64, mut visit: impl FnMut(&mut T)) {
    let mut at = if low == 0 { step } else { step - 1 - (low - 1) % step } as usize;
    let step = step as usize;
    while at + 3 * step < items.len() {
        (0..4).for_each(|turn| visit(&mut items[at + turn * step]));
        at += 4 * step;
    }
    while let Some(item) = items.get_mut(at) {
        visit(item);
        at += step;
    }
}

/// Flag `i` stands for `low + 2*i + 1`. Clears those of the prime times a number that is no less, and is prime to 6.
#[inline]
fn strike_odd(flags: &mut [u8], low: u64, prime: u64) {
    let least = (low / prime + 1).max(prime) | 1;
    let factor = if least.is_multiple_of(3) { least + 2 } else { least };
    let (mut at, period) = (((factor * prime - low) / 2) as usize, 3 * prime as usize);
    let gap = if factor % 6 == 1 { 2 * prime } else { prime } as usize;
    while at + gap < flags.len() {
        (flags[at], flags[at + gap]) = (0, 0);
        at += period;
    }
    flags.get_mut(at).into_iter().for_each(|flag| *flag = 0);
}

/// The powers of a prime below `end`, each with its exponent.
fn powers(prime: u64, end: u64) -> impl Iterator<Item = (u64, u64)> {
    std::iter::successors(Some(prime), move |power| power.checked_mul(prime).filter(|&next| next < end)).zip(1..)
}

/// Runs `pass` with the small primes on each block of the items, and with the others on all of them.
fn in_blocks<T>(items: &mut [T], primes: &[u32], pass: impl Fn(&mut [T], u64, u64)) {
    let ((small, large), length) = (primes.split_at(SMALL.min(primes.len())), BLOCK_BYTES / size_of::<T>());
    for (index, block) in items.chunks_mut(length).enumerate() {
        small.iter().for_each(|&prime| pass(block, (index * length) as u64, prime.into()));
    }
    large.iter().for_each(|&prime| pass(items, 0, prime.into()));
}

/// What a prime power adds to the tally of its multiples. The high byte sums `floor(4*log2(prime))`. If `repeated`, the
/// low byte counts prime factors with multiplicity. Otherwise its low four bits count the distinct primes, and its high
/// four bits those whose squares divide.
fn weight(prime: u64, exponent: u64, repeated: bool) -> u16 {
    let count = match exponent {
        _ if repeated => 1,
        1 => 1,
        2 => 16,
        _ => 0,
    };
    (u128::from(prime * prime).pow(2).ilog2() as u16) << 8 | count
}

impl Sieve {
    pub fn new(memory: &Memory) -> Self {
        let (primes, flags, tallies, patterns, parts) = Default::default();
        Self { primes, listed: 0, flags, tallies, patterns, parts, lease: memory.empty_lease() }
    }

    /// Lists the primes whose squares are below `end`, and says how many they are.
    fn prepare(&mut self, end: u64, meter: &Meter) -> Result<usize, Halt> {
        let root = (end - 1).isqrt();
        if root >= self.listed {
            let listed = (root + 1).next_power_of_two();
            meter.spend(listed)?;
            self.lease.resize(WORK_BYTES + listed)?;
            let mut standing = vec![true; listed as usize / 2];
            self.primes = vec![2];
            for odd in (3..listed as usize).step_by(2) {
                if standing[odd / 2] {
                    self.primes.push(odd as u32);
                    standing.iter_mut().skip(odd * odd / 2).step_by(odd).for_each(|flag| *flag = false);
                }
            }
            self.listed = listed;
        }
        Ok(self.primes.partition_point(|&prime| u64::from(prime) <= root))
    }

    /// Fills the page that starts at `low`, for any table but those that count primes.
    pub fn fill(&mut self, table: Sieved, low: u64, page: &mut [u8], meter: &Meter) -> Result<(), Halt> {
        let length = 1 << table.page_bits();
        let count = self.prepare(low + length, meter)?;
        meter.spend(length / 4 + count as u64)?;
        match table {
            Sieved::IsPrime => self.mark_primes(low, count, page),
            Sieved::Omega | Sieved::BigOmega | Sieved::Mobius => self.count_factors(table, low, count, page),
            Sieved::LeastFactor => {
                page.fill(0);
                for &prime in self.primes[..count].iter().rev() {
                    let skipped = u64::from(prime).pow(2).saturating_sub(low).min(length);
                    let items = &mut page.as_chunks_mut().0[skipped as usize..];
                    strike(items, low + skipped, prime.into(), |item| *item = prime.to_le_bytes());
                }
            }
            _ => self.multiply_out(table, low, count, page),
        }
        Ok(())
    }

    fn mark_primes(&mut self, low: u64, count: usize, page: &mut [u8]) {
        self.flags.clear();
        self.flags.resize(page.len() * 4, 1);
        let sieving = &self.primes[..count][self.primes[..count].partition_point(|&prime| prime <= PRESIEVED_UP_TO)..];
        in_blocks(&mut self.flags, sieving, |flags, offset, prime| strike_odd(flags, low + 2 * offset, prime));
        for (byte, &four) in page.iter_mut().zip(self.flags.as_chunks().0) {
            let four = u32::from_le_bytes(four);
            *byte = (four << 1 | four >> 5 | four >> 11 | four >> 17) as u8;
        }
        for pattern in PRESIEVE.iter() {
            let (mut rest, mut start) = (&mut *page, (low / 8 % pattern.len() as u64) as usize);
            while let Some(piece) =
                rest.split_off_mut(..rest.len().min(pattern.len() - start)).filter(|piece| !piece.is_empty())
            {
                piece.iter_mut().zip(&pattern[start..]).for_each(|(byte, kept)| *byte &= kept);
                start = 0;
            }
        }
        if low == 0 {
            // 1 is not prime, and 2 and the presieved primes are.
            page[0] ^= 0b110;
            PRESIEVED.concat().into_iter().for_each(|prime| page[prime / 8] |= 1 << (prime % 8));
        }
    }

    fn count_factors(&mut self, table: Sieved, low: u64, count: usize, page: &mut [u8]) {
        let (repeated, end) = (table == Sieved::BigOmega, low + page.len() as u64);
        let pattern = &mut self.patterns[usize::from(repeated)];
        if pattern.is_empty() {
            pattern.resize(PERIOD as usize, 0);
            for prime in [2, 3, 5, 7, 11] {
                for (power, exponent) in powers(prime, PERIOD).filter(|(power, _)| PERIOD.is_multiple_of(*power)) {
                    strike(pattern, PERIOD, power, |tally| *tally += weight(prime, exponent, repeated));
                }
            }
        }
        self.tallies.clear();
        while self.tallies.len() < page.len() {
            let rest = &pattern[((low + self.tallies.len() as u64) % PERIOD) as usize..];
            self.tallies.extend_from_slice(&rest[..rest.len().min(page.len() - self.tallies.len())]);
        }
        in_blocks(&mut self.tallies, &self.primes[..count], |tallies, offset, prime| {
            for (power, exponent) in powers(prime, end) {
                if prime > 11 || !PERIOD.is_multiple_of(power) {
                    let weight = weight(prime, exponent, repeated);
                    strike(tallies, low + offset, power, |tally| *tally += weight);
                }
            }
        });
        // With L = log2(n), the logarithms add up to over 3L if every factor was sieved, since only odd primes
        // lose anything and each loses under 1. If one factor was too large they add up to under 2L.
        let mut at = usize::from(low == 0);
        while at < page.len() {
            let bits = (low + at as u64).ilog2();
            let stop = ((2 << bits) - low).min(page.len() as u64) as usize;
            let complete = (3 * bits as u16) << 8;
            let pairs = page[at..stop].iter_mut().zip(&self.tallies[at..stop]);
            let pairs = pairs.map(|(value, &tally)| (value, tally as u8 + u8::from(tally < complete)));
            match table {
                Sieved::BigOmega => pairs.for_each(|(value, count)| *value = count),
                Sieved::Omega => pairs.for_each(|(value, count)| *value = count & 15),
                _ => pairs.for_each(|(value, count)| {
                    *value = if count < 16 { 1u8.wrapping_sub(2 * (count & 1)) } else { 0 };
                }),
            }
            at = stop;
        }
    }

    fn multiply_out(&mut self, table: Sieved, low: u64, count: usize, page: &mut [u8]) {
        let end = low + (1 << table.page_bits());
        // The value at a prime power, from the value at the power before.
        let raised = |before: u64, prime: u64, exponent: u64| match table {
            Sieved::Tau => exponent + 1,
            Sieved::Sigma => before * prime + 1,
            _ if exponent == 1 => prime - 1,
            _ => before * prime,
        };
        self.parts.clear();
        self.parts.resize((end - low) as usize, (1, 1));
        in_blocks(&mut self.parts, &self.primes[..count], |parts, offset, prime| {
            let mut before = 1;
            for (power, exponent) in powers(prime, end) {
                let now = raised(before, prime, exponent);
                if before == 1 {
                    strike(parts, low + offset, power, |(part, value)| (*part, *value) = (*part * prime, *value * now));
                } else {
                    strike(parts, low + offset, power, |(part, value)| {
                        (*part, *value) = (*part * prime, *value / before * now);
                    });
                }
                before = now;
            }
        });
        let values = self.parts.iter().zip(low..);
        table.write(page, values.map(|(&(part, value), n)| value * if n > part { raised(1, n / part, 1) } else { 1 }));
    }
}
