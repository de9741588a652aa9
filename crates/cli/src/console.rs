//! Standard output and standard error, without the panic that `println!` has for a closed pipe.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use upto_report::{Status, text};

use crate::failure::Failure;

/// Standard output, which falls silent after the first write that fails.
#[derive(Default)]
pub struct Console {
    failure: Option<ErrorKind>,
}

impl Console {
    /// Prints text for people, and a line break.
    pub fn print(&mut self, result: impl Display) {
        self.print_verbatim(without_ci_commands(&result.to_string()));
    }

    /// Prints a document or a script, in which every character counts, and a line break.
    pub fn print_verbatim(&mut self, result: impl Display) {
        if self.is_closed() {
            return;
        }
        if let Err(error) = writeln!(io::stdout(), "{result}") {
            self.failure = Some(error.kind());
            if self.status() == Status::Error {
                diagnose(Failure::new(format!("cannot write to standard output: {error}")));
            }
        }
    }

    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    /// A reader that has seen enough, as `head` does, is no error; a full disk is.
    pub fn status(&self) -> Status {
        match self.failure {
            None | Some(ErrorKind::BrokenPipe) => Status::AsExpected,
            Some(_) => Status::Error,
        }
    }
}

/// Prints to standard error. Messages quote specs, so their control characters are made visible.
pub fn diagnose(message: impl Display) {
    // There is nowhere left to report a failure of standard error itself.
    let _ = writeln!(io::stderr(), "{}", without_ci_commands(&text::visible_lines(&message.to_string())));
}

/// CI runners obey commands in a job's log: `::name::` at the start of a line, and `##[name]`, `##vso[name]` or
/// `##teamcity[name]` anywhere. A backslash disarms those that come from a spec or a report.
fn without_ci_commands(text: &str) -> String {
    let disarm = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", "\\::", 1),
        false => line.to_owned(),
    };
    let text: String = text.split_inclusive('\n').map(disarm).collect();
    ["[", "vso[", "teamcity["]
        .iter()
        .fold(text, |text, name| text.replace(&format!("##{name}"), &format!("##\\{name}")))
}
