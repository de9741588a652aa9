//! Whether a square root may arise anywhere in a claim.

use std::collections::BTreeSet;

use upto_lang::{Binding, Claim, Clause, Collection, Expr, Item, Kind, Program, Slot, Value};
use upto_number::{Function as F, Number};

/// Whether it is an integer wherever these variables are.
fn is_whole(expr: &Expr, integers: &BTreeSet<Slot>) -> bool {
    match &expr.kind {
        Kind::Constant(value) => value.is_integer(),
        Kind::Local(slot) => integers.contains(slot),
        Kind::Apply(F::Add | F::Subtract | F::Multiply | F::Negate | F::Remainder, args) => {
            args.iter().all(|arg| is_whole(arg, integers))
        }
        Kind::Apply(function, _) => function.facts().range != upto_number::Range::Any,
        _ => false,
    }
}

fn has_a_doubtful_power(body: &Expr, mut integers: BTreeSet<Slot>) -> bool {
    let mut found = false;
    body.walk(&mut |expr| match &expr.kind {
        Kind::Fold(fold) => integers.extend(fold.clauses.iter().flat_map(|clause| match clause {
            Clause::For(pattern, Collection::Range(..) | Collection::Listing(..)) => pattern.slots(),
            _ => Vec::new(),
        })),
        Kind::Apply(F::Power, args) => {
            found |= !matches!(args[0].as_small(), Some(-1..=1)) && !is_whole(&args[1], &integers)
        }
        _ => {}
    });
    found
}

/// A power gives one only if its exponent is a fraction, and that needs some source of fractions.
pub(super) fn may_arise(program: &Program, claim: &Claim) -> bool {
    let nodes = program.nodes_reached(claim, |_| true);
    let has = |function, is_constant: fn(&Value) -> bool| {
        nodes.iter().any(|node| match &node.kind {
            Kind::Constant(value) => value.contains(&is_constant),
            kind => matches!(kind, Kind::Apply(own, _) if *own == function),
        })
    };
    let variables = claim.domain.iter().flat_map(|binding| match binding {
        Binding::Swept { slot, .. } => vec![*slot],
        Binding::Finite { pattern, collection: Collection::Range(..) } => pattern.slots(),
        Binding::Finite { .. } => Vec::new(),
    });
    let variables: BTreeSet<_> = variables.collect();
    let in_item =
        |item: Item| program.expressions_of(item).into_iter().any(|body| has_a_doubtful_power(body, BTreeSet::new()));
    let has_a_power = claim.expressions().into_iter().any(|body| has_a_doubtful_power(body, variables.clone()))
        || program.items_reached(claim, |_| true).into_iter().any(in_item);
    has(F::Sqrt, |value| matches!(value, Value::Number(Number::Surd(_))))
        || (has_a_power && has(F::Divide, |value| matches!(value, Value::Number(Number::Ratio(_)))))
}
