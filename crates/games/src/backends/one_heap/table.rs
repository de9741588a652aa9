//! A table of one game that grows in blocks. Readers keep the finished blocks, and so need no lock for them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use upto_limits::lock;
use upto_limits::{Halt, Lease, Memory, Meter};
use upto_solver::heap::{OctalSolver, OutcomeSieve};

use crate::recognise::one_heap::Subtraction;

/// Grundy values, or the outcomes of 16 heaps to a word.
pub type Block = Arc<[u16]>;

pub const VALUES_PER_BLOCK: usize = 256;
pub const OUTCOMES_PER_BLOCK: usize = OutcomeSieve::SEGMENT;
const BLOCK_OVERHEAD: u64 = 96;

pub enum Source {
    Values(OctalSolver),
    /// A sieve for an infinite subtraction set. `amounts` has all its members up to `reach`.
    Outcomes {
        sieve: OutcomeSieve,
        amounts: Vec<u64>,
        reach: u64,
        lease: Lease,
    },
}

pub struct HeapTable {
    /// Absent once the solver can go no further.
    source: Mutex<Option<Source>>,
    /// Under its own lock, so that it can be read and saved while the table grows.
    finished: Mutex<(Vec<Block>, Lease)>,
    /// The threads that want the table to grow. All but one are idle, so the solver may use as many.
    waiting: AtomicUsize,
}

impl HeapTable {
    pub fn new(source: Source, memory: &Memory) -> Self {
        Self {
            source: Mutex::new(Some(source)),
            finished: Mutex::new((Vec::new(), memory.empty_lease())),
            waiting: 0.into(),
        }
    }

    /// Adds the finished blocks that `blocks` lacks.
    pub fn catch_up(&self, blocks: &mut Vec<Block>) {
        blocks.extend_from_slice(&lock(&self.finished).0[blocks.len()..]);
    }

    /// Brings `blocks` up to block `index`, if the solver can get there.
    pub fn extend(
        &self,
        blocks: &mut Vec<Block>,
        index: usize,
        (rules, args): (&Subtraction, &[i64]),
        meter: &Meter,
    ) -> Result<(), Halt> {
        self.waiting.fetch_add(1, Ordering::Relaxed);
        let result = self.grow(blocks, index, (rules, args), meter);
        self.waiting.fetch_sub(1, Ordering::Relaxed);
        result
    }

    fn grow(
        &self,
        blocks: &mut Vec<Block>,
        index: usize,
        (rules, args): (&Subtraction, &[i64]),
        meter: &Meter,
    ) -> Result<(), Halt> {
        self.catch_up(blocks);
        while blocks.len() <= index {
            let (mut guard, known) = (lock(&self.source), blocks.len());
            self.catch_up(blocks);
            if blocks.len() > known {
                continue;
            }
            let Some(source) = &mut *guard else { break };
            self.pay_for(known + 1, source)?;
            if let Source::Values(solver) = source {
                solver.use_threads(self.waiting.load(Ordering::Relaxed));
            }
            match source.compute(known, rules, args, meter)? {
                Some(block) => lock(&self.finished).0.push(block),
                None => *guard = None,
            }
            self.catch_up(blocks);
        }
        Ok(())
    }

    fn pay_for(&self, blocks: usize, source: &Source) -> Result<(), Halt> {
        lock(&self.finished).1.resize(blocks as u64 * (2 * source.words_per_block() as u64 + BLOCK_OVERHEAD))
    }

    /// Takes block `index` from an earlier run, unless it is known. Returns whether it fits this table.
    pub fn restore(&self, index: usize, block: Block) -> Result<bool, Halt> {
        let mut guard = lock(&self.source);
        let known = lock(&self.finished).0.len();
        let Some(source) = guard.as_mut().filter(|_| index >= known) else { return Ok(true) };
        if index > known || block.len() != source.words_per_block() {
            return Ok(false);
        }
        self.pay_for(known + 1, source)?;
        match source {
            Source::Values(solver) => {
                for &value in &block[solver.values().len() - index * VALUES_PER_BLOCK..] {
                    if !solver.accept(value)? {
                        return Ok(false);
                    }
                }
            }
            Source::Outcomes { sieve, .. } => {
                let offsets = (0..OUTCOMES_PER_BLOCK).filter(|&offset| is_p(&block, offset));
                sieve.accept(&offsets.map(|offset| sieve.end() + offset as u64).collect::<Vec<_>>())?;
            }
        }
        lock(&self.finished).0.push(block);
        Ok(true)
    }
}

/// Whether the heap at `offset` in a block of outcomes is a P-position.
#[inline]
pub fn is_p(block: &[u16], offset: usize) -> bool {
    block[offset / 16] >> (offset % 16) & 1 != 0
}

impl Source {
    fn words_per_block(&self) -> usize {
        if let Self::Values(_) = self { VALUES_PER_BLOCK } else { OUTCOMES_PER_BLOCK / 16 }
    }

    fn compute(
        &mut self,
        index: usize,
        rules: &Subtraction,
        args: &[i64],
        meter: &Meter,
    ) -> Result<Option<Block>, Halt> {
        match self {
            Self::Values(solver) => {
                let start = index * VALUES_PER_BLOCK;
                Ok(solver.extend_to(start + VALUES_PER_BLOCK, meter)?.then(|| solver.values()[start..].into()))
            }
            Self::Outcomes { sieve, amounts, reach, lease } => {
                let end = sieve.end() + OUTCOMES_PER_BLOCK as u64;
                if *reach < end {
                    let further = end + end / 2;
                    let Some(listed) = rules.amounts(args, further, Some(meter), lease) else {
                        // An interruption must not be taken to mean that the rules do not suit the sieve.
                        return if meter.stop_flag().load(Ordering::Relaxed) { Err(Halt::Stopped) } else { Ok(None) };
                    };
                    (*amounts, *reach) = (listed, further);
                }
                let mut words = vec![0u16; OUTCOMES_PER_BLOCK / 16];
                for heap in sieve.advance(amounts, meter)? {
                    words[heap as usize % OUTCOMES_PER_BLOCK / 16] |= 1 << (heap % 16);
                }
                Ok(Some(words.into()))
            }
        }
    }
}
