//! Columns of digits, one digit for each track, packed into letters.
//!
//! A *place* is the index of a track within a column. The numeration's state at each place is all that an automaton must remember
//! to tell whether a word is valid.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use upto_limits::{Halt, Lease, Meter};

use super::Numeration;

const MOST_LETTERS: u32 = 1 << 20;

/// The rows of so many letters in all are remembered.
const LETTERS_REMEMBERED: usize = 1 << 18;

/// The numeration's state at each place, in a few bits each. A place with all its bits set is not watched: any digit may come.
pub(super) type States = u64;
/// What follows a letter that makes the word invalid.
pub(super) const INVALID: States = 1 << 63;

/// The columns of some width. A letter reads its column as a number, with place 0 most significant.
pub(super) struct Alphabet {
    numeration: Numeration,
    pub radix: u32,
    pub width: usize,
    pub letters: u32,
    bits_per_place: usize,
    rows: RefCell<FxHashMap<States, Rc<[States]>>>,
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
        let remembered = (numeration.states() + 1)
            .saturating_pow(width as u32)
            .saturating_mul(letters as usize)
            .min(LETTERS_REMEMBERED);
        let _lease = meter.memory().lease(64 * u64::from(letters) + 8 * remembered as u64)?;
        let bits_per_place = numeration.states().ilog2() as usize + 1;
        if bits_per_place * width >= 63 {
            return Err(Halt::OutOfSteps);
        }
        Ok(Self {
            numeration,
            radix: numeration.radix(),
            width,
            letters,
            bits_per_place,
            rows: RefCell::default(),
            _lease,
        })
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

    /// The bits of these places, which mean that they are not watched.
    pub fn unwatched(&self, places: impl IntoIterator<Item = usize>) -> States {
        places.into_iter().map(|place| ((1 << self.bits_per_place) - 1) << (place * self.bits_per_place)).sum()
    }

    /// The state at a place that is watched.
    pub fn state_at(&self, states: States, place: usize) -> usize {
        (states >> (place * self.bits_per_place) & self.unwatched([0])) as usize
    }

    /// For each letter, the states after it, or [`INVALID`].
    pub fn after(&self, states: States) -> Rc<[States]> {
        let rows = &mut *self.rows.borrow_mut();
        if rows.len() * self.letters as usize > LETTERS_REMEMBERED {
            rows.clear();
        }
        let row = || {
            (0..self.width).fold(vec![0], |row, place| {
                let (state, unwatched) = (self.state_at(states, place), self.unwatched([place]));
                let after = |digit: u32| match states & unwatched == unwatched {
                    true => unwatched,
                    false => (self.numeration.image(state).get(digit as usize))
                        .map_or(INVALID, |&next| States::from(next) << (place * self.bits_per_place)),
                };
                row.iter()
                    .flat_map(|&before| (0..self.radix).map(move |digit| (before | after(digit)).min(INVALID)))
                    .collect()
            })
        };
        rows.entry(states).or_insert_with(|| row().into()).clone()
    }

    /// The letters that may come next, each with the states after it.
    pub fn allowed(&self, states: States) -> impl Iterator<Item = (u32, States)> + use<> {
        let row = self.after(states);
        (0..self.letters).map(move |letter| (letter, row[letter as usize])).filter(|&(_, after)| after != INVALID)
    }
}
