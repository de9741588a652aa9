//! From what was covered and found to a verdict. A run, a checkpoint and a merge all end here.

use upto_lang::Claim;
use upto_number::IBig;
use upto_report::{ClaimReport, Covered, Proof, Verdict, text};

use crate::problem::size_of;
use crate::search::Sizes;

pub(crate) fn number(decimal: &str) -> Option<IBig> {
    decimal.parse().ok()
}

pub(crate) fn sizes_of(span: &Covered) -> Option<Sizes> {
    Some(Sizes { first: number(&span.from)?, last: number(&span.to)? }).filter(|sizes| sizes.first <= sizes.last)
}

/// Sorts the spans, drops what is covered twice or lies from `limit` on, and joins neighbours.
pub(crate) fn normalise(covered: &mut Vec<Covered>, limit: Option<&IBig>) {
    let mut spans: Vec<(Sizes, Covered)> =
        covered.drain(..).filter_map(|span| Some((sizes_of(&span)?, span))).collect();
    spans.sort_by(|a, b| (&a.0.first, &b.0.last).cmp(&(&b.0.first, &a.0.last)));
    let mut end: Option<IBig> = None;
    for (mut sizes, span) in spans {
        sizes.first = end.iter().map(|end| end + 1).fold(sizes.first, IBig::max);
        sizes.last = limit.iter().map(|limit| *limit - 1).fold(sizes.last, IBig::min);
        if sizes.first > sizes.last {
            continue;
        }
        let adjoins = end.is_some_and(|end| end + 1 == sizes.first);
        match covered.last_mut() {
            Some(before) if adjoins && (before.method, &before.version) == (span.method, &span.version) => {
                (before.to, before.admitted) = (sizes.last.to_string(), before.admitted || span.admitted);
            }
            _ => covered.push(Covered { from: sizes.first.to_string(), to: sizes.last.to_string(), ..span }),
        }
        end = Some(sizes.last);
    }
}

/// The parts of `first..=last` that the spans, which must be normal, leave out.
pub(crate) fn gaps(covered: &[Covered], first: &IBig, last: Option<&IBig>) -> Vec<(IBig, Option<IBig>)> {
    let (mut gaps, mut next) = (Vec::new(), first.clone());
    for sizes in covered.iter().filter_map(sizes_of) {
        let end = last.into_iter().cloned().fold(&sizes.first - 1, IBig::min);
        if next <= end {
            gaps.push((next.clone(), Some(end)));
        }
        next = next.max(sizes.last + 1);
    }
    if last.is_none_or(|last| next <= *last) {
        gaps.push((next, last.cloned()));
    }
    gaps
}

/// What a claim was to reach.
pub(crate) struct Goal {
    pub first: IBig,
    /// `None` for a proof, or for as far as time allows.
    pub last: Option<IBig>,
    /// Whether the search ran until a bare `--time` was up.
    pub time_was_the_bound: bool,
}

/// Sets the verdict, and all that follows from `covered`, `counterexample`, `error` and `proof`.
/// `reason` is kept only if the claim is incomplete.
pub(crate) fn settle(report: &mut ClaimReport, claim: &Claim, goal: &Goal) {
    let event_size =
        report.counterexample.iter().map(|found| &found.size).chain(report.error.iter().map(|error| &error.size));
    let event_size = event_size.flatten().find_map(|size| number(size));
    normalise(&mut report.covered, event_size.as_ref());
    let gap = gaps(&report.covered, &goal.first, None).remove(0);
    let reached = Some(&gap.0 - IBig::ONE).filter(|reached| *reached >= goal.first);
    let admitted =
        report.covered.iter().any(|span| span.admitted && number(&span.from).is_some_and(|from| from < gap.0));
    let complete = goal.last.as_ref().map_or(goal.time_was_the_bound && reached.is_some(), |last| gap.0 > *last);
    let recorded_size = claim.counterexample.as_ref().map(|point| size_of(claim, point));
    let passes_recorded = !claim.is_finite() && recorded_size.as_ref().is_some_and(|size| *size < gap.0);

    report.verified_up_to = reached.map(|size| size.to_string());
    (report.verdict, report.as_expected) = if let Some(found) = &mut report.counterexample {
        found.first = event_size.is_none_or(|size| size <= gap.0);
        let is_recorded =
            report.recorded_counterexample.as_ref().map(|recorded| !found.first || *recorded == found.point);
        (Verdict::Refuted, is_recorded == Some(true))
    } else if report.error.is_some() {
        (Verdict::Error, false)
    } else if report.proof.is_some() || (complete && admitted && claim.is_finite()) {
        let summary = "The claim has finitely many points, and each was tested.".into();
        report.proof.get_or_insert(Proof { method: "exhaustion".into(), summary, ..Proof::default() });
        report.verified_up_to = None;
        (Verdict::Proved, recorded_size.is_none())
    } else if complete && admitted {
        (Verdict::Verified, !passes_recorded)
    } else {
        if complete {
            let within = goal
                .last
                .as_ref()
                .filter(|last| !claim.is_finite() && **last >= IBig::ZERO)
                .map(|last| format!(" up to {}", text::bound(&last.to_string())));
            report.reason =
                Some(format!("the claim admits no point{}, so nothing was tested", within.unwrap_or_default()));
        }
        (Verdict::Incomplete, false)
    };
    report.recorded_is_wrong = recorded_size.is_some()
        && !report.as_expected
        && (passes_recorded || matches!(report.verdict, Verdict::Refuted | Verdict::Proved));
    if report.verdict != Verdict::Incomplete {
        (report.reason, report.stopped_at) = (None, None);
    }
    if claim.is_finite() {
        report.verified_up_to = None;
        // Its spans are values of its first variable, of use only for going on.
        if report.verdict == Verdict::Proved || report.counterexample.as_ref().is_some_and(|found| found.first) {
            report.covered.clear();
        }
    }
}
