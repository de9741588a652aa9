//! Proofs by automata as a user meets them: what a failure says, finite claims, and `export`.

mod common;

use std::fs;

use common::{Scratch, conjecture, unsealed};
use serde_json::json;

fn with_claim(head: &str, domain: &str, holds: &str) -> Scratch {
    Scratch::with(&[("spec.toml", &format!("{head}\n[claim.c]\nfor = '{domain}'\nholds = '{holds}'\nbound = 'all'\n"))])
}

#[test]
fn a_failure_names_the_part_that_lies_outside() {
    for (holds, reason) in [
        ("popcount(n) % 2 + valuation(n, 3) % 2 < 3", "no automaton reads both"),
        ("popcount(n) <= n", "`popcount(n) <= n`"),
        ("n*n >= n", "`n*n` is not linear"),
        ("sum(j*n for j in 1..n) >= 0", "is not a sum of one sequence"),
        ("floor(n*sqrt(94)) >= n", "sqrt(94)"),
    ] {
        with_claim("", "n >= 1", holds).upto(&["check", "spec.toml", "--method", "automata"]).prints(reason);
    }
}

#[test]
fn a_far_position_is_settled_by_a_certificate_that_replays_and_resumes() {
    let game = "[game.g]\nposition = '(x, y)'\nmoves = ['(x - k, y) for k in 1..x', '(x, y - k) for k in 1..y']";
    let scratch = with_claim(game, "n in 10^30..2*10^30", "g.is_p(n, n) and not g.is_p(n, n + 1)");
    scratch.upto(&["check", "spec.toml"]).exits(0).prints("proved");
    scratch.upto(&["check", "spec.toml", "--resume"]).exits(0).prints("proved");
    scratch.upto(&["replay", "reports/spec.json"]).exits(0);
    let mut forged = scratch.report("spec");
    forged["claims"][0]["proof"]["certificate"]["automata"][0]["accepting"] = json!([]);
    fs::write(scratch.path("forged.json"), unsealed(forged).to_string()).unwrap();
    scratch.upto(&["replay", "forged.json"]).exits(1).prints("the certificate fails");
}

#[test]
fn an_export_has_each_automaton_that_its_script_uses() {
    let scratch = Scratch::with(&[("spec.toml", &conjecture("wythoff-variant.toml"))]);
    scratch.upto(&["check", "spec.toml", "--claim", "grundy-one", "--bound", "all"]).exits(0);
    let export =
        |to| scratch.upto(&["export", "reports/spec.json", "--claim", "grundy-one", "--to", to, "--output", "out"]);
    let outcome = export("walnut").exits(0);
    let read = |file: &str| fs::read_to_string(scratch.path("out").join(file)).unwrap();
    let script = read("Command Files/upto_grundy_one.txt");
    outcome.prints(&format!("Expect {} TRUE lines", script.lines().filter(|line| line.starts_with("eval ")).count()));
    for call in script.split('$').skip(1) {
        let name = call.split('(').next().unwrap();
        let is_defined = script.contains(&format!("def {name} "));
        assert!(is_defined || read(&format!("Automata Library/{name}.txt")).starts_with("msd_fib msd_fib\n"), "{name}");
    }
    assert_eq!(read("upto_grundy_one-README.txt").matches("obeys the mex rule").count(), 3);
    export("dot").exits(0);
    assert!(read("grundy-one-03.dot").contains("wythoff.grundy(_, _) == 0"));
}

#[test]
fn only_a_proof_by_automata_is_written_for_walnut() {
    let scratch = with_claim("", "n >= 0", "popcount(n) % 2 == 0");
    scratch.upto(&["check", "spec.toml"]).exits(1);
    let export = ["export", "reports/spec.json", "--claim", "c", "--to", "walnut", "--output", "out"];
    scratch.upto(&export).exits(2).complains_of("no proof by automata");
}
