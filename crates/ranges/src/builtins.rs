//! The built-in functions over an interval.
//!
//! Some are reduced to arithmetic and comparisons by their definitions. A monotone one lies between its values at the
//! ends of the argument's range. A few have only crude bounds, and the rest are undecided.
//!
//! A comparison whose answer is unused is made for its side effect: it asks for a cut where the answer changes.

use upto_lang::Relation;
use upto_lang::TupleShaped;
use upto_number::{Failure, Function, Number};

use crate::band::{Band, Field, Interval};
use crate::evaluate::{Evaluator, Step, Stop, or_undecided};
use crate::int::Int;
use crate::value::Abstract;

/// If the argument of a fast-growing function is linear in `x` and spans no more than this, the interval is cut
/// until the argument is constant.
const FEW_VALUES: i64 = 2048;
const LARGEST_TABLED: u64 = 1 << 13;
const LARGEST_EXPONENT: i64 = 64;

/// The steps for one operation on bands. Their numbers are usually a few times as long as the interval's ends, but a
/// recurrence can square them at each call, and reducing them then takes quadratic time.
fn cost(args: &[Abstract], over: &Interval) -> u64 {
    let bits = |arg: &Abstract| match arg {
        Abstract::Varying(band) => band.max.bit_len().max(band.min.bit_len()).max(band.scale.bit_len()) as u64,
        Abstract::Known(number) => number.bits(),
        Abstract::Truth(_) | Abstract::Tuple(_) => 0,
    };
    let usual_words = over.bits() as u64 / 64;
    let excess = (args.iter().map(bits).max().unwrap_or(0) / 64).saturating_sub(4 * usual_words);
    20 + usual_words + excess * excess
}

impl Evaluator<'_> {
    fn calculate(&mut self, function: Function, args: &[Number]) -> Step<Number> {
        if let [Some(left), Some(right)] = [&args[0], &args[args.len() - 1]].map(Int::of) {
            match function {
                Function::Add => return Ok((left + right).into()),
                Function::Subtract => return Ok((left - right).into()),
                Function::Odd => return Ok(left.modulo(&2.into()).into()),
                _ => {}
            }
        }
        let is_slow = matches!(function, Function::Fib | Function::Lucas)
            || (function == Function::Power && args[0].small() == Some(2));
        let key = args[args.len() - 1].small().filter(|last| is_slow && last.unsigned_abs() < LARGEST_TABLED);
        if let Some(number) = key.and_then(|key| self.tabled.get(&(function, key))) {
            return Ok(number.clone());
        }
        let number = self.calculator.apply(function, args).map_err(|failure| match failure {
            Failure::Halted(halt) => Stop::Halted(halt),
            Failure::Undefined(_) | Failure::Inexact => Stop::Undecided,
        })?;
        self.tabled.extend(key.map(|key| ((function, key), number.clone())));
        Ok(number)
    }

    #[inline(never)]
    pub fn apply(&mut self, function: Function, args: &[Abstract]) -> Step<Abstract> {
        use Function as F;
        let mut numbers = [Number::ZERO; 3];
        let known = |(number, arg): (&mut Number, &Abstract)| {
            let Abstract::Known(known) = arg else { return false };
            *number = known.clone();
            true
        };
        if numbers.iter_mut().zip(args).all(known) {
            let number = self.calculate(function, &numbers[..args.len()])?;
            return Ok(if function.is_test() {
                Abstract::Truth(Some(number == Number::ONE))
            } else {
                Abstract::Known(number)
            });
        }
        self.meter.spend(cost(args, &self.scope.over))?;
        let (first, last) = (&args[0], &args[args.len() - 1]);
        match function {
            F::Add => self.add(first, last),
            F::Subtract => self.subtract(first, last),
            F::Negate => self.negate(first),
            F::Multiply => self.multiply(first, last),
            F::Divide => self.divide(first, last),
            F::FloorDivide => self.floor(&self.divide(first, last)?),
            F::Remainder => self.remainder(first, last),
            F::Floor => self.floor(first),
            F::Ceil => self.negate(&self.floor(&self.negate(first)?)?),
            F::Min => self.negate(&self.maximum(&self.negate(first)?, &self.negate(last)?)?),
            F::Max => self.maximum(first, last),
            F::Abs => self.maximum(&self.maximum(first, &self.negate(first)?)?, &0.into()),
            F::Sign => {
                let step = |relation| match self.compare(relation, first, &0.into())? {
                    Some(holds) => Ok(i64::from(holds).into()),
                    None => self.either(&0.into(), &1.into()),
                };
                let (above, below) = (step(Relation::Greater)?, step(Relation::Less)?);
                self.apply(F::Subtract, &[above, below])
            }
            F::Power => self.power(first, last),
            _ => self.of_integers(function, args),
        }
    }

    fn maximum(&self, left: &Abstract, right: &Abstract) -> Step<Abstract> {
        if let Some(is_left) = self.compare(Relation::AtLeast, left, right)? {
            return Ok(if is_left { left } else { right }.clone());
        }
        let mut band = Band::clone(&*self.band(&self.either(left, right)?)?);
        for side in [self.band(left)?, self.band(right)?] {
            band.min = band.min.max((&side.min * &band.scale).floor_over(&side.scale));
        }
        self.within(band)
    }

    fn power(&mut self, base: &Abstract, exponent: &Abstract) -> Step<Abstract> {
        match (base, exponent) {
            (_, Abstract::Known(count)) => {
                let count = or_undecided(count.small().filter(|count| (0..=LARGEST_EXPONENT).contains(count)))?;
                (0..count).try_fold(1.into(), |product, _| self.apply(Function::Multiply, &[product, base.clone()]))
            }
            (Abstract::Known(Number::Small(-1)), _) => {
                match self.apply(Function::Even, std::slice::from_ref(exponent))?.truth() {
                    Some(is_even) => Ok(if is_even { 1 } else { -1 }.into()),
                    None => self.either(&1.into(), &(-1).into()),
                }
            }
            (Abstract::Known(number), _) if number.is_integer() && number.signum() > 0 => {
                self.rising(exponent, 0, FEW_VALUES, |this, at| this.calculate(Function::Power, &[number.clone(), at]))
            }
            _ => Err(Stop::Undecided),
        }
    }

    fn integers(&self, value: &Abstract) -> Step<Interval> {
        let band = self.band(value)?;
        or_undecided((band.field == Field::Integer).then(|| band.values()))
    }

    /// Bounds a non-decreasing function of the integers from `least` on. An argument that is linear in `x` is cut in
    /// half if it spans at most `few`, and else where the function steps, if it rises by just 1.
    fn rising(
        &mut self,
        arg: &Abstract,
        least: i64,
        few: i64,
        function: impl Fn(&mut Self, Number) -> Step<Number>,
    ) -> Step<Abstract> {
        let mut among = self.integers(arg)?;
        or_undecided(self.compare(Relation::AtLeast, arg, &least.into())?.filter(|&holds| holds))?;
        let at = |this: &mut Self, point: &Int| or_undecided(Int::of(&function(this, point.clone().into())?));
        let (low, high) = (at(self, &among.first)?, at(self, &among.last)?);
        if low < high && self.band(arg)?.is_exact() {
            if among.width() <= few.into() {
                self.compare(Relation::Less, arg, &among.middle().into())?;
            } else if &high - &low == Int::ONE {
                while among.width() > Int::ONE {
                    let middle = among.middle();
                    let end = if at(self, &middle)? == high { &mut among.last } else { &mut among.first };
                    *end = middle;
                }
                self.compare(Relation::Less, arg, &among.last.into())?;
            }
        }
        self.within(Band::flat(low, high, Int::ONE, Field::Integer))
    }

    /// Bounds `ilog` or `fib_index`. These take few values, so an argument that is linear in `x` is cut where the
    /// middle value starts, which the inverse function `start_of` gives.
    fn logarithm(&mut self, function: Function, args: &[Abstract], start_of: Function) -> Step<Abstract> {
        let among = self.integers(&args[0])?;
        let base: Vec<_> = or_undecided(args[1..].iter().map(|base| Some(base.exact()?.number().clone())).collect())?;
        let mut at =
            |point: Int| or_undecided(Int::of(&self.calculate(function, &[&[point.into()], &base[..]].concat())?));
        let steps = Interval { first: at(among.first)?, last: at(among.last)? };
        if steps.first < steps.last {
            let start = self.calculate(start_of, &[&base[..], &[steps.middle().into()]].concat())?;
            self.compare(Relation::Less, &args[0], &Abstract::Known(start))?;
        }
        self.within(Band::flat(steps.first, steps.last, Int::ONE, Field::Integer))
    }

    /// Whether the argument is a value of `function`, given the function `index` that undoes it.
    fn is_value_of(
        &mut self,
        arg: &Abstract,
        index: Function,
        function: impl Fn(&mut Self, Abstract) -> Step<Abstract>,
    ) -> Step<Abstract> {
        Ok(Abstract::Truth(match self.compare(Relation::Less, arg, &0.into())? {
            Some(true) => Some(false),
            Some(false) => match self.apply(index, std::slice::from_ref(arg))? {
                index @ Abstract::Known(_) => {
                    let value = function(self, index)?;
                    self.compare(Relation::Equal, arg, &value)?
                }
                _ => None,
            },
            None => None,
        }))
    }

    fn of_integers(&mut self, function: Function, args: &[Abstract]) -> Step<Abstract> {
        use Function as F;
        let among: Vec<Interval> = args.iter().map(|arg| self.integers(arg)).collect::<Step<_>>()?;
        let (first, last) = (&args[0], &args[args.len() - 1]);
        let between =
            |this: &Self, low: i64, high: Int| this.within(Band::flat(low.into(), high, Int::ONE, Field::Integer));
        let are_natural = among.iter().all(|among| among.first >= Int::ZERO);

        match (function, last.exact()) {
            (F::Even | F::Odd, _) => {
                let remainder = self.remainder(first, &2.into())?;
                self.compare(Relation::Equal, &remainder, &i64::from(function == F::Odd).into()).map(Abstract::Truth)
            }
            (F::Numerator, _) => Ok(first.clone()),
            (F::Denominator, _) => Ok(1.into()),
            (F::Ilog, _) => self.logarithm(function, args, F::Power),
            (F::FibIndex, _) => self.logarithm(function, args, F::Fib),
            (F::IsFib, _) => self.is_value_of(first, F::FibIndex, |this, index| this.apply(F::Fib, &[index])),
            (F::IsSquare, _) => self.is_value_of(first, F::Isqrt, |this, root| this.apply(F::Power, &[root, 2.into()])),

            (F::Popcount, _) if are_natural => {
                between(self, i64::from(among[0].first > Int::ZERO), (among[0].last.bit_len() as i64).into())
            }
            (F::BitAnd, Some(mask))
                if mask.small().is_some_and(|mask| mask >= 0 && (mask as u64 + 1).is_power_of_two()) =>
            {
                let modulus = self.apply(F::Add, &[last.clone(), 1.into()])?;
                self.remainder(first, &modulus)
            }
            (F::BitAnd, _) if are_natural => between(self, 0, among[0].last.clone().min(among[1].last.clone())),
            (F::Xor | F::BitOr, _) if are_natural => between(self, 0, &among[0].last + &among[1].last),
            _ => self.by_facts(function, args, &among),
        }
    }

    /// What follows from the function's entry in the table of built-ins alone, for integer arguments in these
    /// intervals.
    fn by_facts(&mut self, function: Function, args: &[Abstract], among: &[Interval]) -> Step<Abstract> {
        let facts = function.facts();
        if let Some(least) = facts.rises_from {
            let others: Vec<_> =
                or_undecided(args[1..].iter().map(|arg| Some(arg.exact()?.number().clone())).collect())?;
            // A fast-growing function changes at every argument, so a short range is cut down to single values.
            let few = if facts.may_pass_a_limit { FEW_VALUES } else { 0 };
            return self
                .rising(&args[0], least, few, |this, at| this.calculate(function, &[&[at], &others[..]].concat()));
        }
        let is_defined = function.is_defined_at_integers(|index, least| among[index].first >= least.into());
        or_undecided((function.is_test() && is_defined).then_some(Abstract::Truth(None)))
    }
}
