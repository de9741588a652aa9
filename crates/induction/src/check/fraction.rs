//! The values of expressions: fractions of terms, formulas and tuples.

use upto_lang::{Type, Value};
use upto_number::{Gcd, IBig};
use upto_presburger::{Form, Formula};
use upto_report::induction::Sort;

use super::terms::Terms;
use crate::{Failure, Result};

/// A constant denominator is positive, and any other is so wherever the expression has what it needs.
#[derive(Clone, Debug)]
pub struct Fraction {
    pub numerator: Form,
    pub denominator: Form,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    Truth(Formula),
    Number(Fraction),
    Tuple(Vec<Meaning>),
}

impl From<Form> for Fraction {
    fn from(numerator: Form) -> Self {
        Self { numerator, denominator: Form::constant(1) }
    }
}

impl From<Form> for Meaning {
    fn from(form: Form) -> Self {
        Self::Number(form.into())
    }
}

impl Fraction {
    /// In lowest terms, if the denominator is a constant.
    pub fn new(numerator: Form, denominator: Form) -> Self {
        let Some(constant) = denominator.as_constant() else { return Self { numerator, denominator } };
        // Factors that must be positive have multiplied out to this. So the needs are never met, and any value will do.
        if *constant <= IBig::ZERO {
            return Form::constant(0).into();
        }
        let shared = numerator.common_factor(&constant.gcd(numerator.constant_term()).into());
        Self { numerator: numerator.over(&shared), denominator: denominator.over(&shared) }
    }

    pub fn negated(&self) -> Self {
        Self { numerator: -&self.numerator, denominator: self.denominator.clone() }
    }

    pub fn is_whole(&self) -> bool {
        self.denominator.as_constant().is_some_and(IBig::is_one)
    }
}

impl Meaning {
    pub fn constant(value: &Value) -> Result<Self> {
        Ok(match value {
            Value::Truth(truth) => Self::Truth((*truth).into()),
            Value::Real(_) => unreachable!("no constant is a real"),
            Value::Number(number) => {
                let (numerator, denominator) =
                    number.rational().ok_or_else(|| Failure::outside("irrational numbers"))?.into_parts();
                Self::Number(Fraction {
                    numerator: Form::constant(numerator),
                    denominator: Form::constant(denominator),
                })
            }
            Value::List(_) => return Err(Failure::outside("lists")),
            Value::Tuple(parts) => Self::Tuple(parts.iter().map(Self::constant).collect::<Result<_>>()?),
        })
    }

    /// Some value of a type, for where there is none.
    pub fn filler(ty: &Type) -> Self {
        match ty {
            Type::Truth => Self::Truth(Formula::FALSE),
            Type::Number => Form::constant(0).into(),
            Type::Tuple(parts) => Self::Tuple(parts.iter().map(Self::filler).collect()),
            Type::List(_) => Self::Tuple(Vec::new()),
        }
    }

    pub fn truth(self) -> Result<Formula> {
        if let Self::Truth(formula) = self {
            Ok(formula)
        } else {
            Err(Failure::Unshown("a condition is needed".into()))
        }
    }

    pub fn number(self) -> Result<Fraction> {
        if let Self::Number(number) = self { Ok(number) } else { Err(Failure::Unshown("a number is needed".into())) }
    }
}

pub fn sort_of(ty: &Type) -> Result<Sort> {
    match ty {
        Type::Truth => Ok(Sort::Truth),
        Type::Number => Ok(Sort::Integer),
        Type::List(_) => Err(Failure::outside("lists")),
        Type::Tuple(_) => Err(Failure::outside("a tuple as a variable, or in a recursion")),
    }
}

impl Terms {
    /// What an integer stands for.
    pub(super) fn meaning(&mut self, form: Form, sort: Sort) -> Meaning {
        match sort {
            Sort::Integer => form.into(),
            Sort::Truth => Meaning::Truth(self.at_least(&form, 1)),
        }
    }

    /// The numerators over one denominator, and that.
    fn aligned(&mut self, left: &Fraction, right: &Fraction) -> Result<[Form; 3]> {
        if left.denominator == right.denominator {
            return Ok([left.numerator.clone(), right.numerator.clone(), left.denominator.clone()]);
        }
        Ok([
            self.times(&left.numerator, &right.denominator)?,
            self.times(&right.numerator, &left.denominator)?,
            self.times(&left.denominator, &right.denominator)?,
        ])
    }

    pub(super) fn sum(&mut self, left: &Fraction, right: &Fraction) -> Result<Fraction> {
        let [left, right, denominator] = self.aligned(left, right)?;
        Ok(Fraction::new(&left + &right, denominator))
    }

    pub(super) fn product(&mut self, left: &Fraction, right: &Fraction) -> Result<Fraction> {
        Ok(Fraction::new(
            self.times(&left.numerator, &right.numerator)?,
            self.times(&left.denominator, &right.denominator)?,
        ))
    }

    /// A form with the sign of `left - right`.
    pub(super) fn difference(&mut self, left: &Fraction, right: &Fraction) -> Result<Form> {
        Ok(self.sum(left, &right.negated())?.numerator)
    }

    pub(super) fn floor(&mut self, number: &Fraction) -> Result<Form> {
        self.floor_divide(&number.numerator, &number.denominator)
    }

    pub(super) fn is_integer(&mut self, number: &Fraction) -> Result<Formula> {
        let floor = self.floor(number)?.into();
        self.same(&Meaning::Number(number.clone()), &floor)
    }

    pub(super) fn same(&mut self, left: &Meaning, right: &Meaning) -> Result<Formula> {
        match (left, right) {
            (Meaning::Tuple(left), Meaning::Tuple(right)) => {
                let parts =
                    left.iter().zip(right).map(|(left, right)| self.same(left, right)).collect::<Result<Vec<_>>>()?;
                Ok(self.formulas.all(&parts))
            }
            (Meaning::Truth(left), right) => Ok(self.formulas.iff(*left, right.clone().truth()?)),
            _ => {
                let difference = self.difference(&left.clone().number()?, &right.clone().number()?)?;
                Ok(self.is(&difference, 0))
            }
        }
    }

    pub(super) fn either_number(&mut self, test: Formula, then: &Fraction, otherwise: &Fraction) -> Result<Fraction> {
        let [then, otherwise, denominator] = match (then.denominator.as_constant(), otherwise.denominator.as_constant())
        {
            (Some(_), Some(_)) => self.aligned(then, otherwise)?,
            // A denominator is known to be positive only in its own branch.
            _ => {
                let denominator = self.choose(test, then.denominator.clone(), otherwise.denominator.clone())?;
                [then.numerator.clone(), otherwise.numerator.clone(), denominator]
            }
        };
        Ok(Fraction::new(self.choose(test, then, otherwise)?, denominator))
    }

    pub(super) fn either(&mut self, test: Formula, then: Meaning, otherwise: Meaning) -> Result<Meaning> {
        Ok(match (then, otherwise) {
            (Meaning::Tuple(then), Meaning::Tuple(otherwise)) => {
                let parts = then.into_iter().zip(otherwise).map(|(then, otherwise)| self.either(test, then, otherwise));
                Meaning::Tuple(parts.collect::<Result<_>>()?)
            }
            (Meaning::Truth(then), otherwise) => Meaning::Truth(self.formulas.choice(test, then, otherwise.truth()?)),
            (then, otherwise) => Meaning::Number(self.either_number(test, &then.number()?, &otherwise.number()?)?),
        })
    }
}
