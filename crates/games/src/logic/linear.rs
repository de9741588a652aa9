//! Linear forms with exact integer coefficients.

use std::ops::{Add, Neg, Sub};

use upto_number::{BitTest, DivEuclid, Gcd, IBig, UnsignedAbs};

/// An unknown integer. Older variables compare lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(pub(super) usize);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear {
    /// Ascending by variable, and without zeros.
    pub(super) terms: Vec<(Variable, IBig)>,
    pub(super) constant: IBig,
}

impl Linear {
    pub fn constant(value: impl Into<IBig>) -> Self {
        Self { terms: Vec::new(), constant: value.into() }
    }

    pub fn as_constant(&self) -> Option<&IBig> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.terms.iter().map(|(variable, _)| *variable)
    }

    pub fn coefficient(&self, variable: Variable) -> &IBig {
        static ZERO: IBig = IBig::ZERO;
        self.terms.iter().find(|term| term.0 == variable).map_or(&ZERO, |term| &term.1)
    }

    pub fn plus(&self, offset: i64) -> Self {
        Self { terms: self.terms.clone(), constant: &self.constant + offset }
    }

    pub fn times(&self, factor: &IBig) -> Self {
        self.combined(factor, &Self::default(), &IBig::ZERO)
    }

    /// `self*own_factor + other*other_factor`.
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

    /// The form with coprime coefficients that is non-negative at the same integer points.
    pub fn tightened(mut self) -> Self {
        let magnitudes = self.terms.iter().map(|term| (&term.1).unsigned_abs());
        if let Some(divisor) = magnitudes.reduce(|a, b| a.gcd(b)).map(IBig::from).filter(|divisor| !divisor.is_one()) {
            self.terms.iter_mut().for_each(|term| term.1 /= &divisor);
            self.constant = self.constant.div_euclid(divisor);
        }
        self
    }

    /// The length of the longest number in the form.
    pub(super) fn bits(&self) -> u64 {
        let numbers = self.terms.iter().map(|term| &term.1).chain([&self.constant]);
        numbers.map(|number| number.bit_len() as u64).max().unwrap_or(0)
    }
}

impl From<Variable> for Linear {
    fn from(variable: Variable) -> Self {
        Self { terms: vec![(variable, IBig::ONE)], constant: IBig::ZERO }
    }
}

impl Add for &Linear {
    type Output = Linear;

    fn add(self, other: Self) -> Linear {
        self.combined(&IBig::ONE, other, &IBig::ONE)
    }
}

impl Sub for &Linear {
    type Output = Linear;

    fn sub(self, other: Self) -> Linear {
        self.combined(&IBig::ONE, other, &IBig::NEG_ONE)
    }
}

impl Neg for &Linear {
    type Output = Linear;

    fn neg(self) -> Linear {
        self.times(&IBig::NEG_ONE)
    }
}
