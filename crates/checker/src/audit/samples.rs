//! Tests by the reference at seeded points of sizes where a claim is said to hold.

use upto_lang::reference::{Aid, Fault, Interpreter, Outcome, Reference};
use upto_limits::Meter;
use upto_number::{BitTest, IBig};

use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::{Place, Sizes, shown};
use crate::problem::Problem;

const SEED: u64 = 0x7570_746f;
/// Sampling ends once this many points have been too costly, and one more for each 64 that were asked for.
const COSTLY_SAMPLES: usize = 2;
const SPOT_CHECKED_RANGES: usize = 256;

/// How many points to sample, and the steps for all of them.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub points: usize,
    pub steps: u64,
}

impl Effort {
    /// What every run spends: some hundredths of a second.
    pub const USUAL: Self = Self { points: 32, steps: 1_500_000 };
}

/// Chooses sizes and points, the same on every run.
pub(crate) struct Sampler(fastrand::Rng);

/// What came of the attempt to test a point of some size.
enum Sampled {
    Tested(Place, Outcome),
    NoPoint,
    TooCostly,
}

impl Sampler {
    pub fn new() -> Self {
        Self(fastrand::Rng::with_seed(SEED))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    /// A size within the spans, of which there must be one. Turn 0 gives the last size, and turn 1 a span's first.
    pub fn size(&mut self, spans: &[Sizes], turn: usize) -> IBig {
        let span = &spans[if turn == 0 { spans.len() - 1 } else { self.below(spans.len()) }];
        let length = span.width() + IBig::ONE;
        let bits = length.bit_len();
        // Every other sample is spread evenly over the numbers of digits, not over the sizes.
        let scale = if turn.is_multiple_of(2) { 0 } else { self.below(bits) };
        let digits = (0..bits / 64 + 2).fold(IBig::ZERO, |digits, _| (digits << 64) + self.0.u64(..));
        match turn {
            0 => span.last.clone(),
            1 => span.first.clone(),
            _ => &span.first + ((digits % length) >> scale),
        }
    }

    /// A point of this size; `None` if the choices lead to none.
    pub fn place(
        &mut self,
        reference: &mut Interpreter<impl Aid>,
        claim: &upto_lang::Claim,
        size: IBig,
    ) -> Result<Option<Place>, Fault> {
        let point = reference.pick_point(claim, &size, &mut |count| self.0.u64(..count))?;
        Ok(point.map(|point| Place { size, point }))
    }

    fn test_size(&mut self, problem: &Problem, reference: &mut Reference, size: IBig) -> Result<Sampled, Disagreement> {
        let place = match self.place(reference, &problem.claim, size) {
            Ok(Some(place)) => place,
            Ok(None) => return Ok(Sampled::NoPoint),
            Err(_) => return Ok(Sampled::TooCostly),
        };
        let result = reference.test(&problem.claim, &place.point);
        if result.as_ref().map_or_else(Fault::is_mathematical, |found| *found == Outcome::Fails) {
            let point = shown(&problem.claim, &place.point);
            return Err(Disagreement(format!("it passes {point}, where the reference stops")));
        }
        Ok(result.map_or(Sampled::TooCostly, |outcome| Sampled::Tested(place, outcome)))
    }
}

/// Seeded points of the spans, ascending, with the reference's outcome at those that it can afford.
pub(crate) fn sample(
    problem: &Problem,
    spans: &[Sizes],
    reference: &mut Reference,
    effort: Effort,
) -> Result<Vec<(Place, Outcome)>, Disagreement> {
    let mut points = Vec::new();
    if spans.is_empty() {
        return Ok(points);
    }
    let mut sampler = Sampler::new();
    let mut steps_left = effort.steps;
    let mut costly = 0;
    for turn in 0..effort.points {
        let size = sampler.size(spans, turn);
        let allowed = steps_left / 3;
        reference.meter().set_steps(allowed);
        match sampler.test_size(problem, reference, size)? {
            Sampled::Tested(place, outcome) => points.push((place, outcome)),
            Sampled::NoPoint => {}
            Sampled::TooCostly => costly += 1,
        }
        steps_left -= allowed - reference.meter().steps_left();
        if costly == COSTLY_SAMPLES + effort.points / 64 {
            break;
        }
    }
    points.sort_by(|a, b| a.0.cmp(&b.0));
    points.dedup();
    Ok(points)
}

/// Tests both ends and a seeded inner point of ranges that were decided at once, in `steps_spent` steps.
/// Gives the points tested, and the number of ranges that they lie in.
pub(crate) fn spot_check(
    problem: &Problem,
    mut ranges: Vec<Sizes>,
    steps_spent: u64,
    meter: &Meter,
) -> Result<(Reach, usize), Disagreement> {
    let mut sampler = Sampler::new();
    let mut steps_left = Effort::USUAL.steps / 4 + steps_spent / 32;
    let mut reference = problem.reference(meter, 0);
    let farthest = ranges.pop();
    // The nearest go first, since a run that is out of time has only a moment left.
    let nearest: Vec<_> = ranges.drain(..ranges.len().min(SPOT_CHECKED_RANGES / 8)).collect();
    sampler.0.shuffle(&mut ranges);
    let mut tested = Vec::new();
    let mut touched = 0;
    for range in nearest.into_iter().chain(farthest).chain(ranges).take(SPOT_CHECKED_RANGES) {
        let allowed = steps_left / 2;
        let before = tested.len();
        reference.meter().set_steps(allowed);
        for turn in 0..3 {
            let size = sampler.size(std::slice::from_ref(&range), turn);
            if let Sampled::Tested(place, _) = sampler.test_size(problem, &mut reference, size)? {
                tested.push(place.size);
            }
            reference.tidy();
        }
        touched += usize::from(tested.len() > before);
        steps_left -= allowed - reference.meter().steps_left();
    }
    Ok((Reach::of(&tested), touched))
}
