//! A claim as a search through sizes.

use std::rc::Rc;
use std::sync::Arc;

use upto_lang::reference::{Reference, Stumble, frame_with};
use upto_lang::{Binding, Claim, Collection, Pattern, Program, Value};
use upto_limits::{Memory, Meter};
use upto_number::IBig;
use upto_report::Point;

#[derive(Clone)]
pub(crate) struct Problem {
    pub program: Arc<Program>,
    /// A finite claim whose first variable runs through a range is given as a sweep of that variable,
    /// so that threads can share it. Any other finite claim has the one size 0.
    pub claim: Claim,
    pub first: IBig,
    /// `None` for as far as time allows.
    pub last: Option<IBig>,
    pub memory: Memory,
}

impl Problem {
    pub fn new(program: &Arc<Program>, claim: &Claim, bound: Option<IBig>, meter: Rc<Meter>) -> Result<Self, Stumble> {
        let memory = meter.memory().clone();
        let mut reference = Reference::new(program, meter);
        let mut problem =
            Self { program: program.clone(), claim: claim.clone(), first: IBig::ZERO, last: bound, memory };
        if !claim.is_finite() {
            match reference.first_size(claim)? {
                Some(first) => problem.first = first,
                None => problem.last = Some(IBig::NEG_ONE),
            }
            return Ok(problem);
        }
        problem.last = Some(IBig::ZERO);
        if let Some(Binding::Finite { pattern: Pattern::Bind(slot), collection: Collection::Range(low, Some(high)) }) =
            claim.domain.first()
        {
            let frame = &mut frame_with(&[], claim.frame.len());
            // Any trouble with the ends comes again when the claim is run as it stands.
            reference.meter().set_steps(1_000_000);
            let mut end = |expr| reference.evaluate(expr, frame).ok()?.number().integer();
            if let Some((first, last)) = end(low).zip(end(high)) {
                let least = upto_lang::Expr::constant(upto_number::Number::from(first.clone()));
                problem.claim.domain[0] = Binding::Swept { slot: *slot, least };
                (problem.first, problem.last) = (first, Some(last));
            }
        }
        Ok(problem)
    }
}

/// The largest swept variable of a whole point; 0 if there is none.
pub(crate) fn size_of(claim: &Claim, point: &[Value]) -> IBig {
    claim.swept().iter().filter_map(|&slot| point[slot].number().integer()).max().unwrap_or_default()
}

/// The point as reports have it.
pub(crate) fn named(claim: &Claim, point: &[Value]) -> Point {
    claim.variables.iter().cloned().zip(point.iter().map(Value::to_string)).collect()
}

/// Such as `x = 4, y = 7`.
pub(crate) fn shown(claim: &Claim, point: &[Value]) -> String {
    if point.is_empty() { "its one point".into() } else { upto_report::text::point(&named(claim, point)) }
}
