//! What a run is asked to do.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use upto_lang::Claim;
use upto_report::{Method, Shard};

/// How far to check: a size such as `1e9` or `10^100`, or `all` for a proof. Made by parsing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound(pub(crate) upto_lang::Bound);

impl FromStr for Bound {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        upto_lang::parse_bound(text).map(Self).map_err(|why| why.to_string())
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
    /// What only the `upto` program sets.
    #[doc(hidden)]
    pub run: RunOptions,
}

/// The options about files and lists, which the public library does not offer.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// The file that gets the report, and checkpoints on the way.
    pub report: Option<PathBuf>,
    /// The folder for reports that are replaced; by default `superseded` beside the report.
    pub superseded: Option<PathBuf>,
    /// Whether to go on from the report's file and the state files beside it.
    pub resume: bool,
    /// The share of the sizes to check.
    pub shard: Option<Shard>,
    /// The commit that the program was built from, for its reports.
    pub commit: Option<&'static str>,
    /// How many counterexamples to list.
    pub counterexamples: Option<usize>,
    /// Whether to save tables even after work that is quicker to redo, so that short runs can test resuming.
    pub always_save_state: bool,
    /// The room on disk that the state files of the run share; `None` for no cap.
    pub state_room: Option<upto_limits::Memory>,
    /// Set if the limit on memory is to hold for the whole process.
    pub process: Option<upto_limits::Process>,
    /// Whether to do without proofs and ranges.
    pub is_second_opinion: bool,
}

impl Options {
    /// Whether the run is under a bare `--time`, and so goes as far as its limits allow.
    pub(crate) fn has_only_time(&self) -> bool {
        self.time.is_some() && self.bound.is_none() && self.run.shard.is_none()
    }

    /// The bound that applies to a claim; `None` for as far as time allows.
    pub(crate) fn bound_of(&self, claim: &Claim) -> Option<upto_lang::Bound> {
        let may_prove = self.method.is_none_or(Method::proves) && !self.run.is_second_opinion;
        let wants_proof = claim.bound == upto_lang::Bound::All && may_prove;
        match &self.bound {
            Some(bound) => Some(bound.0.clone()),
            None if self.has_only_time() && !wants_proof => None,
            None => Some(claim.bound.clone()),
        }
    }

    /// How many failures end a search.
    pub(crate) fn failures_wanted(&self) -> usize {
        self.run.counterexamples.unwrap_or(1)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }
}
