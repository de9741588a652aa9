//! Irrational numbers `a + b*sqrt(d)`.
//!
//! The radicand need not be square-free, so nothing waits for a factorisation. Equality goes by
//! `a` and the signed square `b*|b|*d`, which do not depend on how the number is written.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_base::{Abs, DivEuclid, Sign, SquareRoot, SquareRootRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::{Failure, Number, Result};

/// `rational + factor*sqrt(radicand)`, where `factor` is not 0 and `radicand` is not a square.
#[derive(Clone, Debug)]
pub struct Surd {
    /// The `a` of `a + b*sqrt(d)`.
    pub rational: RBig,
    /// The `b`, which is not 0.
    pub factor: RBig,
    /// The `d`, which is not a square but need not be square-free.
    pub radicand: UBig,
}

/// Two numbers, each as `(a, b)`, over one radicand.
pub(crate) type Aligned = ((RBig, RBig), (RBig, RBig), UBig);

pub(crate) fn exact_root(value: &UBig) -> Option<UBig> {
    let (root, rest) = value.sqrt_rem();
    rest.is_zero().then_some(root)
}

impl Surd {
    /// `radicand` must not be a square unless `factor` is 0.
    pub(crate) fn number(rational: RBig, factor: RBig, radicand: UBig) -> Number {
        if factor.is_zero() { rational.into() } else { Number::Surd(Arc::new(Self { rational, factor, radicand })) }
    }

    /// The square root of a rational that is not negative.
    pub(crate) fn root_of(value: &RBig) -> Number {
        let mut radicand = value.numerator().unsigned_abs() * value.denominator();
        if let Some(root) = exact_root(&radicand) {
            return RBig::from_parts(root.into(), value.denominator().clone()).into();
        }
        // Small square factors are taken out only so that the number prints more simply.
        let mut outside = IBig::ONE;
        for prime in [2u8, 3, 5, 7, 11, 13] {
            for _ in 0..64 {
                if &radicand % (prime * prime) != 0 {
                    break;
                }
                radicand /= prime * prime;
                outside *= prime;
            }
        }
        Self::number(RBig::ZERO, RBig::from_parts(outside, value.denominator().clone()), radicand)
    }

    /// Writes two numbers, of which at least one is irrational, over the same root.
    pub(crate) fn align(left: &Number, right: &Number) -> Result<Aligned> {
        let parts = |number: &Number| match number {
            Number::Surd(surd) => (surd.rational.clone(), surd.factor.clone(), Some(surd.radicand.clone())),
            _ => (number.rational().unwrap_or_default(), RBig::ZERO, None),
        };
        let ((a, b, first), (c, mut d, second)) = (parts(left), parts(right));
        if let (Some(first), Some(second)) = (&first, &second)
            && first != second
        {
            let root = exact_root(&(first * second)).ok_or(Failure::Inexact)?;
            d *= RBig::from_parts(root.into(), first.clone());
        }
        Ok(((a, b), (c, d), first.or(second).unwrap_or(UBig::ONE)))
    }

    fn signed_square(&self) -> RBig {
        &self.factor * self.factor.clone().abs() * &self.radicand
    }

    /// The sign of `a + r` is that of `a*|a| + r*|r|`. The sides are not reduced, since a long gcd is very slow.
    pub(crate) fn signum(&self) -> i64 {
        let side = |part: &RBig, other: &RBig| {
            let whole = part.numerator() * other.denominator();
            &whole * (&whole).abs()
        };
        let squares = side(&self.rational, &self.factor) + side(&self.factor, &self.rational) * &self.radicand;
        if squares.sign() == Sign::Negative { -1 } else { 1 }
    }

    /// The number as `(a + b*sqrt(radicand))/c`, in integers with `c > 0`.
    pub fn over_one_denominator(&self) -> (IBig, IBig, IBig) {
        let scaled = &self.factor * self.rational.denominator();
        let denominator = self.rational.denominator() * scaled.denominator();
        (self.rational.numerator() * scaled.denominator(), scaled.numerator().clone(), denominator.into())
    }

    /// `b*sqrt(d)` may be replaced by its floor, since `a` and `c > 0` are integers. It is never an integer itself.
    pub(crate) fn floor(&self) -> IBig {
        let (a, b, c) = self.over_one_denominator();
        let root = IBig::from((b.sqr() * &self.radicand).sqrt());
        let below = if b.sign() == Sign::Negative { -root - 1 } else { root };
        (a + below).div_euclid(c)
    }
}

impl PartialEq for Surd {
    fn eq(&self, other: &Self) -> bool {
        self.rational == other.rational && self.signed_square() == other.signed_square()
    }
}

impl Eq for Surd {}

impl Hash for Surd {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.rational.hash(state);
        self.signed_square().hash(state);
    }
}

/// Prints an expression that the language reads back, such as `(1 + sqrt(5))/2`.
impl fmt::Display for Surd {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (a, b, c) = self.over_one_denominator();
        let negative = b.sign() == Sign::Negative;
        let size = b.abs();
        let times = if size.is_one() { String::new() } else { format!("{size}*") };
        let root = format!("{times}sqrt({})", self.radicand);
        let sign = if negative { "-" } else { "+" };
        match (a.is_zero(), c.is_one()) {
            (true, true) => write!(out, "{}{root}", sign.trim_matches('+')),
            (true, false) => write!(out, "{}{root}/{c}", sign.trim_matches('+')),
            (false, true) => write!(out, "{a} {sign} {root}"),
            (false, false) => write!(out, "({a} {sign} {root})/{c}"),
        }
    }
}
