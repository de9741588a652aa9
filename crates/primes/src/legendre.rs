//! Counts the primes up to one far number in about `n^(3/4)` steps, and guesses where a far prime lies.

use upto_limits::{Halt, Meter};

/// Sieves by counts alone: only the odd numbers up to each quotient `n / d` matter.
pub(crate) fn count_up_to(n: u64, meter: &Meter) -> Result<u64, Halt> {
    if n < 2 {
        return Ok(0);
    }
    let odds = n.isqrt().div_ceil(2) as usize;
    let _lease = meter.memory().lease(12 * odds as u64)?;
    // How many odd numbers above 1 still stand: up to 2i + 1, and up to n / (2i + 1).
    let mut near: Vec<u32> = (0..odds as u32).collect();
    let mut far: Vec<u64> = (0..odds as u64).map(|i| (n / (2 * i + 1) - 1) / 2).collect();
    for place in 1..odds {
        let (prime, earlier) = (2 * place + 1, near[place - 1]);
        if near[place] == earlier {
            continue;
        }
        let share = n / prime as u64;
        let reached = odds.min((share / prime as u64).div_ceil(2) as usize);
        meter.spend(reached as u64)?;
        for i in 0..reached {
            let beside = far.get(i * prime + place).copied();
            let multiples = beside.unwrap_or_else(|| near[(share as usize / (2 * i + 1) - 1) / 2].into());
            far[i] -= multiples - u64::from(earlier);
        }
        for i in (prime * prime / 2..odds).rev() {
            near[i] -= near[((2 * i + 1) / prime - 1) / 2] - earlier;
        }
    }
    Ok(far[0] + 1)
}

/// About where the prime of this index lies, by inverting the logarithmic integral. It only picks a place
/// to start counting from.
pub(crate) fn guess_prime(index: u64) -> u64 {
    let index = index.max(100) as f64;
    let improve = |x: f64, _| {
        let log = x.ln();
        let series = (1..log as u32).rev().fold(1.0, |rest, term| 1.0 + rest * f64::from(term) / log);
        x + index * log - x * series
    };
    (0..5).fold(index * index.ln(), improve) as u64
}
