//! Recomputes a counterexample or an error, before it is reported.

use std::rc::Rc;

use upto_lang::Value;
use upto_lang::reference::{Fault, Outcome};
use upto_limits::Meter;
use upto_number::Assumptions;

use super::rules::{MOST_CALLS, RuleChecker, Source};
use super::{parts, witnesses};
use crate::engine::Engine;
use crate::error::Disagreement;
use crate::evidence::Confirmation;
use crate::points::shown;
use crate::problem::Problem;

/// Some tenths of a second.
pub(crate) const STEPS: u64 = 20_000_000;
const STEPS_FOR_RULES: u64 = 5_000_000;

/// Confirms that the claim fails at a point, and says what that rests on. If the reference needs more than
/// `steps`, the values come from the engine, and are checked against their rules.
pub(crate) fn failure(
    problem: &Problem,
    engine: Option<&Engine>,
    point: &[Value],
    meter: &Rc<Meter>,
    steps: u64,
) -> Result<(Confirmation, Assumptions), Disagreement> {
    let mut reference = problem.reference(meter, steps);
    let mut confirmation = Confirmation::default();
    match reference.test(&problem.claim, point) {
        Ok(Outcome::Fails) => {
            let assumptions = reference.assumptions();
            reference.meter().set_steps(steps);
            confirmation.by_reference = true;
            confirmation.values = parts::by_reference(&mut reference, &problem.claim, point);
            confirmation.witnesses = witnesses::find(&mut reference, problem, point, steps);
            Ok((confirmation, assumptions))
        }
        Err(fault) if !fault.is_mathematical() => {
            drop(reference);
            if let Some(engine) = engine {
                confirmation.by_rules = by_rules(engine, point, meter)?;
                confirmation.values = parts::by_engine(engine, &problem.claim, point, meter);
                confirmation.witnesses = witnesses::by_engine(engine, problem, point, meter);
            }
            Ok((confirmation, Assumptions::NONE))
        }
        Ok(_) | Err(_) => {
            Err(Disagreement(format!("it fails at {}, and the reference does not", shown(&problem.claim, point))))
        }
    }
}

/// Says what was confirmed, if anything could be.
fn by_rules(engine: &Engine, point: &[Value], meter: &Rc<Meter>) -> Result<Option<String>, Disagreement> {
    let mut checker = RuleChecker::new(engine, Source::Computed, meter, STEPS_FOR_RULES);
    let calls = match checker.test(&engine.plan.claim, point) {
        Ok((Outcome::Fails, calls)) => calls,
        Err(fault) if !fault.is_mathematical() => return Ok(None),
        _ => {
            return Err(Disagreement("it fails at a point where the reference, with the same tables, does not".into()));
        }
    };
    let mut confirmed = Vec::new();
    for call in calls.iter().take(MOST_CALLS) {
        if !checker.check(call)? {
            break;
        }
        confirmed.push(checker.name(call));
    }
    let rest = if confirmed.len() < calls.len() { "; the other values were too costly to check" } else { "" };
    let rules = match confirmed.len() {
        0 => "no rule was checked, as that was too costly".into(),
        1..=4 => format!("the mex rule or recurrence holds at {}{rest}", confirmed.join(", ")),
        count => format!("the mex rule or recurrence holds at {count} of them{rest}"),
    };
    Ok(Some(format!("it fails given the fast paths' values, and {rules}")))
}

/// The error at a point in the reference's words, if it can afford them.
pub(crate) fn error(problem: &Problem, point: &[Value], meter: &Meter) -> Result<Option<Fault>, Disagreement> {
    if point.len() != problem.claim.variables.len() {
        return Ok(None);
    }
    match problem.reference(meter, STEPS / 4).test(&problem.claim, point) {
        Ok(_) => Err(Disagreement(format!(
            "it finds an error at {}, and the reference does not",
            shown(&problem.claim, point)
        ))),
        Err(fault) => Ok(fault.is_mathematical().then_some(fault)),
    }
}
