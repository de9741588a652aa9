//! Games played on one heap: subtraction games, and games that take tokens and split the rest.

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

/// Makes room for `more` items, paying for it first.
fn reserve<T>(items: &mut Vec<T>, more: usize, lease: &mut Lease) -> Result<(), Halt> {
    if items.len() + more > items.capacity() {
        let capacity = items.len() + more.max(items.len() / 4);
        lease.resize(lease.bytes() + ((capacity - items.capacity()) * size_of::<T>()) as u64)?;
        items.reserve_exact(capacity - items.len());
    }
    Ok(())
}
