//! A spec as it is written: parsed, with no name resolved.

use upto_number::{Function, Number};

use super::mistake::Mistake;
use crate::{Bound, Data, Relation, Span, Value};

/// Every later stage recurses over expressions, and relies on this limit.
pub const MAX_DEPTH: usize = 500;

pub fn too_deep(span: Span) -> Mistake {
    Mistake::new(
        span,
        format!("this is nested more than {MAX_DEPTH} levels deep, counting brackets, operators and cases"),
    )
    .help("break it into several definitions, or write a long chain as a comprehension such as `sum(x for x in {...})`")
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Syntax {
    pub form: Form,
    /// Without the parentheses around it.
    pub span: Span,
    /// With the parentheses around it.
    pub outer: Span,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Implies,
    Iff,
}

#[derive(Debug)]
pub enum Form {
    Number(Number),
    Truth(bool),
    Name(Name),
    Call(Name, Vec<Syntax>),
    /// A game, one of its functions and the arguments.
    GameCall(Box<[Name; 2]>, Vec<Syntax>),
    Operator(Function, Vec<Syntax>),
    Not(Box<Syntax>),
    Logic(Connective, Box<[Syntax; 2]>),
    /// The operands, and the relations between them.
    Chain(Vec<Syntax>, Vec<Relation>),
    In(Box<[Syntax; 2]>),
    Range(Box<Syntax>, Option<Box<Syntax>>),
    Set(Vec<Syntax>),
    Tuple(Vec<Syntax>),
    /// The items in square brackets; or else one comprehension or range.
    List(Vec<Syntax>),
    /// A list, and an index or a range.
    Index(Box<[Syntax; 2]>),
    If(Box<[Syntax; 3]>),
    Let(Binder, Box<[Syntax; 2]>),
    /// Only as the last argument of a call, or in square brackets.
    Comprehension(Box<Comprehension>),
}

/// A body with its `for` and `if` parts. A move has this form too, and may have no parts.
#[derive(Debug)]
pub struct Comprehension {
    pub body: Syntax,
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub enum Part {
    For(Binder, Syntax),
    If(Syntax),
}

#[derive(Debug)]
pub enum Binder {
    Name(Name),
    Tuple(Vec<Binder>, Span),
}

#[derive(Debug)]
pub enum Parameter {
    Name(Name),
    Literal(Number, Span),
}

/// One clause of a definition.
#[derive(Debug)]
pub struct Equation {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Syntax,
}

/// A name in a game's `position` or `parameters`.
#[derive(Clone)]
pub struct Argument {
    pub name: Name,
    pub is_list: bool,
}

pub struct GameSyntax {
    pub name: Name,
    pub like: Option<Name>,
    pub sum: Option<Name>,
    pub position: Option<Vec<Argument>>,
    pub parameters: Option<Vec<Argument>>,
    pub terminal: Option<Syntax>,
    pub moves: Vec<Comprehension>,
    /// The digits of the octal or hexadecimal code, from the one before the point, and where it is written.
    pub octal: Option<(Vec<u8>, Span)>,
}

pub struct ClaimSyntax {
    pub name: String,
    pub statement: String,
    pub description: Option<String>,
    pub source: Option<String>,
    pub line: usize,
    pub domain: Vec<Syntax>,
    pub filter: Option<Syntax>,
    pub holds: Syntax,
    pub bound: Bound,
    pub counterexample: Option<Vec<(Name, Value)>>,
    pub counterexample_span: Span,
    pub uses: Vec<Name>,
}

#[derive(Default)]
pub struct Spec {
    pub title: Option<String>,
    pub source: Option<String>,
    pub description: Option<String>,
    pub equations: Vec<Equation>,
    pub games: Vec<GameSyntax>,
    pub data: Vec<(Name, Data)>,
    pub claims: Vec<ClaimSyntax>,
    pub question: Option<ClaimSyntax>,
}

impl Form {
    pub fn children(&self) -> Vec<&Syntax> {
        match self {
            Self::Number(_) | Self::Truth(_) | Self::Name(_) => Vec::new(),
            Self::Call(_, parts)
            | Self::GameCall(_, parts)
            | Self::Operator(_, parts)
            | Self::Chain(parts, _)
            | Self::Set(parts)
            | Self::List(parts)
            | Self::Tuple(parts) => parts.iter().collect(),
            Self::Not(operand) => vec![operand],
            Self::Logic(_, parts) | Self::In(parts) | Self::Let(_, parts) | Self::Index(parts) => {
                parts.iter().collect()
            }
            Self::If(parts) => parts.iter().collect(),
            Self::Range(low, high) => [&**low].into_iter().chain(high.as_deref()).collect(),
            Self::Comprehension(whole) => whole.parts.iter().map(Part::syntax).chain([&whole.body]).collect(),
        }
    }

    /// How many levels a node of this form reaches down, itself included.
    pub fn depth(&self) -> usize {
        1 + self.children().iter().map(|part| part.depth).max().unwrap_or(0)
    }
}

impl Syntax {
    pub fn as_name(&self) -> Option<&Name> {
        if let Form::Name(name) = &self.form { Some(name) } else { None }
    }

    /// The same text read as a name or a tuple of names.
    pub fn as_binder(&self) -> Option<Binder> {
        match &self.form {
            Form::Name(name) => Some(Binder::Name(name.clone())),
            Form::Tuple(parts) => {
                Some(Binder::Tuple(parts.iter().map(Self::as_binder).collect::<Option<_>>()?, self.span))
            }
            _ => None,
        }
    }
}

impl Part {
    pub fn syntax(&self) -> &Syntax {
        let (Self::For(_, syntax) | Self::If(syntax)) = self;
        syntax
    }
}

impl Binder {
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Self::Name(name) => vec![name],
            Self::Tuple(parts, _) => parts.iter().flat_map(Self::names).collect(),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Name(name) => name.span,
            Self::Tuple(_, span) => *span,
        }
    }
}

impl Equation {
    /// The literal, if any, in the place of each parameter.
    pub fn pattern(&self) -> Vec<Option<&Number>> {
        let literals = self.parameters.iter().map(|parameter| match parameter {
            Parameter::Literal(number, _) => Some(number),
            Parameter::Name(_) => None,
        });
        literals.collect()
    }

    pub fn literals(&self) -> usize {
        self.pattern().into_iter().flatten().count()
    }
}
