//! The `sweep` method for claims that read a game's value at the current cell: the table is streamed.
//!
//! A thread that needs a strip computes whichever is next, and tests its cells in compiled code as they
//! come. It keeps only the least few that do not plainly hold, which are then settled in order.

mod screened;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use upto_lang::Kind;
use upto_lang::Value;
use upto_lang::reference::{Outcome, Reference};
use upto_limits::lock;
use upto_limits::{Halt, Meter};
use upto_native::Precision;
use upto_number::IBig;
use upto_plan::two_heaps::{TablePlan, TableRow, TableStream, TableStrip};
use upto_report::Method;

use self::screened::{Screened, size};
use crate::engine::Engine;
use crate::engine::Evaluator;
use crate::engine::Worker;
use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::search::{End, Saved, Searched, Searcher, Strategy};

const FARTHEST_AUDITED: usize = 1 << 10;
/// No more than these are ahead of the report, with any likely number of threads.
const STRIPS_SAVED: usize = 256;

/// It begins the saved bytes, since the plain sweep has the same name as a method.
pub(super) const STATE_TAG: &[u8] = b"streamed\n";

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

    fn screened_at(&self, size: usize) -> Option<Arc<Screened>> {
        lock(&self.strips)
            .range(..=size)
            .next_back()
            .map(|(_, strip)| strip.clone())
            .filter(|strip| size < strip.sizes.end)
    }

    /// Whether testing a cell is sure to be quick, so that those past the bound may be tested for a later run.
    fn is_quick(&self) -> bool {
        let plan = &self.at_cells.plan;
        let is_slow = |expr: &upto_lang::Expr| matches!(expr.kind, Kind::Fold(_) | Kind::Call(..));
        let is_plain = |expr: &upto_lang::Expr| !expr.contains(&is_slow);
        plan.claim.filter.iter().chain([&plan.claim.holds]).all(is_plain)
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
            if strip.compute(&mut |_, rows| rows.iter().for_each(&mut note)).is_none() {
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

    fn bytes_at(&self, size: f64) -> Option<f64> {
        Some(self.stream.bytes_at(size))
    }

    fn has_state(&self) -> bool {
        true
    }

    /// The table is ahead of the report and cannot go back, so what was made of its last strips is saved with it.
    fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(STATE_TAG)?;
        let end = self.stream.save(out)?;
        // A strip is put in its place a moment after it has finished.
        while (0..end).step_by(TableStream::STRIP).rev().take(STRIPS_SAVED).any(|size| self.screened_at(size).is_none())
        {
            std::thread::yield_now();
        }
        let first = end.saturating_sub(STRIPS_SAVED * TableStream::STRIP);
        let strips = lock(&self.strips);
        let strips: Vec<&Screened> = strips.range(first..end).map(|(_, strip)| &**strip).collect();
        if strips.iter().any(|strip| strip.end < strip.sizes.end) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        Ok(serde_json::to_writer(out, &strips)?)
    }

    fn restored(&self, problem: &Problem, saved: Saved, meter: &Rc<Meter>) -> io::Result<Arc<dyn Strategy>> {
        if !saved.input.fill_buf()?.starts_with(STATE_TAG) {
            return Err(io::ErrorKind::NotFound.into());
        }
        saved.input.consume(STATE_TAG.len());
        let restored = Self::new(problem, self.plan.clone());
        let end = restored.stream.restore(saved.input, meter)?;
        let strips: Vec<Screened> = serde_json::from_reader(saved.input)?;
        lock(&restored.strips).extend(strips.into_iter().map(|strip| (strip.sizes.start, Arc::new(strip))));
        let next = usize::try_from(saved.next).unwrap_or(0);
        if (next..end).any(|size| restored.screened_at(size).is_none_or(|strip| strip.end <= size)) {
            return Err(io::Error::other("it is ahead of the report"));
        }
        Ok(Arc::new(restored))
    }
}

struct StripTester<'s> {
    shared: &'s Streamed,
    evaluator: Evaluator<'s>,
    worker: Worker,
}

impl StripTester<'_> {
    fn screen(&mut self, strip: TableStrip) {
        let (shared, sizes) = (self.shared, strip.sizes());
        let cut = sizes.end.min(shared.stream.last_size() + 1);
        let mut parts = [sizes.start..cut, cut..sizes.end].map(Screened::new);
        if !shared.is_quick() {
            parts[1].give_up();
        }
        let native = self.evaluator.native.clone();
        let computed = native.borrow_mut().runner(Precision::Narrow).and_then(|runner| {
            strip.compute(&mut |part, rows| parts[part].take_in(runner, rows, shared.plan.is_halved))
        });
        let (_, assumptions) = self.evaluator.end_span();
        let mut strips = lock(&shared.strips);
        for mut part in parts.into_iter().filter(|part| !part.sizes.is_empty()) {
            if computed.is_none() {
                part.give_up();
            }
            part.finish(assumptions);
            strips.insert(part.sizes.start, Arc::new(part));
        }
    }

    /// The strip that holds this size. Rather than wait for another thread, this one works ahead.
    fn strip_with(&mut self, size: usize) -> Result<Arc<Screened>, Halt> {
        let (shared, mut refusals) = (self.shared, 0);
        loop {
            if let Some(strip) = shared.screened_at(size) {
                return Ok(strip);
            }
            self.worker.meter.spend(0)?;
            match shared.stream.next_strip(&self.worker.meter) {
                Ok(Some(strip)) => self.screen(strip),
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
        found.admitted |= !span.is_empty() && strip.first_admitted.is_some_and(|first| first < span.end);
        found.assumptions |= strip.assumptions();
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
