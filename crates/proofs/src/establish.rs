//! Gets candidate automata, from a certificate or by guessing from computed values, until some pass their check.

use upto_lang::reference::Fault;
use upto_lang::{Ask, Callee, DefId, GameId, GameQuery, Play, Program, Value};
use upto_limits::Halt;
use upto_solver::automata::Automaton;

use crate::certificate::{Certificate, NamedAutomaton};
use crate::translate::Translator;
use crate::{Failure, Step};

const STEPS_PER_VALUE: u64 = 60;
const BYTES_PER_MEMBER: u64 = 64;

/// Computed values to guess from. Nothing rests on their being right.
pub trait Oracle {
    fn value(&mut self, callee: Callee, args: &[Value]) -> Result<Value, Fault>;
}

pub enum Source<'a> {
    Guesses(&'a mut dyn Oracle),
    Certificate(&'a Certificate),
}

/// A game with those of its parameters fixed that are constants. The others, and the coordinates, have tracks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub game: GameId,
    pub play: Play,
    pub fixed: Vec<Option<i64>>,
}

/// A set of tuples of natural numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The positions with this Grundy value.
    Positions(Board, u32),
    /// The pairs of an argument, from some start on, and its value. Truth counts as 0 or 1.
    Graph(DefId),
}

impl Subject {
    pub fn name(&self, program: &Program) -> String {
        match self {
            Self::Positions(Board { game, play, fixed }, value) => {
                let function = program.name_of(Callee::Game(GameQuery { game: *game, play: *play, ask: Ask::Grundy }));
                let args: Vec<_> = fixed.iter().map(|arg| arg.map_or("_".into(), |arg| arg.to_string())).collect();
                format!("{function}({}) == {value}", args.join(", "))
            }
            Self::Graph(id) => format!("{}(_) == _", program.definitions[id.0].name),
        }
    }

    fn arity(&self) -> usize {
        match self {
            Self::Positions(board, _) => board.fixed.iter().filter(|arg| arg.is_none()).count(),
            Self::Graph(_) => 2,
        }
    }
}

type Check<'c, 'a> = &'c dyn Fn(&mut Translator<'a>, &[Automaton]) -> Step<()>;

impl<'a> Translator<'a> {
    pub fn known(&self, subject: &Subject) -> Option<Automaton> {
        self.established.iter().find(|known| known.0 == *subject).map(|known| known.1.clone())
    }

    /// Runs `work` with no conditions and no induction in force.
    pub fn afresh<T>(&mut self, subjects: &[Subject], work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if subjects.iter().any(|subject| self.under_way.contains(subject)) {
            return self.outside("is defined in terms of itself through a game");
        }
        let (path, induction, open) = (std::mem::take(&mut self.path), self.induction.take(), self.under_way.len());
        self.under_way.extend_from_slice(subjects);
        let result = work(self);
        self.under_way.truncate(open);
        (self.path, self.induction) = (path, induction);
        result
    }

    pub fn establish(&mut self, subjects: &[Subject], check: Check<'_, 'a>) -> Step<()> {
        let automata = self.afresh(subjects, |this| match this.source {
            Source::Guesses(_) => this.guess(subjects, check),
            Source::Certificate(certificate) => this.take_from(certificate, subjects, check),
        })?;
        self.established.extend(subjects.iter().cloned().zip(automata));
        Ok(())
    }

    /// The certificate's automata for these subjects, once they have passed the check.
    fn take_from(
        &mut self,
        certificate: &Certificate,
        subjects: &[Subject],
        check: Check<'_, 'a>,
    ) -> Step<Vec<Automaton>> {
        let names: Vec<_> = subjects.iter().map(|subject| subject.name(self.program)).collect();
        let named = |name: &String| certificate.automata.iter().find(|named| named.set == *name);
        // The spec may have renamed the subjects since. Their automata still stand side by side in the list.
        let candidates: Vec<Vec<_>> = match names.iter().map(named).collect() {
            Some(all) => vec![all],
            None => certificate.automata.windows(subjects.len()).map(|run| run.iter().collect()).collect(),
        };
        let mut failure = Failure::Unshown(format!("the certificate has no proper automaton for `{}`", names[0]));
        for candidate in candidates {
            let Some(automata) = self.read(subjects, &candidate)? else { continue };
            match check(self, &automata) {
                Ok(()) => return Ok(automata),
                Err(unshown @ Failure::Unshown(_)) => failure = unshown,
                Err(other) => return Err(other),
            }
        }
        Err(failure)
    }

    fn read(&self, subjects: &[Subject], written: &[&NamedAutomaton]) -> Step<Option<Vec<Automaton>>> {
        let read = |(subject, written): (&Subject, &&NamedAutomaton)| match written.table() {
            Some(table) => Ok(self.logic.from_table(subject.arity(), &table)?),
            None => Ok(None),
        };
        subjects.iter().zip(written).map(read).collect()
    }

    /// Wrong guesses are costly to check, so one is checked only when more data has left it unchanged.
    fn guess(&mut self, subjects: &[Subject], check: Check<'_, 'a>) -> Step<Vec<Automaton>> {
        let (mut previous, mut rejected) = (Vec::new(), Vec::new());
        for length in 2.. {
            let limit = self.logic.numeration().weight(length).ok_or(Halt::OutOfSteps)?;
            let mut guesses = Vec::new();
            for subject in subjects {
                let members = self.members(subject, limit)?;
                guesses.push(self.logic.guess(subject.arity(), &members, length)?);
            }
            if guesses == previous && guesses != rejected {
                let kept_back = self.meter.steps_left() / 4;
                self.meter.set_steps(3 * kept_back);
                let result = check(self, &guesses);
                self.meter.set_steps(self.meter.steps_left() + kept_back);
                match result {
                    Ok(()) => return Ok(guesses),
                    Err(Failure::Unshown(_) | Failure::Halted(Halt::OutOfSteps)) => rejected = guesses.clone(),
                    Err(failure) => return Err(failure),
                }
            }
            previous = guesses;
        }
        unreachable!("the weights overflow first")
    }

    /// All the members with every coordinate below `limit`.
    fn members(&mut self, subject: &Subject, limit: u64) -> Step<Vec<Vec<u64>>> {
        let _lease = self.meter.memory().lease(limit.saturating_mul(2 * BYTES_PER_MEMBER))?;
        let (board, value) = match subject {
            Subject::Graph(id) => return self.graph(*id, limit),
            Subject::Positions(board, value) => (board, *value),
        };
        let query = GameQuery { game: board.game, play: board.play, ask: Ask::Has(value) };
        self.meter.spend(limit.saturating_mul(STEPS_PER_VALUE))?;
        if let Some(cells) = upto_games::cells_of_value(self.program, query, &board.fixed, limit, &self.meter)? {
            return Ok(cells.into_iter().map(Vec::from).collect());
        }
        let count = limit.saturating_pow(subject.arity() as u32);
        self.meter.spend(count.saturating_mul(STEPS_PER_VALUE))?;
        let (mut members, mut lease) = (Vec::new(), self.meter.memory().empty_lease());
        for index in 0..count {
            let point: Vec<u64> =
                (0..subject.arity() as u32).rev().map(|place| index / limit.pow(place) % limit).collect();
            let mut free = point.iter().map(|&coordinate| coordinate as i64);
            let args: Vec<Value> =
                board.fixed.iter().filter_map(|arg| arg.or_else(|| free.next())).map(Value::from).collect();
            if self.ask_oracle(Callee::Game(query), &args)?.is_true() {
                members.push(point);
                lease.cover(members.len() as u64 * BYTES_PER_MEMBER)?;
            }
        }
        Ok(members)
    }

    fn graph(&mut self, id: DefId, limit: u64) -> Step<Vec<Vec<u64>>> {
        self.meter.spend(limit.saturating_mul(STEPS_PER_VALUE))?;
        let mut members = Vec::new();
        for argument in self.first_argument(id)?..limit as i64 {
            let value = match self.ask_oracle(Callee::Definition(id), &[argument.into()])? {
                Value::Truth(truth) => Some(truth.into()),
                value => value.small().and_then(|value| u64::try_from(value).ok()),
            };
            let Some(value) = value else { return self.outside("takes values that are negative, fractions or huge") };
            members.extend((value < limit).then(|| vec![argument as u64, value]));
        }
        Ok(members)
    }

    fn ask_oracle(&mut self, callee: Callee, args: &[Value]) -> Step<Value> {
        let Source::Guesses(oracle) = &mut self.source else { unreachable!("a certificate needs no data") };
        match oracle.value(callee, args) {
            Ok(value) => Ok(value),
            Err(Fault::Halted(halt)) => Err(halt.into()),
            Err(Fault::Undefined { message, .. }) => self.outside(&format!("is not defined everywhere: {message}")),
        }
    }
}
