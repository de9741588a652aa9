//! Finds the specs that the paths on the command line stand for, and the place of each one's report.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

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

/// Fails if two specs would write one report. A spec that is merely named twice is kept once.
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
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_toml(entry.path()) => {
                    let path = entry.path();
                    self.add_spec(path, path.strip_prefix(folder).unwrap_or(path), reports);
                }
                Ok(_) => {}
                // A link back up the tree hides no spec, and neither does a broken link to something else.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) if error.path().is_some_and(|path| !path.is_dir() && !is_toml(path)) => {}
                Err(error) => self.failures.push(Failure::new(error)),
            }
        }
        if self.specs.len() == specs_before {
            self.failures.push(Failure::new(format!("there is no spec (*.toml) under {}", folder.display())));
        }
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

fn one_spec_per_report(specs: Vec<SpecFile>) -> Result<Vec<SpecFile>, Failure> {
    let identity = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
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
