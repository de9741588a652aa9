//! Every Grundy value of a two-heap game of slides and finite steps, in about constant time for each cell.
//!
//! A *cell* is a position. A *step* takes fixed amounts from the heaps, and a *slide* takes any positive multiple of
//! its *stride*. Each line of a slide keeps the set of values met on it, so a mex needs no walk over the options.
//!
//! The *size* of a cell is its larger heap, and its *depth* the smaller. A *strip* is a run of sizes,
//! computed depth by depth. No move raises size or depth, so a strip need only stay behind the one before
//! it, and each thread can work on a strip of its own. [`Band`] serves cells of small depth far out.
//!
//! A row of the Grundy values of Wythoff's game (A004481), by each of the two:
//!
//! ```
//! use upto_solver::table::{Band, Table, TableGame, TerminalRegion};
//! use upto_solver::{Meter, sliding::Convention};
//!
//! let meter = Meter::unlimited();
//! let nowhere = TerminalRegion { smaller: 0, larger: 0 };
//! let wythoff = TableGame::new(vec![[1, 0], [0, 1], [1, 1]], vec![], nowhere, true).unwrap();
//! let is_terminal = &mut |_, _| Some(false);
//!
//! let mut band = Band::new(wythoff.clone(), Convention::Normal, 0, meter.memory());
//! band.extend(3, 9, is_terminal, &meter)?;
//! assert_eq!(band.row(3)[..10], [3, 4, 5, 6, 2, 0, 1, 9, 10, 12]);
//!
//! let table = Table::new(wythoff, Convention::Normal, None, meter.memory());
//! let mut from_the_diagonal = Vec::<u32>::new();
//! while let Some(strip) = table.next_strip(9, &meter)? {
//!     let computed = strip.compute(is_terminal, &mut |hook| {
//!         if hook.depth == 3 {
//!             from_the_diagonal.extend(hook.arms[0]);
//!         }
//!     });
//!     assert!(computed.is_some());
//! }
//! assert_eq!(from_the_diagonal[..7], [6, 2, 0, 1, 9, 10, 12]);
//! # Ok::<(), upto_solver::Halt>(())
//! ```

mod band;
mod lines;
mod rules;
mod saved;

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use band::Band;
use lines::Lines;
pub use rules::{IsTerminal, LONGEST_TAKE, TableGame, Take, TerminalRegion};
use upto_limits::{Halt, Lease, Memory, Meter};

use crate::sliding::Convention;

/// The sizes in a strip.
#[doc(hidden)]
pub const STRIP: usize = 128;
/// The depths between two reports of progress to the next strip.
const DEPTHS_PER_REPORT: usize = 64;
const FINISHED: usize = usize::MAX;

/// The cells of one depth in one strip. They form two *arms*, one on each side of the main diagonal.
#[non_exhaustive]
pub struct Hook<'a> {
    /// The smaller heap.
    pub depth: usize,
    /// The larger heap at the start of the arms.
    pub first_size: usize,
    /// The values at `(size, depth)`, and at `(depth, size)`.
    pub arms: [&'a [u32]; 2],
}

/// A strip's progress and values, which the next strip reads.
struct Trail {
    first_size: usize,
    depths_done: AtomicUsize,
    /// By depth, arm and size. Empty if the game has no finite steps.
    values: Vec<AtomicU32>,
    _lease: Lease,
}

impl Trail {
    fn new(table: &Table, first_size: usize) -> Result<Self, Halt> {
        let kept = if table.game.steps.is_empty() { 0 } else { table.cells_up_to(first_size + STRIP) };
        let _lease = table.memory.lease(4 * kept as u64)?;
        Ok(Self { first_size, depths_done: 0.into(), values: (0..kept).map(|_| AtomicU32::new(0)).collect(), _lease })
    }

    fn wait_for(&self, depths: usize) {
        for tries in (0u64..).take_while(|_| self.depths_done.load(Acquire) < depths) {
            if tries < 200 { std::thread::yield_now() } else { std::thread::sleep(Duration::from_micros(200)) }
        }
    }

    fn at(&self, x: usize, y: usize, symmetric: bool) -> &AtomicU32 {
        let row = if symmetric { x.min(y) } else { 2 * x.min(y) + usize::from(x < y) };
        &self.values[row * STRIP + x.max(y) - self.first_size]
    }
}

/// Where the next strip starts, and what it takes over from the last.
struct Front {
    next_size: usize,
    lines: Arc<Lines>,
    trail: Option<Arc<Trail>>,
}

/// Hands out the strips of a table in order. Threads share it.
pub struct Table {
    game: TableGame,
    convention: Convention,
    expected_sizes: Option<usize>,
    memory: Memory,
    front: Mutex<Front>,
    /// The first size of the first strip that was left unfinished. Later strips depend on it, so they are void.
    spoiled_from: AtomicUsize,
}

impl Table {
    /// A table with nothing computed yet. Giving the number of sizes that will be wanted saves memory.
    pub fn new(game: TableGame, convention: Convention, expected_sizes: Option<usize>, memory: &Memory) -> Self {
        let front = Mutex::new(Front { next_size: 0, lines: Lines::none(memory).into(), trail: None });
        let spoiled_from = usize::MAX.into();
        Self { game, convention, expected_sizes, memory: memory.clone(), front, spoiled_from }
    }

    /// The next strip, if it starts at `last` or before. All its work is charged to `meter` here, since later strips
    /// wait for it and so it cannot be broken off. A halt leaves the table as it was.
    pub fn next_strip(&self, last: usize, meter: &Meter) -> Result<Option<Strip<'_>>, Halt> {
        let front = &mut *upto_limits::lock(&self.front);
        let sizes = front.next_size..front.next_size + STRIP;
        if sizes.start > last {
            return Ok(None);
        }
        meter.spend(self.cells_up_to(sizes.end) as u64)?;
        if front.lines.sizes < sizes.end {
            self.grow(front, sizes.end)?;
        }
        let lines = front.lines.clone();
        let trail = Arc::new(Trail::new(self, sizes.start)?);
        front.next_size = sizes.end;
        Ok(Some(Strip { table: self, sizes, lines, before: front.trail.replace(trail.clone()), trail }))
    }

    /// About how much memory is in use at this size. Some two fifths of the room for the sets is never touched.
    #[doc(hidden)]
    pub fn bytes_at(&self, size: usize) -> f64 {
        0.6 * lines::Layout::new(&self.game, size).bytes() as f64
    }

    /// The cells of the strip that ends at this size, with those that its first arms lack.
    fn cells_up_to(&self, end: usize) -> usize {
        STRIP * end * if self.game.symmetric { 1 } else { 2 }
    }

    /// Moves the lines' sets to room for at least `needed` sizes, once every strip under way has finished.
    fn grow(&self, front: &mut Front, needed: usize) -> Result<(), Halt> {
        let mut roomy = self.expected_sizes.map_or(0, |sizes| sizes.next_multiple_of(STRIP));
        while roomy / 4 >= needed {
            roomy /= 4;
        }
        front.trail.iter().for_each(|trail| trail.wait_for(FINISHED));
        // A strip lets go of the sets a moment after it has finished.
        while Arc::strong_count(&front.lines) > 1 {
            std::thread::yield_now();
        }
        let lines = Arc::get_mut(&mut front.lines).expect("no strip is under way");
        let mut spare = if roomy >= needed { roomy - needed } else { needed / 2 };
        loop {
            match lines.grow(&self.game, needed + spare) {
                Err(_) if spare > 0 => spare /= 2,
                result => return result,
            }
        }
    }
}

/// A strip that should be computed without delay: later ones wait for it, and fail if it is dropped unfinished.
pub struct Strip<'t> {
    table: &'t Table,
    sizes: Range<usize>,
    lines: Arc<Lines>,
    before: Option<Arc<Trail>>,
    trail: Arc<Trail>,
}

impl Strip<'_> {
    /// The sizes that it covers.
    pub fn sizes(&self) -> Range<usize> {
        self.sizes.clone()
    }

    /// Shows each hook to `visit`, in order of depth. `None` means that they must be discarded, because
    /// `is_terminal` could not tell, here or in an earlier strip.
    pub fn compute(self, is_terminal: IsTerminal, visit: &mut dyn FnMut(Hook)) -> Option<()> {
        let (game, mut arms) = (&self.table.game, [[0; STRIP]; 2]);
        let is_plain_wythoff = game.symmetric && game.steps.is_empty() && game.slides.contains(&[1, 1]);
        let mut scratch = Scratch::default();
        for depth in 0..self.sizes.end {
            if depth % DEPTHS_PER_REPORT == 0 {
                self.trail.depths_done.store(depth, Release);
                self.before.iter().for_each(|before| before.wait_for(depth + DEPTHS_PER_REPORT));
                if self.table.spoiled_from.load(Relaxed) < self.sizes.start {
                    return None;
                }
            }
            let sizes = self.sizes.start.max(depth)..self.sizes.end;
            let [first, second] = arms.each_mut().map(|arm| &mut arm[..sizes.len()]);
            let all_move = depth > 0 && (depth >= game.region.smaller || sizes.start >= game.region.larger);
            if is_plain_wythoff && all_move {
                self.lines.fill_arm(depth, sizes.start, first);
            } else {
                for (size, value) in sizes.clone().zip(&mut *first) {
                    *value = self.cell(size, depth, is_terminal, &mut scratch)?;
                }
                for (index, size) in sizes.clone().enumerate().filter(|_| !game.symmetric) {
                    second[index] =
                        if size == depth { first[0] } else { self.cell(depth, size, is_terminal, &mut scratch)? };
                }
            }
            visit(Hook { depth, first_size: sizes.start, arms: [first, if game.symmetric { first } else { second }] });
        }
        self.trail.depths_done.store(FINISHED, Release);
        Some(())
    }

    #[inline(always)]
    fn cell(&self, x: usize, y: usize, is_terminal: IsTerminal, scratch: &mut Scratch) -> Option<u32> {
        let (game, Scratch { through, stepped_to }) = (&self.table.game, scratch);
        through.clear();
        through.extend(self.lines.through(x, y));
        through.extend(game.symmetric.then_some(y));
        let value = if game.has_no_moves(x, y, is_terminal)? {
            rules::final_value(self.table.convention)
        } else {
            stepped_to.clear();
            for (x, y) in game.steps.iter().filter_map(|step| x.checked_sub(step[0]).zip(y.checked_sub(step[1]))) {
                let trail = self.before.as_ref().filter(|_| x.max(y) < self.sizes.start).unwrap_or(&self.trail);
                stepped_to.push(trail.at(x, y, game.symmetric).load(Relaxed) as usize);
            }
            self.lines.mex(through, stepped_to)
        };
        self.lines.insert(through, value);
        if !game.steps.is_empty() {
            self.trail.at(x, y, game.symmetric).store(value as u32, Relaxed);
        }
        Some(value as u32)
    }
}

#[derive(Default)]
struct Scratch {
    through: Vec<usize>,
    stepped_to: Vec<usize>,
}

impl Drop for Strip<'_> {
    fn drop(&mut self) {
        if self.trail.depths_done.load(Relaxed) != FINISHED {
            self.table.spoiled_from.fetch_min(self.sizes.start, Relaxed);
            self.trail.depths_done.store(FINISHED, Release);
        }
    }
}
