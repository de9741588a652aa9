//! Comprehensions: `any`, `all`, counts, sums and the like, the mex, and the nth item.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;
use upto_lang::{Clause, Collection, Expr, Fold, Reducer, Relation};
use upto_number::Function;

use super::collections::Body;
use super::expr::Want;
use super::stride::with_prime_filter;
use super::val::Join;
use super::{Emitter, Int, TRUSTED, Val};
use crate::runtime::helpers;

impl<'a, 'b> Emitter<'a, 'b> {
    pub(super) fn variable(&mut self, start: Int) -> Variable {
        let variable = self.b.declare_var(self.word);
        self.set(variable, start);
        variable
    }

    pub(super) fn set(&mut self, variable: Variable, int: Int) {
        let value = self.value(int);
        self.b.def_var(variable, value);
    }

    pub(super) fn get(&mut self, variable: Variable) -> Int {
        let value = self.b.use_var(variable);
        self.unknown(value)
    }

    pub(super) fn fold(&mut self, fold: &Fold) -> Option<Val> {
        let opens_lists = |collection: &Collection| {
            matches!(collection, Collection::Listing(..) | Collection::Options(..) | Collection::Family(..))
        };
        // An enclosing comprehension takes nothing from this one unless it picks a value.
        let outer = self.top_of_kept_lists;
        self.top_of_kept_lists.take_if(|_| !matches!(fold.reducer, Reducer::Nth(_)));
        let val = if fold.clauses.iter().flat_map(Clause::collections).any(opens_lists) {
            self.with_scratch(|this| this.reduce(fold))
        } else {
            self.reduce(fold)
        };
        self.top_of_kept_lists = outer;
        val
    }

    fn reduce(&mut self, fold: &Fold) -> Option<Val> {
        let (Fold { reducer, body, .. }, filtered) = (fold, with_prime_filter(fold));
        let clauses = filtered.as_ref().unwrap_or(&fold.clauses);
        let each_value = |this: &mut Self, take: Body<'_, 'a, 'b, Val>| {
            this.each_way(clauses, &mut |this, ()| this.eval(body, Want::Whole).and_then(|val| take(this, val)))
        };
        let item = || self.plan.program.type_of(body, self.frame_types);
        match reducer {
            Reducer::Last => self.last_of(&item(), each_value),
            Reducer::Collect | Reducer::Unique => {
                self.collect(&item(), *reducer == Reducer::Unique, each_value).map(Val::List)
            }
            Reducer::Any | Reducer::All => self.search(*reducer == Reducer::Any, |this, found| {
                this.each_way(clauses, &mut |this, ()| {
                    let next = this.block();
                    let (yes, no) = if *reducer == Reducer::Any { (found, next) } else { (next, found) };
                    this.branch(body, yes, no);
                    this.enter(next);
                    Some(())
                })
            }),
            Reducer::Count => {
                let total = self.variable(Int::constant(0));
                // Counting to 2^62 would take decades, so the addition needs no check for overflow.
                let so_far = |this: &mut Self| this.get(total).within(0, 1 << 62);
                self.each_way(clauses, &mut |this, ()| {
                    let truth = this.eval(body, Want::Any)?.truth();
                    let (old, step) = (so_far(this), this.zero_or_one(truth));
                    let new = this.add(old, step);
                    this.set(total, new);
                    Some(())
                })?;
                Some(so_far(self).into())
            }
            Reducer::Combine(function @ (Function::Add | Function::Multiply | Function::Min | Function::Max))
                if self.seems_inexact(body) =>
            {
                self.combine_reals(*function, clauses, body)
            }
            Reducer::Combine(function) => self.combine(*function, clauses, body),
            Reducer::Mex => {
                let mex = self.mex(|this, mark| {
                    this.each_way(clauses, &mut |this, ()| {
                        let value = this.eval_int(body)?;
                        mark(this, value)
                    })
                });
                mex.map(Val::from)
            }
            Reducer::Nth(index) => {
                let index = self.eval_int(index)?;
                let index = self.require(index, 1, i128::MAX);
                let left = self.variable(index);
                let mut join = Join::default();
                let exhausted = self.each_way(clauses, &mut |this, ()| {
                    let val = this.eval(body, Want::Any)?;
                    let old = this.get(left).within(1, index.high);
                    let (last, new) = (
                        this.compare_ints(Relation::Equal, old, Int::constant(1)),
                        this.subtract(old, Int::constant(1)),
                    );
                    this.set(left, new);
                    this.when(last, false, |this| {
                        this.arrive(&mut join, val);
                        None
                    });
                    Some(())
                });
                if exhausted.is_some() {
                    self.bail::<()>();
                }
                self.merge(join)
            }
        }
    }

    /// The truth value `if_found` if `code` jumps to the block that it is given, and the opposite if it runs to its
    /// end.
    pub(super) fn search(&mut self, if_found: bool, code: impl FnOnce(&mut Self, Block) -> Option<()>) -> Option<Val> {
        let (mut join, found) = (Join::default(), self.block());
        if code(self, found).is_some() {
            let truth = self.truth(!if_found);
            self.arrive(&mut join, Val::Truth(truth));
        }
        self.enter(found);
        let truth = self.truth(if_found);
        self.arrive(&mut join, Val::Truth(truth));
        self.merge(join)
    }

    fn combine(&mut self, function: Function, clauses: &[Clause], body: &Expr) -> Option<Val> {
        // In `min` and `max` an extreme word stands for "nothing yet". A true result equal to it bails, which is safe.
        let identity = Reducer::identity(function).map(i128::from);
        let start = Int::constant(identity.unwrap_or(if function == Function::Min {
            self.limits().1
        } else {
            self.limits().0
        }));
        let total = self.variable(start);
        self.each_way(clauses, &mut |this, ()| {
            let (term, old) = (this.eval_int(body)?, this.get(total));
            let new = this.apply_to(function, &[old.into(), term.into()])?;
            let new = this.int(&new)?;
            this.set(total, new);
            Some(())
        })?;
        let total = self.get(total);
        if identity.is_none() {
            let nothing = self.compare_ints(Relation::Equal, total, start);
            self.bail_if(nothing);
        }
        Some(total.into())
    }

    /// The mex of the values that `produce` marks. Values outside the array of marks are left out. That matters only
    /// if the whole array is marked, and then the work is tried again with a longer one.
    pub(super) fn mex(&mut self, produce: impl FnOnce(&mut Self, Body<'_, 'a, 'b, Int>) -> Option<()>) -> Option<Int> {
        self.with_scratch(|this| {
            let opened = this.ask_helper(helpers::open_marks, 0, &[], 4);
            let [marks, length, stamp] = [0, 1, 2].map(|at| this.truncate(opened[at]));
            let stamp = this.b.ins().ireduce(I32, stamp);
            produce(this, &mut |this, value| {
                let (value, four) = (this.require_long(value), this.long(4));
                let inside = this.b.ins().icmp(IntCC::UnsignedLessThan, value, length);
                // Values outside the array all go to one spare mark at its end, which saves a branch.
                let index = this.b.ins().select(inside, value, length);
                let offset = this.b.ins().imul(index, four);
                let address = this.b.ins().iadd(marks, offset);
                this.b.ins().store(TRUSTED, stamp, address, 0);
                Some(())
            })?;
            Some(this.ask_helper(helpers::least_unmarked, 0, &[opened[3]], 1)[0].within(0, u32::MAX.into()))
        })
    }
}
