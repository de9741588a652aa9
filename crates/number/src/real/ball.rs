//! Real numbers in hardware floating point, as a middle and a radius that bounds the error.
//!
//! The formulas are written once, for any [`Float`]: an `f64`, or a register of compiled code. With `u = 2^-53`, each
//! operation of IEEE 754 has a relative error of at most `u`, or if it underflows an absolute one of at most 2^-1074. A radius
//! is a sum of a few terms that are not negative, so [`GROWTH`] and [`TINY`] cover the rounding of the radius itself.
//!
//! After an overflow the radius is infinite or not a number, and every strict test of the ball's ends fails.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::Operation;

const UNIT: f64 = f64::EPSILON / 2.0;
const GROWTH: f64 = 1.0 + 1.0 / (1u64 << 40) as f64;
const TINY: f64 = 1e-300;
/// The relative errors of [`log`] and [`exp`].
const ERROR_OF_LOG: f64 = 10.0 * UNIT;
const ERROR_OF_EXP: f64 = 6.0 * UNIT;
/// Up to here, the exponential neither overflows nor underflows.
const LARGEST_EXPONENT: f64 = 700.0;

/// A number of IEEE 754's binary64 format, whose operators round to nearest.
pub trait Float:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// A constant, for use beside this number.
    fn constant(self, value: f64) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root, rounded to nearest.
    fn sqrt(self) -> Self;
    /// The larger; not a number if either is not.
    fn larger(self, other: Self) -> Self;
    /// The value of a Rust function.
    fn through(self, function: extern "C" fn(f64) -> f64) -> Self;
}

impl Float for f64 {
    fn constant(self, value: f64) -> Self {
        value
    }

    fn abs(self) -> Self {
        f64::abs(self)
    }

    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    fn larger(self, other: Self) -> Self {
        if self.is_nan() || self > other { self } else { other }
    }

    fn through(self, function: extern "C" fn(f64) -> f64) -> Self {
        function(self)
    }
}

/// The real numbers within `radius` of `middle`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball<F = f64> {
    /// The computed value.
    pub middle: F,
    /// A bound on its error.
    pub radius: F,
}

impl<F> Ball<F> {
    /// The same ball in another kind of float.
    pub fn map<G>(self, mut convert: impl FnMut(F) -> G) -> Ball<G> {
        Ball { middle: convert(self.middle), radius: convert(self.radius) }
    }
}

impl<F: Float> Ball<F> {
    /// Around an integer that was rounded to the nearest float.
    pub fn rounded(middle: F) -> Self {
        Self { middle, radius: middle.abs() * middle.constant(UNIT) }
    }

    /// The lower end, rounded. Rounding keeps order, so if this is above some float or some `high`, so is the true end.
    pub fn low(self) -> F {
        self.middle - self.radius
    }

    /// The upper end, likewise.
    pub fn high(self) -> F {
        self.middle + self.radius
    }

    /// The result of an operation, which ignores `other` if it takes one operand. If a margin comes with it, the result
    /// holds only if that is above 0.
    pub fn apply(self, operation: Operation, other: Self) -> (Self, Option<F>) {
        let (Self { middle: a, radius: r }, Self { middle: b, radius: s }) = (self, other);
        let (one, tiny) = (a.constant(1.0), a.constant(TINY));
        let around = |middle: F, inherited: F, error: f64| Self {
            middle,
            radius: (inherited + middle.abs() * a.constant(error)) * a.constant(GROWTH) + tiny,
        };
        match operation {
            Operation::Add => (around(a + b, r + s, UNIT), None),
            Operation::Multiply => (around(a * b, a.abs() * s + (b.abs() + s) * r, UNIT), None),
            Operation::Negate => (Self { middle: -a, radius: r }, None),
            Operation::Abs => (Self { middle: a.abs(), radius: r }, None),
            Operation::Max => (Self { middle: a.larger(b), radius: r.larger(s) }, None),
            Operation::Divide => {
                let (quotient, least) = (a / b, b.abs() - s);
                (around(quotient, (r + quotient.abs() * s + tiny) / least, UNIT), Some(least))
            }
            // |sqrt(x) - sqrt(a)| = |x - a|/(sqrt(x) + sqrt(a)).
            Operation::Sqrt => {
                let root = a.sqrt();
                (around(root, r / root, UNIT), Some(self.low()))
            }
            Operation::Log => (around(a.through(log), r / self.low(), ERROR_OF_LOG), Some(self.low() - tiny)),
            // e^r - 1 <= r + r^2 for r <= 1.
            Operation::Exp => {
                let (value, margin) = (a.through(exp), one - r.larger(a.abs() / a.constant(LARGEST_EXPONENT)));
                (around(value, value * (r + r * r), ERROR_OF_EXP), Some(margin))
            }
        }
    }
}

/// The natural logarithm of a positive normal float, with a relative error below `10u`.
///
/// With `x = m*2^e` and `m` between `sqrt(1/2)` and `sqrt(2)`, `log(m) = 2z*(1 + z^2/3 + z^4/5 + ...)` for
/// `z = (m - 1)/(m + 1)`. The subtraction is exact, so `z` is within `2u`. As `z^2 < 0.03`, the terms after the 1 are
/// under 1.1% of the sum and add under `0.2u`, the dropped ones included; the last sum makes `3.2u`. The product `e*log(2)` is
/// within `2u`, and at most twice the result, while `log(m)` is at most the result. With the final sum that is `8.2u`.
extern "C" fn log(x: f64) -> f64 {
    let shifted = x.to_bits().wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits());
    let exponent = shifted as i64 >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub((exponent << 52) as u64));
    let z = (m - 1.0) / (m + 1.0);
    let square = z * z;
    let rest = (1..=11).rev().fold(0.0, |rest, k| (rest + 1.0 / f64::from(2 * k + 1)) * square);
    exponent as f64 * std::f64::consts::LN_2 + 2.0 * (z + z * rest)
}

/// The exponential of a float up to [`LARGEST_EXPONENT`] in size, with a relative error below `6u`.
///
/// With `x = k*log(2) + r` and `|r| < 0.35`, it is `2^k*e^r`. `HIGH` has 32 bits, so its multiple and the first difference are
/// exact, and `r` is off by under `0.36u`. Horner's rule errs by at most `u` plus `(2j + 2)*u*|r|^j/j!` for each `j >= 1`, which is
/// `2.9u` in all, or `4.1u` of `e^r`. The dropped terms add `0.1u`.
extern "C" fn exp(x: f64) -> f64 {
    const HIGH: f64 = 2_977_044_471.0 / 4_294_967_296.0;
    const LOW: f64 = 1.908_214_929_270_587_7e-10;
    const COEFFICIENTS: [f64; 14] = {
        let (mut coefficients, mut factorial, mut j) = ([1.0; 14], 1.0, 1);
        while j < coefficients.len() {
            factorial *= j as f64;
            coefficients[j] = 1.0 / factorial;
            j += 1;
        }
        coefficients
    };
    let k = (x * std::f64::consts::LOG2_E + 0.5f64.copysign(x)) as i32;
    let r = (x - f64::from(k) * HIGH) - f64::from(k) * LOW;
    let power_of_two = f64::from_bits(((i64::from(k) + 1023) as u64) << 52);
    COEFFICIENTS.iter().rev().fold(0.0, |sum, coefficient| sum * r + coefficient) * power_of_two
}
