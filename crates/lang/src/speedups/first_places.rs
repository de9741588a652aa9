//! Searches through the terms of a sequence for one value, by a table of where each value first occurs.
//!
//! Terms are computed in order, and no further than the plain search would go, so no new error can arise.

use rustc_hash::FxHashMap;
use upto_limits::{Lease, Memory};
use upto_number::Number;

use super::Speedups;
use crate::reference::calls::MAX_DEPTH;
use crate::reference::{Interpreter, Step};
use crate::{Callee, DefId, Value};

/// A share of a hash table that is being doubled.
const ENTRY_BYTES: u64 = 96;

pub(super) struct FirstPlaces {
    /// It maps a place to a pair: whether it counts, and its term.
    key: DefId,
    places: FxHashMap<Number, i64>,
    /// The first place that has not been looked at.
    next: i64,
    is_busy: bool,
    bytes: u64,
    lease: Lease,
}

impl FirstPlaces {
    pub(super) fn new(key: DefId, start: i64, memory: &Memory) -> Self {
        Self { key, places: FxHashMap::default(), next: start, is_busy: false, bytes: 0, lease: memory.empty_lease() }
    }
}

impl Interpreter<'_, Speedups<'_>> {
    /// With the arguments `(target)`, the first place; with `(target, last)`, whether there is one up to `last`.
    #[inline(never)]
    pub(super) fn look_up(&mut self, callee: Callee, args: &[Value]) -> Step<Option<Value>> {
        if !self.aid.searches.contains_key(&callee) || self.depth > MAX_DEPTH / 2 || self.tracing_cycle {
            return Ok(None);
        }
        let Value::Number(target) = &args[0] else { return Ok(None) };
        let last = args.get(1).map_or(Some(i64::MAX - 1), Value::small);
        // Equal irrational numbers need not be written alike.
        let Some(last) = last.filter(|_| !matches!(target, Number::Surd(_))) else { return Ok(None) };
        loop {
            let index = self.aid.searches.get_mut(&callee).expect("it is a search");
            match index.places.get(target) {
                Some(&place) if args.len() == 1 => return Ok(Some(place.into())),
                Some(&place) => return Ok(Some((place <= last).into())),
                None if index.next > last => return Ok((args.len() > 1).then(|| false.into())),
                None if index.is_busy => return Ok(None),
                None => index.is_busy = true,
            }
            let (key, place) = (index.key, index.next);
            let pair = self.by_rule(Callee::Definition(key), &[place.into()]);
            let index = self.aid.searches.get_mut(&callee).expect("it is a search");
            index.is_busy = false;
            let pair = pair?;
            if pair.has_real() {
                self.aid.searches.remove(&callee);
                return Ok(None);
            }
            if pair.parts()[0].is_true() {
                index.bytes += ENTRY_BYTES + pair.parts()[1].heap_bytes();
                index.lease.cover(index.bytes)?;
                index.places.entry(pair.parts()[1].number().clone()).or_insert(place);
            }
            index.next += 1;
            self.meter.spend(10)?;
        }
    }
}
