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

mod audit;
mod commands;
mod engine;
mod error;
mod evidence;
mod files;
mod methods;
mod options;
mod points;
mod problem;
mod provers;
mod replay;
mod resources;
mod search;
mod session;
mod spec;

pub use error::Error;
pub use options::{Bound, Options};
pub use spec::Spec;
pub use upto_report::{Method, Report, Verdict};

/// What only the `upto` program needs. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use upto_lang::data_file::Sequence;
    pub use upto_lang::{BadInput, Question, Value, decode};
    pub use upto_limits::{Memory as Budget, Process};

    pub use crate::commands::check::{Checked, Observer, check_all};
    pub use crate::commands::explain::{explain, shard_warnings};
    pub use crate::commands::export::{Exported, Reader, SmtFile, export_automata, export_smtlib};
    pub use crate::commands::illustration::illustrate;
    pub use crate::commands::merge::merge;
    pub use crate::commands::period::{Pattern, PeriodFinding, period};
    pub use crate::commands::tabulate::{Cut, Samples, Tabulation, table};
    pub use crate::files::{Integrity, StoredReport, read_report, seal, write_report};
    pub use crate::options::RunOptions;
    pub use crate::replay::{Replayed, replay};
    pub use crate::resources::host::resident_bytes;
    pub use crate::session::Progress;
    pub use crate::spec::{MAX_SPEC_BYTES, has_constant, notes, read_sequence};
}

/// The parts of a [`Report`]. They are for reading: a later release may add fields.
pub mod report {
    pub use upto_report::{
        Audit, AuditKind, Case, ClaimError, ClaimReport, Counterexample, Covered, DataFile, EarlierResult, FORMAT,
        Method, Point, Proof, Reason, Report, Run, Shard, SpecRecord, Status, Tool, UnknownMethod, Verdict, Wall,
        Witness,
    };
}

/// Expressions nest some hundreds deep, and the passes over them recurse.
const STACK_BYTES: usize = 32 << 20;

fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, work)
}
