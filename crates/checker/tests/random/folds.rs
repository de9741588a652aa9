//! Comprehensions that the planner carries forward or indexes.

use std::collections::HashSet;

use fastrand::Rng;
use upto_checker::{Options, Spec, Verdict};

use crate::{agree, cases, pick};

const TERMS: &[&str] =
    &["j", "b(j)", "j*j % 17 - 3", "60 // (j - 23)", "b(j)/2", "2^(3*j)", "b(j - 2)", "(j - 9)*(j - 20)", "prime(j)"];
const CONDITIONS: &[&str] =
    &["", "", "", " if odd(j)", " if j > 6", " if b(j) > 4", " if 5 // (j - 30) < 1", " for i in 1..j % 3"];
const LOWS: &[&str] = &["0", "1", "1", "3", "-2"];
const HIGHS: &[&str] = &["n", "n - 1", "n - 4", "2*n", "n // 2", "b(n)", "n*7 % 31", "if n == 27 then n/2 else n"];
const TARGETS: &[&str] = &["n", "n - 5", "b(n)", "n/2", "40 // (n - 33)", "2^(3*n)", "-n"];
const FOLDS: &[&str] = &[
    "sum(T for j in L..H C)",
    "product(T for j in L..H C)",
    "min(T for j in L..H C)",
    "max(T for j in L..H C)",
    "xor(T for j in L..H C)",
    "gcd(T for j in L..H C)",
    "mex(T for j in L..H C)",
    "count(T R 5 for j in L..H C)",
    "part(2, H) - part(3, n)",
    "sum(T*m for j in m..H C)",
    "bit(any(T R V for j in L..H C))",
    "bit(any(j != 7 and V R T for j in L..H C))",
    "bit(all(T R V for j in L..H C))",
    "bit(all(odd(j) implies T R 12 for j in L..H C))",
    "bit(count(T R V for j in L..H C) R 0)",
    "bit(count(n % j R 2 for j in L..H C) > 0)",
    "bit(count(is_prime(j + V) for j in L..H C) >= 1)",
    "bit(ways(n - 3) == 0)",
    "nth(H, T for j in L.. if j % 3 == 1)",
    "first(T for j in L.. if j*j - 7*j > min(V, 999))",
    "first(j for j in L.. if j // 2 == n + 3)",
    "first(k for k in L.. if not any(T == k for j in L..H C))",
    "first(k for k in L.. if gcd(k, b(n) + 2) > 1 and not used(k, n - 1))",
    "first(k for k in L.. if 30 // k >= 0 and all(T != k for j in 1..n) and k % 3 == 1)",
    "greedy(n)",
    "grid(m, n)",
];

fn spec(random: &mut Rng, fold: &str) -> String {
    let mut fill = |letter: char| match letter {
        'T' => format!("({})", pick(random, TERMS)),
        'C' => pick(random, CONDITIONS).into(),
        'L' => pick(random, LOWS).into(),
        'H' => format!("({})", pick(random, HIGHS)),
        'V' => format!("({})", pick(random, TARGETS)),
        'R' => pick(random, &["==", "==", "!=", "<", "<=", ">", ">="]).into(),
        other => other.to_string(),
    };
    let mut filled = |text: &str| text.chars().map(&mut fill).collect::<String>();
    let definitions = filled(
        "bit(c) = if c then 1 else 0
         b(n) = if n < 0 then 1 // (n + 2) else if n == 0 then 0 else (3*b(n - 1) + n) % 13
         part(r, h) = count(T % 4 == r for j in L..h C)
         used(v, h) = any(T == v for j in L..h C)
         ways(v) = count(is_square(v - j*j) for j in 0..9 C)
         greedy(n) = if n < 2 then 1 else first(k for k in 1.. if k % 3 != greedy(n - 1) % 3 and all(greedy(j) != k for j in 1..n - 1))
         grid(m, n) = if m == 0 then n % 3 else sum(grid(m - 1, j) for j in L..n C)",
    );
    let holds = filled(fold);
    format!(
        "define = '''\n{definitions}\n'''\n[claim.c]\nfor = 'n >= 0, m in 1..2'\nholds = 'floor({holds}) % 5 != n % 5'\nbound = 44\n"
    )
}

#[test]
fn random_folds_agree_with_the_reference() {
    let mut verdicts = HashSet::new();
    for seed in 0..cases(4 * FOLDS.len() as u64) {
        let text = spec(&mut Rng::with_seed(seed), FOLDS[seed as usize % FOLDS.len()]);
        let single = if text.contains("j in m..") || text.contains("floor(grid") {
            text
        } else {
            text.replace(", m in 1..2", "")
        };
        verdicts.insert(format!("{:?}", agree(&single)));
        // With a claim that cannot fail, an error is reached wherever it lies.
        verdicts.insert(format!("{:?}", agree(&single.replace("!= n % 5", "< 5"))));
    }
    assert!([Verdict::Verified, Verdict::Refuted, Verdict::Error].iter().all(|v| verdicts.contains(&format!("{v:?}"))));
}

#[test]
fn the_usual_spellings_are_carried_or_indexed() {
    for (holds, storage) in [
        ("sum(j*j for j in 1..n) > 0", "window"),
        ("max(b(j) for j in 1..n if is_prime(j)) > 0", "window"),
        ("part(1, n) > part(3, n)", "window"),
        ("any(b(j) == n for j in 0..n)", "index"),
        ("count(b(j) == n for j in 0..n) == 0", "index"),
        ("first(j for j in 0.. if b(j) > n) > 0", "index"),
        ("nth(n, j for j in 0.. if is_prime(j)) > 0", "window"),
        ("first(k for k in 1.. if gcd(k, b(n)) > 1 and all(b(j) != k for j in 1..n)) > 0", "window"),
    ] {
        let define = "b(n) = xor(n, n // 2)\npart(r, h) = count(j % 4 == r for j in 1..h)";
        let spec =
            Spec::parse(&format!("define = '''{define}'''\n[claim.c]\nfor = 'n >= 3'\nholds = '{holds}'")).unwrap();
        let explanation = upto_checker::internal::explain(&spec, &Options::default()).unwrap();
        assert!(explanation.contains(storage), "{explanation}");
    }
}
