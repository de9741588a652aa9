//! Puts each game query to the backends that can serve it, the fastest first.

use std::io::{self, Read, Write};
use std::sync::{Arc, OnceLock};

use upto_lang::Inapplicable;
use upto_lang::{Ask, GameId, GameQuery, Program};
use upto_limits::{Halt, Memory, Meter};
use upto_logic::symbolic::TAKES;

use crate::backends::{
    Backend, Bits, Boxes, Levels, Lines, Marking, Memo, Offer, OneHeap, PointReader, Run, WholeTable,
};
use crate::sums::{SumReader, Sums};

/// Every backend, the fastest first. State files hold their tables in this order.
fn all_backends(program: &Arc<Program>, memory: &Memory, expected_side: Option<usize>) -> Vec<Arc<dyn Backend>> {
    vec![
        Arc::new(OneHeap::new(program.clone(), memory.clone())),
        Arc::new(Levels::new(program.clone(), memory.clone())),
        Arc::new(Boxes::<Lines>::new(program.clone(), memory.clone(), expected_side)),
        Arc::new(WholeTable::new(program.clone(), memory.clone())),
        Arc::new(Boxes::<Marking>::new(program.clone(), memory.clone(), expected_side)),
    ]
}

/// How a query is answered.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// By a fast solver; for a game with parameters, at least for some of their values.
    Solver(Offer),
    /// By the definition: a mex over the options.
    General {
        /// Why each solver does not apply.
        why: Inapplicable,
    },
}

/// The fast solvers for the games of one program. Threads share it.
pub struct Games {
    program: Arc<Program>,
    memory: Memory,
    sums: OnceLock<Arc<Sums>>,
    backends: Vec<Arc<dyn Backend>>,
    offers: Memo<(usize, GameQuery), Result<Offer, Inapplicable>>,
}

impl Games {
    /// Nothing is recognised or solved until it is asked for. All tables are charged to `memory`.
    pub fn new(program: Arc<Program>, memory: Memory) -> Self {
        Self::up_to(program, memory, None)
    }

    /// The same, where heaps are likely to be asked about up to `last_size`. That decides only how tables grow.
    pub fn up_to(program: Arc<Program>, memory: Memory, last_size: Option<u32>) -> Self {
        let backends = all_backends(&program, &memory, last_size.map(|last| last as usize + 1));
        Self { program, memory, sums: OnceLock::new(), backends, offers: Memo::new() }
    }

    /// A reader for one thread, if the game is a sum.
    pub fn sum_reader(&self, query: GameQuery) -> Option<SumReader> {
        self.program.games[query.game.0].summand?;
        let sums = self.sums.get_or_init(|| Sums::new(self.program.clone(), &self.memory).into());
        SumReader::new(sums.clone(), query, &self.memory)
    }

    /// Each backend with what it could be asked: the query, or the Grundy value that settles it.
    fn candidates(
        &self,
        query: GameQuery,
    ) -> impl Iterator<Item = (&Arc<dyn Backend>, GameQuery, Result<Offer, Inapplicable>)> {
        self.backends.iter().enumerate().map(move |(index, backend)| {
            let offer = |query: GameQuery| {
                self.offers.get((index, query), || {
                    self.program.game_uses_only(query.game, TAKES).and_then(|()| backend.offer(query))
                })
            };
            let values = GameQuery { ask: Ask::Grundy, ..query };
            match offer(query) {
                Err(_) if offer(values).is_ok() => (backend, values, offer(values)),
                result => (backend, query, result),
            }
        })
    }

    /// The first backend's offer to serve the query, or else the reasons of all for refusing.
    pub fn route(&self, query: GameQuery) -> Route {
        let mut reasons = Vec::new();
        for (_, _, offer) in self.candidates(query) {
            match offer {
                Ok(offer) => return Route::Solver(offer),
                Err(why) if !reasons.contains(&why) => reasons.push(why),
                Err(_) => {}
            }
        }
        Route::General { why: reasons.iter().map(Inapplicable::to_string).collect::<Vec<_>>().join("; ").into() }
    }

    /// A reader for one thread. At each point it tries, in order, every backend that offers to serve the query.
    pub fn reader(&self, query: GameQuery) -> GameReader {
        let serving = self.candidates(query).filter(|(_, _, offer)| offer.is_ok());
        let wanted = |asked: GameQuery| {
            if let (Ask::Has(value), Ask::Grundy) = (query.ask, asked.ask) { Some(value.into()) } else { None }
        };
        GameReader {
            answered: 0,
            readers: serving.map(|(backend, asked, _)| (backend.clone().reader(asked), wanted(asked))).collect(),
        }
    }

    /// Writes what the solvers would be slow to compute again.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        self.backends.iter().try_for_each(|backend| backend.save(out))
    }

    /// Loads what [`Games::save`] wrote. `games` maps the game numbers of the saving program to games of this one.
    pub fn restore(&self, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
        self.backends.iter().try_for_each(|backend| backend.restore(input, games))
    }

    /// The same for a state file of format 1, which has only the tables of games of one heap.
    pub fn restore_format_1(&self, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
        self.backends[0].restore(input, games)
    }

    /// Some of the positions whose answers [`Games::save`] would write, with what is asked of each.
    pub fn sample_of_saved(&self) -> Vec<(GameQuery, Vec<i64>)> {
        self.backends.iter().flat_map(|backend| backend.sample_of_saved()).collect()
    }
}

/// One thread's access to one query.
pub struct GameReader {
    /// Each with the value to compare its answer with, if it gives Grundy values in place of truth.
    readers: Vec<(Box<dyn PointReader>, Option<i64>)>,
    /// The place of the last to give an answer.
    answered: usize,
}

impl GameReader {
    /// The answer, with truth as 0 or 1, for the parameters and then the coordinates. `None` means that
    /// this point is not served, and says nothing about the game.
    #[inline]
    pub fn get(&mut self, args: &[i64], meter: &Meter) -> Result<Option<i64>, Halt> {
        for (place, (reader, wanted)) in self.readers.iter_mut().enumerate() {
            if let Some(answer) = reader.get(args, meter)? {
                self.answered = place;
                return Ok(Some(wanted.map_or(answer, |wanted| (answer == wanted).into())));
            }
        }
        Ok(None)
    }

    /// Grundy values already computed for a run of consecutive positions, to be asked for just after `get` at `args`.
    #[inline]
    pub fn run(&self, args: &[i64]) -> Option<Run<'_>> {
        self.readers.first()?.0.run(args)
    }

    /// The answers in a whole box, for the parameters of the last `get`, which must have had an answer.
    pub fn bits(&self) -> Option<Bits<'_>> {
        self.readers.get(self.answered).filter(|(_, wanted)| wanted.is_none())?.0.bits()
    }
}
