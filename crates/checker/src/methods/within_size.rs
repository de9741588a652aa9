//! Shares the points of one size among threads. Partitions, permutations and the like grow so fast that the last size is most of
//! the work.
//!
//! The points are numbered, and the scheduler hands out spans of those numbers as it would spans of sizes. Each thread steps
//! through all the points, and tests its own.

use std::rc::Rc;
use std::sync::Arc;

use upto_lang::reference::{Outcome, Reference};
use upto_limits::Meter;
use upto_native::{Precision, Swept};
use upto_number::IBig;
use upto_report::Method;

use crate::engine::{Engine, Evaluator, Worker};
use crate::error::Disagreement;
use crate::evidence::Gap;
use crate::points::{Place, Sizes};
use crate::search::schedule::{self, Job};
use crate::search::{End, Searched, Searcher, Strategy};

const NO_MORE_POINTS: &str = "the size has no more points";

struct OneSize {
    engine: Arc<Engine>,
    size: i128,
}

/// Tests the points of a size, and adds the results to `found`. `None` if compiled code cannot list them.
pub(super) fn search(engine: &Arc<Engine>, size: &IBig, worker: &Worker, found: &mut Searched) -> Option<()> {
    let small = i128::try_from(size).ok()?;
    engine.machine(Precision::Narrow).ok()?.reach(small, small)?;
    let job = Job {
        strategy: Arc::new(OneSize { engine: engine.clone(), size: small }),
        todo: [Gap { first: IBig::ZERO, last: None }].into(),
        threads: worker.jobs,
        memory: worker.meter.memory().clone(),
        wanted: worker.wanted - found.failures.len(),
    };
    let findings = schedule::search(job, &mut |_| {
        worker.meter.answer_roll_call();
        worker.meter.spend(0).is_err()
    });
    let in_this_size = |place: Place| Place { size: size.clone(), ..place };
    let end = match findings.end? {
        (_, End::HandOver(why)) => (why == NO_MORE_POINTS).then_some(None)?,
        (place, end) => Some((in_this_size(place), end)),
    };
    found.admitted |= findings.admitted_near_the_end || findings.checked.iter().any(|(_, admitted)| *admitted);
    found.assumptions |= findings.assumptions;
    found.failures.extend(findings.failures.into_iter().map(in_this_size));
    found.end = end;
    Some(())
}

impl Strategy for OneSize {
    fn method(&self) -> Method {
        Method::Sweep
    }

    fn searcher(&self, worker: Worker) -> Box<dyn Searcher + '_> {
        Box::new(Sharer {
            evaluator: self.engine.evaluator(worker.meter.clone()),
            worker,
            size: self.size,
            has_begun: false,
        })
    }

    /// The sweep that it is a part of is audited.
    fn audit(&self, _: &mut Reference, _: &[(Place, Outcome)], _: &Rc<Meter>) -> Result<usize, Disagreement> {
        Ok(0)
    }
}

struct Sharer<'e> {
    evaluator: Evaluator<'e>,
    worker: Worker,
    size: i128,
    has_begun: bool,
}

impl Sharer<'_> {
    /// `None` if compiled code cannot list the points.
    fn test(&mut self, ordinals: &Sizes, found: &mut Searched) -> Option<()> {
        let (native, ends) = (self.evaluator.native.clone(), [&ordinals.first, &ordinals.last].map(i64::try_from));
        let goes_on = std::mem::replace(&mut self.has_begun, true);
        let mut swept = native.borrow_mut().runner(Precision::Narrow)?.sweep_part(
            self.size,
            (ends[0].ok()?, ends[1].ok()?),
            goes_on,
        );
        loop {
            let ordinal = native.borrow_mut().runner(Precision::Narrow)?.ordinal();
            let place = |point| Place { size: IBig::from(ordinal).max(ordinals.first.clone()), point };
            let (point, result) = match swept {
                Swept::Paused => return Some(()),
                Swept::UndecidedSize => return None,
                Swept::Done => {
                    found.end = Some((place(Vec::new()), End::HandOver(NO_MORE_POINTS.into())));
                    return Some(());
                }
                Swept::Fails(point) => (point, Ok(Outcome::Fails)),
                Swept::Halted(halt, point) => (point.unwrap_or_default(), Err(halt.into())),
                Swept::Undecided(point) => {
                    let place = Place { size: self.size.into(), point };
                    let result = self.evaluator.test(&[Precision::Wide], &place, &self.worker).0;
                    (place.point, result)
                }
            };
            if found.note(|| place(point), result, self.worker.wanted) {
                return Some(());
            }
            swept = native.borrow_mut().runner(Precision::Narrow)?.sweep_on();
        }
    }
}

impl Searcher for Sharer<'_> {
    fn search(&mut self, ordinals: &Sizes) -> Searched {
        let mut found = Searched::default();
        if self.test(ordinals, &mut found).is_none() {
            found.end =
                Some((Place::start_of(ordinals.first.clone()), End::HandOver("the points cannot be listed".into())));
        }
        let (admitted, assumptions) = self.evaluator.end_span();
        Searched { admitted: admitted || found.admitted, assumptions, ..found }
    }
}
