//! The values of an expression over a domain, one at a time, for `upto eval`, `terms`, `plot` and `period`.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::{Duration, Instant};

use upto_lang::reference::{Fault, FaultAt, frame_with};
use upto_lang::speedups::Exact;
use upto_lang::{Binding, Callee, DefId, Definition, Expr, Question, Type, Value};
use upto_limits::{Halt, Lease, Memory, Meter};
use upto_native::Precision;
use upto_number::real::Real;
use upto_number::{IBig, Number};

use crate::audit::terms::{Auditor, Tabulated};
use crate::engine::{Engine, Evaluator};
use crate::error::Disagreement;
use crate::points::shown;
use crate::problem::Problem;
use crate::resources::alarm::Alarm;
use crate::spec::Asked;
use crate::{Error, Options, Spec, on_large_stack};

/// Memos are tidied after this many points.
const TIDY_EVERY: u64 = 1 << 16;
/// After 64-bit code gives up, this many calls go straight to the evaluator, which spaces out its own tries.
const CALLS_TO_SKIP: u32 = 64;
/// Beyond this, neighbouring integers are the same `f64`.
const LARGEST_COORDINATE: f64 = (1u64 << 52) as f64;

/// An expression with its domain, type-checked and ready to evaluate.
pub struct Tabulation<'a> {
    spec: &'a Spec,
    options: &'a Options,
    asked: Asked,
    /// The `where` condition as a function of the variables.
    filter: Option<Callee>,
    bound: IBig,
    /// How many digits after the point are wanted of each real, if not the usual significant ones.
    places: Option<u32>,
    memory: Memory,
}

/// Why a table ended before its last point.
#[derive(Debug)]
pub enum Cut {
    /// Time, memory or an interrupt.
    Limit(Error),
    /// The expression is undefined at a point, or its value failed the audit.
    Mistake(Error),
}

/// A table rounded for drawing. A condition is 0 or 1.
pub struct Samples {
    /// The first variable, the second (or 0), and the value.
    pub rows: Vec<[f64; 3]>,
    lease: Lease,
}

/// Prepares `expression` for the points of the question's domain, up to the options' bound.
pub fn table<'a>(spec: &'a Spec, question: Question, options: &'a Options) -> Result<Tabulation<'a>, Error> {
    on_large_stack(|| {
        let mut asked = spec.ask(question)?;
        let claim = &mut asked.claim;
        let bound = match options.bound.as_ref().map_or(&claim.bound, |bound| &bound.0) {
            upto_lang::Bound::UpTo(bound) => bound.clone(),
            upto_lang::Bound::All if claim.is_finite() => IBig::ZERO,
            upto_lang::Bound::All => return Err(Error::new("the domain has no end, so --bound must be a number")),
        };
        // As a definition, the condition is compiled too.
        let filter = claim.filter.take().map(|body| {
            let definitions = &mut Arc::make_mut(&mut asked.program).definitions;
            let (callee, arity) = (Callee::Definition(DefId(definitions.len())), claim.variables.len());
            let (name, frame) = ("--where".into(), claim.frame.clone());
            definitions.push(Definition { name, arity, frame, result: Type::Truth, body });
            claim.filter = Some(Expr::call(callee, (0..arity).map(Expr::local).collect::<Vec<_>>()));
            callee
        });
        Ok(Tabulation { spec, options, asked, filter, bound, places: None, memory: options.budget() })
    })
}

impl Tabulation<'_> {
    /// Makes each real precise enough for [`Value::rounded`] to so many places, if any precision does.
    pub fn to_places(self, places: Option<u32>) -> Self {
        Self { places, ..self }
    }

    fn is_precise(&self, value: &Value) -> bool {
        // A few more digits make it likely that the last can be rounded.
        let is_blurred =
            |value: &Value| matches!(value, Value::Real(real) if real.certain_digits() < Real::USUAL_DIGITS + 8);
        self.places.map_or_else(|| !value.contains(&is_blurred), |places| value.rounded(places).is_some())
    }

    /// The value of an expression that has no variables.
    pub fn only_value(&self) -> Result<Value, Cut> {
        let value = self.each(|_, value| Break(value.clone()))?.break_value();
        value.ok_or_else(|| Cut::Mistake(Error::new("the expression has no value")))
    }

    /// The names of the domain's variables, in order.
    pub fn variables(&self) -> &[String] {
        &self.asked.claim.variables
    }

    /// Whether the values are truths.
    pub fn is_condition(&self) -> bool {
        self.asked.program.result_of(self.asked.callee) == Type::Truth
    }

    /// Such as `x = 4, y = 7`.
    pub fn shown(&self, point: &[Value]) -> String {
        shown(&self.asked.claim, point)
    }

    /// Visits each point that `where` admits, with its value, in the order in which a claim is checked.
    pub fn each<T>(&self, mut visit: impl FnMut(&[Value], &Value) -> ControlFlow<T>) -> Result<ControlFlow<T>, Cut> {
        on_large_stack(|| {
            let Asked { program, claim, .. } = &self.asked;
            let deadline = self.options.time.map(|time| Instant::now() + time);
            let alarm = Alarm::new(&self.options.interrupt, Duration::ZERO, deadline);
            let meter = alarm.meter(&self.memory);
            let problem = Problem::new(program, claim, Some(self.bound.clone()), &meter).map_err(|at| self.cut(at))?;
            let engine = Engine::for_calls(program, &problem.claim, &self.memory);
            let evaluator = engine.evaluator(meter.clone());
            let mut auditor = Auditor::new(&problem, &engine, evaluator.native.clone(), self.tabulated(), &meter);
            let walked =
                self.walk(&problem, evaluator, &meter, &mut |point, value| match (auditor.see(point, value), value) {
                    (Err(disagreement), _) => Break(Err(disagreement)),
                    (Ok(()), Some(value)) => visit(point, value).map_break(Ok),
                    (Ok(()), None) => Continue(()),
                });
            let is_a_bug = |Disagreement(how)| {
                Cut::Mistake(Error::new(format!(
                    "the fast evaluator disagrees with the reference: {how}. This is a bug in upto: please report it"
                )))
            };
            auditor.finish().map_err(is_a_bug)?;
            match walked.map_err(|at| self.cut(at))? {
                Continue(()) => Ok(Continue(())),
                Break(reason) => reason.map(Break).map_err(is_a_bug),
            }
        })
    }

    fn tabulated(&self) -> Tabulated {
        Tabulated { value: self.asked.callee, filter: self.filter }
    }

    /// A point that `where` leaves out is visited with no value.
    fn walk<T>(
        &self,
        problem: &Problem,
        mut evaluator: Evaluator,
        meter: &Meter,
        visit: &mut impl FnMut(&[Value], Option<&Value>) -> ControlFlow<T>,
    ) -> Result<ControlFlow<T>, FaultAt> {
        let native = evaluator.native.clone();

        let (mut points, mut to_skip) = (0u64, 0u32);
        let mut at_point = |exact: &mut Exact, point: &[Value]| -> Result<ControlFlow<T>, Fault> {
            meter.spend(4)?;
            points += 1;
            if points.is_multiple_of(TIDY_EVERY) {
                native.borrow_mut().in_use().for_each(|runner| runner.tidy());
            }
            let value_of = |callee| {
                if to_skip == 0 {
                    if let Some(runner) = native.borrow_mut().runner(Precision::Narrow)
                        && let Some(value) = runner.call(callee, point)?
                    {
                        return Ok(value);
                    }
                    to_skip = CALLS_TO_SKIP;
                }
                to_skip -= 1;
                exact.call_until(callee, point, |value| self.is_precise(value))
            };
            Ok(visit(point, self.tabulated().by(value_of)?.as_ref()))
        };

        let (claim, exact) = (evaluator.claim, &mut evaluator.exact);
        let (mut size, last) = (problem.first.clone(), problem.last.clone().unwrap_or_default());
        if let [Binding::Swept { least, .. }] = &claim.domain[..]
            && let Ok(least) = exact.evaluate(least, &mut frame_with(&[], claim.frame.len()))
            && let (Some(first), Ok(last)) = (least.small(), i64::try_from(&last))
        {
            for index in first..=last {
                let point = [Number::Small(index).into()];
                let flow = at_point(exact, &point).map_err(|fault| FaultAt { point: point.to_vec(), fault })?;
                if flow.is_break() {
                    return Ok(flow);
                }
            }
            return Ok(Continue(()));
        }
        while size <= last {
            meter.spend(4).map_err(|halt| FaultAt { point: Vec::new(), fault: halt.into() })?;
            if let Break(reason) = exact.each_point(claim, &size, &mut at_point)? {
                return Ok(Break(reason));
            }
            size += IBig::ONE;
        }
        Ok(Continue(()))
    }

    fn cut(&self, FaultAt { point, fault }: FaultAt) -> Cut {
        let kind = if matches!(fault, Fault::Halted(_)) { Cut::Limit } else { Cut::Mistake };
        let complaint = self.spec.complaint(&self.asked.program, fault, self.options);
        if point.is_empty() {
            return kind(complaint);
        }
        kind(Error::rendered(format!("{}\n  at {}", complaint.to_string().trim_end(), self.shown(&point))))
    }

    /// Every value, rounded, for a domain of one or two variables.
    pub fn samples(&self) -> Result<Samples, Cut> {
        let mut samples = Samples { rows: Vec::new(), lease: self.memory.empty_lease() };
        let flow = self.each(|point, value| match self.rounded(point, value) {
            Ok(row) => match samples.push(row) {
                Ok(()) => Continue(()),
                Err(halt) => Break(self.cut(FaultAt { point: point.to_vec(), fault: halt.into() })),
            },
            Err(why) => Break(Cut::Mistake(Error::new(format!("cannot draw at {}: {why}", self.shown(point))))),
        })?;
        flow.break_value().map_or(Ok(samples), Err)
    }

    fn rounded(&self, point: &[Value], value: &Value) -> Result<[f64; 3], &'static str> {
        let mut row = [0.0; 3];
        for (place, coordinate) in row.iter_mut().zip(point) {
            let Value::Number(number) = coordinate else { return Err("each variable must be a number") };
            if point.len() > 1 && !number.is_integer() {
                return Err("the variables of a grid must be integers");
            }
            *place = number.approximate();
            if !place.is_finite() || place.abs() > LARGEST_COORDINATE {
                return Err("a variable is beyond 2^52; count from 0 and add the start in the expression");
            }
        }
        row[2] = match value {
            Value::Truth(truth) => f64::from(*truth),
            Value::Number(number) => number.approximate(),
            Value::Real(real) => real.approximate(),
            Value::Tuple(_) => return Err("the value is a tuple; plot one of its parts"),
            Value::List(_) => return Err("the value is a list; plot its length, or one of its items"),
        };
        if row[2].abs() <= 1e300 { Ok(row) } else { Err("the value is beyond 10^300; plot its logarithm") }
    }
}

impl Samples {
    fn push(&mut self, row: [f64; 3]) -> Result<(), Halt> {
        if self.rows.len() == self.rows.capacity() {
            let more = self.rows.len() / 2 + 1024;
            self.lease.cover(((self.rows.len() + more) * size_of_val(&row)) as u64)?;
            self.rows.reserve_exact(more);
        }
        self.rows.push(row);
        Ok(())
    }
}
