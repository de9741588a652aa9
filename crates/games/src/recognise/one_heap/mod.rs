//! Shows that a game is played on one heap, as a subtraction game, finite or endless, or as an octal game.

mod amounts;
mod code;
mod shape;

use upto_lang::{GameId, Program};
use upto_limits::Memory;
use upto_solver::heap::{OctalCode, SubtractionSet};

pub(crate) use amounts::{Extent, Subtraction};
pub(crate) use shape::Heap;

/// The heap size to which an infinite set is checked before the sieve is offered. The rest is checked as the table
/// grows.
pub(crate) const TRIAL_REACH: u64 = 256;

const BYTES_TO_LIST: u64 = 1 << 22;

/// The rules of a game of one heap, shown to be exactly its moves at every heap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeapRules {
    /// A move takes away any member of a finite set.
    Subtraction(SubtractionSet),
    /// A move takes tokens and may split the rest, as the code allows.
    Octal(OctalCode),
}

/// The rules of a game at these arguments, with the index of the argument that is the heap, whose value is ignored.
/// `None` unless it is shown to be a finite subtraction game or an octal game.
pub fn heap_rules(program: &Program, id: GameId, args: &[i64]) -> Option<(HeapRules, usize)> {
    program.game_uses_only(id, upto_logic::symbolic::TAKES).ok()?;
    let game = &program.games[id.0];
    let heap = Heap::of(game).ok().filter(|_| args.len() == game.arity())?;
    let mut args = args.to_vec();
    args[heap.0] = 0;
    let rules = Subtraction { program, game, heap };
    let set = finite_set(&rules, &args).map(HeapRules::Subtraction);
    Some((set.or_else(|| octal_code(&rules, &args).map(HeapRules::Octal))?, heap.0))
}

fn is_position(rules: &Subtraction, args: &[i64]) -> bool {
    args[rules.game.parameters..].iter().all(|&arg| arg >= 0)
}

pub(crate) fn trial_amounts(rules: &Subtraction, args: &[i64], extent: Extent) -> Option<Vec<u64>> {
    (is_position(rules, args) && rules.extent()? == extent).then_some(())?;
    rules.amounts(args, TRIAL_REACH, None, &mut Memory::new(BYTES_TO_LIST).empty_lease())
}

pub(crate) fn finite_set(rules: &Subtraction, args: &[i64]) -> Option<SubtractionSet> {
    SubtractionSet::new(trial_amounts(rules, args, Extent::Finite)?)
}

pub(crate) fn octal_code(rules: &Subtraction, args: &[i64]) -> Option<OctalCode> {
    is_position(rules, args).then(|| code::recognise(rules.program, rules.game, rules.heap, args))?
}
