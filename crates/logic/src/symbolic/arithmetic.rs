//! The built-in functions on unknown numbers.
//!
//! Linear operations are exact. Of other results only enough is kept to show that later operations cannot fail:
//! whether they are integers, which square root they may involve, and how many bits they may have.

use upto_lang::TupleShaped;
use upto_lang::{Relation, Value};
use upto_number::{BitTest, Function, IBig, Number, RBig};

use super::{Evaluator, Symbol};
use crate::formula::{Formula, Linear};

/// So far below the longest number allowed that one more operation cannot reach it.
const MAX_BITS: u64 = upto_number::MAX_BITS / 64;
const MAX_EXPONENT: i64 = 16;

/// A linear form over a constant denominator, not always in lowest terms.
#[derive(Clone, Debug)]
pub struct Fraction {
    numerator: Linear,
    /// Positive.
    denominator: IBig,
}

/// What is known of a number that may depend on the unknowns.
#[derive(Clone, Debug)]
pub enum Quantity {
    /// It is this number at every point.
    Constant(Number),
    /// It is exactly this fraction, whose numerator is not constant.
    Fraction(Fraction),
    /// Some element of the field that `root` generates over the rationals.
    Opaque {
        /// A quadratic surd, or 1 if the number is rational.
        root: Number,
        /// A bound on the number's length in bits.
        bits: u64,
    },
}

impl From<Linear> for Quantity {
    fn from(numerator: Linear) -> Self {
        Self::ratio(numerator, IBig::ONE)
    }
}

impl Quantity {
    fn ratio(numerator: Linear, denominator: IBig) -> Self {
        match numerator.as_constant() {
            Some(value) => Self::Constant(RBig::from_parts_signed(value.clone(), denominator).into()),
            None => Self::Fraction(Fraction { numerator, denominator }),
        }
    }

    fn fraction(&self) -> Option<Fraction> {
        match self {
            Self::Constant(number) => number.rational().map(RBig::into_parts).map(|(numerator, denominator)| {
                Fraction { numerator: Linear::constant(numerator), denominator: denominator.into() }
            }),
            Self::Fraction(fraction) => Some(fraction.clone()),
            Self::Opaque { .. } => None,
        }
    }

    fn root(&self) -> Option<&Number> {
        match self {
            Self::Constant(root) | Self::Opaque { root, .. } => root.rational().is_none().then_some(root),
            Self::Fraction(_) => None,
        }
    }

    /// Both numerators over a common denominator, and that denominator.
    fn aligned(&self, other: &Self) -> Option<(Linear, Linear, IBig)> {
        let (a, b) = (self.fraction()?, other.fraction()?);
        if a.denominator == b.denominator {
            return Some((a.numerator, b.numerator, a.denominator));
        }
        Some((a.numerator.times(&b.denominator), b.numerator.times(&a.denominator), a.denominator * b.denominator))
    }
}

impl Evaluator<'_> {
    fn bits(&self, quantity: &Quantity) -> u64 {
        match quantity {
            Quantity::Constant(number) => number.bits(),
            Quantity::Fraction(part) => self.logic.bits(&part.numerator) + part.denominator.bit_len() as u64,
            Quantity::Opaque { bits, .. } => *bits,
        }
    }

    /// An unknown result of arithmetic on the two. `None` if they lie in different quadratic fields.
    fn opaque(&self, left: &Quantity, right: &Quantity) -> Option<Quantity> {
        if let Some((left, right)) = left.root().zip(right.root()) {
            left.plus(right).ok()?;
        }
        let root = left.root().or(right.root()).cloned().unwrap_or(Number::ONE);
        Some(Quantity::Opaque { root, bits: 3 * (self.bits(left) + self.bits(right)) })
    }

    /// The value as an integer. A failure is recorded wherever it is not one.
    pub fn integer(&mut self, symbol: &Symbol) -> Linear {
        let fraction = if let Symbol::Number(quantity) = symbol { quantity.fraction() } else { None };
        let Some(Fraction { numerator, denominator }) = fraction else {
            if !matches!(symbol, Symbol::Undefined) {
                self.give_up();
            }
            return Linear::default();
        };
        let whole = self.logic.floor(&numerator, &denominator);
        self.fail_where(!self.logic.equal(&whole.times(&denominator), &numerator));
        whole
    }

    pub(super) fn natural(&mut self, symbol: &Symbol) -> Linear {
        let whole = self.integer(symbol);
        self.fail_where(!self.logic.non_negative(&whole));
        whole
    }

    pub(super) fn compare_quantities(&self, relation: Relation, left: &Quantity, right: &Quantity) -> Formula {
        if let (Quantity::Constant(left), Quantity::Constant(right)) = (left, right) {
            return relation.admits(left.cmp(right)).into();
        }
        let Some((left, right, _)) = left.aligned(right) else { return self.logic.unknown_truth() };
        match relation {
            Relation::Equal => self.logic.equal(&left, &right),
            Relation::Unequal => !self.logic.equal(&left, &right),
            Relation::AtMost => self.logic.at_most(&left, &right),
            Relation::Greater => !self.logic.at_most(&left, &right),
            Relation::AtLeast => self.logic.at_most(&right, &left),
            Relation::Less => !self.logic.at_most(&right, &left),
        }
    }

    pub(super) fn choose_quantity(&self, condition: Formula, then: &Quantity, other: &Quantity) -> Option<Quantity> {
        match then.aligned(other) {
            Some((a, b, denominator)) => Some(Quantity::ratio(self.logic.choice(condition, &a, &b), denominator)),
            None => self.opaque(then, other),
        }
    }

    fn sum(&self, left: &Quantity, right: &Quantity) -> Option<Quantity> {
        match left.aligned(right) {
            Some((a, b, denominator)) => Some(Quantity::ratio(&a + &b, denominator)),
            None => self.opaque(left, right),
        }
    }

    fn product(&self, left: &Quantity, right: &Quantity) -> Option<Quantity> {
        let Some((a, b)) = left.fraction().zip(right.fraction()) else { return self.opaque(left, right) };
        Some(Quantity::ratio(self.logic.product(&a.numerator, &b.numerator), a.denominator * b.denominator))
    }

    fn negation(&self, quantity: &Quantity) -> Option<Quantity> {
        self.product(quantity, &Quantity::Constant((-1i64).into()))
    }

    fn quotient(&mut self, left: &Quantity, right: &Quantity) -> Option<Quantity> {
        match right {
            Quantity::Constant(number) => self.product(left, &Quantity::Constant(Number::ONE.over(number).ok()?)),
            Quantity::Fraction(divisor) => {
                self.fail_where(self.logic.is_zero(&divisor.numerator));
                self.opaque(left, right)
            }
            Quantity::Opaque { .. } => None,
        }
    }

    fn floor(&self, quantity: &Quantity) -> Quantity {
        match quantity.fraction() {
            Some(fraction) => self.logic.floor(&fraction.numerator, &fraction.denominator).into(),
            None => Linear::from(self.logic.variable(2 * self.bits(quantity))).into(),
        }
    }

    fn power(&self, base: &Quantity, exponent: i64) -> Option<Quantity> {
        match exponent {
            0 => Some(Quantity::Constant(Number::ONE)),
            1 => Some(base.clone()),
            2..=MAX_EXPONENT => {
                let half = self.power(base, exponent / 2)?;
                let square = self.product(&half, &half)?;
                if exponent % 2 == 0 { Some(square) } else { self.product(&square, base) }
            }
            _ => None,
        }
    }

    fn extreme(&self, keeps_left: Relation, left: &Quantity, right: &Quantity) -> Option<Quantity> {
        self.choose_quantity(self.compare_quantities(keeps_left, left, right), left, right)
    }

    fn calculate(&mut self, function: Function, values: &[Value]) -> Option<Symbol> {
        let numbers: Vec<_> = values.iter().map(|value| value.number().clone()).collect();
        let result = self.calculator.apply(function, &numbers).ok()?;
        Some(if function.is_test() {
            Symbol::Truth((result != Number::ZERO).into())
        } else {
            Symbol::Number(Quantity::Constant(result))
        })
    }

    pub(super) fn apply(&mut self, function: Function, args: &[Symbol]) -> Symbol {
        let result = match args.iter().map(Symbol::exact).collect::<Option<Vec<_>>>() {
            Some(values) => self.calculate(function, &values),
            None if function.is_test() => Some(Symbol::Truth(self.test(function, args))),
            None => self.apply_to_unknowns(function, args).filter(|all| self.bits(all) <= MAX_BITS).map(Symbol::Number),
        };
        result.unwrap_or_else(|| self.give_up())
    }

    /// A built-in predicate. Parity is exact; of the others only the domain is known.
    fn test(&mut self, function: Function, args: &[Symbol]) -> Formula {
        let integers = self.integer_arguments(function, args);
        if !matches!(function, Function::Even | Function::Odd) {
            return self.logic.unknown_truth();
        }
        let two = IBig::from(2);
        let is_even = self.logic.at_most(&integers[0], &self.logic.floor(&integers[0], &two).times(&two));
        if function == Function::Even { is_even } else { !is_even }
    }

    /// The arguments as integers. A failure is recorded where one is not an integer or is outside the domain.
    fn integer_arguments(&mut self, function: Function, args: &[Symbol]) -> Vec<Linear> {
        let integers: Vec<_> = args.iter().map(|arg| self.integer(arg)).collect();
        let is_defined = function.is_defined_at_integers(|index, least| {
            self.fail_where(!self.logic.non_negative(&integers[index].plus(-least)));
            true
        });
        if !is_defined {
            self.give_up();
        }
        integers
    }

    fn apply_to_unknowns(&mut self, function: Function, args: &[Symbol]) -> Option<Quantity> {
        use Function as F;
        let (Symbol::Number(left), Symbol::Number(right)) = (args.first()?, args.last()?) else { return None };
        let bits = self.bits(left) + self.bits(right);
        if bits > MAX_BITS {
            return None;
        }
        match function {
            F::Add => self.sum(left, right),
            F::Subtract => self.sum(left, &self.negation(right)?),
            F::Multiply => self.product(left, right),
            F::Divide => self.quotient(left, right),
            F::FloorDivide => self.quotient(left, right).map(|quotient| self.floor(&quotient)),
            F::Remainder => {
                let quotient = self.quotient(left, right)?;
                self.sum(left, &self.negation(&self.product(right, &self.floor(&quotient))?)?)
            }
            F::Power => self.power(left, args[1].exact()?.small()?),
            F::Negate => self.negation(left),
            F::Min => self.extreme(Relation::AtMost, left, right),
            F::Max => self.extreme(Relation::AtLeast, left, right),
            F::Abs => self.extreme(Relation::AtLeast, left, &self.negation(left)?),
            F::Floor => Some(self.floor(left)),
            F::Ceil => self.negation(&self.floor(&self.negation(left)?)),
            F::Sign => {
                let indicator = |relation| {
                    let holds = self.compare_quantities(relation, left, &Quantity::Constant(Number::ZERO));
                    self.logic.choice(holds, &Linear::constant(1), &Linear::default())
                };
                Some((&indicator(Relation::Greater) - &indicator(Relation::Less)).into())
            }
            // No result of these is longer than its arguments together.
            F::Xor | F::Gcd | F::Lcm | F::BitAnd | F::BitOr | F::Isqrt | F::Popcount => {
                self.integer_arguments(function, args);
                Some(Linear::from(self.logic.variable(bits)).into())
            }
            _ => None,
        }
    }
}
