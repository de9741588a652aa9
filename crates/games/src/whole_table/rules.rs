//! Shows that a game's moves are whole slides and finite steps, and finds where its terminals may lie.
//!
//! Candidates are guessed from the families of moves. One is kept if every option that it would give is
//! shown to be given; then every option that is given must be shown to come from one that was kept.

use upto_lang::reference::{Reference, frame_with};
use upto_lang::{Game, GameId, Program, Value};
use upto_number::IBig;
use upto_solver::sliding::Cell;
use upto_solver::table::{LONGEST_TAKE, TableGame, Take, TerminalRegion};

use crate::logic::{Formula, Linear, Logic};
use crate::recognise::families::{Family, expand};
use crate::recognise::{Board, Heaps};
use crate::symbolic::{Evaluator, frame_of, planning_meter};

const STEPS_PER_TERMINAL_TEST: u64 = 1_000_000;
const ROW_AND_COLUMN: [Take; 2] = [[1, 0], [0, 1]];

/// A game with all but its heaps fixed.
#[derive(Clone, Debug)]
pub struct Rules {
    pub moves: TableGame,
    game: Game,
    heaps: Heaps,
    fixed: Vec<i64>,
}

impl Rules {
    pub fn of(program: &Program, game: &Game, heaps: Heaps, fixed: &[i64]) -> Result<Self, String> {
        let logic = &Logic::new();
        let board = Board::new(program, game, heaps, fixed, logic)?;
        let (slides, steps) = board.slides_and_steps()?;
        let (region, mirrors) = board.terminal_region();
        let moves = TableGame::new(slides, steps, region, mirrors);
        let moves = moves.ok_or_else(|| format!("a move of `{}` is too long for the whole table", game.name))?;
        Ok(Self { moves, game: game.clone(), heaps, fixed: fixed.to_vec() })
    }

    /// The options of a cell by the literal moves, unless listing them is slow or fails.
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

    /// The terminal condition, which cannot tell where it fails, is slow or rests on a probable prime.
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
    fn after(&self, take: Take, times: &Linear) -> Vec<Linear> {
        self.arguments(&[0, 1].map(|heap| &self.position[heap] - &times.times(&take[heap].into())))
    }

    fn coincide(&self, left: &[Linear], right: &[Linear]) -> Formula {
        self.logic.all(left.iter().zip(right).map(|(left, right)| self.logic.equal(left, right)))
    }

    fn taken(&self, family: &Family) -> [Linear; 2] {
        [0, 1].map(|heap| &self.position[heap] - &family.option[self.heaps.0[heap]])
    }

    fn strides(&self, family: &Family) -> Vec<Take> {
        let taken = self.taken(family);
        let rates =
            family.counters.iter().map(|&counter| taken.each_ref().map(|part| part.coefficient(counter).clone()));
        rates.filter_map(|rate| as_take(rate.clone()).or_else(|| as_take(rate.map(|part| -part)))).collect()
    }

    fn slides_and_steps(&self) -> Result<(Vec<Take>, Vec<Take>), String> {
        let (logic, name) = (self.logic, &self.game.name);
        // Older than the loop variables, so that they may be solved in terms of it.
        let distance = Linear::from(logic.variable(64));
        let mut evaluator = Evaluator::new(self.program, logic);
        let families = expand(self.game, &self.arguments(&self.position), &mut evaluator, logic)?;
        if !evaluator.was_defined(self.contains(&self.position)) {
            return Err(format!("the moves of `{name}` are not shown to be defined at every position"));
        }
        let mut slides: Vec<_> = families.iter().flat_map(|family| self.strides(family)).collect();
        slides.extend(ROW_AND_COLUMN.into_iter().chain([[1, 1]]));
        slides.sort_unstable();
        slides.dedup();
        slides.retain(|&stride| self.is_given(&families, stride, &distance));
        if let Some(heap) = ROW_AND_COLUMN.iter().position(|stride| !slides.contains(stride)) {
            let heap = ["first", "second"][heap];
            return Err(format!("`{name}` is not shown to allow taking any amount from the {heap} heap alone"));
        }
        let (mut steps, once) = (Vec::new(), Linear::constant(1));
        for family in &families {
            let is_explained = |steps: &[Take]| {
                let stepped = steps.iter().map(|&step| self.coincide(&family.option, &self.after(step, &once)));
                let known = logic.any(slides.iter().map(|&stride| self.lies_on(family, stride)).chain(stepped));
                logic.refutes(&[self.contains(&self.position), family.guard, self.contains(&family.option), !known])
            };
            if is_explained(&steps) {
                continue;
            }
            let [x, y] = self.taken(family).map(|part| part.as_constant().cloned());
            let single = x.zip(y).and_then(|(x, y)| as_take([x, y]));
            steps.extend(single.filter(|&step| self.is_given(&families, step, &once)));
            for stride in self.strides(family) {
                let multiples = (1..=LONGEST_TAKE).map(|times| stride.map(|part| part * times));
                steps.extend(multiples.take_while(|&step| self.is_given(&families, step, &once)));
            }
            if !is_explained(&steps) {
                return Err(format!("move {} of `{name}` is not shown to be a whole slide or a step", family.number));
            }
        }
        Ok((slides, steps))
    }

    fn lies_on(&self, family: &Family, stride: Take) -> Formula {
        let heap = usize::from(stride[0] == 0 || stride[1] == 1);
        let taken = &self.taken(family)[heap];
        let times = if stride[heap] == 1 { taken.clone() } else { self.logic.floor(taken, &stride[heap].into()) };
        let moves = self.logic.non_negative(&times.plus(-1));
        self.logic.and(moves, self.coincide(&family.option, &self.after(stride, &times)))
    }

    /// Whether taking `take` a positive number of `times` is an option wherever it stays on the board.
    fn is_given(&self, families: &[Family], take: Take, times: &Linear) -> bool {
        let (logic, target) = (self.logic, self.after(take, times));
        let is_legal = logic.and(logic.non_negative(&times.plus(-1)), self.contains(&target));
        let mut misses = Vec::new();
        for family in families {
            let (aimed, hits) = (self.aim(family, &target), self.coincide(&family.option, &target));
            if !logic.refutes(&[is_legal, aimed, hits]) {
                misses.push(logic.and(aimed, !logic.and(family.guard, hits)));
            }
        }
        misses.iter().any(|&miss| logic.refutes(&[is_legal, miss])) || logic.refutes(&[is_legal, logic.all(misses)])
    }

    /// An equation that points a family's only loop variable at the target, and always has a solution.
    fn aim(&self, family: &Family, target: &[Linear]) -> Formula {
        let [counter] = family.counters[..] else { return Formula::TRUE };
        let solves = |gap: &Linear| {
            let rate = gap.coefficient(counter);
            let is_explicit = *rate != IBig::ZERO && gap.variables().all(|variable| variable <= counter);
            let constant = gap.variables().fold(gap.clone(), |rest, variable| {
                rest.combined(&IBig::ONE, &variable.into(), &-gap.coefficient(variable))
            });
            let mut parts = gap.variables().map(|variable| gap.coefficient(variable)).chain(constant.as_constant());
            is_explicit && parts.all(|part| part % rate == IBig::ZERO)
        };
        let mut gaps = family.option.iter().zip(target).map(|(coordinate, wanted)| coordinate - wanted);
        gaps.find(solves).map_or(Formula::TRUE, |gap| self.logic.is_zero(&gap))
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
