//! A refutation gives the case or the move that settles it.

mod common;

use common::{Scratch, unsealed};
use serde_json::{Value, json};

const RULES: &str = r#"
define = "is_smooth(n) = all(p < 7 for p in prime_factors(n))"
[game.nim]
position = "x"
moves = ["x - k for k in 1..x"]
[game.heaps]
sum = "nim"
[game.kayles]
octal = "0.77"
[game.takeaway]
position = "x"
moves = ["x - 1", "x - 2"]
[game.wythoff]
position = "(x, y)"
moves = ["(x - k, y) for k in 1..x", "(x, y - k) for k in 1..y", "(x - k, y - k) for k in 1..min(x, y)"]
"#;

fn refuted(domain: &str, holds: &str) -> Scratch {
    let scratch = Scratch::with(&[("s.toml", &format!("{RULES}[claim.c]\nfor = '{domain}'\nholds = '{holds}'"))]);
    scratch.upto(&["check", "s.toml"]).exits(1);
    scratch
}

/// `replay` must find them again.
fn witnesses(domain: &str, holds: &str) -> Value {
    let scratch = refuted(domain, holds);
    assert!(!scratch.upto(&["replay", "reports/s.json"]).exits(0).stdout.contains("witness"));
    scratch.report("s")["claims"][0]["counterexample"]["witnesses"].clone()
}

#[test]
fn a_fold_gives_the_case_that_decides_it() {
    // 341 = 11*31 is the first pseudoprime to the base 2.
    let found = witnesses("n in 3..999", "2^(n - 1) % n == 1 implies not any(n % d == 0 for d in 2..n - 1)");
    let part = "any(n % d == 0 for d in 2..n - 1)";
    assert_eq!(found, json!([{"part": part, "kind": "any", "at": {"d": "11"}, "values": {"n % d": "0"}}]));

    let found = witnesses("n >= 1", "all(a^2 + b^2 != n^2 for a in 1..n for (b, c) in {(a + 1, 0)})");
    assert_eq!((&found[0]["kind"], &found[0]["at"]), (&json!("all"), &json!({"a": "3", "b": "4", "c": "0"})));

    let found = witnesses("n >= 1", "is_smooth(2*n)");
    assert_eq!((&found[0]["within"], &found[0]["at"]), (&json!("is_smooth(14)"), &json!({"p": "7"})));
    assert_eq!(witnesses("n >= 1", "is_smooth(7*n) or is_smooth(11*n)")[1]["within"], "is_smooth(11)");
    assert_eq!(witnesses("n >= 1", "any(k*k == n for k in 1..n)"), Value::Null);
}

#[test]
fn a_position_claimed_to_be_p_gives_its_winning_move() {
    for (domain, holds, from, to) in [
        ("n >= 1", "wythoff.is_p(n, 2*n)", "(2, 4)", "(2, 1)"),
        ("n >= 1", "wythoff.grundy(n, 2*n) == 0", "(2, 4)", "(2, 1)"),
        ("n in 3..3", "kayles.is_p(n)", "3", "1 + 1"),
        ("n in 4..4", "heaps.is_p([1, n, 2])", "[1, 4, 2]", "[1, 3, 2]"),
        ("n in 4..4", "heaps.is_p([1, 4, 2])", "[1, 4, 2]", "[1, 3, 2]"),
        ("n in 5..5", "nim.is_misere_p(n)", "5", "1"),
        ("n in 29999999..29999999", "takeaway.is_p(n)", "29999999", "29999997"),
    ] {
        let found = &witnesses(domain, holds)[0];
        assert_eq!([&found["kind"], &found["from"], &found["to"]], ["winning-move", from, to], "{holds}");
    }
    assert_eq!(witnesses("n >= 1", "wythoff.is_n(n, 2*n)"), Value::Null);
}

#[test]
fn every_format_shows_a_witness_and_replay_rejects_a_false_one() {
    let scratch = refuted("n >= 1", "wythoff.is_p(n, 2*n)");
    for format in ["text", "markdown", "html", "junit", "github"] {
        scratch.upto(&["show", "reports/s.json", "--format", format]).prints("winning move for wythoff.is_p(n, 2*n)");
    }
    let mut report = unsealed(scratch.report("s"));
    report["claims"][0]["counterexample"]["witnesses"][0]["to"] = "(2, 2)".into();
    std::fs::write(scratch.path("forged.json"), report.to_string()).unwrap();
    scratch.upto(&["replay", "forged.json"]).exits(1).prints("the witness of");
}
