//! Shards merge to the result of one run, and a missing one shows as a gap.

mod common;

use common::Scratch;
use serde_json::Value;

const SPEC: &str = "
[claim.holds]
for = 'n >= -5'
holds = 'n*n >= n'
bound = 100_000

[claim.fails]
for = 'x >= 0, y >= 0'
holds = 'x*y != 1517 and x + y != 250'
bound = 400
counterexample = { x = 37, y = 41 }

[claim.rare]
for = 'n >= 0'
where = 'n == 77'
holds = 'odd(n)'

[claim.finite]
for = 'n in 1..500'
holds = 'n > 0'

[claim.fact]
holds = 'fib(12) == 144'
";

fn shards(scratch: &Scratch) -> Vec<String> {
    let run = |index: usize| {
        scratch.upto(&["check", "a.toml", "--shard", &format!("{index}/3")]).exits(0);
        format!("reports/a.shard-{index}-of-3.json")
    };
    (0..3).map(run).collect()
}

fn merge(scratch: &Scratch, reports: &[&String], status: i32) -> Value {
    let arguments =
        ["merge", "--output", "reports/merged.json"].into_iter().chain(reports.iter().map(|path| path.as_str()));
    scratch.upto(&arguments.collect::<Vec<_>>()).exits(status);
    scratch.report("merged")["claims"].clone()
}

fn results(mut claims: Value) -> Value {
    for claim in claims.as_array_mut().unwrap() {
        for field in ["seconds", "cross_checks", "audits"] {
            claim[field].take();
        }
    }
    claims
}

#[test]
fn the_merge_equals_the_unsharded_result() {
    let scratch = Scratch::with(&[("a.toml", SPEC)]);
    let paths = shards(&scratch);
    assert_eq!(scratch.report("a.shard-1-of-3")["claims"][0]["verdict"], "incomplete");
    let merged = merge(&scratch, &[&paths[2], &paths[0], &paths[1], &paths[0]], 0);
    scratch.upto(&["check", "a.toml"]).exits(0);
    assert_eq!(results(merged), results(scratch.report("a")["claims"].clone()));
}

#[test]
fn a_missing_shard_leaves_a_named_gap_and_no_first_counterexample() {
    let scratch = Scratch::with(&[("a.toml", SPEC)]);
    let paths = shards(&scratch);
    let claims = merge(&scratch, &[&paths[0], &paths[2]], 3);
    assert_eq!(claims[0]["verified_up_to"], scratch.report("a.shard-0-of-3")["claims"][0]["covered"][0]["to"]);
    assert!(claims[0]["reason"].as_str().unwrap().contains("shard 1/3"), "{claims}");
    assert_eq!(claims[1]["counterexample"]["first"], false);
}

#[test]
fn shards_of_other_mathematics_are_refused() {
    let scratch = Scratch::with(&[("a.toml", SPEC), ("b.toml", &SPEC.replace("n*n >= n", "n*n >= -n"))]);
    scratch.upto(&["check", "a.toml", "--shard", "0/2"]).exits(0);
    scratch.upto(&["check", "b.toml", "--shard", "1/2"]).exits(0);
    let paths = ["reports/a.shard-0-of-2.json", "reports/b.shard-1-of-2.json"];
    scratch.upto(&["merge", paths[0], paths[1], "--output", "out.json"]).exits(2).complains_of("same mathematics");
}

#[test]
fn work_that_each_shard_redoes_is_announced() {
    let spec = "define = 's(0) = 0 s(n) = s(n - 1) + n'\n[claim.c]\nfor = 'n >= 0'\nholds = 's(n) >= n'";
    Scratch::with(&[("a.toml", spec)]).upto(&["check", "a.toml", "--shard", "1/2"]).exits(0).complains_of("redoes");
}

#[test]
fn a_merge_does_not_take_one_shards_earlier_bound_for_its_own() {
    let scratch = Scratch::with(&[("a.toml", SPEC)]);
    let paths = shards(&scratch);
    scratch.upto(&["check", "a.toml", "--shard", "0/3", "--resume"]).exits(0);
    assert!(scratch.report("a.shard-0-of-3")["run"]["resumed_from"].is_object());
    merge(&scratch, &[&paths[0], &paths[1], &paths[2]], 0);
    assert!(scratch.report("merged")["run"]["resumed_from"].is_null());
}
