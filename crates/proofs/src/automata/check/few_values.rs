//! Numbers that take only a few values. Any function of them can be translated, one value at a time.

use upto_lang::Relation;
use upto_number::{Function, Number};
use upto_solver::automata::Automaton;

use super::arithmetic::{NOT_LINEAR, integer};
use super::cases::{Case, Given};
use super::linear::{Linear, Quantity};
use super::translate::{Symbol, Translator};
use super::{Failure, Step};

/// A number that stays within one of these sizes has few values.
const SMALL_SIZES: [i64; 3] = [2, 8, 64];

impl Translator<'_> {
    pub fn is_by_constants(&self, number: &Symbol) -> bool {
        self.cases(number).is_ok_and(|cases| cases.iter().all(|case| case.value.as_number().is_some()))
    }

    /// Each value of the number with the points that have it, if all its cases are constants.
    pub fn by_value(&self, number: &Symbol) -> Step<Option<Vec<(Number, Automaton)>>> {
        let cases = self.cases(number)?;
        let Some(numbers) = cases.iter().map(|case| case.value.as_number()).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let mut values: Vec<(Number, Automaton)> = Vec::new();
        for (number, case) in numbers.into_iter().zip(cases) {
            let points = self.close(case.given)?;
            match values.iter_mut().find(|known| known.0 == number) {
                Some(known) => known.1 = self.logic.or(&known.1, &points)?,
                None => values.push((number, points)),
            }
        }
        Ok(Some(values))
    }

    /// The same number. If its cases are constants, it has one for each value, with no helpers.
    pub fn merged(&self, number: Symbol) -> Step<Symbol> {
        let Some(values) = self.by_value(&number)? else { return Ok(number) };
        let mut cases = Vec::new();
        for (value, points) in values {
            cases.extend(
                self.cases(&Symbol::Known(value))?.pop().map(|case| Case { given: case.given.and(points), ..case }),
            );
        }
        Ok(Symbol::Cases(cases))
    }

    /// The same number with a constant in each case, if it has such cases or is always a small integer.
    pub fn few_values(&mut self, number: &Symbol) -> Step<Option<Symbol>> {
        if self.is_by_constants(number) {
            return Ok(Some(number.clone()));
        }
        if !self.cases(number)?.iter().all(|case| case.value.is_integer()) {
            return Ok(None);
        }
        let mut ends = Vec::new();
        for (relation, sign) in [(Relation::AtMost, 1), (Relation::AtLeast, -1)] {
            let mut end = None;
            for size in SMALL_SIZES.into_iter().rev() {
                match self.compare(relation, number, &integer(sign * size)) {
                    Ok(is_within) if self.always(&is_within)? => end = Some(sign * size),
                    Ok(_) | Err(Failure::Outside(_)) => break,
                    Err(failure) => return Err(failure),
                }
            }
            let Some(end) = end else { return Ok(None) };
            ends.push(end);
        }
        let mut cases = Vec::new();
        for value in ends[1]..=ends[0] {
            let has_value = self.compare(Relation::Equal, number, &integer(value))?;
            if self.is_reached(has_value.clone())? {
                cases.push(Case { given: Given::default().and(has_value), value: Linear::constant(value).into() });
            }
        }
        Ok(Some(Symbol::Cases(cases)))
    }

    /// Any function can be translated if its arguments have few values: it is evaluated case by case.
    pub fn apply_to_constants(&mut self, function: Function, args: &[Symbol]) -> Step<Symbol> {
        let few = |arg| self.few_values(arg)?.map_or_else(|| self.outside(NOT_LINEAR), Ok);
        let (args, mut cases) = (args.iter().map(few).collect::<Step<Vec<_>>>()?, Vec::new());
        for (given, values) in self.combinations(&args)? {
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
}
