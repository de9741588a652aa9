//! Operators and built-in functions: inline where that is short, and else a call to Rust.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use upto_lang::{Expr, Relation};
use upto_number::Function;

use super::expr::Want;
use super::num::Num;
use super::reals::needs_reals;
use super::{Emitter, Int, TRUSTED, Val};
use crate::runtime::context::Context;
use crate::runtime::{helpers, primes, words};

const ZERO: Int = Int::constant(0);

impl Emitter<'_, '_> {
    pub(super) fn apply(&mut self, function: Function, args: &[Expr], want: Want) -> Option<Val> {
        use Function as F;
        if function == Function::Remainder && args[0].is_built_on_a_power() {
            return self.residue(&args[0], &args[1]).map(Val::from);
        }
        let is_continuous = matches!(
            function,
            F::Add | F::Subtract | F::Multiply | F::Divide | F::Negate | F::Abs | F::Min | F::Max | F::Sqrt
        );
        let is_approximate =
            matches!(function, F::Floor | F::Ceil | F::Sign) || (is_continuous && want == Want::Approximate);
        let vals = self.eval_all(args, if is_approximate { Want::Approximate } else { Want::Any })?;
        if needs_reals(function, &vals, want) {
            return self.apply_to_reals(function, &vals);
        }
        let nums: Vec<Num> = vals.iter().map(|val| self.num(val)).collect::<Option<_>>()?;
        self.apply_to(function, &nums)
    }

    pub(super) fn apply_to(&mut self, function: Function, nums: &[Num]) -> Option<Val> {
        use Function as F;
        let (x, y) = (nums[0], nums[nums.len() - 1]);
        Some(Val::Num(match function {
            F::Add => self.add_nums(x, y)?,
            F::Subtract => self.subtract_nums(x, y)?,
            F::Multiply => self.multiply_nums(x, y)?,
            F::Divide => self.divide_nums(x, y)?,
            F::Negate => self.negate_num(x),
            F::FloorDivide | F::Remainder => self.floor_divide(function, x, y)?,
            F::Power => self.power(x, y)?,
            F::Min | F::Max => self.extreme(function, x, y)?,
            F::Abs => {
                let negated = self.negate_num(x);
                let size = self.extreme(F::Max, x, negated)?;
                if size.is_rational() { Num { whole: size.whole.within(0, i128::MAX), ..size } } else { size }
            }
            F::Sign => {
                let above = self.compare_nums(Relation::Greater, x, ZERO.into())?;
                let below = self.compare_nums(Relation::Less, x, ZERO.into())?;
                let (above, below) = (self.zero_or_one(above), self.zero_or_one(below));
                self.subtract(above, below).into()
            }
            F::Floor => self.floor(x).into(),
            F::Ceil if x.as_int().is_some() => x,
            F::Ceil => {
                let negated = self.negate_num(x);
                let floor = self.floor(negated);
                self.negate(floor).into()
            }
            F::Sqrt => self.square_root(x),
            F::Numerator | F::Denominator => {
                self.require(x.factor, 0, 0);
                let shared = self.builtin_in_rust(F::Gcd, &[x.whole, x.over]).within(1, x.over.high);
                self.divide_by_positive(if function == F::Numerator { x.whole } else { x.over }, shared).0.into()
            }
            _ => {
                let ints: Vec<Int> = nums.iter().map(|&num| self.whole(num)).collect();
                return Some(self.apply_to_ints(function, &ints));
            }
        }))
    }

    fn extreme(&mut self, function: Function, x: Num, y: Num) -> Option<Num> {
        let relation = if function == Function::Min { Relation::Less } else { Relation::Greater };
        let first = self.compare_nums(relation, x, y)?;
        let chosen = self.select_num(first, x, y)?;
        Some(match x.as_int().zip(y.as_int()) {
            Some((a, b)) if function == Function::Min => chosen.whole.within(i128::MIN, a.high.min(b.high)).into(),
            Some((a, b)) => chosen.whole.within(a.low.max(b.low), i128::MAX).into(),
            None => chosen,
        })
    }

    fn floor_divide(&mut self, function: Function, x: Num, y: Num) -> Option<Num> {
        let quotient = match x.as_int().zip(y.as_int()) {
            Some((a, b)) => {
                let (above, positive) = self.with_positive(&[a], b);
                let (quotient, rest) = self.divide_by_positive(above[0], positive);
                if function == Function::Remainder && b.low >= 0 {
                    return Some(rest.into());
                }
                quotient
            }
            None => {
                let ratio = self.divide_nums(x, y)?;
                self.floor(ratio)
            }
        };
        if function == Function::FloorDivide {
            return Some(quotient.into());
        }
        let product = self.multiply_nums(y, quotient.into())?;
        self.subtract_nums(x, product)
    }

    fn power(&mut self, base: Num, exponent: Num) -> Option<Num> {
        let exponent = self.whole(exponent);
        if let Some(count) = exponent.known().filter(|count| count.unsigned_abs() < 128) {
            let base = if count < 0 { self.reciprocal(base) } else { base };
            let mut result = Num::from(Int::constant(1));
            for bit in (0..7).rev() {
                result = self.multiply_nums(result, result)?;
                if count.abs() >> bit & 1 == 1 {
                    result = self.multiply_nums(result, base)?;
                }
            }
            return Some(result);
        }
        let base = self.whole(base);
        Some(Num::from(match base.known() {
            Some(-1) => {
                let odd = self.divide_by_positive(exponent, Int::constant(2)).1;
                let twice = self.add(odd, odd);
                self.subtract(Int::constant(1), twice)
            }
            Some(2) => {
                let exponent = self.require(exponent, 0, if self.wide { 126 } else { 62 });
                let (one, places) = (self.value(Int::constant(1)), self.truncate(exponent));
                let value = self.b.ins().ishl(one, places);
                self.unknown(value).within(1, 1 << exponent.high.clamp(0, 126))
            }
            _ => self.builtin_in_rust(Function::Power, &[base, exponent]),
        }))
    }

    fn apply_to_ints(&mut self, function: Function, ints: &[Int]) -> Val {
        use Function as F;
        let (a, b) = (ints[0], ints[ints.len() - 1]);
        let result = match function {
            F::Even | F::Odd => {
                let rest = self.divide_by_positive(a, Int::constant(2)).1;
                let relation = if function == F::Even { Relation::Equal } else { Relation::Unequal };
                return Val::Truth(self.compare_ints(relation, rest, ZERO));
            }
            F::Xor | F::BitAnd | F::BitOr => {
                let (x, y) = (self.value(a), self.value(b));
                let value = match function {
                    F::Xor => self.b.ins().bxor(x, y),
                    F::BitAnd => self.b.ins().band(x, y),
                    _ => self.b.ins().bor(x, y),
                };
                let ones = (u128::MAX >> (a.high.max(b.high).max(1)).leading_zeros()) as i128;
                if a.low >= 0 && b.low >= 0 { self.unknown(value).within(0, ones) } else { self.unknown(value) }
            }
            F::IsSquarefree => self.read_sieved(F::Mobius, upto_primes::Sieved::Mobius, a),
            F::Popcount if !self.wide => {
                let a = self.require(a, 0, i128::MAX);
                let value = self.value(a);
                let count = self.b.ins().popcnt(value);
                self.unknown(count).within(0, 63)
            }
            F::Fib | F::Lucas if !self.wide => self.facts.result(function, a, 0).unwrap_or_else(|| {
                let term =
                    self.look_up(if function == F::Fib { words::FIBONACCI.to_vec() } else { words::LUCAS.to_vec() }, a);
                self.facts.note_result(function, a, 0, term);
                term
            }),
            _ => {
                let (low, high) = function.result_bounds(a.magnitude(), b.magnitude());
                let result = match primes::table_of(function) {
                    Some(table) => self.read_sieved(function, table, a),
                    None => self.builtin_in_rust(function, ints),
                };
                result.within(low, high)
            }
        };
        if function.is_test() { Val::Truth(self.compare_ints(Relation::Unequal, result, ZERO)) } else { result.into() }
    }

    /// An item of a constant array. Bails if there is none.
    pub(super) fn look_up(&mut self, items: Vec<i64>, index: Int) -> Int {
        let (low, high) = (items.iter().min().copied().unwrap_or(0), items.iter().max().copied().unwrap_or(0));
        let index = self.require(index, 0, items.len() as i128 - 1);
        let (base, index, eight) = (self.array(items), self.truncate(index), self.long(8));
        let offset = self.b.ins().imul(index, eight);
        let address = self.b.ins().iadd(base, offset);
        let item = self.b.ins().load(I64, TRUSTED.with_readonly(), address, 0);
        self.widen(item).within(low.into(), high.into())
    }

    pub(super) fn builtin_in_rust(&mut self, function: Function, ints: &[Int]) -> Int {
        let selector = function as usize | if self.speculating { helpers::ONLY_IF_QUICK } else { 0 };
        if self.wide {
            return self.ask_helper(helpers::wide_builtin, selector, ints, 1)[0];
        }
        let mut args = vec![self.context, self.long(selector as i64)];
        args.extend([0, 1, 2].map(|index| self.value(ints.get(index).copied().unwrap_or(ZERO))));
        let result = self.call_rust(helpers::narrow_builtin as *const (), &args);
        let failed = self.b.ins().icmp_imm_s(IntCC::Equal, result, helpers::FAILED);
        self.when(failed, true, |this| {
            let status = this.load_field(offset_of!(Context, failure));
            this.leave_with(status)
        });
        self.unknown(result)
    }
}
