//! The cells of one value, found shell by shell.
//!
//! A cell that is not terminal has the value `v` exactly when it has no lower value and no option has
//! `v`. Every cell found so far on its row, column or diagonal is an option, because cells are found in
//! order. So it is enough to remember which lines hold `v`. The cells of an arm share a line, so only the
//! first that qualifies gets the value.

use std::io::{self, Read, Write};
use std::ops::Range;

use upto_limits::{Halt, Memory};

use super::bytes::{read_word, write_words};
use super::free_set::FreeSet;
use super::{Arm, BATCH, Cell, NO_PLACE, Places, SlidingGame};

/// The lines that cross one arm and still lack the value.
#[derive(Debug)]
struct Crossings {
    /// By the place at which they cross.
    lines: FreeSet,
    /// By their distance from the main diagonal.
    diagonals: FreeSet,
}

impl Crossings {
    /// No smaller shell has a free line and a free diagonal that meet on this arm.
    #[inline(always)]
    fn next_size(&self) -> u64 {
        self.lines.lowest() + self.diagonals.lowest()
    }

    /// The least place on the arm whose lines lack the value, and which is not `excluded`.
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

    /// Finds and takes the cell of an arm without terminals, where the diagonal slide is allowed.
    #[inline(always)]
    fn fill(&mut self, size: u64, slot: usize, lower: &[Places]) -> Option<u64> {
        let excluded = |place| lower.iter().any(|places| places[slot] == place);
        let lowest = self.lines.lowest();
        if size == self.next_size() && !excluded(lowest) {
            self.lines.take_lowest();
            self.diagonals.take_lowest();
            return Some(lowest);
        }
        let place = self.find(size, excluded)?;
        self.lines.take(place);
        self.diagonals.take(size - place);
        Some(place)
    }
}

/// Where a level writes the places on one arm, and what the lower levels wrote.
pub(super) struct ArmOutput<'a> {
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
    /// One for each arm that is computed. With symmetry the one arm is its own opposite.
    arms: Vec<Crossings>,
    has_diagonal: bool,
    /// Whether no option along the main diagonal has the value.
    corner_is_open: bool,
}

fn slot_of(size: u64) -> usize {
    size as usize % BATCH
}

impl Level {
    pub fn new(game: &SlidingGame, memory: &Memory) -> Self {
        let crossings =
            |_| Crossings { lines: FreeSet::starting_at(0, memory), diagonals: FreeSet::starting_at(1, memory) };
        Self { arms: game.arms().iter().map(crossings).collect(), has_diagonal: game.diagonal, corner_is_open: true }
    }

    pub fn corner_is_open(&self) -> bool {
        self.corner_is_open
    }

    pub fn reserve(&mut self, last_size: u64, meets_terminals: bool) -> Result<(), Halt> {
        for arm in &mut self.arms {
            arm.lines.reserve(last_size)?;
            // Only a terminal can lie on a line below the lowest free one.
            let least_place = if meets_terminals { 0 } else { arm.lines.lowest() };
            arm.diagonals.reserve(last_size.saturating_sub(least_place))?;
        }
        Ok(())
    }

    /// Solves shells without terminals, once the corner is closed.
    pub fn solve_regular(&mut self, sizes: Range<u64>, outputs: &mut [ArmOutput]) {
        match (&mut self.arms[..], outputs) {
            ([arm], [output]) => solve_mirrored(arm, sizes, output.lower, output.places),
            ([upper, lower], [first, second]) => solve_both(upper, lower, sizes, first, second),
            _ => unreachable!("there is one output for each of one or two arms"),
        }
    }

    /// Solves any one shell, and says whether the corner has the value without being terminal.
    pub fn solve_irregular(&mut self, shell: &Irregular, outputs: &mut [ArmOutput]) -> bool {
        let (size, slot) = (shell.size, slot_of(shell.size));
        let is_terminal = |cell| shell.terminals.binary_search(&cell).is_ok();
        for (arm, output) in Arm::BOTH.into_iter().zip(outputs) {
            let excluded =
                |place| output.lower.iter().any(|places| places[slot] == place) || is_terminal(arm.cell(size, place));
            let candidate = self.arms[arm as usize].find(size, excluded);
            let valued = shell.terminals.iter().filter(|cell| {
                shell.terminals_have_value && cell.x != cell.y && **cell == arm.cell(size, cell.place())
            });
            // A terminal blocks only the cells that can move to it.
            let first_blocked = valued.clone().next().map_or(NO_PLACE, |cell| cell.place());
            if let Some(place) = candidate.filter(|&place| place < first_blocked) {
                output.places[slot] = place;
                self.take(arm, size, place);
            }
            valued.for_each(|cell| self.take(arm, size, cell.place()));
        }
        let corner_is_terminal = is_terminal(Cell { x: size, y: size });
        let corner_has_value = if corner_is_terminal {
            shell.terminals_have_value
        } else {
            self.corner_is_open && !shell.corner_has_lower_value && self.arms.iter().all(|arm| arm.lines.is_free(size))
        };
        if corner_has_value {
            self.arms.iter_mut().for_each(|arm| arm.lines.take(size));
            self.corner_is_open = !self.has_diagonal;
        }
        corner_has_value && !corner_is_terminal
    }

    fn take(&mut self, arm: Arm, size: u64, place: u64) {
        let opposite = arm.opposite() as usize % self.arms.len();
        self.arms[opposite].lines.take(size);
        self.arms[arm as usize].lines.take(place);
        if self.has_diagonal {
            self.arms[arm as usize].diagonals.take(size - place);
        }
    }

    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        write_words(out, &[self.corner_is_open.into()])?;
        self.arms.iter().flat_map(|arm| [&arm.lines, &arm.diagonals]).try_for_each(|set| set.save(out))
    }

    pub fn restore(&mut self, input: &mut dyn Read, size: u64) -> io::Result<()> {
        self.corner_is_open = read_word(input)? != 0;
        let mut sets = self.arms.iter_mut().flat_map(|arm| [&mut arm.lines, &mut arm.diagonals]);
        sets.try_for_each(|set| set.restore(input, size))
    }
}

// The loops are functions of their own so that their arguments are known not to overlap.

#[inline(never)]
fn solve_mirrored(arm: &mut Crossings, sizes: Range<u64>, lower: &[Places], places: &mut Places) {
    let mut size = sizes.start.max(arm.next_size());
    while size < sizes.end {
        if let Some(place) = arm.fill(size, slot_of(size), lower) {
            places[slot_of(size)] = place;
            arm.lines.take(size);
        }
        size = arm.next_size().max(size + 1);
    }
}

fn solve_both(
    upper: &mut Crossings,
    lower: &mut Crossings,
    sizes: Range<u64>,
    upper_output: &mut ArmOutput,
    lower_output: &mut ArmOutput,
) {
    // Where neither arm can reach a line that the other takes here, each runs through on its own.
    let reach = |arm: &Crossings| sizes.end.saturating_sub(arm.diagonals.lowest());
    if reach(upper).max(reach(lower)) <= sizes.start {
        solve_arm(upper, &mut lower.lines, sizes.clone(), upper_output.lower, upper_output.places);
        solve_arm(lower, &mut upper.lines, sizes, lower_output.lower, lower_output.places);
        return;
    }
    for size in sizes {
        solve_arm(upper, &mut lower.lines, size..size + 1, upper_output.lower, upper_output.places);
        solve_arm(lower, &mut upper.lines, size..size + 1, lower_output.lower, lower_output.places);
    }
}

#[inline(never)]
fn solve_arm(arm: &mut Crossings, opposite: &mut FreeSet, sizes: Range<u64>, lower: &[Places], places: &mut Places) {
    let mut size = sizes.start.max(arm.next_size());
    while size < sizes.end {
        if let Some(place) = arm.fill(size, slot_of(size), lower) {
            places[slot_of(size)] = place;
            opposite.take(size);
        }
        size = arm.next_size().max(size + 1);
    }
}
