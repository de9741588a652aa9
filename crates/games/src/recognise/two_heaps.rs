//! Finds the moves of a two-heap game: row and column slides, perhaps the diagonal, and further steps and slides
//! (rays).
//!
//! The further moves are guessed from the options of one position. Only guesses that `slides.rs` proves are kept.

use std::collections::BTreeSet;

use upto_lang::Inapplicable;
use upto_lang::reference::Reference;
use upto_lang::{GameId, Value};
use upto_solver::sliding::{Cell, Ray};

use super::Board;
use super::slides::{Moves, Slide};
use upto_logic::symbolic::planning_meter;

/// Moves are guessed from the options of the position `(SAMPLE, SAMPLE)`.
const SAMPLE: u64 = 96;
const FARTHEST_START: u64 = 40;
const LONGEST_STRIDE: u64 = 12;
const LONGEST_STEP: i64 = 1 << 60;
const MAX_FURTHER_MOVES: usize = 128;
const STEPS_TO_SAMPLE: u64 = 2_000_000;

#[derive(Default)]
pub(super) struct TwoHeapMoves {
    pub has_diagonal: bool,
    pub steps: Vec<Cell>,
    pub rays: Vec<Ray>,
}

pub(super) fn find(board: &Board) -> Result<TwoHeapMoves, Inapplicable> {
    let moves = Moves::of(board.program, board.game, board.arguments(&board.position), board.logic)?;
    let amounts = |cell: Cell| board.heaps.arguments([cell.x as i64, cell.y as i64], board.fixed.iter().map(|_| 0));
    let mut slides = Vec::new();
    let mut admit = |start: Cell, stride: Cell| {
        let slide = Slide { start: amounts(start), stride: amounts(stride) };
        let is_covered = slides.len() < MAX_FURTHER_MOVES + 3 && moves.cover(&slide);
        slides.extend(is_covered.then_some(slide));
        is_covered
    };
    for (stride, heap) in [(Cell { x: 1, y: 0 }, "first"), (Cell { x: 0, y: 1 }, "second")] {
        if !admit(stride, stride) {
            let name = &board.game.name;
            return Err(format!("`{name}` is not shown to allow taking any amount from the {heap} heap alone").into());
        }
    }
    let diagonal = Cell { x: 1, y: 1 };
    let mut found = TwoHeapMoves { has_diagonal: admit(diagonal, diagonal), ..TwoHeapMoves::default() };

    let sampled = sample(board).unwrap_or_default();
    let constant = moves.constant_amounts().map(|amounts| board.heaps.0.map(|heap| amounts[heap]));
    let mut unexplained: BTreeSet<Cell> = constant.filter_map(from_both_heaps).chain(sampled.clone()).collect();
    unexplained.retain(|amount| !found.has_diagonal || amount.x != amount.y);
    let mut strides: Vec<Cell> =
        (1..=LONGEST_STRIDE).flat_map(|x| (1..=LONGEST_STRIDE).map(move |y| Cell { x, y })).collect();
    strides.sort_unstable();
    while let Some(start) = unexplained.pop_first() {
        let mut rays = strides.iter().map(|&stride| Ray { start, stride });
        let seems_whole = |ray: &Ray| start.size() <= FARTHEST_START && in_sample(*ray).all(|at| sampled.contains(&at));
        if let Some(ray) = rays.find(|ray| seems_whole(ray) && admit(start, ray.stride)) {
            in_sample(ray).for_each(|amount| _ = unexplained.remove(&amount));
            found.rays.push(ray);
        } else if admit(start, Cell { x: 0, y: 0 }) {
            found.steps.push(start);
        } else {
            // Nothing accounts for this option, so the proof below fails and names its move.
            break;
        }
    }
    moves.prove_all_lie_on(&slides)?;
    Ok(found)
}

fn from_both_heaps([x, y]: [i64; 2]) -> Option<Cell> {
    [x, y].iter().all(|amount| (1..LONGEST_STEP).contains(amount)).then_some(Cell { x: x as u64, y: y as u64 })
}

fn in_sample(Ray { start, stride }: Ray) -> impl Iterator<Item = Cell> {
    let amounts = (0..).map(move |count| Cell { x: start.x + count * stride.x, y: start.y + count * stride.y });
    amounts.take_while(|amount| amount.size() <= SAMPLE)
}

/// The amounts taken by the moves from the sample position, leaving out those that take from only one heap.
fn sample(board: &Board) -> Option<BTreeSet<Cell>> {
    let id = GameId(board.program.games.iter().position(|game| std::ptr::eq(game, board.game))?);
    let args = board.heaps.arguments([SAMPLE as i64; 2], board.fixed.iter().copied());
    let args: Vec<Value> = args.into_iter().map(Value::from).collect();
    let options = Reference::new(board.program, planning_meter(STEPS_TO_SAMPLE)).options(id, &args).ok()?;
    let amounts = |option: &Value| {
        let left = |heap: usize| option.parts().get(heap - board.game.parameters)?.small();
        let [x, y] = board.heaps.0.map(|heap| (SAMPLE as i64).checked_sub(left(heap)?));
        from_both_heaps([x?, y?])
    };
    Some(options.iter().filter_map(amounts).collect())
}
