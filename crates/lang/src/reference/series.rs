//! `coefficient`: from an expression to the power series that it stands for.

use std::ops::ControlFlow::Continue;

use rustc_hash::FxHashMap;
use upto_number::Function;
use upto_number::real::RealFunction;
use upto_number::series::Series;

use super::{Aid, Interpreter, Step, located, undefined};
use crate::{Expr, Fold, Kind, Pattern, Reducer, Slot, Span, TupleShaped, Value};

/// The value of a part of the expression.
enum Part {
    /// It does not depend on the variable.
    Plain(Value),
    Series(Series),
}

/// The variables that stand for a series. Loading has checked that they occur only where this module looks.
type Named = FxHashMap<Slot, Series>;

impl<A: Aid> Interpreter<'_, A> {
    #[inline(never)]
    pub(super) fn coefficient(&mut self, variable: &Pattern, parts: &[Expr; 2], frame: &mut [Value]) -> Step<Value> {
        if self.open_series == 0 {
            self.expansions.tidy();
        }
        self.open_series += 1;
        let value = self.open_coefficient(variable, parts, frame);
        self.open_series -= 1;
        value
    }

    fn open_coefficient(
        &mut self,
        variable: &Pattern,
        [series, index]: &[Expr; 2],
        frame: &mut [Value],
    ) -> Step<Value> {
        let x = located(series.span, self.expansions.variable())?;
        let part = self.part(series, frame, &mut variable.slots().into_iter().map(|slot| (slot, x)).collect())?;
        let (whole, place) = (self.as_series(part, series.span)?, self.eval(index, frame)?);
        if !place.is_integer() {
            return undefined(
                index.span,
                format!("`coefficient` needs an integer index and was given {}", place.abridged()),
            );
        }
        located(series.span, self.expansions.coefficient(whole, place.number())).map(Value::from)
    }

    fn as_series(&mut self, part: Part, span: Span) -> Step<Series> {
        match part {
            Part::Series(series) => Ok(series),
            Part::Plain(Value::Number(number)) => located(span, self.expansions.constant(&number)),
            Part::Plain(real) => {
                undefined(span, format!("a series has rational coefficients, and here one is {}", real.abridged()))
            }
        }
    }

    fn part(&mut self, expr: &Expr, frame: &mut [Value], named: &mut Named) -> Step<Part> {
        self.meter.spend(2)?;
        self.depth += 1;
        let part = self.nested_part(expr, frame, named);
        self.depth -= 1;
        part
    }

    fn nested_part(&mut self, expr: &Expr, frame: &mut [Value], named: &mut Named) -> Step<Part> {
        use Function as F;
        let span = expr.span;
        let series = match &expr.kind {
            Kind::Local(slot) if let Some(&series) = named.get(slot) => Ok(series),
            Kind::Apply(function @ (F::Add | F::Subtract | F::Multiply | F::Divide | F::Power), args) => {
                let operands = [self.part(&args[0], frame, named)?, self.part(&args[1], frame, named)?];
                return self.combine(*function, operands, span);
            }
            Kind::Apply(function @ (F::Negate | F::Sqrt), args) => match self.part(&args[0], frame, named)? {
                Part::Plain(value) => return self.apply_to_values(*function, [value], span).map(Part::Plain),
                Part::Series(series) if *function == F::Negate => self.expansions.negation(series),
                Part::Series(series) => self.expansions.sqrt(series),
            },
            Kind::Real(function, args) if args.len() == 1 => match self.part(&args[0], frame, named)? {
                Part::Plain(value) => return self.apply_real_function(*function, &[value], span).map(Part::Plain),
                Part::Series(series) if *function == RealFunction::Exp => self.expansions.exp(series),
                Part::Series(series) => self.expansions.log(series),
            },
            Kind::If(parts) => {
                let branch = if self.eval(&parts[0], frame)?.is_true() { &parts[1] } else { &parts[2] };
                return self.part(branch, frame, named);
            }
            Kind::Let(pattern, parts) => {
                named.retain(|slot, _| *pattern != Pattern::Bind(*slot));
                match self.part(&parts[0], frame, named)? {
                    Part::Plain(value) => value.assign(pattern, frame),
                    Part::Series(series) => named.extend(pattern.slots().into_iter().map(|slot| (slot, series))),
                }
                return self.part(&parts[1], frame, named);
            }
            Kind::Fold(fold) if let Reducer::Combine(function @ (F::Add | F::Multiply)) = fold.reducer => {
                return self.fold_parts(function, fold, frame, named, span);
            }
            _ => return self.eval(expr, frame).map(Part::Plain),
        };
        located(span, series).map(Part::Series)
    }

    fn fold_parts(
        &mut self,
        function: Function,
        fold: &Fold,
        frame: &mut [Value],
        named: &mut Named,
        span: Span,
    ) -> Step<Part> {
        let identity = || Part::Plain(Reducer::identity(function).unwrap_or_default().into());
        let mut total = identity();
        let _ = self.each(&fold.clauses, frame, &mut |this, frame| {
            let operands = [std::mem::replace(&mut total, identity()), this.part(&fold.body, frame, named)?];
            total = this.combine(function, operands, span)?;
            Ok(Continue(()))
        })?;
        Ok(total)
    }

    fn combine(&mut self, function: Function, operands: [Part; 2], span: Span) -> Step<Part> {
        let series = match operands {
            [Part::Plain(a), Part::Plain(b)] => return self.apply_to_values(function, [a, b], span).map(Part::Plain),
            [Part::Series(base), Part::Plain(exponent)] if function == Function::Power => match exponent {
                Value::Number(exponent) => self.expansions.power(base, &exponent),
                real => {
                    return undefined(
                        span,
                        format!("a series needs a rational exponent and was given {}", real.abridged()),
                    );
                }
            },
            [a, b] => {
                let (a, b, expansions) = (self.as_series(a, span)?, self.as_series(b, span)?, &mut self.expansions);
                match function {
                    Function::Add => expansions.sum(a, b),
                    Function::Subtract => expansions.negation(b).and_then(|negated| expansions.sum(a, negated)),
                    Function::Multiply => expansions.product(a, b),
                    Function::Divide => expansions.quotient(a, b),
                    _ => unreachable!("loading refuses a series as an exponent"),
                }
            }
        };
        located(span, series).map(Part::Series)
    }
}
