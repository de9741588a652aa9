//! The exit statuses, and which one a run with several results gets.

use crate::{ClaimReport, Report, Verdict};

/// How a run ended. The variants ascend in precedence, which is not the order of their codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Every claim came out as expected.
    #[default]
    AsExpected,
    /// A bound or proof that was asked for was not reached.
    Incomplete,
    /// A claim with no recorded counterexample was refuted, or the recorded one was wrong.
    Unexpected,
    /// Bad usage, a bad spec, an evaluation error, a report that could not be written, or methods that disagree.
    Error,
}

impl Status {
    /// The exit status of the process.
    pub fn code(self) -> u8 {
        match self {
            Self::AsExpected => 0,
            Self::Unexpected => 1,
            Self::Error => 2,
            Self::Incomplete => 3,
        }
    }

    /// The status of a run in which both happened: the first that applies, in the order 2, 1, 3.
    #[must_use]
    #[doc(hidden)]
    pub fn worst(self, other: Self) -> Self {
        self.max(other)
    }
}

impl ClaimReport {
    /// The status of a run that checked this claim alone.
    pub fn status(&self) -> Status {
        match self.verdict {
            Verdict::Error => Status::Error,
            Verdict::Incomplete if self.recorded_is_wrong => Status::Unexpected,
            // A shard that has done its share.
            Verdict::Incomplete if self.as_expected => Status::AsExpected,
            Verdict::Incomplete => Status::Incomplete,
            Verdict::Verified | Verdict::Refuted | Verdict::Proved if self.as_expected => Status::AsExpected,
            Verdict::Verified | Verdict::Refuted | Verdict::Proved => Status::Unexpected,
        }
    }
}

impl Report {
    /// The worst status among the claims.
    pub fn status(&self) -> Status {
        self.claims.iter().map(ClaimReport::status).fold(Status::AsExpected, Status::worst)
    }
}
