//! What is known of a number that depends on the variable `x`: it lies between two parallel lines, and between two
//! constants.
//!
//! This is interval arithmetic with a linear term, which lets `(x + 1) - x` be exactly 1. Coefficients are integers
//! over a common denominator, and rounding never excludes a value that the number can take.

use std::cmp::Ordering;

use upto_number::Number;

use crate::int::Int;

/// The integers from `first` to `last`; never empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub first: Int,
    pub last: Int,
}

impl Interval {
    pub fn point(at: Int) -> Self {
        Self { first: at.clone(), last: at }
    }

    /// One less than the number of its integers.
    pub fn width(&self) -> Int {
        &self.last - &self.first
    }

    /// The start of its second half.
    pub fn middle(&self) -> Int {
        (&self.first + &self.last).ceil_over(&2.into())
    }

    /// Whether a second part could start here.
    pub fn splits_at(&self, at: &Int) -> bool {
        self.first < *at && *at <= self.last
    }

    pub fn bits(&self) -> usize {
        self.first.bit_len().max(self.last.bit_len())
    }
}

/// The smallest of these sets that is known to contain the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    Integer,
    Rational,
    Quadratic,
}

/// The number times `scale` lies in `slope*x + [low, high]`, and also in `[min, max]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Band {
    pub slope: Int,
    pub low: Int,
    pub high: Int,
    pub min: Int,
    pub max: Int,
    /// Positive.
    pub scale: Int,
    pub field: Field,
}

fn ordered(a: Int, b: Int) -> (Int, Int) {
    if a <= b { (a, b) } else { (b, a) }
}

impl Band {
    pub fn flat(min: Int, max: Int, scale: Int, field: Field) -> Self {
        Self { slope: Int::ZERO, low: min.clone(), high: max.clone(), min, max, scale, field }
    }

    /// `(slope*x + offset)/scale`, which must be an integer wherever it is used.
    pub fn line(slope: Int, offset: Int, scale: Int, over: &Interval) -> Self {
        let (min, max) = ordered(&slope * &over.first + &offset, &slope * &over.last + &offset);
        Self { slope, low: offset.clone(), high: offset, min, max, scale, field: Field::Integer }
    }

    /// A constant. A surd is enclosed closely enough to stay accurate when multiplied by numbers as large as `over`'s.
    pub fn of(number: &Number, over: &Interval) -> Option<Self> {
        if let Some(integer) = Int::of(number) {
            return Some(Self::flat(integer.clone(), integer, Int::ONE, Field::Integer));
        }
        if let Some((numerator, denominator)) = number.rational().map(|ratio| ratio.into_parts()) {
            return Some(Self::flat(
                numerator.clone().into(),
                numerator.into(),
                upto_number::IBig::from(denominator).into(),
                Field::Rational,
            ));
        }
        let scale = Int::power_of_two(over.bits() + 64);
        let below = Int::of(&number.times(&scale.clone().into()).ok()?.floor())?;
        Some(Self::flat(below.clone(), below + 1, scale, Field::Quadratic))
    }

    /// Whether the two lines coincide, so that the number is a known linear function of `x`.
    pub fn is_exact(&self) -> bool {
        self.low == self.high
    }

    /// Whether it is `x` plus an integer.
    pub fn is_shift(&self) -> bool {
        self.slope.is_one() && self.scale.is_one() && self.is_exact()
    }

    /// Whether it is `x` itself.
    pub fn is_variable(&self) -> bool {
        self.is_shift() && self.low.is_zero()
    }

    /// Without its dependence on `x`.
    pub fn flattened(&self) -> Self {
        Self::flat(self.min.clone(), self.max.clone(), self.scale.clone(), self.field)
    }

    /// The least interval of integers that encloses `min/scale` and `max/scale`.
    pub fn values(&self) -> Interval {
        Interval { first: self.min.floor_over(&self.scale), last: self.max.ceil_over(&self.scale) }
    }

    /// The same in lowest terms, with `min` and `max` as close as the rest allows.
    pub fn tightened(mut self, over: &Interval) -> Self {
        if !self.slope.is_zero() {
            let (least, most) = ordered(&self.slope * &over.first, &self.slope * &over.last);
            (self.min, self.max) = (self.min.max(least + &self.low), self.max.min(most + &self.high));
        }
        if !self.scale.is_one() {
            if self.is_exact() && self.slope.modulo(&self.scale).is_zero() && self.low.modulo(&self.scale).is_zero() {
                self.field = Field::Integer;
            }
            if self.field == Field::Integer {
                let excess = self.min.modulo(&self.scale);
                self.min = &self.min + (&self.scale - excess).modulo(&self.scale);
                self.max = &self.max - self.max.modulo(&self.scale);
            }
            let factor = self.scale.gcd(&self.slope);
            let factor = if self.field == Field::Integer { factor } else { factor.gcd(&self.low).gcd(&self.high) };
            if !factor.is_one() {
                // An integer's distance from the line is a multiple of the factor, so it rounds inwards.
                (self.low, self.high) = (self.low.ceil_over(&factor), self.high.floor_over(&factor));
                (self.min, self.max) = (self.min.floor_over(&factor), self.max.ceil_over(&factor));
                (self.slope, self.scale) = (self.slope.floor_over(&factor), self.scale.floor_over(&factor));
            }
        } else if self.is_exact() {
            self.field = Field::Integer;
        }
        if self.slope.is_zero() {
            (self.min, self.max) = (self.min.max(self.low), self.max.min(self.high));
            (self.low, self.high) = (self.min.clone(), self.max.clone());
        }
        self
    }

    pub fn negated(&self) -> Self {
        let Self { slope, low, high, min, max, scale, field } = self;
        Self { slope: -slope, low: -high, high: -low, min: -max, max: -min, scale: scale.clone(), field: *field }
    }

    /// This number plus an integer. The result needs no tightening if this band needed none.
    pub fn shifted(&self, amount: &Int) -> Self {
        let amount = &(amount * &self.scale);
        let [low, min, max] = [&self.low, &self.min, &self.max].map(|part| part + amount);
        let high = if self.is_exact() { low.clone() } else { &self.high + amount };
        Self { slope: self.slope.clone(), low, high, min, max, scale: self.scale.clone(), field: self.field }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let common = self.scale.gcd(&other.scale);
        let (mine, theirs) = (other.scale.floor_over(&common), self.scale.floor_over(&common));
        let sum = |part: fn(&Self) -> &Int| part(self) * &mine + part(other) * &theirs;
        Self {
            slope: sum(|band| &band.slope),
            low: sum(|band| &band.low),
            high: sum(|band| &band.high),
            min: sum(|band| &band.min),
            max: sum(|band| &band.max),
            scale: &self.scale * &mine,
            field: self.field.max(other.field),
        }
    }

    /// The product. It keeps this band's dependence on `x`, and treats the other as its least value plus an error.
    pub fn times(&self, other: &Self) -> Self {
        let (low, high) = ordered(&self.low * &other.min, &self.high * &other.min);
        let spread = &other.max - &other.min;
        let corners = [&self.min, &self.max].map(|mine| ordered(mine * &other.min, mine * &other.max));
        let [(min, max), (other_min, other_max)] = corners;
        Self {
            slope: &self.slope * &other.min,
            low: low + (&self.min * &spread).min(Int::ZERO),
            high: high + (&self.max * &spread).max(Int::ZERO),
            min: min.min(other_min),
            max: max.max(other_max),
            scale: &self.scale * &other.scale,
            field: self.field.max(other.field),
        }
    }

    /// `None` if it may be zero.
    pub fn reciprocal(&self, over: &Interval) -> Option<Self> {
        if self.max < Int::ZERO {
            return Some(self.negated().reciprocal(over)?.negated());
        }
        let scale = Int::power_of_two(self.max.bit_len() + over.bits() + 32);
        let one = &scale * &self.scale;
        let field = self.field.max(Field::Rational);
        (self.min > Int::ZERO).then(|| Self::flat(one.floor_over(&self.max), one.ceil_over(&self.min), scale, field))
    }

    pub fn floor(&self) -> Self {
        let [min, max] = [&self.min, &self.max].map(|end| end.floor_over(&self.scale) * &self.scale);
        Self { low: &self.low - &self.scale + 1, min, max, field: Field::Integer, ..self.clone() }
    }

    /// With `inner` in place of `x`.
    pub fn after(&self, inner: &Self) -> Self {
        if self.slope.is_zero() {
            return self.clone();
        }
        let low = &self.slope * &inner.low;
        let (low, high) = if inner.is_exact() { (low.clone(), low) } else { ordered(low, &self.slope * &inner.high) };
        Self {
            slope: &self.slope * &inner.slope,
            low: low + &self.low * &inner.scale,
            high: high + &self.high * &inner.scale,
            min: &self.min * &inner.scale,
            max: &self.max * &inner.scale,
            scale: &self.scale * &inner.scale,
            field: self.field,
        }
    }

    /// `x` in terms of this number, if it is exact and depends on `x`.
    pub fn inverse(&self) -> Option<Self> {
        let sign = self.slope.signum();
        let invert = || Self::line(&self.scale * &sign, -&self.low * &sign, &self.slope * &sign, &self.values());
        (self.is_exact() && !sign.is_zero()).then(invert)
    }

    /// The least `x` at which its middle line is at least `value` if it rises, or below `value` if it falls.
    /// `None` if it is flat.
    pub fn crossing(&self, value: &Int) -> Option<Int> {
        if self.is_shift() {
            return Some(value - &self.low);
        }
        let (doubled, sign) = (&self.slope * 2, self.slope.signum());
        let gap = value * &self.scale * 2 - &self.low - &self.high;
        match sign.cmp(&Int::ZERO) {
            Ordering::Greater => Some(gap.ceil_over(&doubled)),
            Ordering::Less => Some((-&gap).floor_over(&-&doubled) + 1),
            Ordering::Equal => None,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let parts = [&self.slope, &self.low, &self.high, &self.min, &self.max, &self.scale];
        size_of::<Self>() + 32 + parts.into_iter().map(Int::heap_bytes).sum::<usize>()
    }
}
