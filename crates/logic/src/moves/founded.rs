//! Shows that every play of a game ends, and that its rules never fail. Only then may the search for
//! an outcome stop at the first winning move: it would otherwise pass over a cycle or an error.
//!
//! Play ends if every move lowers the sum of the coordinates, or every move lowers them in lexicographic order, read
//! forwards or backwards. None of these orders has an infinite descending chain in tuples of natural numbers.

use upto_lang::{GameId, Program};
use upto_number::IBig;

use super::families::expand;
use crate::formula::{Formula, Linear, Logic};
use crate::symbolic::{Evaluator, TAKES, frame_of};

/// Whether a measure is lower at an option than at the position.
type Falls<'a> = &'a dyn Fn(&[Linear]) -> Formula;

/// Whether both are shown, for all integer arguments that fit in 128 bits. False for a game whose moves split.
pub fn is_well_founded(program: &Program, game: GameId) -> bool {
    if program.game_uses_only(game, TAKES).is_err() {
        return false;
    }
    let (game, logic) = (&program.games[game.0], &Logic::new());
    let args: Vec<Linear> = (0..game.arity()).map(|_| logic.variable(128).into()).collect();
    let on_board = |args: &[Linear]| logic.all(args[game.parameters..].iter().map(|arg| logic.non_negative(arg)));
    let mut evaluator = Evaluator::new(program, logic);
    let terminal = game
        .terminal
        .as_ref()
        .map_or(Formula::FALSE, |terminal| evaluator.truth(terminal, &mut frame_of(&args, game.frame.len())));
    if game.splits || !evaluator.was_defined(on_board(&args)) {
        return false;
    }
    let live = logic.and(on_board(&args), !terminal);
    let Ok(families) = expand(game, &args, &mut evaluator, logic) else { return false };
    let sum = |args: &[Linear]| {
        args[game.parameters..].iter().fold(Linear::constant(0), |sum, arg| sum.combined(&IBig::ONE, arg, &IBig::ONE))
    };
    let in_order = |option: &[Linear], last_first: &mut dyn Iterator<Item = usize>| {
        last_first.fold(Formula::FALSE, |later, at| {
            logic.or(
                logic.at_most(&option[at].plus(1), &args[at]),
                logic.and(logic.equal(&option[at], &args[at]), later),
            )
        })
    };
    let coordinates = || game.parameters..game.arity();
    let measures: [Falls; 3] = [
        &|option| logic.at_most(&sum(option).plus(1), &sum(&args)),
        &|option| in_order(option, &mut coordinates().rev()),
        &|option| in_order(option, &mut coordinates()),
    ];
    evaluator.was_defined(live)
        && measures.iter().any(|falls| {
            families
                .iter()
                .all(|family| logic.refutes(&[live, family.guard, on_board(&family.option), !falls(&family.option)]))
        })
}
