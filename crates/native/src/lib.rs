//! Compiles a planned claim to machine code, and runs it. The home of `unsafe`.
//!
//! Internal to `upto`: nothing here is a stable interface.
#![allow(unsafe_code)]

mod compile;
mod emit;
mod gate;
mod kept;
mod machine;
mod runner;
mod runtime;
mod state;

pub use machine::Machine;
pub use runner::{Runner, Swept};
pub use runtime::shared::Precision;

/// Why a claim has no native code. It is then evaluated exactly.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NotCompiled {
    /// It lies outside what is compiled.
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
