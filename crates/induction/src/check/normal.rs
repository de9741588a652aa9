//! Builds terms in a normal form, so that identities of polynomials and shifted recurrences hold by their spelling.

use upto_number::{Calculator, DivEuclid, Function, IBig, RemEuclid};
use upto_presburger::{Form, Formula, Unknown};

use super::evaluate::builtin_value;
use super::terms::{Atom, Head, Terms};
use crate::{Failure, Result};

const MOST_FACTORS: usize = 12;
const MOST_PRODUCTS: usize = 2000;
const STEPS_FOR_A_CONSTANT: u64 = 200_000;

/// The form without its constant.
pub fn variable_part(form: &Form) -> Form {
    form - &Form::constant(form.constant_term().clone())
}

/// The form with each number in it, the constant too, replaced by its quotient by a positive divisor.
fn quotients(form: &Form, divisor: &IBig) -> Form {
    let constant = Form::constant(form.constant_term().div_euclid(divisor));
    form.terms().iter().fold(constant, |sum, (atom, c)| sum.plus_times(&c.div_euclid(divisor), &(*atom).into()))
}

impl Terms {
    /// Compares a form with 0. A lone `if` with a constant branch is taken apart, so that truth values survive as 0 and 1.
    fn test(&mut self, form: Form, plainly: fn(&mut Self, Form) -> Formula) -> Formula {
        if let [(unknown, coefficient)] = form.terms()
            && let Atom::If(test, branches) = &*self.atom(*unknown).clone()
            && branches.iter().any(|branch| branch.as_constant().is_some())
        {
            let constant = Form::constant(form.constant_term().clone());
            let [then, otherwise] =
                branches.each_ref().map(|branch| self.test(constant.plus_times(coefficient, branch), plainly));
            return self.formulas.choice(*test, then, otherwise);
        }
        plainly(self, form)
    }

    pub fn non_negative(&mut self, form: Form) -> Formula {
        self.test(form, |terms, form| terms.formulas.non_negative(form))
    }

    pub fn at_most(&mut self, left: &Form, right: &Form) -> Formula {
        self.non_negative(right - left)
    }

    pub fn at_least(&mut self, form: &Form, least: i64) -> Formula {
        self.non_negative(form.plus(-least))
    }

    pub fn less(&mut self, left: &Form, right: &Form) -> Formula {
        !self.at_most(right, left)
    }

    pub fn equal(&mut self, left: &Form, right: &Form) -> Formula {
        self.test(left - right, |terms, form| terms.formulas.is(&form, 0))
    }

    pub fn is(&mut self, form: &Form, value: i64) -> Formula {
        self.equal(form, &Form::constant(value))
    }

    /// `low <= form <= high`.
    pub fn between(&mut self, low: &Form, form: &Form, high: &Form) -> Formula {
        let sides = [self.at_most(low, form), self.at_most(form, high)];
        self.formulas.all(&sides)
    }

    pub fn choose(&mut self, test: Formula, then: Form, otherwise: Form) -> Result<Form> {
        match test {
            _ if test == Formula::TRUE || then == otherwise => Ok(then),
            _ if test.is_negation() => self.choose(!test, otherwise, then),
            _ => Ok(self.store(Atom::If(test, [then, otherwise]))?.into()),
        }
    }

    /// 1 if the formula is true, and else 0.
    pub fn indicator(&mut self, formula: Formula) -> Result<Form> {
        self.choose(formula, Form::constant(1), Form::constant(0))
    }

    pub fn max(&mut self, left: Form, right: Form) -> Result<Form> {
        let test = self.at_most(&right, &left);
        self.choose(test, left, right)
    }

    pub fn times(&mut self, left: &Form, right: &Form) -> Result<Form> {
        if left.terms().len() * right.terms().len() > MOST_PRODUCTS {
            return Err(Failure::too_large());
        }
        let mut product = right.combined(left.constant_term(), &variable_part(left), right.constant_term());
        for (first, c) in left.terms() {
            for (second, d) in right.terms() {
                let monomial = self.monomial([self.factors(*first), self.factors(*second)].concat())?;
                product = product.plus_times(&(c * d), &monomial);
            }
        }
        self.size(&product, 0)?;
        Ok(product)
    }

    /// The product of atoms that are not products.
    pub fn monomial(&mut self, mut factors: Vec<Unknown>) -> Result<Form> {
        factors.sort_unstable();
        let is_sign = |unknown: Unknown| matches!(**self.atom(unknown), Atom::Apply(Head::Sign, _));
        while let Some(place) = factors.windows(2).position(|pair| pair[0] == pair[1] && is_sign(pair[0])) {
            factors.drain(place..place + 2);
        }
        match factors[..] {
            [] => Ok(Form::constant(1)),
            [only] => Ok(only.into()),
            _ if factors.len() > MOST_FACTORS => Err(Failure::too_large()),
            _ => self.plain(Head::Builtin(Function::Multiply), factors.into_iter().map(Form::from).collect()),
        }
    }

    /// The floor of the quotient, or 0 if the divisor is not positive. It goes into the branches of a lone `if`.
    pub fn floor_divide(&mut self, form: &Form, divisor: &Form) -> Result<Form> {
        let head = Head::Builtin(Function::FloorDivide);
        let Some(divisor) = divisor.as_constant() else { return self.plain(head, vec![form.clone(), divisor.clone()]) };
        if *divisor <= IBig::ZERO {
            return Ok(Form::constant(0));
        }
        let whole = quotients(form, divisor);
        let rest = form.plus_times(&-divisor, &whole);
        if rest.as_constant().is_some() {
            return Ok(whole);
        }
        if let [(unknown, coefficient)] = rest.terms()
            && let Atom::If(test, branches) = &*self.atom(*unknown).clone()
        {
            let (constant, divisor) = (Form::constant(rest.constant_term().clone()), Form::constant(divisor.clone()));
            let [then, otherwise] = branches
                .each_ref()
                .map(|branch| self.floor_divide(&constant.plus_times(coefficient, branch), &divisor));
            return Ok(&whole + &self.choose(*test, then?, otherwise?)?);
        }
        let shared = rest.common_factor(divisor);
        Ok(&whole + &self.plain(head, vec![rest.over(&shared), Form::constant(divisor / &shared)])?)
    }

    pub fn remainder(&mut self, form: &Form, modulus: i64) -> Result<Form> {
        Ok(form.plus_times(&(-modulus).into(), &self.floor_divide(form, &Form::constant(modulus))?))
    }

    pub fn builtin(&mut self, function: Function, arguments: &[&Form]) -> Result<Form> {
        self.apply(Head::Builtin(function), arguments.iter().map(|&argument| argument.clone()).collect())
    }

    /// Any head but a fold, which [`Self::close`] builds.
    pub fn apply(&mut self, head: Head, arguments: Vec<Form>) -> Result<Form> {
        let constants: Option<Vec<IBig>> = arguments.iter().map(|form| form.as_constant().cloned()).collect();
        match (&head, constants) {
            (Head::Builtin(Function::Multiply), _) => {
                arguments.iter().try_fold(Form::constant(1), |product, factor| self.times(&product, factor))
            }
            (Head::Builtin(Function::FloorDivide), _) => self.floor_divide(&arguments[0], &arguments[1]),
            (&Head::Builtin(function), Some(constants)) => {
                let mut calculator = Calculator::new(self.meter.with_steps(STEPS_FOR_A_CONSTANT).into());
                let value =
                    Form::constant(builtin_value(&mut calculator, function, constants).map_err(Failure::of_a_budget)?);
                self.size(&value, 0).map(|_| value)
            }
            (Head::Sign, _) => self.sign(&arguments[0]),
            (&Head::Term(recurrence), _) => self.term(recurrence, &arguments[0]),
            _ => self.plain(head, arguments),
        }
    }

    fn plain(&mut self, head: Head, arguments: Vec<Form>) -> Result<Form> {
        Ok(self.store(Atom::Apply(head, arguments))?.into())
    }

    fn sign(&mut self, exponent: &Form) -> Result<Form> {
        let two = IBig::from(2);
        let odd_part = variable_part(&exponent.plus_times(&-&two, &quotients(exponent, &two)));
        let sign = if odd_part.is_zero() { Form::constant(1) } else { self.plain(Head::Sign, vec![odd_part])? };
        Ok(if exponent.constant_term().rem_euclid(&two).is_zero() { sign } else { -&sign })
    }

    /// `X(t + c)` as a combination of `X(t)`, `X(t + 1)` and so on, where `t` has no constant.
    pub fn term(&mut self, recurrence: usize, index: &Form) -> Result<Form> {
        let (base, shift) = (variable_part(index), index.constant_term());
        if base.is_zero() {
            return Ok(Form::constant(self.recurrences[recurrence].value(shift).ok_or_else(Failure::too_large)?));
        }
        let mut sum = Form::constant(0);
        for (offset, weight) in (0..).zip(self.recurrences[recurrence].weights(shift).ok_or_else(Failure::too_large)?) {
            sum = sum.plus_times(&weight, &self.plain(Head::Term(recurrence), vec![base.plus(offset)])?);
        }
        Ok(sum)
    }
}
