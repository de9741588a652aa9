//! The periods of a sequence's tails, in linear time.
//!
//! A *border* of a word is a proper prefix that is also a suffix. The least period of a word is its length minus that
//! of its longest border. The Knuth-Morris-Pratt failure function of the reversed sequence gives that for every tail.

use upto_limits::{Halt, Meter};

/// From index `preperiod` on, each item equals the one `period` later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    /// The first index at which this holds.
    pub preperiod: usize,
    /// At least 1.
    pub period: usize,
}

impl Repeat {
    /// The same period, from as early as `items` allows.
    #[doc(hidden)]
    pub fn earliest<T: Eq>(self, items: &[T]) -> Self {
        let differs = |&index: &usize| items.get(index + self.period) != Some(&items[index]);
        Self { preperiod: (0..self.preperiod).rev().find(differs).map_or(0, |index| index + 1), ..self }
    }

    /// The longest tail of `items` that, with its least period, satisfies `suits`. `None` if no tail does.
    #[doc(hidden)]
    pub fn longest_tail<T: Eq>(items: &[T], meter: &Meter, suits: impl Fn(Self) -> bool) -> Result<Option<Self>, Halt> {
        let _borders = meter.memory().lease((items.len() * size_of::<usize>()) as u64)?;
        let from_end = |index: usize| &items[items.len() - 1 - index];
        let (mut borders, mut matched, mut found) = (Vec::with_capacity(items.len()), 0, None);
        for index in 0..items.len() {
            meter.spend(1)?;
            while matched > 0 && from_end(index) != from_end(matched) {
                matched = borders[matched - 1];
            }
            matched += usize::from(index > 0 && from_end(index) == from_end(matched));
            borders.push(matched);
            let repeat = Self { preperiod: items.len() - 1 - index, period: index + 1 - matched };
            if suits(repeat) {
                found = Some(repeat);
            }
        }
        Ok(found)
    }
}
