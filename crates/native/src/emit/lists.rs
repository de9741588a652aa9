//! Lists: their functions, the comprehensions that make them, and the loops through collections of them.
//!
//! `runtime/lists.rs` has their layout. Code that may have made lists drops them at the end of each turn of a loop, and after
//! each expression whose value has none.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use upto_lang::{Expr, ListFunction, Relation, TupleShaped, Type};
use upto_number::{Family, MAX_ITEMS};

use super::collections::{Body, Rows};
use super::expr::Want;
use super::{Emitter, Int, TRUSTED, Val};
use crate::runtime::context::Context;
use crate::runtime::lists::{self, Region};
use crate::runtime::{families, helpers};

const LISTS: usize = offset_of!(Context, lists);
const PENDING: usize = offset_of!(Context, pending_rows);
const TOP: usize = offset_of!(Region, top);

/// A list, and the type of its items.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct List {
    pub address: Int,
    pub item: Type,
}

/// The top of the lists at some moment, and how many places in the code before it may make one.
#[derive(Clone, Copy)]
pub(super) struct Mark(Value, usize);

/// A loop through a family that is ready to start.
pub(super) struct Enumeration {
    state: Value,
    pub member: List,
}

impl<'a, 'b> Emitter<'a, 'b> {
    pub(super) fn mark_lists(&mut self) -> Option<Mark> {
        self.blueprint.has_lists.then(|| Mark(self.load_field(LISTS + TOP), self.makers_of_lists))
    }

    /// Drops the lists made since the mark, except those that a comprehension has taken.
    pub(super) fn drop_lists(&mut self, mark: Option<Mark>) {
        if let Some(Mark(mut top, _)) = mark.filter(|mark| mark.1 != self.makers_of_lists) {
            if let Some(kept) = self.top_of_kept_lists.map(|kept| self.b.use_var(kept)) {
                top = self.b.ins().umax(top, kept);
            }
            self.store_field(LISTS + TOP, top);
        }
    }

    /// Writes `code`, and then drops the lists that it made, unless its value has one.
    pub(super) fn dropping_lists(&mut self, code: impl FnOnce(&mut Self) -> Option<Val>) -> Option<Val> {
        let (mark, makers) = (self.mark_lists(), self.makers_of_lists);
        let val = code(self)?;
        if !val.leaves().iter().any(|leaf| matches!(leaf, Val::List(_))) {
            self.drop_lists(mark);
            self.makers_of_lists = makers;
        }
        Some(val)
    }

    pub(super) fn list_at(&mut self, address: Value, item: &Type) -> List {
        self.makers_of_lists += 1;
        List { address: self.widen(address), item: item.clone() }
    }

    pub(super) fn eval_list(&mut self, expr: &Expr) -> Option<List> {
        let Val::List(list) = self.eval(expr, Want::Any)? else {
            unreachable!("type checking lets only lists come here")
        };
        Some(list)
    }

    /// Appends the words of a constant; `None` if one is no 64-bit integer.
    pub(super) fn constant_words(&mut self, value: &upto_lang::Value, words: &mut Vec<i64>) -> Option<()> {
        match value {
            upto_lang::Value::Tuple(parts) => parts.iter().try_for_each(|part| self.constant_words(part, words))?,
            upto_lang::Value::Truth(truth) => words.push(i64::from(*truth)),
            upto_lang::Value::Number(_) | upto_lang::Value::Real(_) => words.push(value.small()?),
            upto_lang::Value::List(list) => {
                let mut own = vec![list.items().len() as i64];
                list.items().iter().try_for_each(|item| self.constant_words(item, &mut own))?;
                words.push(self.address_of(own));
            }
        }
        Some(())
    }

    fn shape(&mut self, item: &Type) -> i64 {
        fn inner(this: &mut Emitter, ty: &Type, shapes: &mut Vec<i64>) {
            match ty {
                Type::Tuple(parts) => parts.iter().for_each(|part| inner(this, part, shapes)),
                Type::List(item) => shapes.push(this.shape(item)),
                Type::Truth | Type::Number => shapes.push(0),
            }
        }
        let mut shapes = vec![item.width() as i64];
        inner(self, item, &mut shapes);
        self.address_of(shapes)
    }

    pub(super) fn rows_of(&mut self, list: &List) -> Rows {
        let address = self.truncate(list.address);
        let length = self.b.ins().load(I64, TRUSTED, address, 0);
        Rows { address: self.plus_bytes(address, 8), count: self.widen(length).within(0, MAX_ITEMS.into()) }
    }

    fn plus_bytes(&mut self, address: Value, bytes: usize) -> Value {
        let bytes = self.long(bytes as i64);
        self.b.ins().iadd(address, bytes)
    }

    /// Calls a function that makes a list from the context, these arguments and the width of a row.
    fn list_from_rust(&mut self, function: *const (), args: &[Value], item: &Type) -> List {
        let args = [&[self.context], args, &[self.long(item.width() as i64)]].concat();
        let address = self.call_rust(function, &args);
        let failed = self.is_zero(address);
        self.when(failed, true, |this| {
            let status = this.load_field(offset_of!(Context, failure));
            this.leave_with(status)
        });
        self.list_at(address, item)
    }

    fn copy_rows(&mut self, rows: &Rows, item: &Type) -> List {
        let length = self.truncate(rows.count);
        self.list_from_rust(lists::copy_rows as *const (), &[rows.address, length], item)
    }

    fn copy_of(&mut self, list: &List) -> List {
        let rows = self.rows_of(list);
        self.copy_rows(&rows, &list.item)
    }

    /// Writes words at the top of a region, and gives their address.
    fn append(&mut self, region: usize, words: &[Value]) -> Value {
        let (top, end) = (self.load_field(region + TOP), self.load_field(region + offset_of!(Region, end)));
        let new_top = self.plus_bytes(top, 8 * words.len());
        let is_full = self.b.ins().icmp(IntCC::UnsignedGreaterThan, new_top, end);
        self.when(is_full, true, |this| {
            let status = this.call_helper(helpers::note_full, usize::from(region == PENDING), &[]);
            this.leave_with(status)
        });
        self.store_longs(top, words);
        self.store_field(region + TOP, new_top);
        top
    }

    fn store_longs(&mut self, address: Value, words: &[Value]) {
        for (at, &word) in words.iter().enumerate() {
            self.b.ins().store(TRUSTED, word, address, 8 * at as i32);
        }
    }

    fn longs(&mut self, vals: &[Val]) -> Option<Vec<Value>> {
        Some(self.words(vals)?.into_iter().map(|word| self.require_long(word)).collect())
    }

    /// The place from 0 of an index from 1. Bails unless the rows have it.
    fn place_among(&mut self, rows: &Rows, index: Int) -> Int {
        let (index, length, one) = (self.require_long(index), self.truncate(rows.count), self.long(1));
        let place = self.b.ins().isub(index, one);
        let is_outside = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, place, length);
        self.bail_if(is_outside);
        self.widen(place).within(0, MAX_ITEMS.into())
    }

    fn sort_in_place(&mut self, list: &List, drops_repeats: bool) {
        let shape = self.shape(&list.item);
        let args = [self.truncate(list.address), self.long(shape), self.long(drops_repeats.into())];
        self.call_rust(lists::sort_in_place as *const (), &args);
    }

    pub(super) fn are_equal(&mut self, a: &List, b: &List) -> Value {
        let (lengths, equal) =
            ([a, b].map(|list| self.rows_of(list).count), self.b.declare_var(cranelift_codegen::ir::types::I8));
        let are_as_long = self.compare_ints(Relation::Equal, lengths[0], lengths[1]);
        self.b.def_var(equal, are_as_long);
        self.when(are_as_long, false, |this| {
            let shape = this.shape(&a.item);
            let args = [this.truncate(a.address), this.truncate(b.address), this.long(shape)];
            let order = this.call_rust(lists::compare_lists as *const (), &args);
            let are_equal = this.is_zero(order);
            this.b.def_var(equal, are_equal);
            Some(())
        });
        self.b.use_var(equal)
    }

    pub(super) fn apply_to_lists(&mut self, function: ListFunction, args: &[Expr]) -> Option<Val> {
        if function == ListFunction::Literal {
            let items = self.eval_all(args, Want::Whole)?;
            let words = [vec![self.long(args.len() as i64)], self.longs(&items)?].concat();
            let address = self.append(LISTS, &words);
            return Some(Val::List(self.list_at(address, &items[0].ty())));
        }
        let list = self.eval_list(&args[0])?;
        let (others, item) = (self.eval_all(&args[1..], Want::Whole)?, &list.item);
        let rows = self.rows_of(&list);
        Some(Val::List(match function {
            ListFunction::Literal => unreachable!("it has no list to start from"),
            ListFunction::Det => return self.bail(),
            ListFunction::Length => return Some(rows.count.into()),
            ListFunction::Item | ListFunction::Last => {
                let index = others.first().map_or(Some(rows.count), |index| self.int(index))?;
                let place = self.place_among(&rows, index);
                return Some(self.row(&rows, place, item));
            }
            ListFunction::Slice => {
                let (first, last) =
                    (self.int(&others[0])?, others.get(1).map_or(Some(rows.count), |last| self.int(last))?);
                let is_empty = self.compare_ints(Relation::Less, last, first);
                let (first, last) =
                    (self.select(is_empty, Int::constant(1), first), self.select(is_empty, Int::constant(0), last));
                let (first, is_beyond) =
                    (self.require(first, 1, MAX_ITEMS.into()), self.compare_ints(Relation::Greater, last, rows.count));
                self.bail_if(is_beyond);
                let before = self.subtract(first, Int::constant(1));
                let slice = Rows { address: self.row_address(&rows, before, item), count: self.subtract(last, before) };
                self.copy_rows(&slice, item)
            }
            ListFunction::Concat => others.iter().try_fold(list.clone(), |joined, next| {
                let next = self.words(std::slice::from_ref(next))?[0];
                let args = [self.truncate(joined.address), self.truncate(next)];
                Some(self.list_from_rust(lists::concatenate as *const (), &args, item))
            })?,
            ListFunction::Reverse => {
                let address = self.truncate(list.address);
                self.list_from_rust(lists::reverse as *const (), &[address], item)
            }
            ListFunction::Sort => {
                let copy = self.copy_rows(&rows, item);
                self.sort_in_place(&copy, false);
                copy
            }
            ListFunction::Replace => {
                let (index, words, copy) =
                    (self.int(&others[0])?, self.longs(&others[1..])?, self.copy_rows(&rows, item));
                let (place, rows) = (self.place_among(&rows, index), self.rows_of(&copy));
                let address = self.row_address(&rows, place, item);
                self.store_longs(address, &words);
                copy
            }
            ListFunction::FromDigits => {
                let (base, total) = (self.int(&others[0])?, self.variable(Int::constant(0)));
                self.each_row(&rows, item, &mut |this, digit| {
                    let (old, digit) = (this.get(total), this.int(&digit)?);
                    let shifted = this.multiply(old, base);
                    let new = this.add(shifted, digit);
                    this.set(total, new);
                    Some(())
                })?;
                return Some(self.get(total).into());
            }
        }))
    }

    /// Writes `produce`, and keeps alive the lists in each item that it hands over.
    fn keeping_items(
        &mut self,
        item: &Type,
        produce: impl FnOnce(&mut Self, Body<'_, 'a, 'b, Val>) -> Option<()>,
        take: Body<'_, 'a, 'b, Val>,
    ) -> Option<()> {
        let kept = item.has_list().then(|| self.b.declare_var(I64));
        let keep = |this: &mut Self| {
            if let Some(kept) = kept {
                let top = this.load_field(LISTS + TOP);
                this.b.def_var(kept, top);
            }
        };
        keep(self);
        let outer = std::mem::replace(&mut self.top_of_kept_lists, kept);
        let result = produce(self, &mut |this, val| take(this, val).map(|()| keep(this)));
        self.top_of_kept_lists = outer;
        result
    }

    /// The list of the items that `produce` gives; if `is_unique`, ascending and without repeats.
    pub(super) fn collect(
        &mut self,
        item: &Type,
        is_unique: bool,
        produce: impl FnOnce(&mut Self, Body<'_, 'a, 'b, Val>) -> Option<()>,
    ) -> Option<List> {
        let (start, count) = (self.load_field(PENDING + TOP), self.variable(Int::constant(0)));
        self.keeping_items(item, produce, &mut |this, val| {
            let (words, old) = (this.longs(&[val])?, this.get(count).within(0, MAX_ITEMS.into()));
            this.append(PENDING, &words);
            let new = this.add(old, Int::constant(1));
            this.set(count, new);
            Some(())
        })?;
        let rows = Rows { address: start, count: self.get(count) };
        let list = self.copy_rows(&rows, item);
        self.store_field(PENDING + TOP, start);
        if is_unique {
            self.sort_in_place(&list, true);
        }
        Some(list)
    }

    /// The last of the items that `produce` gives. Bails if there is none.
    pub(super) fn last_of(
        &mut self,
        item: &Type,
        produce: impl FnOnce(&mut Self, Body<'_, 'a, 'b, Val>) -> Option<()>,
    ) -> Option<Val> {
        let variables: Vec<_> = (0..=item.width()).map(|_| self.variable(Int::constant(0))).collect();
        self.keeping_items(item, produce, &mut |this, val| {
            let words = [vec![Int::constant(1)], this.words(&[val])?].concat();
            variables.iter().zip(words).for_each(|(&variable, word)| this.set(variable, word));
            Some(())
        })?;
        let words: Vec<_> = variables.into_iter().map(|variable| self.get(variable)).collect();
        self.require(words[0], 1, 1);
        Some(self.assemble(item, &mut words[1..].iter().copied()))
    }

    /// `level` is that of a claim's variable, with whether its loop goes on where it was left.
    pub(super) fn open_family(
        &mut self,
        family: Family,
        args: &[Expr],
        level: Option<(usize, Int)>,
    ) -> Option<Enumeration> {
        let zero = Int::constant(0);
        let alphabet =
            if family.has_alphabet() { self.eval_list(&args[0])? } else { List { address: zero, item: Type::Number } };
        let size = if family.has_size() { self.eval_int(args.last()?)? } else { zero };
        let size = self.require(size, i64::MIN.into(), MAX_ITEMS.into());
        let (level, goes_on) = level.map_or((families::NO_LEVEL, zero), |(level, goes_on)| (level as i64, goes_on));
        let words = [
            alphabet.address,
            Int::constant(alphabet.item.width() as i128),
            size,
            Int::constant(level.into()),
            goes_on,
        ];
        let opened = self.ask_helper(families::open_family, family as usize, &words, 2);
        let (state, address) = (self.truncate(opened[0]), self.truncate(opened[1]));
        Some(Enumeration { state, member: self.list_at(address, &alphabet.item) })
    }

    /// The member at this index, or else a jump to `done`. It is a copy if a comprehension might keep it.
    pub(super) fn member_at(&mut self, enumeration: &Enumeration, index: Int, done: Block) -> Val {
        let index = self.truncate(index);
        let exists = self.call_rust(families::seek as *const (), &[enumeration.state, index]);
        let has_ended = self.is_zero(exists);
        self.branch_off(has_ended, done);
        Val::List(if self.top_of_kept_lists.is_some() {
            self.copy_of(&enumeration.member)
        } else {
            enumeration.member.clone()
        })
    }

    /// Jumps to `negative` if some number in the value is.
    pub(super) fn branch_if_negative(&mut self, val: &Val, negative: Block) -> Option<()> {
        for leaf in val.leaves() {
            if let Val::List(list) = leaf {
                let rows = self.rows_of(list);
                let last = self.subtract(rows.count, Int::constant(1));
                self.count_briefly(Int::constant(0), last, &mut |this, place| {
                    let item = this.row(&rows, place, &list.item);
                    this.branch_if_negative(&item, negative)
                })?;
            } else {
                let int = self.int(leaf)?;
                self.outside(int, 0, i128::MAX)
                    .into_iter()
                    .for_each(|is_negative| self.branch_off(is_negative, negative));
            }
        }
        Some(())
    }
}
