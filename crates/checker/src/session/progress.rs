//! How far a search has come, for the line of progress.

use std::time::{Duration, Instant};

use upto_number::IBig;
use upto_report::Method;

use crate::search::schedule::{Findings, Todo};

/// A search in mid-run.
#[derive(Clone)]
pub struct Progress {
    /// The claim's name.
    pub claim: String,
    /// The method at work.
    pub method: Method,
    /// The last size checked, in decimal.
    pub reached: Option<String>,
    /// How much of the search is done, if it has an end.
    pub fraction: Option<f64>,
    /// The mean rate so far.
    pub sizes_per_second: f64,
    /// The time left at that rate, if the search has an end.
    pub remaining: Option<Duration>,
}

impl Progress {
    pub(crate) fn new(
        claim: &str,
        method: Method,
        todo: &Todo,
        findings: &Findings,
        began: Instant,
        deadline: Option<Instant>,
    ) -> Self {
        let length = |first: &IBig, last: &IBig| (last - first + IBig::ONE).to_f64().value();
        let done: f64 = findings.checked.iter().map(|(sizes, _)| length(&sizes.first, &sizes.last)).sum();
        let total: Option<f64> = todo.iter().map(|gap| Some(length(&gap.first, gap.last.as_ref()?))).sum();
        let elapsed = began.elapsed().as_secs_f64();
        let by_time = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        // Ranges go through the digits at an even pace, and not through the sizes.
        let total = total.filter(|_| method != Method::Ranges);
        let by_work = total.and_then(|total| Duration::try_from_secs_f64(elapsed * (total - done) / done).ok());
        let remaining = by_time.into_iter().chain(by_work).min();
        Self {
            claim: claim.into(),
            method,
            reached: findings.checked.last().map(|(sizes, _)| sizes.last.to_string()),
            fraction: remaining.map(|remaining| elapsed / (elapsed + remaining.as_secs_f64())),
            sizes_per_second: done / elapsed,
            remaining,
        }
    }
}
