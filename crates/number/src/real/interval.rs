//! Intervals with ends of any length. Every operation rounds outwards, to about `bits` bits.

use std::cmp::Ordering;

use dashu_base::{BitTest, Sign, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::ball::Ball;
use super::{Outcome, Unsettled};
use crate::{Failure, Number, REAL_TOO_LARGE};

/// The binary exponent of a number stays within this, so that sums of exponents cannot overflow.
pub(super) const LARGEST_EXPONENT: i64 = 1 << 60;

/// The numbers from `low*2^exponent` to `high*2^exponent`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Interval {
    pub low: IBig,
    pub high: IBig,
    pub exponent: i64,
}

/// `value*2^shift`, rounded down.
pub(super) fn scaled_down(value: &IBig, shift: i64) -> IBig {
    match usize::try_from(shift) {
        _ if value.is_zero() => IBig::ZERO,
        Ok(shift) => value << shift,
        Err(_) => value >> shift.unsigned_abs().min(length(value) as u64 + 1) as usize,
    }
}

fn scaled_up(value: &IBig, shift: i64) -> IBig {
    -scaled_down(&-value, shift)
}

/// The number of bits in the absolute value.
pub(super) fn length(value: &IBig) -> i64 {
    let (_, words) = value.as_sign_words();
    words.last().map_or(0, |top| (words.len() as i64 - 1) * i64::from(dashu_int::Word::BITS) + top.bit_len() as i64)
}

pub(super) fn too_large<T>() -> Outcome<T> {
    Err(Failure::Undefined(REAL_TOO_LARGE.into()).into())
}

impl Interval {
    pub fn point(value: impl Into<IBig>, exponent: i64) -> Self {
        let low = value.into();
        Self { high: low.clone(), low, exponent }
    }

    /// Every member is below 2 to this power in size.
    pub fn top(&self) -> i64 {
        match length(&self.low).max(length(&self.high)) {
            0 => -2 * LARGEST_EXPONENT,
            length => self.exponent + length,
        }
    }

    /// About how many leading bits its members share.
    pub fn certain_bits(&self) -> i64 {
        self.top() - Self::point(&self.high - &self.low, self.exponent).top()
    }

    fn at_exponent(&self, exponent: i64) -> Self {
        let shift = self.exponent - exponent;
        Self { low: scaled_down(&self.low, shift), high: scaled_up(&self.high, shift), exponent }
    }

    pub fn rounded(self, bits: i64) -> Outcome<Self> {
        let top = self.top();
        if self.low.is_zero() && self.high.is_zero() {
            Ok(Self::point(0, 0))
        } else if top > LARGEST_EXPONENT {
            if self.certain_bits() > 1 { too_large() } else { Err(Unsettled::Undecided) }
        } else if top - self.exponent > bits || top < -LARGEST_EXPONENT {
            Ok(self.at_exponent((top - bits).max(-LARGEST_EXPONENT - bits).max(self.exponent)))
        } else {
            Ok(self)
        }
    }

    fn of_fraction(numerator: &IBig, denominator: &UBig, bits: i64) -> Outcome<Self> {
        let below = Self::point(denominator.clone(), 0).rounded(bits)?;
        Self::point(numerator.clone(), 0).rounded(bits)?.times(&below.reciprocal(bits)?, bits)
    }

    pub fn of(number: &Number, bits: i64) -> Outcome<Self> {
        let of_ratio = |ratio: &RBig| Self::of_fraction(ratio.numerator(), ratio.denominator(), bits);
        match number {
            Number::Small(value) => Ok(Self::point(*value, 0)),
            Number::Big(value) => Self::point(IBig::clone(value), 0).rounded(bits),
            Number::Ratio(ratio) => Self::of_fraction(ratio.numerator(), ratio.denominator(), bits),
            Number::Surd(surd) => {
                let root = Self::point(surd.radicand.clone(), 0).rounded(bits)?.sqrt(bits)?;
                let (whole, part) = (of_ratio(&surd.rational)?, root.times(&of_ratio(&surd.factor)?, bits)?);
                if surd.rational.is_zero() || surd.rational.sign() == surd.factor.sign() {
                    return whole.plus(&part, bits);
                }
                // The parts might cancel, so divide the norm by the conjugate.
                let norm = of_ratio(&(surd.rational.sqr() - surd.factor.sqr() * &surd.radicand))?;
                norm.times(&whole.plus(&part.negated(), bits)?.reciprocal(bits)?, bits)
            }
        }
    }

    /// The ball must be finite.
    pub fn of_ball(Ball { middle, radius }: Ball, bits: i64) -> Outcome<Self> {
        let exactly = |float: f64| {
            let (fraction, biased) = (float.to_bits() & ((1 << 52) - 1), float.to_bits() >> 52 & 0x7ff);
            let size = IBig::from(fraction | u64::from(biased > 0) << 52);
            Self::point(if float < 0.0 { -size } else { size }, biased.max(1) as i64 - 1075)
        };
        let radius = exactly(radius);
        exactly(middle).plus(&Self { low: -radius.low, ..radius }, bits)
    }

    /// `None` if floats cannot hold it with room to spare.
    pub fn to_ball(&self) -> Option<Ball> {
        let short = self.clone().rounded(52).ok().filter(|short| (-900..900).contains(&short.exponent))?;
        // Integers of 53 bits and these powers of two are floats, so nothing here is rounded.
        let half_unit = f64::from_bits(((short.exponent - 1 + 1023) as u64) << 52);
        let float = |value: IBig| i64::try_from(value).ok().map(|value| value as f64 * half_unit);
        Some(Ball { middle: float(&short.low + &short.high)?, radius: float(short.high - short.low)? })
    }

    /// The signs that its members have, from the least to the greatest.
    pub fn signs(&self) -> [Ordering; 2] {
        [&self.low, &self.high].map(|end| end.cmp(&IBig::ZERO))
    }

    pub fn negated(&self) -> Self {
        Self { low: -&self.high, high: -&self.low, exponent: self.exponent }
    }

    pub fn abs(&self) -> Self {
        let low = self.low.clone().max(-&self.high).max(IBig::ZERO);
        Self { low, high: self.high.clone().max(-&self.low), exponent: self.exponent }
    }

    fn aligned(&self, other: &Self, bits: i64) -> [Self; 2] {
        let exponent = (self.top().max(other.top()) - bits - 2).max(self.exponent.min(other.exponent));
        [self.at_exponent(exponent), other.at_exponent(exponent)]
    }

    pub fn plus(&self, other: &Self, bits: i64) -> Outcome<Self> {
        let [a, b] = self.aligned(other, bits);
        Self { low: a.low + b.low, high: a.high + b.high, exponent: a.exponent }.rounded(bits)
    }

    pub fn larger(&self, other: &Self, bits: i64) -> Outcome<Self> {
        let [a, b] = self.aligned(other, bits);
        Self { low: a.low.max(b.low), high: a.high.max(b.high), exponent: a.exponent }.rounded(bits)
    }

    pub fn times(&self, other: &Self, bits: i64) -> Outcome<Self> {
        let (mut low, mut high) = (&self.low * &other.low, &self.high * &other.high);
        if self.low.sign() == Sign::Negative || other.low.sign() == Sign::Negative {
            let mut corners = [low, high, &self.low * &other.high, &self.high * &other.low];
            corners.sort();
            [low, _, _, high] = corners;
        }
        Self { low, high, exponent: self.exponent + other.exponent }.rounded(bits)
    }

    pub fn reciprocal(&self, bits: i64) -> Outcome<Self> {
        match self.signs() {
            [_, Ordering::Less] => Ok(self.negated().reciprocal(bits)?.negated()),
            [Ordering::Greater, _] => {
                let shift = length(&self.high) + bits;
                let one = IBig::ONE << shift as usize;
                let high = (&one + &self.low - IBig::ONE) / &self.low;
                Self { low: one / &self.high, high, exponent: -self.exponent - shift }.rounded(bits)
            }
            _ => Err(Unsettled::Undecided),
        }
    }

    pub fn sqrt(&self, bits: i64) -> Outcome<Self> {
        if self.low.sign() == Sign::Negative {
            return Err(Unsettled::Undecided);
        }
        let exponent = (self.top() - 2 * bits).div_euclid(2);
        let long = self.at_exponent(2 * exponent);
        let root = |end: IBig| IBig::from(end.unsigned_abs().sqrt());
        Self { low: root(long.low), high: root(long.high) + IBig::ONE, exponent }.rounded(bits)
    }

    /// The floor, if all its members have the same one.
    pub fn floor(&self) -> Option<IBig> {
        if self.exponent > 0 && (self.low != self.high || self.top() > crate::MAX_BITS as i64) {
            return None;
        }
        let floor = scaled_down(&self.low, self.exponent);
        (floor == scaled_down(&self.high, self.exponent)).then_some(floor)
    }
}
