//! Typed expressions: the small core language that all of a spec's notation is translated into.
//!
//! `and`, `or`, `not`, `implies`, chained comparisons and base cases all become [`Kind::If`], `iff` becomes `==`, and
//! named collections are written out where they are used.

use upto_number::real::RealFunction;
use upto_number::{Family, Function, Listing};

use crate::{ListFunction, Span, Value};

/// A local variable, as an index into a frame: the array that holds the variables of one definition, game or claim.
/// Each variable that is bound there has a slot of its own.
pub type Slot = usize;

/// An index into `Program::definitions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub usize);

/// An index into `Program::games`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GameId(pub usize);

/// An index into `Program::data`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DataId(pub usize);

/// The convention that decides who wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Play {
    /// A player who cannot move loses.
    Normal,
    /// A player who cannot move wins. A position with no option has the Grundy value 1.
    Misere,
}

/// What is asked of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ask {
    /// The Grundy value: the mex of the values of the options.
    Grundy,
    /// Whether the Grundy value is this one. `is_p` and `is_misere_p` are `Has(0)`; the others come from rewriting.
    Has(u32),
}

/// One function of a game's positions, such as `g.grundy` or `g.is_misere_p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GameQuery {
    /// Whose rules apply.
    pub game: GameId,
    /// Normal or misère play.
    pub play: Play,
    /// The Grundy value, or a test of it.
    pub ask: Ask,
}

/// Something that is called with values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Callee {
    /// A function, or with no arguments a constant.
    Definition(DefId),
    /// The arguments are the parameters, then the coordinates.
    Game(GameQuery),
    /// A term of a `[data]` table. The arguments are its index.
    Data(DataId),
}

/// A comparison. Only `==` and `!=` apply to values that are not numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

impl Relation {
    /// What holds where this does not.
    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// The same with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::Unequal => self,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }

    /// Whether the relation holds when the left side compares with the right as `order` says.
    pub fn admits(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

/// A typed expression. Equality and hashing ignore the span, so one formula written in two places compares equal.
#[derive(Clone, Debug)]
pub struct Expr {
    /// The operation and its operands.
    pub kind: Kind,
    /// Where it is written, for messages.
    pub span: Span,
}

/// Operands are evaluated from left to right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A value that needs no evaluation.
    Constant(Value),
    /// The value of a variable.
    Local(Slot),
    /// An operator or a built-in function, and its arguments.
    Apply(Function, Vec<Expr>),
    /// A definition, game function or data table of the spec, and its arguments.
    Call(Callee, Vec<Expr>),
    /// The left side and the right, which have the same type.
    Compare(Relation, Box<[Expr; 2]>),
    /// The condition and the two branches.
    If(Box<[Expr; 3]>),
    /// The value and the body.
    Let(Pattern, Box<[Expr; 2]>),
    /// The parts, in order.
    Tuple(Vec<Expr>),
    /// An operation on lists, and its arguments. `[]` is a comprehension over nothing, whose slot gives it a type.
    List(ListFunction, Vec<Expr>),
    /// `pi`, `euler_gamma`, `exp` or `log`, and its arguments.
    Real(RealFunction, Vec<Expr>),
    /// The variable of a power series, then the series and the index.
    Coefficient(Pattern, Box<[Expr; 2]>),
    /// Membership. Every item of a set is evaluated, also after a match.
    In(Box<Expr>, Box<Collection>),
    /// A comprehension such as `sum(e for k in a..b)`.
    Fold(Box<Fold>),
    /// No clause of this definition matches its arguments, which are the frame's first slots.
    NoClause(DefId),
}

/// The variables that a `let` or a `for` binds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// One variable, which takes the whole value.
    Bind(Slot),
    /// Takes a tuple apart, with one pattern for each part.
    Tuple(Vec<Pattern>),
}

/// What stands after `in`: items in a definite order, perhaps with repeats. A collection is not itself a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    /// Both ends must be integers, and both are included. Without an upper end the range is endless.
    Range(Expr, Option<Expr>),
    /// Every item is evaluated before the first is used.
    Set(Vec<Expr>),
    /// A built-in collection such as `divisors(n)`, and its arguments.
    Listing(Listing, Vec<Expr>),
    /// The terms of the data, in the order published.
    Values(DataId),
    /// The indices that the data has: numbers for a list, else pairs.
    Indices(DataId),
    /// The distinct options of a position, ascending. The arguments are the parameters, then the coordinates.
    Options(GameId, Vec<Expr>),
    /// The items of a list.
    Items(Expr),
    /// Lists in ascending order. The arguments are its alphabet, an ascending list without repeats, and its size, as it has them.
    Family(Family, Vec<Expr>),
    /// The pre-period and then the period of a game of one heap, at these parameters.
    Period(GameId, Vec<Expr>),
    /// The first collection if the condition holds, and else the second.
    If(Expr, Box<[Collection; 2]>),
    /// The collection, with the pattern bound to the value.
    Let(Pattern, Expr, Box<Collection>),
}

/// One part of a comprehension or a move. Each is nested inside those before it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    /// Binds the pattern to each item in turn.
    For(Pattern, Collection),
    /// Keeps only the cases in which the condition holds.
    If(Expr),
}

/// How a comprehension makes one result of its values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reducer {
    /// `sum` is `Add` and `product` is `Multiply`; also `Min`, `Max`, `Xor`, `Gcd` and `Lcm`.
    Combine(Function),
    /// The least natural number that is not among the values, which must be integers.
    Mex,
    /// How many values are true.
    Count,
    /// Whether some value is true. It stops at the first that is.
    Any,
    /// Whether every value is true. It stops at the first that is not.
    All,
    /// The value at this index, counted from 1. The index is evaluated first. `first` is `Nth` of the constant 1.
    Nth(Expr),
    /// The last value.
    Last,
    /// The list of the values.
    Collect,
    /// The list of the distinct values, ascending.
    Unique,
}

impl Reducer {
    /// The result of combining nothing, if there is one.
    pub fn identity(function: Function) -> Option<i64> {
        match function {
            Function::Min | Function::Max => None,
            Function::Multiply | Function::Lcm => Some(1),
            _ => Some(0),
        }
    }
}

/// A comprehension: `reducer(body for ... if ...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    /// How the values of the body are combined.
    pub reducer: Reducer,
    /// The `for` and `if` parts, outermost first.
    pub clauses: Vec<Clause>,
    /// Evaluated once for each case that the clauses give.
    pub body: Expr,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Eq for Expr {}

impl std::hash::Hash for Expr {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

impl From<Kind> for Expr {
    fn from(kind: Kind) -> Self {
        Self { kind, span: Span::default() }
    }
}
