//! The result of checking a streaming solver's far values against the mex rule.

use upto_solver::sliding::Cell;

/// How many cells were found to obey the rule, and the largest size among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellsChecked {
    /// The number of cells.
    pub count: usize,
    /// The larger heap of the farthest.
    pub farthest: u64,
}

impl CellsChecked {
    pub(crate) fn add(&mut self, cell: Cell) {
        self.count += 1;
        self.farthest = self.farthest.max(cell.size());
    }
}

/// A cell at which a solver's value is not the mex of its values at the options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its solver breaks the mex rule at the position ({}, {})", .0.x, .0.y)]
pub struct MexBroken(pub(crate) Cell);
