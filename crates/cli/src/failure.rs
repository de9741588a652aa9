//! What stops a command, or one spec of several.

use std::fmt;

use upto_report::text;

/// A complete message for standard error.
#[derive(Debug)]
pub struct Failure(String);

impl Failure {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(format!("error: {}", text::visible(&cause.to_string())))
    }
}

impl From<upto_checker::Error> for Failure {
    fn from(error: upto_checker::Error) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
