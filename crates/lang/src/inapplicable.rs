//! The refusal of a fast method or a prover.

/// Why a method does not apply to a game or a claim, in the spec's own terms. It is no error: a slower method runs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Inapplicable(String);

impl From<String> for Inapplicable {
    fn from(why: String) -> Self {
        Self(why)
    }
}

impl From<&str> for Inapplicable {
    fn from(why: &str) -> Self {
        Self(why.into())
    }
}
