//! `upto period`. The periods of octal games are those of Guy and Smith, and of Gangolli and Plambeck.

mod common;

use common::{Outcome, Scratch};

const SPEC: &str = "define = '''
m = 10
steps(n) = if n < 3 then 7 else steps(n - 2) + 5
'''
[game.kayles]
octal = '0.77'
[game.sixteen]
octal = '0.16'
[game.officers]
octal = '0.6'
";

fn period(expression: &str, domain: &str, more: &[&str]) -> Outcome {
    Scratch::with(&[("s.toml", SPEC)]).upto(&[&["period", "s.toml", expression, "--for", domain], more].concat())
}

#[test]
fn octal_games_have_their_published_periods() {
    period("kayles.grundy(n)", "n >= 0", &[]).exits(0).prints("period 12, pre-period 71, saltus 0: proved\n");
    period("sixteen.grundy(n)", "n >= 0", &["--bound", "1e6"])
        .prints("period 149459, pre-period 105351, saltus 0: proved");
}

#[test]
fn a_proof_needs_the_whole_window_within_the_bound() {
    // The window ends at heap 2*71 + 2*12 + 2 - 1.
    period("kayles.grundy(n)", "n >= 0", &["--bound", "167"]).prints(": proved");
    period("kayles.grundy(n)", "n in 0..166", &[])
        .prints("period 12, pre-period 71, saltus 0: only observed, on 167 terms");
}

#[test]
fn the_period_is_the_least_and_may_have_a_saltus() {
    period("kayles.is_p(n)", "n >= 0", &[]).prints("period 1, pre-period 1, saltus 0: proved");
    period("3*n // m", "n >= -4", &["--set", "m=12"]).prints("period 4, pre-period -4, saltus 1: proved");
    period("max(n/2, 20)", "n >= 0", &[]).prints("period 1, pre-period 40, saltus 1/2: proved");
    period("steps(n)", "n >= 0", &["--bound", "99"]).prints("period 2, pre-period 1, saltus 5: only observed, on 100");
    period("fib(n) % m", "n in 0..500", &[])
        .prints("period 60, pre-period 0, saltus 0: only observed")
        .prints("`fib(n)`");
}

#[test]
fn no_period_is_an_answer() {
    period("officers.grundy(n)", "n >= 0", &["--bound", "2000"]).exits(0).prints("no period seen in 2001 terms");
    period("if even(n) then n else 0", "n >= 0", &["--bound", "99"]).prints("no period seen").prints("one rate");
}

#[test]
fn bad_questions_are_errors() {
    period("x + y", "x >= 0, y >= 0", &[]).exits(2).complains_of("one variable");
    period("n", "n in {1, 2, 4}", &[]).exits(2).complains_of("consecutive integers");
    period("1 // (n % 5 - 4)", "n >= 0", &[]).exits(2).complains_of("at n = 4");
}
