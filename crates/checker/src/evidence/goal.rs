//! What a claim was asked to reach, and what its spec expects.

use upto_lang::{Bound, Claim};
use upto_number::IBig;
use upto_report::{Point, Shard};

use super::shard;
use crate::points::{Sizes, named, size_of};
use crate::problem::Problem;

#[derive(Clone, Debug)]
pub(crate) struct Goal {
    /// `None` for as far as time allows, and for a finite claim.
    pub bound: Option<Bound>,
    pub is_finite: bool,
    /// The least size. `None` until the claim's domain has been evaluated.
    pub first: Option<IBig>,
    /// The greatest size, if there is one.
    pub last: Option<IBig>,
    pub shard: Option<Shard>,
    pub recorded: Option<Recorded>,
}

/// The spec's own counterexample.
#[derive(Clone, Debug)]
pub(crate) struct Recorded {
    pub point: Point,
    /// For a finite claim, `None` until its domain has been evaluated.
    pub size: Option<IBig>,
}

impl Goal {
    pub fn new(claim: &Claim, bound: Option<Bound>, shard: Option<Shard>) -> Self {
        let is_finite = claim.is_finite();
        let bound = bound.filter(|_| !is_finite);
        let recorded = claim
            .counterexample
            .as_ref()
            .map(|point| Recorded { point: named(claim, point), size: (!is_finite).then(|| size_of(claim, point)) });
        Self { last: bound.as_ref().and_then(Bound::last_size), bound, is_finite, first: None, shard, recorded }
    }

    /// The last size that the bound asks for.
    pub fn bound_size(&self) -> Option<IBig> {
        self.bound.as_ref().and_then(Bound::last_size)
    }

    /// Takes the sizes from the evaluated domain.
    pub fn locate(&mut self, problem: &Problem) {
        self.first = Some(problem.first.clone());
        self.last = problem.last.clone();
        if let Some((recorded, point)) = self.recorded.as_mut().zip(problem.claim.counterexample.as_ref()) {
            recorded.size = Some(size_of(&problem.claim, point));
        }
    }

    /// The sizes that this shard is to check, if the run is one.
    pub fn share(&self) -> Option<Vec<Sizes>> {
        Some(shard::share(self.shard?, &Sizes { first: self.first.clone()?, last: self.last.clone()? }))
    }
}
