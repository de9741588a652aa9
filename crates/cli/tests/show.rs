//! `upto show`, and its formats on `upto check`.

mod common;

use std::fs;
use std::process::Command;

use common::{FALSE_SPEC, Scratch, TRUE_SPEC, UPTO, conjecture};

#[test]
fn show_renders_what_check_did_and_exits_with_0() {
    let scratch = Scratch::with(&[("a.toml", TRUE_SPEC), ("b.toml", FALSE_SPEC)]);
    for format in ["text", "markdown", "html", "junit"] {
        let checked = scratch.upto(&["check", "a.toml", "b.toml", "--bound", "99", "--format", format]).exits(1);
        let shown = scratch.upto(&["show", "reports/a.json", "reports/b.json", "--format", format]);
        assert_eq!(shown.exits(0).prints("n = 40").stdout, checked.stdout);
    }
    let missing = scratch.upto(&["show", "reports/a.json", "none.json"]).exits(2).complains_of("none.json");
    assert_eq!(missing.stdout, "");
    scratch.upto(&["check", "b.toml", "--counterexamples", "0"]).exits(2).complains_of("--counterexamples");
}

#[test]
fn a_broken_spec_is_a_test_in_error() {
    let scratch = Scratch::with(&[("a.toml", TRUE_SPEC), ("b.toml", "[claim")]);
    let outcome = scratch.upto(&["check", "a.toml", "b.toml", "--bound", "9", "--format", "junit"]);
    outcome.exits(2).prints("errors=\"1\"").prints("b.toml");
}

#[test]
fn github_annotates_the_line_and_appends_the_summary() {
    let scratch = Scratch::with(&[("b.toml", &format!("\n\n{FALSE_SPEC}")), ("summary", "earlier")]);
    let mut command = Command::new(UPTO);
    command.args(["check", "b.toml", "--format", "github"]).env("GITHUB_STEP_SUMMARY", "summary");
    let output = command.current_dir(scratch.root()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stdout.starts_with(b"::error file=b.toml,line=3,"), "{output:?}");
    assert!(fs::read_to_string(scratch.path("summary")).unwrap().starts_with("earlier\n**1 claim"));
}

#[test]
fn a_shell_runs_the_command_to_the_same_result() {
    let spec = "define = 'k = 1'\n[claim.small]\nfor = 'n >= 0'\nholds = 'n < k'\n[claim.other]\nholds = 'k > 0'\n";
    for path in ["./-a b'$(echo x);`echo y`.toml", "it's\n\u{1b}é.toml"] {
        let scratch = Scratch::with(&[(path, spec)]);
        let options = ["--set", "k=2 * 3", "--claim", "small", "--bound", "10^30", "--format", "markdown"];
        let markdown = scratch.upto(&[&["check", path], &options[..]].concat()).exits(1).stdout;
        let command = markdown.lines().find_map(|line| line.strip_prefix("upto check ")).unwrap();
        let script = format!("\"$0\" check {command} --format json");
        let output = Command::new("bash").args(["-c", &script, UPTO]).current_dir(scratch.root()).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).expect(command);
        assert_eq!(report["claims"].as_array().unwrap().len(), 1);
        assert_eq!(report["claims"][0]["counterexample"]["point"]["n"], "6");
        assert_eq!(report["claims"][0]["bound"], format!("1{}", "0".repeat(30)));
    }
}

#[test]
fn the_board_has_wythoffs_pairs() {
    let scratch = Scratch::with(&[("w.toml", &conjecture("wythoff-variant.toml"))]);
    scratch.upto(&["check", "w.toml", "--claim", "eight-is-sharp", "--bound", "20"]).exits(0);
    let report = upto_checker::internal::read_report(&scratch.path("reports/w.json")).unwrap().report;
    let [Some(upto_report::Picture::Board(board))] = &upto_checker::internal::illustrate(&report)[..] else { panic!() };
    // OEIS A000201 and A001950.
    let lower = [0, 1, 3, 4, 6, 8, 9, 11, 12, 14, 16, 17, 19];
    let upper = [0, 2, 5, 7, 10, 13, 15, 18, 20, 23, 26, 28, 31];
    assert!(board.positions.iter().copied().filter(|(x, y)| x <= y).eq(lower.into_iter().zip(upper)));
    assert_eq!(board.failure, Some((4, 7)));
}

#[test]
fn a_comparison_is_drawn_only_where_the_spec_bears_it_out() {
    let scratch = Scratch::with(&[("a.toml", "[claim.c]\nfor = 'n >= 1'\nholds = '0 < n*n < 10*n'\n")]);
    scratch.upto(&["check", "a.toml", "--format", "html"]).exits(1).prints("<svg");
    let mut report = upto_checker::internal::read_report(&scratch.path("reports/a.json")).unwrap().report;
    let [Some(upto_report::Picture::Comparison(sides))] = &upto_checker::internal::illustrate(&report)[..] else {
        panic!()
    };
    let drawn = sides.samples.iter().map(|sample| (sample.heights, sample.fails));
    assert!(drawn.eq((1..=30).map(|n| ([n * n, 10 * n].map(f64::from), n >= 10))));

    let claim = |holds| format!("[claim.c]\nfor = 'n >= 1'\nholds = '{holds}'\n");
    let endless = format!("define = 'f(n) = f(n + 1) + 1'\n{}", claim("f(n) < 0"));
    for text in [endless, claim("n > 0"), "not a spec".into()] {
        report.spec.text = text;
        assert_eq!(upto_checker::internal::illustrate(&report), [None]);
    }
}
