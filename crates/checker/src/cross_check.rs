//! Compares a fast method with the reference on every run, within a fixed budget of steps.

use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use upto_lang::reference::{Fault, Outcome, Reference};
use upto_limits::Meter;
use upto_number::IBig;

use crate::problem::{Problem, shown};
use crate::schedule::Findings;
use crate::search::{End, Place, Sizes, Strategy};

const PREFIX_STEPS: u64 = 1_500_000;
const PREFIX_POINTS: usize = 2000;
const SAMPLES: usize = 32;
const SAMPLE_STEPS: u64 = 1_500_000;
const SPOT_CHECKED_RANGES: usize = 256;
const SEED: u64 = 0x7570_746f;
/// Sampling ends once this many points have been too costly.
const COSTLY_SAMPLES: usize = 2;

/// What the reference finds by itself at the first points.
pub(crate) struct Prefix<'p> {
    reference: Reference<'p>,
    points: Vec<(Place, Outcome)>,
    /// The first point at which the claim fails or is undefined, and whether it fails.
    event: Option<(Place, bool)>,
}

impl<'p> Prefix<'p> {
    pub fn new(problem: &'p Problem, meter: &Meter) -> Self {
        let mut reference = Reference::new(&problem.program, Rc::new(meter.with_steps(PREFIX_STEPS)));
        let (mut points, mut size) = (Vec::new(), problem.first.clone());
        let event = loop {
            if problem.last.as_ref().is_some_and(|last| size > *last) || reference.meter().spend(20).is_err() {
                break None;
            }
            let walk = reference.each_point(&problem.claim, &size, &mut |reference, point| {
                let (place, outcome) =
                    (Place { size: size.clone(), point: point.to_vec() }, reference.test(&problem.claim, point)?);
                points.push((place.clone(), outcome));
                Ok(match outcome {
                    Outcome::Fails => Break(Some((place, true))),
                    _ if points.len() == PREFIX_POINTS => Break(None),
                    _ => Continue(()),
                })
            });
            match walk {
                Ok(Continue(())) => size += 1,
                Ok(Break(event)) => break event,
                Err(stumble) => {
                    break stumble.fault.is_mathematical().then_some((Place { size, point: stumble.point }, false));
                }
            }
        };
        Self { reference, points, event }
    }

    /// Compares the method's values with the reference's, and says what was compared.
    pub fn audit(&mut self, strategy: &dyn Strategy, meter: &Rc<Meter>) -> Result<Option<String>, String> {
        self.reference.meter().set_steps(PREFIX_STEPS);
        let (compared, points) = (strategy.audit(&mut self.reference, &self.points, meter)?, self.points.len());
        let method = strategy.method();
        Ok((points + compared > 0).then(|| {
            format!(
                "{method} agrees with the reference at the first {points} points, in {compared} values and outcomes"
            )
        }))
    }

    /// How many points were tested, and the first at which the claim fails or is undefined.
    pub fn summary(&self) -> (usize, Option<&Place>) {
        (self.points.len(), self.event.as_ref().map(|event| &event.0))
    }

    pub fn admits_a_point(&self) -> bool {
        self.points.iter().any(|point| point.1 == Outcome::Holds)
    }

    /// What the search must agree with.
    pub fn expectation(&self) -> Expectation {
        Expectation {
            passed: self.points.iter().rfind(|point| point.1 != Outcome::Fails).map(|point| point.0.clone()),
            event: self.event.clone(),
        }
    }
}

pub(crate) struct Expectation {
    /// The last point of the prefix that neither fails nor is undefined.
    passed: Option<Place>,
    event: Option<(Place, bool)>,
}

impl Expectation {
    pub fn check(&self, problem: &Problem, findings: &Findings) -> Result<(), String> {
        let undefined = findings.end.iter().filter(|end| matches!(end.1, End::Fault(Fault::Undefined { .. })));
        let found =
            findings.failures.iter().map(|place| (place, true)).chain(undefined.map(|end| (&end.0, false))).next();
        let order = |place: &Place| (place.size.clone(), place.point.clone());
        let at = |place: &Place| shown(&problem.claim, &place.point);
        if let Some((place, _)) =
            found.filter(|found| self.passed.as_ref().is_some_and(|passed| order(found.0) <= order(passed)))
        {
            return Err(format!("it stops at {}, where the reference finds nothing wrong", at(place)));
        }
        let Some((place, fails)) = &self.event else { return Ok(()) };
        let was_checked =
            findings.checked.iter().any(|(sizes, _)| sizes.first <= place.size && place.size <= sizes.last);
        match found {
            Some(found) if found == (place, *fails) => Ok(()),
            Some(found) if found.0.size == place.size => {
                Err(format!("it stops at {}, and the reference at {}", at(found.0), at(place)))
            }
            _ if was_checked => Err(format!("it passes {}, where the reference stops", at(place))),
            _ => Ok(()),
        }
    }
}

/// A seeded size within the spans; the first two are the ends.
fn pick_size(spans: &[Sizes], turn: usize, random: &mut fastrand::Rng) -> IBig {
    let span = &spans[if turn == 0 { spans.len() - 1 } else { random.usize(..spans.len()) }];
    let length = &span.last - &span.first + 1;
    // Every other sample is spread evenly over the numbers of digits, not over the sizes.
    let bits = upto_number::BitTest::bit_len(&length);
    let scale = if turn.is_multiple_of(2) { 0 } else { random.usize(..bits) };
    let digits = (0..bits / 64 + 2).fold(IBig::ZERO, |digits, _| (digits << 64) + random.u64(..));
    match turn {
        0 => span.last.clone(),
        1 => span.first.clone(),
        _ => &span.first + ((digits % length) >> scale),
    }
}

enum Sampled {
    Tested(Place, Outcome),
    NoPoint,
    TooCostly,
}

/// Tests a seeded point of a size at which the claim is said to hold. Fails if it does not.
fn test_size(
    problem: &Problem,
    reference: &mut Reference,
    size: IBig,
    random: &mut fastrand::Rng,
) -> Result<Sampled, String> {
    let point = match reference.pick_point(&problem.claim, &size, &mut |count| random.u64(..count)) {
        Ok(Some(point)) => point,
        Ok(None) => return Ok(Sampled::NoPoint),
        Err(_) => return Ok(Sampled::TooCostly),
    };
    let result = reference.test(&problem.claim, &point);
    if result.as_ref().map_or_else(Fault::is_mathematical, |found| *found == Outcome::Fails) {
        return Err(format!("it passes {}, where the reference stops", shown(&problem.claim, &point)));
    }
    Ok(result.map_or(Sampled::TooCostly, |outcome| Sampled::Tested(Place { size, point }, outcome)))
}

/// Seeded points within spans where the claim is said to hold, with the reference's outcome at those
/// that it can afford. Fails with the first at which the claim does not hold.
pub(crate) fn sample(
    problem: &Problem,
    spans: &[Sizes],
    reference: &mut Reference,
    (count, steps): (usize, u64),
) -> Result<Vec<(Place, Outcome)>, String> {
    let (mut random, mut points) = (fastrand::Rng::with_seed(SEED), Vec::new());
    let (mut steps_left, mut costly) = (steps, 0);
    for turn in 0..if spans.is_empty() { 0 } else { count } {
        let (size, allowed) = (pick_size(spans, turn, &mut random), steps_left / 3);
        reference.meter().set_steps(allowed);
        match test_size(problem, reference, size, &mut random)? {
            Sampled::Tested(place, outcome) => points.push((place, outcome)),
            Sampled::NoPoint => {}
            Sampled::TooCostly => costly += 1,
        }
        steps_left -= allowed - reference.meter().steps_left();
        if costly == COSTLY_SAMPLES + count / SAMPLES / 2 {
            break;
        }
    }
    points.sort_by(|a, b| (&a.0.size, &a.0.point).cmp(&(&b.0.size, &b.0.point)));
    points.dedup();
    Ok(points)
}

/// How many seeded points of the spans the reference confirms.
pub(crate) fn sample_points(problem: &Problem, spans: &[Sizes], meter: &Meter) -> Result<usize, String> {
    let mut reference = Reference::new(&problem.program, Rc::new(meter.with_steps(0)));
    Ok(sample(problem, spans, &mut reference, (SAMPLES, SAMPLE_STEPS))?.len())
}

/// Tests the ends and a seeded inner point of ranges that were decided at once, and says how many.
pub(crate) fn spot_check(problem: &Problem, strategy: &dyn Strategy, meter: &Meter) -> Result<Option<String>, String> {
    let (mut ranges, steps) = strategy.decided_at_once();
    let (mut random, mut steps_left) = (fastrand::Rng::with_seed(SEED), SAMPLE_STEPS / 4 + steps / 32);
    let mut reference = Reference::new(&problem.program, Rc::new(meter.with_steps(0)));
    let farthest = ranges.pop();
    // The nearest go first, since a run that is out of time has only a moment left.
    let nearest: Vec<_> = ranges.drain(..ranges.len().min(SPOT_CHECKED_RANGES / 8)).collect();
    random.shuffle(&mut ranges);
    let (mut points, mut touched) = (0, 0);
    for range in nearest.into_iter().chain(farthest).chain(ranges).take(SPOT_CHECKED_RANGES) {
        let (allowed, before) = (steps_left / 2, points);
        reference.meter().set_steps(allowed);
        for turn in 0..3 {
            let size = pick_size(std::slice::from_ref(&range), turn, &mut random);
            points +=
                usize::from(matches!(test_size(problem, &mut reference, size, &mut random)?, Sampled::Tested(..)));
            reference.tidy();
        }
        touched += usize::from(points > before);
        steps_left -= allowed - reference.meter().steps_left();
    }
    Ok((points > 0).then(|| {
        format!("the reference confirms {points} ends and seeded inner points of {touched} ranges decided at once")
    }))
}

/// Compares the method with the reference at seeded points of what it has checked, and says how many.
pub(crate) fn far_points(
    problem: &Problem,
    strategy: &dyn Strategy,
    spans: &[Sizes],
    meter: &Rc<Meter>,
) -> Result<Option<String>, String> {
    let mut reference = Reference::new(&problem.program, Rc::new(meter.with_steps(0)));
    let points = sample(problem, spans, &mut reference, (SAMPLES, SAMPLE_STEPS))?;
    if points.is_empty() {
        return Ok(None);
    }
    strategy.audit_far(&mut reference, &points, meter)?;
    Ok(Some(format!(
        "{} agrees with the reference at {} seeded points of the sizes that it covered",
        strategy.method(),
        points.len()
    )))
}
