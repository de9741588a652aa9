//! Real numbers as balls of two floats. A question that the ball does not settle with room to spare bails.
//!
//! A ball may also stand for an exact number. So the choice between the two affects only which points bail.

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use upto_lang::{Clause, Expr, Kind, Reducer, Relation};
use upto_number::Function;
use upto_number::real::{self, Operation, RealFunction, Scalar};

use super::expr::Want;
use super::num::Num;
use super::{Emitter, Int, Val};

pub(super) type Ball = real::Ball<Value>;

/// Whether fractions and one square root cannot hold the result, or are unlikely to.
pub(super) fn needs_reals(function: Function, operands: &[Val], want: Want) -> bool {
    match (function, operands) {
        _ if operands.iter().any(|operand| matches!(operand, Val::Real(_))) => true,
        (Function::Sqrt, [Val::Num(x)]) => !x.is_rational(),
        (Function::Power, [Val::Num(base), Val::Num(exponent)]) => {
            match (exponent.whole.known(), exponent.over.known()) {
                _ if !exponent.is_rational() => true,
                (Some(_), Some(over)) => over != 1,
                (Some(1), None) if want != Want::Whole => true,
                (_, over) => {
                    want == Want::Approximate && base.whole.high > 0 && (over != Some(1) || base.as_int().is_none())
                }
            }
        }
        (_, [Val::Num(x), Val::Num(y)]) => !x.has_the_root_of(*y),
        _ => false,
    }
}

impl Emitter<'_, '_> {
    pub(super) fn constant_ball(&mut self, ball: real::Ball) -> Ball {
        ball.map(|float| self.b.ins().f64const(float))
    }

    fn ball_of_int(&mut self, int: Int) -> Ball {
        let middle = self.nearest_float(int);
        self.trace([Ball { middle, radius: middle }], |[ball]| real::Ball::rounded(ball.middle).map(|float| float.0))
    }

    pub(super) fn ball_of_num(&mut self, num: Num) -> Ball {
        let mut ball = self.ball_of_int(num.whole);
        if !num.is_rational() {
            let radicand = self.ball_of_int(num.radicand);
            let mut root = self.operate(Operation::Sqrt, radicand, radicand);
            if num.factor.known() != Some(1) {
                let factor = self.ball_of_int(num.factor);
                root = self.operate(Operation::Multiply, root, factor);
            }
            ball = if num.whole.known() == Some(0) { root } else { self.operate(Operation::Add, ball, root) };
        }
        if num.over.known() != Some(1) {
            let over = self.ball_of_int(num.over);
            ball = self.operate(Operation::Divide, ball, over);
        }
        ball
    }

    pub(super) fn ball(&mut self, val: &Val) -> Option<Ball> {
        match val {
            Val::Real(ball) => Some(*ball),
            Val::Num(num) => Some(self.ball_of_num(*num)),
            Val::Huge(number) if let Some(ball) = Scalar::Exact(number.clone()).ball() => {
                Some(self.constant_ball(ball))
            }
            _ => self.bail(),
        }
    }

    fn operate(&mut self, operation: Operation, x: Ball, y: Ball) -> Ball {
        let (ball, margin) = self.trace([x, y], |[x, y]| {
            let (ball, margin) = x.apply(operation, y);
            (ball.map(|float| float.0), margin.map(|float| float.0))
        });
        if let Some(margin) = margin {
            let zero = self.b.ins().f64const(0.0);
            self.require_below(zero, margin);
        }
        ball
    }

    fn negated(&mut self, x: Ball) -> Ball {
        self.operate(Operation::Negate, x, x)
    }

    fn ends(&mut self, x: Ball) -> (Value, Value) {
        self.trace([x], |[x]| (x.low().0, x.high().0))
    }

    pub(super) fn compare_reals(&mut self, relation: Relation, x: &Val, y: &Val) -> Option<Value> {
        let (x, y) = (self.ball(x)?, self.ball(y)?);
        let (x, y) = (self.ends(x), self.ends(y));
        let (less, greater) = (self.is_below(x.1, y.0), self.is_below(y.1, x.0));
        let differ = self.b.ins().bor(less, greater);
        let overlap = self.not(differ);
        self.bail_if(overlap);
        Some(match relation {
            Relation::Equal | Relation::Unequal => self.truth(relation == Relation::Unequal),
            Relation::Less | Relation::AtMost => less,
            Relation::Greater | Relation::AtLeast => greater,
        })
    }

    fn floor_of_ball(&mut self, x: Ball) -> Int {
        let ((low, high), floor, one) = (self.ends(x), self.b.ins().floor(x.middle), self.b.ins().f64const(1.0));
        let next = self.b.ins().fadd(floor, one);
        self.require_below(floor, low);
        self.require_below(high, next);
        // A larger float is an integer, and has bailed.
        let long = self.b.ins().fcvt_to_sint_sat(I64, floor);
        self.widen(long).within(-(1 << 53), 1 << 53)
    }

    pub(super) fn apply_real_function(&mut self, function: RealFunction, args: &[Expr]) -> Option<Val> {
        let operation = match function {
            // The plan has their balls.
            RealFunction::Pi | RealFunction::EulerGamma => return self.bail(),
            RealFunction::Exp => Operation::Exp,
            RealFunction::Log => Operation::Log,
        };
        let mut results = Vec::new();
        for val in self.eval_all(args, Want::Approximate)? {
            let x = self.ball(&val)?;
            results.push(self.operate(operation, x, x));
        }
        results.into_iter().reduce(|x, base| self.operate(Operation::Divide, x, base)).map(Val::Real)
    }

    pub(super) fn apply_to_reals(&mut self, function: Function, operands: &[Val]) -> Option<Val> {
        use Function as F;
        let (x, last) = (self.ball(&operands[0])?, &operands[operands.len() - 1]);
        let y = if operands.len() == 1 { x } else { self.ball(last)? };
        Some(Val::Real(match function {
            F::Add => self.operate(Operation::Add, x, y),
            F::Multiply => self.operate(Operation::Multiply, x, y),
            F::Divide => self.operate(Operation::Divide, x, y),
            F::Max => self.operate(Operation::Max, x, y),
            F::Abs => self.operate(Operation::Abs, x, x),
            F::Sqrt => self.operate(Operation::Sqrt, x, x),
            F::Negate => self.negated(x),
            F::Subtract => {
                let negated = self.negated(y);
                self.operate(Operation::Add, x, negated)
            }
            F::Min => {
                let (x, y) = (self.negated(x), self.negated(y));
                let larger = self.operate(Operation::Max, x, y);
                self.negated(larger)
            }
            F::Power => self.real_power(x, y, last),
            F::Floor => return Some(self.floor_of_ball(x).into()),
            F::Ceil => {
                let floor = self.floor_of_ball(x);
                return Some(self.add(floor, Int::constant(1)).into());
            }
            F::Sign => {
                let is_positive = self.compare_reals(Relation::Greater, &operands[0], &Int::constant(0).into())?;
                return Some(self.select(is_positive, Int::constant(1), Int::constant(-1)).into());
            }
            F::FloorDivide | F::Remainder => {
                let quotient = self.operate(Operation::Divide, x, y);
                let whole = Val::from(self.floor_of_ball(quotient));
                if function == F::FloorDivide {
                    return Some(whole);
                }
                let taken = self.apply_to_reals(F::Multiply, &[whole, Val::Real(y)])?;
                return self.apply_to_reals(F::Subtract, &[Val::Real(x), taken]);
            }
            _ => return self.bail(),
        }))
    }

    /// Small constant powers, and halves of them, need no logarithm. The former allow a negative base.
    fn real_power(&mut self, mut base: Ball, exponent: Ball, written: &Val) -> Ball {
        let constant = if let Val::Num(num) = written {
            num.whole.known().zip(num.over.known()).filter(|_| num.is_rational())
        } else {
            None
        };
        let Some((count @ -127..=127, over @ 1..=2)) = constant else {
            let logarithm = self.operate(Operation::Log, base, base);
            let product = self.operate(Operation::Multiply, logarithm, exponent);
            return self.operate(Operation::Exp, product, product);
        };
        let one = self.ball_of_int(Int::constant(1));
        if over == 2 {
            base = self.operate(Operation::Sqrt, base, base);
        }
        if count < 0 {
            base = self.operate(Operation::Divide, one, base);
        }
        (0..count.abs().checked_ilog2().unwrap_or(0)).rev().fold(if count == 0 { one } else { base }, |power, bit| {
            let square = self.operate(Operation::Multiply, power, power);
            if count.abs() >> bit & 1 == 1 { self.operate(Operation::Multiply, square, base) } else { square }
        })
    }

    pub(super) fn seems_inexact(&self, expr: &Expr) -> bool {
        self.plan.seems_inexact(expr, &|expr| match expr.kind {
            Kind::Local(slot) => matches!(self.frame.get(slot), Some(Some(Val::Real(_)))),
            _ => false,
        })
    }

    pub(super) fn real_constant(&self, expr: &Expr) -> Option<real::Ball> {
        Some(&self.plan.real_constants).filter(|constants| !constants.is_empty())?.get(expr).copied()
    }

    /// `sum`, `product`, `min` or `max`. The last two start from an infinity, and bail if that is still there.
    pub(super) fn combine_reals(&mut self, function: Function, clauses: &[Clause], body: &Expr) -> Option<Val> {
        let extreme = if function == Function::Min { f64::INFINITY } else { f64::NEG_INFINITY };
        let identity = Reducer::identity(function);
        let start =
            self.constant_ball(real::Ball { middle: identity.map_or(extreme, |whole| whole as f64), radius: 0.0 });
        let total = start.map(|float| {
            let variable = self.b.declare_var(F64);
            self.b.def_var(variable, float);
            variable
        });
        self.each_way(clauses, &mut |this, ()| {
            let (term, old) = (this.eval(body, Want::Approximate)?, total.map(|variable| this.b.use_var(variable)));
            let new = this.apply_to_reals(function, &[Val::Real(old), term])?;
            let new = this.ball(&new)?;
            this.b.def_var(total.middle, new.middle);
            this.b.def_var(total.radius, new.radius);
            Some(())
        })?;
        let total = total.map(|variable| self.b.use_var(variable));
        if identity.is_none() {
            let (size, infinity) = (self.b.ins().fabs(total.middle), self.b.ins().f64const(f64::INFINITY));
            self.require_below(size, infinity);
        }
        Some(Val::Real(total))
    }
}
