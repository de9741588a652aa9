//! Recurrences in which every term needs the one before (chains), computed in ascending order of index.
//!
//! The recursion would compute all these terms anyway, so no new error can arise. If the rule looks back only a fixed
//! distance, only the latest terms are kept, and a request for an older one starts the chain again.

use std::collections::VecDeque;

use upto_limits::{Halt, Lease, Memory};
use upto_number::Number;

use super::Speedups;
use crate::reference::calls::MAX_DEPTH;
use crate::reference::{Interpreter, Step};
use crate::{Callee, Value};

/// Terms kept beyond the look-back, since a claim often looks a little further.
const SPARE_TERMS: usize = 16;
/// The cost of one term in the queue at its worst, just after the queue's capacity has doubled.
const TERM_BYTES: u64 = 2 * size_of::<Value>() as u64;

const LONGEST_UNBLURRED_BITS: u64 = 512;

pub(super) struct Terms {
    from: i64,
    /// The terms just before the index `next`.
    kept: VecDeque<Value>,
    next: i64,
    most_kept: usize,
    /// The least index whose term is being computed.
    open: Option<i64>,
    has_reals: bool,
    /// Whether long fractions are replaced by intervals.
    pub(super) is_blurred: bool,
    bytes: u64,
    lease: Lease,
}

impl Terms {
    pub(super) fn new(from: i64, lookback: Option<u32>, memory: &Memory) -> Self {
        let most_kept = lookback.map_or(usize::MAX, |back| back as usize + SPARE_TERMS);
        Self {
            from,
            kept: VecDeque::new(),
            next: from,
            most_kept,
            open: None,
            has_reals: false,
            is_blurred: false,
            bytes: 0,
            lease: memory.empty_lease(),
        }
    }

    pub(super) fn get(&self, index: i64) -> Option<&Value> {
        let back = usize::try_from(self.next.checked_sub(index)?).ok()?;
        self.kept.get(self.kept.len().checked_sub(back)?)
    }

    fn push(&mut self, term: Value) -> Result<(), Halt> {
        if self.kept.len() == self.most_kept {
            self.bytes -= self.kept.pop_front().map_or(0, |oldest| TERM_BYTES + oldest.heap_bytes());
        }
        let bytes = self.bytes + TERM_BYTES + term.heap_bytes();
        self.lease.cover(bytes)?;
        self.has_reals |= term.has_real();
        self.kept.push_back(term);
        (self.bytes, self.next) = (bytes, self.next + 1);
        Ok(())
    }

    /// Starts again for a term that was dropped. The window at least doubles, so this is rare.
    fn rewind_for(&mut self, index: i64) {
        self.most_kept = (self.next.abs_diff(index) as usize).saturating_mul(2).max(self.most_kept);
        self.rewind();
    }

    fn rewind(&mut self) {
        self.kept.clear();
        (self.bytes, self.next, self.has_reals) = (0, self.from, false);
    }

    pub(super) fn forget_reals(&mut self) {
        if self.has_reals {
            self.rewind();
        }
    }
}

impl Interpreter<'_, Speedups<'_>> {
    fn terms(&mut self, callee: Callee) -> Option<&mut Terms> {
        self.aid.chains.get_mut(&callee)
    }

    /// Fills a chain up to the term asked for. `None` leaves the call to the memo, which finds cycles.
    #[inline(never)]
    pub(super) fn fill_chain(&mut self, callee: Callee, args: &[Value]) -> Step<Option<Value>> {
        let may_fill = self.depth <= MAX_DEPTH && !self.tracing_cycle;
        let Some(terms) = self.terms(callee).filter(|_| may_fill) else { return Ok(None) };
        let outer = terms.open;
        let index = args[0].small().filter(|&index| index >= terms.from && outer.is_none_or(|open| index < open));
        let Some(index) = index else { return Ok(None) };
        loop {
            let terms = self.terms(callee).expect("it is a chain");
            if let Some(term) = terms.get(index) {
                return Ok(Some(term.clone()));
            }
            if index < terms.next {
                terms.rewind_for(index);
            }
            let next = terms.next;
            terms.open = Some(next);
            let term = self.by_rule(callee, &[next.into()]);
            let terms = self.terms(callee).expect("it is a chain");
            terms.open = outer;
            let term = match term? {
                ref long @ Value::Number(Number::Ratio(_))
                    if terms.is_blurred && long.number().bits() > LONGEST_UNBLURRED_BITS =>
                {
                    self.blurred(long)?
                }
                term => term,
            };
            let terms = self.terms(callee).expect("it is a chain");
            // A call from inside the rule may have rewound the chain.
            if terms.next == next {
                terms.push(term)?;
            }
            self.meter.spend(6)?;
        }
    }
}
