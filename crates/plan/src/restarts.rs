//! Remembers the result of a loop where it starts again.
//!
//! In `f(heap, i) = if ... then f(heap, 1) else ... + f(heap - fib(i), i + 1)` each point runs many rounds, and neighbouring
//! points come to the same small heaps. So `f(heap, 1)` becomes a definition of its own, with a table, where its arguments
//! are small. The rounds between two restarts stay a loop.

use upto_lang::{Callee, DefId, Definition, Expr, Kind, Program, Relation, Type};

use crate::recursion::{as_loop, self_calls};

/// A table up to this stays in the processor's cache.
const SMALL: i64 = 1 << 20;
const MOST_TRUTH_VALUES: usize = 2;

/// Adds the definitions for a restart, if the function is a loop that has one. Gives them.
pub(crate) fn split(program: &mut Program, id: DefId) -> Option<Vec<DefId>> {
    let definition = program.definitions[id.0].clone();
    as_loop(&definition.body, id)?;
    let calls = self_calls(&definition, id);
    let counts = |slot: usize| calls.iter().any(|args| args[slot].uses(slot) && args[slot] != Expr::local(slot));
    let resets = |args: &[Expr]| {
        args.iter().enumerate().map(|(slot, arg)| arg.as_small().filter(|_| counts(slot))).collect::<Vec<_>>()
    };
    let reset = calls.iter().map(|args| resets(args)).find(|reset| reset.iter().any(Option::is_some))?;
    let (truths, others): (Vec<_>, Vec<_>) = (0..definition.arity)
        .filter(|&slot| reset[slot].is_none())
        .partition(|&slot| definition.frame[slot] == Type::Truth);
    let [number] = others[..] else { return None };
    (definition.frame[number] == Type::Number && truths.len() <= MOST_TRUTH_VALUES && program.recurs_alone(id))
        .then_some(())?;

    // A table of one coordinate is the quickest, so there is a definition for each setting of the truth values.
    let restarts: Vec<_> = (0..1 << truths.len()).map(|setting| DefId(program.definitions.len() + setting)).collect();
    let mut body = definition.body.clone();
    body.rewrite(&mut |expr| {
        let Kind::Call(callee, args) = &expr.kind else { return };
        // These arguments cannot fail, so it does not matter in which order they are evaluated.
        let is_plain =
            |arg: &Expr| !arg.contains(&|part| !matches!(part.kind, Kind::Local(_) | Kind::Constant(_) | Kind::If(_)));
        if *callee == Callee::Definition(id) && resets(args) == reset && args.iter().all(is_plain) {
            let call = |&restart: &DefId| Expr {
                span: expr.span,
                ..Expr::call(Callee::Definition(restart), [args[number].clone()])
            };
            let mut choices: Vec<_> = restarts.iter().map(call).collect();
            for &slot in &truths {
                choices = choices
                    .chunks(2)
                    .map(|pair| Expr::branch(args[slot].clone(), pair[1].clone(), pair[0].clone()))
                    .collect();
            }
            let is_small = Expr::compare(Relation::Less, args[number].clone(), Expr::constant(SMALL));
            *expr = Expr { span: expr.span, ..Expr::branch(is_small, choices.remove(0), expr.clone()) };
        }
    });
    (body != definition.body).then_some(())?;
    program.definitions[id.0].body = body;
    for setting in 0..restarts.len() {
        let argument = |slot: usize| match (reset[slot], truths.iter().position(|&truth| truth == slot)) {
            (Some(first), _) => Expr::constant(first),
            (_, Some(bit)) => Expr::constant(setting >> bit & 1 == 1),
            _ => Expr::local(0),
        };
        let body = Expr::call(Callee::Definition(id), (0..definition.arity).map(argument).collect::<Vec<_>>());
        let (name, result) = (format!("[restart {} of {}]", setting + 1, definition.name), definition.result.clone());
        program.definitions.push(Definition { name, arity: 1, frame: vec![Type::Number], result, body });
    }
    Some(restarts)
}
