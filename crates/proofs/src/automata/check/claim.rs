//! The set of points at which a claim fails.

use std::collections::BTreeMap;

use upto_lang::{Binding, Collection, Pattern, Relation, Slot, TupleShaped};
use upto_solver::automata::Automaton;

use super::arithmetic::integer;
use super::certificate::{Certificate, NamedAutomaton};
use super::establish::Subject;
use super::least::Variable;
use super::translate::{Symbol, Translator, frame_of};
use super::variables::{InScope, Spelling};
use super::{Decision, Failure, Step};

/// A finite variable is taken one value at a time only if it has at most so many.
const MOST_CASES: i64 = 64;

/// Among the points that `for` gives.
struct Points {
    admitted: Automaton,
    holding: Automaton,
}

fn is_of_integers(collection: &Collection) -> bool {
    match collection {
        Collection::Set(items) => items.iter().all(|item| item.as_small().is_some()),
        _ => matches!(collection, Collection::Range(..)),
    }
}

impl Translator<'_> {
    /// Builds the automaton of the claim's counterexamples, and reads off up to `wanted` of the least.
    pub fn decide(&mut self, by_cases: bool, wanted: usize) -> Step<Decision> {
        let mut spellings = BTreeMap::new();
        let (variables, Points { admitted, holding }) = loop {
            let mut variables = Vec::new();
            match self.points(by_cases, &spellings, &mut variables) {
                Err(Failure::Respell(track, spelling)) => {
                    let variable = variables.iter().find(|variable| variable.track == track);
                    spellings.insert(variable.expect("only a variable in scope is respelt").slot, spelling);
                }
                points => break (variables, points?),
            }
        };
        let admitted = self.reaching(admitted)?;
        self.logic.note(&admitted, false, || Some("the claim admits a point".into()));
        if admitted.is_empty() {
            return Err(Failure::Unshown("the claim admits no point".into()));
        }
        let (mut failing, mut failures) = (self.logic.and_not(&admitted, &holding)?, Vec::new());
        self.logic.note(&failing, true, || Some("the claim has no counterexample".into()));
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
        let certificate = Certificate { numeration: self.logic.numeration().to_string(), automata, by_cases };
        let lemmas = self.lemmas.iter().cloned().collect();
        Ok(Decision { summary: self.summary(failures.is_empty(), by_cases), failures, certificate, lemmas })
    }

    fn points(
        &mut self,
        by_cases: bool,
        spellings: &BTreeMap<Slot, Spelling>,
        variables: &mut Vec<Variable>,
    ) -> Step<Points> {
        let claim = &self.prepared.claim;
        (self.path, self.scope, self.span) = (Vec::new(), Vec::new(), claim.holds.span);
        let frame = &mut frame_of(Vec::new(), claim.frame.len());
        for binding in &claim.domain {
            variables.push(self.declare(binding, spellings, frame)?);
        }
        self.by_cases(if by_cases { &claim.domain } else { &[] }, frame)
    }

    /// Translates the claim once for each value of those of the variables that have a few constant ones.
    fn by_cases(&mut self, bindings: &[Binding], frame: &mut [Symbol]) -> Step<Points> {
        let claim = &self.prepared.claim;
        let [binding, rest @ ..] = bindings else {
            let admitted =
                claim.filter.as_ref().map_or(Ok(self.logic.constant(true)), |filter| self.truth(filter, frame))?;
            return Ok(Points { holding: self.under(&admitted, |this| this.truth(&claim.holds, frame))?, admitted });
        };
        let Binding::Finite { pattern: Pattern::Bind(slot), collection } = binding else {
            return self.by_cases(rest, frame);
        };
        let items = self.listed(collection, MOST_CASES, frame)?;
        let Some(items) = items.filter(|items| items.iter().all(|item| item.exact().is_some())) else {
            return self.by_cases(rest, frame);
        };
        let (variable, nothing) = (frame[*slot].clone(), self.logic.constant(false));
        let mut all = Points { admitted: nothing.clone(), holding: nothing };
        for item in items {
            let is_item = self.compare(Relation::Equal, &variable, &item)?;
            frame[*slot] = item;
            let own = self.under(&is_item, |this| this.by_cases(rest, frame))?;
            all.admitted = self.logic.or(&all.admitted, &self.logic.and(&is_item, &own.admitted)?)?;
            all.holding = self.logic.or(&all.holding, &self.logic.and(&is_item, &own.holding)?)?;
        }
        frame[*slot] = variable;
        Ok(all)
    }

    /// Gives the variable a track and its place in the frame, and adds its range to the conditions in `path`.
    fn declare(
        &mut self,
        binding: &Binding,
        spellings: &BTreeMap<Slot, Spelling>,
        frame: &mut [Symbol],
    ) -> Step<Variable> {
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
        let ranging = self.ranging(&low, spellings.get(&slot).cloned().unwrap_or_default())?;
        let (track, value, is_plain) = (ranging.track, ranging.value, ranging.spelling == Spelling::Plain);
        let form = match &self.cases(&value)?[..] {
            [case] if !is_plain || case.value.whole.variables().eq([track]) => case.value.whole.clone(),
            _ => return self.outside("has a variable whose lower end varies and may be negative"),
        };
        self.path.push(ranging.inside);
        let inside = collection.map(|collection| self.includes(collection, &value, frame)).transpose()?;
        self.path.extend(inside);
        self.scope.push(InScope { track, may_shift: false, is_plain });
        frame[slot] = value;
        Ok(Variable { slot, track, spelling: ranging.spelling, value: form, is_swept: collection.is_none() })
    }

    fn summary(&self, holds: bool, by_cases: bool) -> String {
        let mut text = format!("Numbers are read by their digits ({}).", self.logic.numeration());
        if by_cases {
            text += " Finite variables are taken one value at a time.";
        }
        let listed = |of_games: bool| {
            let sets = self.established.iter().filter(|known| matches!(known.0, Subject::Graph(_)) != of_games);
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
