//! Checks the values of an expression as they are tabulated: the first ones all, and later ones ever more sparsely.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use upto_lang::reference::{Fault, Reference};
use upto_lang::{Callee, Value};
use upto_limits::Meter;

use super::first_points::{MOST_POINTS, STEPS};
use super::rules::{AUDITED_CALLS_OF_A_POINT, RuleChecker, Source};
use crate::engine::{Engine, Native};
use crate::error::Disagreement;
use crate::points::shown;
use crate::problem::Problem;

/// For a later point. It also gets what the time since the last one has earned, up to `STEPS_AT_MOST`.
const STEPS_AT_LEAST: u64 = 100_000;
const STEPS_AT_MOST: u64 = 20_000_000;
/// A few percent of what the reference could do in that time.
const STEPS_FOR_A_MILLISECOND: u64 = 1000;

/// An expression and its `where`, as functions of the point.
#[derive(Clone, Copy)]
pub(crate) struct Tabulated {
    pub value: Callee,
    pub filter: Option<Callee>,
}

impl Tabulated {
    /// `None` where the filter leaves the point out.
    pub fn by<E>(self, mut value_of: impl FnMut(Callee) -> Result<Value, E>) -> Result<Option<Value>, E> {
        match self.filter {
            Some(filter) if !value_of(filter)?.is_true() => Ok(None),
            _ => value_of(self.value).map(Some),
        }
    }
}

pub(crate) struct Auditor<'a> {
    problem: &'a Problem,
    engine: &'a Engine,
    /// The runners that find the values.
    native: Rc<RefCell<Native<'a>>>,
    tabulated: Tabulated,
    meter: Rc<Meter>,
    /// For the first points, while its steps last.
    reference: Option<Reference<'a>>,
    points: usize,
    next_due: usize,
    last_audited: Instant,
    /// The latest point that has a value, if that was not audited.
    unaudited: Option<Value>,
    unaudited_point: Vec<Value>,
}

impl<'a> Auditor<'a> {
    pub fn new(
        problem: &'a Problem,
        engine: &'a Engine,
        native: Rc<RefCell<Native<'a>>>,
        tabulated: Tabulated,
        meter: &Rc<Meter>,
    ) -> Self {
        Self {
            problem,
            engine,
            native,
            tabulated,
            meter: meter.clone(),
            reference: Some(problem.reference(meter, STEPS)),
            points: 0,
            next_due: 0,
            last_audited: Instant::now(),
            unaudited: None,
            unaudited_point: Vec::new(),
        }
    }

    /// To be called at each point in turn, with what the engine found there.
    #[inline]
    pub fn see(&mut self, point: &[Value], found: Option<&Value>) -> Result<(), Disagreement> {
        self.points += 1;
        if self.points >= self.next_due {
            return self.audit(point, found);
        }
        if let Some(value) = found {
            self.unaudited = Some(value.clone());
            point.clone_into(&mut self.unaudited_point);
        }
        Ok(())
    }

    /// Audits the last value.
    pub fn finish(mut self) -> Result<(), Disagreement> {
        let point = std::mem::take(&mut self.unaudited_point);
        self.unaudited.take().map_or(Ok(()), |value| self.audit(&point, Some(&value)))
    }

    fn audit(&mut self, point: &[Value], found: Option<&Value>) -> Result<(), Disagreement> {
        self.unaudited = self.unaudited.take().filter(|_| found.is_none());
        let earned = self.last_audited.elapsed().as_millis() as u64 * STEPS_FOR_A_MILLISECOND;
        let is_early = self.reference.is_some();
        let steps = if is_early { STEPS } else { (STEPS_AT_LEAST + earned).min(STEPS_AT_MOST) };
        let mut reference = self.reference.take().unwrap_or_else(|| self.problem.reference(&self.meter, steps));
        let expected = self.tabulated.by(|callee| reference.call(callee, point));
        if self.compare(point, found, expected)? {
            self.reference = Some(reference).filter(|_| is_early && self.points < MOST_POINTS);
        } else {
            if is_early {
                // The reference did not get there, but what it found on the way can be compared.
                self.engine.twin().audit(&reference, &[], &self.meter)?;
            }
            drop(reference);
            self.by_rules(point, found, steps)?;
        }
        if self.reference.is_none() {
            (self.next_due, self.last_audited) = (self.points + self.points / 2 + 1, Instant::now());
        }
        Ok(())
    }

    fn by_rules(&self, point: &[Value], found: Option<&Value>, steps: u64) -> Result<(), Disagreement> {
        // This shows the engine the latest terms of each recurrence.
        self.native.borrow_mut().in_use().for_each(|runner| runner.tidy());
        let mut checker = RuleChecker::new(self.engine, Source::Kept, &self.meter, steps);
        let mut taken = Vec::new();
        let expected = self.tabulated.by(|callee| {
            let (value, calls) = checker.value(&(callee, point.to_vec()))?;
            taken.extend(calls.into_iter().take(AUDITED_CALLS_OF_A_POINT));
            Ok(value)
        });
        self.compare(point, found, expected)?;
        taken.iter().try_for_each(|call| checker.check(call).map(drop))
    }

    /// Whether there was anything to compare with.
    fn compare(
        &self,
        point: &[Value],
        found: Option<&Value>,
        expected: Result<Option<Value>, Fault>,
    ) -> Result<bool, Disagreement> {
        let said = |value: Option<&Value>| value.map_or("a point that --where leaves out".into(), Value::abridged);
        let expected = match expected {
            Ok(None) if found.is_none() => return Ok(true),
            Ok(Some(expected)) if found.is_some_and(|found| may_be_equal(found, &expected)) => return Ok(true),
            Err(fault) if !fault.is_mathematical() => return Ok(false),
            Ok(expected) => said(expected.as_ref()),
            Err(_) => "an error".into(),
        };
        let place = if point.is_empty() { String::new() } else { format!(" at {}", shown(&self.problem.claim, point)) };
        Err(Disagreement(format!("it finds {}{place}, and the reference {expected}", said(found))))
    }
}

fn may_be_equal(a: &Value, b: &Value) -> bool {
    match a.inner().zip(b.inner()) {
        _ if !a.has_real() && !b.has_real() => a == b,
        Some((a, b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| may_be_equal(a, b)),
        None => a.scalar().may_equal(&b.scalar()),
    }
}

#[cfg(test)]
mod tests {
    use upto_lang::Question;

    use super::*;
    use crate::Spec;

    /// Shows the auditor the true terms of a recurrence for `n` from `first` to `last`, but for one that is too large.
    fn audit(first: i64, last: i64, spoilt: i64) -> Result<(), Disagreement> {
        let spec = Spec::parse("define = 'a(0) = 0  a(n) = (a(n - 1)^2 + n) % 1000003'").unwrap();
        let asked =
            spec.ask(Question { expression: "a(n)".into(), domain: Some("n >= 0".into()), filter: None }).unwrap();
        let meter = Rc::new(Meter::unlimited());
        let problem = Problem::new(&asked.program, &asked.claim, None, &meter).unwrap();
        let engine = Engine::for_calls(&asked.program, &problem.claim, meter.memory());
        let native = Rc::new(RefCell::new(engine.native(meter.clone())));
        let mut auditor =
            Auditor::new(&problem, &engine, native.clone(), Tabulated { value: asked.callee, filter: None }, &meter);
        let mut term = 0;
        for n in 1..=last {
            term = (term * term + n) % 1_000_003;
            if n >= first {
                native.borrow_mut().first_answer(|runner| runner.call(asked.callee, &[n.into()])).unwrap();
                auditor.see(&[n.into()], Some(&(term + i64::from(n == spoilt)).into()))?;
            }
        }
        auditor.finish()
    }

    #[test]
    fn a_wrong_term_is_caught_among_the_first_and_far_out() {
        crate::on_large_stack(|| {
            assert_eq!(audit(1, 5000, 0), Ok(()));
            assert_eq!(audit(2_999_000, 3_000_000, 0), Ok(()));
            for (first, last, spoilt) in [(1, 5000, 1234), (1, 5000, 5000), (2_999_000, 3_000_000, 3_000_000)] {
                let Disagreement(complaint) = audit(first, last, spoilt).unwrap_err();
                assert!(complaint.contains(&format!("at n = {spoilt},")), "{complaint}");
            }
        });
    }
}
