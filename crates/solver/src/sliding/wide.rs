//! The cells of one value in a game with steps or rays besides the plain slides.
//!
//! The rule is that of a plain level: a cell that is not terminal has the value exactly when it has no lower value and
//! no option has this one. Every further move takes from both heaps, so it leads to an earlier shell. A step is looked
//! up in the recent shells. For each ray, a cell of the value *closes* one line, from the cell plus the ray's start
//! onwards: no cell there can have the value. A line meets a shell at most once, so it is enough to mark the whole line
//! on reaching the shell of its first closed cell.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Read, Write};

use upto_limits::{Halt, Lease, Memory};

use super::free_set::FreeSet;
use super::level::{EdgeOutput, Irregular, has_place, slot_of};
use super::{BATCH, Cell, Edge, NO_PLACE, SlidingGame};
use crate::bytes::{damaged, read_word, read_words, write_words};

const DIAGONAL: Cell = Cell { x: 1, y: 1 };

/// The lines of one direction that are still open.
#[derive(Debug)]
struct Lines {
    stride: Cell,
    /// How many lines interleave on one straight line: the common factor of the stride.
    phases: u64,
    /// Those through or above the origin, and those below it, each numbered outwards.
    sides: [FreeSet; 2],
}

impl Lines {
    fn new(stride: Cell, memory: &Memory) -> Self {
        let divides = |factor: &u64| stride.x.is_multiple_of(*factor) && stride.y.is_multiple_of(*factor);
        let phases = (1..=stride.place()).rfind(divides).unwrap_or(1);
        Self { stride, phases, sides: [0, 1].map(|least| FreeSet::starting_at(least, memory)) }
    }

    /// The side and number of the line through a cell.
    #[inline(always)]
    fn through(&self, cell: Cell) -> (usize, u64) {
        let (up, across) = (self.stride.x * cell.y, self.stride.y * cell.x);
        let phase = if self.phases == 1 { 0 } else { cell.x % self.stride.x * self.phases / self.stride.x };
        (usize::from(up < across), up.abs_diff(across) + phase)
    }

    /// No line through a cell of at most this size has a greater number.
    fn greatest(&self, size: u64) -> u64 {
        size.saturating_add(1).saturating_mul(self.stride.size())
    }

    #[inline(always)]
    fn is_open(&self, cell: Cell) -> bool {
        let (side, number) = self.through(cell);
        self.sides[side].is_free(number)
    }

    #[inline(always)]
    fn close(&mut self, cell: Cell) {
        let (side, number) = self.through(cell);
        self.sides[side].take(number);
    }
}

/// A line to close: the size and heaps of its first blocked cell, and the index of its direction.
type Closing = Reverse<[u64; 4]>;

#[derive(Debug)]
pub(super) struct WideLevel {
    game: SlidingGame,
    /// The open columns and rows, which cross the upper and the lower edge.
    crossings: [FreeSet; 2],
    directions: Vec<Lines>,
    /// The start of each ray, with the index of its direction.
    rays: Vec<(Cell, usize)>,
    /// The index of the diagonal direction.
    diagonal: Option<usize>,
    pending: BinaryHeap<Closing>,
    /// The place of the value on each edge of the latest shells, in a ring. A corner counts as upper.
    recent: Vec<[u64; 2]>,
    /// No terminal of this value has this size or more.
    terminals_end: u64,
    /// How many cells were tried in vain and are not yet charged to the meter.
    misses: u64,
    lease: Lease,
}

impl WideLevel {
    pub fn new(game: &SlidingGame, terminals_have_value: bool, memory: &Memory) -> Self {
        let plain = game.diagonal.then_some((DIAGONAL, DIAGONAL));
        let (mut directions, mut rays) = (Vec::<Lines>::new(), Vec::new());
        for (start, stride) in plain.into_iter().chain(game.rays.iter().map(|ray| (ray.start, ray.stride))) {
            let index = directions.iter().position(|lines| lines.stride == stride).unwrap_or_else(|| {
                directions.push(Lines::new(stride, memory));
                directions.len() - 1
            });
            rays.push((start, index));
        }
        Self {
            game: game.clone(),
            crossings: [(); 2].map(|()| FreeSet::starting_at(0, memory)),
            diagonal: directions.iter().position(|lines| lines.stride == DIAGONAL),
            directions,
            rays,
            pending: BinaryHeap::new(),
            recent: Vec::new(),
            terminals_end: game.terminals.last().filter(|_| terminals_have_value).map_or(0, |cell| cell.size() + 1),
            misses: 0,
            lease: memory.empty_lease(),
        }
    }

    /// The work of the last batch's searches, which could not be known beforehand and is charged with the next.
    pub fn work_owed(&self) -> u64 {
        self.misses
    }

    /// Records that the work_owed has been charged.
    pub fn settle(&mut self) {
        self.misses = 0;
    }

    /// The length of `recent`, which must reach back as far as the longest step. It grows only while it holds every
    /// shell, so that no entry has to move.
    fn ring_length(&self, last_size: u64) -> u64 {
        let reach = self.game.steps.last().map_or(0, |step| step.size());
        (reach.min(last_size) + 1).next_power_of_two()
    }

    pub fn reserve(&mut self, last_size: u64, terminals: usize) -> Result<(), Halt> {
        self.crossings.iter_mut().try_for_each(|set| set.reserve(last_size))?;
        for lines in &mut self.directions {
            let greatest = lines.greatest(last_size);
            lines.sides.iter_mut().try_for_each(|set| set.reserve(greatest))?;
        }
        let ring = self.ring_length(last_size).max(self.recent.len() as u64);
        let closings = (self.pending.len() + (2 * BATCH + terminals) * self.game.rays.len()) as u64;
        self.lease.cover(2 * (ring * size_of::<[u64; 2]>() as u64 + closings * size_of::<Closing>() as u64))?;
        self.recent.resize(ring as usize, [NO_PLACE; 2]);
        Ok(())
    }

    /// Whether a cell of a recent shell has the value.
    #[inline(always)]
    fn has_value(&self, cell: Cell) -> bool {
        let size = cell.size();
        self.recent[size as usize & (self.recent.len() - 1)][usize::from(cell.x > cell.y)] == cell.place()
            || size < self.terminals_end && self.game.terminals.binary_search(&cell).is_ok()
    }

    /// Whether no step or ray leads from the cell to the value.
    #[inline(always)]
    fn is_clear(&self, cell: Cell) -> bool {
        let reaches_value = |step: &Cell| {
            cell.x >= step.x && cell.y >= step.y && self.has_value(Cell { x: cell.x - step.x, y: cell.y - step.y })
        };
        self.directions.iter().all(|lines| lines.is_open(cell)) && !self.game.steps.iter().any(reaches_value)
    }

    /// The least place below `end` on the edge that has no option of the value, and is not `excluded`.
    #[inline(always)]
    fn find(&mut self, edge: Edge, size: u64, end: u64, excluded: impl Fn(u64) -> bool) -> u64 {
        let nearest = self.diagonal.map_or(0, |index| self.directions[index].sides[edge as usize].lowest());
        let end = end.min((size + 1).saturating_sub(nearest));
        let mut place = self.crossings[edge as usize].lowest();
        while place < end {
            if self.is_clear(edge.cell(size, place)) && !excluded(place) {
                return place;
            }
            self.misses += 1;
            place = self.crossings[edge as usize].after(place);
        }
        NO_PLACE
    }

    #[inline(always)]
    fn take(&mut self, cell: Cell) {
        self.crossings[0].take(cell.x);
        self.crossings[1].take(cell.y);
        for &(start, index) in &self.rays {
            if start == self.directions[index].stride {
                self.directions[index].close(cell);
            } else {
                let first = Cell { x: cell.x + start.x, y: cell.y + start.y };
                self.pending.push(Reverse([first.size(), first.x, first.y, index as u64]));
            }
        }
    }

    /// Solves the next shell, and says whether the corner has the value without being terminal.
    #[inline]
    pub fn solve(&mut self, shell: &Irregular, outputs: &mut [EdgeOutput]) -> bool {
        let (size, slot) = (shell.size, slot_of(shell.size));
        while let Some(&Reverse([_, x, y, index])) = self.pending.peek().filter(|next| next.0[0] <= size) {
            self.directions[index as usize].close(Cell { x, y });
            self.pending.pop();
        }
        let is_terminal = |cell| !shell.terminals.is_empty() && shell.terminals.binary_search(&cell).is_ok();
        let valued = if shell.terminals_have_value { shell.terminals } else { &[] };
        let mut places = [NO_PLACE; 2];
        for (edge, output) in Edge::BOTH.into_iter().zip(outputs) {
            // A terminal blocks only the cells that can move to it.
            let blocker = valued.iter().find(|cell| **cell == edge.cell(size, cell.place()));
            let excluded = |place| has_place(output.lower, slot, place) || is_terminal(edge.cell(size, place));
            places[edge as usize] = self.find(edge, size, blocker.map_or(size, |cell| cell.place()), excluded);
            output.places[slot] = places[edge as usize];
        }
        if self.game.symmetric {
            places[1] = places[0];
        }
        for edge in Edge::BOTH {
            if places[edge as usize] != NO_PLACE {
                self.take(edge.cell(size, places[edge as usize]));
            }
        }
        valued.iter().for_each(|&cell| self.take(cell));
        let corner = Cell { x: size, y: size };
        let corner_has_value = self.is_clear_corner(corner) && !shell.corner_has_lower_value && !is_terminal(corner);
        if corner_has_value {
            self.take(corner);
            places[0] = size;
        }
        let mask = self.recent.len() - 1;
        self.recent[size as usize & mask] = places;
        corner_has_value
    }

    #[inline(always)]
    fn is_clear_corner(&self, corner: Cell) -> bool {
        self.is_clear(corner) && self.crossings.iter().all(|set| set.is_free(corner.x))
    }

    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        let sides = self.directions.iter().flat_map(|lines| &lines.sides);
        self.crossings.iter().chain(sides).try_for_each(|set| set.save(out))?;
        write_words(out, &[self.recent.len() as u64, self.pending.len() as u64])?;
        write_words(out, self.recent.as_flattened())?;
        self.pending.iter().try_for_each(|closing| write_words(out, &closing.0))
    }

    pub fn restore(&mut self, input: &mut dyn Read, size: u64) -> io::Result<()> {
        self.crossings.iter_mut().try_for_each(|set| set.restore(input, size))?;
        for lines in &mut self.directions {
            let greatest = lines.greatest(size);
            lines.sides.iter_mut().try_for_each(|set| set.restore(input, greatest))?;
        }
        let (ring, closings) = (read_word(input)?, read_word(input)?);
        let is_whole = ring.is_power_of_two() && ring >= self.ring_length(size) || ring == 0 && size == 0;
        if !is_whole || ring.max(closings) > 1 << 48 {
            return Err(damaged());
        }
        let bytes = ring * size_of::<[u64; 2]>() as u64 + closings * size_of::<Closing>() as u64;
        self.lease.cover(2 * bytes).map_err(|halt| io::Error::new(io::ErrorKind::OutOfMemory, halt))?;
        self.recent = read_words(input, 2 * ring as usize)?.as_chunks().0.to_vec();
        self.pending = read_words(input, 4 * closings as usize)?.as_chunks().0.iter().copied().map(Reverse).collect();
        let is_sound = |&Reverse([at, x, y, index]): &Closing| at == x.max(y) && index < self.directions.len() as u64;
        if self.pending.iter().all(is_sound) { Ok(()) } else { Err(damaged()) }
    }
}
