//! The Baillie-PSW test: a strong test to base 2, then a strong Lucas test with Selfridge's
//! parameters. No composite below 2^64 passes both (Feitsma, Gilchrist), and none is known above.

use dashu_base::BitTest;
use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use upto_limits::Meter;

use crate::Result;
use crate::modular::{kronecker, odd_part, power, ring_for_powers};
use crate::product_cost;
use crate::surd::exact_root;

const SMALL_PRIMES: [u8; 15] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47];

pub(crate) fn is_prime(n: &UBig, meter: &Meter) -> Result<bool> {
    meter.spend(4 + n.bit_len() as u64 / 64)?;
    if let Some(&divisor) = SMALL_PRIMES.iter().find(|&&prime| n % prime == 0) {
        return Ok(*n == UBig::from(divisor));
    }
    if *n < UBig::from(53u16 * 53) {
        return Ok(!n.is_one());
    }
    let ring = ring_for_powers(n)?;
    let bits = n.bit_len() as u64;
    meter.spend(bits.saturating_mul(product_cost(bits)))?;
    Ok(passes_base_two(n, &ring, meter)? && exact_root(n).is_none() && passes_lucas(n, &ring, meter)?)
}

fn passes_base_two(n: &UBig, ring: &ConstDivisor, meter: &Meter) -> Result<bool> {
    let (odd, twos) = odd_part(n - 1u8);
    let (one, minus_one) = (ring.reduce(1u8), ring.reduce(-1i8));
    let mut x = power(&ring.reduce(2u8), &odd, meter)?;
    if x == one {
        return Ok(true);
    }
    for _ in 0..twos {
        if x == minus_one {
            return Ok(true);
        }
        meter.spend(0)?;
        x = x.sqr();
    }
    Ok(false)
}

fn passes_lucas(n: &UBig, ring: &ConstDivisor, meter: &Meter) -> Result<bool> {
    let mut d: i64 = 5;
    loop {
        match kronecker(d.into(), n.clone().into(), meter)? {
            -1 => break,
            0 => return Ok(*n == UBig::from(d.unsigned_abs())),
            _ => d = -d - 2 * d.signum(),
        }
    }
    let (odd, twos) = odd_part(n + 1u8);
    let (d, q, half) = (ring.reduce(d), ring.reduce((1 - d) / 4), ring.reduce((n + 1u8) >> 1));
    let (mut u, mut v, mut q_power) = (ring.reduce(1u8), ring.reduce(1u8), q.clone());
    let step = 4 * product_cost(n.bit_len() as u64);
    for bit in (0..odd.bit_len() - 1).rev() {
        meter.spend(step)?;
        u *= &v;
        v = v.sqr() - &q_power - &q_power;
        q_power = q_power.sqr();
        if odd.bit(bit) {
            (u, v) = ((&u + &v) * &half, (&d * &u + &v) * &half);
            q_power *= &q;
        }
    }
    let zero = ring.reduce(0u8);
    for _ in 0..twos {
        meter.spend(step)?;
        if u == zero || v == zero {
            return Ok(true);
        }
        v = v.sqr() - &q_power - &q_power;
        q_power = q_power.sqr();
    }
    Ok(false)
}
