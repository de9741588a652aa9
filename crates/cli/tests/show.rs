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
fn a_folder_gives_each_current_report_under_it_once() {
    let scratch = Scratch::with(&[
        ("specs/a.toml", TRUE_SPEC),
        ("specs/games/b.toml", FALSE_SPEC),
        ("specs/superseded/c.toml", TRUE_SPEC),
        ("reports/.hidden.json", "{"),
        ("reports/.cache/d.json", "{"),
        ("reports/a.holds.state", "upto state 2"),
        ("reports/package.json", r#"{ "name": "other", "spec": 1 }"#),
    ]);
    scratch.upto(&["check", "specs", "--bound", "999"]).exits(1);
    scratch.upto(&["check", "specs/a.toml", "--bound", "99"]).exits(0);
    for paths in [&["reports"][..], &["reports", "./reports/games", "reports/a.json"]] {
        let shown = scratch.upto(&[&["show"], paths].concat()).exits(0).prints("3 claims").prints("n = 40");
        shown.complains_of("skipped reports/package.json").complains_of("skipped 1 superseded report under");
    }
    scratch.upto(&["show", "reports/superseded"]).exits(0).prints("2 claims");
    scratch.upto(&["show", "reports", "reports/package.json"]).exits(2).complains_of("cannot read");
}

#[test]
fn a_folder_with_no_report_or_a_damaged_one_is_an_error() {
    let scratch = Scratch::with(&[("a.toml", TRUE_SPEC), ("reports/other.json", "[]")]);
    scratch.upto(&["show", "reports"]).exits(2).complains_of("there is no report (*.json) under reports");
    scratch.upto(&["check", "a.toml", "--bound", "9"]).exits(0);
    let sound = scratch.report("a").to_string();
    for damaged in ["", &sound[..99], &sound.replace("verified", "?"), &sound.replace("\"format\":1", "\"format\":9")] {
        fs::write(scratch.path("reports/b.json"), damaged).unwrap();
        assert_eq!(scratch.upto(&["show", "reports"]).exits(2).complains_of("b.json").stdout, "");
    }
}

#[test]
fn shards_are_shown_until_a_report_beside_them_has_their_results() {
    for (spec, finding) in [(TRUE_SPEC, "up to 1000"), (FALSE_SPEC, "n = 40")] {
        let scratch = Scratch::with(&[("a.toml", spec)]);
        scratch.upto(&["check", "a.toml", "--bound", "9"]).exits(0);
        for shard in ["0/2", "1/2"] {
            scratch.upto(&["check", "a.toml", "--bound", "1000", "--shard", shard]);
        }
        scratch.upto(&["show", "reports", "--format", "markdown"]).prints("3 claims").prints("`a.toml --shard 1/2`");
        scratch.upto(&["merge", "reports/a.shard-0-of-2.json", "reports/a.shard-1-of-2.json", "-o", "reports/a.json"]);
        let shown = scratch.upto(&["show", "reports"]).exits(0).prints("1 claim in").prints(finding);
        shown.complains_of("skipped 2 merged shard reports");
    }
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
