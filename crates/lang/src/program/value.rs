//! Values and their types.

use std::fmt;
use std::sync::Arc;

use upto_number::Number;

/// The type of an expression, which is known once the spec is loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// True or false.
    Truth,
    /// Any exact number. Integers have no type of their own.
    Number,
    /// The type of each part.
    Tuple(Vec<Type>),
}

impl Type {
    /// How many numbers and truth values a value of this type holds.
    pub fn width(&self) -> usize {
        match self {
            Self::Tuple(parts) => parts.iter().map(Self::width).sum(),
            Self::Truth | Self::Number => 1,
        }
    }
}

/// Values of one type are ordered: numbers by size, `false` first, tuples part by part.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// True or false.
    Truth(bool),
    /// An integer, a fraction or a quadratic irrational.
    Number(Number),
    /// The parts are shared, so a copy is cheap.
    Tuple(Arc<Vec<Value>>),
}

impl Value {
    /// The tuple of these parts.
    pub fn tuple(parts: Vec<Value>) -> Self {
        Self::Tuple(Arc::new(parts))
    }

    /// False for every value but the truth value `true`.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Truth(true))
    }

    /// # Panics
    /// If the value is no number, which type checking rules out.
    pub fn number(&self) -> &Number {
        match self {
            Self::Number(number) => number,
            Self::Truth(_) | Self::Tuple(_) => unreachable!("type checking lets only numbers come here"),
        }
    }

    /// The value, if it is an integer that fits a machine word.
    pub fn small(&self) -> Option<i64> {
        match self {
            Self::Number(number) => number.small(),
            Self::Truth(_) | Self::Tuple(_) => None,
        }
    }

    /// The parts of a tuple; any other value is its own one part.
    pub fn parts(&self) -> &[Value] {
        crate::TupleShaped::parts(self)
    }

    /// Its type, with those of its parts.
    pub fn ty(&self) -> Type {
        match self {
            Self::Truth(_) => Type::Truth,
            Self::Number(_) => Type::Number,
            Self::Tuple(parts) => Type::Tuple(parts.iter().map(Self::ty).collect()),
        }
    }

    /// About how many bytes the value takes on the heap.
    pub fn heap_bytes(&self) -> u64 {
        match self {
            Self::Truth(_) => 0,
            Self::Number(number) => number.heap_bytes(),
            Self::Tuple(parts) => 64 + parts.iter().map(|part| 16 + part.heap_bytes()).sum::<u64>(),
        }
    }

    /// The value for a message: long numbers lose their middle.
    pub fn abridged(&self) -> String {
        match self {
            Self::Truth(truth) => truth.to_string(),
            Self::Number(number) => number.abridged(),
            Self::Tuple(parts) => format!("({})", parts.iter().map(Self::abridged).collect::<Vec<_>>().join(", ")),
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number.into())
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Truth(truth)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truth(truth) => truth.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Tuple(parts) => write!(out, "({})", parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}
