//! Membership and comprehensions on unknown numbers. Short collections are written out item by item.
//!
//! That `any` and `all` stop at the first decisive term is ignored, which can only overstate where they fail.

use upto_lang::TupleShaped;
use upto_lang::{Clause, Collection, Expr, Fold, Reducer, Relation, Value};
use upto_number::{Function, IBig};

use super::{Evaluator, Symbol};
use crate::formula::{Formula, Linear};

const LONGEST_RANGE_IN_A_FOLD: usize = 64;

/// The members of a collection that may depend on the unknowns.
pub enum Items {
    /// These items, in order.
    Listed(Vec<Symbol>),
    /// The integers from the first end to the second, inclusive. Without a second the range is endless.
    Range(Linear, Option<Linear>),
}

impl Items {
    /// Lists a range if it is known to have at most `limit` items.
    pub fn unrolled(self, limit: usize) -> Self {
        let Self::Range(low, Some(high)) = &self else { return self };
        let length = (high - low).plus(1).as_constant().map(|length| length.clone().max(IBig::ZERO));
        match length.and_then(|length| usize::try_from(length).ok()).filter(|&length| length <= limit) {
            Some(length) => Self::Listed((0..length as i64).map(|offset| low.plus(offset).into()).collect()),
            None => self,
        }
    }
}

impl Evaluator<'_> {
    /// The members of `collection`. Where they cannot be described, records a failure and gives an empty list.
    pub fn items(&mut self, collection: &Collection, frame: &mut [Symbol]) -> Items {
        self.known_items(collection, frame).unwrap_or_else(|| {
            self.give_up();
            Items::Listed(Vec::new())
        })
    }

    fn known_items(&mut self, collection: &Collection, frame: &mut [Symbol]) -> Option<Items> {
        match collection {
            Collection::Range(low, high) => {
                let mut end = |expr| {
                    let symbol = self.evaluate(expr, frame);
                    self.integer(&symbol)
                };
                Some(Items::Range(end(low), high.as_ref().map(end)))
            }
            Collection::Set(items) => Some(Items::Listed(self.evaluate_all(items, frame))),
            Collection::Values(id) => {
                let terms = self.program.data[id.0].terms.iter().map(|term| (&Value::from(term.clone())).into());
                (terms.len() <= 1000).then(|| Items::Listed(terms.collect()))
            }
            Collection::If(condition, branches) => {
                let truth = self.truth(condition, frame).as_constant()?;
                self.known_items(&branches[usize::from(!truth)], frame)
            }
            Collection::Let(pattern, value, body) => {
                self.evaluate(value, frame).assign(pattern, frame);
                self.known_items(body, frame)
            }
            Collection::Listing(..) | Collection::Indices(_) | Collection::Options(..) => None,
            Collection::Items(_) | Collection::Family(..) | Collection::Period(..) => None,
        }
    }

    pub(super) fn membership(&mut self, item: &Expr, collection: &Collection, frame: &mut [Symbol]) -> Symbol {
        let (item, logic) = (self.evaluate(item, frame), self.logic);
        Symbol::Truth(match self.items(collection, frame) {
            Items::Listed(items) => logic.any(items.iter().map(|other| self.compare(Relation::Equal, &item, other))),
            Items::Range(low, high) => {
                let item = self.integer(&item);
                logic.and(logic.at_most(&low, &item), high.map_or(Formula::TRUE, |high| logic.at_most(&item, &high)))
            }
        })
    }

    /// Collects each term of a comprehension, with the condition under which it is included.
    fn terms(
        &mut self,
        fold: &Fold,
        next_clause: usize,
        guard: Formula,
        frame: &mut [Symbol],
        terms: &mut Vec<(Formula, Symbol)>,
    ) {
        match fold.clauses.get(next_clause) {
            _ if guard == Formula::FALSE => {}
            None => terms.push((guard, self.evaluate(&fold.body, frame))),
            Some(Clause::If(condition)) => {
                let condition = self.truth(condition, frame);
                let guard = self.logic.and(guard, condition);
                self.within(condition, |this| this.terms(fold, next_clause + 1, guard, frame, terms));
            }
            Some(Clause::For(pattern, collection)) => {
                match self.items(collection, frame).unrolled(LONGEST_RANGE_IN_A_FOLD) {
                    Items::Listed(items) if self.nodes < super::MAX_NODES => {
                        for item in items {
                            item.assign(pattern, frame);
                            self.terms(fold, next_clause + 1, guard, frame, terms);
                        }
                    }
                    _ => drop(self.give_up()),
                }
            }
        }
    }

    pub(super) fn fold(&mut self, fold: &Fold, frame: &mut [Symbol]) -> Symbol {
        let (mut terms, logic) = (Vec::new(), self.logic);
        self.terms(fold, 0, Formula::TRUE, frame, &mut terms);
        let truths = terms.iter().map(|(guard, term)| match term {
            Symbol::Truth(truth) => (*guard, *truth),
            _ => (Formula::FALSE, Formula::FALSE),
        });
        let zero = Linear::default();
        match fold.reducer {
            Reducer::Any => Symbol::Truth(logic.any(truths.map(|(guard, truth)| logic.and(guard, truth)))),
            Reducer::All => Symbol::Truth(logic.all(truths.map(|(guard, truth)| logic.or(!guard, truth)))),
            Reducer::Count => {
                let ones = truths.map(|(guard, truth)| logic.choice(logic.and(guard, truth), &zero.plus(1), &zero));
                ones.fold(Linear::default(), |count, one| &count + &one).into()
            }
            Reducer::Combine(function) => self.combine(function, terms),
            Reducer::Mex | Reducer::Nth(_) | Reducer::Last | Reducer::Collect | Reducer::Unique => self.give_up(),
        }
    }

    fn combine(&mut self, function: Function, terms: Vec<(Formula, Symbol)>) -> Symbol {
        let mut terms = terms.into_iter();
        let start = match Reducer::identity(function) {
            Some(identity) => Some(Linear::constant(identity).into()),
            None => terms.next().filter(|(guard, _)| *guard == Formula::TRUE).map(|(_, first)| first),
        };
        let Some(start) = start else { return self.give_up() };
        terms.fold(start, |so_far, (guard, term)| {
            let combined = self.within(guard, |this| this.apply(function, &[so_far.clone(), term]));
            self.choose(guard, combined, so_far)
        })
    }
}
