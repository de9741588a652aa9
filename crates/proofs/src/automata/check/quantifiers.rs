//! Collections and comprehensions, as quantifiers.
//!
//! A variable over a range gets a new track, which is then quantified away. A set or a short constant range is written
//! out. Every term must be defined, even one that evaluation would skip because it comes after a witness.

use upto_lang::{Clause, Collection, Expr, Relation, TupleShaped};
use upto_number::Function;
use upto_solver::automata::Automaton;

use super::Step;
use super::arithmetic::integer;
use super::translate::{Symbol, Translator};

/// A quantifier over a range with constant ends is written out if it has at most this many items.
const SHORT: i64 = 6;

type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Translator<'a>, &mut [Symbol]) -> Step<Automaton>;
type Test<'l, 'a> = &'l mut dyn FnMut(&mut Translator<'a>, Symbol, &mut [Symbol]) -> Step<Automaton>;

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

    /// The items of a collection that has the same few at every point.
    pub fn listed(&mut self, collection: &Collection, longest: i64, frame: &mut [Symbol]) -> Step<Option<Vec<Symbol>>> {
        Ok(match collection {
            Collection::Set(items) => Some(self.eval_all(items, frame)?),
            Collection::Values(id) => Some(self.program.data[id.0].terms.iter().cloned().map(Symbol::Known).collect()),
            Collection::Range(low, Some(high)) => {
                let [low, high] =
                    [self.range_end(low, frame)?, self.range_end(high, frame)?].map(|end| end.exact()?.small());
                let ends = low.zip(high).filter(|(low, high)| high.saturating_sub(*low) < longest);
                ends.map(|(low, high)| (low..=high).map(integer).collect())
            }
            Collection::Listing(listing, args) => {
                let number = |arg: &Symbol| Some(arg.exact()?.number().clone());
                let numbers: Option<Vec<_>> = self.eval_all(args, frame)?.iter().map(number).collect();
                let items = numbers.and_then(|numbers| self.calculator.list(*listing, &numbers).ok());
                items.map(|items| items.into_iter().map(Symbol::Known).collect())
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
                let (variable, witnesses) =
                    self.witnesses((&low, high.as_ref()), &mut |this, value| test(this, value, frame))?;
                let some = self.logic.exists(variable.track, &witnesses)?;
                high.map_or_else(|| self.require(&some), |_| Ok(())).map(|()| some)
            }
            Collection::Listing(listing, args) => {
                let args = self.eval_all(args, frame)?;
                let digits = self.digits(*listing, &args)?;
                (0..digits.radix).try_fold(self.logic.constant(false), |some, digit| {
                    let weights: Vec<_> = (0..digits.radix).map(|own| u32::from(own == digit)).collect();
                    let count = self.digit_sum(&digits, &weights)?;
                    let occurs = self.compare(Relation::Greater, &count, &integer(0))?;
                    let passes = self.under(&occurs, |this| test(this, integer(digit.into()), frame))?;
                    Ok(self.logic.or(&some, &self.logic.and(&occurs, &passes)?)?)
                })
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
}
