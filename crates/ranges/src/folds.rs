//! Collections and comprehensions over an interval.
//!
//! An item may belong to a collection for only some `x`, as in `1..x`. It is then *unsure*, and the result must
//! enclose both cases: with the item and without.

use upto_lang::TupleShaped;
use upto_lang::{Clause, Collection, Fold, Reducer, Relation};
use upto_number::{Failure, Function, Number};

use crate::band::Field;
use crate::evaluate::{Evaluator, Step, Stop, or_undecided};
use crate::int::Int;
use crate::value::Abstract;

/// The most items of a range with a varying end, unless a search may end sooner.
const MOST_UNSURE_ITEMS: i64 = 4096;

/// Is given an item and whether it is there for every `x`. Returns `true` to end the loop.
type Visit<'v, 'p> = &'v mut dyn FnMut(&mut Evaluator<'p>, Abstract, bool, &mut [Abstract]) -> Step<bool>;

impl<'p> Evaluator<'p> {
    fn range_end(&mut self, end: &upto_lang::Expr, slots: &mut [Abstract]) -> Step<Abstract> {
        let end = self.eval(end, slots)?;
        or_undecided((self.band(&end)?.field == Field::Integer).then_some(end))
    }

    /// Visits each item that some `x` may have, and gives whether `visit` ended the loop. With `is_search` it is
    /// expected to, so a long or endless range is tried too.
    pub fn each_item(
        &mut self,
        collection: &Collection,
        is_search: bool,
        slots: &mut [Abstract],
        visit: Visit<'_, 'p>,
    ) -> Step<bool> {
        let items: Vec<Abstract> = match collection {
            Collection::Range(low, high) => {
                let low = self.range_end(low, slots)?;
                let high = high.as_ref().map(|high| self.range_end(high, slots)).transpose()?;
                return self.each_integer((&low, high.as_ref()), is_search, slots, visit);
            }
            Collection::If(condition, branches) => {
                let holds = or_undecided(self.eval(condition, slots)?.truth())?;
                return self.each_item(&branches[usize::from(!holds)], is_search, slots, visit);
            }
            Collection::Let(pattern, value, body) => {
                self.eval(value, slots)?.assign(pattern, slots);
                return self.each_item(body, is_search, slots, visit);
            }
            Collection::Set(items) => self.eval_all(items, slots)?,
            Collection::Listing(listing, args) => {
                let known = |arg: &Abstract| Some(arg.exact()?.number().clone());
                let args: Vec<Number> = or_undecided(self.eval_all(args, slots)?.iter().map(known).collect())?;
                match self.calculator.list(*listing, &args) {
                    Ok(items) => items.into_iter().map(Abstract::Known).collect(),
                    Err(Failure::Halted(halt)) => return Err(halt.into()),
                    Err(Failure::Undefined(_) | Failure::Inexact) => return Err(Stop::Undecided),
                }
            }
            Collection::Values(id) => self.program.data[id.0].terms.iter().cloned().map(Abstract::Known).collect(),
            Collection::Indices(id) => self.program.data[id.0].indices().map(|index| (&index).into()).collect(),
            Collection::Options(..) | Collection::Items(_) | Collection::Family(..) | Collection::Period(..) => {
                return Err(Stop::Undecided);
            }
        };
        for item in items {
            self.meter.spend(4)?;
            if visit(self, item, true, slots)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn each_integer(
        &mut self,
        (low, high): (&Abstract, Option<&Abstract>),
        is_search: bool,
        slots: &mut [Abstract],
        visit: Visit<'_, 'p>,
    ) -> Step<bool> {
        let mut next = self.band(low)?.values().first;
        let last = high.map(|high| self.band(high)).transpose()?.map(|high| high.values().last);
        let may_be_long = is_search || high.is_some_and(|high| high.exact().is_some());
        let is_long = |first: &Int, last: &Int| last - first > MOST_UNSURE_ITEMS.into();
        if is_long(&next, &self.band(low)?.values().last)
            || (!may_be_long && last.as_ref().is_none_or(|last| is_long(&next, last)))
        {
            return Err(Stop::Undecided);
        }
        while last.as_ref().is_none_or(|last| next <= *last) {
            self.meter.spend(10)?;
            let item = Abstract::from(next.clone());
            if let Some(is_sure) =
                self.lies_between(&item, low, high)?.map_or(Some(false), |inside| inside.then_some(true))
                && visit(self, item, is_sure, slots)?
            {
                return Ok(true);
            }
            next = next + 1;
        }
        Ok(false)
    }

    fn lies_between(&self, item: &Abstract, low: &Abstract, high: Option<&Abstract>) -> Step<Option<bool>> {
        let above = self.compare(Relation::AtLeast, item, low)?;
        let below = high.map_or(Ok(Some(true)), |high| self.compare(Relation::AtMost, item, high))?;
        Ok(if above == Some(false) || below == Some(false) { Some(false) } else { above.and(below) })
    }

    pub fn includes(&mut self, collection: &Collection, item: &Abstract, slots: &mut [Abstract]) -> Step<Option<bool>> {
        if let Collection::Range(low, high) = collection {
            let low = self.range_end(low, slots)?;
            let high = high.as_ref().map(|high| self.range_end(high, slots)).transpose()?;
            let inside = self.lies_between(item, &low, high.as_ref())?;
            return Ok(match item {
                Abstract::Known(number) if !number.is_integer() => Some(false),
                _ => inside.filter(|&inside| !inside || self.band(item).is_ok_and(|band| band.field == Field::Integer)),
            });
        }
        let mut absent = Some(false);
        let found = self.each_item(collection, false, slots, &mut |this, other, is_sure, _| {
            let equal = this.compare(Relation::Equal, item, &other)?;
            absent = absent.filter(|_| equal == Some(false));
            Ok(is_sure && equal == Some(true))
        })?;
        Ok(if found { Some(true) } else { absent })
    }

    /// Visits each value of the comprehension that some point may have.
    fn each_value(
        &mut self,
        fold: &Fold,
        clause: usize,
        is_sure: bool,
        slots: &mut [Abstract],
        visit: Visit<'_, 'p>,
    ) -> Step<bool> {
        match fold.clauses.get(clause) {
            None => {
                let value = self.eval(&fold.body, slots)?;
                visit(self, value, is_sure, slots)
            }
            Some(Clause::If(condition)) => match self.eval(condition, slots)?.truth() {
                Some(false) => Ok(false),
                holds => self.each_value(fold, clause + 1, is_sure && holds.is_some(), slots, visit),
            },
            Some(Clause::For(pattern, collection)) => {
                let is_search = matches!(fold.reducer, Reducer::Any | Reducer::Nth(_));
                self.each_item(collection, is_search, slots, &mut |this, item, is_there, slots| {
                    item.assign(pattern, slots);
                    this.each_value(fold, clause + 1, is_sure && is_there, slots, visit)
                })
            }
        }
    }

    pub fn fold(&mut self, fold: &Fold, slots: &mut [Abstract]) -> Step<Abstract> {
        match &fold.reducer {
            Reducer::Any | Reducer::All => {
                let wanted = fold.reducer == Reducer::Any;
                let mut otherwise = Some(!wanted);
                let found = self.each_value(fold, 0, true, slots, &mut |_, value, is_sure, _| {
                    otherwise = otherwise.filter(|_| value.truth() == Some(!wanted));
                    Ok(is_sure && value.truth() == Some(wanted))
                })?;
                Ok(Abstract::Truth(if found { Some(wanted) } else { otherwise }))
            }
            Reducer::Count => self.combine(Function::Add, fold, slots),
            Reducer::Combine(function) => self.combine(*function, fold, slots),
            Reducer::Last | Reducer::Collect | Reducer::Unique => Err(Stop::Undecided),
            Reducer::Nth(index) => {
                let wanted = self.eval(index, slots)?.exact().and_then(|index| index.small());
                let (mut left, mut last) = (or_undecided(wanted.filter(|&wanted| wanted >= 1))?, None);
                self.each_value(fold, 0, true, slots, &mut |_, value, is_sure, _| {
                    left -= or_undecided(is_sure.then_some(1))?;
                    last = (left == 0).then_some(value);
                    Ok(left == 0)
                })?;
                or_undecided(last)
            }
            Reducer::Mex => Err(Stop::Undecided),
        }
    }

    fn combine(&mut self, function: Function, fold: &Fold, slots: &mut [Abstract]) -> Step<Abstract> {
        let mut total = Reducer::identity(function).map(Abstract::from);
        self.each_value(fold, 0, true, slots, &mut |this, value, is_sure, _| {
            let term = match value {
                Abstract::Truth(Some(holds)) => i64::from(holds).into(),
                Abstract::Truth(None) => this.either(&0.into(), &1.into())?,
                number => number,
            };
            total = Some(match total.take() {
                Some(before) => {
                    let after = this.apply(function, &[before.clone(), term])?;
                    if is_sure { after } else { this.either(&before, &after)? }
                }
                None => or_undecided(is_sure.then_some(term))?,
            });
            Ok(false)
        })?;
        or_undecided(total)
    }
}
