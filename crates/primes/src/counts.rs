//! `prime_pi` and `prime`, from the number of primes below each boundary between blocks of integers.
//!
//! These counts are kept for runs of consecutive blocks. A run is extended by counting the primes of the next block in
//! the sieve. Far from every run, a new one is started with a count by Legendre's recurrence.

use std::collections::VecDeque;

use upto_limits::{Halt, Lease, Memory, Meter};

use crate::legendre::{count_up_to, guess_prime};
use crate::{Primes, Sieved};

const BLOCK: u64 = 1 << 13;
const MOST_RUNS: usize = 64;
const MOST_EDGES: usize = 1 << 21;

/// How many primes lie below each of some successive blocks.
struct Run {
    first: u64,
    below: VecDeque<u64>,
}

impl Run {
    fn last(&self) -> u64 {
        self.first + self.below.len() as u64 - 1
    }

    fn distance(&self, block: u64) -> u64 {
        block.abs_diff(block.clamp(self.first, self.last()))
    }

    /// The block that holds the prime of this index, and the count below it.
    fn block_of(&self, index: u64) -> Option<(u64, u64)> {
        let after = self.below.partition_point(|&count| count < index);
        (0 < after && after < self.below.len()).then(|| (self.first + after as u64 - 1, self.below[after - 1]))
    }
}

pub(crate) struct Counts {
    runs: Vec<Run>,
    edges: usize,
    lease: Lease,
}

impl Counts {
    pub fn new(memory: &Memory) -> Self {
        Self { runs: vec![Run { first: 0, below: [0].into() }], edges: 0, lease: memory.empty_lease() }
    }

    fn nearest(&self, block: u64) -> (u64, usize) {
        self.runs.iter().map(|run| run.distance(block)).zip(0..).min().unwrap_or((u64::MAX, 0))
    }

    /// Whether a value takes only a little sieving.
    pub fn is_near(&self, table: Sieved, n: u64) -> bool {
        self.nearest(if table == Sieved::Prime { guess_prime(n) } else { n } / BLOCK).0 <= 512
    }

    /// A run that is cheaper to extend to the block than a new count would be; or else a new one.
    fn run_near(&mut self, block: u64, meter: &Meter) -> Result<usize, Halt> {
        if self.edges > MOST_EDGES {
            *self = Self::new(meter.memory());
        }
        let (distance, nearest) = self.nearest(block);
        if distance <= 512 || distance <= (block * BLOCK).isqrt().isqrt().pow(3) / 2 / BLOCK {
            return Ok(nearest);
        }
        let below = count_up_to((block * BLOCK).saturating_sub(1), meter)?;
        if self.runs.len() == MOST_RUNS {
            self.runs.remove(1);
        }
        self.runs.push(Run { first: block, below: [below].into() });
        Ok(self.runs.len() - 1)
    }
}

impl Primes {
    /// One bit for each number of a block, in words.
    fn block_words(&mut self, block: u64) -> Result<impl Iterator<Item = u64>, Halt> {
        let low = block * BLOCK;
        let page = self.page(Sieved::IsPrime, low)?;
        let bytes = &page[(low / 8) as usize % page.len()..][..BLOCK as usize / 8];
        Ok(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)))
    }

    fn extend_run(&mut self, run: usize, upwards: bool) -> Result<(), Halt> {
        self.meter.spend(BLOCK / 64)?;
        self.counts.edges += 1;
        self.counts.lease.cover(16 * self.counts.edges as u64)?;
        let block = if upwards { self.counts.runs[run].last() } else { self.counts.runs[run].first - 1 };
        let inside: u64 = self.block_words(block)?.map(|word| u64::from(word.count_ones())).sum();
        let Run { first, below } = &mut self.counts.runs[run];
        if upwards {
            below.push_back(below[below.len() - 1] + inside);
        } else {
            below.push_front(below[0] - inside);
            *first = block;
        }
        Ok(())
    }

    /// How many primes are less than `n`.
    pub(crate) fn count_below(&mut self, n: u64) -> Result<u64, Halt> {
        let block = n / BLOCK;
        let run = self.counts.run_near(block, &self.meter)?;
        while self.counts.runs[run].distance(block) > 0 {
            self.extend_run(run, block > self.counts.runs[run].first)?;
        }
        let Run { first, below } = &self.counts.runs[run];
        let before = below[(block - first) as usize];
        let words = self.block_words(block)?.zip((block * BLOCK..n).step_by(64));
        Ok(before
            + words.map(|(word, low)| u64::from((word << 64u64.saturating_sub(n - low)).count_ones())).sum::<u64>())
    }

    /// `count` primes in order, from that of a positive index on.
    pub(crate) fn primes_from(&mut self, index: u64, count: usize) -> Result<Vec<u64>, Halt> {
        let mut found = self.counts.runs.iter().find_map(|run| run.block_of(index));
        let run = if found.is_some() { 0 } else { self.counts.run_near(guess_prime(index) / BLOCK, &self.meter)? };
        let (mut block, mut passed) = loop {
            if let Some(found) = found {
                break found;
            }
            self.extend_run(run, self.counts.runs[run].below[0] < index)?;
            found = self.counts.runs[run].block_of(index);
        };
        let mut primes = Vec::with_capacity(count);
        loop {
            for (mut word, low) in self.block_words(block)?.zip((block * BLOCK..).step_by(64)) {
                if passed + u64::from(word.count_ones()) < index {
                    passed += u64::from(word.count_ones());
                    continue;
                }
                while word != 0 {
                    passed += 1;
                    if passed >= index {
                        primes.push(low + u64::from(word.trailing_zeros()));
                        if primes.len() == count {
                            return Ok(primes);
                        }
                    }
                    word &= word - 1;
                }
            }
            block += 1;
        }
    }

    /// Fills the page of `prime` or `prime_pi` that starts at `low`.
    pub(crate) fn fill_by_counting(&mut self, table: Sieved, low: u64, page: &mut [u8]) -> Result<(), Halt> {
        if table == Sieved::Prime {
            let unused = usize::from(low == 0);
            let primes = self.primes_from(low.max(1), (1 << table.page_bits()) - unused)?;
            table.write(&mut page[8 * unused..], primes.into_iter());
        } else {
            let mut count = self.count_below(low)?;
            let bits = self.page(Sieved::IsPrime, low)?;
            let counts = (low..low + (1 << table.page_bits())).map(|n| {
                count += Sieved::IsPrime.read(bits, n) as u64;
                count
            });
            table.write(page, counts);
        }
        Ok(())
    }
}
