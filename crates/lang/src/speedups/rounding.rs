//! Arithmetic whose result is only rounded or compared.
//!
//! Neither depends on a fraction being in lowest terms, so the gcds, which are most of the cost, are skipped.

use std::borrow::Cow;

use upto_number::Function;
use upto_number::quick::Unreduced;

use super::Speedups;
use crate::reference::{Interpreter, Step};
use crate::{Expr, Kind, Relation, Span, Value};

enum Operand {
    Reduced(Value),
    Unreduced(Box<Unreduced>),
}

impl Operand {
    fn is_integer(&self) -> bool {
        matches!(self, Self::Reduced(number) if number.is_integer())
    }

    /// `None` for a real.
    fn unreduced(&self) -> Option<Cow<'_, Unreduced>> {
        match self {
            Self::Reduced(Value::Number(number)) => Some(Cow::Owned(number.into())),
            Self::Reduced(_) => None,
            Self::Unreduced(number) => Some(Cow::Borrowed(number)),
        }
    }
}

fn as_arithmetic(expr: &Expr) -> Option<(Function, &[Expr])> {
    use Function as F;
    match &expr.kind {
        Kind::Apply(function @ (F::Add | F::Subtract | F::Multiply | F::Divide | F::Negate | F::Abs), args) => {
            Some((*function, args))
        }
        _ => None,
    }
}

/// A variable plus or minus a constant, if all are machine words: the commonest argument and the commonest test.
pub(super) fn small_sum(expr: &Expr, frame: &[Value]) -> Option<i64> {
    let leaf = |expr: &Expr| if let Kind::Local(slot) = expr.kind { frame[slot].small() } else { expr.as_small() };
    match as_arithmetic(expr) {
        Some((Function::Add, [a, b])) => leaf(a)?.checked_add(leaf(b)?),
        Some((Function::Subtract, [a, b])) => leaf(a)?.checked_sub(leaf(b)?),
        _ => leaf(expr),
    }
}

impl Interpreter<'_, Speedups<'_>> {
    /// `floor`, `ceil` or `//`.
    pub(super) fn round(&mut self, function: Function, args: &[Expr], frame: &mut [Value], span: Span) -> Step<Value> {
        let first = self.operand(&args[0], frame)?;
        let number = match args.get(1) {
            Some(divisor) => {
                let divisor = self.operand(divisor, frame)?;
                let whole = first.is_integer() && divisor.is_integer();
                match if whole { None } else { self.combined(Function::Divide, &first, &divisor)? } {
                    Some(quotient) => quotient,
                    None => return self.apply_reduced(function, [first, divisor], span),
                }
            }
            None => match first {
                Operand::Unreduced(number) => *number,
                reduced => return self.apply_reduced(function, [reduced], span),
            },
        };
        Ok(match function {
            Function::Ceil => number.negated().floor(&self.meter)?.negated(),
            _ => number.floor(&self.meter)?,
        }
        .into())
    }

    pub(super) fn compare_unreduced(
        &mut self,
        relation: Relation,
        sides: &[Expr; 2],
        frame: &mut [Value],
        span: Span,
    ) -> Step<Option<Value>> {
        let is_equation = matches!(relation, Relation::Equal | Relation::Unequal);
        if sides.iter().all(|side| as_arithmetic(side).is_none()) {
            if !is_equation {
                return Ok(None);
            }
            // Reduced fractions are equal only if their parts are, which is cheaper to test than their order.
            let (left, right) = (self.eval(&sides[0], frame)?, self.eval(&sides[1], frame)?);
            if left.has_real() || right.has_real() {
                return Ok(Some(self.compare(relation, &left, &right, span)?.into()));
            }
            return Ok(Some(((left == right) == (relation == Relation::Equal)).into()));
        }
        let (left, right) = (self.operand(&sides[0], frame)?, self.operand(&sides[1], frame)?);
        if !matches!((&left, &right), (Operand::Reduced(_), Operand::Reduced(_)))
            && let Some(difference) = self.combined(Function::Subtract, &left, &right)?
        {
            return Ok(Some(relation.admits(difference.sign()).into()));
        }
        let (left, right) = (self.reduced(left)?, self.reduced(right)?);
        Ok(Some(self.compare(relation, &left, &right, span)?.into()))
    }

    fn operand(&mut self, expr: &Expr, frame: &mut [Value]) -> Step<Operand> {
        if let Some(value) = small_sum(expr, frame) {
            return Ok(Operand::Reduced(value.into()));
        }
        let Some((function, args)) = as_arithmetic(expr) else {
            return self.eval(expr, frame).map(Operand::Reduced);
        };
        self.meter.spend(2)?;
        self.depth += 1;
        let operands = self
            .operand(&args[0], frame)
            .and_then(|first| Ok((first, args.get(1).map(|second| self.operand(second, frame)).transpose()?)));
        self.depth -= 1;
        self.operate(function, operands?, expr.span)
    }

    #[inline(never)]
    fn operate(&mut self, function: Function, operands: (Operand, Option<Operand>), span: Span) -> Step<Operand> {
        Ok(match operands {
            (Operand::Unreduced(number), None) if function == Function::Abs && number.sign().is_ge() => {
                Operand::Unreduced(number)
            }
            (Operand::Unreduced(number), None) => Operand::Unreduced(number.negated().into()),
            (reduced, None) => Operand::Reduced(self.apply_reduced(function, [reduced], span)?),
            (left, Some(right)) => {
                let stays_whole = function != Function::Divide && left.is_integer() && right.is_integer();
                match if stays_whole { None } else { self.combined(function, &left, &right)? } {
                    Some(number) => Operand::Unreduced(number.into()),
                    None => Operand::Reduced(self.apply_reduced(function, [left, right], span)?),
                }
            }
        })
    }

    #[inline(never)]
    fn combined(&self, function: Function, left: &Operand, right: &Operand) -> Step<Option<Unreduced>> {
        let Some((left, right)) = left.unreduced().and_then(|left| Some((left, right.unreduced()?))) else {
            return Ok(None);
        };
        Ok(left.combine(function, &right, &self.meter)?)
    }

    fn reduced(&self, operand: Operand) -> Step<Value> {
        Ok(match operand {
            Operand::Reduced(number) => number,
            Operand::Unreduced(number) => number.reduced(&self.meter)?.into(),
        })
    }

    fn apply_reduced<const N: usize>(&mut self, function: Function, operands: [Operand; N], span: Span) -> Step<Value> {
        let mut values = [const { Value::Truth(false) }; N];
        for (value, operand) in values.iter_mut().zip(operands) {
            *value = self.reduced(operand)?;
        }
        self.apply_to_values(function, values, span)
    }
}
