//! Real numbers: the precision, and everything that compares them.
//!
//! An evaluation that meets a question which its intervals do not settle is abandoned, and made again at a higher precision.
//! The memo may have a real as an argument: what was decided for an interval holds for every number in it.

use std::cmp::Ordering;

use upto_number::real::{Outcome, Precision, RealFunction, Reals, Scalar, Unsettled};
use upto_number::{Failure, Function, Number};

use super::collections::Items;
use super::{Aid, Fault, Interpreter, Step, Unwind, located, undefined};
use crate::{Callee, Expr, Relation, Span, Value};

/// A raised precision is kept for so many times the work that reaching it took, which may have been a whole recurrence.
const KEPT_FOR: u64 = 4;

pub(super) struct Ladder {
    precision: Precision,
    lowest: Precision,
    /// The steps that the last evaluation to raise the precision took, and those that were left after it.
    cost: u64,
    steps_left: u64,
}

impl Ladder {
    pub(super) fn new(lowest: Precision) -> Self {
        Self { precision: lowest, lowest, cost: 0, steps_left: 0 }
    }

    /// To be called between points.
    pub(super) fn relax(&mut self, steps_left: u64) {
        if self.precision > self.lowest && self.steps_left.abs_diff(steps_left) / KEPT_FOR >= self.cost {
            (self.precision, self.steps_left) = (self.precision.lowered().unwrap_or(self.lowest), steps_left);
        }
    }
}

fn is_undecided<T>(step: &Step<T>) -> Option<Span> {
    if let Err(Unwind::Undecided(span)) = step.as_ref().map_err(AsRef::as_ref) { Some(*span) } else { None }
}

/// Whether some answer is `decisive`. One that is undecided matters only if none is.
fn any_is(decisive: bool, answers: impl Iterator<Item = Outcome<bool>>) -> Outcome<bool> {
    let mut result = Ok(false);
    for answer in answers {
        match answer {
            Err(Unsettled::Undecided) => result = answer,
            _ if answer? == decisive => return Ok(true),
            _ => {}
        }
    }
    result
}

fn are_equal(reals: &Reals, a: &Value, b: &Value) -> Outcome<bool> {
    match a.inner().zip(b.inner()) {
        _ if !a.has_real() && !b.has_real() => Ok(a == b),
        Some((a, b)) => Ok(a.len() == b.len() && !any_is(false, a.iter().zip(b).map(|(a, b)| are_equal(reals, a, b)))?),
        None => reals.orders(&a.scalar(), &b.scalar())?.decide(Ordering::is_eq),
    }
}

fn order(reals: &Reals, a: &Value, b: &Value) -> Outcome<Ordering> {
    match a.inner().zip(b.inner()) {
        _ if !a.has_real() && !b.has_real() => Ok(a.cmp(b)),
        Some((a, b)) => {
            let first = a.iter().zip(b).map(|(a, b)| order(reals, a, b)).find(|order| *order != Ok(Ordering::Equal));
            first.unwrap_or(Ok(a.len().cmp(&b.len())))
        }
        None => reals.orders(&a.scalar(), &b.scalar())?.decide(|order| order),
    }
}

/// A merge sort, since the library's cannot take an order that may fail.
fn sorted(reals: &Reals, items: &[Value]) -> Outcome<Vec<Value>> {
    if items.len() < 2 {
        return Ok(items.to_vec());
    }
    let (lower, upper) = items.split_at(items.len() / 2);
    let (mut merged, mut upper) = (Vec::new(), sorted(reals, upper)?.into_iter().peekable());
    for item in sorted(reals, lower)? {
        while upper.peek().map_or(Ok(false), |other| order(reals, other, &item).map(Ordering::is_lt))? {
            merged.extend(upper.next());
        }
        merged.push(item);
    }
    Ok(merged.into_iter().chain(upper).collect())
}

impl<A: Aid> Interpreter<'_, A> {
    /// `false` if it is the highest.
    fn raise_precision(&mut self) -> bool {
        let Some(ladder) = &mut self.ladder else { return false };
        let Some(higher) = ladder.precision.raised() else { return false };
        ladder.precision = higher;
        self.memo.forget_reals();
        self.aid.forget_reals();
        true
    }

    /// Makes later reals more precise than those so far, so that their digits show why a comparison came out as it did.
    pub fn sharpen(&mut self) {
        self.raise_precision();
    }

    /// Runs `task` at rising precisions until it is decided.
    #[inline]
    pub(super) fn until_decided<T>(&mut self, mut task: impl FnMut(&mut Self) -> Step<T>) -> Step<T> {
        let mut result = task(self);
        let steps_left = self.meter.steps_left();
        while let Some(span) = is_undecided(&result) {
            if !self.raise_precision() {
                self.ladder = self.ladder.take().map(|ladder| Ladder::new(ladder.lowest));
                let bits = Precision::HIGHEST.bits();
                return undefined(
                    span,
                    format!(
                        "this could not be decided with {bits} bits of precision: two numbers here may be equal, which no interval can show, \
                     or they may agree in more bits than that"
                    ),
                );
            }
            result = task(self);
            if let Some(ladder) = &mut self.ladder {
                (ladder.cost, ladder.steps_left) =
                    (steps_left.abs_diff(self.meter.steps_left()), self.meter.steps_left());
            }
        }
        result
    }

    /// As [`Self::call`], at rising precisions until the reals in the value are precise enough, if any precision makes them so.
    pub fn call_until(
        &mut self,
        callee: Callee,
        args: &[Value],
        is_precise: impl Fn(&Value) -> bool,
    ) -> Result<Value, Fault> {
        loop {
            let value = self.call(callee, args)?;
            if !value.has_real() || is_precise(&value) || !self.raise_precision() {
                return Ok(value);
            }
        }
    }

    #[inline(never)]
    fn with_reals<T>(&mut self, span: Span, work: impl FnOnce(&mut Reals) -> Outcome<T>) -> Step<T> {
        let Some(Ladder { precision, .. }) = self.ladder else { return located(span, Err(Failure::Inexact)) };
        work(&mut Reals { calculator: &mut self.calculator, precision }).or_else(|unsettled| match unsettled {
            Unsettled::Undecided => Err(Unwind::Undecided(span).into()),
            Unsettled::Failed(failure) => located(span, Err(failure)),
        })
    }

    pub(crate) fn blurred(&mut self, number: &Value) -> Step<Value> {
        self.with_reals(Span::default(), |reals| reals.blurred(&number.scalar())).map(Value::from)
    }

    pub(crate) fn apply_to_reals(&mut self, function: Function, args: &[Value], span: Span) -> Step<Value> {
        let args: Vec<_> = args.iter().map(Value::scalar).collect();
        self.with_reals(span, |reals| reals.apply(function, &args)).map(Value::from)
    }

    #[inline(never)]
    pub(super) fn apply_inexactly(&mut self, function: Function, args: &[Number], span: Span) -> Step<Value> {
        self.apply_to_reals(function, &args.iter().cloned().map(Value::from).collect::<Vec<_>>(), span)
    }

    /// The arguments are some that are exact, a real, and some still to be evaluated.
    #[inline(never)]
    pub(super) fn apply_past_a_real(
        &mut self,
        function: Function,
        (before, real, after): (&[Number], Value, &[Expr]),
        frame: &mut [Value],
        span: Span,
    ) -> Step<Value> {
        let args = before.iter().cloned().map(Value::from).chain([real]).chain(self.eval_all(after, frame)?);
        self.apply_to_reals(function, &args.collect::<Vec<_>>(), span)
    }

    #[inline(never)]
    pub(super) fn apply_real_function(&mut self, function: RealFunction, args: &[Value], span: Span) -> Step<Value> {
        let args: Vec<_> = args.iter().map(Value::scalar).collect();
        self.with_reals(span, |reals| reals.evaluate(function, &args)).map(Value::from)
    }

    #[inline(always)]
    pub(crate) fn compare(&mut self, relation: Relation, left: &Value, right: &Value, span: Span) -> Step<bool> {
        if !left.has_real() && !right.has_real() {
            return Ok(relation.admits(left.cmp(right)));
        }
        self.with_reals(span, |reals| match relation {
            Relation::Equal | Relation::Unequal => Ok(are_equal(reals, left, right)? == (relation == Relation::Equal)),
            _ => reals.orders(&left.scalar(), &right.scalar())?.decide(|order| relation.admits(order)),
        })
    }

    #[inline(never)]
    pub(super) fn includes_with_reals(&mut self, items: Items, item: &Value, span: Span) -> Step<bool> {
        let meter = self.meter.clone();
        self.with_reals(span, |reals| {
            let Items::Range(low, high) = items else {
                return any_is(
                    true,
                    items.map(|other| meter.spend(2).map_err(Into::into).and(are_equal(reals, item, &other))),
                );
            };
            let item = item.scalar();
            let is_beyond = |end: Number, side| reals.orders(&item, &Scalar::Exact(end))?.decide(|order| order == side);
            let mut reasons = vec![is_beyond(low, Ordering::Less)];
            reasons.extend(high.map(|high| is_beyond(high, Ordering::Greater)));
            let floor = reals.apply(Function::Floor, std::slice::from_ref(&item));
            reasons.push(floor.and_then(|floor| reals.orders(&item, &floor)?.decide(Ordering::is_ne)));
            any_is(true, reasons.into_iter()).map(|is_outside| !is_outside)
        })
    }

    pub(super) fn sort_with_reals(&mut self, items: &[Value], span: Span) -> Step<Vec<Value>> {
        self.with_reals(span, |reals| sorted(reals, items))
    }
}
