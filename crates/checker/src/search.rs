//! The one question that every method answers: what are the least failing points in a span of sizes?

use std::io::{self, Read, Write};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use upto_lang::Value;
use upto_lang::reference::{Fault, Outcome, Reference};
use upto_limits::{Halt, Meter};
use upto_number::IBig;
use upto_report::Method;

/// The sizes from `first` to `last`, both included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sizes {
    pub first: IBig,
    pub last: IBig,
}

impl Sizes {
    /// One less than their number.
    pub fn width(&self) -> IBig {
        &self.last - &self.first
    }
}

/// A point, or the first variables of one, with its size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub size: IBig,
    pub point: Vec<Value>,
}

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
    pub probable_primes: bool,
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
                if self.failures.last().is_some_and(|last| (&place.size, &place.point) <= (&last.size, &last.point)) {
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
        self.end = Some((Place { size, point: Vec::new() }, End::Fault(halt.into())));
    }
}

/// What a searcher has on its thread.
#[derive(Clone)]
pub(crate) struct Seat {
    pub meter: Rc<Meter>,
    /// How many failures end a search.
    pub wanted: usize,
    /// The point under exact evaluation, for the report to name if the thread never answers.
    pub busy_with: Arc<Mutex<Option<Place>>>,
}

/// One thread's part in a method. It is given spans in ascending order, perhaps with gaps.
pub(crate) trait Searcher {
    fn search(&mut self, sizes: &Sizes) -> Searched;
}

/// A method, set up for one claim. Scheduling, limits, checkpoints and shards are not its business.
pub(crate) trait Strategy: Send + Sync {
    fn method(&self) -> Method;

    fn searcher(&self, seat: Seat) -> Box<dyn Searcher + '_>;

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
    fn audit(&self, reference: &mut Reference, points: &[(Place, Outcome)], meter: &Rc<Meter>)
    -> Result<usize, String>;

    /// The same for points far out, where only some methods can afford it.
    fn audit_far(&self, _: &mut Reference, _: &[(Place, Outcome)], _: &Rc<Meter>) -> Result<usize, String> {
        Ok(0)
    }

    /// Takes some of the ranges that were decided without a look at their points, and the steps spent on all.
    fn decided_at_once(&self) -> (Vec<Sizes>, u64) {
        (Vec::new(), 0)
    }

    /// An exact evaluator that shares the method's tables, for looking into one point.
    fn engine(&self) -> Option<&crate::methods::Engine> {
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

    /// Takes over saved state, for a run that starts at the size `next`.
    fn restore(&self, _input: &mut dyn Read, _next: &IBig) -> io::Result<()> {
        Ok(())
    }
}
