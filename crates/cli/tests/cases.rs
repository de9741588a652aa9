//! Runs each row of `cases/expected.tsv`: a spec, a claim, its verdict, and the point that the verdict names.
//!
//! To add a case, add a row. Specs are under `cases/`, except that `core/` stands for `conjectures/`.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Scratch, conjecture};
use upto_report::Report;

fn cases_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

/// Recorded counterexamples are removed, so that they cannot steer the search.
fn spec_without_answers(file: &str) -> String {
    let text = match file.strip_prefix("core/") {
        Some(name) => conjecture(name),
        None => fs::read_to_string(cases_folder().join(file)).unwrap(),
    };
    text.split_inclusive('\n').filter(|line| !line.starts_with("counterexample = ")).collect()
}

/// The verdict and point as the table spells them, or else what went wrong.
fn answer(file: &str, claim: &str) -> String {
    let scratch = Scratch::with(&[("spec.toml", &spec_without_answers(file))]);
    // A spec's data files are in the folder `data` beside it.
    for data in fs::read_dir(cases_folder().join(file).with_file_name("data")).into_iter().flatten().flatten() {
        fs::create_dir_all(scratch.path("data")).unwrap();
        fs::copy(data.path(), scratch.path("data").join(data.file_name())).unwrap();
    }
    let outcome = scratch.upto(&["check", "spec.toml", "--claim", claim, "--format", "json"]);
    let claims = serde_json::from_str::<Report>(&outcome.stdout).map(|report| report.claims).unwrap_or_default();
    let Some(result) = claims.into_iter().find(|result| result.name == claim) else {
        return format!("no result: {outcome:?}");
    };
    let point = result.counterexample.map(|found| found.point).or_else(|| result.error?.point).unwrap_or_default();
    let coordinates: Vec<_> = point.iter().map(|(name, value)| format!("{name}={value}")).collect();
    format!("{} {}", result.verdict, if point.is_empty() { "-".into() } else { coordinates.join(",") })
}

#[test]
fn every_case_gets_its_expected_answer() {
    let table = fs::read_to_string(cases_folder().join("expected.tsv")).unwrap();
    let rows: Vec<_> = table.lines().skip(1).collect();
    assert!(!rows.is_empty());
    let mut wrong = Vec::new();
    for row in &rows {
        let [file, claim, verdict, point] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("a row needs four columns: {row:?}");
        };
        let (expected, actual) = (format!("{verdict} {point}"), answer(file, claim));
        if actual != expected {
            wrong.push(format!("{file} {claim}: expected {expected}, got {actual}"));
        }
    }
    assert!(wrong.is_empty(), "{} of {} cases are wrong:\n{}", wrong.len(), rows.len(), wrong.join("\n"));
}
