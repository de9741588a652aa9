//! `upto check` on folders and lists of specs.

mod common;

use common::{FALSE_SPEC, Scratch, TRUE_SPEC};
use serde_json::json;

#[test]
fn sub_folders_are_mirrored_and_json_is_one_report_a_line() {
    let scratch = Scratch::with(&[
        ("conjectures/games/v1.2.toml", TRUE_SPEC),
        ("conjectures/a.toml", TRUE_SPEC),
        ("conjectures/notes.txt", "not a spec"),
    ]);
    let outcome = scratch.upto(&["check", "--format", "json"]).exits(0);
    let printed: Vec<serde_json::Value> = outcome.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(printed, [scratch.report("a"), scratch.report("games/v1.2")]);
}

#[test]
fn a_bad_spec_does_not_stop_the_others() {
    let scratch = Scratch::with(&[("specs/bad.toml", "[claim"), ("specs/good.toml", TRUE_SPEC)]);
    let outcome = scratch.upto(&["check", "missing.toml", "specs"]).exits(2);
    outcome.complains_of("bad.toml").complains_of("missing.toml").prints("2 specs could not be checked");
    assert_eq!(scratch.report("good")["claims"][0]["verdict"], "verified");
    assert!(!scratch.has_report("bad"));
}

#[test]
fn a_folder_without_specs_is_an_error() {
    Scratch::with(&[("empty/notes.txt", "")]).upto(&["check", "empty"]).exits(2).complains_of("no spec");
}

#[test]
fn hidden_files_and_other_tools_toml_are_skipped_unless_named() {
    let foreign = [
        ("Cargo.toml", "[package]\nname = 'x'\n[dependencies]\nfolds = '1'\ngame = { path = 'game' }"),
        ("py/pyproject.toml", "\u{feff}[project]\nname = 'x'\ndescription = 'y'"),
        ("rustfmt.toml", ""),
        ("netlify.toml", "[[headers]]\nfor = '/*'"),
        ("site.toml", "name = 'x'\ntitle = 'y'\n[params.colours]\nlink = 'red'"),
    ];
    let ours = [("a.toml", TRUE_SPEC), (".b.toml", FALSE_SPEC), (".git/c.toml", "[claim")];
    let scratch = Scratch::with(&[&foreign[..], &ours].concat());
    // As Emacs leaves beside a file that is being edited.
    #[cfg(unix)]
    std::os::unix::fs::symlink("nowhere", scratch.path(".#a.toml")).unwrap();
    let outcome = scratch.upto(&["check", "."]).exits(0).prints("1 claim in");
    assert_eq!(outcome.stderr.matches("note: skipped").count(), foreign.len());
    outcome.complains_of("note: skipped ./Cargo.toml: it is not a spec");

    scratch.upto(&["check", "Cargo.toml"]).exits(2).complains_of("unknown key `package`");
    scratch.upto(&["check", ".b.toml"]).exits(1);
    scratch.upto(&["check", ".git"]).exits(2).complains_of("c.toml");
    scratch.upto(&["check", "py"]).exits(2).complains_of("no spec");
}

#[test]
fn what_may_be_a_spec_is_never_skipped() {
    let doubtful = [
        ("plural.toml", "[claims.x]\nholds = '1 < 2'"),
        ("slip.toml", "[clam.x]"),
        ("capital.toml", "[Claim.x]"),
        ("other-word.toml", "[lemma.x]\nholds = '1 < 2'"),
        ("two-slips.toml", "[[lemma]]\nhold = '1 < 2'"),
        ("range.toml", "[check.x]\nfor = 'n >= 1'\nassert = 'n > 0'"),
        ("no-table.toml", "holds = true"),
        ("definitions.toml", "defin = 'k = 1'"),
        ("game.toml", "[gmae.nim]\nposition = 'n'"),
        ("begun.toml", "title = 'To do'"),
        ("empty.toml", ""),
        ("broken.toml", "[package"),
        ("Cargo.toml", "[clam.x]\nholds = '1 < 2'"),
    ];
    for file in doubtful {
        let outcome = Scratch::with(&[("a.toml", TRUE_SPEC), file]).upto(&["check", "."]).exits(2);
        outcome.complains_of(file.0).prints("1 spec could not be checked");
    }
}

#[test]
fn two_specs_may_not_write_one_report() {
    let scratch = Scratch::with(&[("a/same.toml", TRUE_SPEC), ("b/same.toml", FALSE_SPEC)]);
    scratch.upto(&["check", "a", "b/same.toml"]).exits(2).complains_of("would both write");
    assert!(!scratch.has_report("same"));
}

#[test]
fn a_spec_named_twice_is_checked_once() {
    let scratch = Scratch::with(&[("a/same.toml", TRUE_SPEC)]);
    scratch.upto(&["check", "a", "./a/same.toml"]).exits(0).prints("1 claim in");
}

#[test]
fn a_claim_need_belong_to_one_spec_only() {
    let scratch = Scratch::with(&[("conjectures/false.toml", FALSE_SPEC), ("conjectures/true.toml", TRUE_SPEC)]);
    scratch.upto(&["check", "--claim", "holds", "--claim", "absent"]).exits(2).complains_of("`absent`");
    assert!(!scratch.has_report("true"));
    scratch.upto(&["check", "--claim", "holds"]).exits(0);
    assert!(scratch.has_report("true") && !scratch.has_report("false"));
}

#[test]
fn a_constant_need_belong_to_one_spec_only() {
    let with_constant = "define = 'limit = 5000'\n[claim.below]\nfor = 'n >= 0'\nholds = 'n < limit'\n";
    let scratch = Scratch::with(&[("conjectures/with.toml", with_constant), ("conjectures/without.toml", TRUE_SPEC)]);
    scratch.upto(&["check", "--set", "absent=7"]).exits(2).complains_of("`absent`");
    scratch.upto(&["check", "--set", "limit=7"]).exits(1).prints("at n = 7");
    assert_eq!(scratch.report("with")["spec"]["set"], json!({ "limit": "7" }));
    assert_eq!(scratch.report("without")["spec"]["set"], json!({}));
}
