//! A spec after loading: names resolved, types checked, nothing evaluated.

mod expr;
pub mod fingerprint;
mod inline;
mod list;
mod reach;
mod slots;
mod sorts;
mod specialise;
mod tree;
mod tuple_shaped;
mod value;
mod word;

use std::collections::BTreeMap;
use std::sync::Arc;

use upto_number::{IBig, Number};

pub use self::expr::*;
pub use self::list::{List, ListFunction};
pub use self::reach::{Item, reachable};
pub use self::sorts::Sort;
pub use self::tuple_shaped::{Leaf, TupleShaped};
pub use self::value::{Type, Value};
pub use self::word::Word;
use crate::{Source, Span, Vocabulary};

/// All that a spec defines and claims.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The spec's `title`, for reports.
    pub title: Option<String>,
    /// Where the spec says that its mathematics comes from. The spec's own text is in `text`.
    pub source: Option<String>,
    /// The spec's `description`, for reports.
    pub description: Option<String>,
    /// The functions and constants, indexed by `DefId`. Named collections are written out where they are used.
    pub definitions: Vec<Definition>,
    /// The names that `--set` can replace.
    pub constants: Vec<String>,
    /// Indexed by `GameId`.
    pub games: Vec<Game>,
    /// Indexed by `DataId`.
    pub data: Vec<Data>,
    /// In the order written.
    pub claims: Vec<Claim>,
    /// An expression from the command line. Its `holds` may have any type.
    pub question: Option<Claim>,
    /// The text that spans point into.
    pub text: Source,
    /// Its names and named collections, for [`crate::Phrases`].
    pub vocabulary: Vocabulary,
    /// Without it, `g.period()` is an error.
    pub periods: Option<Arc<dyn crate::reference::Periods>>,
}

/// A function or a constant, with its clauses joined into one body.
#[derive(Clone, Debug)]
pub struct Definition {
    /// As the spec writes it.
    pub name: String,
    /// The number of parameters; 0 for a constant.
    pub arity: usize,
    /// The type of each slot. The parameters come first.
    pub frame: Vec<Type>,
    /// The type of its value.
    pub result: Type,
    /// Tries the base cases first, and then the general clause.
    pub body: Expr,
}

/// A game with `like` and `octal` written out as ordinary moves.
#[derive(Clone, Debug)]
pub struct Game {
    /// The `NAME` of `[game.NAME]`.
    pub name: String,
    /// How many parameters select the game from its family. No move changes them.
    pub parameters: usize,
    /// How many natural numbers, or lists of them, make up a position.
    pub coordinates: usize,
    /// The type of each slot. The parameters come first, then the coordinates.
    pub frame: Vec<Type>,
    /// Evaluated before the moves; where it holds they are not evaluated.
    pub terminal: Option<Expr>,
    /// The options of a position are those of all these families together.
    pub moves: Vec<Move>,
    /// Whether the rules use `split`, or have an octal digit of 4 or more.
    pub splits: bool,
    /// Set if a position is a list of positions of that game, and is played as their sum. It then has no `moves`, and is asked
    /// only about misère play, since normal play is written out as a nim-sum.
    pub summand: Option<GameId>,
}

/// A family of options. An option is dropped if any of its parts has a negative coordinate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// The `for` and `if` parts. Each case that they give is one option.
    pub clauses: Vec<Clause>,
    /// The positions whose sum is the option: one, unless it is a `split`. Each is a tuple if the
    /// game has several coordinates.
    pub parts: Vec<Expr>,
    /// Whether `parts` is instead one expression, for the list of those positions.
    pub lists_parts: bool,
}

/// Published terms of a sequence or a table, or else a morphic word.
#[derive(Clone, Debug)]
pub struct Data {
    /// The `NAME` of `[data.NAME]` or `[word.NAME]`.
    pub name: String,
    /// 1 for a list, 2 for a table.
    pub arity: usize,
    /// In the order published.
    pub terms: Vec<Number>,
    /// For each index, its place in `terms`. The index `n` of a list is stored as `(n, 0)`.
    pub places: BTreeMap<(i64, i64), usize>,
    /// Whether its file says that it is a triangle, and the spec gives no `layout`.
    pub is_flattened_triangle: bool,
    /// If it is a word. That has no end, so it lists no terms and is never a collection.
    pub word: Option<Word>,
}

/// A statement to check at each point of a domain.
///
/// A point gives a value to each variable. A variable with no upper end is called swept, and the size of a point is the
/// greatest of its swept variables.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The `NAME` of `[claim.NAME]`.
    pub name: String,
    /// Such as `for n >= 1, where odd(n): a(n) > n/2`.
    pub statement: String,
    /// The claim's `description`, for reports.
    pub description: Option<String>,
    /// Where the spec says that the claim comes from.
    pub source: Option<String>,
    /// The line of the file that holds `[claim.NAME]`.
    pub line: usize,
    /// The names of the variables, in the order written. They fill the frame's first slots.
    pub variables: Vec<String>,
    /// The type of each slot.
    pub frame: Vec<Type>,
    /// The declarations in `for`, in order. Each may use the variables before it.
    pub domain: Vec<Binding>,
    /// The `where` condition.
    pub filter: Option<Expr>,
    /// What is claimed at each point that passes the filter.
    pub holds: Expr,
    /// How far the spec asks for it to be checked.
    pub bound: Bound,
    /// The recorded counterexample: a value for each variable.
    pub counterexample: Option<Vec<Value>>,
    /// Where `counterexample` is written.
    pub counterexample_span: Span,
    /// The claims that it names as lemmas. They only guide the search for a proof, so no fingerprint covers them.
    pub uses: Vec<String>,
}

/// One declaration in a claim's `for`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// The integers from `least` on. `n > e` is `floor(e) + 1` and `n >= e` is `ceil(e)`.
    Swept {
        /// The variable.
        slot: Slot,
        /// Its first value, an integer that may depend on earlier variables.
        least: Expr,
    },
    /// The distinct items of a finite collection, ascending.
    Finite {
        /// The variable, or a tuple of variables.
        pattern: Pattern,
        /// It may depend on earlier variables.
        collection: Collection,
    },
}

/// Which sizes of a claim are to be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Every size up to and including this one.
    UpTo(IBig),
    /// Every size, which takes a proof.
    All,
}

impl Bound {
    /// The last size to check, unless a proof is asked for.
    pub fn last_size(&self) -> Option<IBig> {
        match self {
            Self::UpTo(last) => Some(last.clone()),
            Self::All => None,
        }
    }
}

impl Game {
    /// How many arguments its functions take: the parameters, then the coordinates.
    pub fn arity(&self) -> usize {
        self.parameters + self.coordinates
    }

    /// The type of its one coordinate, or else the tuple of them.
    pub fn position_type(&self) -> Type {
        match &self.frame[self.parameters..self.arity()] {
            [only] => only.clone(),
            coordinates => Type::Tuple(coordinates.to_vec()),
        }
    }
}

impl Data {
    /// The term at an index of `arity` integers; `None` if the data has none there.
    pub fn get(&self, index: &[i64]) -> Option<&Number> {
        self.places.get(&(index[0], index.get(1).copied().unwrap_or(0))).map(|&place| &self.terms[place])
    }

    /// The first index, if it is a list with no gap.
    pub fn start_of_consecutive(&self) -> Option<i64> {
        let (&(first, _), &(last, _)) = self.places.keys().next().zip(self.places.keys().next_back())?;
        (self.arity == 1 && last.abs_diff(first) == self.terms.len() as u64 - 1).then_some(first)
    }

    /// How to index it as the triangle that its file says it is, if the spec does not.
    pub fn triangle_advice(&self) -> Option<String> {
        let name = &self.name;
        self.is_flattened_triangle.then(|| {
            format!(
                "`{name}` is a triangle read by rows. With `layout = \"triangle\"`, `{name}(n, k)` is entry k of row n; \
                 for a square array write \"antidiagonals\" or \"antidiagonals-up\", and to keep one index, \"list\""
            )
        })
    }

    /// The indices in ascending order: numbers for a list, else pairs.
    pub fn indices(&self) -> impl Iterator<Item = Value> {
        self.places
            .keys()
            .map(|&(n, k)| if self.arity == 1 { n.into() } else { Value::tuple(vec![n.into(), k.into()]) })
    }
}

impl Claim {
    /// The slots of the swept variables.
    pub fn swept(&self) -> Vec<Slot> {
        let slot = |binding: &Binding| if let Binding::Swept { slot, .. } = binding { Some(*slot) } else { None };
        self.domain.iter().filter_map(slot).collect()
    }

    /// Whether no variable is swept, so that there are finitely many points.
    pub fn is_finite(&self) -> bool {
        self.swept().is_empty()
    }
}

impl Program {
    /// The claim of that name.
    pub fn claim(&self, name: &str) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.name == name)
    }

    /// The name by which a spec calls `callee`.
    pub fn name_of(&self, callee: Callee) -> String {
        match callee {
            Callee::Definition(id) => self.definitions[id.0].name.clone(),
            Callee::Data(id) => self.data[id.0].name.clone(),
            Callee::Game(query) => {
                let function = match (query.play, query.ask) {
                    (Play::Normal, Ask::Has(0)) => "is_p",
                    (Play::Misere, Ask::Has(0)) => "is_misere_p",
                    (Play::Normal, _) => "grundy",
                    (Play::Misere, _) => "misere_grundy",
                };
                format!("{}.{function}", self.games[query.game.0].name)
            }
        }
    }

    /// The type of an expression whose slots have the types of `frame`.
    pub fn type_of(&self, expr: &Expr, frame: &[Type]) -> Type {
        match &expr.kind {
            Kind::Constant(value) => value.ty(),
            Kind::Local(slot) => frame[*slot].clone(),
            Kind::Apply(function, _) if !function.is_test() => Type::Number,
            Kind::Apply(..) | Kind::Compare(..) | Kind::In(..) => Type::Truth,
            Kind::Real(..) | Kind::Coefficient(..) => Type::Number,
            Kind::Call(callee, _) => self.result_of(*callee),
            Kind::If(parts) => self.type_of(&parts[1], frame),
            Kind::Let(_, parts) => self.type_of(&parts[1], frame),
            Kind::Tuple(parts) => Type::Tuple(parts.iter().map(|part| self.type_of(part, frame)).collect()),
            Kind::List(function, args) => match function {
                ListFunction::Literal => self.type_of(&args[0], frame).listed(),
                ListFunction::Item | ListFunction::Last => self.type_of(&args[0], frame).item().clone(),
                ListFunction::Length | ListFunction::FromDigits | ListFunction::Det => Type::Number,
                ListFunction::Slice
                | ListFunction::Concat
                | ListFunction::Reverse
                | ListFunction::Sort
                | ListFunction::Replace => self.type_of(&args[0], frame),
            },
            Kind::Fold(fold) => match fold.reducer {
                Reducer::Any | Reducer::All => Type::Truth,
                Reducer::Nth(_) | Reducer::Last => self.type_of(&fold.body, frame),
                Reducer::Collect | Reducer::Unique => self.type_of(&fold.body, frame).listed(),
                Reducer::Combine(_) | Reducer::Mex | Reducer::Count => Type::Number,
            },
            Kind::NoClause(id) => self.definitions[id.0].result.clone(),
        }
    }

    /// The type of the value of a call.
    pub fn result_of(&self, callee: Callee) -> Type {
        match callee {
            Callee::Definition(id) => self.definitions[id.0].result.clone(),
            Callee::Game(query) if query.ask != Ask::Grundy => Type::Truth,
            Callee::Game(_) | Callee::Data(_) => Type::Number,
        }
    }
}
