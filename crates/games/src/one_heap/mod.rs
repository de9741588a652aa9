//! Recognises and serves games of one heap: subtraction games, finite or endless, and octal games.

mod amounts;
mod code;
mod reader;
mod saved;
mod shape;
mod table;

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use upto_lang::{Ask, GameId, GameQuery, Play, Program};
use upto_limits::{Halt, Memory};
use upto_solver::heap::{OctalCode, OctalSolver, OutcomeSieve, SubtractionSet};

use crate::backend::{Backend, Offer, PointReader};
use crate::history::lock;
use crate::recognise::convention;
use amounts::{Extent, Subtraction};
use shape::Heap;
use table::{Source, Table};

/// How far an endless set is checked before the sieve is offered. The rest is checked as the table grows.
const TRIAL_REACH: u64 = 256;
const BYTES_TO_LIST: u64 = 1 << 22;
/// A game with parameters is tried with arguments `first + step * slot`, to see whether any may be served.
const SAMPLES: [(i64, i64); 5] = [(1, 1), (2, 0), (1, 0), (9, -1), (0, 0)];

/// The rules of a game of one heap, shown to be exactly its moves at every heap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeapRules {
    Subtraction(SubtractionSet),
    Octal(OctalCode),
}

/// The rules of a game with these arguments, of which the heap's is ignored, and which argument is the heap.
pub fn heap_rules(program: &Program, id: GameId, args: &[i64]) -> Option<(HeapRules, usize)> {
    let game = &program.games[id.0];
    let heap = Heap::of(game).ok().filter(|_| args.len() == game.arity())?;
    let mut args = args.to_vec();
    args[heap.0] = 0;
    let rules = Subtraction { program, game, heap };
    let set = finite_set(&rules, &args).map(HeapRules::Subtraction);
    Some((set.or_else(|| octal_code(&rules, &args).map(HeapRules::Octal))?, heap.0))
}

fn is_position(rules: &Subtraction, args: &[i64]) -> bool {
    args[rules.game.parameters..].iter().all(|&arg| arg >= 0)
}

fn trial_amounts(rules: &Subtraction, args: &[i64], extent: Extent) -> Option<Vec<u64>> {
    (is_position(rules, args) && rules.extent()? == extent).then_some(())?;
    rules.amounts(args, TRIAL_REACH, None, &mut Memory::new(BYTES_TO_LIST).empty_lease())
}

fn finite_set(rules: &Subtraction, args: &[i64]) -> Option<SubtractionSet> {
    SubtractionSet::new(trial_amounts(rules, args, Extent::Finite)?)
}

fn octal_code(rules: &Subtraction, args: &[i64]) -> Option<OctalCode> {
    is_position(rules, args).then(|| code::recognise(rules.program, rules.game, rules.heap, args))?
}

/// A query with its arguments, the heap's being zero.
type Choice = (GameQuery, Vec<i64>);

pub struct OneHeap {
    program: Arc<Program>,
    memory: Memory,
    tables: Mutex<FxHashMap<Choice, Arc<Table>>>,
}

impl OneHeap {
    pub fn new(program: Arc<Program>, memory: Memory) -> Self {
        Self { program, memory, tables: Mutex::default() }
    }

    fn subtraction(&self, id: GameId, heap: Heap) -> Subtraction<'_> {
        Subtraction { program: &self.program, game: &self.program.games[id.0], heap }
    }

    /// The shared table for an octal game's values or an endless set's outcomes.
    fn table(&self, query: GameQuery, args: &[i64]) -> Result<Option<Arc<Table>>, Halt> {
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
        let share = |source| lock(&self.tables).entry(choice).or_insert(Arc::new(Table::new(source, memory))).clone();
        Ok(source.map(share))
    }
}

impl Backend for OneHeap {
    fn offer(&self, query: GameQuery) -> Result<Offer, String> {
        let game = &self.program.games[query.game.0];
        let rules = self.subtraction(query.game, Heap::of(game)?);
        let offer = |name: &str, bytes, power| Some(Offer { name: name.into(), bytes, power });
        let offer_at = |&(first, step): &(i64, i64)| {
            let args: Vec<i64> = (0..game.arity() as i64).map(|slot| first + step * slot).collect();
            match query.ask {
                Ask::Has(0) if trial_amounts(&rules, &args, Extent::Endless).is_some() => {
                    offer("a sieve from the P-positions (endless subtraction set)", 0.25, 1)
                }
                Ask::Grundy if finite_set(&rules, &args).is_some() => {
                    offer("one period (finite subtraction set)", 4096.0, 0)
                }
                Ask::Grundy if query.play == Play::Normal && octal_code(&rules, &args).is_some() => {
                    offer("sparse space (take and split)", 6.0, 1)
                }
                _ => None,
            }
        };
        SAMPLES[..if game.arity() == 1 { 1 } else { SAMPLES.len() }].iter().find_map(offer_at).ok_or_else(|| {
            if query.ask != Ask::Has(0) && rules.extent() == Some(Extent::Endless) {
                format!("the moves of `{}` grow with the heap, and more than outcomes are needed", game.name)
            } else {
                format!("`{}` is not shown to be a subtraction game, or an octal game in normal play", game.name)
            }
        })
    }

    fn reader(self: Arc<Self>, query: GameQuery) -> Box<dyn PointReader> {
        Box::new(reader::Reader::new(self, query))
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
