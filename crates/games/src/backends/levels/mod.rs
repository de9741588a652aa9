//! Answers whether a position of a sliding game has a given small value. The cells of that value, its *history*, are
//! found in order of size and shared by all threads.
//!
//! A game is recognised once for each choice of its fixed arguments, when that choice is first met.

mod history;

use std::sync::Arc;

use upto_lang::Inapplicable;
use upto_lang::{Ask, GameId, GameQuery, Program};
use upto_limits::{Halt, Memory, Meter};
use upto_solver::sliding::{BATCH, Cell, SlidingGame};

use self::history::{Block, History};
use crate::backends::choices::{Choices, Fixed, SAMPLE_PARAMETERS};
use crate::backends::{Backend, Memo, Offer, PointReader};
use crate::recognise::HIGHEST_VALUE;
use crate::recognise::{Heaps, convention, describe, recognise};

/// A history to this size would take over a terabyte.
const FARTHEST_SIZE: i64 = 1 << 40;

pub struct Levels {
    program: Arc<Program>,
    memory: Memory,
    heaps: Memo<GameId, Result<Heaps, Inapplicable>>,
    rules: Memo<(GameId, Fixed), Result<SlidingGame, Inapplicable>>,
    histories: Memo<(GameQuery, Fixed), Option<Arc<History>>>,
}

impl Levels {
    pub fn new(program: Arc<Program>, memory: Memory) -> Self {
        Self { program, memory, heaps: Memo::new(), rules: Memo::new(), histories: Memo::new() }
    }

    fn shape(&self, query: GameQuery) -> Result<(Heaps, u32), Inapplicable> {
        let game = &self.program.games[query.game.0];
        let heaps = self.heaps.get(query.game, || Heaps::of(&self.program, game))?;
        match query.ask {
            Ask::Has(value) if value <= HIGHEST_VALUE => Ok((heaps, value)),
            _ => Err(format!("the values of `{}` are needed beyond tests for a few small ones", game.name).into()),
        }
    }

    fn rules(&self, id: GameId, heaps: Heaps, fixed: &[i64]) -> Result<SlidingGame, Inapplicable> {
        self.rules.get((id, fixed.to_vec()), || recognise(&self.program, &self.program.games[id.0], heaps, fixed))
    }

    fn route(&self, query: GameQuery) -> Result<Offer, Inapplicable> {
        let (heaps, _) = self.shape(query)?;
        let others = self.program.games[query.game.0].arity() - 2;
        let sample = |parameter| self.rules(query.game, heaps, &vec![parameter; others]);
        let rules = SAMPLE_PARAMETERS.into_iter().find_map(|parameter| sample(parameter).ok());
        let rules = rules.map_or_else(|| sample(SAMPLE_PARAMETERS[0]), Ok)?;
        let detail = if others == 0 { describe(&rules) } else { "for each choice of parameters that allows it".into() };
        Ok(Offer { name: format!("one value at a time ({detail})"), power: 1 })
    }
}

impl Backend for Levels {
    fn offer(&self, query: GameQuery) -> Result<Offer, Inapplicable> {
        self.route(query)
    }

    fn reader(self: Arc<Self>, query: GameQuery) -> Box<dyn PointReader> {
        Box::new(LevelReader { shape: self.shape(query).ok(), query, views: Choices::new(&self.memory), shared: self })
    }
}

/// What a reader has seen of one history.
struct View {
    /// Absent where the game is not served.
    history: Option<Arc<History>>,
    blocks: Vec<Arc<Block>>,
}

/// One thread's access to one query.
struct LevelReader {
    shared: Arc<Levels>,
    query: GameQuery,
    shape: Option<(Heaps, u32)>,
    views: Choices<View>,
}

impl PointReader for LevelReader {
    fn get(&mut self, args: &[i64], meter: &Meter) -> Result<Option<i64>, Halt> {
        let Some((heaps, value)) = self.shape else { return Ok(None) };
        let [x, y] = heaps.0.map(|index| args[index]);
        if !(0..FARTHEST_SIZE).contains(&(x | y)) {
            return Ok(None);
        }
        let (shared, query) = (&self.shared, self.query);
        let view = self.views.view(heaps, args, meter, |fixed| {
            let history = shared.histories.get((query, fixed.to_vec()), || {
                let rules = shared.rules(query.game, heaps, fixed).ok()?;
                Some(Arc::new(History::new(&rules, convention(query.play), value, &shared.memory)))
            });
            View { history, blocks: Vec::new() }
        })?;
        let cell = Cell { x: x as u64, y: y as u64 };
        let index = (cell.size() / BATCH as u64) as usize;
        if index >= view.blocks.len() {
            let Some(history) = &view.history else { return Ok(None) };
            history.extend(&mut view.blocks, index, meter)?;
        }
        Ok(Some(view.blocks[index].contains(cell).into()))
    }
}
