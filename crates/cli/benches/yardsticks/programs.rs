//! How to run the two sides of a workload.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use upto_report::{Report, Verdict};

use super::measure::{Cost, measure};
use super::workloads::Workload;
use crate::Result;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Checks the workload's claim up to `bound`, and fails unless the report has the right answer.
pub fn run_upto(workload: &Workload, bound: u64, jobs: usize) -> Result<Cost> {
    let reports = TempDir::new()?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_upto"));
    command.current_dir(repository()).args(["check", workload.spec, "--claim", workload.claim]);
    command.args(["--method", workload.method, "--bound", &bound.to_string(), "--jobs", &jobs.to_string()]);
    let cost = measure(command.arg("--reports").arg(reports.path()), 1)?;

    let name = Path::new(workload.spec).file_name().ok_or("the spec has no file name")?;
    let report: Report = serde_json::from_slice(&fs::read(reports.path().join(name).with_extension("json"))?)?;
    let claim = report.claims.first().ok_or("the report has no claim")?;
    // Success means that a counterexample is the recorded one; without one, the whole bound must be reached.
    let went_all_the_way = claim.verdict != Verdict::Verified || claim.verified_up_to == Some(bound.to_string());
    if claim.verdict != workload.verdict || !went_all_the_way {
        return Err(format!("expected {}, but got {claim:?}", workload.verdict).into());
    }
    Ok(cost)
}

/// A compiled C program, and its arguments.
pub struct Yardstick {
    executable: PathBuf,
    arguments: Vec<&'static str>,
}

impl Yardstick {
    /// Compiles the program that a command line names, from `bench/yardsticks/`.
    pub fn build(command_line: &'static str) -> Result<Self> {
        let mut words = command_line.split_whitespace();
        let name = words.next().ok_or("the workload names no yardstick")?;
        let executable = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let source = repository().join(format!("bench/yardsticks/{name}.c"));
        measure(Command::new("gcc").args(["-O3", "-march=native", "-o"]).arg(&executable).arg(source), 1)?;
        Ok(Self { executable, arguments: words.collect() })
    }

    pub fn run(&self, copies: usize) -> Result<Cost> {
        measure(Command::new(&self.executable).args(&self.arguments), copies)
    }
}
