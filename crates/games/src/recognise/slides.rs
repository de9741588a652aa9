//! Shows that the options of every position are exactly those of whole slides.
//!
//! A slide is *covered* if, for every distance that stays on the board, some family gives that option. To
//! show it, the family's loop variables are solved for, which turns "some values" into given ones. Then
//! each option of each family that is not dropped must lie on a covered slide.

use upto_number::IBig;

use super::Board;
use super::families::{Family, expand};
use crate::logic::{Formula, Linear};
use crate::symbolic::Evaluator;

/// What one step of a slide takes from each heap.
type Step = [u8; 2];

const FIRST_HEAP: Step = [1, 0];
const SECOND_HEAP: Step = [0, 1];
const DIAGONAL: Step = [1, 1];

/// Whether the diagonal slide is allowed, if the moves are the row and column slides and at most that.
pub(super) fn has_diagonal(board: &Board) -> Result<bool, String> {
    let (logic, name) = (board.logic, &board.game.name);
    let distance = Linear::from(logic.variable(64));
    let mut evaluator = Evaluator::new(board.program, logic);
    let families = expand(board.game, &board.arguments(&board.position), &mut evaluator, logic)?;
    let on_board = board.contains(&board.position);
    if !evaluator.was_defined(on_board) {
        return Err(format!("the moves of `{name}` are not shown to be defined at every position"));
    }
    for (step, heap) in [(FIRST_HEAP, "first"), (SECOND_HEAP, "second")] {
        if !is_covered(board, &families, step, &distance) {
            return Err(format!("`{name}` is not shown to allow taking any amount from the {heap} heap alone"));
        }
    }
    let has_diagonal = is_covered(board, &families, DIAGONAL, &distance);
    let steps = &[FIRST_HEAP, SECOND_HEAP, DIAGONAL][..2 + usize::from(has_diagonal)];
    for family in &families {
        let slides = logic.any(steps.iter().map(|&step| lies_on(board, &family.option, step)));
        if !logic.refutes(&[on_board, family.guard, board.contains(&family.option), !slides]) {
            return Err(format!("move {} of `{name}` is not shown to be part of a whole slide", family.number));
        }
    }
    Ok(has_diagonal)
}

fn destination(board: &Board, step: Step, distance: &Linear) -> Vec<Linear> {
    board.arguments(&[0, 1].map(|heap| &board.position[heap] - &distance.times(&step[heap].into())))
}

fn coincide(board: &Board, left: &[Linear], right: &[Linear]) -> Formula {
    board.logic.all(left.iter().zip(right).map(|(left, right)| board.logic.equal(left, right)))
}

fn lies_on(board: &Board, option: &[Linear], step: Step) -> Formula {
    let heap = usize::from(step[0] == 0);
    let distance = &board.position[heap] - &option[board.heaps.0[heap]];
    let moves = board.logic.non_negative(&distance.plus(-1));
    board.logic.and(moves, coincide(board, option, &destination(board, step, &distance)))
}

fn is_covered(board: &Board, families: &[Family], step: Step, distance: &Linear) -> bool {
    let logic = board.logic;
    let target = destination(board, step, distance);
    let is_legal = logic.and(logic.non_negative(&distance.plus(-1)), board.contains(&target));
    let mut misses = Vec::new();
    for family in families {
        let (aimed, hits) = (aim(board, family, &target), coincide(board, &family.option, &target));
        if !logic.refutes(&[is_legal, aimed, hits]) {
            misses.push(logic.and(aimed, !logic.and(family.guard, hits)));
        }
    }
    misses.iter().any(|&miss| logic.refutes(&[is_legal, miss])) || logic.refutes(&[is_legal, logic.all(misses)])
}

/// Equations that point the family at the target. They have a solution for every position and distance,
/// since each gives one more loop variable, with a unit coefficient, from values that do not depend on it.
fn aim(board: &Board, family: &Family, target: &[Linear]) -> Formula {
    let Some(&oldest) = family.counters.first() else { return Formula::TRUE };
    let mut solved: Vec<(_, Linear)> = Vec::new();
    for (coordinate, wanted) in family.option.iter().zip(target) {
        let mut gap = coordinate - wanted;
        for (counter, equation) in &solved {
            gap = gap.combined(&IBig::ONE, equation, &-(gap.coefficient(*counter) * equation.coefficient(*counter)));
        }
        let is_explicit = gap.variables().all(|variable| variable < oldest || family.counters.contains(&variable));
        let is_unit = |counter: &&_| [IBig::ONE, IBig::NEG_ONE].contains(gap.coefficient(**counter));
        if let Some(&counter) = family.counters.iter().find(is_unit).filter(|_| is_explicit) {
            solved.push((counter, gap));
        }
    }
    board.logic.all(solved.iter().map(|(_, equation)| board.logic.is_zero(equation)))
}
