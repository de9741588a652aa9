//! The spec language: from text to a typed [`Program`], and the reference evaluator.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod expr;
mod inapplicable;
mod load;
pub mod oeis;
mod program;
pub mod reference;
mod slots;
mod source;
mod tree;
mod value;

pub use expr::*;
pub use inapplicable::Inapplicable;
pub use load::{DataFiles, LoadOptions, Mistake, Mistakes, Question, decode, load, parse_bound};
pub use program::*;
pub use source::{Source, Span};
pub use value::{Type, Value};
