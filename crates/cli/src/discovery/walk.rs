//! The files of one kind under a folder.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::failure::Failure;

/// Each file with this extension, in order of name, and each place that could hold one and cannot be read.
/// Hidden files and folders are passed over, though `folder` itself may be hidden.
pub fn files_under(folder: &Path, extension: &str) -> Vec<Result<PathBuf, Failure>> {
    let is_wanted = |path: &Path| path.extension().is_some_and(|own| own == extension);
    let is_hidden =
        |path: &Path| path != folder && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => files.push(Ok(entry.into_path())),
            Ok(_) => {}
            // A link back up the tree hides no file, and neither does a broken link to something else.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) if error.path().is_some_and(|path| is_hidden(path) || !path.is_dir() && !is_wanted(path)) => {}
            Err(error) => files.push(Err(Failure::new(error))),
        }
    }
    files
}

/// The same for any two paths to one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
