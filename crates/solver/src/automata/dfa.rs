//! Deterministic automata that store only the edges that do not lead to the dead state.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use upto_limits::{Halt, Lease, Meter};

/// Stands for the dead state, and for the distance from a state that can never accept.
pub(super) const DEAD: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Edge {
    pub letter: u32,
    pub to: u32,
}

/// It starts in state 0. Each state's edges are in order of letter.
#[derive(Debug)]
pub(super) struct Dfa {
    pub accepting: Vec<bool>,
    /// The edges of state `s` are `edges[starts[s]..starts[s + 1]]`.
    starts: Vec<u32>,
    edges: Vec<Edge>,
    lease: Lease,
}

impl PartialEq for Dfa {
    fn eq(&self, other: &Self) -> bool {
        self.accepting == other.accepting && self.starts == other.starts && self.edges == other.edges
    }
}

impl Eq for Dfa {}

/// The first edges tell most automata apart.
impl Hash for Dfa {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.len(), self.edges.len(), &self.edges[..self.edges.len().min(64)]).hash(hasher);
    }
}

impl Dfa {
    /// An automaton under construction, with no state yet.
    pub fn new(meter: &Meter) -> Self {
        Self { accepting: vec![], starts: vec![0], edges: vec![], lease: meter.memory().empty_lease() }
    }

    /// The automaton of everything over no tracks, or that of nothing over any tracks.
    pub fn constant(truth: bool, meter: &Meter) -> Self {
        let edges = if truth { vec![Edge { letter: 0, to: 0 }] } else { vec![] };
        Self { accepting: vec![truth], starts: vec![0, edges.len() as u32], edges, ..Self::new(meter) }
    }

    /// The states that `start` reaches, numbered breadth-first.
    /// `expand` lists a state's successors by letter, in any order, and tells whether it accepts.
    pub fn explore<K: Copy + Eq + Hash>(
        start: K,
        meter: &Meter,
        mut expand: impl FnMut(K, &mut Vec<(u32, K)>) -> Result<bool, Halt>,
    ) -> Result<Self, Halt> {
        let mut dfa = Self::new(meter);
        let mut lease = meter.memory().empty_lease();
        let mut keys = vec![start];
        let mut numbers = FxHashMap::from_iter([(start, 0)]);
        let (mut successors, mut row) = (vec![], vec![]);
        while let Some(&key) = keys.get(dfa.len()) {
            let accepts = expand(key, &mut successors)?;
            meter.spend(10 + 4 * successors.len() as u64)?;
            lease.cover(((keys.len() + successors.len()) * 4 * size_of::<(K, u32)>()) as u64)?;
            successors.sort_unstable_by_key(|&(letter, _)| letter);
            row.clear();
            for (letter, key) in successors.drain(..) {
                let to = *numbers.entry(key).or_insert_with(|| {
                    keys.push(key);
                    keys.len() as u32 - 1
                });
                row.push(Edge { letter, to });
            }
            dfa.push(accepts, &row)?;
        }
        dfa.fit()
    }

    /// Adds the next state.
    pub fn push(&mut self, accepts: bool, row: &[Edge]) -> Result<(), Halt> {
        // Every state but the first has an edge to it, so this keeps state numbers in range too.
        let end = i32::try_from(self.edges.len() + row.len()).map_err(|_| Halt::OutOfSteps)?;
        self.lease.cover(2 * (self.bytes() + size_of_val(row) as u64))?;
        self.edges.extend_from_slice(row);
        self.starts.push(end as u32);
        self.accepting.push(accepts);
        Ok(())
    }

    /// Frees the spare capacity of a finished automaton.
    fn fit(mut self) -> Result<Self, Halt> {
        self.edges.shrink_to_fit();
        self.lease.resize(self.bytes())?;
        Ok(self)
    }

    pub fn bytes(&self) -> u64 {
        (8 * self.edges.len() + 10 * self.len()) as u64
    }

    pub fn len(&self) -> usize {
        self.accepting.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    pub fn row(&self, state: u32) -> &[Edge] {
        if state == DEAD {
            return &[];
        }
        &self.edges[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }

    #[inline]
    pub fn accepts(&self, state: u32) -> bool {
        state != DEAD && self.accepting[state as usize]
    }

    pub fn step(&self, state: u32, letter: u32) -> u32 {
        let row = self.row(state);
        row.binary_search_by_key(&letter, |edge| edge.letter).map_or(DEAD, |at| row[at].to)
    }

    /// The states that the start reaches by letters for which `free` holds, ascending.
    pub fn closure(&self, free: impl Fn(u32) -> bool, meter: &Meter) -> Result<Vec<u32>, Halt> {
        let _lease = meter.memory().lease(13 * self.len() as u64)?;
        let mut seen = vec![false; self.len()];
        seen[0] = true;
        let mut stack = vec![0];
        while let Some(state) = stack.pop() {
            meter.spend(1 + self.row(state).len() as u64)?;
            for edge in self.row(state).iter().filter(|edge| free(edge.letter)) {
                if !std::mem::replace(&mut seen[edge.to as usize], true) {
                    stack.push(edge.to);
                }
            }
        }
        Ok((0..self.len() as u32).filter(|&state| seen[state as usize]).collect())
    }

    /// For each state, the length of the shortest word that it accepts, or `DEAD` if there is none. The search is
    /// breadth-first along reversed edges.
    pub fn distances(&self, meter: &Meter) -> Result<Vec<u32>, Halt> {
        meter.spend(2 * (self.edges.len() + self.len()) as u64)?;
        let _lease = meter.memory().lease((4 * self.edges.len() + 16 * self.len()) as u64)?;
        let mut bounds = vec![0u32; self.len() + 1];
        for edge in &self.edges {
            bounds[edge.to as usize] += 1;
        }
        for state in 0..self.len() {
            bounds[state + 1] += bounds[state];
        }
        let mut sources = vec![0; self.edges.len()];
        for state in 0..self.len() as u32 {
            for edge in self.row(state) {
                bounds[edge.to as usize] -= 1;
                sources[bounds[edge.to as usize] as usize] = state;
            }
        }
        let mut distances: Vec<u32> = self.accepting.iter().map(|&accepts| if accepts { 0 } else { DEAD }).collect();
        let mut queue: std::collections::VecDeque<_> = (0..self.len()).filter(|&state| self.accepting[state]).collect();
        while let Some(state) = queue.pop_front() {
            for &source in &sources[bounds[state] as usize..bounds[state + 1] as usize] {
                if distances[source as usize] == DEAD {
                    distances[source as usize] = distances[state] + 1;
                    queue.push_back(source as usize);
                }
            }
        }
        Ok(distances)
    }
}
