//! The shapes of expression that the rewrites look for and build.

use std::collections::BTreeSet;

use upto_lang::{Clause, Collection, Expr, Fold, Kind, Pattern, Reducer, Slot, Span};
use upto_number::Function;

/// A comprehension whose first variable runs through a range.
pub struct OverRange<'f> {
    pub reducer: &'f Reducer,
    pub variable: Slot,
    pub low: &'f Expr,
    pub high: Option<&'f Expr>,
    pub rest: &'f [Clause],
    pub body: &'f Expr,
    pub span: Span,
}

impl<'f> OverRange<'f> {
    pub fn of(fold: &'f Fold, span: Span) -> Option<Self> {
        let [Clause::For(Pattern::Bind(variable), Collection::Range(low, high)), rest @ ..] = &fold.clauses[..] else {
            return None;
        };
        Some(Self {
            reducer: &fold.reducer,
            variable: *variable,
            low,
            high: high.as_ref(),
            rest,
            body: &fold.body,
            span,
        })
    }

    /// The same reducer and variable with another range, clauses and body. Its errors point to the same text.
    pub fn with(&self, low: Expr, high: Option<Expr>, rest: &[Clause], body: Expr) -> Expr {
        let clauses = [&[range(self.variable, low, high)], rest].concat();
        Expr { span: self.span, ..Expr::fold(self.reducer.clone(), clauses, body) }
    }

    /// The variables from outside that its terms use.
    pub fn outer_slots(&self) -> BTreeSet<Slot> {
        let mut slots = Expr::fold(Reducer::Count, self.rest.to_vec(), self.body.clone()).free_slots();
        slots.remove(&self.variable);
        slots
    }

    /// The lower end, if it is a constant far from overflow.
    pub fn start(&self) -> Option<i64> {
        self.low.as_small().filter(|start| start.unsigned_abs() < 1 << 60)
    }

    /// Whether it asks for the first term of a search with no upper end.
    pub fn is_endless_first(&self) -> bool {
        self.high.is_none() && matches!(self.reducer, Reducer::Nth(index) if index.as_small() == Some(1))
    }

    /// The conditions of its remaining clauses, split at each `and`. `None` if one of the clauses is a `for`.
    pub fn conditions(&self) -> Option<Vec<Expr>> {
        let condition = |clause: &Clause| if let Clause::If(test) = clause { Some(conjuncts(test)) } else { None };
        Some(self.rest.iter().map(condition).collect::<Option<Vec<_>>>()?.concat())
    }
}

pub fn range(variable: Slot, low: Expr, high: Option<Expr>) -> Clause {
    Clause::For(Pattern::Bind(variable), Collection::Range(low, high))
}

/// The least integer from `low` on that meets the conditions.
pub fn least(variable: Slot, low: Expr, conditions: impl IntoIterator<Item = Expr>) -> Expr {
    let clauses = [range(variable, low, None)].into_iter().chain(conditions.into_iter().map(Clause::If));
    Expr::fold(Reducer::Nth(Expr::constant(1)), clauses.collect(), Expr::local(variable))
}

/// Whether `value` is an integer of at least `low`.
pub fn is_from(value: Expr, low: Expr) -> Expr {
    Kind::In(Box::new(value), Box::new(Collection::Range(low, None))).into()
}

pub fn plus(value: Expr, amount: i64) -> Expr {
    Expr::apply(Function::Add, [value, Expr::constant(amount)])
}

pub fn all_of(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().reduce(Expr::and).unwrap_or(Expr::constant(true))
}

/// The `x` of `not x`.
pub fn negated(test: &Expr) -> Option<&Expr> {
    let Kind::If(parts) = &test.kind else { return None };
    (parts[1] == Expr::constant(false) && parts[2] == Expr::constant(true)).then_some(&parts[0])
}

/// The parts of an `and`, in the order of evaluation.
pub fn conjuncts(test: &Expr) -> Vec<Expr> {
    match (&test.kind, negated(test)) {
        (_, Some(inner)) => conjuncts_of_negation(inner),
        (Kind::If(parts), _) if parts[2] == Expr::constant(false) => {
            [conjuncts(&parts[0]), conjuncts(&parts[1])].concat()
        }
        _ => vec![test.clone()],
    }
}

pub fn conjuncts_of_negation(test: &Expr) -> Vec<Expr> {
    match (&test.kind, negated(test)) {
        (_, Some(inner)) => conjuncts(inner),
        (Kind::Compare(relation, sides), _) => {
            vec![Expr { kind: Kind::Compare(relation.opposite(), sides.clone()), span: test.span }]
        }
        (Kind::If(parts), _) if parts[1] == Expr::constant(true) => {
            [conjuncts_of_negation(&parts[0]), conjuncts_of_negation(&parts[2])].concat()
        }
        (Kind::If(parts), _) if parts[2] == Expr::constant(true) => {
            [conjuncts(&parts[0]), conjuncts_of_negation(&parts[1])].concat()
        }
        _ => vec![test.clone().negation()],
    }
}

/// Whether it is so simple and safe that it may be evaluated any number of times, or not at all.
pub fn cannot_fail(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Constant(_) | Kind::Local(_) => true,
        Kind::Apply(Function::Add | Function::Subtract | Function::Multiply, args) => {
            args.iter().all(cannot_fail) && args.iter().any(|arg| arg.as_small().is_some())
        }
        _ => false,
    }
}
