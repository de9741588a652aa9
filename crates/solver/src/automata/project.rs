//! The existential quantifier, by Rabin and Scott's subset construction.
//!
//! Erasing a track leaves a nondeterministic automaton that guesses its digits. The sets of states that this can be in
//! are the states of a deterministic one.

use upto_limits::Halt;

use super::dfa::{Dfa, Edge};
use super::interner::Interner;
use super::{Automaton, Logic, Track};

impl Logic<'_> {
    /// `a` holds for some value of `track`. A track that it lacks changes nothing.
    pub fn exists(&self, track: Track, a: &Automaton) -> Result<Automaton, Halt> {
        let Some(dropped) = a.place(track) else { return Ok(a.clone()) };
        let places: Vec<usize> = (0..a.tracks.len()).filter(|&place| place != dropped).collect();
        let alphabet = self.alphabet(a.tracks.len())?;
        let dfa = self.determinised(&a.dfa, &alphabet.selection(&places))?;
        self.finish(places.iter().map(|&place| a.tracks[place]).collect(), dfa)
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
