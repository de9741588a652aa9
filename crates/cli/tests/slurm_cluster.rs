//! `upto slurm` against a real Slurm. `.ci/test-slurm` starts one and runs these.

mod common;

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{Scratch, UPTO};
use serde_json::Value;

/// The plain evaluator keeps each shard busy past its first checkpoint. The failure is in the last block.
const SPEC: &str = "[claim.late]\nfor = 'n >= 1'\nholds = 'gcd(n, n + 1) == 1 and n != 59999000'\n";
const NAME: &str = "it's \"100%j\" $late";

fn slurm(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(600), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn scratch() -> Scratch {
    assert!(std::env::var_os("UPTO_SCRATCH_SLURM").is_some(), "run .ci/test-slurm, so that no real cluster is used");
    Scratch::with(&[(&format!("{NAME}.toml"), SPEC)])
}

fn array_id() -> String {
    let jobs = slurm("squeue", &["--noheader", "--format=%F", &format!("--name=upto-{NAME}-shards")]);
    jobs.lines().next().unwrap().into()
}

fn has_checkpoint(scratch: &Scratch, shard: &str) -> bool {
    let name = format!("{NAME}.shard-{shard}");
    scratch.has_report(&name) && scratch.report(&name)["claims"][0]["covered"][0].is_object()
}

fn log(scratch: &Scratch, shard: &str) -> String {
    fs::read_to_string(scratch.path(&format!("reports/{NAME}.shard-{shard}.log"))).unwrap_or_default()
}

fn result(report: &Value) -> [Value; 4] {
    let claim = &report["claims"][0];
    [&claim["verdict"], &claim["verified_up_to"], &claim["counterexample"], &claim["bound"]].map(Value::clone)
}

#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn four_shards_with_one_requeued_merge_to_the_unsharded_result() {
    let (scratch, spec) = (scratch(), format!("{NAME}.toml"));
    let mut upto = Command::new(UPTO);
    upto.args(["slurm", &spec, "--bound=6e7", "--shards=4", "--method=reference", "--", "--wait", "--mem=500M"]);
    let upto = upto.current_dir(scratch.root()).stdout(Stdio::piped()).spawn().unwrap();
    wait_until("shard 1 has a checkpoint", || has_checkpoint(&scratch, "1-of-4"));
    slurm("scontrol", &["requeue", &format!("{}_1", array_id())]);
    let output = upto.wait_with_output().unwrap();

    let log = log(&scratch, "1-of-4");
    let (first, second) = log.split_once("restarts 1, CPUs 1").expect(&log);
    assert!(first.contains("stopped by a signal"), "{log}");
    assert!(second.contains("has done its share") && !second.contains("starts over"), "{log}");
    assert_eq!(output.status.code(), Some(1), "{output:?}");

    let merged = scratch.report(NAME);
    scratch.upto(&["check", &spec, "--bound=6e7", "--reports=reports/whole"]).exits(1);
    assert_eq!(result(&merged), result(&scratch.report(&format!("whole/{NAME}"))));
    assert_eq!(merged["claims"][0]["verified_up_to"], "59998999");
}

#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn a_task_outlasts_its_time_limit_but_not_scancel() {
    let scratch = scratch();
    fs::write(scratch.path(&format!("{NAME}.toml")), common::TRUE_SPEC).unwrap();
    let spec = format!("{NAME}.toml");
    scratch.upto(&["slurm", &spec, "--bound=1e18", "--method=sweep", "--shards=1", "--", "--time=1"]).exits(0);
    wait_until("the task restarts", || log(&scratch, "0-of-1").contains("restarts 1"));
    assert!(log(&scratch, "0-of-1").contains("requeues itself"));

    slurm("scancel", &[&array_id()]);
    wait_until("the queue is empty", || slurm("squeue", &["--noheader"]).is_empty());
    assert!(!log(&scratch, "0-of-1").contains("restarts 2"));
    let claim = &scratch.report(NAME)["claims"][0];
    assert_eq!(claim["verdict"], "incomplete");
    assert!(claim["verified_up_to"].is_string(), "{claim}");
}
