//! Reads the reports that the paths on the command line stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use upto_checker::internal::{Integrity, read_report};
use upto_report::Report;

use super::foreign::is_no_report;
use super::note_skipped;
use super::shards::is_merged_into;
use super::walk::{files_under, identity};
use crate::console::diagnose;
use crate::failure::Failure;

/// The reports in order, or every reason why some cannot be read. A file that is named is never skipped.
pub fn read_reports(paths: &[PathBuf]) -> Result<Vec<Report>, Vec<Failure>> {
    let mut seen: HashSet<_> = paths.iter().map(|path| identity(path)).collect();
    let (mut reports, mut failures) = (Vec::new(), Vec::new());
    for path in paths {
        if path.is_dir() {
            let found = read_folder(path, &mut failures).into_iter();
            reports.extend(found.filter(|(file, _)| seen.insert(identity(file))).map(|(_, report)| report));
        } else {
            reports.extend(read(path).map_err(|failure| failures.push(failure)));
        }
    }
    if failures.is_empty() { Ok(reports) } else { Err(failures) }
}

fn read(path: &Path) -> Result<Report, Failure> {
    let stored = read_report(path)?;
    if stored.integrity == Integrity::Altered {
        diagnose(format_args!("warning: {}: {}", path.display(), Integrity::COMPLAINT));
    }
    Ok(stored.report)
}

fn read_folder(folder: &Path, failures: &mut Vec<Failure>) -> Vec<(PathBuf, Report)> {
    let failures_before = failures.len();
    let (mut found, mut superseded) = (Vec::new(), 0);
    for file in files_under(folder, "json") {
        match file {
            Ok(path) if is_superseded(path.strip_prefix(folder).unwrap_or(&path)) => superseded += 1,
            Ok(path) => match read(&path) {
                Ok(report) => found.push((path, report)),
                Err(_) if is_no_report(&path) => note_skipped(&path, "it is not a report"),
                Err(failure) => failures.push(failure),
            },
            Err(failure) => failures.push(failure),
        }
    }
    if found.is_empty() && failures.len() == failures_before {
        failures.push(Failure::new(format!("there is no report (*.json) under {}", folder.display())));
    }
    note_count(superseded, folder, "superseded");
    let is_merged = |(path, shard): &(PathBuf, Report)| {
        let mut neighbours = found.iter().filter(|(other, _)| other.parent() == path.parent());
        shard.run.shard.is_some() && neighbours.any(|(_, whole)| is_merged_into(shard, whole))
    };
    let merged: Vec<_> = found.iter().map(is_merged).collect();
    note_count(merged.iter().filter(|&&is_merged| is_merged).count(), folder, "merged shard");
    found.into_iter().zip(merged).filter_map(|(report, is_merged)| (!is_merged).then_some(report)).collect()
}

/// Whether it is `superseded/.../foo.STARTED-HASH.json`. The name counts too, since a user's folder of specs may be
/// called `superseded`, and their reports are current.
fn is_superseded(path: &Path) -> bool {
    let stamp = path.file_stem().map(Path::new).and_then(Path::extension).and_then(|stamp| stamp.to_str());
    let hash = stamp.and_then(|stamp| stamp.split_once('-')).map(|(_, hash)| hash);
    path.iter().any(|folder| folder == "superseded")
        && hash.is_some_and(|hash| hash.len() == 8 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn note_count(count: usize, folder: &Path, kind: &str) {
    if count > 0 {
        let plural = if count == 1 { "" } else { "s" };
        diagnose(format_args!("note: skipped {count} {kind} report{plural} under {}", folder.display()));
    }
}
