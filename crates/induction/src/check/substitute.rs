//! Puts terms in place of variables, and binds the index of a fold.

use rustc_hash::FxHashMap;
use upto_number::IBig;
use upto_presburger::{Form, Formula, Shape, Unknown};

use super::terms::{Atom, Bodies, Fold, Head, Reduction, Terms};
use crate::{Failure, Result};

/// A fold over fewer indices than this is written out.
const SHORT_RANGE: i64 = 16;
/// Each level of folds doubles the work of a substitution.
const MOST_NESTING: usize = 10;

/// Replaces all its variables at once, and remembers what each atom has become.
pub struct Substitution {
    pairs: Vec<(Unknown, Form)>,
    atoms: FxHashMap<Unknown, Form>,
}

impl Substitution {
    pub fn new(variables: &[Unknown], values: &[Form]) -> Self {
        Self::of(variables.iter().copied().zip(values.iter().cloned()).collect())
    }

    /// Of two pairs for one variable, the later counts.
    pub fn of(pairs: Vec<(Unknown, Form)>) -> Self {
        Self { atoms: pairs.iter().cloned().collect(), pairs }
    }

    pub fn form(&mut self, terms: &mut Terms, form: &Form) -> Result<Form> {
        let mut sum = Form::constant(form.constant_term().clone());
        for (unknown, coefficient) in form.terms() {
            if !self.atoms.contains_key(unknown) {
                let replaced = self.atom(terms, *unknown)?;
                self.atoms.insert(*unknown, replaced);
            }
            sum = sum.plus_times(coefficient, &self.atoms[unknown]);
        }
        Ok(sum)
    }

    pub fn forms(&mut self, terms: &mut Terms, forms: &[Form]) -> Result<Vec<Form>> {
        forms.iter().map(|form| self.form(terms, form)).collect()
    }

    pub fn formula(&mut self, terms: &mut Terms, formula: Formula) -> Result<Formula> {
        for (equation, is_plain) in [(formula, true), (!formula, false)] {
            if let Some(form) = terms.formulas.as_equation(equation) {
                let form = self.form(terms, &form)?;
                let equation = terms.is(&form, 0);
                return Ok(if is_plain { equation } else { !equation });
            }
        }
        Ok(match terms.formulas.shape(formula) {
            Shape::Constant(_) => formula,
            Shape::NonNegative(form, is_plain) => {
                let form = self.form(terms, &form.clone())?;
                if is_plain { terms.non_negative(form) } else { !terms.non_negative(form) }
            }
            Shape::Choice([test, then, otherwise]) => match self.formula(terms, test)? {
                Formula::TRUE => self.formula(terms, then)?,
                Formula::FALSE => self.formula(terms, otherwise)?,
                test => {
                    let (then, otherwise) = (self.formula(terms, then)?, self.formula(terms, otherwise)?);
                    terms.formulas.choice(test, then, otherwise)
                }
            },
        })
    }

    fn atom(&mut self, terms: &mut Terms, unknown: Unknown) -> Result<Form> {
        match &*terms.atom(unknown).clone() {
            Atom::Variable(..) | Atom::Index(_) | Atom::Open(_) => Ok(unknown.into()),
            Atom::If(test, [then, otherwise]) => match self.formula(terms, *test)? {
                Formula::TRUE => self.form(terms, then),
                Formula::FALSE => self.form(terms, otherwise),
                test => {
                    let (then, otherwise) = (self.form(terms, then)?, self.form(terms, otherwise)?);
                    terms.choose(test, then, otherwise)
                }
            },
            Atom::Apply(Head::Fold(fold), ends) => {
                let (ends, index) = (self.forms(terms, ends)?, terms.open()?);
                let body = Self::of([self.pairs.clone(), vec![(fold.index, index.into())]].concat())
                    .form(terms, &fold.body)?;
                terms.close(&Fold { index, body, ..*fold }, &ends[0], &ends[1])
            }
            Atom::Apply(head, arguments) => {
                let arguments = self.forms(terms, arguments)?;
                terms.apply(head.clone(), arguments)
            }
        }
    }
}

impl Terms {
    /// The body of a fold at one index.
    pub fn body_at(&mut self, fold: &Fold, index: &Form) -> Result<Form> {
        Substitution::of(vec![(fold.index, index.clone())]).form(self, &fold.body)
    }

    /// The fold, whose index is an open one, over `low..high`.
    pub fn close(&mut self, fold: &Fold, low: &Form, high: &Form) -> Result<Form> {
        let count = (high - low).plus(1);
        if let Some(count) =
            count.as_constant().and_then(|count| i64::try_from(count).ok()).filter(|&count| count < SHORT_RANGE)
        {
            return self.written_out(fold, low, count.max(0));
        }
        match (fold.reduction, fold.body.as_constant()) {
            (Reduction::First, Some(body)) if *body > IBig::ZERO => return Ok(low.clone()),
            (Reduction::First, Some(_)) => return self.max(high.plus(1), low.clone()),
            (Reduction::Sum, _) => {}
            _ => return self.bind(fold, low, high),
        }
        // A sum is linear, so what does not depend on the index comes out of it.
        let count = self.max(count, Form::constant(0))?;
        let mut sum = count.times(fold.body.constant_term());
        for (atom, coefficient) in fold.body.terms() {
            let (moving, fixed): (Vec<_>, Vec<_>) =
                self.factors(*atom).into_iter().partition(|&factor| self.mentions(&Form::from(factor), fold.index));
            let (body, fixed) = (self.monomial(moving)?, self.monomial(fixed)?);
            let inner = match body.as_constant() {
                Some(_) => count.clone(),
                None => self.bind(&Fold { body, ..*fold }, low, high)?,
            };
            sum = sum.plus_times(coefficient, &self.times(&fixed, &inner)?);
        }
        Ok(sum)
    }

    fn bind(&mut self, fold: &Fold, low: &Form, high: &Form) -> Result<Form> {
        let number = |unknown: Unknown| {
            let index =
                if let Atom::Apply(Head::Fold(inner), _) = &**self.atom(unknown) { inner.index } else { unknown };
            if let Atom::Index(number) = **self.atom(index) { Some(number) } else { None }
        };
        let greatest = self.atoms_in(&fold.body, Bodies::Enter).into_iter().filter_map(number).max();
        if greatest >= Some(MOST_NESTING) {
            return Err(Failure::too_large());
        }
        let index = self.store(Atom::Index(greatest.map_or(0, |greatest| greatest + 1)))?;
        let fold = Fold { index, body: self.body_at(fold, &index.into())?, ..*fold };
        Ok(self.store(Atom::Apply(Head::Fold(fold), vec![low.clone(), high.clone()]))?.into())
    }

    fn written_out(&mut self, fold: &Fold, low: &Form, count: i64) -> Result<Form> {
        let mut result = match fold.reduction {
            Reduction::Sum | Reduction::Max => Form::constant(0),
            Reduction::Product => Form::constant(1),
            Reduction::First => low.plus(count),
        };
        for offset in (0..count).rev() {
            let value = self.body_at(fold, &low.plus(offset))?;
            result = match fold.reduction {
                Reduction::Sum => &value + &result,
                Reduction::Product => self.times(&value, &result)?,
                Reduction::Max if offset == count - 1 => value,
                Reduction::Max => self.max(value, result)?,
                Reduction::First => {
                    let test = self.at_least(&value, 1);
                    self.choose(test, low.plus(offset), result)?
                }
            };
        }
        Ok(result)
    }
}
