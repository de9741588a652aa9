//! Checked integer arithmetic. Each integer carries bounds, found by interval arithmetic while the code is written.
//! An operation is checked for overflow at run time unless its bounds show that it cannot overflow.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{InstBuilder, Value};
use upto_lang::Relation;
use upto_number::Function;

use super::Emitter;

/// A machine integer that lies in `low..=high`. A constant needs no instruction until it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Int {
    pub value: Option<Value>,
    pub low: i128,
    pub high: i128,
}

/// Bounds on a result, computed with saturation, so that one side is kept when the other is lost.
type Bounds = (i128, i128);

impl Int {
    pub const fn constant(value: i128) -> Self {
        Self { value: None, low: value, high: value }
    }

    pub fn known(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// The same integer, known to lie within these bounds too. If no integer does, the code is unreachable, and the
    /// old bounds are kept.
    pub fn within(self, low: i128, high: i128) -> Self {
        let (low, high) = (low.max(self.low), high.min(self.high));
        if low <= high { Self { low, high, ..self } } else { self }
    }

    /// The same integer, known to be positive. Bounds that say otherwise belong to unreachable code, and writing that
    /// must not divide by 0.
    pub fn positive(self) -> Self {
        if self.high < 1 { Self::constant(1) } else { self.within(1, i128::MAX) }
    }

    pub fn magnitude(self) -> i128 {
        self.low.saturating_abs().max(self.high.saturating_abs())
    }
}

impl Emitter<'_, '_> {
    pub(super) fn limits(&self) -> (i128, i128) {
        if self.wide { (i128::MIN, i128::MAX) } else { (i64::MIN.into(), i64::MAX.into()) }
    }

    pub(super) fn unknown(&self, value: Value) -> Int {
        let (low, high) = self.limits();
        Int { value: Some(value), low, high }
    }

    /// Whether the bounds rule out overflow. A bound at a limit of `i128` may have saturated, so it does not count.
    fn fits(&self, (low, high): Bounds) -> bool {
        self.limits().0.max(i128::MIN + 1) <= low && high <= self.limits().1.min(i128::MAX - 1)
    }

    pub(super) fn value(&mut self, int: Int) -> Value {
        match (int.known(), int.value) {
            (None, Some(value)) => value,
            _ => {
                let low = self.long(int.low as i64);
                if !self.wide {
                    return low;
                }
                let high = self.long((int.low >> 64) as i64);
                self.b.ins().iconcat(low, high)
            }
        }
    }

    pub(super) fn widen(&mut self, long: Value) -> Int {
        let value = if self.wide { self.b.ins().sextend(I128, long) } else { long };
        self.unknown(value).within(i64::MIN.into(), i64::MAX.into())
    }

    /// The low 64 bits.
    pub(super) fn truncate(&mut self, int: Int) -> Value {
        let value = self.value(int);
        if self.wide { self.b.ins().ireduce(I64, value) } else { value }
    }

    pub(super) fn zero_or_one(&mut self, truth: Value) -> Int {
        let long = self.b.ins().uextend(I64, truth);
        self.widen(long).within(0, 1)
    }

    pub(super) fn compare_ints(&mut self, relation: Relation, a: Int, b: Int) -> Value {
        let possible = [(a.low < b.high, -1), (a.low <= b.high && b.low <= a.high, 0), (a.high > b.low, 1)];
        let mut results = possible.iter().filter(|(can, _)| *can).map(|(_, sign)| relation.admits(sign.cmp(&0)));
        if let Some(first) = results.next()
            && results.all(|other| other == first)
        {
            return self.truth(first);
        }
        let code = match relation {
            Relation::Equal => IntCC::Equal,
            Relation::Unequal => IntCC::NotEqual,
            Relation::Less => IntCC::SignedLessThan,
            Relation::AtMost => IntCC::SignedLessThanOrEqual,
            Relation::Greater => IntCC::SignedGreaterThan,
            Relation::AtLeast => IntCC::SignedGreaterThanOrEqual,
        };
        let (x, y) = (self.value(a), self.value(b));
        let truth = self.b.ins().icmp(code, x, y);
        self.facts.note_comparison(truth, relation, a, b);
        truth
    }

    /// Whether `int` lies outside `low..=high`; `None` if it cannot.
    pub(super) fn outside(&mut self, int: Int, low: i128, high: i128) -> Option<Value> {
        Some(match (int.low < low, int.high > high) {
            (false, false) => return None,
            (true, false) => self.compare_ints(Relation::Less, int, Int::constant(low)),
            (false, true) => self.compare_ints(Relation::Greater, int, Int::constant(high)),
            (true, true) => {
                let [value, start, length] =
                    [int, Int::constant(low), Int::constant(high.wrapping_sub(low))].map(|int| self.value(int));
                let offset = self.b.ins().isub(value, start);
                self.b.ins().icmp(IntCC::UnsignedGreaterThan, offset, length)
            }
        })
    }

    /// Bails unless `int` lies in `low..=high`.
    pub(super) fn require(&mut self, int: Int, low: i128, high: i128) -> Int {
        let int = self.facts.refine(int);
        if let Some(outside) = self.outside(int, low, high) {
            self.bail_if(outside);
            self.facts.note_bounds(int.within(low, high));
        }
        int.within(low, high)
    }

    pub(super) fn require_long(&mut self, int: Int) -> Value {
        let int = self.require(int, i64::MIN.into(), i64::MAX.into());
        self.truncate(int)
    }

    fn arithmetic(&mut self, function: Function, a: Int, b: Int, bounds: Bounds) -> Int {
        let safe = self.fits(bounds);
        let (low, high) = bounds;
        if safe && low == high {
            return Int::constant(low);
        }
        if let (false, Function::Multiply, Some((factor, other))) =
            (safe, function, a.known().zip(Some(b)).or(b.known().zip(Some(a))))
            && other.known().is_none()
        {
            // A bound on the other factor is a cheaper check, and leaves room for an addition without one.
            let most = self.limits().1 / 2 / factor.saturating_abs().max(1);
            let other = self.require(other, -most, most);
            return if other.magnitude() <= most { self.multiply(other, Int::constant(factor)) } else { other };
        }
        if !safe && self.wide && function == Function::Multiply {
            return self.multiply_wide(a, b).within(low, high);
        }
        let (x, y) = (self.value(a), self.value(b));
        let value = if safe {
            match function {
                Function::Add => self.b.ins().iadd(x, y),
                Function::Subtract => self.b.ins().isub(x, y),
                _ => self.multiply_unchecked((a, x), (b, y)),
            }
        } else {
            let (value, overflow) = match function {
                Function::Add => self.b.ins().sadd_overflow(x, y),
                Function::Subtract => self.b.ins().ssub_overflow(x, y),
                _ => self.b.ins().smul_overflow(x, y),
            };
            self.bail_if(overflow);
            value
        };
        self.unknown(value).within(low, high)
    }

    /// Times 3, 5 or 9 is a shift and a sum, which processors do in one step.
    fn multiply_unchecked(&mut self, (a, x): (Int, Value), (b, y): (Int, Value)) -> Value {
        match (a.known().map(|factor| (factor, y))).or(b.known().map(|factor| (factor, x))) {
            Some((factor @ (3 | 5 | 9), other)) if !self.wide => {
                let places = self.long((factor - 1).ilog2().into());
                let shifted = self.b.ins().ishl(other, places);
                self.b.ins().iadd(other, shifted)
            }
            _ => self.b.ins().imul(x, y),
        }
    }

    /// Factors that fit in 64 bits cannot overflow, and multiply inline; the rest go to Rust.
    fn multiply_wide(&mut self, a: Int, b: Int) -> Int {
        let product = self.b.declare_var(I128);
        let (x, y) = (self.value(a), self.value(b));
        let wrapped = self.b.ins().imul(x, y);
        self.b.def_var(product, wrapped);
        let risks = [a, b].map(|factor| self.outside(factor, -i128::from(i64::MAX), i64::MAX.into()));
        if let Some(risk) = risks.into_iter().flatten().reduce(|a, b| self.b.ins().bor(a, b)) {
            self.when(risk, true, |this| {
                let checked = this.builtin_in_rust(Function::Multiply, &[a, b]);
                let checked = this.value(checked);
                this.b.def_var(product, checked);
                Some(())
            });
        }
        let value = self.b.use_var(product);
        self.unknown(value)
    }

    pub(super) fn add(&mut self, a: Int, b: Int) -> Int {
        match (a.known(), b.known()) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            (_, Some(constant)) if let Some(known) = self.facts.result(Function::Add, a, constant) => known,
            _ => self.arithmetic(Function::Add, a, b, (a.low.saturating_add(b.low), a.high.saturating_add(b.high))),
        }
    }

    pub(super) fn subtract(&mut self, a: Int, b: Int) -> Int {
        if b.known() == Some(0) {
            return a;
        }
        if let Some(known) = b.known().and_then(|b| self.facts.result(Function::Subtract, a, b)) {
            return known;
        }
        self.arithmetic(Function::Subtract, a, b, (a.low.saturating_sub(b.high), a.high.saturating_sub(b.low)))
    }

    pub(super) fn negate(&mut self, a: Int) -> Int {
        self.subtract(Int::constant(0), a)
    }

    pub(super) fn multiply(&mut self, a: Int, b: Int) -> Int {
        match (a.known(), b.known()) {
            (Some(1), _) => b,
            (_, Some(1)) => a,
            _ => {
                let corners = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
                let bounds = corners.iter().fold((i128::MAX, i128::MIN), |(low, high), (x, y)| {
                    (low.min(x.saturating_mul(*y)), high.max(x.saturating_mul(*y)))
                });
                self.arithmetic(Function::Multiply, a, b, bounds)
            }
        }
    }

    pub(super) fn select(&mut self, condition: Value, a: Int, b: Int) -> Int {
        if a == b {
            return a;
        }
        let (x, y) = (self.value(a), self.value(b));
        let chosen = if self.wide {
            // By halves: Cranelift turns a whole one into a 128-bit `min` or `max`, which it cannot lower.
            let ((x_low, x_high), (y_low, y_high)) = (self.b.ins().isplit(x), self.b.ins().isplit(y));
            let (low, high) =
                (self.b.ins().select(condition, x_low, y_low), self.b.ins().select(condition, x_high, y_high));
            self.b.ins().iconcat(low, high)
        } else {
            self.b.ins().select(condition, x, y)
        };
        Int { value: Some(chosen), low: a.low.min(b.low), high: a.high.max(b.high) }
    }

    /// `(a, b)`, all negated if need be to make `b` positive. Bails if `b` is 0.
    pub(super) fn with_positive(&mut self, a: &[Int], b: Int) -> (Vec<Int>, Int) {
        if b.low <= 0 && 0 <= b.high {
            let zero = self.compare_ints(Relation::Equal, b, Int::constant(0));
            self.bail_if(zero);
        }
        let negative = self.compare_ints(Relation::Less, b, Int::constant(0));
        let mut flip = |int: Int| match (b.low >= 0, b.high <= 0) {
            (true, _) => int,
            (_, true) => self.negate(int),
            _ => {
                let negated = self.negate(int);
                self.select(negative, negated, int)
            }
        };
        let (a, b) = (a.iter().map(|&int| flip(int)).collect(), flip(b));
        (a, b.positive())
    }

    /// `(a // b, a % b)` for a positive `b`.
    pub(super) fn divide_by_positive(&mut self, a: Int, b: Int) -> (Int, Int) {
        let b = b.positive();
        if b.known() == Some(1) {
            return (a, Int::constant(0));
        }
        if let Some((a, b)) = a.known().zip(b.known()) {
            return (Int::constant(a.div_euclid(b)), Int::constant(a.rem_euclid(b)));
        }
        let known = |function| b.known().and_then(|b| self.facts.result(function, a, b));
        if let Some(both) = known(Function::FloorDivide).zip(known(Function::Remainder)) {
            return both;
        }
        let (x, y) = (self.value(a), self.value(b));
        let (quotient, rest) = if let Some(power) = b.known().filter(|b| b.count_ones() == 1) {
            let (shift, mask) = (self.long(power.trailing_zeros().into()), self.value(Int::constant(power - 1)));
            (self.b.ins().sshr(x, shift), self.b.ins().band(x, mask))
        } else {
            let quotient = if self.wide {
                let quotient = self.builtin_in_rust(Function::FloorDivide, &[a, b]);
                self.value(quotient)
            } else if a.low >= 0 {
                self.b.ins().udiv(x, y)
            } else {
                // For negative x, floor(x/y) is the complement of (complement of x)/y.
                let places = self.long(63);
                let sign = self.b.ins().sshr(x, places);
                let flipped = self.b.ins().bxor(x, sign);
                let quotient = self.b.ins().udiv(flipped, y);
                self.b.ins().bxor(quotient, sign)
            };
            let product = self.b.ins().imul(quotient, y);
            (quotient, self.b.ins().isub(x, product))
        };
        let low = a.low.div_euclid(b.low).min(a.low.div_euclid(b.high));
        let high = a.high.div_euclid(b.low).max(a.high.div_euclid(b.high));
        let (quotient, rest) = (self.unknown(quotient).within(low, high), self.unknown(rest).within(0, b.high - 1));
        if let Some(b) = b.known() {
            self.facts.note_result(Function::FloorDivide, a, b, quotient);
            self.facts.note_result(Function::Remainder, a, b, rest);
        }
        (quotient, rest)
    }

    /// `floor(b*sqrt(d))`, and 1 or 0 for whether the product lies above it.
    pub(super) fn floor_root(&mut self, b: Int, d: Int) -> (Int, Int) {
        let negative = self.compare_ints(Relation::Less, b, Int::constant(0));
        let size = if b.low >= 0 {
            b
        } else {
            let negated = self.negate(b);
            self.select(negative, negated, b).within(0, i128::MAX)
        };
        let (root, inexact) = match d.known().filter(|&d| !self.wide && d.isqrt().pow(2) != d) {
            Some(d) => (self.floor_constant_root(size, d), self.compare_ints(Relation::Unequal, b, Int::constant(0))),
            None => {
                let square = self.multiply(size, size);
                let square = self.multiply(square, d);
                let root = self.builtin_in_rust(Function::Isqrt, &[square]).within(0, square.high.max(0).isqrt());
                let back = self.multiply(root, root);
                (root, self.compare_ints(Relation::Unequal, back, square))
            }
        };
        let inexact = self.zero_or_one(inexact);
        if b.low >= 0 {
            return (root, inexact);
        }
        let negated = self.negate(root);
        let below = self.subtract(negated, inexact);
        (self.select(negative, below, root), inexact)
    }

    /// `floor(size*sqrt(d))` for `size >= 0` and a constant `d`. Multiplying by `sqrt(d)` to 64 binary places gives a
    /// guess `g` that is the floor or one less. The sign of `d*size^2 - (g + 1)^2` tells which, and that difference
    /// is small enough for arithmetic modulo 2^64 to get it exactly.
    fn floor_constant_root(&mut self, size: Int, d: i128) -> Int {
        let whole = d.isqrt();
        let size = self.require(size, 0, (1 << 60) / (whole + 1));
        let scaled = (upto_number::UBig::from(d as u128) << 128).nth_root(2);
        let fraction = u128::try_from(scaled).map_or(0, |scaled| scaled as u64);
        let [size_value, fraction, whole_value, d, one] =
            [self.value(size), self.long(fraction as i64), self.long(whole as i64), self.long(d as i64), self.long(1)];
        let (high, low) = (self.b.ins().imul(size_value, whole_value), self.b.ins().umulhi(size_value, fraction));
        let guess = self.b.ins().iadd(high, low);
        let above = self.b.ins().iadd(guess, one);
        let (square, above_square) = (self.b.ins().imul(size_value, size_value), self.b.ins().imul(above, above));
        let target = self.b.ins().imul(square, d);
        let gap = self.b.ins().isub(target, above_square);
        let short = self.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, gap, 0);
        let root = self.b.ins().select(short, above, guess);
        self.unknown(root).within(0, size.high.saturating_mul(whole + 1))
    }
}
