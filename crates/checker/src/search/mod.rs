//! The one question that every method answers: what are the least failing points in a span of sizes?

pub(crate) mod schedule;

use std::io::{self, BufRead, Write};
use std::rc::Rc;
use std::sync::Arc;

use upto_lang::reference::{Fault, Outcome, Reference};
use upto_limits::{Halt, Meter};
use upto_number::{Assumptions, IBig};
use upto_report::Method;

use crate::engine::{Engine, Worker};
use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::{Place, Sizes};
use crate::problem::Problem;

/// Why a search ended inside its span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// It has all the failures that were wanted.
    Enough,
    Fault(Fault),
    /// The method does not pay from here on, and the next one should take over.
    HandOver(String),
    /// A bug was noticed, and nothing that the method said can be trusted.
    Broken(String),
}

/// The result of a search. Every size before the end's, or all if there is none, was wholly checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Searched {
    /// Whether `where` admitted some point.
    pub admitted: bool,
    pub assumptions: Assumptions,
    pub failures: Vec<Place>,
    pub end: Option<(Place, End)>,
}

impl Searched {
    /// Notes the result at a point, and says whether the search is over.
    pub fn note(&mut self, place: impl FnOnce() -> Place, result: Result<Outcome, Fault>, wanted: usize) -> bool {
        self.admitted |= matches!(result, Ok(Outcome::Holds | Outcome::Fails));
        match result {
            Ok(Outcome::Skipped | Outcome::Holds) => {}
            Ok(Outcome::Fails) => {
                let place = place();
                // A size is sometimes started again, and its failures then come twice.
                if self.failures.last().is_some_and(|last| place <= *last) {
                    return false;
                }
                self.failures.push(place.clone());
                self.end = (self.failures.len() >= wanted).then_some((place, End::Enough));
            }
            Err(fault) => self.end = Some((place(), End::Fault(fault))),
        }
        self.end.is_some()
    }

    pub fn halt(&mut self, size: IBig, halt: Halt) {
        self.end = Some((Place::start_of(size), End::Fault(halt.into())));
    }
}

/// One thread's part in a method. It is given spans in ascending order, perhaps with gaps.
pub(crate) trait Searcher {
    fn search(&mut self, sizes: &Sizes) -> Searched;
}

/// A method, set up for one claim. Scheduling, limits, checkpoints and shards are not its business.
pub(crate) trait Strategy: Send + Sync {
    fn method(&self) -> Method;

    fn searcher(&self, worker: Worker) -> Box<dyn Searcher + '_>;

    /// Whether one searcher must be given every span.
    fn is_sequential(&self) -> bool {
        false
    }

    /// Whether reaching a size takes work at the sizes before it, which each shard would redo.
    fn builds_on_earlier_sizes(&self) -> bool {
        false
    }

    /// Compares the method with what the reference found at these points, and with the calls that it
    /// remembers. Gives the number of values compared, or the disagreement.
    fn audit(
        &self,
        reference: &mut Reference,
        points: &[(Place, Outcome)],
        meter: &Rc<Meter>,
    ) -> Result<usize, Disagreement>;

    /// The same for points far out, where only some methods can afford it.
    fn audit_far(&self, _: &mut Reference, _: &[(Place, Outcome)], _: &Rc<Meter>) -> Result<usize, Disagreement> {
        Ok(0)
    }

    /// Checks values that the method computed within these spans against their rules, in about so many steps.
    fn audit_by_rules(&self, _spans: &[Sizes], _meter: &Rc<Meter>, _steps: u64) -> Result<Reach, Disagreement> {
        Ok(Reach::default())
    }

    /// Takes some of the ranges that were decided without a look at their points, and the steps spent on all.
    fn decided_at_once(&self) -> (Vec<Sizes>, u64) {
        (Vec::new(), 0)
    }

    /// An exact evaluator that shares the method's tables, for looking into one point.
    fn engine(&self) -> Option<&Engine> {
        None
    }

    /// The memory that it takes at this size, if a formula gives that better than a trial would.
    fn bytes_at(&self, _size: f64) -> Option<f64> {
        None
    }

    /// Whether [`Strategy::save`] has anything to write.
    fn has_state(&self) -> bool {
        false
    }

    /// Writes what a later run could start from. Searchers may be at work meanwhile.
    fn save(&self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// The same method afresh, with saved state taken over and a sample of it tested. Since `self` is left as it
    /// was, a file that turns out to be unusable leaves nothing behind.
    fn restored(&self, _problem: &Problem, _saved: Saved, _meter: &Rc<Meter>) -> io::Result<Arc<dyn Strategy>> {
        Err(io::Error::other("the method keeps no state"))
    }
}

/// A method's own part of a state file.
pub(crate) struct Saved<'a> {
    pub input: &'a mut dyn BufRead,
    pub format: StateFormat<'a>,
    /// The size at which the run starts.
    pub next: &'a IBig,
}

#[derive(Clone, Copy)]
pub(crate) enum StateFormat<'a> {
    /// Tables stand in the order of the writer's definitions and games, which only the spec in its report shows.
    One { writer: &'a crate::Spec },
    /// Each table comes with the fingerprint of its owner.
    Two,
}
