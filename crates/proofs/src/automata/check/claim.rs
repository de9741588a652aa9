//! The set of points at which a claim fails, and its least members.

use upto_lang::{Binding, Claim, Collection, Pattern, Relation, Value};
use upto_number::{IBig, Number};
use upto_solver::automata::{Automaton, Sign, Track};

use super::arithmetic::integer;
use super::certificate::{Certificate, NamedAutomaton};
use super::establish::Subject;
use super::linear::Linear;
use super::quantifiers::Ranging;
use super::translate::{Symbol, Translator, frame_of};
use super::{Decision, Failure, Step};

/// A variable of the claim: its track plus a constant.
struct Variable {
    track: Track,
    value: Linear,
    is_swept: bool,
}

fn is_of_integers(collection: &Collection) -> bool {
    match collection {
        Collection::Set(items) => items.iter().all(|item| item.as_small().is_some()),
        _ => matches!(collection, Collection::Range(..)),
    }
}

impl Translator<'_> {
    /// Builds the automaton of the claim's counterexamples, and reads off up to `wanted` of the least.
    pub fn decide(mut self, claim: &Claim, wanted: usize) -> Step<Decision> {
        let (frame, mut variables) = (&mut frame_of(Vec::new(), claim.frame.len()), Vec::new());
        self.span = claim.holds.span;
        for binding in &claim.domain {
            variables.push(self.declare(binding, frame)?);
        }
        if let Some(filter) = &claim.filter {
            let admitted = self.truth(filter, frame)?;
            self.path.push(admitted);
        }
        let admitted = self.all(self.path.clone())?;
        if admitted.is_empty() {
            return Err(Failure::Unshown("the claim admits no point".into()));
        }
        let holds = self.truth(&claim.holds, frame)?;
        let (mut failing, mut failures) = (self.logic.and_not(&admitted, &holds)?, Vec::new());
        while failures.len() < wanted && !failing.is_empty() {
            let (point, alone) = self.least_point(&failing, &variables)?;
            failing = self.logic.and_not(&failing, &alone)?;
            failures.push(point);
        }
        if !self.calculator.assumptions().is_empty() || !self.exact.assumptions().is_empty() {
            return Err(Failure::Outside("a constant rests on a probable prime".into()));
        }
        let named = |(subject, automaton): &(Subject, _)| NamedAutomaton::new(subject.name(self.program), automaton);
        let automata = self.established.iter().map(named).collect();
        let certificate = Certificate { numeration: self.logic.numeration().to_string(), automata };
        let lemmas = self.lemmas.iter().map(|lemma| lemma.to_string()).collect();
        Ok(Decision { summary: self.summary(failures.is_empty()), failures, certificate, lemmas })
    }

    /// Gives the variable a track and its place in the frame, and adds its range to the conditions in `path`.
    fn declare(&mut self, binding: &Binding, frame: &mut [Symbol]) -> Step<Variable> {
        let (slot, low, collection) = match binding {
            Binding::Swept { slot, least } => (*slot, self.range_end(least, frame)?, None),
            Binding::Finite { pattern: Pattern::Bind(slot), collection } if is_of_integers(collection) => {
                let low = match collection {
                    Collection::Range(low, _) => self.range_end(low, frame)?,
                    _ => integer(collection.children().iter().filter_map(|item| item.as_small()).min().unwrap_or(0)),
                };
                (*slot, low, Some(collection))
            }
            Binding::Finite { .. } => {
                return self.outside("has a variable that runs through neither a range nor a set");
            }
        };
        let Ranging { track, value, inside } = self.ranging(&low, None)?;
        let form = match &self.cases(&value)?[..] {
            [case] if case.value.whole.variables().eq([track]) => case.value.whole.clone(),
            _ => return self.outside("has a variable whose lower end varies and may be negative"),
        };
        self.path.push(inside);
        let inside = collection.map(|collection| self.includes(collection, &value, frame)).transpose()?;
        self.path.extend(inside);
        frame[slot] = value;
        Ok(Variable { track, value: form, is_swept: collection.is_none() })
    }

    /// Keeps the members whose track is least, and gives that value.
    fn narrow(&self, set: &mut Automaton, track: Track) -> Step<IBig> {
        let least = IBig::from(self.logic.least(set, track)?.expect("the set is not empty"));
        let is_least = self.relation(&(&Linear::from(track) - &Linear::constant(least.clone())), Sign::Zero)?;
        *set = self.logic.and(set, &is_least)?;
        Ok(least)
    }

    /// The least member, ordered by size (its largest swept variable) and then by its variables in turn, and the set
    /// that has only that member.
    fn least_point(&mut self, set: &Automaton, variables: &[Variable]) -> Step<(Vec<Value>, Automaton)> {
        let (swept, ceiling) = (variables.iter().filter(|variable| variable.is_swept), self.new_track());
        let lowest = swept.clone().map(|variable| variable.value.constant_term().clone()).min().unwrap_or_default();
        let size = Symbol::from(Linear::from(ceiling).plus_times(&IBig::ONE, &Linear::constant(lowest)));
        let mut set = set.clone();
        for variable in swept {
            let is_within = self.compare(Relation::AtMost, &variable.value.clone().into(), &size)?;
            set = self.logic.and(&set, &is_within)?;
        }
        self.narrow(&mut set, ceiling)?;
        set = self.logic.exists(ceiling, &set)?;
        let value = |variable: &Variable| {
            Ok(Number::from(self.narrow(&mut set, variable.track)? + variable.value.constant_term()).into())
        };
        Ok((variables.iter().map(value).collect::<Step<_>>()?, set))
    }

    fn summary(&self, holds: bool) -> String {
        let mut text = format!("Numbers are read by their digits ({}).", self.logic.numeration());
        let listed = |of_games: bool| {
            let sets = self.established.iter().filter(|known| matches!(known.0, Subject::Positions(..)) == of_games);
            let named = |(subject, automaton): &(Subject, Automaton)| {
                format!("{} ({} states)", subject.name(self.program), automaton.states())
            };
            Some(sets.map(named).collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty())
        };
        if let Some(list) = listed(true) {
            text += &format!(
                " Automata recognise {list}. Every move lowers a measure of the position, and each automaton obeys the \
                 mex rule at every position, so by induction it is exact."
            );
        }
        if let Some(list) = listed(false) {
            text += &format!(
                " Automata recognise {list}. Each gives one value at every argument and obeys its recurrence, which \
                 calls only earlier terms, so by induction it is exact."
            );
        }
        text +=
            " The claim is first-order in addition and any such sets, so its counterexamples form an automaton too; ";
        text + if holds { "that accepts nothing." } else { "this is the least point that it accepts." }
    }
}
