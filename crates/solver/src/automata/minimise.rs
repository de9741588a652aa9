//! Minimisation by Moore's partition refinement.
//!
//! Equivalent states are equally far from acceptance, so the states are first classed by that distance. Each round
//! splits a class whose members lead, by some letter, to different classes. When none splits, the classes are the
//! states of the minimal automaton. A class with one member cannot split, and is left out of later rounds.

use upto_limits::{Halt, Meter};

use super::dfa::{DEAD, Dfa};
use super::interner::Interner;

impl Dfa {
    /// The minimal automaton of the same words. Numbering its states breadth-first makes it unique.
    pub fn minimised(self, meter: &Meter) -> Result<Self, Halt> {
        let _lease = meter.memory().lease(24 * self.len() as u64)?;
        let mut classes = self.distances(meter)?;
        if classes[0] == DEAD {
            return Ok(Self::constant(false, meter));
        }
        self.refine(&mut classes, meter)?;
        Self::explore(classes[0], meter, |state, successors| {
            successors.extend(self.live_edges(state, &classes));
            Ok(self.accepts(state))
        })
    }

    /// Splits classes until their members are equivalent, and names each class after its first member.
    fn refine(&self, classes: &mut [u32], meter: &Meter) -> Result<(), Halt> {
        let mut open: Vec<u32> = (0..self.len() as u32).filter(|&state| classes[state as usize] != DEAD).collect();
        let mut signatures = Interner::new(meter);
        let (mut signature, mut groups) = (vec![], vec![]);
        let mut open_classes = 0;
        while !open.is_empty() {
            signatures.clear();
            groups.clear();
            let (mut firsts, mut sizes) = (vec![], vec![]);
            for &state in &open {
                meter.spend(6 + self.row(state).len() as u64)?;
                signature.clear();
                signature.push(classes[state as usize]);
                for (letter, class) in self.live_edges(state, classes) {
                    signature.extend([letter, class]);
                }
                let group = signatures.intern(&signature)?;
                if group as usize == firsts.len() {
                    firsts.push(state);
                    sizes.push(0u32);
                }
                sizes[group as usize] += 1;
                groups.push(group);
            }
            if firsts.len() == open_classes {
                break;
            }
            let mut groups = groups.iter();
            open.retain(|&state| {
                let group = *groups.next().expect("each open state has a group") as usize;
                classes[state as usize] = firsts[group];
                sizes[group] > 1
            });
            open_classes = sizes.iter().filter(|&&size| size > 1).count();
        }
        Ok(())
    }

    fn live_edges(&self, state: u32, classes: &[u32]) -> impl Iterator<Item = (u32, u32)> {
        self.row(state).iter().map(|edge| (edge.letter, classes[edge.to as usize])).filter(|&(_, class)| class != DEAD)
    }
}
