//! The functions that Rust calls: the loop over a claim's points, the loop over given points, and single calls.

use cranelift_codegen::ir::condcodes::IntCC;
use std::mem::offset_of;

use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;
use upto_lang::TupleShaped;
use upto_lang::{Binding, Callee, Claim, Collection, Pattern, Relation, Type};

use super::collections::{Body, Rows};
use super::expr::Want;
use super::stride::{Stride, off_the_primes};
use super::{Emitter, Int, Val};
use crate::runtime::context::{Context, IN_DOMAIN, MAX_WORDS, Status, WORD_BYTES};
use crate::runtime::shared::parameter_types;

/// The state of the nested loops over a claim's variables.
#[derive(Clone, Copy)]
struct Nest {
    size: Int,
    /// 1 until the loops have been entered again where they were left.
    resuming: Variable,
}

impl<'a, 'b> Emitter<'a, 'b> {
    /// Tests the points of sizes `cursor[0]..=last_size`, in order. The counter of each loop is kept in
    /// `cursor`, so that after leaving at a point the loops can start again there.
    pub(crate) fn sweep(&mut self) -> Option<()> {
        let claim = &self.plan.claim;
        self.frame = vec![None; claim.frame.len()];
        let (least, most) = self.blueprint.sizes;
        let first = self.load_words(offset_of!(Context, cursor), 1)[0].within(least, most);
        let last = self.load_words(offset_of!(Context, last_size), 1)[0].within(least, most);
        let resuming = self.load_words(offset_of!(Context, resuming), 1)[0];
        let resuming = self.variable(resuming);
        self.exit_flag = IN_DOMAIN;
        let visit: Body<'_, 'a, 'b, Int> = &mut |this, size| {
            this.store_words(offset_of!(Context, cursor), &[size]);
            if let [Binding::Swept { slot, least }] = &claim.domain[..] {
                let least = this.eval_int(least)?;
                let inside = this.compare_ints(Relation::AtMost, least, size);
                this.when(inside, false, |this| {
                    this.declare(&Pattern::Bind(*slot), size.within(least.low, i128::MAX).into())?;
                    this.visit_point()
                });
                return Some(());
            }
            this.bind_from(0, Nest { size, resuming })
        };
        match (self.stride_of_points(), self.chains_in_step()) {
            (Stride::Every, Some((slot, chains))) if !self.blueprint.has_lists => {
                self.sweep_in_step((slot, &chains), first, last, visit)?
            }
            (stride, _) => self.count_points(first, last, stride, visit)?,
        }
        self.exit_flag = 0;
        self.leave(Status::Done)
    }

    /// The first size is always visited. So a claim with no `where` is seen to admit a point, unless it starts later.
    fn stride_of_points(&self) -> Stride {
        let claim = &self.plan.claim;
        let [Binding::Swept { slot, least }] = &claim.domain[..] else { return Stride::Every };
        Stride::of(match &claim.filter {
            Some(filter) => off_the_primes(filter, *slot) == Some(false.into()),
            None => {
                let starts_in_time = least.as_small().is_some_and(|least| i128::from(least) <= self.blueprint.sizes.0);
                starts_in_time && off_the_primes(&claim.holds, *slot) == Some(true.into())
            }
        })
    }

    /// Writes the loops over the claim's variables from `level` inwards, for the points of one size.
    fn bind_from(&mut self, level: usize, nest: Nest) -> Option<()> {
        let claim = &self.plan.claim;
        let Some(binding) = claim.domain.get(level) else { return self.visit_in_turn() };
        let range = |this: &mut Self, pattern: &Pattern, low: Int, high: Int| {
            this.resumable(level, nest, low, high, &mut |this, item| {
                this.declare(pattern, item.into())?;
                this.bind_from(level + 1, nest)
            })
        };
        match binding {
            Binding::Swept { slot, least } => {
                let mut low = self.eval_int(least)?;
                // The last swept variable must reach the size if no earlier one has.
                if let Some((_, earlier)) = claim.swept().split_last().filter(|(last, _)| *last == slot) {
                    let above = self.compare_ints(Relation::Greater, low, nest.size);
                    let mut forced = self.select(above, low, nest.size).within(low.low, i128::MAX);
                    for &slot in earlier {
                        let value = self.int(&self.frame[slot].clone()?)?;
                        let reached = self.compare_ints(Relation::Equal, value, nest.size);
                        forced = self.select(reached, low, forced);
                    }
                    low = forced;
                }
                range(self, &Pattern::Bind(*slot), low, nest.size)
            }
            Binding::Finite { pattern, collection: Collection::Range(low, Some(high)) } => {
                let (low, high) = (self.eval_int(low)?, self.eval_int(high)?);
                range(self, pattern, low, high)
            }
            Binding::Finite { pattern, collection } if is_a_family(collection) => {
                self.bind_to_family(level, nest, pattern, collection)
            }
            Binding::Finite { pattern, collection } => self.with_scratch(|this| {
                let ty = pattern_type(pattern, &claim.frame);
                let rows = this.sorted(&ty, |this, push| this.each_item(collection, push))?;
                let last = this.subtract(rows.count, Int::constant(1));
                this.resumable(level, nest, Int::constant(0), last, &mut |this, index| {
                    let item = this.row(&rows, index, &ty);
                    this.declare(pattern, item)?;
                    this.bind_from(level + 1, nest)
                })
            }),
        }
    }

    fn bind_to_family(&mut self, level: usize, nest: Nest, pattern: &Pattern, collection: &Collection) -> Option<()> {
        let (family, args) = match collection {
            Collection::Family(family, args) => (*family, args),
            Collection::Let(own, value, inner) => {
                let val = self.eval(value, Want::Any)?;
                self.assign(own, val);
                return self.bind_to_family(level, nest, pattern, inner);
            }
            _ => unreachable!("it is a family"),
        };
        let goes_on = self.get(nest.resuming);
        let (enumeration, done) = (self.open_family(family, args, Some((level, goes_on)))?, self.block());
        let ended = self.resumable(level, nest, Int::constant(0), Int::constant(1 << 62), &mut |this, index| {
            let member = this.member_at(&enumeration, index, done);
            this.declare(pattern, member)?;
            this.bind_from(level + 1, nest)
        });
        ended.and_then(|()| self.bail::<()>());
        self.enter(done);
        Some(())
    }

    /// The test of a point in a sweep. If threads may share the points of a size, it counts them, and tests only its own.
    fn visit_in_turn(&mut self) -> Option<()> {
        if !runs_through_a_family(&self.plan.claim) {
            return self.visit_point();
        }
        let [ordinal, first, last] =
            [offset_of!(Context, ordinal), offset_of!(Context, first_ordinal), offset_of!(Context, last_ordinal)]
                .map(|field| self.load_field(field));
        let is_due = self.b.ins().icmp(IntCC::SignedGreaterThanOrEqual, ordinal, first);
        self.when(is_due, false, |this| {
            let (is_past, flag) =
                (this.b.ins().icmp(IntCC::SignedGreaterThan, ordinal, last), std::mem::take(&mut this.exit_flag));
            this.leave_if(is_past, Status::Paused);
            this.exit_flag = flag;
            this.visit_point()
        });
        let one = self.long(1);
        let next = self.b.ins().iadd(ordinal, one);
        self.store_field(offset_of!(Context, ordinal), next);
        Some(())
    }

    /// A loop over `low..=high` that starts from its saved counter when the sweep is resuming.
    fn resumable(&mut self, level: usize, nest: Nest, low: Int, high: Int, body: Body<'_, 'a, 'b, Int>) -> Option<()> {
        let cursor = offset_of!(Context, cursor) + (level + 1) * WORD_BYTES;
        let (saved, resuming) = (self.load_words(cursor, 1)[0], self.get(nest.resuming));
        let resuming = self.compare_ints(Relation::Unequal, resuming, Int::constant(0));
        let start = self.select(resuming, saved, low).within(low.low, i128::MAX);
        if level + 1 == self.plan.claim.domain.len() {
            self.set(nest.resuming, Int::constant(0));
        }
        self.count_points(start, high, Stride::Every, &mut |this, counter| {
            this.store_words(cursor, &[counter]);
            body(this, counter)
        })
    }

    /// Gives variables their values, here and in the context's point.
    fn declare(&mut self, pattern: &Pattern, val: Val) -> Option<()> {
        let before: usize = self.plan.claim.frame[..pattern.slots()[0]].iter().map(Type::width).sum();
        let words = self.words(std::slice::from_ref(&val))?;
        self.store_words(offset_of!(Context, point) + before * WORD_BYTES, &words);
        self.assign(pattern, val);
        Some(())
    }

    fn visit_point(&mut self) -> Option<()> {
        let flag = std::mem::take(&mut self.exit_flag);
        let (next, fails) = (self.block(), self.block());
        self.test_point(true, next, fails);
        self.b.set_cold_block(fails);
        self.enter(fails);
        self.leave::<()>(Status::Fails);
        self.enter(next);
        self.exit_flag = flag;
        Some(())
    }

    /// Jumps to `passed` if the claim holds or `where` skips the point, and else to `fails`.
    pub(super) fn test_point(&mut self, notes_admission: bool, passed: Block, fails: Block) {
        let (claim, everywhere) = (&self.plan.claim, upto_lang::Expr::constant(true));
        self.either(claim.filter.as_ref().unwrap_or(&everywhere), |this, admitted| {
            if !admitted {
                return this.jump(passed);
            }
            if notes_admission {
                this.note_admitted();
            }
            this.branch(&claim.holds, passed, fails);
        });
    }

    pub(super) fn note_admitted(&mut self) {
        let one = self.long(1);
        self.store_field(offset_of!(Context, admitted), one);
    }

    /// Tests the rows `cursor[0]..=last_size` of the context's array of points. Rows hold 64-bit integers, so wide
    /// code tests the single point in the context's `point` instead.
    pub(crate) fn test_rows(&mut self) -> Option<()> {
        let claim = &self.plan.claim;
        let ty = Type::Tuple(claim.frame[..claim.variables.len()].to_vec());
        let first = self.load_words(offset_of!(Context, cursor), 1)[0].within(0, 1 << 48);
        let last = self.load_words(offset_of!(Context, last_size), 1)[0].within(-1, 1 << 48);
        let rows = Rows { address: self.load_field(offset_of!(Context, rows)), count: last };
        let visit: Body<'_, 'a, 'b, Int> = &mut |this, index| {
            this.store_words(offset_of!(Context, cursor), &[index]);
            let point = if this.wide {
                let words = this.load_words(offset_of!(Context, point), ty.width());
                this.assemble(&ty, &mut words.into_iter())
            } else {
                this.row(&rows, index, &ty)
            };
            this.in_frame(point.parts().to_vec(), &claim.frame, Self::visit_point)
        };
        if self.has_a_cheap_claim() {
            self.count_briefly(first, last, visit)?
        } else {
            self.count_points(first, last, Stride::Every, visit)?
        }
        self.leave(Status::Done)
    }

    /// Makes one call, from the context's arguments to its results.
    pub(crate) fn single_call(&mut self, callee: Callee, stored: bool) -> Option<()> {
        let types = parameter_types(&self.plan.program, callee).to_vec();
        if types.iter().map(Type::width).sum::<usize>().max(self.plan.program.result_of(callee).width()) > MAX_WORDS {
            return self.bail();
        }
        let words = self.load_words(offset_of!(Context, args), types.iter().map(Type::width).sum());
        let val = if stored {
            self.call_stored(callee, &words)?
        } else {
            let args = self.assemble_all(&types, &mut words.into_iter());
            self.call_with(callee, args, Want::Whole)?
        };
        let result = self.words(&[val])?;
        self.store_words(offset_of!(Context, out), &result);
        let done = self.long(Status::Done as i64);
        self.b.ins().return_(&[done]);
        None
    }
}

fn pattern_type(pattern: &Pattern, frame: &[Type]) -> Type {
    match pattern {
        Pattern::Bind(slot) => frame[*slot].clone(),
        Pattern::Tuple(parts) => Type::Tuple(parts.iter().map(|part| pattern_type(part, frame)).collect()),
    }
}

/// Whether it is one of the collections of lists, perhaps under another name.
fn is_a_family(collection: &Collection) -> bool {
    match collection {
        Collection::Let(_, _, inner) => is_a_family(inner),
        collection => matches!(collection, Collection::Family(..)),
    }
}

/// Whether a variable runs through partitions, permutations or the like. Threads can then share the points of one size.
pub fn runs_through_a_family(claim: &Claim) -> bool {
    claim.domain.iter().any(|binding| matches!(binding, Binding::Finite { collection, .. } if is_a_family(collection)))
}
