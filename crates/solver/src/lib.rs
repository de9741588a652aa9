//! Solvers for impartial games. They take plain rules and know nothing of specs.
//!
//! | Module | Solves |
//! | --- | --- |
//! | [`heap`] | Subtraction and octal games, with proofs of their periods |
//! | [`sliding`] | Two-heap games such as Wythoff's, one value at a time |
//! | [`table`] | The same games, for every Grundy value |
//! | [`lines`] | Their relatives on more heaps |
//! | [`automata`] | First-order statements about addition |
//!
//! Each takes a [`Meter`], through which a caller can limit its memory and steps (units of work), or stop it. Items
//! that these pages do not list serve the `upto` program, and may change in any release.
//!
//! The P-positions of Wythoff's game up to size 7:
//!
//! ```
//! use upto_solver::Meter;
//! use upto_solver::sliding::{Convention, SlidingGame, SlidingSolver};
//!
//! let meter = Meter::unlimited();
//! let wythoff = SlidingGame::new(true, []);
//! let mut solver = SlidingSolver::new(&wythoff, Convention::Normal, 0, meter.memory());
//! let shells = solver.advance(7, &meter)?;
//! let mut pairs: Vec<_> = shells.cells(0).map(|cell| (cell.x, cell.y)).filter(|(x, y)| x <= y).collect();
//! pairs.sort();
//! assert_eq!(pairs, [(0, 0), (1, 2), (3, 5), (4, 7)]);
//! # Ok::<(), upto_solver::Halt>(())
//! ```

pub mod automata;
#[doc(hidden)]
pub mod bytes;
pub mod heap;
pub mod lines;
#[doc(hidden)]
pub mod marking;
mod processor;
pub mod sliding;
pub mod table;

pub use upto_limits::{Halt, Memory, Meter};
