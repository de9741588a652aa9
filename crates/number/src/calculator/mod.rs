//! Applies the built-in functions: their domains, their costs and their plain definitions.

mod arguments;
mod primes;

use std::rc::Rc;

use dashu_base::{Abs, BitTest, DivRem, Sign, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use upto_limits::{Lease, Meter};

use self::arguments::Arguments;
use self::primes::{product_over, totient};
use crate::combinatorics::{binomial, factorial, fib_index, fib_pair, zeckendorf};
use crate::factor::{divisors, least_base};
use crate::prime_counts::PrimeCounts;
use crate::product_cost;
use crate::sequences::Sequences;
use crate::short_divisor;
use crate::surd::exact_root;
use crate::{Assumptions, Failure, Function, Listing, Number, Result, Surd, modular};

const HUGE_BITS: u64 = 1 << 21;
/// Fast multiplication and division take up to about this many times the room of their operands.
const COPIES_AT_WORK: u64 = 10;

/// Exact arithmetic under a [`Meter`], with the little state that it needs.
pub struct Calculator {
    meter: Rc<Meter>,
    counts: PrimeCounts,
    sequences: Sequences,
    assumptions: Assumptions,
}

fn truth(value: bool) -> Number {
    i64::from(value).into()
}

fn gcd(a: IBig, b: IBig) -> UBig {
    if a.is_zero() && b.is_zero() { UBig::ZERO } else { short_divisor::gcd(a.as_sign_words().1, b.as_sign_words().1) }
}

impl Calculator {
    /// A calculator that has assumed nothing yet, and whose work counts against `meter`.
    pub fn new(meter: Rc<Meter>) -> Self {
        Self {
            counts: PrimeCounts::new(meter.memory()),
            sequences: Sequences::new(meter.memory()),
            meter,
            assumptions: Assumptions::NONE,
        }
    }

    pub(crate) fn meter(&self) -> &Meter {
        &self.meter
    }

    /// What the results so far rest on.
    pub fn assumptions(&self) -> Assumptions {
        self.assumptions
    }

    fn charge(&self, function: Function, values: &[Number]) -> Result<()> {
        if values.iter().all(|value| value.small().is_some()) {
            return Ok(());
        }
        let bits = values.iter().map(Number::bits).max().unwrap_or(0);
        let words = bits / 64;
        let steps = if !values.iter().all(Number::is_integer) || matches!(function, Function::Gcd | Function::Divide) {
            40 + words * words
        } else if matches!(function, Function::Add | Function::Subtract) {
            4 + words / 4
        } else {
            4 + product_cost(bits)
        };
        Ok(self.meter.spend(steps)?)
    }

    /// Asks the budget for the result and the scratch space of an operation on huge numbers.
    #[inline]
    fn room_to_work(&self, function: Function, values: &[Number]) -> Result<Option<Lease>> {
        let bits = match (function, values) {
            (Function::Power, [base, exponent]) => {
                base.bits().saturating_sub(1).saturating_mul(exponent.small().map_or(0, i64::unsigned_abs))
            }
            _ if values.iter().all(|value| value.small().is_some()) => return Ok(None),
            _ => values.iter().map(Number::bits).sum(),
        };
        // A result past the limit on numbers is refused as that, and takes no room.
        let is_huge = (HUGE_BITS..=crate::MAX_BITS).contains(&bits);
        Ok(is_huge.then(|| self.meter.memory().lease(bits / 8 * COPIES_AT_WORK)).transpose()?)
    }

    /// The value of a function at as many `values` as it takes. A truth value is given as 0 or 1.
    pub fn apply(&mut self, function: Function, values: &[Number]) -> Result<Number> {
        use Function as F;
        self.charge(function, values)?;
        let _room = self.room_to_work(function, values)?;
        let args = Arguments { name: function.name(), values };
        let first = &values[0];
        let meter = &*self.meter;
        Ok(match function {
            F::Add => first.plus(&values[1])?,
            F::Subtract => first.minus(&values[1])?,
            F::Multiply => first.times(&values[1])?,
            F::Divide => first.over(&values[1])?,
            F::FloorDivide => first.floor_divide(&values[1])?.0,
            F::Remainder => first.floor_divide(&values[1])?.1,
            F::Power => self.power(first, &values[1])?,
            F::Negate => first.negated(),
            F::Min => first.min(&values[1]).clone(),
            F::Max => first.max(&values[1]).clone(),
            F::Xor => (args.integer(0)? ^ args.integer(1)?).into(),
            F::BitAnd => (args.integer(0)? & args.integer(1)?).into(),
            F::BitOr => (args.integer(0)? | args.integer(1)?).into(),
            F::Gcd => gcd(args.integer(0)?, args.integer(1)?).into(),
            F::Lcm => {
                let (a, b) = (args.integer(0)?, args.integer(1)?);
                let shared = gcd(a.clone(), b.clone()).max(UBig::ONE);
                Number::from(a.abs() / shared).times(&b.abs().into())?
            }
            F::Abs if first.signum() < 0 => first.negated(),
            F::Abs => first.clone(),
            F::Sign => first.signum().into(),
            F::Floor => first.floor(),
            F::Ceil => first.negated().floor().negated(),
            F::Numerator => args.rational(0)?.numerator().clone().into(),
            F::Denominator => args.rational(0)?.denominator().clone().into(),
            F::Even => truth(!args.integer(0)?.bit(0)),
            F::Odd => truth(args.integer(0)?.bit(0)),
            F::Sqrt if first.signum() < 0 => return args.refuse(0, "a number that is not negative"),
            F::Sqrt => Surd::root_of(&first.rational().ok_or(Failure::Inexact)?),
            F::Isqrt => args.at_least(0, 0)?.sqrt().into(),
            F::Iroot => {
                let (value, degree) = (args.at_least(0, 0)?, args.at_least(1, 1)?);
                match usize::try_from(degree) {
                    Ok(degree) if degree < value.bit_len() => value.nth_root(degree).into(),
                    _ => value.min(UBig::ONE).into(),
                }
            }
            F::IsSquare => truth(UBig::try_from(args.integer(0)?).is_ok_and(|value| exact_root(&value).is_some())),
            F::Ilog => args.at_least(0, 1)?.ilog(&args.at_least(1, 2)?).into(),
            F::Factorial => factorial(&args.at_least(0, 0)?, meter)?.into(),
            F::Binomial => binomial(args.integer(0)?, args.integer(1)?, meter)?.into(),
            F::PowMod => self.powmod(&args)?,
            F::Popcount => args.at_least(0, 0)?.count_ones().into(),
            F::Fib => fib_pair(&args.integer(0)?, meter)?.0.into(),
            F::Lucas => {
                let (this, next) = fib_pair(&args.integer(0)?, meter)?;
                (next * 2u8 - this).into()
            }
            F::IsFib => match UBig::try_from(args.integer(0)?) {
                Ok(value) => truth(fib_index(&value, meter)?.1 == value),
                Err(_) => truth(false),
            },
            F::FibIndex => fib_index(&args.at_least(0, 0)?, meter)?.0.into(),
            F::IsPrime => match UBig::try_from(args.integer(0)?) {
                Ok(value) => truth(self.is_prime(&value)?),
                Err(_) => truth(false),
            },
            F::NextPrime => {
                let mut candidate = UBig::try_from(args.integer(0)?).unwrap_or_default() + 1u8;
                while !self.is_prime(&candidate)? {
                    candidate += 1u8;
                }
                candidate.into()
            }
            F::Prime => IBig::from(self.counts.nth(&args.at_least(0, 1)?, meter)?).into(),
            F::PrimePi => {
                IBig::from(self.counts.up_to(&UBig::try_from(args.integer(0)?).unwrap_or_default(), meter)?).into()
            }
            F::Valuation => {
                let (fraction, prime) = (args.rational(0)?, args.at_least(1, 2)?);
                match [fraction.numerator().unsigned_abs(), fraction.denominator().clone()]
                    .map(|mut part| part.remove(&prime))
                {
                    [Some(above), Some(below)] => (above as i64 - below as i64).into(),
                    _ => return args.refuse(0, "a number other than 0"),
                }
            }
            F::Totient => totient(&self.factors_of(&args)?).into(),
            F::Sigma => product_over(&self.factors_of(&args)?, |p, e| (p.pow(e + 1) - 1u8) / (p - 1u8)).into(),
            F::Tau => product_over(&self.factors_of(&args)?, |_, e| UBig::from(e + 1)).into(),
            F::Mobius => self.mobius(&args)?.into(),
            F::IsSquarefree => truth(self.mobius(&args)? != 0),
            F::Omega => self.factors_of(&args)?.len().into(),
            F::BigOmega => self.factors_of(&args)?.iter().map(|(_, e)| e).sum::<usize>().into(),
            F::LeastPrimeFactor => self.least_prime_factor(&args.at_least(0, 2)?)?.into(),
            F::GreatestPrimeFactor => self.factorise(&args.at_least(0, 2)?)?.pop().unwrap_or_default().0.into(),
            F::IsPower | F::IsPrimePower => truth(match UBig::try_from(args.integer(0)?) {
                Ok(n) if n > UBig::ONE && function == F::IsPower => least_base(&n, meter)? != n,
                Ok(n) if n > UBig::ONE => self.is_prime_power(&n)?,
                _ => false,
            }),
            F::SigmaOfPowers => self.sum_of_powers_of_divisors(&args)?,
            F::Kronecker => i64::from(modular::kronecker(args.integer(0)?, args.integer(1)?, meter)?).into(),
            F::Order => self.order(&args)?.into(),
            F::Residue => match modular::residue(&*args.rational(0)?, args.at_least(1, 1)?) {
                Some(residue) => residue.into(),
                None => return args.refuse(0, "a number whose denominator is coprime to the modulus"),
            },
            F::Bernoulli => self.sequences.bernoulli(&args.at_least(0, 0)?, meter)?,
            F::PartitionCount => match UBig::try_from(args.integer(0)?) {
                Ok(n) => self.sequences.partition_count(&n, meter)?,
                Err(_) => Number::ZERO,
            },
            F::Cyclotomic => self.cyclotomic(&args.at_least(0, 1)?, &args.integer(1)?.into())?,
        })
    }

    /// The items of a built-in collection. Divisors and primes ascend, and digits start with the most significant.
    pub fn list(&mut self, listing: Listing, values: &[Number]) -> Result<Vec<Number>> {
        let args = Arguments { name: listing.name(), values };
        let items = match listing {
            Listing::Divisors => divisors(&self.factors_of(&args)?, &self.meter)?,
            Listing::PrimeFactors => self.factors_of(&args)?.into_iter().map(|(p, _)| p).collect(),
            Listing::Digits => return self.digits(args.at_least(0, 0)?, &args.at_least(1, 2)?),
            Listing::Zeckendorf => return zeckendorf(args.at_least(0, 0)?, &self.meter),
        };
        Ok(items.into_iter().map(Number::from).collect())
    }

    fn power(&self, base: &Number, exponent: &Number) -> Result<Number> {
        let whole = exponent.integer().ok_or(Failure::Inexact)?;
        let count = exponent.small().map_or(u64::MAX, i64::unsigned_abs);
        let bits = count.saturating_mul(base.bits().saturating_sub(1));
        if bits <= crate::MAX_BITS {
            self.meter.spend(product_cost(bits))?;
        }
        base.power(&whole)
    }

    fn powmod(&self, args: &Arguments) -> Result<Number> {
        let (base, exponent, modulus) = (args.integer(0)?, args.integer(1)?, args.at_least(2, 1)?);
        if modulus.is_one() {
            return Ok(Number::ZERO);
        }
        let ring = modular::ring_for_powers(&modulus)?;
        self.meter.spend((exponent.bit_len() as u64).saturating_mul(product_cost(modulus.bit_len() as u64)))?;
        let mut base = ring.reduce(base);
        if exponent.sign() == Sign::Negative {
            let Some(inverse) = base.inv() else {
                return args.refuse(0, "a base coprime to the modulus, for a negative exponent,");
            };
            base = inverse;
        }
        Ok(modular::power(&base, &exponent.unsigned_abs(), &self.meter)?.residue().into())
    }

    fn digits(&self, mut value: UBig, base: &UBig) -> Result<Vec<Number>> {
        let length = (value.bit_len() / (base.bit_len() - 1) + 1) as u64;
        self.meter.spend(length + product_cost(value.bit_len() as u64))?;
        self.meter.memory().lease(length * 32)?;
        if let (Ok(base), false) = (u32::try_from(base), value.is_zero()) {
            return Ok(value.to_digits(base.into()).into_iter().map(|digit| Number::Small(digit as i64)).collect());
        }
        let mut digits = Vec::new();
        while digits.is_empty() || !value.is_zero() {
            self.meter.spend(value.bit_len() as u64 / 64)?;
            let (rest, digit) = value.div_rem(base);
            digits.push(digit.into());
            value = rest;
        }
        digits.reverse();
        Ok(digits)
    }
}
