//! A folder of reports and state files, and the commands that a user runs in it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempDir;
use upto_checker::internal::{Observer, Progress, StoredReport, check_all, merge, read_report, write_report};
use upto_checker::report::Shard;
use upto_checker::{Method, Options, Report, Spec};

use crate::draft::{Draft, Edit};

pub struct Folder {
    root: TempDir,
    notes: RefCell<Vec<String>>,
}

impl Observer for &Folder {
    fn note(&mut self, text: &str) {
        self.notes.borrow_mut().push(text.into());
    }
}

/// Keeps the first report that a run writes, and stops the run.
struct Killer {
    path: PathBuf,
    interrupt: Arc<AtomicBool>,
    checkpoint: Option<Vec<u8>>,
}

impl Observer for Killer {
    fn progress(&mut self, _: &Progress) {
        self.checkpoint = self.checkpoint.take().or_else(|| std::fs::read(&self.path).ok());
        self.interrupt.store(self.checkpoint.is_some(), Ordering::Relaxed);
    }
}

fn options_to(bound: u32) -> Options {
    let mut options = Options::default();
    options.bound = Some(bound.to_string().parse().unwrap());
    options.jobs = Some(2);
    options
}

fn spec(draft: &Draft) -> Spec {
    Spec::parse(&draft.text()).unwrap_or_else(|error| panic!("{error}"))
}

impl Folder {
    pub fn new() -> Self {
        Self { root: TempDir::new().unwrap(), notes: RefCell::default() }
    }

    /// A run that knows of no other.
    pub fn fresh(draft: &Draft, bound: u32, method: Option<Method>) -> Report {
        let mut options = options_to(bound);
        options.method = method;
        spec(draft).check(&options).unwrap()
    }

    fn path(&self) -> PathBuf {
        self.root.path().join("spec.json")
    }

    pub fn options(&self, bound: u32, resume: bool) -> Options {
        let mut options = options_to(bound);
        options.run.report = Some(self.path());
        options.run.resume = resume;
        options
    }

    pub fn run(&self, draft: &Draft, options: &Options) -> Report {
        check_all(&[(&spec(draft), options)], &mut &*self).remove(0).unwrap().report
    }

    pub fn report(&self) -> StoredReport {
        read_report(&self.path()).unwrap()
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().clone()
    }

    /// Gives whether any shard arrived.
    pub fn merge_shards(&self, draft: &mut Draft, bound: u32, arrive: &[bool], between: Edit) -> bool {
        let mut shards = Vec::new();
        for index in (0..arrive.len()).filter(|&index| arrive[index]) {
            draft.apply(between);
            let mut options = options_to(bound);
            options.run.shard = Some(Shard { index, count: arrive.len() });
            // A merge has the spec of the first report that it is given, which should be the latest.
            shards.insert(0, (format!("shard {index}"), self.run(draft, &options).into()));
        }
        if !shards.is_empty() {
            write_report(&self.path(), &merge(&shards).unwrap()).unwrap();
        }
        !shards.is_empty()
    }

    /// Sweeps on without a bound, and leaves the folder as SIGKILL would just after the first checkpoint.
    pub fn kill_at_checkpoint(&self, draft: &Draft) {
        let mut options = self.options(0, true);
        (options.bound, options.method) = (Some("10^15".parse().unwrap()), Some(Method::Sweep));
        options.claims.push("first".into());
        let mut killer = Killer { path: self.path(), interrupt: options.interrupt.clone(), checkpoint: None };
        check_all(&[(&spec(draft), &options)], &mut killer).remove(0).unwrap();
        killer.checkpoint.into_iter().for_each(|bytes| std::fs::write(self.path(), bytes).unwrap());
    }

    fn state_files(&self) -> impl Iterator<Item = PathBuf> {
        let paths = std::fs::read_dir(self.root.path()).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension() == Some("state".as_ref()))
    }

    pub fn state_bytes(&self) -> u64 {
        self.state_files().map(|path| path.metadata().unwrap().len()).sum()
    }

    pub fn damage_state(&self) {
        self.state_files().for_each(|path| std::fs::write(path, "?").unwrap());
    }

    pub fn damage(&self) {
        let Ok(text) = std::fs::read_to_string(self.path()) else { return };
        let lines =
            text.lines().map(|line| if line.trim_start().starts_with("\"to\":") { "\"to\": \"900\"," } else { line });
        std::fs::write(self.path(), lines.collect::<Vec<_>>().join("\n")).unwrap();
    }
}
