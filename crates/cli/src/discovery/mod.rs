//! Finds the specs that the paths on the command line stand for, and the place of each one's report.

mod foreign;
mod reports;
mod shards;
mod walk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use reports::read_reports;
use upto_report::text;
use walk::{files_under, identity};

use crate::console::diagnose;
use crate::failure::Failure;

/// A spec, and where its report goes.
pub struct SpecFile {
    pub path: PathBuf,
    pub report: PathBuf,
    /// The folder for the reports that it replaces.
    pub superseded: PathBuf,
}

/// The specs in order, and the paths that gave none.
#[derive(Default)]
pub struct Discovered {
    pub specs: Vec<SpecFile>,
    pub failures: Vec<Failure>,
}

/// Fails if two specs would write one report. A spec that is merely named twice is kept once, and a file that is
/// named is never skipped.
pub fn discover(paths: &[PathBuf], reports: &Path) -> Result<Discovered, Failure> {
    let mut found = Discovered::default();
    for path in paths {
        if path.is_dir() {
            found.add_folder(path, reports);
        } else {
            found.add_spec(path, Path::new(path.file_name().unwrap_or_default()), reports);
        }
    }
    found.specs = one_spec_per_report(found.specs)?;
    Ok(found)
}

impl Discovered {
    fn add_spec(&mut self, path: &Path, name: &Path, reports: &Path) {
        let superseded = reports.join("superseded").join(name.parent().unwrap_or(Path::new("")));
        self.specs.push(SpecFile { path: path.into(), report: reports.join(name.with_extension("json")), superseded });
    }

    fn add_folder(&mut self, folder: &Path, reports: &Path) {
        let specs_before = self.specs.len();
        for file in files_under(folder, "toml") {
            match file {
                Ok(path) if foreign::is_no_spec(&path) => note_skipped(&path, "it is not a spec"),
                Ok(path) => self.add_spec(&path, path.strip_prefix(folder).unwrap_or(&path), reports),
                Err(failure) => self.failures.push(failure),
            }
        }
        if self.specs.len() == specs_before {
            self.failures.push(Failure::new(format!("there is no spec (*.toml) under {}", folder.display())));
        }
    }
}

fn note_skipped(path: &Path, why: &str) {
    diagnose(format_args!("note: skipped {}: {why}", text::visible(&path.to_string_lossy())));
}

fn one_spec_per_report(specs: Vec<SpecFile>) -> Result<Vec<SpecFile>, Failure> {
    let mut writers: HashMap<PathBuf, PathBuf> = HashMap::new();
    let mut distinct = Vec::new();
    for spec in specs {
        match writers.insert(spec.report.clone(), spec.path.clone()) {
            None => distinct.push(spec),
            Some(earlier) if identity(&earlier) == identity(&spec.path) => {}
            Some(earlier) => {
                return Err(Failure::new(format!(
                    "{} and {} would both write {}; check a folder that holds both, or each with its own --reports",
                    earlier.display(),
                    spec.path.display(),
                    spec.report.display()
                )));
            }
        }
    }
    Ok(distinct)
}
