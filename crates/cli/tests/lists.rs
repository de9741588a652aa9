//! Lists in each command: limits, resuming, shards, replay and the report's formats.

mod common;

use common::Scratch;

/// Of the partitions with three distinct parts whose product is 60, the first is 5 + 4 + 3.
const PRODUCT: &str = "[claim.c]\nfor = 'n >= 0, p in partitions(n)'\nholds = 'length(p) != 3 or product(p) != 60'\n";
const POINT: &str = "[5, 4, 3]";

#[test]
fn a_list_in_a_counterexample_is_resumed_replayed_and_shown() {
    let scratch = Scratch::with(&[("a.toml", PRODUCT)]);
    scratch.upto(&["check", "a.toml", "--bound", "11"]).exits(0);
    scratch.upto(&["check", "a.toml", "--bound", "20", "--resume"]).exits(1).prints(POINT);
    assert_eq!(scratch.report("a")["claims"][0]["counterexample"]["point"]["p"], POINT);
    scratch.upto(&["replay", "reports/a.json"]).exits(0);
    for format in ["text", "markdown", "html", "junit", "github"] {
        let shown = scratch.upto(&["show", "reports/a.json", "--format", format]).stdout;
        assert!(shown.replace("%2C", ",").contains("5, 4, 3"), "{shown}");
    }
}

#[test]
fn a_collection_too_large_to_hold_stops_on_time() {
    let scratch = Scratch::with(&[("a.toml", "[claim.c]\nfor = 's in subsets(1..100)'\nholds = 'sum(s) <= 5050'\n")]);
    scratch.upto(&["check", "a.toml", "--time", "1s", "--memory", "128M"]).exits(3);
    assert_eq!(scratch.report("a")["claims"][0]["verdict"], "incomplete");
}

#[test]
fn explain_takes_a_finite_claim_over_lists() {
    let scratch = Scratch::with(&[("a.toml", "[claim.c]\nfor = 'p in permutations(1..11)'\nholds = 'sum(p) == 66'\n")]);
    scratch.upto(&["explain", "a.toml"]).exits(0).prints("memory: constant");
}

#[test]
fn a_table_of_positions_counts_towards_the_memory_limit() {
    let spec = "game.kayles.octal = '0.77'\ngame.rows.sum = 'kayles'\n\
                [claim.c]\nholds = 'rows.misere_grundy([90, 80, 70]) < 1000'\n";
    let scratch = Scratch::with(&[("a.toml", spec)]);
    scratch.upto(&["check", "a.toml", "--memory", "48M"]).exits(3).prints("memory");
}

#[test]
fn a_cycle_of_moves_is_shown() {
    let spec = "[game.g]\nposition = 'h: list'\nmoves = ['reverse(h)']\n[claim.c]\nholds = 'g.is_p([1, 2])'\n";
    Scratch::with(&[("a.toml", spec)]).upto(&["check", "a.toml"]).exits(2).prints("[1, 2]").prints("[2, 1]");
}

#[test]
fn an_index_from_another_language_gets_its_mend() {
    let scratch = Scratch::with(&[("a.toml", PRODUCT)]);
    scratch.upto(&["eval", "a.toml", "[4, 5][0]"]).exits(2).complains_of("counted from 1");
    scratch.upto(&["eval", "a.toml", "[4, 5][-1]"]).exits(2).complains_of("`last(p)`");
    scratch.upto(&["eval", "a.toml", "length([1..10^9])"]).exits(2).complains_of("2^26 items");
}
