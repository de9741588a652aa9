//! Ways to write a natural number in digits.
//!
//! Each number is written greedily, largest weight first. Apart from leading zeros it has just one valid word, and
//! words of equal length compare as their numbers do.

use std::fmt;
use std::str::FromStr;

use dashu_int::UBig;

/// Digits with the weights `W[r] = m*W[r-1] + e*W[r-2]`, where `W[0] = W[-1] = 1`.
///
/// Base `m` has `e = 0`. With `e = 1` the digits go up to `m`, and only 0 may follow an `m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeration {
    pub(super) m: u8,
    pub(super) e: u8,
}

impl Numeration {
    /// Sums of Fibonacci numbers, no two of them neighbours.
    pub const ZECKENDORF: Self = Self { m: 1, e: 1 };

    /// Base `k`, from 2 to 16.
    pub fn base(k: u8) -> Option<Self> {
        (2..=16).contains(&k).then_some(Self { m: k, e: 0 })
    }

    /// The weights `W[r] = m*W[r-1] + W[r-2]`, for `m` from 1 to 8.
    pub fn metallic(m: u8) -> Option<Self> {
        (1..=8).contains(&m).then_some(Self { m, e: 1 })
    }

    /// The least number that needs more than `length` digits, if it fits.
    pub fn weight(self, length: usize) -> Option<u64> {
        let next = |(last, before): (u64, u64), _| {
            Some((last.checked_mul(self.m.into())?.checked_add(before * u64::from(self.e))?, last))
        };
        (0..length).try_fold((1, 1), next).map(|(last, _)| last)
    }

    /// How many different digits there are.
    pub(super) fn radix(self) -> u32 {
        u32::from(self.m + self.e)
    }

    /// Whether only 0 may follow this digit. No digit of a base reaches `m`.
    pub(super) fn forces_zero(self, digit: u32) -> bool {
        digit == u32::from(self.m)
    }

    /// The digits of `value`, most significant first, with no leading zero.
    pub(super) fn digits(self, value: &UBig) -> Vec<u32> {
        let (mut weight, mut before, mut length) = (UBig::ONE, UBig::ONE, 0);
        while weight <= *value {
            (weight, before, length) = (&weight * self.m + before * self.e, weight, length + 1);
        }
        let mut rest = value.clone();
        let mut digits = vec![0; length];
        for digit in &mut digits {
            let earlier = if self.e == 0 { &before / self.m } else { &weight - &before * self.m };
            (weight, before) = (std::mem::take(&mut before), earlier);
            while rest >= weight {
                rest -= &weight;
                *digit += 1;
            }
        }
        digits
    }

    /// The number with these digits, most significant first. This is Horner's rule on a pair `(a, b)` that stands for
    /// `a*W[r] + b*W[r-1]`, with `r` digits still to come.
    pub(super) fn value(self, digits: &[u32]) -> UBig {
        let push = |(a, b): (UBig, UBig), &digit: &u32| (&a * self.m + b + digit, a * self.e);
        let (a, b) = digits.iter().fold((UBig::ZERO, UBig::ZERO), push);
        a + b
    }
}

impl fmt::Display for Numeration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ZECKENDORF => f.write_str("Zeckendorf"),
            Self { m, e: 0 } => write!(f, "base {m}"),
            Self { m, .. } => write!(f, "metallic {m}"),
        }
    }
}

impl FromStr for Numeration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = match text.split_once(' ') {
            Some(("base", k)) => k.parse().ok().and_then(Self::base),
            Some(("metallic", m)) => m.parse().ok().and_then(Self::metallic),
            _ => (text == "Zeckendorf").then_some(Self::ZECKENDORF),
        };
        known.ok_or_else(|| {
            format!(
                "unknown numeration `{text}`: use `Zeckendorf`, `base 2` to `base 16` or `metallic 1` to `metallic 8`"
            )
        })
    }
}
