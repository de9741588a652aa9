//! Rechecks the single points that a report names: counterexamples and errors.

use std::ops::ControlFlow::{Break, Continue};

use upto_lang::Value;
use upto_lang::reference::{Fault, Outcome};
use upto_number::Number;
use upto_report::{Point, Reason, Witness, text};

use super::{Finding, Mismatch, Replay, require};
use crate::audit::confirm::STEPS;
use crate::audit::{parts, witnesses};
use crate::engine::Engine;
use crate::evidence::{Failure, NoAnswer};
use crate::points::{Place, read_point, shown, size_of};
use crate::problem::Problem;

/// Whether two decimals may be one real. Another method may have known fewer of its digits.
fn round_alike(a: &str, b: &str) -> bool {
    let with_unit = |decimal: &str| {
        let (figures, exponent) = decimal.split_once('e').unwrap_or((decimal, "0"));
        let places = figures.split_once('.')?.1.len() as i64;
        let unit = format!("1e{}", exponent.parse::<i64>().ok()?.checked_sub(places)?);
        Number::from_literal(decimal).ok().zip(Number::from_literal(&unit).ok())
    };
    let Some(((a, first), (b, second))) = with_unit(a).zip(with_unit(b)) else { return false };
    let (gap, units) = ((&a).max(&b).minus((&a).min(&b)), first.plus(&second));
    first != second && gap.and_then(|gap| gap.plus(&gap)).is_ok_and(|twice| units.is_ok_and(|units| twice <= units))
}

impl Replay<'_> {
    /// A point of the claim's domain; `None` if time ran out first.
    pub(super) fn read_place(&self, problem: &Problem, point: &Point) -> Result<Option<Place>, Mismatch> {
        let is_inside =
            |values: &Vec<Value>| problem.reference(&self.meter, STEPS).in_domain(self.claim, values) != Ok(false);
        match read_point(self.claim, point, &self.meter).filter(is_inside) {
            _ if self.meter.spend(0).is_err() => Ok(None),
            Some(point) => Ok(Some(Place { size: size_of(&problem.claim, &point), point })),
            None => Err(Mismatch(format!("{} is not a point of the claim", text::point(point)))),
        }
    }

    pub(super) fn check_counterexample(&mut self, problem: &Problem, failure: &Failure) -> Finding {
        let Some(place) = self.read_place(problem, &failure.point)? else {
            self.out.cut_short("the counterexample");
            return Ok(());
        };
        let (claim, point) = (self.claim, &place.point);
        let at = shown(claim, point);
        require(failure.size == place.size, || format!("{at} is not of the size given"))?;

        let mut reference = problem.reference(&self.meter, STEPS);
        let mut outcome = reference.test(claim, point);
        let mut assumptions = reference.assumptions();
        let by_reference = outcome.as_ref().map_or_else(Fault::is_mathematical, |_| true);
        let (values, witnesses) = if by_reference {
            reference.meter().set_steps(STEPS);
            (parts::by_reference(&mut reference, claim, point), witnesses::find(&mut reference, problem, point, STEPS))
        } else {
            drop(reference);
            let engine = Engine::for_calls(&problem.program, claim, &problem.memory);
            let mut evaluator = engine.evaluator(self.meter.clone());
            outcome = evaluator.test_alone(point);
            assumptions = evaluator.end_span().1;
            if outcome.is_ok() {
                (
                    parts::by_engine(&engine, claim, point, &self.meter),
                    witnesses::by_engine(&engine, problem, point, &self.meter),
                )
            } else {
                Default::default()
            }
        };
        if outcome.as_ref().is_err_and(|fault| !fault.is_mathematical()) || self.meter.spend(0).is_err() {
            self.out.cut_short("the counterexample");
            return Ok(());
        }
        require(outcome == Ok(Outcome::Fails), || format!("the claim does not fail at {at}"))?;
        self.check_assumptions(assumptions, "the counterexample")?;
        self.check_parts(&failure.confirmation.values, &values, &at)?;
        for said in &failure.confirmation.witnesses {
            self.check_witness(said, &witnesses, &at)?;
        }
        let by =
            if by_reference { "the reference" } else { "the fast methods, since the reference would take too long" };
        self.out.say(format!("rechecked: it fails at {at}, with the values given, by {by}"));
        self.check_earlier_points(problem, &place)
    }

    fn check_parts(&mut self, said: &parts::Parts, values: &parts::Parts, at: &str) -> Finding {
        for (part, value) in said {
            let (shown_part, shown_value) = (text::abridged(part), text::abridged(value));
            match values.get(part) {
                Some(found) => require(found == value || round_alike(found, value), || {
                    format!("`{shown_part}` is not {shown_value} at {at}")
                })?,
                None => self.out.say(format!("not rechecked: that `{shown_part}` is {shown_value}")),
            }
        }
        Ok(())
    }

    /// A witness is the first of its kind, so it is found again.
    fn check_witness(&mut self, said: &Witness, witnesses: &[Witness], at: &str) -> Finding {
        let part = text::abridged(&said.part);
        let found = witnesses.iter().find(|found| (&found.part, &found.within) == (&said.part, &said.within));
        let is_same = |a: &String, b: &String| a == b || round_alike(a, b);
        match (&said.reason, found.map(|found| &found.reason)) {
            (Reason::Unknown, _) | (_, None) => {
                self.out.say(format!("not rechecked: the witness of `{part}`"));
                Ok(())
            }
            (Reason::Any(said), Some(Reason::Any(found))) | (Reason::All(said), Some(Reason::All(found)))
                if said.at.keys().eq(found.at.keys())
                    && said.at.values().zip(found.at.values()).all(|(a, b)| is_same(a, b)) =>
            {
                self.check_parts(&said.values, &found.values, at)
            }
            (said, Some(found)) => {
                require(said == found, || format!("the witness of `{part}` at {at} is not the one given"))
            }
        }
    }

    fn check_earlier_points(&mut self, problem: &Problem, place: &Place) -> Finding {
        let claim = self.claim;
        let earlier =
            problem.reference(&self.meter, STEPS).each_point(&problem.claim, &place.size, &mut |reference, other| {
                Ok(match other == place.point {
                    true => Break(None),
                    false if reference.test(claim, other)? == Outcome::Fails => Break(Some(shown(claim, other))),
                    false => Continue(()),
                })
            });
        match earlier {
            Ok(Break(Some(other))) => Err(Mismatch(format!("the claim fails earlier, at {other}"))),
            Ok(_) => Ok(()),
            Err(at) => {
                require(!at.fault.is_mathematical(), || {
                    format!("the claim has an error before {}", shown(claim, &place.point))
                })?;
                self.out.say("not rechecked: the earlier points of the same size");
                Ok(())
            }
        }
    }

    pub(super) fn check_listed(&mut self, problem: &Problem, listed: &Point) -> Finding {
        let at = text::point(listed);
        let Some(place) = self.read_place(problem, listed)? else {
            self.out.cut_short(&format!("the listed counterexample {at}"));
            return Ok(());
        };
        let outcome = problem.reference(&self.meter, STEPS / 8).test(self.claim, &place.point);
        if outcome.as_ref().is_err_and(|fault| !fault.is_mathematical()) {
            self.out.say(format!("not rechecked: the listed counterexample {at}, too costly for the reference"));
            return Ok(());
        }
        require(outcome == Ok(Outcome::Fails), || format!("the claim does not fail at {at}"))?;
        self.out.say(format!("rechecked: the listed counterexample {at}"));
        Ok(())
    }

    pub(super) fn check_error(&mut self, problem: &Problem, error: &NoAnswer) -> Finding {
        let Some(point) = error.point.as_ref().filter(|point| point.len() == self.claim.variables.len()) else {
            self.out.say("not rechecked: the error, which is at no one point");
            return Ok(());
        };
        let at = text::point(point);
        let Some(place) = self.read_place(problem, point)? else {
            self.out.cut_short("the error");
            return Ok(());
        };
        require(error.size.as_ref() == Some(&place.size), || format!("{at} is not of the size given"))?;
        match problem.reference(&self.meter, STEPS).test(self.claim, &place.point) {
            Ok(_) => return Err(Mismatch(format!("the claim has no error at {at}"))),
            Err(Fault::Undefined { message, .. }) => {
                self.out.say(format!("rechecked: at {at} the reference finds that {message}"))
            }
            Err(Fault::Halted(_)) => self.out.say("not rechecked: the error, too costly for the reference"),
        }
        self.check_earlier_points(problem, &place)
    }
}
