//! Guesses where each recursive function is defined, why it ends, and simple bounds on its result.

use upto_number::{Abs, IBig};
use upto_presburger::{Form, Formula};

use super::Search;
use super::attempt::Effort;
use super::lemmas::Candidate;
use super::profile::{Domain, Profile, Role};
use super::shape::{calls_in, comparisons};
use crate::Result;
use crate::check::Theory;
use crate::check::evaluate::Point;
use crate::check::normal::variable_part;
use crate::check::terms::{Head, OrderedSet};

/// A bound with a larger constant is taken for an accident of the data.
const SMALL: i64 = 200;
const MOST_MEASURES_TRIED: usize = 4;
const MOST_MEASURES_TESTED: usize = 5000;
const EDGES_PER_SITE: usize = 120;
const STEPS_FOR_SAMPLES: u64 = 20_000_000;

/// A call that one function of a group made of another: their places, and the two points.
struct Edge {
    places: [usize; 2],
    points: [Vec<(upto_presburger::Unknown, IBig)>; 2],
}

impl Theory<'_> {
    /// The least value of a form at some points, if it is small.
    pub fn least(&mut self, form: &Form, points: &[impl AsRef<Point>]) -> Option<i64> {
        let mut evaluation = self.evaluation(STEPS_FOR_SAMPLES);
        let mut least: Option<IBig> = None;
        for point in points {
            let value = evaluation.value(form, point.as_ref()).ok().filter(|value| *value >= (-SMALL).into())?;
            least = least.into_iter().chain([value]).min();
        }
        least.filter(|least| least.clone().abs() <= SMALL.into())?.try_into().ok()
    }

    /// What the points show about each form, from below and from above.
    pub fn bounds(&mut self, forms: &[Form], points: &[impl AsRef<Point>]) -> Vec<Formula> {
        let mut bounds = OrderedSet::default();
        for form in forms.iter().flat_map(|form| [form.clone(), -form]) {
            if let Some(least) = self.least(&form, points) {
                bounds.insert(self.terms.at_least(&form, least));
            }
        }
        bounds.into_iter().filter(|&bound| bound != Formula::TRUE).collect()
    }
}

impl Search<'_, '_> {
    /// For functions that call each other. If it succeeds, each profile has its domain.
    pub(super) fn contract(&mut self, group: &mut [Profile]) -> Result<()> {
        let domains: Vec<_> = group.iter().map(|profile| self.domains(profile)).collect();
        let facts: Vec<_> = group.iter().map(|profile| self.bounds_on_result(profile)).collect();
        let mut tried = Vec::new();
        for measures in self.measures(group)? {
            for version in 0..domains[0].len() {
                let domain = |(domains, measure): (&Vec<Vec<Formula>>, &Vec<Form>)| Domain {
                    conditions: domains[version].clone(),
                    measure: measure.clone(),
                };
                let chosen: Vec<_> = domains.iter().zip(&measures).map(domain).collect();
                let key: Vec<_> =
                    chosen.iter().map(|domain| (domain.conditions.clone(), domain.measure.clone())).collect();
                if !tried.contains(&key) && self.prove_contracts(group, &chosen, facts.clone())? {
                    group.iter_mut().zip(chosen).for_each(|(profile, domain)| profile.domain = Some(domain));
                    return Ok(());
                }
                tried.push(key);
            }
        }
        Ok(())
    }

    /// Drops the facts that the solver's values break, until the rest follow.
    fn prove_contracts(&mut self, group: &[Profile], domains: &[Domain], mut facts: Vec<Vec<Formula>>) -> Result<bool> {
        'guesses: loop {
            let (mut candidates, mut are_defined): (Vec<Candidate>, _) = (Vec::new(), Vec::new());
            for ((profile, domain), facts) in group.iter().zip(domains).zip(&facts) {
                let defined = self.theory.terms.apply(Head::Defined(profile.id), profile.arguments.clone())?;
                let is_defined = self.theory.terms.at_least(&defined, 1);
                let stated = self.stated(
                    &profile.variables(),
                    &domain.conditions,
                    if facts.is_empty() { std::slice::from_ref(&is_defined) } else { facts },
                )?;
                candidates.push(self.without_base(stated, &domain.measure));
                are_defined.push(is_defined);
            }
            let mut arguments = Vec::new();
            for (place, candidate) in candidates.iter().enumerate() {
                match self.argue(candidate, &candidates, Effort::PLAIN)?.map_err(|stuck| stuck.model) {
                    Ok(argument) => arguments.push(argument),
                    Err(Some(model)) if model.holds(&self.theory.terms.formulas, are_defined[place]) => {
                        let before = facts[place].len();
                        facts[place].retain(|&fact| model.holds(&self.theory.terms.formulas, fact));
                        if facts[place].len() < before {
                            continue 'guesses;
                        }
                        return Ok(false);
                    }
                    Err(_) => return Ok(false),
                }
            }
            self.add_group(candidates.into_iter().zip(arguments).collect());
            return Ok(true);
        }
    }

    fn points_of(profile: &Profile) -> Vec<Vec<(upto_presburger::Unknown, IBig)>> {
        profile.samples.iter().map(|(values, _)| profile.point(values)).collect()
    }

    /// The same number for every function, the widest first.
    fn domains(&mut self, profile: &Profile) -> Vec<Vec<Formula>> {
        let (theory, points) = (&mut self.theory, Self::points_of(profile));
        let mut discrete = Vec::new();
        for parameter in
            profile.parameters.iter().filter(|parameter| !theory.is_truth(parameter.variable)).collect::<Vec<_>>()
        {
            if let Role::Discrete(values) = &parameter.role {
                let cases: Vec<_> = values
                    .iter()
                    .map(|value| theory.terms.equal(&parameter.variable.into(), &Form::constant(value.clone())))
                    .collect();
                discrete.push(theory.terms.formulas.any(&cases));
            }
        }
        let tested: Vec<Form> =
            profile.with_role(|role| matches!(role, Role::Counter | Role::Free)).into_iter().map(Form::from).collect();
        let lows: Vec<_> = tested.iter().filter_map(|form| Some((form, theory.least(form, &points)?))).collect();
        let mut at_least = |most: i64| {
            [discrete.clone(), lows.iter().map(|(form, low)| theory.terms.at_least(form, most.min(*low))).collect()]
                .concat()
        };
        let mut domains = vec![at_least(0), at_least(1), at_least(SMALL)];
        let differences: Vec<_> = tested
            .iter()
            .enumerate()
            .flat_map(|(place, left)| tested[..place].iter().map(move |right| left - right))
            .collect();
        let relations = theory.bounds(&differences, &points);
        domains.push([&domains[2][..], &relations].concat());
        domains
    }

    fn bounds_on_result(&mut self, profile: &Profile) -> Vec<Formula> {
        if profile.call.variables().any(|call| self.theory.is_truth(call)) {
            return Vec::new();
        }
        let carried = profile.with_role(|role| *role == Role::Accumulator);
        let own_part = carried.iter().fold(profile.call.clone(), |rest, &variable| &rest - &variable.into());
        let mut forms = vec![own_part.clone()];
        forms.extend(
            profile
                .with_role(|role| matches!(role, Role::Free | Role::Counter))
                .into_iter()
                .map(|variable| &own_part - &variable.into()),
        );
        let mut bounds = self.theory.bounds(&forms, &Self::points_of(profile));
        // The domain may be wider than the data, so a bound also gets a weaker form.
        for bound in bounds.clone() {
            let form =
                self.theory.terms.formulas.as_inequality(bound).filter(|form| *form.constant_term() < IBig::ZERO);
            bounds.extend(form.map(|form| self.theory.terms.non_negative(variable_part(&form))));
        }
        bounds
    }

    /// Forms that are bounded below where a function calls itself.
    fn components(&mut self, profile: &Profile) -> Vec<Form> {
        let (theory, points) = (&mut self.theory, Self::points_of(profile));
        let tested: Vec<Form> = profile
            .with_role(|role| *role == Role::Free)
            .into_iter()
            .chain(profile.with_role(|role| *role == Role::Counter))
            .map(Form::from)
            .collect();
        let mut components: OrderedSet<Form> = OrderedSet::default();
        components.extend(tested.iter().filter_map(|form| Some(form.plus(-theory.least(form, &points)?.min(0)))));
        components
            .extend((components.len() > 1).then(|| components.iter().fold(Form::constant(0), |sum, form| &sum + form)));
        let mut tests = OrderedSet::default();
        profile.sites.iter().for_each(|site| comparisons(&theory.terms, site.path, &mut tests));
        for form in tests.into_iter().filter(|form| calls_in(&theory.terms, form).is_empty()).take(8) {
            if tested.iter().all(|variable| variable_part(&form) != *variable) {
                components.insert(form.plus(1));
            }
            components.insert(-&form);
        }
        for (left, right) in tested
            .iter()
            .flat_map(|left| tested.iter().map(move |right| (left, right)))
            .filter(|(left, right)| left != right)
        {
            components.insert(left - right);
        }
        components.extend(
            profile
                .with_role(|role| matches!(role, Role::Discrete(_)))
                .into_iter()
                .filter_map(|variable| theory.as_argument(variable).ok())
                .flat_map(|form| [(-&form).plus(SMALL), form])
                .collect::<Vec<_>>(),
        );
        components.into_iter().collect()
    }

    fn edges(&mut self, group: &[Profile]) -> Vec<Edge> {
        let (mut edges, mut evaluation) = (Vec::new(), self.theory.evaluation(STEPS_FOR_SAMPLES));
        for (from, caller) in group.iter().enumerate() {
            for site in &caller.sites {
                let Some(to) = group.iter().position(|callee| callee.id == site.callee) else { continue };
                let edge = |(values, _): &(Vec<IBig>, IBig)| {
                    let point = caller.point(values);
                    evaluation.holds(site.path, &point).ok()?.then_some(())?;
                    let called = group[to].point(&group[to].passed(&evaluation.values(&site.arguments, &point).ok()?));
                    Some(Edge { places: [from, to], points: [point, called] })
                };
                let all: Vec<_> = caller.samples.iter().filter_map(edge).collect();
                let stride = all.len() / EDGES_PER_SITE + 1;
                edges.extend(
                    all.into_iter()
                        .enumerate()
                        .filter(|(place, _)| *place < 30 || place % stride == 0)
                        .map(|(_, edge)| edge),
                );
            }
        }
        edges
    }

    /// Measures, one for each function, that fall along every call that was seen.
    fn measures(&mut self, group: &[Profile]) -> Result<Vec<Vec<Vec<Form>>>> {
        let components: Vec<_> = group.iter().map(|profile| self.components(profile)).collect();
        let (edges, most) = (self.edges(group), components.iter().map(Vec::len).max().unwrap_or(0));
        // The functions of a group are taken to be alike, so each uses its components in the same places.
        let singles = (0..most).map(|first| vec![first]);
        let choices =
            singles.chain((0..most).flat_map(|first| {
                (0..most).filter(move |&second| second != first).map(move |second| vec![first, second])
            }));
        let (mut found, mut evaluation) = (Vec::new(), self.theory.evaluation(STEPS_FOR_SAMPLES));
        for (choice, ranks) in choices
            .flat_map(|choice| orders(group.len()).into_iter().map(move |ranks| (choice.clone(), ranks)))
            .take(MOST_MEASURES_TESTED)
        {
            let measure = |(components, rank): (&Vec<Form>, usize)| {
                let parts = choice.iter().map(|&place| components.get(place).cloned().unwrap_or_default());
                parts.chain((group.len() > 1).then(|| Form::constant(rank))).collect::<Vec<_>>()
            };
            let measures: Vec<_> = components.iter().zip(ranks).map(measure).collect();
            let mut falls = |edge: &Edge| {
                let [Ok(before), Ok(after)] =
                    [0, 1].map(|end| evaluation.values(&measures[edge.places[end]], &edge.points[end]))
                else {
                    return false;
                };
                before
                    .iter()
                    .zip(&after)
                    .find(|(before, after)| before != after)
                    .is_some_and(|(before, after)| after < before && *before >= IBig::ZERO)
            };
            if edges.iter().all(&mut falls)
                && !found
                    .iter()
                    .any(|earlier: &Vec<Vec<Form>>| group.len() == 1 && measures[0].starts_with(&earlier[0]))
            {
                found.push(measures);
            }
            if found.len() == MOST_MEASURES_TRIED {
                break;
            }
        }
        Ok(found)
    }
}

/// Ways to rank so many functions: all of them for a small group.
fn orders(count: usize) -> Vec<Vec<usize>> {
    match count {
        0 => vec![Vec::new()],
        1..=4 => {
            let inserted = |order: Vec<usize>| {
                (0..count).map(move |place| [&order[..place], &[count - 1], &order[place..]].concat())
            };
            orders(count - 1).into_iter().flat_map(inserted).collect()
        }
        _ => vec![(0..count).collect(), (0..count).rev().collect()],
    }
}
