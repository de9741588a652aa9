//! What a run under a bare `--time` records for the next one, and for the morning's summary.

use serde::{Deserialize, Serialize};

use crate::{ClaimReport, Verdict};

/// A limit that another run with the same means would meet at the same size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "limit", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Wall {
    /// The next size needs more memory.
    Memory {
        /// The limit on memory at the time.
        bytes: u64,
    },
    /// A number at the next size is past one of the fixed limits on numbers.
    NumberSize,
    /// A whole turn did not finish one more size.
    Time {
        /// The length of that turn.
        seconds: f64,
        /// Whether the turn had first to compute again the tables of the sizes before.
        rebuilds: bool,
        /// Whether the next run tries again all the same: the turn saved its tables, or shared the machine.
        #[serde(default)]
        retries: bool,
    },
    /// One that a later release has added.
    #[serde(other)]
    #[cfg_attr(test, schemars(skip))]
    Unknown,
}

/// Where a claim stood when a run resumed it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EarlierResult {
    /// The verdict then.
    pub verdict: Verdict,
    /// The bound then.
    pub verified_up_to: Option<String>,
}

impl From<&ClaimReport> for EarlierResult {
    fn from(claim: &ClaimReport) -> Self {
        Self { verdict: claim.verdict, verified_up_to: claim.verified_up_to.clone() }
    }
}
