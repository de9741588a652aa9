//! The field operations, order, floor division and powers.

use std::cmp::Ordering;

use dashu_base::{BitTest, DivRem, Sign, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::Number::{Big, Small};
use crate::{Number, Result, Surd, check_size, undefined};

impl Number {
    /// The sum. It fails if the two have unrelated roots, such as `sqrt(2)` and `sqrt(3)`.
    pub fn plus(&self, other: &Self) -> Result<Self> {
        Ok(match (self, other) {
            (Small(a), Small(b)) => (i128::from(*a) + i128::from(*b)).into(),
            (Big(a), Big(b)) => (&**a + &**b).into(),
            (Big(a), Small(b)) | (Small(b), Big(a)) => (&**a + b).into(),
            (Self::Ratio(a), Small(b)) | (Small(b), Self::Ratio(a)) => a.beside(&(*b).into(), Sign::Positive).into(),
            _ => match self.fraction().zip(other.fraction()) {
                Some((a, b)) => a.plus(&b).into(),
                None => {
                    let ((a, b), (c, d), radicand) = Surd::align(self, other)?;
                    Surd::number(a + c, b + d, radicand)
                }
            },
        })
    }

    /// The difference. It fails if the two have unrelated roots.
    pub fn minus(&self, other: &Self) -> Result<Self> {
        match (self, other) {
            (Small(a), Small(b)) => Ok((i128::from(*a) - i128::from(*b)).into()),
            (Big(a), Big(b)) => Ok((&**a - &**b).into()),
            (Small(a), Self::Ratio(b)) => Ok(b.beside(&(*a).into(), Sign::Negative).into()),
            _ => self.plus(&other.negated()),
        }
    }

    /// The product. It fails if it would need two unrelated roots, or might exceed `MAX_BITS`.
    pub fn times(&self, other: &Self) -> Result<Self> {
        if let (Small(a), Small(b)) = (self, other) {
            return Ok((i128::from(*a) * i128::from(*b)).into());
        }
        check_size(self.bits() + other.bits())?;
        Ok(match (self, other) {
            (Big(a), Big(b)) => (&**a * &**b).into(),
            (Big(a), Small(b)) | (Small(b), Big(a)) => (&**a * b).into(),
            _ => match self.fraction().zip(other.fraction()) {
                Some((a, b)) => a.times(&b).into(),
                None => match Surd::align(self, other) {
                    Ok(((a, b), (c, d), radicand)) => {
                        Surd::number(&a * &c + &b * &d * &radicand, a * d + b * c, radicand)
                    }
                    Err(unrelated) => self.product_of_pure_roots(other).ok_or(unrelated)?,
                },
            },
        })
    }

    /// `sqrt(2)*sqrt(3)` needs only one root.
    fn product_of_pure_roots(&self, other: &Self) -> Option<Self> {
        let (Self::Surd(a), Self::Surd(b)) = (self, other) else { return None };
        (a.rational.is_zero() && b.rational.is_zero())
            .then(|| Surd::number(RBig::ZERO, &a.factor * &b.factor, &a.radicand * &b.radicand))
    }

    /// The exact quotient. It fails if `other` is 0, and else only as a product does.
    pub fn over(&self, other: &Self) -> Result<Self> {
        if *other == Self::ZERO {
            return undefined("division by zero");
        }
        if let (Small(a), Small(b)) = (self, other)
            && a.checked_rem(*b) == Some(0)
        {
            return Ok(Small(a / b));
        }
        if let Self::Surd(surd) = other {
            let norm = surd.rational.sqr() - surd.factor.sqr() * &surd.radicand;
            return self.times(&Surd::number(&surd.rational / &norm, -&surd.factor / norm, surd.radicand.clone()));
        }
        if let Some((a, b)) = self.integer().zip(other.integer()) {
            // Exact quotients are common, and a division is far cheaper than a gcd.
            let (quotient, rest) = (&a).div_rem(&b);
            return Ok(if rest.is_zero() { quotient.into() } else { RBig::from_parts_signed(a, b).into() });
        }
        if let Some((a, b)) = self.fraction().zip(other.fraction()) {
            check_size(self.bits() + other.bits())?;
            return Ok(a.over(&b).into());
        }
        self.times(&(RBig::ONE / other.rational().unwrap_or(RBig::ONE)).into())
    }

    /// `(a // b, a % b)`. The quotient is rounded down, so a remainder other than 0 has the sign of `b`.
    pub fn floor_divide(&self, other: &Self) -> Result<(Self, Self)> {
        if *other == Self::ZERO {
            return undefined("division by zero");
        }
        if let (Small(a), Small(b)) = (self, other)
            && *b > 0
        {
            return Ok((Small(a.div_euclid(*b)), Small(a.rem_euclid(*b))));
        }
        if let Some((a, b)) = self.integer().zip(other.integer()) {
            let (quotient, rest) = a.div_rem(&b);
            return Ok(if rest.is_zero() || rest.sign() == b.sign() {
                (quotient.into(), rest.into())
            } else {
                ((quotient - IBig::ONE).into(), (rest + b).into())
            });
        }
        let quotient = self.over(other)?.floor();
        let rest = self.minus(&other.times(&quotient)?)?;
        Ok((quotient, rest))
    }

    /// The power, with `0^0 = 1`. It fails for a negative power of 0, and for a result that is too large.
    pub fn power(&self, exponent: &IBig) -> Result<Self> {
        if exponent.sign() == Sign::Negative {
            return Self::ONE.over(self)?.power(&-exponent);
        }
        if exponent.is_zero() || (*self == Small(-1) && !exponent.bit(0)) {
            return Ok(Self::ONE);
        }
        if matches!(self, Small(-1..=1)) {
            return Ok(self.clone());
        }
        let count = u64::try_from(exponent).unwrap_or(u64::MAX);
        check_size(count.saturating_mul(self.bits().max(2) - 1))?;
        if let Some(base) = self.fraction() {
            return Ok(base.power(count as usize).into());
        }
        let mut result = Self::ONE;
        for bit in (0..exponent.unsigned_abs().bit_len()).rev() {
            result = result.times(&result)?;
            if exponent.bit(bit) {
                result = result.times(self)?;
            }
        }
        Ok(result)
    }

    /// The exact order of any two numbers, with unrelated roots too.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Small(a), Small(b)) => a.cmp(b),
            (Big(a), Big(b)) => a.cmp(b),
            (Big(_), Small(_)) => self.signum().cmp(&0),
            (Small(_), Big(_)) => 0.cmp(&other.signum()),
            (Self::Surd(a), Self::Surd(b)) if a.radicand != b.radicand => {
                // x < r exactly when x*|x| < r*|r|, and for a pure root r the right side is rational.
                let shifted = Surd::number(&a.rational - &b.rational, a.factor.clone(), a.radicand.clone());
                let rational = &a.rational - &b.rational;
                let sign = RBig::from(shifted.signum());
                let square = (rational.sqr() + a.factor.sqr() * &a.radicand) * &sign;
                let root_square = b.factor.sqr() * &b.radicand * b.factor.signum();
                let cross = rational * &a.factor * sign * RBig::from(2u8);
                Surd::number(square - root_square, cross, a.radicand.clone()).signum().cmp(&0)
            }
            _ => match self.fraction().zip(other.fraction()) {
                Some((a, b)) => a.compare(&b),
                None => self.minus(other).expect("there is at most one root").signum().cmp(&0),
            },
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.compare(other)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
