//! Reductions to a threshold and a period against the reference evaluator, and periods that have been tampered with.

use std::sync::Arc;

use upto_lang::Program;
use upto_limits::Meter;
use upto_number::IBig;
use upto_proofs::periodicity::{GamePeriod, Obstacle, Reduction, Repeat, applies, recheck, search};
use upto_testing::{Choices, Grammar, Symbol, for_all, load, reference};

/// `N` is a number, `T` a truth, `K` a constant and `G` a game's values.
#[rustfmt::skip]
const CLAIMS: Grammar = Grammar(&[
    Symbol::term('N', &[
        "n", "n", "K", "G(n)", "G(n + K)", "G(2*n + 1)", "G(n // K)", "n % K", "(-1)^n", "gcd(n, K)", "7*K",
    ], &[
        "N + N", "N - N", "K*N", "N/K", "N // K", "N % K", "N % -K", "-N", "abs(N)", "min(N, N)", "max(N, N)",
        "ceil(N/K)", "sign(N)", "G(N)", "if T then N else N", "down(N % K)", "(N % K)^2",
        "sum(N + k for k in 1..3 if T)", "count(G(k) > 0 for k in n..n + K)", "max(k*N for k in {-1, 2})",
        "first(k for k in n..n + 4 if G(k) == 0)", "sum(G(k) for k in n..n + n % 3)",
    ]),
    Symbol::term('T', &["N < N", "odd(N)"], &[
        "N == N", "N >= N", "N in {K, 20, N}", "N in K..30", "(N, N) == (N, N)", "T or T", "T iff T", "T implies T",
        "any(N % k == 1 for k in 2..4)",
    ]),
    Symbol::word('K', &["1", "2", "3", "4", "5"]),
]);

/// `D` is an octal digit, `S` one that allows no split, and `K` an amount.
const GAMES: Grammar = Grammar(&[
    Symbol::word('D', &["0", "1", "2", "3", "4", "5", "6", "7"]),
    Symbol::word('S', &["0", "1", "2", "3"]),
    Symbol::word('K', &["1", "2", "3", "4", "5", "6", "7"]),
]);

fn spec(game: &str, domain: &str, holds: &str) -> String {
    format!(
        "define = 'down(n) = if n < 1 then 0 else down(n - 1) + 2'\n[game.g]\n{game}\n\
         [claim.c]\nfor = '{domain}'\nholds = '{holds}'"
    )
}

fn subtraction(amounts: &str) -> String {
    format!("position = 'n'\nmoves = ['n - s for s in {{{amounts}}}']")
}

fn reduced(game: &str, holds: &str) -> (Arc<Program>, Reduction) {
    let program = load(&spec(game, "n >= 0", holds));
    let found = search(&program, &program.claims[0], &IBig::ZERO, None, &Meter::unlimited()).unwrap();
    (program, found)
}

#[derive(Debug)]
struct Case {
    text: String,
    first_size: i64,
    splits: bool,
}

fn random_case(choices: &mut Choices) -> Case {
    let (form, splits) =
        choices.pick(&[("K, K, K", false), ("1, K, K", false), ("0.SS3", false), ("0.DK", true), ("4.DK", true)]);
    let rules = GAMES.expand(choices, form, &[], 0);
    let game = if form.contains('.') { format!("octal = '{rules}'") } else { subtraction(&rules) };
    let values = if splits { "g.grundy" } else { choices.pick(&["g.grundy", "g.misere_grundy"]) };
    let (domain, first_size) = choices.pick(&[("n >= 0", 0), ("n > -4", -3), ("j in {2, 9}, n >= j", 2)]);
    Case { text: spec(&game, domain, &CLAIMS.expand(choices, "T", &[], 3).replace('G', values)), first_size, splits }
}

#[test]
fn every_size_comes_out_as_the_size_that_it_reduces_to() {
    let compared = for_all(300, random_case, |Case { text, first_size, splits }| {
        let (program, first, meter) = (load(text), IBig::from(*first_size), Meter::unlimited());
        let claim = &program.claims[0];
        let Ok(found) = search(&program, claim, &first, Some(&100.into()), &meter) else { return false };
        let (threshold, period) = (i64::try_from(&found.threshold).unwrap(), i64::try_from(&found.period).unwrap());
        if threshold + period > if *splits { 60 } else { 300 } {
            return false;
        }
        let mut reference = reference(&program);
        let mut outcome = |n: i64| reference.test(claim, &[9.into(), n.into()][2 - claim.variables.len()..]).ok();
        for n in threshold..4 * (threshold.abs() + period) + 40 {
            assert_eq!(outcome(n), outcome(threshold + (n - threshold) % period), "at {n}");
        }
        let periods: Vec<_> = found.games.iter().map(|game| game.period.clone()).collect();
        let again = recheck(&program, claim, &first, &periods, &meter).unwrap();
        assert_eq!((again.threshold, again.period), (found.threshold, found.period));
        for (index, GamePeriod { repeat: least, .. }) in periods.iter().enumerate() {
            let earlier = least.preperiod.checked_sub(1).map(|preperiod| Repeat { preperiod, ..*least });
            for wrong in (0..least.period).map(|period| Repeat { period, ..*least }).chain(earlier) {
                let mut forged = periods.clone();
                forged[index].repeat = wrong;
                assert!(recheck(&program, claim, &first, &forged, &meter).is_err(), "{wrong:?}");
            }
        }
        true
    });
    assert!(compared.iter().filter(|&&was| was).count() > compared.len() / 2);
}

#[test]
fn kayles_has_its_published_period_and_no_other_passes() {
    let (program, found) = reduced("octal = '0.77'", "g.grundy(n) < 9");
    let stating =
        |(preperiod, period)| vec![GamePeriod { sequence: "g.grundy(n)".into(), repeat: Repeat { preperiod, period } }];
    assert_eq!(found.games[0].period, stating((71, 12))[0]);
    let wrong = [(70, 12), (71, 13), (71, 0), (usize::MAX, 12), (71, usize::MAX), (1 << 40, 12)].map(stating);
    for periods in wrong.into_iter().chain([Vec::new()]) {
        let result = recheck(&program, &program.claims[0], &IBig::ZERO, &periods, &Meter::unlimited());
        assert!(matches!(result, Err(Obstacle::Refused(_))), "{periods:?}");
    }
}

#[test]
fn moduli_and_thresholds_put_off_the_settling_size() {
    for (amounts, holds, size) in [
        ("1, 2", "g.is_p(n) implies n % 1009 != 1000 or n % 1013 != 3", 3 * 1009 * 1013),
        ("1, 2", "g.is_p(n) implies n < 100_000", 100_001 + 3),
        ("1, 2, 30_001", "g.is_p(n) iff n % 3 == 0", 3),
    ] {
        let (_, found) = reduced(&subtraction(amounts), holds);
        assert_eq!(found.threshold + found.period, size.into(), "{holds}");
    }
}

#[test]
fn what_lies_outside_is_named() {
    let grundys = "position = 'n'\nmoves = ['split(a, n - a) for a in 1..n - 1 if 2*a != n']";
    for (holds, named) in [
        ("g.grundy(n) < 300", "unequal"),
        ("n*n >= n", "`n*n`"),
        ("floor(n*phi) >= n", "`n*phi`"),
        ("down(n) >= n", "`down(n - 1)`"),
        ("all(k >= 0 for k in 0..n + 1)", "`n + 1`"),
    ] {
        let program = load(&spec(grundys, "n >= 0", holds));
        let why = applies(&program, &program.claims[0], &IBig::ZERO, &Meter::unlimited()).unwrap_err().to_string();
        assert!(why.contains(named), "{why}");
    }
}
