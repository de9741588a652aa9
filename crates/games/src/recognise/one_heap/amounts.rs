//! Shows that a game subtracts amounts that do not depend on the heap, and lists them.
//!
//! A move may mention the heap `n` in two places: its option is `n` minus an amount, and its first loop may be
//! `for k in lo..hi(n)` with `hi` never decreasing. If the amount `s` that comes from `k` has `k <= hi(s)`, then it
//! can be taken from every heap of at least `s`, and so the moves at `n` are all the amounts up to `n`.

use upto_lang::reference::{Reference, frame_with};
use upto_lang::{Clause, Collection, Expr, Game, Move, Pattern, Program, Slot, Value};
use upto_limits::{Lease, Meter};

use super::shape::Heap;
use crate::recognise::translations::{each, is_shifted, never_falls};
use upto_logic::symbolic::planning_meter;

const STEPS_TO_LIST: u64 = 2_000_000;
const STEPS_PER_TOKEN: u64 = 1000;

/// Whether the subtraction set is finite, or comes from a loop that grows with the heap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Finite,
    Endless,
}

/// A game of one heap, to be examined. It is not yet known to be a subtraction game.
pub struct Subtraction<'a> {
    pub program: &'a Program,
    pub game: &'a Game,
    pub heap: Heap,
}

impl Subtraction<'_> {
    /// `None` unless the moves have the form that this module describes.
    pub fn extent(&self) -> Option<Extent> {
        let mut extent = Extent::Finite;
        for rule in &self.game.moves {
            let grows = self.growing_loop(rule).is_some();
            let mut others = rule.clauses[usize::from(grows)..].iter().flat_map(Clause::children);
            let [part] = &rule.parts[..] else { return None };
            if others.any(|expr| expr.uses(self.heap.0))
                || !is_shifted(self.heap.within(self.game, part)?, self.heap.0, &[self.heap.0])
            {
                return None;
            }
            if grows {
                extent = Extent::Endless;
            }
        }
        Some(extent)
    }

    /// The counter and the upper end of a first loop that grows with the heap.
    fn growing_loop<'m>(&self, rule: &'m Move) -> Option<(Slot, &'m Expr)> {
        let Clause::For(Pattern::Bind(counter), Collection::Range(low, Some(high))) = rule.clauses.first()? else {
            return None;
        };
        (!low.uses(self.heap.0) && high.uses(self.heap.0) && never_falls(high, &[self.heap.0]))
            .then_some((*counter, high))
    }

    /// The amounts in ascending order: at least those up to `reach`, and all if the extent is finite. `None` if a
    /// move might fail, not shrink the heap, or be unavailable at a heap that is large enough for it.
    pub fn amounts(&self, args: &[i64], reach: u64, meter: Option<&Meter>, lease: &mut Lease) -> Option<Vec<u64>> {
        let steps = STEPS_TO_LIST.saturating_add(reach.saturating_mul(STEPS_PER_TOKEN));
        let meter = meter.map_or_else(|| planning_meter(steps), |meter| meter.with_steps(steps).into());
        let mut reference = Reference::new(self.program, meter);
        let args: Vec<Value> = args.iter().map(|&arg| arg.into()).collect();
        let (frame, mut amounts) = (&mut frame_with(&args, self.game.frame.len()), Vec::new());
        let (heap, reach) = (self.heap.0, i64::try_from(reach).ok()?);
        for rule in &self.game.moves {
            let (size, growing) = (self.heap.within(self.game, &rule.parts[0])?, self.growing_loop(rule));
            let end_at = |size: i64, high, reference: &mut Reference, frame: &mut [Value]| {
                frame[heap] = size.into();
                let end = reference.evaluate(high, frame).ok()?.small();
                frame[heap] = reach.into();
                end
            };
            frame[heap] = reach.into();
            if let Some((_, high)) = growing {
                end_at(0, high, &mut reference, frame)?;
            }
            each(&rule.clauses, &mut reference, frame, &mut |reference, frame| {
                let amount = reach.checked_sub(reference.evaluate(size, frame).ok()?.small()?).filter(|&s| s > 0)?;
                if let Some((counter, high)) = growing {
                    if amount > reach {
                        return Some(());
                    }
                    (frame[counter].small()? <= end_at(amount, high, reference, frame)?).then_some(())?;
                }
                if amounts.len() == amounts.capacity() {
                    lease.resize(lease.bytes().max(16 * amounts.len() as u64)).ok()?;
                }
                amounts.push(amount as u64);
                Some(())
            })?;
        }
        amounts.sort_unstable();
        amounts.dedup();
        (reference.assumptions().is_empty()).then_some(amounts)
    }
}
