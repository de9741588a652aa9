//! The arithmetic half: whether bounds on linear forms leave a rational point.
//!
//! There is a variable for each unknown and for each form. The tableau gives the *basic* variables in terms of the
//! others, which have integer values within their bounds.

use upto_limits::Meter;

use crate::clauses::Literal;
use crate::row::{Attempt, Row, Stop, coefficient, combine, dot, gcd, plus_product, times};

#[derive(Clone, Copy)]
pub struct Bound {
    pub value: i128,
    /// The true literal that says so.
    pub cause: Literal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Lower,
    Upper,
}

pub struct Variable {
    /// In terms of the variables that stand for unknowns.
    pub form: Row,
    pub lower: Option<Bound>,
    pub upper: Option<Bound>,
    /// Its place in the tableau, if it is basic.
    equation: Option<usize>,
}

impl Variable {
    fn bound(&mut self, side: Side) -> &mut Option<Bound> {
        if side == Side::Lower { &mut self.lower } else { &mut self.upper }
    }
}

/// `scale*basic == terms`, where `scale` is positive.
struct Equation {
    basic: usize,
    scale: i128,
    terms: Row,
    /// The value of `terms`.
    total: i128,
}

/// The value of each variable, over one positive denominator.
pub struct Point {
    pub numerators: Vec<i128>,
    pub denominator: i128,
}

/// A clause that holds in arithmetic, and whose literals are all false.
pub type Conflict = Vec<Literal>;

#[derive(Default)]
pub struct Simplex {
    pub variables: Vec<Variable>,
    /// Those of basic variables are out of date.
    values: Vec<i128>,
    tableau: Vec<Equation>,
    /// Each bound that was replaced, with the place on the trail of the literal that did so.
    replaced: Vec<(usize, usize, Side, Option<Bound>)>,
    may_break_a_bound: bool,
}

impl Equation {
    /// Puts the terms of `other` in place of its basic variable, which has this coefficient here.
    fn eliminate(&mut self, coefficient: i128, other: &Self, values: &[i128]) -> Attempt<()> {
        self.terms.retain(|term| term.0 != other.basic);
        self.terms = combine(other.scale, &self.terms, coefficient, &other.terms)?;
        self.scale = times(self.scale, other.scale)?;
        let shared =
            self.terms.iter().fold(self.scale, |shared, term| if shared == 1 { 1 } else { gcd(shared, term.1) });
        if shared > 1 {
            self.scale /= shared;
            self.terms.iter_mut().for_each(|term| term.1 /= shared);
        }
        self.total = dot(&self.terms, values)?;
        Ok(())
    }
}

impl Simplex {
    fn push(&mut self, form: Row, equation: Option<usize>) -> usize {
        self.variables.push(Variable { form, lower: None, upper: None, equation });
        self.values.push(0);
        self.variables.len() - 1
    }

    pub fn add_unknown(&mut self) -> usize {
        self.push(vec![(self.variables.len(), 1)], None)
    }

    pub fn add_form(&mut self, form: Row) -> Attempt<usize> {
        let total = dot(&form, &self.values)?;
        let mut new = Equation { basic: self.variables.len(), scale: 1, terms: form.clone(), total };
        for &(variable, _) in &form {
            if let (Some(place), Some(coefficient)) =
                (self.variables[variable].equation, coefficient(&new.terms, variable))
            {
                new.eliminate(coefficient, &self.tableau[place], &self.values)?;
            }
        }
        self.tableau.push(new);
        Ok(self.push(form, Some(self.tableau.len() - 1)))
    }

    /// As a numerator and a positive denominator.
    fn value(&self, variable: usize) -> (i128, i128) {
        let equation = self.variables[variable].equation.map(|place| &self.tableau[place]);
        equation.map_or((self.values[variable], 1), |equation| (equation.total, equation.scale))
    }

    /// Whether the variable's present value is beyond `bound` on that side.
    pub fn is_beyond(&self, variable: usize, side: Side, bound: i128) -> Attempt<bool> {
        let (numerator, denominator) = self.value(variable);
        let bound = times(bound, denominator)?;
        Ok(if side == Side::Lower { numerator < bound } else { numerator > bound })
    }

    pub fn point(&self) -> Attempt<Point> {
        let values = || (0..self.variables.len()).map(|variable| self.value(variable));
        let lowest = |(numerator, denominator): (i128, i128)| {
            let shared = if denominator == 1 { 1 } else { gcd(numerator, denominator) };
            (numerator / shared, denominator / shared)
        };
        let denominator = values().map(lowest).try_fold(1, |all, (_, own)| times(all / gcd(all, own), own))?;
        let numerators = values().map(lowest).map(|(numerator, own)| times(numerator, denominator / own));
        Ok(Point { numerators: numerators.collect::<Attempt<_>>()?, denominator })
    }

    /// Takes back the bounds from this place of the trail on.
    pub fn retract(&mut self, place: usize) {
        while let Some((_, variable, side, bound)) = self.replaced.pop_if(|entry| entry.0 >= place) {
            *self.variables[variable].bound(side) = bound;
        }
    }

    pub fn restrict(&mut self, variable: usize, side: Side, bound: Bound, place: usize) -> Attempt<Option<Conflict>> {
        let Variable { lower, upper, equation, .. } = self.variables[variable];
        let (same, opposite, sign) = if side == Side::Lower { (lower, upper, 1) } else { (upper, lower, -1) };
        if let Some(opposite) = opposite.filter(|opposite| sign * bound.value > sign * opposite.value) {
            return Ok(Some(vec![!bound.cause, !opposite.cause]));
        }
        if same.is_none_or(|same| sign * bound.value > sign * same.value) {
            self.replaced.push((place, variable, side, same));
            *self.variables[variable].bound(side) = Some(bound);
            if self.is_beyond(variable, side, bound.value)? {
                self.may_break_a_bound = true;
                if equation.is_none() {
                    self.shift(variable, bound.value)?;
                }
            }
        }
        Ok(None)
    }

    fn shift(&mut self, variable: usize, value: i128) -> Attempt<()> {
        let change = plus_product(value, self.values[variable], -1)?;
        self.values[variable] = value;
        for equation in &mut self.tableau {
            if let Some(coefficient) = coefficient(&equation.terms, variable) {
                equation.total = plus_product(equation.total, change, coefficient)?;
            }
        }
        Ok(())
    }

    /// The least basic variable that breaks a bound, as its place in the tableau, with that bound.
    fn broken(&self) -> Attempt<Option<(usize, Side, i128)>> {
        for (index, variable) in self.variables.iter().enumerate() {
            let Some(place) = variable.equation else { continue };
            for (side, bound) in [(Side::Lower, &variable.lower), (Side::Upper, &variable.upper)] {
                if let Some(bound) = bound
                    && self.is_beyond(index, side, bound.value)?
                {
                    return Ok(Some((place, side, bound.value)));
                }
            }
        }
        Ok(None)
    }

    /// The bound that limits how large `coefficient*variable` can be.
    fn ceiling(&self, (variable, coefficient): (usize, i128)) -> Option<Bound> {
        if coefficient > 0 { self.variables[variable].upper } else { self.variables[variable].lower }
    }

    /// Pivots until every bound holds, or they conflict. Taking the least variables is Bland's rule, which ends.
    pub fn settle(&mut self, meter: &Meter) -> Attempt<Option<Conflict>> {
        while self.may_break_a_bound {
            let Some((place, side, target)) = self.broken()? else { break };
            let Equation { basic, scale, terms, .. } = &self.tableau[place];
            let sign = if side == Side::Lower { 1 } else { -1 };
            let can_help = |&&(variable, coefficient): &&(usize, i128)| {
                self.ceiling((variable, sign * coefficient)).is_none_or(|bound| bound.value != self.values[variable])
            };
            let mut free = terms.iter().filter(can_help);
            // A variable with no bounds never leaves the basis again, so preferring one keeps the rule finite.
            let is_unbounded =
                |term: &&(usize, i128)| [1, -1].iter().all(|&sign| self.ceiling((term.0, sign)).is_none());
            let Some(&entering) = free.clone().find(is_unbounded).or_else(|| free.next()) else {
                return self.conflict(&combine(sign, terms, -sign, &[(*basic, *scale)])?).map(Some);
            };
            let work = self.pivot(place, entering, target)?;
            meter.spend(work as u64)?;
        }
        self.may_break_a_bound = false;
        Ok(None)
    }

    /// Checks from the forms alone that this combination of variables is zero, though the bounds make it negative.
    fn conflict(&self, combination: &Row) -> Attempt<Conflict> {
        let (mut sum, mut most, mut clause) = (Row::new(), 0, Vec::new());
        for &(variable, coefficient) in combination {
            let bound = self.ceiling((variable, coefficient)).ok_or(Stop::GaveUp)?;
            sum = combine(1, &sum, coefficient, &self.variables[variable].form)?;
            most = plus_product(most, bound.value, coefficient)?;
            clause.push(!bound.cause);
        }
        if sum.is_empty() && most < 0 { Ok(clause) } else { Err(Stop::GaveUp) }
    }

    /// Exchanges the basic variable at `place`, which takes the value `target`, with one of its terms. Gives a
    /// measure of the work.
    fn pivot(&mut self, place: usize, (entering, weight): (usize, i128), target: i128) -> Attempt<usize> {
        let old = &mut self.tableau[place];
        let (leaving, sign) = (old.basic, weight.signum());
        old.terms.retain(|term| term.0 != entering);
        self.values[leaving] = target;
        let terms = combine(-sign, &std::mem::take(&mut old.terms), sign, &[(leaving, old.scale)])?;
        let solved = Equation { basic: entering, scale: weight.abs(), total: dot(&terms, &self.values)?, terms };
        let mut work = 3 * self.tableau.len();
        for equation in &mut self.tableau {
            if let Some(coefficient) = coefficient(&equation.terms, entering) {
                equation.eliminate(coefficient, &solved, &self.values)?;
                work += 10 + 2 * equation.terms.len();
            }
        }
        self.tableau[place] = solved;
        (self.variables[leaving].equation, self.variables[entering].equation) = (None, Some(place));
        Ok(work)
    }
}
