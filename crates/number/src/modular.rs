//! Arithmetic modulo a number: powers that can be interrupted, residues of fractions, and the Kronecker symbol.

use dashu_base::{BitTest, RemEuclid, Sign};
use dashu_int::fast_div::ConstDivisor;
use dashu_int::modular::Reduced;
use dashu_int::{IBig, UBig};
use upto_limits::Meter;

use crate::{Fraction, Result, undefined};

/// One primality test of this length takes hours.
const MAX_MODULUS_BITS: usize = 1 << 19;
/// Exponents of up to this many bits go to the library's quicker method, which cannot be interrupted.
const LONGEST_UNPOLLED: usize = 4096;

pub(crate) fn ring_for_powers(modulus: &UBig) -> Result<ConstDivisor> {
    if modulus.bit_len() > MAX_MODULUS_BITS {
        return undefined(crate::MODULUS_TOO_LARGE);
    }
    Ok(ConstDivisor::new(modulus.clone()))
}

/// `base^exponent` by repeated squaring. It only checks the stop flag: the caller counts the steps.
pub(crate) fn power<'r>(base: &Reduced<'r>, exponent: &UBig, meter: &Meter) -> Result<Reduced<'r>> {
    if exponent.bit_len() <= LONGEST_UNPOLLED {
        return Ok(base.pow(exponent));
    }
    let mut result = base.clone();
    for bit in (0..exponent.bit_len() - 1).rev() {
        meter.spend(0)?;
        result = result.sqr();
        if exponent.bit(bit) {
            result *= base;
        }
    }
    Ok(result)
}

/// `None` unless the denominator is coprime to the modulus.
pub(crate) fn residue(fraction: &Fraction, modulus: UBig) -> Option<UBig> {
    if modulus.is_one() {
        return Some(UBig::ZERO);
    }
    let ring = ConstDivisor::new(modulus);
    Some((ring.reduce(fraction.numerator().clone()) * ring.reduce(fraction.denominator().clone()).inv()?).residue())
}

/// `value` as `odd*2^twos`.
pub(crate) fn odd_part(value: UBig) -> (UBig, usize) {
    let twos = value.trailing_zeros().unwrap_or(0);
    (value >> twos, twos)
}

/// The factors -1 and 2 of `bottom` have rules of their own, and the rest is Jacobi's symbol, by reciprocity.
pub(crate) fn kronecker(top: IBig, bottom: IBig, meter: &Meter) -> Result<i8> {
    let (sign_below, bottom) = bottom.into_parts();
    if bottom.is_zero() {
        return Ok((top.is_one() || top == IBig::NEG_ONE).into());
    }
    let ((mut n, twos), eighth) = (odd_part(bottom), (&top).rem_euclid(IBig::from(8)) % 8u8);
    if twos > 0 && eighth % 2 == 0 {
        return Ok(0);
    }
    let mut is_negative =
        (sign_below == Sign::Negative && top.sign() == Sign::Negative) != (twos % 2 == 1 && matches!(eighth, 3 | 5));
    let mut a = top.rem_euclid(IBig::from(n.clone()));
    while !a.is_zero() {
        meter.spend(4 + n.bit_len() as u64 / 64)?;
        let (odd, twos) = odd_part(a);
        is_negative ^= (twos % 2 == 1 && matches!(&n % 8u8, 3 | 5)) != (&odd % 4u8 == 3 && &n % 4u8 == 3);
        (a, n) = (n % &odd, odd);
    }
    Ok(i8::from(n.is_one()) * if is_negative { -1 } else { 1 })
}
