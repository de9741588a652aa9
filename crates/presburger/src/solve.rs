//! Turns formulas into clauses, and runs the two halves together.
//!
//! An assertion is taken in only when the present point breaks it, so that those which play no part cost little.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use upto_limits::{Halt, Meter};
use upto_number::IBig;

use crate::clauses::{Clauses, Literal, Origin};
use crate::row::{Attempt, Row, Stop, checked, plus_product, times};
use crate::simplex::{Bound, Point, Side, Simplex};
use crate::split::{self, Split};
use crate::{Form, Formula, Formulas, Shape, Unknown};

const MOST_SPLITS: usize = 2000;

/// Whether the assertions can all be true.
#[derive(Debug)]
pub enum Answer {
    /// They cannot, and nor can those with these indices.
    Impossible(Vec<usize>),
    /// They are at this point.
    Possible(Model),
    /// The steps ran out, or a number passed 126 bits.
    Undecided,
}

/// An integer value for each unknown.
#[derive(Clone, Debug)]
pub struct Model(FxHashMap<Unknown, i128>);

impl Model {
    /// The value of a form.
    pub fn value(&self, form: &Form) -> IBig {
        let term = |(unknown, coefficient): &(Unknown, IBig)| coefficient * self.0.get(unknown).copied().unwrap_or(0);
        form.terms().iter().map(term).sum::<IBig>() + form.constant_term()
    }

    /// The truth of a formula.
    pub fn holds(&self, formulas: &Formulas, formula: Formula) -> bool {
        match formulas.shape(formula) {
            Shape::Constant(truth) => truth,
            Shape::NonNegative(form, is_plain) => (self.value(form) >= IBig::ZERO) == is_plain,
            Shape::Choice([test, then, otherwise]) => {
                self.holds(formulas, if self.holds(formulas, test) { then } else { otherwise })
            }
        }
    }
}

/// Decides the conjunction. The first assertion is taken in first, so it should be the negated goal.
pub fn solve(formulas: &Formulas, assertions: &[Formula], meter: &Meter) -> Result<Answer, Halt> {
    let mut solver = Solver { formulas, meter, state: State::default() };
    match solver.run(assertions) {
        Ok(answer) => Ok(answer),
        Err(Stop::GaveUp | Stop::Halted(Halt::OutOfSteps)) => Ok(Answer::Undecided),
        Err(Stop::Halted(halt)) => Err(halt),
    }
}

#[derive(Default)]
struct State {
    clauses: Clauses,
    simplex: Simplex,
    unknowns: FxHashMap<Unknown, usize>,
    forms: FxHashMap<Row, usize>,
    /// The proposition that a variable is at least some value, and the converse table.
    inequalities: BTreeMap<(usize, i128), Literal>,
    meanings: Vec<Option<(usize, i128)>>,
    literals: FxHashMap<Formula, Literal>,
    /// A clause that was false when it was added.
    contradiction: Option<usize>,
}

struct Solver<'a> {
    formulas: &'a Formulas,
    meter: &'a Meter,
    state: State,
}

fn word(number: &IBig) -> Attempt<i128> {
    checked(number.try_into().ok())
}

impl State {
    fn add(&mut self, literals: Vec<Literal>, origin: Origin) {
        self.contradiction = self.contradiction.or(self.clauses.add(literals, origin));
    }

    fn proposition(&mut self, meaning: Option<(usize, i128)>) -> Literal {
        self.meanings.push(meaning);
        self.clauses.new_proposition(meaning.is_some())
    }

    /// The literal for `form >= least`.
    fn at_least(&mut self, form: Row, least: i128) -> Attempt<Literal> {
        if form[0].1 < 0 {
            return Ok(!self.at_least(form.into_iter().map(|(variable, c)| (variable, -c)).collect(), 1 - least)?);
        }
        let variable = match (&form[..], self.forms.get(&form)) {
            (&[(variable, 1)], _) | (_, Some(&variable)) => variable,
            _ => {
                let variable = self.simplex.add_form(form.clone())?;
                *self.forms.entry(form).or_insert(variable)
            }
        };
        if let Some(&literal) = self.inequalities.get(&(variable, least)) {
            return Ok(literal);
        }
        let literal = self.proposition(Some((variable, least)));
        Ok(*self.inequalities.entry((variable, least)).or_insert(literal))
    }

    /// Adds that a bound implies the next weaker one, and follows from the next stronger.
    fn link(&mut self, literal: Literal) {
        let Some(key @ (variable, least)) = self.meanings[literal.proposition()] else { return };
        let own = Literal::of(literal.proposition(), true);
        let weaker =
            self.inequalities.range((variable, i128::MIN)..key).next_back().map(|(_, &weaker)| vec![!own, weaker]);
        let stronger = self.inequalities.range((variable, least + 1)..(variable, i128::MAX)).next();
        let stronger = stronger.map(|(_, &stronger)| vec![!stronger, own]);
        weaker.into_iter().chain(stronger).for_each(|clause| self.add(clause, Origin::Valid));
    }
}

impl Solver<'_> {
    fn literal(&mut self, formula: Formula) -> Attempt<Literal> {
        if formula.is_negation() {
            return Ok(!self.literal(!formula)?);
        }
        if let Some(&literal) = self.state.literals.get(&formula) {
            return Ok(literal);
        }
        self.meter.spend(100)?;
        let literal = match self.formulas.shape(formula) {
            Shape::Constant(_) => {
                let literal = self.state.proposition(None);
                self.state.add(vec![literal], Origin::Valid);
                literal
            }
            Shape::NonNegative(form, _) => {
                let State { unknowns, simplex, .. } = &mut self.state;
                let mut row = Row::new();
                for (unknown, coefficient) in form.terms() {
                    row.push((*unknowns.entry(*unknown).or_insert_with(|| simplex.add_unknown()), word(coefficient)?));
                }
                row.sort_unstable();
                let literal = self.state.at_least(row, -word(form.constant_term())?)?;
                self.state.link(literal);
                literal
            }
            Shape::Choice([test, then, otherwise]) => {
                let [test, then, otherwise] = [self.literal(test)?, self.literal(then)?, self.literal(otherwise)?];
                let own = self.state.proposition(None);
                for (own, then, otherwise) in [(own, then, otherwise), (!own, !then, !otherwise)] {
                    // The third clause follows from the others, and lets more propagate.
                    for clause in [[!own, !test, then], [!own, test, otherwise], [!own, then, otherwise]] {
                        self.state.add(clause.into(), Origin::Valid);
                    }
                }
                own
            }
        };
        self.state.literals.insert(formula, literal);
        Ok(literal)
    }

    /// Adds clauses which say that the formula or one of the other literals is true.
    fn require(&mut self, mut others: Vec<Literal>, formula: Formula, assertion: usize) -> Attempt<()> {
        self.meter.spend(20)?;
        if let Some([first, second]) = self.formulas.conjuncts(formula) {
            self.require(others.clone(), first, assertion)?;
            return self.require(others, second, assertion);
        }
        match self.formulas.shape(formula) {
            Shape::Constant(true) => return Ok(()),
            Shape::Choice([test, then, otherwise]) if others.len() < 8 => {
                let test = self.literal(test)?;
                self.require([&others[..], &[!test]].concat(), then, assertion)?;
                return self.require([others, vec![test]].concat(), otherwise, assertion);
            }
            _ => others.push(self.literal(formula)?),
        }
        self.state.add(others, Origin::Assertion(assertion));
        Ok(())
    }

    /// The truth of a formula at a rational point; `None` if a form lies strictly between -1 and 0.
    fn truth(&self, formula: Formula, point: &Point) -> Attempt<Option<bool>> {
        self.meter.spend(4)?;
        match self.formulas.shape(formula) {
            Shape::Constant(truth) => Ok(Some(truth)),
            Shape::NonNegative(form, is_plain) => {
                let mut total = times(word(form.constant_term())?, point.denominator)?;
                for (unknown, coefficient) in form.terms() {
                    let value = self.state.unknowns.get(unknown).map_or(0, |&variable| point.numerators[variable]);
                    total = plus_product(total, value, word(coefficient)?)?;
                }
                Ok((total >= 0 || total <= -point.denominator).then_some((total >= 0) == is_plain))
            }
            Shape::Choice([test, then, otherwise]) => match self.truth(test, point)? {
                Some(test) => self.truth(if test { then } else { otherwise }, point),
                None => {
                    let then = self.truth(then, point)?;
                    Ok(if then == self.truth(otherwise, point)? { then } else { None })
                }
            },
        }
    }

    /// A clause that is false, if the literals on the trail cannot all be true.
    fn conflict(&mut self) -> Attempt<Option<usize>> {
        let State { clauses, simplex, meanings, contradiction, .. } = &mut self.state;
        if let Some(clause) = contradiction.or_else(|| clauses.propagate()) {
            return Ok(Some(clause));
        }
        simplex.retract(clauses.shared);
        while let Some(&cause) = clauses.trail.get(clauses.shared) {
            self.meter.spend(8)?;
            if let Some((variable, least)) = meanings[cause.proposition()] {
                let (side, value) = if cause.is_positive() { (Side::Lower, least) } else { (Side::Upper, least - 1) };
                if let Some(clause) = simplex.restrict(variable, side, Bound { value, cause }, clauses.shared)? {
                    return Ok(Some(clauses.record(clause, Origin::Valid)));
                }
            }
            clauses.shared += 1;
        }
        Ok(simplex.settle(self.meter)?.map(|clause| clauses.record(clause, Origin::Valid)))
    }

    fn run(&mut self, assertions: &[Formula]) -> Attempt<Answer> {
        let mut waiting: Vec<_> = (0..assertions.len()).collect();
        let mut splits = 0;
        loop {
            self.meter.spend(8)?;
            if let Some(clause) = self.conflict()? {
                self.meter.spend(200)?;
                if !self.state.clauses.learn(clause) {
                    return Ok(Answer::Impossible(self.state.clauses.assertions_behind(clause)));
                }
                continue;
            }
            let State { clauses, simplex, meanings, .. } = &mut self.state;
            if let Some(open) = clauses.next_open() {
                // Agreeing with the present point needs no pivot.
                let is_below = meanings[open].map(|(variable, least)| simplex.is_beyond(variable, Side::Lower, least));
                clauses.decide(Literal::of(open, is_below.transpose()? == Some(false)));
                continue;
            }
            let (point, before) = (simplex.point()?, waiting.len());
            let truths =
                waiting.iter().map(|&index| self.truth(assertions[index], &point)).collect::<Attempt<Vec<_>>>()?;
            for (index, truth) in std::mem::take(&mut waiting).into_iter().zip(truths) {
                match truth {
                    Some(true) => waiting.push(index),
                    _ => self.require(Vec::new(), assertions[index], index)?,
                }
            }
            if waiting.len() < before {
                continue;
            }
            let State { simplex, unknowns, .. } = &self.state;
            let mut columns: Vec<_> = unknowns.values().copied().collect();
            columns.sort_unstable();
            let Some(Split { form, at_most }) = split::choose(&simplex.variables, &columns, &point, splits)? else {
                let value = |(&unknown, &variable): (&Unknown, &usize)| {
                    (unknown, point.numerators[variable] / point.denominator)
                };
                return Ok(Answer::Possible(Model(unknowns.iter().map(value).collect())));
            };
            self.meter.spend((simplex.variables.len() * columns.len()) as u64)?;
            splits += 1;
            if splits > MOST_SPLITS {
                return Err(Stop::GaveUp);
            }
            // Trying the side nearer to zero first keeps the point from running away.
            let is_above = self.state.at_least(form, at_most + 1)?;
            if self.state.clauses.next_open().is_some() {
                self.state.clauses.decide(if at_most >= 0 { !is_above } else { is_above });
            }
        }
    }
}
