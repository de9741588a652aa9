//! The automata of linear equations and inequalities.
//!
//! With `r` columns still to come, those already read add `a*W[r] + b*W[r-1]` to the sum, where `W` are the weights.
//! The pair `(a, b)` is the state, and the recurrence of the weights gives the next pair. Once this outweighs all that
//! the other columns and the constant can add, the sign is settled. That leaves finitely many states, since the second
//! root of the recurrence is less than 1 in absolute value.

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use upto_limits::Halt;

use super::automaton::first_tracks;
use super::dfa::Dfa;
use super::{Automaton, Logic, Track};

/// A constant costs states in proportion to its size, so any larger one gets a track of its own.
const SMALL_CONSTANT: u64 = 200;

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

/// What the columns read so far add to the sum.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Prefix {
    /// `a*W[r] + b*W[r-1]`, where `r` columns are still to come.
    Worth(i128, i128),
    /// So much that the sum is positive whatever follows.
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
        let (tracks, coefficients): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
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
        self.renamed(&automaton, &tracks)
    }

    fn with_small_constant(&self, coefficients: &[i64], constant: i128, sign: Sign) -> Result<Automaton, Halt> {
        let alphabet = self.alphabet(coefficients.len())?;
        let columns = alphabet.sums(|place, digit| i128::from(coefficients[place]) * i128::from(digit));
        let gains: i128 = coefficients.iter().map(|&c| i128::from(c).max(0)).sum();
        let losses: i128 = coefficients.iter().map(|&c| -i128::from(c).min(0)).sum();
        let (m, e) = (i128::from(self.numeration.m), i128::from(self.numeration.e));
        // `W[r-1]/W[r]` lies between `1/(m + 1)` and 1, so testing both ends shows that the prefix is worth at least
        // `needed*W[r]`. Each track's suffix is below `W[r]`, so the sum is then at least `needed + constant`.
        let stays_positive = |a: i128, b: i128, losses: i128, constant: i128| {
            let needed = losses.max(1 - constant);
            a + b >= needed && (m + 1) * a + b >= (m + 1) * needed
        };
        let advance = |prefix, column: i128| {
            let Prefix::Worth(a, b) = prefix else { return Some(Prefix::Ample) };
            let (a, b) = (m * a + b + column, e * a);
            if stays_positive(a, b, losses, constant) {
                (sign == Sign::NotNegative).then_some(Prefix::Ample)
            } else {
                (!stays_positive(-a, -b, gains, -constant)).then_some(Prefix::Worth(a, b))
            }
        };
        let dfa = Dfa::explore((Prefix::Worth(0, 0), 0), self.meter, |(prefix, blocked), successors| {
            self.meter.spend(alphabet.letters.into())?;
            for (letter, blocked) in alphabet.allowed(blocked) {
                successors.extend(advance(prefix, columns[letter as usize]).map(|next| (letter, (next, blocked))));
            }
            Ok(match (prefix, sign) {
                (Prefix::Ample, _) => true,
                (Prefix::Worth(a, b), Sign::Zero) => a + b + constant == 0,
                (Prefix::Worth(a, b), Sign::NotNegative) => a + b + constant >= 0,
            })
        })?;
        self.finish(first_tracks(coefficients.len()), dfa)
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
        let digits = self.numeration.digits(value);
        let dfa = Dfa::explore(0, self.meter, |read: usize, successors| {
            successors.extend((read == 0).then_some((0, 0)));
            successors.extend(digits.get(read).map(|&digit| (digit, read + 1)));
            Ok(read == digits.len())
        })?;
        self.finish(vec![track], dfa)
    }
}
