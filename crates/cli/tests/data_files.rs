//! `[data]` from files, and `upto new`.

mod common;

use std::fs;

use common::Scratch;
use serde_json::json;

const SPEC: &str = "[data.d]\nfile = 'b.txt'\noffset = 0\n[claim.c]\nfor = 'n in d'\nholds = 'd(n) == n + 7'\n";

#[test]
fn a_file_is_found_beside_its_spec_and_recorded() {
    let scratch = Scratch::with(&[("in/s.toml", SPEC), ("in/b.txt", "3 7\n4 8\n"), ("b.txt", "0 0\n")]);
    let outcome = scratch.upto(&["check", "in/s.toml", "--format", "json"]).exits(0);
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["spec"]["data_files"], json!({"d": {"offset": "3", "terms": ["7", "8"]}}));
    scratch.upto(&["eval", "in/s.toml", "d(1)"]).exits(0).prints("8");
}

#[test]
fn a_bad_file_is_named_with_the_cause() {
    let check = |file| Scratch::with(&[("s.toml", SPEC), file]).upto(&["check", "s.toml"]).exits(2);
    check(("b.txt", "1 1\n3 1\n")).complains_of("`b.txt`").complains_of("line 2: there is a gap");
    check(("b.txt/inside", "")).complains_of("not a regular file");
    check(("other.txt", "")).complains_of("`b.txt`");
    check(("b.txt", &"#".repeat((32 << 20) + 1))).complains_of("32 MiB");
}

#[test]
fn a_starter_passes_and_overwrites_nothing() {
    let scratch = Scratch::with(&[("mine.toml", "mine")]);
    scratch.upto(&["new", "s.toml"]).exits(0);
    scratch.upto(&["check", "s.toml"]).exits(0);
    scratch.upto(&["new", "mine.toml"]).exits(2).complains_of("exists already");
    assert_eq!(fs::read_to_string(scratch.path("mine.toml")).unwrap(), "mine");
}

#[test]
fn the_name_of_an_entry_stays_text() {
    let name = "\"\"\" ''' \\ \n[claim.x]\nholds = 'false'\r\u{1b}\u{7f} #";
    let reply = json!([{"number": 45, "name": name, "offset": "-1,2", "data": "-3,4"}]).to_string();
    let scratch = Scratch::with(&[("reply.json", &reply)]);
    scratch.upto(&["new", "s.toml", "--from", "reply.json"]).exits(0);
    scratch.upto(&["check", "s.toml"]).exits(0);
    let spec = &scratch.report("s")["spec"];
    assert_eq!((&spec["title"], &spec["source"]), (&json!(name), &json!("https://oeis.org/A000045")));
    scratch.upto(&["eval", "s.toml", "A000045(0)"]).exits(0).prints("4");
}
