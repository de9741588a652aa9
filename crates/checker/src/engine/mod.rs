//! The three ways to evaluate a planned claim: 64-bit code, 128-bit code, and exact evaluation that
//! still puts single calls to the other two.

mod fallback;
mod saved;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

use upto_games::Games;
use upto_lang::reference::{Aid, Fault, Interpreter, Outcome, Reference, Shortcuts};
use upto_lang::speedups::{Exact, Speedups};
use upto_lang::{Callee, Claim, Program, Relation, Value};
use upto_limits::lock;
use upto_limits::{Halt, Memory, Meter};
use upto_native::{Machine, NotCompiled, Precision, Runner};
use upto_number::Assumptions;
use upto_plan::{Index, Plan, Storage, TablePolicy};

use self::fallback::Fallbacks;
use crate::error::Disagreement;
use crate::points::Place;
use crate::points::shown;

/// The quicker first.
pub(crate) const PRECISIONS: [Precision; 2] = [Precision::Narrow, Precision::Wide];
/// The most calls that one audit compares.
const AUDITED_CALLS: usize = 4096;

/// What a thread that searches is given.
#[derive(Clone)]
pub(crate) struct Worker {
    pub meter: Rc<Meter>,
    /// How many failures end a search.
    pub wanted: usize,
    /// How many threads the run may use. A sequential method may start them itself.
    pub jobs: usize,
    /// The point under exact evaluation, for the report to name if the thread never answers.
    pub busy_with: Arc<Mutex<Option<Place>>>,
}

impl Worker {
    /// Tests one point exactly, and leaves word of it in case that never ends.
    pub fn test_exactly(
        &self,
        exact: &mut Interpreter<impl Aid>,
        claim: &Claim,
        place: &Place,
    ) -> Result<Outcome, Fault> {
        self.meter.answer_roll_call();
        *lock(&self.busy_with) = Some(place.clone());
        exact.tidy();
        exact.test(claim, &place.point)
    }
}

/// A planned claim, with its compiled code, its tables and its game solvers. Threads share it.
pub(crate) struct Engine {
    pub plan: Arc<Plan>,
    pub games: Arc<Games>,
    memory: Memory,
    sizes: (i128, i128),
    /// Each is compiled when it is first needed.
    machines: [OnceLock<Result<Arc<Machine>, NotCompiled>>; 2],
    fallbacks: Mutex<Fallbacks>,
}

impl Engine {
    /// For a claim whose sizes lie within `sizes`.
    pub fn new(program: &Arc<Program>, claim: &Claim, memory: &Memory, sizes: (i128, i128)) -> Self {
        let games = Arc::new(Games::up_to(program.clone(), memory.clone(), sizes.1.try_into().ok()));
        let plan = Arc::new(Plan::new(program, claim, &games));
        Self { plan, games, memory: memory.clone(), sizes, machines: Default::default(), fallbacks: Mutex::default() }
    }

    /// For evaluating at single points only.
    pub fn for_calls(program: &Arc<Program>, claim: &Claim, memory: &Memory) -> Self {
        Self::new(program, claim, memory, (0, 0))
    }

    /// The same plan with tables of its own.
    pub fn twin(&self) -> Self {
        let Self { plan, games, memory, sizes, .. } = self;
        Self {
            plan: plan.clone(),
            games: games.clone(),
            memory: memory.clone(),
            sizes: *sizes,
            machines: Default::default(),
            fallbacks: Mutex::default(),
        }
    }

    pub fn machine(&self, precision: Precision) -> Result<&Arc<Machine>, &NotCompiled> {
        let compile =
            || Machine::new(self.plan.clone(), self.games.clone(), self.memory.clone(), precision, self.sizes);
        self.machines[precision as usize].get_or_init(compile).as_ref()
    }

    /// The machine, if it has been needed so far.
    pub fn machine_in_use(&self, precision: Precision) -> Option<&Arc<Machine>> {
        self.machines[precision as usize].get()?.as_ref().ok()
    }

    /// The machines that have been needed so far.
    pub fn machines_in_use(&self) -> impl Iterator<Item = &Arc<Machine>> {
        PRECISIONS.into_iter().filter_map(|precision| self.machine_in_use(precision))
    }

    pub fn native(&self, meter: Rc<Meter>) -> Native<'_> {
        Native { engine: self, meter, runners: [None, None] }
    }

    pub fn evaluator(&self, meter: Rc<Meter>) -> Evaluator<'_> {
        let native = Rc::new(RefCell::new(self.native(meter.clone())));
        let exact = Exact::with_aid(&self.plan.program, meter.clone(), self.speedups(&native, &meter));
        let blurred = (!self.plan.chains_of_balls.is_empty()).then(|| {
            let mut speedups = self.speedups(&native, &meter);
            self.plan.chains_of_balls.keys().for_each(|&chain| speedups.blur(chain));
            Exact::with_aid(&self.plan.program, meter, speedups)
        });
        Evaluator {
            native,
            exact,
            blurred,
            claim: &self.plan.claim,
            tries: Default::default(),
            blurred_tries: Tries::default(),
            fallbacks: Fallbacks::default(),
        }
    }

    fn speedups<'e>(&'e self, native: &Rc<RefCell<Native<'e>>>, meter: &Rc<Meter>) -> Speedups<'e> {
        let shortcuts = NativeCalls { native: native.clone(), plan: &self.plan, tries: BTreeMap::new() };
        let chains = self.plan.storage.iter().filter_map(|(callee, storage)| match storage {
            Storage::Table(table) => table.chain.map(|chain| (*callee, chain)),
            _ => None,
        });
        let mut speedups = Speedups::new(shortcuts, chains, meter);
        for (&callee, storage) in &self.plan.storage {
            match (callee, *storage) {
                (_, Storage::Index(Index { start, key, relation: Relation::Equal })) => {
                    speedups.index(callee, key, start, meter)
                }
                (Callee::Definition(id), Storage::Loop { accumulates: false }) => {
                    speedups.run_as_a_loop(&self.plan.program, id)
                }
                (Callee::Definition(id), Storage::Table(TablePolicy { chain: None, .. })) => {
                    speedups.consider_unrolling(&self.plan.program, id)
                }
                _ => {}
            }
        }
        speedups
    }

    /// Compares compiled code with the calls that the reference remembers, and with its outcomes.
    pub fn audit(
        &self,
        reference: &Reference,
        points: &[(&[Value], Outcome)],
        meter: &Rc<Meter>,
    ) -> Result<usize, Disagreement> {
        let mut calls: Vec<_> = reference.remembered().filter(|call| self.is_audited(call.0)).collect();
        calls.sort_unstable();
        let stride = calls.len().div_ceil(AUDITED_CALLS).max(1);
        let mut native = self.native(meter.clone());
        let mut compared = 0;
        for &(callee, args, expected) in calls.iter().step_by(stride) {
            for (callee, expected) in self.questions_about(callee, expected) {
                let Ok(Some(value)) = native.first_answer(|runner| runner.call(callee, args)) else { continue };
                if value != expected {
                    let call =
                        format!("{}{}", self.plan.program.name_of(callee), Value::tuple(args.to_vec()).abridged());
                    return Err(Disagreement(format!(
                        "`{call}` is {}, but {} by the reference",
                        value.abridged(),
                        expected.abridged()
                    )));
                }
                compared += 1;
            }
        }
        for &(point, expected) in points {
            let Ok(Some(outcome)) = native.first_answer(|runner| runner.test(point)) else { continue };
            if outcome != expected {
                return Err(Disagreement(format!(
                    "at {} it finds {outcome:?}, but the reference {expected:?}",
                    shown(&self.plan.claim, point)
                )));
            }
            compared += 1;
        }
        Ok(compared)
    }

    fn is_audited(&self, callee: Callee) -> bool {
        self.plan.storage.contains_key(&callee)
    }

    /// The reference remembers Grundy values; the fast paths may answer only whether a position has one.
    fn questions_about(&self, callee: Callee, value: &Value) -> Vec<(Callee, Value)> {
        let Callee::Game(known) = callee else { return vec![(callee, value.clone())] };
        let related = self.plan.asked.iter().filter(|query| (query.game, query.play) == (known.game, known.play));
        let answer = |query: &upto_lang::GameQuery| match query.ask {
            upto_lang::Ask::Grundy => (Callee::Game(*query), value.clone()),
            upto_lang::Ask::Has(wanted) => (Callee::Game(*query), (value.small() == Some(wanted.into())).into()),
        };
        related.map(answer).collect()
    }
}

/// One thread's runners, made when first needed.
pub(crate) struct Native<'e> {
    engine: &'e Engine,
    meter: Rc<Meter>,
    runners: [Option<Runner>; 2],
}

impl Native<'_> {
    pub fn runner(&mut self, precision: Precision) -> Option<&mut Runner> {
        let runner = &mut self.runners[precision as usize];
        if runner.is_none() {
            *runner = Some(Runner::new(self.engine.machine(precision).ok()?.clone(), self.meter.clone()));
        }
        runner.as_mut()
    }

    pub fn in_use(&mut self) -> impl Iterator<Item = &mut Runner> {
        self.runners.iter_mut().flatten()
    }

    pub fn first_answer<T>(&mut self, ask: impl Fn(&mut Runner) -> Result<Option<T>, Halt>) -> Result<Option<T>, Halt> {
        for precision in PRECISIONS {
            if let Some(answer) = self.runner(precision).map(&ask).transpose()?.flatten() {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}

/// Spaces out the tries of something that keeps failing, so that where most points overflow, few pay twice.
#[derive(Clone, Copy, Default)]
pub struct Tries {
    failures_in_a_row: u32,
    to_skip: u32,
}

impl Tries {
    pub fn is_due(&mut self) -> bool {
        let due = self.to_skip == 0;
        self.to_skip = self.to_skip.saturating_sub(1);
        due
    }

    pub fn note(&mut self, succeeded: bool) {
        self.failures_in_a_row = if succeeded { 0 } else { self.failures_in_a_row + 1 };
        self.to_skip = (1 << (self.failures_in_a_row / 4).min(16)) - 1;
    }
}

struct NativeCalls<'e> {
    native: Rc<RefCell<Native<'e>>>,
    plan: &'e Plan,
    tries: BTreeMap<Callee, [Tries; 2]>,
}

impl Shortcuts for NativeCalls<'_> {
    fn call(&mut self, callee: Callee, args: &[Value]) -> Result<Option<Value>, Halt> {
        let tries = self.tries.entry(callee).or_default();
        for (tries, precision) in tries.iter_mut().zip(PRECISIONS) {
            if !tries.is_due() {
                continue;
            }
            let value =
                self.native.borrow_mut().runner(precision).map(|runner| runner.call(callee, args)).transpose()?;
            tries.note(matches!(value, Some(Some(_))));
            if let Some(Some(value)) = value {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn remembers(&self, callee: Callee) -> bool {
        !matches!(self.plan.storage.get(&callee), Some(Storage::Inline | Storage::Index(_)))
    }
}

fn is_an_answer(result: &Result<Outcome, Fault>) -> bool {
    !matches!(result, Err(Fault::Undefined { .. }))
}

/// The result at a point, and whether compiled code decided it.
type Tested = (Result<Outcome, Fault>, bool);

/// All three ways, on one thread.
pub(crate) struct Evaluator<'e> {
    pub native: Rc<RefCell<Native<'e>>>,
    pub exact: Exact<'e>,
    /// It has intervals for the long fractions that compiled code holds as balls, if there are any. Its errors mean nothing.
    pub blurred: Option<Exact<'e>>,
    pub claim: &'e Claim,
    tries: [Tries; 2],
    blurred_tries: Tries,
    /// Those of the span in hand.
    fallbacks: Fallbacks,
}

impl<'e> Evaluator<'e> {
    /// The exact evaluator, and a test of one point that starts with the code of the precisions given.
    pub fn split<'s>(
        &'s mut self,
        precisions: &'s [Precision],
        worker: &'s Worker,
    ) -> (&'s mut Exact<'e>, impl FnMut(&mut Exact<'e>, &Place) -> Tested + 's) {
        let Self { native, exact, blurred, blurred_tries, claim, tries, fallbacks } = self;
        let test = move |exact: &mut Exact<'e>, place: &Place| {
            for &precision in precisions {
                let tries = &mut tries[precision as usize];
                if !tries.is_due() {
                    continue;
                }
                let outcome =
                    native.borrow_mut().runner(precision).and_then(|runner| runner.test(&place.point).transpose());
                tries.note(outcome.is_some());
                if let Some(outcome) = outcome {
                    return (outcome.map_err(Fault::from), true);
                }
            }
            let answer = blurred.as_mut().filter(|_| blurred_tries.is_due()).and_then(|blurred| {
                let answer = Some(worker.test_exactly(blurred, claim, place)).filter(is_an_answer);
                blurred_tries.note(answer.is_some());
                answer
            });
            let result = answer.unwrap_or_else(|| worker.test_exactly(exact, claim, place));
            if result.is_ok() {
                fallbacks.note(place);
            }
            (result, false)
        };
        (exact, test)
    }

    pub fn test(&mut self, precisions: &[Precision], place: &Place, worker: &Worker) -> Tested {
        let (exact, mut test) = self.split(precisions, worker);
        test(exact, place)
    }

    /// Tests a point outside any search. Compiled code has it first only where exact terms may be out of reach.
    pub fn test_alone(&mut self, point: &[Value]) -> Result<Outcome, Fault> {
        if let Some(blurred) = &mut self.blurred {
            let compiled = self.native.borrow_mut().first_answer(|runner| runner.test(point))?;
            let result = compiled.map_or_else(|| blurred.test(self.claim, point), Ok);
            if is_an_answer(&result) {
                return result;
            }
        }
        self.exact.test(self.claim, point)
    }

    /// To be called after each span. Gives whether `where` admitted a point in compiled code, and what the
    /// results so far rest on.
    pub fn end_span(&mut self) -> (bool, Assumptions) {
        lock(&self.native.borrow().engine.fallbacks).add(std::mem::take(&mut self.fallbacks));
        let mut admitted = false;
        let mut assumptions =
            self.blurred.iter().fold(self.exact.assumptions(), |all, blurred| all | blurred.assumptions());
        for runner in self.native.borrow_mut().in_use() {
            admitted |= runner.take_admitted();
            assumptions |= runner.assumptions();
            runner.tidy();
        }
        (admitted, assumptions)
    }
}
