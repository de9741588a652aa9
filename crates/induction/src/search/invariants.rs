//! Guesses the invariant of a loop from the states of its runs, and proves it.

use upto_number::{Gcd, IBig};
use upto_presburger::{Form, Formula};
use upto_report::induction::{self as text, Assignment};

use super::attempt::{Argument, Effort, STEPS_FOR_A_QUERY, attempt};
use super::fit::Sample;
use super::loops::{Loop, Running};
use super::shape::comparisons;
use super::{Known, Reason, Search, soft};
use crate::Result;
use crate::check::Theory;
use crate::check::step::Premise;
use crate::check::substitute::Substitution;
use crate::check::terms::{Atom, Bodies, OrderedSet, Terms};

const STEPS_FOR_ALL_STATES: u64 = 10_000_000;
const MODULI: [i64; 5] = [1, 2, 3, 4, 6];
const MOST_INVARIANTS_TRIED: usize = 3;

impl Loop {
    /// Terms in the clock and the fixed variables, from which the running ones may be made. The simplest list is first.
    fn features(&self, theory: &mut Theory) -> Result<Vec<Vec<Form>>> {
        let (terms, clock) = (&mut theory.terms, Form::from(self.clock));
        let mut atoms = terms.atoms_in(self.goes_on, Bodies::Skip);
        self.running.iter().for_each(|own| atoms.extend(terms.atoms_in(&own.next, Bodies::Skip)));
        let mut sequences = OrderedSet::default();
        if self.is_clock_added {
            sequences.extend([terms.term(Terms::FIBONACCI, &clock)?, terms.term(Terms::FIBONACCI, &clock.plus(1))?]);
            sequences.extend([terms.builtin(upto_number::Function::Power, &[&Form::constant(2), &clock])?]);
        }
        for atom in atoms {
            let variables = terms.variables_in(&Form::from(atom));
            if matches!(**terms.atom(atom), Atom::Apply(..))
                && variables.contains(&self.clock)
                && variables.iter().all(|own| *own == self.clock || self.fixed.contains(own))
            {
                for shift in 0..3 {
                    let shifted = Substitution::of(vec![(self.clock, clock.plus(shift))]).form(terms, &atom.into())?;
                    sequences.extend(shifted.variables().map(Form::from));
                }
            }
        }
        let fixed: Vec<Form> =
            self.fixed.iter().filter(|own| !self.discrete.contains(own)).map(|&own| own.into()).collect();
        let mut latest: Vec<_> =
            [Form::constant(1)].into_iter().chain(fixed).chain([clock.clone()]).chain(sequences).collect();
        let mut levels = vec![latest.clone()];
        for _ in 0..2 {
            latest = latest.iter().map(|form| terms.times(form, &clock)).collect::<Result<_>>()?;
            levels.push([&levels[levels.len() - 1][..], &latest].concat());
        }
        // A quotient such as `i*(i + 1)/2` is a polynomial, and is better left out where that will do.
        let is_polynomial = |form: &Form| {
            form.variables()
                .flat_map(|atom| terms.factors(atom))
                .all(|factor| matches!(**terms.atom(factor), Atom::Variable(..)))
        };
        levels.iter_mut().for_each(|features| features.sort_by_key(|form| !is_polynomial(form)));
        levels.insert(1, levels[2].iter().filter(|form| is_polynomial(form)).cloned().collect());
        Ok(levels)
    }

    /// Equations for the running variables, and how many of those they leave open.
    fn equations(
        &self,
        theory: &mut Theory,
        features: &[Form],
        modulus: i64,
        states: &[Sample],
    ) -> Result<(Vec<Formula>, usize)> {
        let targets = self
            .running
            .iter()
            .map(|own| own.variable)
            .filter(|own| *own != self.clock && !self.discrete.contains(own));
        let targets: Vec<Form> = targets.map(Form::from).collect();
        let everywhere = theory.fit(features, &targets, &states.iter().collect::<Vec<_>>())?;
        let open: Vec<_> = targets
            .into_iter()
            .zip(&everywhere)
            .filter(|(_, equation)| equation.is_none())
            .map(|(target, _)| target)
            .collect();
        let mut keys =
            self.discrete.iter().map(|&variable| theory.as_argument(variable)).collect::<Result<Vec<_>>>()?;
        let clock = Form::from(self.clock);
        keys.push(theory.terms.remainder(&clock, modulus)?);
        let (mut classes, mut left_open) = (Vec::new(), 0);
        for mut class in theory.classes(&keys, states) {
            // The clock's residue is kept even where no equation needs it, since a claim may.
            let times: Vec<_> = class
                .samples
                .iter()
                .filter_map(|state| Some(&state.iter().find(|own| own.0 == self.clock)?.1))
                .collect();
            let period = times
                .iter()
                .map(|&time| time - times[0])
                .filter(|gap| !gap.is_zero())
                .reduce(|period, gap| period.gcd(gap).into());
            if let Some(period) = period
                .and_then(|period| i64::try_from(period).ok())
                .map(i64::abs)
                .filter(|period| (modulus + 1..=12).contains(period))
            {
                let plain = theory.terms.remainder(&clock, period)?;
                let value = upto_number::RemEuclid::rem_euclid(times[0], IBig::from(period));
                class.conditions.push(theory.terms.equal(&plain, &Form::constant(value)));
            }
            let equations = theory.fit(features, &open, &class.samples)?;
            left_open = left_open.max(equations.iter().filter(|equation| equation.is_none()).count());
            class.conditions.extend(equations.into_iter().flatten());
            classes.push(
                class.conditions.into_iter().fold(Formula::TRUE, |all, part| theory.terms.formulas.and(all, part)),
            );
        }
        let some_class = classes.into_iter().fold(Formula::FALSE, |any, class| theory.terms.formulas.or(any, class));
        Ok((everywhere.into_iter().flatten().chain([some_class]).collect(), left_open))
    }

    /// Inequalities that all the states obey. `is_loose` asks for more of them, where equations leave a variable open.
    fn inequalities(&self, theory: &mut Theory, states: &[Sample], is_loose: bool) -> Result<Vec<Formula>> {
        let integers: Vec<_> = self.running.iter().filter(|own| !self.discrete.contains(&own.variable)).collect();
        let mut forms: Vec<Form> = integers.iter().map(|own| own.variable.into()).collect();
        let mut tests = OrderedSet::default();
        comparisons(&theory.terms, self.goes_on, &mut tests);
        forms.extend(tests.iter().filter(|form| form.terms().len() > 1).cloned());
        for &fixed in self.fixed.iter().filter(|own| !self.discrete.contains(own)) {
            forms.extend(integers.iter().map(|own| &Form::from(own.variable) - &fixed.into()));
        }
        if is_loose {
            let changes: Vec<_> = integers.iter().map(|own| &Form::from(own.variable) - &own.start).collect();
            for (place, change) in changes.iter().enumerate() {
                forms.push(change.clone());
                forms.extend(changes[..place].iter().flat_map(|other| [change + other, change - other]));
            }
        }
        let mut bounds = theory.bounds(&forms, states);
        // There was another turn at the clock's last value.
        if let Some(clock) = self.running.iter().find(|own| own.variable == self.clock) {
            let now = Form::from(self.clock);
            let mut before = Substitution::of(vec![(self.clock, &now - &(&clock.next - &now))]);
            let parts = [theory.terms.equal(&now, &clock.start), before.formula(&mut theory.terms, self.goes_on)?];
            let went_on = theory.terms.formulas.any(&parts);
            let mut evaluation = theory.evaluation(STEPS_FOR_ALL_STATES);
            bounds.extend(
                Some(went_on)
                    .filter(|&went_on| states.iter().all(|state| evaluation.holds(went_on, state) == Ok(true))),
            );
        }
        Ok(bounds)
    }

    fn text(&self, theory: &Theory, invariant: &[Formula], measure: &[Form]) -> text::Loop {
        let is_used = |own: &&Running| {
            !self.is_clock_added
                || own.variable != self.clock
                || invariant.iter().any(|&part| theory.terms.mentions(part, self.clock))
        };
        let running: Vec<_> = self.running.iter().filter(is_used).collect();
        let assignment = |value: fn(&Running) -> &Form| -> Assignment {
            let pair = |own: &&Running| {
                let (name, sort) = theory.name_and_sort(own.variable);
                (name.into(), theory.print_as(value(own), sort))
            };
            running.iter().map(pair).collect()
        };
        text::Loop {
            name: String::new(),
            fixed: theory.declared(&self.fixed),
            r#where: theory.print_all(&self.given),
            running: theory.declared(&running.iter().map(|own| own.variable).collect::<Vec<_>>()),
            start: assignment(|own| &own.start),
            r#while: theory.print_formula(self.goes_on),
            next: assignment(|own| &own.next),
            invariant: theory.print_all(invariant),
            measure: measure.iter().map(|part| theory.print(part)).collect(),
            at_start: Vec::new(),
            step: Vec::new(),
        }
    }
}

impl Search<'_, '_> {
    /// Tries the simplest equations that pin down every running variable, and then those that pin down the most.
    pub(super) fn summarise(&mut self, own: &Loop, states: &[Sample], measure: &[Form]) -> Result<()> {
        let (mut tried, mut loosest) = (OrderedSet::default(), None);
        for features in own.features(&mut self.theory)? {
            for modulus in MODULI {
                let (equations, left_open) = own.equations(&mut self.theory, &features, modulus, states)?;
                if left_open > 0 {
                    loosest =
                        loosest.into_iter().chain([(left_open, equations)]).min_by_key(|(left_open, _)| *left_open);
                } else if tried.len() < MOST_INVARIANTS_TRIED && tried.insert(equations.clone()) {
                    let bounds = own.inequalities(&mut self.theory, states, false)?;
                    if soft(self.prove_loop(own, &equations, bounds, measure))? == Some(true) {
                        return Ok(());
                    }
                }
            }
        }
        let bounds = own.inequalities(&mut self.theory, states, true)?;
        for equations in loosest.map(|(_, equations)| equations).into_iter().chain([Vec::new()]) {
            if soft(self.prove_loop(own, &equations, bounds.clone(), measure))? == Some(true) {
                break;
            }
        }
        Ok(())
    }

    /// Drops the bounds that the solver's values break, until the invariant follows.
    fn prove_loop(
        &mut self,
        own: &Loop,
        equations: &[Formula],
        mut bounds: Vec<Formula>,
        measure: &[Form],
    ) -> Result<bool> {
        let moves = [|own: &Running| own.start.clone(), |own: &Running| own.next.clone()];
        'guesses: loop {
            let text = own.text(&self.theory, &[&[own.equation], &bounds[..], equations].concat(), measure);
            let read = self.theory.read_loop(&text, &self.proved())?;
            let mut arguments = Vec::new();
            for (step, moved) in [&read.start, &read.turn].into_iter().zip(moves) {
                let model = match attempt(&mut self.theory, step, &Effort::FOR_A_GUESS[..2], STEPS_FOR_A_QUERY)?
                    .map_err(|stuck| stuck.model)
                {
                    Ok(argument) => {
                        arguments.push(argument);
                        continue;
                    }
                    Err(Some(model)) => model,
                    Err(None) => return Ok(false),
                };
                let (terms, before) = (&mut self.theory.terms, bounds.len());
                let mut moved = Substitution::of(own.running.iter().map(|own| (own.variable, moved(own))).collect());
                bounds.retain(|&bound| {
                    moved.formula(terms, bound).is_ok_and(|bound| model.holds(&terms.formulas, bound))
                });
                if bounds.len() < before {
                    continue 'guesses;
                }
                return Ok(false);
            }
            let Ok(arguments) = <[Argument; 2]>::try_from(arguments) else { return Ok(false) };
            let premise = Premise { name: self.new_name(), rule: read.rule.into(), measure: None };
            self.known.push(Known { premise, group: self.known.len(), reason: Reason::Loop(text.into(), arguments) });
            return Ok(true);
        }
    }
}
