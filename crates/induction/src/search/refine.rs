//! The hints for when unfolding and lemmas have no more to say: products, periods and small cases.

use upto_number::{Abs, Function as F, IBig};
use upto_presburger::{Form, Formula, Model, Shape, Unknown};

use super::attempt::{Attempt, Round};
use super::soft;
use crate::Result;
use crate::check::step::{Hint, Query};
use crate::check::terms::{Atom, Head, OrderedSet, Terms};

const ROUNDS_FOR_PRODUCTS: usize = 8;
const ROUNDS_FOR_SMALL_CASES: usize = 40;
/// In one round.
const MOST_MULTIPLES: usize = 40;
/// The squares up to this one are pinned down at once.
const SMALL_ROOTS: i64 = 16;
const SMALL_ARGUMENT: u16 = 300;
const STEPS_FOR_A_SMALL_CASE: u64 = 200_000;

impl Attempt<'_, '_> {
    /// `count` is how often this has been done before.
    pub fn refine(&mut self, round: &Round, relevant: &[Unknown], count: usize) -> Result<()> {
        if count < ROUNDS_FOR_PRODUCTS {
            self.products(round, count)?;
        }
        if round.effort.is_thorough && count < ROUNDS_FOR_SMALL_CASES {
            self.small_cases(round.model, relevant)?;
            self.periods(relevant)?;
        }
        Ok(())
    }

    fn products(&mut self, round: &Round, count: usize) -> Result<()> {
        let (terms, Round { query, model, .. }) = (&mut self.theory.terms, round);
        let is_wrong = |factors: &[Unknown], product: Unknown| {
            factors.iter().map(|&factor| model.value(&factor.into())).product::<IBig>() != model.value(&product.into())
        };
        let products: Vec<_> = query
            .atoms
            .iter()
            .map(|&atom| (atom, terms.factors(atom)))
            .filter(|(_, factors)| factors.len() > 1)
            .collect();
        if !products.iter().any(|(product, factors)| is_wrong(factors, *product)) {
            return Ok(());
        }
        // Each way to write a product as one factor times the rest.
        let mut splits = OrderedSet::default();
        for (product, factors) in &products {
            for place in 0..factors.len() {
                splits.insert((
                    *product,
                    factors[place],
                    terms.monomial([&factors[..place], &factors[place + 1..]].concat())?,
                ));
            }
        }
        let before = self.facts.len();
        self.multiples(round, &splits)?;
        if count < 2 && self.facts.len() > before {
            return Ok(());
        }
        for (product, factor, rest) in splits {
            let factor = Form::from(factor);
            let values = [&factor, &rest].map(|form| model.value(form));
            if &values[0] * &values[1] == model.value(&product.into()) {
                continue;
            }
            // The planes that touch the product at the model.
            let [near, rest_near] =
                [(&factor, &values[0]), (&rest, &values[1])].map(|(form, value)| form - &Form::constant(value.clone()));
            let mut pairs = vec![[factor.clone(), rest.clone()]];
            if values[0].clone().abs() < IBig::from(1 << 20) {
                pairs.push([near.clone(), rest.clone()]);
                pairs.extend((values[1].clone().abs() < IBig::from(1 << 20)).then_some([near, rest_near]));
            }
            if factor == rest {
                pairs.extend((0..SMALL_ROOTS).map(|root| [factor.plus(-root), factor.plus(-root - 1)]));
            }
            for modulus in self.moduli_of(query, product) {
                let remainder = self.theory.terms.remainder(&factor, modulus)?;
                let residue = Form::constant(upto_number::RemEuclid::rem_euclid(&values[0], IBig::from(modulus)));
                pairs.push([&remainder - &residue, rest.clone()]);
            }
            for pair in pairs {
                self.offer(Hint::Multiply(pair))?;
            }
        }
        Ok(())
    }

    /// The constants by which a sum with this atom in it is divided.
    fn moduli_of(&self, query: &Query, atom: Unknown) -> Vec<i64> {
        let modulus = |&other: &Unknown| {
            quotient(&self.theory.terms, other).filter(|(form, _)| !form.coefficient(atom).is_zero())
        };
        query.atoms.iter().filter_map(modulus).map(|(_, modulus)| modulus.into()).collect()
    }

    /// Multiplies forms that are 0 in the model by whatever makes one of their atoms into a known product.
    fn multiples(&mut self, round: &Round, splits: &OrderedSet<(Unknown, Unknown, Form)>) -> Result<()> {
        let (terms, Round { query, model, .. }) = (&mut self.theory.terms, round);
        let mut zeros = OrderedSet::default();
        for (place, &assertion) in query.assertions.iter().enumerate() {
            let hint = place.checked_sub(Query::FIRST_FACT).and_then(|place| self.facts.get_index(place));
            if !matches!(hint, Some((Hint::Multiply(_), _))) {
                gather_zeros(terms, model, assertion, &mut zeros);
            }
        }
        let mut pairs = OrderedSet::default();
        for zero in &zeros {
            for (product, factor, rest) in splits {
                if !zero.coefficient(*factor).is_zero() {
                    pairs.insert([zero.clone(), rest.clone()]);
                }
                if rest.as_variable().is_some_and(|rest| rest != *product && !zero.coefficient(rest).is_zero()) {
                    pairs.insert([zero.clone(), (*factor).into()]);
                }
            }
        }
        let mut ranked = Vec::new();
        for pair in pairs {
            let Some(product) = soft(terms.times(&pair[0], &pair[1]))? else { continue };
            let unseen = product.variables().filter(|atom| !query.atoms.contains(atom)).count();
            let hint = Hint::Multiply(pair);
            if (unseen > 0 || !model.value(&product).is_zero()) && !self.facts.contains_key(&hint) {
                ranked.push((unseen, hint));
            }
        }
        ranked.sort_by_key(|(unseen, _)| *unseen);
        ranked.into_iter().take(MOST_MULTIPLES).try_for_each(|(_, hint)| self.offer(hint).map(drop))
    }

    /// Brings in the true value of each call that the model gets wrong at small arguments.
    fn small_cases(&mut self, model: &Model, relevant: &[Unknown]) -> Result<()> {
        for &atom in relevant {
            let Atom::Apply(head @ Head::Call(id), arguments) = &*self.theory.terms.atom(atom).clone() else {
                continue;
            };
            let values: Vec<_> = arguments.iter().map(|argument| model.value(argument)).collect();
            if values.iter().all(|value| value.clone().abs() <= SMALL_ARGUMENT.into())
                && let Ok(Some(value)) = self.theory.evaluation(STEPS_FOR_A_SMALL_CASE).call(*id, values.clone())
                && value != model.value(&atom.into())
            {
                let call = self.theory.terms.apply(head.clone(), values.into_iter().map(Form::constant).collect())?;
                call.variables().try_for_each(|call| self.offer(Hint::Unfold(call)).map(drop))?;
            }
        }
        Ok(())
    }

    fn periods(&mut self, relevant: &[Unknown]) -> Result<()> {
        let terms = &self.theory.terms;
        let is_power = |form: &Form| {
            terms.as_atom(form).is_some_and(|atom| matches!(**atom, Atom::Apply(Head::Builtin(F::Power), _)))
        };
        let grows =
            |&atom: &Unknown| is_power(&atom.into()) || matches!(**terms.atom(atom), Atom::Apply(Head::Term(_), _));
        let mut hints = Vec::new();
        for (form, modulus) in relevant.iter().filter_map(|&atom| quotient(terms, atom)) {
            // A call may turn out to equal any of them.
            let has_a_call = form.variables().any(|atom| super::triggers::is_call(terms.atom(atom)));
            let of_interest =
                relevant.iter().filter(|atom| grows(atom) && (has_a_call || terms.mentions(form, **atom)));
            hints.extend(of_interest.map(|&of| Hint::Residues { of, modulus }));
        }
        hints.into_iter().try_for_each(|hint| self.offer(hint).map(drop))
    }
}

/// If the atom is a quotient by a small constant, the dividend and that constant.
pub fn quotient(terms: &Terms, atom: Unknown) -> Option<(&Form, u16)> {
    let Atom::Apply(Head::Builtin(F::FloorDivide), parts) = &**terms.atom(atom) else { return None };
    Some((&parts[0], parts[1].as_constant()?.try_into().ok()?))
}

/// The forms of the comparisons that hold with nothing to spare, on the branches that the model takes.
fn gather_zeros(terms: &Terms, model: &Model, formula: Formula, zeros: &mut OrderedSet<Form>) {
    match terms.formulas.shape(formula) {
        Shape::Constant(_) => {}
        Shape::NonNegative(form, _) => {
            zeros.extend([form.clone(), form.plus(1)].into_iter().filter(|form| model.value(form).is_zero()))
        }
        Shape::Choice([test, then, otherwise]) => {
            let taken = if model.holds(&terms.formulas, test) { then } else { otherwise };
            [test, taken].into_iter().for_each(|part| gather_zeros(terms, model, part, zeros));
        }
    }
}
