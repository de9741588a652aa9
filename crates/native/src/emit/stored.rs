//! Calls that keep their values: the inline look-up, and the function that computes a missing value.
//!
//! A chain is filled upwards from its last known term, so that its recursion stays shallow, and then a little beyond
//! the term asked for, since a sweep is likely to want those next.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{Block, InstBuilder, Type, Value};
use upto_lang::{Callee, Relation};
use upto_number::Function;

use super::expr::Want;
use super::val::Join;
use super::{Emitter, FIXED, Int, TRUSTED, Val};
use crate::runtime::context::{Context, Status, WORD_BYTES};
use crate::runtime::dense::Dense;
use crate::runtime::helpers;
use crate::runtime::shared::Layout;
use crate::runtime::store::{StoreHeader, WINDOW_LENGTH};

/// How many terms are computed beyond the one asked for. It is a small part of a window, so that they do not
/// overwrite terms that the recurrence still looks back to.
const FILL_AHEAD: i128 = WINDOW_LENGTH as i128 / 8;

impl Emitter<'_, '_> {
    fn store_of(&self, callee: Callee) -> usize {
        self.blueprint
            .stores
            .iter()
            .position(|store| store.callee == callee)
            .expect("the plan keeps this callee's values")
    }

    /// The address of a field of this thread's header for the store.
    fn header(&mut self, store: usize, field: usize) -> (Value, i32) {
        let headers = self.b.ins().load(I64, FIXED, self.context, offset_of!(Context, headers) as i32);
        (headers, (store * size_of::<StoreHeader>() + field) as i32)
    }

    fn rows(&mut self, store: usize, dense: &Dense) -> Value {
        self.rows_at_hand.iter().find(|(own, _)| *own == store).map(|&(_, rows)| rows).unwrap_or_else(|| {
            let address = self.long(dense.rows_address());
            self.b.ins().load(I64, TRUSTED, address, 0)
        })
    }

    pub(super) fn keep_rows_at_hand(&mut self, store: usize) {
        if let Layout::Dense(dense) = &self.blueprint.layouts[store] {
            let rows = self.rows(store, dense);
            self.rows_at_hand.push((store, rows));
        }
    }

    /// The place for these arguments, if they have one; else a jump to `absent`.
    fn locate(&mut self, store: usize, words: &[Int], absent: Block) -> Option<Value> {
        let layout = &self.blueprint.layouts[store];
        if matches!(layout, Layout::Hashed) {
            self.jump(absent);
            return None;
        }
        let first = if let Layout::Window { from } = layout { *from } else { i64::MIN };
        let mut longs = Vec::new();
        for &word in words {
            if let Some(outside) = self.outside(word, first.into(), i64::MAX.into()) {
                self.branch_off(outside, absent);
            }
            longs.push(self.truncate(word));
        }
        let (base, index, stride) = if let Layout::Dense(dense) = layout {
            let rows = self.rows(store, dense);
            let mut index = self.long(0);
            for (at, &long) in longs.iter().enumerate() {
                let extent = if at == 0 { rows } else { self.long(dense.inner()[at - 1] as i64) };
                let beyond = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, long, extent);
                self.branch_off(beyond, absent);
                let scaled = if at == 0 { index } else { self.b.ins().imul(index, extent) };
                index = self.b.ins().iadd(scaled, long);
            }
            (self.long(dense.address()), index, dense.width())
        } else {
            let (headers, field) = self.header(store, offset_of!(StoreHeader, ring));
            let (ring, mask) = (self.b.ins().load(I64, FIXED, headers, field), self.long(WINDOW_LENGTH as i64 - 1));
            (ring, self.b.ins().band(longs[0], mask), 2 * WORD_BYTES)
        };
        let stride = self.long(stride as i64);
        let offset = self.b.ins().imul(index, stride);
        Some(self.b.ins().iadd(base, offset))
    }

    /// The kept value, if the table or window holds it; else a jump to `absent`.
    pub(super) fn recall(&mut self, store: usize, words: &[Int], absent: Block) -> Option<Int> {
        let address = self.locate(store, words, absent)?;
        let Layout::Dense(dense) = &self.blueprint.layouts[store] else {
            let (tag, index) = (self.b.ins().load(I64, TRUSTED, address, 0), self.truncate(words[0]));
            let other = self.b.ins().icmp(IntCC::NotEqual, tag, index);
            self.branch_off(other, absent);
            let value = self.b.ins().load(self.word, TRUSTED, address, WORD_BYTES as i32);
            return Some(self.unknown(value));
        };
        let mut half = |offset: i32, ty: Type| {
            let stored = match ty.bytes() {
                1 => self.b.ins().uload8(I64, TRUSTED, address, offset),
                2 => self.b.ins().uload16(I64, TRUSTED, address, offset),
                4 => self.b.ins().uload32(TRUSTED, address, offset),
                _ => self.b.ins().load(I64, TRUSTED, address, offset),
            };
            let empty = self.is_zero(stored);
            self.branch_off(empty, absent);
            stored
        };
        if dense.width() == 16 {
            let (low, high) = (half(0, I64), half(8, I64));
            let (one, places) = (self.long(1), self.long(63));
            let (low, high) = (self.b.ins().ushr(low, one), self.b.ins().sshr(high, one));
            let (low, high) = (self.b.ins().uextend(I128, low), self.b.ins().sextend(I128, high));
            let high = self.b.ins().ishl(high, places);
            let value = self.b.ins().bor(low, high);
            return Some(self.unknown(value));
        }
        let stored = half(0, entry_type(dense));
        let bias = self.long(dense.bias());
        let value = self.b.ins().isub(stored, bias);
        let largest = Dense::largest(dense.width());
        Some(self.widen(value).within(-largest, largest))
    }

    pub(super) fn call_stored(&mut self, callee: Callee, words: &[Int]) -> Option<Val> {
        let (store, result) = (self.store_of(callee), self.plan.program.result_of(callee));
        let is_asked =
            |term: &&(usize, Int, Int)| term.0 == store && term.1.value.is_some() && term.1.value == words[0].value;
        if let Some(&(_, _, value)) = self.terms_at_hand.iter().find(is_asked).filter(|_| result.width() == 1) {
            return Some(self.assemble(&result, &mut [value].into_iter()));
        }
        self.makers_of_lists += usize::from(result.has_list());
        let (mut join, absent) = (Join::default(), self.block());
        if let Some(kept) = self.recall(store, words, absent) {
            self.arrive(&mut join, kept.into());
            self.b.set_cold_block(absent);
        }
        self.enter(absent);
        if self.speculating {
            self.bail::<()>();
        } else {
            let mut args = vec![self.context];
            args.extend(words.iter().map(|&word| self.value(word)));
            let call = self.b.ins().call(self.table_fillers[store], &args);
            let (status, first) = (self.b.inst_results(call)[0], self.b.inst_results(call)[1]);
            self.propagate(status);
            self.arrive(&mut join, self.unknown(first).into());
        }
        let first = self.merge(join)?;
        let first = self.int(&first)?;
        let rest = self.load_words(offset_of!(Context, out) + WORD_BYTES, result.width() - 1);
        Some(self.assemble(&result, &mut [first].into_iter().chain(rest)))
    }

    fn return_word(&mut self, first: Int) -> Option<()> {
        let results = [self.long(Status::Done as i64), self.value(first)];
        self.b.ins().return_(&results);
        None
    }

    /// The body of the function that computes and keeps a value that the inline look-up did not find.
    pub(crate) fn compute_and_keep(&mut self, store: usize, params: &[Value]) -> Option<()> {
        let (spec, words): (_, Vec<Int>) =
            (&self.blueprint.stores[store], params.iter().map(|&v| self.unknown(v)).collect());
        let (pointer, limit) = (self.b.ins().get_stack_pointer(I64), self.load_field(offset_of!(Context, stack_limit)));
        let deep = self.b.ins().icmp(IntCC::UnsignedLessThan, pointer, limit);
        self.poll_stop();

        let (absent, compute) = (self.block(), self.block());
        if self.locate(store, &words, absent).is_some() {
            self.jump(compute);
            self.b.set_cold_block(absent);
        }
        self.enter(absent);
        let status = self.call_helper(helpers::recall, store, &words);
        let found = self.is_status(status, Status::Found);
        self.when(found, false, |this| {
            let first = this.load_words(offset_of!(Context, out), 1)[0];
            this.return_word(first)
        });
        self.propagate(status);
        self.jump(compute);

        self.enter(compute);
        self.when(deep, true, |this| {
            this.store_words(offset_of!(Context, args), &words);
            let store = this.long(store as i64);
            this.store_field(offset_of!(Context, needed_store), store);
            this.leave(Status::Needs)
        });
        if let Some(from) = spec.chain_from() {
            self.fill_below(store, words[0], from);
        }
        let result = self.compute(store, &words)?;
        let elsewhere = self.block();
        if self.keep(store, &words, result[0], elsewhere).is_some() {
            let one = self.long(1);
            let index = words.first().map_or(one, |&word| self.truncate(word));
            self.note_kept(store, index, one);
            if spec.chain_from().is_some() {
                self.fill_ahead(store, words[0], result[0]);
            }
            self.return_word(result[0]);
            self.b.set_cold_block(elsewhere);
        }
        self.enter(elsewhere);
        self.store_words(offset_of!(Context, out), &result);
        self.ask_helper(helpers::remember, store, &words, 0);
        self.return_word(result[0])
    }

    pub(super) fn compute(&mut self, store: usize, words: &[Int]) -> Option<Vec<Int>> {
        let spec = &self.blueprint.stores[store];
        let args = self.assemble_all(&spec.parameters, &mut words.iter().copied());
        let val = match spec.callee {
            Callee::Game(query) => self.dropping_lists(|this| this.game_value(query, args))?,
            Callee::Definition(id) => {
                let definition = &self.plan.program.definitions[id.0];
                self.in_frame(args, &definition.frame, |this| this.eval(&definition.body, Want::Whole))?
            }
            Callee::Data(_) => unreachable!("data has no store"),
        };
        self.words(&[val])
    }

    /// Computes the next terms of a chain in one tight loop. Nobody has asked for them yet, so whatever
    /// could fail or take long just ends the loop.
    fn fill_ahead(&mut self, store: usize, index: Int, value: Int) {
        let (given_up, done) = (self.block(), self.block());
        self.b.append_block_param(given_up, I64);
        let exit = std::mem::replace(&mut self.exit, given_up);
        self.speculating = true;
        // The last value stays in a register, since each term would otherwise wait for it to pass through memory.
        let (latest, reached) = (self.variable(value), self.variable(index));
        let start = self.require(index, 0, 1 << 62);
        let (first, last) = (self.add(start, Int::constant(1)), self.add(start, Int::constant(FILL_AHEAD)));
        self.keep_rows_at_hand(store);
        let filled = self.count_briefly(first, last, &mut |this, term| {
            let before = this.subtract(term, Int::constant(1));
            this.facts.note_result(Function::Subtract, term, 1, before);
            this.terms_at_hand = vec![(store, before, this.get(latest))];
            let value = this.compute(store, &[term])?[0];
            this.set(latest, value);
            this.keep(store, &[term], value, done)?;
            this.set(reached, term);
            Some(())
        });
        if filled.is_some() {
            self.jump(done);
        }
        (self.exit, self.speculating) = (exit, false);
        self.terms_at_hand.clear();
        self.rows_at_hand.clear();
        self.enter(given_up);
        self.jump(done);
        self.enter(done);
        let reached = self.get(reached);
        let (reached, index) = (self.truncate(reached), self.truncate(index));
        let count = self.b.ins().isub(reached, index);
        self.note_kept(store, reached, count);
    }

    /// Tells the store's header of `count` new values, the last of them at `index`.
    pub(super) fn note_kept(&mut self, store: usize, index: Value, count: Value) {
        let is_dense = matches!(self.blueprint.layouts[store], Layout::Dense(_));
        let field = if is_dense { offset_of!(StoreHeader, computed) } else { offset_of!(StoreHeader, top) };
        let (headers, field) = self.header(store, field);
        let old = self.b.ins().load(I64, TRUSTED, headers, field);
        let new = if is_dense { self.b.ins().iadd(old, count) } else { self.b.ins().smax(old, index) };
        self.b.ins().store(TRUSTED, new, headers, field);
    }

    /// Fills a chain upwards to `index - 1`, in place of recursing down to what is known.
    fn fill_below(&mut self, store: usize, index: Int, from: i64) {
        let (gap, done) = (self.block(), self.block());
        let early = self.compare_ints(Relation::AtMost, index, Int::constant(from.into()));
        self.branch_off(early, done);
        let before = self.subtract(index.within(i128::from(from) + 1, i128::MAX), Int::constant(1));
        if self.recall(store, &[before], gap).is_some() {
            self.jump(done);
        }
        self.b.set_cold_block(gap);
        self.enter(gap);
        let first = self.ask_helper(helpers::first_missing, store, &[index], 1)[0].within(from.into(), i128::MAX);
        self.count_up(first, Some(before), &mut |this, term| {
            this.call_stored(this.blueprint.stores[store].callee, &[term]).map(drop)
        });
        self.jump(done);
        self.enter(done);
    }

    /// Keeps a value inline if it has a place and fits it; else jumps to `elsewhere`.
    pub(super) fn keep(&mut self, store: usize, words: &[Int], value: Int, elsewhere: Block) -> Option<()> {
        let address = self.locate(store, words, elsewhere)?;
        let Layout::Dense(dense) = &self.blueprint.layouts[store] else {
            let (tag, value) = (self.truncate(words[0]), self.value(value));
            self.b.ins().store(TRUSTED, tag, address, 0);
            self.b.ins().store(TRUSTED, value, address, WORD_BYTES as i32);
            return Some(());
        };
        if dense.width() == 16 {
            self.jump(elsewhere);
            return None;
        }
        let largest = Dense::largest(dense.width());
        if let Some(too_long) = self.outside(value, -largest, largest) {
            self.branch_off(too_long, elsewhere);
        }
        let (long, bias) = (self.truncate(value), self.long(dense.bias()));
        let stored = self.b.ins().iadd(long, bias);
        let stored = if dense.width() == 8 { stored } else { self.b.ins().ireduce(entry_type(dense), stored) };
        self.b.ins().store(TRUSTED, stored, address, 0);
        Some(())
    }
}

fn entry_type(dense: &Dense) -> Type {
    Type::int_with_byte_size(dense.width() as u16).unwrap_or(I64)
}
