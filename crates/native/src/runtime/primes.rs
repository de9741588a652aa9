//! The built-in functions that `upto-primes` answers. What it declines goes to exact arithmetic.

use upto_limits::Halt;
use upto_number::{Function, Listing};
use upto_primes::{Primes, Sieved};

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
pub(crate) fn apply(primes: &mut Primes, function: Function, n: i128, hurried: bool) -> Result<Option<i64>, Halt> {
    match (table_of(function), u64::try_from(n)) {
        (Some(Sieved::IsPrime | Sieved::PrimePi), _) if n < 0 => Ok(Some(0)),
        (Some(table), Ok(n)) if !hurried || primes.is_quick(table, n) => primes.value(table, n),
        _ if function == Function::NextPrime => n.try_into().map_or(Ok(None), |n| primes.next_prime(n)),
        _ => Ok(None),
    }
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
