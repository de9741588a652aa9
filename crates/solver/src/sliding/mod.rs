//! Two-heap games whose moves slide along lines, solved one value at a time.
//!
//! A *cell* is a position. The *shell* of size `s` holds the cells whose larger heap is `s`: two edges and a corner. A
//! cell's *place* on its edge is its smaller heap. Every move leads to an earlier shell or to an earlier cell of the
//! same one, so shells can be solved in order.
//!
//! The cells of an edge lie on one row or column, so apart from terminals an edge holds at most one cell of each value,
//! and finding it takes constant time on average. The cost to size `N` is therefore linear in `N`, and the memory is
//! under one bit per size for each value. A game is *plain* if it slides only along rows, columns and perhaps
//! diagonals; its memory then stops growing, at the cost of about twice the time.
//! Further steps and rays can make the search on an edge longer: at worst it tries every line that still
//! lacks the value.
//!
//! The cells of value 1 in Nim on two heaps, where the value is the exclusive or:
//!
//! ```
//! use upto_solver::Meter;
//! use upto_solver::sliding::{Convention, SlidingGame, SlidingSolver};
//!
//! let meter = Meter::unlimited();
//! let mut solver = SlidingSolver::new(&SlidingGame::new(false, []), Convention::Normal, 1, meter.memory());
//! let mut cells = Vec::new();
//! while solver.next_size() <= 9999 {
//!     cells.extend(solver.advance(9999, &meter)?.cells(1));
//! }
//! assert_eq!(cells.len(), 10_000);
//! assert!(cells.iter().all(|cell| cell.x ^ cell.y == 1));
//! # Ok::<(), upto_solver::Halt>(())
//! ```

mod free_set;
mod level;
mod rules;
mod trailing;
mod wide;

use std::io::{self, Read, Write};
use std::ops::Range;

use upto_limits::{Halt, Lease, Memory, Meter};

use crate::bytes::{damaged, read_word, read_words, write_words};
use level::{EdgeOutput, Irregular, Level};
pub use rules::{Cell, Convention, Edge, Ray, SlidingGame};
use trailing::Trail;
#[doc(hidden)]
pub use trailing::room_for_lines;
use wide::WideLevel;

/// The most sizes that are solved at once. A batch never crosses a multiple of it.
#[doc(hidden)]
pub const BATCH: usize = 1024;

/// Stands in [`Shells::places`] for an edge without the value.
#[doc(hidden)]
pub const NO_PLACE: u64 = u64::MAX;

/// More sizes than could ever be solved.
const SIZE_LIMIT: u64 = 1 << 60;
/// Added to the saved size if a [`Trail`] follows the levels.
const HAS_A_TRAIL: u64 = 1 << 63;

/// For each size of a batch, the place of one value on one edge.
type Places = [u64; BATCH];

/// The cells of low value in a run of shells.
#[derive(Debug)]
pub struct Shells {
    sizes: Range<u64>,
    /// By edge, then by value. A symmetric game has one edge.
    places: Vec<Vec<Places>>,
    /// The terminals and corners, by value.
    exceptions: Vec<Vec<Cell>>,
}

impl Shells {
    /// The sizes that are covered.
    pub fn sizes(&self) -> Range<u64> {
        self.sizes.clone()
    }

    fn slots(&self) -> Range<usize> {
        let first = self.sizes.start as usize % BATCH;
        first..first + (self.sizes.end - self.sizes.start) as usize
    }

    /// For each size, the smaller heap of the one cell on `edge` that has `value` and is not terminal, or
    /// else [`NO_PLACE`].
    ///
    /// # Panics
    /// If `value` is above the solver's highest, as do the other methods that take one.
    #[doc(hidden)]
    pub fn places(&self, value: u32, edge: Edge) -> &[u64] {
        &self.places[edge as usize % self.places.len()][value as usize][self.slots()]
    }

    /// The cells of `value` that [`Self::places`] leaves out, which are terminals and corners. Ascending.
    #[doc(hidden)]
    pub fn exceptions(&self, value: u32) -> &[Cell] {
        &self.exceptions[value as usize]
    }

    /// All cells of `value`, in no particular order.
    ///
    /// # Panics
    /// If `value` is above the solver's highest.
    pub fn cells(&self, value: u32) -> impl Iterator<Item = Cell> {
        let on_edge = move |edge: Edge| {
            let found = self.sizes().zip(self.places(value, edge)).filter(|(_, place)| **place != NO_PLACE);
            found.map(move |(size, &place)| edge.cell(size, place))
        };
        Edge::BOTH.into_iter().flat_map(on_edge).chain(self.exceptions(value).iter().copied())
    }
}

/// Finds the cells of the values `0..=highest`, in order of size. It keeps only the latest batch.
#[derive(Debug)]
pub struct SlidingSolver {
    game: SlidingGame,
    terminal_value: usize,
    /// One for each value if the game is plain, and otherwise none.
    levels: Vec<Level>,
    /// One for each value if the game has further steps or rays, and otherwise none.
    wide_levels: Vec<WideLevel>,
    shells: Shells,
    trail: Option<Trail>,
    memory: Memory,
    lease: Lease,
}

/// A batch whose work and memory are already charged, so that solving it cannot halt. Several solvers stay at the same
/// size if each prepares before any solves.
#[derive(Debug)]
#[must_use]
#[doc(hidden)]
pub struct Prepared<'a> {
    solver: &'a mut SlidingSolver,
    sizes: Range<u64>,
}

impl SlidingSolver {
    /// A solver at size 0, which asks `memory` before it grows.
    pub fn new(game: &SlidingGame, convention: Convention, highest: u32, memory: &Memory) -> Self {
        Self::of(game, usize::from(convention == Convention::Misere), highest as usize + 1, memory)
    }

    fn of(game: &SlidingGame, terminal_value: usize, values: usize, memory: &Memory) -> Self {
        let values = |plain: bool| (0..values).filter(move |_| game.is_plain() == plain);
        Self {
            game: game.clone(),
            terminal_value,
            levels: values(true).map(|_| Level::new(game, memory)).collect(),
            wide_levels: values(false).map(|value| WideLevel::new(game, value == terminal_value, memory)).collect(),
            shells: Shells { sizes: 0..0, places: Vec::new(), exceptions: Vec::new() },
            trail: None,
            memory: memory.clone(),
            lease: memory.empty_lease(),
        }
    }

    /// The least size that is not yet solved.
    pub fn next_size(&self) -> u64 {
        self.shells.sizes.end
    }

    /// Solves the next batch, going no further than the size `through`. A halt changes nothing.
    pub fn advance(&mut self, through: u64, meter: &Meter) -> Result<&Shells, Halt> {
        Ok(self.prepare(through, meter)?.solve())
    }

    /// The first half of [`Self::advance`]: charges the batch's work and memory.
    #[doc(hidden)]
    pub fn prepare(&mut self, through: u64, meter: &Meter) -> Result<Prepared<'_>, Halt> {
        let (start, batch) = (self.next_size(), BATCH as u64);
        let sizes = start..through.saturating_add(1).clamp(start, (start / batch + 1) * batch);
        let (values, edges) = (self.values(), self.game.edges().len());
        let terminals = terminals_in(&self.game, &sizes).len();
        let moves = 1 + self.game.steps.len() + self.game.rays.len();
        let work_owed: u64 = self.wide_levels.iter().map(WideLevel::work_owed).sum();
        meter.spend((sizes.end - start) * (values * edges * moves) as u64 / 2 + terminals as u64 + work_owed)?;
        self.wide_levels.iter_mut().for_each(WideLevel::settle);
        // Each shell has one corner, and a growing list may hold twice its length.
        let exceptions = 2 * (terminals + BATCH) * size_of::<Cell>();
        self.lease.resize((values * edges * size_of::<Places>() + exceptions) as u64)?;
        if self.shells.places.is_empty() {
            self.shells.places = vec![vec![[NO_PLACE; BATCH]; values]; edges];
            self.shells.exceptions = vec![Vec::new(); values];
        }
        self.consider_a_cut();
        let last_line = self.supply_lines(sizes.end, meter)?;
        self.levels.iter_mut().try_for_each(|level| level.reserve(last_line, sizes.end, terminals > 0))?;
        self.wide_levels.iter_mut().try_for_each(|level| level.reserve(sizes.end, terminals))?;
        Ok(Prepared { solver: self, sizes })
    }

    fn values(&self) -> usize {
        self.levels.len() + self.wide_levels.len()
    }

    /// The rules and settings, as words. Saved state is accepted only if it begins with the same.
    fn identity(&self) -> Vec<u64> {
        let counts = [self.game.diagonal.into(), self.terminal_value, self.values()];
        let SlidingGame { terminals, steps, rays, .. } = &self.game;
        let counts = counts.into_iter().chain([terminals.len(), steps.len(), rays.len()]);
        let cells = terminals.iter().chain(steps).chain(rays.iter().flat_map(|ray| [&ray.start, &ray.stride]));
        counts.map(|count| count as u64).chain(cells.flat_map(|cell| [cell.x, cell.y])).collect()
    }

    /// Writes the state. It carries no checksum.
    #[doc(hidden)]
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        write_words(out, &self.identity())?;
        write_words(out, &[self.next_size() | if self.trail.is_some() { HAS_A_TRAIL } else { 0 }])?;
        self.levels.iter().try_for_each(|level| level.save(out))?;
        self.wide_levels.iter().try_for_each(|level| level.save(out))?;
        self.save_trail(out)
    }

    /// Goes on from what [`Self::save`] wrote for a solver that was made with the same arguments.
    #[doc(hidden)]
    pub fn restore(self, input: &mut dyn Read) -> io::Result<Self> {
        self.restore_at(input, 0)
    }

    fn restore_at(mut self, input: &mut dyn Read, depth: usize) -> io::Result<Self> {
        let identity = self.identity();
        if read_words(input, identity.len())? != identity {
            return Err(damaged());
        }
        let word = read_word(input)?;
        let size = Some(word & !HAS_A_TRAIL).filter(|&size| size < SIZE_LIMIT).ok_or_else(damaged)?;
        self.shells.sizes = size..size;
        self.levels.iter_mut().try_for_each(|level| level.restore(input, size))?;
        self.wide_levels.iter_mut().try_for_each(|level| level.restore(input, size))?;
        if word & HAS_A_TRAIL != 0 {
            self.restore_trail(input, depth)?;
        }
        Ok(self)
    }
}

fn terminals_in<'a>(game: &'a SlidingGame, sizes: &Range<u64>) -> &'a [Cell] {
    let first_at = |size| game.terminals.partition_point(|cell| cell.size() < size);
    &game.terminals[first_at(sizes.start)..first_at(sizes.end)]
}

impl<'a> Prepared<'a> {
    /// The second half of [`SlidingSolver::advance`].
    pub fn solve(self) -> &'a Shells {
        let Self { solver: SlidingSolver { game, terminal_value, levels, wide_levels, shells, trail, .. }, sizes } =
            self;
        shells.sizes = sizes.clone();
        let slots = shells.slots();
        let mut corner_is_valued = [false; BATCH];
        for value in 0..levels.len() + wide_levels.len() {
            let mut outputs = Vec::with_capacity(2);
            for edge in &mut shells.places {
                let (lower, rest) = edge.split_at_mut(value);
                rest[0][slots.clone()].fill(NO_PLACE);
                outputs.push(EdgeOutput { lower, places: &mut rest[0] });
            }
            let exceptions = &mut shells.exceptions[value];
            *exceptions = Vec::new();
            let (mut size, mut terminals) = (sizes.start, terminals_in(game, &sizes));
            while size < sizes.end {
                let next_terminal = terminals.first().map_or(sizes.end, |cell| cell.size());
                if let Some(level) =
                    levels.get_mut(value).filter(|level| size < next_terminal && !level.corner_is_open())
                {
                    level.solve_regular(
                        size..next_terminal,
                        &mut outputs,
                        trail.as_ref().is_none_or(|trail| size < trail.cut),
                    );
                    size = next_terminal;
                    continue;
                }
                let (here, later) = terminals.split_at(terminals.partition_point(|cell| cell.size() == size));
                let corner = &mut corner_is_valued[size as usize % BATCH];
                let terminals_have_value = value == *terminal_value;
                let shell = Irregular { size, terminals: here, terminals_have_value, corner_has_lower_value: *corner };
                if terminals_have_value {
                    exceptions.extend(here);
                }
                let corner_has_value = match levels.get_mut(value) {
                    Some(level) => level.solve_irregular(&shell, &mut outputs),
                    None => wide_levels[value].solve(&shell, &mut outputs),
                };
                if corner_has_value {
                    exceptions.push(Cell { x: size, y: size });
                    *corner = true;
                }
                (size, terminals) = (size + 1, later);
            }
        }
        shells
    }
}
