//! `upto export`: writes a report's proof for another program to check.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, ValueEnum};
use upto_checker::Options;
use upto_checker::internal::{Exported, Reader, SmtFile, export_automata, export_smtlib, read_report};
use upto_report::{Status, text};

use crate::arguments::{Limits, TIME_AS_A_LIMIT};
use crate::console::Console;
use crate::failure::Failure;

/// The most characters of a name that go into the name of a file.
const NAME_LENGTH: usize = 40;

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// A proof by induction, as one file for each obligation. An SMT solver should answer `unsat` to each
    Smtlib,
    /// A proof by automata, as automata and a script that rechecks it in Walnut
    Walnut,
    /// The automata of such a proof, for Graphviz to draw
    Dot,
}

#[derive(Args)]
#[command(mut_arg("time", |time| time.help(TIME_AS_A_LIMIT)))]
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

fn smtlib_files(claim: &str, obligations: Vec<SmtFile>, console: &mut Console) -> Exported {
    let mut files = Vec::new();
    for (number, SmtFile { title, text }) in (1..).zip(obligations) {
        let word = file_word(title.trim_start_matches("the ")).to_lowercase();
        match text {
            Some(text) => files.push((format!("{}-{number:02}-{word}.smt2", file_word(claim)), text)),
            None => console.print(format!(
                "not written: {}, which is by automata; `upto replay` rechecks it",
                text::visible(&title)
            )),
        }
    }
    Exported { files, advice: String::new() }
}

impl Export {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let mut options = Options::default();
        self.limits.apply(&mut options);
        let (report, name) = (read_report(&self.report)?.report, self.claim.as_deref());
        let Exported { files, advice } = match self.to {
            Target::Smtlib => {
                let (claim, obligations) = export_smtlib(&report, name, &options)?;
                smtlib_files(&claim, obligations, console)
            }
            Target::Walnut => export_automata(&report, name, Reader::Walnut, file_word, &options)?,
            Target::Dot => export_automata(&report, name, Reader::Graphviz, file_word, &options)?,
        };
        for (name, text) in files {
            let path = self.output.join(name);
            let folder = path.parent().unwrap_or(&self.output);
            fs::create_dir_all(folder).map_err(|error| cannot_write(folder, error))?;
            fs::write(&path, text).map_err(|error| cannot_write(&path, error))?;
            console.print(path.display().to_string());
        }
        if !advice.is_empty() {
            console.print(advice);
        }
        Ok(Status::AsExpected)
    }
}
