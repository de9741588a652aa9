//! Values and their types.

use std::fmt;
use std::sync::Arc;

use upto_number::Number;
use upto_number::real::{Real, Scalar};

use super::list::List;

const ITEMS_SHOWN: usize = 24;

/// The type of an expression, which is known once the spec is loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// True or false.
    Truth,
    /// Any number. Integers and reals have no type of their own.
    Number,
    /// The type of each part.
    Tuple(Vec<Type>),
    /// The type of each item.
    List(Box<Type>),
}

impl Type {
    /// How many numbers, truth values and lists a value of this type is made of.
    pub fn width(&self) -> usize {
        match self {
            Self::Tuple(parts) => parts.iter().map(Self::width).sum(),
            Self::Truth | Self::Number | Self::List(_) => 1,
        }
    }

    /// The type of lists of this one.
    pub fn listed(self) -> Self {
        Self::List(Box::new(self))
    }

    /// # Panics
    /// If it is no list, which type checking rules out.
    pub fn item(&self) -> &Self {
        let Self::List(item) = self else { unreachable!("type checking lets only lists come here") };
        item
    }

    /// Whether it is a list, or a tuple with one somewhere inside.
    pub fn has_list(&self) -> bool {
        match self {
            Self::List(_) => true,
            Self::Tuple(parts) => parts.iter().any(Self::has_list),
            Self::Truth | Self::Number => false,
        }
    }
}

/// Values of one type are ordered: numbers by size, `false` first, tuples and lists as in a dictionary.
///
/// That order, and `==`, mean nothing for a value that [has a real](Value::has_real).
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// True or false.
    Truth(bool),
    /// An integer, a fraction or a quadratic irrational.
    Number(Number),
    /// The parts are shared, so a copy is cheap.
    Tuple(Arc<Vec<Value>>),
    /// So are the items.
    List(Arc<List>),
    /// A number that is known only by an interval. Only an interpreter makes one, and no constant or point has one.
    Real(Arc<Real>),
}

impl Value {
    /// The tuple of these parts.
    pub fn tuple(parts: Vec<Value>) -> Self {
        Self::Tuple(Arc::new(parts))
    }

    /// The list of these items.
    pub fn list(items: Vec<Value>) -> Self {
        Self::List(Arc::new(List::new(items)))
    }

    /// # Panics
    /// If the value is no list, which type checking rules out.
    pub fn items(&self) -> &[Value] {
        let Self::List(list) = self else { unreachable!("type checking lets only lists come here") };
        list.items()
    }

    /// Whether `test` holds of this value or of one inside it.
    #[inline]
    pub fn contains(&self, test: &impl Fn(&Value) -> bool) -> bool {
        self.find(test).is_some()
    }

    /// The first of this value and those inside it of which `test` holds.
    #[inline]
    pub fn find(&self, test: &impl Fn(&Value) -> bool) -> Option<&Value> {
        if test(self) { Some(self) } else { Self::find_among(self.inner()?, test) }
    }

    /// The recursions stand apart, so that the test of a plain number is inlined.
    #[inline(never)]
    fn find_among<'v>(values: &'v [Self], test: &impl Fn(&Value) -> bool) -> Option<&'v Value> {
        values.iter().find_map(|value| value.find(test))
    }

    #[inline(never)]
    fn size_of_all(values: &[Self]) -> u64 {
        values.iter().map(Self::size).sum()
    }

    /// How many numbers, truth values and lists it holds at any depth, itself included.
    #[inline]
    pub fn size(&self) -> u64 {
        match self {
            Self::Truth(_) | Self::Number(_) | Self::Real(_) => 1,
            Self::Tuple(parts) => Self::size_of_all(parts),
            Self::List(list) => list.size(),
        }
    }

    /// About how many bytes it adds to a tuple or a list.
    pub fn bytes_as_an_item(&self) -> u64 {
        self.heap_bytes().saturating_add(size_of::<Self>() as u64)
    }

    /// False for every value but the truth value `true`.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Truth(true))
    }

    /// # Panics
    /// If the value is no exact number.
    pub fn number(&self) -> &Number {
        let Self::Number(number) = self else { unreachable!("only exact numbers come here") };
        number
    }

    /// # Panics
    /// If the value is no number, which type checking rules out.
    pub fn scalar(&self) -> Scalar {
        if let Self::Real(real) = self { Scalar::Real(real.clone()) } else { Scalar::Exact(self.number().clone()) }
    }

    /// The value, if it is an integer that fits a machine word.
    pub fn small(&self) -> Option<i64> {
        if let Self::Number(number) = self { number.small() } else { None }
    }

    /// Whether it is an integer, of any length.
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Number(number) if number.is_integer())
    }

    /// Whether it is a real, or has one somewhere inside.
    #[inline]
    pub fn has_real(&self) -> bool {
        match self {
            Self::Truth(_) | Self::Number(_) => false,
            Self::Tuple(parts) => Self::find_among(parts, &|part| matches!(part, Self::Real(_))).is_some(),
            Self::List(list) => list.has_real(),
            Self::Real(_) => true,
        }
    }

    /// The parts of a tuple, or the items of a list.
    #[inline]
    pub fn inner(&self) -> Option<&[Self]> {
        match self {
            Self::Tuple(parts) => Some(parts),
            Self::List(list) => Some(list.items()),
            Self::Truth(_) | Self::Number(_) | Self::Real(_) => None,
        }
    }

    /// The parts of a tuple; any other value is its own one part.
    pub fn parts(&self) -> &[Value] {
        crate::TupleShaped::parts(self)
    }

    /// Its type, with those of its parts. An empty list counts as one of numbers.
    pub fn ty(&self) -> Type {
        match self {
            Self::Truth(_) => Type::Truth,
            Self::Number(_) | Self::Real(_) => Type::Number,
            Self::Tuple(parts) => Type::Tuple(parts.iter().map(Self::ty).collect()),
            Self::List(list) => list.items().first().map_or(Type::Number, Self::ty).listed(),
        }
    }

    /// Whether it has this type. An empty list has that of any list.
    pub fn fits(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Truth(_), Type::Truth) | (Self::Number(_) | Self::Real(_), Type::Number) => true,
            (Self::Tuple(parts), Type::Tuple(types)) => {
                parts.len() == types.len() && parts.iter().zip(types).all(|(part, ty)| part.fits(ty))
            }
            (Self::List(list), Type::List(ty)) => list.items().iter().all(|item| item.fits(ty)),
            _ => false,
        }
    }

    /// About how many bytes the value takes on the heap.
    pub fn heap_bytes(&self) -> u64 {
        match self {
            Self::Truth(_) => 0,
            Self::Number(number) => number.heap_bytes(),
            Self::Real(real) => real.heap_bytes(),
            Self::Tuple(parts) => 64 + parts.iter().map(|part| 16 + part.heap_bytes()).sum::<u64>(),
            Self::List(list) => list.bytes(),
        }
    }

    /// As it is printed, with up to so many significant digits in each real.
    pub fn with_digits(&self, digits: i64) -> String {
        let all = |values: &[Self]| values.iter().map(|value| value.with_digits(digits)).collect::<Vec<_>>().join(", ");
        match self {
            Self::Real(real) => real.decimal(digits),
            Self::Tuple(parts) if self.has_real() => format!("({})", all(parts)),
            Self::List(list) if list.has_real() => format!("[{}]", all(list.items())),
            _ => self.to_string(),
        }
    }

    /// As it is printed, with each number rounded to so many digits after the point; `None` if one of them is in doubt.
    pub fn rounded(&self, places: u32) -> Option<String> {
        let all = |values: &[Self]| {
            Some(values.iter().map(|value| value.rounded(places)).collect::<Option<Vec<_>>>()?.join(", "))
        };
        match self {
            Self::Truth(truth) => Some(truth.to_string()),
            Self::Number(_) | Self::Real(_) => self.scalar().rounded(places),
            Self::Tuple(parts) => Some(format!("({})", all(parts)?)),
            Self::List(list) => Some(format!("[{}]", all(list.items())?)),
        }
    }

    /// The value for a message: long numbers and lists lose their middle.
    pub fn abridged(&self) -> String {
        match self {
            Self::Truth(truth) => truth.to_string(),
            Self::Number(number) => number.abridged(),
            Self::Real(real) => real.abridged(),
            Self::Tuple(parts) => format!("({})", parts.iter().map(Self::abridged).collect::<Vec<_>>().join(", ")),
            Self::List(list) => {
                let shown = |items: &[Self]| items.iter().map(Self::abridged).collect::<Vec<_>>().join(", ");
                match list.items() {
                    [first @ .., last] if first.len() > ITEMS_SHOWN => {
                        format!("[{}, ..., {}]", shown(&first[..ITEMS_SHOWN]), last.abridged())
                    }
                    items => format!("[{}]", shown(items)),
                }
            }
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Exact(number) => Self::Number(number),
            Scalar::Real(real) => Self::Real(real),
        }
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
            Self::Real(real) => real.fmt(out),
            Self::Tuple(parts) => write!(out, "({})", parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::List(list) => {
                out.write_str("[")?;
                for (place, item) in list.items().iter().enumerate() {
                    write!(out, "{}{item}", if place == 0 { "" } else { ", " })?;
                }
                out.write_str("]")
            }
        }
    }
}
