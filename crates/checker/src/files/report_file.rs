//! A report on disk: locked for one run, and replaced only once what it held is safe.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use upto_report::{ClaimReport, FORMAT, Report};

use super::superseded::{holds_all_of, keep};
use super::{companion, folder_of, replace_durably};
use crate::{Error, Spec};

const MAX_REPORT_BYTES: u64 = 512 << 20;
/// Lower, since only reading that much shows that a stream is too long.
const MAX_STREAM_BYTES: u64 = 64 << 20;

pub(super) fn parse(bytes: &[u8]) -> Result<Report, String> {
    let text = upto_lang::decode(bytes)?;
    let report: Report = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("it is not a report: {error}"))?;
    if report.format != FORMAT {
        return Err(format!("it has format {}, and this version of upto reads format {FORMAT}", report.format));
    }
    Ok(report)
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let (limit, kind) = match metadata.is_file() {
        true => (MAX_REPORT_BYTES, "a report"),
        false => (MAX_STREAM_BYTES, "a report from a pipe or a device"),
    };
    let too_large = || io::Error::other(format!("{kind} may hold {} MiB at most", limit >> 20));
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize + 1)?;
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

pub fn read_report(path: &Path) -> Result<Report, Error> {
    let report = read_bytes(path).map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes));
    report.map_err(|why| Error::new(format!("cannot read {}: {why}", path.display())))
}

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
    /// Results of the old report that this run was not asked for, and carries along.
    carried: Vec<ClaimReport>,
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
        Ok(Self { path: path.into(), superseded, old, kept: None, carried: Vec::new(), _lock: lock })
    }

    /// The old results that are of the same mathematics as the claims of `new`, and notes on the others.
    pub fn results_to_resume(&mut self, spec: &Spec, new: &Report) -> (Vec<ClaimReport>, Vec<String>) {
        let start_over = |what: &str, why: &str| format!("note: {what} starts over: {} {why}", self.path.display());
        let Some(bytes) = &self.old else { return (Vec::new(), vec![start_over("the run", "does not exist yet")]) };
        let old = match parse(bytes) {
            Ok(old) => old,
            Err(why) => return (Vec::new(), vec![start_over("the run", &format!("cannot be resumed, since {why}"))]),
        };
        // The old spec is loaded again, so that the comparison does not depend on which version wrote the report.
        let old_spec = Spec::from_record(&old.spec).ok();
        let (mut same, mut notes) = (Vec::new(), Vec::new());
        for mut claim in old.claims {
            let is_asked_for = new.claims.iter().any(|new| new.name == claim.name);
            let mathematics = spec.mathematics(&claim.name);
            match mathematics
                .filter(|new| old_spec.as_ref().and_then(|old| old.mathematics(&claim.name)).as_ref() == Some(new))
            {
                Some(_) if is_asked_for => same.push(claim),
                Some(mathematics) => {
                    claim.mathematics = mathematics;
                    self.carried.push(claim);
                }
                None if is_asked_for => {
                    notes.push(start_over(
                        &format!("`{}`", claim.name),
                        "is of other mathematics, or of another --set, so it cannot be resumed",
                    ));
                }
                None => {}
            }
        }
        (same, notes)
    }

    fn with_carried(&self, report: &Report) -> Report {
        let mut whole = report.clone();
        whole.claims.extend(self.carried.iter().cloned());
        whole.claims.sort_by_key(|claim| claim.line);
        whole
    }

    pub fn write(&mut self, report: &Report) -> Result<(), Error> {
        let report = self.with_carried(report);
        let unwritable = |error: io::Error| Error::new(format!("cannot write {}: {error}", self.path.display()));
        if let Some(bytes) = &self.old {
            let old = parse(bytes).ok();
            if old.as_ref().is_none_or(|old| !holds_all_of(&report, old)) {
                self.kept = keep(&self.superseded, &self.path, bytes, old.as_ref()).map_err(unwritable)?.zip(old);
            }
            self.old = None;
        }
        let mut bytes = serde_json::to_vec_pretty(&report).map_err(|error| unwritable(error.into()))?;
        bytes.push(b'\n');
        replace_durably(&self.path, &bytes).map_err(unwritable)
    }

    /// After the last write: an old report that a checkpoint pushed aside goes, if the run has caught up with it.
    pub fn close(self, report: &Report) {
        if let Some((copy, _)) = self.kept.as_ref().filter(|(_, old)| holds_all_of(&self.with_carried(report), old)) {
            let _ = fs::remove_file(copy).and_then(|()| fs::remove_dir(&self.superseded));
        }
    }
}
