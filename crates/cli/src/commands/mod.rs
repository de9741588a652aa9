//! The commands, one to a file.

mod check;
mod completions;
mod eval;
mod explain;
mod export;
mod man;
mod merge;
mod new;
mod period;
mod plot;
mod replay;
mod show;
mod slurm;
mod terms;

use clap::Subcommand;
use upto_report::Status;

use crate::console::Console;
use crate::failure::Failure;

#[derive(Subcommand)]
pub enum Command {
    /// Check the claims of specs, and write a report for each spec
    Check(check::Check),
    /// Print a completion script for a shell
    Completions(completions::Completions),
    /// Print the exact value of an expression
    Eval(eval::Eval),
    /// Print the values of an expression: as a list, a grid, LaTeX, an OEIS b-file, CSV or JSON
    Terms(terms::Terms),
    /// Draw the values of an expression, as PNG or SVG
    Plot(plot::Plot),
    /// Find the least period, pre-period and saltus of a sequence, and prove them if possible
    Period(period::Period),
    /// Say which method each claim gets, and why no faster one applies
    Explain(explain::Explain),
    /// Print the manual page, in roff
    Man,
    /// Join the reports of shards into one
    Merge(merge::Merge),
    /// Re-check a report from nothing but the report
    Replay(replay::Replay),
    /// Write a report's proof for another program to check
    Export(export::Export),
    /// Render reports as text, Markdown, HTML, JUnit XML or GitHub annotations
    Show(show::Show),
    /// Write a commented spec to start from
    New(new::New),
    /// Submit the shards of a spec to Slurm, and the merge that follows them
    Slurm(slurm::Slurm),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        match self {
            Self::Check(check) => check.run(console),
            Self::Completions(completions) => Ok(completions.run(console)),
            Self::Man => man::run(console),
            Self::Merge(merge) => merge.run(console),
            Self::Show(show) => show.run(console),
            Self::New(new) => new.run(console),
            Self::Slurm(slurm) => slurm.run(console),
            Self::Replay(replay) => replay.run(console),
            Self::Export(export) => export.run(console),
            Self::Eval(eval) => eval.run(console),
            Self::Terms(terms) => terms.run(),
            Self::Plot(plot) => plot.run(),
            Self::Period(period) => period.run(console),
            Self::Explain(explain) => explain.run(console),
        }
    }
}
