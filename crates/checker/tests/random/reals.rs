//! Reals in branches, folds, recurrences, lists and series.

use upto_checker::Verdict;
use upto_testing::{Choices, Grammar, RELATIONS, Symbol, for_all};

use crate::agree;

#[rustfmt::skip]
const REALS: Grammar = Grammar(&[
    Symbol::term('X', &["V", "C", "V/C", "pi", "sqrt(V + C)", "log(V + C)", "theta(n)", "(V + C)^(1/3)", "exp(V/C - C)"], &[
        "X + X", "X - X", "X*X", "X/(X*X + 1)", "abs(X)", "min(X, C)", "max(X, X + 1)", "log(X)", "sqrt(abs(X))", "(abs(X) + 1)^(V/7)",
        "X^C", "X^-2", "if X R X then X else V", "let W = X; [X*X]", "sum([X] for W in 1..n % 5)", "max([X + W/999] for W in 0..C)",
        "product([X] for W in 1..C)", "frac(X)", "X % (C + pi)", "round(X)", "ceil(X)", "sign(X - 7/3)", "last(sort({X, 1/7}))",
        "if X in 1..C then 1 else X", "walk(n % 9, X)", "coefficient(sum(x^k/(1 - C*x) for k in 1..n), x, n)",
    ]),
    Symbol::word('C', &["1", "2", "3", "4"]),
    RELATIONS,
]);

#[test]
fn reals_agree() {
    let define = "theta(0) = 0\ntheta(k) = theta(k - 1) + log(prime(k))\nwalk(k, x) = if k == 0 then x else walk(k - 1, x/2 + 1)";
    let spec = |choices: &mut Choices| {
        let holds = REALS.expand(choices, "floor(1009*X + 1/pi) % 3 != 0", &["n"], 2);
        format!("define = '''\n{define}\n'''\n[claim.c]\nfor = 'n >= 0'\nholds = '{holds}'\nbound = 30")
    };
    let verdicts = for_all(150, spec, |text| agree(text));
    assert!(verdicts.iter().filter(|&&verdict| verdict == Verdict::Refuted).count() > verdicts.len() / 2);
}

#[test]
fn recurrences_of_reals_agree() {
    let recurrences = [
        "a(0) = 0\na(n) = a(n - 1) + 1/n + X",
        "a(n) = if n < C then X else a(n - 1)/2 + a(n - 2)/pi + X",
        "a(n) = sum(log(k + C)*sqrt(k) for k in C..n if k % 3 != 0)",
        "a(n) = product((k + C)/(k + 1/2) for k in 0..n)",
        "a(n) = max(log(k)/k*(k % 7) for k in 1..n)",
        "a(0) = 1\na(n) = a(n - 1)*(4*n - 2)/(n + 1) + 1/(n - 20*C)",
        "a(0) = C\na(n) = sqrt(a(n - 1) + sum(1/k for k in 1..n))",
    ];
    let calls = [
        "a(n)",
        "a(n + C) - a(n)",
        "a(3*n) + a(n // 2)",
        "a(200 - n)",
        "a(n*n % 197)",
        "a(n - C)",
        "sum(a(d) for d in divisors(n + 1))",
    ];
    let spec = |choices: &mut Choices| {
        let [define, call] = [&recurrences[..], &calls].map(|forms| {
            let form = choices.pick(forms);
            REALS.expand(choices, form, &["n"], 0)
        });
        let define = define.replace("theta", "sqrt");
        format!(
            "define = '''\n{define}\n'''\n[claim.c]\nfor = 'n >= 1'\nholds = 'floor(1009*({call}) + 1/pi) % 3 != 0'\nbound = 100"
        )
    };
    let verdicts = for_all(60, spec, |text| agree(text));
    assert!(verdicts.iter().filter(|&&verdict| verdict == Verdict::Refuted).count() > verdicts.len() / 2);
}
