//! Primes and multiplicative functions of machine words.
//!
//! Each function is a [`Sieved`] cut into pages. An argument is answered on its own until its page has
//! been missed often enough to pay for sieving it, so a sweep runs at the speed of a sieve and
//! scattered arguments never wait for one.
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
