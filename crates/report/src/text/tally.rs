//! The closing line of a run.

use std::collections::HashMap;
use std::fmt;

use super::notation::duration;
use crate::{ClaimReport, Status, Verdict};

/// Counts results as they come, and displays as `3 claims in 1.20 s: 2 verified, 1 refuted. All as expected.`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    verdicts: HashMap<Verdict, usize>,
    unexpected: usize,
    stuck: usize,
    warned: usize,
    unchecked_specs: usize,
    unwritten_reports: usize,
    seconds: f64,
    status: Status,
}

impl Tally {
    /// Counts a claim's result.
    pub fn add_claim(&mut self, claim: &ClaimReport) {
        *self.verdicts.entry(claim.verdict).or_default() += 1;
        self.unexpected += usize::from(claim.status() == Status::Unexpected);
        self.stuck += usize::from(claim.stuck_seconds.is_some());
        self.warned += usize::from(!claim.warnings.is_empty());
        self.seconds += claim.seconds;
        self.status = self.status.worst(claim.status());
    }

    /// Counts a spec that could not be checked at all.
    pub fn add_unchecked_spec(&mut self) {
        self.unchecked_specs += 1;
        self.status = Status::Error;
    }

    /// Counts a report that could not be written.
    pub fn add_unwritten_report(&mut self) {
        self.unwritten_reports += 1;
        self.status = Status::Error;
    }

    /// How many claims were counted.
    pub fn claims(&self) -> usize {
        self.verdicts.values().sum()
    }

    /// The status of the whole run.
    pub fn status(&self) -> Status {
        self.status
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |verdict: &Verdict| match (verdict, *self.verdicts.get(verdict)?) {
            (Verdict::Error, count) => Some(counted(count, "error")),
            (_, count) => Some(format!("{count} {verdict}")),
        };
        let verdicts = Verdict::ALL.iter().filter_map(describe).collect::<Vec<_>>().join(", ");
        match self.claims() {
            0 => write!(formatter, "No claim was checked.")?,
            claims => write!(formatter, "{} in {}: {verdicts}.", counted(claims, "claim"), duration(self.seconds))?,
        }
        for (count, noun, trouble) in [
            (self.unexpected, "result", "not as expected"),
            (self.stuck, "claim", "stuck at one point"),
            (self.warned, "claim", "with a warning"),
            (self.unchecked_specs, "spec", "could not be checked"),
            (self.unwritten_reports, "report", "could not be written"),
        ] {
            if count > 0 {
                write!(formatter, " {} {trouble}.", counted(count, noun))?;
            }
        }
        if self.status == Status::AsExpected && self.claims() > 0 {
            write!(formatter, " All as expected.")?;
        }
        Ok(())
    }
}

/// Such as `1 claim` or `2 claims`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
