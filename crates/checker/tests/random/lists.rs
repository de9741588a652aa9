//! Lists, games on lists, and sums of games.

use upto_checker::{Method, Verdict};
use upto_testing::{Choices, Grammar, RELATIONS, Symbol, for_all};

use crate::{agree, check};

/// `L` is a list and `N` a number. Since a grammar's own brackets mark a scope, those of a list are written `⟦ ⟧`.
const LISTS: &[Symbol] = &[
    Symbol::term(
        'L',
        &["p", "p", "⟦⟧", "⟦N, C⟧", "digits(n + 5*C, 3)", "divisors(n + C)"],
        &[
            "concat(L, L)",
            "reverse(L)",
            "sort(L)",
            "unique(L)",
            "L⟦C..⟧",
            "concat(L, ⟦C, 0⟧)⟦1..2⟧",
            "replace(concat(⟦1⟧, L), 1, N)",
            "⟦[N] for W in L⟧",
            "⟦W for W in L if [N R N]⟧",
            "if N R N then L else L",
            "last(sort(⟦L, L⟧))",
            "nth(1 + N % 2, q for q in permutations({1, 2, 3 + abs(N)}))",
            "rotate(L, C)",
        ],
    ),
    Symbol::term(
        'N',
        &["V", "V", "C", "length(p)", "2^62 + V"],
        &[
            "N + N",
            "N*N",
            "N - N",
            "sum(L)",
            "length(L)",
            "max(concat(L, ⟦N⟧))",
            "mex(L)",
            "concat(L, ⟦N⟧)⟦1⟧",
            "L⟦C⟧",
            "from_digits(L, C + 1)",
            "count(N in L for i in 1..2)",
            "count(L == L for i in 1..1)",
            "sum(length(q)*sum(q) for q in subsets(⟦v % 4 for v in L⟧))",
        ],
    ),
    Symbol::word('C', &["1", "2", "3"]),
    Symbol::word('F', &["partitions(n)", "compositions(n)", "subsets(1..n)", "words(0..1, n)", "permutations(2..n)"]),
    RELATIONS,
];

fn expand(symbols: &[Symbol], choices: &mut Choices, form: &str, depth: u32) -> String {
    Grammar(symbols).expand(choices, form, &["n"], depth).replace('⟦', "[").replace('⟧', "]")
}

#[test]
fn functions_of_lists_agree() {
    let define = "rotate(q, k) = if k == 0 or q == [] then q else rotate(concat(q[2..], [q[1]]), k - 1)";
    let spec = |choices: &mut Choices| {
        let family = expand(LISTS, choices, "F", 0);
        let holds = expand(LISTS, choices, "(from_digits(L, 7) + N) % 3 != 0", 3);
        format!("define = '{define}'\n[claim.c]\nfor = 'n >= 0, p in {family}'\nholds = '{holds}'\nbound = 5")
    };
    let verdicts = for_all(120, spec, |text| agree(text));
    let refuted = verdicts.iter().filter(|&&verdict| verdict == Verdict::Refuted).count();
    assert!(refuted > verdicts.len() / 3 && verdicts.contains(&Verdict::Error));
}

#[test]
fn games_on_lists_agree() {
    let moves = [
        "h[2..]",
        "h[1..length(h) - 1]",
        "replace(h, 1, h[1] - 1)",
        "replace(h, i, h[i] - 2) for i in 1..length(h)",
        "[v - 1 for v in h if v > 1]",
        "sort(replace(h, length(h), k)) for k in 0..last(h) - 1",
        "concat([h[1] + h[2]], h[3..]) if length(h) > 1",
        "reverse(h) if h[1] > last(h) + 3",
    ];
    let spec = |choices: &mut Choices| {
        let moves: Vec<_> = (0..=choices.below(3)).map(|_| choices.pick(&moves)).collect();
        let holds = choices.pick(&[
            "g.is_n(p)",
            "g.is_misere_n(p)",
            "g.grundy(p) != 1",
            "g.misere_grundy(p) != 2",
            "length(g.winning_moves(p)) != 1",
            "even(length(g.options(p)))",
        ]);
        format!(
            "[game.g]\nposition = 'h: list'\nmoves = {moves:?}\nterminal = 'h == []'\n\
             [claim.c]\nfor = 'n >= 0, p in compositions(n)'\nholds = '{holds}'\nbound = 6"
        )
    };
    let verdicts = for_all(60, spec, |text| agree(text));
    assert!(verdicts.iter().filter(|&&verdict| verdict == Verdict::Refuted).count() > verdicts.len() / 2);
}

/// The moves on a row of heaps that a digit of a hexadecimal code allows, when it takes `taken` tokens.
fn moves_by_hand(taken: usize, digit: usize) -> Vec<String> {
    let leaves = [
        ("[]", "if r == 0"),
        ("[r]", "if r > 0"),
        ("[a, r - a]", "for a in 1..r - 1"),
        ("[a, b, r - a - b]", "for a in 1..r for b in 1..r - a - 1"),
    ];
    let allowed = leaves.iter().enumerate().filter(|(bit, _)| digit >> bit & 1 == 1);
    allowed
        .map(|(_, (heaps, parts))| {
            format!(
                "sort(concat(h[1..i - 1], {heaps}, h[i + 1..])) for i in 1..length(h) for r in {{h[i] - {taken}}} {parts}"
            )
        })
        .collect()
}

#[test]
fn a_sum_agrees_with_the_same_game_written_out() {
    let spec = |choices: &mut Choices| {
        let digits: Vec<_> = (0..=choices.below(3)).map(|_| 1 + choices.below(15)).collect();
        let code: String = digits.iter().map(|digit| format!("{digit:X}")).collect();
        let moves: Vec<_> = digits.iter().enumerate().flat_map(|(at, &digit)| moves_by_hand(at + 1, digit)).collect();
        let same =
            ["is_p", "grundy", "is_misere_p", "misere_grundy"].map(|ask| format!("rows.{ask}(p) == hand.{ask}(p)"));
        format!(
            "game.heap.hexadecimal = '0.{code}'\ngame.rows.sum = 'heap'\n\
             game.hand = {{ position = 'h: list', moves = {moves:?} }}\n\
             [claim.c]\nfor = 'n >= 0, p in partitions(n)'\nbound = 9\n\
             holds = '{} and heap.misere_grundy(n) == hand.misere_grundy([n])'",
            same.join(" and ")
        )
    };
    for_all(25, spec, |text| {
        for method in [None, Some(Method::Reference)] {
            assert_eq!(check(text, method).verdict, Verdict::Verified, "{text}");
        }
    });
}
