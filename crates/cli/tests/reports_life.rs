//! Edits, resumes, merges and replays that once gave a wrong result. Each spec in `reports-life/` describes one.

mod common;

use std::fs;
use std::path::Path;

use common::{Outcome, Scratch};
use serde_json::{Value, json};

const PROBABLE_PRIMES: &str = "numbers above 2^64 that pass the Baillie-PSW test are prime";

fn case(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reports-life").join(name)).unwrap()
}

/// A folder with the case as `s.toml`.
fn with_case(name: &str) -> Scratch {
    Scratch::with(&[("s.toml", &case(&format!("{name}.toml")))])
}

fn swap_in(scratch: &Scratch, name: &str) {
    fs::write(scratch.path("s.toml"), case(&format!("{name}.toml"))).unwrap();
}

fn check(scratch: &Scratch, options: &str) -> Outcome {
    scratch.upto(&["check", "s.toml"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>())
}

fn claim(scratch: &Scratch) -> Value {
    scratch.report("s")["claims"][0].clone()
}

/// Changes the report as if release 0.1.0, which has no checksum, had written it so.
fn forge(scratch: &Scratch, change: impl FnOnce(&mut Value)) {
    let mut report = scratch.report("s");
    change(&mut report["claims"][0]);
    fs::write(scratch.path("reports/s.json"), common::unsealed(report).to_string()).unwrap();
}

#[test]
fn reordered_definitions_keep_their_own_tables() {
    let scratch = with_case("resume-reordered-1");
    check(&scratch, "--bound 4e8").exits(0);
    swap_in(&scratch, "resume-reordered-2");
    assert_eq!(check(&scratch, "--resume --bound 6e8").exits(1).prints("n = 500000000").stderr, "");
}

#[test]
fn reordered_games_keep_their_own_tables() {
    let scratch = with_case("resume-reordered-games-1");
    check(&scratch, "--bound 50000").exits(0);
    swap_in(&scratch, "resume-reordered-games-2");
    assert_eq!(check(&scratch, "--resume --bound all").exits(1).stderr, "");
    let fresh = with_case("resume-reordered-games-2");
    check(&fresh, "--bound 51000").exits(1);
    assert_eq!(claim(&scratch)["counterexample"]["point"], claim(&fresh)["counterexample"]["point"]);
}

#[test]
fn a_run_that_does_not_resume_reads_no_state() {
    let scratch = with_case("rerun-false-1");
    check(&scratch, "--bound 34.9e6").exits(0);
    swap_in(&scratch, "rerun-false-2");
    // Reading this would get a note.
    fs::write(scratch.path("reports/s.c.state"), "damaged").unwrap();
    assert_eq!(check(&scratch, "--bound 35.5e6").exits(1).stderr, "");
    let mut b = vec![0u8];
    while b.len() <= 35_000_000 || b[b.len() - 1] <= 6 {
        b.push((b[b.len() - 1] + b[b.len() / 3] + 1) % 11);
    }
    assert_eq!(claim(&scratch)["counterexample"]["point"]["n"], (b.len() - 1).to_string());
}

#[test]
fn a_wrong_recorded_counterexample_stays_wrong() {
    let scratch = with_case("finite-first-lost");
    let assert_wrong = || {
        let claim = claim(&scratch);
        assert_eq!(
            (&claim["counterexample"]["point"], &claim["counterexample"]["first"]),
            (&json!({ "n": "3" }), &json!(true))
        );
        assert_eq!(claim["as_expected"], false);
    };
    for options in ["", "--resume", "--resume"] {
        check(&scratch, options).exits(1);
        assert_wrong();
    }
    check(&scratch, "--shard 0/2");
    check(&scratch, "--shard 1/2");
    scratch
        .upto(&["merge", "reports/s.shard-0-of-2.json", "reports/s.shard-1-of-2.json", "-o", "reports/s.json"])
        .exits(1);
    assert_wrong();
}

#[test]
fn the_end_of_a_range_brings_its_assumption() {
    let scratch = with_case("assumption-lost-in-range-end");
    check(&scratch, "").exits(0);
    assert_eq!(claim(&scratch)["assumptions"], json!([PROBABLE_PRIMES]));
}

#[test]
fn a_checkpoint_has_its_assumptions() {
    let scratch = with_case("assumption-lost-at-checkpoint");
    let mut run = scratch.start(&["check", "s.toml", "--method", "sweep", "--bound", "1e18"]);
    while !scratch.has_report("s") || claim(&scratch)["verified_up_to"].as_str().is_none_or(|size| size.len() < 2) {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    check(&scratch, "--resume --bound 1e18").exits(0);
    assert_eq!(claim(&scratch)["assumptions"], json!([PROBABLE_PRIMES]));
}

#[test]
fn a_replay_notices_a_deleted_assumption() {
    for name in ["assumption-lost-at-checkpoint", "assumption-lost-in-range-end"] {
        let scratch = with_case(name);
        check(&scratch, "").exits(0);
        forge(&scratch, |claim| claim["assumptions"] = json!([]));
        scratch.upto(&["replay", "reports/s.json"]).exits(1).prints("an assumption that the report leaves out");
    }
}

#[test]
fn an_altered_report_is_not_resumed_or_merged() {
    let scratch = with_case("one-bit-in-the-report");
    check(&scratch, "--bound 3000").exits(0);
    let altered =
        fs::read_to_string(scratch.path("reports/s.json")).unwrap().replace(r#""to": "3000""#, r#""to": "7000""#);
    for altered in [altered.clone(), altered.replace(r#""checksum""#, r#""checksul""#)] {
        fs::write(scratch.path("reports/s.json"), altered).unwrap();
        scratch.upto(&["merge", "reports/s.json", "-o", "merged.json"]).exits(2).complains_of("checksum");
        scratch.upto(&["show", "reports/s.json"]).complains_of("checksum");
        scratch.upto(&["replay", "reports/s.json"]).exits(1).prints("checksum");
        check(&scratch, "--resume --bound 10000").exits(1).complains_of("checksum").prints("n = 5000");
    }
}

#[test]
fn a_checksum_survives_other_tools() {
    fn rewritten(json: Value) -> Value {
        match json {
            Value::Object(fields) => fields
                .into_iter()
                .rev()
                .filter(|(_, field)| !field.is_null())
                .map(|(key, field)| (key, rewritten(field)))
                .collect(),
            Value::Array(items) => items.into_iter().map(rewritten).collect(),
            other => other,
        }
    }
    let scratch = with_case("one-bit-in-the-report");
    check(&scratch, "--bound 3000").exits(0);
    let text = format!("\u{feff}{:#}", rewritten(scratch.report("s"))).replace('\n', "\r\n");
    fs::write(scratch.path("reports/s.json"), text).unwrap();
    assert_eq!(check(&scratch, "--resume --bound 4000").exits(0).stderr, "");
}

#[test]
fn forged_reports_fail_with_their_cause() {
    for (name, cause) in [
        ("bigfact-as-proved", "does not hold at its one point"),
        ("bound-not-decimal", "`verified_up_to` is `10^40`, which is not an integer in decimal"),
        ("finite-as-proved", "does not hold at n = 777777"),
        ("statement-edited", "the statement is not the one that was checked"),
    ] {
        let scratch = Scratch::with(&[("r.json", &case(&format!("forged/{name}.json")))]);
        scratch.upto(&["replay", "r.json", "--time", "9m"]).exits(1).prints(cause);
    }
}

#[test]
fn a_proof_follows_a_rename() {
    let recurrences = "define = 'g(0) = 1 m(0) = 0 g(n) = n - m(g(n - 1)) m(n) = n - g(m(n - 1))'\n\
        [claim.c]\nfor = 'n >= 0'\nholds = 'g(n) != m(n) iff is_fib(n + 1)'\nbound = 'all'";
    for text in [case("resume-renamed.toml"), recurrences.into()] {
        let scratch = Scratch::with(&[("s.toml", &text)]);
        check(&scratch, "").exits(0);
        let before = claim(&scratch)["proof"].clone();
        let renamed = text.replace("game.g", "game.kayles").replace("g.is_p", "kayles.is_p").replace("g(", "kayles(");
        fs::write(scratch.path("s.toml"), renamed).unwrap();
        check(&scratch, "--resume").exits(0).prints("kayles");
        scratch.upto(&["replay", "reports/s.json"]).exits(0);
        // As release 0.1.0 left it.
        forge(&scratch, |claim| claim["proof"] = before);
        scratch.upto(&["replay", "reports/s.json"]).exits(0).prints("not rechecked: the proof as worded");
    }
}

#[test]
fn the_values_shown_are_those_of_their_text() {
    for (name, values) in [
        ("not-in-shown-reversed", json!({ "n not in {3, 4}": "false", "n > 100": "false" })),
        ("grundy-shown-as-truth", json!({ "odd(n)": "true", "s.grundy(n)": "3", "s.grundy(n) <= 2": "false" })),
    ] {
        let scratch = with_case(name);
        check(&scratch, "").exits(1);
        assert_eq!(claim(&scratch)["counterexample"]["values"], values);
        scratch.upto(&["replay", "reports/s.json"]).exits(0);
    }
}

#[test]
fn a_saltus_is_found_across_unrelated_roots() {
    let scratch = with_case("period-unrelated-roots");
    scratch
        .upto(&["period", "s.toml", "a(n)", "--for", "n >= 0"])
        .exits(0)
        .prints("period 2, pre-period 0, saltus 2: proved");
    let mixed = "3*n + (if n % 3 == 0 then sqrt(2) else if n % 3 == 1 then sqrt(3) else 1/2)";
    scratch.upto(&["period", "s.toml", mixed, "--for", "n >= 0"]).prints("period 3, pre-period 0, saltus 9: proved");
}

#[test]
fn every_format_says_where_the_time_went() {
    let scratch = with_case("search-that-never-ends");
    check(&scratch, "--time 3s").exits(0).prints("1 claim stuck at one point");
    assert_eq!(
        (&claim(&scratch)["stopped_at"], &claim(&scratch)["verified_up_to"]),
        (&json!({ "n": "10" }), &json!("9"))
    );
    for format in ["text", "markdown", "html", "junit", "github"] {
        scratch.upto(&["show", "reports/s.json", "--format", format]).prints("stuck at n = 10: most of the time");
    }
}

#[test]
fn a_steady_sweep_stops_at_the_next_point_and_is_not_stuck() {
    let scratch = Scratch::with(&[("s.toml", "[claim.c]\nfor = 'n >= 1'\nholds = 'gcd(n, n + 1) == 1'")]);
    check(&scratch, "--time 2s --method sweep").exits(0);
    let claim = claim(&scratch);
    let size = |written: &Value| written.as_str().unwrap().parse::<u64>().unwrap();
    assert_eq!(size(&claim["stopped_at"]["n"]), size(&claim["verified_up_to"]) + 1);
    assert_eq!(claim["stuck_seconds"], Value::Null);
}

#[test]
fn the_remainder_of_a_fraction_gets_a_warning() {
    let scratch = with_case("remainder-of-a-fraction");
    check(&scratch, "--bound 500").exits(0).prints("`%` is applied to a fraction").prints("H(p - 1) % p^3");
    for format in ["markdown", "html", "junit", "github"] {
        scratch.upto(&["show", "reports/s.json", "--format", format]).prints("is applied to a fraction");
    }
    let sound =
        Scratch::with(&[("s.toml", "[claim.c]\nfor = 'n >= 1'\nholds = 'n*(n + 1)/2 % 3 != 2 and (n/7) % 1 < 1'")]);
    check(&sound, "").exits(0);
    assert_eq!(claim(&sound)["warnings"], json!([]));
}

#[test]
fn an_audit_reaches_past_half_the_bound() {
    let squares = "[game.g]\nposition = 'n'\nmoves = ['n - k^2 for k in 1..isqrt(n)']\n\
        [claim.c]\nfor = 'n >= 0'\nwhere = 'n % 10 == 6'\nholds = 'g.is_p(n) iff n == 11356'";
    let sums = "define = 's(0) = 0 s(n) = s(n - 1) + n'\n[claim.c]\nfor = 'n >= 0'\nholds = '2*s(n) == n*(n + 1)'";
    let table = common::conjecture("wythoff.toml")
        + "\n[claim.c]\nfor = 'x >= 0, y >= 0'\nholds = 'wythoff.grundy(x, y) <= x + y'";
    let variant = common::conjecture("wythoff-variant.toml");
    for (text, name, bound) in [
        (&*variant, "grundy-one", 10_000_000),
        (&*variant, "hofstadter-closed-form", 10_000_000),
        (squares, "c", 2_000_000),
        (sums, "c", 10_000_000),
        (&*table, "c", 1500),
    ] {
        let scratch = Scratch::with(&[("s.toml", text)]);
        check(&scratch, &format!("--claim {name} --bound {bound}")).exits(0);
        let audits = claim(&scratch)["audits"].clone();
        let by_rule = audits.as_array().unwrap().iter().find(|audit| audit["kind"] == "rule");
        let farthest: u64 = by_rule.unwrap_or_else(|| panic!("{text}"))["farthest"].as_str().unwrap().parse().unwrap();
        assert!(bound / 2 < farthest && farthest <= bound, "{text}: {audits}");
    }
}

#[test]
fn the_point_that_ends_a_search_does_not_count_as_admitted_before_it() {
    for (filter, status) in [("n >= 500", 3), ("n >= 500 or n == 90", 0)] {
        for holds in ["n < 500", "1/(n - 500) != 0"] {
            let scratch = Scratch::with(&[(
                "s.toml",
                &format!("[claim.c]\nfor = 'n >= 0'\nwhere = '{filter}'\nholds = '{holds}'"),
            )]);
            check(&scratch, "");
            check(&scratch, "--resume --bound 100").exits(status);
        }
    }
    let endless = "[claim.c]\nfor = 'n >= 0'\nwhere = 'n >= 500'\nholds = 'any(k % 7 == n for k in 1..)'";
    check(&Scratch::with(&[("s.toml", endless)]), "--time 1s").exits(3).prints("admits no point");
}

#[test]
fn an_error_cannot_hide_a_counterexample() {
    let scratch =
        Scratch::with(&[("s.toml", "[claim.c]\nfor = 'x >= 0, y >= 0'\nholds = 'x*y != 6 and 1/(x*y - 9) != 0'")]);
    check(&scratch, "").exits(1);
    forge(&scratch, |claim| {
        claim["verdict"] = json!("error");
        claim["counterexample"].take();
        claim["error"] = json!({ "message": "", "point": { "x": "3", "y": "3" }, "size": "3" });
    });
    scratch.upto(&["replay", "reports/s.json"]).exits(1).prints("fails earlier, at x = 2, y = 3");
}

#[test]
fn a_claim_that_is_left_out_follows_its_recorded_counterexample() {
    let spec = |recorded: u32| {
        format!(
            "[claim.c]\nfor = 'n >= 0'\nwhere = 'odd(n)'\nholds = 'n != 5001'\ncounterexample = {{ n = {recorded} }}\n[claim.d]\nholds = '1 < 2'"
        )
    };
    let scratch = Scratch::with(&[("s.toml", &spec(5001))]);
    check(&scratch, "").exits(0);
    for (recorded, verdict) in [(5002, "error"), (5001, "verified")] {
        fs::write(scratch.path("s.toml"), spec(recorded)).unwrap();
        check(&scratch, "--resume --claim d").exits(0);
        assert_eq!(claim(&scratch)["verdict"], verdict);
        scratch.upto(&["replay", "reports/s.json", "--full"]).exits(0);
    }
}

#[test]
fn one_text_can_have_two_values() {
    let spec = "define = 'f(n) = n*n'\n[claim.c]\nfor = 'n >= 0'\nholds = '(let m = n; f(m) < 50) and (let m = 2*n; f(m) < 50)'";
    let scratch = Scratch::with(&[("s.toml", spec)]);
    check(&scratch, "").exits(1);
    let values = &claim(&scratch)["counterexample"]["values"];
    assert_eq!((&values["f(m)"], &values["f(m) (again)"]), (&json!("16"), &json!("64")));
}

#[test]
fn what_the_first_release_lost_or_misread_is_mended_on_resuming() {
    let scratch = with_case("assumption-lost-at-checkpoint");
    check(&scratch, "").exits(0);
    forge(&scratch, |claim| claim["assumptions"] = json!([]));
    check(&scratch, "--resume").exits(0);
    assert_eq!(claim(&scratch)["assumptions"], json!([PROBABLE_PRIMES]));

    let scratch = with_case("grundy-shown-as-truth");
    check(&scratch, "").exits(1);
    forge(&scratch, |claim| claim["counterexample"]["values"]["s.grundy(n)"] = json!("false"));
    check(&scratch, "--resume").exits(1);
    scratch.upto(&["replay", "reports/s.json"]).exits(0);
}
