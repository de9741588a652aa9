//! The built-in functions that read a number's digits. Each selects its numeration.

use upto_lang::Relation;
use upto_number::{Function, IBig, Listing};
use upto_solver::automata::{Numeration, Sign, Track};

use super::Step;
use super::arithmetic::integer;
use super::cases::{Case, Given};
use super::counts::{Count, LONGEST_GROUP};
use super::linear::Linear;
use super::translate::{Symbol, Translator};

/// The digits of a natural number, as a comprehension reads them.
pub struct Digits {
    number: Symbol,
    /// How many different ones there are.
    pub radix: u32,
    /// How many digits of the numeration make one.
    group: usize,
}

impl Translator<'_> {
    /// Needs the least base of which this is a power, and gives the exponent.
    pub fn need_base(&self, base: &Symbol) -> Step<u32> {
        let Some(base) = base.small().filter(|base| *base >= 2) else {
            return self.outside("has a base that is not a constant integer from 2 up");
        };
        let exponent =
            |root: u8| Some(base.ilog(root.into())).filter(|&exponent| i64::from(root).pow(exponent) == base);
        match (2..=16).find_map(|root| Numeration::base(root).zip(exponent(root))) {
            Some((numeration, exponent)) => self.need(numeration).map(|()| exponent),
            None => self.outside("has a base that is no power of a number up to 16"),
        }
    }

    /// Shows that the number is an integer from `least` up wherever it is reached, and puts it on a track.
    pub fn at_least(&mut self, least: i64, number: &Symbol) -> Step<Vec<(Given, Track)>> {
        self.note_lookup(number)?;
        let is_inside = self.compare(Relation::AtLeast, number, &integer(least))?;
        self.require(&is_inside)?;
        Ok(self
            .on_tracks(std::slice::from_ref(number))?
            .into_iter()
            .map(|(given, tracks)| (given, tracks[0]))
            .collect())
    }

    pub fn digits(&mut self, listing: Listing, args: &[Symbol]) -> Step<Digits> {
        let number = args[0].clone();
        match listing {
            Listing::Zeckendorf => self.need(Numeration::ZECKENDORF).map(|()| Digits { number, radix: 2, group: 1 }),
            Listing::Digits => match self.need_base(&args[1])? {
                group if group as usize > LONGEST_GROUP => self.outside("has too large a base"),
                group => {
                    Ok(Digits { number, radix: self.logic.numeration().radix().pow(group), group: group as usize })
                }
            },
            _ => self.outside("runs through divisors, which no automaton lists"),
        }
    }

    /// The sum of a weight for each digit.
    pub fn digit_sum(&mut self, digits: &Digits, weights: &[u32]) -> Step<Symbol> {
        let mut cases = Vec::new();
        for (given, number) in self.at_least(0, &digits.number)? {
            let count = Count::DigitSum { number, weights: weights.to_vec(), group: digits.group };
            let is_zero = weights.iter().all(|&weight| weight == 0);
            cases.push(Case { given, value: if is_zero { Linear::default() } else { self.count(count) }.into() });
        }
        Ok(Symbol::Cases(cases))
    }

    pub fn popcount(&mut self, number: &Symbol) -> Step<Symbol> {
        let digits = self.digits(Listing::Digits, &[number.clone(), integer(2)])?;
        self.digit_sum(&digits, &[0, 1])
    }

    /// `ilog` or `valuation`: the exponent of a power that goes on a helper.
    pub fn exponent(&mut self, function: Function, number: &Symbol, base: &Symbol) -> Step<Symbol> {
        let stride = self.need_base(base)?;
        let (first, second) = (Linear::from(Track(0)), Linear::from(Track(1)));
        let (number, fits) = if function == Function::Ilog {
            let next = second.times(&IBig::from(self.logic.numeration().radix()).pow(stride as usize));
            let bounds =
                [&first - &second, (&next - &first).plus(-1)].map(|form| self.relation(&form, Sign::NotNegative));
            (number.clone(), self.all(bounds.into_iter().collect::<Step<_>>()?)?)
        } else {
            // Down to the power's 1, the number's zeros in a row, up to a stride.
            let step = |zeros: Option<u32>, digits: &[u32]| {
                let Some(zeros) = zeros else { return (digits[0] == 0).then_some(None) };
                let zeros = if digits[0] == 0 { stride.min(zeros + 1) } else { 0 };
                if digits[1] == 0 { Some(Some(zeros)) } else { (zeros < stride).then_some(None) }
            };
            let set = || {
                format!(
                    "the first number ends in as many zeros as the second, a power, and in fewer than {stride} more"
                )
            };
            let fits = self.logic.machine(set, (2, Some(stride)), step, |zeros| zeros.is_none())?;
            (self.apply(Function::Abs, std::slice::from_ref(number))?, fits)
        };
        let fits = self.logic.and(&fits, &self.is_power(Track(1), stride)?)?;
        let mut cases = Vec::new();
        for (given, track) in self.at_least(1, &number)? {
            let power = self.new_track();
            let given = given.defining(power, self.logic.renamed(&fits, &[track, power])?);
            cases.push(Case { given, value: self.count(Count::Exponent { power, stride }).into() });
        }
        Ok(Symbol::Cases(cases))
    }

    /// A 1 and then `k` zeros is `fib(k + 2)`.
    pub fn fib_index(&mut self, number: &Symbol) -> Step<Symbol> {
        self.need(Numeration::ZECKENDORF)?;
        let is_zero = self.compare(Relation::Equal, number, &integer(0))?;
        self.branch(&is_zero, |this, is_zero| {
            if is_zero {
                return Ok(integer(0));
            }
            let mut cases = Vec::new();
            for (given, track) in this.at_least(1, number)? {
                let (power, next) = (this.new_track(), this.new_track());
                let is_reached = this.relation(&(&Linear::from(track) - &power.into()), Sign::NotNegative)?;
                let is_short = this.relation(&(&Linear::from(next) - &track.into()).plus(-1), Sign::NotNegative)?;
                let given = given.defining(power, this.is_power(power, 1)?).and(is_reached);
                let given = given.defining(next, this.logic.shifted(power, next)?).and(is_short);
                cases.push(Case { given, value: this.count(Count::Exponent { power, stride: 1 }).plus(2).into() });
            }
            Ok(Symbol::Cases(cases))
        })
    }

    /// `xor`, `bit_and` or `bit_or`. A negative `x` has the opposite bits of `-x - 1`.
    pub fn bitwise(&mut self, function: Function, args: &[Symbol]) -> Step<Symbol> {
        self.need_base(&integer(2))?;
        let combine = |a: bool, b: bool| match function {
            Function::Xor => a != b,
            Function::BitAnd => a && b,
            _ => a || b,
        };
        let unsigned = |form: &Linear, is_negative| if is_negative { form.complement() } else { form.clone() };
        let (args, mut cases) = ([self.whole(&args[0])?, self.whole(&args[1])?], Vec::new());
        for (given, values) in self.combinations(&args)? {
            for (given, first_is_natural) in self.by_sign(given, &values[0].whole)? {
                for (given, second_is_natural) in self.by_sign(given, &values[1].whole)? {
                    let signs = [!first_is_natural, !second_is_natural, combine(!first_is_natural, !second_is_natural)];
                    let (given, first) = self.on_track(given, &unsigned(&values[0].whole, signs[0]), &[])?;
                    let (given, second) = self.on_track(given, &unsigned(&values[1].whole, signs[1]), &[first])?;
                    let step = |(), digits: &[u32]| {
                        let bit = |place: usize| (digits[place] == 1) != signs[place];
                        (combine(bit(0), bit(1)) == bit(2)).then_some(())
                    };
                    let [a, b, c] = [(0, "a"), (1, "b"), (2, "c")]
                        .map(|(place, name)| if signs[place] { format!("-{name} - 1") } else { name.into() });
                    let set = || format!("the (a, b, c) with {}({a}, {b}) == {c}", function.name());
                    let (machine, result) = (self.logic.machine(set, (3, ()), step, |()| true)?, self.new_track());
                    let given = given.defining(result, self.logic.renamed(&machine, &[first, second, result])?);
                    cases.push(Case { given, value: unsigned(&result.into(), signs[2]).into() });
                }
            }
        }
        Ok(Symbol::Cases(cases))
    }
}
