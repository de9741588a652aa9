//! Checks conjectures about impartial games and integer sequences.
//!
//! ```
//! use upto_checker::{Options, Spec, Verdict};
//!
//! let text = r#"
//!     [claim.euler]
//!     for = "n >= 0"
//!     holds = "is_prime(n^2 + n + 41)"
//! "#;
//! let report = Spec::parse(text)?.check(&Options::default())?;
//! assert_eq!(report.claims[0].verdict, Verdict::Refuted);
//! assert_eq!(report.claims[0].counterexample.as_ref().unwrap().point["n"], "40");
//! # Ok::<(), upto_checker::Error>(())
//! ```
//!
//! [`Options`] asks for another bound, a proof or a limit:
//!
//! ```
//! use upto_checker::{Options, Spec, Verdict};
//!
//! let spec = Spec::parse(r#"
//!     game.kayles.octal = "0.77"
//!     claim.period = { for = "n >= 71", holds = "kayles.grundy(n + 12) == kayles.grundy(n)" }
//! "#)?;
//! let mut options = Options::default();
//! options.bound = Some("all".parse()?);
//! assert_eq!(spec.check(&options)?.claims[0].verdict, Verdict::Proved);
//! assert_eq!(spec.eval("kayles.grundy(27)", &options)?, "8");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Items that this page does not list serve the `upto` program, and may change in any release.

mod alarm;
mod claim_start;
mod confirm;
mod cross_check;
mod data_files;
mod error;
mod eval;
mod explain;
mod files;
mod fingerprint;
mod host;
mod illustration;
mod merge;
mod methods;
mod options;
mod period;
mod problem;
mod proofs;
mod replay;
mod run;
mod schedule;
mod search;
mod session;
mod shard;
mod spec;
mod tabulate;
mod timing;
mod verdict;

#[doc(hidden)]
pub use data_files::read_sequence;
pub use error::Error;
#[doc(hidden)]
pub use files::{read_report, write_report};
#[doc(hidden)]
pub use illustration::illustrate;
#[doc(hidden)]
pub use merge::merge;
pub use options::{Bound, Options};
#[doc(hidden)]
pub use period::{Pattern, PeriodFinding};
#[doc(hidden)]
pub use replay::{Replayed, replay};
#[doc(hidden)]
pub use run::{Checked, Observer, Progress, check_all};
pub use spec::Spec;
#[doc(hidden)]
pub use tabulate::{Cut, Samples, Table};
#[doc(hidden)]
pub use upto_lang::oeis::Sequence;
#[doc(hidden)]
pub use upto_lang::{Question, Value};
pub use upto_report::{Method, Report, Verdict};

/// The parts of a [`Report`]. They are for reading: a later release may add fields.
pub mod report {
    pub use upto_report::{
        ClaimError, ClaimReport, Counterexample, Covered, DataFile, FORMAT, Method, Point, Proof, Report, Run, Shard,
        SpecRecord, Status, Tool, UnknownMethod, Verdict,
    };
}

/// Expressions nest some hundreds deep, and the passes over them recurse.
const STACK_BYTES: usize = 32 << 20;

fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, work)
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
