//! Games that no special solver takes, some with cycles and errors that an early stop could pass over.

use upto_testing::{Choices, for_all};

use super::*;

#[test]
fn general_games_agree_with_the_literal_mex() {
    let spec = |choices: &mut Choices| {
        #[rustfmt::skip]
        let forms = [
            "(x - k, y) for k in 1..x", "(x, y - k) for k in 1..min(y, 3)", "(x - k*y, y) for k in 1..x if y > 0", "(x - 1, y + 2)",
            "(k, min(y, k)) for k in 0..x - 1", "(x - d, y) for d in divisors(x + 1)", "(x - 2, y - 1)", "(x/2, y) if even(x) and x > 0",
            "(a, b) for a in 0..x for b in 0..y if a + b < x + y and odd(a*b)", "(x - k, 2*k) for k in 1..min(x, y)",
            "(x + 1, y) if x == 6 and y == 3", "(x - 1, y // (x - 8)^2)", "(x/2, y) if x == 9",
        ];
        let moves: Vec<_> = (0..=choices.below(3)).map(|_| choices.pick(&forms)).collect();
        let terminal = choices.pick(&["false", "false", "x*y == 0", "x + y <= 2", "x == y"]);
        let holds = choices.pick(&[
            "not g.is_p(x, y) or x < 7",
            "not g.is_misere_p(x, y) or y < 7",
            "g.grundy(x, y) != 2",
            "g.misere_grundy(x, y) + x < 14",
            "g.is_p(x, y) iff all(not g.is_p(a, b) for (a, b) in g.options(x, y))",
        ]);
        format!(
            "[game.g]\nposition = '(x, y)'\nmoves = {moves:?}\nterminal = '{terminal}'\n\
             [claim.c]\nfor = 'x >= 0, y >= 0'\nholds = '{holds}'\nbound = 11"
        )
    };
    let verdicts = for_all(60, spec, |text| agree(text));
    assert!([Verdict::Verified, Verdict::Refuted, Verdict::Error].iter().all(|verdict| verdicts.contains(verdict)));
}

#[test]
fn an_outcome_stops_early_only_where_every_play_is_shown_to_end() {
    let spec = |extra: &str| {
        format!(
            "[game.g]\nposition = 'n'\nmoves = ['0 if n > 0', '{extra}']\n[claim.c]\nfor = 'n >= 1'\nholds = 'not g.is_p(n)'\nbound = 5000"
        )
    };
    for (extra, verdict) in
        [("n // 2 - 1", Verdict::Verified), ("n if n == 4000", Verdict::Error), ("n/3 if n == 4000", Verdict::Error)]
    {
        assert_eq!(agree(&spec(extra)), verdict, "{extra}");
    }
}

#[test]
fn a_far_counterexample_is_confirmed_by_the_mex_rule_and_the_report_says_so() {
    let text = "[game.g]\nposition = '(x, y)'\n\
        moves = ['(x - k, y) for k in 1..x', '(x, y - k) for k in 1..y', '(x - k, y - k) for k in 1..min(x, y)']\n\
        [claim.c]\nfor = 'x >= 0, y >= 0'\nwhere = 'g.is_p(x, y)'\nholds = 'y - x != 1000'\nbound = 3000";
    let found = check(text, None).counterexample.unwrap();
    // floor(1000*phi) is 1618.
    assert!(!found.confirmed && found.confirmation.unwrap().contains("holds at g.is_p(1618, 2618)"));
}
