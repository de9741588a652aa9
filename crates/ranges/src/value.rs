//! The values of evaluation over an interval.

use std::rc::Rc;

use upto_lang::TupleShaped;
use upto_lang::{Leaf, Value};
use upto_number::Number;

use crate::band::{Band, Field, Interval};
use crate::int::Int;

/// What is known of a value at every `x` of the current interval.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Abstract {
    /// `None` if it may be either.
    Truth(Option<bool>),
    /// The same number at every `x`.
    Known(Number),
    Varying(Rc<Band>),
    Tuple(Rc<[Abstract]>),
}

/// Fills the slot of a variable that has no value yet.
pub const UNSET: Abstract = Abstract::Truth(None);

impl From<&Value> for Abstract {
    fn from(value: &Value) -> Self {
        Self::lifted(value, &mut |leaf| match leaf {
            Leaf::List(_) => unreachable!("`applies` lets no list come here"),
            Leaf::Truth(truth) => Self::Truth(Some(truth)),
            Leaf::Number(number) => Self::Known(number.clone()),
        })
    }
}

impl TupleShaped for Abstract {
    fn from_parts(parts: Vec<Self>) -> Self {
        Self::Tuple(parts.into())
    }

    fn as_tuple(&self) -> Option<&[Self]> {
        if let Self::Tuple(parts) = self { Some(parts) } else { None }
    }

    fn exact_leaf(&self) -> Option<Value> {
        match self {
            Self::Truth(truth) => truth.map(Value::Truth),
            Self::Known(number) => Some(number.clone().into()),
            Self::Varying(_) | Self::Tuple(_) => None,
        }
    }
}

impl From<i64> for Abstract {
    fn from(integer: i64) -> Self {
        Self::Known(integer.into())
    }
}

impl From<Int> for Abstract {
    fn from(integer: Int) -> Self {
        Self::Known(integer.into())
    }
}

impl Abstract {
    pub fn variable(over: &Interval) -> Self {
        if over.first == over.last {
            return over.first.clone().into();
        }
        let (min, max, field) = (over.first.clone(), over.last.clone(), Field::Integer);
        Self::Varying(Rc::new(Band {
            slope: Int::ONE,
            low: Int::ZERO,
            high: Int::ZERO,
            min,
            max,
            scale: Int::ONE,
            field,
        }))
    }

    /// A number in this band. `None` if there is none, which happens only in a branch that no `x` takes.
    pub fn within(band: Band, over: &Interval) -> Option<Self> {
        let band = band.tightened(over);
        if band.min == band.max {
            let scaled = Number::from(band.min);
            return Some(Self::Known(if band.scale.is_one() {
                scaled
            } else {
                scaled.over(&band.scale.into()).ok()?
            }));
        }
        (band.min < band.max && band.low <= band.high).then(|| Self::Varying(Rc::new(band)))
    }

    pub fn band(&self, over: &Interval) -> Option<Rc<Band>> {
        match self {
            Self::Known(number) => Band::of(number, over).map(Rc::new),
            Self::Varying(band) => Some(band.clone()),
            _ => None,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        if let Self::Truth(truth) = self { *truth } else { None }
    }

    /// Replaces each band inside it, from left to right.
    pub fn map(&self, change: &mut impl FnMut(&Rc<Band>) -> Option<Self>) -> Option<Self> {
        match self {
            Self::Varying(band) => change(band),
            Self::Tuple(parts) => parts.iter().map(|part| part.map(change)).collect::<Option<_>>().map(Self::Tuple),
            _ => Some(self.clone()),
        }
    }

    /// With `inner`, a band over the given interval, in place of `x`.
    pub fn after(&self, inner: &Band, over: &Interval) -> Option<Self> {
        self.map(&mut |band| match inner.is_shift() {
            // A shift of `x` leaves a band as tight as it was.
            true => Some(Self::Varying(if inner.low.is_zero() { band.clone() } else { band.after(inner).into() })),
            false => Self::within(band.after(inner), over),
        })
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Truth(_) => 0,
            Self::Known(number) => number.heap_bytes() as usize,
            Self::Varying(band) => band.heap_bytes(),
            Self::Tuple(parts) => parts.iter().map(|part| 2 * size_of::<Self>() + part.heap_bytes()).sum(),
        }
    }
}
