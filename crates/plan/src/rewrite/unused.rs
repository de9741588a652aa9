//! Speeds up "the least number not yet used", as in a `mex` over earlier terms or a greedy sequence.
//!
//! The set of used numbers only grows as terms are added, so the least unused one never decreases, and each search
//! can start where the last one ended.

use upto_lang::{Callee, Clause, Collection, Expr, Kind, Pattern, Reducer, Relation, Span, Type};

use super::index::Lookup;
use super::shapes::{OverRange, cannot_fail, is_from, least, negated, plus};
use super::{ITSELF, Rewriter};

impl Rewriter<'_, '_> {
    /// A call of `unused(last)`: the least integer from `low` on that `search` does not find up to `last`.
    fn least_unused(&mut self, span: Span, (search, start): (Callee, i64), low: i64, last: Expr) -> Expr {
        let [place, candidate] = [(); 2].map(|()| self.new_slot(Type::Number));
        let is_unused = Expr::call(search, [Expr::local(candidate), Expr::local(place)]).negation();
        let step = least(candidate, Expr::call(ITSELF, [plus(Expr::local(place), -1)]), [is_unused]);
        let is_before = Expr::compare(Relation::Less, Expr::local(place), Expr::constant(start));
        let unused = self.define(span, &[place], Type::Number, Expr::branch(is_before, Expr::constant(low), step));
        Expr::call(Callee::Definition(unused), [last])
    }

    /// Rewrites `mex(term(k) for k in lo..n)` as the least number that an index of the terms lacks up to `n`.
    pub(super) fn carry_mex(&mut self, over: &OverRange) -> Option<Expr> {
        let (high, start, conditions) = (over.high?, over.start()?, over.conditions()?);
        if *over.reducer != Reducer::Mex || !over.outer_slots().is_empty() || high.free_slots().is_empty() {
            return None;
        }
        let item = self.new_slot(Type::Number);
        let key = self.with_value(over.body, |_, term| {
            // A negative integer is keyed as -1 and so ignored. The `mex` of the term alone keeps a fraction's error.
            let alone = vec![Clause::For(Pattern::Bind(item), Collection::Set(vec![term.clone()]))];
            let checked = Expr { span: over.span, ..Expr::fold(Reducer::Mex, alone, Expr::local(item)) };
            Expr::branch(is_from(term.clone(), Expr::constant(0)), term, plus(checked, -1))
        });
        let lookup = Lookup { conditions, key, relation: Relation::Equal, target: Expr::constant(0) };
        let search = self.define_search(over, start, &lookup);
        Some(self.with_value(high, |this, high| {
            let otherwise = over.with(over.low.clone(), Some(high.clone()), &[], Expr::constant(0));
            let carried = this.least_unused(over.span, (search, start), 0, high.clone());
            Expr::branch(is_from(high, over.low.clone()), carried, otherwise)
        }))
    }

    /// Starts `first(k for k in 1.. if ... not used(k, n) ...)` at the least unused number.
    pub(super) fn skip_used(&mut self, over: &OverRange) -> Option<Expr> {
        let (low, mut conditions) = (over.start().filter(|_| over.is_endless_first())?, over.conditions()?);
        let (at, search, last) = conditions.iter().enumerate().find_map(|(at, condition)| {
            let Kind::Call(callee @ Callee::Definition(id), args) = &negated(condition)?.kind else { return None };
            let (index, [target, last]) = (self.indexes.get(id)?, &args[..]) else { return None };
            let fits = index.relation == Relation::Equal && *target == Expr::local(over.variable);
            (fits && cannot_fail(last) && !last.uses(over.variable)).then(|| (at, (*callee, index.start), last.clone()))
        })?;
        // The conditions before it are no longer tested on used numbers, so they must not be able to fail.
        let mut shared = Vec::new();
        if let Some(first) = conditions[..at].first() {
            always_called(first, over.variable, &mut shared);
        }
        let slots: Vec<_> = shared.iter().map(|call| self.new_slot(self.type_of(call))).collect();
        for condition in &mut conditions[..at] {
            condition.rewrite(&mut |expr| {
                if let Some(at) = shared.iter().position(|call| call == expr) {
                    expr.kind = Kind::Local(slots[at]);
                }
            });
        }
        let guard = self.when_defined(&conditions[..at], over.variable, low)?;
        conditions[..=at].rotate_right(1);
        let clauses: Vec<_> = conditions.into_iter().map(Clause::If).collect();
        let guard = guard.and(is_from(last.clone(), Expr::constant(search.1)));
        let quick = over.with(self.least_unused(over.span, search, low, last), None, &clauses, over.body.clone());
        let chosen = Expr::branch(guard, quick, over.with(over.low.clone(), None, over.rest, over.body.clone()));
        Some(
            slots
                .into_iter()
                .zip(shared)
                .rfold(chosen, |body, (slot, call)| Expr::bind(Pattern::Bind(slot), call, body)),
        )
    }
}

/// The calls that evaluating `expr` makes for certain, and that do not depend on `variable`.
fn always_called(expr: &Expr, variable: upto_lang::Slot, calls: &mut Vec<Expr>) {
    match &expr.kind {
        Kind::Call(..) if !expr.uses(variable) => calls.push(expr.clone()),
        Kind::Call(..) | Kind::Apply(..) | Kind::Compare(..) => {
            expr.children().into_iter().for_each(|child| always_called(child, variable, calls));
        }
        Kind::If(parts) => always_called(&parts[0], variable, calls),
        _ => {}
    }
}
