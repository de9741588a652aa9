//! Shows that a game subtracts amounts that do not depend on the heap, and lists them.
//!
//! A move may mention the heap `n` in two places: its option is `n` minus an amount, and its first loop may be
//! `for k in lo..hi(n)` with `hi` never decreasing. If the amount `s` that comes from `k` has `k <= hi(s)`, then it
//! can be taken from every heap of at least `s`, and so the moves at `n` are all the amounts up to `n`.

use upto_lang::TupleShaped;
use upto_lang::reference::{Reference, frame_with};
use upto_lang::{Clause, Collection, Expr, Game, Kind, Move, Pattern, Program, Slot, Value};
use upto_limits::{Lease, Meter};
use upto_number::Function;

use super::shape::Heap;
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
            if others.any(|expr| expr.uses(self.heap.0)) || !self.is_shifted(self.heap.within(self.game, part)?) {
                return None;
            }
            if grows {
                extent = Extent::Endless;
            }
        }
        Some(extent)
    }

    /// Whether `size` is the heap plus or minus terms that do not depend on it.
    fn is_shifted(&self, size: &Expr) -> bool {
        let shifts = |base, offset: &Expr| self.is_shifted(base) && !offset.uses(self.heap.0);
        match &size.kind {
            Kind::Local(slot) => *slot == self.heap.0,
            Kind::Apply(Function::Subtract, args) => shifts(&args[0], &args[1]),
            Kind::Apply(Function::Add, args) => shifts(&args[0], &args[1]) || shifts(&args[1], &args[0]),
            _ => false,
        }
    }

    /// The counter and the upper end of a first loop that grows with the heap.
    fn growing_loop<'m>(&self, rule: &'m Move) -> Option<(Slot, &'m Expr)> {
        let Clause::For(Pattern::Bind(counter), Collection::Range(low, Some(high))) = rule.clauses.first()? else {
            return None;
        };
        (!low.uses(self.heap.0) && high.uses(self.heap.0) && self.never_falls(high)).then_some((*counter, high))
    }

    /// Whether this is an integer that never decreases as the heap grows, and is defined at every heap if it is at 0.
    fn never_falls(&self, expr: &Expr) -> bool {
        use Function as F;
        let Kind::Apply(function, args) = &expr.kind else {
            return matches!(expr.kind, Kind::Local(_)) || expr.as_small().is_some();
        };
        let is_positive = |arg: &Expr| arg.as_small().is_some_and(|value| value > 0);
        args.iter().all(|arg| self.never_falls(arg))
            && match function {
                F::Add | F::Min | F::Max | F::Isqrt | F::FibIndex | F::PrimePi => true,
                F::Subtract | F::Ilog | F::Iroot => !args[1].uses(self.heap.0),
                F::Multiply => args.iter().any(is_positive),
                F::FloorDivide => is_positive(&args[1]),
                _ => false,
            }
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

type Visit<'v> = dyn FnMut(&mut Reference, &mut [Value]) -> Option<()> + 'v;

/// Calls `visit` for each way through the clauses. `None` at the first failure.
fn each(clauses: &[Clause], reference: &mut Reference, frame: &mut [Value], visit: &mut Visit) -> Option<()> {
    let Some((clause, rest)) = clauses.split_first() else { return visit(reference, frame) };
    let mut value = |expr| reference.evaluate(expr, frame).ok();
    let (pattern, mut items): (_, Box<dyn Iterator<Item = Value>>) = match clause {
        Clause::If(condition) if value(condition)?.is_true() => return each(rest, reference, frame, visit),
        Clause::If(_) => return Some(()),
        Clause::For(pattern, Collection::Range(low, Some(high))) => {
            (pattern, Box::new((value(low)?.small()?..=value(high)?.small()?).map(Value::from)))
        }
        Clause::For(pattern, Collection::Set(items)) => {
            (pattern, Box::new(items.iter().map(value).collect::<Option<Vec<_>>>()?.into_iter()))
        }
        Clause::For(pattern, Collection::Values(id)) => {
            (pattern, Box::new(reference.program().data[id.0].terms.iter().cloned().map(Value::from)))
        }
        Clause::For(..) => return None,
    };
    items.try_for_each(|item| {
        reference.meter().spend(1).ok()?;
        item.assign(pattern, frame);
        each(rest, reference, frame, visit)
    })
}
