//! A claim's compiled code and shared tables.
//!
//! The code has each table's shape built in. When a table must change shape, a new generation is
//! compiled, and each thread moves to it at its next chance; the old one stays right meanwhile.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cranelift_codegen::isa::CallConv;
use upto_games::Games;
use upto_lang::{Callee, Program, Type};
use upto_limits::{Halt, Memory};
use upto_number::Assumptions;
use upto_plan::{Plan, Storage};

use crate::compile::{Code, compile};
use crate::context::MAX_WORDS;
use crate::dense::Dense;
use crate::store::{StoreSpec, Window};

/// How many windows of each recurrence are kept for other threads, and for a resumed run, to start from.
const SHARED_WINDOWS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// 64-bit integers.
    Narrow,
    /// 128-bit integers.
    Wide,
}

impl Precision {
    /// A word as code of this precision wrote it: narrow code writes only the low half.
    pub(crate) fn read(self, word: i128) -> i128 {
        match self {
            Self::Narrow => (word as i64).into(),
            Self::Wide => word,
        }
    }
}

#[derive(Clone)]
pub(crate) enum Layout {
    Hashed,
    Window { from: i64 },
    Dense(Arc<Dense>),
}

pub(crate) enum Change {
    Enlarge {
        extents: Vec<u64>,
        width: usize,
    },
    /// A window was asked for a term that it had let go.
    KeepAll,
}

/// All that the code of one generation depends on.
pub(crate) struct Blueprint<'a> {
    pub plan: &'a Plan,
    pub stores: &'a [StoreSpec],
    pub layouts: &'a [Layout],
    pub precision: Precision,
    pub sizes: (i128, i128),
    pub call_conv: CallConv,
}

pub(crate) struct Generation {
    pub number: u64,
    pub layouts: Vec<Layout>,
    pub code: Code,
}

pub struct Machine {
    pub(crate) plan: Arc<Plan>,
    pub(crate) games: Arc<Games>,
    pub(crate) memory: Memory,
    pub(crate) precision: Precision,
    pub(crate) sizes: (i128, i128),
    pub(crate) stores: Vec<StoreSpec>,
    pub(crate) point_words: usize,
    pub(crate) windows: Mutex<Vec<Vec<Window>>>,
    computed: Vec<AtomicU64>,
    /// What the values in the shared tables rest on.
    assumptions: AtomicU8,
    current: Mutex<Option<Arc<Generation>>>,
    current_number: AtomicU64,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn parameter_types(program: &Program, callee: Callee) -> Vec<Type> {
    match callee {
        Callee::Definition(id) => program.definitions[id.0].frame[..program.definitions[id.0].arity].to_vec(),
        Callee::Game(query) => program.games[query.game.0].frame[..program.games[query.game.0].arity()].to_vec(),
        Callee::Data(id) => vec![Type::Number; program.data[id.0].arity],
    }
}

fn first_layout(spec: &StoreSpec, memory: &Memory) -> Result<Layout, Halt> {
    let extent = match (spec.key_words, spec.result_words) {
        (1, 1) => 1 << 12,
        (2, 1) => 129,
        (3, 1) => 33,
        (4, 1) => 17,
        (5 | 6, 1) => 5,
        _ => return Ok(Layout::Hashed),
    };
    Ok(Layout::Dense(Arc::new(Dense::new(&vec![extent; spec.key_words], 1, memory)?)))
}

impl Machine {
    /// Compiles the plan for sizes within `sizes`, or says why it cannot.
    pub fn new(
        plan: Arc<Plan>,
        games: Arc<Games>,
        memory: Memory,
        precision: Precision,
        sizes: (i128, i128),
    ) -> Result<Arc<Self>, String> {
        let mut stores = Vec::new();
        for (&callee, storage) in &plan.storage {
            let Storage::Table(table) = *storage else { continue };
            let parameters = parameter_types(&plan.program, callee);
            let (key_words, result_words) =
                (parameters.iter().map(Type::width).sum(), plan.program.result_of(callee).width());
            stores.push(StoreSpec { callee, table, parameters, key_words, result_words });
        }
        let point_words = plan.claim.frame[..plan.claim.variables.len()].iter().map(Type::width).sum::<usize>();
        if stores
            .iter()
            .map(|spec| spec.key_words.max(spec.result_words))
            .chain([point_words])
            .any(|words| words >= MAX_WORDS)
        {
            return Err(format!("a point, a call or a result has {MAX_WORDS} numbers or more"));
        }
        let layout = |spec: &StoreSpec| match (spec.table.chain.and_then(|chain| chain.lookback), spec.chain_from()) {
            (Some(_), Some(from)) => Ok(Layout::Window { from }),
            _ => first_layout(spec, &memory),
        };
        let layouts = stores.iter().map(layout).collect::<Result<_, _>>().map_err(|halt| halt.to_string())?;
        let top = if precision == Precision::Wide { i128::MAX } else { i64::MAX.into() } - 2;
        let machine = Self {
            sizes: (sizes.0.max(-top), sizes.1.min(top)),
            windows: Mutex::new(vec![Vec::new(); stores.len()]),
            computed: stores.iter().map(|_| AtomicU64::new(0)).collect(),
            assumptions: AtomicU8::new(0),
            current: Mutex::new(None),
            current_number: AtomicU64::new(0),
            plan,
            games,
            memory,
            precision,
            stores,
            point_words,
        };
        machine.install(&mut lock(&machine.current), layouts)?;
        Ok(Arc::new(machine))
    }

    /// How far towards `last` the code can count from `first`, if at all.
    pub fn reach(&self, first: i128, last: i128) -> Option<i128> {
        (self.sizes.0..=self.sizes.1).contains(&first).then_some(last.min(self.sizes.1))
    }

    fn install(&self, current: &mut Option<Arc<Generation>>, layouts: Vec<Layout>) -> Result<(), String> {
        let code = compile(self, &layouts)?;
        let number = self.current_number.fetch_add(1, Relaxed) + 1;
        *current = Some(Arc::new(Generation { number, layouts, code }));
        Ok(())
    }

    pub(crate) fn replace_layouts(&self, layouts: Vec<Layout>) -> Result<(), String> {
        self.install(&mut lock(&self.current), layouts)
    }

    pub(crate) fn current(&self) -> Arc<Generation> {
        lock(&self.current).clone().expect("a machine is compiled when it is made")
    }

    pub(crate) fn is_current(&self, generation: &Generation) -> bool {
        self.current_number.load(Relaxed) == generation.number
    }

    /// Makes the change, unless another thread has moved on from `seen` first.
    pub(crate) fn change(&self, seen: &Generation, store: usize, change: &Change) -> Result<(), Halt> {
        let mut current = lock(&self.current);
        if !self.is_current(seen) {
            return Ok(());
        }
        let mut layouts = seen.layouts.clone();
        layouts[store] = match (change, &layouts[store]) {
            (Change::Enlarge { extents, width }, Layout::Dense(dense)) => {
                Layout::Dense(Arc::new(dense.enlarged(extents, *width, &self.memory)?))
            }
            _ => first_layout(&self.stores[store], &self.memory)?,
        };
        // It has compiled once, so only memory for the code can be lacking.
        self.install(&mut current, layouts).map_err(|_| Halt::OutOfMemory { needed: self.memory.limit() })
    }

    /// What the values in the shared tables rest on.
    pub fn assumptions(&self) -> Assumptions {
        Assumptions::from_bits(self.assumptions.load(SeqCst))
    }

    /// To be called before a value that rests on these can reach a table, where any thread may read it.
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
