//! Time limits, signals, kills, resuming and memory limits lose nothing and claim nothing false.
#![cfg(unix)]

mod common;

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use common::{Scratch, TRUE_SPEC, UPTO};
use serde_json::Value;

const WYTHOFF: &str = "[game.g]\nposition = '(x, y)'\n\
    moves = ['(x - k, y) for k in 1..x', '(x, y - k) for k in 1..y', '(x - k, y - k) for k in 1..min(x, y)']\n";
const HOFSTADTER: &str = "define = 'h(0) = 0 h(n) = n - h(h(n - 1))'\n";

fn reached(claim: &Value) -> u128 {
    claim["verified_up_to"].as_str().map_or(0, |bound| bound.parse().unwrap())
}

fn first_claim(scratch: &Scratch) -> Value {
    scratch.report("a")["claims"][0].clone()
}

/// Kills the run at seeded moments, each a little later, until one is allowed to finish.
fn survives_kills(spec: &str, size: u128, point: Value) {
    let (scratch, mut random) = (Scratch::with(&[("a.toml", spec)]), fastrand::Rng::with_seed(3));
    let mut bound = 0;
    for turn in 0..12 {
        let mut child = scratch.start(&["check", "a.toml", "--resume", "--bound", "1e12"]);
        sleep(Duration::from_millis(random.u64(20..350 + 40 * turn)));
        child.kill().unwrap();
        child.wait().unwrap();
        if scratch.has_report("a") {
            let now = reached(&first_claim(&scratch));
            assert!(bound <= now && now < size, "the bound went from {bound} to {now}");
            bound = now;
        }
    }
    scratch.upto(&["check", "a.toml", "--resume", "--bound", "1e12"]).exits(1);
    let claim = first_claim(&scratch);
    assert_eq!((&claim["counterexample"]["point"], reached(&claim)), (&point, size - 1));
    assert_eq!(claim["counterexample"]["first"], true);
}

#[test]
fn a_pointwise_sweep_survives_kills() {
    let spec = "[claim.c]\nfor = 'n >= 1'\nholds = 'gcd(n, 200_000_033) == 1'";
    survives_kills(spec, 200_000_033, serde_json::json!({ "n": "200000033" }));
}

#[test]
fn a_recurrence_survives_kills() {
    // The sum of 1..n first passes this at n = 3*10^8.
    let spec = "define = 's(0) = 0 s(n) = s(n - 1) + n'\n[claim.c]\nfor = 'n >= 1'\nholds = 's(n) < 45*10^15'";
    survives_kills(spec, 300_000_000, serde_json::json!({ "n": "300000000" }));
}

#[test]
fn a_game_survives_kills() {
    // Wythoff's pair for the difference 3*10^7 is floor(3*10^7*phi) = 48541019, and 78541019.
    let spec = format!("{WYTHOFF}[claim.c]\nfor = 'x >= 0, y >= 0'\nwhere = 'g.is_p(x, y)'\nholds = 'y - x < 3*10^7'");
    survives_kills(&spec, 78_541_019, serde_json::json!({ "x": "48541019", "y": "78541019" }));
}

#[test]
fn a_signal_ends_an_endless_point_with_a_report() {
    for signal in ["-INT", "-TERM"] {
        let spec = "[claim.c]\nfor = 'n >= 0'\nholds = 'n < 500 or any(k % 7 == n for k in 1..)'";
        let scratch = Scratch::with(&[("a.toml", spec)]);
        let mut child = scratch.start(&["check", "a.toml"]);
        while !scratch.has_report("a") {
            sleep(Duration::from_millis(20));
        }
        assert!(Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(3));
        let claim = first_claim(&scratch);
        assert_eq!((reached(&claim), &claim["stopped_at"]["n"]), (499, &"500".into()));
    }
}

#[test]
fn bare_time_is_shared_and_a_missed_bound_is_incomplete() {
    let spec = format!("{TRUE_SPEC}[claim.other]\nfor = 'n >= 1'\nholds = 'n % 3 < 3'\n[claim.fact]\nholds = '1 < 2'");
    let scratch = Scratch::with(&[("a.toml", &spec)]);
    scratch.upto(&["check", "a.toml", "--time", "3s", "--method", "sweep"]).exits(0);
    let claims = scratch.report("a")["claims"].clone();
    assert!(reached(&claims[0]) > 1000 && reached(&claims[1]) > 1000 && claims[2]["verdict"] == "proved", "{claims}");
    scratch
        .upto(&["check", "a.toml", "--time", "300ms", "--bound", "1e18", "--method", "sweep"])
        .exits(3)
        .prints("time limit");
    scratch.upto(&["check", "a.toml", "--time", "1h", "--claim", "other"]).exits(0).prints("up to 10^10000");
}

#[test]
fn only_the_same_mathematics_resumes() {
    let spec = |title: &str, k: &str| {
        format!("title = '{title}'\ndefine = 'k = {k}'\n[claim.c]\nfor = 'n >= 0'\nholds = 'n != k'")
    };
    let scratch = Scratch::with(&[("a.toml", &spec("one", "-1"))]);
    scratch.upto(&["check", "a.toml", "--bound", "5000", "--method", "reference"]).exits(0);
    fs::write(scratch.path("a.toml"), spec("two", " -1 # a comment")).unwrap();
    assert_eq!(scratch.upto(&["check", "a.toml", "--bound", "9000", "--resume"]).exits(0).stderr, "");
    let covered = first_claim(&scratch)["covered"].clone();
    assert_eq!((&covered[0]["method"], &covered[1]["from"]), (&"reference".into(), &"5001".into()));
    assert!(!scratch.path("reports/superseded").exists());

    scratch.upto(&["check", "a.toml", "--resume", "--set", "k=7"]).exits(1).complains_of("starts over");
    fs::write(scratch.path("a.toml"), spec("two", "8")).unwrap();
    scratch.upto(&["check", "a.toml", "--resume"]).exits(1).complains_of("starts over").prints("n = 8");
}

#[test]
fn a_damaged_state_file_is_named_and_rebuilt() {
    let spec = format!(
        "{WYTHOFF}[claim.c]\nfor = 'x >= 0, y >= 0'\nwhere = 'g.is_p(x, y)'\nholds = 'min(x, y) == floor(abs(x - y)*phi)'"
    );
    let scratch = Scratch::with(&[("a.toml", &spec)]);
    let state = scratch.path("reports/a.c.state");
    let further = || (reached(&first_claim(&scratch)) + 100_000).to_string();
    scratch.upto(&["check", "a.toml", "--time", "2s"]).exits(0);
    assert_eq!(scratch.upto(&["check", "a.toml", "--resume", "--bound", &further()]).exits(0).stderr, "");
    let mut bytes = fs::read(&state).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&state, bytes).unwrap();
    scratch
        .upto(&["check", "a.toml", "--resume", "--bound", &further()])
        .exits(0)
        .complains_of("a.c.state")
        .complains_of("damaged");
}

#[test]
fn the_memory_limit_ends_a_claim_with_its_bound() {
    let table = format!("{HOFSTADTER}[claim.c]\nfor = 'n >= 0'\nholds = 'h(n) <= n'\nbound = 1e10");
    let runaway = |definition: &str| {
        format!("define = '{definition}'\n[claim.c]\nfor = 'n >= 0'\nholds = 'n < 9 or f(n, 1) > 0'")
    };
    for (spec, least, most) in [
        (table, 1_000_000, 20_000_000),
        (runaway("f(n, k) = if n == 0 then 1 else 2*f(n + 1, k)"), 8, 8),
        (runaway("f(n, k) = if n == 0 then 1 else f(n + 1, k)"), 8, 8),
        (runaway("f(n, k) = if n == 0 then 1 else f(n + 1/2, k) + 1"), 8, 8),
    ] {
        let scratch = Scratch::with(&[("a.toml", &spec)]);
        scratch.upto(&["check", "a.toml", "--memory", "64M"]).exits(3).prints("needs more than");
        assert!((least..=most).contains(&reached(&first_claim(&scratch))), "{spec}");
    }
}

#[test]
fn results_are_superseded_once_and_never_destroyed() {
    let scratch = Scratch::with(&[("a.toml", TRUE_SPEC)]);
    let kept = || fs::read_dir(scratch.path("reports/superseded")).map_or(0, Iterator::count);
    for (bound, count) in [("500", 0), ("500", 0), ("900", 0), ("100", 1), ("900", 1), ("100", 1)] {
        scratch.upto(&["check", "a.toml", "--bound", bound]).exits(0);
        assert_eq!(kept(), count, "after {bound}");
    }
    let copy = fs::read_dir(scratch.path("reports/superseded")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(reached(&serde_json::from_slice::<Value>(&fs::read(copy).unwrap()).unwrap()["claims"][0]), 900);
}

#[test]
fn two_runs_cannot_write_one_report() {
    let scratch = Scratch::with(&[("a.toml", TRUE_SPEC)]);
    let mut child = scratch.start(&["check", "a.toml", "--time", "10m", "--jobs", "1", "--method", "sweep"]);
    while !scratch.has_report("a") {
        sleep(Duration::from_millis(20));
    }
    let second = scratch.upto(&["check", "a.toml"]);
    child.kill().unwrap();
    child.wait().unwrap();
    second.exits(2).complains_of("lock");
    scratch.upto(&["check", "a.toml"]).exits(0);
}

#[test]
fn a_full_disk_leaves_the_old_report_and_still_prints_the_result() {
    let scratch = Scratch::with(&[("a.toml", TRUE_SPEC), ("file", "")]);
    scratch.upto(&["check", "a.toml", "--bound", "1e18", "--reports", "file/x"]).exits(2).complains_of("cannot write");
    scratch.upto(&["check", "a.toml"]).exits(0);
    let before = scratch.report("a");
    let script = "ulimit -f 0; exec \"$0\" check a.toml --bound 2000";
    let output = Command::new("sh").args(["-c", script, UPTO]).current_dir(scratch.root()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stdout).contains("up to 2000"));
    assert_eq!(scratch.report("a"), before);
}
