//! What a run is asked to do.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use upto_report::{Method, Shard};

/// How far to check: a size such as `1e9` or `10^100`, or `all` for a proof. Made by parsing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound(pub(crate) upto_lang::Bound);

impl FromStr for Bound {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        upto_lang::parse_bound(text).map(Self)
    }
}

impl std::fmt::Display for Bound {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            upto_lang::Bound::UpTo(size) => size.fmt(out),
            upto_lang::Bound::All => "all".fmt(out),
        }
    }
}

/// The options of `upto check`. Start from [`Options::default`] and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Only these claims; all if empty.
    pub claims: Vec<String>,
    /// In place of the spec's bounds.
    pub bound: Option<Bound>,
    /// `None` takes the fastest method that is sound for each claim.
    pub method: Option<Method>,
    /// Threads; by default as many as the machine allows.
    pub jobs: Option<usize>,
    /// Stop after this long. Without `bound`, go as far as it allows.
    pub time: Option<Duration>,
    /// In bytes; by default what the machine or its cgroup allows.
    pub memory: Option<u64>,
    /// Raising this flag ends the run, with a report.
    pub interrupt: Arc<AtomicBool>,
    /// The file that gets the report, and checkpoints on the way.
    #[doc(hidden)]
    pub report: Option<PathBuf>,
    /// The folder for reports that are replaced; by default `superseded` beside the report.
    #[doc(hidden)]
    pub superseded: Option<PathBuf>,
    #[doc(hidden)]
    pub resume: bool,
    #[doc(hidden)]
    pub shard: Option<Shard>,
    /// The commit that the program was built from, for its reports.
    #[doc(hidden)]
    pub commit: Option<&'static str>,
    /// How many counterexamples to list.
    #[doc(hidden)]
    pub counterexamples: Option<usize>,
}
