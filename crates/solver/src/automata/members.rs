//! Questions about the members of a set.

use dashu_int::UBig;
use upto_limits::Halt;

use super::{Automaton, Logic, Track};

impl Logic<'_> {
    /// Whether `values`, one for each track in order, are a member.
    pub fn accepts(&self, a: &Automaton, values: &[UBig]) -> bool {
        if values.len() != a.tracks.len() {
            return false;
        }
        let words: Vec<_> = values.iter().map(|value| self.numeration.digits(value)).collect();
        let letter = |left: usize| {
            let digits = words.iter().map(|word| word.len().checked_sub(left).map_or(0, |at| word[at]));
            digits.fold(0, |letter, digit| letter * self.numeration.radix() + digit)
        };
        let length = words.iter().map(Vec::len).max().unwrap_or(0);
        a.dfa.accepts((1..=length).rev().fold(0, |state, left| a.dfa.step(state, letter(left))))
    }

    /// The least value of `track` in any member, or `None` if the set is empty. A track that the set lacks is
    /// unconstrained, so it can be 0.
    pub fn least(&self, a: &Automaton, track: Track) -> Result<Option<UBig>, Halt> {
        let Some(place) = a.place(track).filter(|_| !a.is_empty()) else {
            return Ok((!a.is_empty()).then_some(UBig::ZERO));
        };
        let _lease = self.meter.memory().lease(2 * a.dfa.bytes())?;
        let digit_of = self.alphabet(a.tracks.len())?.selection(&[place]);
        let distances = a.dfa.distances(self.meter)?;
        // Skip this track's leading zeros, under which the other tracks may have digits. From there the least number is
        // the shortest word, and among those the first in dictionary order.
        let mut states = a.dfa.closure(|letter| digit_of[letter as usize] == 0, self.meter)?;
        let length = states.iter().map(|&state| distances[state as usize]).min().unwrap_or(0);
        let mut digits = vec![];
        for left in (0..length).rev() {
            let edges = states.iter().flat_map(|&state| a.dfa.row(state));
            self.meter.spend(2 * edges.clone().count() as u64 + u64::from(length / 64))?;
            let shortest = edges.filter(|edge| distances[edge.to as usize] == left);
            let digit = shortest.clone().map(|edge| digit_of[edge.letter as usize]).min().expect("a path goes on");
            states = shortest.filter(|edge| digit_of[edge.letter as usize] == digit).map(|edge| edge.to).collect();
            states.sort_unstable();
            states.dedup();
            digits.push(digit);
        }
        Ok(Some(self.numeration.value(&digits)))
    }
}
