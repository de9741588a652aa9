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

/// A compiled C program or a PARI/GP script, and its arguments.
pub struct Yardstick {
    program: PathBuf,
    arguments: Vec<&'static str>,
}

impl Yardstick {
    /// Whether the command line names a PARI/GP script.
    pub fn needs_gp(command_line: &str) -> bool {
        command_line.contains(".gp")
    }

    /// Finds the program that a command line names in `bench/yardsticks/`, and compiles it if it is in C.
    pub fn build(command_line: &'static str) -> Result<Self> {
        let mut words = command_line.split_whitespace();
        let name = words.next().ok_or("the workload names no yardstick")?;
        let source = repository().join("bench/yardsticks").join(name);
        if Self::needs_gp(name) {
            return Ok(Self { program: source, arguments: words.collect() });
        }
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        measure(
            Command::new("gcc").args(["-O3", "-march=native", "-o"]).arg(&program).arg(source.with_extension("c")),
            1,
        )?;
        Ok(Self { program, arguments: words.collect() })
    }

    pub fn run(&self, copies: usize) -> Result<Cost> {
        if self.program.extension().is_none_or(|extension| extension != "gp") {
            return measure(Command::new(&self.program).args(&self.arguments), copies);
        }
        let mut gp = Command::new("gp");
        gp.args(["-q", "-f", "-s", "256M", "-D", "recover=0"])
            .arg(&self.program)
            .env("ARGUMENT", self.arguments.join(" "));
        measure(&mut gp, copies)
    }
}
