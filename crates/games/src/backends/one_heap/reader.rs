//! One thread's access to a game of one heap, for each choice of its other arguments.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use upto_lang::{Ask, GameQuery};
use upto_limits::{Halt, Lease, Meter};
use upto_solver::heap::SubtractionSolver;

use super::OneHeap;
use super::table::{Block, HeapTable, OUTCOMES_PER_BLOCK, VALUES_PER_BLOCK, is_p};
use crate::backends::{PointReader, Run};
use crate::recognise::convention;
use crate::recognise::one_heap::Heap;
use crate::recognise::one_heap::finite_set;

/// A sweep over parameters seldom returns to one, so only so many choices are kept.
const MOST_CHOICES: usize = 1024;
const BYTES_PER_CHOICE: u64 = 512;
const STEPS_TO_RECOGNISE: u64 = 500;

enum View {
    NotServed,
    /// A finite subtraction set, which is so quick to solve that each thread solves its own.
    Periodic(SubtractionSolver),
    Shared(Arc<HeapTable>, Vec<Block>),
}

pub struct HeapReader {
    shared: Arc<OneHeap>,
    query: GameQuery,
    heap: Option<Heap>,
    /// The arguments that `current` is for, with zero for the heap. Empty at first.
    args: Vec<i64>,
    current: View,
    others: FxHashMap<Vec<i64>, View>,
    lease: Lease,
}

impl HeapReader {
    pub fn new(shared: Arc<OneHeap>, query: GameQuery) -> Self {
        let (heap, lease) = (Heap::of(&shared.program.games[query.game.0]).ok(), shared.memory.empty_lease());
        Self { shared, query, heap, args: Vec::new(), current: View::NotServed, others: FxHashMap::default(), lease }
    }

    #[cold]
    fn turn_to(&mut self, heap: Heap, args: &[i64], meter: &Meter) -> Result<(), Halt> {
        let mut args = args.to_vec();
        args[heap.0] = 0;
        let view = match self.others.remove(&args) {
            Some(view) => view,
            None => self.open(heap, &args, meter)?,
        };
        self.others.insert(std::mem::replace(&mut self.args, args), std::mem::replace(&mut self.current, view));
        Ok(())
    }

    fn open(&mut self, heap: Heap, args: &[i64], meter: &Meter) -> Result<View, Halt> {
        meter.spend(STEPS_TO_RECOGNISE)?;
        if self.others.len() >= MOST_CHOICES {
            self.others.clear();
        }
        self.lease.resize(self.lease.bytes().max((self.others.len() as u64 + 1) * BYTES_PER_CHOICE))?;
        let (shared, query) = (&self.shared, self.query);
        if query.ask == Ask::Grundy
            && let Some(set) = finite_set(&shared.subtraction(query.game, heap), args)
        {
            return Ok(View::Periodic(SubtractionSolver::new(set, convention(query.play), &shared.memory)));
        }
        Ok(shared.table(query, args)?.map_or(View::NotServed, |table| View::Shared(table, Vec::new())))
    }
}

impl PointReader for HeapReader {
    fn get(&mut self, args: &[i64], meter: &Meter) -> Result<Option<i64>, Halt> {
        let Some(heap) = self.heap else { return Ok(None) };
        let Ok(size) = usize::try_from(args[heap.0]) else { return Ok(None) };
        if self.args.is_empty() || (0..args.len()).any(|slot| slot != heap.0 && args[slot] != self.args[slot]) {
            self.turn_to(heap, args, meter)?;
        }
        match &mut self.current {
            View::NotServed => Ok(None),
            View::Periodic(solver) => Ok(Some(solver.value(size as u64, meter)?.into())),
            View::Shared(table, blocks) => {
                let has_values = self.query.ask == Ask::Grundy;
                let index = if has_values { size / VALUES_PER_BLOCK } else { size / OUTCOMES_PER_BLOCK };
                if index >= blocks.len() {
                    table.extend(
                        blocks,
                        index,
                        (&self.shared.subtraction(self.query.game, heap), &self.args),
                        meter,
                    )?;
                }
                Ok(blocks.get(index).map(|block| match has_values {
                    true => block[size % VALUES_PER_BLOCK].into(),
                    false => is_p(block, size % OUTCOMES_PER_BLOCK).into(),
                }))
            }
        }
    }

    fn run(&self, args: &[i64]) -> Option<Run<'_>> {
        let heap = self.heap.filter(|heap| heap.0 + 1 == args.len() && self.query.ask == Ask::Grundy)?;
        let index = usize::try_from(args[heap.0]).ok()? / VALUES_PER_BLOCK;
        match &self.current {
            View::NotServed => None,
            View::Periodic(solver) => Some(Run { first: 0, values: solver.values() }),
            View::Shared(_, blocks) => {
                Some(Run { first: (index * VALUES_PER_BLOCK) as i64, values: blocks.get(index)? })
            }
        }
    }
}
