//! `exp`, `log`, `pi` and Euler's constant on intervals.
//!
//! Each series is summed in integers that count units of `2^-places`. The comment on each says how many units its rounding
//! and its dropped terms can lose, and the interval is that wide.

use std::collections::BTreeMap;
use std::sync::Mutex;

use dashu_base::{Sign, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use upto_limits::lock;

use super::interval::{Interval, LARGEST_EXPONENT, length, scaled_down, too_large};
use super::{Outcome, Unsettled};

/// Extra bits for the steps inside one function.
const GUARD: i64 = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Constant {
    Pi,
    EulerGamma,
    LogOfTwo,
}

impl Constant {
    pub fn enclosed(self, bits: i64) -> Outcome<Interval> {
        static KNOWN: Mutex<BTreeMap<(Constant, i64), Interval>> = Mutex::new(BTreeMap::new());
        if let Some(known) = lock(&KNOWN).get(&(self, bits)) {
            return Ok(known.clone());
        }
        let places = bits + GUARD;
        let value = match self {
            // Machin's formula.
            Self::Pi => arc_of_reciprocal(5, Sign::Negative, 4, places)
                .plus(&arc_of_reciprocal(239, Sign::Negative, 2, places).negated(), places)?,
            Self::LogOfTwo => arc_of_reciprocal(3, Sign::Positive, 1, places),
            Self::EulerGamma => euler_gamma(places)?,
        };
        let value = value.rounded(bits)?;
        lock(&KNOWN).insert((self, bits), value.clone());
        Ok(value)
    }
}

/// `2^doublings` times `atanh(1/n)`, or with a negative `ratio` of the terms' signs `atan(1/n)`, for `n >= 3`.
///
/// Nested floors of quotients by integers are one floor, so each term is off by under 1, and so is all that is dropped.
fn arc_of_reciprocal(n: u32, ratio: Sign, doublings: i64, places: i64) -> Interval {
    let (mut power, mut sum, mut sign, mut terms) =
        ((UBig::ONE << places as usize) / n, IBig::ZERO, Sign::Positive, 0u64);
    while !power.is_zero() {
        sum += IBig::from_parts(sign, &power / (2 * terms + 1));
        (power, sign, terms) = (power / (n * n), sign * ratio, terms + 1);
    }
    Interval { low: &sum - (terms + 2), high: sum + (terms + 2), exponent: doublings - places }
}

/// Sweeney's formula: `gamma = n - n^2/(2*2!) + n^3/(3*3!) - ... - log(n) - E1(n)`, where `0 < E1(n) < e^-n`.
///
/// An error of 1 in `n^j/j!` grows to at most `n^(k - j)/(k - j)!` in `n^k/k!`, so that is off by under `e^n < 2^(1.5n)`.
/// The dropped terms alternate and shrink, so they come to less than the first of them.
fn euler_gamma(bits: i64) -> Outcome<Interval> {
    let n = (bits * 7 / 10 + 1) as u64;
    let lost = (3 * n / 2 + 1) as i64;
    let places = bits + lost + GUARD;
    let (mut power, mut sum, mut k) = (UBig::ONE << places as usize, IBig::ZERO, 0u64);
    while !power.is_zero() {
        k += 1;
        power = power * n / k;
        sum += IBig::from_parts(if k % 2 == 1 { Sign::Positive } else { Sign::Negative }, &power / k);
    }
    let error = (IBig::from(2 * k + 2) << lost as usize) + (IBig::ONE << (places - bits) as usize);
    let series = Interval { low: &sum - &error, high: sum + error, exponent: -places };
    series.plus(&Interval::point(n, 0).log(bits)?.negated(), bits)
}

/// The sum of a series whose terms were rounded down, given that each loses under 6 units and the rest come to under 12.
fn enclosing(terms: impl Iterator<Item = UBig>, exponent: i64) -> Interval {
    let (sum, count) =
        terms.take_while(|term| !term.is_zero()).fold((UBig::ZERO, 0u64), |(sum, count), term| (sum + term, count + 1));
    Interval { low: sum.clone().into(), high: (sum + 6 * (count + 2)).into(), exponent }
}

/// `e^(value*2^exponent)`, as the Taylor series at a `2^k`-th of it, squared `k` times.
///
/// There `r < 1/2`. If a term is short by `d`, the next is short by under `d/2 + 3`, so `d < 6` throughout.
fn exp_at(value: &IBig, exponent: i64, bits: i64) -> Outcome<Interval> {
    let halvings = (exponent + length(value) + bits.isqrt() / 2 + 1).max(0);
    let places = bits + halvings + GUARD;
    let r = scaled_down(&value.unsigned_abs().into(), exponent - halvings + places).unsigned_abs();
    let next = |(term, j): &(UBig, u64)| Some((((term * &r) >> places as usize) / j, j + 1));
    let terms = std::iter::successors(Some((UBig::ONE << places as usize, 1)), next);
    let mut power = enclosing(terms.map(|(term, _)| term), -places);
    for _ in 0..halvings {
        power = power.times(&power, places)?;
    }
    if value.sign() == Sign::Negative { power.reciprocal(places) } else { Ok(power) }
}

/// The logarithm of `m*2^e`, where `1 <= m < 2`. After some square roots of `m`, that is `2*atanh((m - 1)/(m + 1))`.
///
/// `m` is short by under 2 units and so the quotient `z < 1/3` by under 2, which costs the sum under 3. Each power of `z` as
/// computed is short by under 2 more, and each term by under 3.
fn log_at(value: &IBig, exponent: i64, bits: i64) -> Outcome<Interval> {
    let roots = bits.isqrt() / 4;
    let places = (bits + roots + GUARD) as usize;
    let (twos, one) = (exponent + length(value) - 1, UBig::ONE << places);
    let m = scaled_down(value, exponent - twos + places as i64).unsigned_abs();
    let m = (0..roots).fold(m, |m, _| (m << places).sqrt());
    let z = ((&m - &one) << places) / (m + one);
    let square = z.sqr() >> places;
    let powers = std::iter::successors(Some(z), |power| Some((power * &square) >> places));
    let series = enclosing(powers.zip(0u64..).map(|(power, j)| power / (2 * j + 1)), roots + 1 - places as i64);
    let bits = bits + GUARD;
    Constant::LogOfTwo.enclosed(bits)?.times(&Interval::point(twos, 0), bits)?.plus(&series, bits)
}

impl Interval {
    /// From 0 to the width.
    fn spread(&self) -> Self {
        Self { low: IBig::ZERO, high: &self.high - &self.low, exponent: self.exponent }
    }

    /// That of the lower end, times `e^w`, which is between 1 and `1 + 2w` for a width `w <= 1`.
    pub fn exp(&self, bits: i64) -> Outcome<Self> {
        let is_huge = |end: &IBig| !end.is_zero() && self.exponent + length(end) > LARGEST_EXPONENT.ilog2() as i64 - 1;
        if self.low.sign() == Sign::Positive && is_huge(&self.low) {
            return too_large();
        }
        if self.high.sign() == Sign::Negative && is_huge(&self.high) {
            return Ok(Self { low: IBig::ZERO, high: IBig::ONE, exponent: -LARGEST_EXPONENT / 2 });
        }
        let spread = self.spread();
        if spread.top() > 0 || is_huge(&self.low) {
            return Err(Unsettled::Undecided);
        }
        let growth = Self::point(1, 0).plus(&Self { exponent: spread.exponent + 1, ..spread }, bits)?;
        let exponent = if self.low.is_zero() { 0 } else { self.exponent };
        exp_at(&self.low, exponent, bits)?.times(&growth, bits)
    }

    /// That of the lower end, plus at most the width over that end.
    pub fn log(&self, bits: i64) -> Outcome<Self> {
        if self.low <= IBig::ZERO {
            return Err(Unsettled::Undecided);
        }
        let growth = self.spread().times(&Self::point(self.low.clone(), self.exponent).reciprocal(GUARD)?, GUARD)?;
        log_at(&self.low, self.exponent, bits)?.plus(&growth, bits)
    }
}
