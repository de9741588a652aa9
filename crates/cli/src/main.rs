//! The `upto` program: arguments in, text and an exit status out. The mathematics is in `upto-checker`.

mod allocator;
mod arguments;
mod batch;
mod commands;
mod console;
mod discovery;
mod failure;
mod progress;
mod signals;

use std::process::ExitCode;

use clap::Parser;
use upto_report::Status;

use crate::commands::Command;
use crate::console::Console;

const EXIT_STATUSES: &str = "\
Exit status (the first that applies, in the order 2, 1, 3):
  0  Every claim came out as expected
  1  A claim with no recorded counterexample was refuted, or the recorded one was wrong
  2  Bad usage, a bad spec, an evaluation error, or a report that could not be written
  3  A bound or proof that was asked for was not reached";

/// Checks conjectures about impartial games and integer sequences
#[derive(Parser)]
#[command(name = "upto", version = env!("UPTO_VERSION"), after_help = EXIT_STATUSES)]
struct Upto {
    #[command(subcommand)]
    command: Command,
}

#[global_allocator]
static ALLOCATOR: allocator::BySize = allocator::BySize;

fn main() -> ExitCode {
    let command = Upto::parse().command;
    let mut console = Console::default();
    let status = command.run(&mut console).unwrap_or_else(|failure| {
        console::diagnose(failure);
        Status::Error
    });
    ExitCode::from(status.worst(console.status()).code())
}
