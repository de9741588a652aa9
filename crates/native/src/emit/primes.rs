//! Reads functions such as `is_prime` straight from the pages of values that `upto-primes` has sieved, and calls Rust
//! only for an argument whose page is not in this thread's directory.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::Variable;
use upto_number::Function;
use upto_primes::{Entry, SLOTS, Sieved};

use super::{Emitter, FIXED, Int, TRUSTED};
use crate::runtime::context::Context;

/// The word of the sieve that a loop over primes is in.
#[derive(Clone, Copy)]
pub(super) struct PrimeWalk {
    /// The primes in it that are still to come.
    pending: Variable,
    /// The first number past it.
    word_end: Variable,
}

impl Emitter<'_, '_> {
    /// The address of the page that holds `n`, and the place of `n` in it; or a jump to `missing`.
    fn page_of(&mut self, table: Sieved, n: Value, missing: Block) -> (Value, Value) {
        let [page_bits, slot_mask, entry_bytes, place_mask, one] =
            [table.page_bits().into(), SLOTS as i64 - 1, size_of::<Entry>() as i64, (1 << table.page_bits()) - 1, 1]
                .map(|constant| self.long(constant));
        let field = offset_of!(Context, prime_directories) + table as usize * size_of::<usize>();
        let directory = self.b.ins().load(I64, FIXED, self.context, field as i32);
        // A negative argument looks like one far past every page.
        let number = self.b.ins().ushr(n, page_bits);
        let slot = self.b.ins().band(number, slot_mask);
        let offset = self.b.ins().imul(slot, entry_bytes);
        let entry = self.b.ins().iadd(directory, offset);
        let (tag, wanted) = (self.b.ins().load(I64, TRUSTED, entry, 0), self.b.ins().iadd(number, one));
        let other = self.b.ins().icmp(IntCC::NotEqual, tag, wanted);
        self.branch_off(other, missing);
        (self.b.ins().load(I64, TRUSTED, entry, 8), self.b.ins().band(n, place_mask))
    }

    /// Starts a walk through the primes. `None` in wide code, which visits every number.
    pub(super) fn prime_walk(&mut self) -> Option<PrimeWalk> {
        let (pending, word_end) = (self.b.declare_var(I64), self.b.declare_var(I64));
        let [none, before_all] = [0, i64::MIN].map(|constant| self.long(constant));
        self.b.def_var(pending, none);
        self.b.def_var(word_end, before_all);
        (!self.wide).then_some(PrimeWalk { pending, word_end })
    }

    /// A number from `n` on, with no prime before it: the next prime, unless that lies in a page that is not sieved.
    pub(super) fn skip_composites(&mut self, PrimeWalk { pending, word_end }: PrimeWalk, n: Value) -> Value {
        let (result, take, done) = (self.b.declare_var(I64), self.block(), self.block());
        let [low_bits, one, word, ones] = [63, 1, 64, -1].map(|constant| self.long(constant));
        let refill = self.next_block();
        let left = self.b.use_var(pending);
        self.branch_off(left, take);

        let end = self.b.use_var(word_end);
        let from = self.b.ins().smax(n, end);
        self.b.def_var(result, from);
        let (page, place) = self.page_of(Sieved::IsPrime, from, done);
        let start = self.b.ins().band_not(place, low_bits);
        let (bits, later) = (self.bits_from(page, start), self.b.ins().ishl(ones, place));
        let (bits, last) = (self.b.ins().band(bits, later), self.b.ins().bor(from, low_bits));
        let end = self.b.ins().iadd(last, one);
        self.b.def_var(pending, bits);
        self.b.def_var(word_end, end);
        self.jump(refill);

        self.enter(take);
        let (left, end) = (self.b.use_var(pending), self.b.use_var(word_end));
        let (start, offset, less) =
            (self.b.ins().isub(end, word), self.b.ins().ctz(left), self.b.ins().isub(left, one));
        let (next, rest) = (self.b.ins().iadd(start, offset), self.b.ins().band(left, less));
        self.b.def_var(result, next);
        self.b.def_var(pending, rest);
        self.jump(done);
        self.enter(done);
        self.b.use_var(result)
    }

    pub(super) fn read_sieved(&mut self, function: Function, table: Sieved, argument: Int) -> Int {
        let argument = if table.admits(0) { argument } else { self.require(argument, 1, i128::MAX) };
        let (result, missing, done) = (self.b.declare_var(self.word), self.block(), self.block());
        if let Some(too_long) = self.outside(argument, i64::MIN.into(), i64::MAX.into()) {
            self.branch_off(too_long, missing);
        }
        let n = self.truncate(argument);
        let (page, place) = self.page_of(table, n, missing);
        let [one, three, seven] = [1, 3, 7].map(|constant| self.long(constant));
        let offset = if table.value_bits() == 1 {
            self.b.ins().ushr(place, three)
        } else {
            let bytes = self.long((table.value_bits() / 8).into());
            self.b.ins().imul(place, bytes)
        };
        let (address, flags) = (self.b.ins().iadd(page, offset), MemFlagsData::new().with_notrap());
        let long = match table.value_bits() {
            1 => {
                let (byte, bit) = (self.b.ins().uload8(I64, flags, address, 0), self.b.ins().band(place, seven));
                let shifted = self.b.ins().ushr(byte, bit);
                self.b.ins().band(shifted, one)
            }
            8 => self.b.ins().sload8(I64, flags, address, 0),
            32 => self.b.ins().sload32(flags, address, 0),
            _ => self.b.ins().load(I64, flags, address, 0),
        };
        let kept = self.widen(long);
        let kept = self.value(kept);
        self.b.def_var(result, kept);
        self.jump(done);

        self.b.set_cold_block(missing);
        self.enter(missing);
        if self.speculating {
            self.bail::<()>();
        } else {
            let was_rare = std::mem::replace(&mut self.facts.rare, true);
            let asked = self.builtin_in_rust(function, &[argument]);
            let asked = self.value(asked);
            self.b.def_var(result, asked);
            self.facts.rare = was_rare;
            self.jump(done);
        }
        self.enter(done);
        let value = self.b.use_var(result);
        self.unknown(value)
    }
}
