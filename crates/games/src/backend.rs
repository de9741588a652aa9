//! What a fast solver must offer in order to answer game queries.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use upto_lang::{GameId, GameQuery, Program};
use upto_limits::{Halt, Memory, Meter};

use crate::history::lock;

/// A solver that applies, as `explain` shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub name: String,
    /// Its memory at size `n` is about `bytes * n^power`.
    pub bytes: f64,
    pub power: u32,
}

/// One kind of solver, for all the games of a program. Threads share it.
pub trait Backend: Send + Sync {
    /// For a game with parameters: whether it serves some of their values. Fails with the reason.
    fn offer(&self, query: GameQuery) -> Result<Offer, String>;

    /// Asked only for a query that it has offered to serve.
    fn reader(self: Arc<Self>, query: GameQuery) -> Box<dyn PointReader>;

    /// Writes what would be slow to compute again. Readers may be at work meanwhile.
    fn save(&self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// Takes over what [`Backend::save`] wrote. `games` says which game of this program each of the writer's is.
    fn restore(&self, _input: &mut dyn Read, _games: &[Option<GameId>]) -> io::Result<()> {
        Ok(())
    }

    /// Positions whose answers are in the tables that it saves, for an audit: the least ones, and some of each
    /// order of magnitude.
    fn sample_of_saved(&self) -> Vec<(GameQuery, Vec<i64>)> {
        Vec::new()
    }
}

/// One thread's access to one query.
pub trait PointReader: Send {
    /// The answer, with truth as 0 or 1, for the parameters and then the coordinates. `None` means that
    /// this point is not served here, and says nothing about the game.
    fn get(&mut self, args: &[i64], meter: &Meter) -> Result<Option<i64>, Halt>;

    /// Grundy values that are at hand beside the point that was just served.
    fn run(&self, _args: &[i64]) -> Option<Run<'_>> {
        None
    }
}

/// The Grundy values of positions that differ only in their last argument, which counts up from `first`.
pub struct Run<'r> {
    pub first: i64,
    pub values: &'r [u16],
}

/// Every backend, the fastest first.
pub fn all(program: &Arc<Program>, memory: &Memory) -> Vec<Arc<dyn Backend>> {
    vec![
        // Games of one heap.
        Arc::new(crate::one_heap::OneHeap::new(program.clone(), memory.clone())),
        // Single small values of games that slide.
        Arc::new(crate::levels::Levels::new(program.clone(), memory.clone())),
        // Games of three or more heaps that slide.
        Arc::new(crate::lines::Lines::new(program.clone(), memory.clone())),
        // The whole table.
        Arc::new(crate::whole_table::WholeTable::new(program.clone(), memory.clone())),
    ]
}

/// Computes each value once, without holding up those who want another.
pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = lock(&self.0).entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }
}
