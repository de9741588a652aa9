//! The report of one spec: what was checked, by which program, and on what machine.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::ClaimReport;

/// The version of the report format that this crate reads and writes.
pub const FORMAT: u32 = 1;

/// The results of checking one spec. It is made to be posted in public: no user name, host name or absolute path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    /// The version of the report format.
    #[cfg_attr(test, schemars(extend("const" = FORMAT)))]
    pub format: u32,
    /// The program that wrote the report.
    pub tool: Tool,
    /// Everything needed to check the claims again.
    pub spec: SpecRecord,
    /// When and on what the check ran.
    #[serde(default)]
    pub run: Run,
    /// The claims that were checked, in the order written.
    pub claims: Vec<ClaimReport>,
    /// The SHA-256 of the rest of the report, times and machine apart, in a canonical form, in hexadecimal. Release 0.1.0 wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checksum: Option<String>,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            format: FORMAT,
            tool: Tool::default(),
            spec: SpecRecord::default(),
            run: Run::default(),
            claims: Vec::new(),
            checksum: None,
        }
    }
}

/// The program that wrote a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tool {
    /// Always `upto`.
    pub name: String,
    /// Its release, such as `0.1.0`.
    pub version: String,
    /// The commit that it was built from, if known.
    pub commit: Option<String>,
}

/// This release of `upto`, from an unknown commit.
impl Default for Tool {
    fn default() -> Self {
        Self { name: "upto".into(), version: env!("CARGO_PKG_VERSION").into(), commit: None }
    }
}

/// A spec, as it was when it was checked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SpecRecord {
    /// Where the spec was read from; never an absolute path.
    pub path: String,
    /// The spec's `title`.
    pub title: Option<String>,
    /// The spec's `source`.
    pub source: Option<String>,
    /// The spec's `description`.
    pub description: Option<String>,
    /// The SHA-256 of `text`, in hexadecimal.
    pub sha256: String,
    /// The whole spec file.
    pub text: String,
    /// The constants that `--set` replaced, each with its new value.
    #[serde(default)]
    pub set: IndexMap<String, String>,
    /// The terms that the spec read from files, by the name of their `[data]` table.
    #[serde(default)]
    pub data_files: IndexMap<String, DataFile>,
}

/// The terms read from one data file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DataFile {
    /// The index of the first term.
    pub offset: String,
    /// The terms, in order.
    pub terms: Vec<String>,
    /// The one or two indices of each term. Absent if they count up from `offset`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub indices: Vec<Vec<String>>,
    /// Whether the file says that the terms are a triangle, read by rows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_triangle: bool,
}

/// The facts of a run that say nothing about the mathematics.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Run {
    /// When the run began, in RFC 3339 form and UTC.
    pub started: String,
    /// The processor's model.
    pub processor: String,
    /// How many threads checked points.
    pub threads: usize,
    /// The share of the work that this run did, if it was one of several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The method that `--method` named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<crate::Method>,
    /// Whether the claims were checked with neither a proof nor ranges, for `--second-opinion`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_second_opinion: bool,
    /// With `--resume`: where each claim that was resumed had stood.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed_from: Option<std::collections::BTreeMap<String, crate::EarlierResult>>,
}

/// Share `index` of `count`, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shard {
    /// Which share.
    pub index: usize,
    /// How many shares there are.
    pub count: usize,
}

impl std::fmt::Display for Shard {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl Report {
    /// Whether the two say the same of the same claims, times and machine facts apart.
    #[doc(hidden)]
    pub fn has_same_results(&self, other: &Self) -> bool {
        let timeless = |claim: &ClaimReport| ClaimReport {
            seconds: 0.0,
            stuck_seconds: None,
            audits: Vec::new(),
            ..claim.clone()
        };
        self.run.shard == other.run.shard && self.claims.iter().map(timeless).eq(other.claims.iter().map(timeless))
    }
}
