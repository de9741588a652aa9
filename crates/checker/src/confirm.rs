//! Recomputes a counterexample by the reference, and finds the value of each part of the claim there.

use std::rc::Rc;

use indexmap::IndexMap;
use upto_lang::reference::{Fault, Outcome, Reference, frame_with};
use upto_lang::{Claim, Expr, Kind, Value};
use upto_limits::Meter;
use upto_report::Counterexample;

use crate::problem::{Problem, named, shown};
use crate::search::{Place, Strategy};

/// Some tenths of a second.
pub(crate) const CONFIRMATION_STEPS: u64 = 20_000_000;
const MOST_PARTS: usize = 40;

/// Fails if the reference finds that the claim does not fail there.
pub(crate) fn counterexample(
    problem: &Problem,
    strategy: Option<&dyn Strategy>,
    place: &Place,
    meter: &Rc<Meter>,
) -> Result<Counterexample, String> {
    let by_reference = strategy.is_some_and(|strategy| strategy.method() == upto_report::Method::Reference);
    let steps = if by_reference { u64::MAX } else { CONFIRMATION_STEPS };
    let mut reference = Reference::new(&problem.program, Rc::new(meter.with_steps(steps)));
    let mut found = Counterexample { point: named(&problem.claim, &place.point), ..Counterexample::default() };
    match reference.test(&problem.claim, &place.point) {
        Ok(Outcome::Fails) => {
            reference.meter().set_steps(steps);
            (found.confirmed, found.values) = (true, parts(&mut reference, &problem.claim, &place.point));
        }
        Err(fault) if !fault.is_mathematical() => {
            drop(reference);
            if let Some(engine) = strategy.and_then(Strategy::engine) {
                found.confirmation = engine.confirm_locally(&place.point, meter)?;
                let mut evaluator = engine.evaluator(meter.clone());
                found.values = parts(&mut evaluator.exact, evaluator.claim, &place.point);
            }
        }
        Ok(_) | Err(_) => {
            return Err(format!("it fails at {}, and the reference does not", shown(&problem.claim, &place.point)));
        }
    }
    Ok(found)
}

/// The error in the reference's words, if it can afford them. Fails if it finds the claim defined there.
pub(crate) fn error(problem: &Problem, place: &Place, meter: &Meter) -> Result<Option<Fault>, String> {
    if place.point.len() != problem.claim.variables.len() {
        return Ok(None);
    }
    let mut reference = Reference::new(&problem.program, Rc::new(meter.with_steps(CONFIRMATION_STEPS / 4)));
    match reference.test(&problem.claim, &place.point) {
        Ok(_) => {
            Err(format!("it finds an error at {}, and the reference does not", shown(&problem.claim, &place.point)))
        }
        Err(fault) => Ok(fault.is_mathematical().then_some(fault)),
    }
}

/// The comparisons, their sides and the calls that decide `holds` at the point, innermost first.
pub(crate) fn parts(evaluator: &mut Reference, claim: &Claim, point: &[Value]) -> IndexMap<String, String> {
    let mut finder = PartFinder {
        evaluator,
        frame: frame_with(point, claim.frame.len()),
        point: point.len(),
        parts: IndexMap::new(),
    };
    finder.inside(&claim.holds);
    let mut parts = finder.parts;
    parts.shift_remove(&evaluator.program().text.snippet(claim.holds.span));
    // The parts nearest the failure come last.
    parts.drain(..parts.len().saturating_sub(MOST_PARTS));
    parts
}

struct PartFinder<'a, 'p> {
    evaluator: &'a mut Reference<'p>,
    frame: Vec<Value>,
    /// How many slots the claim's own variables fill.
    point: usize,
    parts: IndexMap<String, String>,
}

impl PartFinder<'_, '_> {
    /// Lists the parts inside an expression, then the expression itself.
    fn list(&mut self, expr: &Expr) -> Option<Value> {
        self.inside(expr)?;
        let value = self.evaluator.evaluate(expr, &mut self.frame).ok()?;
        let is_plain =
            matches!(expr.kind, Kind::Constant(_)) || matches!(expr.kind, Kind::Local(slot) if slot < self.point);
        let (text, shown) = (self.evaluator.program().text.snippet(expr.span), value.to_string());
        if !is_plain && !text.is_empty() && text != shown {
            self.parts.entry(text).or_insert(shown);
        }
        Some(value)
    }

    /// Follows the path that evaluation takes.
    fn inside(&mut self, expr: &Expr) -> Option<()> {
        match &expr.kind {
            Kind::If(parts) => {
                let holds = self.list(&parts[0])?.is_true();
                self.list(&parts[if holds { 1 } else { 2 }])?;
            }
            Kind::Let(pattern, parts) => {
                pattern.assign(self.list(&parts[0])?, &mut self.frame);
                self.inside(&parts[1])?;
            }
            Kind::Compare(_, sides) => sides.iter().try_for_each(|side| self.list(side).map(drop))?,
            Kind::In(item, _) => drop(self.list(item)?),
            Kind::Apply(_, args) | Kind::Call(_, args) | Kind::Tuple(args) => {
                for arg in args {
                    if matches!(arg.kind, Kind::Call(..) | Kind::Fold(_)) {
                        self.list(arg)?;
                    } else {
                        self.inside(arg)?;
                    }
                }
            }
            _ => {}
        }
        Some(())
    }
}
