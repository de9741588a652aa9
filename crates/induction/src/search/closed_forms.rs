//! Guesses an equation for a function at all its arguments: a closed form, or how it depends on its accumulators.

use upto_number::{Function as F, IBig};
use upto_presburger::{Form, Formula, Unknown};

use super::Search;
use super::fit::Sample;
use super::guesses::Material;
use super::lemmas::Candidate;
use super::profile::{Profile, Role};
use super::shape::calls_in;
use crate::Result;
use crate::check::substitute::Substitution;
use crate::check::terms::{OrderedSet, Terms};

const SAMPLES_PER_SETTING: usize = 150;

/// Powers of `x`, and the sequences that closed forms are often made of.
pub fn usual_terms(terms: &mut Terms, x: &Form) -> Result<Vec<Form>> {
    let mut usual = vec![x.clone()];
    for degree in 1..5 {
        usual.push(terms.times(&usual[degree - 1], x)?);
    }
    usual.extend([terms.remainder(x, 2)?, terms.term(Terms::FIBONACCI, x)?, terms.term(Terms::FIBONACCI, &x.plus(1))?]);
    for base in [2, 3] {
        usual.push(terms.builtin(F::Power, &[&Form::constant(base), x])?);
    }
    Ok(usual)
}

impl Search<'_, '_> {
    /// The terms of one variable that the spec has, at `x`, and the usual ones. None of them calls what `is_unknown`.
    pub(super) fn terms_at(
        &mut self,
        material: &Material,
        x: Unknown,
        is_unknown: impl Fn(&Terms, &Form) -> bool,
    ) -> Result<Vec<Form>> {
        let (terms, x) = (&mut self.theory.terms, Form::from(x));
        let mut found: OrderedSet<_> = [Form::constant(1), x.clone()].into_iter().collect();
        for (variable, atom) in &material.terms {
            let term = Substitution::of(vec![(*variable, x.clone())]).form(terms, &(*atom).into())?;
            found.extend(term.variables().map(Form::from).filter(|term| !is_unknown(terms, term)));
        }
        found.extend(usual_terms(terms, &x)?);
        for term in found.clone() {
            found.insert(terms.times(&term, &x)?);
        }
        Ok(found.into_iter().collect())
    }

    pub(super) fn general_equation(&mut self, profile: &Profile, material: &Material) -> Result<Option<Candidate>> {
        let (Some(domain), carried) = (&profile.domain, profile.with_role(|role| *role == Role::Accumulator)) else {
            return Ok(None);
        };
        let tested = profile.with_role(|role| matches!(role, Role::Free | Role::Counter));
        if carried.is_empty() && tested.len() < 2 {
            return Ok(None);
        }
        let mut features: OrderedSet<Form> =
            [Form::constant(1)].into_iter().chain(carried.iter().map(|&own| own.into())).collect();
        let is_unknown = |terms: &Terms, form: &Form| calls_in(terms, form).iter().any(|call| call.0 == profile.id);
        for &variable in &tested {
            features.extend(self.terms_at(material, variable, is_unknown)?);
        }
        let terms = &mut self.theory.terms;
        let simple: Vec<_> = features
            .iter()
            .filter(|form| form.variables().all(|atom| terms.factors(atom).len() < 3))
            .cloned()
            .collect();
        for variable in profile.integers() {
            for form in simple.iter().filter(|form| !terms.mentions(*form, variable)).collect::<Vec<_>>() {
                features.insert(terms.times(form, &variable.into())?);
            }
        }
        // The function itself with nothing carried, or with 1 for a product.
        let with_all = |terms: &mut Terms, value: i64| {
            Substitution::of(carried.iter().map(|&own| (own, Form::constant(value))).collect())
                .form(terms, &profile.call)
        };
        let mut lists = vec![features.into_iter().collect::<Vec<_>>()];
        if let Some(&first) = carried.first() {
            let (from_zero, from_one) = (with_all(terms, 0)?, with_all(terms, 1)?);
            lists.insert(0, carried.iter().map(|&own| own.into()).chain([from_zero]).collect());
            lists.push(vec![terms.times(&from_one, &first.into())?]);
            lists.swap(0, 1);
        }
        let samples = varied_samples(profile, &carried, lists[0].len());
        let discrete = profile.with_role(|role| matches!(role, Role::Discrete(_)));
        let keys =
            discrete.into_iter().map(|variable| self.theory.as_argument(variable)).collect::<Result<Vec<_>>>()?;
        for (features, keys) in lists.iter().flat_map(|features| [(features, &[][..]), (features, &keys[..])]) {
            if let Some(equation) = self.equation_by_classes(features, &profile.call, keys, &samples)? {
                let stated = self.stated(&profile.variables(), &domain.conditions, &[equation])?;
                return Ok(Some(self.without_base(stated, &domain.measure)));
            }
        }
        Ok(None)
    }

    fn equation_by_classes(
        &mut self,
        features: &[Form],
        target: &Form,
        keys: &[Form],
        samples: &[Sample],
    ) -> Result<Option<Formula>> {
        let mut whole = None;
        for class in self.theory.classes(keys, samples) {
            let Some(Some(equation)) = self.theory.fit(features, std::slice::from_ref(target), &class.samples)?.pop()
            else {
                return Ok(None);
            };
            let formulas = &mut self.theory.terms.formulas;
            let is_here = formulas.all(&class.conditions);
            whole = Some(formulas.choice(is_here, equation, whole.unwrap_or(equation)));
        }
        Ok(whole)
    }
}

/// Calls that were seen, with each setting of the discrete parameters, and with arbitrary values carried.
fn varied_samples(profile: &Profile, carried: &[Unknown], columns: usize) -> Vec<Sample> {
    let mut seen = OrderedSet::default();
    let count = SAMPLES_PER_SETTING.max(2 * columns);
    for (values, _) in &profile.samples {
        let is_kept = |own: &(Unknown, IBig)| profile.integers().contains(&own.0) && !carried.contains(&own.0);
        seen.insert(profile.point(values).into_iter().filter(is_kept).collect::<Sample>());
    }
    let (mut samples, mut arbitrary) = (Vec::new(), 1u32);
    let stride = if carried.is_empty() { seen.len() / count + 1 } else { 1 };
    for point in seen.iter().step_by(stride).take(count / (1 + carried.len()) + 10) {
        for setting in profile.settings() {
            for _ in 0..=carried.len() {
                let value = |&variable: &Unknown| {
                    arbitrary = arbitrary * 75 % 65_537;
                    (variable, IBig::from(arbitrary % 100))
                };
                samples.push([point.clone(), setting.clone(), carried.iter().map(value).collect()].concat());
            }
        }
    }
    samples
}
