//! Recognises games in a typed program, and serves them from the fast solvers.
//!
//! A game or claim gets a fast path only where a proof shows that it applies: `symbolic` turns expressions
//! into formulas, and `logic` refutes them. [`Games`] answers queries at single points, and
//! [`plan_sparse`] reduces a claim to the few cells where it could fail.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod backend;
mod cells;
mod choices;
mod founded;
mod history;
mod levels;
mod lines;
mod logic;
mod narrow;
mod one_heap;
mod periodic;
mod recognise;
mod rule_audit;
mod serve;
mod sparse;
mod symbolic;
mod whole_table;

pub use backend::{Offer, Run};
pub use cells::cells_of_value;
pub use founded::is_well_founded;
pub use narrow::narrow_queries;
pub use one_heap::{HeapRules, heap_rules};
pub use periodic::{GamePeriod, Obstacle, Periods, ProvedPeriod, Reduction, reduce};
pub use rule_audit::{CellsChecked, MexBroken};
pub use serve::{Games, Reader, Route};
pub use sparse::{SparsePlan, Support, plan_sparse};
pub use upto_solver::heap::{Repeat, Theorem};
pub use whole_table::{TablePlan, TableRow, TableStream, TableStrip, plan_table};
