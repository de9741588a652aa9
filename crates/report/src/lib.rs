//! The report that `upto check` writes for each spec, and its renderings.
//!
//! A [`Report`] is plain data that reads and writes as JSON through `serde`. Mathematical values are decimal
//! strings, since JSON readers round large numbers. Unknown fields are ignored on reading, so that fields can be
//! added without a new [`FORMAT`].

mod claim;
mod method;
mod report;
#[cfg(test)]
mod schema;
mod status;
pub mod text;

pub use claim::{ClaimError, ClaimReport, Counterexample, Covered, Point, Proof, Verdict};
pub use method::{Method, UnknownMethod};
pub use report::{DataFile, FORMAT, Report, Run, Shard, SpecRecord, Tool};
pub use status::Status;
