//! Factorisation: trial division, perfect powers, Pollard's rho, elliptic curves and the quadratic sieve.
//!
//! Only the time depends on luck, or on the searches being right. Each divisor that they offer is tried by division and split
//! until it passes as prime, and the factors are multiplied back.

mod curves;
mod dependencies;
mod polynomials;
mod sieve;

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use dashu_int::monty::MontgomeryRepr;
use upto_limits::Meter;

use crate::primality::is_prime;
use crate::{Result, product_cost};

/// Primes in ascending order, each with its exponent.
pub(crate) type Factors = Vec<(UBig, usize)>;

const LEAST_TRIAL: u64 = 1000;
const MOST_TRIAL: u64 = 1 << 20;
/// A least factor is sought by trial this far, if the whole number would be slow to split.
const LONGEST_TRIAL: u64 = 1 << 26;
const QUICKLY_SPLIT_BITS: usize = 160;
const RHO_STEPS: u64 = 1 << 11;

/// The least divisor of `n` in `from..limit`, given that it has no smaller one above 1.
fn trial_divisor(n: &UBig, from: u64, limit: u64, meter: &Meter) -> Result<Option<u64>> {
    let limit = u128::try_from(n).map_or(limit, |n| limit.min((n.isqrt() as u64).saturating_add(1)));
    for trial in (from..limit).filter(|trial| *trial < 4 || matches!(trial % 6, 1 | 5)) {
        meter.spend(1 + n.bit_len() as u64 / 256)?;
        if n % trial == 0 {
            return Ok(Some(trial));
        }
    }
    Ok(None)
}

/// How far trial division costs less than one test for primality.
fn trial_limit(n: &UBig) -> u64 {
    (n.bit_len() as u64).pow(2).div_ceil(4).clamp(LEAST_TRIAL, MOST_TRIAL)
}

/// The factors of `n >= 1`. It stops early, with those found, once an exponent is `enough`.
pub(crate) fn factorise_until(n: &UBig, enough: impl Fn(usize) -> bool, meter: &Meter) -> Result<Factors> {
    let (mut rest, mut factors, mut from) = (n.clone(), Factors::new(), 2);
    // Divisors that have come to light, so that no search is made twice.
    let mut parts: Vec<UBig> = Vec::new();
    while !rest.is_one() {
        let limit = trial_limit(&rest);
        let prime = if let Some(prime) = trial_divisor(&rest, from, limit, meter)? {
            from = prime + 1;
            prime.into()
        } else {
            from = from.max(limit);
            let known = std::iter::from_fn(|| parts.pop()).map(|part| part.gcd(&rest)).find(|part| !part.is_one());
            let mut part = known.unwrap_or_else(|| rest.clone());
            while part >= UBig::from(from * from) && !is_prime(&part, meter)? {
                let divisor = proper_divisor(&part, meter)?;
                let cofactor = part / &divisor;
                parts.push((&divisor).max(&cofactor).clone());
                part = divisor.min(cofactor);
            }
            part
        };
        let exponent = rest.remove(&prime).unwrap_or(0);
        factors.push((prime, exponent));
        if enough(exponent) {
            break;
        }
    }
    let product = factors.iter().fold(rest, |product, (prime, exponent)| product * prime.pow(*exponent));
    assert!(product == *n, "the factors multiply back");
    factors.sort();
    Ok(factors)
}

/// The least prime factor of `n >= 2`, if trial division finds one with little more work than splitting `n` would take.
pub(crate) fn small_least_factor(n: &UBig, meter: &Meter) -> Result<Option<u64>> {
    if n.bit_len() <= QUICKLY_SPLIT_BITS / 2 {
        return trial_divisor(n, 2, LEAST_TRIAL, meter);
    }
    match trial_divisor(n, 2, MOST_TRIAL, meter)? {
        None if n.bit_len() > QUICKLY_SPLIT_BITS && !is_prime(n, meter)? => {
            trial_divisor(n, MOST_TRIAL, LONGEST_TRIAL, meter)
        }
        found => Ok(found),
    }
}

/// The least base of which `n >= 2` is a power, which may be `n`.
pub(crate) fn least_base(n: &UBig, meter: &Meter) -> Result<UBig> {
    // The exponent divides that of any prime, and without a small prime the base is large.
    let small = trial_divisor(n, 2, LEAST_TRIAL, meter)?.and_then(|prime| n.clone().remove(&prime.into()));
    let (mut base, most) = (n.clone(), small.unwrap_or(n.bit_len() / LEAST_TRIAL.ilog2() as usize).max(1));
    for degree in primes_below(most as u64 + 1).into_iter().map(|prime| prime as usize) {
        while small.is_none_or(|exponent| exponent % degree == 0) && degree < base.bit_len() {
            meter.spend(16 * product_cost(base.bit_len() as u64))?;
            let root = base.nth_root(degree);
            if root.pow(degree) != base {
                break;
            }
            base = root;
        }
    }
    Ok(base)
}

/// Whether `n >= 2` is a power of one prime, if trial division shows that.
pub(crate) fn is_power_of_a_small_prime(n: &UBig, meter: &Meter) -> Result<Option<bool>> {
    Ok(trial_divisor(n, 2, trial_limit(n), meter)?.map(|prime| {
        let mut rest = n.clone();
        rest.remove(&prime.into());
        rest.is_one()
    }))
}

fn primes_below(end: u64) -> Vec<u32> {
    let mut is_composite = vec![false; end as usize];
    let mut is_prime = |&candidate: &usize| {
        let is_prime = !is_composite[candidate];
        if is_prime {
            (candidate.saturating_mul(candidate)..end as usize)
                .step_by(candidate)
                .for_each(|at| is_composite[at] = true);
        }
        is_prime
    };
    (2..end as usize).filter(&mut is_prime).map(|prime| prime as u32).collect()
}

/// The common factor of `multiple` and `n`, unless that is 1 or `n`.
fn splitting(multiple: UBig, n: &UBig) -> Option<UBig> {
    Some(multiple.gcd(n)).filter(|divisor| !divisor.is_one() && divisor != n)
}

/// Of a composite with no small prime factor.
fn proper_divisor(n: &UBig, meter: &Meter) -> Result<UBig> {
    if let Some(base) = splitting(least_base(n, meter)?, n) {
        return Ok(base);
    }
    let ring = MontgomeryRepr::new(n.clone());
    for attempt in 0.. {
        let found = if attempt == 0 || n.bit_len() <= 64 {
            by_rho(n, &ring, attempt, meter)?
        } else if sieve::curves_to_try_first(n).is_some_and(|curves| attempt == curves + 1) {
            sieve::divisor(n, meter)?
        } else {
            curves::divisor(n, &ring, attempt, meter)?
        };
        if let Some(divisor) = found {
            return Ok(divisor);
        }
    }
    unreachable!("the attempts have no end")
}

/// Pollard's rho method with Floyd's cycle finding: the iterates of `x^2 + c` repeat modulo a prime `p` after about
/// `sqrt(p)` steps. It gives up early on a number that is longer than a word.
fn by_rho(n: &UBig, ring: &MontgomeryRepr, attempt: u64, meter: &Meter) -> Result<Option<UBig>> {
    // One gcd serves a batch of steps. That may give `n` itself, so every second attempt takes a gcd at each step.
    let batch = if attempt.is_multiple_of(2) { 64 } else { 1 };
    let (constant, steps) = (ring.reduce(attempt + 1), if n.bit_len() > 64 { RHO_STEPS } else { u64::MAX });
    let (mut slow, mut fast) = (ring.reduce(2u8), ring.reduce(2u8));
    for _ in 0..steps / batch {
        meter.spend(4 * batch * product_cost(n.bit_len() as u64))?;
        let mut product = ring.reduce(1u8);
        for _ in 0..batch {
            slow = slow.sqr() + &constant;
            fast = (fast.sqr() + &constant).sqr() + &constant;
            product *= &slow - &fast;
        }
        if !product.residue().gcd(n).is_one() {
            return Ok(splitting(product.residue(), n));
        }
    }
    Ok(None)
}

pub(crate) fn divisors(factors: &[(UBig, usize)], meter: &Meter) -> Result<Vec<UBig>> {
    let count = factors.iter().fold(1u64, |count, (_, e)| count.saturating_mul(*e as u64 + 1));
    let bytes: u64 = factors.iter().map(|(p, e)| (p.bit_len() * e) as u64 / 8).sum();
    meter.memory().lease(count.saturating_mul(96 + bytes))?;
    meter.spend(count.saturating_mul(4))?;
    let mut all = vec![UBig::ONE];
    for (prime, exponent) in factors {
        let known = all.len();
        for index in 0..known * exponent {
            all.push(&all[index] * prime);
        }
    }
    all.sort();
    Ok(all)
}
