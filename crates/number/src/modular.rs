//! Modular powers that can be interrupted, and whose tables stay small.

use dashu_base::BitTest;
use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use dashu_int::modular::Reduced;
use upto_limits::Meter;

use crate::{Result, undefined};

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
