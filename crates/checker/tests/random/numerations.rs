//! The automata of built-ins and words against the reference, near 0 and far out.

use upto_checker::{Method, Verdict};
use upto_testing::fragments::words::{fixed_point, word_table};
use upto_testing::{Choices, Grammar, RELATIONS, Symbol, for_all};

use crate::check;
use crate::proofs::decide;

const WORDS: &str = "
[word.folding]
morphism = { 0 = '01', 1 = '21', 2 = '03', 3 = '23' }
coding = { 0 = 1, 1 = 1, 2 = -1, 3 = -1 }
[word.waltz]
morphism = { 0 = '001', 1 = '110' }
[word.rabbit]
morphism = { 0 = '01', 1 = '0' }
[word.squared]
morphism = { 0 = '010', 1 = '01' }
coding = { 0 = 2, 1 = -1 }
[word.ternary]
morphism = { 0 = '012', 1 = '02', 2 = '1' }
[word.pell]
morphism = { 0 = '001', 1 = '0' }
[word.tribonacci]
morphism = { 0 = '01', 1 = '02', 2 = '0' }
[word.narayana]
morphism = { 0 = '01', 1 = '2', 2 = '0' }
";

/// Numbers that one numeration reads. `L` is linear in `x`, and may be negative.
#[rustfmt::skip]
const TERMS: &[&[&str]] = &[
    &["popcount(abs(L)) % 2", "popcount(abs(L)) % 3", "min(popcount(abs(L)), 3)", "(-1)^popcount(abs(L))", "folding(abs(L))"],
    &["valuation(L, 2) % 2", "valuation(abs(L) + 1, 4) % 3", "ilog(abs(L) + 1, 2) % 3", "ilog(abs(L) + 1, 8) % 2"],
    &["xor(L, L) % 5", "bit_and(L, L) % 3", "bit_or(L, 5) % 7", "(x - 2^ilog(x + 1, 2)) % 5", "(x + 1)/2^valuation(x + 1, 2) % 4"],
    &["sum(d for d in digits(abs(L), 4)) % 3", "count(d == 0 for d in digits(abs(L), 2)) % 2", "count(3 in {d} for d in digits(x, 4)) % 2"],
    &["sum(1 - d for d in digits(abs(L), 3)) % 4", "waltz(abs(L))", "valuation(x + 1, 3) % 2", "max(d for d in digits(x + 1, 3))"],
    &["count(true for d in zeckendorf(abs(L))) % 2", "fib_index(abs(L)) % 3", "(x - fib(fib_index(x))) % 3", "rabbit(abs(L))"],
    &["floor(L*sqrt(5)) % 3", "ceil(L*phi/2 + 1/3) % 4", "floor((L + 1)/phi^2) % 2"],
    &["floor(L*sqrt(2)) % 3", "floor(L/sqrt(2) + 1/2) % 2", "floor(L*sqrt(8)) % 2", "pell(abs(L))"],
    &["floor(L*sqrt(3)) % 3", "ceil(L*(1 + sqrt(3))/2) % 2"],
    &["floor(L*(3 + sqrt(13))/2) % 2"],
    &["floor(L*(5 + sqrt(21))/2) % 2"],
    &["tribonacci(abs(L))", "tribonacci(x + 1) + tribonacci(x)"],
    &["narayana(abs(L))", "max(narayana(x + j) for j in 0..1)"],
    &["ternary(abs(L))", "floor(x*phi) % 2 + squared(abs(L))"],
    &["mex(j % 4 for j in x..x + x % 3)", "max(j % 5 - 2 for j in x..x + x % 4 if j != x + 1)", "min(3 - j % 7 for j in x..x + x % 3)"],
];

/// Numbers whose reference values cost as much as `x`. Those with sums rest on guessed automata for prefix sums.
const NEAR_TERMS: &[&str] = &[
    "count(any(L == 2^t + 1 for t in 0..x + 4) for j in 1..1)",
    "if any(L == fib(t) + 2 for t in 1..x + 9) then 1 else 0",
    "if any(L == 3^t - 1 for t in 0..ilog(abs(L) + 1, 3)) then 1 else 0",
    "if any((x + 1) // 2^t % 4 == 3 for t in 0..ilog(x + 1, 2) - 1) then 1 else 0",
    "sum(rabbit(j) for j in x..2*x) % 3",
    "sum((-1)^popcount(j) for j in 0..abs(L))",
    "count(rabbit(x + j) == 0 for j in 1..abs(L)) % 2",
];

const PARTS: Grammar = Grammar(&[
    Symbol::term('L', &["x", "x + 1", "2*x + 1", "x - 9", "5 - x", "3*x"], &[]),
    Symbol::word('K', &["0", "1", "1", "2"]),
    RELATIONS,
]);

/// The same list of failures, or the same first error, on 30 points from `start`. Gives whether the automata applied.
fn agrees(start: &str, holds: &str) -> bool {
    // A finite variable could be taken one value at a time, with no automaton for the term.
    let end = format!("{start} + 29");
    let text =
        format!("{WORDS}[claim.c]\nfor = 'x >= {start}'\nwhere = 'x <= {end}'\nholds = '{holds}'\nbound = '{end}'");
    let (decided, expected) = (decide(&text, Some(40)).claims.remove(0), check(&text, Some(Method::Reference)));
    if let Some(error) = &decided.error {
        assert!(error.message.contains("does not apply") || expected.verdict == Verdict::Error, "{text}{error:?}");
        return expected.verdict == Verdict::Error;
    }
    assert_ne!(expected.verdict, Verdict::Error, "{text}");
    assert_eq!(decided.counterexamples.unwrap_or_default(), expected.counterexamples.unwrap_or_default(), "{text}");
    true
}

fn each_term_agrees(terms: &[&str], start: impl Fn(&mut Choices) -> String) {
    for term in terms {
        let case = |choices: &mut Choices| (start(choices), PARTS.expand(choices, &format!("({term}) R K"), &[], 1));
        let applied = for_all(4, case, |(start, holds)| agrees(start, holds));
        assert!(applied.contains(&true), "automata never took {term}");
    }
}

#[test]
fn each_automaton_agrees_with_arithmetic_near_zero() {
    each_term_agrees(&[&TERMS.concat(), NEAR_TERMS].concat(), |choices| choices.pick(&["0", "0", "20"]).into());
}

#[test]
fn each_automaton_agrees_with_arithmetic_far_out() {
    each_term_agrees(&TERMS.concat(), |choices| match choices.below(4) {
        0 => format!("2^{} - 9", 20 + choices.below(50)),
        1 => format!("fib({}) - 9", 30 + choices.below(70)),
        _ => (choices.seed() >> 2).to_string(),
    });
}

#[test]
fn the_letters_of_a_word_are_those_of_its_fixed_point() {
    let morphism = |choices: &mut Choices| {
        let (letters, is_polynomial) = (2 + choices.below(3), choices.below(2) == 0);
        let mut images: Vec<Vec<_>> =
            (0..letters).map(|_| (0..=choices.below(3)).map(|_| choices.below(letters)).collect()).collect();
        for (letter, image) in images.iter_mut().enumerate().filter(|_| is_polynomial) {
            image.retain(|&part| part > letter);
            image.insert(choices.below(image.len() + 1), letter);
        }
        images[0].retain(|&part| !is_polynomial || part > 0);
        images[0].insert(0, 0);
        images[0].push(1);
        (images, choices.below(20_000))
    };
    for_all(30, morphism, |(images, far)| {
        let word = fixed_point(images, far + 200);
        for start in [0, *far] {
            let value = word[start..start + 20].iter().fold(0u64, |value, &letter| 4 * value + letter as u64);
            let holds = format!("sum(w(n + j)*4^(19 - j) for j in 0..19) == {value}");
            let text = format!("{}[claim.c]\nfor = 'n in {start}..{start}'\nholds = '{holds}'", word_table(images));
            for method in [Method::Reference, Method::Sweep] {
                assert_eq!(check(&text, Some(method)).verdict, Verdict::Proved, "{text}");
            }
        }
    });
}
