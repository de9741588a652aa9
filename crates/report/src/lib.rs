//! The report that `upto check` writes for each spec.
//!
//! A [`Report`] is plain data that reads and writes as JSON through `serde`. Mathematical values are decimal
//! strings, since JSON readers round large numbers. Unknown fields are ignored on reading, so that fields can be
//! added without a new [`FORMAT`].
//!
//! The structs are for reading. A later release may add fields, so do not build one from a literal, and end a
//! pattern with `..`. `upto-checker` has these types as its module `report`.
//!
//! Items that this page does not list serve the `upto` program, and may change in any release.

mod claim;
mod command;
mod document;
mod github;
mod html;
#[doc(hidden)]
pub mod induction;
mod junit;
mod markdown;
mod markup;
mod method;
mod picture;
mod report;
#[cfg(test)]
mod schema;
mod status;
mod svg;
#[doc(hidden)]
pub mod text;
mod wall;
mod witness;

pub use claim::{Audit, AuditKind, ClaimError, ClaimReport, Counterexample, Covered, Point, Proof, Verdict};
#[doc(hidden)]
pub use document::Document;
pub use method::{Method, UnknownMethod};
#[doc(hidden)]
pub use picture::{Board, Comparison, Picture, Sample};
pub use report::{DataFile, FORMAT, Report, Run, Shard, SpecRecord, Tool};
pub use status::Status;
pub use wall::{EarlierResult, Wall};
pub use witness::{Case, Reason, Witness};
