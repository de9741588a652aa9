//! The two calls of `sbatch`.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::process::{Command, ExitStatus, Stdio};

use upto_report::{Status, text};

use super::script::{Sweep, words};
use super::user_arguments::UserArguments;
use crate::failure::Failure;

/// The arguments of sbatch, in which a later one wins, and the script for its standard input.
pub struct Job {
    arguments: Vec<String>,
    script: String,
}

pub struct Submitted {
    pub id: String,
    /// How the job ended, if sbatch waited for it.
    pub status: Status,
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
        arguments.push(format!("--array=0-{}", sweep.shards - 1));
        Ok(Self { arguments, script: sweep.task_script()? })
    }

    pub fn merge(sweep: &Sweep, user: &UserArguments, array: &str) -> Result<Self, Failure> {
        let mut arguments = defaults(sweep, "merge", "merge");
        arguments.extend_from_slice(&user.merge);
        // Not `afterok`: a shard that finds a counterexample exits with 1, and a lost one still leaves a true bound.
        arguments.push(format!("--dependency=afterany:{array}"));
        Ok(Self { arguments, script: sweep.merge_script()? })
    }

    /// What sbatch has to say goes straight to standard error.
    pub fn submit(&self) -> Result<Submitted, NotSubmitted> {
        let mut command = Command::new("sbatch");
        command.args(&self.arguments).env_remove("SBATCH_WAIT").env_remove("SBATCH_ARRAY_INX");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        if let Some(mut input) = child.stdin.take() {
            // An sbatch that rejects its arguments reads nothing, and its status tells of that.
            let _ = input.write_all(self.script.as_bytes());
        }
        let output = child.wait_with_output()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let Some(id) = printed.lines().rev().find_map(job_id) else {
            return Err(NotSubmitted::NoJobId(output.status));
        };
        let status = [Status::AsExpected, Status::Unexpected, Status::Incomplete]
            .into_iter()
            .find(|status| output.status.code() == Some(status.code().into()));
        Ok(Submitted { id: id.into(), status: status.unwrap_or(Status::Error) })
    }
}

impl fmt::Display for Job {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "# sbatch {}\n{}", text::visible(&words(&self.arguments).unwrap_or_default()), self.script)
    }
}

/// Reads `ID` or `ID;CLUSTER`.
fn job_id(line: &str) -> Option<&str> {
    line.trim().split(';').next().filter(|id| id.parse::<u64>().is_ok())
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
