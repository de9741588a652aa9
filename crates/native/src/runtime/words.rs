//! The built-in functions on machine words. What has no fast form here goes to exact arithmetic,
//! which also knows each function's domain.

use upto_number::{Function, Listing};

pub(crate) enum Answer<T> {
    Value(T),
    Overflow,
    /// Ask exact arithmetic.
    Unknown,
}

const fn recurrence<const N: usize>(first: i64, second: i64) -> [i64; N] {
    let mut terms = [first; N];
    terms[1] = second;
    let mut index = 2;
    while index < N {
        terms[index] = terms[index - 1] + terms[index - 2];
        index += 1;
    }
    terms
}

pub(crate) const FIBONACCI: [i64; 93] = recurrence(0, 1);
pub(crate) const LUCAS: [i64; 91] = recurrence(2, 1);

/// Stein's binary algorithm.
pub(super) fn gcd(a: u64, b: u64) -> u64 {
    let (small, large) = (a.min(b), a.max(b));
    if small == 0 {
        return large;
    }
    // One division first, since Stein's method is slow on operands of unlike length.
    let (mut a, mut b) = (small, large % small);
    if b == 0 {
        return a;
    }
    let twos = (a | b).trailing_zeros();
    a >>= a.trailing_zeros();
    b >>= b.trailing_zeros();
    while a != b {
        let difference = a.abs_diff(b);
        (a, b) = (a.min(b), difference >> difference.trailing_zeros());
    }
    a << twos
}

fn isqrt(value: u64) -> u64 {
    // The floating-point root is only a first guess, which the loops correct.
    let mut root = (value as f64).sqrt() as u64;
    while root * root > value {
        root -= 1;
    }
    while (root + 1) * (root + 1) <= value {
        root += 1;
    }
    root
}

/// The greatest `i` with `fib(i) <= value`. The search starts below it, at about `1.44*log2(value)`.
fn fib_index(value: i64) -> usize {
    let mut index = (63 - (value | 1).leading_zeros() as usize) * 144 / 100;
    while FIBONACCI.get(index + 1).is_some_and(|&next| next <= value) {
        index += 1;
    }
    index
}

fn binomial(n: i64, k: i64) -> Option<i64> {
    (0..k.min(n - k)).try_fold(1i64, |product, step| match product.checked_mul(n - step) {
        Some(product) => Some(product / (step + 1)),
        None => (i128::from(product) * i128::from(n - step) / i128::from(step + 1)).try_into().ok(),
    })
}

pub(super) fn powmod(base: i64, mut exponent: i64, modulus: i64) -> i64 {
    let (mut square, mut result, modulus) = (base.rem_euclid(modulus) as u64, (1 % modulus) as u64, modulus as u64);
    let times = |a: u64, b: u64| match a.checked_mul(b) {
        Some(product) => product % modulus,
        None => (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64,
    };
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = times(result, square);
        }
        (square, exponent) = (times(square, square), exponent >> 1);
    }
    result as i64
}

/// Jacobi's symbol, for odd `n > 0`.
fn jacobi(a: i64, n: i64) -> i64 {
    let (mut a, mut n, mut is_negative) = (a.rem_euclid(n), n, false);
    while a != 0 {
        let (odd, twos) = (a >> a.trailing_zeros(), a.trailing_zeros());
        is_negative ^= (twos % 2 == 1 && matches!(n % 8, 3 | 5)) != (odd % 4 == 3 && n % 4 == 3);
        (a, n) = (n % odd, odd);
    }
    i64::from(n == 1) * if is_negative { -1 } else { 1 }
}

fn checked<T>(value: Option<T>) -> Answer<T> {
    value.map_or(Answer::Overflow, Answer::Value)
}

#[inline]
pub(crate) fn narrow(function: Function, a: i64, b: i64, c: i64) -> Answer<i64> {
    use Function as F;
    Answer::Value(match function {
        F::Gcd => return checked(gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok()),
        F::Lcm if a > 0 && b > 0 => return checked((a / gcd(a as u64, b as u64) as i64).checked_mul(b)),
        F::Power if b >= 0 && a.unsigned_abs() > 1 => return checked(b.try_into().ok().and_then(|b| a.checked_pow(b))),
        F::FloorDivide if b > 0 => a.div_euclid(b),
        F::Isqrt if a >= 0 => isqrt(a as u64) as i64,
        F::IsSquare => (a >= 0 && isqrt(a as u64).pow(2) == a as u64).into(),
        F::Ilog if a >= 1 && b == 2 => a.ilog2().into(),
        F::Ilog if a >= 1 && b > 2 => a.ilog(b).into(),
        F::Factorial if a >= 0 => return checked((1..=a).try_fold(1i64, i64::checked_mul)),
        F::Binomial if b < 0 || (0 <= a && a < b) => 0,
        F::Binomial if a >= 0 => return checked(binomial(a, b)),
        F::PowMod if b >= 0 && c >= 1 => powmod(a, b, c),
        F::Kronecker if b > 0 && b % 2 == 1 => jacobi(a, b),
        F::Residue if b > 0 => a.rem_euclid(b),
        F::Popcount if a >= 0 => a.count_ones().into(),
        F::Fib if (0..FIBONACCI.len() as i64).contains(&a) => FIBONACCI[a as usize],
        F::FibIndex if a >= 0 => fib_index(a) as i64,
        F::IsFib => (a >= 0 && FIBONACCI[fib_index(a)] == a).into(),
        F::Valuation if a != 0 && b == 2 => a.trailing_zeros().into(),
        F::Valuation if a != 0 && b > 2 => {
            std::iter::successors(Some(a), |rest| (rest % b == 0).then(|| rest / b)).count() as i64 - 1
        }
        _ => return Answer::Unknown,
    })
}

pub(crate) fn wide(function: Function, args: [i128; 3]) -> Answer<i128> {
    let [a, b, _] = args;
    if function == Function::Multiply {
        return checked(a.checked_mul(b));
    }
    if let [Ok(a), Ok(b), Ok(c)] = args.map(i64::try_from)
        && let Answer::Value(value) = narrow(function, a, b, c)
    {
        return Answer::Value(value.into());
    }
    match function {
        Function::FloorDivide if b > 0 => Answer::Value(a.div_euclid(b)),
        Function::Power if b >= 0 && a.unsigned_abs() > 1 => checked(b.try_into().ok().and_then(|b| a.checked_pow(b))),
        Function::Isqrt if a >= 0 => Answer::Value(a.isqrt()),
        // Exact arithmetic would work out a huge result only for it to be thrown away.
        Function::Factorial | Function::Fib | Function::Lucas if a > 200 => Answer::Overflow,
        Function::Binomial if b.min(a.saturating_sub(b)) > 128 => Answer::Overflow,
        _ => Answer::Unknown,
    }
}

/// Appends the items of a built-in collection; `None` if it has no fast form here.
pub(crate) fn list(listing: Listing, [value, base]: [i128; 2], items: &mut Vec<i64>) -> Option<()> {
    let mut value = i64::try_from(value).ok().filter(|&value| value >= 0)?;
    match listing {
        Listing::Digits => {
            let base = i64::try_from(base).ok().filter(|&base| base >= 2)?;
            while items.is_empty() || value > 0 {
                let rest = if base == 10 { value / 10 } else { value / base };
                items.push(value - rest * base);
                value = rest;
            }
            items.reverse();
        }
        Listing::Zeckendorf => {
            for &weight in FIBONACCI[2..=fib_index(value).max(2)].iter().rev() {
                items.push((weight <= value).into());
                value -= weight * i64::from(weight <= value);
            }
        }
        Listing::Divisors | Listing::PrimeFactors => return None,
    }
    Some(())
}
