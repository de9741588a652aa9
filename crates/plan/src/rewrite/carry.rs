//! Turns a running total, and the `nth` of an endless search, into a recurrence.
//!
//! A sum over `lo..n` is the sum over `lo..n - 1` and one more term, and the search for the `i`th match can resume
//! after the one before. With the recurrence's values stored, each new point costs one step. Terms are evaluated in the
//! original order, and an upper end or index that the recurrence does not cover is left to the original reducer.

use std::collections::BTreeSet;

use upto_lang::{Callee, Clause, Expr, Kind, Pattern, Reducer, Relation, Slot, Type, Value};
use upto_number::Function;

use super::shapes::{OverRange, all_of, cannot_fail, is_from, least, plus};
use super::{ITSELF, Owner, Rewriter};

impl Rewriter<'_, '_> {
    /// Whether the upper end varies while the terms stay the same, so that stored totals would be used again.
    fn is_shared(&self, over: &OverRange, high: &Expr, parameters: &BTreeSet<Slot>) -> bool {
        let moving = &high.free_slots() - parameters;
        let own = match self.owner {
            _ if parameters.is_empty() => return !moving.is_empty(),
            Owner::Claim { variables } => variables,
            // A recursive definition already has a table over its arguments, so one of totals is no larger.
            Owner::Definition(id) => {
                let recurs =
                    |expr: &Expr| matches!(expr.kind, Kind::Call(callee, _) if callee == Callee::Definition(id));
                if over.body.contains(&recurs) && cannot_fail(high) { self.written[id.0].arity } else { 0 }
            }
        };
        parameters.iter().all(|&slot| slot < own) && moving.iter().any(|&slot| slot < own)
    }

    /// `total(k) = total(k - 1) + term(k)`, and likewise for the other ways to combine.
    pub(super) fn carry_total(&mut self, over: &OverRange) -> Option<Expr> {
        let (function, term) = match over.reducer {
            Reducer::Combine(function) => (*function, over.body.clone()),
            Reducer::Count => (Function::Add, Expr::branch(over.body.clone(), Expr::constant(1), Expr::constant(0))),
            _ => return None,
        };
        let (high, parameters) = (over.high?, &over.outer_slots() | &over.low.free_slots());
        if !cannot_fail(over.low) || !self.is_shared(over, high, &parameters) {
            return None;
        }
        let (here, identity, conditions) = (Expr::local(over.variable), Reducer::identity(function), over.conditions());
        let arguments =
            |last: Expr| [last].into_iter().chain(parameters.iter().copied().map(Expr::local)).collect::<Vec<_>>();
        let before = Expr::call(ITSELF, arguments(plus(here.clone(), -1)));
        let combined = |before, term| Expr { span: over.span, ..Expr::apply(function, [before, term]) };
        let step = match &conditions {
            Some(conditions) if conditions.is_empty() => combined(before, term.clone()),
            Some(conditions) => {
                let kept = self.new_slot(Type::Number);
                let taken = combined(Expr::local(kept), term.clone());
                Expr::bind(
                    Pattern::Bind(kept),
                    before,
                    Expr::branch(all_of(conditions.clone()), taken, Expr::local(kept)),
                )
            }
            None => {
                // A sum of square roots is exact only while they are related, which regrouping could change.
                identity.filter(|_| !self.has_roots)?;
                let inner = Expr::fold(over.reducer.clone(), over.rest.to_vec(), over.body.clone());
                combined(before, Expr { span: over.span, ..inner })
            }
        };
        // `min` and `max` start at their first term.
        let skips_terms = identity.is_none() && !over.rest.is_empty();
        let low = if skips_terms { self.first_admitted(over, conditions?)? } else { over.low.clone() };
        let body = match identity {
            Some(identity) => {
                Expr::branch(Expr::compare(Relation::Less, here, low.clone()), Expr::constant(identity), step)
            }
            None => Expr::branch(Expr::compare(Relation::AtMost, here, low.clone()), term, step),
        };
        let slots: Vec<Slot> = [over.variable].into_iter().chain(parameters.iter().copied()).collect();
        let total = Callee::Definition(self.define(over.span, &slots, Type::Number, body));
        Some(self.with_value(high, |_, high| {
            // Otherwise there is no term, or the end is not an integer: the reducer gives its own result or error.
            let filler = Expr::constant(if *over.reducer == Reducer::Count { false.into() } else { Value::from(0) });
            let (rest, body) = if skips_terms { (over.rest, over.body.clone()) } else { (&[][..], filler) };
            let otherwise = over.with(over.low.clone(), Some(high.clone()), rest, body);
            Expr::branch(is_from(high.clone(), low), Expr::call(total, arguments(high)), otherwise)
        }))
    }

    /// The first value of the variable that meets the conditions, if that is quick to find.
    fn first_admitted(&mut self, over: &OverRange, conditions: Vec<Expr>) -> Option<Expr> {
        let search = least(over.variable, over.low.clone(), conditions);
        let is_added =
            |expr: &Expr| matches!(expr.kind, Kind::Call(Callee::Definition(id), _) if id.0 >= self.written.len());
        if !search.free_slots().is_empty() || search.contains(&is_added) {
            return None;
        }
        self.folder.value_of(&search, self.frame.len()).map(Expr::constant)
    }

    /// Rewrites `nth` by the recurrence: `place(i)` is the first value after `place(i - 1)` that meets the conditions.
    pub(super) fn carry_nth(&mut self, over: &OverRange) -> Option<Expr> {
        let Reducer::Nth(index) = over.reducer else { return None };
        if over.high.is_some() || index.free_slots().is_empty() || !over.outer_slots().is_empty() {
            return None;
        }
        let (start, conditions) = (over.start()?, over.conditions()?);
        let (count, unused) = (self.new_slot(Type::Number), self.new_slot(self.type_of(over.body)));
        let after = plus(Expr::call(ITSELF, [plus(Expr::local(count), -1)]), 1);
        // The values that are passed over must still be defined.
        let is_defined = Expr::bind(Pattern::Bind(unused), over.body.clone(), Expr::constant(true));
        let next = least(over.variable, after, conditions.into_iter().chain([is_defined]));
        let is_before = Expr::compare(Relation::Less, Expr::local(count), Expr::constant(1));
        let place =
            self.define(over.span, &[count], Type::Number, Expr::branch(is_before, Expr::constant(start - 1), next));
        Some(self.with_value(index, |_, wanted| {
            let found = Expr::call(Callee::Definition(place), [wanted.clone()]);
            let refusal = Reducer::Nth(Expr { span: index.span, ..wanted.clone() });
            let refusal = Expr::fold(refusal, vec![Clause::If(Expr::constant(false))], Expr::constant(0));
            let place = Expr::branch(is_from(wanted, Expr::constant(1)), found, refusal);
            Expr::bind(Pattern::Bind(over.variable), place, over.body.clone())
        }))
    }
}
