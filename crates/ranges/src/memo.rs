//! The remembered results of calls over intervals. Most are never asked for again, and only those are dropped to make
//! room. Dropping one costs at most the time to compute it again.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use upto_lang::{DefId, Expr};
use upto_limits::{Halt, Lease, Memory};

use crate::band::Interval;
use crate::int::Int;
use crate::value::Abstract;

/// New results may take this many bytes, for each bit in the ends of the interval, before unused ones are dropped.
/// A small memo stays in the processor's cache.
const ROOM_PER_BIT: usize = 2 << 10;
const LEAST_ROOM: usize = 256 << 10;
/// One result in this many is kept anyway, so that a long chain of calls is never redone in full.
const MILESTONE: usize = 251;
/// A call site may store this many results at first, and `EARNED` more for each one that is asked for again.
const FIRST_ALLOWANCE: usize = 4096;
const EARNED: usize = 64;
const ENTRY_BYTES: usize = 400;

#[derive(Debug, PartialEq, Eq)]
pub struct Call {
    /// Computed once, since it is needed three times and the ends of the interval may have many digits.
    hash: u64,
    pub id: DefId,
    pub over: Interval,
    pub args: Vec<Abstract>,
}

impl Call {
    pub fn new(id: DefId, over: Interval, args: Vec<Abstract>) -> Self {
        Self { hash: FxBuildHasher.hash_one((id, &over, &args)), id, over, args }
    }
}

impl Hash for Call {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// The result of a call over an interval, in the call's own variable.
#[derive(Clone)]
pub struct Summary {
    pub value: Abstract,
    /// Where to cut for a closer result. It never affects soundness.
    pub hint: Option<Int>,
}

/// A place in the program that makes calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site(*const Expr);

impl Site {
    pub fn of(call: &Expr) -> Self {
        Self(call)
    }
}

struct Entry {
    site: Site,
    /// `None` while the call is under way.
    summary: Option<Summary>,
    bytes: usize,
    was_reused: bool,
    is_kept: bool,
    /// Whether it has survived one round of dropping. Unless `is_kept`, it goes in the next.
    is_old: bool,
}

pub enum Recalled {
    Found(Summary),
    UnderWay,
    /// The call is new. It now counts as under way, until [`Memo::close`].
    Opened,
}

pub struct Memo {
    entries: FxHashMap<Rc<Call>, Entry>,
    bytes: usize,
    closed: usize,
    /// How many more results each site may store.
    quotas: FxHashMap<Site, usize>,
    allowance: usize,
    room: usize,
    lease: Lease,
}

impl Memo {
    pub fn new(memory: &Memory) -> Self {
        Self {
            entries: FxHashMap::default(),
            bytes: 0,
            closed: 0,
            quotas: FxHashMap::default(),
            allowance: 0,
            room: LEAST_ROOM,
            lease: memory.empty_lease(),
        }
    }

    pub fn open(&mut self, call: &Rc<Call>, site: Site) -> Result<Recalled, Halt> {
        if let Some(entry) = self.entries.get_mut(call) {
            if !std::mem::replace(&mut entry.was_reused, true) {
                *self.quotas.entry(entry.site).or_insert(FIRST_ALLOWANCE) += EARNED;
            }
            entry.is_kept = true;
            return Ok(entry.summary.clone().map_or(Recalled::UnderWay, Recalled::Found));
        }
        if self.bytes > self.allowance {
            self.entries.retain(|_, entry| {
                entry.is_kept || entry.summary.is_none() || !std::mem::replace(&mut entry.is_old, true)
            });
            self.bytes = self.entries.values().map(|entry| entry.bytes).sum();
            self.room = self.room.max(ROOM_PER_BIT * call.over.bits());
            self.allowance = self.bytes + self.room.max(self.bytes / 8);
        }
        let args = call.args.iter().map(Abstract::heap_bytes).sum::<usize>();
        let bytes = ENTRY_BYTES + args + call.over.first.heap_bytes() + call.over.last.heap_bytes();
        self.lease.cover((self.bytes + bytes) as u64)?;
        self.bytes += bytes;
        self.entries.insert(
            call.clone(),
            Entry { site, was_reused: false, summary: None, bytes, is_kept: false, is_old: false },
        );
        Ok(Recalled::Opened)
    }

    /// Ends a call that `open` began, and may store its result. One that gave no result is forgotten.
    pub fn close(&mut self, call: &Rc<Call>, summary: Option<&Summary>) {
        let Some(mut entry) = self.entries.remove(call) else { return };
        self.closed += 1;
        entry.is_kept = self.closed.is_multiple_of(MILESTONE);
        let quota = self.quotas.entry(entry.site).or_insert(FIRST_ALLOWANCE);
        let Some(summary) = summary.filter(|_| entry.is_kept || *quota > 0) else {
            self.bytes -= entry.bytes;
            return;
        };
        *quota = quota.saturating_sub(1);
        let bytes = summary.value.heap_bytes() + summary.hint.as_ref().map_or(0, Int::heap_bytes);
        (entry.summary, entry.bytes, self.bytes) = (Some(summary.clone()), entry.bytes + bytes, self.bytes + bytes);
        self.entries.insert(call.clone(), entry);
    }

    pub fn clear(&mut self) {
        self.lease.clear();
        self.bytes = 0;
        self.entries = FxHashMap::default();
    }
}
