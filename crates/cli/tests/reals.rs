//! Reals and factoring in each command. Digits are from PARI/GP.

mod common;

use common::{Scratch, TRUE_SPEC};

#[test]
fn a_real_is_printed_correctly_rounded() {
    let scratch = Scratch::with(&[("a.toml", TRUE_SPEC)]);
    for (expression, decimal) in [
        ("pi", "3.1415926535897932385"),
        ("0 - euler_gamma/1000", "-0.00057721566490153286061"),
        ("exp(1000)", "1.9700711140170469939e434"),
        ("exp(-1000)", "5.0759588975494567653e-435"),
        ("exp(pi*sqrt(163))", "262537412640768743.999999999999250"),
        ("10^50*(exp(10^-50) - 1) - 1", "5.0000000000000000000e-51"),
        ("exp(log(10))", "10.000000000000000000"),
        ("log(8, 4)", "3/2"),
    ] {
        let printed = scratch.upto(&["eval", "a.toml", expression]).exits(0).stdout;
        assert!(printed.starts_with(decimal), "{expression} is {printed}");
    }
    scratch
        .upto(&["terms", "a.toml", "log(n)", "--for", "n in 1..2", "--format", "csv"])
        .prints("1,0\n2,0.69314718055994530942\n");
    scratch.upto(&["period", "a.toml", "log(n)", "--for", "n >= 1"]).exits(2).complains_of("exact terms");
}

#[test]
fn a_counterexample_has_the_digits_that_decide_it_and_replays() {
    let scratch =
        Scratch::with(&[("a.toml", "[claim.c]\nfor = 'n >= 1'\nholds = 'exp(10^-n) > 1 + 10^-n + 10^-40'\n")]);
    scratch.upto(&["check", "a.toml"]).exits(1).prints("n = 20").prints("1.00000000000000000001000000000000000000005");
    scratch.upto(&["replay", "reports/a.json"]).exits(0);
}

#[test]
fn a_real_is_no_variable_of_a_claim() {
    let scratch = Scratch::with(&[("a.toml", "[claim.c]\nfor = 'x in {1, pi}'\nholds = 'x > 0'\n")]);
    scratch.upto(&["check", "a.toml"]).exits(2).prints("exact values");
}

/// The value is wrong only where two unrelated roots are added, which no prover may take for an undefined case.
#[test]
fn no_prover_passes_over_a_real() {
    let spec = "[claim.c]\nfor = 'n >= 0'\nholds = 'n - 1000*floor(sqrt(n % 2 + 1) + sqrt(3)) != 7001'\n";
    Scratch::with(&[("a.toml", spec)]).upto(&["check", "a.toml", "--bound", "all"]).exits(1).prints("n = 10001");
}

#[test]
fn factoring_stops_on_time() {
    for number in ["2^1277 - 1", "next_prime(2^127)*next_prime(2^125)"] {
        let scratch = Scratch::with(&[("a.toml", &format!("[claim.c]\nholds = 'tau({number}) > 2'\n"))]);
        scratch.upto(&["check", "a.toml", "--time", "1s"]).exits(3);
    }
}

/// OEIS A002387.
#[test]
fn a_long_sum_of_fractions_is_refuted_and_replayed() {
    let scratch =
        Scratch::with(&[("a.toml", "[claim.c]\nfor = 'n >= 1'\nholds = 'sum(1/k for k in 1..n) < 13'\nbound = 1e6\n")]);
    scratch.upto(&["check", "a.toml"]).exits(1).prints("n = 248397").prints("13.00000");
    scratch.upto(&["replay", "reports/a.json"]).exits(0).prints("it fails at n = 248397");
}

#[test]
fn reals_in_lists_are_told_apart_too() {
    let scratch = Scratch::with(&[("a.toml", "[claim.c]\nholds = '[pi + 10^-30] == [pi]'\n")]);
    scratch
        .upto(&["check", "a.toml"])
        .exits(1)
        .prints("[3.14159265358979323846264338328")
        .prints("[3.14159265358979323846264338327");
}
