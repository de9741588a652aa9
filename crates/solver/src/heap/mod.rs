//! Games played on one heap: subtraction games, and games that take tokens and split the rest.
//!
//! Taking 1, 3 or 4 has the values 0, 1, 0, 1, 2, 3, 2 over and over:
//!
//! ```
//! use upto_solver::heap::{SubtractionSet, SubtractionSolver};
//! use upto_solver::{Meter, sliding::Convention};
//!
//! let meter = Meter::unlimited();
//! let set = SubtractionSet::new(vec![1, 3, 4]).unwrap();
//! let mut solver = SubtractionSolver::new(set, Convention::Normal, meter.memory());
//! assert_eq!(solver.value(7_000_000_000_005, &meter)?, 3);
//! # Ok::<(), upto_solver::Halt>(())
//! ```
//!
//! The P-positions of subtract-a-square (A030193):
//!
//! ```
//! use upto_solver::heap::OutcomeSieve;
//! use upto_solver::{Meter, sliding::Convention};
//!
//! let meter = Meter::unlimited();
//! let mut sieve = OutcomeSieve::new(Convention::Normal, meter.memory());
//! let end = sieve.end() + OutcomeSieve::SEGMENT as u64;
//! let squares: Vec<u64> = (1..=end.isqrt()).map(|k| k * k).collect();
//! assert_eq!(sieve.advance(&squares, &meter)?[..10], [0, 2, 5, 7, 10, 12, 15, 17, 20, 22]);
//! # Ok::<(), upto_solver::Halt>(())
//! ```
//!
//! The first values of Kayles (A002186), and the proof of its period:
//!
//! ```
//! use upto_solver::heap::{OctalCode, OctalSolver, PeriodProver, Repeat};
//! use upto_solver::{Meter, sliding::Convention};
//!
//! let meter = Meter::unlimited();
//! let kayles = OctalCode::new(vec![0, 7, 7]).unwrap();
//! let mut solver = OctalSolver::new(kayles.clone(), meter.memory())?;
//! assert!(solver.extend_to(12, &meter)?);
//! assert_eq!(solver.values(), [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6]);
//!
//! let mut prover = PeriodProver::octal(&kayles, Convention::Normal, meter.memory())?.unwrap();
//! assert_eq!(prover.search(1000, &meter)?, Some(Repeat { preperiod: 71, period: 12 }));
//! # Ok::<(), upto_solver::Halt>(())
//! ```

mod octal;
mod periodicity;
mod repeat;
mod scan;
mod sieve;
mod subtraction;

pub use octal::{OctalCode, OctalSolver};
pub use periodicity::{PeriodProver, Theorem};
pub use repeat::Repeat;
pub use sieve::OutcomeSieve;
pub use subtraction::{Period, SubtractionSet, SubtractionSolver};

use upto_limits::{Halt, Lease};

/// Makes room for `more` items, after charging the memory to `lease`.
fn reserve<T>(items: &mut Vec<T>, more: usize, lease: &mut Lease) -> Result<(), Halt> {
    if items.len() + more > items.capacity() {
        let capacity = items.len() + more.max(items.len() / 4);
        lease.resize(lease.bytes() + ((capacity - items.capacity()) * size_of::<T>()) as u64)?;
        items.reserve_exact(capacity - items.len());
    }
    Ok(())
}
