//! The automata of linear equations and inequalities.
//!
//! The columns that have been read pass over each letter of the morphism some number of times, counted with the tracks'
//! coefficients. With `r` columns still to come they add to the sum the length of the `r`-th image of all those letters. The
//! counts are the state. Once they outweigh all that the other columns and the constant can add, the sign is settled. That
//! leaves finitely many states if the morphism's other eigenvalues are less than 1 in absolute value.

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use rustc_hash::FxHashMap;
use upto_limits::Halt;

use super::automaton::first_tracks;
use super::dfa::Dfa;
use super::formula::Form;
use super::numeration::MOST_STATES;
use super::{Automaton, Logic, Numeration, Track};

/// A constant costs states in proportion to its size, so any larger one gets a track of its own.
const SMALL_CONSTANT: u64 = 200;
/// So many images are looked at to settle a sign. More would only settle it sooner.
const IMAGES_TRIED: usize = 24;
/// Counts that pass this belong to no finite automaton of a size that could be made.
const LARGEST_COUNT: u128 = 1 << 100;

/// What a linear sum is said to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sign {
    /// Equal to 0.
    Zero,
    /// At least 0.
    NotNegative,
}

/// A linear relation on the tracks `0..coefficients.len()`. It is the key under which its automaton is cached.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Relation {
    coefficients: Vec<i64>,
    constant: IBig,
    sign: Sign,
}

/// A whole number for each letter of the morphism.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Counts([i128; MOST_STATES]);

impl std::ops::Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|letter| self.0[letter] + other.0[letter]))
    }
}

impl Counts {
    fn of(letters: &[u8], times: i128) -> Self {
        let mut counts = Self::default();
        letters.iter().for_each(|&letter| counts.0[usize::from(letter)] += times);
        counts
    }

    /// `None` if they are too large.
    fn image(self, numeration: &Numeration) -> Option<Self> {
        let images = (0..numeration.states()).map(|letter| Self::of(numeration.image(letter), self.0[letter]));
        self.0
            .iter()
            .all(|count| count.unsigned_abs() < LARGEST_COUNT)
            .then(|| images.fold(Self::default(), |sum, image| sum + image))
    }

    fn length(self) -> i128 {
        self.0.iter().sum()
    }

    /// Whether they and all their images are shown to have at least this length. Once no count is negative, it cannot fall.
    fn stay_at_least(self, least: i128, numeration: &Numeration) -> bool {
        let images = std::iter::successors(Some(self), |counts| counts.image(numeration)).take(IMAGES_TRIED);
        images.take_while(|counts| counts.length() >= least).any(|counts| counts.0.iter().all(|&count| count >= 0))
    }
}

/// What the columns read so far add to the sum.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Prefix {
    /// The counts with this number.
    Worth(usize),
    /// So much that the relation holds whatever follows.
    Ample,
}

impl Logic<'_> {
    /// The sum of the `terms` and the `constant` has this `sign`.
    ///
    /// # Panics
    /// If a track occurs twice.
    pub fn linear(&self, terms: &[(Track, i64)], constant: &IBig, sign: Sign) -> Result<Automaton, Halt> {
        if terms.is_empty() {
            return Ok(self.constant(*constant == IBig::ZERO || (sign == Sign::NotNegative && *constant > IBig::ZERO)));
        }
        let mut terms = terms.to_vec();
        terms.sort_by_key(|&(track, coefficient)| (coefficient, track));
        let (tracks, coefficients): (Vec<_>, Vec<_>) = terms.iter().copied().unzip();
        let relation = Relation { coefficients, constant: constant.clone(), sign };
        let known = self.relations.borrow().get(&relation).cloned();
        let automaton = match (known, i64::try_from(constant)) {
            (Some(known), _) => known,
            (None, Ok(small)) if small.unsigned_abs() <= SMALL_CONSTANT => {
                self.with_small_constant(&relation.coefficients, small.into(), sign)?
            }
            (None, _) => self.with_large_constant(&relation)?,
        };
        self.relations.borrow_mut().insert(relation, automaton.clone());
        let automaton = self.renamed(&automaton, &tracks)?;
        let Ok(constant) = i32::try_from(constant) else { return Ok(automaton) };
        Ok(self.defined_by(automaton, || form(terms, constant.into(), sign)))
    }

    fn with_small_constant(&self, coefficients: &[i64], constant: i128, sign: Sign) -> Result<Automaton, Halt> {
        let (alphabet, numeration) = (self.alphabet(coefficients.len())?, &self.numeration);
        let (mut worths, mut lease) = (vec![Counts::default()], self.meter.memory().empty_lease());
        let mut known = FxHashMap::from_iter([((Counts::default(), 0), Some(Prefix::Worth(0)))]);
        // Whether `side` times the sum is sure to be at least `least`. What is left of a track is less than the span of its state.
        let is_sure = |counts: Counts, states, side: i128, least: i128| {
            let (mut lowest, mut slack) = (Counts(counts.0.map(|count| side * count)), side * constant);
            for (place, &coefficient) in coefficients.iter().enumerate() {
                let loss = (side * i128::from(coefficient)).min(0);
                lowest.0[alphabet.state_at(states, place)] += loss;
                slack -= loss;
            }
            lowest.stay_at_least(least - slack, numeration)
        };
        let dfa = Dfa::explore((Prefix::Worth(0), 0), self.meter, |(prefix, states), successors| {
            self.meter.spend(8 * u64::from(alphabet.letters))?;
            let Prefix::Worth(number) = prefix else {
                successors.extend(alphabet.allowed(states).map(|(letter, after)| (letter, (prefix, after))));
                return Ok(true);
            };
            lease.cover(4 * (size_of::<Counts>() * (known.len() + alphabet.letters as usize)) as u64)?;
            let (counts, image) = (worths[number], worths[number].image(numeration).ok_or(Halt::OutOfSteps)?);
            let columns = alphabet.sums(|place, digit| {
                let image = numeration.image(alphabet.state_at(states, place));
                Counts::of(&image[..image.len().min(digit as usize)], coefficients[place].into())
            });
            for (letter, after) in alphabet.allowed(states) {
                let next = image + columns[letter as usize];
                let prefix = known.entry((next, after)).or_insert_with(|| {
                    if is_sure(next, after, 1, (sign == Sign::Zero).into()) {
                        return (sign == Sign::NotNegative).then_some(Prefix::Ample);
                    }
                    (!is_sure(next, after, -1, 1)).then(|| {
                        worths.push(next);
                        Prefix::Worth(worths.len() - 1)
                    })
                });
                successors.extend(prefix.map(|prefix| (letter, (prefix, after))));
            }
            Ok(counts.length() + constant == 0 || (counts.length() + constant > 0 && sign == Sign::NotNegative))
        })?;
        let automaton = self.finish(first_tracks(coefficients.len()), dfa)?;
        Ok(self.defined_by(automaton, || {
            form((0..).map(Track).zip(coefficients.iter().copied()).collect(), constant as i64, sign)
        }))
    }

    fn with_large_constant(&self, relation: &Relation) -> Result<Automaton, Halt> {
        let Relation { coefficients, constant, sign } = relation;
        let spare = Track(coefficients.len() as u32);
        let mut terms: Vec<_> = (0..).map(Track).zip(coefficients.iter().copied()).collect();
        terms.push((spare, if *constant < IBig::ZERO { -1 } else { 1 }));
        let open = self.linear(&terms, &IBig::ZERO, *sign)?;
        self.exists(spare, &self.and(&open, &self.exactly(spare, &constant.unsigned_abs())?)?)
    }

    /// The set whose one member is `value`.
    fn exactly(&self, track: Track, value: &UBig) -> Result<Automaton, Halt> {
        let bits = value.bit_len() as u64;
        self.meter.spend(bits.saturating_mul(20 + bits / 64))?;
        // Where the weights grow only as a polynomial, the digits would be too many.
        if self.numeration.spans().take(16 * bits as usize + 16).all(|spans| spans[0] <= *value) {
            return Err(Halt::OutOfSteps);
        }
        // Finding the digits keeps a weight for each place and letter.
        let _weights = self.meter.memory().lease(bits * bits / 8 * self.numeration.states() as u64)?;
        let digits = self.numeration.digits(value);
        let dfa = Dfa::explore(0, self.meter, |read: usize, successors| {
            successors.extend((read == 0).then_some((0, 0)));
            successors.extend(digits.get(read).map(|&digit| (digit, read + 1)));
            Ok(read == digits.len())
        })?;
        Ok(self.named(self.finish(vec![track], dfa)?, || format!("the number {value}")))
    }
}

fn form(mut terms: Vec<(Track, i64)>, constant: i64, sign: Sign) -> Form {
    terms.retain(|&(_, coefficient)| coefficient != 0);
    if terms.is_empty() {
        Form::Constant(constant == 0 || (constant > 0 && sign == Sign::NotNegative))
    } else {
        Form::Linear(terms, constant, sign)
    }
}
