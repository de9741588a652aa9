//! From a game's rules to a fast solver.
//!
//! [`recognise`] proves from the moves that a game is of a kind that some solver takes, and a *backend* runs that
//! solver. [`Games`] tries the backends in turn. Where none applies, the caller takes a mex over the options as the
//! spec writes them. A query is *served* if some backend answers it.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod backends;
pub mod packed;
pub mod recognise;
mod serve;
mod sums;

pub use backends::{Bits, Offer, Run, cells_of_value};
pub use serve::{GameReader, Games, Route};
pub use sums::SumReader;
