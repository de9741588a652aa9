//! Operators, built-in functions and comparisons, case by case.

use upto_lang::TupleShaped;
use upto_lang::{Relation, Type};
use upto_number::{Function, Number};
use upto_solver::automata::{Automaton, Sign, Track};

use super::Step;
use super::cases::{Case, Given};
use super::linear::{Linear, Quantity};
use super::translate::{Symbol, Translator};

const MOST_CASES: usize = 256;
/// With more combinations of cases than this, those that apply at no point are dropped.
const UNPRUNED_CASES: usize = 2;
const NOT_LINEAR: &str = "is not linear in the variables";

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
    is_linear || rounds || has_cases || function == F::IsFib
}

impl Translator<'_> {
    pub fn cases(&self, number: &Symbol) -> Step<Vec<Case>> {
        match number {
            Symbol::Cases(cases) => Ok(cases.clone()),
            Symbol::Known(number) => match Quantity::of(number) {
                Some(value) => Ok(vec![Case { given: Given::default(), value }]),
                None => self.outside("has a root other than that of 5"),
            },
            _ => unreachable!("type checking lets only numbers come here"),
        }
    }

    /// Each way to pick a case of every number.
    fn combinations(&self, numbers: &[Symbol]) -> Step<Vec<(Given, Vec<Quantity>)>> {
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

    /// Shows that the number is an integer wherever it is reached, and gives it in a form with no denominator and no
    /// multiple of phi.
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

    fn calculate(&mut self, function: Function, numbers: &[Number]) -> Step<Option<Number>> {
        match self.calculator.apply(function, numbers) {
            Ok(number) => Ok(Some(number)),
            Err(upto_number::Failure::Halted(halt)) => Err(halt.into()),
            Err(upto_number::Failure::Undefined(_)) => Ok(None),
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
        match function {
            F::Add => self.each_case(args, |values| Some(values[0].plus(1, &values[1]))),
            F::Subtract => self.each_case(args, |values| Some(values[0].plus(-1, &values[1]))),
            F::Negate => self.apply(F::Subtract, &[integer(0), first.clone()]),
            F::Multiply => self.each_case(args, |values| match values[0].as_number() {
                Some(factor) => values[1].times(&factor),
                None => values[0].times(&values[1].as_number()?),
            }),
            F::Divide => {
                self.each_case(args, |values| values[0].times(&Number::ONE.over(&values[1].as_number()?).ok()?))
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
                self.need_zeckendorf()?;
                let is_zero = self.relation(&Track(0).into(), Sign::Zero)?;
                self.is_member(&self.logic.or(&self.logic.is_weight(Track(0))?, &is_zero)?, args).map(Symbol::Truth)
            }
            _ => self.apply_to_constants(function, args),
        }
    }

    fn chain(&mut self, number: &Symbol, functions: &[Function]) -> Step<Symbol> {
        functions.iter().try_fold(number.clone(), |number, &function| self.apply(function, &[number]))
    }

    /// Any function can be translated if each case of its arguments is a constant: it is evaluated case by case.
    fn apply_to_constants(&mut self, function: Function, args: &[Symbol]) -> Step<Symbol> {
        let mut cases = Vec::new();
        for (given, values) in self.combinations(args)? {
            let numbers: Option<Vec<_>> = values.iter().map(Quantity::as_number).collect();
            let result = self.calculate(function, &numbers.map_or_else(|| self.outside(NOT_LINEAR), Ok)?)?;
            match result {
                Some(number) => {
                    cases.extend(self.cases(&Symbol::Known(number))?.pop().map(|case| Case { given, ..case }))
                }
                None => self.require(&self.logic.not(&self.close(given)?)?)?,
            }
        }
        let number = Symbol::Cases(cases);
        if function.is_test() {
            self.compare(Relation::Equal, &number, &integer(1)).map(Symbol::Truth)
        } else {
            Ok(number)
        }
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
