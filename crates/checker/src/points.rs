//! The points of a claim and their sizes, and how reports write them.

use std::rc::Rc;

use upto_lang::reference::Reference;
use upto_lang::{Claim, LoadOptions, Question, Type, Value};
use upto_limits::Meter;
use upto_number::IBig;
use upto_report::Point;

const STEPS_TO_READ_A_VALUE: u64 = 20_000_000;

/// The sizes from `first` to `last`, both included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sizes {
    pub first: IBig,
    pub last: IBig,
}

impl Sizes {
    /// `None` if there is no such size.
    pub fn between(first: IBig, last: IBig) -> Option<Self> {
        (first <= last).then_some(Self { first, last })
    }

    /// One less than their number.
    pub fn width(&self) -> IBig {
        &self.last - &self.first
    }

    /// How many sizes the spans have in all.
    pub fn count<'a>(spans: impl IntoIterator<Item = &'a Self>) -> IBig {
        spans.into_iter().fold(IBig::ZERO, |count, sizes| count + sizes.width() + 1)
    }

    pub fn contains(&self, size: &IBig) -> bool {
        self.first <= *size && *size <= self.last
    }
}

/// A point, or the first variables of one, with its size. Places are ordered as a claim is checked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub size: IBig,
    pub point: Vec<Value>,
}

impl Place {
    /// The place before every point of this size.
    pub fn start_of(size: IBig) -> Self {
        Self { size, point: Vec::new() }
    }
}

/// The largest swept variable of a whole point; 0 if there is none.
pub(crate) fn size_of(claim: &Claim, point: &[Value]) -> IBig {
    claim.swept().iter().filter_map(|&slot| point[slot].number().integer()).max().unwrap_or_default()
}

/// The point as reports have it.
pub(crate) fn named(claim: &Claim, point: &[Value]) -> Point {
    claim.variables.iter().cloned().zip(point.iter().map(Value::to_string)).collect()
}

/// Such as `x = 4, y = 7`.
pub(crate) fn shown(claim: &Claim, point: &[Value]) -> String {
    if point.is_empty() { "its one point".into() } else { upto_report::text::point(&named(claim, point)) }
}

/// The inverse of [`named`]. Each value must be written just as a run would write it.
pub(crate) fn read_point(claim: &Claim, point: &Point, meter: &Meter) -> Option<Vec<Value>> {
    let read = |(name, ty): (&String, &Type)| {
        let written = point.get(name)?;
        let question = Some(Question { expression: written.clone(), ..Question::default() });
        let program = upto_lang::load("", &LoadOptions { question, ..LoadOptions::default() }).ok()?;
        let asked = program.question.as_ref()?;
        let mut reference = Reference::new(&program, Rc::new(meter.with_steps(STEPS_TO_READ_A_VALUE)));
        let frame = &mut upto_lang::reference::frame_with(&[], asked.frame.len());
        let value = reference.evaluate(&asked.holds, frame).ok()?;
        (value.fits(ty) && value.to_string() == *written).then_some(value)
    };
    let values: Vec<Value> = claim.variables.iter().zip(&claim.frame).map(read).collect::<Option<_>>()?;
    (values.len() == point.len()).then_some(values)
}
