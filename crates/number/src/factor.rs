//! Factorisation by trial division, then Pollard's rho method with Floyd's cycle finding.
//!
//! The iterates of `x^2 + c` repeat modulo a prime factor `p` after about `sqrt(p)` steps, and a gcd with `n` then
//! shows a divisor. Only the time depends on luck: each divisor is a gcd or an exact root, and is split until it passes
//! as prime.

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use upto_limits::Meter;

use crate::Result;
use crate::primality::is_prime;
use crate::product_cost;
use crate::surd::exact_root;

const TRIAL_LIMIT: u32 = 1000;

/// The primes of `n >= 1` in ascending order, each with its exponent.
pub(crate) fn factorise(n: &UBig, meter: &Meter) -> Result<Vec<(UBig, usize)>> {
    let mut rest = n.clone();
    let mut factors = Vec::new();
    for trial in (2..TRIAL_LIMIT).filter(|trial| *trial == 2 || trial % 2 == 1) {
        if UBig::from(trial * trial) > rest {
            break;
        }
        meter.spend(1 + rest.bit_len() as u64 / 256)?;
        if &rest % trial == 0 {
            factors.push((trial.into(), rest.remove(&trial.into()).unwrap_or(0)));
        }
    }
    while !rest.is_one() {
        let mut part = rest.clone();
        while part >= UBig::from(TRIAL_LIMIT * TRIAL_LIMIT) && !is_prime(&part, meter)? {
            part = proper_divisor(&part, meter)?;
        }
        let exponent = rest.remove(&part).unwrap_or(0);
        factors.push((part, exponent));
    }
    factors.sort();
    Ok(factors)
}

fn proper_divisor(n: &UBig, meter: &Meter) -> Result<UBig> {
    if let Some(root) = exact_root(n) {
        return Ok(root);
    }
    let ring = ConstDivisor::new(n.clone());
    let mut shift = 0u64;
    loop {
        shift += 1;
        // One gcd serves a batch of steps. That may give `n` itself, so every second try takes a gcd at each step.
        let batch = if shift % 2 == 1 { 64 } else { 1 };
        let constant = ring.reduce(shift);
        let (mut slow, mut fast) = (ring.reduce(2u8), ring.reduce(2u8));
        let mut divisor = UBig::ONE;
        while divisor.is_one() {
            meter.spend(4 * batch * product_cost(n.bit_len() as u64))?;
            let mut product = ring.reduce(1u8);
            for _ in 0..batch {
                slow = slow.sqr() + &constant;
                fast = (fast.sqr() + &constant).sqr() + &constant;
                product *= &slow - &fast;
            }
            divisor = product.residue().gcd(n);
        }
        if divisor != *n {
            return Ok(divisor);
        }
    }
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
