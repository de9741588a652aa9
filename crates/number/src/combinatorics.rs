//! Factorials, binomial coefficients and Fibonacci numbers.

use std::sync::LazyLock;

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use upto_limits::Meter;

use crate::product_cost;
use crate::{Number, Result, check_size};

/// The first Fibonacci numbers, since definitions ask for them at every step.
static EARLY_FIBONACCI: LazyLock<Vec<UBig>> = LazyLock::new(|| {
    let pairs = std::iter::successors(Some((UBig::ZERO, UBig::ONE)), |(a, b)| Some((b.clone(), a + b)));
    pairs.map(|(a, _)| a).take(2048).collect()
});

/// `low*(low + 1)*...`, `count` factors, by halves so that the operands are of like size.
pub(crate) fn rising_product(low: &UBig, count: u64, meter: &Meter) -> Result<UBig> {
    if count <= 8 {
        meter.spend(count)?;
        return Ok((0..count).map(|step| low + step).product());
    }
    let half = count / 2;
    let (lower, upper) = (rising_product(low, half, meter)?, rising_product(&(low + half), count - half, meter)?);
    meter.spend(product_cost(upper.bit_len() as u64))?;
    Ok(lower * upper)
}

/// `count` as a word, if a product of that many factors up to `largest` is within the size limit.
fn factor_count(count: &UBig, largest: &UBig) -> Result<u64> {
    let count = u64::try_from(count).unwrap_or(u64::MAX);
    check_size(count.saturating_mul(largest.bit_len() as u64))?;
    Ok(count)
}

pub(crate) fn factorial(n: &UBig, meter: &Meter) -> Result<UBig> {
    rising_product(&UBig::ONE, factor_count(n, n)?, meter)
}

/// 0 if `k < 0`. For `n < 0` it is `(-1)^k * binomial(k - n - 1, k)`.
pub(crate) fn binomial(n: IBig, k: IBig, meter: &Meter) -> Result<IBig> {
    if k.sign() == Sign::Negative {
        return Ok(IBig::ZERO);
    }
    if n.sign() == Sign::Negative {
        let size = binomial(&k - n - 1, k.clone(), meter)?;
        return Ok(if k.bit(0) { -size } else { size });
    }
    if k > n {
        return Ok(IBig::ZERO);
    }
    let k = (&n - &k).min(k).unsigned_abs();
    let n = n.unsigned_abs();
    let count = factor_count(&k, &n)?;
    Ok((rising_product(&(n - &k + 1u8), count, meter)? / factorial(&k, meter)?).into())
}

/// `(fib(n), fib(n + 1))`, by `F(2k) = F(k)*(2*F(k + 1) - F(k))` and `F(2k + 1) = F(k)^2 + F(k + 1)^2`.
pub(crate) fn fib_pair(n: &IBig, meter: &Meter) -> Result<(IBig, IBig)> {
    if n.sign() == Sign::Negative {
        // fib(-m) is fib(m) for odd m, and -fib(m) for even m.
        let (before, at) = fib_pair(&(-n - 1), meter)?;
        return Ok(if n.bit(0) { (at, -before) } else { (-at, before) });
    }
    let index = usize::try_from(n).unwrap_or(usize::MAX);
    if let Some([this, next, ..]) = EARLY_FIBONACCI.get(index..) {
        return Ok((this.clone().into(), next.clone().into()));
    }
    check_size(index as u64 / 10 * 7)?;
    meter.spend(3 * product_cost(index as u64 / 2))?;
    let (a, b) = fib_pair(&(n >> 1), meter)?;
    let (even, odd) = (&a * (&b * 2u8 - &a), IBig::from(a.sqr() + b.sqr()));
    Ok(if n.bit(0) { (odd.clone(), even + odd) } else { (even, odd) })
}

/// The largest `m` with `fib(m) <= value`, and `fib(m)`.
pub(crate) fn fib_index(value: &UBig, meter: &Meter) -> Result<(usize, UBig)> {
    // A Fibonacci number gains under 1/1.44 of a bit at each step, so this starts low enough.
    let mut index = value.bit_len().saturating_sub(1) * 144 / 100;
    let (this, next) = fib_pair(&index.into(), meter)?;
    let (mut this, mut next) = (this.unsigned_abs(), next.unsigned_abs());
    while next <= *value {
        meter.spend(1 + value.bit_len() as u64 / 256)?;
        (this, next) = (next.clone(), this + next);
        index += 1;
    }
    Ok((index, this))
}

/// The digits of the Zeckendorf representation, found greedily, from the most significant down to that of `fib(2)`.
pub(crate) fn zeckendorf(mut value: UBig, meter: &Meter) -> Result<Vec<Number>> {
    let top = fib_index(&value, meter)?.0.max(2);
    meter.memory().lease(top as u64 * 32)?;
    let (weight, above) = fib_pair(&top.into(), meter)?;
    let (mut weight, mut above) = (weight.unsigned_abs(), above.unsigned_abs());
    let mut digits = Vec::new();
    for _ in 2..=top {
        meter.spend(1 + weight.bit_len() as u64 / 256)?;
        let taken = weight <= value;
        if taken {
            value -= &weight;
        }
        digits.push(i64::from(taken).into());
        (weight, above) = (above - &weight, weight);
    }
    Ok(digits)
}
