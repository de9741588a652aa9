//! For the guard of each fast path, a claim that comes out differently without it.

use upto_checker::{Method, Verdict};

use crate::{agree, check};

fn claim(head: &str, holds: &str) -> String {
    format!("{head}\n[claim.c]\nfor = 'n >= 1'\nholds = '{holds}'\nbound = 3000")
}

#[test]
fn a_run_of_values_serves_only_its_own_parameter() {
    let game = "[game.g]\nparameters = 't'\nposition = 'h'\nmoves = ['h - 1', 'h - t']";
    let holds = "g.grundy(2, n % 30) == n % 30 % 3 and g.grundy(3, n % 30) == n % 2";
    assert_eq!(agree(&claim(game, holds)), Verdict::Verified);
}

#[test]
fn a_count_goes_on_to_a_later_error() {
    assert_eq!(agree(&claim("", "count(n % (k + 2490 - n) >= -9 for k in 1..5) > 0")), Verdict::Error);
    assert_eq!(agree(&claim("", "count(n % (k - 4) <= 0 for k in 1..n // 600 + 1) > 0")), Verdict::Error);
}

#[test]
fn residues_keep_the_signs_of_their_terms() {
    // Fermat's little theorem; the converse first fails at 341.
    assert_eq!(
        agree(&claim("", "is_prime(n) implies (2^n - 2) % n == 0 and (-(3^n) + 3*5^0) % n == 0")),
        Verdict::Verified
    );
    assert_eq!(agree(&claim("", "n > 1 and (2^n - 2) % n == 0 implies is_prime(n)")), Verdict::Refuted);
}

#[test]
fn a_period_starts_after_the_last_crossing() {
    for holds in ["n < 2500", "2*n <= 4999", "n != 2500", "2500 - n > 0"] {
        let found = check(&claim("", holds), Some(Method::Periodicity));
        assert_eq!(found.counterexample.unwrap().point["n"], "2500", "{holds}");
    }
}

#[test]
fn half_a_table_stands_for_both_only_in_a_symmetric_claim() {
    let game = "[game.g]\nposition = '(x, y)'\n\
        moves = ['(x - k, y) for k in 1..x', '(x, y - k) for k in 1..y', '(x - k, y - k) for k in 1..min(x, y)']";
    for holds in ["!= x + y - 3", "!= abs(x - y) + 17", "!= x - y + 17", "< 1 + 900 // (x*y - 91)^2 + x + y"] {
        let verdict =
            agree(&format!("{game}\n[claim.c]\nfor = 'x >= 0, y >= 0'\nholds = 'g.grundy(x, y) {holds}'\nbound = 30"));
        assert_ne!(verdict, Verdict::Verified, "{holds}");
    }
}
