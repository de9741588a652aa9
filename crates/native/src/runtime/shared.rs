//! What all the threads that run one claim's code have in common.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex};

use upto_games::Games;
use upto_games::packed::SharedTable;
use upto_lang::{Callee, Program, Type};
use upto_limits::{Memory, lock};
use upto_number::Assumptions;
use upto_plan::Plan;

use super::dense::Dense;
use super::store::{StoreSpec, Window};

/// How many windows of each recurrence are kept for other threads, and for a resumed run, to start from.
const SHARED_WINDOWS: usize = 16;

/// The width of the integers in compiled code. A point that overflows them is left undecided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// 64-bit integers.
    Narrow,
    /// 128-bit integers.
    Wide,
}

impl Precision {
    /// The integer in a word that code of this precision wrote: narrow code writes only the low half.
    pub(crate) fn read(self, word: i128) -> i128 {
        match self {
            Self::Narrow => (word as i64).into(),
            Self::Wide => word,
        }
    }
}

/// Where a store keeps its values.
#[derive(Clone)]
pub(crate) enum Layout {
    /// In each thread's memo only.
    Hashed,
    /// The latest terms of a chain that starts at the index `from`, in each thread's window.
    Window { from: i64 },
    /// In one table that the threads share.
    Dense(Arc<Dense>),
}

pub(crate) enum Change {
    /// A dense table needs a larger box or wider entries.
    Enlarge {
        /// The length of each side of the box.
        extents: Vec<u64>,
        /// Bytes for each entry.
        width: usize,
    },
    /// A window was asked for a term that it had dropped, so a table of all the terms must replace it.
    KeepAll,
}

pub(crate) fn parameter_types(program: &Program, callee: Callee) -> &[Type] {
    static INDICES: [Type; 2] = [Type::Number, Type::Number];
    match callee {
        Callee::Definition(id) => &program.definitions[id.0].frame[..program.definitions[id.0].arity],
        Callee::Game(query) => &program.games[query.game.0].frame[..program.games[query.game.0].arity()],
        Callee::Data(id) => &INDICES[..program.data[id.0].arity],
    }
}

/// The shape of every table, which compiled code has built in. A change of shape starts a new generation.
pub(crate) struct Tables {
    pub generation: u64,
    pub layouts: Vec<Layout>,
}

pub(crate) struct Shared {
    pub plan: Arc<Plan>,
    pub games: Arc<Games>,
    pub precision: Precision,
    pub stores: Vec<StoreSpec>,
    /// For each store of a game whose arguments have a list.
    pub positions: Vec<Option<SharedTable>>,
    pub windows: Mutex<Vec<Vec<Window>>>,
    /// How many values each store has been given.
    computed: Vec<AtomicU64>,
    /// The bits of the `Assumptions` on which the values in the shared tables depend.
    assumptions: AtomicU8,
    latest_generation: AtomicU64,
}

impl Shared {
    pub fn new(
        plan: Arc<Plan>,
        games: Arc<Games>,
        precision: Precision,
        stores: Vec<StoreSpec>,
        memory: &Memory,
    ) -> Self {
        let is_of_positions = |spec: &StoreSpec| spec.has_lists && matches!(spec.callee, Callee::Game(_));
        Self {
            positions: stores.iter().map(|spec| is_of_positions(spec).then(|| SharedTable::new(memory))).collect(),
            windows: Mutex::new(vec![Vec::new(); stores.len()]),
            computed: stores.iter().map(|_| AtomicU64::new(0)).collect(),
            assumptions: AtomicU8::new(0),
            latest_generation: AtomicU64::new(0),
            plan,
            games,
            precision,
            stores,
        }
    }

    pub fn next_generation(&self, layouts: Vec<Layout>) -> Tables {
        Tables { generation: self.latest_generation.fetch_add(1, Relaxed) + 1, layouts }
    }

    pub fn is_current(&self, tables: &Tables) -> bool {
        self.latest_generation.load(Relaxed) == tables.generation
    }

    /// The assumptions on which the values in the shared tables depend.
    pub fn assumptions(&self) -> Assumptions {
        Assumptions::from_bits(self.assumptions.load(SeqCst))
    }

    /// To be called before a value that depends on these can reach a table, where any thread may read it.
    pub fn assume(&self, assumptions: Assumptions) {
        if !self.stores.is_empty() && !assumptions.without(self.assumptions()).is_empty() {
            self.assumptions.fetch_or(assumptions.to_bits(), SeqCst);
        }
    }

    /// Adds to the count of a store's values, and gives the total.
    pub(crate) fn count_computed(&self, store: usize, more: u64) -> u64 {
        self.computed[store].fetch_add(more, Relaxed) + more
    }

    pub(crate) fn share_window(&self, store: usize, window: Window) {
        let windows = &mut lock(&self.windows)[store];
        windows.push(window);
        windows.sort_by_key(|window| std::cmp::Reverse(window.top));
        windows.dedup_by_key(|window| window.top);
        windows.truncate(SHARED_WINDOWS);
    }

    /// The furthest shared window that ends strictly between the two indices.
    pub(crate) fn window_between(&self, store: usize, after: i64, before: i64) -> Option<Window> {
        lock(&self.windows)[store].iter().find(|window| after < window.top && window.top < before).cloned()
    }
}
