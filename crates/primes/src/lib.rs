//! Primes and multiplicative functions of machine words.
//!
//! The values of each [`Sieved`] function form a table, which is cut into pages of consecutive arguments. A value is
//! computed on its own until its page has been asked for often enough to be worth sieving whole. So consecutive
//! arguments go at the speed of a sieve, and scattered ones never wait for one.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod counts;
mod factor;
mod legendre;
mod montgomery;
mod oracle;
mod pages;
mod sieve;
mod table;

pub use oracle::Primes;
pub use pages::{Entry, SLOTS};
pub use table::Sieved;
