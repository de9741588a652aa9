//! Reals as decimals. Every digit that is shown is that of the true value, rounded to nearest.

use dashu_int::IBig;

use super::interval::{Interval, length};
use super::{Outcome, Scalar};
use crate::Number;

/// Smaller numbers are written with an exponent.
const LEADING_ZEROS: i64 = 6;

/// About `bits*log10(2)`, rounded down.
pub(super) fn digits_of(bits: i64) -> i64 {
    (i128::from(bits) * 30_102_999_566_398_119_521).div_euclid(10i128.pow(20)) as i64
}

impl Interval {
    /// The integer nearest to it times `10^tens`, if that is certain.
    fn nearest(&self, tens: i64) -> Outcome<Option<IBig>> {
        let bits = length(&self.low).max(length(&self.high)) + 256;
        let mut scale = Self::point(1, 0);
        for bit in (0..i64::BITS).rev() {
            let factor = Self::point(if tens.unsigned_abs() >> bit & 1 == 1 { 10 } else { 1 }, 0);
            scale = scale.times(&scale, bits)?.times(&factor, bits)?;
        }
        let scale = if tens < 0 { scale.reciprocal(bits)? } else { scale };
        Ok(self.times(&scale, bits)?.plus(&Self::point(1, -1), bits)?.floor())
    }

    /// With so many significant digits, if they are certain.
    fn with_digits(&self, digits: i64) -> Option<String> {
        let estimate = digits_of(self.top() - 1);
        let (tens, figures) = (estimate - 1..=estimate + 2).rev().find_map(|tens| {
            let figures = self.abs().nearest(digits - 1 - tens).ok()??.to_string();
            // From above, the first that has enough figures, unless it has them only by rounding up to a power of ten.
            let finer = || self.abs().nearest(digits - tens).ok().flatten().map(|finer| finer.to_string().len() as i64);
            (figures.len() as i64 == digits && figures != "0" && finer() != Some(digits)).then_some((tens, figures))
        })?;
        let sign = if self.high < IBig::ZERO { "-" } else { "" };
        Some(match tens {
            0.. if tens < digits - 1 => {
                format!("{sign}{}.{}", &figures[..=tens as usize], &figures[tens as usize + 1..])
            }
            ..0 if tens >= -LEADING_ZEROS => format!("{sign}0.{}{figures}", "0".repeat((-tens - 1) as usize)),
            _ if digits == 1 => format!("{sign}{figures}e{tens}"),
            _ => format!("{sign}{}.{}e{tens}", &figures[..1], &figures[1..]),
        })
    }

    /// With up to so many significant digits. If none is certain, a bound on its size.
    pub fn decimal(&self, digits: i64) -> String {
        let most = digits.min(digits_of(self.certain_bits()));
        let shown = (1..=most).rev().take(8).find_map(|digits| self.with_digits(digits));
        shown.unwrap_or_else(|| format!("0 ± 1e{}", digits_of(self.top()) + 1))
    }
}

impl Scalar {
    /// With so many digits after the point, if they are certain. A half is rounded away from zero.
    pub fn rounded(&self, places: u32) -> Option<String> {
        let (is_negative, units) = match self {
            Self::Exact(number) => {
                let is_negative = number.signum() < 0;
                let size = if is_negative { number.negated() } else { number.clone() };
                let halves = size.times(&(IBig::from(10).pow(places as usize) * IBig::from(2)).into()).ok()?.floor();
                (is_negative, halves.plus(&Number::ONE).ok()?.integer()? >> 1)
            }
            Self::Real(real) => {
                let interval = real.interval();
                (interval.high < IBig::ZERO, interval.abs().nearest(places.into()).ok()??)
            }
        };
        let sign = if is_negative && !units.is_zero() { "-" } else { "" };
        let figures = units.to_string();
        let figures = "0".repeat((places as usize + 1).saturating_sub(figures.len())) + &figures;
        let (whole, fraction) = figures.split_at(figures.len() - places as usize);
        Some(format!("{sign}{whole}{}{fraction}", if places == 0 { "" } else { "." }))
    }
}
