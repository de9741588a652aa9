//! Linear forms with exact integer coefficients, in variables of any ordered type.

use std::ops::{Add, Neg, Sub};

use dashu_base::{BitTest, DivEuclid, Gcd, UnsignedAbs};
use dashu_int::IBig;

/// A constant plus a multiple of each variable. Forms with the same terms are ordered by their constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear<V> {
    /// Ascending by variable, and without zeros.
    terms: Vec<(V, IBig)>,
    constant: IBig,
}

impl<V: Copy + Ord> Linear<V> {
    /// The form with no variable.
    pub fn constant(value: impl Into<IBig>) -> Self {
        Self { terms: Vec::new(), constant: value.into() }
    }

    /// The form that is this variable alone.
    pub fn variable(variable: V) -> Self {
        Self { terms: vec![(variable, IBig::ONE)], constant: IBig::ZERO }
    }

    /// Each variable with its coefficient, which is not zero. Ascending.
    pub fn terms(&self) -> &[(V, IBig)] {
        &self.terms
    }

    /// The value where every variable is zero.
    pub fn constant_term(&self) -> &IBig {
        &self.constant
    }

    /// The value, if there is no variable.
    pub fn as_constant(&self) -> Option<&IBig> {
        self.terms.is_empty().then_some(&self.constant)
    }

    /// The variable, if the form is that alone.
    pub fn as_variable(&self) -> Option<V> {
        self.variables().next().filter(|&variable| *self == Self::variable(variable))
    }

    /// Whether it is the constant 0.
    pub fn is_zero(&self) -> bool {
        self.as_constant().is_some_and(IBig::is_zero)
    }

    /// Those with a coefficient other than zero, ascending.
    pub fn variables(&self) -> impl Iterator<Item = V> {
        self.terms.iter().map(|(variable, _)| *variable)
    }

    /// Zero if the variable does not occur.
    pub fn coefficient(&self, variable: V) -> &IBig {
        static ZERO: IBig = IBig::ZERO;
        self.terms.iter().find(|term| term.0 == variable).map_or(&ZERO, |term| &term.1)
    }

    /// The form plus a constant.
    #[must_use]
    pub fn plus(&self, offset: i64) -> Self {
        Self { terms: self.terms.clone(), constant: &self.constant + offset }
    }

    /// The form times a constant.
    #[must_use]
    pub fn times(&self, factor: &IBig) -> Self {
        self.combined(factor, &Self::default(), &IBig::ZERO)
    }

    /// `self + factor*other`.
    #[must_use]
    pub fn plus_times(&self, factor: &IBig, other: &Self) -> Self {
        self.combined(&IBig::ONE, other, factor)
    }

    /// `self*own_factor + other*other_factor`.
    #[must_use]
    pub fn combined(&self, own_factor: &IBig, other: &Self, other_factor: &IBig) -> Self {
        let mut terms: Vec<_> = self.terms.iter().map(|(variable, c)| (*variable, c * own_factor)).collect();
        for (variable, c) in &other.terms {
            match terms.binary_search_by_key(variable, |term| term.0) {
                Ok(index) => terms[index].1 += c * other_factor,
                Err(index) => terms.insert(index, (*variable, c * other_factor)),
            }
        }
        terms.retain(|term| !term.1.is_zero());
        Self { terms, constant: &self.constant * own_factor + &other.constant * other_factor }
    }

    /// `-1 - self`, which is negative at exactly the integer points where this form is not.
    #[must_use]
    pub fn complement(&self) -> Self {
        (-self).plus(-1)
    }

    /// The greatest common divisor of `positive` and the coefficients.
    pub fn common_factor(&self, positive: &IBig) -> IBig {
        self.terms.iter().fold(positive.clone(), |factor, (_, c)| factor.gcd(c).into())
    }

    /// The floor of the quotient by a positive factor of all the coefficients.
    #[must_use]
    pub fn over(mut self, factor: &IBig) -> Self {
        if !factor.is_one() {
            self.terms.iter_mut().for_each(|term| term.1 /= factor);
            self.constant = self.constant.div_euclid(factor);
        }
        self
    }

    /// The form with coprime coefficients that is non-negative at the same integer points.
    #[must_use]
    pub fn tightened(self) -> Self {
        let magnitudes = self.terms.iter().map(|term| (&term.1).unsigned_abs());
        match magnitudes.reduce(|a, b| a.gcd(b)) {
            Some(divisor) => self.over(&divisor.into()),
            None => self,
        }
    }

    /// The length in bits of the longest number in the form.
    pub fn bits(&self) -> u64 {
        let numbers = self.terms.iter().map(|term| &term.1).chain([&self.constant]);
        numbers.map(|number| number.bit_len() as u64).max().unwrap_or(0)
    }
}

impl<V> Default for Linear<V> {
    fn default() -> Self {
        Self { terms: Vec::new(), constant: IBig::ZERO }
    }
}

impl<V: Copy + Ord> From<V> for Linear<V> {
    fn from(variable: V) -> Self {
        Self::variable(variable)
    }
}

impl<V: Copy + Ord> Add for &Linear<V> {
    type Output = Linear<V>;

    fn add(self, other: Self) -> Linear<V> {
        self.combined(&IBig::ONE, other, &IBig::ONE)
    }
}

impl<V: Copy + Ord> Sub for &Linear<V> {
    type Output = Linear<V>;

    fn sub(self, other: Self) -> Linear<V> {
        self.combined(&IBig::ONE, other, &IBig::NEG_ONE)
    }
}

impl<V: Copy + Ord> Neg for &Linear<V> {
    type Output = Linear<V>;

    fn neg(self) -> Linear<V> {
        self.times(&IBig::NEG_ONE)
    }
}
