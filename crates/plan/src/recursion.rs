//! Recognises two shapes of recursion: that which can run as a loop, and recurrences that step down by one.

use upto_lang::speedups::Chain;
use upto_lang::{Callee, Collection, DefId, Definition, Expr, Kind, Reducer, Relation, Slot, Type};
use upto_number::Function;

/// How an expression in tail position leads to the next call of its own definition.
pub enum Tail<'e> {
    /// It is that call, with these arguments.
    Call(&'e [Expr]),
    /// `term + rest`, in either order.
    Plus {
        /// The operand that makes no such call.
        term: &'e Expr,
        /// The operand that leads to the call.
        rest: &'e Expr,
    },
    /// `rest - term`.
    Less {
        /// The operand that makes no such call.
        term: &'e Expr,
        /// The operand that leads to the call.
        rest: &'e Expr,
    },
    /// `term - rest`, as in negamax.
    From {
        /// The operand that makes no such call.
        term: &'e Expr,
        /// The operand that leads to the call.
        rest: &'e Expr,
    },
    /// A condition, which makes no such call, and the two branches.
    If(&'e [Expr; 3]),
    /// A pattern, its value, which makes no such call, and the body.
    Let(&'e upto_lang::Pattern, &'e [Expr; 2]),
    /// It makes no such call.
    Result,
}

fn calls(expr: &Expr, id: DefId) -> bool {
    expr.contains(&|expr| matches!(expr.kind, Kind::Call(Callee::Definition(callee), _) if callee == id))
}

/// The outermost form of `expr`, in the body of `id`. `None` if it calls `id` in a way that no loop can stand for.
pub fn tail_form(expr: &Expr, id: DefId) -> Option<Tail<'_>> {
    let plain = |expr: &Expr| !calls(expr, id);
    Some(match &expr.kind {
        _ if plain(expr) => Tail::Result,
        Kind::Call(Callee::Definition(callee), args) if *callee == id && args.iter().all(plain) => Tail::Call(args),
        Kind::If(parts) if plain(&parts[0]) => Tail::If(parts),
        Kind::Let(pattern, parts) if plain(&parts[0]) => Tail::Let(pattern, parts),
        Kind::Apply(Function::Add, args) if plain(&args[0]) => Tail::Plus { term: &args[0], rest: &args[1] },
        Kind::Apply(Function::Add, args) if plain(&args[1]) => Tail::Plus { term: &args[1], rest: &args[0] },
        Kind::Apply(Function::Subtract, args) if plain(&args[0]) => Tail::From { term: &args[0], rest: &args[1] },
        Kind::Apply(Function::Subtract, args) if plain(&args[1]) => Tail::Less { term: &args[1], rest: &args[0] },
        _ => return None,
    })
}

/// `Some` if every path makes at most one call of `id`, followed only by additions and subtractions. It holds whether
/// there are any of those.
pub(crate) fn as_loop(expr: &Expr, id: DefId) -> Option<bool> {
    match tail_form(expr, id)? {
        Tail::Call(_) | Tail::Result => Some(false),
        Tail::Plus { rest, .. } | Tail::Less { rest, .. } | Tail::From { rest, .. } => as_loop(rest, id).map(|_| true),
        Tail::If([_, then, otherwise]) => Some(as_loop(then, id)? | as_loop(otherwise, id)?),
        Tail::Let(_, [_, body]) => as_loop(body, id),
    }
}

/// The arguments of each call that a definition makes of itself.
pub(crate) fn self_calls(definition: &Definition, id: DefId) -> Vec<&[Expr]> {
    let mut found = Vec::new();
    definition.body.walk(&mut |expr| match &expr.kind {
        Kind::Call(Callee::Definition(callee), args) if *callee == id => found.push(&args[..]),
        _ => {}
    });
    found
}

/// The `c` for which `expr` is the variable plus `c`.
pub fn offset_from(expr: &Expr, slot: Slot) -> Option<i64> {
    match &expr.kind {
        Kind::Local(local) => (*local == slot).then_some(0),
        Kind::Apply(Function::Subtract, args) => offset_from(&args[0], slot)?.checked_sub(args[1].as_small()?),
        Kind::Apply(Function::Add, args) => match args[0].as_small() {
            Some(constant) => offset_from(&args[1], slot)?.checked_add(constant),
            None => offset_from(&args[0], slot)?.checked_add(args[1].as_small()?),
        },
        _ => None,
    }
}

/// Whether `expr` is roughly the variable divided by a constant, so that a recursion on it has logarithmic depth.
pub(crate) fn divides_down(expr: &Expr, slot: Slot) -> bool {
    match &expr.kind {
        Kind::Apply(Function::Floor | Function::Ceil, args) => divides_down(&args[0], slot),
        Kind::Apply(Function::Divide | Function::FloorDivide, args) => {
            offset_from(&args[0], slot).is_some() && args[1].as_small().is_some_and(|divisor| divisor >= 2)
        }
        _ => false,
    }
}

/// The definition as a recurrence in one number whose every term, past the base cases, needs the one before.
pub(crate) fn as_chain(definition: &Definition, id: DefId) -> Option<Chain> {
    if definition.arity != 1 || definition.frame[0] != Type::Number || definition.result.width() != 1 {
        return None;
    }
    let mut from = None;
    if !needs_previous(&definition.body, id, &mut from) {
        return None;
    }
    let back = |args: &&[Expr]| u32::try_from(offset_from(&args[0], 0)?.checked_neg()?).ok();
    let lookback = self_calls(definition, id).iter().map(back).try_fold(0, |most, back| Some(back?.max(most)));
    Some(Chain { from: from.filter(|from: &i64| from.unsigned_abs() < 1 << 20)?, lookback })
}

/// Whether evaluating `expr` always calls `id` at the parameter less 1, once the parameter is at least `from`.
fn needs_previous(expr: &Expr, id: DefId, from: &mut Option<i64>) -> bool {
    match &expr.kind {
        Kind::Call(Callee::Definition(callee), args) if *callee == id && offset_from(&args[0], 0) == Some(-1) => true,
        Kind::If(parts) => match eventual_truth(&parts[0], from) {
            Some(holds) => needs_previous(&parts[if holds { 1 } else { 2 }], id, from),
            None => {
                needs_previous(&parts[0], id, from)
                    || (needs_previous(&parts[1], id, from) && needs_previous(&parts[2], id, from))
            }
        },
        Kind::Fold(fold) => match &fold.clauses[..] {
            [upto_lang::Clause::For(_, Collection::Range(low, high)), rest @ ..] => {
                let always = high.is_none() && matches!(fold.reducer, Reducer::Nth(_));
                needs_previous(low, id, from)
                    || (always && matches!(rest, [upto_lang::Clause::If(test), ..] if needs_previous(test, id, from)))
            }
            _ => false,
        },
        Kind::In(item, _) => needs_previous(item, id, from),
        _ => expr.children().into_iter().any(|child| needs_previous(child, id, from)),
    }
}

/// The truth of a test of the parameter against constants, for all large parameters. Raises `from` past the constants.
fn eventual_truth(test: &Expr, from: &mut Option<i64>) -> Option<bool> {
    let mut past = |constant: &Expr| {
        *from = (*from).max(Some(constant.as_small()?.checked_add(1)?));
        Some(())
    };
    match &test.kind {
        Kind::Constant(value) => Some(value.is_true()),
        Kind::Compare(relation, sides) if sides[0].kind == Kind::Local(0) => {
            past(&sides[1]).map(|()| Relation::admits(*relation, std::cmp::Ordering::Greater))
        }
        Kind::Compare(relation, sides) if sides[1].kind == Kind::Local(0) => {
            past(&sides[0]).map(|()| Relation::admits(*relation, std::cmp::Ordering::Less))
        }
        Kind::In(item, collection) if item.kind == Kind::Local(0) => match &**collection {
            Collection::Set(items) => items.iter().try_for_each(past).map(|()| false),
            _ => None,
        },
        Kind::If(parts) => {
            let branch = if eventual_truth(&parts[0], from)? { 1 } else { 2 };
            eventual_truth(&parts[branch], from)
        }
        _ => None,
    }
}
