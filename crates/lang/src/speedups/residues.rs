//! `x % m`, where `x` is a sum or product with powers in it, without computing the powers in full.
//!
//! Reduction modulo `m` respects sums and products of integers, so each long power may be replaced by its residue.

use upto_number::{Function, Number};

use super::Speedups;
use crate::reference::{Interpreter, Step};
use crate::{Expr, Kind, Span, Value};

/// An integer expression whose operands are evaluated, and whose operations are put off until the modulus is known.
enum Deferred {
    Integer(Number),
    Apply(Function, Vec<Deferred>, Span),
}

impl Expr {
    /// Whether it is a power that may be long, or is made from one by `+`, `-`, `*` and `^` alone.
    pub fn is_built_on_a_power(&self) -> bool {
        use Function as F;
        match &self.kind {
            Kind::Apply(F::Power, args) => match (args[0].as_small(), args[1].as_small()) {
                (Some(-1..=1), _) | (_, Some(..0)) => false,
                (_, Some(0..=3)) => args[0].is_built_on_a_power(),
                _ => true,
            },
            Kind::Apply(F::Add | F::Subtract | F::Multiply | F::Negate, args) => {
                args.iter().any(Self::is_built_on_a_power)
            }
            _ => false,
        }
    }
}

impl Interpreter<'_, Speedups<'_>> {
    /// `None` unless every part is an integer, no exponent is negative and the modulus is positive.
    pub(super) fn residue(&mut self, args: &[Expr], frame: &mut [Value]) -> Step<Option<Value>> {
        let Some(deferred) = self.defer(&args[0], frame)? else { return Ok(None) };
        let Some(modulus) = self.integer(&args[1], frame)?.filter(|modulus| modulus.signum() > 0) else {
            return Ok(None);
        };
        let congruent = self.congruent(deferred, &modulus)?;
        self.apply(Function::Remainder, &[congruent, modulus], args[0].span).map(Some)
    }

    fn integer(&mut self, expr: &Expr, frame: &mut [Value]) -> Step<Option<Number>> {
        Ok(Some(self.eval(expr, frame)?).filter(Value::is_integer).map(|value| value.number().clone()))
    }

    fn defer(&mut self, expr: &Expr, frame: &mut [Value]) -> Step<Option<Deferred>> {
        let (Kind::Apply(function, args), true) = (&expr.kind, expr.is_built_on_a_power()) else {
            return Ok(self.integer(expr, frame)?.map(Deferred::Integer));
        };
        self.depth += 1;
        let parts = args.iter().enumerate().map(|(place, arg)| match (function, place) {
            (Function::Power, 1) => {
                Ok(self.integer(arg, frame)?.filter(|count| count.signum() >= 0).map(Deferred::Integer))
            }
            _ => self.defer(arg, frame),
        });
        let parts: Step<Option<Vec<_>>> = parts.collect();
        self.depth -= 1;
        Ok(parts?.map(|parts| Deferred::Apply(*function, parts, expr.span)))
    }

    /// A number that is congruent to the deferred one, with each long power reduced.
    fn congruent(&mut self, deferred: Deferred, modulus: &Number) -> Step<Number> {
        let (function, parts, span) = match deferred {
            Deferred::Integer(number) => return Ok(number),
            Deferred::Apply(function, parts, span) => (function, parts, span),
        };
        let mut numbers = parts.into_iter().map(|part| self.congruent(part, modulus)).collect::<Step<Vec<_>>>()?;
        if function == Function::Power {
            let bits = numbers[1].small().map_or(u64::MAX, |count| numbers[0].bits().saturating_mul(count as u64));
            // A power about as long as the modulus is quicker to compute whole.
            if bits > (4 * modulus.bits()).min(upto_number::MAX_BITS / 2) {
                numbers.push(modulus.clone());
                return self.apply_exactly(Function::PowMod, &numbers, span);
            }
        }
        self.apply_exactly(function, &numbers, span)
    }
}
