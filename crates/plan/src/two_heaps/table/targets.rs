//! Checks far cells of a streamed table against the mex rule.
//!
//! The stream keeps no values, so the cells to check, the *targets*, are chosen beforehand. The reference interpreter
//! lists their options from the moves as the spec writes them, and the values there are noted as they stream past.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use upto_solver::sliding::{Cell, Convention};

use crate::two_heaps::rule_audit::{CellsChecked, MexBroken};

/// Stands for a value that has not streamed past.
const UNSEEN: u32 = u32::MAX;
/// A table with no bound has a target of size `2^k` for each `k` in this range.
const OPEN_ENDED_POWERS: std::ops::RangeInclusive<u32> = 9..=16;

/// The cells to check, and the values that the check needs.
#[derive(Default)]
pub struct Targets {
    /// Each with its options.
    cells: Vec<(Cell, Vec<Cell>)>,
    /// The cells that are needed, by their smaller heap, since that is how the stream groups them.
    needed: FxHashMap<u64, Vec<(Cell, AtomicU32)>>,
}

impl Targets {
    /// For a table up to the size `last`. `options` gives those of a cell, if it can.
    pub fn new(last: Option<usize>, mut options: impl FnMut(Cell) -> Option<Vec<Cell>>) -> Self {
        let powers = OPEN_ENDED_POWERS.map(|power| 1 << power).filter(|&size| last.is_none_or(|last| size < last / 2));
        let mut targets = Self::default();
        for (turn, size) in powers.chain(last).enumerate() {
            let cell = Cell { x: size as u64 * (3 + turn as u64 % 4) / 7, y: size as u64 };
            let cell = if turn % 2 == 0 { cell } else { cell.mirrored() };
            let Some(options) = options(cell) else { continue };
            for &needed in options.iter().chain([&cell]) {
                targets.needed.entry(needed.place()).or_default().push((needed, AtomicU32::new(UNSEEN)));
            }
            targets.cells.push((cell, options));
        }
        targets.needed.values_mut().for_each(|cells| cells.sort_by_key(|(cell, _)| *cell));
        targets
    }

    /// Notes the values at `(size, place)` and `(place, size)`, for sizes that count up from `first_size`.
    pub fn observe(&self, place: u64, first_size: u64, [wide, tall]: [&[u32]; 2]) {
        let Some(cells) = self.needed.get(&place) else { return };
        for (cell, value) in &cells[cells.partition_point(|(cell, _)| cell.size() < first_size)..] {
            let arm = if cell.x > cell.y { wide } else { tall };
            let Some(&streamed) = arm.get((cell.size() - first_size) as usize) else { break };
            value.store(streamed, Relaxed);
        }
    }

    fn value(&self, cell: Cell) -> Option<u32> {
        let cells = self.needed.get(&cell.place())?;
        let found = cells.binary_search_by_key(&cell, |(cell, _)| *cell).ok()?;
        Some(cells[found].1.load(Relaxed)).filter(|&value| value != UNSEEN)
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
        let targets = Targets::new(Some(1500), options);
        for place in 0..=1500 {
            let (wide, tall): (Vec<_>, Vec<_>) =
                (place..=1500).map(|size| (value(size, place), value(place, size))).unzip();
            targets.observe(place.into(), place.into(), [&wide, &tall]);
        }
        targets.check(1500, Convention::Normal)
    }

    #[test]
    fn values_that_go_wrong_far_out_are_caught() {
        assert_eq!(audit(|x, y| x ^ y), Ok(CellsChecked { count: 2, farthest: 1500 }));
        assert!(audit(|x, y| if x.max(y) > 1000 { x | y } else { x ^ y }).is_err());
    }
}
