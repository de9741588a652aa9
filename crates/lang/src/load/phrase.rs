//! Reads further expressions in the terms of a spec that is loaded already, such as the lemmas of a proof.

use std::fmt;
use std::sync::Arc;

use super::lower::{self, is_built_in};
use super::syntax::{Parameter, Spec};
use super::{limits, on_large_stack, parse};
use crate::{DefId, Expr, Program, Source, Type};

/// A spec as it was written, without the terms of its data.
#[derive(Clone, Default)]
pub struct Vocabulary(pub(in crate::load) Arc<Spec>);

impl fmt::Debug for Vocabulary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Vocabulary")
    }
}

impl Vocabulary {
    /// Whether a variable of this name would hide a function, constant, game or table.
    pub fn has(&self, name: &str) -> bool {
        let Spec { equations, games, data, .. } = &*self.0;
        let own = equations.iter().map(|equation| &equation.name).chain(games.iter().map(|game| &game.name));
        is_built_in(name) || own.chain(data.iter().map(|(name, _)| name)).any(|own| own.text == name)
    }

    /// What the last clause of a function to name this parameter calls it.
    pub fn parameter(&self, function: &str, index: usize) -> Option<&str> {
        let mut clauses = self.0.equations.iter().rev().filter(|equation| equation.name.text == function);
        clauses.find_map(|clause| match clause.parameters.get(index)? {
            Parameter::Name(name) => Some(name.text.as_str()).filter(|&name| name != "_"),
            Parameter::Literal(..) => None,
        })
    }
}

/// An expression whose variables fill the first slots of its frame. Its spans point nowhere.
#[derive(Debug)]
pub struct Phrase {
    /// It may call [`Phrase::DEFINED`].
    pub expr: Expr,
    /// How many slots it uses.
    pub slots: usize,
}

impl Phrase {
    /// Stands for `defined(e)`, which a phrase may say and a spec may not. It is no definition of any program.
    pub const DEFINED: DefId = DefId(usize::MAX);
}

/// A reader of phrases for one program.
pub struct Phrases<'p> {
    program: &'p Program,
    source: Source,
}

impl<'p> Phrases<'p> {
    /// It keeps a copy of the spec's text, and of each phrase.
    pub fn new(program: &'p Program) -> Self {
        Self { program, source: program.text.clone() }
    }

    /// Fails with what is wrong with the text. A later variable hides an earlier one of its name.
    pub fn read(&mut self, variables: &[(&str, Type)], text: &str) -> Result<Phrase, String> {
        if text.len() > limits::MAX_CODE_BYTES {
            return Err("it is too long".into());
        }
        let span = self.source.add_argument("the phrase", text);
        let Self { program, source } = &*self;
        on_large_stack(|| lower::phrase(program, source, variables, &parse::expression(source, span)?))
            .map_err(|mistake| mistake.message)
    }
}
