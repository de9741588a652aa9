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

#[test]
fn what_terms_prints_is_read_back() {
    let tables = [("2^n - 5", "n in 0..70", "n", "d(n)"), ("x^3 - 9*y", "x in -2..3, y in x..3", "(x, y)", "d(x, y)")];
    for (expression, domain, index, term) in tables {
        let claims = format!(
            "claim.all.for = '{domain}'\nclaim.all.holds = '{term} == {expression}'\n\
             claim.only.for = '{index} in d'\nclaim.only.holds = '{term} == {expression}'"
        );
        let formats = if index == "n" {
            &["list", "bfile", "csv", "json", "grid", "latex"][..]
        } else {
            &["csv", "json", "grid", "latex"]
        };
        for format in formats {
            let scratch = Scratch::with(&[
                ("empty.toml", "define = 'z = 0'"),
                ("s.toml", &format!("data.d.file = 'terms'\n{claims}")),
            ]);
            let printed =
                scratch.upto(&["terms", "empty.toml", expression, "--for", domain, "--format", format]).exits(0);
            fs::write(scratch.path("terms"), printed.stdout).unwrap();
            scratch.upto(&["check", "s.toml"]).exits(0);
            scratch.upto(&["replay", "reports/s.json"]).exits(0);
        }
    }
}

#[test]
fn a_term_that_a_file_skips_stays_missing() {
    let spec =
        |keys: &str| format!("[data.d]\nfile = 'b.txt'\n{keys}\n[claim.c]\nfor = 'n in 1..3'\nholds = 'd(n) > 0'");
    let check = |keys| {
        Scratch::with(&[("s.toml", &spec(keys)), ("b.txt", "1 5\n3 6\n4 7")]).upto(&["check", "s.toml"]).exits(2)
    };
    check("").complains_of("`gaps = true`");
    check("gaps = true").prints("n = 2");
    check("gaps = true\noffset = 0").complains_of("remove `layout` and `offset`");
}

#[test]
fn a_triangle_says_how_to_index_it() {
    let entry = "%I A007318\n%S A007318 1,1,1,1,2,1\n%O A007318 0,5\n%K A007318 nonn,tabl\n";
    let scratch =
        Scratch::with(&[("b.txt", entry), ("flat.toml", "data.d.file = 'b.txt'\nclaim.c.holds = 'd(4) == 2'")]);
    scratch.upto(&["new", "s.toml", "--from", "b.txt"]).exits(0).prints("triangle read by rows");
    scratch.upto(&["check", "s.toml"]).exits(0);
    assert_eq!(scratch.upto(&["eval", "s.toml", "a(2, 1)"]).stdout, "2\n");
    scratch.upto(&["check", "flat.toml"]).exits(0).complains_of("`d` is a triangle read by rows");
    scratch.upto(&["eval", "flat.toml", "d(2, 1)"]).exits(2).complains_of("layout = \"triangle\"");
}
