//! Automata that are given by what they do at each digit.

use std::hash::Hash;

use upto_limits::Halt;

use super::dfa::Dfa;
use super::{Automaton, Logic, Sign, Track};

impl Logic<'_> {
    /// The valid words on tracks `0..arity` that take `step` from `start` to a state that `accepts`. A step gives `None` to
    /// reject. `set` says in words what is recognised.
    ///
    /// # Panics
    /// If leading zeros make a difference.
    #[doc(hidden)]
    pub fn machine<State: Copy + Eq + Hash>(
        &self,
        set: impl FnOnce() -> String,
        (arity, start): (usize, State),
        step: impl Fn(State, &[u32]) -> Option<State>,
        accepts: impl Fn(State) -> bool,
    ) -> Result<Automaton, Halt> {
        let alphabet = self.alphabet(arity)?;
        let digits: Vec<_> = (0..arity).map(|place| alphabet.selection(&[place])).collect();
        let columns: Vec<Vec<u32>> =
            (0..alphabet.letters as usize).map(|letter| digits.iter().map(|digits| digits[letter]).collect()).collect();
        let dfa = Dfa::explore(start, self.meter, |state, successors| {
            successors.extend((0..).zip(&columns).filter_map(|(letter, column)| Some((letter, step(state, column)?))));
            Ok(accepts(state))
        })?;
        let automaton = self.valid_part(arity, dfa)?;
        assert!(automaton.is_empty() || automaton.dfa.step(0, 0) == 0, "leading zeros must make no difference");
        Ok(self.named(automaton, set))
    }

    /// The pairs in which `to` has the digits of `from` followed by a 0.
    pub fn shifted(&self, from: Track, to: Track) -> Result<Automaton, Halt> {
        if from == to {
            return self.linear(&[(from, 1)], &0.into(), Sign::Zero);
        }
        // The state is the last digit of `to`, which `from` must show next.
        let set = || "the second number has the digits of the first, and then a 0".into();
        let pairs =
            self.machine(set, (2, 0), |owed, digits| (digits[0] == owed).then_some(digits[1]), |owed| owed == 0)?;
        self.renamed(&pairs, &[from, to])
    }

    /// The numbers written as a 1 followed by zeros: the powers of a base, or the positive Fibonacci numbers in
    /// Zeckendorf's numeration.
    pub fn is_weight(&self, track: Track) -> Result<Automaton, Halt> {
        let step = |ones: u32, digits: &[u32]| Some(ones + digits[0]).filter(|&ones| ones <= 1);
        self.renamed(&self.machine(|| "a 1 and then zeros".into(), (1, 0), step, |ones| ones == 1)?, &[track])
    }
}
