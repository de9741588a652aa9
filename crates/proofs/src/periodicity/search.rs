//! Looks for the period of each game. Nothing here is trusted: `check/` tests each period that is proposed.

use upto_lang::{Claim, Program};
use upto_limits::Meter;
use upto_number::{IBig, RBig};
use upto_solver::heap::Repeat;

use super::check::{Line, Obstacle, Periods, Reduction, Request, Step, reduce};

/// Finds a threshold and a period for a claim whose sizes start at `first`. With a `bound`, only the heaps that the
/// claim reaches by that size are computed.
pub fn search(program: &Program, claim: &Claim, first: &IBig, bound: Option<&IBig>, meter: &Meter) -> Step<Reduction> {
    // A first pass computes no game, so that no time is spent on the games of a claim that lies outside the method.
    reduce(program, claim, first, None, meter)?;
    reduce(program, claim, first, Some(&Search { bound }), meter)
}

struct Search<'a> {
    bound: Option<&'a IBig>,
}

impl Periods for Search<'_> {
    fn propose(&self, Request { sequence, heap, solver, .. }: Request, meter: &Meter) -> Step<Repeat> {
        let reached = self.bound.and_then(|size| heaps_reached(heap, size));
        let most = reached.unwrap_or(usize::MAX).min(solver.theorem().most_values());
        let unproved =
            || Obstacle::Refused(format!("no period of `{sequence}` was proved within {most} values").into());
        solver.search(most, meter)?.ok_or_else(unproved)
    }
}

/// The number of heaps from 0 to the largest that an argument on these lines reaches by `size`. `None` if no bound is
/// known.
fn heaps_reached(lines: &[Line], size: &IBig) -> Option<usize> {
    let top = |line: &Line| Some((&line.slope * RBig::from(size.clone()) + &line.band.as_ref()?.1).floor());
    usize::try_from(lines.iter().filter_map(top).max()?.max(IBig::ZERO) + IBig::ONE).ok()
}
