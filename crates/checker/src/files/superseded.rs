//! Keeps a report that is about to be replaced by one that says less.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use upto_report::{ClaimReport, Report};

use super::replace_durably;
use super::report_file::parse;
use crate::spec::sha256;
use crate::verdict::{gaps, normalise, sizes_of};

fn says_all_of(new: &ClaimReport, old: &ClaimReport) -> bool {
    let mut covered = new.covered.clone();
    normalise(&mut covered, None);
    let settled = new.proof.is_some() || new.counterexample.as_ref().is_some_and(|found| found.first);
    let listed = |claim: &ClaimReport| claim.counterexamples.as_ref().map_or(0, Vec::len);
    let searched = |claim: &ClaimReport| claim.searched_up_to.as_deref().and_then(crate::verdict::number);
    new.mathematics == old.mathematics
        && (settled
            || old
                .covered
                .iter()
                .filter_map(sizes_of)
                .all(|sizes| gaps(&covered, &sizes.first, Some(&sizes.last)).is_empty()))
        && (old.proof.is_none() || new.proof.is_some())
        && old
            .counterexample
            .as_ref()
            .is_none_or(|old| new.counterexample.as_ref().is_some_and(|new| new.point == old.point))
        && old
            .error
            .as_ref()
            .is_none_or(|old| old.point.is_none() || new.error.as_ref().is_some_and(|new| new.point == old.point))
        && listed(new) >= listed(old)
        && searched(new) >= searched(old)
}

/// Whether nothing would be lost if `new` replaced `old`.
pub(super) fn holds_all_of(new: &Report, old: &Report) -> bool {
    let is_empty = |claim: &ClaimReport| {
        says_all_of(&ClaimReport { mathematics: claim.mathematics.clone(), ..ClaimReport::default() }, claim)
    };
    old.claims
        .iter()
        .all(|old| is_empty(old) || new.claims.iter().any(|new| new.name == old.name && says_all_of(new, old)))
}

/// Copies the old report into `folder`, unless one there already says as much. Gives the copy, if one was made.
pub(super) fn keep(folder: &Path, path: &Path, bytes: &[u8], old: Option<&Report>) -> io::Result<Option<PathBuf>> {
    let prefix = format!("{}.", path.file_stem().unwrap_or_default().to_string_lossy());
    fs::create_dir_all(folder)?;
    for entry in
        fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
    {
        let Ok(kept) = fs::read(entry.path()) else { continue };
        if kept == bytes || old.zip(parse(&kept).ok()).is_some_and(|(old, kept)| holds_all_of(&kept, old)) {
            return Ok(None);
        }
    }
    let day: String = old.map_or("unreadable".into(), |old| {
        old.run.started.chars().filter(char::is_ascii_alphanumeric).take(16).collect()
    });
    let copy = folder.join(format!("{prefix}{day}-{}.json", &sha256(bytes)[..8]));
    replace_durably(&copy, bytes)?;
    Ok(Some(copy))
}
