//! A claim's compiled code and shared tables.
//!
//! The code has each table's shape built in. When a table must change shape, a new *generation* of tables and code is
//! made, and each thread moves to it at its next chance. The old generation still gives right answers meanwhile,
//! since its tables stay alive and a stored value never changes.

use std::sync::{Arc, Mutex};

use upto_games::Games;
use upto_lang::Type;
use upto_limits::lock;
use upto_limits::{Halt, Memory};
use upto_number::Assumptions;
use upto_plan::{Plan, Storage};

use crate::NotCompiled;
use crate::compile::{Code, compile};
use crate::runtime::context::MAX_WORDS;
use crate::runtime::dense::Dense;
use crate::runtime::shared::{Change, Layout, Precision, Shared, Tables, parameter_types};
use crate::runtime::store::StoreSpec;

/// Tables of one shape, and the code for them.
pub(crate) struct Generation {
    pub tables: Arc<Tables>,
    pub code: Code,
}

/// One claim, compiled for integers of one width. Threads share it, and each runs it through its own `Runner`.
pub struct Machine {
    pub(crate) shared: Arc<Shared>,
    pub(crate) memory: Memory,
    pub(crate) sizes: (i128, i128),
    pub(crate) point_words: usize,
    current: Mutex<Option<Arc<Generation>>>,
}

fn first_layout(spec: &StoreSpec, memory: &Memory) -> Result<Layout, Halt> {
    let extent = match (spec.key_words, spec.result_words) {
        _ if spec.has_lists => return Ok(Layout::Hashed),
        (1, 1) => 1 << 12,
        (2, 1) => 129,
        (3, 1) => 33,
        (4, 1) => 17,
        (5 | 6, 1) => 5,
        _ => return Ok(Layout::Hashed),
    };
    Ok(Layout::Dense(Arc::new(Dense::new(&vec![extent; spec.key_words], 1, spec.table.chain.is_some(), memory)?)))
}

impl Machine {
    /// Compiles the plan for sizes within `sizes`, or says why it cannot.
    pub fn new(
        plan: Arc<Plan>,
        games: Arc<Games>,
        memory: Memory,
        precision: Precision,
        sizes: (i128, i128),
    ) -> Result<Arc<Self>, NotCompiled> {
        let mut stores = Vec::new();
        for (&callee, storage) in &plan.storage {
            let Storage::Table(table) = *storage else { continue };
            let parameters = parameter_types(&plan.program, callee).to_vec();
            let result = plan.program.result_of(callee);
            let (key_words, result_words) = (parameters.iter().map(Type::width).sum(), result.width());
            let has_lists = parameters.iter().chain([&result]).any(Type::has_list);
            stores.push(StoreSpec { callee, table, parameters, result, has_lists, key_words, result_words });
        }
        let point_words = plan.claim.frame[..plan.claim.variables.len()].iter().map(Type::width).sum::<usize>();
        if stores
            .iter()
            .map(|spec| spec.key_words.max(spec.result_words))
            .chain([point_words])
            .any(|words| words >= MAX_WORDS)
        {
            return Err(NotCompiled::Declined(
                format!("a point, a call or a result has {MAX_WORDS} numbers or more").into(),
            ));
        }
        let layout = |spec: &StoreSpec| match (spec.table.chain.and_then(|chain| chain.lookback), spec.chain_from()) {
            (Some(_), Some(from)) => Ok(Layout::Window { from }),
            _ => first_layout(spec, &memory),
        };
        let layouts = stores.iter().map(layout).collect::<Result<_, Halt>>()?;
        let top = if precision == Precision::Wide { i128::MAX } else { i64::MAX.into() } - 2;
        let machine = Self {
            sizes: (sizes.0.max(-top), sizes.1.min(top)),
            shared: Arc::new(Shared::new(plan, games, precision, stores, &memory)),
            current: Mutex::new(None),
            memory,
            point_words,
        };
        machine.install(&mut lock(&machine.current), layouts)?;
        Ok(Arc::new(machine))
    }

    /// The assumptions, such as that probable primes are prime, on which the values in its tables depend.
    pub fn assumptions(&self) -> Assumptions {
        self.shared.assumptions()
    }

    /// Records the assumptions on which the values in restored tables depend.
    pub fn assume(&self, assumptions: Assumptions) {
        self.shared.assume(assumptions);
    }

    /// The greatest size up to `last` that the code was compiled for; `None` if it was not compiled for `first`.
    pub fn reach(&self, first: i128, last: i128) -> Option<i128> {
        (self.sizes.0..=self.sizes.1).contains(&first).then_some(last.min(self.sizes.1))
    }

    fn install(&self, current: &mut Option<Arc<Generation>>, layouts: Vec<Layout>) -> Result<(), NotCompiled> {
        let code = compile(&self.shared, &layouts, self.sizes)?;
        *current = Some(Arc::new(Generation { tables: Arc::new(self.shared.next_generation(layouts)), code }));
        Ok(())
    }

    pub(crate) fn replace_layouts(&self, layouts: Vec<Layout>) -> Result<(), NotCompiled> {
        self.install(&mut lock(&self.current), layouts)
    }

    pub(crate) fn current(&self) -> Arc<Generation> {
        lock(&self.current).clone().expect("a machine is compiled when it is made")
    }

    /// Starts a generation with the store's table changed, unless another thread has already replaced `seen`.
    pub(crate) fn change(&self, seen: &Tables, store: usize, change: &Change) -> Result<(), Halt> {
        let mut current = lock(&self.current);
        if !self.shared.is_current(seen) {
            return Ok(());
        }
        let mut layouts = seen.layouts.clone();
        layouts[store] = match (change, &layouts[store]) {
            (Change::Enlarge { extents, width }, Layout::Dense(dense)) => {
                Layout::Dense(Arc::new(dense.enlarged(extents, *width, &self.memory)?))
            }
            _ => first_layout(&self.shared.stores[store], &self.memory)?,
        };
        // It has compiled once, so only memory for the code can be lacking.
        self.install(&mut current, layouts).map_err(|_| Halt::OutOfMemory { needed: self.memory.limit() })
    }
}
