//! `upto replay`: re-checks a report from nothing but the report.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use upto_checker::Options;
use upto_checker::internal::{read_report, replay};
use upto_report::Status;

use crate::arguments::{Limits, TIME_AS_A_LIMIT};
use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("time", |time| time.help(TIME_AS_A_LIMIT)))]
pub struct Replay {
    /// A report, as `upto check` writes it. No other file is read, and none is written
    report: PathBuf,

    /// Redo every point, in place of the counterexamples and a sample
    #[arg(long)]
    full: bool,

    #[command(flatten)]
    limits: Limits,

    /// The number of threads for --full [default: as many as the machine allows]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Replay {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let mut options = Options::default();
        options.jobs = self.jobs.map(NonZeroUsize::get);
        self.limits.apply(&mut options);
        let replayed = replay(&read_report(&self.report)?, self.full, &options)?;
        replayed.lines.iter().for_each(|line| console.print(line));
        console.print(match replayed.status {
            Status::AsExpected => "\nAll that was rechecked agrees with the report.",
            Status::Incomplete => "\nThe replay was cut short. What it did recheck agrees with the report.",
            _ => "\nThe report is wrong, or has been altered.",
        });
        Ok(replayed.status)
    }
}
