//! Quick looks at the shape of a claim, before any automaton is made.

use upto_lang::{Ask, Callee, Claim, DefId, Expr, Inapplicable, Kind, Program, Sort, Type};
use upto_number::Function;

use super::arithmetic::{NOT_LINEAR, is_supported};

/// The types that can be translated into automata.
pub const TAKES: &[Sort] = &[Sort::Truth, Sort::Number, Sort::Tuple];

/// Whether the definition is a recurrence in one integer. Such a one gets an automaton for its graph, and is not
/// inlined.
pub fn has_graph(program: &Program, id: DefId) -> bool {
    let definition = &program.definitions[id.0];
    let is_sequence = definition.arity == 1 && definition.frame[0] == Type::Number && definition.result.width() == 1;
    is_sequence && program.recurs(id)
}

/// The expressions that the claim may evaluate at a variable argument, and the constants that they use.
pub fn reached<'p>(program: &'p Program, claim: &'p Claim) -> Vec<&'p Expr> {
    program.nodes_reached(claim, |call| call.children().is_empty() || !call.free_slots().is_empty())
}

/// Fails with a part of the claim that plainly lies outside the method.
pub fn applies(program: &Program, claim: &Claim) -> Result<(), Inapplicable> {
    program.uses_only(claim, TAKES)?;
    // These may take only a few values, and then any function of them can be translated.
    let has_cases = |expr: &Expr| match expr.kind {
        Kind::If(_) | Kind::Apply(Function::Remainder, _) | Kind::Call(Callee::Data(_), _) => true,
        Kind::Call(Callee::Game(query), _) => query.ask == Ask::Grundy,
        _ => false,
    };
    for expr in reached(program, claim).into_iter().filter(|expr| !expr.free_slots().is_empty()) {
        let why = match &expr.kind {
            Kind::Call(Callee::Game(query), _) if program.games[query.game.0].splits => "is a game that splits",
            Kind::Call(Callee::Data(id), _) if program.data[id.0].word.is_none() => "has only finitely many terms",
            Kind::Apply(function, _) if !is_supported(*function) && !expr.contains(&has_cases) => NOT_LINEAR,
            _ => continue,
        };
        return Err(format!("`{}` {why}", program.text.snippet(expr.span)).into());
    }
    Ok(())
}
