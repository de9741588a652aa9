//! Reads functions such as `is_prime` straight from the pages of values that `upto-primes` has sieved, and calls Rust
//! only for an argument whose page is not in this thread's directory.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData};
use upto_number::Function;
use upto_primes::{Entry, SLOTS, Sieved};

use super::{Emitter, FIXED, Int, TRUSTED};
use crate::runtime::context::Context;

impl Emitter<'_, '_> {
    pub(super) fn read_sieved(&mut self, function: Function, table: Sieved, argument: Int) -> Int {
        let argument = if table.admits(0) { argument } else { self.require(argument, 1, i128::MAX) };
        let (result, missing, done) = (self.b.declare_var(self.word), self.block(), self.block());
        if let Some(too_long) = self.outside(argument, i64::MIN.into(), i64::MAX.into()) {
            self.branch_off(too_long, missing);
        }
        // A negative argument looks like one far past every page.
        let n = self.truncate(argument);
        let [page_bits, slot_mask, entry_bytes, place_mask, one, three, seven] = [
            table.page_bits().into(),
            SLOTS as i64 - 1,
            size_of::<Entry>() as i64,
            (1 << table.page_bits()) - 1,
            1,
            3,
            7,
        ]
        .map(|constant| self.long(constant));
        let field = offset_of!(Context, prime_directories) + table as usize * size_of::<usize>();
        let directory = self.b.ins().load(I64, FIXED, self.context, field as i32);
        let number = self.b.ins().ushr(n, page_bits);
        let slot = self.b.ins().band(number, slot_mask);
        let offset = self.b.ins().imul(slot, entry_bytes);
        let entry = self.b.ins().iadd(directory, offset);
        let (tag, wanted) = (self.b.ins().load(I64, TRUSTED, entry, 0), self.b.ins().iadd(number, one));
        let other = self.b.ins().icmp(IntCC::NotEqual, tag, wanted);
        self.branch_off(other, missing);

        let (page, place) = (self.b.ins().load(I64, TRUSTED, entry, 8), self.b.ins().band(n, place_mask));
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
        let was_rare = std::mem::replace(&mut self.facts.rare, true);
        let asked = self.builtin_in_rust(function, &[argument]);
        let asked = self.value(asked);
        self.b.def_var(result, asked);
        self.facts.rare = was_rare;
        self.jump(done);
        self.enter(done);
        let value = self.b.use_var(result);
        self.unknown(value)
    }
}
