//! Turns comparisons of a Grundy value with small constants into questions about single values.
//!
//! `g.grundy(p) < 2` becomes "has 0, or has 1". Each such question fails exactly where the Grundy value
//! does, and at least one is always asked, so errors are kept.

use upto_games::recognise::HIGHEST_VALUE;
use upto_lang::{Ask, Callee, Collection, Expr, GameQuery, Kind, Pattern, Relation};

/// Rewrites the comparisons in `expr` all of whose new queries are `served`.
pub fn narrow_queries(expr: &mut Expr, served: &dyn Fn(GameQuery) -> bool) {
    expr.rewrite(&mut |expr| {
        if let Some(narrowed) = narrow_comparison(expr, served).or_else(|| narrow_named_value(expr, served)) {
            *expr = narrowed;
        }
    });
}

/// Whether the expressions bind variables. If so they may not be copied, as two binders would share a slot.
fn binds_slots(exprs: &[Expr]) -> bool {
    exprs.iter().any(|expr| expr.contains(&|inner| !inner.bound_slots().is_empty()))
}

/// A test of a natural number: whether it is one of `values`, or with `negated` none of them.
struct ValueTest {
    values: Vec<u32>,
    negated: bool,
}

fn small_value(expr: &Expr) -> Option<u32> {
    u32::try_from(expr.as_small()?).ok().filter(|&value| value <= HIGHEST_VALUE + 1)
}

/// The expression that is tested and the test, if `expr` compares with small constants.
fn as_test(expr: &Expr) -> Option<(&Expr, ValueTest)> {
    match &expr.kind {
        Kind::Compare(relation, sides) => {
            let constant_is_first = sides[0].as_constant().is_some();
            let constant = small_value(&sides[usize::from(!constant_is_first)])?;
            let admits = |value: u32| {
                Relation::admits(*relation, if constant_is_first { constant.cmp(&value) } else { value.cmp(&constant) })
            };
            let negated = admits(u32::MAX);
            let values = (0..=constant).filter(|&value| admits(value) != negated).collect();
            Some((&sides[usize::from(constant_is_first)], ValueTest { values, negated }))
        }
        Kind::In(item, collection) => {
            let values = match &**collection {
                Collection::Set(items) => items.iter().map(small_value).collect::<Option<_>>()?,
                Collection::Range(low, Some(high)) => (small_value(low)?..=small_value(high)?).collect(),
                _ => return None,
            };
            Some((item, ValueTest { values, negated: false }))
        }
        _ => None,
    }
}

fn narrow_comparison(expr: &Expr, served: &dyn Fn(GameQuery) -> bool) -> Option<Expr> {
    let (subject, test) = as_test(expr)?;
    apply_test(subject, &test, served)
}

fn apply_test(subject: &Expr, test: &ValueTest, served: &dyn Fn(GameQuery) -> bool) -> Option<Expr> {
    let kind = match &subject.kind {
        Kind::Let(pattern, parts) => {
            Expr::bind(pattern.clone(), parts[0].clone(), apply_test(&parts[1], test, served)?).kind
        }
        Kind::Call(Callee::Game(query @ GameQuery { ask: Ask::Grundy, .. }), args) => {
            if test.values.len() > 1 && binds_slots(args) {
                return None;
            }
            let question = |&value: &u32| {
                let query = GameQuery { ask: Ask::Has(value), ..*query };
                let call = || Expr { kind: Kind::Call(Callee::Game(query), args.clone()), span: subject.span };
                (value <= HIGHEST_VALUE && served(query)).then(call)
            };
            let any = test.values.iter().map(question).collect::<Option<Vec<_>>>()?.into_iter().reduce(Expr::or)?;
            if test.negated { any.negation().kind } else { any.kind }
        }
        _ => return None,
    };
    Some(Expr { kind, span: subject.span })
}

/// Narrows `let v = g.grundy(p); body`, if the body uses `v` only in comparisons.
fn narrow_named_value(expr: &Expr, served: &dyn Fn(GameQuery) -> bool) -> Option<Expr> {
    let Kind::Let(pattern @ Pattern::Bind(slot), parts) = &expr.kind else { return None };
    let [value, body] = &**parts;
    let is_zero = apply_test(value, &ValueTest { values: vec![0], negated: false }, served)?;
    if binds_slots(&parts[..1]) {
        return None;
    }
    let mut body = body.clone();
    body.rewrite(&mut |inner| {
        let of_name = as_test(inner).filter(|(subject, _)| subject.kind == Kind::Local(*slot));
        if let Some(narrowed) = of_name.and_then(|(_, test)| apply_test(value, &test, served)) {
            *inner = narrowed;
        }
    });
    // The name is still bound to a query, so that a bad position fails even if no comparison is reached.
    let unused = Expr::branch(is_zero, Expr::constant(0), Expr::constant(1));
    (!body.uses(*slot)).then(|| Expr::bind(pattern.clone(), unused, body))
}
