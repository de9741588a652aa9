//! Shows that each move of a game takes any equal amount from a group of its heaps, and lists the groups.
//!
//! Every non-empty set of heaps is tried as a slide. `slides.rs` proves which are allowed in full, and that they
//! account for every option.

use upto_lang::Inapplicable;
use upto_lang::{Game, Program};
use upto_solver::lines::Group;

use super::slides::{Moves, Slide};
use upto_logic::symbolic::{Evaluator, frame_of};
use upto_logic::{Linear, Logic};

/// Every group is tried, so the work doubles with each heap.
const MAX_HEAPS: usize = 6;

/// The groups of `game` at these parameters, each a bit mask of heaps.
pub fn groups(program: &Program, game: &Game, parameters: &[i64]) -> Result<Vec<Group>, Inapplicable> {
    let (name, logic) = (&game.name, &Logic::new());
    if game.splits {
        return Err(format!("a move of `{name}` splits the position").into());
    }
    if !(3..=MAX_HEAPS).contains(&game.coordinates) {
        return Err(format!("`{name}` is not played on 3 to {MAX_HEAPS} heaps").into());
    }
    if parameters.iter().any(|&value| value < 0) {
        return Err(format!("`{name}` is given a negative argument").into());
    }
    let heaps = (0..game.coordinates).map(|_| logic.variable(64).into());
    let args: Vec<Linear> = parameters.iter().map(|&value| Linear::constant(value)).chain(heaps).collect();
    if let Some(condition) = &game.terminal {
        let mut evaluator = Evaluator::new(program, logic);
        let is_terminal = evaluator.truth(condition, &mut frame_of(&args, game.frame.len()));
        let on_board = logic.all(args.iter().map(|arg| logic.non_negative(arg)));
        let has_counters = logic.any(args[game.parameters..].iter().map(|heap| logic.non_negative(&heap.plus(-1))));
        if !evaluator.was_defined(on_board) || !logic.refutes(&[on_board, is_terminal, has_counters]) {
            return Err(format!("`{name}` may have terminal positions besides the empty one").into());
        }
    }
    let moves = Moves::of(program, game, args, logic)?;
    let slide = |&group: &Group| {
        let amounts = (0..game.coordinates).map(|heap| i64::from(group >> heap & 1));
        Slide::along(parameters.iter().map(|_| 0).chain(amounts).collect())
    };
    let groups: Vec<Group> = (1..1 << game.coordinates).filter(|group| moves.cover(&slide(group))).collect();
    moves.prove_all_lie_on(&groups.iter().map(slide).collect::<Vec<_>>())?;
    Ok(groups)
}
