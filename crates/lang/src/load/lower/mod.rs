//! Lowering: the translation from syntax to the typed program. Names are resolved and types inferred in one pass.

mod builtins;
mod call;
mod claim;
mod collection;
mod definition;
mod domain;
mod expression;
mod fold;
mod game;
mod names;
mod octal;
mod scope;
mod types;

use names::Names;
use scope::Scope;
use types::{MAX_PARTS, Ty, Types};

use super::mistake::{Mistake, Outcome};
use super::recursion;
use super::syntax::Spec;
use crate::text::excerpt::quoted;
use crate::{Claim, Definition, Expr, Program, Source, Span, Type};

/// A lowered game or claim. The types in its frame are settled only once the whole spec has been lowered.
struct Draft<T> {
    item: T,
    frame: Vec<Ty>,
    span: Span,
}

/// A function or a constant.
struct Signature {
    name: String,
    span: Span,
    parameters: Vec<Ty>,
    result: Ty,
    is_started: bool,
    /// The body and the frame.
    lowered: Option<(Expr, Vec<Ty>)>,
}

struct Lowerer<'a> {
    spec: &'a Spec,
    source: &'a Source,
    names: &'a Names<'a>,
    rules: &'a [game::Rules<'a>],
    types: Types,
    signatures: Vec<Signature>,
    scope: Scope,
    /// How many more nodes writing out named collections may make.
    expansion_budget: usize,
    mistakes: Vec<Mistake>,
}

pub fn program(spec: Spec, source: &Source) -> Result<Program, Vec<Mistake>> {
    let names = Names::new(&spec)?;
    let rules = game::rules(&spec.games, &names)?;
    let mut lowerer = Lowerer {
        spec: &spec,
        source,
        names: &names,
        rules: &rules,
        types: Types::new(),
        signatures: Vec::new(),
        scope: Scope::default(),
        expansion_budget: collection::EXPANSION_BUDGET,
        mistakes: Vec::new(),
    };
    let program = lowerer.program().ok_or(lowerer.mistakes)?;
    let data = spec.data.into_iter().map(|(_, data)| data).collect();
    let constants = spec.equations.iter().filter(|equation| equation.parameters.is_empty());
    let constants = constants.map(|equation| equation.name.text.clone()).collect();
    Ok(Program { title: spec.title, source: spec.source, description: spec.description, constants, data, ..program })
}

impl Lowerer<'_> {
    fn program(&mut self) -> Option<Program> {
        let spec = self.spec;
        self.definitions();
        let games: Vec<_> = (0..spec.games.len()).map(|id| self.game(id)).collect();
        let claims: Vec<_> = spec.claims.iter().filter_map(|claim| self.claim(claim, true)).collect();
        let question = spec.question.as_ref().and_then(|question| self.claim(question, false));
        if !self.mistakes.is_empty() {
            return None;
        }

        let mut program = Program::default();
        for Signature { name, span, parameters, result, lowered, .. } in std::mem::take(&mut self.signatures) {
            let (body, frame) = lowered?;
            let (frame, result) = (self.resolve(&frame, span)?, self.resolve(&[result], span)?.pop()?);
            program.definitions.push(Definition { name, arity: parameters.len(), frame, result, body });
        }
        for draft in games {
            program.games.push(crate::Game { frame: self.resolve(&draft.frame, draft.span)?, ..draft.item });
        }
        let mut finish =
            |draft: Draft<Claim>| Some(Claim { frame: self.resolve(&draft.frame, draft.span)?, ..draft.item });
        program.claims = claims.into_iter().map(&mut finish).collect::<Option<_>>()?;
        program.question = question.and_then(finish);
        self.mistakes.extend(recursion::endless(&program.definitions));
        self.mistakes.is_empty().then_some(program)
    }

    fn resolve(&mut self, frame: &[Ty], span: Span) -> Option<Vec<Type>> {
        let resolved: Result<_, _> = frame.iter().map(|&ty| self.types.resolve(ty)).collect();
        self.keep(resolved.map_err(|_| Mistake::new(span, format!("a tuple here has more than {MAX_PARTS} parts"))))
    }

    fn keep<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|mistake| self.mistakes.push(mistake)).ok()
    }

    fn quote(&self, span: Span) -> String {
        quoted(&self.source.snippet(span))
    }
}
