//! Finds the commit that is being built, for `--version` and for reports.

use std::path::Path;
use std::process::Command;

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().into())
}

/// `cargo package` leaves the commit in this file.
fn of_package() -> Option<String> {
    let info = std::fs::read_to_string(".cargo_vcs_info.json").ok()?;
    let commit = info.split('"').skip_while(|&part| part != "sha1").nth(2)?;
    Some(marked(commit, info.contains("\"dirty\": true")))
}

fn of_checkout() -> Option<String> {
    // Sources that were merely unpacked inside another repository are not tracked by it.
    git(&["ls-files", "--error-unmatch", "build.rs"])?;
    let moves_of_head = ["HEAD", "logs/HEAD"].into_iter().filter_map(|file| git(&["rev-parse", "--git-path", file]));
    for path in moves_of_head.chain(["..".into()]).filter(|path| Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={path}");
    }
    let changes = git(&["--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--", ".."])?;
    Some(marked(&git(&["rev-parse", "HEAD"])?, !changes.is_empty()))
}

fn marked(commit: &str, is_changed: bool) -> String {
    if is_changed { format!("{commit}-modified") } else { commit.into() }
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let mut version = std::env::var("CARGO_PKG_VERSION").unwrap_or_default();
    if let Some(commit) = of_package().or_else(of_checkout) {
        println!("cargo::rustc-env=UPTO_COMMIT={commit}");
        version += &format!(" ({commit})");
    }
    println!("cargo::rustc-env=UPTO_VERSION={version}");
}
