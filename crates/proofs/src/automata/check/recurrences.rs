//! Checks the automata for the graphs of recurrences in one integer.
//!
//! A candidate must give exactly one value at each argument from the first on, and must obey the definition when the
//! recursive calls are read from the candidates. Each call must be at an earlier argument, or at the same one provided
//! that such calls form no cycle. By induction the candidate is then the graph of the recurrence.

use std::collections::BTreeSet;

use upto_lang::reference::{Fault, Reference};
use upto_lang::{Callee, DefId, Relation, Type};
use upto_limits::Halt;
use upto_solver::automata::{Automaton, Sign, Track};

use super::arithmetic::integer;
use super::cases::Case;
use super::establish::Subject;
use super::linear::Linear;
use super::survey::has_graph;
use super::translate::{Symbol, Translator};
use super::{Failure, Step};

/// A recurrence must have its first term at an argument below this.
const LATEST_START: i64 = 16;
const STEPS_FOR_A_FIRST_TERM: u64 = 20_000;
const ARGUMENT: Track = Track(0);
const VALUE: Track = Track(1);

/// The check of one definition at the argument on the track `ARGUMENT`.
pub struct Induction {
    /// The definitions that call each other, with the graphs that are assumed at earlier arguments.
    assumed: Vec<(DefId, Automaton)>,
    /// The definitions that it may call at its own argument. Such calls must form no cycle.
    at_same_argument: BTreeSet<DefId>,
}

impl Translator<'_> {
    /// The least natural number at which a short evaluation of the definition gives a value.
    pub fn first_argument(&self, id: DefId) -> Step<i64> {
        for argument in 0..LATEST_START {
            let meter = self.meter.with_steps(STEPS_FOR_A_FIRST_TERM);
            match Reference::new(self.program, meter.into()).call(Callee::Definition(id), &[argument.into()]) {
                Ok(_) => return Ok(argument),
                Err(Fault::Halted(Halt::Stopped)) => return Err(Halt::Stopped.into()),
                Err(_) => {}
            }
        }
        self.outside("has no first term among the small natural numbers")
    }

    pub fn call_definition(&mut self, id: DefId, args: Vec<Symbol>) -> Step<Symbol> {
        let program = self.program;
        if !has_graph(program, id) {
            // The first test is much the quicker, and settles most definitions.
            let recurs = program.recurs(id);
            if recurs && program.reached_from(id, |other| !has_graph(program, other)).contains(&id) {
                return self.outside("is a recursion in something other than one integer");
            }
            return self.inline(id, args);
        }
        let assumed = self.induction.iter().flat_map(|induction| &induction.assumed).find(|pair| pair.0 == id);
        let graph = match assumed.map(|pair| pair.1.clone()) {
            Some(graph) => self.note_descent(id, &args[0]).map(|()| graph)?,
            None => self.graph_of(id)?,
        };
        let is_defined = self.is_member(&self.logic.exists(VALUE, &graph)?, &args)?;
        self.require(&is_defined)?;
        let mut cases = Vec::new();
        for (given, tracks) in self.on_tracks(&args)? {
            let value = self.new_track();
            let given = given.defining(value, self.logic.renamed(&graph, &[tracks[0], value])?);
            cases.push(Case { given, value: Linear::from(value).into() });
        }
        match program.definitions[id.0].result {
            Type::Truth => self.compare(Relation::Equal, &Symbol::Cases(cases), &integer(1)).map(Symbol::Truth),
            Type::Number | Type::Tuple(_) => Ok(Symbol::Cases(cases)),
        }
    }

    /// Requires that a recursive call is not at a later argument, and records it if it may be at the same one.
    fn note_descent(&mut self, id: DefId, argument: &Symbol) -> Step<()> {
        let own = Symbol::from(Linear::from(ARGUMENT));
        let is_earlier = self.compare(Relation::Less, argument, &own)?;
        if !self.always(&is_earlier)? {
            let is_not_later = self.compare(Relation::AtMost, argument, &own)?;
            self.require(&is_not_later)?;
            self.induction.iter_mut().for_each(|induction| induction.at_same_argument.extend([id]));
        }
        Ok(())
    }

    fn graph_of(&mut self, id: DefId) -> Step<Automaton> {
        if let Some(known) = self.known(&Subject::Graph(id)) {
            return Ok(known);
        }
        let program = self.program;
        let in_cycle =
            |&other: &DefId| has_graph(program, other) && program.reached_from(other, |_| true).contains(&id);
        let group: Vec<DefId> = program.reached_from(id, |_| true).into_iter().filter(in_cycle).collect();
        let subjects: Vec<_> = group.iter().copied().map(Subject::Graph).collect();
        self.establish(&subjects, &|this, graphs| this.check_group(&group, graphs))?;
        self.graph_of(id)
    }

    /// The arguments that have a value, if each has just one.
    fn domain(&mut self, graph: &Automaton) -> Step<Option<Automaton>> {
        let other = self.new_track();
        let is_greater = self.relation(&(&Linear::from(other) - &VALUE.into()).plus(-1), Sign::NotNegative)?;
        let twice = self.all(vec![graph.clone(), self.logic.renamed(graph, &[ARGUMENT, other])?, is_greater])?;
        Ok(twice.is_empty().then_some(self.logic.exists(VALUE, graph)?))
    }

    /// Checks the candidate graphs of definitions that call each other.
    fn check_group(&mut self, group: &[DefId], graphs: &[Automaton]) -> Step<()> {
        let wrong = |this: &Self, id: DefId, why: &str| {
            Failure::Unshown(format!("the automaton for `{}` {why}", this.program.definitions[id.0].name))
        };
        let mut domains = Vec::new();
        for (&id, graph) in group.iter().zip(graphs) {
            let from_start =
                self.relation(&Linear::from(ARGUMENT).plus(-self.first_argument(id)?), Sign::NotNegative)?;
            let domain = self.domain(graph)?.filter(|domain| *domain == from_start);
            domains.push(domain.ok_or_else(|| wrong(self, id, "does not give one value at each argument"))?);
        }
        let mut waiting = Vec::new();
        for ((&id, graph), domain) in group.iter().zip(graphs).zip(&domains) {
            let assumed = group.iter().copied().zip(graphs.iter().cloned()).collect();
            self.induction = Some(Induction { assumed, at_same_argument: BTreeSet::new() });
            let obeys = self.under(domain, |this| {
                let argument = Symbol::from(Linear::from(ARGUMENT));
                let value = match this.inline(id, vec![argument.clone()])? {
                    Symbol::Truth(truth) => this.zero_or_one(&truth)?,
                    number => number,
                };
                let is_on_graph = this.is_member(graph, &[argument, value])?;
                this.always(&is_on_graph)
            });
            waiting.extend(self.induction.take().map(|induction| (id, induction.at_same_argument)));
            obeys?.then_some(()).ok_or_else(|| wrong(self, id, "does not obey its definition"))?;
        }
        // A topological sort, which fails if the calls at the same argument form a cycle.
        while let Some(&(first, _)) = waiting.first() {
            let is_ready = |needs: &BTreeSet<DefId>| waiting.iter().all(|other| !needs.contains(&other.0));
            let ready = waiting.iter().position(|(_, needs)| is_ready(needs));
            waiting.remove(ready.ok_or_else(|| wrong(self, first, "would have a value depend on itself"))?);
        }
        Ok(())
    }
}
