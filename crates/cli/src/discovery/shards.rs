//! Whether a shard's report adds anything to a report of the whole run, which may be older than the shard.

use std::cmp::Ordering;

use upto_report::{ClaimReport, Covered, Report, Status, Verdict};

/// Whether `whole` is no shard, and already has each result of `shard`.
pub fn is_merged_into(shard: &Report, whole: &Report) -> bool {
    let is_included = |part: &ClaimReport| {
        whole
            .claims
            .iter()
            .any(|all| all.name == part.name && all.mathematics == part.mathematics && includes(all, part))
    };
    whole.run.shard.is_none() && shard.claims.iter().all(is_included)
}

fn includes(all: &ClaimReport, part: &ClaimReport) -> bool {
    let is_covered = |span: &Covered| {
        all.verified_up_to.as_ref().is_some_and(|reached| is_at_most(&span.to, reached))
            || all.covered.iter().any(|wider| is_at_most(&wider.from, &span.from) && is_at_most(&span.to, &wider.to))
    };
    match (failing_size(all), failing_size(part)) {
        (Some(first), Some(own)) => is_at_most(first, own),
        (Some(_), None) => part.verdict != Verdict::Error || all.verdict == Verdict::Error,
        (None, Some(_)) => false,
        (None, None) if part.verdict == Verdict::Error => all.verdict == Verdict::Error,
        (None, None) if all.verdict == Verdict::Proved => true,
        // A shard that fell short of another bound has that to say, however little it covered.
        (None, None) => {
            part.covered.iter().all(is_covered) && (part.status() == Status::AsExpected || part.bound == all.bound)
        }
    }
}

/// The size at which the claim is false or undefined.
fn failing_size(claim: &ClaimReport) -> Option<&str> {
    let refuted = claim.counterexample.as_ref().map(|found| found.size.as_deref().unwrap_or("0"));
    refuted.or(claim.error.as_ref().and_then(|error| error.size.as_deref()))
}

/// Compares integers of any length, in decimal without leading zeros.
fn is_at_most(left: &str, right: &str) -> bool {
    let order = match (left.strip_prefix('-'), right.strip_prefix('-')) {
        (None, None) => (left.len(), left).cmp(&(right.len(), right)),
        (Some(left), Some(right)) => (right.len(), right).cmp(&(left.len(), left)),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
    };
    order.is_le()
}
