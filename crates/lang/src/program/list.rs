//! Lists as values.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::Value;

/// Items of one type. Lists are ordered as in a dictionary, a prefix first.
#[derive(Debug)]
pub struct List {
    items: Vec<Value>,
    /// These are kept, since lists share their inner lists, and a walk through all could take long.
    size: u64,
    bytes: u64,
    has_real: bool,
}

impl List {
    pub(super) fn new(items: Vec<Value>) -> Self {
        let total = |measure: fn(&Value) -> u64| items.iter().map(measure).fold(0, u64::saturating_add);
        let (size, bytes) = (total(Value::size).saturating_add(1), total(Value::bytes_as_an_item).saturating_add(80));
        Self { has_real: items.iter().any(Value::has_real), items, size, bytes }
    }

    /// The items, in order.
    pub fn items(&self) -> &[Value] {
        &self.items
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    pub(super) fn has_real(&self) -> bool {
        self.has_real
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Eq for List {}

impl PartialOrd for List {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for List {
    fn cmp(&self, other: &Self) -> Ordering {
        self.items.cmp(&other.items)
    }
}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items.hash(state);
    }
}

/// An operation that takes or gives a list. Indices count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListFunction {
    /// `[a, b, c]`, with at least one item.
    Literal,
    /// `p[i]`
    Item,
    /// `p[i..j]`, or with no third argument `p[i..]`.
    Slice,
    /// `length(p)`
    Length,
    /// `last(p)`
    Last,
    /// `concat(p, q, ...)`
    Concat,
    /// `reverse(p)`
    Reverse,
    /// `sort(p)`
    Sort,
    /// `replace(p, i, v)`
    Replace,
    /// `from_digits(p, base)`
    FromDigits,
    /// `det(rows)`
    Det,
}

impl ListFunction {
    /// As a spec writes it. The hash of a claim's mathematics has it too, so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Literal => "[...]",
            Self::Item => "[i]",
            Self::Slice => "[i..j]",
            Self::Length => "length",
            Self::Last => "last",
            Self::Concat => "concat",
            Self::Reverse => "reverse",
            Self::Sort => "sort",
            Self::Replace => "replace",
            Self::FromDigits => "from_digits",
            Self::Det => "det",
        }
    }
}
