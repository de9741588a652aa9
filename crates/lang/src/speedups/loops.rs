//! Recursions that make one call of themselves at most, run without the memo, which would only fill with values that are never
//! asked for again.
//!
//! One that fails, goes round in a circle or goes very far is handed back to the memo, which meets errors in their order.

use upto_number::quick::Digits;
use upto_number::{Function, Number};

use super::Speedups;
use crate::reference::calls::MAX_DEPTH;
use crate::reference::{Fault, Interpreter, Step, Unwind, frame_with};
use crate::{Callee, DefId, Definition, Expr, Kind, Relation, TupleShaped, Value};

const MOST_TURNS: u32 = 1 << 22;

#[derive(Clone, Copy)]
pub(super) enum Loop {
    /// Each call of itself gives its result as it is.
    Tail,
    /// It goes on computing with the result. The calls are listed on the way down, and evaluated on the way up.
    Linear,
    /// `f(n, r) = if n == 0 then r else f(n // base, weight*r + n % base)`, with `n` in this place.
    Digits { place: usize, base: i64, weight: i64 },
}

/// The calls of a linear recursion that wait for the next.
#[derive(Default)]
struct Waiting<'e> {
    results: Vec<&'e Expr>,
    /// The variables of each, end to end.
    frames: Vec<Value>,
    bytes: u64,
}

impl Loop {
    pub(super) fn of(definition: &Definition, id: DefId) -> Self {
        (0..2).find_map(|place| Self::over_digits(definition, id, place)).unwrap_or(Self::Tail)
    }

    /// For a recursion that keeps a table in compiled code. Its calls must climb towards an argument that stays, as in
    /// `f(n, k) = k/f(n, k + 1)`: it is then entered at the far end, and two entries seldom share a call.
    pub(super) fn linear(definition: &Definition, id: DefId) -> Option<Self> {
        let callee = Callee::Definition(id);
        let recurs = |expr: &Expr| matches!(expr.kind, Kind::Call(own, _) if own == callee);
        let (mut expr, mut calls) = (&definition.body, 0);
        definition.body.walk(&mut |expr| calls += usize::from(recurs(expr)));
        while let Kind::If(_) | Kind::Let(..) = expr.kind {
            expr = expr.children().into_iter().skip(1).find(|part| part.contains(&recurs))?;
        }
        let args = call_within(expr, callee).filter(|_| calls == 1)?;
        let next = |slot| Expr::apply(Function::Add, [Expr::local(slot), Expr::constant(1)]);
        let has = |form: &dyn Fn(usize) -> Expr| args.iter().enumerate().any(|(slot, arg)| *arg == form(slot));
        (has(&next) && has(&Expr::local)).then_some(Self::Linear)
    }

    fn over_digits(definition: &Definition, id: DefId, place: usize) -> Option<Self> {
        let (Kind::If(parts), 2) = (&definition.body.kind, definition.arity) else { return None };
        let [n, total] = [place, 1 - place].map(Expr::local);
        let is_last = Expr::compare(Relation::Equal, n.clone(), Expr::constant(0));
        let Kind::Call(callee, next) = &parts[2].kind else { return None };
        (*callee == Callee::Definition(id) && parts[0] == is_last && parts[1] == total).then_some(())?;
        let base = next[place].children().get(1)?.as_small()?;
        let [rest, digit] = [Function::FloorDivide, Function::Remainder]
            .map(|function| Expr::apply(function, [n.clone(), Expr::constant(base)]));
        let beside = |expr: &Expr, function, operand: &Expr| match &expr.kind {
            Kind::Apply(own, sides) if *own == function => {
                sides.iter().position(|side| side == operand).map(|side| sides[1 - side].clone())
            }
            _ => None,
        };
        let scaled = beside(&next[1 - place], Function::Add, &digit).filter(|_| next[place] == rest)?;
        let weight = if scaled == total { 1 } else { beside(&scaled, Function::Multiply, &total)?.as_small()? };
        Some(Self::Digits { place, base, weight })
    }
}

impl Interpreter<'_, Speedups<'_>> {
    #[inline(never)]
    pub(super) fn run_loop(&mut self, callee: Callee, args: &[Value]) -> Step<Option<Value>> {
        let kind = self.aid.loops.get(&callee).filter(|_| self.depth <= MAX_DEPTH / 2 && !self.tracing_cycle);
        let (Some(&kind), Callee::Definition(id)) = (kind, callee) else { return Ok(None) };
        if let Loop::Digits { place, base, weight } = kind
            && args.iter().all(Value::is_integer)
            && let Some(digits) = Digits::new(args[place].number(), &Number::from(base))
            && let Some(total) = digits.weighed_from_the_lowest(args[1 - place].number(), weight, &self.meter)?
        {
            return Ok(Some(total.into()));
        }
        let definition = &self.program().definitions[id.0];
        let (frame, mut earlier, mut next) = (&mut frame_with(args, definition.frame.len()), args.to_vec(), Vec::new());
        let (mut waiting, mut lease) = (Waiting::default(), None);
        for turns in 1..MOST_TURNS {
            let (last, goes_on) = match self.next_call(callee, &definition.body, frame, &mut next) {
                Ok((_, true)) if next == earlier => break,
                Err(unwind) if is_undefined(&unwind) => break,
                step => step?,
            };
            if !goes_on {
                match self.eval(last, frame).and_then(|value| self.ascend(callee, waiting, value)) {
                    Err(unwind) if is_undefined(&unwind) => break,
                    Ok(value) if matches!(kind, Loop::Linear) => {
                        return self.keep(callee, args.into(), value).map(Some);
                    }
                    result => return result.map(Some),
                }
            }
            self.meter.spend(6)?;
            if matches!(kind, Loop::Linear) {
                waiting.bytes += frame.iter().map(|value| 64 + value.heap_bytes()).sum::<u64>();
                lease.get_or_insert_with(|| self.meter.memory().empty_lease()).cover(waiting.bytes)?;
                waiting.results.push(last);
                waiting.frames.extend_from_slice(frame);
            }
            if turns.is_power_of_two() {
                earlier.clone_from(&next);
            }
            frame.iter_mut().zip(next.drain(..)).for_each(|(slot, value)| *slot = value);
        }
        self.aid.loops.remove(&callee);
        Ok(None)
    }

    /// The expression that gives the body's result, and whether that calls it again. If so, the arguments go in `next`.
    fn next_call<'e>(
        &mut self,
        callee: Callee,
        mut expr: &'e Expr,
        frame: &mut [Value],
        next: &mut Vec<Value>,
    ) -> Step<(&'e Expr, bool)> {
        loop {
            expr = match &expr.kind {
                Kind::If(parts) => &parts[if self.eval(&parts[0], frame)?.is_true() { 1 } else { 2 }],
                Kind::Let(pattern, parts) => {
                    self.eval(&parts[0], frame)?.assign(pattern, frame);
                    &parts[1]
                }
                _ => {
                    let Some(args) = call_within(expr, callee) else { return Ok((expr, false)) };
                    for argument in args {
                        next.push(self.eval(argument, frame)?);
                    }
                    return Ok((expr, true));
                }
            };
        }
    }

    /// Evaluates the results from the last, each with the value of the one after it at hand.
    fn ascend(&mut self, callee: Callee, mut waiting: Waiting, last: Value) -> Step<Value> {
        let length = waiting.frames.len().checked_div(waiting.results.len()).unwrap_or(1);
        waiting.results.iter().zip(waiting.frames.chunks_mut(length)).rev().try_fold(last, |value, (result, frame)| {
            let outer = self.aid.at_hand.replace((callee, value));
            let result = self.eval(result, frame);
            self.aid.at_hand = outer;
            result
        })
    }
}

fn is_undefined(unwind: &Unwind) -> bool {
    matches!(unwind, Unwind::Fault(Fault::Undefined { .. }))
}

/// The arguments of a call that is the expression, or an operand of its operators.
fn call_within(expr: &Expr, callee: Callee) -> Option<&[Expr]> {
    match &expr.kind {
        Kind::Call(own, args) if *own == callee => Some(args),
        Kind::Apply(_, operands) => operands.iter().find_map(|operand| call_within(operand, callee)),
        _ => None,
    }
}
