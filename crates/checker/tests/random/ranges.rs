//! Whole ranges against the reference, on random recursive programs and on other spellings of real ones.

use std::rc::Rc;

use fastrand::Rng;
use upto_checker::{Method, Options, Spec, Verdict};
use upto_lang::reference::{Outcome, Reference};
use upto_limits::Meter;
use upto_ranges::{Judgement, Question, Ranges};

use crate::{agree_by, cases, pick};

/// `N` is a number, `T` a truth, `K` a constant, `R` a relation and `V` a variable.
const NUMBERS: &[&str] = &[
    "V",
    "V",
    "V",
    "V",
    "K",
    "K",
    "(N + N)",
    "(N - N)",
    "(N + K)",
    "K*N",
    "(N*N)",
    "(N // K)",
    "(N % K)",
    "(N/K)",
    "(K // N)",
    "(N % N)",
    "min(N, N)",
    "max(N, N)",
    "abs(N)",
    "sign(N)",
    "ceil(N/K)",
    "floor(N*phi)",
    "(N/(abs(N) + 1))",
    "N^2",
    "(if T then N else N)",
    "ilog(abs(V) + 1, 2)",
    "fib_index(abs(N))",
    "isqrt(N)",
    "fib(V % 9)",
    "2^(V // 40)",
    "(-1)^V",
    "popcount(abs(V))",
    "bit_and(N, 7)",
    "xor(V, N)",
    "sum(j + N for j in 1..V % 4 if T)",
    "count(T for j in 1..3)",
    "first(j for j in 0.. if 3^j > V)",
    "max(j*N for j in V // 64..V // 50)",
    "(let (p, q) = (N, N); p - q)",
];
const TRUTHS: &[&str] = &[
    "N R N",
    "N R K",
    "V R K*K",
    "even(N)",
    "is_fib(N)",
    "is_square(V)",
    "(T and T)",
    "(T or T)",
    "(T iff T)",
    "N in {K, K, V}",
    "N in K..V",
    "any(j*K R V for j in K..V // 9)",
    "all(T for j in {1, 2})",
    "(N, V) == (N, K)",
];
const RECURSIONS: &[&str] = &[
    "f(n, k) = if n <= 0 then N else N + f(n // 2, k)",
    "f(n, k) = if n <= 0 then k else if T then f(n // 3, k + N) else f(n // 2, k - 1)",
    "f(n, k) = if n <= 0 then k else f(n // 2, k + n % 3 + K)",
    "f(n, k) = if n <= 0 then 0 else if fib(k) > n then f(n, 1) else n - f(n - fib(k), k + 1)",
    "f(n, k) = if n <= 0 then 0 else if k*k > n then 1 + f(n, 1) else (if odd(k) then N else 0) + f(n - k*k, k + 1)",
    "f(n, k) = if n <= 1 then 1 else if even(n) then 2*f(n/2, k) - 1 else 2*f((n - 1)/2, k) + k",
    "f(n, k) = if n < 5 then N else max(f(n // 2, n - k), f(n // 3, N))",
    "f(n, k) = if n < 2 then k else f(n - 2^ilog(n, 2), N)",
];
const CLAIMS: &[&str] =
    &["f(n, 1) R N", "f(n, 1) R K*n + K", "f(n, 1) R K*K", "T", "N R N + K*K", "f(floor(N), 1) R K*K or T"];

fn expand(random: &mut Rng, form: &str, variables: &[&str], depth: u32) -> String {
    let mut part = |letter: char| match letter {
        'N' | 'T' => {
            let forms = if letter == 'N' { NUMBERS } else { TRUTHS };
            let plain = if letter == 'N' { 6 } else { 3 };
            let form = pick(random, if depth == 0 { &forms[..plain] } else { forms });
            format!("({})", expand(random, form, variables, depth.saturating_sub(1)))
        }
        'K' => pick(random, &["1", "2", "2", "3", "5", "7", "13", "20", "(-1)", "(-3)"]).into(),
        'R' => pick(random, &["==", "!=", "!=", "<", "<=", ">", ">="]).into(),
        'V' => pick(random, variables).into(),
        other => other.to_string(),
    };
    form.chars().map(&mut part).collect()
}

fn random_spec(random: &mut Rng) -> String {
    let (recursion, claim) = (pick(random, RECURSIONS), pick(random, CLAIMS));
    let (define, holds) = (expand(random, recursion, &["n", "n", "k"], 1), expand(random, claim, &["n"], 2));
    let filter = if random.u8(..4) == 0 { expand(random, "T", &["n"], 1) } else { "true".into() };
    format!("define = '{define}'\n[claim.c]\nfor = 'n >= -20'\nwhere = '{filter}'\nholds = '{holds}'\nbound = 300\n")
}

#[test]
fn every_range_that_is_shown_holds_at_each_point() {
    let (mut shown, mut refused) = (0, 0);
    for seed in 0..cases(3000) {
        let random = &mut Rng::with_seed(seed);
        let text = random_spec(random);
        let program = upto_lang::load(&text, &Default::default()).unwrap_or_else(|error| panic!("{text}{error}"));
        let (claim, meter) = (&program.claims[0], Rc::new(Meter::unlimited()));
        let (mut ranges, mut reference) =
            (Ranges::new(&program, claim, meter.clone()), Reference::new(&program, meter.clone()));
        for _ in 0..8 {
            let first = random.i64(-20..400);
            let (widest, question) =
                (1 << random.u8(1..7), if random.u8(..8) == 0 { Question::Skipped } else { Question::Holds });
            let last = first + random.i64(1..=widest);
            meter.set_steps(100_000);
            if ranges.judge(question, &first.into(), &last.into()) != Ok(Judgement::Shown) {
                refused += 1;
                continue;
            }
            shown += 1;
            meter.set_steps(u64::MAX);
            for n in first..=last {
                let outcome = reference.test(claim, &[n.into()]);
                let is_right =
                    outcome == Ok(Outcome::Skipped) || (question, &outcome) == (Question::Holds, &Ok(Outcome::Holds));
                assert!(is_right, "{text}{question:?} on {first}..{last}, but {outcome:?} at {n}");
            }
        }
    }
    assert!(shown > refused / 4 && refused > shown / 4, "{shown} shown, {refused} refused");
}

#[test]
fn failures_and_errors_are_those_of_the_reference() {
    let verdicts: Vec<_> =
        (0..cases(1000)).map(|seed| agree_by(Some(Method::Ranges), &random_spec(&mut Rng::with_seed(seed)))).collect();
    assert!([Verdict::Verified, Verdict::Refuted, Verdict::Error].iter().all(|verdict| verdicts.contains(verdict)));
}

#[test]
fn other_spellings_go_far() {
    for (define, holds) in [
        ("s(h, i) = if h == 0 then 0 else if fib(i) > h then s(h, 1) else h - s(h - fib(i), i + 1)", "2*s(n, 1) != n"),
        ("s(h, i) = if h == 0 then 0 else if 2^i <= h then h - s(h - 2^i, i + 1) else s(h, 0)", "4*s(n, 0) > n"),
        ("j(n) = if n == 1 then 1 else 2*j(n // 2) + 2*(n % 2) - 1", "j(n) == 2*(n - 2^ilog(n, 2)) + 1"),
    ] {
        let text = format!("define = '{define}'\n[claim.c]\nfor = 'n > 32'\nholds = '{holds}'\nbound = '10^18'");
        let mut options = Options::default();
        options.time = Some(std::time::Duration::from_secs(120));
        options.bound = Some("10^18".parse().unwrap());
        let report = Spec::parse(&text).unwrap().check(&options).unwrap().claims.remove(0);
        assert_eq!((report.verdict, report.method), (Verdict::Verified, Method::Ranges), "{text}");
    }
}
