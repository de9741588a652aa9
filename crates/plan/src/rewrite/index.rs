//! Turns a search through the terms of a sequence into a call that an index of those terms can answer.
//!
//! In `any(a(k) == t for k in 1..n)`, `k` is the *place*, `a(k)` its *key* and `t` the *target*. The keys depend on the
//! place alone, so one record of where each first occurs serves every target and every `n`.

use upto_lang::{Callee, Clause, DefId, Expr, Kind, Pattern, Reducer, Relation, Type};
use upto_number::Range;

use super::Rewriter;
use super::shapes::{OverRange, all_of, cannot_fail, conjuncts, conjuncts_of_negation, is_from, least, range};

/// A definition `(target)` that gives the first place whose key stands in `relation` to the target, or
/// `(target, last)` that says whether there is one up to `last`. Its body says the same, literally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    /// The least place that is searched.
    pub start: i64,
    /// The definition that maps a place to a pair: whether it meets the search's conditions, and its key.
    pub key: DefId,
    /// How a key must compare with the target. Never `Unequal`.
    pub relation: Relation,
}

/// Conditions on the place alone, and last a comparison of its key with a target from outside.
pub(super) struct Lookup {
    pub conditions: Vec<Expr>,
    pub key: Expr,
    pub relation: Relation,
    pub target: Expr,
}

impl Rewriter<'_, '_> {
    pub(super) fn as_lookup(&self, over: &OverRange, mut conditions: Vec<Expr>) -> Option<Lookup> {
        let is_inner = |expr: &Expr| expr.free_slots().iter().all(|&slot| slot == over.variable);
        let Some(last) = conditions.pop_if(|last| !is_inner(last)) else {
            let (relation, zero) = (Relation::Equal, Expr::constant(0));
            let lookup = Lookup { conditions, key: zero.clone(), relation, target: zero };
            return lookup.conditions.iter().all(is_inner).then_some(lookup);
        };
        let Kind::Compare(relation, sides) = last.kind else { return None };
        let [left, right] = *sides;
        let (key, relation, target) =
            if is_inner(&left) { (left, relation, right) } else { (right, relation.mirrored(), left) };
        // The target is evaluated first, so the original must be sure to evaluate it.
        let fits = conditions.iter().chain([&key]).all(is_inner)
            && !target.uses(over.variable)
            && (conditions.is_empty() || cannot_fail(&target))
            && relation != Relation::Unequal
            && self.type_of(&key) == Type::Number
            // An index holds no reals.
            && !self.is_plainly_real(&key);
        fits.then_some(Lookup { conditions, key, relation, target })
    }

    fn is_plainly_real(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Real(..) => true,
            Kind::Apply(function, args) if function.facts().range == Range::Any => {
                args.iter().any(|arg| self.is_plainly_real(arg))
            }
            _ => self.folder.reals.contains_key(expr),
        }
    }

    /// Adds the definition that an [`Index`] describes.
    pub(super) fn define_search(&mut self, over: &OverRange, start: i64, lookup: &Lookup) -> Callee {
        let pair = |counts: bool, key: &Expr| Expr::from(Kind::Tuple(vec![Expr::constant(counts), key.clone()]));
        let mut keyed = pair(true, &lookup.key);
        if !lookup.conditions.is_empty() {
            keyed = Expr::branch(all_of(lookup.conditions.clone()), keyed, pair(false, &Expr::constant(0)));
        }
        let key = self.define(over.span, &[over.variable], Type::Tuple(vec![Type::Truth, Type::Number]), keyed);
        let ([target, last, value], counts) =
            ([(); 3].map(|()| self.new_slot(Type::Number)), self.new_slot(Type::Truth));
        let matches = Expr::bind(
            Pattern::Tuple(vec![Pattern::Bind(counts), Pattern::Bind(value)]),
            Expr::call(Callee::Definition(key), [Expr::local(over.variable)]),
            Expr::local(counts).and(Expr::compare(lookup.relation, Expr::local(value), Expr::local(target))),
        );
        let id = match over.high {
            None => {
                self.define(over.span, &[target], Type::Number, least(over.variable, Expr::constant(start), [matches]))
            }
            Some(high) => {
                let places =
                    range(over.variable, Expr::constant(start), Some(Expr { span: high.span, ..Expr::local(last) }));
                self.define(over.span, &[target, last], Type::Truth, Expr::fold(Reducer::Any, vec![places], matches))
            }
        };
        self.indexes.insert(id, Index { start, key, relation: lookup.relation });
        Callee::Definition(id)
    }

    pub(super) fn look_up(&mut self, over: &OverRange) -> Option<Expr> {
        let (start, mut conditions) = (over.start()?, over.conditions()?);
        match over.reducer {
            Reducer::Any => conditions.extend(conjuncts(over.body)),
            Reducer::All => conditions.extend(conjuncts_of_negation(over.body)),
            _ => over.is_endless_first().then_some(())?,
        }
        let lookup = self.as_lookup(over, conditions)?;
        // A short loop is quicker than an index.
        let is_short = over.high.and_then(Expr::as_small).is_some_and(|high| high.saturating_sub(start) < 16);
        if is_short || over.high.into_iter().chain([&lookup.target]).all(|part| part.free_slots().is_empty()) {
            return None;
        }
        let search = self.define_search(over, start, &lookup);
        let Some(high) = over.high else {
            let body = if *over.reducer == Reducer::Any || *over.reducer == Reducer::All {
                Expr::constant(*over.reducer == Reducer::Any)
            } else {
                over.body.clone()
            };
            return Some(Expr::bind(Pattern::Bind(over.variable), Expr::call(search, [lookup.target]), body));
        };
        let found = if cannot_fail(&lookup.target) {
            Expr::call(search, [lookup.target, high.clone()])
        } else {
            self.with_value(high, |_, high| {
                let target = Expr::branch(is_from(high.clone(), over.low.clone()), lookup.target, Expr::constant(0));
                Expr::call(search, [target, high])
            })
        };
        Some(if *over.reducer == Reducer::All { found.negation() } else { found })
    }

    /// Rewrites `count(...) > 0` and its like as `any`, where stopping early cannot hide a later term's failure.
    pub(super) fn stop_counting(&mut self, relation: Relation, sides: &[Expr; 2]) -> Option<Expr> {
        let (count, relation, limit) = match sides[1].as_small() {
            Some(limit) => (&sides[0], relation, limit),
            None => (&sides[1], relation.mirrored(), sides[0].as_small()?),
        };
        let wants_some = match (relation, limit) {
            (Relation::Greater | Relation::Unequal, 0) | (Relation::AtLeast, 1) => true,
            (Relation::Equal | Relation::AtMost, 0) | (Relation::Less, 1) => false,
            _ => return None,
        };
        let original = Expr::compare(relation, count.clone(), Expr::constant(limit));
        let mut opened = count.clone();
        if let Kind::Call(Callee::Definition(id), args) = &count.kind {
            opened = self.written_out(*id, args).filter(|_| args.iter().all(cannot_fail))?;
        }
        let Kind::Fold(fold) = &opened.kind else { return None };
        (fold.reducer == Reducer::Count).then_some(())?;
        let any = Expr { span: count.span, ..Expr::fold(Reducer::Any, fold.clauses.clone(), fold.body.clone()) };
        let finish = |any: Expr| if wants_some { any } else { any.negation() };
        if let Some(all_defined) = OverRange::of(fold, count.span).and_then(|over| self.all_keys(&over)) {
            let (unused, any) = (self.new_slot(Type::Number), self.improve(&any).unwrap_or(any));
            return Some(Expr::bind(Pattern::Bind(unused), all_defined, finish(any)));
        }
        Some(Expr::branch(self.when_terms_are_defined(fold)?, finish(any), original))
    }

    /// A running count whose only purpose is to evaluate every key of the search, and so fail where `count` would.
    fn all_keys(&mut self, over: &OverRange) -> Option<Expr> {
        let lookup = self.as_lookup(over, [over.conditions()?, conjuncts(over.body)].concat())?;
        let rest: Vec<_> = lookup.conditions.into_iter().map(Clause::If).collect();
        let body = Expr::compare(Relation::Equal, lookup.key, Expr::constant(0));
        self.carry_total(&OverRange { rest: &rest, body: &body, ..*over })
    }
}
