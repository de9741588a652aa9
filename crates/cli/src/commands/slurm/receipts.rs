//! How a submission ended, for `--wait`.
//!
//! sbatch cannot tell: it exits with 0 for a job cancelled in the queue, and with 1 for one killed by a signal. Nor can
//! the reports alone, which an earlier submission may have left. So each job that runs to its end leaves a receipt in a
//! folder that no other submission knows: a task its exit status, and the merge a copy of its report.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io, process};

use upto_checker::internal::{Integrity, read_report};
use upto_report::Status;

/// The folder, which is removed on drop.
pub struct Receipts(PathBuf);

pub struct Ending {
    pub status: Status,
    /// The shards whose tasks were cancelled, were killed or failed.
    pub lost: Vec<u32>,
}

/// Why there is no merged report of this submission.
#[derive(Debug, thiserror::Error)]
pub enum NoResult {
    #[error("it was cancelled or killed, or ended in an error")]
    NoReceipt,
    #[error("its report was not copied whole")]
    Damaged,
}

impl Receipts {
    /// Job ids would not do for a name: they come after the scripts, and Slurm uses them again.
    pub fn fresh_path(reports: &Path) -> PathBuf {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        reports.join(format!(".upto-wait-{}-{}", process::id(), now.as_nanos()))
    }

    pub fn create(folder: &Path) -> io::Result<Self> {
        fs::create_dir(folder).map(|()| Self(folder.into()))
    }

    pub fn read(&self, shards: u32) -> Result<Ending, NoResult> {
        let copy = self.0.join("merged");
        if !copy.exists() {
            return Err(NoResult::NoReceipt);
        }
        let stored = read_report(&copy).ok().filter(|stored| stored.integrity == Integrity::Intact);
        let merged = stored.ok_or(NoResult::Damaged)?.report.status();
        let tasks: Vec<_> = (0..shards).map(|index| self.task(index)).collect();
        let lost: Vec<_> = (0..).zip(&tasks).filter(|(_, task)| task.is_none()).map(|(index, _)| index).collect();
        // The merge may have taken an older report for a lost task's, of another bound or even other mathematics.
        let is_vouched_for = match merged {
            Status::AsExpected => lost.is_empty(),
            Status::Unexpected => lost.is_empty() || tasks.contains(&Some(Status::Unexpected)),
            Status::Incomplete | Status::Error => true,
        };
        Ok(Ending { status: if is_vouched_for { merged } else { Status::Incomplete }, lost })
    }

    /// The statuses after which a task is sure to have written its report.
    fn task(&self, index: u32) -> Option<Status> {
        let code = fs::read_to_string(self.0.join(index.to_string())).ok()?.trim().parse::<u8>().ok()?;
        [Status::AsExpected, Status::Unexpected, Status::Incomplete].into_iter().find(|status| status.code() == code)
    }
}

impl Drop for Receipts {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
