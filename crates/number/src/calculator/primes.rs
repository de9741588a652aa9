//! The built-in functions that rest on primality or on a factorisation.

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;

use super::Calculator;
use super::arguments::Arguments;
use crate::factor::{Factors, factorise_until, is_power_of_a_small_prime, least_base, small_least_factor};
use crate::{Assumptions, Function, Number, Result, modular, primality, product_cost};

/// A multiplicative function, from its value at each prime power.
pub(super) fn product_over(factors: &Factors, at_prime_power: fn(&UBig, usize) -> UBig) -> UBig {
    factors.iter().map(|(prime, exponent)| at_prime_power(prime, *exponent)).product()
}

pub(super) fn totient(factors: &Factors) -> UBig {
    product_over(factors, |p, e| p.pow(e - 1) * (p - 1u8))
}

impl Calculator {
    /// Records that a number above 2^64 is taken to be prime because it passed the Baillie-PSW test.
    fn take_for_prime(&mut self, value: &UBig) {
        if value.bit_len() > 64 {
            self.assumptions |= Assumptions::PROBABLE_PRIMES;
        }
    }

    pub(super) fn is_prime(&mut self, value: &UBig) -> Result<bool> {
        let prime = primality::is_prime(value, &self.meter)?;
        if prime {
            self.take_for_prime(value);
        }
        Ok(prime)
    }

    fn factorise_until(&mut self, n: &UBig, enough: fn(usize) -> bool) -> Result<Factors> {
        let factors = factorise_until(n, enough, &self.meter)?;
        factors.iter().for_each(|(prime, _)| self.take_for_prime(prime));
        Ok(factors)
    }

    pub(super) fn factorise(&mut self, n: &UBig) -> Result<Factors> {
        self.factorise_until(n, |_| false)
    }

    /// The primes of the first argument, with their exponents.
    pub(super) fn factors_of(&mut self, args: &Arguments) -> Result<Factors> {
        self.factorise(&args.at_least(0, 1)?)
    }

    pub(super) fn mobius(&mut self, args: &Arguments) -> Result<i64> {
        let factors = self.factorise_until(&args.at_least(0, 1)?, |exponent| exponent > 1)?;
        Ok(factors.iter().map(|(_, exponent)| if *exponent == 1 { -1 } else { 0 }).product())
    }

    pub(super) fn least_prime_factor(&mut self, n: &UBig) -> Result<UBig> {
        match small_least_factor(n, &self.meter)? {
            Some(prime) => Ok(prime.into()),
            None => Ok(self.factorise(n)?.swap_remove(0).0),
        }
    }

    pub(super) fn is_prime_power(&mut self, n: &UBig) -> Result<bool> {
        match is_power_of_a_small_prime(n, &self.meter)? {
            Some(answer) => Ok(answer),
            None => self.is_prime(&least_base(n, &self.meter)?),
        }
    }

    /// `sigma(n, k)`: the product of `(p^(k*(e + 1)) - 1)/(p^k - 1)`.
    pub(super) fn sum_of_powers_of_divisors(&mut self, args: &Arguments) -> Result<Number> {
        let (n, k) = (args.at_least(0, 1)?, Number::from(args.integer(1)?));
        let mut product = Number::ONE;
        for (prime, exponent) in self.factorise(&n)? {
            let (ratio, terms) = (self.apply(Function::Power, &[prime.into(), k.clone()])?, Number::from(exponent + 1));
            let sum = match ratio {
                Number::Small(1) => terms,
                _ if exponent == 1 => ratio.plus(&Number::ONE)?,
                _ => self
                    .apply(Function::Power, &[ratio.clone(), terms])?
                    .minus(&Number::ONE)?
                    .over(&ratio.minus(&Number::ONE)?)?,
            };
            product = self.apply(Function::Multiply, &[product, sum])?;
        }
        Ok(product)
    }

    /// The order divides the totient, so primes are taken out of that for as long as the power stays 1.
    pub(super) fn order(&mut self, args: &Arguments) -> Result<UBig> {
        let (base, modulus) = (args.integer(0)?, args.at_least(1, 1)?);
        if modulus.is_one() {
            return Ok(UBig::ONE);
        }
        if !(&base).gcd(&modulus).is_one() {
            return args.refuse(0, "a number coprime to the modulus");
        }
        let (ring, mut order) = (modular::ring_for_powers(&modulus)?, totient(&self.factorise(&modulus)?));
        let (base, bits) = (ring.reduce(base), modulus.bit_len() as u64);
        for (prime, exponent) in self.factorise(&order)? {
            for _ in 0..exponent {
                self.meter.spend(bits * product_cost(bits))?;
                if modular::power(&base, &(&order / &prime), &self.meter)? != ring.reduce(1u8) {
                    break;
                }
                order /= &prime;
            }
        }
        Ok(order)
    }

    /// The product of `(x^(k/d) - 1)^mobius(d)`. At 0, 1 and -1, where some of those are 0, the values are classical.
    pub(super) fn cyclotomic(&mut self, k: &UBig, x: &Number) -> Result<Number> {
        match (u8::try_from(k), x) {
            (Ok(1), _) => return x.minus(&Number::ONE),
            (Ok(2), _) => return x.plus(&Number::ONE),
            (_, Number::Small(-1)) if !k.bit(0) => return self.cyclotomic(&(k >> 1), &Number::ONE),
            (_, Number::Small(1)) if self.is_prime_power(k)? => return Ok(least_base(k, &self.meter)?.into()),
            (_, Number::Small(-1..=1)) => return Ok(Number::ONE),
            _ => {}
        }
        let mut parts =
            [self.apply(Function::Power, &[x.clone(), k.clone().into()])?.minus(&Number::ONE)?, Number::ONE];
        let mut exponents = vec![(k.clone(), 0)];
        for (prime, _) in self.factorise(k)? {
            for (exponent, side) in exponents.clone().into_iter().map(|(exponent, side)| (exponent / &prime, 1 - side))
            {
                let factor = self.apply(Function::Power, &[x.clone(), exponent.clone().into()])?.minus(&Number::ONE)?;
                parts[side] = self.apply(Function::Multiply, &[parts[side].clone(), factor])?;
                exponents.push((exponent, side));
            }
        }
        self.apply(Function::FloorDivide, &parts)
    }
}
