//! Loops over collections, and membership.

use super::stride::Stride;
use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Value};
use upto_lang::{Clause, Collection, Expr, GameId, Pattern, Relation, Type};

use super::expr::Want;
use super::val::Join;
use super::{Emitter, Int, TRUSTED, Val};
use crate::runtime::context::Context;
use crate::runtime::{helpers, sums};

/// Writes the body of a loop. `None` means that the body never reaches its end, so no next turn follows.
pub(super) type Body<'x, 'a, 'b, T> = &'x mut dyn FnMut(&mut Emitter<'a, 'b>, T) -> Option<()>;

/// Rows of 64-bit integers in memory.
pub(super) struct Rows {
    pub address: Value,
    pub count: Int,
}

/// Membership in a constant set of more items than this is tested by bisection.
const SHORT_SET: usize = 12;

impl<'a, 'b> Emitter<'a, 'b> {
    /// Runs `body` for `low`, `low + 1`, ... up to `high`. With no `high`, it bails before the counter overflows.
    pub(super) fn count_up(&mut self, low: Int, high: Option<Int>, body: Body<'_, 'a, 'b, Int>) -> Option<()> {
        self.count_up_polling(low, high, Stride::Every, Self::poll_stop, body)
    }

    /// The same for a few turns that cannot take long.
    pub(super) fn count_briefly(&mut self, low: Int, high: Int, body: Body<'_, 'a, 'b, Int>) -> Option<()> {
        self.count_up_polling(low, Some(high), Stride::Every, |_| {}, body)
    }

    /// The same for a loop over a claim's points.
    pub(super) fn count_points(
        &mut self,
        low: Int,
        high: Int,
        stride: Stride,
        body: Body<'_, 'a, 'b, Int>,
    ) -> Option<()> {
        self.count_up_polling(low, Some(high), stride, Self::poll_between_points, body)
    }

    fn count_up_polling(
        &mut self,
        low: Int,
        high: Option<Int>,
        stride: Stride,
        poll: fn(&mut Self),
        body: Body<'_, 'a, 'b, Int>,
    ) -> Option<()> {
        let top = self.limits().1 - 1;
        let last = high.map_or(Int::constant(top), |high| self.require(high, i128::MIN, top));
        let (counter, first) = (self.b.declare_var(self.word), self.value(low));
        self.b.def_var(counter, first);
        let walk = if stride == Stride::Primes { self.prime_walk() } else { None };
        // The end is tested before the first turn and after each, so that a turn takes one jump.
        let (done, is_empty) = (self.block(), self.compare_ints(Relation::Greater, low, last));
        self.branch_off(is_empty, done);
        let mark = self.mark_lists();
        let header = self.next_block();
        let value = self.b.use_var(counter);
        let item = self.unknown(value).within(low.low, last.high);
        poll(self);
        if body(self, item).is_some() {
            self.drop_lists(mark);
            let one = self.value(Int::constant(1));
            let next = self.b.ins().iadd(value, one);
            let next = walk.map_or(next, |walk| self.skip_composites(walk, next));
            self.b.def_var(counter, next);
            let goes_on = self.compare_ints(Relation::AtMost, self.unknown(next), last);
            self.fork(goes_on, header, done);
        }
        self.enter(done);
        if high.is_none() { self.bail() } else { Some(()) }
    }

    pub(super) fn row_address(&mut self, rows: &Rows, index: Int, ty: &Type) -> Value {
        let (index, stride) = (self.truncate(index), self.long(8 * ty.width() as i64));
        let offset = self.b.ins().imul(index, stride);
        self.b.ins().iadd(rows.address, offset)
    }

    pub(super) fn row(&mut self, rows: &Rows, index: Int, ty: &Type) -> Val {
        let address = self.row_address(rows, index, ty);
        let load = |at: usize| {
            let long = self.b.ins().load(I64, TRUSTED, address, 8 * at as i32);
            self.widen(long)
        };
        let words: Vec<Int> = (0..ty.width()).map(load).collect();
        self.assemble(ty, &mut words.into_iter())
    }

    pub(super) fn each_row(&mut self, rows: &Rows, ty: &Type, body: Body<'_, 'a, 'b, Val>) -> Option<()> {
        let last = self.subtract(rows.count, Int::constant(1));
        self.count_up(Int::constant(0), Some(last), &mut |this, index| {
            let item = this.row(rows, index, ty);
            body(this, item)
        })
    }

    /// Writes `code`, then frees the scratch lists that it opened.
    pub(super) fn with_scratch<T>(&mut self, code: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let height = self.load_field(offset_of!(Context, scratch_height));
        let result = code(self)?;
        self.store_field(offset_of!(Context, scratch_height), height);
        Some(result)
    }

    fn rows_from_helper(&mut self, helper: helpers::Helper, selector: usize, words: &[Int]) -> Rows {
        let result = self.ask_helper(helper, selector, words, 2);
        Rows { address: self.truncate(result[0]), count: result[1].within(0, 1 << 48) }
    }

    /// The distinct items that `produce` gives, ascending: in a scratch list, unless they have lists.
    pub(super) fn sorted(
        &mut self,
        ty: &Type,
        produce: impl FnOnce(&mut Self, Body<'_, 'a, 'b, Val>) -> Option<()>,
    ) -> Option<Rows> {
        if ty.has_list() {
            let list = self.collect(ty, true, produce)?;
            return Some(self.rows_of(&list));
        }
        let list = self.ask_helper(helpers::open_list, 0, &[], 1)[0];
        produce(self, &mut |this, item| {
            for word in this.words(&[item])? {
                this.ask_helper(helpers::push_to_list, 0, &[list, word], 0);
            }
            Some(())
        })?;
        Some(self.rows_from_helper(helpers::sort_list, ty.width(), &[list]))
    }

    /// The items, if they are constants.
    fn constant_items(&self, collection: &Collection) -> Option<Vec<upto_lang::Value>> {
        match collection {
            Collection::Set(items) => items.iter().map(|item| item.as_constant().cloned()).collect(),
            Collection::Values(id) => {
                Some(self.plan.program.data[id.0].terms.iter().cloned().map(Into::into).collect())
            }
            Collection::Indices(id) => Some(self.plan.program.data[id.0].indices().collect()),
            _ => None,
        }
    }

    pub(super) fn each_item(&mut self, collection: &Collection, body: Body<'_, 'a, 'b, Val>) -> Option<()> {
        self.each_item_by(collection, Stride::Every, body)
    }

    fn each_item_by(&mut self, collection: &Collection, stride: Stride, body: Body<'_, 'a, 'b, Val>) -> Option<()> {
        if self.speculating {
            return self.bail();
        }
        if let Some(items) = self.constant_items(collection) {
            let Some(ty) = items.first().map(upto_lang::Value::ty) else { return Some(()) };
            let mut words = Vec::new();
            if items.iter().try_for_each(|item| self.constant_words(item, &mut words)).is_none() {
                return self.bail();
            }
            let rows = Rows { address: self.array(words), count: Int::constant(items.len() as i128) };
            return self.each_row(&rows, &ty, body);
        }
        match collection {
            Collection::Range(low, high) => {
                let low = self.eval_int(low)?;
                let high = if let Some(high) = high { Some(self.eval_int(high)?) } else { None };
                self.count_up_polling(low, high, stride, Self::poll_stop, &mut |this, item| body(this, item.into()))
            }
            Collection::Set(items) => {
                let vals = self.eval_all(items, Want::Whole)?;
                let words = self.words(&vals)?;
                let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * words.len() as u32, 3);
                let slot = self.b.create_sized_stack_slot(slot);
                let address = self.b.ins().stack_addr(I64, slot, 0);
                for (at, word) in words.into_iter().enumerate() {
                    let long = self.require_long(word);
                    self.b.ins().store(TRUSTED, long, address, 8 * at as i32);
                }
                self.each_row(&Rows { address, count: Int::constant(vals.len() as i128) }, &vals[0].ty(), body)
            }
            Collection::Listing(listing, args) => self.with_scratch(|this| {
                let args: Vec<Int> = args.iter().map(|arg| this.eval_int(arg)).collect::<Option<_>>()?;
                let rows = this.rows_from_helper(helpers::open_listing, *listing as usize, &args);
                this.each_row(&rows, &Type::Number, body)
            }),
            Collection::Options(game, args) if self.plan.program.games[game.0].summand.is_some() => {
                let ty = self.plan.program.games[game.0].position_type();
                self.each_listed_by(sums::list_options, *game, args, &ty, body)
            }
            Collection::Options(game, args) => self.with_scratch(|this| {
                let args = this.eval_all(args, Want::Whole)?;
                let (args, ty) = (this.position(*game, args)?, this.plan.program.games[game.0].position_type());
                let rows = this.sorted(&ty, |this, push| {
                    this.each_option(*game, args, &mut |this, option| {
                        let position = this.assemble(&ty, &mut option.only_part().iter().copied());
                        push(this, position)
                    })
                })?;
                this.each_row(&rows, &ty, body)
            }),
            Collection::Period(game, args) => self.each_listed_by(sums::list_period, *game, args, &Type::Number, body),
            Collection::Items(list) => {
                let list = self.eval_list(list)?;
                let rows = self.rows_of(&list);
                self.each_row(&rows, &list.item, body)
            }
            Collection::Family(family, args) => self.with_scratch(|this| {
                let (enumeration, done) = (this.open_family(*family, args, None)?, this.block());
                this.count_up(Int::constant(0), None, &mut |this, index| {
                    let member = this.member_at(&enumeration, index, done);
                    body(this, member)
                });
                this.enter(done);
                Some(())
            }),
            Collection::If(condition, branches) => {
                let after = self.block();
                self.either(condition, |this, holds| {
                    if this.each_item(&branches[usize::from(!holds)], body).is_some() {
                        this.jump(after);
                    }
                });
                self.enter(after);
                Some(())
            }
            Collection::Let(pattern, value, inner) => {
                self.bind(pattern, value)?;
                self.each_item(inner, body)
            }
            Collection::Values(_) | Collection::Indices(_) => unreachable!("these are constants"),
        }
    }

    /// A loop through the list that a helper gives for a game at these arguments.
    fn each_listed_by(
        &mut self,
        helper: helpers::Helper,
        game: GameId,
        args: &[Expr],
        item: &Type,
        body: Body<'_, 'a, 'b, Val>,
    ) -> Option<()> {
        let args = self.eval_all(args, Want::Whole)?;
        let args = self.position(game, args)?;
        let words = self.words(&args)?;
        let address = self.ask_helper(helper, game.0, &words, 1)[0];
        let address = self.truncate(address);
        let list = self.list_at(address, item);
        let rows = self.rows_of(&list);
        self.each_row(&rows, item, body)
    }

    fn bind(&mut self, pattern: &Pattern, value: &Expr) -> Option<()> {
        let val = self.eval(value, Want::Any)?;
        self.assign(pattern, val);
        Some(())
    }

    /// Runs `body` for each choice of the `for` variables that passes the `if` clauses.
    pub(super) fn each_way(&mut self, clauses: &[Clause], body: Body<'_, 'a, 'b, ()>) -> Option<()> {
        match clauses {
            [] => body(self, ()),
            [Clause::If(condition), rest @ ..] => {
                let after = self.block();
                self.either(condition, |this, holds| {
                    if !holds || this.each_way(rest, body).is_some() {
                        this.jump(after);
                    }
                });
                self.enter(after);
                Some(())
            }
            [Clause::For(pattern, collection), rest @ ..] => {
                self.each_item_by(collection, Stride::before(pattern, rest), &mut |this, item| {
                    this.assign(pattern, item);
                    this.each_way(rest, body)
                })
            }
        }
    }

    pub(super) fn includes(&mut self, collection: &Collection, item: &Val) -> Option<Val> {
        if let (Some(items), Val::Num(num)) = (self.constant_items(collection), item)
            && let Some(int) = num.as_int().filter(|_| items.len() > SHORT_SET)
        {
            return Some(Val::Truth(self.among(int, &items)));
        }
        match collection {
            Collection::Range(low, high) => {
                let (low, item) = (self.eval_int(low)?, self.num(item)?);
                let high = if let Some(high) = high { self.eval_int(high)? } else { Int::constant(self.limits().1) };
                let floor = self.floor(item);
                let whole = self.compare_nums(Relation::Equal, item, floor.into())?;
                let (above, below) =
                    (self.compare_ints(Relation::AtMost, low, floor), self.compare_ints(Relation::AtMost, floor, high));
                let between = self.both(above, below);
                Some(Val::Truth(self.both(whole, between)))
            }
            Collection::Set(items) if items.len() <= 16 * SHORT_SET => {
                let mut found = self.truth(false);
                for other in self.eval_all(items, Want::Any)? {
                    let equal = self.compare(Relation::Equal, item, &other)?;
                    found = self.b.ins().bor(found, equal);
                }
                Some(Val::Truth(found))
            }
            Collection::If(condition, branches) => {
                let mut join = Join::default();
                self.either(condition, |this, holds| {
                    if let Some(val) = this.includes(&branches[usize::from(!holds)], item) {
                        this.arrive(&mut join, val);
                    }
                });
                self.merge(join)
            }
            Collection::Let(pattern, value, inner) => {
                self.bind(pattern, value)?;
                self.includes(inner, item)
            }
            // Exact evaluation tests this without going through the members.
            Collection::Family(..) => self.bail(),
            _ => self.with_scratch(|this| {
                this.search(true, |this, found| {
                    this.each_item(collection, &mut |this, other| {
                        let equal = this.compare(Relation::Equal, item, &other)?;
                        this.branch_off(equal, found);
                        Some(())
                    })
                })
            }),
        }
    }

    /// Membership in a long list of constants, by bisection.
    fn among(&mut self, item: Int, items: &[upto_lang::Value]) -> Value {
        let mut sorted: Vec<i64> = items.iter().filter_map(upto_lang::Value::small).collect();
        sorted.sort_unstable();
        let count = self.long(sorted.len() as i64);
        let (address, item) = (self.array(sorted), self.require_long(item));
        let found = self.call_rust(helpers::is_among as *const (), &[address, count, item]);
        let found = self.widen(found);
        self.compare_ints(Relation::Unequal, found, Int::constant(0))
    }
}
