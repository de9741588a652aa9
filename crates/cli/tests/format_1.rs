//! Every later version must open the files in `format-1/`, which the first release wrote. Never make them again.
//!
//! The counterexamples in `tables.toml` were computed from the definitions by a separate program.

mod common;

use std::fs;
use std::path::Path;

use common::Scratch;
use serde_json::{Value, json};
use upto_checker::Report;

fn fixtures() -> Scratch {
    let scratch = Scratch::with(&[]);
    scratch.copy_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1"), "");
    scratch
}

fn claim(report: &Value, name: &str) -> Value {
    report["claims"].as_array().unwrap().iter().find(|claim| claim["name"] == name).unwrap().clone()
}

/// A later version may add fields, and nothing else.
fn assert_keeps(new: &Value, old: &Value, place: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (key, old) in old {
                assert_keeps(new.get(key).unwrap_or(&Value::Null), old, &format!("{place}/{key}"));
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_keeps(new, old, place));
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

#[test]
fn a_report_opens_whole() {
    let scratch = fixtures();
    for name in ["verdicts", "tables"] {
        let stored = scratch.report(name);
        assert_keeps(&json!(serde_json::from_value::<Report>(stored.clone()).unwrap()), &stored, name);
    }
    let tally = "3 proved, 3 verified, 2 refuted, 1 incomplete, 1 error";
    scratch.upto(&["show", "reports/verdicts.json"]).exits(0).prints(tally);
}

#[test]
fn a_report_replays_with_its_certificates() {
    let scratch = fixtures();
    fs::remove_file(scratch.path("b000045.txt")).unwrap();
    let replayed = scratch.upto(&["replay", "reports/verdicts.json", "--time", "9m"]).exits(0);
    replayed.prints("by automata, from its certificate").prints("by periodicity").prints("fails at n = 4807526976");
}

#[test]
fn a_report_resumes() {
    let scratch = fixtures();
    let old = scratch.report("verdicts");
    let resume = ["check", "verdicts.toml", "--set", "k=2", "--resume"];
    // One of the claims is an error.
    assert_eq!(scratch.upto(&resume).exits(2).stderr, "");
    for old in old["claims"].as_array().unwrap() {
        let new = claim(&scratch.report("verdicts"), old["name"].as_str().unwrap());
        for field in ["mathematics", "verdict", "verified_up_to", "counterexample", "proof"] {
            assert_keeps(&new[field], &old[field], field);
        }
    }

    // Another method, so that the report shows which sizes were checked anew.
    let further = ["--bound", "3000", "--method", "reference", "--claim", "verified", "--claim", "incomplete"];
    assert_eq!(scratch.upto(&[&resume[..], &further].concat()).exits(0).stderr, "");
    for (name, from) in [("verified", "2001"), ("incomplete", "1001")] {
        let new = claim(&scratch.report("verdicts"), name);
        assert_keeps(&new["covered"], &json!([{ "method": "sweep" }, { "from": from, "to": "3000" }]), name);
        assert_eq!(new["verdict"], "verified");
    }
}

fn resumes_from_its_state_file(name: &str, counterexample: Value) {
    let scratch = fixtures();
    let resume = ["check", "tables.toml", "--resume", "--claim", name, "--bound"];
    // A state file that is not used gets a note.
    assert_eq!(scratch.upto(&[&resume[..], &["4e5"]].concat()).exits(1).stderr, "");
    let found = &claim(&scratch.report("tables"), name)["counterexample"];
    assert_eq!((&found["point"], &found["first"]), (&counterexample, &json!(true)));

    // Silence would also come of never opening the file.
    let (scratch, state) = (fixtures(), format!("reports/tables.{name}.state"));
    let bytes = fs::read(scratch.path(&state)).unwrap();
    fs::write(scratch.path(&state), &bytes[1..]).unwrap();
    let reached: u64 = claim(&scratch.report("tables"), name)["bound"].as_str().unwrap().parse().unwrap();
    scratch.upto(&[&resume[..], &[&(reached + 1).to_string()]].concat()).exits(0).complains_of("is not used");
}

#[test]
fn the_table_of_a_recurrence_resumes() {
    resumes_from_its_state_file("table", json!({ "n": "23828" }));
}

#[test]
fn the_window_of_a_recurrence_resumes() {
    resumes_from_its_state_file("window", json!({ "n": "24105" }));
}

#[test]
fn the_tables_of_one_heap_games_resume() {
    resumes_from_its_state_file("heap-outcomes", json!({ "n": "33002" }));
    resumes_from_its_state_file("heap-values", json!({ "n": "3010" }));
}

#[test]
fn the_sparse_solver_resumes() {
    resumes_from_its_state_file("sparse", json!({ "x": "210344", "y": "340344" }));
    resumes_from_its_state_file("sparse-with-steps", json!({ "x": "1941", "y": "3142" }));
}

/// `order/` has the window of each of two recurrences, which the first release saved by their place in the spec.
fn resume_in_another_order(claim_name: &str, change_report: bool) -> (common::Outcome, Value) {
    let scratch = fixtures();
    let text = fs::read_to_string(scratch.path("order/order.toml")).unwrap();
    let (head, rest) = text.split_once("define = \"\"\"\n").unwrap();
    let (definitions, claims) = rest.split_once("\"\"\"").unwrap();
    let groups: Vec<_> = definitions.split_inclusive("\n\n").collect();
    let reversed: String = groups.into_iter().rev().map(|group| format!("{group}\n")).collect();
    fs::write(scratch.path("order/order.toml"), format!("{head}define = \"\"\"\n{reversed}\"\"\"{claims}")).unwrap();
    let resume =
        ["check", "order/order.toml", "--reports", "order/reports", "--resume", "--claim", claim_name, "--bound"];
    if change_report {
        // There is nothing to check, so the report gets the new spec and the state file stays as it was.
        scratch.upto(&[&resume[..], &["5"]].concat()).exits(0);
    }
    let outcome = scratch.upto(&[&resume[..], &["9000"]].concat()).exits(1);
    let report = serde_json::from_slice(&fs::read(scratch.path("order/reports/order.json")).unwrap()).unwrap();
    (outcome, claim(&report, claim_name)["counterexample"]["point"].clone())
}

#[test]
fn tables_follow_their_definitions_into_another_order() {
    let (outcome, point) = resume_in_another_order("other-steps", false);
    assert_eq!((outcome.stderr.as_str(), point), ("", json!({ "n": "7000" })));
}

#[test]
fn tables_that_are_older_than_their_report_are_rebuilt() {
    for (name, why) in
        [("other-steps", "does not obey the rules"), ("other-starts", "does not say whose each table is")]
    {
        let (outcome, point) = resume_in_another_order(name, true);
        outcome.complains_of(why);
        assert_eq!(point, json!({ "n": "7000" }));
    }
}

/// A hash that changed would orphan every report of a claim that has that built-in or that kind of node.
#[test]
fn every_hash_of_mathematics_is_the_first_release_s() {
    let scratch = fixtures();
    let old = scratch.report("hashes");
    scratch.upto(&["check", "hashes.toml"]);
    let hashes = |report: &Value| -> Vec<_> {
        report["claims"]
            .as_array()
            .unwrap()
            .iter()
            .map(|claim| (claim["name"].clone(), claim["mathematics"].clone()))
            .collect()
    };
    let new = scratch.report("hashes");
    assert_ne!(new["tool"], old["tool"]);
    assert_eq!(hashes(&new), hashes(&old));
}
