//! What is known of a claim, and the verdict that follows from it.
//!
//! A run, a checkpoint, a resume, a merge and a replay all hold a [`Standing`]. Its verdict is never stored: `judge.rs`
//! derives it from the evidence each time, and `wire.rs` alone reads and writes the JSON report.

mod audits;
mod coverage;
mod goal;
mod judge;
mod shard;
mod wire;

use std::time::Duration;

use indexmap::IndexMap;
use upto_number::{Assumptions, IBig};
use upto_report::{Method, Point, Proof, Wall, Witness};

pub(crate) use audits::{Audits, Reach};
pub(crate) use coverage::{Coverage, CoveredSpan, Gap};
pub(crate) use goal::Goal;
pub(crate) use wire::{Malformed, read_size};

/// Where one claim stands.
#[derive(Clone, Debug)]
pub(crate) struct Standing {
    pub goal: Goal,
    pub evidence: Evidence,
    pub ending: Ending,
    pub stopped_at: Option<StoppedAt>,
    /// Where and why, if most points of this run did.
    pub left_native_code: Option<String>,
    pub wall: Option<Wall>,
    /// What each prover lacked, if a proof was sought in vain.
    pub why_no_proof: Vec<String>,
    pub warnings: Vec<String>,
}

/// What has been established, whatever was asked for. It stays true for as long as the mathematics is the same.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub coverage: Coverage,
    pub failure: Option<Failure>,
    pub listing: Option<Listing>,
    pub error: Option<NoAnswer>,
    /// That the claim holds at every point.
    pub proof: Option<Proof>,
    /// What all of the above rests on.
    pub assumptions: Assumptions,
    pub audits: Audits,
    /// The method that was last at work.
    pub method: Method,
    pub seconds: f64,
}

/// The least point found at which the claim is false.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub size: IBig,
    pub point: Point,
    pub confirmation: Confirmation,
    /// Why it is the least, if a prover found it.
    pub proof: Option<Proof>,
    /// For a finite claim, whose report drops its spans once they have shown that every earlier point holds.
    pub is_known_to_be_first: bool,
}

/// What a second look at a failure found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Confirmation {
    /// Whether the reference recomputed the failure on its own.
    pub by_reference: bool,
    /// If it could not: what was checked, in words.
    pub by_rules: Option<String>,
    /// The value of each part of the claim, by its text.
    pub values: IndexMap<String, String>,
    pub witnesses: Vec<Witness>,
}

/// The first failing points, for `--counterexamples`.
#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub points: Vec<Point>,
    /// The size up to which no other point fails.
    pub complete_to: Option<IBig>,
}

/// Why the claim has no truth value at a point, or could not be checked at all.
#[derive(Clone, Debug)]
pub(crate) struct NoAnswer {
    pub message: String,
    pub point: Option<Point>,
    pub size: Option<IBig>,
}

/// Why no more work is being done on the claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    NotStarted,
    /// Work goes on; this is what a killed run would leave.
    Checkpoint,
    /// All that was asked for has been done.
    Done,
    Stopped(Limit),
    /// The last method gave up, and why.
    GaveUp(Method, String),
    /// A prover has shown that `where` admits no point at all.
    NoPoint,
    /// Merged shards leave these sizes out, in words.
    ShardsMissing(String),
    /// An earlier run's reason, as its report words it.
    Recorded(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Time,
    Signal,
    /// With the sentence that says how much is needed.
    Memory(String),
    /// A fixed limit on numbers, under a bare `--time`. With the sentence that says which, and where.
    NumberSize(String),
}

impl Limit {
    /// What has raised the stop flag.
    pub fn of_alarm(options: &crate::Options) -> Self {
        if options.is_interrupted() { Self::Signal } else { Self::Time }
    }
}

/// The first point that a limit left unfinished.
#[derive(Clone, Debug)]
pub(crate) struct StoppedAt {
    pub point: Point,
    /// The time that went on this point alone, if that was most of the time.
    pub stuck_for: Option<Duration>,
}

impl Standing {
    /// Of a claim that has not had its turn, and knows what earlier runs have found.
    pub fn new(goal: Goal, evidence: Evidence) -> Self {
        let ending = Ending::NotStarted;
        Self {
            goal,
            evidence,
            ending,
            stopped_at: None,
            left_native_code: None,
            wall: None,
            why_no_proof: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl Failure {
    pub fn unconfirmed(size: IBig, point: Point) -> Self {
        Self { size, point, confirmation: Confirmation::default(), proof: None, is_known_to_be_first: false }
    }
}

impl Evidence {
    /// The size of the failure or the error, whichever is less.
    pub fn event_size(&self) -> Option<&IBig> {
        let of_error = self.error.iter().filter_map(|error| error.size.as_ref());
        self.failure.iter().map(|failure| &failure.size).chain(of_error).min()
    }

    /// Whether a counterexample, an error or a proof leaves nothing to search for.
    pub fn is_settled(&self) -> bool {
        self.failure.is_some() || self.error.is_some() || self.proof.is_some()
    }

    /// Joins what another run has found of the same claim. The lesser event is the one that a single run would meet.
    pub fn absorb(&mut self, other: Self) {
        let has_event = |evidence: &Self| evidence.failure.is_some() || evidence.error.is_some();
        // An error at no size, such as a bug's, comes before every other event.
        let is_earlier = has_event(&other) && (!has_event(self) || other.event_size() < self.event_size());
        let is_first_work = self.coverage.is_empty() && !self.is_settled() && !other.coverage.is_empty();
        if is_earlier || is_first_work || (other.proof.is_some() && !has_event(self)) {
            self.method = other.method;
        }
        if is_earlier {
            self.failure = other.failure;
            self.error = other.error;
        }
        self.coverage.extend(other.coverage.spans().iter().cloned());
        self.proof = self.proof.take().or(other.proof);
        self.assumptions |= other.assumptions;
        self.audits.absorb(other.audits);
        self.seconds += other.seconds;
    }
}
