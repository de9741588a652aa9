//! Compiles a planned claim to machine code with Cranelift, and runs it.
//!
//! The code works in 64-bit (*narrow*) or 128-bit (*wide*) integers, and checks every operation that could overflow.
//! Where it cannot be sure of a result it *bails*: it gives up on the point, and the caller turns to wider code or to
//! exact evaluation. So the width of a word limits the speed, and never changes an answer.
//!
//! `emit` writes the code, and `runtime` holds the tables and the Rust functions that it uses. A `Machine` owns the
//! code and the tables of one claim, and each thread runs it through a `Runner`. Running generated code needs
//! `unsafe`, so this crate allows it.
//!
//! Terms used throughout:
//!
//! - The *size* of a point is its largest swept variable. A *span* is a run of sizes that one thread tests in one go.
//! - A *store* keeps the computed values of one definition or game function.
//! - A *chain* is a recurrence in one variable whose terms are computed in increasing order. If it looks back only a
//!   bounded distance, a *window* of its latest terms is all that is kept.
//!
//! Internal to `upto`: nothing here is a stable interface.
#![allow(unsafe_code)]

mod compile;
mod emit;
mod gate;
mod kept;
mod machine;
mod placement;
mod runner;
mod runtime;
mod state;

pub use emit::runs_through_a_family;
pub use machine::Machine;
pub use runner::{Runner, Swept};
pub use runtime::shared::Precision;
pub use runtime::store::cache_bytes;

/// Why a claim has no native code. It is then evaluated exactly.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NotCompiled {
    /// It uses something that is not compiled, or is too large to compile quickly.
    #[error(transparent)]
    Declined(#[from] upto_lang::Inapplicable),
    /// There is no memory for its tables.
    #[error(transparent)]
    Halted(#[from] upto_limits::Halt),
    /// Cranelift failed, for want of memory or by a bug.
    #[error("{0}")]
    Failed(String),
}

impl From<cranelift_module::ModuleError> for NotCompiled {
    fn from(error: cranelift_module::ModuleError) -> Self {
        Self::Failed(format!("{error:?}"))
    }
}
