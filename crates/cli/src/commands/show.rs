//! `upto show`: renders reports as one document.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use upto_checker::internal::illustrate;
use upto_report::{Document, Status};

use crate::console::{Console, diagnose};
use crate::discovery::read_reports;
use crate::failure::Failure;

#[derive(Args)]
pub struct Show {
    /// Reports that `upto check` wrote, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    reports: Vec<PathBuf>,

    /// What goes to standard output
    #[arg(long, value_enum, default_value_t = Rendering::Text)]
    format: Rendering,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Rendering {
    /// A summary for people
    Text,
    /// To paste into an issue
    Markdown,
    /// One self-contained page, with pictures
    Html,
    /// XML for GitLab and Jenkins
    Junit,
    /// Annotations and a job summary for GitHub Actions
    Github,
}

impl Show {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let reports = match read_reports(&self.reports) {
            Ok(reports) => reports,
            // A document without one of its reports could pass for a clean run.
            Err(failures) => {
                failures.into_iter().for_each(diagnose);
                return Ok(Status::Error);
            }
        };
        self.format.print(Document { reports: &reports, ..Document::default() }, console)?;
        Ok(Status::AsExpected)
    }
}

impl Rendering {
    pub fn print(self, document: Document, console: &mut Console) -> Result<(), Failure> {
        match self {
            Self::Text => console.print(document.text()),
            Self::Markdown => console.print_verbatim(document.markdown()),
            Self::Html => console.print_verbatim(document.html(illustrate)),
            Self::Junit => console.print_verbatim(document.junit().map_err(Failure::new)?.trim_end()),
            Self::Github => {
                console.print_verbatim(document.annotations());
                if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
                    append_summary(path.as_ref(), &document.markdown())?;
                }
            }
        }
        Ok(())
    }
}

fn append_summary(path: &Path, markdown: &str) -> Result<(), Failure> {
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| write!(file, "\n{markdown}\n\n"))
        .map_err(|error| Failure::new(format!("cannot write to GITHUB_STEP_SUMMARY, {}: {error}", path.display())))
}
