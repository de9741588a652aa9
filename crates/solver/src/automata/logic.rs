//! `Logic`, through which all automata are built, and its simplest constructions.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use upto_limits::{Halt, Meter};

use super::alphabet::Alphabet;
use super::automaton::first_tracks;
use super::dfa::Dfa;
use super::linear::Relation;
use super::{Automaton, Numeration, Sign, Table, Track};

/// Builds and combines the automata of one numeration. Those of another must not be passed to it.
///
/// Operations are charged to the meter, in steps and memory. One that needs an alphabet of more than 2^20 letters fails
/// with [`Halt::OutOfSteps`].
#[derive(Debug)]
pub struct Logic<'m> {
    pub(super) numeration: Numeration,
    pub(super) meter: &'m Meter,
    pub(super) relations: RefCell<FxHashMap<Relation, Automaton>>,
}

impl<'m> Logic<'m> {
    /// A logic whose work is charged to `meter`.
    pub fn new(numeration: Numeration, meter: &'m Meter) -> Self {
        Self { numeration, meter, relations: RefCell::default() }
    }

    /// How its automata write numbers.
    pub fn numeration(&self) -> Numeration {
        self.numeration
    }

    /// True or false, with no tracks.
    pub fn constant(&self, truth: bool) -> Automaton {
        Automaton { tracks: Arc::new([]), letters: 1, dfa: Arc::new(Dfa::constant(truth, self.meter)) }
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
        if places.is_sorted() {
            return Ok(Automaton { tracks: sorted, ..a.clone() });
        }
        let letters = self.alphabet(tracks.len())?.selection(&places);
        let dfa = Dfa::explore(0, self.meter, |state, successors| {
            successors.extend(a.dfa.row(state).iter().map(|edge| (letters[edge.letter as usize], edge.to)));
            Ok(a.dfa.accepts(state))
        })?;
        Ok(Automaton { tracks: sorted, letters: a.letters, dfa: Arc::new(dfa) })
    }

    /// The pairs in which `to` has the digits of `from` followed by a 0.
    pub fn shifted(&self, from: Track, to: Track) -> Result<Automaton, Halt> {
        if from == to {
            return self.linear(&[(from, 1)], &0.into(), Sign::Zero);
        }
        let radix = self.numeration.radix();
        // The state is the last digit of `to`, which `from` must show next.
        let dfa = Dfa::explore(0, self.meter, |owed, successors| {
            let digits = if self.numeration.forces_zero(owed) { 0..1 } else { 0..radix };
            successors.extend(digits.map(|digit| (owed * radix + digit, digit)));
            Ok(owed == 0)
        })?;
        self.renamed(&self.finish(first_tracks(2), dfa)?, &[from, to])
    }

    /// The numbers written as a 1 followed by zeros: the powers of a base, or the positive Fibonacci numbers in
    /// Zeckendorf's numeration.
    pub fn is_weight(&self, track: Track) -> Result<Automaton, Halt> {
        let dfa = Dfa::explore(false, self.meter, |begun, successors| {
            successors.push((0, begun));
            successors.extend((!begun).then_some((1, true)));
            Ok(begun)
        })?;
        self.finish(vec![track], dfa)
    }

    /// The automaton on tracks `0..arity` whose canonical table this is, or `None` if there is none. The table is not
    /// trusted, and may be malformed.
    pub fn from_table(&self, arity: usize, table: &Table) -> Result<Option<Automaton>, Halt> {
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
        let automaton = self.valid_part(arity, dfa)?;
        let _lease = self.meter.memory().lease(next.len() as u64 * (25 + 4 * u64::from(letters)))?;
        Ok((automaton.table_rows() == next.len() && automaton.table() == *table).then_some(automaton))
    }

    /// The valid words of a `dfa` whose start loops on zeros, on tracks `0..arity`.
    pub(super) fn valid_part(&self, arity: usize, dfa: Dfa) -> Result<Automaton, Halt> {
        let alphabet = self.alphabet(arity)?;
        let dfa = dfa.minimised(self.meter)?;
        let valid = Dfa::explore((0, 0), self.meter, |(state, blocked), successors| {
            for edge in dfa.row(state) {
                successors.extend(alphabet.after(blocked, edge.letter).map(|after| (edge.letter, (edge.to, after))));
            }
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
        Ok(Automaton { tracks: tracks.into(), letters, dfa: Arc::new(dfa.minimised(self.meter)?) })
    }
}
