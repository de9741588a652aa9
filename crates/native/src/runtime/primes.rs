//! The built-in functions that `upto-primes` answers. What it declines goes to exact arithmetic.

use upto_limits::Halt;
use upto_number::{Function, Listing};
use upto_primes::{Primes, Sieved};

use super::words::{gcd, powmod};

pub(crate) fn table_of(function: Function) -> Option<Sieved> {
    Some(match function {
        Function::IsPrime => Sieved::IsPrime,
        Function::Prime => Sieved::Prime,
        Function::PrimePi => Sieved::PrimePi,
        Function::Omega => Sieved::Omega,
        Function::BigOmega => Sieved::BigOmega,
        Function::Mobius => Sieved::Mobius,
        Function::Tau => Sieved::Tau,
        Function::Totient => Sieved::Totient,
        Function::Sigma => Sieved::Sigma,
        _ => return None,
    })
}

/// `None` if there is no answer here. With `hurried`, a table that would be slow to give one is not asked.
pub(crate) fn apply(
    primes: &mut Primes,
    function: Function,
    [n, other, _]: [i128; 3],
    hurried: bool,
) -> Result<Option<i64>, Halt> {
    match (table_of(function), u64::try_from(n)) {
        (Some(Sieved::IsPrime | Sieved::PrimePi), _) if n < 0 => Ok(Some(0)),
        (Some(table), Ok(n)) if !hurried || primes.is_quick(table, n) => primes.value(table, n),
        _ if function == Function::NextPrime => n.try_into().map_or(Ok(None), |n| primes.next_prime(n)),
        (None, _) if !hurried && let (Ok(n), Ok(other)) = (n.try_into(), other.try_into()) => {
            by_factors(primes, function, n, other)
        }
        _ => Ok(None),
    }
}

fn by_factors(primes: &mut Primes, function: Function, n: i64, other: i64) -> Result<Option<i64>, Halt> {
    use Function as F;
    let runs = |factors| <[u64]>::chunk_by(factors, |a, b| a == b);
    Ok(match function {
        F::LeastPrimeFactor if n > 1 => primes.factors(n)?.first().map(|&prime| prime as i64),
        F::GreatestPrimeFactor if n > 1 => primes.factors(n)?.last().map(|&prime| prime as i64),
        F::IsPrimePower if n > 1 => Some((runs(primes.factors(n)?).count() == 1).into()),
        F::IsPower if n > 1 => {
            Some((runs(primes.factors(n)?).fold(0, |shared, run| gcd(shared, run.len() as u64)) > 1).into())
        }
        F::SigmaOfPowers
            if n > 0
                && let Ok(power) = u32::try_from(other) =>
        {
            runs(primes.factors(n)?).try_fold(1i64, |product, run| {
                let ratio = (run[0] as i64).checked_pow(power)?;
                product.checked_mul(run.iter().try_fold(1i64, |sum, _| sum.checked_mul(ratio)?.checked_add(1))?)
            })
        }
        F::Order if other > 1 && gcd(n.unsigned_abs(), other as u64) == 1 => {
            let Some(totient) = primes.value(Sieved::Totient, other as u64)? else { return Ok(None) };
            let lowered = |order: i64, &prime: &u64| {
                Some(order / prime as i64).filter(|&less| powmod(n, less, other) == 1).unwrap_or(order)
            };
            Some(primes.factors(totient)?.iter().fold(totient, lowered))
        }
        _ => None,
    })
}

/// Fills `items`, or gives `None` if the collection has no fast form here.
pub(crate) fn list(primes: &mut Primes, listing: Listing, n: i128, items: &mut Vec<i64>) -> Option<Result<(), Halt>> {
    let n = i64::try_from(n).ok().filter(|&n| n > 0)?;
    match listing {
        Listing::Divisors => Some(primes.divisors(n, items)),
        Listing::PrimeFactors => Some(primes.prime_factors(n, items)),
        Listing::Digits | Listing::Zeckendorf => None,
    }
}
