//! The cells of one value (a *level*) in a plain game, found shell by shell.
//!
//! A cell that is not terminal has the value `v` exactly when it has no lower value and no option has
//! `v`. Every cell found so far on its row, column or diagonal is an option, because cells are found in
//! order. So it is enough to remember which lines hold `v`. The cells of an edge share a line, so only the
//! first that qualifies gets the value.
//!
//! `mod.rs` defines *plain*, *shell*, *edge*, *corner* and *place*.

use std::io::{self, Read, Write};
use std::ops::Range;

use upto_limits::{Halt, Memory};

use super::free_set::FreeSet;
use super::{BATCH, Cell, Edge, NO_PLACE, Places, SlidingGame};
use crate::bytes::{read_word, write_words};

/// The lines that cross one edge and are *free*: no cell on them has the value yet.
#[derive(Debug)]
struct Crossings {
    /// The rows or columns, by the place at which they cross.
    lines: FreeSet,
    /// The diagonals, by their distance from the main diagonal.
    diagonals: FreeSet,
}

impl Crossings {
    /// No smaller shell has a free line and a free diagonal that meet on this edge.
    #[inline(always)]
    fn next_size(&self) -> u64 {
        self.lines.lowest() + self.diagonals.lowest()
    }

    /// The least place on the edge whose lines lack the value, and which is not `excluded`.
    #[inline(always)]
    fn find(&self, size: u64, excluded: impl Fn(u64) -> bool) -> Option<u64> {
        let last = size.checked_sub(self.diagonals.lowest())?;
        let mut place = self.lines.lowest();
        while place <= last {
            if self.diagonals.is_free(size - place) && !excluded(place) {
                return Some(place);
            }
            place = self.lines.after(place);
        }
        None
    }

    /// Finds the edge's cells in shells without terminals, where the diagonal slide is allowed, and marks
    /// their sizes. The lines of those sizes, which cross the opposite edge, are left for the caller to take.
    #[inline(never)]
    fn fill(&mut self, sizes: Range<u64>, lower: &[Places], places: &mut Places, filled: &mut SizeSet) {
        let mut size = sizes.start;
        loop {
            if size <= self.next_size() {
                size = match lower {
                    [] => self.pair_off(sizes.end, places, filled, |_, _| false),
                    [only] => self.pair_off(sizes.end, places, filled, |slot, place| only[slot] == place),
                    _ => self.pair_off(sizes.end, places, filled, |slot, place| has_place(lower, slot, place)),
                };
            }
            if size >= sizes.end {
                return;
            }
            let slot = slot_of(size);
            if let Some(place) = self.find(size, |place| has_place(lower, slot, place)) {
                self.lines.take(place);
                self.diagonals.take(size - place);
                places[slot] = place;
                filled[slot / 64] |= 1 << (slot % 64);
            }
            size += 1;
        }
    }

    /// The usual case: the lowest free line meets the lowest free diagonal in the next cell. Goes on until
    /// that cell is excluded or has a size of at least `end`, and gives its size.
    #[inline(always)]
    fn pair_off(
        &mut self,
        end: u64,
        places: &mut Places,
        filled: &mut SizeSet,
        excluded: impl Fn(usize, u64) -> bool,
    ) -> u64 {
        loop {
            let (first_line, mut lines) = self.lines.lowest_word();
            let (first_diagonal, mut diagonals) = self.diagonals.lowest_word();
            while lines != 0 && diagonals != 0 {
                let place = first_line + u64::from(lines.trailing_zeros());
                let size = place + first_diagonal + u64::from(diagonals.trailing_zeros());
                let slot = slot_of(size);
                if size >= end || excluded(slot, place) {
                    break;
                }
                places[slot] = place;
                filled[slot / 64] |= 1 << (slot % 64);
                lines &= lines - 1;
                diagonals &= diagonals - 1;
            }
            self.lines.keep_in_lowest_word(lines);
            self.diagonals.keep_in_lowest_word(diagonals);
            if lines != 0 && diagonals != 0 {
                return self.next_size();
            }
        }
    }
}

/// A bit for each size of a batch.
type SizeSet = [u64; BATCH / 64];

/// Whether one of these levels has its cell of the shell `slot` at `place`.
#[inline(always)]
pub(super) fn has_place(levels: &[Places], slot: usize, place: u64) -> bool {
    levels.iter().any(|places| places[slot] == place)
}

/// Where a level writes the places on one edge, and what the lower levels wrote.
pub(super) struct EdgeOutput<'a> {
    pub lower: &'a [Places],
    pub places: &'a mut Places,
}

/// A shell that may hold terminals, or a corner of this value.
pub(super) struct Irregular<'a> {
    pub size: u64,
    pub terminals: &'a [Cell],
    pub terminals_have_value: bool,
    pub corner_has_lower_value: bool,
}

#[derive(Debug)]
pub(super) struct Level {
    /// One for each edge that is computed. With symmetry the one edge is its own opposite.
    edges: Vec<Crossings>,
    has_diagonal: bool,
    /// Whether no option along the main diagonal has the value.
    corner_is_open: bool,
    /// For each edge, the sizes of the latest batch at which it has a cell, apart from irregular shells.
    filled: [SizeSet; 2],
}

/// The index of a size within its batch.
pub(super) fn slot_of(size: u64) -> usize {
    size as usize % BATCH
}

impl Level {
    pub fn new(game: &SlidingGame, memory: &Memory) -> Self {
        let crossings =
            |_| Crossings { lines: FreeSet::starting_at(0, memory), diagonals: FreeSet::starting_at(1, memory) };
        Self {
            edges: game.edges().iter().map(crossings).collect(),
            has_diagonal: game.diagonal,
            corner_is_open: true,
            filled: Default::default(),
        }
    }

    pub fn corner_is_open(&self) -> bool {
        self.corner_is_open
    }

    /// The memory of its lines.
    pub fn bytes(&self) -> u64 {
        self.edges.iter().map(|edge| edge.lines.bytes()).sum()
    }

    /// How far below its shell's size every place from now on is, once all shells are regular.
    pub fn least_gap(&self) -> u64 {
        self.edges.iter().map(|edge| edge.diagonals.lowest()).min().filter(|_| !self.corner_is_open).unwrap_or(0)
    }

    /// Takes the lines of the sizes at which a copy of this level has just found cells, in a whole batch.
    pub fn take_lines_from(&mut self, copy: &Self, sizes: &Range<u64>) {
        for (edge, filled) in self.edges.iter_mut().rev().zip(&copy.filled) {
            (sizes.start / 64..).zip(filled).for_each(|(word, &bits)| edge.lines.take_bits(word, bits));
        }
    }

    /// Makes room for the lines up to `last_line`, and for the shells up to `last_size`.
    pub fn reserve(&mut self, last_line: u64, last_size: u64, meets_terminals: bool) -> Result<(), Halt> {
        for edge in &mut self.edges {
            edge.lines.reserve(last_line)?;
            // Only a terminal can lie on a line below the lowest free one.
            let least_place = if meets_terminals { 0 } else { edge.lines.lowest() };
            edge.diagonals.reserve(last_size.saturating_sub(least_place))?;
        }
        Ok(())
    }

    /// Solves shells without terminals, once no further corner can have the value. That happens only with diagonal
    /// slides, so this may assume them. Unless it `keeps_lines`, those of the cells' sizes are left for a copy to supply.
    pub fn solve_regular(&mut self, sizes: Range<u64>, outputs: &mut [EdgeOutput], keeps_lines: bool) {
        self.filled = Default::default();
        let mut start = sizes.start;
        while start < sizes.end {
            // A cell's place is at most its size less the lowest free diagonal. So in a stretch this long every
            // place is below `start`. The lines that it takes from the opposite edge are at `start` or above, so
            // they can be marked afterwards, and each edge can run on its own.
            let stretch = self.edges.iter().map(|edge| edge.diagonals.lowest()).min().unwrap_or(1);
            let end = sizes.end.min(start + stretch);
            for (index, output) in outputs.iter_mut().enumerate() {
                let filled = &mut self.filled[index];
                self.edges[index].fill(start..end, output.lower, output.places, filled);
                let opposite = self.edges.len() - 1 - index;
                for word in (start / 64..end.div_ceil(64)).filter(|_| keeps_lines) {
                    self.edges[opposite].lines.take_bits(word, filled[slot_of(word * 64) / 64]);
                }
            }
            start = end;
        }
    }

    /// Solves any one shell, and says whether the corner has the value without being terminal.
    pub fn solve_irregular(&mut self, shell: &Irregular, outputs: &mut [EdgeOutput]) -> bool {
        let (size, slot) = (shell.size, slot_of(shell.size));
        let is_terminal = |cell| shell.terminals.binary_search(&cell).is_ok();
        for (edge, output) in Edge::BOTH.into_iter().zip(outputs) {
            let excluded = |place| has_place(output.lower, slot, place) || is_terminal(edge.cell(size, place));
            let candidate = self.edges[edge as usize].find(size, excluded);
            let terminals_with_value = shell.terminals.iter().filter(|cell| {
                shell.terminals_have_value && cell.x != cell.y && **cell == edge.cell(size, cell.place())
            });
            // A terminal blocks only the cells that can move to it.
            let first_terminal_place = terminals_with_value.clone().next().map_or(NO_PLACE, |cell| cell.place());
            if let Some(place) = candidate.filter(|&place| place < first_terminal_place) {
                output.places[slot] = place;
                self.take(edge, size, place);
            }
            terminals_with_value.for_each(|cell| self.take(edge, size, cell.place()));
        }
        let corner_is_terminal = is_terminal(Cell { x: size, y: size });
        let corner_has_value = if corner_is_terminal {
            shell.terminals_have_value
        } else {
            self.corner_is_open
                && !shell.corner_has_lower_value
                && self.edges.iter().all(|edge| edge.lines.is_free(size))
        };
        if corner_has_value {
            self.edges.iter_mut().for_each(|edge| edge.lines.take(size));
            self.corner_is_open = !self.has_diagonal;
        }
        corner_has_value && !corner_is_terminal
    }

    fn take(&mut self, edge: Edge, size: u64, place: u64) {
        let opposite = edge.opposite() as usize % self.edges.len();
        self.edges[opposite].lines.take(size);
        self.edges[edge as usize].lines.take(place);
        if self.has_diagonal {
            self.edges[edge as usize].diagonals.take(size - place);
        }
    }

    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        write_words(out, &[self.corner_is_open.into()])?;
        self.edges.iter().flat_map(|edge| [&edge.lines, &edge.diagonals]).try_for_each(|set| set.save(out))
    }

    pub fn restore(&mut self, input: &mut dyn Read, size: u64) -> io::Result<()> {
        self.corner_is_open = read_word(input)? != 0;
        let mut sets = self.edges.iter_mut().flat_map(|edge| [&mut edge.lines, &mut edge.diagonals]);
        sets.try_for_each(|set| set.restore(input, size))
    }
}
