//! Lists the terminal positions of a game, having shown that the list is complete.
//!
//! The prover rules out everything beyond some square, and then as many parts of the square as it can,
//! by bisection. The reference interpreter evaluates the condition at each cell that is left.

use std::ops::Range;

use upto_lang::Inapplicable;
use upto_lang::Value;
use upto_lang::reference::{Reference, frame_with};
use upto_solver::sliding::Cell;

use super::Board;
use upto_logic::Linear;
use upto_logic::symbolic::{Evaluator, frame_of, planning_meter};

const FARTHEST: i64 = 1 << 60;
const SMALL_AREA: i64 = 16;
const MAX_CELLS_TRIED: i64 = 1 << 20;
const STEPS: u64 = 100_000_000;

pub(super) fn list(board: &Board) -> Result<Vec<Cell>, Inapplicable> {
    let Board { program, game, logic, position, .. } = board;
    let Some(condition) = &game.terminal else { return Ok(Vec::new()) };
    let mut evaluator = Evaluator::new(program, logic);
    let is_terminal = evaluator.truth(condition, &mut frame_of(&board.arguments(position), game.frame.len()));
    let on_board = board.contains(position);
    if !evaluator.was_defined(on_board) {
        return Err(format!("the terminal condition of `{}` is not shown to be defined everywhere", game.name).into());
    }
    let inside = |sides: &[Range<i64>; 2]| {
        let within = |(side, heap): (&Range<i64>, _)| {
            logic.between(&Linear::constant(side.start), heap, &Linear::constant(side.end - 1))
        };
        logic.all(sides.iter().zip(position).map(within))
    };
    let holds_all = |side: &i64| logic.refutes(&[on_board, is_terminal, !inside(&[0..*side, 0..*side])]);
    if !holds_all(&FARTHEST) {
        return Err(format!("the terminal positions of `{}` are not shown to be finitely many", game.name).into());
    }
    let side = (1..15).map(|power| 1 << (4 * power)).find(holds_all).unwrap_or(FARTHEST);

    let too_many = || Inapplicable::from(format!("the terminal positions of `{}` take too long to list", game.name));
    let mut reference = Reference::new(program, planning_meter(STEPS));
    let args = board.heaps.arguments([0, 0], board.fixed.iter().copied());
    let frame = &mut frame_with(&args.into_iter().map(Value::from).collect::<Vec<_>>(), game.frame.len());
    let (mut terminals, mut boxes, mut cells_tried) = (Vec::new(), vec![[0..side, 0..side]], 0);
    while let Some(sides) = boxes.pop() {
        if cells_tried > MAX_CELLS_TRIED || logic.is_spent() {
            return Err(too_many());
        }
        if logic.refutes(&[is_terminal, inside(&sides)]) {
            continue;
        }
        let [width, height] = sides.clone().map(|side| side.end - side.start);
        if width.saturating_mul(height) > SMALL_AREA {
            boxes.extend(halves(sides, usize::from(height > width)));
            continue;
        }
        cells_tried += width * height;
        for (x, y) in sides[0].clone().flat_map(|x| sides[1].clone().map(move |y| (x, y))) {
            (frame[board.heaps.0[0]], frame[board.heaps.0[1]]) = (x.into(), y.into());
            if reference.evaluate(condition, frame).map_err(|_| too_many())?.is_true() {
                terminals.push(Cell { x: x as u64, y: y as u64 });
            }
        }
    }
    if !reference.assumptions().is_empty() {
        return Err(format!("the terminal positions of `{}` rest on probable primes", game.name).into());
    }
    Ok(terminals)
}

fn halves(sides: [Range<i64>; 2], axis: usize) -> [[Range<i64>; 2]; 2] {
    let middle = sides[axis].start.midpoint(sides[axis].end);
    let (mut low, mut high) = (sides.clone(), sides);
    (low[axis].end, high[axis].start) = (middle, middle);
    [low, high]
}
