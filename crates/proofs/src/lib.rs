//! Proofs that a claim holds at every size.
//!
//! Each prover has a `search`, which guesses a certificate, and a `check`, which is all that must be trusted. The
//! search calls the check, and never the other way round.
//!
//! Internal to `upto`: nothing here is a stable interface.

pub mod automata;
pub mod periodicity;
