//! Checks the automata for the graphs of recurrences in one integer.
//!
//! A candidate must give exactly one value at each argument from the first on, and must obey the definition when the
//! recursive calls are read from the candidates. Each call must be at an earlier argument, or at the same one provided
//! that such calls form no cycle. By induction the candidate is then the graph of the recurrence.

use std::collections::BTreeSet;

use upto_lang::reference::{Fault, Reference};
use upto_lang::{Callee, DefId, Relation, Type};
use upto_limits::Halt;
use upto_number::Function;
use upto_solver::automata::{Automaton, Sign, Track};

use super::arithmetic::integer;
use super::cases::Case;
use super::establish::Subject;
use super::linear::Linear;
use super::survey::has_graph;
use super::translate::{Symbol, Translator};
use super::{Failure, Step};

/// A recurrence must have its first term at an argument below this.
pub const LATEST_START: i64 = 16;
pub const STEPS_FOR_A_FIRST_TERM: u64 = 20_000;
/// A graph holds signs if one of so many first terms is negative.
const TERMS_FOR_SIGNS: i64 = 64;
const ARGUMENT: Track = Track(0);
const VALUE: Track = Track(1);

/// The check of one definition at the argument on the track `ARGUMENT`.
pub struct Induction {
    /// The definitions that call each other, with the graphs that are assumed at earlier arguments.
    assumed: Vec<(DefId, Automaton)>,
    /// The definitions that it may call at its own argument. Such calls must form no cycle.
    at_same_argument: BTreeSet<DefId>,
}

/// How a graph with signs holds a value: 0, -1, 1, -2, ... are 0, 1, 2, 3, ...
pub fn signed_code(value: i64) -> u64 {
    2 * value.unsigned_abs().min(u64::MAX / 2) - u64::from(value < 0)
}

impl Translator<'_> {
    pub fn is_signed(&mut self, id: DefId) -> Step<bool> {
        if !self.signed.contains_key(&id) {
            let meter = self.meter.with_steps(TERMS_FOR_SIGNS as u64 * STEPS_FOR_A_FIRST_TERM);
            let mut reference = Reference::exact(self.program, meter.into());
            let mut terms = (self.first_argument(id)?..TERMS_FOR_SIGNS)
                .map_while(|argument| reference.call(Callee::Definition(id), &[argument.into()]).ok());
            let is_signed = terms.any(|term| term.small().is_some_and(|term| term < 0));
            self.meter.spend(0)?;
            self.signed.insert(id, is_signed);
        }
        Ok(self.signed[&id])
    }

    /// The last track of a graph, where the others hold these numbers.
    pub fn read_graph(&mut self, graph: &Automaton, args: &[Symbol]) -> Step<Symbol> {
        let mut cases = Vec::new();
        for (given, mut tracks) in self.on_tracks(args)? {
            let value = self.new_track();
            tracks.push(value);
            cases.push(Case {
                given: given.defining(value, self.logic.renamed(graph, &tracks)?),
                value: Linear::from(value).into(),
            });
        }
        Ok(Symbol::Cases(cases))
    }

    /// As `signed_code`.
    fn encoded(&mut self, value: &Symbol) -> Step<Symbol> {
        let value = self.whole(value)?;
        let twice = self.apply(Function::Add, &[value.clone(), value])?;
        let opposite = self.apply(Function::Subtract, &[integer(-1), twice.clone()])?;
        self.apply(Function::Max, &[twice, opposite])
    }

    fn decoded(&mut self, code: &Symbol) -> Step<Symbol> {
        let mut cases = Vec::new();
        for (Case { given, value }, parity) in
            self.cases(code)?.into_iter().flat_map(|case| [(case.clone(), 0), (case, 1)])
        {
            let half = self.new_track();
            let is_half =
                self.relation(&value.whole.plus(-parity).plus_times(&(-2).into(), &half.into()), Sign::Zero)?;
            let value = if parity == 0 { half.into() } else { Linear::from(half).complement() };
            cases.push(Case { given: given.defining(half, is_half), value: value.into() });
        }
        Ok(Symbol::Cases(cases))
    }

    /// The least natural number at which a short evaluation of the definition gives a value.
    pub fn first_argument(&self, id: DefId) -> Step<i64> {
        for argument in 0..LATEST_START {
            let meter = self.meter.with_steps(STEPS_FOR_A_FIRST_TERM);
            match Reference::exact(self.program, meter.into()).call(Callee::Definition(id), &[argument.into()]) {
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
            return self.call_plain(id, args);
        }
        self.note_lookup(&args[0])?;
        let assumed = self.induction.iter().flat_map(|induction| &induction.assumed).find(|pair| pair.0 == id);
        let graph = match assumed.map(|pair| pair.1.clone()) {
            Some(graph) => self.note_descent(id, &args[0]).map(|()| graph)?,
            None => self.graph_of(id)?,
        };
        let is_defined = self.is_member(&self.logic.exists(VALUE, &graph)?, &args)?;
        self.require(&is_defined)?;
        let value = self.read_graph(&graph, &args)?;
        match program.definitions[id.0].result {
            Type::Truth => self.compare(Relation::Equal, &value, &integer(1)).map(Symbol::Truth),
            _ if self.is_signed(id)? => self.decoded(&value),
            _ => Ok(value),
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

    /// The arguments from the first on, once each of those and no other is shown to have one value.
    fn domain(&mut self, id: DefId, graph: &Automaton) -> Step<Automaton> {
        let (other, name) = (self.new_track(), &self.program.definitions[id.0].name);
        let domain = self.relation(&Linear::from(ARGUMENT).plus(-self.first_argument(id)?), Sign::NotNegative)?;
        let misplaced = self.logic.not(&self.logic.iff(&domain, &self.logic.exists(VALUE, graph)?)?)?;
        self.demand_empty(&misplaced, || format!("the automaton for `{name}` gives a value at each argument"))?;
        let is_greater = self.relation(&(&Linear::from(other) - &VALUE.into()).plus(-1), Sign::NotNegative)?;
        let twice = self.all(vec![graph.clone(), self.logic.renamed(graph, &[ARGUMENT, other])?, is_greater])?;
        self.demand_empty(&twice, || format!("the automaton for `{name}` gives no two values")).map(|()| domain)
    }

    /// Checks the candidate graphs of definitions that call each other.
    fn check_group(&mut self, group: &[DefId], graphs: &[Automaton]) -> Step<()> {
        let program = self.program;
        let name = |id: DefId| &program.definitions[id.0].name;
        let domains = group.iter().zip(graphs).map(|(&id, graph)| self.domain(id, graph)).collect::<Step<Vec<_>>>()?;
        let mut waiting = Vec::new();
        for ((&id, graph), domain) in group.iter().zip(graphs).zip(&domains) {
            let assumed = group.iter().copied().zip(graphs.iter().cloned()).collect();
            self.induction = Some(Induction { assumed, at_same_argument: BTreeSet::new() });
            let obeys = self.under(domain, |this| {
                let argument = Symbol::from(Linear::from(ARGUMENT));
                let value = match this.inline(id, vec![argument.clone()])? {
                    Symbol::Truth(truth) => this.zero_or_one(&truth)?,
                    number if this.is_signed(id)? => this.encoded(&number)?,
                    number => number,
                };
                let is_on_graph = this.is_member(graph, &[argument, value])?;
                let breaches = this.reaching(this.logic.not(&is_on_graph)?)?;
                this.demand_empty(&breaches, || format!("the automaton for `{}` obeys its definition", name(id)))
            });
            waiting.extend(self.induction.take().map(|induction| (id, induction.at_same_argument)));
            obeys?;
        }
        // A topological sort, which fails if the calls at the same argument form a cycle.
        while let Some(&(first, _)) = waiting.first() {
            let is_ready = |needs: &BTreeSet<DefId>| waiting.iter().all(|other| !needs.contains(&other.0));
            let ready = waiting.iter().position(|(_, needs)| is_ready(needs));
            let circle = || format!("the automaton for `{}` would have a value depend on itself", name(first));
            waiting.remove(ready.ok_or_else(|| Failure::Unshown(circle()))?);
        }
        Ok(())
    }
}
