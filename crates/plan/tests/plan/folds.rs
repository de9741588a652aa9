//! Comprehensions that are carried forward or indexed.

use upto_lang::Value;
use upto_testing::{for_all, fragments, load, reference};

use crate::plan;

#[test]
fn a_planned_claim_has_the_outcomes_and_the_errors_of_the_original() {
    let rewritten = for_all(300, fragments::folds::spec, |text| {
        let program = load(text);
        let (claim, plan) = (&program.claims[0], plan(&program));
        let (mut original, mut planned) = (reference(&program), reference(&plan.program));
        for n in 0..36 {
            let point: &[Value] = &[n.into(), (1 + n % 2).into()][..claim.variables.len()];
            assert_eq!(planned.test(&plan.claim, point).ok(), original.test(claim, point).ok(), "at {point:?}");
        }
        plan.program.definitions.len() > program.definitions.len()
    });
    assert!(rewritten.iter().filter(|&&was| was).count() > rewritten.len() / 3);
}
