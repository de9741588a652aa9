//! Fractions in lowest terms.
//!
//! Sums and products cancel before they multiply, as in Knuth's *Seminumerical Algorithms*, 4.5.1. So where one operand is short,
//! every gcd has a short side.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use dashu_base::{DivEuclid, Sign};
use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};

use crate::Number;
use crate::short_divisor::{exact_quotient, gcd};

/// The denominator is positive, and has no factor in common with the numerator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fraction {
    numerator: IBig,
    denominator: UBig,
}

fn shared(numerator: &IBig, denominator: &UBig) -> UBig {
    gcd(numerator.as_sign_words().1, denominator.as_words())
}

fn above<'n>(numerator: &'n IBig, factor: &UBig) -> Cow<'n, IBig> {
    let (sign, words) = numerator.as_sign_words();
    if factor.is_one() {
        Cow::Borrowed(numerator)
    } else {
        Cow::Owned(IBig::from_parts(sign, exact_quotient(words, factor)))
    }
}

fn below<'d>(denominator: &'d UBig, factor: &UBig) -> Cow<'d, UBig> {
    if factor.is_one() {
        Cow::Borrowed(denominator)
    } else {
        Cow::Owned(exact_quotient(denominator.as_words(), factor))
    }
}

impl Fraction {
    /// It has the fraction's sign.
    pub fn numerator(&self) -> &IBig {
        &self.numerator
    }

    /// It is positive.
    pub fn denominator(&self) -> &UBig {
        &self.denominator
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let (Self { numerator: a, denominator: b }, Self { numerator: c, denominator: d }) = (self, other);
        let common = gcd(b.as_words(), d.as_words());
        let (b_alone, d_alone) = (below(b, &common), below(d, &common));
        let sum = a * &*d_alone + c * &*b_alone;
        let cancelled = shared(&sum, &common);
        let numerator = if cancelled.is_one() { sum } else { above(&sum, &cancelled).into_owned() };
        Self { numerator, denominator: &*b_alone * &*below(d, &cancelled) }
    }

    /// `whole + self` or `whole - self`, in which nothing cancels.
    pub(crate) fn beside(&self, whole: &IBig, sign: Sign) -> Self {
        let scaled = whole * &self.denominator;
        let numerator = if sign == Sign::Positive { scaled + &self.numerator } else { scaled - &self.numerator };
        Self { numerator, denominator: self.denominator.clone() }
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        let (Self { numerator: a, denominator: b }, Self { numerator: c, denominator: d }) = (self, other);
        let (first, second) = (shared(a, d), shared(c, b));
        Self {
            numerator: &*above(a, &first) * &*above(c, &second),
            denominator: &*below(b, &second) * &*below(d, &first),
        }
    }

    /// `other` must not be 0.
    pub(crate) fn over(&self, other: &Self) -> Self {
        let (Self { numerator: a, denominator: b }, Self { numerator: c, denominator: d }) = (self, other);
        let (first, second) = (gcd(a.as_sign_words().1, c.as_sign_words().1), gcd(b.as_words(), d.as_words()));
        let (sign, denominator) = (&*below(b, &second) * &*above(c, &first)).into_parts();
        Self { numerator: &*above(a, &first) * &*below(d, &second) * sign, denominator }
    }

    pub(crate) fn negated(&self) -> Self {
        Self { numerator: -&self.numerator, denominator: self.denominator.clone() }
    }

    pub(crate) fn power(&self, exponent: usize) -> Self {
        Self { numerator: self.numerator.pow(exponent), denominator: self.denominator.pow(exponent) }
    }

    pub(crate) fn floor(&self) -> IBig {
        (&self.numerator).div_euclid(self.denominator.as_ibig())
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        self.relaxed().cmp(&other.relaxed())
    }

    pub(crate) fn approximate(&self) -> f64 {
        self.relaxed().to_f64().value()
    }

    fn relaxed(&self) -> Relaxed {
        Relaxed::from_parts(self.numerator.clone(), self.denominator.clone())
    }

    /// It takes a gcd, since the library cannot be told that there is no need.
    pub(crate) fn to_library(&self) -> RBig {
        self.relaxed().canonicalize()
    }
}

impl From<IBig> for Fraction {
    fn from(numerator: IBig) -> Self {
        Self { numerator, denominator: UBig::ONE }
    }
}

impl From<RBig> for Fraction {
    fn from(value: RBig) -> Self {
        let (numerator, denominator) = value.into_parts();
        Self { numerator, denominator }
    }
}

impl From<Fraction> for Number {
    fn from(value: Fraction) -> Self {
        if value.denominator.is_one() { value.numerator.into() } else { Self::Ratio(Arc::new(value)) }
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.relaxed().fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of any length up to 30 words, often rich in small factors or in words that are all ones.
    fn natural(random: &mut fastrand::Rng) -> UBig {
        let bits = if random.bool() { random.usize(1..66) } else { random.usize(1..1900) };
        match random.u8(..4) {
            0 => (UBig::ONE << bits) - 1u8,
            1 => (0..bits.div_ceil(4)).map(|_| UBig::from(random.u8(1..30))).product(),
            _ => (0..bits).fold(UBig::ONE, |number, _| (number << 1) + u8::from(random.bool())),
        }
    }

    #[test]
    fn arithmetic_agrees_with_the_library() {
        let random = &mut fastrand::Rng::with_seed(1);
        for round in 0..20_000 {
            let [x, y] =
                [(); 2].map(|()| RBig::from_parts(natural(random).as_ibig() * random.i8(-2..3), natural(random)));
            let y = if round % 50 == 0 { -x.clone() } else { y };
            let [a, b] = [&x, &y].map(|ratio| Fraction::from(ratio.clone()));
            assert_eq!(a.plus(&b), (&x + &y).into(), "{x} + {y}");
            assert_eq!(a.beside(y.numerator(), Sign::Negative), (y.numerator() - &x).into(), "{x}, {y}");
            assert_eq!(a.times(&b), (&x * &y).into(), "{x} * {y}");
            assert!(y.is_zero() || a.over(&b) == (&x / &y).into(), "{x} / {y}");
            assert_eq!((a.floor(), a.compare(&b), a.to_string()), (x.floor(), x.cmp(&y), x.to_string()));
        }
    }
}
