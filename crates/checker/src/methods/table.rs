//! The `sweep` method for claims that read a game's value at the current cell: the table is streamed.
//!
//! A thread that needs a strip computes whichever is next, and tests its cells in compiled code as they
//! come. It keeps only the least few that do not plainly hold, which are then settled in order.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use upto_lang::Value;
use upto_lang::reference::{Outcome, Reference};
use upto_limits::lock;
use upto_limits::{Halt, Meter};
use upto_native::Precision;
use upto_number::{Assumptions, IBig};
use upto_plan::two_heaps::{TablePlan, TableRow, TableStream, TableStrip};
use upto_report::Method;

use crate::engine::Engine;
use crate::engine::Evaluator;
use crate::engine::Worker;
use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::search::{End, Searched, Searcher, Strategy};

/// With more suspects than this in a strip, the plain sweep does better.
const MOST_SUSPECTS: usize = 1 << 12;
const FARTHEST_AUDITED: usize = 1 << 10;

fn size(row: &TableRow) -> usize {
    row[0].max(row[1]) as usize
}

/// What compiled code made of a strip.
struct Screened {
    /// The cells that fail or are undecided, in order.
    suspects: Vec<TableRow>,
    /// The list is complete for the sizes below this.
    end: usize,
    admitted: bool,
    assumptions: Assumptions,
}

impl Screened {
    fn keep_least(&mut self) {
        self.suspects.sort_unstable_by_key(|row| (size(row), *row));
        self.end = self.suspects.get(MOST_SUSPECTS).map_or(self.end, size).min(self.end);
        self.suspects.retain(|row| size(row) < self.end);
    }
}

pub(super) struct Streamed {
    plan: TablePlan,
    stream: TableStream,
    at_cells: Engine,
    at_points: Engine,
    /// By first size.
    strips: Mutex<BTreeMap<usize, Arc<Screened>>>,
}

impl Streamed {
    pub fn new(problem: &Problem, plan: TablePlan) -> Self {
        let engine = |claim| Engine::for_calls(&problem.program, claim, &problem.memory);
        let stream = plan.stream(problem.last.as_ref().and_then(|last| last.try_into().ok()), &problem.memory);
        Self {
            at_cells: engine(&plan.claim),
            at_points: engine(&problem.claim),
            plan,
            stream,
            strips: Mutex::default(),
        }
    }
}

impl Strategy for Streamed {
    fn method(&self) -> Method {
        Method::Sweep
    }

    fn searcher(&self, worker: Worker) -> Box<dyn Searcher + '_> {
        Box::new(StripTester { shared: self, evaluator: self.at_cells.evaluator(worker.meter.clone()), worker })
    }

    fn builds_on_earlier_sizes(&self) -> bool {
        true
    }

    /// The solver's values must be the reference's, and the claim must come out the same from streamed rows.
    fn audit(
        &self,
        reference: &mut Reference,
        points: &[(Place, Outcome)],
        meter: &Rc<Meter>,
    ) -> Result<usize, Disagreement> {
        let sizes = points.iter().filter_map(|(place, _)| usize::try_from(&place.size).ok());
        let last = sizes.max().unwrap_or(0).min(FARTHEST_AUDITED);
        let (stream, mut values) = (self.plan.stream(Some(last), meter.memory()), HashMap::new());
        let cell = |place: &Place| place.point[0].small().zip(place.point[1].small());
        values.extend(points.iter().filter_map(|(place, _)| Some((cell(place)?, None))));
        while let Ok(Some(strip)) = stream.next_strip(meter) {
            let mut note =
                |row: &TableRow| values.get_mut(&(row[0], row[1])).into_iter().for_each(|v| *v = Some(row[2]));
            if strip.compute(&mut |rows| rows.iter().for_each(&mut note)).is_none() {
                return Ok(0);
            }
        }
        let row = |place: &Place| Some([&place.point[..], &[values[&cell(place)?]?.into()]].concat());
        let rows: Vec<_> = points.iter().filter_map(|(place, outcome)| Some((row(place)?, *outcome))).collect();
        let rows: Vec<_> = rows.iter().map(|(row, outcome)| (&row[..], *outcome)).collect();
        Ok(self.at_points.twin().audit(reference, &[], meter)? + self.at_cells.twin().audit(reference, &rows, meter)?)
    }

    fn audit_by_rules(&self, spans: &[Sizes], _: &Rc<Meter>, _: u64) -> Result<Reach, Disagreement> {
        let Some(last) = spans.last().and_then(|sizes| u64::try_from(&sizes.last).ok()) else {
            return Ok(Reach::default());
        };
        Ok(self.stream.check_mex_rule(last)?.into())
    }

    fn engine(&self) -> Option<&Engine> {
        Some(&self.at_points)
    }
}

struct StripTester<'s> {
    shared: &'s Streamed,
    evaluator: Evaluator<'s>,
    worker: Worker,
}

impl StripTester<'_> {
    fn screen(&mut self, strip: TableStrip) -> Screened {
        let sizes = strip.sizes();
        let mut result =
            Screened { suspects: Vec::new(), end: sizes.end, admitted: false, assumptions: Assumptions::NONE };
        let native = self.evaluator.native.clone();
        let computed = native.borrow_mut().runner(Precision::Narrow).and_then(|runner| {
            strip.compute(&mut |rows| {
                let mut next = 0;
                while next < rows.len() && result.end > sizes.start {
                    match runner.test_rows(rows, next) {
                        Ok(None) => break,
                        Ok(Some((index, _))) => {
                            let [x, y, value] = rows[index];
                            result.suspects.push([x, y, value]);
                            result.suspects.extend((self.shared.plan.is_halved && x != y).then_some([y, x, value]));
                            next = index + 1;
                        }
                        Err(_) => result.end = sizes.start,
                    }
                }
                if result.suspects.len() > 2 * MOST_SUSPECTS {
                    result.keep_least();
                }
            })
        });
        if computed.is_none() {
            result.end = sizes.start;
        }
        result.keep_least();
        (result.admitted, result.assumptions) = self.evaluator.end_span();
        result
    }

    /// The strip that holds this size. Rather than wait for another thread, this one works ahead.
    fn strip_with(&mut self, size: usize) -> Result<Arc<Screened>, Halt> {
        let (shared, mut refusals) = (self.shared, 0);
        loop {
            if let Some(strip) = lock(&shared.strips).get(&(size - size % TableStream::STRIP)) {
                return Ok(strip.clone());
            }
            self.worker.meter.spend(0)?;
            match shared.stream.next_strip(&self.worker.meter) {
                Ok(Some(strip)) => {
                    let first = strip.sizes().start;
                    let screened = Arc::new(self.screen(strip));
                    lock(&shared.strips).insert(first, screened);
                }
                // The strip that is wanted may be in other hands, and about to arrive.
                Err(halt) if refusals == 100 => return Err(halt),
                idle => {
                    refusals += usize::from(idle.is_err());
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
    }

    /// Searches from `next` to the end of its strip or to `last`, and moves `next` along.
    fn search_strip(&mut self, next: &mut usize, last: usize, found: &mut Searched) -> Result<(), Halt> {
        let strip = self.strip_with(*next)?;
        let span = *next..strip.end.min(last + 1).max(*next);
        found.admitted |= strip.admitted && !span.is_empty();
        found.assumptions |= strip.assumptions;
        for row in strip.suspects.iter().filter(|row| span.contains(&size(row))) {
            let mut place = Place { size: size(row).into(), point: row.map(Value::from).to_vec() };
            let result = self.evaluator.test(&[Precision::Narrow, Precision::Wide], &place, &self.worker).0;
            place.point.truncate(2);
            if found.note(|| place, result, self.worker.wanted) {
                return Ok(());
            }
        }
        if span.is_empty() {
            self.worker.meter.spend(0)?;
            found.end = hand_over((*next).into(), "compiled code does not decide enough of the streamed table");
        }
        *next = span.end;
        Ok(())
    }
}

fn hand_over(size: IBig, why: &str) -> Option<(Place, End)> {
    Some((Place::start_of(size), End::HandOver(why.into())))
}

impl Searcher for StripTester<'_> {
    fn search(&mut self, sizes: &Sizes) -> Searched {
        let mut found = Searched::default();
        let (Ok(mut next), Some(last)) = (
            usize::try_from(&sizes.first),
            usize::try_from(&sizes.last).ok().filter(|&last| last <= self.shared.stream.last_size()),
        ) else {
            return Searched { end: hand_over(sizes.first.clone(), "a table does not reach such sizes"), ..found };
        };
        while next <= last && found.end.is_none() {
            if let Err(halt) = self.search_strip(&mut next, last, &mut found) {
                found.halt(next.into(), halt);
            }
        }
        let (admitted, assumptions) = self.evaluator.end_span();
        found.admitted |= admitted;
        found.assumptions |= assumptions;
        found
    }
}
