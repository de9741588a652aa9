//! Primality and factors of a single number: trial division, then Miller-Rabin and Brent's form of Pollard's rho.
//!
//! The test is exact for 64-bit numbers, and each divisor is a gcd or an exact root, so only the time depends on luck.

use upto_limits::{Halt, Meter};

use crate::Sieved;
use crate::montgomery::{Ring, inverse, is_odd_prime};

/// An odd prime divides `n` exactly when `n * inverse` modulo 2^64 is at most `most`. That product is then the
/// quotient.
#[derive(Clone, Copy)]
struct Divisor {
    prime: u64,
    inverse: u64,
    most: u64,
}

/// The odd primes below 1024.
static TRIAL: [Divisor; 171] = {
    let mut divisors = [Divisor { prime: 0, inverse: 0, most: 0 }; 171];
    let (mut found, mut candidate) = (0, 3);
    while found < divisors.len() {
        let mut at = 0;
        while at < found && candidate % divisors[at].prime != 0 {
            at += 1;
        }
        if at == found {
            divisors[at] = Divisor { prime: candidate, inverse: inverse(candidate), most: u64::MAX / candidate };
            found += 1;
        }
        candidate += 2;
    }
    divisors
};

impl Divisor {
    fn quotient(&self, n: u64) -> Option<u64> {
        Some(n.wrapping_mul(self.inverse)).filter(|&quotient| quotient <= self.most)
    }
}

pub(crate) fn is_prime(n: u64) -> bool {
    if n < 3 || n.is_multiple_of(2) {
        return n == 2;
    }
    // These primes go up to 61, so what is left is above 61, as `is_odd_prime` requires.
    match TRIAL[..17].iter().find_map(|divisor| divisor.quotient(n)) {
        Some(quotient) => quotient == 1,
        None => is_odd_prime(n),
    }
}

/// Appends the prime factors of a positive number in order, each as often as it divides.
pub(crate) fn factorise(n: u64, factors: &mut Vec<u64>, meter: &Meter) -> Result<(), Halt> {
    factors.extend((0..n.trailing_zeros()).map(|_| 2));
    let mut rest = n >> n.trailing_zeros();
    for divisor in &TRIAL {
        if divisor.prime * divisor.prime > rest {
            factors.extend((rest > 1).then_some(rest));
            return Ok(());
        }
        while let Some(quotient) = divisor.quotient(rest) {
            factors.push(divisor.prime);
            rest = quotient;
        }
    }
    let first = factors.len();
    factors.extend((rest > 1).then_some(rest));
    let mut at = first;
    while let Some(&part) = factors.get(at) {
        if is_odd_prime(part) {
            at += 1;
        } else {
            factors[at] = proper_divisor(part, meter)?;
            factors.push(part / factors[at]);
        }
    }
    factors[first..].sort_unstable();
    Ok(())
}

fn gcd_with_odd(mut other: u64, mut odd: u64) -> u64 {
    while other != 0 {
        other >>= other.trailing_zeros();
        (odd, other) = (odd.min(other), odd.abs_diff(other));
    }
    odd
}

fn proper_divisor(composite: u64, meter: &Meter) -> Result<u64, Halt> {
    const BATCH: u64 = 64;
    let root = composite.isqrt();
    if root * root == composite {
        return Ok(root);
    }
    let (ring, mut shift) = (Ring::new(composite), 0);
    loop {
        shift += 1;
        let step = |x| ring.minus(ring.times(x, x), shift);
        let (mut anchor, mut walker, mut batches) = (2, 2, 0u64);
        let batch_start = loop {
            meter.spend(BATCH)?;
            if batches.is_power_of_two() {
                anchor = walker;
            }
            let (start, mut product) = (walker, ring.one);
            for _ in 0..BATCH {
                walker = step(walker);
                product = ring.times(product, walker.abs_diff(anchor));
            }
            match gcd_with_odd(product, composite) {
                1 => batches += 1,
                shared if shared < composite => return Ok(shared),
                _ => break start,
            }
        };
        // The batch's gcd was the whole number. Repeating it with a gcd at each step may still give a proper divisor.
        let again = std::iter::successors(Some(step(batch_start)), |&x| Some(step(x))).take(BATCH as usize);
        if let Some(shared) = again.map(|x| gcd_with_odd(x.abs_diff(anchor), composite)).find(|&shared| shared > 1)
            && shared < composite
        {
            return Ok(shared);
        }
    }
}

/// A function's value from the sorted prime factors of its argument; `None` if it is too large.
pub(crate) fn evaluate(table: Sieved, factors: &[u64]) -> Option<i64> {
    let powers = || factors.chunk_by(|a, b| a == b);
    let product = |part: fn(u128, u32) -> u128| {
        powers().map(|run| part(run[0].into(), run.len() as u32)).product::<u128>().try_into().ok()
    };
    match table {
        Sieved::BigOmega => Some(factors.len() as i64),
        Sieved::Omega => Some(powers().count() as i64),
        Sieved::Mobius if powers().count() < factors.len() => Some(0),
        Sieved::Mobius => Some(1 - 2 * (factors.len() as i64 % 2)),
        Sieved::Tau => product(|_, exponent| (exponent + 1).into()),
        Sieved::Totient => product(|prime, exponent| prime.pow(exponent - 1) * (prime - 1)),
        Sieved::Sigma => product(|prime, exponent| (0..exponent).fold(1, |sum, _| sum * prime + 1)),
        Sieved::LeastFactor => Some(if factors.len() > 1 { factors[0] as i64 } else { 0 }),
        Sieved::IsPrime | Sieved::Prime | Sieved::PrimePi => None,
    }
}
