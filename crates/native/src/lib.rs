//! Compiles a planned claim to machine code, and runs it. The home of `unsafe`.
//!
//! Internal to `upto`: nothing here is a stable interface.
#![allow(unsafe_code)]

mod bulk;
mod compile;
mod context;
mod dense;
mod emit;
mod first_places;
mod helpers;
mod kept;
mod machine;
mod memo;
mod primes;
mod runner;
mod solver_seat;
mod state;
mod store;
mod words;

pub use machine::{Machine, Precision};
pub use runner::{Runner, Swept};
