//! Random programs give the same results in native code as by the reference, near 2^63 and 2^127 too.

mod common;

use std::ops::ControlFlow::Continue;

use common::runner;
use fastrand::Rng;
use upto_lang::reference::Outcome;
use upto_lang::{Callee, DefId, Value};
use upto_native::{Precision, Swept};
use upto_number::Number;
use upto_testing::{Choices, Grammar, Symbol, for_all, load, reference};

/// `N` is a number, `T` a truth, `S` a small number, `C` a collection, `K` a constant and `E` one at an edge.
#[rustfmt::skip]
const PROGRAMS: Grammar = Grammar(&[
    Symbol::term('N', &["V", "V", "V", "V", "V", "V", "V", "K", "K", "K", "K", "E"], &[
        "N + N", "N - N", "N*N", "N + N", "N - N", "N*3", "N/N", "N/2", "N // N", "N % N", "N // 8", "N % 7",
        "N // -3", "-N", "N^2", "N^S", "2^S", "(-1)^N", "N^S % N", "min(N, N)", "max(N, N)", "abs(N)", "sign(N)",
        "floor(N/N)", "floor(N/N/N)", "floor(N/N + N/N)", "sign(floor(N/abs(N)/abs(N)) - 9)", "ceil(N/3)",
        "floor(N*phi)", "floor(N/phi)", "floor(sqrt(N))", "ceil((sqrt(N) - N)/2)", "floor(N*sqrt(7) + N/3)",
        "numerator(N/N)", "denominator(N/6)", "gcd(N, N)", "lcm(N, N)", "xor(N, N)", "bit_and(N, N)", "bit_or(N, N)",
        "popcount(N)", "isqrt(N)", "ilog(N, S)", "iroot(N, S)", "fib(N % 100)", "lucas(N % 100)", "fib_index(N)",
        "binomial(N % 70, N % 40)", "factorial(N % 25)", "powmod(N, S, N)", "valuation(N, S)", "totient(N % 999)",
        "big_omega(N % 99999)", "next_prime(N % 999)", "if T then N else N", "if T then N else N",
        "if T then N else N", "let W = N; [N]", "sum([N] for W in C)", "sum([N] for W in C if [T])",
        "product([N] for W in C)", "max([N] for W in C)", "min([N] for W in C)", "count([T] for W in C)",
        "mex([S] for W in C)", "first([N] for W in C if [T])", "nth(S, [N] for W in C)", "xor([N] for W in C)",
    ]),
    Symbol::term('T', &["N < N", "N <= N", "N > N", "N >= N", "N == N", "N != N"], &[
        "N < N <= N", "even(N)", "odd(N)", "is_square(N)", "is_fib(N)", "is_prime(N)", "N in C", "(N, N) == (N, N)",
        "T and T", "T or T", "not T", "T iff T", "T implies T", "any([T] for W in C)", "all([T] for W in C)",
    ]),
    Symbol::term('S', &["N % 9 - 2"], &[]),
    Symbol::word('C', &[
        "S..S", "0..S", "{N, N}", "{3, 1, 1}", "digits(N, 3)", "zeckendorf(N)", "divisors(S + 3)",
    ]),
    Symbol::word('K', &["0", "1", "2", "3", "4", "5", "6", "7", "8", "-1", "-2", "-3", "-4"]),
    Symbol::word('E', &[
        "(2^63 - 1)", "(-2^63)", "2^62", "3037000500", "2^64", "(2^127 - 1)", "(1/2)", "phi", "(-7/3)",
    ]),
]);

/// Compares the calls of the first definition, and counts those that native code decides.
fn compare_calls(text: &str, calls: &[Vec<Value>]) -> usize {
    let program = load(text);
    let callee =
        Callee::Definition(DefId(program.definitions.iter().position(|definition| definition.name == "f").unwrap()));
    let mut runners = [Precision::Narrow, Precision::Wide].map(|precision| runner(&program, precision, (0, 0)));
    let mut reference = reference(&program);
    let mut decided = 0;
    for args in calls {
        reference.meter().set_steps(200_000);
        let expected = reference.call(callee, args);
        if expected.as_ref().is_err_and(|fault| !fault.is_mathematical()) {
            continue;
        }
        for value in runners.iter_mut().filter_map(|runner| runner.call(callee, args).unwrap()) {
            assert_eq!(Ok(value), expected, "at {args:?} in\n{text}");
            decided += 1;
        }
    }
    decided
}

fn mean(counts: &[usize]) -> usize {
    counts.iter().sum::<usize>() / counts.len()
}

#[test]
fn expressions_agree_at_the_edges_of_words() {
    let edges = [0, 1, 2, 5, 12, 1 << 31, 3037000499, 1 << 61, 1 << 62, i64::MAX.into(), 1 << 63, 1 << 126, i128::MAX];
    let make = |choices: &mut Choices| {
        let depth = 1 + choices.below(3) as u32;
        (PROGRAMS.expand(choices, "N", &["x", "y"], depth), choices.seed())
    };
    let decided = for_all(400, make, |(body, seed)| {
        let mut random = Rng::with_seed(*seed);
        let mut argument = || {
            let edge = edges[random.usize(..edges.len()).min(random.usize(..2 * edges.len()))];
            Value::from(Number::from((edge - random.i128(0..3)) * [1, 1, -1][random.usize(..3)] - random.i128(0..2)))
        };
        let calls: Vec<_> = (0..60).map(|_| vec![argument(), argument()]).collect();
        compare_calls(
            &format!("define = 'f(x, y) = {body}'\n[claim.c]\nfor = 'n >= 0'\nholds = 'f(n, n) == 0'"),
            &calls,
        )
    });
    assert!(mean(&decided) > 40, "native code decided too few calls");
}

#[test]
fn recursions_agree_whatever_their_storage() {
    let make = |choices: &mut Choices| {
        let form = choices.pick(&[
            "f(0) = 1 f(n) = f(n - 1) + N",
            "f(0) = 1 f(1) = 2 f(n) = f(n - 1) + f(n - 2) - S",
            "f(n) = if n < 2 then 1 else n - f(f(n - 1) % n) + S*1000",
            "f(n) = if n < 1 then 3 else N - f(n // 2)",
            "f(n) = if n <= 2 then n else if T then f(n - 2) else f(n // 3) + 1",
            "f(n) = g(n, 0) g(n, k) = if n <= 0 then k else if T then g(n - 1, k + N) else g(n - 2, k) - S",
            "f(n) = g(n % 30, 7) g(n, k) = if n <= 0 or k == 0 then 1 else g(n - 1, k) + g(n - 1, k - 1)*S",
            "f(0) = 0 f(n) = g(n - 1) + S g(n) = if T then f(n) else f(n // 2) + 1",
            "f(n) = let (a, b) = g(n); a - b g(0) = (0, 1) g(n) = let (a, b) = g(n - 1); (b, (a + N) % 1000)",
        ]);
        (PROGRAMS.expand(choices, form, &["n"], 1), choices.seed())
    };
    let decided = for_all(150, make, |(definitions, seed)| {
        let mut random = Rng::with_seed(*seed);
        let calls: Vec<_> = (0..40).map(|turn| vec![Value::from(random.i64(0..10 + turn * turn * 2))]).collect();
        compare_calls(&format!("define = '{definitions}'\n[claim.c]\nfor = 'n >= 0'\nholds = 'f(n) == 0'"), &calls)
    });
    assert!(mean(&decided) > 20, "native code decided too few calls");
}

#[test]
fn sweeps_meet_the_failures_in_order() {
    let make = |choices: &mut Choices| {
        let domain = choices.pick(&[
            "x >= -2, y >= 0",
            "x >= 0, y > x",
            "x >= 1, y in 0..x",
            "x in {4, 1, 4}, y >= x",
            "x >= 1, y in digits(x^3, 5)",
            "x > 0, z in 1..2, y >= -x",
            "x in 0..3, y in x..5",
            "z >= 0, (x, y) in {(z, 2), (1, z)}",
        ]);
        let [filter, holds] = [1, 2].map(|depth| PROGRAMS.expand(choices, "T", &["x", "y"], depth));
        let precision = choices.pick(&[Precision::Narrow, Precision::Narrow, Precision::Narrow, Precision::Wide]);
        (format!("[claim.c]\nfor = '{domain}'\nwhere = '{filter}'\nholds = '{holds}'"), precision)
    };
    let failures = for_all(150, make, |(text, precision)| {
        let (program, mut failures) = (load(text), 0);
        let (claim, mut reference) = (&program.claims[0], reference(&program));
        let (first, last) = if claim.is_finite() { (0, 0) } else { (-3, 7) };
        let mut expected = Vec::new();
        for size in first..=last {
            let walk = reference.each_point::<()>(claim, &size.into(), &mut |reference, point| {
                expected.extend(
                    matches!(reference.test(claim, point), Ok(Outcome::Fails) | Err(_)).then(|| point.to_vec()),
                );
                Ok(Continue(()))
            });
            assert!(walk.is_ok());
        }
        let mut runner = runner(&program, *precision, (first, last));
        let (mut swept, mut found) = (runner.sweep(first, last), Vec::new());
        loop {
            match swept {
                Swept::Done => break,
                Swept::Fails(point) => {
                    assert_eq!(reference.test(claim, &point), Ok(Outcome::Fails), "{text}");
                    found.push(point);
                    failures += 1;
                }
                Swept::Undecided(point) => {
                    found.extend(matches!(reference.test(claim, &point), Ok(Outcome::Fails) | Err(_)).then_some(point));
                }
                other => panic!("{other:?} in\n{text}"),
            }
            swept = runner.sweep_on();
        }
        assert_eq!(found, expected, "{text}");
        failures
    });
    assert!(mean(&failures) >= 1, "native code found too few failures");
}

#[test]
fn deep_recursion_stays_off_the_machine_stack_and_a_cycle_is_left_undecided() {
    let program = load(
        "define = 'f(n) = if n < 2 then 0 else if n == 7 then f(9) else f(n - 2) + n'\n[claim.c]\nholds = 'f(0) == 0'",
    );
    let mut runner = runner(&program, Precision::Narrow, (0, 0));
    let callee = Callee::Definition(DefId(0));
    assert_eq!(runner.call(callee, &[2_000_000.into()]), Ok(Some(Value::from(1_000_001_000_000))));
    assert_eq!(runner.call(callee, &[11.into()]), Ok(None));
}

#[test]
fn sieved_pages_read_inline_agree() {
    let functions = ["prime", "prime_pi", "next_prime", "omega", "big_omega", "mobius", "tau", "totient", "sigma"];
    let others =
        ["(if is_prime(n) then 1 else 0)", "sum(d*d for d in divisors(n))", "sum(p for p in prime_factors(n))"];
    for body in functions.map(|name| format!("{name}(n)")).into_iter().chain(others.map(String::from)) {
        // Enough calls for pages to be sieved on both sides of an edge, then arguments that no page answers.
        let edge = if body.starts_with("prime") { 1 << 14 } else { 1 << 18 };
        let arguments = (1..3000).chain(edge - 3000..edge + 1000).chain([0, -1, -3, i64::MIN]).map(Number::from);
        let calls: Vec<_> = arguments.map(|n| vec![Value::from(n)]).collect();
        let text = format!("define = 'f(n) = {body}'\n[claim.c]\nfor = 'n >= 1'\nholds = 'f(n) >= 0'\nbound = 9");
        assert!(compare_calls(&text, &calls) >= 2 * 6990, "{body}");
    }
}
