//! Operators, built-in functions and comparisons, case by case.

use upto_lang::TupleShaped;
use upto_lang::{Relation, Type, Value};
use upto_number::{Function, Number};
use upto_solver::automata::{Automaton, Numeration, Sign, Track};

use super::cases::{Case, Given};
use super::linear::{Linear, Quantity};
use super::translate::{Symbol, Translator};
use super::{Failure, Step};

const MOST_CASES: usize = 256;
/// With more combinations of cases than this, those that apply at no point are dropped.
const UNPRUNED_CASES: usize = 2;
pub const NOT_LINEAR: &str = "is not linear in the variables";

impl From<Linear> for Symbol {
    fn from(form: Linear) -> Self {
        Self::Cases(vec![Case { given: Given::default(), value: form.into() }])
    }
}

pub fn integer(value: i64) -> Symbol {
    Symbol::Known(value.into())
}

/// The functions that [`Translator::apply`] takes at variable arguments.
pub fn is_supported(function: Function) -> bool {
    use Function as F;
    let is_linear = matches!(function, F::Add | F::Subtract | F::Negate | F::Multiply | F::Divide);
    let rounds = matches!(function, F::FloorDivide | F::Remainder | F::Floor | F::Ceil);
    let has_cases = matches!(function, F::Min | F::Max | F::Abs | F::Sign | F::Even | F::Odd | F::Power);
    let reads_bits = matches!(function, F::Popcount | F::Xor | F::BitAnd | F::BitOr | F::Ilog | F::Valuation);
    is_linear || rounds || has_cases || reads_bits || matches!(function, F::IsFib | F::Fib | F::Lucas | F::FibIndex)
}

impl Translator<'_> {
    pub fn cases(&self, number: &Symbol) -> Step<Vec<Case>> {
        match number {
            Symbol::Cases(cases) => Ok(cases.clone()),
            Symbol::Known(number) => match Quantity::of(number) {
                Some(value) => Ok(vec![Case { given: Given::default(), value }]),
                None => self.outside("has a square root whose numeration would need over 16 digits"),
            },
            _ => unreachable!("type checking lets only numbers come here"),
        }
    }

    /// Each way to pick a case of every number.
    pub fn combinations(&self, numbers: &[Symbol]) -> Step<Vec<(Given, Vec<Quantity>)>> {
        let mut ways = vec![(Given::default(), Vec::new())];
        for number in numbers {
            let (cases, mut longer) = (self.cases(number)?, Vec::new());
            let prunes = ways.len() > 1 && ways.len() * cases.len() > UNPRUNED_CASES;
            for ((given, values), case) in ways.iter().flat_map(|way| cases.iter().map(move |case| (way, case))) {
                let given = given.merged(&case.given);
                if !prunes || self.may_apply(&given)? {
                    longer.push((given, [&values[..], std::slice::from_ref(&case.value)].concat()));
                }
            }
            ways = if longer.len() > MOST_CASES { self.outside("has too many cases")? } else { longer };
        }
        Ok(ways)
    }

    fn each_case(&self, numbers: &[Symbol], value: impl Fn(&[Quantity]) -> Option<Quantity>) -> Step<Symbol> {
        let case = |(given, values): (Given, Vec<Quantity>)| Some(Case { given, value: value(&values)? });
        let cases: Option<Vec<_>> = self.combinations(numbers)?.into_iter().map(case).collect();
        cases.map_or_else(|| self.outside(NOT_LINEAR), |cases| Ok(Symbol::Cases(cases)))
    }

    /// A function of the number, translated under each of its cases in turn.
    pub fn case_by_case(&mut self, number: &Symbol, value: impl Fn(&mut Self, Case) -> Step<Symbol>) -> Step<Symbol> {
        let mut cases = Vec::new();
        for case in self.cases(number)? {
            let applies = self.close(case.given.clone())?;
            let value = self.under(&applies, |this| value(this, case))?;
            cases.extend(
                self.cases(&value)?.into_iter().map(|case| Case { given: case.given.and(applies.clone()), ..case }),
            );
        }
        Ok(Symbol::Cases(cases))
    }

    /// A product is linear in each case if one factor has few values.
    fn multiply(&mut self, args: &[Symbol]) -> Step<Symbol> {
        let product = |values: &[Quantity]| match values[0].as_number() {
            Some(factor) => values[1].times(&factor),
            None => values[0].times(&values[1].as_number()?),
        };
        let result = self.each_case(args, product);
        if let Err(Failure::Outside(_)) = result {
            for (factor, other) in [(&args[0], &args[1]), (&args[1], &args[0])] {
                if let Some(few) = self.few_values(factor)? {
                    return self.each_case(&[few, other.clone()], product);
                }
            }
        }
        result
    }

    /// Shows that the number is an integer wherever it is reached, and gives it in a form with no denominator and no
    /// square root.
    pub fn whole(&mut self, number: &Symbol) -> Step<Symbol> {
        if self.cases(number)?.iter().all(|case| case.value.is_integer()) {
            return Ok(number.clone());
        }
        let floor = self.apply(Function::Floor, std::slice::from_ref(number))?;
        let is_whole = self.compare(Relation::Equal, number, &floor)?;
        self.require(&is_whole).map(|()| floor)
    }

    /// The ways to put whole numbers on distinct tracks. None applies where one of them is negative.
    pub fn on_tracks(&mut self, numbers: &[Symbol]) -> Step<Vec<(Given, Vec<Track>)>> {
        let numbers: Vec<_> = numbers.iter().map(|number| self.whole(number)).collect::<Step<_>>()?;
        let mut ways = Vec::new();
        for (mut given, values) in self.combinations(&numbers)? {
            let mut tracks = Vec::new();
            for value in values {
                let (longer, track) = self.on_track(given, &value.whole, &tracks)?;
                given = longer;
                tracks.push(track);
            }
            ways.push((given, tracks));
        }
        Ok(ways)
    }

    /// The points at which the tuple of these numbers is in the set.
    pub fn is_member(&mut self, set: &Automaton, numbers: &[Symbol]) -> Step<Automaton> {
        let mut truth = self.logic.constant(false);
        for (given, tracks) in self.on_tracks(numbers)? {
            truth = self.logic.or(&truth, &self.close(given.and(self.logic.renamed(set, &tracks)?))?)?;
        }
        Ok(truth)
    }

    pub fn zero_or_one(&mut self, truth: &Automaton) -> Step<Symbol> {
        self.branch(truth, |_, holds| Ok(integer(holds.into())))
    }

    pub fn calculate(&mut self, function: Function, numbers: &[Number]) -> Step<Option<Number>> {
        match self.calculator.apply(function, numbers) {
            Ok(number) => Ok(Some(number)),
            Err(upto_number::Failure::Halted(halt)) => Err(halt.into()),
            Err(upto_number::Failure::Undefined(_) | upto_number::Failure::Inexact) => Ok(None),
        }
    }

    pub fn apply(&mut self, function: Function, args: &[Symbol]) -> Step<Symbol> {
        use Function as F;
        if let Some(numbers) = args.iter().map(|arg| Some(arg.exact()?.number().clone())).collect::<Option<Vec<_>>>() {
            return match self.calculate(function, &numbers)? {
                Some(number) if function.is_test() => Ok(Symbol::Truth(self.logic.constant(number == Number::ONE))),
                Some(number) => Ok(Symbol::Known(number)),
                None => self.unreached(&if function.is_test() { Type::Truth } else { Type::Number }),
            };
        }
        let (first, last) = (&args[0], &args[args.len() - 1]);
        if matches!(function, F::Divide | F::FloorDivide | F::Remainder)
            && let Some(result) = self.divide_by_power(function, first, last)?
        {
            return Ok(result);
        }
        match function {
            F::Add => self.each_case(args, |values| values[0].plus(1, &values[1])),
            F::Subtract => self.each_case(args, |values| values[0].plus(-1, &values[1])),
            F::Negate => self.apply(F::Subtract, &[integer(0), first.clone()]),
            F::Multiply => self.multiply(args),
            F::Divide => {
                let divisor = self.few_values(last)?.map_or_else(|| self.outside(NOT_LINEAR), Ok)?;
                let quotient = |values: &[Quantity]| values[0].times(&Number::ONE.over(&values[1].as_number()?).ok()?);
                self.each_case(&[first.clone(), divisor], quotient)
            }
            F::Floor => {
                let mut floors = Vec::new();
                for case in self.cases(first)? {
                    floors.extend(
                        self.floors(case)?.into_iter().map(|(given, floor)| Case { given, value: floor.into() }),
                    );
                }
                Ok(Symbol::Cases(floors))
            }
            F::Ceil => self.chain(first, &[F::Negate, F::Floor, F::Negate]),
            F::FloorDivide => {
                let quotient = self.apply(F::Divide, args)?;
                self.apply(F::Floor, &[quotient])
            }
            F::Remainder => {
                if let Some(alike) = self.without_counts(first, last)? {
                    let remainder = self.apply(F::Remainder, &[alike, last.clone()])?;
                    return self.merged(remainder);
                }
                if last.exact().is_some() && self.is_by_constants(first) {
                    return self.apply_to_constants(function, args);
                }
                let quotient = self.apply(F::FloorDivide, args)?;
                let taken = self.apply(F::Multiply, &[quotient, last.clone()])?;
                self.apply(F::Subtract, &[first.clone(), taken])
            }
            F::Min | F::Max => {
                let is_lower = self.compare(Relation::AtMost, first, last)?;
                self.branch(&is_lower, |_, is_lower| {
                    Ok(if is_lower == (function == F::Min) { first } else { last }.clone())
                })
            }
            F::Abs => {
                let negated = self.apply(F::Negate, args)?;
                self.apply(F::Max, &[first.clone(), negated])
            }
            F::Sign => {
                let (above, below) = (
                    self.compare(Relation::Greater, first, &integer(0))?,
                    self.compare(Relation::Less, first, &integer(0))?,
                );
                let parts = [self.zero_or_one(&above)?, self.zero_or_one(&below)?];
                self.apply(F::Subtract, &parts)
            }
            F::Even | F::Odd => {
                let whole = self.whole(first)?;
                let remainder = self.apply(F::Remainder, &[whole, integer(2)])?;
                self.compare(Relation::Equal, &remainder, &integer((function == F::Odd).into())).map(Symbol::Truth)
            }
            F::Power if first.exact() == Some((-1).into()) => {
                let Symbol::Truth(is_odd) = self.apply(F::Odd, &args[1..])? else { unreachable!("`odd` is a test") };
                self.branch(&is_odd, |_, is_odd| Ok(integer(if is_odd { -1 } else { 1 })))
            }
            F::IsFib => {
                self.need(Numeration::ZECKENDORF)?;
                let is_zero = self.relation(&Track(0).into(), Sign::Zero)?;
                self.is_member(&self.logic.or(&self.logic.is_weight(Track(0))?, &is_zero)?, args).map(Symbol::Truth)
            }
            F::Power => self.power(first, last),
            F::Fib | F::Lucas => self.fibonacci(function, first),
            // Where the arguments have few values, no numeration is needed.
            _ if args.iter().all(|arg| self.is_by_constants(arg)) => self.apply_to_constants(function, args),
            F::Popcount => self.popcount(first),
            F::Xor | F::BitAnd | F::BitOr => self.bitwise(function, args),
            F::Ilog | F::Valuation => self.exponent(function, first, last),
            F::FibIndex => self.fib_index(first),
            _ => self.apply_to_constants(function, args),
        }
    }

    fn chain(&mut self, number: &Symbol, functions: &[Function]) -> Step<Symbol> {
        functions.iter().try_fold(number.clone(), |number, &function| self.apply(function, &[number]))
    }

    pub fn compare(&mut self, relation: Relation, left: &Symbol, right: &Symbol) -> Step<Automaton> {
        if let Some((left, right)) = left.exact().zip(right.exact()) {
            return Ok(self.logic.constant(relation.admits(left.cmp(&right))));
        }
        match (relation, left, right) {
            (Relation::Unequal | Relation::Less | Relation::Greater, ..) => {
                let opposite = self.compare(relation.opposite(), left, right)?;
                Ok(self.logic.not(&opposite)?)
            }
            (Relation::Equal, Symbol::Truth(left), Symbol::Truth(right)) => Ok(self.logic.iff(left, right)?),
            (Relation::Equal, Symbol::Tuple(left), Symbol::Tuple(right)) => {
                let parts = left
                    .iter()
                    .zip(right)
                    .map(|(left, right)| self.compare(relation, left, right))
                    .collect::<Step<_>>()?;
                self.all(parts)
            }
            (_, Symbol::Truth(_) | Symbol::Tuple(_), _) => self.outside("orders what are not numbers"),
            (Relation::AtMost, ..) => self.compare(Relation::AtLeast, right, left),
            _ if self.is_by_constants(left) && self.is_by_constants(right) => {
                let (mut truth, rights) = (self.logic.constant(false), self.by_value(right)?.unwrap_or_default());
                for (value, points) in self.by_value(left)?.unwrap_or_default() {
                    for (_, other) in rights
                        .iter()
                        .filter(|other| relation.admits(Value::from(value.clone()).cmp(&other.0.clone().into())))
                    {
                        truth = self.logic.or(&truth, &self.logic.and(&points, other)?)?;
                    }
                }
                Ok(truth)
            }
            _ => {
                let difference = self.apply(Function::Subtract, &[left.clone(), right.clone()])?;
                let mut truth = self.logic.constant(false);
                for case in self.cases(&difference)? {
                    let holds =
                        self.has_sign(case, if relation == Relation::Equal { Sign::Zero } else { Sign::NotNegative })?;
                    truth = self.logic.or(&truth, &holds)?;
                }
                Ok(truth)
            }
        }
    }
}
