//! Published values, and agreement with the plain calculator however the arguments arrive.

use std::rc::Rc;

use upto_limits::{Halt, Memory, Meter};
use upto_number::{Calculator, Function, Listing, Number};
use upto_primes::{Primes, Sieved};

const FACTORED: [(Sieved, Function); 7] = [
    (Sieved::IsPrime, Function::IsPrime),
    (Sieved::Omega, Function::Omega),
    (Sieved::BigOmega, Function::BigOmega),
    (Sieved::Mobius, Function::Mobius),
    (Sieved::Tau, Function::Tau),
    (Sieved::Totient, Function::Totient),
    (Sieved::Sigma, Function::Sigma),
];

fn fresh() -> Primes {
    Primes::new(Rc::new(Meter::unlimited()))
}

fn value(primes: &mut Primes, table: Sieved, n: u64) -> i64 {
    primes.value(table, n).unwrap().unwrap()
}

struct Pair(Primes, Calculator);

impl Pair {
    fn new() -> Self {
        Self(fresh(), Calculator::new(Rc::new(Meter::unlimited())))
    }

    fn plain(&mut self, function: Function, n: u64) -> Option<i64> {
        self.1.apply(function, &[(n as i64).into()]).ok().and_then(|number| number.small())
    }

    fn compare(&mut self, table: Sieved, function: Function, n: u64) {
        assert_eq!(self.0.value(table, n).unwrap(), self.plain(function, n), "{table:?}({n})");
    }

    fn compare_all(&mut self, n: u64) {
        FACTORED.into_iter().for_each(|(table, function)| self.compare(table, function, n));
        assert_eq!(self.0.next_prime(n as i64).unwrap(), self.plain(Function::NextPrime, n), "{n}");
        let (n, mut items) = (n.max(1) as i64, Vec::new());
        let mut plain = |listing| -> Vec<i64> {
            self.1.list(listing, &[n.into()]).unwrap().iter().filter_map(Number::small).collect()
        };
        self.0.prime_factors(n, &mut items).unwrap();
        assert_eq!(items, plain(Listing::PrimeFactors));
        self.0.divisors(n, &mut items).unwrap();
        assert_eq!(items, plain(Listing::Divisors));
    }
}

/// OEIS A006880 and A006988.
#[test]
fn counts_at_powers_of_ten() {
    let counts = [4, 25, 168, 1229, 9592, 78498, 664579, 5761455, 50847534, 455052511, 4118054813];
    let nth = [29, 541, 7919, 104729, 1299709, 15485863, 179424673, 2038074743, 22801763489];
    for (table, values) in [(Sieved::PrimePi, &counts[..]), (Sieved::Prime, &nth[..])] {
        let mut primes = fresh();
        for (&expected, exponent) in values.iter().zip(1..) {
            assert_eq!(value(&mut primes, table, 10u64.pow(exponent)), expected);
        }
    }
}

/// OEIS A084237, A090410, A064018, A057494 and A072692.
#[test]
fn sums_to_a_million() {
    let mut primes = fresh();
    let mut sum =
        |table, term: fn(i64) -> i64| (1..=1_000_000).map(|n| term(value(&mut primes, table, n))).sum::<i64>();
    assert_eq!(sum(Sieved::IsPrime, |bit| bit), 78498);
    assert_eq!(sum(Sieved::Mobius, |sign| sign), 212);
    assert_eq!(sum(Sieved::BigOmega, |count| 1 - 2 * (count % 2)), -530);
    assert_eq!(sum(Sieved::Totient, |term| term), 303_963_552_392);
    assert_eq!(sum(Sieved::Tau, |term| term), 13_970_034);
    assert_eq!(sum(Sieved::Sigma, |term| term), 822_468_118_437);
}

#[test]
fn pseudoprimes_are_composite() {
    // OEIS A014233, the least that passes 2, 7 and 61, and some Carmichael numbers.
    let strong = [2047, 1373653, 25326001, 3215031751, 2152302898747, 3474749660383, 341550071728321];
    let others = [3825123056546413051, 4759123141, 561, 41041, 825265, 321197185, 9746347772161, 1093 * 1093];
    let mut pair = Pair::new();
    for n in strong.into_iter().chain(others) {
        assert_eq!(value(&mut pair.0, Sieved::IsPrime, n), 0, "{n}");
        pair.compare_all(n);
    }
    for prime in [(1 << 31) - 1, (1 << 61) - 1, (1 << 63) - 25, u64::MAX - 58] {
        assert_eq!(value(&mut pair.0, Sieved::IsPrime, prime), 1, "{prime}");
    }
    assert_eq!(pair.0.next_prime(i64::MAX - 24), Ok(None));
}

#[test]
fn pages_agree_at_their_edges() {
    for edge in [0, 1 << 18, 1 << 32, 3u64.pow(20), 1_000_003u64.pow(2), 304_250_263_527_210, 1 << 49] {
        let mut pair = Pair::new();
        let (near, times) = if edge < 1 << 41 { (150, 10_000) } else { (4, 600_000) };
        let around = edge.saturating_sub(near)..edge + near;
        for n in [around.start.max(1), around.end] {
            for (table, _) in FACTORED.into_iter().chain([(Sieved::LeastFactor, Function::Min)]) {
                (0..times).for_each(|_| _ = value(&mut pair.0, table, n));
            }
        }
        around.for_each(|n| pair.compare_all(n));
    }
}

#[test]
fn scattered_arguments_agree() {
    let (mut pair, mut random) = (Pair::new(), fastrand::Rng::with_seed(1));
    (0..600).for_each(|_| pair.compare_all(random.u64(..) >> random.u32(1..64)));
    [1031u64.pow(3), 1031u64.pow(5), 1031 * 1033, 2_147_483_647 * 2_147_483_629, i64::MAX as u64]
        .into_iter()
        .for_each(|n| pair.compare_all(n));
}

#[test]
fn counts_agree_in_streams_that_jump_and_turn() {
    let (mut pair, mut random) = (Pair::new(), fastrand::Rng::with_seed(2));
    for turn in 0..40 {
        let (start, step) = if turn == 39 { (0, 1) } else { (random.u64(..16_000_000), random.i64(-300..300)) };
        for n in (0..500).map(|at| start.saturating_add_signed(at * step)) {
            pair.compare(Sieved::PrimePi, Function::PrimePi, n);
            pair.compare(Sieved::Prime, Function::Prime, n / 16);
            pair.compare(Sieved::IsPrime, Function::IsPrime, 2 * n + 1);
        }
    }
}

#[test]
fn a_far_sweep_counts_once() {
    let meter = Rc::new(Meter::unlimited().with_steps(20_000_000));
    let (mut primes, mut count) = (Primes::new(meter), 455_052_511);
    for n in 10_000_000_001..10_000_300_000 {
        if value(&mut primes, Sieved::IsPrime, n) == 1 {
            count += 1;
            assert_eq!(value(&mut primes, Sieved::Prime, count as u64), n as i64);
        }
        assert_eq!(value(&mut primes, Sieved::PrimePi, n), count);
    }
}

#[test]
fn limits_are_kept() {
    let mut starved = Primes::new(Rc::new(Meter::new(Default::default(), Memory::new(1000))));
    assert_eq!((1..=100_000).map(|n| value(&mut starved, Sieved::Mobius, n)).sum::<i64>(), -48);
    assert!(matches!(starved.value(Sieved::PrimePi, 1 << 40), Err(Halt::OutOfMemory { .. })));
    let mut hurried = Primes::new(Rc::new(Meter::unlimited().with_steps(1000)));
    assert!(!hurried.is_quick(Sieved::PrimePi, 1 << 40));
    assert_eq!(hurried.value(Sieved::PrimePi, 1 << 40), Err(Halt::OutOfSteps));
}
