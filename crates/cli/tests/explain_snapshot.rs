//! The method, solver and storage of every claim in `conjectures/`, so that no change loses a fast path unnoticed.

mod common;

use std::path::Path;

use common::Scratch;

#[test]
fn the_conjectures_are_planned_as_recorded() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let scratch = Scratch::with(&[]);
    scratch.copy_in(&package.join("../../conjectures"), "");
    let files = walkdir::WalkDir::new(scratch.root()).into_iter().map(|entry| entry.unwrap().into_path());
    let mut specs: Vec<_> = (files.filter(|path| path.extension().is_some_and(|ending| ending == "toml")))
        .map(|path| path.strip_prefix(scratch.root()).unwrap().to_string_lossy().replace('\\', "/"))
        .collect();
    specs.sort();
    let explained: String =
        specs.iter().map(|spec| format!("# {spec}\n{}\n", scratch.upto(&["explain", spec]).exits(0).stdout)).collect();
    // These lines come from a trial, which a clock ends.
    let is_measured = |line: &&str| line.starts_with("  memory: ") || line.starts_with("  it leaves native code");
    let explained: String = explained.split_inclusive('\n').filter(|line| !is_measured(line)).collect();
    let snapshot = package.join("tests/explain_snapshot.txt");
    if std::env::var_os("UPTO_WRITE_SNAPSHOT").is_some() {
        std::fs::write(&snapshot, &explained).unwrap();
    }
    let recorded = std::fs::read_to_string(snapshot).unwrap();
    for (now, then) in explained.lines().zip(recorded.lines()) {
        assert_eq!(now, then, "if this is meant, run the test again with UPTO_WRITE_SNAPSHOT=1");
    }
    assert_eq!(explained.lines().count(), recorded.lines().count());
}
