//! What the values of every evaluator have in common: each is a tuple of values, or else a leaf.
//!
//! The leaves differ: an exact number, a formula, an interval, an automaton, a register. Taking tuples apart and
//! putting them together does not, so it is written here once.

use crate::{Pattern, Value};

/// A value of some evaluator.
pub trait TupleShaped: Clone {
    /// The tuple of these parts.
    fn from_parts(parts: Vec<Self>) -> Self;

    /// The parts, if it is a tuple.
    fn as_tuple(&self) -> Option<&[Self]>;

    /// The exact value of a leaf, if it stands for only one. It is never called on a tuple.
    fn exact_leaf(&self) -> Option<Value>;

    /// The parts of a tuple; a leaf is its own one part.
    fn parts(&self) -> &[Self] {
        self.as_tuple().unwrap_or(std::slice::from_ref(self))
    }

    /// One part of a value whose type is a tuple. A leaf of that type stands for an unknown tuple, so it is returned
    /// for each part, which is unknown too.
    fn part(&self, index: usize) -> Self {
        self.as_tuple().map_or(self, |parts| &parts[index]).clone()
    }

    /// The leaves, from left to right.
    fn leaves(&self) -> Vec<&Self> {
        self.as_tuple().map_or_else(|| vec![self], |parts| parts.iter().flat_map(Self::leaves).collect())
    }

    /// The exact value, if it stands for only one, as an interval of length 0 does.
    fn exact(&self) -> Option<Value> {
        match self.as_tuple() {
            Some(parts) => parts.iter().map(Self::exact).collect::<Option<_>>().map(Value::tuple),
            None => self.exact_leaf(),
        }
    }

    /// An exact value, with each truth value, number and list made into a leaf.
    fn lifted(value: &Value, leaf: &mut impl FnMut(Leaf) -> Self) -> Self {
        match value {
            Value::Truth(truth) => leaf(Leaf::Truth(*truth)),
            Value::Number(number) => leaf(Leaf::Number(number)),
            Value::List(_) => leaf(Leaf::List(value)),
            Value::Real(_) => unreachable!("no constant is a real, and other evaluators ask only an exact reference"),
            Value::Tuple(parts) => Self::from_parts(parts.iter().map(|part| Self::lifted(part, leaf)).collect()),
        }
    }

    /// Stores the value's parts in the slots that `pattern` binds.
    #[inline]
    fn assign<Slot: From<Self>>(self, pattern: &Pattern, frame: &mut [Slot]) {
        match pattern {
            Pattern::Bind(slot) => frame[*slot] = self.into(),
            Pattern::Tuple(patterns) => {
                patterns.iter().enumerate().for_each(|(index, pattern)| self.part(index).assign(pattern, frame));
            }
        }
    }
}

/// An exact value that is not a tuple.
pub enum Leaf<'a> {
    /// True or false.
    Truth(bool),
    /// A number.
    Number(&'a upto_number::Number),
    /// A list.
    List(&'a Value),
}

impl TupleShaped for Value {
    fn from_parts(parts: Vec<Self>) -> Self {
        Self::tuple(parts)
    }

    #[inline]
    fn as_tuple(&self) -> Option<&[Self]> {
        match self {
            Self::Tuple(parts) => Some(parts),
            Self::Truth(_) | Self::Number(_) | Self::List(_) | Self::Real(_) => None,
        }
    }

    fn exact_leaf(&self) -> Option<Value> {
        Some(self.clone())
    }
}
