//! Computes `x % m`, where `x` is a sum or product with powers in it, without computing the powers in full.
//!
//! Reduction modulo `m` is a ring homomorphism, so each part is reduced first, and a power by repeated squaring.

use upto_lang::{Expr, Kind};
use upto_number::Function;

use super::{Emitter, Int};

/// An integer expression whose operands are evaluated, and whose arithmetic waits until the modulus is known.
enum Deferred {
    Integer(Int),
    Power(Box<Deferred>, Int),
    Ring(Function, Vec<Deferred>),
}

impl Emitter<'_, '_> {
    /// Bails unless every part is an integer, no exponent is negative and the modulus is positive.
    pub(super) fn residue(&mut self, dividend: &Expr, modulus: &Expr) -> Option<Int> {
        let (deferred, modulus) = (self.defer(dividend)?, self.eval_int(modulus)?);
        let modulus = self.require(modulus, 1, i128::MAX);
        Some(self.modulo(&deferred, modulus))
    }

    fn defer(&mut self, expr: &Expr) -> Option<Deferred> {
        Some(match (&expr.kind, expr.is_built_on_a_power()) {
            (Kind::Apply(Function::Power, args), true) => {
                let (base, exponent) = (self.defer(&args[0])?, self.eval_int(&args[1])?);
                Deferred::Power(base.into(), self.require(exponent, 0, i128::MAX))
            }
            (Kind::Apply(function, args), true) => {
                Deferred::Ring(*function, args.iter().map(|arg| self.defer(arg)).collect::<Option<_>>()?)
            }
            _ => Deferred::Integer(self.eval_int(expr)?),
        })
    }

    fn modulo(&mut self, deferred: &Deferred, modulus: Int) -> Int {
        let congruent = match deferred {
            Deferred::Integer(int) => *int,
            Deferred::Power(base, exponent) => {
                let base = if let Deferred::Integer(int) = **base { int } else { self.modulo(base, modulus) };
                return self
                    .builtin_in_rust(Function::PowMod, &[base, *exponent, modulus])
                    .within(0, modulus.magnitude());
            }
            Deferred::Ring(function, parts) => {
                let parts: Vec<Int> = parts.iter().map(|part| self.modulo(part, modulus)).collect();
                match function {
                    Function::Add => self.add(parts[0], parts[1]),
                    Function::Subtract => self.subtract(parts[0], parts[1]),
                    Function::Multiply => self.multiply(parts[0], parts[1]),
                    _ => self.negate(parts[0]),
                }
            }
        };
        self.divide_by_positive(congruent, modulus).1
    }
}
