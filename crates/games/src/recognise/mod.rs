//! Shows that a game is of a kind that a solver takes, or says why not. This file does so for a [`SlidingGame`].
//!
//! A *step* takes fixed amounts from the heaps. A *slide* takes a first amount and then any multiple of a stride, like
//! the queen's moves in Wythoff's game. It is *whole* if every such move that leaves no heap negative is allowed.
//!
//! Two of a game's arguments are its heaps. The others, parameters and coordinates that no move changes,
//! are fixed first. Then the moves are shown to give exactly the options of whole slides and steps, and the
//! terminal condition to hold at exactly a list of cells, neither ever failing.

pub(crate) mod linear;
pub(crate) mod many_heaps;
pub(crate) mod one_heap;
mod slides;
mod table;
mod terminals;
pub(crate) mod translations;
mod two_heaps;

use upto_lang::Inapplicable;
use upto_lang::{Game, Play, Program};
use upto_solver::sliding::{Convention, SlidingGame};

use upto_logic::symbolic::Evaluator;
use upto_logic::{Linear, Logic};

pub use self::one_heap::{HeapRules, heap_rules};
pub use self::table::{FARTHEST_IN_TABLE, TableRules};

/// The greatest Grundy value whose cells are found without the whole table. Finding them needs all lower values too.
pub const HIGHEST_VALUE: u32 = 16;

/// The solvers' name for normal or misère play.
pub fn convention(play: Play) -> Convention {
    match play {
        Play::Normal => Convention::Normal,
        Play::Misere => Convention::Misere,
    }
}

/// Which two of a game's arguments are its heaps, in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heaps(pub [usize; 2]);

impl Heaps {
    /// The two coordinates of the game or, if it has more, the two that its moves seem to change.
    pub fn of(program: &Program, game: &Game) -> Result<Self, Inapplicable> {
        if game.splits {
            return Err(format!("a move of `{}` splits the position", game.name).into());
        }
        let mut moving: Vec<usize> = (game.parameters..game.arity()).collect();
        if game.coordinates > 2 {
            let logic = Logic::new();
            let args: Vec<Linear> = (0..game.arity()).map(|_| logic.variable(64).into()).collect();
            let families = upto_logic::moves::expand(game, &args, &mut Evaluator::new(program, &logic), &logic)?;
            // Only a guess: that the others stay as they are is shown once they are fixed.
            moving.retain(|&arg| families.iter().any(|family| family.option[arg] != args[arg]));
        }
        moving.try_into().map(Self).map_err(|_| format!("`{}` is not played on two heaps", game.name).into())
    }

    /// The arguments that are not heaps.
    pub fn others<T>(self, args: &[T]) -> impl Iterator<Item = &T> {
        args.iter().enumerate().filter(move |(index, _)| !self.0.contains(index)).map(|(_, arg)| arg)
    }

    /// All the arguments, from the heaps and the others.
    pub fn arguments<T>(self, [x, y]: [T; 2], others: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut args: Vec<T> = others.into_iter().collect();
        args.insert(self.0[0], x);
        args.insert(self.0[1], y);
        args
    }
}

/// A game with all but its heaps fixed, and unknowns for those.
pub(crate) struct Board<'a> {
    pub program: &'a Program,
    pub game: &'a Game,
    pub heaps: Heaps,
    fixed: &'a [i64],
    pub logic: &'a Logic,
    pub position: [Linear; 2],
}

impl<'a> Board<'a> {
    pub fn new(
        program: &'a Program,
        game: &'a Game,
        heaps: Heaps,
        fixed: &'a [i64],
        logic: &'a Logic,
    ) -> Result<Self, Inapplicable> {
        if fixed.iter().any(|&value| value < 0) {
            return Err(format!("`{}` is given a negative argument", game.name).into());
        }
        Ok(Self { program, game, heaps, fixed, logic, position: [(); 2].map(|()| logic.variable(64).into()) })
    }

    pub fn arguments(&self, position: &[Linear; 2]) -> Vec<Linear> {
        self.heaps.arguments(position.clone(), self.fixed.iter().map(|&value| Linear::constant(value)))
    }

    /// That no argument is negative.
    pub fn contains(&self, args: &[Linear]) -> upto_logic::Formula {
        self.logic.all(args.iter().map(|arg| self.logic.non_negative(arg)))
    }
}

/// The rules of `game` when its other arguments are `fixed`.
pub fn recognise(program: &Program, game: &Game, heaps: Heaps, fixed: &[i64]) -> Result<SlidingGame, Inapplicable> {
    let logic = &Logic::new();
    let board = Board::new(program, game, heaps, fixed, logic)?;
    let moves = two_heaps::find(&board)?;
    Ok(SlidingGame::new(moves.has_diagonal, terminals::list(&board)?).with_moves(&moves.steps, &moves.rays))
}

/// The rules in a few words.
pub fn describe(rules: &SlidingGame) -> String {
    let slides = if rules.has_diagonal() { "row, column and diagonal slides" } else { "row and column slides" };
    let further = [(rules.rays().len(), "further slide"), (rules.steps().len(), "step")];
    let slides = further.into_iter().fold(slides.to_string(), |text, (count, noun)| match count {
        0 => text,
        1 => format!("{text}, 1 {noun}"),
        _ => format!("{text}, {count} {noun}s"),
    });
    let symmetry = if rules.is_symmetric() { "symmetric" } else { "not symmetric" };
    match rules.terminals().len() {
        1 => format!("{slides}, {symmetry}"),
        count => format!("{slides}, {count} terminal positions, {symmetry}"),
    }
}

/// How many edges of each shell are computed and stored.
pub fn edge_count(rules: &SlidingGame) -> u32 {
    if rules.is_symmetric() { 1 } else { 2 }
}

/// An estimate of the solver's memory for the values up to `highest`, in bytes for each unit of size. Without further
/// moves it is 0.38 bits for each value and edge, and room to grow.
pub fn state_bytes_per_size(rules: &SlidingGame, highest: u32) -> f64 {
    if rules.is_plain() {
        return 0.055 * f64::from((highest + 1) * edge_count(rules));
    }
    // With further moves no pattern is known in which lines hold a value, so each line counts as a bit.
    let strides: std::collections::BTreeSet<_> = rules.rays().iter().map(|ray| ray.stride).collect();
    let lines = 2 + 2 * u64::from(rules.has_diagonal()) + strides.iter().map(|stride| 2 * stride.size()).sum::<u64>();
    0.14 * f64::from(highest + 1) * lines as f64
}
