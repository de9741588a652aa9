//! Reals, series and number theory against PARI/GP.
//!
//! The `.tsv` files here are seeded samples, with the values that PARI/GP 2.15 gave. The ignored tests ask `gp` itself, about as
//! many cases as `UPTO_RANDOM_CASES` says, and with `UPTO_WRITE_SAMPLES=1` they write the samples.

#[path = "../common/mod.rs"]
mod common;
mod exact;
mod reals;

use std::fs;
use std::path::Path;
use std::process::Command;

/// What `gp` prints for a script.
fn ask_gp(name: &str, script: &str) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("gp");
    fs::write(&path, format!("{script}\nquit\n")).unwrap();
    let output = Command::new("gp").args(["-q", "-f", "-s", "1G"]).arg(path).output().expect("gp is installed");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let rows = String::from_utf8(output.stdout).unwrap();
    if std::env::var_os("UPTO_WRITE_SAMPLES").is_some() {
        fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pari").join(name).with_extension("tsv"), &rows)
            .unwrap();
    }
    rows
}

fn columns<const N: usize>(row: &str) -> [&str; N] {
    row.split('\t').collect::<Vec<_>>().try_into().unwrap()
}
