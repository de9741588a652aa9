//! Loads the specs of one run, and gives each its share of `--claim` and `--set`.
//!
//! Among several specs a name need only belong to one. A lone spec is given every name, so that the checker, which
//! knows the spec, can say what was probably meant.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use upto_checker::{Method, Options, Spec};

use crate::console::diagnose;
use crate::discovery::{Discovered, SpecFile};
use crate::failure::Failure;

/// A spec that is ready to check.
pub struct Task {
    pub path: PathBuf,
    pub spec: Spec,
    pub options: Options,
}

impl Task {
    /// The claims that will be checked.
    pub fn claim_names(&self) -> Vec<String> {
        if self.options.claims.is_empty() { self.spec.claim_names() } else { self.options.claims.clone() }
    }
}

/// The specs to check, and why the others cannot be.
pub struct Batch {
    pub tasks: Vec<Task>,
    pub failures: Vec<Failure>,
}

impl Batch {
    /// Fails if a claim or constant belongs to none of the specs.
    pub fn load(found: Discovered, set: &[(String, String)], options: &Options) -> Result<Self, Failure> {
        let mut loader = Loader {
            set,
            options,
            is_lone_spec: found.specs.len() == 1 && found.failures.is_empty(),
            known_claims: HashSet::new(),
            known_constants: HashSet::new(),
        };
        let mut batch = Self { tasks: Vec::new(), failures: found.failures };
        for file in found.specs {
            match loader.load(file) {
                Ok(task) => batch.tasks.extend(task),
                Err(error) => batch.failures.push(error.into()),
            }
        }
        // A name that nothing claims may belong to a spec that did not load.
        if !loader.is_lone_spec && batch.failures.is_empty() {
            loader.reject_unknown_names()?;
        }
        Ok(batch)
    }

    /// Adds a task for each spec with some of these claims, whose report goes under `swept` in the folder `reports`.
    pub fn add_second_opinions(&mut self, names: &[String], reports: &Path) -> Result<(), Failure> {
        let mut seconds = Vec::new();
        for task in &self.tasks {
            let mut options = task.options.clone();
            options.claims = task.claim_names().into_iter().filter(|name| names.contains(name)).collect();
            options.method = options.method.filter(|method| matches!(method, Method::Reference | Method::Sweep));
            options.run.is_second_opinion = true;
            for path in options.run.report.iter_mut().chain(&mut options.run.superseded) {
                let within = path.strip_prefix(reports).unwrap_or(path);
                *path = match within.strip_prefix("superseded") {
                    Ok(folder) => reports.join("superseded/swept").join(folder),
                    Err(_) => reports.join("swept").join(within),
                };
            }
            if options.claims.is_empty() {
                continue;
            }
            if let Some(other) = self.tasks.iter().find(|other| other.options.run.report == options.run.report) {
                let (other, spec) = (other.path.display(), task.path.display());
                return Err(Failure::new(format!("{other} and the second opinion on {spec} would write one report")));
            }
            seconds.push(Task { path: task.path.clone(), spec: task.spec.clone(), options });
        }
        for name in names.iter().filter(|name| !seconds.iter().any(|task| task.options.claims.contains(name))) {
            diagnose(format!("note: there is no second opinion on `{name}`, which is not among the claims to check"));
        }
        self.tasks.extend(seconds);
        Ok(())
    }
}

struct Loader<'a> {
    set: &'a [(String, String)],
    options: &'a Options,
    is_lone_spec: bool,
    known_claims: HashSet<String>,
    known_constants: HashSet<String>,
}

impl Loader<'_> {
    /// Gives no task for a spec that has none of the claims asked for.
    fn load(&mut self, file: SpecFile) -> Result<Option<Task>, upto_checker::Error> {
        let mut set = self.set.to_vec();
        if !self.is_lone_spec && !set.is_empty() {
            let as_written = Spec::load(&file.path, &[])?;
            set.retain(|(name, _)| upto_checker::internal::has_constant(&as_written, name));
            self.known_constants.extend(set.iter().map(|(name, _)| name.clone()));
        }
        let spec = Spec::load(&file.path, &set)?;
        for note in upto_checker::internal::notes(&spec) {
            crate::console::diagnose(format!("note: {}: {note}", file.path.display()));
        }

        let mut options = self.options.clone();
        let ending =
            options.run.shard.map_or("json".into(), |shard| format!("shard-{}-of-{}.json", shard.index, shard.count));
        (options.run.report, options.run.superseded) =
            (Some(file.report.with_extension(ending)), Some(file.superseded));
        if !self.is_lone_spec && !options.claims.is_empty() {
            let claims = spec.claim_names();
            options.claims.retain(|name| claims.contains(name));
            self.known_claims.extend(claims);
            if options.claims.is_empty() {
                return Ok(None);
            }
        }
        Ok(Some(Task { path: file.path, spec, options }))
    }

    fn reject_unknown_names(&self) -> Result<(), Failure> {
        if let Some(name) = self.options.claims.iter().find(|name| !self.known_claims.contains(*name)) {
            return Err(Failure::new(format!("none of the specs has a claim `{name}`")));
        }
        if let Some((name, _)) = self.set.iter().find(|(name, _)| !self.known_constants.contains(name)) {
            return Err(Failure::new(format!("none of the specs has a constant `{name}`")));
        }
        Ok(())
    }
}
