//! Keeps a report that is about to be replaced by one that says less.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use upto_lang::fingerprint::sha256;
use upto_report::{ClaimReport, Report};

use super::checksum::Integrity;
use super::reading::parse;
use super::replace_durably;
use crate::evidence::Evidence;

fn says_all_of(new: &ClaimReport, old: &ClaimReport) -> bool {
    let is_settled = new.proof.is_some() || new.counterexample.as_ref().is_some_and(|found| found.first);
    let is_same_claim = new.mathematics == old.mathematics;
    let (Ok(new), Ok(old)) = (Evidence::read(new), Evidence::read(old)) else { return false };
    let failing_point = |evidence: &Evidence| evidence.failure.as_ref().map(|failure| failure.point.clone());
    let undefined_point = |evidence: &Evidence| evidence.error.as_ref().and_then(|error| error.point.clone());
    let listed = |evidence: &Evidence| evidence.listing.as_ref().map_or(0, |listing| listing.points.len());
    let listed_to = |evidence: &Evidence| evidence.listing.as_ref().and_then(|listing| listing.complete_to.clone());
    is_same_claim
        && (is_settled || old.coverage.spans().iter().all(|span| new.coverage.includes(&span.sizes)))
        && (old.proof.is_none() || new.proof.is_some())
        && failing_point(&old).is_none_or(|point| failing_point(&new) == Some(point))
        && undefined_point(&old).is_none_or(|point| undefined_point(&new) == Some(point))
        && listed(&new) >= listed(&old)
        && listed_to(&new) >= listed_to(&old)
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
        let sound = parse(&kept).ok().filter(|kept| kept.integrity != Integrity::Altered);
        if kept == bytes || old.zip(sound).is_some_and(|(old, kept)| holds_all_of(&kept.report, old)) {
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
