//! A replay needs only the report, and notices when it has been altered.

mod common;

use common::Scratch;
use serde_json::{Value, json};

const SPEC: &str = "
define = 'a(n) = n^2 + n + 41'

[claim.euler]
for = 'n >= 0'
holds = 'is_prime(a(n))'

[claim.squares]
for = 'n >= 0'
holds = 'n != 7777'
bound = 5000

[claim.pairs]
for = 'x >= 0, y >= 0'
holds = 'x*y != 12'

[claim.halves]
for = 'q in {1/2, 3/2}'
holds = 'q < 1'

[claim.pole]
for = 'n >= 0'
holds = '1/(n - 9) < 2'
";

fn replay(report: &Value, options: &[&str]) -> common::Outcome {
    let scratch = Scratch::with(&[("r.json", &common::unsealed(report.clone()).to_string())]);
    let outcome = scratch.upto(&[&["replay", "r.json"], options].concat());
    assert_eq!(std::fs::read_dir(scratch.root()).unwrap().count(), 1, "a replay writes nothing");
    outcome
}

fn report(options: &[&str]) -> Value {
    let scratch = Scratch::with(&[("a.toml", SPEC)]);
    serde_json::from_str(&scratch.upto(&[&["check", "a.toml", "--format", "json"], options].concat()).stdout).unwrap()
}

#[test]
fn an_honest_report_replays_and_says_what_was_left_out() {
    for report in [report(&[]), report(&["--counterexamples", "3"]), report(&["--shard", "1/2"])] {
        replay(&report, &[]).exits(0).prints("not rechecked: any other point");
        replay(&report, &["--full"]).exits(0).prints("rechecked: every point");
    }
}

#[test]
fn an_altered_report_fails() {
    let honest = report(&[]);
    for (pointer, value) in [
        ("/claims/0/counterexample/point/n", json!("39")),
        ("/claims/0/counterexample/point/n", json!("41")),
        ("/claims/0/counterexample/point/n", json!("10^10^10")),
        ("/claims/0/counterexample/values/a(n)", json!("1682")),
        ("/claims/0/verdict", json!("verified")),
        ("/claims/0/statement", json!("for n >= 0: true")),
        ("/claims/1/verified_up_to", json!("6000")),
        ("/claims/1/verdict", json!("proved")),
        ("/claims/2/counterexample/point", json!({ "x": "4", "y": "3" })),
        ("/claims/3/counterexample/point/q", json!("5/2")),
        ("/claims/4/error/point/n", json!("8")),
        ("/spec/text", json!(SPEC.replace("41", "43"))),
    ] {
        let mut altered = honest.clone();
        *altered.pointer_mut(pointer).unwrap() = value;
        replay(&altered, &[]).exits(1).prints("MISMATCH");
    }
}

#[test]
fn only_a_full_replay_finds_a_needle_and_it_obeys_the_time() {
    let with_bound = |bound: &str, name: &str| {
        let mut report = report(&["--claim", name]);
        for pointer in ["/claims/0/bound", "/claims/0/verified_up_to", "/claims/0/covered/0/to"] {
            *report.pointer_mut(pointer).unwrap() = json!(bound);
        }
        report
    };
    replay(&with_bound("900000", "squares"), &["--full"]).exits(1).prints("n = 7777");
    let scratch = Scratch::with(&[("a.toml", "[claim.c]\nfor = 'n >= 0'\nholds = 'gcd(n, n + 1) == 1'")]);
    scratch.upto(&["check", "a.toml"]).exits(0);
    let far = scratch.report("a").to_string().replace("\"1000\"", "\"1000000000000000\"");
    replay(&serde_json::from_str(&far).unwrap(), &["--full", "--time", "1s"]).exits(3).prints("NOT RECHECKED");
}

#[test]
fn listed_counterexamples_are_the_first_and_the_list_says_how_far_it_is_complete() {
    // A007634: the n for which n^2 + n + 41 is composite.
    for jobs in ["1", "2"] {
        let claims = report(&["--counterexamples", "5", "--jobs", jobs])["claims"].clone();
        let listed: Vec<_> =
            claims[0]["counterexamples"].as_array().unwrap().iter().map(|point| point["n"].clone()).collect();
        assert_eq!(listed, ["40", "41", "44", "49", "56"]);
        assert_eq!((&claims[0]["verified_up_to"], &claims[0]["searched_up_to"]), (&json!("39"), &json!("56")));
        assert_eq!(
            (&claims[2]["counterexamples"][4], &claims[2]["searched_up_to"]),
            (&json!({ "x": "1", "y": "12" }), &json!("11"))
        );
    }
}
