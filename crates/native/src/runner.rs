//! Runs compiled code on one thread.
//!
//! The code returns early when a call is too deep for the machine stack, or when a table must change shape. The runner
//! makes that call from an empty stack, or changes the table, and enters the code again. Repeating work is harmless,
//! since definitions have no side effects.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use upto_lang::reference::Outcome;
use upto_lang::{Callee, Type, Value};
use upto_limits::{Halt, Meter};
use upto_number::Assumptions;

use crate::compile::{Code, Entry};
use crate::machine::{Generation, Machine};
use crate::runtime::context::{Context, IN_DOMAIN, MAX_WORDS, Status};
use crate::runtime::lists::assemble;
use crate::runtime::shared::{Layout, parameter_types};
use crate::runtime::store::Window;

/// How much of the machine stack compiled code may use.
const STACK_BYTES: usize = 512 << 10;

/// Compiled code would take a number for the address of a list.
fn assert_types(values: &[Value], types: &[Type]) {
    assert!(values.len() == types.len() && values.iter().zip(types).all(|(value, ty)| value.fits(ty)), "a wrong type");
}

/// Where a loop over points ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Swept {
    /// The claim holds at every point.
    Done,
    /// The claim is false at this point.
    Fails(Vec<Value>),
    /// This code cannot decide the point. [`Runner::sweep_on`] goes on after it.
    Undecided(Vec<Value>),
    /// This code cannot list the points of the size that it has reached.
    UndecidedSize,
    /// The points that [`Runner::sweep_part`] was given have been tested, and more follow.
    Paused,
    /// The work was stopped or met a limit: at this point, or with `None` while listing the points.
    Halted(Halt, Option<Vec<Value>>),
}

/// One thread's means of running a `Machine`, with that thread's own memos and windows.
pub struct Runner {
    machine: Arc<Machine>,
    /// The code that fits the context's tables.
    generation: Arc<Generation>,
    context: Box<Context>,
}

impl Runner {
    /// The thread needs a megabyte of stack to spare.
    pub fn new(machine: Arc<Machine>, meter: Rc<Meter>) -> Self {
        let generation = machine.current();
        let context = Context::new(machine.shared.clone(), generation.tables.clone(), meter);
        Self { machine, generation, context }
    }

    /// The machine whose code it runs, which other threads may share.
    pub fn machine(&self) -> &Arc<Machine> {
        &self.machine
    }

    fn move_to_latest_generation(&mut self) {
        self.generation = self.machine.current();
        self.context.tables = self.generation.tables.clone();
    }

    /// The assumptions on which the results so far depend, including those behind other threads' values in the tables.
    pub fn assumptions(&self) -> Assumptions {
        self.context.calculator.assumptions() | self.context.shared.assumptions()
    }

    /// Whether `where` has admitted a point since this was last asked.
    pub fn take_admitted(&mut self) -> bool {
        std::mem::take(&mut self.context.admitted) != 0
    }

    /// The size, or the row, that the last loop reached.
    pub fn reached(&self) -> i128 {
        self.context.read(self.context.cursor[0])
    }

    /// To be called between spans: bounds the memos, and lets other threads start from this one's windows.
    pub fn tidy(&mut self) {
        self.move_to_latest_generation();
        let context = &mut *self.context;
        for (index, (store, spec)) in context.stores.iter_mut().zip(&context.shared.stores).enumerate() {
            store.memo.tidy(spec.table.cache);
            let top = context.header_array[index].top;
            if top >= 0 && matches!(context.tables.layouts[index], Layout::Window { .. }) {
                context.shared.share_window(index, Window { top, ring: store.ring.clone() });
            }
        }
    }

    /// Drops every list, and makes the words of these values. `None` if one does not fit.
    fn begin_with(&mut self, values: &[Value]) -> Option<Vec<i128>> {
        let context = &mut *self.context;
        context.stores.iter_mut().for_each(|store| store.list_memo.free_retired());
        context.pending_rows.clear();
        context.open_list_calls = 0;
        loop {
            context.lists.clear();
            let mut words = Vec::new();
            if values.iter().try_for_each(|value| context.lists.write(value, &mut words)).is_some() {
                return (words.len() <= MAX_WORDS && words.iter().all(|&word| context.holds(word))).then_some(words);
            }
            context.lists.is_full.then(|| context.lists.grow_if_full())??;
        }
    }

    fn enter(&mut self, entry: impl Fn(&Code) -> Entry) -> i64 {
        let entry = entry(&self.generation.code);
        self.context.stack_limit = (&raw const entry as usize).saturating_sub(STACK_BYTES);
        self.context.scratch_height = 0;
        // SAFETY: the code belongs to the generation that this runner holds, and no helper replaces it.
        // It was compiled for this machine's stores, for which the context has its headers.
        unsafe { entry(&raw mut *self.context) }
    }

    /// Deals with a status. `Ok(None)` means that the work should be tried again.
    fn serve(&mut self, status: Status) -> Result<Option<Status>, Halt> {
        match status {
            Status::Needs => Ok((!self.make_needed_calls()?).then_some(Status::Bail)),
            Status::Retry => {
                if self.context.lists.grow_if_full().and(self.context.pending_rows.grow_if_full()).is_none() {
                    return Ok(Some(Status::Bail));
                }
                if let Some((store, change)) = self.context.change.take() {
                    self.machine.change(&self.context.tables, store, &change)?;
                }
                self.move_to_latest_generation();
                Ok(None)
            }
            Status::Stopped => Err(Halt::Stopped),
            Status::TooDeep => Err(Halt::OutOfMemory { needed: self.context.deepest_loop.saturating_add(1) }),
            Status::Halted => Err(self.context.halt),
            _ => Ok(Some(status)),
        }
    }

    /// Makes the call that was too deep, and those that it needs in turn, from a stack on the heap. `false` if one of
    /// them bails or needs its own value.
    fn make_needed_calls(&mut self) -> Result<bool, Halt> {
        let (mut pending, mut waiting) = (Vec::new(), FxHashSet::default());
        let (mut lease, mut bytes) = (self.context.meter.memory().empty_lease(), 0);
        let mut status = Status::Needs;
        loop {
            if status == Status::Needs {
                let store = self.context.needed_store;
                let call = (store, self.context.values(&self.context.shared.stores[store].parameters));
                if !waiting.insert(call.clone()) {
                    return Ok(false);
                }
                bytes += STACK_BYTES as u64 / 16 + 2 * call.1.iter().map(Value::heap_bytes).sum::<u64>();
                pending.push(call);
                // Each pending call stands for a full machine stack of calls, whose values will have to be kept.
                lease.cover(bytes)?;
            } else {
                match self.serve(status)? {
                    Some(Status::Done) => drop(pending.pop()),
                    Some(_) => return Ok(false),
                    None => {}
                }
            }
            self.context.stores.iter_mut().for_each(|store| store.list_memo.keep_all());
            let Some((store, args)) = pending.last() else { return Ok(true) };
            let Some(words) = self.begin_with(args) else { return Ok(false) };
            self.context.args[..words.len()].copy_from_slice(&words);
            status = Status::from_code(self.enter(|code| code.stored_calls[*store]));
        }
    }

    fn point(&self, words: &mut impl Iterator<Item = i128>) -> Vec<Value> {
        let claim = &self.context.shared.plan.claim;
        claim.frame[..claim.variables.len()].iter().map(|ty| assemble(ty, words)).collect()
    }

    fn current_point(&self) -> Vec<Value> {
        self.point(&mut self.context.point.iter().map(|&word| self.context.read(word)))
    }

    /// Tests the points of the sizes `first..=last` in order. Panics unless the code was compiled for those sizes.
    pub fn sweep(&mut self, first: i128, last: i128) -> Swept {
        assert!(self.machine.reach(first, last) == Some(last), "the code was compiled for other sizes");
        (self.context.cursor[0], self.context.last_size, self.context.resuming) = (first, last, 0);
        (self.context.first_ordinal, self.context.last_ordinal) = (0, i64::MAX);
        self.run_sweep()
    }

    /// Tests some of the points of one size, counted from 0. The claim must have a variable that runs through a collection of
    /// lists. If `goes_on`, the last sweep must have paused in this size, before the first of them.
    pub fn sweep_part(&mut self, size: i128, (first, last): (i64, i64), goes_on: bool) -> Swept {
        assert!(self.machine.reach(size, size).is_some(), "the code was compiled for other sizes");
        (self.context.cursor[0], self.context.last_size, self.context.resuming) = (size, size, goes_on.into());
        (self.context.first_ordinal, self.context.last_ordinal) = (first, last);
        self.run_sweep()
    }

    /// How many points of its size come before the one that [`Self::sweep_part`] has reached.
    pub fn ordinal(&self) -> i64 {
        self.context.ordinal
    }

    /// Goes on after the point at which the last sweep ended.
    pub fn sweep_on(&mut self) -> Swept {
        let claim = &self.context.shared.plan.claim;
        let innermost = if claim.domain.len() == 1 && !claim.is_finite() { 0 } else { claim.domain.len() };
        self.context.cursor[innermost] = self.context.read(self.context.cursor[innermost]) + 1;
        if self.reached() > self.context.last_size {
            return Swept::Done;
        }
        self.context.resuming = 1;
        self.context.ordinal += 1;
        self.run_sweep()
    }

    fn run_sweep(&mut self) -> Swept {
        loop {
            let Some(sweep) = self.generation.code.sweep else { return Swept::UndecidedSize };
            self.begin_with(&[]);
            self.context.ordinal *= self.context.resuming as i64;
            let code = self.enter(|_| sweep);
            let status = Status::from_code(code);
            // Its lists last only until compiled code is entered again.
            let point = (code & IN_DOMAIN == 0 && status != Status::Done).then(|| self.current_point());
            match (self.serve(status), point) {
                (Ok(None), point) => self.context.resuming = point.is_some().into(),
                (Ok(Some(Status::Done)), _) => return Swept::Done,
                (Ok(Some(Status::Paused)), _) => return Swept::Paused,
                (Ok(Some(Status::Fails)), Some(point)) => return Swept::Fails(point),
                (Ok(Some(_)), point) => return point.map_or(Swept::UndecidedSize, Swept::Undecided),
                (Err(halt), point) => return Swept::Halted(halt, point),
            }
        }
    }

    /// Tests each row of `rows` from `first` on as a point, and gives the index of the first that fails or is
    /// undecided, with whether it fails. Panics unless the code is narrow and a point has `N` words.
    pub fn test_rows(&mut self, rows: &[i64], width: usize, first: usize) -> Result<Option<(usize, bool)>, Halt> {
        assert!(width == self.machine.point_words && !self.context.holds(i128::MAX), "the rows do not suit the code");
        self.context.rows = rows.as_ptr();
        (self.context.cursor[0], self.context.last_size) = (first as i128, (rows.len() / width) as i128 - 1);
        let status = self.until_served(&[], |code| code.rows, |_, _| {})?;
        Ok((status != Status::Done).then(|| (self.reached() as usize, status == Status::Fails)))
    }

    /// `prepare` is given the words of `values` before each try.
    fn until_served(
        &mut self,
        values: &[Value],
        entry: impl Fn(&Code) -> Entry,
        mut prepare: impl FnMut(&mut Context, &[i128]),
    ) -> Result<Status, Halt> {
        loop {
            let Some(words) = self.begin_with(values) else { return Ok(Status::Bail) };
            prepare(&mut self.context, &words);
            let status = Status::from_code(self.enter(&entry));
            if let Some(status) = self.serve(status)? {
                return Ok(status);
            }
        }
    }

    /// The outcome at one point, if this code can decide it. A sweep that is under way is not disturbed.
    pub fn test(&mut self, point: &[Value]) -> Result<Option<Outcome>, Halt> {
        let claim = &self.context.shared.plan.claim;
        assert_types(point, &claim.frame[..claim.variables.len()]);
        let (context, mut row) = (&mut *self.context, [0; MAX_WORDS]);
        let saved = (context.cursor[0], context.last_size, context.admitted);
        (context.cursor[0], context.last_size, context.admitted) = (0, 0, 0);
        let prepare = |context: &mut Context, words: &[i128]| {
            context.point[..words.len()].copy_from_slice(words);
            row.iter_mut().zip(words).for_each(|(long, &word)| *long = word as i64);
            context.rows = row.as_ptr();
        };
        let status = self.until_served(point, |code| code.rows, prepare);
        let admitted = self.take_admitted();
        (self.context.cursor[0], self.context.last_size, self.context.admitted) = saved;
        Ok(match status? {
            Status::Done if admitted => Some(Outcome::Holds),
            Status::Done => Some(Outcome::Skipped),
            Status::Fails => Some(Outcome::Fails),
            _ => None,
        })
    }

    /// The value of one call, if this code has the callee and can decide it.
    pub fn call(&mut self, callee: Callee, args: &[Value]) -> Result<Option<Value>, Halt> {
        if !self.generation.code.calls.contains_key(&callee) {
            return Ok(None);
        }
        assert_types(args, parameter_types(&self.context.shared.plan.program, callee));
        let prepare = |context: &mut Context, words: &[i128]| context.args[..words.len()].copy_from_slice(words);
        let status = self.until_served(args, |code| code.calls[&callee], prepare)?;
        let context = &self.context;
        let mut words = context.out.iter().map(|&word| context.read(word));
        Ok((status == Status::Done).then(|| assemble(&context.shared.plan.program.result_of(callee), &mut words)))
    }
}
