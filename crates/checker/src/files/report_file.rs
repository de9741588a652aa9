//! A report on disk: locked for one run, and replaced only once what it held is safe.

use std::fs::{self, File, TryLockError};
use std::io::{self};
use std::path::{Path, PathBuf};

use upto_report::{ClaimReport, Report, Verdict};

use super::checksum::Integrity;
use super::reading::{StoredReport, Unreadable, parse, read_bytes};
use super::superseded::{holds_all_of, keep};
use super::{companion, folder_of, replace_durably};
use crate::Error;

/// Writes a finished report as a run would: atomically, and without destroying a result.
pub fn write_report(path: &Path, report: &Report) -> Result<(), Error> {
    let mut file = ReportFile::open(path, None)?;
    file.write(report)?;
    file.close(report);
    Ok(())
}

/// The operating system lets go of the lock when the process ends, however it ends.
struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    fn take(report: &Path) -> io::Result<Option<Self>> {
        let path = companion(report, "lock");
        loop {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            // A file system without locks gives another error, and the run goes on without one.
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                return Ok(None);
            }
            if is_at(&file, &path) {
                return Ok(Some(Self { path, _file: file }));
            }
        }
    }
}

/// The run before may have removed the file between our opening and our locking it.
#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().is_ok_and(|held| fs::metadata(path).is_ok_and(|named| named.ino() == held.ino()))
}

#[cfg(not(unix))]
fn is_at(_: &File, _: &Path) -> bool {
    true
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

pub(crate) struct ReportFile {
    path: PathBuf,
    superseded: PathBuf,
    /// What the file held at first, until it has been replaced.
    old: Option<Vec<u8>>,
    /// The copy that this run made of it.
    kept: Option<(PathBuf, Report)>,
    _lock: Lock,
}

impl ReportFile {
    pub fn open(path: &Path, superseded: Option<&Path>) -> Result<Self, Error> {
        let unwritable = |error: io::Error| Error::new(format!("cannot write {}: {error}", path.display()));
        fs::create_dir_all(folder_of(path)).map_err(unwritable)?;
        let lock = Lock::take(path).map_err(unwritable)?.ok_or_else(|| {
            Error::new(format!(
                "another run holds the lock on {}; wait for it, or use --reports with another folder",
                path.display()
            ))
        })?;
        let old = match read_bytes(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            other => Some(other.map_err(unwritable)?),
        };
        let superseded = superseded.map_or_else(|| folder_of(path).join("superseded"), Path::to_owned);
        Ok(Self { path: path.into(), superseded, old, kept: None, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The report that the file held when it was opened, if there was a file.
    pub fn earlier(&self) -> Option<Result<StoredReport, Unreadable>> {
        self.old.as_deref().map(parse)
    }

    pub fn write(&mut self, report: &Report) -> Result<(), Error> {
        let unwritable = |error: io::Error| Error::new(format!("cannot write {}: {error}", self.path.display()));
        if let Some(bytes) = &self.old {
            let old = parse(bytes).ok().filter(|old| old.integrity != Integrity::Altered).map(|old| old.report);
            if old.as_ref().is_none_or(|old| !holds_all_of(report, old)) {
                self.kept = keep(&self.superseded, &self.path, bytes, old.as_ref()).map_err(unwritable)?.zip(old);
            }
            self.old = None;
        }
        let mut bytes = serde_json::to_vec_pretty(report).map_err(|error| unwritable(error.into()))?;
        bytes.push(b'\n');
        replace_durably(&self.path, &bytes).map_err(unwritable)
    }

    /// After the last write: an old report that a checkpoint pushed aside goes, if the run has caught up with it.
    /// Gives a note if it stays and has a proof that the run has not found again, since the user may go on to post the report.
    pub fn close(self, report: &Report) -> Option<String> {
        let (copy, old) = self.kept.as_ref()?;
        if holds_all_of(report, old) {
            let _ = fs::remove_file(copy).and_then(|()| fs::remove_dir(&self.superseded));
        }
        let is_unproved = |old: &ClaimReport| {
            report.claims.iter().any(|new| new.mathematics == old.mathematics && new.verdict != Verdict::Proved)
        };
        let lost = old.claims.iter().find(|old| old.verdict == Verdict::Proved && is_unproved(old))?;
        Some(format!(
            "note: the earlier proof of `{}` is now in {}; --resume would have kept it in the report",
            lost.name,
            copy.display()
        ))
    }
}
