//! The backends: each puts one kind of solver behind one interface, and shares its tables among threads.
//!
//! | Backend | Games | Answers |
//! | --- | --- | --- |
//! | `one_heap/` | Subtraction and octal games | Grundy values, or outcomes |
//! | `levels/` | Two heaps that slide | Whether a position has a given small value |
//! | `boxes/lines.rs` | Three to six heaps that slide | Anything |
//! | `whole_table/` | Two heaps that slide | Every Grundy value |
//! | `boxes/marking.rs` | Any linear moves or translations | Whether a position has a given small value |

mod bits;
mod boxes;
mod cells;
mod choices;
mod levels;
mod one_heap;
mod saved;
mod whole_table;

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use upto_lang::Inapplicable;
use upto_lang::{GameId, GameQuery};
use upto_limits::lock;
use upto_limits::{Halt, Meter};

pub use self::bits::Bits;
pub use self::boxes::{Boxes, Lines, Marking};
pub use self::cells::cells_of_value;
pub use self::levels::Levels;
pub use self::one_heap::OneHeap;
pub use self::whole_table::WholeTable;

/// A solver that applies, as `explain` shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    /// The method, in words for the user.
    pub name: String,
    /// Its memory grows by this power of the size, at most.
    pub power: u32,
}

/// One kind of solver, for all the games of a program. Threads share it.
pub trait Backend: Send + Sync {
    /// How it would serve the query, or why it cannot. A game with parameters need only be served for some values.
    fn offer(&self, query: GameQuery) -> Result<Offer, Inapplicable>;

    /// Asked only for a query that it has offered to serve.
    fn reader(self: Arc<Self>, query: GameQuery) -> Box<dyn PointReader>;

    /// Writes what would be slow to compute again. Readers may be at work meanwhile.
    fn save(&self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// Loads what [`Backend::save`] wrote. `games` maps the game numbers of the saving program to games of this one.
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

    /// Grundy values already computed for a run of consecutive positions, to be asked for just after `get` at `args`.
    fn run(&self, _args: &[i64]) -> Option<Run<'_>> {
        None
    }

    /// The answers in a whole box, for the parameters of the last `get`, which must have had an answer.
    fn bits(&self) -> Option<Bits<'_>> {
        None
    }
}

/// The Grundy values of positions that differ only in their last argument, which counts up from `first`.
pub struct Run<'r> {
    /// The last argument of the position that `values` starts with.
    pub first: i64,
    /// One for each position, with no gaps.
    pub values: &'r [u16],
}

/// A cache that computes each value once. Computing one does not block threads that want another.
pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// Those that have been computed, in order.
    pub fn entries(&self) -> Vec<(K, V)>
    where
        K: Clone + Ord,
    {
        let mut entries: Vec<_> =
            lock(&self.0).iter().filter_map(|(key, cell)| Some((key.clone(), cell.get()?.clone()))).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries
    }

    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = lock(&self.0).entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }
}
