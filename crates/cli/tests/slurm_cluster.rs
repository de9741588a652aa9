//! `upto slurm` against a real Slurm. `.ci/test-slurm` starts one and runs these.

mod common;

use std::fs;
use std::process::{Child, Command, Stdio};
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
        assert!(started.elapsed() < Duration::from_secs(180), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn scratch() -> Scratch {
    assert!(std::env::var_os("UPTO_SCRATCH_SLURM").is_some(), "run .ci/test-slurm, so that no real cluster is used");
    Scratch::with(&[(&format!("{NAME}.toml"), SPEC)])
}

/// The job that has this role, once it is queued.
fn queued(role: &str) -> String {
    let id = || slurm("squeue", &["--noheader", "--format=%F", &format!("--name=upto-{NAME}-{role}")]);
    wait_until(&format!("the {role} job is queued"), || !id().is_empty());
    id().lines().next().unwrap().into()
}

/// Starts `upto slurm --wait` on two shards of a claim that is true.
fn start_waiting(scratch: &Scratch, bound: &str, sbatch: &[&str]) -> Child {
    let spec = format!("{NAME}.toml");
    fs::write(scratch.path(&spec), common::TRUE_SPEC).unwrap();
    scratch.start(&[&["slurm", &spec, bound, "--method=sweep", "--shards=2", "--", "--wait"], sbatch].concat())
}

fn status(mut upto: Child) -> Option<i32> {
    let status = upto.wait().unwrap().code();
    wait_until("the queue is empty", || slurm("squeue", &["--noheader"]).is_empty());
    status
}

/// Leaves what an earlier submission of this spec would have, up to 1000.
fn leave_old_reports(scratch: &Scratch, spec: &str, status: i32) {
    let file = format!("{NAME}.toml");
    fs::write(scratch.path(&file), spec).unwrap();
    for shard in ["--shard=0/2", "--shard=1/2"] {
        scratch.upto(&["check", &file, "--bound=1000", shard]);
    }
    let [first, second, merged] = [".shard-0-of-2", ".shard-1-of-2", ""].map(|end| format!("reports/{NAME}{end}.json"));
    scratch.upto(&["merge", &first, &second, "--output", &merged]).exits(status);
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
    slurm("scontrol", &["requeue", &format!("{}_1", queued("shards"))]);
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
    let mut upto = Command::new(UPTO);
    upto.args(["slurm", &spec, "--bound=1e18", "--method=sweep", "--shards=1", "--", "--time=1"]);
    // With this filter, squeue would not show the task its own time limit.
    assert!(upto.env("SQUEUE_STATES", "PENDING").current_dir(scratch.root()).output().unwrap().status.success());
    wait_until("the task restarts", || log(&scratch, "0-of-1").contains("restarts 1"));
    assert!(log(&scratch, "0-of-1").contains("requeues itself"));

    slurm("scancel", &[&queued("shards")]);
    wait_until("the queue is empty", || slurm("squeue", &["--noheader"]).is_empty());
    assert!(!log(&scratch, "0-of-1").contains("restarts 2"));
    let claim = &scratch.report(NAME)["claims"][0];
    assert_eq!(claim["verdict"], "incomplete");
    assert!(claim["verified_up_to"].is_string(), "{claim}");
}

#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn an_array_cancelled_as_it_runs_is_incomplete() {
    let scratch = scratch();
    let upto = start_waiting(&scratch, "--bound=1e18", &[]);
    wait_until("both shards have a checkpoint", || ["0-of-2", "1-of-2"].iter().all(|i| has_checkpoint(&scratch, i)));
    slurm("scancel", &[&queued("shards")]);
    assert_eq!(status(upto), Some(3));
    assert!(log(&scratch, "0-of-2").contains("stopped by a signal"));
}

#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn an_array_cancelled_in_the_queue_does_not_take_an_old_result() {
    for (old, expected) in [(None, 2), (Some((common::TRUE_SPEC, 0)), 3), (Some((common::FALSE_SPEC, 1)), 3)] {
        let scratch = scratch();
        if let Some((spec, status)) = old {
            leave_old_reports(&scratch, spec, status);
        }
        let upto = start_waiting(&scratch, "--bound=1e18", &["--hold"]);
        queued("merge");
        slurm("scancel", &[&queued("shards")]);
        assert_eq!(status(upto), Some(expected), "{old:?}");
    }
}

#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn tasks_killed_by_a_signal_are_incomplete() {
    let scratch = scratch();
    let upto = start_waiting(&scratch, "--bound=1e18", &[]);
    wait_until("both shards have a checkpoint", || ["0-of-2", "1-of-2"].iter().all(|i| has_checkpoint(&scratch, i)));
    let array = queued("shards");
    slurm("scancel", &["--full", "--signal=KILL", &format!("{array}_0")]);
    slurm("scancel", &["--full", "--signal=USR1", &format!("{array}_1")]);
    assert_eq!(status(upto), Some(3));
}

/// sbatch exits with 0 here.
#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn a_merge_cancelled_with_its_array_is_an_error() {
    let scratch = scratch();
    leave_old_reports(&scratch, common::TRUE_SPEC, 0);
    let upto = start_waiting(&scratch, "--bound=1e18", &["--hold"]);
    slurm("scancel", &[&queued("merge")]);
    slurm("scancel", &[&queued("shards")]);
    assert_eq!(status(upto), Some(2));
}

/// sbatch exits with 1 here.
#[cfg(unix)]
#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn a_merge_killed_by_a_signal_is_an_error() {
    let scratch = scratch();
    leave_old_reports(&scratch, common::FALSE_SPEC, 1);
    // The merge hangs on reading a pipe.
    let pipe = scratch.path(&format!("reports/{NAME}.shard-0-of-2.json"));
    fs::remove_file(&pipe).unwrap();
    assert!(Command::new("mkfifo").arg(pipe).status().unwrap().success());
    let upto = start_waiting(&scratch, "--bound=1e18", &["--hold"]);
    let merge = queued("merge");
    slurm("scancel", &[&queued("shards")]);
    wait_until("the merge starts", || scratch.path(&format!("reports/{NAME}.merge.log")).exists());
    slurm("scancel", &["--full", "--signal=KILL", &merge]);
    assert_eq!(status(upto), Some(2));
}

#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn a_throttled_sweep_from_inside_a_small_job_succeeds() {
    let (scratch, spec) = (scratch(), format!("{NAME}.toml"));
    fs::write(scratch.path(&spec), common::TRUE_SPEC).unwrap();
    let mut upto = Command::new(UPTO);
    upto.args(["slurm", &spec, "--bound=1000", "--shards=2", "--max-running=1", "--", "--wait", "--hold"]);
    // upto refuses to run in as little memory as this.
    let upto = upto.env("SLURM_MEM_PER_NODE", "1").current_dir(scratch.root()).stdout(Stdio::null()).spawn().unwrap();
    let array = queued("shards");
    let job = slurm("scontrol", &["show", "job", &array]);
    slurm("scontrol", &["release", &array]);
    assert_eq!(status(upto), Some(0), "{}", log(&scratch, "0-of-2"));
    assert!(job.contains("ArrayTaskThrottle=1"), "{job}");
}

#[test]
#[ignore = "needs Slurm: run .ci/test-slurm"]
fn an_array_beyond_the_default_size_is_explained() {
    let refused = scratch().upto(&["slurm", &format!("{NAME}.toml"), "--bound=1e6", "--shards=1002"]);
    refused.exits(2).complains_of("--shards=1001 or fewer");
}
