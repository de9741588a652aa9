//! The two calls of `sbatch`.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::process::{Command, ExitStatus, Stdio};

use upto_report::text;

use super::script::{Sweep, words};
use super::user_arguments::UserArguments;
use crate::failure::Failure;

/// The variables that sbatch is not to see.
const HIDDEN: &[&str] = &[
    // These would act on both jobs, or take the errors out of the logs.
    "SBATCH_ARRAY_INX",
    "SBATCH_ERROR",
    "SBATCH_WAIT",
    // Inside another job these describe that job. Slurm passes them on, and replaces only those that it has a value for.
    "SLURM_CPUS_ON_NODE",
    "SLURM_CPUS_PER_TASK",
    "SLURM_MEM_PER_CPU",
    "SLURM_MEM_PER_GPU",
    "SLURM_MEM_PER_NODE",
    "SLURM_RESTART_COUNT",
];

/// Like `--exclusive`, this is for the array alone.
const HIDDEN_FROM_THE_MERGE: &[&str] = &["SBATCH_EXCLUSIVE"];

/// The arguments of sbatch, in which a later one wins, and the script for its standard input.
pub struct Job {
    arguments: Vec<String>,
    script: String,
    also_hidden: &'static [&'static str],
}

/// A job in the queue. An id means something only on its own cluster.
pub struct JobId {
    number: u64,
    cluster: Option<String>,
}

/// Why a job is not in the queue.
#[derive(Debug, thiserror::Error)]
pub enum NotSubmitted {
    #[error("there is no `sbatch` on the PATH; --dry-run prints the scripts without it")]
    NoSbatch,
    #[error("cannot run sbatch: {0}")]
    CannotRun(io::Error),
    #[error("sbatch gave no job id ({0})")]
    NoJobId(ExitStatus),
}

impl From<io::Error> for NotSubmitted {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::NotFound { Self::NoSbatch } else { Self::CannotRun(error) }
    }
}

impl Job {
    pub fn array(sweep: &Sweep, user: &UserArguments) -> Result<Self, Failure> {
        let mut arguments = defaults(sweep, "shards", &format!("shard-%a-of-{}", sweep.shards));
        arguments.push("--requeue".into());
        arguments.extend_from_slice(&user.array);
        let throttle = sweep.max_running.map(|most| format!("%{most}")).unwrap_or_default();
        arguments.push(format!("--array=0-{}{throttle}", sweep.shards - 1));
        Ok(Self { arguments, script: sweep.task_script()?, also_hidden: &[] })
    }

    /// In a dry run there is no array.
    pub fn merge(sweep: &Sweep, user: &UserArguments, array: Option<&JobId>) -> Result<Self, Failure> {
        let mut arguments = defaults(sweep, "merge", "merge");
        arguments.extend_from_slice(&user.merge);
        // Given several clusters, sbatch would choose afresh.
        arguments.extend(array.and_then(JobId::cluster_option));
        let array = array.map_or("ARRAY_JOB_ID".into(), |array| array.number.to_string());
        // Not `afterok`: a shard that finds a counterexample exits with 1, and a lost one still leaves a true bound.
        arguments.push(format!("--dependency=afterany:{array}"));
        Ok(Self { arguments, script: sweep.merge_script()?, also_hidden: HIDDEN_FROM_THE_MERGE })
    }

    /// What sbatch has to say goes straight to standard error.
    pub fn submit(&self) -> Result<JobId, NotSubmitted> {
        let mut command = Command::new("sbatch");
        command.args(&self.arguments);
        for name in HIDDEN.iter().chain(self.also_hidden) {
            command.env_remove(name);
        }
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        if let Some(mut input) = child.stdin.take() {
            // An sbatch that rejects its arguments reads nothing, and its status tells of that.
            let _ = input.write_all(self.script.as_bytes());
        }
        let output = child.wait_with_output()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        printed.lines().rev().find_map(JobId::parse).ok_or(NotSubmitted::NoJobId(output.status))
    }
}

impl fmt::Display for Job {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "# sbatch {}\n{}", text::visible(&words(&self.arguments).unwrap_or_default()), self.script)
    }
}

impl JobId {
    /// Reads `ID` or `ID;CLUSTER`.
    fn parse(line: &str) -> Option<Self> {
        let mut parts = line.trim().split(';');
        let number = parts.next()?.parse().ok()?;
        Some(Self { number, cluster: parts.next().filter(|name| !name.is_empty()).map(String::from) })
    }

    fn cluster_option(&self) -> Option<String> {
        self.cluster.as_ref().map(|name| format!("--clusters={name}"))
    }

    /// The command that cancels the job.
    pub fn scancel(&self) -> String {
        let cluster = self.cluster_option().map(|option| option + " ").unwrap_or_default();
        format!("scancel {cluster}{}", self.number)
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "job {}", self.number)?;
        self.cluster.iter().try_for_each(|name| write!(out, " on cluster {}", text::visible(name)))
    }
}

fn defaults(sweep: &Sweep, role: &str, log_pattern: &str) -> Vec<String> {
    // A backslash turns off Slurm's patterns for the whole path, so the tasks then share one log.
    let log = if sweep.report_stem.contains('\\') {
        format!("{}.{role}.log", sweep.report_stem.replace('\\', "\\\\"))
    } else {
        format!("{}.{log_pattern}.log", sweep.report_stem.replace('%', "%%"))
    };
    vec![
        "--parsable".into(),
        // Else a path with a line break in it could hold a #PBS directive.
        "--ignore-pbs".into(),
        format!("--job-name=upto-{}-{role}", text::visible(&sweep.name)),
        format!("--output={log}"),
        "--open-mode=append".into(),
        "--nodes=1".into(),
        "--ntasks=1".into(),
    ]
}
