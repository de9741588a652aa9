//! Counts the primes up to `n` in about `n^(3/4)` steps by Legendre's recurrence, and estimates the k-th prime.
//!
//! Let `S(v)` count the odd numbers from 3 to `v` that the sieve of Eratosthenes has not yet struck out. Sieving by an
//! odd prime `p` with `p^2 <= v` lowers it by `S(v / p) - S(p - 1)`, with quotients rounded down. After all primes up
//! to `sqrt(n)`, `S(n)` counts the odd primes. Only `v <= sqrt(n)` and `v = n / d` for odd `d <= sqrt(n)` are needed.

use upto_limits::{Halt, Meter};

/// How many primes are at most `n`.
pub(crate) fn count_up_to(n: u64, meter: &Meter) -> Result<u64, Halt> {
    if n < 2 {
        return Ok(0);
    }
    let odds = n.isqrt().div_ceil(2) as usize;
    let _lease = meter.memory().lease(12 * odds as u64)?;
    // `near[i]` is S(2i + 1), and `far[i]` is S(n / (2i + 1)).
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
