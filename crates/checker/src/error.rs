//! The one error type.

use std::fmt;

/// Why nothing could be checked, read or written: a complete message, perhaps of several lines.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }

    /// For text that already has its heading.
    pub(crate) fn rendered(text: String) -> Self {
        Self(text)
    }
}
