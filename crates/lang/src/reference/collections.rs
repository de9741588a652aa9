//! Collections and comprehensions.

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::FxHashSet;
use upto_number::Number;

use super::lists::Members;
use super::{Aid, Interpreter, Step, located, undefined};
use crate::TupleShaped;
use crate::{Clause, Collection, Expr, Fold, Reducer, Span, Value};

/// The items of a collection that are still to come.
pub(super) enum Items {
    Range(Number, Option<Number>),
    Listed(std::vec::IntoIter<Value>),
    /// A list, and the place of the next item.
    Of(Value, usize),
    Family(Members),
}

impl Items {
    pub(super) fn has_real(&self) -> bool {
        match self {
            Self::Range(..) => false,
            Self::Listed(items) => items.as_slice().iter().any(Value::has_real),
            Self::Of(list, _) => list.has_real(),
            Self::Family(members) => members.has_real(),
        }
    }

    /// Neither may have a real.
    pub(super) fn includes(&self, item: &Value) -> bool {
        match self {
            Self::Range(low, high) => {
                let item = item.number();
                item.is_integer() && low <= item && high.as_ref().is_none_or(|high| item <= high)
            }
            Self::Listed(items) => items.as_slice().contains(item),
            Self::Of(list, _) => list.items().contains(item),
            Self::Family(members) => members.includes(item),
        }
    }
}

impl Iterator for Items {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        match self {
            Self::Range(next, Some(last)) if *next > *last => None,
            Self::Range(next, _) => {
                let after = next.plus(&Number::ONE).ok()?;
                Some(std::mem::replace(next, after).into())
            }
            Self::Listed(items) => items.next(),
            Self::Of(list, next) => list.items().get(std::mem::replace(next, *next + 1)).cloned(),
            Self::Family(members) => members.next(),
        }
    }
}

pub(super) type Visit<'a, 'p, A> = dyn FnMut(&mut Interpreter<'p, A>, &mut [Value]) -> Step<ControlFlow<()>> + 'a;

/// The least natural number that is not among `values`.
pub(super) fn mex(values: &FxHashSet<i64>) -> i64 {
    (0..=values.len() as i64).find(|candidate| !values.contains(candidate)).unwrap_or_default()
}

impl<'p, A: Aid> Interpreter<'p, A> {
    pub(super) fn items(&mut self, collection: &Collection, frame: &mut [Value]) -> Step<Items> {
        let list: Vec<Value> = match collection {
            Collection::Range(low, high) => {
                let low = self.range_end(low, frame)?;
                return Ok(Items::Range(low, high.as_ref().map(|high| self.range_end(high, frame)).transpose()?));
            }
            Collection::If(condition, branches) => {
                let branch = if self.eval(condition, frame)?.is_true() { &branches[0] } else { &branches[1] };
                return self.items(branch, frame);
            }
            Collection::Let(pattern, value, body) => {
                let value = self.eval(value, frame)?;
                value.assign(pattern, frame);
                return self.items(body, frame);
            }
            Collection::Items(list) => return Ok(Items::Of(self.eval(list, frame)?, 0)),
            Collection::Family(family, args) => return self.members(*family, args, frame),
            Collection::Period(game, args) => {
                let parameters = self.eval_all(args, frame)?;
                self.period(*game, &parameters)?
            }
            Collection::Set(items) => self.eval_all(items, frame)?,
            Collection::Listing(listing, args) => {
                let numbers: Vec<Number> = args.iter().map(|arg| self.eval_number(arg, frame)).collect::<Step<_>>()?;
                located(args[0].span, self.calculator.list(*listing, &numbers))?.into_iter().map(Value::from).collect()
            }
            Collection::Values(id) => self.program.data[id.0].terms.iter().cloned().map(Value::from).collect(),
            Collection::Indices(id) => self.program.data[id.0].indices().collect(),
            Collection::Options(game, args) => {
                let values = self.eval_all(args, frame)?;
                self.check_position(*game, &values, args[0].span)?;
                self.distinct_options(*game, &values)?
            }
        };
        self.meter.spend(list.len() as u64)?;
        Ok(Items::Listed(list.into_iter()))
    }

    fn range_end(&mut self, end: &Expr, frame: &mut [Value]) -> Step<Number> {
        let number = self.eval_number(end, frame)?;
        if !number.is_integer() {
            let given = number.abridged();
            return undefined(
                end.span,
                format!("a range needs integer ends and was given {given}; use `//` or `floor`"),
            );
        }
        Ok(number)
    }

    /// Calls `visit` for each way through the `for` and `if` parts.
    pub(crate) fn each(
        &mut self,
        clauses: &[Clause],
        frame: &mut [Value],
        visit: &mut Visit<'_, 'p, A>,
    ) -> Step<ControlFlow<()>> {
        self.depth += 1;
        let flow = self.each_within(clauses, frame, visit);
        self.depth -= 1;
        flow
    }

    fn each_within(
        &mut self,
        clauses: &[Clause],
        frame: &mut [Value],
        visit: &mut Visit<'_, 'p, A>,
    ) -> Step<ControlFlow<()>> {
        match clauses {
            [] => return visit(self, frame),
            [Clause::If(condition), rest @ ..] => {
                if self.eval(condition, frame)?.is_true() {
                    return self.each(rest, frame, visit);
                }
            }
            [Clause::For(pattern, collection), rest @ ..] => {
                for item in self.items(collection, frame)? {
                    self.meter.spend(2 + item.size() / 2)?;
                    item.assign(pattern, frame);
                    if self.each(rest, frame, visit)?.is_break() {
                        return Ok(Break(()));
                    }
                }
            }
        }
        Ok(Continue(()))
    }

    /// Calls `visit` with each value of the comprehension, and says whether it broke off.
    pub(super) fn each_value(
        &mut self,
        fold: &Fold,
        frame: &mut [Value],
        mut visit: impl FnMut(&mut Self, Value) -> Step<bool>,
    ) -> Step<bool> {
        let flow = self.each(&fold.clauses, frame, &mut |this, frame| {
            let value = this.eval(&fold.body, frame)?;
            Ok(if visit(this, value)? { Break(()) } else { Continue(()) })
        });
        Ok(flow?.is_break())
    }

    #[inline(never)]
    pub(super) fn eval_fold(&mut self, fold: &Fold, frame: &mut [Value], span: Span) -> Step<Value> {
        match &fold.reducer {
            Reducer::Any => Ok(self.each_value(fold, frame, |_, value| Ok(value.is_true()))?.into()),
            Reducer::All => Ok((!self.each_value(fold, frame, |_, value| Ok(!value.is_true()))?).into()),
            Reducer::Count => {
                let mut count = 0;
                self.each_value(fold, frame, |_, value| {
                    count += i64::from(value.is_true());
                    Ok(false)
                })?;
                Ok(count.into())
            }
            Reducer::Combine(function) => {
                let mut total = Reducer::identity(*function).map(Value::from);
                self.each_value(fold, frame, |this, value| {
                    total = Some(match total.take() {
                        Some(total) => this.apply_to_values(*function, [total, value], span)?,
                        None => value,
                    });
                    Ok(false)
                })?;
                total.map_or_else(|| undefined(span, format!("`{}` of nothing", function.name())), Ok)
            }
            Reducer::Mex => {
                let (mut seen, mut lease) = (FxHashSet::default(), self.meter.memory().empty_lease());
                self.each_value(fold, frame, |_, value| {
                    if !value.is_integer() {
                        return undefined(span, format!("`mex` needs integers and was given {}", value.abridged()));
                    }
                    seen.extend(value.small());
                    lease.cover(seen.len() as u64 / 1024 * (32 << 10))?;
                    Ok(false)
                })?;
                Ok(mex(&seen).into())
            }
            Reducer::Nth(index) => self.eval_nth(index, fold, frame, span),
            Reducer::Last | Reducer::Collect | Reducer::Unique => self.gather(fold, frame, span),
        }
    }

    fn eval_nth(&mut self, index: &Expr, fold: &Fold, frame: &mut [Value], span: Span) -> Step<Value> {
        let wanted = self.eval_number(index, frame)?;
        if !wanted.is_integer() || wanted < Number::ONE {
            return undefined(index.span, format!("`nth` counts from 1 and was given {}", wanted.abridged()));
        }
        let (mut count, mut last) = (0, Value::Truth(false));
        let found = self.each_value(fold, frame, |_, value| {
            (count, last) = (count + 1, value);
            Ok(wanted.small() == Some(count))
        })?;
        match found {
            true => Ok(last),
            false if wanted == Number::ONE => undefined(span, "`first` of nothing".into()),
            false => undefined(span, format!("`nth` was asked for value {} of only {count}", wanted.abridged())),
        }
    }
}
