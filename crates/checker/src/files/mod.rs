//! What a run keeps on disk: its report, the reports that it replaces, and the state of its solvers.

mod checksum;
mod reading;
mod report_file;
mod state_file;
mod superseded;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use checksum::{Integrity, seal};
pub use reading::{StoredReport, read_report};
pub(crate) use report_file::ReportFile;
pub use report_file::write_report;
pub(crate) use state_file::StateFile;

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A hidden file beside `path`.
fn companion(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{ending}", path.file_name().unwrap_or_default().to_string_lossy()))
}

/// Writes the next version of `path` beside it. The draft has a fixed name, so one that a killed run
/// leaves is used again; the caller holds the report's lock.
fn draft(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let draft = companion(path, "draft");
    File::create(&draft).and_then(|mut file| write(&mut file)).inspect_err(|_| drop(std::fs::remove_file(&draft)))
}

/// The file is whole at every moment, and outlasts a loss of power.
fn replace_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    draft(path, |file| file.write_all(bytes).and_then(|()| file.sync_all()))?;
    std::fs::rename(companion(path, "draft"), path)?;
    // Not every file system can sync a folder, and the file is whole either way.
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(())
}
