//! Calls: the memo of their values, and recursion of any depth on a machine stack of bounded size.
//!
//! When a call is made too deep, evaluation is abandoned back to an enclosing call in the shallower half of the stack.
//! That one puts the deep call on a list, makes it first, and starts again. Values depend only on arguments, so
//! starting again is harmless, and the memo lets each attempt get further. A call that is listed twice depends on
//! itself, and is reported as a cycle.

use rustc_hash::{FxHashMap, FxHashSet};
use upto_limits::{Halt, Lease, Memory};

use super::{Aid, Call, Fault, Interpreter, Step, Unwind, frame_with, undefined};
use crate::{Ask, Callee, GameQuery, Span, Value};

/// How many evaluations may be nested on the machine stack. Each takes some hundreds of bytes.
pub(crate) const MAX_DEPTH: usize = 1200;
/// The worst-case cost of one entry of the memo: its share of a hash table that is being doubled, and its key.
const ENTRY_BYTES: u64 = 160;

type Table = FxHashMap<Callee, FxHashMap<Vec<Value>, Value>>;

pub(super) struct Memo {
    values: Table,
    /// The values that have a real, and their share of the bytes.
    reals: (Table, u64),
    bytes: u64,
    lease: Lease,
    /// How many bytes may be kept from one point to the next.
    allowance: u64,
    /// How many bytes were in use after the last point.
    kept: u64,
}

impl Memo {
    pub(super) fn new(memory: &Memory) -> Self {
        let allowance = (memory.limit() / 32).min(32 << 20);
        Self {
            values: Table::default(),
            reals: Default::default(),
            bytes: 0,
            lease: memory.empty_lease(),
            allowance,
            kept: 0,
        }
    }

    fn insert(&mut self, callee: Callee, args: Vec<Value>, value: Value) -> Result<(), Halt> {
        let bytes = ENTRY_BYTES + value.heap_bytes() + args.iter().map(|arg| 16 + arg.heap_bytes()).sum::<u64>();
        self.bytes += bytes;
        self.lease.cover(self.bytes)?;
        let table = if value.has_real() {
            self.reals.1 += bytes;
            &mut self.reals.0
        } else {
            &mut self.values
        };
        table.entry(callee).or_default().insert(args, value);
        Ok(())
    }

    #[inline(always)]
    fn get(&self, callee: Callee, args: &[Value]) -> Option<&Value> {
        match self.values.get(&callee).and_then(|calls| calls.get(args)) {
            None if self.reals.1 > 0 => self.reals.0.get(&callee)?.get(args),
            found => found,
        }
    }

    pub(super) fn forget_reals(&mut self) {
        self.bytes -= std::mem::take(&mut self.reals).1;
        self.kept = self.kept.min(self.bytes);
    }
}

impl<A: Aid> Interpreter<'_, A> {
    /// Keeps the memo bounded between points. The bound rises if one point refills much of it,
    /// since that work would be redone after every emptying.
    pub fn tidy(&mut self) {
        if let Some(ladder) = &mut self.ladder {
            ladder.relax(self.meter.steps_left());
        }
        let memo = &mut self.memo;
        if memo.bytes - memo.kept > memo.allowance / 4 {
            memo.allowance = memo.allowance.max(memo.bytes).saturating_mul(4);
        }
        memo.kept = memo.bytes;
        if memo.bytes <= memo.allowance {
            return;
        }
        let calls = memo
            .values
            .iter()
            .chain(&memo.reals.0)
            .flat_map(|(callee, calls)| calls.keys().map(|args| (*callee, &args[..])));
        let has_room = memo.bytes < self.meter.memory().available() / 8;
        if has_room && self.aid.wants_a_larger_memo(calls) {
            memo.allowance = memo.bytes * 4;
        } else {
            self.forget();
        }
    }

    /// Empties the memo.
    pub fn forget(&mut self) {
        self.memo.values.clear();
        self.memo.forget_reals();
        self.memo.lease.clear();
        (self.memo.bytes, self.memo.kept) = (0, 0);
    }

    /// Every remembered call whose value is exact, with that value, in no particular order.
    pub fn remembered(&self) -> impl Iterator<Item = (Callee, &[Value], &Value)> {
        self.memo
            .values
            .iter()
            .flat_map(|(callee, calls)| calls.iter().map(|(args, value)| (*callee, &args[..], value)))
    }

    /// Runs `task` to a value or a fault. If it meets a cycle, it is run again one call at a time, to name the cycle's
    /// steps.
    pub(super) fn drive<T>(&mut self, mut task: impl FnMut(&mut Self) -> Step<T>) -> Result<T, Fault> {
        let result = self.until_decided(|this| {
            let mut result = task(this);
            if matches!(result.as_ref().map_err(AsRef::as_ref), Err(Unwind::Cycle)) {
                this.tracing_cycle = true;
                result = this.until_done(&mut task);
                this.tracing_cycle = false;
            }
            result
        });
        result.map_err(|unwind| match *unwind {
            Unwind::Fault(fault) => fault,
            // Only an expression nested deeper than half the stack gets here, and loading refuses those.
            _ => Fault::Undefined { message: "the expression is nested too deeply".into(), span: Span::default() },
        })
    }

    /// Runs `task`, making first each call that it turns out to need.
    fn until_done<T>(&mut self, task: &mut impl FnMut(&mut Self) -> Step<T>) -> Step<T> {
        let mut pending: Vec<Call> = Vec::new();
        let mut waiting = FxHashSet::default();
        let mut lease = None;
        loop {
            let unwind = match pending.last() {
                None => match task(self) {
                    Ok(value) => return Ok(value),
                    Err(unwind) => unwind,
                },
                Some((callee, args)) => match self.compute(*callee, args.clone()) {
                    Ok(_) => {
                        pending.pop();
                        continue;
                    }
                    Err(unwind) => unwind,
                },
            };
            let Unwind::Needs(call) = *unwind else { return Err(unwind) };
            if !waiting.insert(call.clone()) {
                return if self.tracing_cycle { self.report_cycle(&pending, &call) } else { Err(Unwind::Cycle.into()) };
            }
            // Each pending call stands for a run of unwound ones, which the memo will have to hold.
            let unwound = if self.tracing_cycle { 2 } else { MAX_DEPTH as u64 / 16 };
            let bytes = unwound * (ENTRY_BYTES + call.1.iter().map(Value::heap_bytes).sum::<u64>());
            let lease = lease.get_or_insert_with(|| self.meter.memory().empty_lease());
            pending.push(call);
            lease.cover(pending.len() as u64 * bytes)?;
        }
    }

    fn report_cycle<T>(&self, pending: &[Call], repeated: &Call) -> Step<T> {
        let cycle: Vec<&Call> = pending.iter().skip_while(|call| *call != repeated).chain([repeated]).collect();
        let chain = |show: &dyn Fn(&Call) -> String| {
            let mut steps: Vec<String> = cycle.iter().take(24).map(|call| show(call)).collect();
            if cycle.len() > steps.len() {
                steps.extend([format!("... ({} steps in all)", cycle.len() - 1), show(repeated)]);
            }
            steps.join(" -> ")
        };
        let name = |(callee, args): &Call| self.describe(*callee, args);
        let message = match repeated.0 {
            Callee::Game(query) if cycle.iter().all(|call| call.0 == repeated.0) => {
                let game = &self.program.games[query.game.0];
                let position = |(_, args): &Call| match &args[game.parameters..] {
                    [heap] => heap.abridged(),
                    coordinates => Value::tuple(coordinates.to_vec()).abridged(),
                };
                format!("the game `{}` has a cycle of moves: {}", game.name, chain(&position))
            }
            _ => format!("`{}` depends on itself: {}", name(repeated), chain(&name)),
        };
        undefined(Span::default(), message)
    }

    pub(super) fn eval_call(&mut self, callee: Callee, args: Vec<Value>, span: Span) -> Step<Value> {
        self.meter.spend(6 + args.iter().map(Value::size).sum::<u64>() / 8)?;
        if let Callee::Data(id) = callee {
            let data = &self.program.data[id.0];
            if let Some(word) = &data.word {
                let position = Some(&args[0]).filter(|arg| arg.is_integer()).and_then(|arg| arg.number().integer());
                return match position.and_then(|position| position.try_into().ok()) {
                    Some(position) => Ok(word.term(&position, &self.meter)?.into()),
                    None => undefined(
                        span,
                        format!(
                            "the word has no letter `{}`: its positions are 0, 1, 2, ...",
                            self.describe(callee, &args)
                        ),
                    ),
                };
            }
            let index: Option<Vec<i64>> = args.iter().map(Value::small).collect();
            return match index.and_then(|index| data.get(&index)) {
                Some(term) => Ok(term.clone().into()),
                None => undefined(span, format!("the data has no term `{}`", self.describe(callee, &args))),
            };
        }
        if let Some(term) = self.aid.recall(callee, &args) {
            return Ok(term);
        }
        if let Some(value) = self.memo.get(callee, &args) {
            return Ok(value.clone());
        }
        if let Some(value) = A::call(self, callee, &args)? {
            return Ok(value);
        }
        if let Callee::Game(query) = callee {
            self.check_position(query.game, &args, span)?;
            if let Ask::Has(wanted) = query.ask {
                let value = self.eval_call(Callee::Game(GameQuery { ask: Ask::Grundy, ..query }), args, span)?;
                return Ok((value.small() == Some(wanted.into())).into());
            }
        }
        let remembered = self.aid.remembers(callee);
        if remembered && (self.depth > MAX_DEPTH || self.tracing_cycle) {
            Err(Unwind::Needs((callee, args)).into())
        } else if remembered && self.depth <= MAX_DEPTH / 2 {
            self.until_done(&mut |this| this.compute(callee, args.clone()))
        } else {
            self.compute(callee, args)
        }
    }

    /// Evaluates a call from its definition or its game's rules, without looking it up or remembering it.
    pub(crate) fn by_rule(&mut self, callee: Callee, args: &[Value]) -> Step<Value> {
        self.depth += 1;
        let value = match callee {
            Callee::Definition(id) => {
                let definition = &self.program.definitions[id.0];
                self.eval(&definition.body, &mut frame_with(args, definition.frame.len()))
            }
            Callee::Game(query) => self.grundy(query, args),
            Callee::Data(_) => unreachable!("data is looked up, not computed"),
        };
        self.depth -= 1;
        value
    }

    fn compute(&mut self, callee: Callee, args: Vec<Value>) -> Step<Value> {
        let value = self.by_rule(callee, &args)?;
        self.keep(callee, args, value)
    }

    pub(crate) fn keep(&mut self, callee: Callee, args: Vec<Value>, value: Value) -> Step<Value> {
        if self.aid.remembers(callee) {
            self.meter.spend(20)?;
            self.memo.insert(callee, args, value.clone())?;
        }
        Ok(value)
    }
}
