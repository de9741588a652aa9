//! The built-in functions against published values and against their definitions.

use std::rc::Rc;

use upto_limits::Meter;
use upto_number::Function::{self, *};
use upto_number::{Calculator, Number};

fn call(function: Function, args: &[i128]) -> String {
    let args: Vec<Number> = args.iter().map(|&value| value.into()).collect();
    match Calculator::new(Rc::new(Meter::unlimited())).apply(function, &args) {
        Ok(value) => value.to_string(),
        Err(failure) => failure.to_string(),
    }
}

#[test]
fn prime_counts_match_a006880_and_a006988() {
    assert_eq!(call(PrimePi, &[1_000_000]), "78498");
    assert_eq!(call(PrimePi, &[10_000_000_000]), "455052511");
    assert_eq!(call(Prime, &[100_000]), "1299709");
    assert_eq!(call(Prime, &[100_000_000]), "2038074743");
}

#[test]
fn primality_agrees_with_trial_division_and_rejects_pseudoprimes() {
    for n in -3..30_000i128 {
        let prime = n > 1 && (2..n).take_while(|d| d * d <= n).all(|d| n % d != 0);
        assert_eq!(call(IsPrime, &[n]) == "1", prime, "{n}");
    }
    // A014233, then the squares of the Wieferich primes.
    for n in [1373653, 25326001, 3215031751, 341550071728321, 3825123056546413051, 1093 * 1093, 3511 * 3511] {
        assert_eq!(call(IsPrime, &[n]), "0", "{n}");
    }
    assert_eq!(call(IsPrime, &[3317044064679887385961981]), "0");
}

#[test]
fn large_prime_factors_are_counted_with_their_exponents() {
    assert_eq!(call(Tau, &[1009 * 1009 * 1009 * 1013 * 1013 * 1_000_003]), "24");
    assert_eq!(call(BigOmega, &[997 * 997]), "2");
}

#[test]
fn negative_arguments_follow_the_recurrences() {
    let fibs: Vec<_> = (-6..=0).map(|n| call(Fib, &[n])).collect();
    assert_eq!(fibs, ["-8", "5", "-3", "2", "-1", "1", "0"]);
    assert_eq!(call(Lucas, &[-3]), "-4");
    assert_eq!(call(Binomial, &[-3, 3]), "-10");
}

#[test]
fn unrelated_roots_compare_exactly_but_have_no_exact_sum() {
    let mut calculator = Calculator::new(Rc::new(Meter::unlimited()));
    let mut surd = |a: i64, b: i64, d: i64| {
        let root = calculator.apply(Sqrt, &[d.into()]).unwrap();
        (root.times(&b.into()).unwrap().plus(&a.into()).unwrap(), a as f64 + b as f64 * (d as f64).sqrt())
    };
    let all: Vec<_> = (0..100)
        .map(|i| surd(i % 5 - 2, [-2, -1, 1, 3][i as usize / 5 % 4], [2, 3, 5, 7, 17 * 17 * 2][i as usize / 20]))
        .collect();
    for (left, near_left) in &all {
        for (right, near_right) in &all {
            assert_eq!(left.compare(right), near_left.total_cmp(near_right), "{left} against {right}");
        }
    }
    assert_eq!(all[0].0.plus(&all[20].0), Err(upto_number::Failure::Inexact));
}

#[test]
fn huge_results_are_refused() {
    assert!(call(Power, &[10, 10_000_000_000]).contains("limit"));
    assert!(call(Factorial, &[1_000_000_000_000]).contains("limit"));
    assert!(call(Fib, &[1 << 70]).contains("limit"));
}
