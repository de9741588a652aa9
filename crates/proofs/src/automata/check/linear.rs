//! Linear forms in tracks, with coefficients that may involve the golden ratio.

use upto_number::{Gcd, IBig, Number, RBig};
use upto_solver::automata::Track;

/// A linear form in the numbers on an automaton's tracks.
pub type Linear = upto_number::Linear<Track>;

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
    /// The constant, or `None` if it is not in the field of the square root of 5.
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
        (self.whole.terms().is_empty() && self.golden.terms().is_empty()).then_some(())?;
        let golden = Number::phi().times(&self.golden.constant_term().clone().into()).ok()?;
        golden.plus(&self.whole.constant_term().clone().into()).ok()?.over(&self.scale.clone().into()).ok()
    }

    pub fn is_integer(&self) -> bool {
        self.golden.is_zero() && self.scale.is_one()
    }

    fn reduced(self) -> Self {
        let parts = [&self.whole, &self.golden];
        let factor = parts
            .iter()
            .fold(self.scale.clone(), |factor, part| part.common_factor(&factor).gcd(part.constant_term()).into());
        Self { whole: self.whole.over(&factor), golden: self.golden.over(&factor), scale: self.scale / factor }
    }

    /// This plus `sign` times the other.
    pub fn plus(&self, sign: i8, other: &Self) -> Self {
        let sum = |mine: &Linear, theirs| mine.times(&other.scale).plus_times(&(&self.scale * sign), theirs);
        let (whole, golden) = (sum(&self.whole, &other.whole), sum(&self.golden, &other.golden));
        Self { whole, golden, scale: &self.scale * &other.scale }.reduced()
    }

    pub fn times(&self, number: &Number) -> Option<Self> {
        let factor = Self::of(number)?;
        let (a, b) = (factor.whole.constant_term(), factor.golden.constant_term());
        // The square of phi is phi + 1.
        let (whole, golden) =
            (self.whole.times(a).plus_times(b, &self.golden), self.whole.times(b).plus_times(&(a + b), &self.golden));
        Some(Self { whole, golden, scale: &self.scale * factor.scale }.reduced())
    }
}
