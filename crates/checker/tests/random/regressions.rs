//! Specs on which a fast path once went wrong.

use super::*;

fn first_failure(text: &str) -> Option<String> {
    let report = Spec::parse(text).unwrap().check(&Options::default()).unwrap();
    report.claims[0].counterexample.as_ref().map(|found| found.point["n"].clone())
}

#[test]
fn a_product_of_wide_denominators_stays_positive() {
    // 54321^5/8/76320 is about 7.7*10^17.
    let text = "[claim.c]\nfor = 'n in 1..100000'\nholds = 'n != 54321 or floor(n^5/tau(n)/sigma(n)) < 100'";
    assert_eq!(first_failure(text).unwrap(), "54321");
}

#[test]
fn a_denominator_that_is_sure_to_overflow_is_left_to_exact_arithmetic() {
    let text = "[claim.c]\nfor = 'n in 1..9'\nholds = 'n != 7 or 0/2^40/2^40/(2^62 + 1)*(1/3) + 1/5 > 1'";
    assert_eq!(first_failure(text).unwrap(), "7");
    let text = "[claim.c]\nfor = 'n in 1..9'\nholds = 'n != 7 or (n/2^40/2^40/(2^62 + 1) + 1/3)*0 > 1'";
    assert_eq!(first_failure(text).unwrap(), "7");
}

#[test]
fn filling_ahead_never_waits_for_a_costly_term() {
    // A007097: 1, 2, 3, 5, 11, 31, 127.
    let text = "define = 'a(0) = 1 a(n) = prime(a(n - 1))'\n[claim.c]\nfor = 'n >= 1'\nholds = 'a(n) < 100'";
    assert_eq!(first_failure(text).unwrap(), "6");
}

#[test]
fn a_size_that_starts_again_lists_each_failure_once() {
    let text = "define = 'f(0) = 0 f(n) = f(n - 1) + 1'\n\
        [claim.c]\nfor = 'n >= 1, j in 1..2, k in 0..0*f(j^17*n)'\nholds = 'j == 2'\nbound = 3";
    assert_eq!(check(text, None).counterexamples.unwrap().len(), 3);
}

#[test]
fn a_rewritten_fold_keeps_its_errors() {
    let define = "t(k, j) = if k == 1 and j == 1 then sqrt(2) else if k == 2 then (3 - 2*j)*sqrt(3) else 0";
    for fold in ["sum(t(k, j) for k in 1..n for j in 1..2) == sqrt(2)", "count(2^((k - 1)^40*n) < n for k in 1..n) > 0"]
    {
        let text =
            format!("define = '{define}'\n[claim.c]\nfor = 'n >= 0'\nholds = 'n != 7000 or {fold}'\nbound = 1e4");
        assert_eq!(agree(&text), Verdict::Error);
    }
}

#[test]
fn a_prover_does_not_overlook_points_that_are_admitted_late() {
    let text = "[claim.c]\nfor = 'n >= 0'\nwhere = 'n >= 5000'\nholds = 'n != 10^9'\nbound = 1e4";
    assert_eq!(crate::agree_by(Some(upto_checker::Method::Automata), text), Verdict::Verified);
}
