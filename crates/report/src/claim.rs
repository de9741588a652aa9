//! The result of one claim.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Method, Wall};

/// The value of each of a claim's variables, in the order written. A claim without variables has the empty point.
pub type Point = IndexMap<String, String>;

/// What is known about one claim. The *size* of a point is its largest swept variable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ClaimReport {
    /// The `NAME` of `[claim.NAME]`.
    pub name: String,
    /// The claim's `for`, `where` and `holds`, as one sentence.
    pub statement: String,
    /// The claim's `description`.
    pub description: Option<String>,
    /// The claim's `source`.
    pub source: Option<String>,
    /// The line of the spec on which the claim begins, counted from 1.
    #[serde(default)]
    pub line: usize,
    /// A hash of all that the claim depends on. Results with the same hash are about the same statement.
    #[serde(default)]
    pub mathematics: String,
    /// How the claim came out.
    pub verdict: Verdict,
    /// Whether the result agrees with the spec: with its recorded counterexample, or with its having none.
    pub as_expected: bool,
    /// The bound asked for: a number, or `all` for a proof. Null for a finite claim.
    pub bound: Option<String>,
    /// The claim holds at every point of at most this size: the gapless prefix of `covered`, below any
    /// counterexample. Null where no size is wholly checked, and for a proved or finite claim.
    pub verified_up_to: Option<String>,
    /// The size at which the sweep begins: no point is smaller. Null for a finite claim.
    pub first_size: Option<String>,
    /// The spans of sizes that were checked, ascending.
    #[serde(default)]
    pub covered: Vec<Covered>,
    /// Where a refuted claim fails.
    pub counterexample: Option<Counterexample>,
    /// The point at which the spec says that the claim first fails.
    pub recorded_counterexample: Option<Point>,
    /// Whether the results so far contradict the recorded counterexample.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recorded_is_wrong: bool,
    /// With `--counterexamples`: the first failing points, in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexamples: Option<Vec<Point>>,
    /// With `--counterexamples`: the list holds every failing point of at most this size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub searched_up_to: Option<String>,
    /// What went wrong, when the verdict is `error`.
    pub error: Option<ClaimError>,
    /// Why the check stopped early, when the verdict is `incomplete`.
    pub reason: Option<String>,
    /// The first point that was not finished, when time, memory or a signal ended the check.
    pub stopped_at: Option<Point>,
    /// The time that went on `stopped_at` alone, if that was most of the claim's last turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stuck_seconds: Option<f64>,
    /// Under a bare `--time`: the limit that keeps the claim from its next size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wall: Option<Wall>,
    /// If most points of the last run were left to exact arithmetic, which is far slower: where that began, and why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_native_code: Option<String>,
    /// Why a proved claim holds at every point.
    pub proof: Option<Proof>,
    /// The method that gave the verdict.
    pub method: Method,
    /// Each comparison that was made between the method and the reference evaluator.
    #[serde(default)]
    pub cross_checks: Vec<String>,
    /// How far the results were checked by other means than the method, with one entry for each kind of check.
    #[serde(default)]
    pub audits: Vec<Audit>,
    /// What is legal in the claim, and probably not meant.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Anything unproved that the verdict relies on.
    #[serde(default)]
    pub assumptions: Vec<String>,
    /// The wall-clock time spent on the claim.
    pub seconds: f64,
}

/// How a claim came out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It holds up to `verified_up_to`.
    Verified,
    /// It fails at `counterexample`.
    Refuted,
    /// It holds at every point, of any size.
    Proved,
    /// The check stopped early, for `reason`; `verified_up_to` is still true. The default, since it claims nothing.
    #[default]
    Incomplete,
    /// It could not be evaluated, or two methods disagree; see `error`.
    Error,
}

impl Verdict {
    /// Every verdict, best news first.
    #[doc(hidden)]
    pub const ALL: [Self; 5] = [Self::Proved, Self::Verified, Self::Refuted, Self::Incomplete, Self::Error];

    /// The verdict as a report spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Refuted => "refuted",
            Self::Proved => "proved",
            Self::Incomplete => "incomplete",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A span of sizes in which the claim holds at every point.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Covered {
    /// The least size of the span.
    pub from: String,
    /// The greatest size of the span.
    pub to: String,
    /// The method that checked it.
    pub method: Method,
    /// The release of the tool that checked it.
    pub version: String,
    /// Whether `where` admitted a point in it. If not, the claim holds there vacuously.
    #[serde(default)]
    pub admitted: bool,
}

/// A check of a method's results at some points, by other means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Audit {
    /// What the results were compared with.
    pub kind: AuditKind,
    /// How many points were checked.
    pub points: u64,
    /// The size of the farthest.
    pub farthest: String,
}

impl Audit {
    /// An audit of so many points, of which the farthest has this size.
    pub fn new(kind: AuditKind, points: u64, farthest: String) -> Self {
        Self { kind, points, farthest }
    }
}

/// What an [`Audit`] compares a method's results with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AuditKind {
    /// The reference evaluator, on its own.
    Reference,
    /// The mex rule or the recurrence, applied to the method's values one step down.
    Rule,
}

/// A point at which a claim fails.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Counterexample {
    /// The point.
    pub point: Point,
    /// The size of the point. For a finite claim, the value of a first variable that runs through a range, or 0.
    pub size: Option<String>,
    /// The value there of each part of the claim, by its text.
    pub values: IndexMap<String, String>,
    /// The cases and moves that give those parts their values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub witnesses: Vec<crate::Witness>,
    /// Whether the claim is known to hold at every earlier point.
    pub first: bool,
    /// Whether the reference evaluator recomputed the failure on its own.
    pub confirmed: bool,
    /// Why it is the least, where a prover found it and no sweep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// What was recomputed, in words.
    pub confirmation: Option<String>,
}

/// Why a claim has no answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ClaimError {
    /// The cause.
    pub message: String,
    /// The point at which it arose, if there is one.
    pub point: Option<Point>,
    /// The size at which the error was met.
    pub size: Option<String>,
}

/// Why a claim holds at every point.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Proof {
    /// The kind of argument.
    pub method: String,
    /// The argument, in words.
    pub summary: String,
    /// The known results that it relies on.
    #[serde(default)]
    pub lemmas: Vec<String>,
    /// What is needed to check it again; its shape depends on `method`.
    pub certificate: Option<serde_json::Value>,
}
