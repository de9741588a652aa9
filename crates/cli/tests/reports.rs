//! What `upto check` puts in a report.

mod common;

use common::{Scratch, TRUE_SPEC, conjecture};
use serde_json::{Value, json};

const MAJORITY_FROM_ONE: &str = r#"
[claim.majority-from-one]
for = "n >= 1"
holds = "a(n) > n/2 iff in_odd_block(n)"
bound = 1e7
counterexample = { n = 3 }
"#;

#[test]
fn a_refutation_is_reported_in_full() {
    let spec = conjecture("fibonachos.toml") + MAJORITY_FROM_ONE;
    let scratch = Scratch::with(&[("conjectures/fibonachos.toml", &spec)]);
    let outcome = scratch.upto(&["check", "--claim=majority-from-one", "--method=sweep", "--format=json"]).exits(0);
    let report = scratch.report("fibonachos");
    assert_eq!(serde_json::from_str::<Value>(&outcome.stdout).unwrap(), report);

    let values = json!({ "a(n)": "2", "n/2": "3/2", "a(n) > n/2": "true", "in_odd_block(n)": "false" });
    for (field, expected) in [
        ("/format", json!(1)),
        ("/tool/name", json!("upto")),
        ("/tool/version", json!(env!("CARGO_PKG_VERSION"))),
        ("/spec/path", json!("conjectures/fibonachos.toml")),
        ("/spec/source", json!("https://oeis.org/A382814")),
        ("/spec/text", json!(spec)),
        ("/spec/set", json!({})),
        ("/claims/0/name", json!("majority-from-one")),
        ("/claims/0/statement", json!("for n >= 1: a(n) > n/2 iff in_odd_block(n)")),
        ("/claims/0/verdict", json!("refuted")),
        ("/claims/0/as_expected", json!(true)),
        ("/claims/0/bound", json!("10000000")),
        ("/claims/0/verified_up_to", json!("2")),
        ("/claims/0/counterexample/point", json!({ "n": "3" })),
        ("/claims/0/counterexample/values", values),
        ("/claims/0/counterexample/first", json!(true)),
        ("/claims/0/counterexample/confirmed", json!(true)),
        ("/claims/0/error", Value::Null),
        ("/claims/0/method", json!("sweep")),
    ] {
        assert_eq!(report.pointer(field), Some(&expected), "{field}");
    }
    assert_eq!(report["spec"]["sha256"].as_str().map(str::len), Some(64));
}

#[test]
fn a_finite_claim_is_proved_and_has_no_bound() {
    let scratch = Scratch::with(&[("spec.toml", "[claim.small]\nfor = 'n in 1..9'\nholds = 'n < 10'\n")]);
    scratch.upto(&["check", "spec.toml", "--bound", "5"]).exits(0);
    let claim = &scratch.report("spec")["claims"][0];
    assert_eq!(claim["verdict"], "proved");
    assert!(claim["bound"].is_null() && claim["verified_up_to"].is_null(), "{claim}");
}

#[test]
fn the_thread_count_does_not_change_the_report() {
    for name in ["fibonachos.toml", "wythoff-variant.toml"] {
        let [one, two] = ["1", "2"].map(|jobs| {
            let scratch = Scratch::with(&[("spec.toml", &conjecture(name))]);
            scratch.upto(&["check", "spec.toml", "--bound", "200000", "--jobs", jobs]).exits(0);
            let mut report = scratch.report("spec");
            assert_eq!(report["run"].take()["threads"].to_string(), jobs);
            for claim in report["claims"].as_array_mut().unwrap() {
                claim["seconds"].take();
            }
            report
        });
        assert_eq!(one, two, "{name}");
    }
}

#[test]
fn a_report_holds_no_absolute_path() {
    let spec = format!("{TRUE_SPEC}[claim.divides]\nfor = 'n >= 0'\nholds = '1/n > 0'\n");
    let (here, elsewhere) = (Scratch::with(&[("inside.toml", &spec)]), Scratch::with(&[("outside.toml", &spec)]));
    for (folder, name) in [(&here, "inside"), (&elsewhere, "outside")] {
        here.upto(&["check", folder.path(&format!("{name}.toml")).to_str().unwrap()]).exits(2);
        let report = here.report(name);
        let folder_name = folder.root().file_name().unwrap().to_str().unwrap();
        assert!(!report.to_string().contains(folder_name), "{report}");
        assert!(report["spec"]["path"].as_str().unwrap().ends_with(&format!("{name}.toml")));
    }
}

#[test]
fn a_proof_that_leaves_the_report_is_noted() {
    let scratch = Scratch::with(&[("s.toml", "claim.c = { for = 'n >= 0', holds = 'even(2*n)' }")]);
    scratch.upto(&["check", "s.toml", "--bound", "all"]).exits(0);
    scratch.upto(&["check", "s.toml"]).exits(0).complains_of("the earlier proof of `c` is now in");
}
