//! The connectives, by the product construction: both operands read the word side by side.
//!
//! Only the pairs of states that can be reached are built. An operand rejects invalid words as well as non-members, so
//! a state of the product also records the numeration's states, lest a negation accept an invalid word.

use upto_limits::Halt;

use super::alphabet::{INVALID, States};
use super::dfa::{DEAD, Dfa};
use super::formula::Form;
use super::{Automaton, Logic, Track};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Connective {
    And,
    AndNot,
    Or,
    Iff,
}

impl Connective {
    fn holds(self, a: bool, b: bool) -> bool {
        match self {
            Self::And => a && b,
            Self::AndNot => a && !b,
            Self::Or => a || b,
            Self::Iff => a == b,
        }
    }

    /// The places whose validity the product need not track itself, given which operands are not yet dead and which places
    /// they have. An operand that accepts has checked its own places. `None` if the product can no longer accept.
    #[inline]
    fn unwatched(self, alive: (bool, bool), having: (States, States)) -> Option<States> {
        match (self, alive) {
            (Self::Iff, _) => Some(0),
            (Self::And, (true, true)) => Some(having.0 | having.1),
            (Self::Or, (true, true)) => Some(having.0 & having.1),
            (Self::Or | Self::AndNot, (true, _)) => Some(having.0),
            (Self::Or, (_, true)) => Some(having.1),
            _ => None,
        }
    }
}

/// One state's successors, in an array indexed by letter.
struct Spread<'a> {
    dfa: &'a Dfa,
    state: u32,
    next: Vec<u32>,
}

impl<'a> Spread<'a> {
    fn new(automaton: &'a Automaton) -> Self {
        Self { dfa: &automaton.dfa, state: DEAD, next: vec![DEAD; automaton.letters as usize] }
    }

    fn load(&mut self, state: u32) {
        if state != self.state {
            self.dfa.row(self.state).iter().for_each(|edge| self.next[edge.letter as usize] = DEAD);
            self.dfa.row(state).iter().for_each(|edge| self.next[edge.letter as usize] = edge.to);
            self.state = state;
        }
    }
}

impl Logic<'_> {
    /// Both hold. Like every connective, it has the tracks of both operands.
    pub fn and(&self, a: &Automaton, b: &Automaton) -> Result<Automaton, Halt> {
        // The product follows the first operand's edges, extending each by every choice of the digits that it lacks. So
        // the operand with more tracks goes first.
        let (a, b) = if a.tracks.len() < b.tracks.len() { (b, a) } else { (a, b) };
        self.product(Connective::And, a, b)
    }

    /// At least one holds.
    pub fn or(&self, a: &Automaton, b: &Automaton) -> Result<Automaton, Halt> {
        self.product(Connective::Or, a, b)
    }

    /// Both hold or neither does.
    pub fn iff(&self, a: &Automaton, b: &Automaton) -> Result<Automaton, Halt> {
        self.product(Connective::Iff, a, b)
    }

    /// `a` holds and `b` does not.
    pub fn and_not(&self, a: &Automaton, b: &Automaton) -> Result<Automaton, Halt> {
        self.product(Connective::AndNot, a, b)
    }

    /// `a` does not hold.
    pub fn not(&self, a: &Automaton) -> Result<Automaton, Halt> {
        self.iff(a, &self.constant(false))
    }

    fn product(&self, connective: Connective, a: &Automaton, b: &Automaton) -> Result<Automaton, Halt> {
        let mut tracks: Vec<Track> = [a.tracks(), b.tracks()].concat();
        tracks.sort();
        tracks.dedup();
        let alphabet = self.alphabet(tracks.len())?;
        let view = |operand: &Automaton| {
            let places: Vec<usize> = (0..tracks.len()).filter(|&at| operand.place(tracks[at]).is_some()).collect();
            (alphabet.selection(&places), alphabet.unwatched(places))
        };
        let ((in_a, a_has), (in_b, b_has)) = (view(a), view(b));
        // The letters, sorted by their digits on the tracks of `a`. Each letter of `a` then has a run of equal length.
        let mut by_a: Vec<u32> = (0..alphabet.letters).collect();
        by_a.sort_by_key(|&letter| in_a[letter as usize]);
        let run = (alphabet.letters / a.letters) as usize;
        let needs_a = matches!(connective, Connective::And | Connective::AndNot);
        let (mut from_a, mut from_b) = (Spread::new(a), Spread::new(b));
        let start = (0, 0, connective.unwatched((true, true), (a_has, b_has)).unwrap_or_default());
        let dfa = Dfa::explore(start, self.meter, |(p, q, states), successors| {
            let after = alphabet.after(states);
            let tried = if needs_a { a.dfa.row(p).len() * run } else { by_a.len() };
            self.meter.spend(8 + (tried + b.dfa.row(q).len()) as u64 / 2)?;
            from_b.load(q);
            let mut follow = |letter: u32, p: u32| {
                let q = from_b.next[in_b[letter as usize] as usize];
                if let Some(unwatched) = connective.unwatched((p != DEAD, q != DEAD), (a_has, b_has))
                    && after[letter as usize] != INVALID
                {
                    successors.push((letter, (p, q, after[letter as usize] | unwatched)));
                }
            };
            if needs_a {
                for edge in a.dfa.row(p) {
                    by_a[edge.letter as usize * run..][..run].iter().for_each(|&letter| follow(letter, edge.to));
                }
            } else {
                from_a.load(p);
                (0..).zip(&in_a).for_each(|(letter, &seen)| follow(letter, from_a.next[seen as usize]));
            }
            Ok(connective.holds(a.dfa.accepts(p), b.dfa.accepts(q)))
        })?;
        let form = || {
            let [a, b] = [a, b].map(Automaton::formula);
            match connective {
                Connective::And => Form::And(a, b),
                Connective::AndNot => Form::And(a, Form::Not(b).simplified()),
                Connective::Or => Form::Or(a, b),
                Connective::Iff => Form::Iff(a, b),
            }
        };
        Ok(self.defined_by(self.finish(tracks, dfa)?, form))
    }
}
