//! Keeps only what the claim's proof uses, makes each base and step as small as it can, and writes the certificate.

use std::collections::BTreeMap;

use upto_presburger::{Answer, Form, Unknown};
use upto_report::induction::{self as text, Part};

use super::attempt::{Argument, STEPS_FOR_A_QUERY};
use super::{Reason, Search, soft};
use crate::Result;
use crate::check::Theory;
use crate::check::obligations::{Base, Lemma};
use crate::check::step::{Hint, Query, Step};
use crate::check::terms::Terms;

/// With more hints than this, the solver's own choice of those that it needs is left as it is.
const MOST_HINTS_TRIED_WITHOUT: usize = 40;

fn terms_of(hint: &Hint) -> Vec<Form> {
    match hint {
        Hint::Unfold(atom) | Hint::Residues { of: atom, .. } => vec![(*atom).into()],
        Hint::Apply { at, .. } => at.clone(),
        Hint::Take { index, of } => vec![index.clone(), (*of).into()],
        Hint::Multiply(factors) => factors.to_vec(),
    }
}

/// The hints at these places, and the loops that name their variables.
pub fn keeping(terms: &Terms, hints: &[Hint], is_needed: impl Fn(usize) -> bool) -> Vec<Hint> {
    let (mut kept, mut variables): (_, Vec<Unknown>) = (Vec::new(), Vec::new());
    for (place, hint) in hints.iter().enumerate().rev() {
        if is_needed(place)
            || matches!(hint, Hint::Apply { giving, .. } if giving.iter().any(|own| variables.contains(own)))
        {
            variables.extend(terms_of(hint).iter().flat_map(|form| terms.variables_in(form)));
            kept.insert(0, hint.clone());
        }
    }
    kept
}

pub fn text_of(theory: &Theory, step: &Step, hint: &Hint, name_of: &dyn Fn(&str) -> String) -> text::Hint {
    match hint {
        Hint::Unfold(call) => text::Hint::Unfold { unfold: theory.print_atom(*call) },
        Hint::Take { index, of } => text::Hint::Take { take: theory.print(index), of: theory.print_atom(*of) },
        Hint::Multiply(factors) => {
            text::Hint::Multiply { multiply: factors.each_ref().map(|factor| theory.print(factor)) }
        }
        Hint::Residues { of, modulus } => text::Hint::Residues { residues: theory.print_atom(*of), modulo: *modulus },
        Hint::Apply { premise, at, giving } => {
            let variables = step.premise(premise).map_or(&[][..], |premise| &premise.rule.variables);
            let pair = |(&variable, value): (&Unknown, &Form)| {
                let (name, sort) = theory.name_and_sort(variable);
                (name.into(), theory.print_as(value, sort))
            };
            let giving = giving.iter().map(|&variable| theory.print_atom(variable)).collect();
            text::Hint::Apply { apply: name_of(premise), at: variables.iter().zip(at).map(pair).collect(), giving }
        }
    }
}

/// The hints that the solver uses, if the step follows from them.
fn enough(theory: &mut Theory, step: &Step, hints: &[Hint]) -> Result<Option<Vec<Hint>>> {
    let facts = hints.iter().map(|hint| theory.fact(step, hint)).collect::<Result<Vec<_>>>()?;
    let Some(query) = soft(theory.query(step, facts))? else { return Ok(None) };
    let Answer::Impossible(core) = theory.decide(&query, STEPS_FOR_A_QUERY)? else { return Ok(None) };
    Ok(Some(keeping(&theory.terms, hints, |place| core.contains(&(Query::FIRST_FACT + place)))))
}

fn drop_hints(theory: &mut Theory, Argument { step, hints }: &mut Argument) -> Result<()> {
    for place in (0..hints.len()).rev().filter({
        let count = hints.len();
        move |_| count <= MOST_HINTS_TRIED_WITHOUT
    }) {
        let fewer = keeping(&theory.terms, hints, |other| other != place);
        if fewer.len() < hints.len() && enough(theory, step, &fewer)?.is_some() {
            *hints = fewer;
        }
    }
    Ok(())
}

/// Halves the base for as long as the step still follows, and then finds the exact edge.
fn shrink_base(theory: &mut Theory, lemma: &mut Lemma, argument: &mut Argument) -> Result<()> {
    let Some(Base(sides)) = lemma.base.clone() else { return Ok(()) };
    let (mut too_few, mut enough_points) = (-1, sides.iter().map(|[low, high]| high - low + 1).max().unwrap_or(1));
    while too_few + 1 < enough_points {
        let side = if too_few < 0 { 0 } else { (2 * too_few + 1).min((too_few + enough_points) / 2) };
        let base = Base(sides.iter().map(|&[low, high]| [low, high.min(low + side - 1)]).collect());
        let smaller = Lemma { base: Some(base).filter(|_| side > 0), ..lemma.clone() };
        let step = Step { assumed: theory.step_of(&smaller, [], &[]).assumed, ..argument.step.clone() };
        if enough(theory, &step, &argument.hints)?.is_some() {
            (enough_points, *lemma, argument.step) = (side, smaller, step);
        } else {
            too_few = side;
        }
    }
    Ok(())
}

impl Search<'_, '_> {
    /// The certificate of the lemma of that name.
    pub(super) fn parts_behind(&mut self, claim: &str) -> Result<Vec<Part>> {
        let (mut needed, mut hypotheses) = (BTreeMap::new(), Vec::new());
        let mut pending = vec![claim.to_owned()];
        while let Some(name) = pending.pop() {
            let Some(place) = self.known.iter().position(|known| *known.premise.name == name) else { continue };
            if needed.insert(place, name).is_some() {
                continue;
            }
            let arguments = match &mut self.known[place].reason {
                Reason::Lemma(candidate, argument) => {
                    shrink_base(&mut self.theory, &mut candidate.lemma, argument)?;
                    std::slice::from_mut(argument)
                }
                Reason::Loop(_, arguments) => arguments,
                Reason::Cited(_) => &mut [],
            };
            for argument in arguments {
                drop_hints(&mut self.theory, argument)?;
                for hint in &argument.hints {
                    let Hint::Apply { premise, .. } = hint else { continue };
                    pending.push(premise.to_string());
                    if argument.step.premise(premise)?.measure.is_some() {
                        hypotheses.extend([premise.to_string(), needed[&place].clone()]);
                    }
                }
            }
        }
        let name_of = |name: &str| match needed.iter().zip(1..).find(|((_, own), _)| *own == name) {
            _ if name == claim => "Theorem".into(),
            Some(((&place, _), number)) if matches!(self.known[place].reason, Reason::Loop(..)) => {
                format!("Loop {number}")
            }
            found => format!("Lemma {}", found.map_or(0, |(_, number)| number)),
        };
        let theory = &self.theory;
        let hints_of = |Argument { step, hints }: &Argument| {
            hints.iter().map(|hint| text_of(theory, step, hint, &name_of)).collect()
        };
        let (mut parts, mut last_group) = (Vec::new(), None);
        for (&place, own) in &needed {
            let (known, name) = (&self.known[place], name_of(own));
            let is_same_group = last_group.replace(known.group) == Some(known.group);
            let part = match &known.reason {
                Reason::Cited(citation) => Part::Cited(text::Citation { name, ..citation.clone() }),
                Reason::Loop(text, [start, turn]) => Part::Loop(
                    text::Loop { name, at_start: hints_of(start), step: hints_of(turn), ..*text.clone() }.into(),
                ),
                Reason::Lemma(candidate, argument) => {
                    let Lemma { rule, measure, base, .. } = &candidate.lemma;
                    let named = |Base(sides): &Base| {
                        rule.variables
                            .iter()
                            .map(|&variable| theory.print_atom(variable))
                            .zip(sides.iter().copied())
                            .collect()
                    };
                    let measure =
                        measure.iter().filter(|_| hypotheses.contains(own)).map(|part| theory.print(part)).collect();
                    let lemma = text::Lemma {
                        name,
                        says: candidate.says.clone(),
                        measure,
                        base: base.as_ref().map(named),
                        step: hints_of(argument),
                    };
                    match parts.last_mut() {
                        Some(Part::Lemmas(group)) if is_same_group => {
                            group.push(lemma);
                            continue;
                        }
                        _ => Part::Lemmas(vec![lemma]),
                    }
                }
            };
            parts.push(part);
        }
        Ok(parts)
    }
}
