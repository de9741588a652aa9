//! Finds what is legal in a claim and probably not meant.
//!
//! Whether a number is a fraction depends on values and not on types: `n*(n + 1)/2 % 3` is sound. So the reference
//! looks at the first points and at seeded ones. That takes no notice of what any run has covered, so a fresh run, a
//! resume and a merge all warn alike.

use upto_lang::{Expr, Kind, Span, Value};
use upto_limits::Meter;
use upto_number::{Function, IBig};

use super::first_points::FirstPoints;
use super::samples::{Effort, sample};
use crate::Spec;
use crate::points::Sizes;
use crate::problem::Problem;

const EFFORT: Effort = Effort { points: 32, steps: 300_000 };
/// For a claim with no last size.
const SAMPLED_SIZES: u64 = 1 << 30;

pub(crate) fn find(spec: &Spec, problem: &Problem, meter: &Meter) -> Vec<String> {
    if !may_divide_a_fraction(problem) {
        return Vec::new();
    }
    let FirstPoints { mut reference, event, .. } = FirstPoints::new(problem, meter, EFFORT.steps);
    if event.is_none() {
        let last = problem.last.clone().unwrap_or_else(|| &problem.first + IBig::from(SAMPLED_SIZES));
        let sizes = Sizes::between(problem.first.clone(), last);
        // Whether the claim holds there is for the run to say.
        let _ = sample(problem, sizes.as_slice(), &mut reference, EFFORT);
    }
    let warning = |span: &Span| {
        let message = "`%` is applied to a fraction, and gives the real remainder: 7/2 % 3 is 1/2. \
                       For a congruence, write `residue(a - b, m) == 0`";
        spec.located(message, *span)
    };
    reference.remainders_of_fractions().iter().map(warning).collect()
}

/// A quick look at the text, which spares most claims the evaluation.
fn may_divide_a_fraction(Problem { program, claim, .. }: &Problem) -> bool {
    let nodes = program.nodes_reached(claim, |_| true);
    let is_remainder = |expr: &Expr| matches!(expr.kind, Kind::Apply(Function::Remainder, _));
    let may_give_a_fraction = |expr: &Expr| match &expr.kind {
        Kind::Apply(Function::Power, args) => args[1].as_small().is_none_or(|exponent| exponent < 0),
        Kind::Apply(function, _) => *function == Function::Divide,
        Kind::Constant(Value::Number(number)) => !number.is_integer(),
        _ => false,
    };
    nodes.iter().copied().any(is_remainder) && nodes.into_iter().any(may_give_a_fraction)
}
