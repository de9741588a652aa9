//! The automata of a proof, as a report holds them.

use serde::{Deserialize, Serialize};
use upto_solver::automata::{Automaton, Table};

/// The guessed part of a proof. With the spec, it is enough to check the proof without a search.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Certificate {
    /// How the automata write numbers, such as `Zeckendorf` or `base 2`.
    pub numeration: String,
    /// One for each Grundy value and recurrence that the proof uses, each after those that its check needs.
    pub automata: Vec<NamedAutomaton>,
    /// Whether the claim's finite variables are taken one value at a time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_cases: bool,
}

/// An automaton that starts in state 0. A letter is a column of digits, with the first track's the most significant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedAutomaton {
    /// What it recognises.
    pub set: String,
    /// The numbers of the accepting states.
    pub accepting: Vec<u32>,
    /// For each state, the next state for each letter, separated by spaces.
    pub next: Vec<String>,
}

impl NamedAutomaton {
    pub fn new(set: String, automaton: &Automaton) -> Self {
        let Table { accepting, next } = automaton.table();
        let row = |row: &Vec<u32>| row.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
        let accepting = (0..).zip(accepting).filter_map(|(state, accepts)| accepts.then_some(state)).collect();
        Self { set, accepting, next: next.iter().map(row).collect() }
    }

    /// `None` if a row does not parse or an accepting state does not exist. Nothing else is checked here.
    pub fn table(&self) -> Option<Table> {
        let row = |row: &String| row.split(' ').map(|state| state.parse().ok()).collect::<Option<Vec<u32>>>();
        let mut accepting = vec![false; self.next.len()];
        for &state in &self.accepting {
            *accepting.get_mut(state as usize)? = true;
        }
        Some(Table { accepting, next: self.next.iter().map(row).collect::<Option<_>>()? })
    }
}
