//! `upto completions`: a shell's completion script, made from the same definition that parses the arguments.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use upto_report::Status;

use crate::Upto;
use crate::console::Console;

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self, console: &mut Console) -> Status {
        // The generator panics on a failed write, so it is kept away from standard output.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Upto::command(), "upto", &mut script);
        console.print_verbatim(String::from_utf8_lossy(&script).trim_end());
        Status::AsExpected
    }
}
