//! Makes lemmas of guesses, and keeps those that follow from one another by induction.

use std::rc::Rc;

use upto_number::IBig;
use upto_presburger::{Form, Formula, Unknown};
use upto_report::induction::{Sort, Statement, Variables};

use super::attempt::{Argument, Effort, Outcome, attempt};
use super::{Known, Reason, Search};
use crate::check::Theory;
use crate::check::obligations::{Base, Lemma};
use crate::check::statement::Rule;
use crate::check::step::Hint;
use crate::{Failure, Result};

/// A base grows until it has this many points, or has cost this many steps.
const BASE_POINTS: usize = 1000;
const STEPS_FOR_A_BASE: u64 = 12_000_000;
const MOST_PASSES: usize = 3;

/// A lemma that is yet to be proved.
#[derive(Clone)]
pub struct Candidate {
    pub lemma: Lemma,
    pub says: Statement,
}

impl Theory<'_> {
    pub fn declared(&self, variables: &[Unknown]) -> Variables {
        variables.iter().map(|&variable| self.name_and_sort(variable)).map(|(name, sort)| (name.into(), sort)).collect()
    }

    /// The parts as one text, joined by `and`.
    pub fn print_all(&self, parts: &[Formula]) -> String {
        let texts: Vec<_> = parts.iter().filter(|&&part| part != Formula::TRUE).collect();
        match texts[..] {
            [] => "true".into(),
            [only] => self.print_formula(*only),
            _ => texts.into_iter().map(|&part| self.print_conjunct(part)).collect::<Vec<_>>().join(" and "),
        }
    }

    /// The constant bounds that a conjunction puts on a variable.
    pub fn ends_of(&self, variable: Unknown, formula: Formula) -> [Option<i64>; 2] {
        let formulas = &self.terms.formulas;
        if let Some(parts) = formulas.conjuncts(formula) {
            let [[low, high], [other_low, other_high]] = parts.map(|part| self.ends_of(variable, part));
            return [low.max(other_low), high.into_iter().chain(other_high).min()];
        }
        let Some(form) = formulas.as_inequality(formula) else { return [None, None] };
        let constant = i64::try_from(form.constant_term()).ok().filter(|constant| constant.unsigned_abs() < 1 << 60);
        match form.terms() {
            [(only, sign)] if *only == variable && *sign > IBig::ZERO => [constant.map(|constant| -constant), None],
            [(only, _)] if *only == variable => [None, constant],
            _ => [None, None],
        }
    }
}

impl Search<'_, '_> {
    /// What the formulas say once they are written out and read back, as the check will read them.
    pub(super) fn stated(
        &mut self,
        variables: &[Unknown],
        given: &[Formula],
        holds: &[Formula],
    ) -> Result<(Statement, Rule)> {
        let (r#where, holds) = (self.theory.print_all(given), self.theory.print_all(holds));
        let rule = self.theory.rule_of_text(variables, &r#where, &holds)?;
        Ok((Statement::Guess { variables: self.theory.declared(variables), r#where, holds }, rule))
    }

    pub(super) fn without_base(&mut self, (says, rule): (Statement, Rule), measure: &[Form]) -> Candidate {
        Candidate {
            lemma: Lemma { name: self.new_name(), rule: rule.into(), measure: measure.into(), base: None },
            says,
        }
    }

    /// Computes the first points. Fails if the rule is false at one.
    pub(super) fn with_base(&mut self, says: Statement, rule: Rule) -> Result<Candidate> {
        let mut candidate = self.without_base((says, rule), &[]);
        let rule = candidate.lemma.rule.clone();
        let statement = self.theory.terms.formulas.implies(rule.given, rule.shows);
        let has_truths = rule.variables.iter().any(|&variable| self.theory.is_truth(variable));
        let ends_of = |&variable: &Unknown| match self.theory.is_truth(variable) {
            true => [Some(0), Some(1)],
            false => self.theory.ends_of(variable, rule.given),
        };
        let ends: Vec<_> = rule.variables.iter().map(ends_of).collect();
        let (mut evaluation, mut done, mut failure) =
            (self.theory.evaluation(STEPS_FOR_A_BASE), Base(Vec::new()), None);
        'sizes: for side in (0..=10).map(|bits| 1 << bits) {
            let range = |&[low, high]: &[Option<i64>; 2]| {
                let low = low.unwrap_or(-side / 4);
                [low, high.unwrap_or(i64::MAX).min(low + side - 1)]
            };
            let base = Base(ends.iter().map(range).collect());
            let Some(points) = base.points(&rule.variables).ok().filter(|points| points.len() <= 2 * BASE_POINTS)
            else {
                break;
            };
            let is_done = |point: &[(Unknown, IBig)]| {
                side > 1
                    && point
                        .iter()
                        .zip(&done.0)
                        .all(|((_, value), &[low, high])| (low.into()..=high.into()).contains(value))
            };
            for point in points.filter(|point| !is_done(point)) {
                match evaluation.holds(statement, &point) {
                    Ok(true) => continue,
                    Ok(false) => failure = Some(point),
                    Err(_) => {}
                }
                break 'sizes;
            }
            done = base;
            candidate.lemma.base = Some(done.clone()).filter(|_| !has_truths);
        }
        self.theory.meter.spend(0)?;
        failure.map_or(Ok(candidate), |point| Err(self.false_at(&point)))
    }

    /// For a claim: each variable first, and then their sum.
    pub(super) fn measures_for(&self, lemma: &Lemma) -> Vec<Vec<Form>> {
        let integers =
            lemma.rule.variables.iter().filter(|&&variable| self.theory.name_and_sort(variable).1 == Sort::Integer);
        let natural = |&variable: &Unknown| {
            Form::from(variable).plus(-self.theory.ends_of(variable, lemma.rule.given)[0].unwrap_or(0).min(0))
        };
        let mut order: Vec<_> = integers.map(natural).collect();
        let mut measures = vec![order.clone()];
        for _ in 1..order.len().min(3) {
            order.rotate_left(1);
            measures.push(order.clone());
        }
        if order.len() > 1 {
            measures.push(vec![order.iter().fold(Form::constant(0), |sum, part| &sum + part)]);
        }
        measures
    }

    /// Tries the step of one lemma of a group.
    pub(super) fn argue(&mut self, candidate: &Candidate, group: &[Candidate], efforts: &[Effort]) -> Result<Outcome> {
        let hypotheses = group.iter().map(|other| &other.lemma).filter(|_| efforts[0].has_hypothesis);
        let step = self.theory.step_of(&candidate.lemma, hypotheses, &self.proved());
        // A step with no hypothesis is the likelier to succeed, where it is slow.
        let steps = if efforts[0].has_hypothesis { self.patience } else { 5 * self.patience };
        let outcome = attempt(&mut self.theory, &step, efforts, steps)?;
        self.has_run_out |= outcome.as_ref().is_err_and(|stuck| stuck.ran_out);
        Ok(outcome)
    }

    pub(super) fn add_group(&mut self, group: Vec<(Candidate, Argument)>) {
        let number = self.known.len();
        for (candidate, argument) in group {
            self.known.push(Known {
                premise: candidate.lemma.as_proved(),
                group: number,
                reason: Reason::Lemma(candidate, argument),
            });
        }
    }

    pub(super) fn knows(&self, rule: &Rc<Rule>) -> bool {
        self.known.iter().any(|known| known.premise.rule == *rule)
    }

    /// Drops the guesses whose step fails until the rest follow together, as Houdini does (Flanagan and Leino, 2001).
    /// The claim joins them, since a guess may need it as much as it needs the guess.
    pub(super) fn establish(
        &mut self,
        mut pool: Vec<Candidate>,
        claim: Option<&Candidate>,
        efforts: &[Effort],
    ) -> Result<()> {
        for pass in 0..MOST_PASSES {
            pool.retain(|candidate| !self.knows(&candidate.lemma.rule));
            let mut group = pool.clone();
            let mut found = self.largest_group(&mut group, efforts)?;
            if let Some(claim) = claim.filter(|_| found.is_empty() && pass == 0 && !pool.is_empty()) {
                // It is the last of its size, so that it may use the others there.
                let mut claim = claim.clone();
                claim.lemma.measure.push(Form::constant(pool.len()));
                group = [claim].into_iter().chain(pool.iter().cloned()).collect();
                if self.argue(&group[0], &group, efforts)?.is_ok() {
                    found = self.largest_group(&mut group, efforts)?;
                }
            }
            if found.is_empty() {
                break;
            }
            self.add_group(group.into_iter().zip(found).collect());
        }
        Ok(())
    }

    /// Leaves in `group` the lemmas that follow together, and gives their arguments.
    fn largest_group(&mut self, group: &mut Vec<Candidate>, efforts: &[Effort]) -> Result<Vec<Argument>> {
        let mut arguments: Vec<Option<Argument>> = vec![None; group.len()];
        while let Some(place) = arguments.iter().position(Option::is_none) {
            if let Ok(argument) = self.argue(&group[place], group, efforts)? {
                arguments[place] = Some(argument);
                continue;
            }
            let name = group.remove(place).lemma.name;
            arguments.remove(place);
            let uses_it = |hint: &Hint| matches!(hint, Hint::Apply { premise, .. } if *premise == name);
            arguments
                .iter_mut()
                .for_each(|argument| drop(argument.take_if(|argument| argument.hints.iter().any(uses_it))));
        }
        Ok(arguments.into_iter().flatten().collect())
    }

    fn false_at(&self, point: &[(Unknown, IBig)]) -> Failure {
        let values: Vec<_> =
            point.iter().map(|(variable, value)| format!("{} = {value}", self.theory.print_atom(*variable))).collect();
        Failure::Unshown(format!(
            "at {} it is not true, or it needs what the method leaves out: a fraction in a recursion, a negative exponent or a \
             negative divisor",
            values.join(", ")
        ))
    }
}
