//! Why a part of a claim has its value at a counterexample.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Point;

/// A case or a move that settles one part of a claim.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Witness {
    /// The text of the part.
    pub part: String,
    /// The call that led to it, such as `good(12)`, if the part is in a definition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// What settles it.
    #[serde(flatten)]
    pub reason: Reason,
}

/// What settles a part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// The first case that makes an `any` true.
    Any(Case),
    /// The first case that makes an `all` false.
    All(Case),
    /// A move to a P-position, which shows that the position is not one.
    WinningMove {
        /// The position.
        from: String,
        /// The option. One that splits is written as a sum: `2 + 5`.
        to: String,
    },
    /// One that a later release has added.
    #[serde(other)]
    #[cfg_attr(test, schemars(skip))]
    Unknown,
}

/// One case of a comprehension.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct Case {
    /// The values of its variables.
    pub at: Point,
    /// The value there of each part of its body, by its text.
    pub values: IndexMap<String, String>,
}
