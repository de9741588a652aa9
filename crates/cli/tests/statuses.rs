//! The exit statuses of `upto check`.

mod common;

use std::io::{self, Write};
use std::process::Command;

use common::{FALSE_SPEC, Outcome, Scratch, TRUE_SPEC, UPTO};

const VACUOUS_SPEC: &str = "[claim.vacuous]\nfor = 'n >= 0'\nwhere = 'n > 10^6'\nholds = 'even(n)'\n";
const ERROR_SPEC: &str = "[claim.divides]\nfor = 'n >= 0'\nholds = '1/(n - 5) < 2'\n";

fn check(spec: &str, options: &[&str]) -> Outcome {
    Scratch::with(&[("conjectures/spec.toml", spec)]).upto(&[&["check"], options].concat())
}

fn recording(n: u32) -> String {
    format!("{FALSE_SPEC}counterexample = {{ n = {n} }}\n")
}

#[test]
fn expected_results_exit_0() {
    let outcome = check(TRUE_SPEC, &["--bound", "1e5"]).exits(0).prints("up to 10^5").prints("All as expected.");
    assert_eq!(outcome.stderr, "", "progress is for terminals only");
    check(&recording(40), &[]).exits(0).prints("at n = 40, as recorded");
    check(&recording(40), &["--bound", "39"]).exits(0).prints("lies past the bound");
}

#[test]
fn surprises_exit_1() {
    check(FALSE_SPEC, &[]).exits(1).prints("REFUTED").prints("at n = 40");
    check(&recording(41), &[]).exits(1).prints("records the first counterexample at n = 41");
    check(&recording(20), &["--bound", "30"]).exits(1);
}

#[test]
fn errors_exit_2() {
    check(ERROR_SPEC, &[]).exits(2).prints("ERROR").prints("at n = 5");
    check("[claim.c]\nholds = '1 +'\n", &[]).exits(2).complains_of("spec.toml");
    check("title = 'no claims'\n", &[]).exits(2).complains_of("error: ");
}

#[test]
fn bad_usage_exits_2_and_names_the_mistake() {
    for (option, value) in [
        ("--bound", "lots"),
        ("--bound", "-5"),
        ("--jobs", "0"),
        ("--method", "guess"),
        ("--format", "yaml"),
        ("--set", "no-value"),
        ("--claim", "absent"),
    ] {
        check(TRUE_SPEC, &[option, value]).exits(2).complains_of(value);
    }
    check(TRUE_SPEC, &["--set", "absent=1"]).exits(2).complains_of("absent");
}

#[test]
fn a_report_that_cannot_be_written_exits_2() {
    let scratch = Scratch::with(&[("spec.toml", TRUE_SPEC), ("occupied", "a file, not a folder")]);
    scratch.upto(&["check", "spec.toml", "--reports", "occupied"]).exits(2).complains_of("occupied");
}

#[test]
fn a_claim_that_admits_no_point_exits_3() {
    check(VACUOUS_SPEC, &[]).exits(3).prints("INCOMPLETE");
}

#[test]
fn statuses_take_precedence_in_the_order_2_1_3() {
    check(&[VACUOUS_SPEC, FALSE_SPEC, TRUE_SPEC].concat(), &[]).exits(1);
    check(&[VACUOUS_SPEC, ERROR_SPEC, FALSE_SPEC].concat(), &[]).exits(2);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let scratch = Scratch::with(&[("spec.toml", TRUE_SPEC)]);
    for (arguments, status) in [(&["check", "spec.toml"][..], 3), (&["eval", "spec.toml", "1"], 0)] {
        let (reader, mut writer) = io::pipe().unwrap();
        drop(reader);
        // Another test's child may hold a copy of the read end for a moment as it starts.
        while writer.write(b"\n").is_ok() {}
        let output = Command::new(UPTO).args(arguments).current_dir(scratch.root()).stdout(writer).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert_eq!(output.status.code(), Some(status));
    }
}
