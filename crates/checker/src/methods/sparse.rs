//! The `sparse` method: the claim is shown to hold wherever its atoms are all false, so only the cells
//! where one is true are tested. The solvers give those in order of size.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use upto_lang::reference::{Outcome, Reference, frame_with};
use upto_limits::lock;
use upto_limits::{Halt, Meter};
use upto_number::IBig;
use upto_plan::two_heaps::{SparsePlan, Support};
use upto_report::Method;

use super::rows::{Rows, test_rows};
use crate::engine::Engine;
use crate::engine::Evaluator;
use crate::engine::Worker;
use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::shown;
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::search::{End, Searched, Searcher, Strategy};
use crate::search::{Saved, StateFormat};

/// Sizes at a time: few enough for their cells to stay in the cache.
const BATCH: i64 = 4096;
/// The solvers count sizes in 64 bits, with room to spare.
const LAST_SIZE: i64 = 1 << 56;

/// Two coordinates, and a bit for each atom that is true there.
type Cell = [i64; 3];

fn size(cell: &Cell) -> i64 {
    cell[0].max(cell[1])
}

struct Stream {
    support: Support,
    /// The cells of the sizes from `first` on that the solvers have given and that may be untested.
    cells: Vec<Cell>,
    first: i64,
}

pub(super) struct Sparse {
    problem: Problem,
    plan: SparsePlan,
    at_cells: Engine,
    at_points: OnceLock<Engine>,
    stream: Mutex<Stream>,
    /// Held by whoever waits to save the stream, so that the searcher lets go of it between batches.
    turn: Mutex<()>,
}

impl Sparse {
    pub fn new(problem: &Problem, plan: SparsePlan) -> Self {
        let at_cells = Engine::for_calls(&problem.program, &plan.claim, &problem.memory);
        let stream = Mutex::new(Stream { support: plan.stream(&problem.memory), cells: Vec::new(), first: 0 });
        Self { problem: problem.clone(), plan, at_cells, at_points: OnceLock::new(), stream, turn: Mutex::new(()) }
    }

    /// The next cells to test, for the sizes from `next` to at most `last`, and the last size that they cover.
    fn batch(&self, next: i64, last: i64, cells: &mut Vec<Cell>, meter: &Meter) -> Result<i64, Halt> {
        loop {
            drop(lock(&self.turn));
            let stream = &mut *lock(&self.stream);
            let passed = stream.cells.partition_point(|cell| size(cell) < next);
            stream.cells.drain(..passed);
            let reached = stream.support.next_size();
            stream.first = next.min(reached);
            if reached > next {
                let through = last.min(reached - 1);
                cells.clear();
                cells.extend_from_slice(&stream.cells[..stream.cells.partition_point(|cell| size(cell) <= through)]);
                return Ok(through);
            }
            stream.support.advance(last.min(reached + BATCH), &mut stream.cells, meter)?;
        }
    }

    /// Looks briefly for a point of this size that `where` admits off the support.
    fn admits_off_support(&self, size: &IBig, meter: &Meter) -> bool {
        let mut evaluator = self.at_points().evaluator(Rc::new(meter.with_steps(1_000_000)));
        let claim = evaluator.claim;
        let walk = evaluator.exact.each_point(claim, size, &mut |exact, point| {
            Ok(if exact.test(claim, point)? == Outcome::Skipped { Continue(()) } else { Break(()) })
        });
        walk.is_ok_and(|flow| flow.is_break())
    }

    fn at_points(&self) -> &Engine {
        self.at_points
            .get_or_init(|| Engine::for_calls(&self.problem.program, &self.problem.claim, &self.problem.memory))
    }
}

impl Strategy for Sparse {
    fn method(&self) -> Method {
        Method::Sparse
    }

    fn searcher(&self, worker: Worker) -> Box<dyn Searcher + '_> {
        let evaluator = self.at_cells.evaluator(worker.meter.clone());
        Box::new(CellTester {
            sparse: self,
            evaluator,
            worker,
            cells: Vec::new(),
            seen_admitted: false,
            next_look: IBig::ZERO,
        })
    }

    fn is_sequential(&self) -> bool {
        true
    }

    fn builds_on_earlier_sizes(&self) -> bool {
        true
    }

    /// At each point the solvers' mask must be the reference's, and the reduced claim must come out as the whole one.
    fn audit(
        &self,
        reference: &mut Reference,
        points: &[(Place, Outcome)],
        meter: &Rc<Meter>,
    ) -> Result<usize, Disagreement> {
        let last = points.last().and_then(|(place, _)| i64::try_from(&place.size).ok()).filter(|&last| last < 1 << 20);
        let mut cells = Vec::new();
        if last.is_none_or(|last| self.plan.stream(meter.memory()).advance(last, &mut cells, meter).is_err()) {
            return Ok(0);
        }
        let masks: HashMap<_, _> = cells.iter().map(|cell| ((cell[0], cell[1]), cell[2])).collect();
        let (atoms, mut rows) = (self.plan.atoms(), Vec::new());
        for (Place { point, .. }, outcome) in points {
            let mask = point[0].small().zip(point[1].small()).and_then(|at| masks.get(&at)).copied().unwrap_or(0);
            let place = || shown(&self.problem.claim, point);
            for (bit, atom) in atoms.iter().enumerate() {
                let expected = reference.evaluate(atom, &mut frame_with(point, self.plan.claim.frame.len()));
                if expected.is_ok_and(|truth| truth.is_true() != (mask >> bit & 1 == 1)) {
                    return Err(Disagreement(format!("at {} its solver differs from the literal mex", place())));
                }
            }
            if mask == 0 && *outcome == Outcome::Fails {
                return Err(Disagreement(format!("it would pass over the failure at {}", place())));
            }
            rows.push(([&point[..], &[mask.into()]].concat(), *outcome));
        }
        let rows: Vec<_> = rows.iter().map(|(row, outcome)| (&row[..], *outcome)).collect();
        Ok(points.len() * atoms.len() + self.at_cells.twin().audit(reference, &rows, meter)?)
    }

    fn audit_by_rules(&self, spans: &[Sizes], _: &Rc<Meter>, _: u64) -> Result<Reach, Disagreement> {
        let last = spans.last().and_then(|sizes| i64::try_from(&sizes.last).ok());
        // A thread that was told to stop may not have let go of the stream yet.
        let Some((last, Ok(stream))) = last.map(|last| (last, self.stream.try_lock())) else {
            return Ok(Reach::default());
        };
        Ok(stream.support.check_mex_rule(last)?.into())
    }

    fn engine(&self) -> Option<&Engine> {
        Some(self.at_points())
    }

    fn bytes_at(&self, size: f64) -> Option<f64> {
        Some(self.plan.bytes_at(size, &self.problem.memory))
    }

    fn has_state(&self) -> bool {
        true
    }

    fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        let (_turn, started) = (lock(&self.turn), Instant::now());
        let stream = loop {
            match self.stream.try_lock() {
                Ok(stream) => break stream,
                Err(_) if started.elapsed() > Duration::from_millis(500) => {
                    return Err(io::ErrorKind::WouldBlock.into());
                }
                Err(_) => std::thread::sleep(Duration::from_micros(200)),
            }
        };
        let words = [stream.first, stream.cells.len() as i64].into_iter().chain(stream.cells.iter().flatten().copied());
        out.write_all(&words.flat_map(i64::to_le_bytes).collect::<Vec<u8>>())?;
        stream.support.save(out)
    }

    /// Each solver's state begins with its game's rules, and so cannot be taken for another's.
    fn restored(&self, problem: &Problem, saved: Saved, _: &Rc<Meter>) -> io::Result<Arc<dyn Strategy>> {
        let Saved { input, format, next } = saved;
        let mut word = || {
            let mut bytes = [0; 8];
            input.read_exact(&mut bytes).map(|()| i64::from_le_bytes(bytes))
        };
        let (first, count) = (word()?, word()?);
        if IBig::from(first) > *next {
            return Err(io::Error::other("it is ahead of the report"));
        }
        let cells = (0..count).map(|_| Ok([word()?, word()?, word()?])).collect::<io::Result<_>>()?;
        let support = self.plan.restore(input, matches!(format, StateFormat::Two), &problem.memory)?;
        support.check_mex_rule(i64::MAX).map_err(io::Error::other)?;
        let restored = Self::new(problem, self.plan.clone());
        *lock(&restored.stream) = Stream { support, cells, first };
        Ok(Arc::new(restored))
    }
}

struct CellTester<'s> {
    sparse: &'s Sparse,
    evaluator: Evaluator<'s>,
    worker: Worker,
    cells: Vec<Cell>,
    seen_admitted: bool,
    /// The size from which it is worth looking off the support again for a point that `where` admits.
    next_look: IBig,
}

impl CellTester<'_> {
    /// Tests the batch in hand, and says whether the search is over.
    fn test_cells(&mut self, found: &mut Searched) -> bool {
        test_rows(
            &mut self.evaluator,
            &self.worker,
            Rows { words: self.cells.as_flattened(), width: 3, variables: 2 },
            found,
        )
    }
}

impl Searcher for CellTester<'_> {
    fn search(&mut self, sizes: &Sizes) -> Searched {
        let mut found = Searched::default();
        let word = |size: &IBig| i64::try_from(size.clamp(&IBig::NEG_ONE, &LAST_SIZE.into())).unwrap_or(LAST_SIZE);
        let (mut next, last) = (word(&sizes.first).max(0), word(&sizes.last));
        if last == LAST_SIZE {
            let place = Place::start_of(sizes.first.clone());
            found.end = Some((place, End::HandOver("the solvers do not reach such sizes".into())));
        }
        while next <= last && found.end.is_none() {
            match self.sparse.batch(next, last, &mut self.cells, &self.worker.meter) {
                Ok(through) => {
                    self.test_cells(&mut found);
                    next = through + 1;
                }
                Err(halt) => found.halt(next.into(), halt),
            }
        }
        let (admitted, assumptions) = self.evaluator.end_span();
        let mut admitted = admitted || found.admitted;
        let due = sizes.last >= self.next_look || Some(&sizes.last) == self.sparse.problem.last.as_ref();
        if !admitted && !self.seen_admitted && self.sparse.plan.off_support_admitted && found.end.is_none() && due {
            admitted = self.sparse.admits_off_support(&sizes.last, &self.worker.meter);
            self.next_look = &sizes.last * 4 + 64;
        }
        self.seen_admitted |= admitted;
        Searched { admitted, assumptions, ..found }
    }
}
