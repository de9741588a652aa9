//! The commands, one to a file.

mod check;
mod eval;
mod explain;

use clap::Subcommand;
use upto_report::Status;

use crate::console::Console;
use crate::failure::Failure;

#[derive(Subcommand)]
pub enum Command {
    /// Check the claims of specs, and write a report for each spec
    Check(check::Check),
    /// Print the exact value of an expression
    Eval(eval::Eval),
    /// Say which method each claim gets, and why no faster one applies
    Explain(explain::Explain),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        match self {
            Self::Check(check) => check.run(console),
            Self::Eval(eval) => eval.run(console),
            Self::Explain(explain) => explain.run(console),
        }
    }
}
