//! Serves games of one heap: subtraction games, with a finite or an infinite set, and octal games.
//!
//! A finite set has eventually periodic values, so one period is kept. An infinite ("endless") set gets outcomes only,
//! by a sieve from the P-positions. An octal game gets Grundy values in normal play.

mod reader;
mod saved;

mod table;

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use upto_lang::Inapplicable;
use upto_lang::{Ask, GameId, GameQuery, Play, Program};
use upto_limits::lock;
use upto_limits::{Halt, Memory};
use upto_solver::heap::{OctalSolver, OutcomeSieve};

use crate::backends::{Backend, Offer, PointReader};
use crate::recognise::convention;
use crate::recognise::one_heap::{Extent, Heap, Subtraction, TRIAL_REACH, finite_set, octal_code, trial_amounts};

use table::{HeapTable, Source};

/// A game with parameters is tried with arguments `first + step * slot`, to see whether any may be served.
const SAMPLES: [(i64, i64); 5] = [(1, 1), (2, 0), (1, 0), (9, -1), (0, 0)];

/// A query with its arguments, of which the heap is set to zero.
type OneHeapGame = (GameQuery, Vec<i64>);

pub struct OneHeap {
    program: Arc<Program>,
    memory: Memory,
    tables: Mutex<FxHashMap<OneHeapGame, Arc<HeapTable>>>,
}

impl OneHeap {
    pub fn new(program: Arc<Program>, memory: Memory) -> Self {
        Self { program, memory, tables: Mutex::default() }
    }

    fn subtraction(&self, id: GameId, heap: Heap) -> Subtraction<'_> {
        Subtraction { program: &self.program, game: &self.program.games[id.0], heap }
    }

    /// The shared table for an octal game's values or an endless set's outcomes.
    fn table(&self, query: GameQuery, args: &[i64]) -> Result<Option<Arc<HeapTable>>, Halt> {
        let choice = (query, args.to_vec());
        if let Some(table) = lock(&self.tables).get(&choice) {
            return Ok(Some(table.clone()));
        }
        let Ok(heap) = Heap::of(&self.program.games[query.game.0]) else { return Ok(None) };
        let (rules, memory) = (self.subtraction(query.game, heap), &self.memory);
        let source = match (query.ask, query.play) {
            (Ask::Has(0), play) => trial_amounts(&rules, args, Extent::Endless).map(|amounts| {
                let sieve = OutcomeSieve::new(convention(play), memory);
                Source::Outcomes { sieve, amounts, reach: TRIAL_REACH, lease: memory.empty_lease() }
            }),
            (Ask::Grundy, Play::Normal) => {
                octal_code(&rules, args).map(|code| OctalSolver::new(code, memory)).transpose()?.map(Source::Values)
            }
            _ => None,
        };
        let share =
            |source| lock(&self.tables).entry(choice).or_insert(Arc::new(HeapTable::new(source, memory))).clone();
        Ok(source.map(share))
    }
}

impl Backend for OneHeap {
    fn offer(&self, query: GameQuery) -> Result<Offer, Inapplicable> {
        let game = &self.program.games[query.game.0];
        let rules = self.subtraction(query.game, Heap::of(game)?);
        let offer = |name: &str, power| Some(Offer { name: name.into(), power });
        let offer_at = |&(first, step): &(i64, i64)| {
            let args: Vec<i64> = (0..game.arity() as i64).map(|slot| first + step * slot).collect();
            match query.ask {
                Ask::Has(0) if trial_amounts(&rules, &args, Extent::Endless).is_some() => {
                    offer("a sieve from the P-positions (endless subtraction set)", 1)
                }
                Ask::Grundy if finite_set(&rules, &args).is_some() => offer("one period (finite subtraction set)", 0),
                Ask::Grundy if query.play == Play::Normal && octal_code(&rules, &args).is_some() => {
                    offer("sparse space (take and split)", 1)
                }
                _ => None,
            }
        };
        SAMPLES[..if game.arity() == 1 { 1 } else { SAMPLES.len() }].iter().find_map(offer_at).ok_or_else(|| {
            Inapplicable::from(if query.ask != Ask::Has(0) && rules.extent() == Some(Extent::Endless) {
                format!("the moves of `{}` grow with the heap, and more than outcomes are needed", game.name)
            } else {
                format!("`{}` is not shown to be a subtraction game, or an octal game in normal play", game.name)
            })
        })
    }

    fn reader(self: Arc<Self>, query: GameQuery) -> Box<dyn PointReader> {
        Box::new(reader::HeapReader::new(self, query))
    }

    fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        saved::save(self, out)
    }

    fn restore(&self, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
        saved::restore(self, input, games)
    }

    fn sample_of_saved(&self) -> Vec<(GameQuery, Vec<i64>)> {
        saved::sample(self)
    }
}
