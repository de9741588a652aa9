//! Collections and comprehensions, as quantifiers.
//!
//! A variable over a range gets a new track, which is then quantified away. A set or a short constant range is written
//! out. Every term must be defined, even one that evaluation would skip because it comes after a witness.

use upto_lang::TupleShaped;
use upto_lang::{Clause, Collection, Expr, Fold, Reducer, Relation};
use upto_number::{Function, Number};
use upto_solver::automata::{Automaton, Sign, Track};

use super::Step;
use super::arithmetic::integer;
use super::cases::{Case, Given};
use super::linear::Linear;
use super::translate::{Symbol, Translator};

/// A quantifier over a range with constant ends is written out if it has at most this many items.
const SHORT: i64 = 6;
/// The most items of a range in a sum or the like, which must always be written out.
const LONGEST_SUM: i64 = 64;

type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Translator<'a>, &mut [Symbol]) -> Step<Automaton>;
type Test<'l, 'a> = &'l mut dyn FnMut(&mut Translator<'a>, Symbol, &mut [Symbol]) -> Step<Automaton>;

/// A variable that runs through a range.
pub struct Ranging {
    pub track: Track,
    pub value: Symbol,
    pub inside: Automaton,
}

impl<'a> Translator<'a> {
    pub fn range_end(&mut self, end: &Expr, frame: &mut [Symbol]) -> Step<Symbol> {
        let end = self.eval(end, frame)?;
        self.whole(&end)
    }

    fn lies_between(&mut self, value: &Symbol, low: &Symbol, high: Option<&Symbol>) -> Step<Automaton> {
        let mut bounds = vec![self.compare(Relation::AtLeast, value, low)?];
        bounds.extend(high.map(|high| self.compare(Relation::AtMost, value, high)).transpose()?);
        self.all(bounds)
    }

    /// A new variable from `low` to `high`. Tracks hold natural numbers, so its value is the track itself, or `low`
    /// plus the track if `low` may be negative.
    pub fn ranging(&mut self, low: &Symbol, high: Option<&Symbol>) -> Step<Ranging> {
        let track = self.new_track();
        let mut value = Symbol::from(Linear::from(track));
        let is_natural = self.compare(Relation::AtLeast, low, &integer(0))?;
        if !self.always(&is_natural)? {
            value = self.apply(Function::Add, &[low.clone(), value])?;
        }
        let has_track = self.relation(&track.into(), Sign::NotNegative)?;
        let inside = self.lies_between(&value, low, high)?;
        Ok(Ranging { track, inside: self.logic.and(&inside, &has_track)?, value })
    }

    /// The items of a collection that has the same few at every point.
    fn listed(&mut self, collection: &Collection, longest: i64, frame: &mut [Symbol]) -> Step<Option<Vec<Symbol>>> {
        Ok(match collection {
            Collection::Set(items) => Some(self.eval_all(items, frame)?),
            Collection::Values(id) => Some(self.program.data[id.0].terms.iter().cloned().map(Symbol::Known).collect()),
            Collection::Range(low, Some(high)) => {
                let [low, high] =
                    [self.range_end(low, frame)?, self.range_end(high, frame)?].map(|end| end.exact()?.small());
                let ends = low.zip(high).filter(|(low, high)| high.saturating_sub(*low) < longest);
                ends.map(|(low, high)| (low..=high).map(integer).collect())
            }
            _ => None,
        })
    }

    /// Where some item passes the test. A search through an endless range must find one.
    pub fn some_item(&mut self, collection: &Collection, frame: &mut [Symbol], test: Test<'_, 'a>) -> Step<Automaton> {
        if let Some(items) = self.listed(collection, SHORT, frame)? {
            return items.into_iter().try_fold(self.logic.constant(false), |some, item| {
                let passes = test(self, item, frame)?;
                Ok(self.logic.or(&some, &passes)?)
            });
        }
        match collection {
            Collection::Range(low, high) => {
                let low = self.range_end(low, frame)?;
                let high = high.as_ref().map(|high| self.range_end(high, frame)).transpose()?;
                let Ranging { track, value, inside } = self.ranging(&low, high.as_ref())?;
                let passes = self.under(&inside, |this| test(this, value, frame))?;
                let some = self.logic.exists(track, &self.logic.and(&inside, &passes)?)?;
                high.map_or_else(|| self.require(&some), |_| Ok(())).map(|()| some)
            }
            Collection::Let(pattern, value, body) => {
                self.eval(value, frame)?.assign(pattern, frame);
                self.some_item(body, frame, test)
            }
            Collection::If(condition, branches) => {
                let condition = self.truth(condition, frame)?;
                let arm = |this: &mut Self, holds: bool| {
                    this.some_item(&branches[usize::from(!holds)], frame, test).map(Symbol::Truth)
                };
                let Symbol::Truth(some) = self.branch(&condition, arm)? else { unreachable!("both arms are truths") };
                Ok(some)
            }
            _ => self.outside("runs through a collection that is neither a range nor a set"),
        }
    }

    /// The points at which some choice of the `for` variables passes every `if` clause and then `leaf`.
    pub fn some_way(&mut self, clauses: &[Clause], frame: &mut [Symbol], leaf: Leaf<'_, 'a>) -> Step<Automaton> {
        match clauses {
            [] => leaf(self, frame),
            [Clause::If(condition), rest @ ..] => {
                let condition = self.truth(condition, frame)?;
                let some = self.under(&condition, |this| this.some_way(rest, frame, leaf))?;
                Ok(self.logic.and(&condition, &some)?)
            }
            [Clause::For(pattern, collection), rest @ ..] => {
                self.some_item(collection, frame, &mut |this, item, frame| {
                    item.assign(pattern, frame);
                    this.some_way(rest, frame, leaf)
                })
            }
        }
    }

    pub fn includes(&mut self, collection: &Collection, item: &Symbol, frame: &mut [Symbol]) -> Step<Automaton> {
        let Collection::Range(low, high) = collection else {
            return self
                .some_item(collection, frame, &mut |this, other, _| this.compare(Relation::Equal, item, &other));
        };
        let low = self.range_end(low, frame)?;
        let high = high.as_ref().map(|high| self.range_end(high, frame)).transpose()?;
        let floor = self.apply(Function::Floor, std::slice::from_ref(item))?;
        let parts = vec![self.lies_between(item, &low, high.as_ref())?, self.compare(Relation::Equal, item, &floor)?];
        self.all(parts)
    }

    pub fn fold(&mut self, fold: &Fold, frame: &mut [Symbol]) -> Step<Symbol> {
        match &fold.reducer {
            Reducer::Any => {
                self.some_way(&fold.clauses, frame, &mut |this, frame| this.truth(&fold.body, frame)).map(Symbol::Truth)
            }
            Reducer::All => {
                let fails = self.some_way(&fold.clauses, frame, &mut |this, frame| {
                    let holds = this.truth(&fold.body, frame)?;
                    Ok(this.logic.not(&holds)?)
                })?;
                Ok(Symbol::Truth(self.logic.not(&fails)?))
            }
            Reducer::Nth(index) if index.as_small() == Some(1) => self.first(fold, frame),
            Reducer::Count => self.combine(Function::Add, fold, frame),
            Reducer::Combine(function) => self.combine(*function, fold, frame),
            _ => self.outside("is a comprehension that the method does not take"),
        }
    }

    /// The first term of a comprehension: its body at the least item that passes the conditions, which must exist.
    fn first(&mut self, fold: &Fold, frame: &mut [Symbol]) -> Step<Symbol> {
        let is_condition = |clause: &Clause| matches!(clause, Clause::If(_));
        let (Some((Clause::For(pattern, Collection::Range(low, high)), rest)), true) =
            (fold.clauses.split_first(), fold.clauses.iter().skip(1).all(is_condition))
        else {
            return self.outside("searches something other than one range");
        };
        let low = self.range_end(low, frame)?;
        let high = high.as_ref().map(|high| self.range_end(high, frame)).transpose()?;
        let Ranging { track, value, inside } = self.ranging(&low, high.as_ref())?;
        let offset = self.apply(Function::Subtract, &[value.clone(), Linear::from(track).into()])?;
        value.assign(pattern, frame);
        let passes =
            self.under(&inside, |this| this.some_way(rest, frame, &mut |this, _| Ok(this.logic.constant(true))))?;
        let witnesses = self.logic.and(&inside, &passes)?;
        self.require(&self.logic.exists(track, &witnesses)?)?;

        let least = self.new_track();
        let moved: Vec<_> = witnesses.tracks().iter().map(|&own| if own == track { least } else { own }).collect();
        let is_below = self.relation(&(&Linear::from(least) - &track.into()).plus(-1), Sign::NotNegative)?;
        let is_beaten = self.logic.exists(track, &self.logic.and(&witnesses, &is_below)?)?;
        let is_least = self.logic.and_not(&self.logic.renamed(&witnesses, &moved)?, &is_beaten)?;
        let found = Case { given: Given::default().defining(least, is_least), value: Linear::from(least).into() };
        self.apply(Function::Add, &[offset, Symbol::Cases(vec![found])])?.assign(pattern, frame);
        self.eval(&fold.body, frame)
    }

    fn combine(&mut self, function: Function, fold: &Fold, frame: &mut [Symbol]) -> Step<Symbol> {
        let [Clause::For(pattern, collection)] = &fold.clauses[..] else {
            return self.outside("has more than a single `for`");
        };
        let Some(items) = self.listed(collection, LONGEST_SUM, frame)? else {
            return self.outside("has many terms, or a varying number of them");
        };
        let mut total = Reducer::identity(function).map(|identity| Symbol::Known(Number::from(identity)));
        for item in items {
            item.assign(pattern, frame);
            let term = match self.eval(&fold.body, frame)? {
                Symbol::Truth(truth) => self.zero_or_one(&truth)?,
                number => number,
            };
            total = Some(total.map_or(Ok(term.clone()), |total| self.apply(function, &[total, term]))?);
        }
        total.map_or_else(|| self.unreached(&upto_lang::Type::Number), Ok)
    }
}
