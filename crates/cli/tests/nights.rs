//! Runs that only time or a limit ends: who gets the time, what the limits hold, and what the next run makes of it.
#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use common::{Outcome, Scratch, UPTO, conjecture};
use serde_json::{Value, json};
use wait4::Wait4;

/// Each term is the square of the last, so a(25) = 2^(3*2^25) is the first past the limit on numbers.
const SQUARING: &str =
    "define = '''\na(0) = 8\na(n) = a(n - 1)^2\n'''\n[claim.c]\nfor = 'n >= 0'\nholds = 'a(n) > n'\n";
const ENDLESS_AT_500: &str = "[claim.c]\nfor = 'n >= 0'\nholds = 'n < 500 or any(k % 7 == n for k in 1..)'\n";
const STEADY: &str = "[claim.steady]\nfor = 'n >= 1'\nholds = 'gcd(n, n + 1) == 1'\n";

fn with_spec(text: &str) -> Scratch {
    Scratch::with(&[("s.toml", text)])
}

fn with_case(name: &str) -> Scratch {
    with_spec(&fs::read_to_string(format!("{}/tests/nights/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap())
}

fn arguments(options: &str) -> Vec<&str> {
    ["check", "s.toml"].into_iter().chain(options.split_whitespace()).collect()
}

fn check(scratch: &Scratch, options: &str) -> Outcome {
    scratch.upto(&arguments(options))
}

fn claim(scratch: &Scratch) -> Value {
    scratch.report("s")["claims"][0].clone()
}

fn reached(claim: &Value) -> u64 {
    claim["verified_up_to"].as_str().unwrap().parse().unwrap()
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("kill").args([name, &child.id().to_string()]).status().unwrap().success());
}

fn wait_for_report(scratch: &Scratch) {
    while !scratch.has_report("s") {
        sleep(Duration::from_millis(20));
    }
}

/// The exit status, and the peak of resident memory in megabytes.
fn measure(scratch: &Scratch, options: &str) -> (Option<i32>, u64) {
    let used = scratch.start(&arguments(options)).wait4().unwrap();
    (used.status.code(), used.rusage.maxrss >> 20)
}

#[test]
fn a_far_bound_is_raised_by_ranges() {
    let scratch = with_spec(&conjecture("fibonachos.toml").replace("bound = \"all\"", "bound = 1000"));
    check(&scratch, "--claim ties --bound 10^35").exits(0);
    check(&scratch, "--claim ties --resume --time 15s").exits(0).prints("s ties  10^35 → ");
    let claim = claim(&scratch);
    assert!(claim["verified_up_to"].as_str().unwrap().len() > 36 && claim["method"] == "ranges", "{claim}");
}

#[test]
fn ranges_that_make_no_headway_yield_to_the_sweep() {
    // The term at which A010918 leaves the linear recurrence A019484.
    let scratch = with_case("stuck-in-ranges");
    check(&scratch, "--time 100s").exits(1);
    assert_eq!(claim(&scratch)["counterexample"]["point"]["n"], "11056");
}

#[test]
fn a_named_prover_that_fails_is_followed_by_a_sweep() {
    let spec = "define = '''\nq(1) = 1\nq(2) = 1\nq(n) = q(n - q(n - 1)) + q(n - q(n - 2))\n'''\n\
                [claim.c]\nfor = 'n >= 1'\nholds = 'q(n) <= n'";
    let scratch = with_spec(spec);
    check(&scratch, "--method automata --time 6s").exits(0).complains_of("`c` is swept, since it is not proved");
    assert!(reached(&claim(&scratch)) > 1000);
}

#[test]
fn the_limit_on_numbers_is_a_wall_only_under_a_bare_time() {
    let scratch = with_spec(SQUARING);
    check(&scratch, "--bound 30").exits(2).prints("2^26 bits");
    check(&scratch, "--time 100s").exits(3).prints("stopped at a limit on numbers");
    let first = claim(&scratch);
    assert_eq!((reached(&first), &first["wall"]), (24, &json!({ "limit": "number-size" })));
    check(&scratch, "--time 100s --resume --allow-limits").exits(0).prints("not tried again").prints("Stalled (1)");
    assert_eq!((reached(&claim(&scratch)), &claim(&scratch)["wall"]), (24, &first["wall"]));
    scratch.upto(&["replay", "reports/s.json"]).exits(0);
    check(&scratch, "--bound 30 --resume").exits(2);

    let scratch = with_spec("[claim.c]\nfor = 'n >= 0'\nholds = 'n < 9 or prime_pi(10^15 + n) > 0'");
    check(&scratch, "--time 100s").exits(3);
    assert_eq!((reached(&claim(&scratch)), &claim(&scratch)["wall"]), (8, &first["wall"]));
}

#[test]
fn a_wall_of_memory_is_met_late_and_tried_again_only_with_more() {
    let scratch = with_case("limit-met-too-soon");
    let (status, peak) = measure(&scratch, "--time 100s --memory 96M");
    assert!(status == Some(3) && (48..=100).contains(&peak), "{status:?}, {peak} MB");
    let first = claim(&scratch);
    assert_eq!(first["wall"], json!({ "limit": "memory", "bytes": 96 << 20 }));
    check(&scratch, "--time 100s --memory 96M --resume").exits(3).prints("wall: the memory limit of 96 MB");
    assert!(claim(&scratch)["reason"].as_str().unwrap().contains("not tried again"));
    check(&scratch, "--time 100s --memory 112M --resume").exits(3).prints("Advanced, and then stalled (1)");
    assert!(reached(&claim(&scratch)) > reached(&first));
}

#[test]
fn a_claim_that_gains_nothing_leaves_its_time_to_the_others() {
    let scratch = with_spec(&format!("{ENDLESS_AT_500}{STEADY}"));
    check(&scratch, "--time 3s --resume").exits(0).prints("stuck at n = 500");
    check(&scratch, "--time 3s --resume").exits(0).prints("s c  still 499").prints("is too short to go further");
    let seconds = claim(&scratch)["seconds"].clone();
    check(&scratch, "--time 2s --resume").exits(0).prints("Stalled (1)").prints("Advanced (1)");
    assert_eq!(claim(&scratch)["seconds"], seconds);
}

#[test]
fn allowing_limits_excuses_nothing_else() {
    for (claim, status) in [
        ("for = 'n >= 1'\nholds = 'gcd(n, n + 1) == 1'\nbound = 'all'", 0),
        ("for = 'n >= 1'\nholds = 'n != 7'", 1),
        ("for = 'n >= 1'\nholds = '1/(n - 7) != 0'", 2),
        ("for = 'n in 1..9'\nwhere = 'n > 9'\nholds = 'n > 0'", 3),
    ] {
        check(&with_spec(&format!("[claim.c]\n{claim}")), "--time 2s --allow-limits").exits(status);
    }
}

#[test]
fn a_second_opinion_uses_neither_a_proof_nor_ranges() {
    let scratch = with_spec("[claim.c]\nfor = 'n >= 0'\nholds = '2*n >= n'\nbound = 'all'");
    check(&scratch, "--time 3s --resume --second-opinion c --second-opinion typo")
        .exits(0)
        .prints("s c (swept)")
        .complains_of("no second opinion on `typo`");
    let second = scratch.report("swept/s")["claims"][0].clone();
    assert_eq!((&claim(&scratch)["verdict"], &second["verdict"]), (&json!("proved"), &json!("verified")));
    assert!(second["covered"].as_array().unwrap().iter().all(|span| span["method"] == "sweep"), "{second}");
}

#[test]
fn state_files_stay_under_their_cap() {
    // Tables are saved only where that takes little of the time, so an endless point keeps them small.
    let scratch = with_spec(
        "define = '''\ng(0) = 0\ng(n) = n - g(g(n - 1))\n'''\n[claim.c]\nfor = 'n >= 0'\n\
         holds = 'g(n) <= n and (n < 10^5 or any(k % 7 == n for k in 1..))'",
    );
    let state = scratch.path("reports/s.c.state");
    check(&scratch, "--time 3s --method sweep").exits(0);
    assert!(state.metadata().unwrap().len() > 10_000);
    check(&scratch, "--time 3s --method sweep --resume --state-limit 10000").exits(0).complains_of("--state-limit");
    assert!(!state.exists());
}

#[test]
fn resident_memory_stays_under_the_limit_at_any_number_of_jobs() {
    for jobs in [1, 2, 64] {
        let (status, peak) = measure(&with_case("many-threads"), &format!("--bound 2e6 --jobs {jobs} --memory 128M"));
        assert!(status == Some(0) && peak <= 134, "{jobs} jobs: {status:?}, {peak} MB");
    }
}

#[test]
fn one_huge_operation_holds_up_neither_the_next_claim_nor_a_signal() {
    // Euclid's algorithm on numbers of millions of digits takes minutes, and cannot be broken off.
    let huge = "[claim.c]\nfor = 'n >= gcd(3^(10^7), 5^(10^7) + 2) - 1'\nholds = 'n >= 0'\n";
    let scratch = with_spec(&format!("{huge}{STEADY}"));
    check(&scratch, "--time 8s").exits(3);
    assert!(reached(&scratch.report("s")["claims"][1]) > 1000);

    for scratch in [with_spec(huge), with_case("huge-refutation")] {
        let mut child = scratch.start(&arguments(""));
        sleep(Duration::from_secs(2));
        let sent = Instant::now();
        signal(&child, "-INT");
        assert!(matches!(child.wait().unwrap().code(), Some(1 | 3)));
        // Far more than it needs, and far less than the operation does.
        assert!(sent.elapsed() < Duration::from_secs(8) && scratch.has_report("s"));
    }
}

#[test]
fn a_hangup_saves_unless_it_was_to_be_ignored() {
    let scratch = with_spec(ENDLESS_AT_500);
    let start = |disposition: &str| {
        let _ = fs::remove_dir_all(scratch.path("reports"));
        // `env` sets what the signal does, whatever this test inherited.
        let mut command = Command::new("env");
        command.args([disposition, UPTO, "check", "s.toml"]).current_dir(scratch.root()).stdout(Stdio::null());
        let child = command.spawn().unwrap();
        wait_for_report(&scratch);
        signal(&child, "-HUP");
        child
    };
    assert_eq!(start("--default-signal=HUP").wait().unwrap().code(), Some(3));
    assert_eq!((reached(&claim(&scratch)), &claim(&scratch)["reason"]), (499, &json!("stopped by a signal")));

    let mut child = start("--ignore-signal=HUP");
    sleep(Duration::from_secs(2));
    assert!(child.try_wait().unwrap().is_none());
    signal(&child, "-TERM");
    child.wait().unwrap();
}

#[test]
fn the_terminal_explains_a_kind_of_proof_once() {
    let claim =
        |name| format!("[claim.{name}]\nfor = 'n >= 71'\nholds = 'k.grundy(n + 12) == k.grundy(n)'\nbound = 'all'\n");
    let alone = check(&with_spec(&format!("game.k.octal = '0.77'\n{}", claim("a"))), "").exits(0).stdout;
    let twice = check(&with_spec(&format!("game.k.octal = '0.77'\n{}{}", claim("a"), claim("b"))), "").exits(0).stdout;
    assert!(alone.lines().count() > 4 && twice.lines().count() == alone.lines().count() + 1, "{twice}");
}

#[test]
fn work_that_another_claim_left_behind_makes_no_wall() {
    let huge = "[claim.a]\nfor = 'n >= 1'\nholds = 'gcd(3^(10^7), 5^(10^7) + 2) > 0'\n";
    let scratch = with_spec(&format!("{huge}[claim.b]\nfor = 'n >= 1'\nholds = 'isqrt(2^(6*10^7 + n)) > 0'"));
    let wall = || scratch.report("s")["claims"][1]["wall"]["limit"].clone();
    check(&scratch, "--time 12s --memory 96M").exits(3).prints("unfinished work on an earlier claim");
    assert_eq!(wall(), Value::Null);
    check(&scratch, "--time 60s --memory 96M --resume --claim b").exits(3);
    assert_eq!(wall(), "memory");
}

#[test]
fn huge_numbers_ask_for_their_memory() {
    let scratch = with_spec("[claim.c]\nfor = 'n >= 1'\nholds = 'isqrt(3^(4*10^7 + n)) > 0'");
    let (status, peak) = measure(&scratch, "--time 5s --jobs 2 --memory 96M");
    assert!(status == Some(3) && peak <= 100, "{status:?}, {peak} MB");
}
