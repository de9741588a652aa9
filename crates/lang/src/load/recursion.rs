//! Finds recursions that have no base case.
//!
//! The definitions that may finish are found as a least fixed point: one may finish if some path through its body calls
//! only those that may. Any other calls back on every path, so has no value at any argument. Conditions are not
//! evaluated, so a recursion that passes this check may still be endless.

use super::mistake::{Mistake, listed};
use crate::{Callee, Clause, Collection, Definition, Expr, Kind, Reducer, Span};

/// An unavoidable call of a definition that is not known to finish: that definition, and the place of the call.
type Obstacle = Option<(usize, Span)>;

/// One mistake for each cycle of definitions in which every path calls back.
pub(super) fn endless(definitions: &[Definition]) -> Vec<Mistake> {
    let mut callers = vec![Vec::new(); definitions.len()];
    for (caller, definition) in definitions.iter().enumerate() {
        definition.body.walk(&mut |expr| {
            if let Kind::Call(Callee::Definition(id), _) = expr.kind
                && callers[id.0].last() != Some(&caller)
            {
                callers[id.0].push(caller);
            }
        });
    }
    let mut finishes = vec![false; definitions.len()];
    let mut queued = vec![true; definitions.len()];
    let mut queue: std::collections::VecDeque<usize> = (0..definitions.len()).collect();
    while let Some(id) = queue.pop_front() {
        queued[id] = false;
        if !finishes[id] && obstacle(&definitions[id].body, &finishes).is_none() {
            finishes[id] = true;
            queue.extend(callers[id].iter().filter(|&&caller| !std::mem::replace(&mut queued[caller], true)));
        }
    }

    // A definition that cannot finish may only call into a cycle, so follow the obstacles to the cycle itself.
    let mut mistakes = Vec::new();
    let mut visited = finishes.clone();
    for mut id in 0..definitions.len() {
        let mut path = Vec::new();
        while !std::mem::replace(&mut visited[id], true)
            && let Some((next, call)) = obstacle(&definitions[id].body, &finishes)
        {
            path.push((id, call));
            id = next;
        }
        if let Some(entry) = path.iter().position(|step| step.0 == id) {
            mistakes.push(report(definitions, &path[entry..]));
        }
    }
    mistakes
}

fn report(definitions: &[Definition], cycle: &[(usize, Span)]) -> Mistake {
    let (first, call) = (&definitions[cycle[0].0], cycle[0].1);
    let names = listed(cycle.iter().map(|step| definitions[step.0].name.as_str()));
    let message = match (cycle.len(), first.arity) {
        (1, 0) => format!("{names} is defined in terms of itself"),
        (1, _) => format!("{names} calls itself and has no base case"),
        _ => format!("{names} call each other and have no base case"),
    };
    let mistake = Mistake::new(call, message);
    if first.arity == 0 {
        return mistake;
    }
    let zeros = vec!["0"; first.arity].join(", ");
    mistake.help(format!("add a case such as `{}({zeros}) = ...`, or an `if` that avoids the call", first.name))
}

fn obstacle(expr: &Expr, finishes: &[bool]) -> Obstacle {
    let within = |expr: &Expr| obstacle(expr, finishes);
    match &expr.kind {
        Kind::Call(Callee::Definition(id), _) if !finishes[id.0] => Some((id.0, expr.span)),
        Kind::If(parts) => within(&parts[0]).or_else(|| within(&parts[2]).and_then(|_| within(&parts[1]))),
        Kind::In(item, collection) => within(item).or_else(|| collection_obstacle(collection, finishes)),
        // A fold may be empty, so only what comes before its first item is certain to be evaluated.
        Kind::Fold(fold) => {
            let index = if let Reducer::Nth(index) = &fold.reducer { within(index) } else { None };
            index.or_else(|| match fold.clauses.first()? {
                Clause::For(_, collection) => collection_obstacle(collection, finishes),
                Clause::If(condition) => within(condition),
            })
        }
        _ => expr.children().into_iter().find_map(within),
    }
}

fn collection_obstacle(collection: &Collection, finishes: &[bool]) -> Obstacle {
    let within = |collection| collection_obstacle(collection, finishes);
    match collection {
        Collection::If(condition, branches) => {
            obstacle(condition, finishes).or_else(|| within(&branches[1]).and_then(|_| within(&branches[0])))
        }
        Collection::Let(_, value, body) => obstacle(value, finishes).or_else(|| within(body)),
        _ => collection.children().into_iter().find_map(|expr| obstacle(expr, finishes)),
    }
}
