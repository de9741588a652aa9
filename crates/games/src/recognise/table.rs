//! Finds the slides and finite steps of a two-heap game for the whole table, and where its terminals may lie.
//!
//! The candidates are guessed from the coefficients of the moves. `slides.rs` then proves that they are exactly the
//! moves, so a wrong guess can only cause a refusal.

use upto_lang::Inapplicable;
use upto_lang::reference::{Reference, frame_with};
use upto_lang::{Game, GameId, Program, Value};
use upto_number::IBig;
use upto_solver::sliding::Cell;
use upto_solver::table::{LONGEST_TAKE, TableGame, Take, TerminalRegion};

use super::slides::{Moves, Slide};
use crate::recognise::{Board, Heaps};
use upto_logic::moves::Family;
use upto_logic::symbolic::{Evaluator, frame_of, planning_meter};
use upto_logic::{Formula, Linear, Logic};

/// A whole table to this size would take terabytes.
pub const FARTHEST_IN_TABLE: usize = 1 << 20;
const STEPS_PER_TERMINAL_TEST: u64 = 1_000_000;
const ROW_AND_COLUMN: [Take; 2] = [[1, 0], [0, 1]];

/// A game with all but its heaps fixed.
#[derive(Clone, Debug)]
pub struct TableRules {
    /// The slides and steps, shown to be exactly the game's moves, and a region that holds its terminals.
    pub moves: TableGame,
    game: Game,
    heaps: Heaps,
    fixed: Vec<i64>,
}

impl TableRules {
    /// The rules when the arguments other than the heaps are `fixed`, or why the table solver does not apply.
    pub fn of(program: &Program, game: &Game, heaps: Heaps, fixed: &[i64]) -> Result<Self, Inapplicable> {
        let logic = &Logic::new();
        let board = Board::new(program, game, heaps, fixed, logic)?;
        let (slides, steps) = board.slides_and_steps()?;
        let (region, mirrors) = board.terminal_region();
        let moves = TableGame::new(slides, steps, region, mirrors);
        let moves = moves.ok_or_else(|| format!("a move of `{}` is too long for the whole table", game.name))?;
        Ok(Self { moves, game: game.clone(), heaps, fixed: fixed.to_vec() })
    }

    /// The options of a cell by the moves as the spec writes them. `None` if listing them is slow or fails.
    pub fn options(&self, reference: &mut Reference, id: GameId, cell: Cell) -> Option<Vec<Cell>> {
        let args = self.heaps.arguments([cell.x as i64, cell.y as i64], self.fixed.iter().copied());
        let mut options = Vec::new();
        let args: Vec<Value> = args.into_iter().map(Value::from).collect();
        let listed = reference.visit_options(id, &args, &mut |parts| {
            let [x, y] = self.heaps.0.map(|index| parts[0].parts()[index - self.game.parameters].small());
            options.push(x.zip(y).map(|(x, y)| Cell { x: x as u64, y: y as u64 }));
        });
        listed.ok().and(options.into_iter().collect())
    }

    /// The terminal condition as a function of the heaps. It gives `None` where evaluation fails, is slow or rests on
    /// a probable prime.
    pub fn terminal_test<'a>(&'a self, program: &'a Program) -> impl FnMut(usize, usize) -> Option<bool> + 'a {
        let mut reference = Reference::new(program, planning_meter(STEPS_PER_TERMINAL_TEST));
        let args = self.heaps.arguments([0, 0], self.fixed.iter().copied());
        let mut frame = frame_with(&args.into_iter().map(Value::from).collect::<Vec<_>>(), self.game.frame.len());
        move |x, y| {
            let Some(condition) = &self.game.terminal else { return Some(false) };
            (frame[self.heaps.0[0]], frame[self.heaps.0[1]]) = ((x as i64).into(), (y as i64).into());
            reference.meter().set_steps(STEPS_PER_TERMINAL_TEST);
            let truth = reference.evaluate(condition, &mut frame).ok()?;
            (reference.assumptions().is_empty()).then(|| truth.is_true())
        }
    }

    /// The rules in a few words, for the user.
    pub fn describe(&self) -> String {
        let symmetry = if self.moves.is_symmetric() { ", symmetric" } else { "" };
        format!("slides: {}, finite steps: {}{symmetry}", self.moves.slides().len(), self.moves.steps().len())
    }
}

fn as_take(parts: [IBig; 2]) -> Option<Take> {
    let take = [usize::try_from(&parts[0]).ok()?, usize::try_from(&parts[1]).ok()?];
    (1..=LONGEST_TAKE).contains(&take[0].max(take[1])).then_some(take)
}

impl Board<'_> {
    fn taken(&self, family: &Family) -> [Linear; 2] {
        [0, 1].map(|heap| &self.position[heap] - &family.option[self.heaps.0[heap]])
    }

    /// Candidate strides: how the amounts taken change when one loop variable moves by 1.
    fn strides(&self, family: &Family) -> Vec<Take> {
        let taken = self.taken(family);
        let rates =
            family.counters.iter().map(|&counter| taken.each_ref().map(|part| part.coefficient(counter).clone()));
        rates.filter_map(|rate| as_take(rate.clone()).or_else(|| as_take(rate.map(|part| -part)))).collect()
    }

    fn slides_and_steps(&self) -> Result<(Vec<Take>, Vec<Take>), Inapplicable> {
        let moves = Moves::of(self.program, self.game, self.arguments(&self.position), self.logic)?;
        let amounts = |take: Take| self.heaps.arguments(take.map(|part| part as i64), self.fixed.iter().map(|_| 0));
        let slide = |&stride: &Take| Slide::along(amounts(stride));
        let step = |&take: &Take| Slide { start: amounts(take), stride: amounts([0, 0]) };

        let mut slides: Vec<_> = moves.families().iter().flat_map(|family| self.strides(family)).collect();
        slides.extend(ROW_AND_COLUMN.into_iter().chain([[1, 1]]));
        slides.sort_unstable();
        slides.dedup();
        slides.retain(|stride| moves.cover(&slide(stride)));
        if let Some(heap) = ROW_AND_COLUMN.iter().position(|stride| !slides.contains(stride)) {
            let (name, heap) = (&self.game.name, ["first", "second"][heap]);
            return Err(format!("`{name}` is not shown to allow taking any amount from the {heap} heap alone").into());
        }

        let mut steps = Vec::new();
        for family in moves.families() {
            let is_explained = |steps: &[Take]| {
                moves.stays_on(family, &slides.iter().map(slide).chain(steps.iter().map(step)).collect::<Vec<_>>())
            };
            if is_explained(&steps) {
                continue;
            }
            let [x, y] = self.taken(family).map(|part| part.as_constant().cloned());
            let single = x.zip(y).and_then(|(x, y)| as_take([x, y]));
            steps.extend(single.filter(|take| moves.cover(&step(take))));
            for stride in self.strides(family) {
                let multiples = (1..=LONGEST_TAKE).map(|times| stride.map(|part| part * times));
                steps.extend(multiples.take_while(|take| moves.cover(&step(take))));
            }
            if !is_explained(&steps) {
                return Err(moves.unexplained(family));
            }
        }
        Ok((slides, steps))
    }

    /// A region that holds the terminals, and whether they are shown to be symmetric.
    fn terminal_region(&self) -> (TerminalRegion, bool) {
        let Some(condition) = &self.game.terminal else { return (TerminalRegion { smaller: 0, larger: 0 }, true) };
        let (logic, [x, y]) = (self.logic, &self.position);
        let (mut evaluator, on_board) = (Evaluator::new(self.program, logic), self.contains(&self.position));
        let [here, mirrored] = [[x, y], [y, x]].map(|position| {
            evaluator
                .truth(condition, &mut frame_of(&self.arguments(&position.map(Linear::clone)), self.game.frame.len()))
        });
        if !evaluator.was_defined(on_board) {
            return (TerminalRegion { smaller: usize::MAX, larger: usize::MAX }, false);
        }
        let limit = |join: fn(&Logic, Formula, Formula) -> Formula| {
            let reaches = |heap: &Linear, limit: usize| logic.at_most(&Linear::constant(limit), heap);
            let beyond = |limit| join(logic, reaches(x, limit), reaches(y, limit));
            let mut limits = (0..8).map(|power| 1 << (2 * power));
            limits.find(|&limit| logic.refutes(&[on_board, here, beyond(limit)])).unwrap_or(usize::MAX)
        };
        let region = TerminalRegion { smaller: limit(Logic::and), larger: limit(Logic::or) };
        (region, logic.refutes(&[on_board, here, !mirrored]))
    }
}
