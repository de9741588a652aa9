//! The library's error type, and the sign of a bug in a fast method.

use std::fmt;

use upto_report::text::visible_lines;

/// Why nothing could be checked, read or written: a complete message, perhaps of several lines.
/// Control characters that it quotes from a file are escaped, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self::rendered(format!("error: {message}"))
    }

    /// For text that already has its heading.
    pub(crate) fn rendered(text: String) -> Self {
        Self(visible_lines(&text))
    }
}

/// A fast method's result that a check by other means contradicts. It is a bug in `upto`, and never in the spec.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Disagreement(pub String);

impl From<upto_plan::two_heaps::MexBroken> for Disagreement {
    fn from(broken: upto_plan::two_heaps::MexBroken) -> Self {
        Self(broken.to_string())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_quoted_from_a_report_cannot_steer_a_terminal() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, r#"{"claims": [{"verdict": "\u001b[2Jproved"}]}"#).unwrap();
        let message = crate::internal::read_report(file.path()).unwrap_err().to_string();
        assert!(message.contains(r"`\u{1b}[2Jproved`"), "{message:?}");
    }
}
