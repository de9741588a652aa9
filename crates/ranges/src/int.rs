//! Integers of any size that are cheap to copy. Most operations on a band copy, add 0 or multiply by 1, and a plain big
//! integer would allocate for each.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use upto_number::{BitTest, DivEuclid, Gcd, IBig, Number};

/// `Big` only if it does not fit `Small`, as in [`Number`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    Small(i64),
    Big(Arc<IBig>),
}

use Int::{Big, Small};

impl Int {
    pub const ZERO: Self = Small(0);
    pub const ONE: Self = Small(1);

    pub fn of(number: &Number) -> Option<Self> {
        match number {
            Number::Small(small) => Some(Small(*small)),
            Number::Big(big) => Some(Big(big.clone())),
            _ => None,
        }
    }

    pub fn power_of_two(exponent: usize) -> Self {
        (IBig::ONE << exponent).into()
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Small(0))
    }

    pub fn is_one(&self) -> bool {
        matches!(self, Small(1))
    }

    pub fn signum(&self) -> Self {
        Small(self.cmp(&Self::ZERO) as i64)
    }

    pub fn bit_len(&self) -> usize {
        match self {
            Small(small) => 64 - small.unsigned_abs().leading_zeros() as usize,
            Big(big) => big.bit_len(),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        if matches!(self, Small(_)) { 0 } else { 64 + self.bit_len() / 7 }
    }

    #[inline(never)]
    fn in_full<T>(&self, other: &Self, operation: impl FnOnce(&IBig, &IBig) -> T) -> T {
        match (self, other) {
            (Small(a), Small(b)) => operation(&(*a).into(), &(*b).into()),
            (Small(a), Big(b)) => operation(&(*a).into(), b),
            (Big(a), Small(b)) => operation(a, &(*b).into()),
            (Big(a), Big(b)) => operation(a, b),
        }
    }

    /// The quotient by a positive integer, rounded down.
    pub fn floor_over(&self, positive: &Self) -> Self {
        match (self, positive) {
            (_, Small(1)) => self.clone(),
            (Small(a), Small(b)) => Small(a.div_euclid(*b)),
            (Big(a), Small(b)) if b.count_ones() == 1 => (&**a >> b.trailing_zeros() as usize).into(),
            _ => self.in_full(positive, |a, b| a.div_euclid(b).into()),
        }
    }

    pub fn ceil_over(&self, positive: &Self) -> Self {
        if positive.is_one() { self.clone() } else { (self + (positive - 1)).floor_over(positive) }
    }

    pub fn modulo(&self, positive: &Self) -> Self {
        match (self, positive) {
            (Small(a), Small(b)) => Small(a.rem_euclid(*b)),
            (Big(a), Small(b)) if b.count_ones() == 1 && *b < 1 << 16 => {
                let (sign, words) = a.as_sign_words();
                let low = words[0] as i64;
                Small(if sign == IBig::ONE.sign() { low } else { low.wrapping_neg() } & (b - 1))
            }
            _ => self - self.floor_over(positive) * positive,
        }
    }

    /// The greatest common divisor. `self` must be positive.
    pub fn gcd(&self, other: &Self) -> Self {
        match (self, other) {
            (Small(a), Small(b)) => Small(a.unsigned_abs().gcd(b.unsigned_abs()) as i64),
            (Small(1), _) => Self::ONE,
            _ => self.in_full(other, |a, b| IBig::from(a.gcd(b)).into()),
        }
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        match (self, other) {
            (Small(a), Small(b)) if let Some(sum) = a.checked_add(*b) => Small(sum),
            (Small(0), only) | (only, Small(0)) => only.clone(),
            _ => self.in_full(other, |a, b| (a + b).into()),
        }
    }

    #[inline]
    fn minus(&self, other: &Self) -> Self {
        match (self, other) {
            (Small(a), Small(b)) if let Some(difference) = a.checked_sub(*b) => Small(difference),
            (_, Small(0)) => self.clone(),
            (Big(a), Big(b)) if Arc::ptr_eq(a, b) => Self::ZERO,
            _ => self.in_full(other, |a, b| (a - b).into()),
        }
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        match (self, other) {
            (Small(a), Small(b)) if let Some(product) = a.checked_mul(*b) => Small(product),
            (Small(0), _) | (_, Small(0)) => Self::ZERO,
            (Small(1), only) | (only, Small(1)) => only.clone(),
            _ => self.in_full(other, |a, b| (a * b).into()),
        }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $inner:ident,)*) => {$(
        operators!($name $method $inner for Int, &Int);
    )*};
    ($name:ident $method:ident $inner:ident for $($left:ty),*) => {$(
        impl<Right: std::borrow::Borrow<Int>> $name<Right> for $left {
            type Output = Int;

            #[inline]
            fn $method(self, right: Right) -> Int {
                self.$inner(right.borrow())
            }
        }

        impl $name<i64> for $left {
            type Output = Int;

            #[inline]
            fn $method(self, right: i64) -> Int {
                self.$inner(&Small(right))
            }
        }
    )*};
}

operators! { Add add plus, Sub sub minus, Mul mul times, }

impl Neg for &Int {
    type Output = Int;

    fn neg(self) -> Int {
        Int::ZERO.minus(self)
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Small(a), Small(b)) => a.cmp(b),
            (Big(a), Big(b)) => a.cmp(b),
            (Big(a), Small(_)) => a.sign().cmp(&IBig::ONE.sign()).then(Ordering::Greater),
            (Small(_), Big(_)) => other.cmp(self).reverse(),
        }
    }
}

impl PartialOrd for Int {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<i64> for Int {
    fn from(small: i64) -> Self {
        Small(small)
    }
}

impl From<IBig> for Int {
    #[inline]
    fn from(big: IBig) -> Self {
        match (big.as_sign_words().1.len() <= 2).then(|| i64::try_from(&big)) {
            Some(Ok(small)) => Small(small),
            _ => Big(Arc::new(big)),
        }
    }
}

impl From<Int> for IBig {
    fn from(int: Int) -> Self {
        int.in_full(&Int::ZERO, |int, _| int.clone())
    }
}

impl From<Int> for Number {
    fn from(int: Int) -> Self {
        match int {
            Small(small) => Self::Small(small),
            Big(big) => Self::Big(big),
        }
    }
}
