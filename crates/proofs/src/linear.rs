//! Linear forms in tracks, with coefficients that may involve the golden ratio.

use std::collections::BTreeMap;

use upto_number::{DivEuclid, Gcd, IBig, Number, RBig};
use upto_solver::automata::Track;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// No coefficient is zero.
    pub terms: BTreeMap<Track, IBig>,
    pub constant: IBig,
}

impl From<Track> for Linear {
    fn from(track: Track) -> Self {
        Self { terms: [(track, IBig::ONE)].into(), constant: IBig::ZERO }
    }
}

impl Linear {
    pub fn constant(value: impl Into<IBig>) -> Self {
        Self { terms: BTreeMap::new(), constant: value.into() }
    }

    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    pub fn as_track(&self) -> Option<Track> {
        self.terms.keys().next().copied().filter(|&track| *self == track.into())
    }

    /// This plus `factor` times the other.
    pub fn plus(&self, factor: &IBig, other: &Self) -> Self {
        let mut sum = self.clone();
        other.terms.iter().for_each(|(track, rate)| *sum.terms.entry(*track).or_default() += factor * rate);
        sum.terms.retain(|_, rate| !rate.is_zero());
        sum.constant += factor * &other.constant;
        sum
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&IBig::NEG_ONE, other)
    }

    pub fn shifted(&self, amount: i64) -> Self {
        self.plus(&IBig::ONE, &Self::constant(amount))
    }

    pub fn times(&self, factor: &IBig) -> Self {
        Self::default().plus(factor, self)
    }

    /// The form that is not negative exactly where this one is.
    pub fn complement(&self) -> Self {
        Self::constant(-1).minus(self)
    }

    /// The greatest common divisor of `positive` and the coefficients.
    pub fn common_factor(&self, positive: &IBig) -> IBig {
        self.terms.values().fold(positive.clone(), |factor, rate| factor.gcd(rate).into())
    }

    /// The floor of the quotient by a factor of all the coefficients.
    pub fn over(&self, factor: &IBig) -> Self {
        let terms = self.terms.iter().map(|(track, rate)| (*track, rate / factor)).collect();
        Self { terms, constant: (&self.constant).div_euclid(factor) }
    }
}

/// `(whole + golden*phi)/scale`, with a positive scale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantity {
    pub whole: Linear,
    pub golden: Linear,
    pub scale: IBig,
}

impl From<Linear> for Quantity {
    fn from(whole: Linear) -> Self {
        Self { whole, golden: Linear::default(), scale: IBig::ONE }
    }
}

impl Quantity {
    /// `None` for a root that is not related to that of 5.
    pub fn of(number: &Number) -> Option<Self> {
        let golden = match number {
            Number::Surd(surd) => {
                let root = number.minus(&surd.rational.clone().into()).ok()?;
                root.over(&Number::phi().minus(&RBig::from_parts(1.into(), 2u8.into()).into()).ok()?).ok()?
            }
            _ => Number::ZERO,
        };
        let whole = number.minus(&golden.times(&Number::phi()).ok()?).ok()?;
        let ((a, b), (c, d)) = (whole.rational()?.into_parts(), golden.rational()?.into_parts());
        Some(
            Self { whole: Linear::constant(a * &d), golden: Linear::constant(c * &b), scale: (b * d).into() }.reduced(),
        )
    }

    pub fn as_number(&self) -> Option<Number> {
        (self.whole.terms.is_empty() && self.golden.terms.is_empty()).then_some(())?;
        let golden = Number::phi().times(&self.golden.constant.clone().into()).ok()?;
        golden.plus(&self.whole.constant.clone().into()).ok()?.over(&self.scale.clone().into()).ok()
    }

    pub fn is_integer(&self) -> bool {
        self.golden.is_zero() && self.scale.is_one()
    }

    fn reduced(self) -> Self {
        let parts = [&self.whole, &self.golden];
        let factor = parts
            .iter()
            .fold(self.scale.clone(), |factor, part| part.common_factor(&factor).gcd(&part.constant).into());
        Self { whole: self.whole.over(&factor), golden: self.golden.over(&factor), scale: self.scale / factor }
    }

    /// This plus `sign` times the other.
    pub fn plus(&self, sign: i8, other: &Self) -> Self {
        let sum = |mine: &Linear, theirs| mine.times(&other.scale).plus(&(&self.scale * sign), theirs);
        let (whole, golden) = (sum(&self.whole, &other.whole), sum(&self.golden, &other.golden));
        Self { whole, golden, scale: &self.scale * &other.scale }.reduced()
    }

    pub fn times(&self, number: &Number) -> Option<Self> {
        let factor = Self::of(number)?;
        let (a, b) = (&factor.whole.constant, &factor.golden.constant);
        // The square of phi is phi + 1.
        let (whole, golden) =
            (self.whole.times(a).plus(b, &self.golden), self.whole.times(b).plus(&(a + b), &self.golden));
        Some(Self { whole, golden, scale: &self.scale * factor.scale }.reduced())
    }
}
