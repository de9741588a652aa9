//! The spec language: from text to a typed [`Program`], and the reference evaluator.
//!
//! Internal to `upto`: nothing here is a stable interface.

pub mod data_file;
mod inapplicable;
mod load;
mod program;
pub mod reference;
pub mod speedups;
mod text;

pub use inapplicable::Inapplicable;
pub use load::{
    DataFiles, LoadOptions, Mistake, Mistakes, Phrase, Phrases, Question, Vocabulary, load, parse_bound,
    variables_of_comprehension,
};
pub use program::*;
pub use text::{BadInput, Source, Span, decode};
