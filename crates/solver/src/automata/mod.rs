//! Sets of tuples of natural numbers as finite automata, and first-order logic on them.
//!
//! A word spells a tuple in some [`Numeration`], most significant digit first, with one [`Track`] for each variable.
//! Each letter is a column of digits, one from each track, and shorter numbers are padded with leading zeros. A word is
//! *valid* if every track obeys the numeration's rule for digits.
//!
//! Linear relations have automata, and the sets with automata are closed under the connectives and quantifiers. So
//! every first-order statement about them can be decided. This is Büchi's method, which Walnut also uses.
//!
//! The least Fibonacci number from 10^6 on that is a multiple of 7:
//!
//! ```
//! use upto_solver::Meter;
//! use upto_solver::automata::{Logic, Numeration, Sign, Track};
//!
//! let meter = Meter::unlimited();
//! let logic = Logic::new(Numeration::ZECKENDORF, &meter);
//! let (n, k) = (Track(0), Track(1));
//! let multiple = logic.exists(k, &logic.linear(&[(n, 1), (k, -7)], &0.into(), Sign::Zero)?)?;
//! let large = logic.linear(&[(n, 1)], &(-1_000_000).into(), Sign::NotNegative)?;
//! let all = logic.and(&logic.is_weight(n)?, &logic.and(&multiple, &large)?)?;
//! assert_eq!(logic.least(&all, n)?, Some(2_178_309u32.into()));
//! # Ok::<(), upto_solver::Halt>(())
//! ```

mod alphabet;
mod automaton;
mod dfa;
#[doc(hidden)]
pub mod formula;
mod guess;
mod interner;
mod linear;
mod logic;
mod machines;
mod members;
mod minimise;
mod numeration;
mod product;
mod project;

pub use automaton::{Automaton, Table, Track};
pub use dashu_int::{IBig, UBig};
pub use linear::Sign;
pub use logic::Logic;
pub use numeration::Numeration;
