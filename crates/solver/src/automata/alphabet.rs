//! Columns of digits, one digit for each track, packed into letters.
//!
//! A *place* is the index of a track within a column. It is *blocked* when the numeration allows only 0 as that track's
//! next digit. The set of blocked places is all that an automaton must remember to tell whether a word is valid.

use upto_limits::{Halt, Lease, Meter};

use super::Numeration;

const MOST_LETTERS: u32 = 1 << 20;

/// A set of places in a column, one bit each.
pub(super) type Places = u32;

/// The columns of some width. A letter reads its column as a number, with place 0 most significant.
pub(super) struct Alphabet {
    pub radix: u32,
    pub width: usize,
    pub letters: u32,
    /// For each letter, the places that are not 0.
    used: Vec<Places>,
    /// For each letter, the places where the next letter must have 0.
    blocked: Vec<Places>,
    _lease: Lease,
}

impl Alphabet {
    /// How many letters there are, unless they are too many to work with.
    pub fn size(numeration: Numeration, width: usize) -> Option<u32> {
        numeration.radix().checked_pow(width.try_into().ok()?).filter(|&letters| letters <= MOST_LETTERS)
    }

    pub fn new(numeration: Numeration, width: usize, meter: &Meter) -> Result<Self, Halt> {
        let letters = Self::size(numeration, width).ok_or(Halt::OutOfSteps)?;
        meter.spend(100 + 4 * u64::from(letters))?;
        // This also covers the few tables by letter that an operation keeps.
        let _lease = meter.memory().lease(64 * u64::from(letters))?;
        let mut new = Self { radix: numeration.radix(), width, letters, used: vec![], blocked: vec![], _lease };
        new.used = new.sums(|place, digit| u32::from(digit != 0) << place);
        new.blocked = new.sums(|place, digit| u32::from(numeration.forces_zero(digit)) << place);
        Ok(new)
    }

    /// For each letter, the sum of `term(place, digit)` over its column.
    pub fn sums<T: Copy + Default + std::ops::Add<Output = T>>(&self, term: impl Fn(usize, u32) -> T) -> Vec<T> {
        (0..self.width).fold(vec![T::default()], |sums, place| {
            let terms: Vec<T> = (0..self.radix).map(|digit| term(place, digit)).collect();
            sums.iter().flat_map(|&sum| terms.iter().map(move |&term| sum + term)).collect()
        })
    }

    /// For each letter, the letter that its digits at `places` make, in that order.
    pub fn selection(&self, places: &[usize]) -> Vec<u32> {
        self.sums(|place, digit| {
            places.iter().rev().position(|&kept| kept == place).map_or(0, |power| digit * self.radix.pow(power as u32))
        })
    }

    /// The places that are blocked after `letter`, or `None` if it has a digit at a place that is `blocked` now.
    #[inline]
    pub fn after(&self, blocked: Places, letter: u32) -> Option<Places> {
        (self.used[letter as usize] & blocked == 0).then(|| self.blocked[letter as usize])
    }

    /// The letters that may come next, each with the places that it blocks.
    pub fn allowed(&self, blocked: Places) -> impl Iterator<Item = (u32, Places)> {
        (0..self.letters).filter_map(move |letter| Some((letter, self.after(blocked, letter)?)))
    }
}
