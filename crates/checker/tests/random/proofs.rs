//! Proofs by automata against the reference, and certificates that have been tampered with.

use fastrand::Rng;
use upto_checker::internal::replay;
use upto_checker::{Method, Options, Report, Spec, Verdict};
use upto_report::Status;

use crate::{cases, check, pick};

const DEFINITIONS: &str = r#"
define = """
G(0) = 0
G(n) = n - G(G(n - 1))
F(0) = 1
M(0) = 0
F(n) = n - M(F(n - 1))
M(n) = n - F(M(n - 1))
evil(n) = n == 0 or (evil(n // 2) iff even(n))
"""
[game.wythoff]
position = "(x, y)"
moves = ["(x - k, y) for k in 1..x", "(x, y - k) for k in 1..y", "(x - k, y - k) for k in 1..min(x, y)"]
[game.corner]
like = "wythoff"
terminal = "x + y <= 2"
[game.take]
parameters = "t"
position = "n"
moves = ["n - 1", "n - t", "n - 4 if odd(n)"]
"#;

const NUMBERS: &[&str] = &[
    "x",
    "y",
    "K",
    "x",
    "(N + N)",
    "(N - N)",
    "K*N",
    "(N // K)",
    "(N % K)",
    "(N/2)",
    "abs(N)",
    "min(N, N)",
    "max(N, N)",
    "sign(N)",
    "ceil(N/3)",
    "floor(N*phi)",
    "floor(N/phi)",
    "(if T then N else N)",
    "G(abs(x))",
    "F(y + 3)",
    "G(y)",
    "(-1)^x",
    "take.grundy(3, abs(x))",
    "first(j for j in -9.. if 2*j > N)",
    "sum(N + j for j in 1..2)",
];
const TRUTHS: &[&str] = &[
    "N R N",
    "N R K",
    "N R N",
    "even(N)",
    "is_fib(N)",
    "(T and T)",
    "(T or T)",
    "(T iff T)",
    "N in {K, y}",
    "N in K..y",
    "any(2*i R N + y for i in K..x)",
    "all(i % 3 != 1 or T for i in x - 2..y)",
    "wythoff.is_p(abs(x), abs(y))",
    "corner.grundy(x + 2, y + 2) == 1",
    "wythoff.is_misere_p(x, abs(y))",
    "N*phi R N",
    "(x, N) == (y, K)",
];

fn expand(random: &mut Rng, form: &str, depth: u32) -> String {
    let mut part = |letter: char| match letter {
        'N' | 'T' => {
            let forms = if letter == 'N' { NUMBERS } else { TRUTHS };
            let form = pick(random, if depth == 0 { &forms[..3] } else { forms });
            format!("({})", expand(random, form, depth.saturating_sub(1)))
        }
        'K' => pick(random, &["1", "2", "2", "3", "(-1)", "(-2)"]).into(),
        'R' => pick(random, &["==", "!=", "!=", "<", "<=", ">", ">="]).into(),
        other => other.to_string(),
    };
    form.chars().map(&mut part).collect()
}

fn decide(text: &str, counterexamples: Option<usize>) -> Report {
    let mut options = Options::default();
    (options.method, options.run.counterexamples) = (Some(Method::Automata), counterexamples);
    options.bound = Some("all".parse().unwrap());
    Spec::parse(text).unwrap_or_else(|error| panic!("{error}")).check(&options).unwrap()
}

fn spec(domain: &str, holds: &str) -> String {
    format!("{DEFINITIONS}[claim.c]\nfor = '{domain}'\nholds = '{holds}'\nbound = 14\n")
}

#[test]
fn random_formulas_fail_where_the_reference_does() {
    let mut verdicts = Vec::new();
    for seed in 0..cases(150) {
        let random = &mut Rng::with_seed(seed);
        let domain = pick(random, &["x >= 0, y >= 0", "x >= -2, y >= -1", "x >= 1, y in 0..x", "y in {0, 5}, x > 0"]);
        let text = spec(domain, &expand(random, "T or T", 2));
        let (decided, expected) = (decide(&text, Some(8)).claims.remove(0), check(&text, Some(Method::Reference)));
        if let Some(error) = &decided.error {
            assert!(error.message.contains("does not apply"), "{text}{error:?}");
        } else {
            assert_ne!(expected.verdict, Verdict::Error, "{text}");
            let (found, listed) =
                (decided.counterexamples.unwrap_or_default(), expected.counterexamples.unwrap_or_default());
            let is_near = |point: &&upto_report::Point| point.values().all(|value| value.parse::<i64>().unwrap() <= 14);
            assert!(found.iter().filter(is_near).eq(listed.iter().take(8)), "{text}{found:?}\n{listed:?}");
        }
        verdicts.push(decided.verdict);
    }
    let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    assert!(count(Verdict::Proved) > 5 && count(Verdict::Refuted) > count(Verdict::Error), "{verdicts:?}");
}

/// Published theorems.
const THEOREMS: &[(&str, &str)] = &[
    ("x >= 0, y >= 0", "wythoff.is_p(x, y) iff min(x, y) == floor(abs(x - y)*phi)"),
    ("x >= 8, y >= 0", "corner.is_misere_p(x, y) iff wythoff.is_p(x, y)"),
    ("n >= 0", "G(n) == floor((n + 1)/phi)"),
    ("n >= 0", "F(n) != M(n) iff is_fib(n + 1)"),
    ("n >= 0", "not ((evil(n) iff evil(n + 1)) and (evil(n) iff evil(n + 2)))"),
];

#[test]
fn a_certificate_with_one_change_never_passes() {
    let random = &mut Rng::with_seed(8);
    for (domain, holds) in THEOREMS {
        let report = decide(&spec(domain, holds), None);
        assert_eq!(report.claims[0].verdict, Verdict::Proved, "{holds}");
        assert_eq!(
            replay(&report.clone().into(), false, &Options::default()).unwrap().status,
            Status::AsExpected,
            "{holds}"
        );
        for _ in 0..cases(40) {
            let mut forged = report.clone();
            let certificate = forged.claims[0].proof.as_mut().unwrap().certificate.as_mut().unwrap();
            let automata = certificate["automata"].as_array_mut().unwrap();
            let chosen = random.usize(..automata.len());
            let rows = automata[chosen]["next"].as_array_mut().unwrap();
            let (states, state) = (rows.len(), random.usize(..rows.len()));
            let mut row: Vec<usize> =
                rows[state].as_str().unwrap().split(' ').map(|next| next.parse().unwrap()).collect();
            let letter = random.usize(..row.len());
            row[letter] = (row[letter] + random.usize(1..states)) % states;
            rows[state] = row.iter().map(usize::to_string).collect::<Vec<_>>().join(" ").into();
            assert_eq!(
                replay(&forged.clone().into(), false, &Options::default()).unwrap().status,
                Status::Unexpected,
                "{holds}"
            );
        }
    }
}

#[test]
fn a_proper_automaton_of_other_rules_never_passes() {
    // Each change shows only far out, where no sweep or sample would notice.
    for (theorem, rule, changed) in [
        (0, "k in 1..y\"", "k in 1..y if y != 10^9 or k > 10^6\""),
        (0, "\"(x, y - k) for", "\"(x + 1, y) if x == 10^9 and y == 0\", \"(x, y - k) for"),
        (2, "n - G(G(n - 1))", "n - G(G(n - 1)) + (if n == 10^9 then 1 else 0)"),
        (2, "n - G(G(n - 1))", "if n == 10^9 then G(n) else n - G(G(n - 1))"),
        (2, "n - G(G(n - 1))", "if n == 10^9 then G(n + 1) - 1 else n - G(G(n - 1))"),
    ] {
        let text = spec(THEOREMS[theorem].0, THEOREMS[theorem].1);
        let mut forged = Spec::parse(&text.replacen(rule, changed, 1)).unwrap().check(&Options::default()).unwrap();
        let (claim, proved) = (&mut forged.claims[0], decide(&text, None).claims.remove(0));
        (claim.verdict, claim.proof, claim.verified_up_to) = (proved.verdict, proved.proof, None);
        let replayed = replay(&forged.clone().into(), false, &Options::default()).unwrap();
        assert!(
            replayed.lines.iter().any(|line| line.contains("the certificate fails")),
            "{changed}: {:?}",
            replayed.lines
        );
    }
}

#[test]
fn a_certificate_excuses_nothing_else_in_a_report() {
    let status = |report: &Report| replay(&report.clone().into(), false, &Options::default()).unwrap().status;
    let listed = decide(&spec("n >= 0", "n % 7 != 3"), Some(2));
    assert_eq!(status(&listed), Status::AsExpected);
    let mut forged = listed.clone();
    forged.claims[0].searched_up_to = Some("1000".into());
    assert_eq!(status(&forged), Status::Unexpected);

    let mut forged = decide(&spec("n in 1..10", "n > 0"), None);
    let mut found = listed.claims[0].counterexample.clone().unwrap();
    (found.confirmed, found.first) = (false, false);
    let claim = &mut forged.claims[0];
    (claim.verdict, claim.proof, claim.counterexample) = (Verdict::Refuted, None, Some(found));
    assert_eq!(status(&forged), Status::Unexpected);
}
