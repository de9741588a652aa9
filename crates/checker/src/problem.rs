//! A claim as a search through sizes.

use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;
use std::sync::Arc;

use upto_lang::reference::{Fault, FaultAt, Outcome, Reference, frame_with};
use upto_lang::{Binding, Claim, Collection, Expr, Pattern, Program, Value};
use upto_limits::{Halt, Memory, Meter};
use upto_number::{Assumptions, IBig, Number};

use crate::points::{Sizes, shown};

/// For the ends of a finite claim's first range. It decides what that claim's sizes mean in a report, so it is fixed.
const STEPS_FOR_ENDS: u64 = 1_000_000;
const STEPS_TO_FIND_A_POINT: u64 = 200_000;

#[derive(Clone)]
pub(crate) struct Problem {
    pub program: Arc<Program>,
    /// A finite claim whose first variable runs through a range is given as a sweep of that variable,
    /// so that threads can share it. Any other finite claim has the one size 0.
    pub claim: Claim,
    /// The claim as it is written.
    pub stated: Arc<Claim>,
    pub first: IBig,
    /// `None` for as far as time allows.
    pub last: Option<IBig>,
    /// What `first` and `last` rest on.
    pub assumptions: Assumptions,
    pub memory: Memory,
}

impl Problem {
    pub fn new(program: &Arc<Program>, claim: &Claim, bound: Option<IBig>, meter: &Meter) -> Result<Self, FaultAt> {
        let steps = if claim.is_finite() { STEPS_FOR_ENDS } else { meter.steps_left() };
        let mut reference = Reference::new(program, Rc::new(meter.with_steps(steps)));
        let (stated, mut claim) = (Arc::new(claim.clone()), claim.clone());
        let (first, last) = if claim.is_finite() {
            let ends = sweep_first_range(&mut claim, &mut reference);
            let (first, last) = ends.map_err(|halt| FaultAt { point: Vec::new(), fault: halt.into() })?;
            (first, Some(last))
        } else {
            reference.first_size(&claim)?.map_or((IBig::ZERO, Some(IBig::NEG_ONE)), |first| (first, bound))
        };
        let assumptions = reference.assumptions();
        Ok(Self { program: program.clone(), claim, stated, first, last, assumptions, memory: meter.memory().clone() })
    }

    /// The same problem, ending at `last` if that comes sooner.
    pub fn up_to(&self, last: IBig) -> Self {
        Self { last: Some(self.last.iter().cloned().fold(last, IBig::min)), ..self.clone() }
    }

    /// A reference evaluator with the limits of `meter`, and so many steps.
    pub fn reference(&self, meter: &Meter, steps: u64) -> Reference<'_> {
        Reference::new(&self.program, Rc::new(meter.with_steps(steps)))
    }

    /// The claim with `holds` taken as true, which tells where `for` and `where` admit a point.
    fn without_holds(&self) -> Claim {
        Claim { holds: Expr::constant(true), ..self.claim.clone() }
    }

    /// Whether a quick look at the last of these sizes finds a point that `where` admits.
    pub fn admits_a_point_in(&self, sizes: &Sizes) -> bool {
        let mut reference = self.reference(&Meter::unlimited(), STEPS_TO_FIND_A_POINT);
        let claim = self.without_holds();
        let mut size = sizes.last.clone();
        while size >= sizes.first && reference.meter().spend(20).is_ok() {
            let walk = reference.each_point(&claim, &size, &mut |reference, point| {
                Ok(if reference.test(&claim, point)? == Outcome::Holds { Break(()) } else { Continue(()) })
            });
            if walk.is_ok_and(|flow| flow.is_break()) {
                return true;
            }
            size -= 1;
        }
        false
    }

    /// A message, if the spec's own counterexample is plainly not a point of the claim. `claim` is as written.
    pub fn recorded_is_outside(&self, claim: &Claim, meter: &Meter) -> Option<String> {
        let point = claim.counterexample.as_ref()?;
        let mut reference = self.reference(meter, STEPS_TO_FIND_A_POINT);
        let outside = match reference.in_domain(claim, point) {
            Ok(false) => "`for` does not include",
            Ok(true) if reference.test(&self.without_holds(), point) == Ok(Outcome::Skipped) => "`where` leaves out",
            _ => return None,
        };
        Some(format!("{outside} the recorded counterexample, {}", shown(claim, point)))
    }

    /// The first point of at least this size, if it is quick to find.
    pub fn first_point_from(&self, mut size: IBig) -> Option<Vec<Value>> {
        let mut reference = self.reference(&Meter::unlimited(), STEPS_TO_FIND_A_POINT);
        while self.last.as_ref().is_none_or(|last| size <= *last) {
            reference.meter().spend(20).ok()?;
            let walk = reference.each_point(&self.claim, &size, &mut |_, point| Ok(Break(point.to_vec())));
            if let Break(point) = walk.ok()? {
                return Some(point);
            }
            size += 1;
        }
        None
    }
}

/// Makes a finite claim sweep its first variable, if that runs through a range. Gives the first and last size.
fn sweep_first_range(claim: &mut Claim, reference: &mut Reference) -> Result<(IBig, IBig), Halt> {
    let one_size = (IBig::ZERO, IBig::ZERO);
    let Some(Binding::Finite { pattern: Pattern::Bind(slot), collection: Collection::Range(low, Some(high)) }) =
        claim.domain.first()
    else {
        return Ok(one_size);
    };
    let frame = &mut frame_with(&[], claim.frame.len());
    let mut end = |expr| match reference.evaluate(expr, frame) {
        Ok(value) => Ok(value.number().integer()),
        // The same trouble comes again when the claim is run as it stands.
        Err(Fault::Undefined { .. } | Fault::Halted(Halt::OutOfSteps)) => Ok(None),
        // These differ from run to run, and must not change what a size means.
        Err(Fault::Halted(halt)) => Err(halt),
    };
    let Some((first, last)) = end(low)?.zip(end(high)?) else { return Ok(one_size) };
    claim.domain[0] = Binding::Swept { slot: *slot, least: Expr::constant(Number::from(first.clone())) };
    Ok((first, last))
}
