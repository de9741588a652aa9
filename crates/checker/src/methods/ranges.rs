//! The `ranges` method: always takes the leftmost open range, and cuts it until it is decided or is one point.
//!
//! Its ranges do not depend on the spans that the scheduler asks for, so neither does where it gives up.

use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::Duration;

use upto_lang::Claim;
use upto_lang::reference::{Fault, Outcome, Reference};
use upto_limits::lock;
use upto_limits::{Halt, Meter};
use upto_number::{BitTest, IBig};
use upto_ranges::{Judgement, Question, Ranges};
use upto_report::Method;

use super::exact::search_size;
use super::{Outset, Trial};
use crate::engine::Worker;
use crate::error::Disagreement;
use crate::points::shown;
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::search::{End, Searched, Searcher, Strategy};

/// One range may take this many steps, and `STEPS_PER_SQUARE_BIT` times the square of its length in bits.
const STEPS_PER_RANGE: u64 = 400_000;
const STEPS_PER_SQUARE_BIT: u64 = 4000;
/// A range that was tried in vain is taken point by point if that costs about as much again.
const STEPS_PER_POINT: u64 = 100;
/// On trial, a step is earned for this many points decided: about what a sweep does in its time.
const POINTS_PER_STEP: u64 = 8;
/// With this much credit, a sweep could never match what has been decided.
const SWEEP_IS_HOPELESS: u64 = 1 << 44;
const MOST_NANOSECONDS_PER_STEP: u64 = 200;
const MOST_SLIVERS: u64 = 12;
const MOST_CREDIT: u64 = 1 << 23;
/// In bits.
const LONG_WINDOW: usize = 512;
const QUICK_WINDOW: usize = 100;
const AUDIT_STEPS: u64 = 100_000;
const MOST_DECIDED: usize = 1 << 12;

/// The steps for a trial: about 1% of the time of a sweep, going by what the reference spends on a point.
pub(super) fn trial_credit(problem: &Problem, sizes: u64, sweep_keeps_tables: bool) -> u64 {
    const STEPS_OF_A_POINT: std::ops::Range<u64> = 128..8192;
    const SAMPLES: u64 = 8;
    let meter =
        Rc::new(Meter::new(Default::default(), problem.memory.clone()).with_steps(SAMPLES * STEPS_OF_A_POINT.end));
    let mut reference = Reference::new(&problem.program, meter.clone());
    // With tables, a far point costs the sweep far less than it does the reference.
    for sample in (1..=SAMPLES).filter(|_| !sweep_keeps_tables) {
        let size = &problem.first + sizes / (2 * sample + 1);
        let _ = reference.each_point(&problem.claim, &size, &mut |reference, point| {
            reference.test(&problem.claim, point).map(|_| ControlFlow::<()>::Continue(()))
        });
    }
    let of_a_point = (STEPS_OF_A_POINT.end - meter.steps_left() / SAMPLES).max(STEPS_OF_A_POINT.start);
    (sizes.saturating_mul(of_a_point) / 50_000).min(MOST_CREDIT)
}

/// The method with a credit of `steps`, and of what it has earned in earlier turns.
pub(super) fn on_trial(problem: &Problem, outset: &Outset, steps: u64) -> (ByRanges, Trial) {
    let earned = u64::try_from(&outset.decided_by_ranges / POINTS_PER_STEP).unwrap_or(u64::MAX);
    // So far out, the first range is costly, and a sweep would not change the bound's leading digits.
    let is_far = outset.first_open.bit_len() > (SWEEP_IS_HOPELESS * POINTS_PER_STEP).ilog2() as usize;
    let to_start = if is_far { steps_for_a_range(outset.first_open.bit_len()) } else { 0 };
    let credit = steps.saturating_add(earned).saturating_add(to_start);
    let time = Duration::from_secs(1) + Duration::from_nanos(credit.saturating_mul(MOST_NANOSECONDS_PER_STEP));
    (ByRanges::new(problem, outset, Some(credit)), Trial { time: (!is_far).then_some(time) })
}

fn steps_for_a_range(bits: usize) -> u64 {
    STEPS_PER_RANGE + STEPS_PER_SQUARE_BIT.saturating_mul((bits as u64).pow(2))
}

pub(super) struct ByRanges {
    problem: Problem,
    /// The steps that it may spend before it must have paid for them. `None` if it is the only method.
    credit: Option<u64>,
    /// Whether only time will end the search.
    is_timed: bool,
    work: Mutex<Work>,
}

#[derive(Default)]
struct Work {
    steps: u64,
    /// Some of the ranges that were decided at once, spread over all of them.
    decided: Vec<Sizes>,
}

impl ByRanges {
    pub fn new(problem: &Problem, outset: &Outset, credit: Option<u64>) -> Self {
        Self { problem: problem.clone(), credit, is_timed: outset.is_timed, work: Mutex::default() }
    }
}

impl Strategy for ByRanges {
    fn method(&self) -> Method {
        Method::Ranges
    }

    fn is_sequential(&self) -> bool {
        true
    }

    fn searcher(&self, worker: Worker) -> Box<dyn Searcher + '_> {
        let Problem { program, claim, .. } = &self.problem;
        Box::new(Driver {
            shared: self,
            ranges: Ranges::new(program, claim, worker.meter.clone()),
            exact: Reference::new(program, worker.meter.clone()),
            worker,
            next: None,
            ends: Vec::new(),
            pointwise_to: None,
            slivers: 0,
            has_begun: false,
            admitted: false,
            credit: self.credit,
            last_chance: None,
        })
    }

    /// The opposite claim must not be shown on any range around a point where this one holds.
    fn audit(&self, _: &mut Reference, points: &[(Place, Outcome)], meter: &Rc<Meter>) -> Result<usize, Disagreement> {
        let claim = &self.problem.claim;
        let opposite = Claim { holds: claim.holds.clone().negation(), ..claim.clone() };
        let mut ranges = Ranges::new(&self.problem.program, &opposite, Rc::new(meter.with_steps(AUDIT_STEPS)));
        let mut compared = 0;
        for (place, _) in points.iter().filter(|point| point.1 == Outcome::Holds) {
            match ranges.judge(Question::Holds, &place.size, &(&place.size + compared % 8)) {
                Ok(Judgement::Shown) => {
                    return Err(Disagreement(format!("it finds the claim false at {}", shown(claim, &place.point))));
                }
                Ok(Judgement::Unknown(_)) => compared += 1,
                Err(_) => break,
            }
        }
        Ok(compared)
    }

    fn decided_at_once(&self) -> (Vec<Sizes>, u64) {
        let work = std::mem::take(&mut *lock(&self.work));
        (work.decided, work.steps)
    }
}

struct Driver<'s> {
    shared: &'s ByRanges,
    ranges: Ranges<'s>,
    exact: Reference<'s>,
    worker: Worker,
    /// The first size that is not settled.
    next: Option<IBig>,
    /// The last sizes of the open ranges, the leftmost on top.
    ends: Vec<IBig>,
    pointwise_to: Option<IBig>,
    /// How many hints in a row have cut off next to nothing.
    slivers: u64,
    has_begun: bool,
    /// Until `where` has admitted a point, a range is passed over only if it admits none.
    admitted: bool,
    credit: Option<u64>,
    /// The size at which memory last ran out.
    last_chance: Option<IBig>,
}

impl Driver<'_> {
    /// The length in bits of the end of the next window. Each window repeats much of the work of the last, so they are
    /// few. But little of one is decided until nearly all is, so they are short where time may end the search.
    fn window_bits(&mut self, first: &IBig) -> usize {
        let (bits, is_first_window) = (first.bit_len(), !std::mem::replace(&mut self.has_begun, true));
        let growth = match self.shared.is_timed && bits > QUICK_WINDOW {
            true if is_first_window => bits / 32,
            true => bits / 8,
            false => bits,
        };
        bits + 4 + if bits < LONG_WINDOW { growth } else { growth.min(LONG_WINDOW / 3) }
    }

    fn leftmost(&mut self, first: &IBig) -> Sizes {
        while self.ends.pop_if(|end| *end < *first).is_some() {}
        if self.ends.is_empty() {
            let bits = self.window_bits(first);
            let window = if *first < IBig::ZERO { IBig::ZERO } else { (IBig::ONE << bits) - 1 };
            let last = self
                .shared
                .problem
                .last
                .clone()
                .filter(|last| last.bit_len() <= bits + bits.min(LONG_WINDOW) / 2 || *last < window);
            self.ends.push(last.unwrap_or(window).max(first.clone()));
        }
        let is_pointwise = self.pointwise_to.as_ref().is_some_and(|last| first <= last);
        Sizes { first: first.clone(), last: if is_pointwise { first } else { &self.ends[self.ends.len() - 1] }.clone() }
    }

    /// Runs `work` within the steps allowed and the credit. Gives the steps that it took.
    fn metered<T>(&mut self, allowed: u64, work: impl FnOnce(&mut Self) -> T) -> (T, u64) {
        let allowed = self.credit.map_or(allowed, |credit| credit.min(allowed));
        self.worker.meter.set_steps(allowed);
        let result = work(self);
        let spent = allowed - self.worker.meter.steps_left();
        self.credit.iter_mut().for_each(|credit| *credit -= spent);
        lock(&self.shared.work).steps += spent;
        (result, spent)
    }

    /// Works on the leftmost range, and gives the first size that is then open.
    fn advance(&mut self, next: IBig, found: &mut Searched) -> IBig {
        self.worker.meter.answer_roll_call();
        let sizes = self.leftmost(&next);
        let question = if self.admitted { Question::Holds } else { Question::Skipped };
        let allowed = steps_for_a_range(sizes.first.bit_len().max(sizes.last.bit_len()));
        let (judgement, spent) = self.metered(allowed, |this| this.ranges.judge(question, &sizes.first, &sizes.last));
        let cut = match judgement {
            Ok(Judgement::Shown) => return self.accept(sizes),
            Ok(Judgement::Unknown(cut)) => cut,
            Err(Halt::OutOfSteps) => None,
            Err(Halt::OutOfMemory { .. }) if self.last_chance.replace(next.clone()).as_ref() != Some(&next) => {
                self.ranges.forget();
                return next;
            }
            Err(halt) => {
                found.halt(next.clone(), halt);
                return next;
            }
        };
        if sizes.first == sizes.last {
            return self.test_exactly(next, found);
        }
        if cut.is_none() && sizes.width() <= (spent / STEPS_PER_POINT).into() {
            self.pointwise_to = Some(sizes.last);
        } else {
            let is_sliver = |cut: &IBig| (cut - &sizes.first).min(&sizes.last - cut) * 64u8 < sizes.width();
            self.slivers = cut.as_ref().map_or(self.slivers, |cut| if is_sliver(cut) { self.slivers + 1 } else { 0 });
            self.ends.push(
                cut.filter(|_| self.slivers <= MOST_SLIVERS).unwrap_or_else(|| &sizes.last - sizes.width() / 2u8) - 1,
            );
        }
        next
    }

    fn accept(&mut self, sizes: Sizes) -> IBig {
        let earned = u64::try_from(sizes.width() / POINTS_PER_STEP).unwrap_or(u64::MAX);
        self.credit.iter_mut().for_each(|credit| *credit = credit.saturating_add(earned));
        let (after, decided) = (&sizes.last + 1, &mut lock(&self.shared.work).decided);
        if decided.len() == MOST_DECIDED {
            *decided = decided.drain(..).step_by(2).collect();
        }
        decided.extend((sizes.first < sizes.last).then_some(sizes));
        after
    }

    /// The only source of failures and errors.
    fn test_exactly(&mut self, size: IBig, found: &mut Searched) -> IBig {
        self.metered(u64::MAX, |Self { shared, exact, worker, .. }| {
            let claim = &shared.problem.claim;
            search_size(exact, claim, &size, (found, worker.wanted), |exact, place| {
                worker.test_exactly(exact, claim, place)
            })
        });
        self.admitted |= found.admitted;
        size + 1
    }
}

impl Searcher for Driver<'_> {
    fn search(&mut self, sizes: &Sizes) -> Searched {
        let mut found = Searched::default();
        let mut next = self.next.take().into_iter().fold(sizes.first.clone(), IBig::max);
        while next <= sizes.last && found.end.is_none() {
            if self.credit == Some(0) {
                found.halt(next.clone(), Halt::OutOfSteps);
            } else {
                next = self.advance(next, &mut found);
            }
        }
        if let Some((place, end @ End::Fault(Fault::Halted(Halt::OutOfSteps | Halt::OutOfMemory { .. })))) =
            &mut found.end
            && self.credit.is_some_and(|credit| credit < SWEEP_IS_HOPELESS)
        {
            found.failures.retain(|failure| failure.size < place.size);
            *end = End::HandOver("whole ranges are not decided quickly enough".into());
        }
        self.next = Some(next);
        let assumptions = self.ranges.assumptions() | self.exact.assumptions();
        Searched { admitted: self.admitted, assumptions, ..found }
    }
}
