//! Rechecks the single points that a report names: counterexamples and errors.

use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use upto_lang::reference::{Fault, Outcome, Reference};
use upto_lang::{Claim, Question, Value};
use upto_report::{Counterexample, Point, text};

use super::{Finding, Mismatch, Replay, require};
use crate::Spec;
use crate::confirm::{CONFIRMATION_STEPS, parts};
use crate::methods::Engine;
use crate::problem::{Problem, shown, size_of};
use crate::verdict::number;

impl Replay<'_> {
    /// The values of a point, which must be written just as a run would write them.
    pub(super) fn read_point(&self, claim: &Claim, point: &Point) -> Result<Vec<Value>, Mismatch> {
        let read = |(name, ty): (&String, &upto_lang::Type)| {
            let written = point.get(name)?;
            let asked =
                Spec::parse("").ok()?.ask(Question { expression: written.clone(), ..Question::default() }).ok()?;
            let meter = Rc::new(self.meter.with_steps(CONFIRMATION_STEPS));
            let value = Reference::new(&asked.program, meter).call(asked.callee, &[]).ok()?;
            (value.ty() == *ty && value.to_string() == *written).then_some(value)
        };
        let values: Option<Vec<Value>> = claim.variables.iter().zip(&claim.frame).map(read).collect();
        let inside = |values: &Vec<Value>| {
            values.len() == point.len() && self.reference(CONFIRMATION_STEPS).in_domain(claim, values) != Ok(false)
        };
        values.filter(inside).ok_or_else(|| Mismatch(format!("{} is not a point of the claim", text::point(point))))
    }

    pub(super) fn check_counterexample(&mut self, claim: &Claim, problem: &Problem, found: &Counterexample) -> Finding {
        if self.meter.spend(0).is_err() {
            self.cut_short("the counterexample");
            return Ok(());
        }
        let point = self.read_point(claim, &found.point)?;
        let (size, place) = (size_of(&problem.claim, &point), shown(claim, &point));
        require(found.size.as_deref().and_then(number) == Some(size.clone()), || {
            format!("{place} is not of the size given")
        })?;
        let mut reference = self.reference(CONFIRMATION_STEPS);
        let (outcome, values, by) = match reference.test(claim, &point) {
            Err(fault) if !fault.is_mathematical() => {
                drop(reference);
                let engine = Engine::for_calls(&problem.program, claim, &problem.memory);
                let mut evaluator = engine.evaluator(self.meter.clone());
                let outcome = evaluator.exact.test(evaluator.claim, &point);
                let values = if outcome.is_ok() {
                    parts(&mut evaluator.exact, evaluator.claim, &point)
                } else {
                    Default::default()
                };
                (outcome, values, "the fast methods, since the reference would take too long")
            }
            outcome => {
                reference.meter().set_steps(CONFIRMATION_STEPS);
                let values = parts(&mut reference, claim, &point);
                drop(reference);
                (outcome, values, "the reference")
            }
        };
        if outcome.as_ref().is_err_and(|fault| !fault.is_mathematical()) || self.meter.spend(0).is_err() {
            self.cut_short("the counterexample");
            return Ok(());
        }
        require(outcome == Ok(Outcome::Fails), || format!("the claim does not fail at {place}"))?;
        for (part, value) in &found.values {
            require(values.get(part) == Some(value), || {
                format!("`{}` is not {} at {place}", text::abridged(part), text::abridged(value))
            })?;
        }
        self.say(format!("rechecked: it fails at {place}, with the values given, by {by}"));
        let earlier = self.reference(CONFIRMATION_STEPS).each_point(&problem.claim, &size, &mut |reference, other| {
            Ok(match other == point {
                true => Break(None),
                false if reference.test(claim, other)? == Outcome::Fails => Break(Some(shown(claim, other))),
                false => Continue(()),
            })
        });
        match earlier {
            Ok(Break(Some(other))) => Err(Mismatch(format!("the claim fails earlier, at {other}"))),
            Ok(_) => Ok(()),
            Err(stumble) => {
                require(!stumble.fault.is_mathematical(), || format!("the claim has an error before {place}"))?;
                self.say("not rechecked: the earlier points of the same size".into());
                Ok(())
            }
        }
    }

    pub(super) fn check_listed(&mut self, claim: &Claim, listed: &Point) -> Finding {
        if self.meter.spend(0).is_err() {
            self.cut_short(&format!("the listed counterexample {}", text::point(listed)));
            return Ok(());
        }
        let point = self.read_point(claim, listed)?;
        let outcome = self.reference(CONFIRMATION_STEPS / 8).test(claim, &point);
        let place = shown(claim, &point);
        if outcome.as_ref().is_err_and(|fault| !fault.is_mathematical()) {
            self.say(format!("not rechecked: the listed counterexample {place}, too costly for the reference"));
            return Ok(());
        }
        self.say(format!("rechecked: the listed counterexample {place}"));
        require(outcome == Ok(Outcome::Fails), || format!("the claim does not fail at {place}"))
    }

    pub(super) fn check_error(&mut self, claim: &Claim, point: Option<&Point>) -> Finding {
        let Some(point) = point.filter(|point| point.len() == claim.variables.len()) else {
            self.say("not rechecked: the error, which is at no one point".into());
            return Ok(());
        };
        let point = self.read_point(claim, point)?;
        let outcome = self.reference(CONFIRMATION_STEPS).test(claim, &point);
        self.say(match outcome {
            Ok(_) => return Err(Mismatch(format!("the claim has no error at {}", shown(claim, &point)))),
            Err(Fault::Undefined { .. }) => {
                format!("rechecked: the error at {}, by the reference", shown(claim, &point))
            }
            Err(Fault::Halted(_)) => "not rechecked: the error, too costly for the reference".into(),
        });
        Ok(())
    }
}
