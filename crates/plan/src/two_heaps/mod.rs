//! Claims about the cells of a two-heap game, rewritten to take the game's values from a solver as they stream past.
//!
//! `sparse/` streams only the few cells that have a tested value, and `table/` streams every cell. Either way the claim
//! gains a third variable for what the stream knows of the cell, and no table is kept. The *size* of a cell is its
//! larger heap.

mod ends;
mod expose;
mod rule_audit;
mod sparse;
mod table;

pub use rule_audit::{CellsChecked, MexBroken};
pub use sparse::{SparsePlan, Support, plan_sparse};
pub use table::{TablePlan, TableRow, TableStream, TableStrip, plan_table};
