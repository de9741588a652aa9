//! Expressions: their values, and branches on their truth.

use cranelift_codegen::ir::{Block, InstBuilder};
use upto_lang::{Callee, Expr, Kind, Relation, Slot};
use upto_plan::Storage;

use super::val::Join;
use super::{Emitter, Int, Val};

/// What the user of a value will do with a number that is no integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    Any,
    /// It would bail, so each branch may bail sooner and pass an integer on.
    Whole,
}

impl Emitter<'_, '_> {
    pub(super) fn eval(&mut self, expr: &Expr, want: Want) -> Option<Val> {
        let val = match &expr.kind {
            Kind::Constant(value) => self.constant(value),
            Kind::Local(slot) => self.frame[*slot].clone().expect("a variable is bound before it is used"),
            Kind::Apply(function, args) => self.apply(*function, args)?,
            Kind::Call(callee, args) => self.call(*callee, args, want)?,
            Kind::Compare(relation, sides) => {
                let sides = self.eval_all(&sides[..], Want::Any)?;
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
            Kind::Fold(fold) => self.fold(fold)?,
            Kind::NoClause(_) => return self.bail(),
        };
        match (val, want) {
            (Val::Num(num), Want::Whole) => Some(self.whole(num).into()),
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

    fn eval_if(&mut self, [condition, then, otherwise]: &[Expr; 3], want: Want) -> Option<Val> {
        let at_hand = |expr: &Expr| matches!(expr.kind, Kind::Constant(_) | Kind::Local(_));
        if at_hand(then) && at_hand(otherwise) {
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

    /// Writes `arm` for each outcome of the condition. An arm must end its own block.
    pub(super) fn either(&mut self, condition: &Expr, mut arm: impl FnMut(&mut Self, bool)) {
        let (yes, no) = (self.b.create_block(), self.b.create_block());
        self.branch(condition, yes, no);
        for (block, holds) in [(yes, true), (no, false)] {
            self.b.switch_to_block(block);
            self.assuming(condition, holds, |this| arm(this, holds));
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
                    self.in_frame(args, definition.frame.len(), |this| this.branch(&definition.body, yes, no));
                }
            }
            _ => {
                if let Some(val) = self.eval(expr, Want::Any) {
                    self.b.ins().brif(val.truth(), yes, &[], no, &[]);
                }
            }
        }
    }

    /// Writes `code` with the bounds of variables narrowed by what the condition says of them.
    pub(super) fn assuming<T>(&mut self, condition: &Expr, holds: bool, code: impl FnOnce(&mut Self) -> T) -> T {
        let mut undo = Vec::new();
        self.assume(condition, holds, &mut undo);
        let result = code(self);
        for (slot, int) in undo.into_iter().rev() {
            self.frame[slot] = Some(int.into());
        }
        result
    }

    fn assume(&mut self, condition: &Expr, holds: bool, undo: &mut Vec<(Slot, Int)>) {
        match &condition.kind {
            Kind::If(parts) => {
                // If one branch is the opposite constant, the other was taken.
                for (taken, other) in [(1, 2), (2, 1)] {
                    if parts[other] == Expr::constant(!holds) {
                        self.assume(&parts[0], taken == 1, undo);
                        return self.assume(&parts[taken], holds, undo);
                    }
                }
            }
            Kind::Compare(relation, sides) => {
                let (Some(left), Some(right)) = (self.peek(&sides[0]), self.peek(&sides[1])) else { return };
                let admits = |sign: i8| Relation::admits(*relation, sign.cmp(&0)) == holds;
                for (side, this, other, sign) in [(&sides[0], left, right, 1), (&sides[1], right, left, -1)] {
                    let Kind::Local(slot) = side.kind else { continue };
                    let gap = i128::from(!admits(0));
                    let low = if admits(-sign) { i128::MIN } else { other.low.saturating_add(gap) };
                    let high = if admits(sign) { i128::MAX } else { other.high.saturating_sub(gap) };
                    undo.push((slot, this));
                    self.frame[slot] = Some(this.within(low, high).into());
                }
            }
            _ => {}
        }
    }

    fn peek(&self, expr: &Expr) -> Option<Int> {
        match &expr.kind {
            Kind::Local(slot) => match &self.frame[*slot] {
                Some(Val::Num(num)) => num.as_int(),
                _ => None,
            },
            _ => expr.as_small().map(|value| Int::constant(value.into())),
        }
    }
}
