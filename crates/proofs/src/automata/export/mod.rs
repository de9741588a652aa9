//! Writes a proof by automata for other programs. Nothing is decided here, so a wrong proof exports too.

mod dot;
mod walnut;

pub use dot::to_dot;
pub use walnut::to_walnut;

/// Files to write, and what to do with them.
#[derive(Clone, Debug, Default)]
pub struct Exported {
    /// Each path, relative to the folder that is asked for, and its text.
    pub files: Vec<(String, String)>,
    /// In words.
    pub advice: String,
}

/// The digits of a letter, first track first.
fn column(letter: usize, radix: u32, arity: usize) -> Vec<String> {
    (0..arity as u32).rev().map(|place| (letter / (radix as usize).pow(place) % radix as usize).to_string()).collect()
}

/// The transitions of a state, without those to a state that rejects and has no way out.
fn live_edges(table: &upto_solver::automata::Table, state: usize) -> impl Iterator<Item = (usize, usize)> {
    let is_dead = |state: usize| !table.accepting[state] && table.next[state].iter().all(|&to| to as usize == state);
    table.next[state].iter().map(|&to| to as usize).enumerate().filter(move |edge| !is_dead(edge.1))
}
