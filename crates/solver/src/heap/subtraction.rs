//! Finite subtraction games. Values are computed until they repeat, and read from the period after that.
//!
//! If the largest amount is `w`, each value from heap `w` on is the same function of the `w` values before it. So once
//! a run of `w` values recurs, all that follows it recurs too. Values are bounded, so some run must.

use upto_limits::{Halt, Lease, Memory, Meter};

use super::reserve;
use crate::sliding::Convention;

/// The numbers of tokens that a move may take.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SubtractionSet(Vec<u64>);

impl SubtractionSet {
    /// `None` if an amount is zero, or there are so many that a value might not fit 16 bits.
    pub fn new(mut amounts: Vec<u64>) -> Option<Self> {
        amounts.sort_unstable();
        amounts.dedup();
        (amounts.first() != Some(&0) && amounts.len() < usize::from(u16::MAX)).then_some(Self(amounts))
    }

    /// Ascending and distinct.
    pub fn amounts(&self) -> &[u64] {
        &self.0
    }
}

/// `G(n + length) = G(n)` for all `n >= start`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Period {
    /// Not always the least possible.
    pub start: u64,
    /// The least period.
    pub length: u64,
}

/// The Grundy values of a finite subtraction game.
pub struct SubtractionSolver {
    set: SubtractionSet,
    convention: Convention,
    values: Vec<u16>,
    period: Option<Period>,
    lease: Lease,
}

impl SubtractionSolver {
    /// A solver that has computed nothing yet.
    pub fn new(set: SubtractionSet, convention: Convention, memory: &Memory) -> Self {
        Self { set, convention, values: Vec::new(), period: None, lease: memory.empty_lease() }
    }

    /// The period, once a large enough heap has been asked for.
    #[doc(hidden)]
    pub fn period(&self) -> Option<Period> {
        self.period
    }

    /// The Grundy values computed so far, from heap 0.
    pub fn values(&self) -> &[u16] {
        &self.values
    }

    /// The Grundy value of a heap.
    #[inline]
    pub fn value(&mut self, heap: u64, meter: &Meter) -> Result<u16, Halt> {
        while heap >= self.values.len() as u64 {
            match self.period {
                Some(Period { start, length }) => return Ok(self.values[(start + (heap - start) % length) as usize]),
                None => self.grow(meter)?,
            }
        }
        Ok(self.values[heap as usize])
    }

    #[cold]
    fn grow(&mut self, meter: &Meter) -> Result<(), Halt> {
        let (amounts, known) = (self.set.amounts(), self.values.len());
        let more = known / 2 + 64;
        reserve(&mut self.values, more, &mut self.lease)?;
        // For each value, the last heap that had it as an option.
        let mut seen_from = vec![usize::MAX; amounts.len() + 2];
        for heap in known..known + more {
            meter.spend(1 + amounts.len() as u64)?;
            for &amount in amounts.iter().take_while(|&&amount| amount <= heap as u64) {
                seen_from[usize::from(self.values[heap - amount as usize])] = heap;
            }
            let is_terminal = amounts.first().is_none_or(|&least| least > heap as u64);
            let mex = seen_from.iter().take_while(|&&from| from == heap).count() as u16;
            self.values.push(if is_terminal && self.convention == Convention::Misere { 1 } else { mex });
        }
        let window = amounts.last().map_or(1, |&most| most);
        if window < self.values.len() as u64 {
            let _borders = meter.memory().lease(8 * window)?;
            self.period = last_repeat(&self.values, window as usize);
        }
        Ok(())
    }
}

/// The period shown by the nearest earlier copy of the last `window` values, if there is one. The search is
/// Knuth-Morris-Pratt, from the end.
fn last_repeat(values: &[u16], window: usize) -> Option<Period> {
    let from_end = |index: usize| values[values.len() - 1 - index];
    let (mut borders, mut matched) = (vec![0; window], 0);
    for index in 1..values.len() {
        while matched > 0 && from_end(index) != from_end(matched) {
            matched = borders[matched - 1];
        }
        matched += usize::from(from_end(index) == from_end(matched));
        if matched == window {
            return Some(Period { start: (values.len() - 1 - index) as u64, length: (index + 1 - window) as u64 });
        }
        if index < window {
            borders[index] = matched;
        }
    }
    None
}
