//! What the reference finds by itself at a claim's first points, within a fixed budget of steps.

use std::ops::ControlFlow::{Break, Continue};

use upto_lang::reference::{Outcome, Reference};
use upto_limits::Meter;

use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::{Place, Sizes, shown};
use crate::problem::Problem;

/// Some hundredths of a second.
pub(crate) const STEPS: u64 = 1_500_000;
pub(super) const MOST_POINTS: usize = 2000;

/// A point at which a search must end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Fails(Place),
    Undefined(Place),
}

impl Event {
    pub fn place(&self) -> &Place {
        match self {
            Self::Fails(place) | Self::Undefined(place) => place,
        }
    }
}

pub(crate) struct FirstPoints<'p> {
    /// It remembers every call that it made.
    pub reference: Reference<'p>,
    pub points: Vec<(Place, Outcome)>,
    pub event: Option<Event>,
}

impl<'p> FirstPoints<'p> {
    pub fn new(problem: &'p Problem, meter: &Meter, steps: u64) -> Self {
        let mut reference = problem.reference(meter, steps);
        let mut points = Vec::new();
        let mut size = problem.first.clone();
        let event = loop {
            if problem.last.as_ref().is_some_and(|last| size > *last) || reference.meter().spend(20).is_err() {
                break None;
            }
            let walk = reference.each_point(&problem.claim, &size, &mut |reference, point| {
                let outcome = reference.test(&problem.claim, point)?;
                let place = Place { size: size.clone(), point: point.to_vec() };
                points.push((place.clone(), outcome));
                Ok(match outcome {
                    Outcome::Fails => Break(Some(Event::Fails(place))),
                    _ if points.len() == MOST_POINTS => Break(None),
                    _ => Continue(()),
                })
            });
            match walk {
                Ok(Continue(())) => size += 1,
                Ok(Break(event)) => break event,
                Err(at) => {
                    break at.fault.is_mathematical().then_some(Event::Undefined(Place { size, point: at.point }));
                }
            }
        };
        Self { reference, points, event }
    }

    pub fn reach(&self) -> Reach {
        Reach::of(self.points.iter().map(|(place, _)| &place.size))
    }

    pub fn admits_a_point(&self) -> bool {
        self.points.iter().any(|(_, outcome)| *outcome == Outcome::Holds)
    }

    /// What a search must agree with. It is small, so the reference's memory can be given back.
    pub fn expectation(&self) -> Expectation {
        let passed = self.points.iter().rfind(|(_, outcome)| *outcome != Outcome::Fails);
        Expectation { passed: passed.map(|(place, _)| place.clone()), event: self.event.clone() }
    }
}

#[derive(Default)]
pub(crate) struct Expectation {
    /// The last of the first points that neither fails nor is undefined.
    passed: Option<Place>,
    event: Option<Event>,
}

impl Expectation {
    /// Compares with a search that passed the sizes `checked`, and whose first event is `found`.
    pub fn check(&self, problem: &Problem, checked: &[Sizes], found: Option<&Event>) -> Result<(), Disagreement> {
        let at = |event: &Event| shown(&problem.claim, &event.place().point);
        let complaint = match (found, &self.event) {
            (Some(found), _) if Some(found.place()) <= self.passed.as_ref() => {
                format!("it stops at {}, where the reference finds nothing wrong", at(found))
            }
            (Some(found), Some(expected)) if found == expected => return Ok(()),
            (Some(found), Some(expected)) if found.place().size == expected.place().size => {
                format!("it stops at {}, and the reference at {}", at(found), at(expected))
            }
            (_, Some(expected)) if checked.iter().any(|sizes| sizes.contains(&expected.place().size)) => {
                format!("it passes {}, where the reference stops", at(expected))
            }
            _ => return Ok(()),
        };
        Err(Disagreement(complaint))
    }
}
