//! Says which step was not proved, in the spec's own terms, so that the user knows which lemma to supply.

use std::rc::Rc;

use upto_lang::Claim;
use upto_number::IBig;
use upto_presburger::Unknown;
use upto_report::induction::Statement;

use super::attempt::Stuck;
use super::lemmas::Candidate;
use super::profile::Profile;
use super::triggers::is_call;
use super::{Reason, Search};
use crate::Failure;

const MOST_VALUES: usize = 8;
const MOST_LEMMAS: usize = 4;
const LONGEST_TERM: usize = 60;

impl Search<'_, '_> {
    pub(super) fn explain(
        &self,
        claim: &Candidate,
        stuck: &Stuck,
        functions: &[Rc<Profile>],
        unproved: &[&Claim],
    ) -> Failure {
        let mut sentences: Vec<_> =
            unproved.iter().map(|used| format!("`{}`, which it uses, is not proved", used.name)).collect();
        let unsettled = functions.iter().filter(|profile| profile.domain.is_none());
        sentences.extend(
            unsettled.map(|profile| {
                format!("no reason was found why `{}` always ends and has a value", self.call_of(profile))
            }),
        );
        sentences.push(match self.values_in_words(claim, stuck) {
            Some(values) => format!("the step fails: the definitions and the smaller cases do not rule out {values}"),
            None => "the arithmetic of the step is too hard".into(),
        });
        let holds = |known: &super::Known| match &known.reason {
            Reason::Lemma(Candidate { says: Statement::Guess { holds, .. }, .. }, _) => Some(format!("`{holds}`")),
            _ => None,
        };
        let lemmas: Vec<_> = self
            .known
            .iter()
            .filter_map(holds)
            .filter(|holds| holds.len() <= 2 * LONGEST_TERM)
            .take(MOST_LEMMAS)
            .collect();
        if !lemmas.is_empty() {
            sentences.push(format!("it did prove {}", lemmas.join(", ")));
        }
        sentences.push("a missing lemma can be stated as another claim, and named in `uses`".into());
        Failure::Unshown(sentences.join("; "))
    }

    fn call_of(&self, profile: &Profile) -> String {
        profile.call.variables().map(|call| self.theory.print_atom(call)).collect()
    }

    /// The variables and the calls nearest to the claim, with their values.
    fn values_in_words(&self, claim: &Candidate, stuck: &Stuck) -> Option<String> {
        let (theory, model) = (&self.theory, stuck.model.as_ref()?);
        let variables = &claim.lemma.rule.variables;
        let is_shown = |atom: &&Unknown| {
            let is_about_the_claim =
                theory.terms.variables_in(&(**atom).into()).iter().all(|own| variables.contains(own));
            is_call(theory.terms.atom(**atom)) && is_about_the_claim && theory.print_atom(**atom).len() <= LONGEST_TERM
        };
        let value = |&atom: &Unknown| match model.value(&atom.into()) {
            value if theory.is_truth(atom) => format!("`{} = {}`", theory.print_atom(atom), value > IBig::ZERO),
            value => format!("`{} = {value}`", theory.print_atom(atom)),
        };
        let values: Vec<_> =
            variables.iter().chain(stuck.atoms.iter().filter(is_shown)).take(MOST_VALUES).map(value).collect();
        Some(values.join(", "))
    }
}
