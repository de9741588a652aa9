//! Reads a report, which may come from a stranger or a damaged disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use upto_report::{FORMAT, Report};

use super::checksum::Integrity;
use crate::Error;

const MAX_REPORT_BYTES: u64 = 512 << 20;
/// Lower, since only reading that much shows that a stream is too long.
const MAX_STREAM_BYTES: u64 = 64 << 20;

/// A report as it was found.
#[derive(Clone, Debug)]
pub struct StoredReport {
    /// What it says.
    pub report: Report,
    /// Whether `upto` said that.
    pub integrity: Integrity,
}

/// A report that was never on disk cannot have been damaged there.
impl From<Report> for StoredReport {
    fn from(report: Report) -> Self {
        Self { report, integrity: Integrity::Intact }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    NotText(#[from] upto_lang::BadInput),
    #[error("it is not a report: {0}")]
    NotAReport(#[from] serde_json::Error),
    #[error("it has format {0}, and this version of upto reads format {FORMAT}")]
    OtherFormat(u32),
}

pub(super) fn parse(bytes: &[u8]) -> Result<StoredReport, Unreadable> {
    let text = upto_lang::decode(bytes)?;
    let text = text.trim_start_matches('\u{feff}');
    let report: Report = serde_json::from_str(text)?;
    if report.format != FORMAT {
        return Err(Unreadable::OtherFormat(report.format));
    }
    Ok(StoredReport { report, integrity: Integrity::of(serde_json::from_str(text)?) })
}

pub(super) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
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

/// Reads the report at `path`.
pub fn read_report(path: &Path) -> Result<StoredReport, Error> {
    let stored = read_bytes(path).map_err(Unreadable::from).and_then(|bytes| parse(&bytes));
    stored.map_err(|why| Error::new(format!("cannot read {}: {why}", path.display())))
}
