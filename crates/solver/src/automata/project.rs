//! The existential quantifier, by Rabin and Scott's subset construction.
//!
//! Erasing a track leaves a nondeterministic automaton that guesses its digits. The sets of states that this can be in
//! are the states of a deterministic one.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use upto_limits::Halt;

use super::dfa::{Dfa, Edge};
use super::formula::Form;
use super::interner::Interner;
use super::{Automaton, Logic, Track};

/// A projection that took fewer steps than this for each byte that it would keep is not kept.
const STEPS_PER_BYTE_KEPT: u64 = 4;
const MOST_BYTES_KEPT: u64 = 64 << 20;

/// The costly projections so far, by their source, its width and the place dropped. A definition is often called again, and a
/// proof is checked again after the search.
#[derive(Debug, Default)]
pub(super) struct Projections {
    results: FxHashMap<(Arc<Dfa>, usize, usize), Automaton>,
    bytes: u64,
}

impl Logic<'_> {
    /// `a` holds for some value of `track`. A track that it lacks changes nothing.
    pub fn exists(&self, track: Track, a: &Automaton) -> Result<Automaton, Halt> {
        let Some(dropped) = a.place(track) else { return Ok(a.clone()) };
        let places: Vec<usize> = (0..a.tracks.len()).filter(|&place| place != dropped).collect();
        let (tracks, key) =
            (places.iter().map(|&place| a.tracks[place]).collect(), (a.dfa.clone(), a.tracks.len(), dropped));
        let (kept, steps) = (&mut *self.projections.borrow_mut(), self.meter.steps_left());
        let result = match kept.results.get(&key) {
            Some(known) => Automaton { tracks: Vec::into(tracks), ..known.clone() },
            None => {
                let result = self
                    .finish(tracks, self.determinised(&a.dfa, &self.alphabet(a.tracks.len())?.selection(&places))?)?;
                let (bytes, room) =
                    (a.dfa.bytes() + result.dfa.bytes() + 1000, MOST_BYTES_KEPT.min(self.meter.memory().limit() / 16));
                if steps - self.meter.steps_left() > STEPS_PER_BYTE_KEPT * bytes && kept.bytes + bytes <= room {
                    kept.bytes += bytes;
                    kept.results.insert(key, result.clone());
                }
                result
            }
        };
        Ok(self.defined_by(result, || Form::Exists(track, a.formula())))
    }

    /// The automaton of the words of `source` with each letter replaced by its image.
    fn determinised(&self, source: &Dfa, images: &[u32]) -> Result<Dfa, Halt> {
        let mut subsets = Interner::new(self.meter);
        // The erased number may be longer than all the others, so start from every state that its leading digits reach
        // while the other tracks read 0.
        subsets.intern(&source.closure(|letter| images[letter as usize] == 0, self.meter)?)?;
        let _lease = self.meter.memory().lease(source.bytes())?;
        let mut targets = vec![vec![]; images.last().map_or(0, |&last| last as usize + 1)];
        let (mut letters, mut row) = (vec![], vec![]);
        let mut dfa = Dfa::new(self.meter);
        while dfa.len() < subsets.len() {
            let (mut accepts, mut followed) = (false, 0);
            for &state in subsets.get(dfa.len() as u32) {
                accepts |= source.accepts(state);
                followed += 1 + source.row(state).len() as u64;
                for edge in source.row(state) {
                    let letter = images[edge.letter as usize];
                    let list = &mut targets[letter as usize];
                    if list.is_empty() {
                        letters.push(letter);
                    }
                    list.push(edge.to);
                }
            }
            self.meter.spend(10 + 2 * followed + 8 * letters.len() as u64)?;
            letters.sort_unstable();
            row.clear();
            for letter in letters.drain(..) {
                let list = &mut targets[letter as usize];
                list.sort_unstable();
                list.dedup();
                row.push(Edge { letter, to: subsets.intern(list)? });
                list.clear();
            }
            dfa.push(accepts, &row)?;
        }
        Ok(dfa)
    }
}
