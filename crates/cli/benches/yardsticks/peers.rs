//! Conjectures from the OEIS, each with a spec and a PARI/GP script in `bench/peers/`. Both get three seconds.

use std::process::{Command, Stdio};

use tempfile::TempDir;
use upto_report::Report;

use super::programs::repository;
use crate::Result;

pub const PEERS: [&str; 4] = ["A001157", "A007406", "A083753", "A372761"];

pub fn has_gp() -> bool {
    Command::new("gp").arg("--version-short").output().is_ok()
}

pub fn reach_of_upto(peer: &str) -> Result<f64> {
    let (reports, mut command) = (TempDir::new()?, Command::new(env!("CARGO_BIN_EXE_upto")));
    command
        .arg("check")
        .arg(repository().join(format!("bench/peers/{peer}.toml")))
        .arg("--reports")
        .arg(reports.path());
    let output = command.args(["--claim", "main", "--time", "3s", "--jobs", "1", "--format", "json"]).output()?;
    let claim = serde_json::from_slice::<Report>(&output.stdout)?.claims.pop().filter(|_| output.status.success());
    Ok(claim.and_then(|claim| claim.verified_up_to).ok_or("upto reached no bound")?.parse()?)
}

pub fn reach_of_gp(peer: &str) -> Result<f64> {
    let script = repository().join(format!("bench/peers/{peer}.gp"));
    let output = Command::new("gp").args(["-q", "-f", "-s", "2G"]).arg(script).stdin(Stdio::null()).output()?;
    let text = String::from_utf8(output.stdout)?;
    Ok(text.trim().strip_prefix("REACH ").ok_or_else(|| format!("PARI/GP said: {text}"))?.parse()?)
}
