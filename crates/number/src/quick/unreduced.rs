//! Fractions and surds that are never reduced, for results that are only rounded or compared.

use std::cmp::Ordering;

use dashu_base::{BitTest, DivEuclid, Sign, SquareRoot};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use upto_limits::{Halt, Meter};

use crate::product_cost;
use crate::{Function, MAX_BITS, Number, Surd};

/// With operands this short, no step of reduced arithmetic would meet the limit on size either.
const MOST_BITS: u64 = MAX_BITS / 16;

/// `(whole + factor*sqrt(radicand))/over`, with `over > 0`. The radicand is no square unless the factor is 0.
#[derive(Clone, Debug)]
pub struct Unreduced {
    whole: IBig,
    factor: IBig,
    radicand: UBig,
    over: IBig,
}

impl From<&Number> for Unreduced {
    fn from(number: &Number) -> Self {
        let (whole, over) = match number {
            Number::Small(value) => ((*value).into(), IBig::ONE),
            Number::Big(value) => (IBig::clone(value), IBig::ONE),
            Number::Ratio(ratio) => (ratio.numerator().clone(), ratio.denominator().clone().into()),
            Number::Surd(surd) => {
                let (whole, factor, over) = surd.over_one_denominator();
                return Self { whole, factor, radicand: surd.radicand.clone(), over };
            }
        };
        Self { whole, factor: IBig::ZERO, radicand: UBig::ZERO, over }
    }
}

impl Unreduced {
    /// The same number in lowest terms, at the cost of the gcds.
    pub fn reduced(&self, meter: &Meter) -> Result<Number, Halt> {
        meter.spend((self.bits() / 64).pow(2))?;
        let part = |above: &IBig| RBig::from_parts_signed(above.clone(), self.over.clone());
        Ok(Surd::number(part(&self.whole), part(&self.factor), self.radicand.clone()))
    }

    fn bits(&self) -> u64 {
        self.whole.bit_len().max(self.factor.bit_len() + self.radicand.bit_len()).max(self.over.bit_len()) as u64
    }

    /// The result of `+`, `-`, `*` or `/`. `None` leaves it to reduced arithmetic.
    pub fn combine(&self, function: Function, other: &Self, meter: &Meter) -> Result<Option<Self>, Halt> {
        let bits = self.bits() + other.bits();
        let two_roots = !self.factor.is_zero() && !other.factor.is_zero() && self.radicand != other.radicand;
        if bits > MOST_BITS || two_roots {
            return Ok(None);
        }
        meter.spend(product_cost(bits))?;
        Ok(match function {
            Function::Add => Some(self.plus(other, Sign::Positive)),
            Function::Subtract => Some(self.plus(other, Sign::Negative)),
            Function::Multiply => Some(self.times(other)),
            Function::Divide => other.reciprocal().map(|reciprocal| self.times(&reciprocal)),
            _ => None,
        })
    }

    fn shared_radicand(&self, other: &Self) -> UBig {
        if self.factor.is_zero() { &other.radicand } else { &self.radicand }.clone()
    }

    fn plus(&self, other: &Self, sign: Sign) -> Self {
        let radicand = self.shared_radicand(other);
        let sum = |a: &IBig, b: &IBig| a * &other.over + b * &self.over * sign;
        let (whole, factor) = (sum(&self.whole, &other.whole), sum(&self.factor, &other.factor));
        Self { whole, factor, radicand, over: &self.over * &other.over }
    }

    fn times(&self, other: &Self) -> Self {
        let radicand = self.shared_radicand(other);
        let whole = &self.whole * &other.whole + &self.factor * &other.factor * &radicand;
        let factor = &self.whole * &other.factor + &self.factor * &other.whole;
        Self { whole, factor, radicand, over: &self.over * &other.over }
    }

    fn reciprocal(&self) -> Option<Self> {
        let (whole, factor, below) = if self.factor.is_zero() {
            (self.over.clone(), IBig::ZERO, self.whole.clone())
        } else {
            let norm = IBig::from(self.whole.sqr()) - self.root_squared();
            (&self.whole * &self.over, -&self.factor * &self.over, norm)
        };
        let (sign, over) = below.into_parts();
        let radicand = self.radicand.clone();
        (!over.is_zero()).then(|| Self { whole: whole * sign, factor: factor * sign, radicand, over: over.into() })
    }

    fn root_squared(&self) -> UBig {
        self.factor.sqr() * &self.radicand
    }

    /// `-self`.
    pub fn negated(self) -> Self {
        Self { whole: -self.whole, factor: -self.factor, ..self }
    }

    /// How it compares with 0.
    pub fn sign(&self) -> Ordering {
        let larger = match self.factor.is_zero() || self.whole.sqr() > self.root_squared() {
            true => &self.whole,
            false => &self.factor,
        };
        larger.cmp(&IBig::ZERO)
    }

    /// The greatest integer that is not above it, found exactly by an integer square root.
    pub fn floor(self, meter: &Meter) -> Result<Number, Halt> {
        meter.spend(product_cost(self.bits()))?;
        let root = IBig::from(self.root_squared().sqrt());
        let below = if self.factor.sign() == Sign::Negative { -root - 1 } else { root };
        Ok((self.whole + below).div_euclid(self.over).into())
    }
}
