//! Games on any number of heaps in which a move takes the same amount from each heap of a group.
//!
//! The options of a position are all the earlier positions on a few lines through it, one line for each group.
//! Positions are solved in dictionary order, and each line keeps the set of values met on it so far. A Grundy value is
//! then the mex of the union of those sets, which costs a few word operations for each line.
//!
//! Nim on three heaps:
//!
//! ```
//! use upto_solver::lines::{Keep, LinePlan};
//! use upto_solver::{Meter, sliding::Convention};
//!
//! let plan = LinePlan::new(&[0b001, 0b010, 0b100], &[16, 16, 16], Keep::Value).unwrap();
//! let table = plan.solve(Convention::Normal, &Meter::unlimited())?;
//! assert_eq!(table.get(&[3, 5, 9]), Some(3 ^ 5 ^ 9));
//! # Ok::<(), upto_solver::Halt>(())
//! ```

use std::io::{self, Read, Write};

use upto_limits::{Halt, Lease, Memory, Meter};

use crate::bytes::{read_shorts, write_shorts};
use crate::sliding::Convention;

/// The heaps that a move takes from, a bit for each.
pub type Group = u32;

/// What a [`LineTable`] keeps of each position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// Whether it has this value, in one bit.
    Has(u16),
    /// Its Grundy value, in two bytes.
    Value,
}

/// The solved positions of a box with a corner at the origin.
#[derive(Debug)]
pub struct LineTable {
    sides: Vec<usize>,
    keep: Keep,
    cells: Vec<u16>,
    _lease: Lease,
}

/// Numbers the lines of one group: `origin` plus a weighted sum of the heaps, which no move changes.
struct Numbering {
    origin: isize,
    weights: Vec<isize>,
    count: usize,
}

fn heaps_of(group: Group, heaps: usize) -> impl Iterator<Item = usize> {
    (0..heaps).filter(move |heap| group >> heap & 1 == 1)
}

impl Numbering {
    /// A line is identified by what its moves leave unchanged: the heaps outside the group, and the differences between
    /// those inside and the *pivot*, the group's heap with the shortest side.
    fn new(group: Group, sides: &[usize]) -> Option<Self> {
        let pivot = heaps_of(group, sides.len()).min_by_key(|&heap| sides[heap])?;
        let (mut origin, mut weights, mut count) = (0, vec![0; sides.len()], 1isize);
        for heap in (0..sides.len()).rev().filter(|&heap| heap != pivot) {
            let shift = if group >> heap & 1 == 1 { sides[pivot] - 1 } else { 0 };
            let next = count.checked_mul(isize::try_from(sides[heap].checked_add(shift)?).ok()?)?;
            weights[heap] = count;
            weights[pivot] -= count * (group >> heap & 1) as isize;
            origin += count * shift as isize;
            count = next;
        }
        Some(Self { origin, weights, count: count as usize })
    }
}

/// A box that is laid out but not yet solved.
pub struct LinePlan {
    groups: Vec<Group>,
    sides: Vec<usize>,
    keep: Keep,
    numberings: Vec<Numbering>,
    words_per_line: usize,
    volume: usize,
}

impl LinePlan {
    /// The box of the positions below `sides`. `None` if it or a group is empty, or if its positions or
    /// values are too many to number.
    pub fn new(groups: &[Group], sides: &[usize], keep: Keep) -> Option<Self> {
        let fits = |count: &usize| (1..1 << 44).contains(count);
        let volume = sides.iter().try_fold(1usize, |volume, &side| volume.checked_mul(side)).filter(fits)?;
        if !(1..=16).contains(&sides.len()) || groups.iter().any(|group| group >> sides.len() != 0) {
            return None;
        }
        let numberings = groups.iter().map(|&group| Numbering::new(group, sides)).collect::<Option<Vec<_>>>()?;
        let longest = |&group: &Group| heaps_of(group, sides.len()).map(|heap| sides[heap]).min();
        let highest = match keep {
            Keep::Has(value) => value,
            // No value exceeds the number of options.
            Keep::Value => u16::try_from(groups.iter().filter_map(longest).sum::<usize>()).ok()?,
        };
        let words_per_line = usize::from(highest) / 64 + 1;
        Some(Self { groups: groups.to_vec(), sides: sides.to_vec(), keep, numberings, words_per_line, volume })
    }

    fn cell_words(&self) -> usize {
        if self.keep == Keep::Value { self.volume } else { self.volume.div_ceil(16) }
    }

    fn line_bytes(&self) -> u64 {
        let bytes = |lines: &Numbering| (lines.count as u64).saturating_mul(8 * self.words_per_line as u64);
        self.numberings.iter().map(bytes).fold(0, u64::saturating_add)
    }

    /// The bytes of memory that solving takes.
    pub fn bytes(&self) -> u64 {
        self.line_bytes().saturating_add(2 * self.cell_words() as u64)
    }

    /// Reads what [`LineTable::save`] wrote of the same box.
    #[doc(hidden)]
    pub fn restore(self, input: &mut dyn Read, memory: &Memory) -> io::Result<LineTable> {
        let _lease = memory.lease(2 * self.cell_words() as u64).map_err(io::Error::other)?;
        let cells = read_shorts(input, |count| count == self.cell_words())?;
        Ok(LineTable { sides: self.sides, keep: self.keep, cells, _lease })
    }

    /// Solves every position of the box.
    pub fn solve(self, convention: Convention, meter: &Meter) -> Result<LineTable, Halt> {
        let lease = meter.memory().lease(2 * self.cell_words() as u64)?;
        let _for_lines = meter.memory().lease(self.line_bytes())?;
        let mut cells = vec![0; self.cell_words()];
        // The first words of all the sets are stored together, then the second words, and so on, since most searches
        // end in the first few.
        let plane: usize = self.numberings.iter().map(|lines| lines.count).sum();
        let mut seen = vec![0u64; plane * self.words_per_line];
        let mut lines = Vec::new();
        self.numberings.iter().fold(0, |first, numbering| {
            lines.push(first + numbering.origin as usize);
            first + numbering.count
        });
        let weights_of = |heap: usize| self.numberings.iter().map(|lines| lines.weights[heap]).collect();
        let weights: Vec<Vec<isize>> = (0..self.sides.len()).map(weights_of).collect();
        let (mut position, mut nonempty): (_, Group) = (vec![0; self.sides.len()], 0);
        for index in 0..self.volume {
            if index % 1024 == 0 {
                meter.spend((self.volume - index).min(1024) as u64)?;
            }
            let free_in = |word: usize| !lines.iter().fold(0, |all, line| all | seen[word * plane + line]);
            let first_free = (0..self.words_per_line).map(|word| (word, free_in(word))).find(|(_, free)| *free != 0);
            if let Some((word, free)) = first_free {
                let mut value = 64 * word + free.trailing_zeros() as usize;
                if value == 0 && convention == Convention::Misere {
                    value = usize::from(self.groups.iter().all(|group| group & !nonempty != 0));
                }
                lines.iter().for_each(|line| seen[word * plane + line] |= 1 << (value % 64));
                match self.keep {
                    Keep::Has(wanted) => cells[index / 16] |= u16::from(value == usize::from(wanted)) << (index % 16),
                    Keep::Value => cells[index] = value as u16,
                }
            }
            for heap in (0..position.len()).rev() {
                let wraps = position[heap] + 1 == self.sides[heap];
                let change = if wraps { -(position[heap] as isize) } else { 1 };
                position[heap] = position[heap].wrapping_add_signed(change);
                for (line, weight) in lines.iter_mut().zip(&weights[heap]) {
                    *line = line.wrapping_add_signed(weight * change);
                }
                if !wraps {
                    nonempty |= 1 << heap;
                    break;
                }
                nonempty &= !(1 << heap);
            }
        }
        Ok(LineTable { sides: self.sides, keep: self.keep, cells, _lease: lease })
    }
}

impl LineTable {
    #[doc(hidden)]
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        write_shorts(out, &self.cells)
    }

    /// The sides of the box: each heap of a solved position is less than its side.
    pub fn sides(&self) -> &[usize] {
        &self.sides
    }

    /// What is kept of a position, with truth as 0 or 1. `None` outside the box.
    #[inline]
    pub fn get(&self, position: &[i64]) -> Option<u16> {
        let mut index = (position.len() == self.sides.len()).then_some(0)?;
        for (&heap, &side) in position.iter().zip(&self.sides) {
            index = index * side + usize::try_from(heap).ok().filter(|&heap| heap < side)?;
        }
        Some(if self.keep == Keep::Value { self.cells[index] } else { self.cells[index / 16] >> (index % 16) & 1 })
    }
}
