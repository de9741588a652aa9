//! `Logic`, through which all automata are built, and its simplest constructions.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use upto_limits::{Halt, Meter};

use super::alphabet::{Alphabet, INVALID};
use super::automaton::first_tracks;
use super::dfa::Dfa;
use super::formula::{Finding, Form, Origin};
use super::linear::Relation;
use super::project::Projections;
use super::{Automaton, Numeration, Table, Track};

/// Builds and combines the automata of one numeration. Those of another must not be passed to it.
///
/// Operations are charged to the meter, in steps and memory. One that needs an alphabet of more than 2^20 letters fails
/// with [`Halt::OutOfSteps`].
#[derive(Debug)]
pub struct Logic<'m> {
    pub(super) numeration: Numeration,
    pub(super) meter: &'m Meter,
    pub(super) relations: RefCell<FxHashMap<Relation, Automaton>>,
    pub(super) projections: RefCell<Projections>,
    pub(super) findings: Option<RefCell<Vec<Finding>>>,
}

impl<'m> Logic<'m> {
    /// A logic whose work is charged to `meter`.
    pub fn new(numeration: Numeration, meter: &'m Meter) -> Self {
        Self { numeration, meter, relations: RefCell::default(), projections: RefCell::default(), findings: None }
    }

    /// How its automata write numbers.
    pub fn numeration(&self) -> Numeration {
        self.numeration
    }

    /// True or false, with no tracks.
    pub fn constant(&self, truth: bool) -> Automaton {
        let dfa = Arc::new(Dfa::constant(truth, self.meter));
        self.defined_by(Automaton { tracks: Arc::new([]), letters: 1, dfa, origin: Origin::default() }, || {
            Form::Constant(truth)
        })
    }

    /// The same set, with `tracks[i]` for `a.tracks()[i]`.
    ///
    /// # Panics
    /// Unless `tracks` are distinct, and as many as those of `a`.
    pub fn renamed(&self, a: &Automaton, tracks: &[Track]) -> Result<Automaton, Halt> {
        let mut places: Vec<usize> = (0..tracks.len()).collect();
        places.sort_by_key(|&place| tracks[place]);
        let sorted: Arc<[Track]> = places.iter().map(|&place| tracks[place]).collect();
        assert!(sorted.len() == a.tracks.len() && sorted.is_sorted_by(|x, y| x < y), "each track needs its own name");
        let form = || Form::Renamed(a.formula(), a.tracks.iter().copied().zip(tracks.iter().copied()).collect());
        if places.is_sorted() {
            return Ok(self.defined_by(Automaton { tracks: sorted, ..a.clone() }, form));
        }
        let letters = self.alphabet(tracks.len())?.selection(&places);
        let dfa = Dfa::explore(0, self.meter, |state, successors| {
            successors.extend(a.dfa.row(state).iter().map(|edge| (letters[edge.letter as usize], edge.to)));
            Ok(a.dfa.accepts(state))
        })?;
        Ok(self.defined_by(Automaton { tracks: sorted, dfa: Arc::new(dfa), ..a.clone() }, form))
    }

    /// The automaton on tracks `0..arity` whose canonical table this is, or `None` if there is none. The table is not
    /// trusted, and may be malformed.
    pub fn from_table(&self, arity: usize, table: &Table) -> Result<Option<Automaton>, Halt> {
        let Some(automaton) = self.reading(arity, table)? else { return Ok(None) };
        let _lease = self.meter.memory().lease(table.next.len() as u64 * (25 + 4 * u64::from(automaton.letters)))?;
        Ok((automaton.table_rows() == table.next.len() && automaton.table() == *table).then_some(automaton))
    }

    /// The valid words that a table accepts, whether or not it is canonical.
    #[doc(hidden)]
    pub fn reading(&self, arity: usize, table: &Table) -> Result<Option<Automaton>, Halt> {
        let Some(letters) = Alphabet::size(self.numeration, arity) else { return Ok(None) };
        let Table { accepting, next } = table;
        let is_row = |row: &Vec<u32>| row.len() == letters as usize && row.iter().all(|&to| (to as usize) < next.len());
        if next.is_empty() || accepting.len() != next.len() || !next.iter().all(is_row) || next[0][0] != 0 {
            return Ok(None);
        }
        let dfa = Dfa::explore(0, self.meter, |state: u32, successors| {
            successors.extend((0..).zip(next[state as usize].iter().copied()));
            Ok(accepting[state as usize])
        })?;
        self.valid_part(arity, dfa).map(Some)
    }

    /// The valid words of a `dfa` whose start loops on zeros, on tracks `0..arity`.
    pub(super) fn valid_part(&self, arity: usize, dfa: Dfa) -> Result<Automaton, Halt> {
        let alphabet = self.alphabet(arity)?;
        let dfa = dfa.minimised(self.meter)?;
        let valid = Dfa::explore((0, 0), self.meter, |(state, states), successors| {
            let after = alphabet.after(states);
            let edges = dfa.row(state).iter().map(|edge| (edge.letter, (edge.to, after[edge.letter as usize])));
            successors.extend(edges.filter(|&(_, (_, after))| after != INVALID));
            Ok(dfa.accepts(state))
        })?;
        self.finish(first_tracks(arity), valid)
    }

    pub(super) fn alphabet(&self, width: usize) -> Result<Alphabet, Halt> {
        Alphabet::new(self.numeration, width, self.meter)
    }

    /// Wraps a `dfa` that accepts only valid words, with any number of leading zeros.
    pub(super) fn finish(&self, tracks: Vec<Track>, dfa: Dfa) -> Result<Automaton, Halt> {
        let letters = Alphabet::size(self.numeration, tracks.len()).ok_or(Halt::OutOfSteps)?;
        Ok(Automaton {
            tracks: tracks.into(),
            letters,
            dfa: Arc::new(dfa.minimised(self.meter)?),
            origin: Origin::default(),
        })
    }
}
