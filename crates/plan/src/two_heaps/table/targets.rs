//! Checks far cells of a streamed table against the mex rule.
//!
//! The stream keeps no values, so the cells to check, the *targets*, are chosen beforehand. The reference interpreter
//! lists their options from the moves as the spec writes them, and the values there are noted as they stream past.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use upto_solver::sliding::{Cell, Convention};
use upto_solver::table::STRIP;

use crate::two_heaps::rule_audit::{CellsChecked, MexBroken};

/// Stands for a value that has not streamed past.
const UNSEEN: u32 = u32::MAX;
/// A table with no bound has a target of size `2^k` for each `k` in this range.
const OPEN_ENDED_POWERS: std::ops::RangeInclusive<u32> = 9..=16;

/// So many rows are computed again for a stream that resumes.
pub const FIRST_ROWS: usize = 12;

/// The cells to check, and the values that the check needs.
#[derive(Default)]
pub struct Targets {
    /// Each with its options.
    cells: Vec<(Cell, Vec<Cell>)>,
    /// The cells that are needed, in the order in which they stream past.
    needed: Vec<(Cell, AtomicU32)>,
}

/// By strip, then by the smaller heap.
fn order(cell: Cell) -> (u64, u64, Cell) {
    (cell.size() / STRIP as u64, cell.place(), cell)
}

/// The needed cells that one strip has still to show.
pub struct Watch<'t>(&'t [(Cell, AtomicU32)]);

impl Watch<'_> {
    /// Notes the values at `(size, place)` and `(place, size)`, for sizes that count up from `first_size`. Places must ascend.
    #[inline]
    pub fn observe(&mut self, place: u64, first_size: u64, [wide, tall]: [&[u32]; 2]) {
        while let Some(((cell, value), later)) = self.0.split_first().filter(|((cell, _), _)| cell.place() == place) {
            value.store(if cell.x > cell.y { wide } else { tall }[(cell.size() - first_size) as usize], Relaxed);
            self.0 = later;
        }
    }
}

impl Targets {
    /// For a stream of the sizes from `first` to `last`. `options` gives those of a cell, if it can.
    ///
    /// The options of a target reach back to the start. So if the stream starts later, the targets lie in the first rows, and
    /// [`Self::recall`] must supply the earlier values.
    pub fn new(first: usize, last: Option<usize>, mut options: impl FnMut(Cell) -> Option<Vec<Cell>>) -> Self {
        let powers = OPEN_ENDED_POWERS.map(|power| 1 << power).filter(|&size| last.is_none_or(|last| size < last / 2));
        let mut targets = Self::default();
        for (turn, size) in powers.chain(last).filter(|&size| size >= first).enumerate() {
            let depth = if first == 0 { size * (3 + turn % 4) / 7 } else { FIRST_ROWS - 1 };
            let cell = Cell { x: depth as u64, y: size as u64 };
            let cell = if turn % 2 == 0 { cell } else { cell.mirrored() };
            let Some(options) = options(cell) else { continue };
            for &needed in options.iter().chain([&cell]) {
                targets.needed.push((needed, AtomicU32::new(UNSEEN)));
            }
            targets.cells.push((cell, options));
        }
        targets.needed.sort_unstable_by_key(|(cell, _)| order(*cell));
        targets
    }

    /// Notes the values that are known from elsewhere.
    pub fn recall(&self, known: impl Fn(Cell) -> Option<u32>) {
        self.needed.iter().for_each(|(cell, value)| value.store(known(*cell).unwrap_or(UNSEEN), Relaxed));
    }

    /// For the strip that starts at this size.
    pub fn watch(&self, first_size: usize) -> Watch<'_> {
        let below = |size: usize| self.needed.partition_point(|(cell, _)| cell.size() < size as u64);
        Watch(&self.needed[below(first_size)..below(first_size + STRIP)])
    }

    fn value(&self, cell: Cell) -> Option<u32> {
        let found = self.needed.binary_search_by_key(&order(cell), |(cell, _)| order(*cell)).ok()?;
        Some(self.needed[found].1.load(Relaxed)).filter(|&value| value != UNSEEN)
    }

    /// Checks the targets of sizes up to `last`.
    pub fn check(&self, last: u64, convention: Convention) -> Result<CellsChecked, MexBroken> {
        let mut checked = CellsChecked::default();
        for (cell, options) in self.cells.iter().filter(|(cell, _)| cell.size() <= last) {
            let below: Option<BTreeSet<u32>> = options.iter().map(|&option| self.value(option)).collect();
            let Some((value, below)) = self.value(*cell).zip(below) else { continue };
            let mex = (0..).zip(&below).take_while(|(expected, found)| expected == *found).count() as u32;
            let is_misere_terminal = below.is_empty() && convention == Convention::Misere;
            if value != if is_misere_terminal { 1 } else { mex } {
                return Err(MexBroken(*cell));
            }
            checked.add(*cell);
        }
        Ok(checked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Streams `value` for Nim on two heaps, whose true values are the exclusive or.
    fn audit(value: impl Fn(u32, u32) -> u32) -> Result<CellsChecked, MexBroken> {
        let options =
            |Cell { x, y }| Some((0..x).map(|x| Cell { x, y }).chain((0..y).map(|y| Cell { x, y })).collect());
        let targets = Targets::new(0, Some(1500), options);
        for first in (0..=1500).step_by(STRIP) {
            let (mut watch, end) = (targets.watch(first as usize), first + STRIP as u32);
            for place in 0..end {
                let (wide, tall): (Vec<_>, Vec<_>) =
                    (place.max(first)..end).map(|size| (value(size, place), value(place, size))).unzip();
                watch.observe(place.into(), place.max(first).into(), [&wide, &tall]);
            }
        }
        targets.check(1500, Convention::Normal)
    }

    #[test]
    fn values_that_go_wrong_far_out_are_caught() {
        assert_eq!(audit(|x, y| x ^ y), Ok(CellsChecked { count: 2, farthest: 1500 }));
        assert!(audit(|x, y| if x.max(y) > 1000 { x | y } else { x ^ y }).is_err());
    }
}
