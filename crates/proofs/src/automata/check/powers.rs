//! Powers and Fibonacci numbers. Their index is an exponent, which stands for a track with a single 1.

use upto_lang::{Relation, TupleShaped};
use upto_number::{Function, IBig, Number};
use upto_solver::automata::{Numeration, Track};

use super::arithmetic::integer;
use super::cases::Case;
use super::counts::Count;
use super::linear::{Linear, Quantity};
use super::translate::{Symbol, Translator};
use super::variables::Spelling;
use super::{Failure, Step};

const LONGEST_STRIDE: u32 = 64;

impl Translator<'_> {
    /// For an index whose variable part stands for `zeros` times as many zeros: the track of a 1 followed by those.
    fn power_track(&self, index: &Linear, zeros: u32) -> Step<Track> {
        if let [(track, rate)] = index.terms()
            && let Ok(stride @ 1..=LONGEST_STRIDE) = u32::try_from(rate * zeros)
        {
            match self.counts.get(track) {
                Some(&Count::Exponent { power, stride: own }) if own == stride => return Ok(power),
                None if self.may_respell(*track) => {
                    return Err(Failure::Respell(*track, Spelling::Exponent { stride }));
                }
                _ => {}
            }
        }
        self.outside(
            "has an index that is not one variable, `ilog`, `valuation` or `fib_index` plus a constant, with the same factor \
             wherever it occurs",
        )
    }

    fn constant_at(&mut self, function: Function, args: &[Number]) -> Step<Number> {
        self.calculate(function, args)?.map_or_else(|| self.outside("has too large a constant in its index"), Ok)
    }

    /// A function of an integer index. `value` gives it where the index is not a constant.
    fn of_index(
        &mut self,
        index: &Symbol,
        at_constants: impl Fn(&mut Self, Symbol) -> Step<Symbol>,
        value: impl Fn(&mut Self, Case) -> Step<Case>,
    ) -> Step<Symbol> {
        let index = self.whole(index)?;
        if let Some(few) = self.few_values(&index)? {
            return at_constants(self, few);
        }
        self.case_by_case(&index, |this, case| match case.value.as_number() {
            Some(number) => at_constants(this, Symbol::Known(number)),
            None => Ok(Symbol::Cases(vec![value(this, case)?])),
        })
    }

    pub fn power(&mut self, base: &Symbol, exponent: &Symbol) -> Step<Symbol> {
        let at_constants =
            |this: &mut Self, exponent| this.apply_to_constants(Function::Power, &[base.clone(), exponent]);
        let Some(constant) = base.exact() else { return at_constants(self, exponent.clone()) };
        self.of_index(exponent, at_constants, |this, Case { given, value }| {
            let power = this.power_track(&value.whole, this.need_base(base)?)?;
            let args = [constant.number().clone(), value.whole.constant_term().clone().into()];
            let value = Quantity::from(Linear::from(power)).times(&this.constant_at(Function::Power, &args)?);
            Ok(Case { given, value: value.expect("a power of an integer is rational") })
        })
    }

    /// `fib` or `lucas`. Both obey `f(m + j) = f(j - 1)*fib(m) + f(j)*fib(m + 1)`, and a 1 and then `k` zeros is `fib(k + 2)`.
    pub fn fibonacci(&mut self, function: Function, index: &Symbol) -> Step<Symbol> {
        let at_constants = |this: &mut Self, index| this.apply_to_constants(function, &[index]);
        self.of_index(index, at_constants, |this, Case { given, value }| {
            this.need(Numeration::ZECKENDORF)?;
            let (power, next) = (this.power_track(&value.whole, 1)?, this.new_track());
            let mut sum = Linear::default();
            for (track, back) in [(power, 3), (next, 2)] {
                let factor = this.constant_at(function, &[(value.whole.constant_term() - IBig::from(back)).into()])?;
                sum = sum.plus_times(&factor.integer().expect("these are integers"), &track.into());
            }
            Ok(Case { given: given.defining(next, this.logic.shifted(power, next)?), value: sum.into() })
        })
    }

    /// The track and the factor, if the value is a positive rational times a power of the base.
    fn as_power(&self, value: &Quantity) -> Option<(Track, IBig)> {
        let [(track, factor)] = value.whole.terms() else { return None };
        let is_power =
            self.counts.values().any(|count| matches!(count, Count::Exponent { power, .. } if power == track));
        let is_multiple = value.unit.is_none() && value.whole.constant_term().is_zero() && *factor > IBig::ZERO;
        (is_power && is_multiple && self.logic.numeration().as_base().is_some()).then(|| (*track, factor.clone()))
    }

    /// `/`, `//` or `%`, if the divisor is a power with a variable exponent.
    pub fn divide_by_power(&mut self, function: Function, number: &Symbol, divisor: &Symbol) -> Step<Option<Symbol>> {
        if !self.cases(divisor)?.iter().any(|case| self.as_power(&case.value).is_some()) {
            return Ok(None);
        }
        let result = self.case_by_case(divisor, |this, case| {
            let Some((power, factor)) = this.as_power(&case.value) else {
                return this.apply(function, &[number.clone(), Symbol::Cases(vec![case])]);
            };
            let (factor, scale) = (Symbol::Known(factor.into()), Symbol::Known(case.value.scale.clone().into()));
            let power_case = Case { given: case.given, value: Linear::from(power).into() };
            let scaled = this.apply(Function::Multiply, &[number.clone(), scale.clone()])?;
            if function != Function::FloorDivide {
                // The remainder by factor*power is that by the power, plus the power times the quotient's remainder.
                let (quotient, low) = this.split_at(&scaled, &power_case)?;
                let next = this.apply(Function::Remainder, &[quotient, factor.clone()])?;
                let high = this.apply(Function::Multiply, &[next, Symbol::Cases(vec![power_case.clone()])])?;
                let rest = this.apply(Function::Add, &[high, low])?;
                if function == Function::Remainder {
                    return this.apply(Function::Divide, &[rest, scale]);
                }
                let is_exact = this.compare(Relation::Equal, &rest, &integer(0))?;
                if !this.always(&is_exact)? {
                    return this.outside("divides by a power that leaves a remainder; `//` can be used");
                }
            }
            let reduced = this.apply(Function::FloorDivide, &[scaled, factor])?;
            Ok(this.split_at(&reduced, &power_case)?.0)
        });
        result.map(Some)
    }

    /// The quotient and remainder of a natural number by a power: its digits down to the power's 1, and those after.
    fn split_at(&mut self, number: &Symbol, power: &Case) -> Step<(Symbol, Symbol)> {
        let is_natural = self.compare(Relation::AtLeast, number, &integer(0))?;
        if !self.always(&is_natural)? {
            return self.outside("divides by a power something that may be negative");
        }
        let step = |is_past: bool, digits: &[u32]| {
            (digits[2] == if is_past { digits[0] } else { 0 }).then_some(is_past || digits[1] != 0)
        };
        let set = || "the third number is the remainder of the first by the second, a power".into();
        let is_rest = self.logic.machine(set, (3, false), step, |is_past| is_past)?;
        let (mut quotients, mut remainders) = (Vec::new(), Vec::new());
        for (given, tracks) in self.on_tracks(&[Symbol::Cases(vec![power.clone()]), number.clone()])? {
            let (power, number, rest) = (tracks[0], tracks[1], self.new_track());
            quotients.push(Case { given: given.clone(), value: self.count(Count::Quotient { number, power }).into() });
            let given = given.defining(rest, self.logic.renamed(&is_rest, &[number, power, rest])?);
            remainders.push(Case { given, value: Linear::from(rest).into() });
        }
        Ok((Symbol::Cases(quotients), Symbol::Cases(remainders)))
    }
}
