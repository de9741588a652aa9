//! Comparisons of Grundy values as questions about single values.

use upto_lang::reference::frame_with;
use upto_lang::{Ask, Callee, Kind};
use upto_plan::narrow_queries;
use upto_testing::games::{WYTHOFF, game};
use upto_testing::{load, reference};

#[test]
fn narrowing_keeps_values_and_errors() {
    for holds in [
        "g.grundy(x, y) == 2",
        "3 != g.misere_grundy(x, y)",
        "g.grundy(x, y) < 2",
        "2 < g.grundy(x, y)",
        "g.grundy(x, y) >= 1",
        "g.grundy(x, y) <= 0",
        "g.grundy(x, y) not in {1, 3}",
        "let v = g.grundy(x, y); y > 2 and (v == 1 or v > 3)",
    ] {
        let program =
            load(&format!("{}[claim.c]\nfor = 'x >= 0, y >= 0'\nholds = '{holds}'", game("g", WYTHOFF, "false")));
        let claim = &program.claims[0];
        let (mut narrowed, mut reference) = (claim.holds.clone(), reference(&program));
        narrow_queries(&mut narrowed, &|_| false);
        assert_eq!(narrowed, claim.holds);
        narrow_queries(&mut narrowed, &|_| true);
        let asks_grundy = |kind: &Kind| matches!(kind, Kind::Call(Callee::Game(query), _) if query.ask == Ask::Grundy);
        assert!(!narrowed.contains(&|expr| asks_grundy(&expr.kind)), "{holds}");
        for (x, y) in (-1..8i64).flat_map(|x| (-1..8i64).map(move |y| (x, y))) {
            let frame = &mut frame_with(&[x.into(), y.into()], claim.frame.len());
            assert_eq!(reference.evaluate(&narrowed, frame), reference.evaluate(&claim.holds, frame), "{holds}");
        }
    }
}
