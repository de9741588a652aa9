//! A set of tuples as a minimal automaton, and that automaton's transition table.

use std::sync::Arc;

use super::dfa::Dfa;
use super::formula::Origin;

/// A variable over the natural numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Track(pub u32);

/// A set of tuples, cheap to clone. It accepts only valid words, with any number of leading zeros.
///
/// It is minimal and canonical, so on equal tracks `==` is equality of sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    pub(super) tracks: Arc<[Track]>,
    pub(super) letters: u32,
    pub(super) dfa: Arc<Dfa>,
    pub(super) origin: Origin,
}

/// The transition table of a complete automaton that starts in state 0. A letter is the tracks' digits read as one
/// number, first track most significant.
///
/// In a canonical table the states are numbered breadth-first, except that a dead state comes last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Whether each state accepts.
    pub accepting: Vec<bool>,
    /// The successor of each state under each letter.
    pub next: Vec<Vec<u32>>,
}

impl Automaton {
    /// Its variables, ascending.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// How many states it has, not counting a dead state other than the start. Its table may have one more row.
    pub fn states(&self) -> usize {
        self.dfa.len()
    }

    pub(super) fn table_rows(&self) -> usize {
        let has_dead_state = self.dfa.edge_count() < self.dfa.len() * self.letters as usize;
        if self.is_empty() { 1 } else { self.dfa.len() + usize::from(has_dead_state) }
    }

    /// Whether it has no member.
    pub fn is_empty(&self) -> bool {
        // Leading zeros give every other automaton a loop.
        self.dfa.edge_count() == 0
    }

    /// Its canonical table.
    pub fn table(&self) -> Table {
        let states = self.table_rows();
        let mut accepting = self.dfa.accepting.clone();
        accepting.resize(states, false);
        let mut next = vec![vec![states as u32 - 1; self.letters as usize]; states];
        for (state, row) in (0..self.dfa.len() as u32).zip(&mut next) {
            for edge in self.dfa.row(state) {
                row[edge.letter as usize] = edge.to;
            }
        }
        Table { accepting, next }
    }

    /// The index of the track within a column, or `None` if the set lacks it.
    pub(super) fn place(&self, track: Track) -> Option<usize> {
        self.tracks.binary_search(&track).ok()
    }
}

pub(super) fn first_tracks(count: usize) -> Vec<Track> {
    (0..count as u32).map(Track).collect()
}
