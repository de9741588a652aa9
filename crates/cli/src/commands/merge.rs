//! `upto merge`: joins the reports of shards.

use std::path::PathBuf;

use clap::Args;
use upto_checker::internal::{Integrity, merge, read_report, write_report};
use upto_report::{Status, text};

use crate::console::{Console, diagnose};
use crate::failure::Failure;

#[derive(Args)]
pub struct Merge {
    /// The reports of the shards. One that does not exist counts as a missing shard
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,

    /// Where the joined report goes
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

impl Merge {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let (mut reports, mut status) = (Vec::new(), Status::AsExpected);
        for path in &self.reports {
            match read_report(path) {
                Ok(stored) if stored.integrity == Integrity::Altered => {
                    diagnose(Failure::new(format!("cannot merge {}: {}", path.display(), Integrity::COMPLAINT)));
                    status = Status::Error;
                }
                Ok(report) => reports.push((path.display().to_string(), report)),
                Err(_) if !path.exists() => diagnose(format_args!("warning: {} does not exist", path.display())),
                Err(error) => {
                    diagnose(error);
                    status = Status::Error;
                }
            }
        }
        let merged = merge(&reports)?;
        console.print(text::report(&merged));
        write_report(&self.output, &merged)?;
        Ok(merged.status().worst(status))
    }
}
