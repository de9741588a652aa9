//! Random specs come out the same by the fast paths as by the reference: verdicts, failures and errors.

mod big;
mod folds;
mod games;
mod guards;
mod lists;
mod numerations;
mod proofs;
mod ranges;
mod reals;
mod regressions;
mod shortcuts;

use upto_checker::{Method, Options, Spec, Verdict};
use upto_report::ClaimReport;

fn check(text: &str, method: Option<Method>) -> ClaimReport {
    let mut options = Options::default();
    (options.method, options.run.counterexamples, options.memory) = (method, Some(40), Some(256 << 20));
    Spec::parse(text).unwrap_or_else(|error| panic!("{error}")).check(&options).unwrap().claims.remove(0)
}

/// Gives the verdict on which both agree.
fn agree(text: &str) -> Verdict {
    agree_by(None, text)
}

fn agree_by(method: Option<Method>, text: &str) -> Verdict {
    let result = |claim: ClaimReport| {
        let error = claim.error.map(|error| (error.point, error.size));
        (claim.verdict, claim.verified_up_to, claim.counterexamples, claim.searched_up_to, error)
    };
    let (fast, expected) = (check(text, method), result(check(text, Some(Method::Reference))));
    assert_eq!(result(fast.clone()), expected, "{text}\n{fast:#?}");
    expected.0
}
