//! `upto slurm` against stand-ins for Slurm's commands, whose scripts the tests then run.

#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use common::{FALSE_SPEC, Outcome, Scratch, TRUE_SPEC, UPTO};

/// Records the array as job 1, and the merge as job 2. Under `--wait`, `bin/meanwhile` plays the scheduler.
const SBATCH: &str = r#"id=1; case "$*" in *afterany:1) id=2 ;; esac
printf '%s\0' "$@" >$id.arguments; env >$id.environment; cat >$id.sh
[ -e refuse-$id ] && exit 1
case " $* " in *" -M "*) echo "$id;east" ;; *) echo $id ;; esac
case " $* " in *" --wait "* | *" -W "*) meanwhile >&2 ;; esac"#;

/// Commands for `bin/meanwhile`.
const JOBS: &str = "task() { SLURM_ARRAY_JOB_ID=1 SLURM_ARRAY_TASK_ID=$1 bash 1.sh; }; merge() { bash 2.sh; }";

struct Cluster(Scratch);

impl Cluster {
    fn with(files: &[(&str, &str)]) -> Self {
        let cluster = Self(Scratch::with(files));
        fs::create_dir(cluster.0.path("bin")).unwrap();
        cluster.install("sbatch", SBATCH);
        cluster.install("squeue", "echo 1-02:08:09");
        cluster.install("scontrol", "echo \"$@\" >requeued");
        cluster
    }

    fn install(&self, name: &str, script: &str) {
        // A child writes it: a file that this process had open while another test forked could not be run.
        let path = self.0.path(&format!("bin/{name}"));
        let mut write = Command::new("sh");
        write.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$2""#, "sh", script]).arg(&path);
        assert!(write.status().unwrap().success());
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn run(&self, program: &str, arguments: &[&str], variables: &[(&str, &str)]) -> Outcome {
        let path = format!("{}:{}", self.0.path("bin").display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.root()).env_clear().env("PATH", path);
        let output = command.envs(variables.iter().copied()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn submit(&self, spec: &str, more: &[&str]) -> Outcome {
        self.run(UPTO, &[&["slurm", spec, "--bound=1000", "--shards=2"], more].concat(), &[])
    }

    /// Submits `a.toml` with `--wait`. sbatch then runs `jobs`, and exits as they do.
    fn wait_for(&self, jobs: &str) -> Outcome {
        self.install("meanwhile", &format!("{JOBS}\n{jobs}"));
        self.submit("a.toml", &["--", "--wait"])
    }

    fn task(&self, index: &str, variables: &[(&str, &str)]) -> Outcome {
        let ids = [("SLURM_ARRAY_JOB_ID", "1"), ("SLURM_ARRAY_TASK_ID", index)];
        self.run("bash", &["1.sh"], &[&ids, variables].concat())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path(name)).unwrap()
    }

    /// Has the tasks run this script in place of upto.
    fn replace_upto(&self, script: &str) {
        self.install("upto", script);
        let task = self.read("1.sh").replace("\nstem=", "\nupto=bin/upto\nstem=");
        fs::write(self.0.path("1.sh"), task).unwrap();
    }

    fn job_has(&self, id: u8, argument: &str) -> bool {
        self.read(&format!("{id}.arguments")).split('\0').any(|word| word == argument)
    }
}

#[test]
fn a_dry_run_prints_both_scripts_and_changes_nothing() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    let printed = cluster.submit("a.toml", &["--dry-run"]).exits(0).prints("--array=0-1").prints("--resume");
    printed.prints("--dependency=afterany:").prints("\"$upto\" merge");
    assert!(!cluster.0.path("1.sh").exists() && !cluster.0.path("reports").exists());
}

#[test]
fn odd_names_stay_text_from_submission_to_merge() {
    let name = "it's \"a\" $(touch ran) `touch ran` 5%j *\n#SBATCH --hold.v2";
    let cluster = Cluster::with(&[(&format!("{name}.toml"), &FALSE_SPEC.replace("fails", "\"it's so\""))]);
    cluster.submit(&format!("{name}.toml"), &["--claim", "it's so"]).exits(0);
    assert!(cluster.read("1.arguments").contains("5%%j *\n#SBATCH --hold.v2.shard-%a-of-2.log"));
    for index in ["0", "1"] {
        cluster.task(index, &[]).exits(1);
    }
    cluster.run("bash", &["2.sh"], &[]).exits(1);
    let found = &cluster.0.report(name)["claims"][0]["counterexample"];
    assert!(found["point"]["n"] == "40" && found["first"] == true, "{found}");
    assert!(!cluster.0.path("ran").exists());
}

#[test]
fn the_merge_names_a_shard_that_never_ran() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.submit("a.toml", &[]).exits(0);
    cluster.task("0", &[]).exits(0);
    cluster.run("bash", &["2.sh"], &[]).exits(3).prints("1/2");
}

#[test]
fn each_job_gets_the_arguments_that_suit_it() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.install("meanwhile", "");
    cluster.submit("a.toml", &["--", "--wait", "--time", "90", "-c", "16", "--dependency=afterok:7"]).exits(2);
    for (argument, jobs) in [
        ("--wait", [false, true]),
        ("90", [true, true]),
        ("16", [true, false]),
        ("--dependency=afterok:7", [true, false]),
        ("--dependency=afterany:1", [false, true]),
        ("--open-mode=append", [true, true]),
    ] {
        assert_eq!([1, 2].map(|id| cluster.job_has(id, argument)), jobs, "{argument}");
    }
}

#[test]
fn grouped_letters_are_sorted_one_by_one() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.install("meanwhile", "");
    cluster.submit("a.toml", &["--", "-vWc4"]).exits(2).complains_of("no result");
    for (argument, jobs) in [("-v", [true, true]), ("-W", [false, true]), ("-c4", [true, false])] {
        assert_eq!([1, 2].map(|id| cluster.job_has(id, argument)), jobs, "{argument}");
    }
}

#[test]
fn the_status_is_the_merged_reports_whatever_sbatch_exits_with() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.wait_for("task 0; task 1; merge; exit 1").exits(0).prints("status 0");
    let names = fs::read_dir(cluster.0.path("reports")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with('.')).count(), 0);
    Cluster::with(&[("a.toml", FALSE_SPEC)]).wait_for("task 0; task 1; merge; exit 0").exits(1);
    Cluster::with(&[("a.toml", TRUE_SPEC)]).wait_for("task 0; merge; exit 0").exits(3).complains_of("shard 1");
}

#[test]
fn an_earlier_submissions_reports_never_give_the_status() {
    for (spec, status) in [(TRUE_SPEC, 0), (FALSE_SPEC, 1)] {
        let cluster = Cluster::with(&[("a.toml", spec)]);
        cluster.wait_for("task 0; task 1; merge").exits(status);
        // The merge is cancelled in the queue, or killed.
        for jobs in ["exit 0", "task 0; task 1; exit 1"] {
            cluster.wait_for(jobs).exits(2).complains_of("job 2, gave no result");
        }
        // The array is cancelled, and the merge finds the old shards.
        cluster.wait_for("merge").exits(3).complains_of("2 of 2 tasks did not finish");
        // The tasks fail before they touch their reports.
        cluster.wait_for("mv a.toml b; task 0; task 1; mv b a.toml; merge").exits(3);
        // The merge fails, and leaves the old merged report.
        cluster.wait_for("task 0; task 1; rm reports/*shard*.json; merge").exits(2).complains_of("no result");
    }
}

#[test]
fn a_counterexample_that_a_task_found_outranks_a_lost_task() {
    let cluster = Cluster::with(&[("a.toml", FALSE_SPEC)]);
    cluster.wait_for("task 0; merge; exit 0").exits(1).complains_of("1 of 2 tasks did not finish");
}

#[test]
fn a_merge_that_is_killed_while_it_copies_gives_no_result() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.install("cp", r#"head -c 100 "$1" >"$2""#);
    cluster.wait_for("task 0; task 1; merge").exits(2).complains_of("not copied whole");
}

#[test]
fn a_signal_to_the_script_alone_lets_upto_save() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.submit("a.toml", &[]).exits(0);
    cluster.replace_upto("trap 'sleep 0.2; echo saved; exit 3' TERM; sleep 1; kill $SCRIPT; sleep 1; sleep 1");
    let task = cluster.run("bash", &["-c", "SCRIPT=$$ SLURM_ARRAY_TASK_ID=0 exec bash 1.sh"], &[]);
    task.exits(3).prints("saved");
}

#[test]
fn the_merge_follows_the_array_to_its_cluster() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.submit("a.toml", &[]).exits(0).prints("job 1: shards");
    assert!(!cluster.read("2.arguments").contains("--clusters"));
    let several = ["--", "-M", "west,east"];
    cluster.submit("a.toml", &several).exits(0).prints("job 1 on cluster east").prints("job 2 on cluster east");
    assert!(cluster.read("2.arguments").contains("west,east\0--clusters=east\0"));
    fs::write(cluster.0.path("refuse-2"), "").unwrap();
    cluster.submit("a.toml", &several).exits(2).complains_of("`scancel --clusters=east 1`");
}

#[test]
fn the_tasks_that_run_at_once_can_be_limited() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.submit("a.toml", &["--max-running=0"]).exits(2).complains_of("--max-running");
    cluster.submit("a.toml", &["--", "--array=0-1%1"]).exits(2).complains_of("--max-running");
    cluster.submit("a.toml", &["--max-running=1"]).exits(0);
    assert!(cluster.job_has(1, "--array=0-1%1"));
}

#[test]
fn an_array_that_is_too_large_is_explained() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC), ("refuse-1", "")]);
    let refusal = |config: &str, more: &[&str]| {
        cluster.install("scontrol", &format!("echo '{config}'"));
        cluster.run(UPTO, &[&["slurm", "a.toml", "--bound=1e6"], more].concat(), &[]).exits(2)
    };
    refusal("MaxArraySize   = 50", &["--shards=51"]).complains_of("--shards=50 or fewer");
    refusal("MaxArraySize   = 0", &["--shards=1"]).complains_of("no job arrays");
    let both = "MaxArraySize = 5000\nSchedulerParameters = defer,max_array_tasks=20,bf_continue";
    refusal(both, &["--shards=21"]).complains_of("20 tasks in an array (max_array_tasks)");
    refusal("", &["--shards=1002"]).complains_of("by default Slurm takes at most 1001");
    for innocent in [
        refusal("MaxArraySize = 5000", &["--shards=5000"]),
        refusal("", &["--shards=1001"]),
        refusal("MaxArraySize = 50", &["--shards=51", "--", "-M", "east"]),
    ] {
        assert!(!innocent.stderr.contains("at most"), "{innocent:?}");
    }
}

#[test]
fn sbatch_sees_neither_another_jobs_variables_nor_those_that_would_change_the_jobs() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    let seen = [
        ("SLURM_MEM_PER_NODE", [false, false]),
        ("SLURM_MEM_PER_CPU", [false, false]),
        ("SLURM_CPUS_PER_TASK", [false, false]),
        ("SLURM_RESTART_COUNT", [false, false]),
        ("SBATCH_WAIT", [false, false]),
        ("SBATCH_ARRAY_INX", [false, false]),
        ("SBATCH_ERROR", [false, false]),
        ("SBATCH_EXCLUSIVE", [true, false]),
        ("SBATCH_ACCOUNT", [true, true]),
        ("SBATCH_MEM_PER_NODE", [true, true]),
    ];
    cluster.run(UPTO, &["slurm", "a.toml", "--bound=9", "--shards=2"], &seen.map(|(name, _)| (name, "1"))).exits(0);
    for (name, jobs) in seen {
        assert_eq!([1, 2].map(|id| cluster.read(&format!("{id}.environment")).contains(name)), jobs, "{name}");
    }
}

#[test]
fn a_task_asks_squeue_without_the_users_filters() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.submit("a.toml", &[]).exits(0);
    cluster.install("squeue", "env >draft; mv draft asked; echo 9:00");
    cluster.replace_upto("until [ -e asked ]; do sleep 0.1; done");
    let filters = ["SQUEUE_STATES", "SQUEUE_PARTITION", "SCONTROL_FEDERATION", "SLURM_CLUSTERS"];
    cluster.task("0", &filters.map(|name| (name, "x"))).exits(0);
    let asked = cluster.read("asked");
    assert!(!filters.iter().any(|name| asked.contains(name)), "{asked}");
}

#[test]
fn a_task_uses_what_slurm_gave_it() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.submit("a.toml", &[]).exits(0);
    cluster.replace_upto("echo \"$@\"");
    let per_cpu = [("SLURM_CPUS_PER_TASK", "5"), ("SLURM_MEM_PER_CPU", "200")];
    cluster.task("1", &per_cpu).prints("--resume --shard=1/2 --jobs=5 --memory=943718400 --");
    let per_node = [("SLURM_CPUS_ON_NODE", "3"), ("SLURM_MEM_PER_NODE", "100")];
    cluster.task("1", &per_node).prints("--jobs=3 --memory=94371840 --");
    assert!(!cluster.0.path("requeued").exists());
}

#[test]
fn only_a_task_that_made_progress_requeues_itself() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC)]);
    cluster.submit("a.toml", &[]).exits(0);
    // The limit comes once upto has written its report.
    cluster.install("squeue", "until [ -e checked ]; do sleep 0.1; done; rm checked; echo 0:00");
    cluster.replace_upto(&format!("'{UPTO}' \"$@\"; touch checked; while [ -e checked ]; do sleep 0.1; done"));
    cluster.task("1", &[]).complains_of("requeues itself");
    assert_eq!(cluster.read("requeued"), "requeue 1_1\n");
    fs::remove_file(cluster.0.path("requeued")).unwrap();
    cluster.task("1", &[]).complains_of("no progress");
    assert!(!cluster.0.path("requeued").exists());
}

#[test]
fn mistakes_are_found_before_anything_is_submitted() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC), ("bad.toml", "[claim")]);
    cluster.submit("bad.toml", &[]).exits(2).complains_of("bad.toml");
    cluster.submit("a.toml", &["--claim=other"]).exits(2).complains_of("other");
    cluster.submit("a.toml", &["--reports=a.toml/out"]).exits(2).complains_of("cannot write");
    cluster.submit("a.toml", &["--", "--array=0-9"]).exits(2).complains_of("--array");
    cluster.run(UPTO, &["slurm", "a.toml", "--shards=2", "--bound=all"], &[]).exits(2).complains_of("proof");
    let without_slurm = cluster.run(UPTO, &["slurm", "a.toml", "--shards=2", "--bound=9"], &[("PATH", "none")]);
    without_slurm.exits(2).complains_of("no `sbatch`");
    assert!(!cluster.0.path("1.sh").exists());
}

#[test]
fn a_refused_merge_names_the_array_that_is_queued() {
    let cluster = Cluster::with(&[("a.toml", TRUE_SPEC), ("refuse-2", "")]);
    cluster.submit("a.toml", &[]).exits(2).complains_of("scancel 1");
}

#[test]
fn work_that_every_shard_would_redo_is_warned_of() {
    let cluster = Cluster::with(&[("a.toml", &common::conjecture("wythoff.toml"))]);
    cluster.submit("a.toml", &["--dry-run"]).exits(0).complains_of("shard");
}
