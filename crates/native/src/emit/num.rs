//! Rationals and quadratic surds as a few machine integers, not reduced to lowest terms at run time. For an integer
//! every extra part is a constant, and no instruction is written for it.

use cranelift_codegen::ir::{InstBuilder, Value};
use upto_lang::Relation;
use upto_number::{Gcd, IBig, Number};

use super::{Emitter, Int};

const ZERO: Int = Int::constant(0);
const ONE: Int = Int::constant(1);

/// `(whole + factor*sqrt(radicand))/over`, with `over > 0` and `radicand >= 0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Num {
    pub whole: Int,
    pub factor: Int,
    pub radicand: Int,
    pub over: Int,
}

impl From<Int> for Num {
    fn from(whole: Int) -> Self {
        Self { whole, factor: ZERO, radicand: ZERO, over: ONE }
    }
}

impl Num {
    pub fn is_rational(self) -> bool {
        self.factor.known() == Some(0)
    }

    /// Whether one square root serves for both.
    pub fn has_the_root_of(self, other: Self) -> bool {
        let (own, others) = (self.radicand, other.radicand);
        self.is_rational()
            || other.is_rational()
            || own.known().map_or(own.value == others.value, |d| others.known() == Some(d))
    }

    pub fn as_int(self) -> Option<Int> {
        (self.is_rational() && self.over.known() == Some(1)).then_some(self.whole)
    }

    /// Cancels the common factor, if the numerator's parts and the denominator are constants.
    fn reduced(self) -> Self {
        let (Some(whole), Some(factor), Some(over)) = (self.whole.known(), self.factor.known(), self.over.known())
        else {
            return self;
        };
        let shared = over.unsigned_abs().gcd(whole.unsigned_abs()).gcd(factor.unsigned_abs()) as i128;
        let [whole, factor, over] = [whole, factor, over].map(|part| Int::constant(part / shared));
        Self { whole, factor, over, ..self }
    }
}

pub(super) fn lcm(a: i128, b: i128) -> Option<i128> {
    (a / a.unsigned_abs().gcd(b.unsigned_abs()) as i128).checked_mul(b)
}

impl Emitter<'_, '_> {
    /// `None` if a part is too long for a word.
    pub(super) fn constant_num(&self, number: &Number) -> Option<Num> {
        let (low, high) = self.limits();
        let part = |big: IBig| i128::try_from(big).ok().filter(|part| (low..=high).contains(part)).map(Int::constant);
        if let Number::Surd(surd) = number {
            let (whole, factor, over) = surd.over_one_denominator();
            let radicand = part(surd.radicand.clone().into())?;
            return Some(Num { whole: part(whole)?, factor: part(factor)?, radicand, over: part(over)? });
        }
        let (numerator, denominator) = number.rational()?.into_parts();
        Some(Num { over: part(denominator.into())?, ..part(numerator)?.into() })
    }

    /// Bails unless the number is an integer.
    pub(super) fn whole(&mut self, num: Num) -> Int {
        self.require(num.factor, 0, 0);
        let (quotient, rest) = self.divide_by_positive(num.whole, num.over);
        self.require(rest, 0, 0);
        quotient
    }

    fn shared_radicand(&mut self, x: Num, y: Num) -> Option<Int> {
        if x.has_the_root_of(y) { Some(if x.is_rational() { y.radicand } else { x.radicand }) } else { self.bail() }
    }

    /// The numerator multiplied by `by`, with `over` as the denominator: the same number if `over` is `by*num.over`.
    pub(super) fn expand(&mut self, num: Num, by: Int, over: Int) -> Num {
        Num { whole: self.multiply(num.whole, by), factor: self.multiply(num.factor, by), over, ..num }
    }

    /// Both numbers over one denominator and one root. Without `exact_over` the denominator is not
    /// computed, which serves for a comparison.
    fn align(&mut self, x: Num, y: Num, exact_over: bool) -> Option<(Num, Num)> {
        let radicand = self.shared_radicand(x, y)?;
        let (x, y) = (Num { radicand, ..x }, Num { radicand, ..y });
        if x.over == y.over {
            return Some((x, y));
        }
        let common = x.over.known().zip(y.over.known()).and_then(|(a, b)| lcm(a, b));
        let (by_x, by_y, over) = match common.filter(|&common| common <= self.limits().1) {
            Some(over) => (Int::constant(over / x.over.low), Int::constant(over / y.over.low), Int::constant(over)),
            None if exact_over => (y.over, x.over, self.multiply(x.over, y.over).positive()),
            None => (y.over, x.over, ONE),
        };
        Some((self.expand(x, by_x, over), self.expand(y, by_y, over)))
    }

    pub(super) fn add_nums(&mut self, x: Num, y: Num) -> Option<Num> {
        let (x, y) = self.align(x, y, true)?;
        Some(Num { whole: self.add(x.whole, y.whole), factor: self.add(x.factor, y.factor), ..x })
    }

    pub(super) fn subtract_nums(&mut self, x: Num, y: Num) -> Option<Num> {
        let (x, y) = self.align(x, y, true)?;
        Some(Num { whole: self.subtract(x.whole, y.whole), factor: self.subtract(x.factor, y.factor), ..x })
    }

    pub(super) fn negate_num(&mut self, x: Num) -> Num {
        Num { whole: self.negate(x.whole), factor: self.negate(x.factor), ..x }
    }

    pub(super) fn multiply_nums(&mut self, x: Num, y: Num) -> Option<Num> {
        let radicand = self.shared_radicand(x, y)?;
        let (wholes, factors) = (self.multiply(x.whole, y.whole), self.multiply(x.factor, y.factor));
        let (left, right) = (self.multiply(x.whole, y.factor), self.multiply(x.factor, y.whole));
        let roots = self.multiply(factors, radicand);
        let (whole, factor) = (self.add(wholes, roots), self.add(left, right));
        Some(Num { whole, factor, radicand, over: self.multiply(x.over, y.over).positive() }.reduced())
    }

    pub(super) fn reciprocal(&mut self, x: Num) -> Num {
        if x.is_rational() {
            let (above, over) = self.with_positive(&[x.over], x.whole);
            return Num { over, ..above[0].into() };
        }
        let (wholes, factors) = (self.multiply(x.whole, x.whole), self.multiply(x.factor, x.factor));
        let roots = self.multiply(factors, x.radicand);
        let (norm, conjugate) = (self.subtract(wholes, roots), self.negate(x.factor));
        let above = [self.multiply(x.whole, x.over), self.multiply(conjugate, x.over)];
        let (above, over) = self.with_positive(&above, norm);
        Num { whole: above[0], factor: above[1], radicand: x.radicand, over }.reduced()
    }

    pub(super) fn divide_nums(&mut self, x: Num, y: Num) -> Option<Num> {
        let reciprocal = self.reciprocal(y);
        self.multiply_nums(x, reciprocal)
    }

    /// The floor of the numerator, and 1 if the numerator exceeds it, else 0.
    fn floor_above(&mut self, x: Num) -> (Int, Int) {
        if x.is_rational() {
            return (x.whole, ZERO);
        }
        let (root, inexact) = self.floor_root(x.factor, x.radicand);
        (self.add(x.whole, root), inexact)
    }

    pub(super) fn floor(&mut self, x: Num) -> Int {
        let (above, _) = self.floor_above(x);
        self.divide_by_positive(above, x.over).0
    }

    pub(super) fn compare_nums(&mut self, relation: Relation, x: Num, y: Num) -> Option<Value> {
        let (x, y) = self.align(x, y, false)?;
        if x.is_rational() && y.is_rational() {
            return Some(self.compare_ints(relation, x.whole, y.whole));
        }
        let difference = self.subtract_nums(x, y)?;
        let (floor, inexact) = self.floor_above(difference);
        // Twice the floor, plus one for a remainder, has the sign of the difference.
        let twice = self.add(floor, floor);
        let sign = self.add(twice, inexact);
        Some(self.compare_ints(relation, sign, ZERO))
    }

    pub(super) fn select_num(&mut self, condition: Value, x: Num, y: Num) -> Option<Num> {
        let radicand = self.shared_radicand(x, y)?;
        let [whole, factor, over] =
            [(x.whole, y.whole), (x.factor, y.factor), (x.over, y.over)].map(|(a, b)| self.select(condition, a, b));
        Some(Num { whole, factor, radicand, over })
    }

    pub(super) fn square_root(&mut self, x: Num) -> Num {
        self.require(x.factor, 0, 0);
        let whole = self.require(x.whole, 0, i128::MAX);
        let radicand = self.multiply(whole, x.over);
        // A negative constant has bailed above, so any radicand will do in its place.
        let radicand = if radicand.high < 0 { ZERO } else { radicand };
        Num { whole: ZERO, factor: ONE, radicand, over: x.over }
    }

    pub(super) fn both(&mut self, a: Value, b: Value) -> Value {
        self.b.ins().band(a, b)
    }

    pub(super) fn not(&mut self, truth: Value) -> Value {
        let one = self.truth(true);
        self.b.ins().bxor(truth, one)
    }

    pub(super) fn is_zero(&mut self, value: Value) -> Value {
        self.b.ins().icmp_imm_s(cranelift_codegen::ir::condcodes::IntCC::Equal, value, 0)
    }
}
