//! What a claim starts from: the bound that applies, and a blank report or an earlier one.

use upto_lang::{Bound, Claim};
use upto_number::IBig;
use upto_report::{ClaimReport, Method};

use crate::problem::named;
use crate::verdict::number;
use crate::{Options, Spec};

/// The bound that applies; `None` for as far as time allows.
pub(crate) fn bound_of(claim: &Claim, options: &Options) -> Option<Bound> {
    let is_timed = options.time.is_some() && options.shard.is_none();
    let cannot_prove = options.method.is_some_and(|method| crate::proofs::by_method(method).is_none());
    match (&options.bound, &claim.bound) {
        (Some(bound), _) => Some(bound.0.clone()),
        (None, bound) if is_timed && (*bound != Bound::All || cannot_prove) => None,
        (None, bound) => Some(bound.clone()),
    }
}

pub(crate) fn last_size(bound: Option<&Bound>) -> Option<IBig> {
    if let Some(Bound::UpTo(last)) = bound { Some(last.clone()) } else { None }
}

/// The report of a claim that has not been started.
pub(crate) fn blank_report(spec: &Spec, claim: &Claim, options: &Options) -> ClaimReport {
    ClaimReport {
        name: claim.name.clone(),
        statement: claim.statement.clone(),
        description: claim.description.clone(),
        source: claim.source.clone(),
        line: claim.line,
        mathematics: spec.mathematics(&claim.name).unwrap_or_default(),
        bound: bound_of(claim, options).filter(|_| !claim.is_finite()).map(|bound| crate::Bound(bound).to_string()),
        recorded_counterexample: claim.counterexample.as_ref().map(|point| named(claim, point)),
        reason: Some("not started".into()),
        method: options.method.unwrap_or(Method::Sweep),
        ..ClaimReport::default()
    }
}

/// What a run may take over from an earlier report of the same mathematics.
pub(crate) fn resumed(mut report: ClaimReport, earlier: &ClaimReport, options: &Options) -> ClaimReport {
    let bound = report.bound.as_deref().and_then(number);
    let within = |found: &upto_report::Counterexample| {
        bound.as_ref().is_none_or(|bound| found.size.as_deref().and_then(number).is_some_and(|size| size <= *bound))
    };
    report.counterexample = earlier
        .counterexample
        .clone()
        .filter(|found| found.first && within(found) && options.counterexamples.is_none());
    report.proof = earlier.proof.clone();
    (report.covered, report.first_size) = (earlier.covered.clone(), earlier.first_size.clone());
    (report.cross_checks, report.assumptions) = (earlier.cross_checks.clone(), earlier.assumptions.clone());
    (report.method, report.seconds) = (earlier.method, earlier.seconds);
    // Until the claim has its turn, the report must say no less than it did.
    report.verified_up_to = earlier.verified_up_to.clone();
    if report.counterexample.is_some() || report.proof.is_some() {
        (report.verdict, report.reason) = (earlier.verdict, None);
    }
    report
}
