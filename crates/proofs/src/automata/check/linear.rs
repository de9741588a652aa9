//! Linear forms in tracks, with coefficients that may involve one square root.

use std::sync::Arc;

use upto_number::{Gcd, IBig, Number, RBig, Surd, UBig};
use upto_solver::automata::{Numeration, Track};

/// A linear form in the numbers on an automaton's tracks.
pub type Linear = upto_number::Linear<Track>;

/// The greater root of `x^2 = trace*x - norm`, where the norm is 1 or -1. The golden ratio has trace 1 and norm -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    pub trace: u8,
    pub norm: i8,
}

impl Unit {
    /// The least unit in the field of this square root, if it is small enough to have a numeration.
    pub fn of_radicand(radicand: &UBig) -> Option<Self> {
        let mut units = (1..=16).flat_map(|trace| [-1, 1].map(|norm| Self { trace, norm }));
        units.find(|unit| unit.numeration().is_some() && unit.over_root(radicand).is_some())
    }

    /// The one whose weights grow as its powers.
    pub fn numeration(self) -> Option<Numeration> {
        Numeration::quadratic(self.trace, self.norm)
    }

    fn discriminant(self) -> UBig {
        (i32::from(self.trace).pow(2) - 4 * i32::from(self.norm)).unsigned_abs().into()
    }

    /// The root of the discriminant divided by that of the radicand, if that is rational.
    fn over_root(self, radicand: &UBig) -> Option<RBig> {
        let product = self.discriminant() * radicand;
        let root = product.nth_root(2);
        (root.pow(2) == product && !root.is_zero()).then(|| RBig::from_parts(root.into(), radicand.clone()))
    }

    fn number(self) -> Number {
        let half = |count: u8| RBig::from_parts(count.into(), 2u8.into());
        Number::Surd(Arc::new(Surd { rational: half(self.trace), factor: half(1), radicand: self.discriminant() }))
    }
}

/// `(whole + irrational*unit)/scale`, with a positive scale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantity {
    pub whole: Linear,
    pub irrational: Linear,
    /// `None` exactly if `irrational` is zero.
    pub unit: Option<Unit>,
    pub scale: IBig,
}

impl From<Linear> for Quantity {
    fn from(whole: Linear) -> Self {
        Self { whole, irrational: Linear::default(), unit: None, scale: IBig::ONE }
    }
}

impl Quantity {
    /// The constant, or `None` if its square root has no [`Unit`].
    pub fn of(number: &Number) -> Option<Self> {
        let (whole, irrational, unit) = match number {
            Number::Surd(surd) => {
                let unit = Unit::of_radicand(&surd.radicand)?;
                // The root of the discriminant is twice the unit, less the trace.
                let factor = &surd.factor / unit.over_root(&surd.radicand)?;
                (&surd.rational - &factor * RBig::from(unit.trace), factor * RBig::from(2u8), Some(unit))
            }
            _ => (number.rational()?, RBig::ZERO, None),
        };
        let ((a, b), (c, d)) = (whole.into_parts(), irrational.into_parts());
        let (whole, irrational) = (Linear::constant(a * &d), Linear::constant(c * &b));
        Some(Self { whole, irrational, unit, scale: (b * d).into() }.reduced())
    }

    pub fn as_number(&self) -> Option<Number> {
        let (whole, irrational) = (self.whole.as_constant()?, self.irrational.as_constant()?);
        let irrational = self.unit.map_or(Number::ZERO, Unit::number).times(&irrational.clone().into()).ok()?;
        irrational.plus(&whole.clone().into()).ok()?.over(&self.scale.clone().into()).ok()
    }

    pub fn is_integer(&self) -> bool {
        self.unit.is_none() && self.scale.is_one()
    }

    fn reduced(self) -> Self {
        let parts = [&self.whole, &self.irrational];
        let factor = parts
            .iter()
            .fold(self.scale.clone(), |factor, part| part.common_factor(&factor).gcd(part.constant_term()).into());
        Self {
            unit: self.unit.filter(|_| !self.irrational.is_zero()),
            whole: self.whole.over(&factor),
            irrational: self.irrational.over(&factor),
            scale: self.scale / factor,
        }
    }

    /// The unit of a sum or product, unless the two have different ones.
    fn unit_with(&self, other: &Self) -> Option<Option<Unit>> {
        self.unit.zip(other.unit).is_none_or(|(own, other)| own == other).then_some(self.unit.or(other.unit))
    }

    /// This plus `sign` times the other.
    pub fn plus(&self, sign: i8, other: &Self) -> Option<Self> {
        let sum = |mine: &Linear, theirs| mine.times(&other.scale).plus_times(&(&self.scale * sign), theirs);
        let (whole, irrational) = (sum(&self.whole, &other.whole), sum(&self.irrational, &other.irrational));
        Some(Self { whole, irrational, unit: self.unit_with(other)?, scale: &self.scale * &other.scale }.reduced())
    }

    pub fn times(&self, number: &Number) -> Option<Self> {
        let factor = Self::of(number)?;
        let (a, b) = (factor.whole.constant_term(), factor.irrational.constant_term());
        let unit = self.unit_with(&factor)?;
        let (trace, norm) = unit.map_or((0, 0), |unit| (unit.trace, unit.norm));
        let whole = self.whole.times(a).plus_times(&(b * -norm), &self.irrational);
        let irrational = self.whole.times(b).plus_times(&(a + b * trace), &self.irrational);
        Some(Self { whole, irrational, unit, scale: &self.scale * factor.scale }.reduced())
    }
}
