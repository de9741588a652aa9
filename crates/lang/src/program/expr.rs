//! Typed expressions: the small core that every spelling is lowered to.
//!
//! `and`, `or`, `not`, `implies`, chained comparisons and base cases all become [`Kind::If`], `iff`
//! becomes `==`, and named collections are written out where they are used.

use upto_number::{Function, Listing};

use crate::{Span, Value};

/// A local variable: an index into the frame of its definition, game or claim. Each binder has its own.
pub type Slot = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GameId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DataId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Play {
    Normal,
    Misere,
}

/// What is asked of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ask {
    Grundy,
    /// Whether the Grundy value is this one: `is_p` is `Has(0)`. The planner makes the others.
    Has(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GameQuery {
    pub game: GameId,
    pub play: Play,
    pub ask: Ask,
}

/// Something that is called with values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Callee {
    /// A function, or with no arguments a constant.
    Definition(DefId),
    /// The arguments are the parameters, then the coordinates.
    Game(GameQuery),
    Data(DataId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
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

/// Equality and hashing ignore the span, so equal mathematics compares equal.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

/// Operands are evaluated from left to right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(Value),
    Local(Slot),
    Apply(Function, Vec<Expr>),
    Call(Callee, Vec<Expr>),
    Compare(Relation, Box<[Expr; 2]>),
    /// The condition and the two branches.
    If(Box<[Expr; 3]>),
    /// The value and the body.
    Let(Pattern, Box<[Expr; 2]>),
    Tuple(Vec<Expr>),
    /// Membership. Every item of a set is evaluated, also after a match.
    In(Box<Expr>, Box<Collection>),
    Fold(Box<Fold>),
    /// No clause of this definition matches its arguments, which are the frame's first slots.
    NoClause(DefId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Bind(Slot),
    Tuple(Vec<Pattern>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    /// Both ends must be integers. Without an upper end the range is endless.
    Range(Expr, Option<Expr>),
    /// Every item is evaluated before the first is used.
    Set(Vec<Expr>),
    Listing(Listing, Vec<Expr>),
    Values(DataId),
    /// The indices that the data has: numbers for a list, else pairs.
    Indices(DataId),
    Options(GameId, Vec<Expr>),
    If(Expr, Box<[Collection; 2]>),
    Let(Pattern, Expr, Box<Collection>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    For(Pattern, Collection),
    If(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reducer {
    /// `sum` is `Add` and `product` is `Multiply`; also `Min`, `Max`, `Xor`, `Gcd` and `Lcm`.
    Combine(Function),
    /// Of integers; negative ones do not count.
    Mex,
    Count,
    Any,
    All,
    /// The index is evaluated first. `first` is `Nth` of the constant 1.
    Nth(Expr),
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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    pub reducer: Reducer,
    pub clauses: Vec<Clause>,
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
