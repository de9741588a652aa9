//! `upto export`: writes a report's proof for another program to check.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, ValueEnum};
use upto_checker::Options;
use upto_checker::internal::{SmtFile, export_smtlib, read_report};
use upto_report::{Status, text};

use crate::arguments::Limits;
use crate::console::Console;
use crate::failure::Failure;

/// The most characters of a name that go into the name of a file.
const NAME_LENGTH: usize = 40;

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// A proof by induction, as one file for each obligation. An SMT solver should answer `unsat` to each
    Smtlib,
}

#[derive(Args)]
pub struct Export {
    /// A report, as `upto check` writes it
    report: PathBuf,

    /// The claim whose proof to write [default: the only one that has such a proof]
    #[arg(long, value_name = "NAME")]
    claim: Option<String>,

    /// The language to write
    #[arg(long, value_name = "LANGUAGE")]
    to: Target,

    /// The folder for the files. It is made if need be
    #[arg(long, short, value_name = "FOLDER")]
    output: PathBuf,

    #[command(flatten)]
    limits: Limits,
}

/// A report may come from a stranger, so its text never chooses a folder or an option.
fn file_word(text: &str) -> String {
    let words: Vec<_> =
        text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let word: String = words.join("-").chars().take(NAME_LENGTH).collect();
    if word.is_empty() { "claim".into() } else { word }
}

fn cannot_write(path: &Path, error: io::Error) -> Failure {
    Failure::new(format!("cannot write {}: {error}", path.display()))
}

impl Export {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let mut options = Options::default();
        self.limits.apply(&mut options);
        let report = read_report(&self.report)?.report;
        let (claim, files) = match self.to {
            Target::Smtlib => export_smtlib(&report, self.claim.as_deref(), &options)?,
        };
        fs::create_dir_all(&self.output).map_err(|error| cannot_write(&self.output, error))?;
        for (number, SmtFile { title, text }) in (1..).zip(files) {
            let Some(text) = text else {
                console.print(format!(
                    "not written: {}, which is by automata; `upto replay` rechecks it",
                    text::visible(&title)
                ));
                continue;
            };
            let name = format!(
                "{}-{number:02}-{}.smt2",
                file_word(&claim),
                file_word(title.trim_start_matches("the ")).to_lowercase()
            );
            let path = self.output.join(name);
            fs::write(&path, text).map_err(|error| cannot_write(&path, error))?;
            console.print(path.display().to_string());
        }
        Ok(Status::AsExpected)
    }
}
