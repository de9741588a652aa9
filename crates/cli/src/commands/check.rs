//! `upto check`: checks each spec in turn, and shows each result as it comes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use upto_checker::{Checked, Error, Observer, Progress, check_all};
use upto_report::text::{self, Tally};
use upto_report::{ClaimReport, Shard, Status};

use crate::arguments::{Constants, Limits, Scope, shard};
use crate::batch::{Batch, Task};
use crate::console::{Console, diagnose};
use crate::discovery::discover;
use crate::failure::Failure;
use crate::progress::ProgressLine;

#[derive(Args)]
pub struct Check {
    /// Spec files, or folders to search for *.toml
    #[arg(value_name = "PATH", default_value = "conjectures")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    scope: Scope,

    #[command(flatten)]
    constants: Constants,

    #[command(flatten)]
    limits: Limits,

    /// Go on from the report in DIR, if it is of the same mathematics
    #[arg(long)]
    resume: bool,

    /// Do share I of N, counted from 0, into DIR/foo.shard-I-of-N.json
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,

    /// The number of threads [default: as many as the machine allows]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Where reports go: that of foo.toml is DIR/foo.json, and sub-folders are mirrored
    #[arg(long, value_name = "DIR", default_value = "reports")]
    reports: PathBuf,

    /// What goes to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A summary for people
    Text,
    /// One report a line
    Json,
}

impl Check {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let mut options = self.scope.options();
        options.jobs = self.jobs.map(NonZeroUsize::get);
        (options.resume, options.shard) = (self.resume, self.shard);
        self.limits.apply(&mut options);
        let batch = Batch::load(discover(&self.paths, &self.reports)?, &self.constants.set, &options)?;

        let (tasks, progress, tally) = (&batch.tasks[..], ProgressLine::default(), Tally::default());
        let mut run = Run { console, tasks, format: self.format, progress, tally, name_width: 0 };
        for failure in batch.failures {
            run.skip_spec(failure);
        }
        check_all(&tasks.iter().map(|task| (&task.spec, &task.options)).collect::<Vec<_>>(), &mut run);
        if run.format == Format::Text && run.tally.claims() > 0 {
            run.console.print(format_args!("\n{}", run.tally));
        }
        Ok(run.tally.status())
    }
}

/// The output of a run in progress.
struct Run<'a> {
    console: &'a mut Console,
    tasks: &'a [Task],
    format: Format,
    progress: ProgressLine,
    tally: Tally,
    name_width: usize,
}

impl Run<'_> {
    fn skip_spec(&mut self, failure: Failure) {
        diagnose(failure);
        self.tally.add_unchecked_spec();
    }
}

impl Observer for Run<'_> {
    fn started(&mut self, spec: usize) {
        let task = &self.tasks[spec];
        self.progress.clear();
        if self.format == Format::Text {
            self.name_width = text::name_width(task.claim_names().iter().map(String::as_str));
            let gap = if self.tally.claims() > 0 { "\n" } else { "" };
            self.console.print(format_args!("{gap}{}", text::heading(&task.path.to_string_lossy(), task.spec.title())));
        }
        // Nobody is reading, so the run ends; claims left unchecked are then incomplete, not a success.
        if self.console.is_closed() {
            task.options.interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
        }
    }

    fn checked(&mut self, result: &Result<Checked, Error>) {
        let checked = match result {
            Ok(checked) => checked,
            Err(error) => return self.skip_spec(error.clone().into()),
        };
        checked.report.claims.iter().for_each(|claim| self.tally.add_claim(claim));
        if let Some(error) = &checked.write_error {
            diagnose(error);
            self.tally.add_unwritten_report();
        }
        if self.format == Format::Json {
            match serde_json::to_string(&checked.report) {
                Ok(line) => self.console.print(line),
                Err(error) => self.skip_spec(Failure::new(error)),
            }
        }
    }

    fn progress(&mut self, progress: &Progress) {
        self.progress.show(progress);
    }

    fn note(&mut self, note: &str) {
        self.progress.clear();
        diagnose(note);
    }

    fn finished(&mut self, claim: &ClaimReport) {
        self.progress.clear();
        if self.format == Format::Text {
            self.console.print(text::claim(claim, self.name_width));
        }
    }
}
