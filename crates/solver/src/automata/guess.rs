//! Guesses an automaton from its small members. Nothing may rest on a guess until it has been checked.
//!
//! By the Myhill-Nerode theorem, two prefixes lead to the same state of the minimal automaton exactly when the same
//! suffixes complete them to members. The guess merges prefixes that agree on every suffix that the data cover.

use upto_limits::{Halt, Meter};

use super::dfa::{Dfa, Edge};
use super::interner::Interner;
use super::{Automaton, Logic, Numeration};

/// The node of the empty set of words.
const NOTHING: u32 = 0;
/// What is left of a coordinate has the numeration's state above these bits.
const REST_BITS: u32 = 60;
const MOST_DIGITS: usize = 200;

/// The members' words, padded to one length, as a trie in which equal subtrees are one node.
struct Trie<'m> {
    /// A node is a list of letters, each followed by its child. The leaf is the list `[0]`.
    nodes: Interner,
    numeration: Numeration,
    /// For each number of digits, how many words of them may follow each state.
    spans: Vec<Vec<u64>>,
    arity: usize,
    meter: &'m Meter,
}

impl Trie<'_> {
    /// The node of the last `length` digits of some members, which share the digits before. `rests` holds the values of
    /// those last digits, and `spare` is scratch space of the same length.
    fn build(&mut self, rests: &mut [u64], spare: &mut [u64], length: usize) -> Result<u32, Halt> {
        let Some(length) = length.checked_sub(1) else { return self.nodes.intern(&[0]) };
        let (arity, spans, radix) = (self.arity, &self.spans[length], self.numeration.radix());
        self.meter.spend(20 + 2 * rests.len() as u64)?;
        let mut take_letter = |member: &mut [u64]| {
            member.iter_mut().fold(0, |letter, rest| {
                let (image, mut left, mut digit) =
                    (self.numeration.image((*rest >> REST_BITS) as usize), *rest % (1 << REST_BITS), 0);
                while left >= spans[usize::from(image[digit])] {
                    left -= spans[usize::from(image[digit])];
                    digit += 1;
                }
                *rest = u64::from(image[digit]) << REST_BITS | left;
                letter * radix + digit as u32
            })
        };
        let mut order: Vec<(u32, usize)> = rests.chunks_mut(arity).map(&mut take_letter).zip(0..).collect();
        order.sort_by_key(|&(letter, _)| letter);
        for (slot, &(_, member)) in spare.chunks_mut(arity).zip(&order) {
            slot.copy_from_slice(&rests[member * arity..][..arity]);
        }
        let runs: Vec<_> = order.chunk_by(|x, y| x.0 == y.0).map(|run| (run[0].0, run.len() * arity)).collect();
        drop(order);
        let (mut node, mut start) = (vec![], 0);
        for (letter, size) in runs {
            node.extend([letter, self.build(&mut spare[start..][..size], &mut rests[start..][..size], length)?]);
            start += size;
        }
        self.nodes.intern(&node)
    }

    fn children(&self, node: u32) -> &[[u32; 2]] {
        self.nodes.get(node).as_chunks().0
    }

    fn child(&self, node: u32, letter: u32) -> u32 {
        let children = self.children(node);
        children.binary_search_by_key(&letter, |&[letter, _]| letter).map_or(NOTHING, |at| children[at][1])
    }

    /// Merges prefixes into states, breadth-first. The *future* of a prefix lists, for each length from 0 as far as the
    /// data go, the node of the suffixes that complete it. A longer prefix has a shorter future, and joins the first
    /// state whose future begins with its own.
    fn merged(&self, root: u32) -> Result<Dfa, Halt> {
        let padded = std::iter::successors(Some(root), |&node| Some(self.child(node, 0)));
        let mut start: Vec<u32> = padded.take(self.spans.len() + 1).collect();
        start.reverse();
        let mut states = States { futures: Interner::new(self.meter), owners: vec![], kept: vec![] };
        states.first_with(&start)?;
        let mut dfa = Dfa::new(self.meter);
        while let Some(&kept) = states.kept.get(dfa.len()) {
            let future = states.futures.get(kept).to_vec();
            let mut letters: Vec<u32> = future.iter().flat_map(|&node| self.children(node)).map(|c| c[0]).collect();
            self.meter.spend(10 * (letters.len() + future.len()) as u64)?;
            letters.sort_unstable();
            letters.dedup();
            let mut row = vec![];
            if dfa.len() == 0 {
                row.push(Edge { letter: 0, to: 0 });
                letters.retain(|&letter| letter != 0);
            }
            for letter in letters {
                let next: Vec<u32> = future[1..].iter().map(|&node| self.child(node, letter)).collect();
                row.push(Edge { letter, to: states.first_with(&next)? });
            }
            dfa.push(future[0] != NOTHING, &row)?;
        }
        Ok(dfa)
    }
}

/// The states made so far, which can be looked up by any initial segment of their futures.
struct States {
    futures: Interner,
    /// For each initial segment, the first state that has it.
    owners: Vec<u32>,
    /// For each state, the number in `futures` of its whole future.
    kept: Vec<u32>,
}

impl States {
    /// The first state whose future begins with `future`. A new state is made if there is none.
    fn first_with(&mut self, future: &[u32]) -> Result<u32, Halt> {
        if let Some(known) = self.futures.find(future) {
            return Ok(self.owners[known as usize]);
        }
        let state = self.kept.len() as u32;
        self.kept.push(self.futures.intern(future)?);
        for length in 1..future.len() {
            self.futures.intern(&future[..length])?;
        }
        self.owners.resize(self.futures.len(), state);
        Ok(state)
    }
}

impl Logic<'_> {
    /// Guesses an automaton on tracks `0..arity`. `members` must list all members of the set that have every coordinate
    /// below `weight(length)`; other entries are ignored. However wrong the guess, it is a well-formed [`Automaton`].
    pub fn guess(&self, arity: usize, members: &[Vec<u64>], length: usize) -> Result<Automaton, Halt> {
        let Self { numeration, meter, .. } = *self;
        self.alphabet(arity)?;
        let limit = numeration
            .weight(length)
            .filter(|&limit| limit >> REST_BITS == 0 && length <= MOST_DIGITS)
            .ok_or(Halt::OutOfSteps)?;
        let mut known = members.iter().filter(|member| member.len() == arity && member.iter().all(|&x| x < limit));
        if arity == 0 {
            return Ok(self.constant(known.next().is_some()));
        }
        meter.spend(members.len() as u64)?;
        let _lease = meter.memory().lease((members.len() * (24 * arity + 32)) as u64)?;
        let mut rests: Vec<u64> = known.flatten().copied().collect();
        let mut spare = vec![0; rests.len()];
        let spans = numeration
            .spans()
            .take(length)
            .map(|spans| spans.iter().map(|span| span.try_into().unwrap_or(u64::MAX)).collect())
            .collect();
        let mut trie = Trie { nodes: Interner::new(meter), numeration, spans, arity, meter };
        trie.nodes.intern(&[])?;
        let root = if rests.is_empty() { NOTHING } else { trie.build(&mut rests, &mut spare, length)? };
        self.valid_part(arity, trie.merged(root)?)
    }
}
