//! Proofs by induction as a user meets them: `uses`, what a failure says, `replay` and `export`.
//!
//! The tests that are ignored need z3.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{Scratch, conjecture, unsealed};
use serde_json::{Value, json};

fn case(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/induction").join(name)).unwrap()
}

/// A folder with the report of one claim, which must be proved.
fn proved(spec: &str, claim: &str) -> (Scratch, Value) {
    let scratch = Scratch::with(&[("spec.toml", spec)]);
    scratch
        .upto(&["check", "spec.toml", "--claim", claim, "--method", "induction", "--bound", "all"])
        .exits(0)
        .prints("proved");
    let report = scratch.report("spec");
    (scratch, report)
}

fn parts(report: &mut Value) -> &mut Vec<Value> {
    report["claims"][0]["proof"]["certificate"]["parts"].as_array_mut().unwrap()
}

fn lemmas(report: &mut Value) -> Vec<&mut Value> {
    parts(report).iter_mut().filter_map(|part| part.get_mut("lemmas")?.as_array_mut()).flatten().collect()
}

fn write_forged(scratch: &Scratch, report: Value) {
    fs::write(scratch.path("forged.json"), unsealed(report).to_string()).unwrap();
}

/// Copies of a report in which a bound `q*f(n) >= ...` or `<= ...` is off by 1. Each was the best that the values allow.
fn with_a_false_lemma(report: &Value) -> Vec<Value> {
    let forge = |place: usize| {
        let mut forged = report.clone();
        let holds = lemmas(&mut forged).swap_remove(place)["says"].get_mut("holds")?;
        let text = holds.as_str().filter(|text| text.starts_with(|first: char| first.is_ascii_digit()))?;
        *holds = json!(format!("{text} {} 1", if text.contains('>') { '+' } else { '-' }));
        Some(forged)
    };
    let forged: Vec<_> = (0..lemmas(&mut report.clone()).len()).filter_map(forge).collect();
    assert!(!forged.is_empty());
    forged
}

#[test]
fn replay_rechecks_a_proof_and_rejects_a_false_lemma_or_a_missing_step() {
    let (scratch, report) = proved(&conjecture("fibonachos.toml"), "ties");
    scratch.upto(&["replay", "reports/spec.json"]).exits(0).prints("the whole argument by induction");
    let mut forgeries = with_a_false_lemma(&report);
    for place in 0..parts(&mut report.clone()).len() {
        forgeries.push(report.clone());
        parts(forgeries.last_mut().unwrap()).remove(place);
    }
    for (place, lemma) in lemmas(&mut report.clone()).into_iter().enumerate() {
        for key in ["base", "measure"].into_iter().filter(|key| lemma.get(key).is_some()) {
            forgeries.push(report.clone());
            lemmas(forgeries.last_mut().unwrap())[place].as_object_mut().unwrap().remove(key);
        }
        forgeries.push(report.clone());
        lemmas(forgeries.last_mut().unwrap())[place]["step"].as_array_mut().unwrap().pop();
    }
    for forged in forgeries {
        write_forged(&scratch, forged);
        scratch.upto(&["replay", "forged.json"]).exits(1).prints("the certificate fails");
    }
}

#[test]
fn replay_rejects_an_argument_that_goes_in_a_circle() {
    let spec = "[claim.a]\nfor = 'n >= 0'\nholds = 'n < 10^30 or n >= 10^30'\n[claim.b]\nfor = 'n >= 0'\nholds = 'n < 10^20'\n";
    let (scratch, report) = proved(spec, "a");
    let lemma = |name: &str, uses: &str, at: &str, measure: &str| {
        let says = json!({ "variables": { "n": "integer" }, "where": "n >= 0", "holds": "n < 10^20" });
        json!({ "name": name, "says": says, "measure": [measure], "step": [{ "apply": uses, "at": { "n": at } }] })
    };
    for (circle, complaint) in [
        (
            json!([{ "lemmas": [lemma("A", "B", "n", "n")] }, { "lemmas": [lemma("B", "A", "n", "n")] }]),
            "not proved before it",
        ),
        (json!([{ "lemmas": [lemma("A", "B", "n", "n"), lemma("B", "A", "n", "n")] }]), "does not follow"),
        (json!([{ "lemmas": [lemma("A", "A", "n + 1", "-n")] }]), "does not follow"),
    ] {
        let mut forged = report.clone();
        parts(&mut forged).splice(..0, circle.as_array().unwrap().clone());
        write_forged(&scratch, forged);
        scratch.upto(&["replay", "forged.json"]).exits(1).prints(complaint);
    }
}

#[test]
fn uses_must_name_other_claims_and_never_lead_back() {
    for (uses, complaint) in [
        ("['second']", "`second` uses `first`, which in turn rests on it"),
        ("['first']", "`first` uses itself"),
        ("['secnod']", "did you mean `second`?"),
        ("'second'", "must be a list of names in quotes"),
    ] {
        let spec = format!(
            "claim.first = {{ holds = 'true', uses = {uses} }}\nclaim.second = {{ holds = 'true', uses = ['first'] }}"
        );
        Scratch::with(&[("spec.toml", &spec)]).upto(&["check", "spec.toml"]).exits(2).complains_of(complaint);
    }
}

#[test]
fn a_failure_names_the_step_and_a_lemma_that_is_not_proved_is_never_assumed() {
    let check = [
        "check",
        "spec.toml",
        "--claim",
        "stern-fibonacci-bound",
        "--method",
        "induction",
        "--bound",
        "100",
        "--time",
        "9m",
        "--format",
        "json",
    ];
    let reason = |spec: String| {
        let report: Value =
            serde_json::from_str(&Scratch::with(&[("spec.toml", &spec)]).upto(&check).exits(3).stdout).unwrap();
        report["claims"][0]["reason"].as_str().unwrap().to_owned()
    };
    let alone = reason(case("hinted.toml").replace("uses = [\"stern-pair\"]", ""));
    assert!(
        alone.contains("do not rule out `n = ") && alone.contains("`s(n) = ") && alone.contains("`uses`"),
        "{alone}"
    );
    let pair = "s(n) + s(n + 1) <= fib(k + 3) and max(s(n), s(n + 1)) <= fib(k + 2)";
    let false_far_out = reason(case("hinted.toml").replace(pair, "s(n) <= fib(k + 2) and n < 10^9"));
    assert!(false_far_out.contains("`stern-pair`, which it uses, is not proved"), "{false_far_out}");
}

#[test]
fn a_lemma_that_only_automata_prove_is_used_and_rechecked() {
    let spec = r#"
        define = """
        t(n) = if n == 0 then 0 else (t(n // 2) + n) % 2
        a(n) = if n == 0 then 0 else a(n - 1) + (if t(3*n) == t(3*n + 5) == t(3*n + 10) == t(3*n + 15) == t(3*n + 20) == t(3*n + 25) == t(3*n + 30) then 0 else fib(n))
        """
        claim.short-runs = { for = "n >= 0", holds = "any(t(n + 5*k) != t(n) for k in 1..6)" }
        claim.sum = { for = "n >= 0", holds = "a(n) == fib(n + 2) - 1", uses = ["short-runs"] }
    "#;
    let (scratch, mut report) = proved(spec, "sum");
    scratch.upto(&["replay", "reports/spec.json"]).exits(0);
    let cited = parts(&mut report).iter_mut().find_map(|part| part.get_mut("cited")).unwrap();
    cited["proof"]["certificate"] = json!({});
    write_forged(&scratch, report);
    scratch.upto(&["replay", "forged.json"]).exits(1).prints("no proof of that claim by automata");
}

#[test]
fn open_problems_stay_open() {
    let spec = r#"
        define = """
        steps(n) = if n == 1 then 0 else 1 + steps(if even(n) then n/2 else 3*n + 1)
        Q(n) = if n <= 2 then 1 else Q(n - Q(n - 1)) + Q(n - Q(n - 2))
        """
        claim.collatz = { for = "n >= 1", holds = "steps(n) >= 0" }
        claim.hofstadter = { for = "n >= 1", holds = "Q(n) <= n" }
    "#;
    let scratch = Scratch::with(&[("spec.toml", spec)]);
    scratch.upto(&["check", "spec.toml", "--method", "induction"]).exits(3);
    for claim in scratch.report("spec")["claims"].as_array().unwrap() {
        assert_eq!(claim["verdict"], "incomplete");
        assert!(claim["reason"].as_str().unwrap().contains("always ends and has a value"), "{claim}");
    }
}

#[test]
fn a_claim_with_no_point_is_not_proved() {
    let scratch =
        Scratch::with(&[("spec.toml", "claim.c = { for = 'n >= 0', where = 'fib(n) < 0', holds = 'false' }")]);
    scratch.upto(&["check", "spec.toml", "--method", "induction"]).exits(3).prints("no point was found");
}

#[test]
fn markdown_and_html_lay_out_the_lemmas_and_steps() {
    let (scratch, _) = proved(&conjecture("fibonachos.toml"), "ties");
    let show = |format| scratch.upto(&["show", "reports/spec.json", "--format", format]).exits(0);
    show("markdown").prints("**Lemma 1.**").prints("- Unfold `score(heap, i, mine)`.").prints("**Theorem.**");
    show("html").prints("<b>Loop 2.</b>").prints("<code>heap &gt;= 0 and i &gt;= 1</code>");
}

/// The files that `export` writes.
fn exported(scratch: &Scratch, report: &str, claim: &str) -> Vec<std::path::PathBuf> {
    let listing =
        scratch.upto(&["export", report, "--claim", claim, "--to", "smtlib", "--output", "smt"]).exits(0).stdout;
    listing.lines().map(|line| scratch.path(line)).collect()
}

#[test]
fn export_writes_commented_files_inside_its_folder_whatever_the_claim_is_called() {
    let name = "../a (check-sat)";
    let (scratch, _) = proved(&format!("[claim.'{name}']\nfor = 'n >= 5'\nholds = '2^n > n^2'"), name);
    for file in exported(&scratch, "reports/spec.json", name) {
        assert_eq!(file.parent(), Some(&*scratch.path("smt")));
        let text = fs::read_to_string(file).unwrap();
        assert!(text.starts_with("; The claim `../a (check-sat)`: for n >= 5"), "{text}");
        assert_eq!(text.lines().filter(|line| !line.starts_with(';') && line.contains("check-sat")).count(), 1);
    }
    scratch
        .upto(&["export", "reports/spec.json", "--claim", "b", "--to", "smtlib", "-o", "smt"])
        .exits(2)
        .complains_of("no proof of `b`");
}

fn z3(file: &Path) -> String {
    String::from_utf8(Command::new("z3").arg("-T:120").arg(file).output().expect("z3 must be installed").stdout)
        .unwrap()
}

#[test]
#[ignore = "needs z3"]
fn z3_confirms_every_obligation_of_the_cases() {
    let (table, mut confirmed) = (case("../expected.tsv"), 0);
    for row in table.lines().filter_map(|row| row.strip_prefix("induction/")?.strip_suffix("\tproved\t-")) {
        let (file, claim) = row.split_once('\t').unwrap();
        let (scratch, _) = proved(&case(file), claim);
        for file in exported(&scratch, "reports/spec.json", claim) {
            assert_eq!(z3(&file), "unsat\n", "{row}: {}", file.display());
            confirmed += 1;
        }
    }
    println!("{confirmed} obligations");
    assert!(confirmed > 100);
}

#[test]
#[ignore = "needs z3"]
fn z3_finds_a_false_lemma() {
    for claim in ["ties", "majority"] {
        let (scratch, report) = proved(&conjecture("fibonachos.toml"), claim);
        for forged in with_a_false_lemma(&report) {
            write_forged(&scratch, forged);
            assert!(exported(&scratch, "forged.json", claim).iter().any(|file| z3(file) == "sat\n"));
        }
    }
}
