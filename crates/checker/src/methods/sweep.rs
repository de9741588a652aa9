//! The `sweep` method: every point, in compiled code where it can, and exactly where it cannot.

use super::within_size;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};
use upto_lang::Collection;

use upto_games::GameReader;
use upto_lang::reference::{Outcome, Reference};
use upto_limits::Meter;
use upto_native::{Precision, Swept, runs_through_a_family};
use upto_number::IBig;
use upto_plan::Storage;
use upto_report::Method;

use super::exact::search_size;
use super::premise::Premise;
use super::rows::{Rows, test_rows};
use crate::audit::rules;
use crate::engine::Engine;
use crate::engine::Worker;
use crate::engine::{Evaluator, PRECISIONS, Tries};
use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::{Place, Sizes};
use crate::problem::Problem;
use crate::search::{Saved, StateFormat};
use crate::search::{Searched, Searcher, Strategy};

/// 64-bit loops are left for 128-bit ones after this many points that only those decide...
const OVERFLOWS_TO_WIDEN: i128 = 32;
/// ...if they come at least once in this many sizes.
const OVERFLOW_SPACING: i128 = 16;
/// Compiled loops are left for exact ones after this many sizes in a row that they cannot finish.
const SIZES_TO_GIVE_UP: i128 = 64;

/// A size is shared among threads if the one before it took this long.
const TIME_WORTH_SHARING: Duration = Duration::from_millis(2);

pub(super) struct Sweep {
    engine: Arc<Engine>,
}

impl Sweep {
    pub fn new(problem: &Problem) -> Self {
        let word = |size: &IBig| i128::try_from(size).unwrap_or(if *size < IBig::ZERO { i128::MIN } else { i128::MAX });
        let sizes = (word(&problem.first), problem.last.as_ref().map_or(i128::MAX, word));
        Self { engine: Engine::new(&problem.program, &problem.claim, &problem.memory, sizes).into() }
    }
}

fn outcomes(points: &[(Place, Outcome)]) -> Vec<(&[upto_lang::Value], Outcome)> {
    points.iter().map(|(place, outcome)| (&place.point[..], *outcome)).collect()
}

impl Strategy for Sweep {
    fn method(&self) -> Method {
        Method::Sweep
    }

    fn searcher(&self, worker: Worker) -> Box<dyn Searcher + '_> {
        let premise = Premise::of(&self.engine.plan).map(|premise| {
            let reader = self.engine.games.reader(premise.query);
            (premise, reader)
        });
        Box::new(Sweeper {
            shared: Some(&self.engine).filter(|_| self.is_sequential() && worker.jobs > 1),
            last_size_took: TIME_WORTH_SHARING,
            premise,
            premise_tries: Tries::default(),
            evaluator: self.engine.evaluator(worker.meter.clone()),
            worker,
            tries: Default::default(),
        })
    }

    /// If the sizes grow as a collection of lists does, or there is only one, threads share each in turn.
    fn is_sequential(&self) -> bool {
        let (claim, is_family) =
            (&self.engine.plan.claim, |collection: &&Collection| matches!(collection, Collection::Family(..)));
        let mut arguments = claim.collections().into_iter().filter(is_family).flat_map(Collection::children);
        let grows = arguments.any(|argument| !argument.free_slots().is_empty());
        runs_through_a_family(claim) && (grows || claim.is_finite()) && self.engine.machine(Precision::Narrow).is_ok()
    }

    fn builds_on_earlier_sizes(&self) -> bool {
        self.engine.plan.storage.values().any(|storage| matches!(storage, Storage::Table(table) if !table.cache))
    }

    /// On tables of its own, since an audit asks out of order, which would turn a window into a whole table.
    fn audit(
        &self,
        reference: &mut Reference,
        points: &[(Place, Outcome)],
        meter: &Rc<Meter>,
    ) -> Result<usize, Disagreement> {
        self.engine.twin().audit(reference, &outcomes(points), meter)
    }

    fn audit_far(
        &self,
        reference: &mut Reference,
        points: &[(Place, Outcome)],
        meter: &Rc<Meter>,
    ) -> Result<usize, Disagreement> {
        self.engine.audit(reference, &outcomes(points), meter)
    }

    fn audit_by_rules(&self, spans: &[Sizes], meter: &Rc<Meter>, steps: u64) -> Result<Reach, Disagreement> {
        rules::audit_sweep(&self.engine, spans, meter, steps)
    }

    fn engine(&self) -> Option<&Engine> {
        Some(&self.engine)
    }

    fn has_state(&self) -> bool {
        self.builds_on_earlier_sizes()
    }

    fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        self.engine.save(out)
    }

    fn restored(&self, problem: &Problem, saved: Saved, meter: &Rc<Meter>) -> io::Result<Arc<dyn Strategy>> {
        if saved.input.fill_buf()?.starts_with(super::table::STATE_TAG) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let Self { engine } = Self::new(problem);
        match saved.format {
            StateFormat::Two => engine.restore(saved.input)?,
            StateFormat::One { writer } => {
                let claim = writer.claim(&problem.claim.name).ok_or(io::ErrorKind::InvalidData)?;
                engine.restore_tables(
                    saved.input,
                    &Engine::for_calls(&writer.program, claim, &problem.memory).owners(),
                )?;
            }
        }
        rules::check_restored(&engine, meter).map_err(io::Error::other)?;
        // The file may be older than the report, and so of a spec that had yet another order.
        if matches!(saved.format, StateFormat::One { .. }) && rules::could_be_mistaken(&engine, meter) {
            return Err(io::Error::other("it does not say whose each table is, and its values do not show it"));
        }
        Ok(Arc::new(Self { engine }))
    }
}

struct Sweeper<'e> {
    /// Set if threads are to share the points of each size.
    shared: Option<&'e Arc<Engine>>,
    last_size_took: Duration,
    evaluator: Evaluator<'e>,
    worker: Worker,
    /// Whether the loops of each precision are worth trying on the next span.
    tries: [Tries; 2],
    premise: Option<(Premise, GameReader)>,
    premise_tries: Tries,
}

impl Sweeper<'_> {
    /// Sweeps in compiled loops from `next` on, for as long as they pay, and moves `next` along.
    fn in_native_loops(
        &mut self,
        precision: Precision,
        next: &mut IBig,
        last: &IBig,
        found: &mut Searched,
    ) -> Option<()> {
        let (first, last) = (i128::try_from(&*next).ok()?, i128::try_from(last).unwrap_or(i128::MAX));
        let native = self.evaluator.native.clone();
        let last = native.borrow_mut().runner(precision)?.machine().reach(first, last)?;
        let later = &PRECISIONS[precision as usize + 1..];
        let mut swept = native.borrow_mut().runner(precision)?.sweep(first, last);
        // Where the recent overflows began and how many they are; likewise the run of sizes that needed exact work.
        let (mut overflows, mut exact_run) = ((first, 0), (first, first));
        loop {
            let size = native.borrow_mut().runner(precision)?.reached();
            let place = |point| Place { size: size.into(), point };
            let (point, result) = match swept {
                Swept::Done => {
                    *next = IBig::from(last) + 1;
                    return Some(());
                }
                Swept::Fails(point) => (point, Ok(Outcome::Fails)),
                Swept::Halted(halt, point) => (point.unwrap_or_default(), Err(halt.into())),
                Swept::UndecidedSize | Swept::Paused => return give_up(size, next),
                Swept::Undecided(point) => {
                    let place = place(point);
                    let (result, in_wide_code) = self.evaluator.test(later, &place, &self.worker);
                    if in_wide_code {
                        let dense = size - overflows.0 <= OVERFLOW_SPACING * OVERFLOWS_TO_WIDEN;
                        overflows = if dense { (overflows.0, overflows.1 + 1) } else { (size, 1) };
                    } else {
                        exact_run = (if size - exact_run.1 > 1 { size } else { exact_run.0 }, size);
                    }
                    let hopeless = self.evaluator.claim.domain.len() == 1 && size - exact_run.0 >= SIZES_TO_GIVE_UP;
                    if overflows.1 >= OVERFLOWS_TO_WIDEN || (hopeless && !in_wide_code) {
                        return give_up(size, next);
                    }
                    (place.point, result)
                }
            };
            if found.note(|| place(point), result, self.worker.wanted) {
                return Some(());
            }
            swept = native.borrow_mut().runner(precision)?.sweep_on();
        }
    }

    /// Tests just the points at which the claim's premise holds, if a solver lists them. Moves `next` past them.
    fn at_the_premise(&mut self, next: &mut IBig, last: &IBig, found: &mut Searched) -> Option<()> {
        let (premise, reader) = self.premise.as_mut().filter(|_| self.premise_tries.is_due())?;
        let (first, last): (i64, i64) = ((&*next).try_into().ok()?, last.try_into().ok()?);
        // Past the first size, there is a point before any that can fail.
        let words = Some(first)
            .filter(|&first| first > premise.first_size())
            .and_then(|first| premise.points(reader, first, last, &self.worker.meter));
        self.premise_tries.note(words.is_some());
        let rows = Rows { words: &words?, width: premise.variables(), variables: premise.variables() };
        found.admitted |= self.evaluator.claim.filter.is_none();
        test_rows(&mut self.evaluator, &self.worker, rows, found);
        *next = IBig::from(last) + 1;
        Some(())
    }
}

/// Leaves this size, from its start, to the next way of evaluating.
fn give_up(size: i128, next: &mut IBig) -> Option<()> {
    *next = size.into();
    None
}

impl Sweeper<'_> {
    fn on_this_thread(&mut self, sizes: &Sizes, found: &mut Searched) {
        let mut next = sizes.first.clone();
        self.at_the_premise(&mut next, &sizes.last, found);
        let is_over = |found: &Searched, next: &IBig| found.end.is_some() || *next > sizes.last;
        for precision in PRECISIONS {
            if !is_over(found, &next) && self.tries[precision as usize].is_due() {
                let paid = self.in_native_loops(precision, &mut next, &sizes.last, found).is_some();
                self.tries[precision as usize].note(paid);
            }
        }
        let claim = self.evaluator.claim;
        let (exact, mut test) = self.evaluator.split(&PRECISIONS, &self.worker);
        while !is_over(found, &next) {
            search_size(exact, claim, &next, (found, self.worker.wanted), |exact, place| test(exact, place).0);
            next += 1;
        }
    }

    fn size_by_size(&mut self, engine: &Arc<Engine>, sizes: &Sizes, found: &mut Searched) {
        let mut size = sizes.first.clone();
        while found.end.is_none() && size <= sizes.last {
            let began = Instant::now();
            if self.last_size_took < TIME_WORTH_SHARING
                || within_size::search(engine, &size, &self.worker, found).is_none()
            {
                self.on_this_thread(&Sizes { first: size.clone(), last: size.clone() }, found);
            }
            (self.last_size_took, size) = (began.elapsed(), size + 1);
        }
    }
}

impl Searcher for Sweeper<'_> {
    fn search(&mut self, sizes: &Sizes) -> Searched {
        let mut found = Searched::default();
        match self.shared {
            Some(engine) => self.size_by_size(engine, sizes, &mut found),
            None => self.on_this_thread(sizes, &mut found),
        }
        let (admitted, assumptions) = self.evaluator.end_span();
        Searched { admitted: admitted || found.admitted, assumptions: assumptions | found.assumptions, ..found }
    }
}
