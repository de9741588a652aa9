//! The sets that need a guessed automaton, and how a candidate is *established*: only by passing its check.

use upto_lang::{Ask, Callee, DefId, GameId, GameQuery, Play, Program};

use upto_solver::automata::Automaton;

use super::certificate::{Certificate, NamedAutomaton};
use super::translate::Translator;
use super::{Failure, Step};

/// Where automata come from. Only the implementation for [`Certificate`] is trusted: what a search finds is written
/// as a certificate, and the whole proof is then checked again from that.
pub trait Candidates {
    /// Automata for the subjects, one each, that have passed `check`.
    fn checked<'a>(
        &self,
        translator: &mut Translator<'a>,
        subjects: &[Subject],
        check: Check<'_, 'a>,
    ) -> Step<Vec<Automaton>>;
}

impl Candidates for Certificate {
    fn checked<'a>(
        &self,
        translator: &mut Translator<'a>,
        subjects: &[Subject],
        check: Check<'_, 'a>,
    ) -> Step<Vec<Automaton>> {
        translator.take_from(self, subjects, check)
    }
}

/// A game with those of its parameters fixed that are constants. Each other parameter or coordinate is read as a
/// string of digits, its *track*.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub game: GameId,
    pub play: Play,
    /// For each argument, its constant value, or `None` if it has a track.
    pub fixed: Vec<Option<i64>>,
}

impl Board {
    pub fn tracks(&self) -> usize {
        self.fixed.iter().filter(|arg| arg.is_none()).count()
    }
}

/// A set of tuples of natural numbers whose automaton must be guessed and then checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The positions with this Grundy value.
    Positions(Board, u32),
    /// The pairs of an argument and its value, from the start that `first_argument` finds.
    /// Truth counts as 0 or 1, and a signed value is given by `signed_code`.
    Graph(DefId),
    /// Each position, followed by its Grundy value.
    GrundyValues(Board),
}

impl Subject {
    pub fn name(&self, program: &Program) -> String {
        let call = |Board { game, play, fixed }: &Board| {
            let function = program.name_of(Callee::Game(GameQuery { game: *game, play: *play, ask: Ask::Grundy }));
            let args: Vec<_> = fixed.iter().map(|arg| arg.map_or("_".into(), |arg| arg.to_string())).collect();
            format!("{function}({})", args.join(", "))
        };
        match self {
            Self::Positions(board, value) => format!("{} == {value}", call(board)),
            Self::GrundyValues(board) => format!("{} == _", call(board)),
            Self::Graph(id) => format!("{}(_) == _", program.definitions[id.0].name),
        }
    }

    pub fn arity(&self) -> usize {
        match self {
            Self::Positions(board, _) => board.tracks(),
            Self::GrundyValues(board) => board.tracks() + 1,
            Self::Graph(_) => 2,
        }
    }
}

/// The induction that shows candidate automata to be right.
pub type Check<'c, 'a> = &'c dyn Fn(&mut Translator<'a>, &[Automaton]) -> Step<()>;

impl<'a> Translator<'a> {
    pub fn known(&self, subject: &Subject) -> Option<Automaton> {
        self.established.iter().find(|known| known.0 == *subject).map(|known| known.1.clone())
    }

    /// Runs `work` with no conditions and no induction hypothesis in force, so that what it shows holds everywhere.
    /// Refuses subjects that are already being checked, since the argument would be circular.
    pub fn afresh<T>(&mut self, subjects: &[Subject], work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if subjects.iter().any(|subject| self.under_way.contains(subject)) {
            return self.outside("is defined in terms of itself through a game");
        }
        let (path, induction, open) = (std::mem::take(&mut self.path), self.induction.take(), self.under_way.len());
        let scope = std::mem::take(&mut self.scope);
        self.under_way.extend_from_slice(subjects);
        let result = work(self);
        self.under_way.truncate(open);
        (self.path, self.induction, self.scope) = (path, induction, scope);
        result
    }

    /// Obtains automata for the subjects that pass `check`, and records them for later use.
    pub fn establish(&mut self, subjects: &[Subject], check: Check<'_, 'a>) -> Step<()> {
        let automata = self.afresh(subjects, |this| this.candidates.checked(this, subjects, check))?;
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
        // The subjects may have been renamed since the certificate was made. Their automata are still adjacent in the
        // list, so each run of the right length is tried.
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

    /// `None` if a table is malformed.
    fn read(&self, subjects: &[Subject], written: &[&NamedAutomaton]) -> Step<Option<Vec<Automaton>>> {
        let read = |(subject, written): (&Subject, &&NamedAutomaton)| match written.table() {
            Some(table) if self.logic.is_recording() => {
                let automaton = self.logic.reading(subject.arity(), &table)?;
                Ok(automaton.map(|automaton| self.logic.named(automaton, || subject.name(self.program))))
            }
            Some(table) => Ok(self.logic.from_table(subject.arity(), &table)?),
            None => Ok(None),
        };
        subjects.iter().zip(written).map(read).collect()
    }
}
