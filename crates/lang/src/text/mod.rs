//! A user's text: its encoding, places in it, and quoting it safely in messages.

mod encoding;
pub(crate) mod excerpt;
mod source;

pub use encoding::decode;
pub use source::{Source, Span};

/// What is wrong with a piece of input. The caller knows where the input came from, and adds that.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(String);

impl From<String> for BadInput {
    fn from(cause: String) -> Self {
        Self(cause)
    }
}

impl From<&str> for BadInput {
    fn from(cause: &str) -> Self {
        Self(cause.into())
    }
}
