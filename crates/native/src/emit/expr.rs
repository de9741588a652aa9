//! Expressions: their values, and branches on their truth.

use cranelift_codegen::ir::{Block, InstBuilder};
use upto_lang::{Callee, Expr, Kind, Relation};
use upto_number::Function;
use upto_plan::Storage;

use super::val::Join;
use super::{Emitter, Int, Val};

/// Whether the code that uses a value can take a number that is not an integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    Any,
    /// It only rounds the value or asks which is larger, so a ball will usually do.
    Approximate,
    /// It cannot, and would bail. So each branch may bail sooner, and pass on a plain integer.
    Whole,
}

impl Emitter<'_, '_> {
    pub(super) fn eval(&mut self, expr: &Expr, want: Want) -> Option<Val> {
        match expr.kind {
            Kind::Constant(_) | Kind::Local(_) | Kind::Apply(..) => self.eval_node(expr, want),
            _ => self.dropping_lists(|this| this.eval_node(expr, want)),
        }
    }

    fn eval_node(&mut self, expr: &Expr, want: Want) -> Option<Val> {
        let val = match &expr.kind {
            _ if let Some(ball) = self.real_constant(expr) => Val::Real(self.constant_ball(ball)),
            Kind::Constant(value) => self.constant(value)?,
            Kind::Real(function, args) => self.apply_real_function(*function, args)?,
            Kind::Coefficient(..) => return self.bail(),
            Kind::List(..) if self.speculating => return self.bail(),
            Kind::List(function, args) => self.apply_to_lists(*function, args)?,
            Kind::Local(slot) => match self.frame[*slot].clone().expect("a variable is bound before it is used") {
                Val::Num(num) => Val::Num(super::num::Num { whole: self.facts.refine(num.whole), ..num }),
                val => val,
            },
            Kind::Apply(function, args) => self.apply(*function, args, want)?,
            Kind::Call(callee, args) => self.call(*callee, args, want)?,
            Kind::Compare(relation, sides) => {
                let is_equation = matches!(relation, Relation::Equal | Relation::Unequal);
                let sides = self.eval_all(&sides[..], if is_equation { Want::Any } else { Want::Approximate })?;
                Val::Truth(self.compare(*relation, &sides[0], &sides[1])?)
            }
            Kind::If(parts) => self.eval_if(parts, want)?,
            Kind::Let(pattern, parts) => {
                let val = self.eval(&parts[0], Want::Any)?;
                self.assign(pattern, val);
                self.eval(&parts[1], want)?
            }
            Kind::Tuple(parts) => Val::Tuple(self.eval_all(parts, want)?),
            Kind::In(item, collection) => {
                let item = self.eval(item, Want::Any)?;
                self.includes(collection, &item)?
            }
            Kind::Fold(_) if self.speculating => return self.bail(),
            Kind::Fold(fold) => self.fold(fold)?,
            Kind::NoClause(_) => return self.bail(),
        };
        match (val, want) {
            (Val::Num(num), Want::Whole) => Some(self.whole(num).into()),
            (Val::Real(_), Want::Whole) => self.bail(),
            (val, _) => Some(val),
        }
    }

    pub(super) fn eval_all(&mut self, exprs: &[Expr], want: Want) -> Option<Vec<Val>> {
        exprs.iter().map(|expr| self.eval(expr, want)).collect()
    }

    pub(super) fn eval_int(&mut self, expr: &Expr) -> Option<Int> {
        let val = self.eval(expr, Want::Whole)?;
        self.int(&val)
    }

    /// Whether the value takes no instruction and cannot bail, so that choosing it needs no branch.
    fn is_at_hand(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Constant(value) => !value.ty().has_list(),
            Kind::Local(_) => true,
            Kind::Apply(function @ (Function::Fib | Function::Lucas), args) => {
                let Kind::Local(slot) = args[0].kind else { return false };
                let Some(Val::Num(num)) = &self.frame[slot] else { return false };
                num.as_int().is_some_and(|index| self.facts.result(*function, index, 0).is_some())
            }
            _ => false,
        }
    }

    fn eval_if(&mut self, [condition, then, otherwise]: &[Expr; 3], want: Want) -> Option<Val> {
        if self.is_at_hand(then) && self.is_at_hand(otherwise) {
            match (self.eval(then, Want::Any)?, self.eval(otherwise, Want::Any)?) {
                (Val::Truth(a), Val::Truth(b)) => {
                    let condition = self.eval(condition, Want::Any)?.truth();
                    let negation = *then == Expr::constant(false) && *otherwise == Expr::constant(true);
                    return Some(Val::Truth(if negation {
                        self.not(condition)
                    } else {
                        self.b.ins().select(condition, a, b)
                    }));
                }
                (Val::Num(a), Val::Num(b)) if a.is_rational() && b.is_rational() => {
                    let condition = self.eval(condition, Want::Any)?.truth();
                    return self.select_num(condition, a, b).map(Val::Num);
                }
                _ => {}
            }
        }
        let mut join = Join::default();
        self.either(condition, |this, holds| {
            if let Some(val) = this.eval(if holds { then } else { otherwise }, want) {
                this.arrive(&mut join, val);
            }
        });
        self.merge(join)
    }

    /// Calls `arm` to write the code for each outcome of the condition. That code must end in a jump or leave.
    pub(super) fn either(&mut self, condition: &Expr, mut arm: impl FnMut(&mut Self, bool)) {
        let (yes, no) = (self.block(), self.block());
        self.branch(condition, yes, no);
        for (block, holds) in [(yes, true), (no, false)] {
            self.enter(block);
            arm(self, holds);
        }
    }

    /// Ends this block with a branch, and builds no truth value for `and`, `or` and `not`.
    pub(super) fn branch(&mut self, expr: &Expr, yes: Block, no: Block) {
        match &expr.kind {
            Kind::Constant(value) => self.jump(if value.is_true() { yes } else { no }),
            Kind::If(parts) => {
                self.either(&parts[0], |this, holds| this.branch(&parts[if holds { 1 } else { 2 }], yes, no))
            }
            Kind::Let(pattern, parts) => {
                if let Some(val) = self.eval(&parts[0], Want::Any) {
                    self.assign(pattern, val);
                    self.branch(&parts[1], yes, no);
                }
            }
            Kind::Call(callee @ Callee::Definition(id), args) if self.plan.storage[callee] == Storage::Inline => {
                let definition = &self.plan.program.definitions[id.0];
                if let Some(args) = self.eval_all(args, Want::Any) {
                    self.in_frame(args, &definition.frame, |this| this.branch(&definition.body, yes, no));
                }
            }
            _ => {
                if let Some(val) = self.eval(expr, Want::Any) {
                    self.fork(val.truth(), yes, no);
                }
            }
        }
    }
}
