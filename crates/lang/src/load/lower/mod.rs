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
mod game_call;
mod list;
mod names;
mod octal;
mod scope;
mod series;
mod types;

use std::mem::take;

use names::Names;
use scope::Scope;
use types::{MAX_PARTS, Ty, Types};

use super::mistake::{Mistake, Outcome};
use super::phrase::Vocabulary;
use super::recursion;
use super::syntax::{Spec, Syntax};
use crate::text::excerpt::quoted;
use crate::{Claim, Data, Definition, Expr, GameId, Phrase, Program, Source, Span, Type};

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
    /// Whether `defined(e)` may be said.
    is_phrase: bool,
    /// The games that split whose misère play is asked about, and which the spec gives no `sum`.
    added_sums: Vec<GameId>,
    /// `max(x)` folds `x` if that is a list, which may show only at a later call. So a first reading leaves it open.
    is_first_reading: bool,
    /// Such arguments, whose types were not known when they were met.
    undecided_folds: Vec<(Span, Ty)>,
    /// Those that the first reading found to be lists.
    folded_lists: Vec<Span>,
    mistakes: Vec<Mistake>,
}

pub fn program(mut spec: Spec, source: &Source) -> Result<Program, Vec<Mistake>> {
    let names = Names::new(&spec)?;
    let rules = game::rules(&spec.games, &names)?;
    let mut lowerer = Lowerer { is_first_reading: true, ..Lowerer::new(&spec, source, &names, &rules) };
    let mut program = lowerer.program();
    if !lowerer.undecided_folds.is_empty() {
        let lists = lowerer.undecided_folds.iter().filter(|(_, ty)| lowerer.types.item(*ty).is_some());
        lowerer = Lowerer {
            folded_lists: lists.map(|(span, _)| *span).collect(),
            ..Lowerer::new(&spec, source, &names, &rules)
        };
        program = lowerer.program();
    }
    let program = program.ok_or(lowerer.mistakes)?;
    let take_terms = |(_, data): &mut (_, Data)| Data {
        terms: take(&mut data.terms),
        places: take(&mut data.places),
        ..data.clone()
    };
    let constants = spec.equations.iter().filter(|equation| equation.parameters.is_empty());
    Ok(Program {
        title: spec.title.take(),
        source: spec.source.take(),
        description: spec.description.take(),
        constants: constants.map(|equation| equation.name.text.clone()).collect(),
        data: spec.data.iter_mut().map(take_terms).collect(),
        vocabulary: Vocabulary(spec.into()),
        ..program
    })
}

/// Lowers one more expression. The definitions keep the types that they have in `program`.
pub fn phrase(program: &Program, source: &Source, variables: &[(&str, Type)], syntax: &Syntax) -> Outcome<Phrase> {
    let spec = &*program.vocabulary.0;
    let first = |mut mistakes: Vec<Mistake>| mistakes.swap_remove(0);
    let names = Names::new(spec).map_err(first)?;
    let rules = game::rules(&spec.games, &names).map_err(first)?;
    let mut lowerer = Lowerer { is_phrase: true, ..Lowerer::new(spec, source, &names, &rules) };
    for Definition { name, arity, frame, result, .. } in &program.definitions {
        let parameters = frame[..*arity].iter().map(|ty| lowerer.types.known(ty)).collect();
        let (name, span, result) = (name.clone(), Span::default(), lowerer.types.known(result));
        lowerer.signatures.push(Signature { name, span, parameters, result, is_started: true, lowered: None });
    }
    for (name, ty) in variables {
        let slot = lowerer.scope.slot(lowerer.types.known(ty));
        lowerer.scope.visible.push((name.to_string(), slot));
    }
    let (expr, _) = lowerer.value(syntax)?;
    if lowerer.signatures.len() > program.definitions.len() || !lowerer.added_sums.is_empty() {
        return Err(Mistake::new(syntax.span, "it would need a definition that the spec does not have"));
    }
    Ok(Phrase { expr, slots: lowerer.scope.frame.len() })
}

pub fn is_built_in(name: &str) -> bool {
    builtins::find(name).is_some()
}

impl<'a> Lowerer<'a> {
    fn new(spec: &'a Spec, source: &'a Source, names: &'a Names<'a>, rules: &'a [game::Rules<'a>]) -> Self {
        Self {
            spec,
            source,
            names,
            rules,
            types: Types::new(),
            signatures: Vec::new(),
            scope: Scope::default(),
            expansion_budget: collection::EXPANSION_BUDGET,
            is_phrase: false,
            added_sums: Vec::new(),
            is_first_reading: false,
            undecided_folds: Vec::new(),
            folded_lists: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    fn program(&mut self) -> Option<Program> {
        let spec = self.spec;
        self.definitions();
        let mut games: Vec<_> = (0..spec.games.len()).map(|id| self.game(id)).collect();
        let claims: Vec<_> = spec.claims.iter().filter_map(|claim| self.claim(claim, true)).collect();
        let question = spec.question.as_ref().and_then(|question| self.claim(question, false));
        games.extend(take(&mut self.added_sums).into_iter().map(|summand| self.added_sum(summand)));
        if !self.mistakes.is_empty() {
            return None;
        }

        let mut program = Program::default();
        for Signature { name, span, parameters, result, lowered, .. } in take(&mut self.signatures) {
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
