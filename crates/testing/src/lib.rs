//! What the tests of several crates share: one generator of random specs, whose failures shrink.
//!
//! A test gives [`for_all`] a function that makes a case from [`Choices`], usually by a [`Grammar`]. Each method takes
//! its own fragment of the language, so each has its own table of forms; [`fragments`] has those that two crates use.

mod choices;
pub mod fragments;
pub mod games;
mod grammar;

use std::rc::Rc;
use std::sync::Arc;

pub use choices::{Choices, for_all};
pub use grammar::{Grammar, RELATIONS, Symbol};
use upto_lang::reference::Reference;
use upto_lang::{LoadOptions, Program};
use upto_limits::Meter;

/// Loads a spec that the test knows to be well formed.
pub fn load(text: &str) -> Arc<Program> {
    let loaded = upto_lang::load(text, &LoadOptions::default());
    Arc::new(loaded.unwrap_or_else(|mistakes| panic!("{text}\n{}", mistakes.render("spec"))))
}

/// The reference evaluator, with no limits.
pub fn reference(program: &Program) -> Reference<'_> {
    Reference::new(program, Rc::new(Meter::unlimited()))
}
