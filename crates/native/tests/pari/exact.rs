//! Number theory and power series, by the reference, with the speed-ups and in compiled code.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use upto_lang::reference::{Interpreter, Shortcuts};
use upto_lang::speedups::Speedups;
use upto_lang::{Callee, DefId, Value};
use upto_limits::{Halt, Meter};
use upto_native::Precision;
use upto_number::{IBig, Number};
use upto_testing::{Choices, Grammar, Symbol, for_all, load, reference};

use crate::common::runner;
use crate::{ask_gp, columns};

/// A function of `a` and `b` here and in GP, and the forms of the two arguments.
#[rustfmt::skip]
const FUNCTIONS: &[[&str; 4]] = &[
    ["least_prime_factor(a)", "factor(a)[1, 1]", "1 + N", "0"],
    ["first(prime_factors(a))", "factor(a)[1, 1]", "1 + N", "0"],
    ["greatest_prime_factor(a)", "vecmax(factor(a)[, 1])", "1 + N", "0"],
    ["totient(a)", "eulerphi(a)", "nextprime(DDDDDD^2 + DD)*nextprime(DDDD^3*DD)*S", "0"],
    ["if is_squarefree(a) then 1 else 0", "issquarefree(a)", "N", "0"],
    ["if is_power(a) then 1 else 0", "a > 1 && ispower(a) > 0", "N^D*I^(D > 7) - (D > 8)", "0"],
    ["if is_prime_power(a) then 1 else 0", "isprimepower(a) > 0", "nextprime(N)^D*I^(D > 6)", "0"],
    ["sigma(a, b)", "sigma(a, b)", "N", "D - 4"],
    ["kronecker(a, b)", "kronecker(a, b)", "I", "I"],
    ["order(a, b)", "znorder(Mod(a, b))", "I", "N"],
    ["residue(a, b)", "lift(Mod(a, b))", "I", "N"],
    ["residue(a/77, b)", "my(x = a/77); lift(Mod(numerator(x), b)/Mod(denominator(x), b))", "I", "1 + N"],
    ["valuation(a/b, 3)", "valuation(a/b, 3)", "3^D*N", "3^D*N"],
    ["frac(a/b)", "frac(a/b)", "I", "N"],
    ["round(a/b)", "round(a/b)", "I", "S"],
    ["bernoulli(a)", "bernfrac(a)", "D*DD/1 % 131", "0"],
    ["partition_count(a)", "if(a >= 0, numbpart(a))", "DDD - 130", "0"],
    ["cyclotomic(a, b)", "polcyclo(a, b)", "S % 150 + 1", "D - 5"],
    ["det([[(a*i^j + j) % b/(i + j % 2) for j in 1..5] for i in 1..5])", "matdet(matrix(5, 5, i, j, (a*i^j + j) % b/(i + j % 2)))", "I", "S"],
    ["coefficient((1 + b*x - x^3)^(b/3)/(2 - x), x, a)", "polcoef((1 + b*X - X^3)^(b/3)/(2 - X), a)", "DD", "D - 5"],
    ["coefficient((sqrt(4 - b*x) - 2)^3/x^2 - log(1 + x*exp(b*x)), x, a)", "polcoef((sqrt(4 - b*X) - 2)^3/X^2 - log(1 + X*exp(b*X)), a)", "DD", "D"],
    ["coefficient(exp(b*x/(1 - x))/(1 - x/(1 + x)^3), x, a)", "polcoef(exp(b*X/(1 - X))/(1 - X/(1 + X)^3), a)", "D*17", "2*(D % 2) - 1"],
    ["coefficient(product(1/(1 - x^k) for k in 1..a)^(b/2), x, a)", "polcoef((1/eta(X))^(b/2), a)", "D*17", "D - 5"],
];

/// `N` is a positive integer, `I` any integer, and `S` a small one.
#[rustfmt::skip]
const ARGUMENTS: Grammar = Grammar(&[
    Symbol::term('N', &["S", "DDDDDD", "S*S^2*S", "DDDDDD^2*DD + D", "2^63 - DDD", "2^64 + DDD", "DDDD^5*D + DD"], &[]),
    Symbol::term('I', &["N", "-N", "D - 5"], &[]),
    Symbol::term('S', &["D", "DD", "DDD", "2^D"], &[]),
    Symbol::word('D', &["1", "2", "3", "4", "5", "6", "7", "8", "9"]),
]);

struct NoShortcuts;

impl Shortcuts for NoShortcuts {
    fn call(&mut self, _: Callee, _: &[Value]) -> Result<Option<Value>, Halt> {
        Ok(None)
    }
}

/// A row has a function, `a`, `b`, and the value or `error`.
fn check(rows: &str) {
    let mut by_function = BTreeMap::<_, Vec<_>>::new();
    rows.lines()
        .map(columns)
        .for_each(|[function, a, b, value]| by_function.entry(function).or_default().push(([a, b], value)));
    assert_eq!(by_function.len(), FUNCTIONS.len());
    for (function, cases) in by_function {
        let program =
            load(&format!("define = 'f(a, b) = {function}'\nclaim.c = {{ for = 'n >= 0', holds = 'f(n, n) == 0' }}"));
        let (f, meter) = (Callee::Definition(DefId(0)), Rc::new(Meter::unlimited()));
        let (mut plain, mut quick) = (
            reference(&program),
            Interpreter::with_aid(&program, meter.clone(), Speedups::new(NoShortcuts, [], &meter)),
        );
        let mut runners = [Precision::Narrow, Precision::Wide].map(|precision| runner(&program, precision, (0, 0)));
        for (args, expected) in cases {
            let values = args.map(|arg| Value::from(Number::from(arg.parse::<IBig>().unwrap())));
            let compiled = runners.iter_mut().filter_map(|runner| runner.call(f, &values).unwrap()).map(Ok);
            for found in compiled.chain([plain.call(f, &values), quick.call(f, &values)]) {
                assert_eq!(found.map_or("error".into(), |value| value.to_string()), expected, "{function} at {args:?}");
            }
        }
    }
}

#[test]
fn each_function_agrees_with_the_sample() {
    check(include_str!("exact.tsv"));
}

#[test]
#[ignore = "it needs gp"]
fn each_function_agrees_with_pari() {
    let mut script = String::from("X = x + O(x^160);\n");
    for [ours, theirs, first, second] in FUNCTIONS {
        writeln!(script, "f(a, b) = {theirs};").unwrap();
        writeln!(script, r#"row(a, b) = print("{ours}\t", a, "\t", b, "\t", iferr(f(a, b), E, "error"));"#).unwrap();
        let call = |choices: &mut Choices| ARGUMENTS.expand(choices, &format!("row({first}, {second});\n"), &[], 0);
        let mut calls = for_all(24, call, String::clone);
        calls.sort();
        calls.dedup();
        script.extend(calls);
    }
    check(&ask_gp("exact", &script));
}
