//! Runs the real program in a scratch folder.

#![allow(dead_code, reason = "each test file uses its own part of this module")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub const UPTO: &str = env!("CARGO_BIN_EXE_upto");

/// Only so that a run that never ends fails the test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(600);

/// A claim named `holds` that is true.
pub const TRUE_SPEC: &str = "[claim.holds]\nfor = 'n >= 0'\nholds = 'n*n >= n'\n";
/// A claim named `fails` that first fails at 40.
pub const FALSE_SPEC: &str = "[claim.fails]\nfor = 'n >= 0'\nholds = 'is_prime(n^2 + n + 41)'\n";

/// The text of a spec in `conjectures/`.
pub fn conjecture(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../conjectures").join(name)).unwrap()
}

/// The report as release 0.1.0 would have written it, so that no checksum gives away a change.
pub fn unsealed(mut report: Value) -> Value {
    report.as_object_mut().unwrap().remove("checksum");
    report["tool"]["version"] = "0.1.0".into();
    report
}

/// A working directory that is removed on drop.
pub struct Scratch(TempDir);

impl Scratch {
    /// Makes a folder that holds these files, given by path and text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for (name, text) in files {
            let path = scratch.root().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        scratch
    }

    /// Copies what a folder holds to `place` in this one.
    pub fn copy_in(&self, folder: &Path, place: &str) {
        for entry in walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap) {
            let copy = self.path(place).join(entry.path().strip_prefix(folder).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy).unwrap();
            } else {
                fs::copy(entry.path(), copy).unwrap();
            }
        }
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn upto(&self, arguments: &[&str]) -> Outcome {
        let mut command = assert_cmd::Command::new(UPTO);
        let output = command.args(arguments).current_dir(self.root()).timeout(PATIENCE).output().unwrap();
        Outcome {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Starts a run that the test will stop.
    pub fn start(&self, arguments: &[&str]) -> Child {
        let mut command = Command::new(UPTO);
        command.args(arguments).current_dir(self.root()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// Reads `reports/NAME.json`.
    pub fn report(&self, name: &str) -> Value {
        serde_json::from_str(&fs::read_to_string(self.path(&format!("reports/{name}.json"))).unwrap()).unwrap()
    }

    pub fn has_report(&self, name: &str) -> bool {
        self.path(&format!("reports/{name}.json")).exists()
    }
}

/// What a run printed, and how it ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn complains_of(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in {self:#?}");
        self
    }
}
