//! Searching by exact evaluation: the `reference` method, and the fallback of the others.

use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use upto_lang::reference::{Aid, Fault, Interpreter, Outcome, Reference};
use upto_lang::{Claim, Value};
use upto_limits::Meter;
use upto_number::IBig;
use upto_report::Method;

use crate::engine::Worker;
use crate::error::Disagreement;
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::search::{End, Searched, Searcher, Strategy};

/// Lists the points of one size exactly, has `test` decide each, and says whether the search is over.
pub(super) fn search_size<'p, A: Aid>(
    exact: &mut Interpreter<'p, A>,
    claim: &Claim,
    size: &IBig,
    (found, wanted): (&mut Searched, usize),
    mut test: impl FnMut(&mut Interpreter<'p, A>, &Place) -> Result<Outcome, Fault>,
) -> bool {
    let walk = exact.each_point(claim, size, &mut |exact, point: &[Value]| {
        let place = Place { size: size.clone(), point: point.to_vec() };
        let result = test(exact, &place);
        Ok(if found.note(|| place, result, wanted) { Break(()) } else { Continue(()) })
    });
    let faulted = walk.err().map(|fault_at| (fault_at.point, fault_at.fault));
    if let Some((point, fault)) = faulted.or_else(|| Some((Vec::new(), exact.meter().spend(0).err()?.into())))
        && found.end.is_none()
    {
        found.end = Some((Place { size: size.clone(), point }, End::Fault(fault)));
    }
    found.end.is_some()
}

pub(super) struct ByReference(pub Problem);

struct Walker<'p> {
    reference: Reference<'p>,
    claim: &'p Claim,
    worker: Worker,
}

impl Strategy for ByReference {
    fn method(&self) -> Method {
        Method::Reference
    }

    fn searcher(&self, worker: Worker) -> Box<dyn Searcher + '_> {
        Box::new(Walker {
            reference: Reference::new(&self.0.program, worker.meter.clone()),
            claim: &self.0.claim,
            worker,
        })
    }

    fn audit(&self, _: &mut Reference, _: &[(Place, Outcome)], _: &Rc<Meter>) -> Result<usize, Disagreement> {
        Ok(0)
    }
}

impl Searcher for Walker<'_> {
    fn search(&mut self, sizes: &Sizes) -> Searched {
        let Self { reference, claim, worker } = self;
        let (mut found, mut size) = (Searched::default(), sizes.first.clone());
        let test = |exact: &mut Reference, place: &Place| worker.test_exactly(exact, claim, place);
        while size <= sizes.last && !search_size(reference, claim, &size, (&mut found, worker.wanted), test) {
            size += 1;
        }
        Searched { assumptions: reference.assumptions(), ..found }
    }
}
