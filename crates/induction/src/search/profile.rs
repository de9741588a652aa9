//! What a recursive function looks like: its calls, and the part that each parameter plays.

use std::collections::BTreeSet;
use std::rc::Rc;

use upto_lang::DefId;
use upto_number::{Abs, IBig};
use upto_presburger::{Form, Formula, Unknown};
use upto_report::induction::Sort;

use super::guesses::Family;
use super::shape::{Site, calls_in, cases, gather_sites};
use super::{Search, soft};
use crate::check::Theory;
use crate::check::statement::Rule;
use crate::check::substitute::Substitution;
use crate::check::terms::{Head, OrderedSet, Terms};
use crate::{Failure, Result};

const MOST_SAMPLES: usize = 1500;
const FEW: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// It takes only these values: a truth value, or whose turn it is.
    Discrete(Vec<IBig>),
    /// It decides no test, and only carries part of the result.
    Accumulator,
    /// It starts at a constant, and the recursion moves it.
    Counter,
    Free,
}

pub struct Parameter {
    pub variable: Unknown,
    pub role: Role,
}

/// Where a function's lemmas hold, and what their induction is on.
#[derive(Clone, Default)]
pub struct Domain {
    pub conditions: Vec<Formula>,
    pub measure: Vec<Form>,
}

pub struct Profile {
    pub id: DefId,
    /// The function's arguments: a constant where every call has the same, and else a parameter.
    pub arguments: Vec<Form>,
    pub parameters: Vec<Parameter>,
    /// The function at those arguments, and its body.
    pub call: Form,
    pub value: Form,
    pub sites: Vec<Site>,
    /// The parameters' values and the result in calls that were computed, the smallest first.
    pub samples: Vec<(Vec<IBig>, IBig)>,
    /// The values at which the counters start.
    pub entries: Vec<Vec<(Unknown, Form)>>,
    /// Known once it has a contract.
    pub domain: Option<Domain>,
}

impl Profile {
    pub fn variables(&self) -> Vec<Unknown> {
        self.parameters.iter().map(|parameter| parameter.variable).collect()
    }

    pub fn with_role(&self, is_wanted: impl Fn(&Role) -> bool) -> Vec<Unknown> {
        self.parameters
            .iter()
            .filter(|parameter| is_wanted(&parameter.role))
            .map(|parameter| parameter.variable)
            .collect()
    }

    /// The parameters that take many values.
    pub fn integers(&self) -> Vec<Unknown> {
        self.with_role(|role| !matches!(role, Role::Discrete(_)))
    }

    pub fn point(&self, values: &[IBig]) -> Vec<(Unknown, IBig)> {
        self.variables().into_iter().zip(values.iter().cloned()).collect()
    }

    /// What a call with these arguments gives each parameter.
    pub fn passed<T: Clone>(&self, arguments: &[T]) -> Vec<T> {
        arguments
            .iter()
            .zip(&self.arguments)
            .filter(|(_, own)| own.as_constant().is_none())
            .map(|(argument, _)| argument.clone())
            .collect()
    }

    /// Whether the two have parameters in the same places, so that a loop can pass from one to the other.
    fn is_like(&self, other: &Self) -> bool {
        let shape = |profile: &Self| {
            let constants: Vec<_> = profile.arguments.iter().map(|argument| argument.as_constant().cloned()).collect();
            (constants, profile.parameters.iter().map(|parameter| parameter.role.clone()).collect::<Vec<_>>())
        };
        shape(self) == shape(other)
    }

    /// Each way to give the discrete parameters a value.
    pub fn settings(&self) -> Vec<Vec<(Unknown, IBig)>> {
        let mut settings = vec![Vec::new()];
        for Parameter { variable, role } in &self.parameters {
            if let Role::Discrete(values) = role {
                let extended = |setting: &Vec<_>| {
                    values
                        .iter()
                        .map(|value| [&setting[..], &[(*variable, value.clone())]].concat())
                        .collect::<Vec<_>>()
                };
                settings = settings.iter().flat_map(extended).take(16).collect();
            }
        }
        settings
    }
}

/// Declares a variable under this name, or one like it that hides nothing.
pub fn declare_anew(theory: &mut Theory, scope: &mut Vec<Unknown>, name: &str, sort: Sort) -> Result<Unknown> {
    let mut name = name.to_owned();
    while theory.program.vocabulary.has(&name) || scope.iter().any(|&other| theory.name_and_sort(other).0 == name) {
        name.push('_');
    }
    theory.declare(scope, &name, sort)
}

impl Search<'_, '_> {
    /// Finds what it can about each function that the rules lead to. Gives those, each after the ones that it calls.
    pub(super) fn study_functions(&mut self, rules: &[Rc<Rule>]) -> Result<Vec<Rc<Profile>>> {
        let Theory { terms, functions, .. } = &self.theory;
        let called_by =
            |id: DefId| [calls_in(terms, functions[&id].needs), calls_in(terms, &functions[&id].value)].concat();
        let mut calls: Vec<_> = rules.iter().flat_map(|rule| calls_in(terms, rule.shows)).collect();
        let reach = |start: Vec<DefId>| upto_lang::reachable(start, |id| called_by(id).into_iter().map(|call| call.0));
        let ids = reach(calls.iter().map(|call| call.0).collect());
        calls.extend(ids.iter().flat_map(|&id| called_by(id)));
        // Functions that call each other reach the same set, and one that is only called reaches less.
        let mut reaches: Vec<(BTreeSet<DefId>, DefId)> = ids.iter().map(|&id| (reach(vec![id]), id)).collect();
        reaches.sort_by_key(|(reached, id)| (reached.len(), reached.clone(), *id));
        for group in reaches.chunk_by(|left, right| left.0 == right.0) {
            if group.iter().all(|(_, id)| self.profiles.get(id).cloned().is_some_and(|profile| self.covers(&profile))) {
                continue;
            }
            let ids: Vec<_> = group.iter().map(|(_, id)| *id).collect();
            let helpers: Vec<_> = group[0]
                .0
                .iter()
                .filter(|id| !ids.contains(id))
                .filter_map(|id| self.profiles.get(id).cloned())
                .collect();
            soft(self.study_group(&ids, &calls, &helpers))?;
        }
        Ok(reaches.iter().filter_map(|(_, id)| self.profiles.get(id).cloned()).collect())
    }

    /// For functions that call each other, and also call `helpers`.
    fn study_group(&mut self, ids: &[DefId], calls: &[(DefId, Vec<Form>)], helpers: &[Rc<Profile>]) -> Result<()> {
        let mut group = ids.iter().map(|&id| self.profile(id)).collect::<Result<Vec<_>>>()?;
        let mut calls = calls.to_vec();
        for profile in &group {
            for case in soft(cases(&mut self.theory.terms, &profile.value, ids))?.unwrap_or_default() {
                calls.extend(calls_in(&self.theory.terms, &case.value));
            }
        }
        let alike = if group.iter().all(|profile| profile.is_like(&group[0])) { ids } else { &[] };
        for profile in &mut group {
            let own = [profile.id];
            assign_roles(&self.theory.terms, profile, if alike.is_empty() { &own } else { alike }, &calls);
        }
        soft(self.contract(&mut group))?;
        if group[0].domain.is_none() && !helpers.is_empty() {
            // That it ends may rest on what those are like.
            let material = self.material(&[], helpers)?;
            for family in [Family::Equations, Family::Differences, Family::Slopes] {
                let pool = self.guesses(family, &material)?;
                self.establish(pool, None, family.efforts())?;
            }
            soft(self.contract(&mut group))?;
        }
        for (place, profile) in group.iter().enumerate() {
            let others = group
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != place && !alike.is_empty())
                .map(|(_, other)| other);
            soft(self.summarise_loops(&[profile].into_iter().chain(others).collect::<Vec<_>>()))?;
        }
        self.profiles.extend(group.into_iter().map(|profile| (profile.id, profile.into())));
        Ok(())
    }

    /// Whether a profile, made for an earlier claim, still fits the calls that have been computed.
    fn covers(&mut self, profile: &Profile) -> bool {
        let Some(domain) = &profile.domain else { return false };
        let samples = self.samples(profile.id);
        let mut evaluation = self.theory.evaluation(u64::MAX);
        samples.iter().all(|(arguments, _)| {
            let point = profile.point(&profile.passed(arguments));
            evaluation.values(&profile.arguments, &point).as_ref() == Ok(arguments)
                && domain.conditions.iter().all(|&condition| evaluation.holds(condition, &point) == Ok(true))
        })
    }

    fn samples(&self, id: DefId) -> Vec<(Vec<IBig>, IBig)> {
        let calls = self.theory.calls().get(&id).into_iter().flatten();
        let mut samples: Vec<_> =
            calls.filter_map(|(arguments, value)| Some((arguments.clone(), value.clone()?))).collect();
        samples.sort_by_cached_key(|(arguments, _)| {
            (arguments.iter().map(|value| value.clone().abs()).sum::<IBig>(), arguments.clone())
        });
        // The small calls show where a function starts, so all of those are kept.
        let stride = samples.len() / MOST_SAMPLES * 2 + 1;
        samples
            .into_iter()
            .enumerate()
            .filter(|(place, _)| *place < MOST_SAMPLES / 2 || place % stride == 0)
            .map(|(_, sample)| sample)
            .collect()
    }

    fn profile(&mut self, id: DefId) -> Result<Profile> {
        let (function, mut samples) = (self.theory.function(id)?, self.samples(id));
        let name = &self.theory.program.definitions[id.0].name;
        let theory = &mut self.theory;
        if samples.is_empty() {
            return Err(Failure::Unshown(format!("no value of `{name}` could be computed")));
        }
        let (mut scope, mut arguments, mut parameters, mut places) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (place, &own) in function.parameters.iter().enumerate() {
            let values: BTreeSet<_> = samples.iter().map(|(arguments, _)| arguments[place].clone()).collect();
            let sort = theory.name_and_sort(own).1;
            let role = match sort {
                Sort::Truth => Role::Discrete(vec![IBig::ONE, IBig::ZERO]),
                Sort::Integer if values.len() == 1 && samples.len() > 4 * FEW => {
                    arguments.extend(values.into_iter().map(Form::constant));
                    continue;
                }
                Sort::Integer if values.len() <= FEW && samples.len() > 16 * FEW => {
                    Role::Discrete(values.into_iter().collect())
                }
                Sort::Integer => Role::Free,
            };
            let variable = declare_anew(
                theory,
                &mut scope,
                theory.program.vocabulary.parameter(name, place).unwrap_or("x"),
                sort,
            )?;
            arguments.push(theory.as_argument(variable)?);
            parameters.push(Parameter { variable, role });
            places.push(place);
        }
        samples
            .iter_mut()
            .for_each(|(values, _)| *values = places.iter().map(|&place| values[place].clone()).collect());
        let (terms, mut named) = (&mut theory.terms, Substitution::new(&function.parameters, &arguments));
        let (needs, value) = (named.formula(terms, function.needs)?, named.form(terms, &function.value)?);
        let mut sites = Vec::new();
        gather_sites(terms, needs, Formula::TRUE, &mut sites);
        let call = terms.apply(Head::Call(id), arguments.clone())?;
        Ok(Profile { id, arguments, parameters, call, value, sites, samples, entries: Vec::new(), domain: None })
    }
}

impl Theory<'_> {
    /// A variable as it is passed to a function.
    pub fn as_argument(&mut self, variable: Unknown) -> Result<Form> {
        if !self.is_truth(variable) {
            return Ok(variable.into());
        }
        let is_true = self.terms.at_least(&variable.into(), 1);
        self.terms.indicator(is_true)
    }
}

/// A call of any function of `alike` counts as a recursion. `calls` has every call in the spec.
fn assign_roles(terms: &Terms, profile: &mut Profile, alike: &[DefId], calls: &[(DefId, Vec<Form>)]) {
    let own_calls: Vec<_> = profile
        .sites
        .iter()
        .filter(|site| alike.contains(&site.callee))
        .map(|site| profile.passed(&site.arguments))
        .collect();
    let calls: Vec<_> =
        calls.iter().filter(|call| alike.contains(&call.0)).map(|call| profile.passed(&call.1)).collect();
    let variables = profile.variables();
    let is_moved = |place: usize| own_calls.iter().any(|passed| passed[place] != variables[place].into());
    let is_tested = |place: usize| {
        let decides = |site: &Site| {
            terms.mentions(site.path, variables[place])
                || !alike.contains(&site.callee)
                    && site.arguments.iter().any(|argument| terms.mentions(argument, variables[place]))
        };
        profile.sites.iter().any(decides)
    };
    let moved: Vec<_> =
        (0..variables.len()).filter(|&place| profile.parameters[place].role == Role::Free && is_moved(place)).collect();
    let mut accumulators: Vec<_> = moved.iter().copied().filter(|&place| !is_tested(place)).collect();
    for _ in 0..variables.len() {
        let others: Vec<_> = (0..variables.len()).filter(|place| !accumulators.contains(place)).collect();
        accumulators.retain(|&place| {
            !own_calls.iter().any(|passed| others.iter().any(|&other| terms.mentions(&passed[other], variables[place])))
        });
    }
    let starts_somewhere = |place: usize| calls.iter().any(|passed| passed[place].as_constant().is_some());
    let mut counters: Vec<_> =
        moved.into_iter().filter(|place| !accumulators.contains(place) && starts_somewhere(*place)).collect();
    let is_discrete = |parameter: &&Parameter| matches!(parameter.role, Role::Discrete(_));
    if counters.len() + accumulators.len() + profile.parameters.iter().filter(is_discrete).count() == variables.len() {
        // Something must be left for a lemma to be about.
        match counters.is_empty() {
            true => accumulators.clear(),
            false => counters = counters.split_off(1),
        }
    }
    accumulators.iter().for_each(|&place| profile.parameters[place].role = Role::Accumulator);
    counters.iter().for_each(|&place| profile.parameters[place].role = Role::Counter);
    let entry = |passed: &Vec<Form>| {
        counters
            .iter()
            .map(|&place| passed[place].as_constant().map(|_| (variables[place], passed[place].clone())))
            .collect()
    };
    profile.entries = calls.iter().filter_map(entry).collect::<OrderedSet<Vec<_>>>().into_iter().take(FEW).collect();
}
