//! Outcomes of a subtraction game with any set of moves: every P-position plus every amount is an N-position.
//!
//! A heap that is no such sum is a P-position, unless it has no move and play is misère. As in a segmented sieve of
//! Eratosthenes, the sums are marked one segment at a time, so that the marks stay in the first-level cache.

use upto_limits::{Halt, Lease, Memory, Meter};

use super::reserve;
use crate::sliding::Convention;

const SEGMENT: usize = 1 << 15;

/// Finds the P-positions in ascending order.
pub struct OutcomeSieve {
    convention: Convention,
    p_positions: Vec<u64>,
    end: u64,
    lease: Lease,
}

impl OutcomeSieve {
    /// How many heaps one call of [`Self::advance`] settles.
    pub const SEGMENT: usize = SEGMENT;

    /// A sieve that has settled nothing yet.
    pub fn new(convention: Convention, memory: &Memory) -> Self {
        Self { convention, p_positions: Vec::new(), end: 0, lease: memory.empty_lease() }
    }

    /// The first heap that is not settled.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Settles the next segment and returns its P-positions. `amounts` must be positive and ascending, and
    /// hold every amount below the segment's end. A halt changes nothing.
    pub fn advance(&mut self, amounts: &[u64], meter: &Meter) -> Result<Vec<u64>, Halt> {
        let (start, end) = (self.end, self.end + SEGMENT as u64);
        let amounts = &amounts[..amounts.partition_point(|&amount| amount < end)];
        let mut wins = [false; SEGMENT];
        let mut mark_sums = |base: u64, others: &[u64]| {
            let others = &others[others.partition_point(|&other| base + other < start)..];
            let others = &others[..others.len().min(SEGMENT)];
            let others = &others[..others.partition_point(|&other| base + other < end)];
            others.iter().for_each(|&other| wins[(base + other) as usize % SEGMENT] = true);
            meter.spend(8 + others.len() as u64 / 4)
        };
        let known = &self.p_positions[..];
        let (fewer, more) = if known.len() < amounts.len() { (known, amounts) } else { (amounts, known) };
        fewer.iter().try_for_each(|&base| mark_sums(base, more))?;

        let has_no_move = |heap| amounts.first().is_none_or(|&least| heap < least);
        let mut found = Vec::new();
        for heap in start..end {
            if wins[heap as usize % SEGMENT] || (self.convention == Convention::Misere && has_no_move(heap)) {
                continue;
            }
            let near = &amounts[..amounts.partition_point(|&amount| heap + amount < end)];
            meter.spend(8 + near.len() as u64 / 4)?;
            near.iter().for_each(|&amount| wins[(heap + amount) as usize % SEGMENT] = true);
            found.push(heap);
        }
        self.accept(&found)?;
        Ok(found)
    }

    /// Settles the next segment with these P-positions, without checking them, as when resuming a run.
    #[doc(hidden)]
    pub fn accept(&mut self, p_positions: &[u64]) -> Result<(), Halt> {
        reserve(&mut self.p_positions, p_positions.len(), &mut self.lease)?;
        self.p_positions.extend(p_positions);
        self.end += SEGMENT as u64;
        Ok(())
    }
}
