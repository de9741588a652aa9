//! Finds the loops in a recursion, and runs them.
//!
//! A call whose counters are at their first values is an entry. A turn is a case of the body of the form
//! `e + f(...)` or `e - f(...)` that does not start the counters again.

use upto_presburger::{Form, Formula, Unknown};
use upto_report::induction::Sort;

use super::Search;
use super::fit::Sample;
use super::profile::{Profile, Role, declare_anew};
use super::shape::{calls_any, cases};
use crate::Result;
use crate::check::Theory;
use crate::check::substitute::Substitution;
use crate::check::terms::{Atom, Head, OrderedSet, Terms};

const MOST_TURNS: usize = 70;
const STEPS_FOR_A_RUN: u64 = 200_000;

/// A case of the body that goes round again.
struct Turn {
    path: Formula,
    added: Form,
    is_negated: bool,
    /// The place in the group of the function that is called.
    callee: usize,
    passed: Vec<Form>,
}

/// A variable that a loop changes.
#[derive(Clone)]
pub struct Running {
    pub variable: Unknown,
    pub start: Form,
    pub next: Form,
}

pub struct Loop {
    pub fixed: Vec<Unknown>,
    pub given: Vec<Formula>,
    pub running: Vec<Running>,
    pub goes_on: Formula,
    /// It goes up or down by a constant at each turn. If no parameter does, it is added, and counts the turns.
    pub clock: Unknown,
    pub is_clock_added: bool,
    /// The variables that take few values.
    pub discrete: Vec<Unknown>,
    /// The call at the entry, by the total so far and the call at the present state.
    pub equation: Formula,
}

/// Functions that call each other, as one function with a further parameter that says which.
struct Merged {
    which: Option<Unknown>,
    call: Form,
    value: Form,
    measure: Vec<Form>,
}

impl Merged {
    /// In terms of the first one's parameters.
    fn of(theory: &mut Theory, group: &[&Profile]) -> Result<Self> {
        let variables = group[0].variables();
        let which = (group.len() > 1)
            .then(|| declare_anew(theory, &mut variables.clone(), "which", Sort::Integer))
            .transpose()?;
        let arguments = variables.iter().map(|&variable| theory.as_argument(variable)).collect::<Result<Vec<_>>>()?;
        let (terms, mut merged) = (&mut theory.terms, Vec::new());
        for (place, profile) in (0..).zip(group) {
            let measure = profile.domain.iter().flat_map(|domain| &domain.measure);
            let own: Vec<_> = [&profile.call, &profile.value].into_iter().chain(measure).cloned().collect();
            let own = Substitution::new(&profile.variables(), &arguments).forms(terms, &own)?;
            merged = match which.filter(|_| place > 0) {
                None => own,
                Some(which) => {
                    let is_this = terms.at_least(&which.into(), place);
                    own.into_iter()
                        .zip(merged)
                        .map(|(own, earlier)| terms.choose(is_this, own, earlier))
                        .collect::<Result<_>>()?
                }
            };
        }
        Ok(Self { which, measure: merged.split_off(2), value: merged.remove(1), call: merged.remove(0) })
    }
}

fn turns(terms: &mut Terms, group: &[&Profile], value: &Form, entry: &[(Unknown, Form)]) -> Result<Vec<Turn>> {
    let (mut turns, profile, ids) = (Vec::new(), group[0], group.iter().map(|profile| profile.id).collect::<Vec<_>>());
    for case in cases(terms, value, &ids)? {
        let recurs = |form: &Form| calls_any(terms, form, &ids);
        let [atom] = case.value.variables().filter(|&atom| recurs(&atom.into())).collect::<Vec<_>>()[..] else {
            continue;
        };
        let coefficient = case.value.coefficient(atom).clone();
        let (call, is_negated) = match &**terms.atom(atom) {
            Atom::If(test, branches)
                if case.value == atom.into() && branches.iter().all(|branch| branch.as_constant().is_some()) =>
            {
                (terms.formulas.as_inequality(*test).and_then(|form| form.plus(1).as_variable()), branches[0].is_zero())
            }
            _ => (Some(atom).filter(|_| (&coefficient * &coefficient).is_one()), !coefficient.is_one()),
        };
        let Some(Atom::Apply(Head::Call(id), arguments)) = call.map(|call| &**terms.atom(call)) else { continue };
        let (passed, callee) = (profile.passed(arguments), ids.iter().position(|own| own == id).unwrap_or_default());
        let is_entry = |(variable, value): (Unknown, &Form)| {
            entry.iter().all(|(counter, _)| *counter != variable || value.as_constant().is_some())
        };
        if !arguments.iter().any(recurs) && !profile.variables().into_iter().zip(&passed).all(is_entry) {
            let added = case.value.plus_times(&-coefficient, &atom.into());
            turns.push(Turn { path: case.path, added, is_negated, callee, passed });
        }
    }
    Ok(turns)
}

impl Loop {
    fn new(
        theory: &mut Theory,
        profile: &Profile,
        merged: &Merged,
        entry: &[(Unknown, Form)],
        turns: &[Turn],
    ) -> Result<Self> {
        let by_turn = |terms: &mut Terms, value: &dyn Fn(&Turn) -> Form| {
            turns[1..].iter().try_fold(value(&turns[0]), |others, turn| terms.choose(turn.path, value(turn), others))
        };
        let (mut scope, mut fixed, mut running, mut discrete) =
            (profile.variables(), Vec::new(), Vec::new(), Vec::new());
        for (place, parameter) in profile.parameters.iter().enumerate() {
            let (variable, next) =
                (parameter.variable, by_turn(&mut theory.terms, &|turn| turn.passed[place].clone())?);
            let before = fixed.len();
            if let Some((_, start)) = entry.iter().find(|(counter, _)| *counter == variable) {
                running.push(Running { variable, start: start.clone(), next });
            } else if next == theory.as_argument(variable)? {
                fixed.push(variable);
            } else {
                let (name, sort) = theory.name_and_sort(variable);
                let first = declare_anew(theory, &mut scope, &format!("{name}_0"), sort)?;
                fixed.push(first);
                running.push(Running { variable, start: theory.as_argument(first)?, next });
            }
            if matches!(parameter.role, Role::Discrete(_)) {
                discrete.extend(fixed[before..].iter().chain([&variable]).collect::<OrderedSet<_>>());
            }
        }
        if let Some(variable) = merged.which {
            let next = by_turn(&mut theory.terms, &|turn| Form::constant(turn.callee))?;
            running.push(Running { variable, start: Form::constant(0), next });
            discrete.push(variable);
            scope.push(variable);
        }
        let mut at_entry = Substitution::of(running.iter().map(|own| (own.variable, own.start.clone())).collect());
        let given = profile
            .domain
            .iter()
            .flat_map(|domain| &domain.conditions)
            .map(|&condition| at_entry.formula(&mut theory.terms, condition))
            .collect::<Result<_>>()?;
        let first_call = at_entry.form(&mut theory.terms, &profile.call)?;

        let is_clock = |own: &&Running| {
            (&own.next - &own.variable.into()).as_constant().is_some() && own.start.as_constant().is_some()
        };
        let own_clock = running.iter().find(is_clock).map(|own| own.variable);
        let clock = own_clock.map_or_else(|| declare_anew(theory, &mut scope, "turns", Sort::Integer), Ok)?;
        if own_clock.is_none() {
            running.push(Running { variable: clock, start: Form::constant(0), next: Form::from(clock).plus(1) });
        }

        let mut is_plus = Formula::TRUE;
        if turns.iter().any(|turn| turn.is_negated) {
            let variable = declare_anew(theory, &mut scope, "plus", Sort::Truth)?;
            is_plus = theory.terms.at_least(&variable.into(), 1);
            let [same, flipped] = [theory.terms.indicator(is_plus)?, theory.terms.indicator(!is_plus)?];
            let next =
                by_turn(&mut theory.terms, &|turn| if turn.is_negated { flipped.clone() } else { same.clone() })?;
            running.push(Running { variable, start: Form::constant(1), next });
            discrete.push(variable);
        }
        let mut total = Form::constant(0);
        if turns.iter().any(|turn| !turn.added.is_zero()) {
            let variable = declare_anew(theory, &mut scope, "total", Sort::Integer)?;
            let added = by_turn(&mut theory.terms, &|turn| turn.added.clone())?;
            total = variable.into();
            running.push(Running {
                variable,
                start: Form::constant(0),
                next: &total + &theory.terms.choose(is_plus, added.clone(), -&added)?,
            });
        }
        let is_truth = profile.call.variables().any(|call| theory.is_truth(call));
        let terms = &mut theory.terms;
        let [if_plus, if_minus] = if is_truth {
            let [first, now] = [&first_call, &merged.call].map(|call| terms.at_least(call, 1));
            [now, !now].map(|now| terms.formulas.iff(first, now))
        } else {
            [&total + &merged.call, &total - &merged.call].map(|now| terms.equal(&first_call, &now))
        };
        let goes_on = terms.formulas.any(&turns.iter().map(|turn| turn.path).collect::<Vec<_>>());
        let equation = terms.formulas.choice(is_plus, if_plus, if_minus);
        Ok(Self { fixed, given, running, goes_on, clock, is_clock_added: own_clock.is_none(), discrete, equation })
    }

    /// The states of runs from small entries and from very large ones, which go round often.
    fn run(&self, theory: &mut Theory, profile: &Profile, entry: &[(Unknown, Form)]) -> Vec<Sample> {
        let mut random = 1u64;
        let (mut states, settings) = (Vec::new(), profile.settings());
        let stride = profile.samples.len() / 12 + 1;
        let seeds = profile.samples.iter().enumerate().filter(|(place, _)| *place < 12 || place % stride == 0);
        for (place, (values, _)) in seeds {
            for (setting, bits) in settings
                .iter()
                .flat_map(|setting| [0, 8, 60].map(|bits| (setting, bits)))
                .filter(|(_, bits)| *bits == 0 || place % 2 == 0)
            {
                let mut state = Sample::new();
                let starts = profile
                    .point(values)
                    .into_iter()
                    .filter(|(variable, _)| entry.iter().all(|(counter, _)| counter != variable));
                for (&fixed, (variable, value)) in self.fixed.iter().zip(starts) {
                    random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                    let varied = (value << bits) + (random >> 1 >> (63 - bits));
                    state.push((
                        fixed,
                        setting.iter().find(|own| own.0 == variable).map_or(varied, |own| own.1.clone()),
                    ));
                }
                self.run_from(theory, state, &mut states);
            }
        }
        states
    }

    fn run_from(&self, theory: &mut Theory, fixed: Sample, states: &mut Vec<Sample>) -> Option<()> {
        let mut evaluation = theory.evaluation(STEPS_FOR_A_RUN);
        self.given.iter().all(|&condition| evaluation.holds(condition, &fixed) == Ok(true)).then_some(())?;
        let mut state = fixed.clone();
        for turn in 0..MOST_TURNS {
            let value = |own: &Running| {
                Some((own.variable, evaluation.value(if turn == 0 { &own.start } else { &own.next }, &state).ok()?))
            };
            state = [fixed.clone(), self.running.iter().map(value).collect::<Option<_>>()?].concat();
            states.push(state.clone());
            evaluation.holds(self.goes_on, &state).ok()?.then_some(())?;
        }
        None
    }
}

impl Search<'_, '_> {
    /// The loops that start at the first of these functions.
    pub(super) fn summarise_loops(&mut self, group: &[&Profile]) -> Result<()> {
        let (profile, merged) = (group[0], Merged::of(&mut self.theory, group)?);
        for entry in profile.entries.iter().filter(|entry| !entry.is_empty() && profile.domain.is_some()) {
            let turns = turns(&mut self.theory.terms, group, &merged.value, entry)?;
            if !turns.is_empty() {
                let own = Loop::new(&mut self.theory, profile, &merged, entry, &turns)?;
                let states = own.run(&mut self.theory, profile, entry);
                self.summarise(&own, &states, &merged.measure)?;
            }
        }
        Ok(())
    }
}
