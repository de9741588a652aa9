//! `upto check`: checks each spec in turn, and shows each result as it comes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use upto_checker::Error;
use upto_checker::internal::{Budget, Checked, Observer, Progress, check_all};
use upto_report::text::{self, Listing, Tally};
use upto_report::{ClaimReport, Document, Report, Shard, Status};

use super::show::Rendering;
use crate::arguments::{Constants, Limits, Scope, shard, size_in_bytes};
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

    /// Go on past the first counterexample, and list the first N
    #[arg(long, value_name = "N")]
    counterexamples: Option<NonZeroUsize>,

    /// Go on from the report in DIR, if it is of the same mathematics
    #[arg(long)]
    resume: bool,

    /// The most that the run's state files may take on disk; 0 saves none
    #[arg(long, value_name = "SIZE", default_value = "4G", value_parser = size_in_bytes)]
    state_limit: u64,

    /// Also check this claim with neither a proof nor ranges, into DIR/swept/. May be repeated
    #[arg(long, value_name = "CLAIM", requires = "time", conflicts_with_all = ["bound", "shard"])]
    second_opinion: Vec<String>,

    /// Exit with 0, not 3, if claims fall short only by the limits on time, memory or numbers
    #[arg(long)]
    allow_limits: bool,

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
    #[arg(long, value_enum, default_value_t = Format::TEXT)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Json,
    Rendered(Rendering),
}

impl Format {
    /// Unlike the other renderings, text is printed as results come.
    const TEXT: Self = Self::Rendered(Rendering::Text);
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::TEXT,
            Self::Json,
            Self::Rendered(Rendering::Markdown),
            Self::Rendered(Rendering::Html),
            Self::Rendered(Rendering::Junit),
            Self::Rendered(Rendering::Github),
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Json => Some(PossibleValue::new("json").help("One report a line")),
            Self::Rendered(rendering) => rendering.to_possible_value(),
        }
    }
}

impl Check {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let mut options = self.scope.options();
        options.jobs = self.jobs.map(NonZeroUsize::get);
        (options.run.resume, options.run.shard) = (self.resume, self.shard);
        options.run.counterexamples = self.counterexamples.map(NonZeroUsize::get);
        self.limits.apply(&mut options);
        options.run.state_room = Some(Budget::new(self.state_limit));
        let mut batch = Batch::load(discover(&self.paths, &self.reports)?, &self.constants.set, &options)?;
        batch.add_second_opinions(&self.second_opinion, &self.reports)?;

        let (tasks, progress, tally) = (&batch.tasks[..], ProgressLine::default(), Tally::default());
        let mut run = Run {
            console,
            tasks,
            format: self.format,
            progress,
            tally,
            name_width: 0,
            listing: Listing::default(),
            reports: Vec::new(),
            unchecked: Vec::new(),
            unwritten: Vec::new(),
        };
        for failure in batch.failures {
            run.skip_spec(failure);
        }
        let results = check_all(&tasks.iter().map(|task| (&task.spec, &task.options)).collect::<Vec<_>>(), &mut run);
        let document = Document { reports: &run.reports, unchecked: &run.unchecked, unwritten: &run.unwritten };
        match run.format {
            Format::TEXT if run.tally.claims() > 0 => {
                for paragraph in document.summary().into_iter().chain([run.tally.to_string()]) {
                    run.console.print(format_args!("\n{paragraph}"));
                }
            }
            Format::TEXT | Format::Json => {}
            Format::Rendered(rendering) => rendering.print(document, run.console)?,
        }
        let is_excused = self.allow_limits && results.iter().flatten().all(|checked| checked.is_within_limits);
        Ok(match run.tally.status() {
            Status::Incomplete if is_excused => Status::AsExpected,
            status => status,
        })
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
    listing: Listing,
    reports: Vec<Report>,
    unchecked: Vec<String>,
    unwritten: Vec<String>,
}

impl Run<'_> {
    fn skip_spec(&mut self, failure: Failure) {
        self.unchecked.push(failure.to_string());
        diagnose(failure);
        self.tally.add_unchecked_spec();
    }
}

impl Observer for Run<'_> {
    fn started(&mut self, spec: usize) {
        let task = &self.tasks[spec];
        self.progress.clear();
        if self.format == Format::TEXT {
            self.name_width = text::name_width(task.claim_names().iter().map(String::as_str));
            let gap = if self.tally.claims() > 0 { "\n" } else { "" };
            let title = if task.options.run.is_second_opinion { Some("a second opinion") } else { task.spec.title() };
            self.console.print(format_args!("{gap}{}", text::heading(&task.path.to_string_lossy(), title)));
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
            self.unwritten.push(error.to_string());
            self.tally.add_unwritten_report();
        }
        match self.format {
            Format::Json => match serde_json::to_string(&checked.report) {
                Ok(line) => self.console.print_verbatim(line),
                Err(error) => self.skip_spec(Failure::new(error)),
            },
            Format::Rendered(_) => self.reports.push(checked.report.clone()),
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
        if self.format == Format::TEXT {
            self.console.print(self.listing.claim(claim, self.name_width));
        }
    }
}
