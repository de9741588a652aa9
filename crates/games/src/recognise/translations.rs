//! Moves that take amounts which do not depend on the position, such as `(x - k*k, y - k) for k in 1..isqrt(x)`.
//!
//! The heaps may appear in the option, in the upper ends of loops if those never fall, and in conditions that do not
//! mention the loops' variables. A move that the loops allow at the least position with enough tokens is then allowed at
//! every larger one, and the amounts of a whole box are those of its far corner.

use upto_lang::reference::{Reference, frame_with};
use upto_lang::{Clause, Collection, Expr, Game, Kind, Move, Pattern, Slot, TupleShaped, Value};
use upto_limits::Lease;
use upto_number::Function;

fn uses(expr: &Expr, heaps: &[Slot]) -> bool {
    heaps.iter().any(|&heap| expr.uses(heap))
}

/// Whether `size` is the heap `own` plus or minus terms that depend on no heap.
pub(super) fn is_shifted(size: &Expr, own: Slot, heaps: &[Slot]) -> bool {
    let shifts = |base, offset: &Expr| is_shifted(base, own, heaps) && !uses(offset, heaps);
    match &size.kind {
        Kind::Local(slot) => *slot == own,
        Kind::Apply(Function::Subtract, args) => shifts(&args[0], &args[1]),
        Kind::Apply(Function::Add, args) => shifts(&args[0], &args[1]) || shifts(&args[1], &args[0]),
        _ => false,
    }
}

/// Whether this is an integer that never decreases as a heap grows, and is defined at every position if it is at the empty one.
pub(super) fn never_falls(expr: &Expr, heaps: &[Slot]) -> bool {
    use Function as F;
    let Kind::Apply(function, args) = &expr.kind else {
        return matches!(expr.kind, Kind::Local(_)) || expr.as_small().is_some();
    };
    let is_positive = |arg: &Expr| arg.as_small().is_some_and(|value| value > 0);
    args.iter().all(|arg| never_falls(arg, heaps))
        && match function {
            F::Add | F::Min | F::Max | F::Isqrt | F::FibIndex | F::PrimePi => true,
            F::Subtract | F::Ilog | F::Iroot => !uses(&args[1], heaps),
            F::Multiply => args.iter().any(is_positive),
            F::FloorDivide => is_positive(&args[1]),
            _ => false,
        }
}

/// A move of a game of several heaps, in the form that this module describes.
pub struct Translation {
    /// The conditions on the position alone.
    pub conditions: Vec<Clause>,
    /// The loops, and the conditions on their variables.
    clauses: Vec<Clause>,
    /// The variable and the upper end of each loop that grows with the heaps, with its place among the clauses.
    growing: Vec<(usize, Slot, Expr)>,
    option: Vec<Expr>,
    heaps: Vec<Slot>,
    frame_length: usize,
}

impl Translation {
    pub fn of(game: &Game, rule: &Move) -> Option<Self> {
        let heaps: Vec<_> = (game.parameters..game.arity()).collect();
        let [Expr { kind: Kind::Tuple(option), .. }] = &rule.parts[..] else { return None };
        option.iter().zip(&heaps).all(|(size, &own)| is_shifted(size, own, &heaps)).then_some(())?;
        let (mut conditions, mut clauses, mut growing, mut counters) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for clause in &rule.clauses {
            match clause {
                _ if !clause.children().into_iter().any(|expr| uses(expr, &heaps)) => clauses.push(clause.clone()),
                Clause::If(condition) if !uses(condition, &counters) => conditions.push(clause.clone()),
                Clause::For(Pattern::Bind(counter), Collection::Range(low, Some(high)))
                    if !uses(low, &heaps) && never_falls(high, &heaps) =>
                {
                    growing.push((clauses.len(), *counter, high.clone()));
                    clauses.push(clause.clone());
                }
                _ => return None,
            }
            if let Clause::For(pattern, _) = clause {
                counters.extend(pattern.slots());
            }
        }
        Some(Self { conditions, clauses, growing, option: option.to_vec(), heaps, frame_length: game.frame.len() })
    }

    /// The amounts that fit below `corner`, end to end. `None` if the move might fail there, raise a heap, take nothing, or be
    /// barred at a position that is large enough for it.
    pub fn amounts(
        &self,
        parameters: &[i64],
        corner: &[i64],
        reference: &mut Reference,
        lease: &mut Lease,
    ) -> Option<Vec<i64>> {
        let args: Vec<Value> = parameters.iter().chain(corner).map(|&arg| arg.into()).collect();
        let (frame, empty, mut amounts) =
            (&mut frame_with(&args, self.frame_length), vec![0; corner.len()], Vec::new());
        let at = |position: &[i64], expr: &Expr, reference: &mut Reference, frame: &mut [Value]| {
            self.heaps.iter().zip(position).for_each(|(&slot, &heap)| frame[slot] = heap.into());
            let value = reference.evaluate(expr, frame).ok()?.small();
            self.heaps.iter().zip(corner).for_each(|(&slot, &heap)| frame[slot] = heap.into());
            value
        };
        for (place, _, high) in &self.growing {
            each(&self.clauses[..*place], reference, frame, &mut |reference, frame| {
                let is_whole = |expr: &Expr| !matches!(expr.kind, Kind::Local(slot) if frame[slot].small().is_none());
                (!high.contains(&|expr| !is_whole(expr))).then_some(())?;
                at(&empty, high, reference, frame).map(drop)
            })?;
        }
        let held = lease.bytes();
        each(&self.clauses, reference, frame, &mut |reference, frame| {
            let mut amount = Vec::new();
            for (size, &heap) in self.option.iter().zip(corner) {
                let Value::Number(left) = reference.evaluate(size, frame).ok()? else { return None };
                (left.is_integer() && left <= heap.into()).then_some(())?;
                amount.extend(left.small().filter(|&left| left >= 0).map(|left| heap - left));
            }
            if amount.len() < corner.len() {
                return Some(());
            }
            (amount != empty).then_some(())?;
            for (_, counter, high) in &self.growing {
                (frame[*counter].small()? <= at(&amount, high, reference, frame)?).then_some(())?;
            }
            amounts.extend(amount);
            // The solver sorts a copy.
            lease.cover(held + 32 * amounts.len() as u64).ok()
        })?;
        reference.assumptions().is_empty().then_some(amounts)
    }
}

type Visit<'v> = dyn FnMut(&mut Reference, &mut [Value]) -> Option<()> + 'v;

/// Calls `visit` for each way through the clauses. `None` at the first failure.
pub(super) fn each(
    clauses: &[Clause],
    reference: &mut Reference,
    frame: &mut [Value],
    visit: &mut Visit,
) -> Option<()> {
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
