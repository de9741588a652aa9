//! The rules of proof: what must be shown for a lemma, a loop or a recurrence.

use std::rc::Rc;

use upto_lang::DefId;
use upto_number::IBig;
use upto_presburger::{Form, Formula, Unknown};
use upto_report::induction::{self as text, Assignment, Sort};

use super::Theory;
use super::recurrence::Recurrence;
use super::statement::Rule;
use super::step::{Premise, Step};
use super::substitute::Substitution;
use super::terms::Head;
use crate::{Failure, Result};

const MOST_BASE_POINTS: usize = 200_000;
pub const STEPS_FOR_A_BASE: u64 = 2_000_000_000;

/// The least and greatest value of each variable at the points that are computed.
#[derive(Clone, Debug)]
pub struct Base(pub Vec<[i64; 2]>);

impl Base {
    /// In ascending order, so that a recurrence finds its earlier values.
    pub fn points(&self, variables: &[Unknown]) -> Result<impl ExactSizeIterator<Item = Vec<(Unknown, IBig)>>> {
        let width = |&[low, high]: &[i64; 2]| {
            usize::try_from((i128::from(high) - i128::from(low) + 1).max(0)).unwrap_or(usize::MAX)
        };
        let count = self.0.iter().map(width).fold(1, usize::saturating_mul);
        if count > MOST_BASE_POINTS {
            return Err(Failure::Unshown("its base has too many points".into()));
        }
        Ok((0..count).map(move |mut place| {
            let coordinate = |(&variable, side): (&Unknown, &[i64; 2])| {
                let offset = place % width(side);
                place /= width(side);
                (variable, IBig::from(side[0]) + offset)
            };
            let mut point: Vec<_> = variables.iter().zip(&self.0).rev().map(coordinate).collect();
            point.reverse();
            point
        }))
    }
}

/// One lemma of a group that is proved together.
#[derive(Clone)]
pub struct Lemma {
    pub name: Rc<str>,
    pub rule: Rc<Rule>,
    pub measure: Vec<Form>,
    pub base: Option<Base>,
}

impl Lemma {
    pub fn as_proved(&self) -> Premise {
        Premise { name: self.name.clone(), rule: self.rule.clone(), measure: None }
    }
}

/// What a loop shows, once its two steps are proved.
pub struct Loop {
    pub rule: Rule,
    pub start: Step,
    pub turn: Step,
}

impl Theory<'_> {
    /// A lemma at a point outside its base, given `proved`, and its whole group where the measure is less.
    pub fn step_of<'l>(
        &mut self,
        lemma: &Lemma,
        group: impl IntoIterator<Item = &'l Lemma>,
        proved: &[Premise],
    ) -> Step {
        let Rule { variables, given, shows, .. } = &*lemma.rule;
        let is_in_base = lemma.base.as_ref().map_or(Formula::FALSE, |Base(sides)| {
            let side = |(&variable, &[low, high]): (&Unknown, &[i64; 2])| {
                self.terms.between(&Form::constant(low), &variable.into(), &Form::constant(high))
            };
            let sides: Vec<_> = variables.iter().zip(sides).map(side).collect();
            self.terms.formulas.all(&sides)
        });
        let hypothesis = |other: &Lemma| Premise { measure: Some(other.measure.clone()), ..other.as_proved() };
        Step {
            variables: variables.clone(),
            assumed: self.terms.formulas.and(*given, !is_in_base),
            goal: *shows,
            measure: lemma.measure.clone(),
            premises: proved.iter().cloned().chain(group.into_iter().map(hypothesis)).collect(),
        }
    }

    /// A value for each variable, and for nothing else.
    pub fn read_assignment(
        &mut self,
        scope: &[Unknown],
        variables: &[Unknown],
        values: &Assignment,
    ) -> Result<Vec<Form>> {
        let texts: Vec<_> = self.in_order(variables, values)?.into_iter().cloned().collect();
        self.read_terms(scope, &texts)
    }

    pub fn in_order<'v, T>(
        &self,
        variables: &[Unknown],
        values: &'v indexmap::IndexMap<String, T>,
    ) -> Result<Vec<&'v T>> {
        let found: Option<Vec<_>> =
            variables.iter().map(|&variable| values.get(self.name_and_sort(variable).0)).collect();
        found
            .filter(|found| found.len() == values.len())
            .ok_or_else(|| Failure::Unshown("it gives values to the wrong variables".into()))
    }

    /// The invariant holds at the start, each turn keeps it, and the turns end. So it holds where there is no turn.
    pub fn read_loop(&mut self, text: &text::Loop, proved: &[Premise]) -> Result<Loop> {
        let mut scope = Vec::new();
        let (fixed, running) =
            (self.declare_all(&mut scope, &text.fixed)?, self.declare_all(&mut scope, &text.running)?);
        let given = self.read_assertion(&fixed, &text.r#where)?;
        let (invariant, goes_on) =
            (self.read_assertion(&scope, &text.invariant)?, self.read_condition(&scope, &text.r#while)?.truth);
        let mut start = Substitution::new(&running, &self.read_assignment(&fixed, &running, &text.start)?);
        let mut next = Substitution::new(&running, &self.read_assignment(&scope, &running, &text.next)?);
        let measure = self.read_terms(&scope, &text.measure)?;

        let terms = &mut self.terms;
        let (is_kept, next_measure) = (next.formula(terms, invariant)?, next.forms(terms, &measure)?);
        let falls = terms.falls(&measure, &next_measure);
        let step =
            |variables, assumed, goal| Step { variables, assumed, goal, measure: Vec::new(), premises: proved.into() };
        Ok(Loop {
            start: step(fixed.clone(), given, start.formula(terms, invariant)?),
            turn: step(scope, terms.formulas.all(&[given, invariant, goes_on]), terms.formulas.and(falls, is_kept)),
            rule: Rule { variables: fixed, witnesses: running, given, shows: terms.formulas.and(invariant, !goes_on) },
        })
    }

    /// The recurrence with the function's first values, and the step by which the function goes on as it does.
    pub fn read_recurrence(&mut self, text: &text::Recurrence) -> Result<(Recurrence, Step)> {
        let unfit = || Failure::Unshown(format!("`{}` is not a growing recurrence of that form", text.function));
        let is_it = |own: &upto_lang::Definition| {
            own.name == text.function && own.arity == 1 && [&own.frame[0], &own.result] == [&upto_lang::Type::Number; 2]
        };
        let id = self
            .program
            .definitions
            .iter()
            .position(is_it)
            .map(DefId)
            .filter(|&id| self.recurs(id))
            .ok_or_else(unfit)?;
        let (function, from) = (self.function(id)?, i64::from(text.from));
        let variable = self.terms.variable("n", Sort::Integer)?;
        let n = Form::from(variable);
        let mut assumed = vec![self.terms.at_least(&n, from + text.coefficients.len() as i64)];
        let (mut sum, mut first) = (Form::constant(0), Vec::new());
        for (place, &coefficient) in (0..).zip(&text.coefficients) {
            let value = self
                .evaluation(STEPS_FOR_A_BASE)
                .call(id, vec![(from + place).into()])
                .map_err(Failure::of_a_budget)?;
            first.push(value.ok_or_else(unfit)?);
            let [defined, call] =
                [Head::Defined(id), Head::Call(id)].map(|head| self.terms.apply(head, vec![n.plus(-1 - place)]));
            assumed.push(self.terms.at_least(&defined?, 1));
            sum = sum.plus_times(&coefficient.into(), &call?);
        }
        let (terms, mut at_n) = (&mut self.terms, Substitution::new(&function.parameters, &[n]));
        let value = at_n.form(terms, &function.value)?;
        let goal = [at_n.formula(terms, function.needs)?, terms.equal(&value, &sum)];
        let (assumed, goal) = (terms.formulas.all(&assumed), terms.formulas.all(&goal));
        let step = Step { variables: vec![variable], assumed, goal, measure: Vec::new(), premises: Vec::new() };
        Ok((Recurrence::new(id, from, &text.coefficients, first).ok_or_else(unfit)?, step))
    }
}
