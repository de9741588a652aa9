//! The values of one game, kept for reading in any order: whole strips, or only the first rows.
//!
//! A cell's *size* is its larger heap and its *depth* the smaller. Its *arm* is 0 for `(size, depth)` and 1 for
//! `(depth, size)`. A *strip* holds all cells of a run of sizes; a *band* holds the cells of small depth, however far.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use upto_lang::Program;
use upto_limits::lock;
use upto_limits::{Halt, Lease, Memory, Meter};
use upto_solver::bytes::{read_shorts, write_shorts};
use upto_solver::sliding::Convention;
use upto_solver::table::{Band, STRIP, Strip, Table};

use crate::recognise::{FARTHEST_IN_TABLE, TableRules};

/// Values must fit in 32 bits.
const FARTHEST_IN_BAND: usize = 1 << 29;
/// A cell of a band costs time in proportion to its depth, so a band is used while `depth^2` is at most this times
/// size.
const BAND_ADVANTAGE: usize = 16;
/// The cells of a row that a reader copies at a time.
const RUN: usize = 256;

/// The values of a strip, indexed by `place` and split into 16-bit halves. `high` is empty if all fit in `low`.
struct Block {
    low: Vec<u16>,
    high: Vec<u16>,
    lease: Lease,
}

/// `None` where the terminal condition could not be evaluated.
type Filled = Result<Option<Arc<Block>>, Halt>;

fn place(size: usize, arm: usize, depth: usize) -> usize {
    (arm * STRIP + size % STRIP) * (size / STRIP + 1) * STRIP + depth
}

pub struct Stored {
    pub rules: TableRules,
    program: Arc<Program>,
    memory: Memory,
    table: Table,
    /// By the number of the strip.
    blocks: Mutex<BTreeMap<usize, Filled>>,
    /// By arm.
    bands: [Mutex<Band>; 2],
}

impl Stored {
    pub fn new(program: Arc<Program>, rules: TableRules, convention: Convention, memory: &Memory) -> Self {
        let table = Table::new(rules.moves.clone(), convention, None, memory);
        let bands = [1, 0].map(|small_heap| Mutex::new(Band::new(rules.moves.clone(), convention, small_heap, memory)));
        Self { rules, program, memory: memory.clone(), table, blocks: Mutex::default(), bands }
    }

    /// The strip numbered `index`. Until it is ready, this thread computes unclaimed strips up to the size `last`.
    fn block(&self, index: usize, last: usize, meter: &Meter) -> Filled {
        loop {
            if let Some(block) = lock(&self.blocks).get(&index) {
                return block.clone();
            }
            let Some(strip) = self.table.next_strip(last, meter)? else {
                meter.spend(0)?;
                std::thread::sleep(Duration::from_micros(200));
                continue;
            };
            let number = strip.sizes().start / STRIP;
            let block = self.fill(strip);
            lock(&self.blocks).insert(number, block);
        }
    }

    /// About how many sizes are computed.
    pub fn sizes(&self) -> usize {
        lock(&self.blocks).len() * STRIP
    }

    fn arms(&self) -> usize {
        if self.rules.moves.is_symmetric() { 1 } else { 2 }
    }

    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        for index in 0..self.table.save(out)? / STRIP {
            // A strip is put in its place a moment after it has finished.
            let block = loop {
                let block = lock(&self.blocks).get(&index).cloned();
                match block {
                    Some(block) => break block.ok().flatten().ok_or(io::ErrorKind::WouldBlock)?,
                    None => std::thread::yield_now(),
                }
            };
            write_shorts(out, &block.low)?;
            write_shorts(out, &block.high)?;
        }
        Ok(())
    }

    pub fn restore(&self, input: &mut dyn Read) -> io::Result<()> {
        for index in 0..self.table.restore(input)? / STRIP {
            let cells = self.arms() * STRIP * (index + 1) * STRIP;
            let mut lease = self.memory.lease(4 * cells as u64).map_err(io::Error::other)?;
            let low = read_shorts(input, |count| count == cells)?;
            let high = read_shorts(input, |count| count == cells || count == 0)?;
            lease.resize(2 * (cells + high.len()) as u64).map_err(io::Error::other)?;
            lock(&self.blocks).insert(index, Ok(Some(Arc::new(Block { low, high, lease }))));
        }
        Ok(())
    }

    fn fill(&self, strip: Strip) -> Filled {
        let (arms, cells) = (self.arms(), self.arms() * STRIP * strip.sizes().end);
        let lease = self.memory.lease(4 * cells as u64)?;
        let mut block = Block { low: vec![0; cells], high: Vec::new(), lease };
        let computed = strip.compute(&mut self.rules.terminal_test(&self.program), &mut |hook| {
            for (arm, values) in hook.arms[..arms].iter().enumerate() {
                for (size, &value) in (hook.first_size..).zip(*values) {
                    block.low[place(size, arm, hook.depth)] = value as u16;
                    if value >> 16 != 0 {
                        block.high.resize(cells, 0);
                        block.high[place(size, arm, hook.depth)] = (value >> 16) as u16;
                    }
                }
            }
        });
        block.lease.resize(2 * (cells + block.high.len()) as u64)?;
        Ok(computed.map(|()| Arc::new(block)))
    }
}

/// What one thread has seen of a table.
pub struct View {
    stored: Arc<Stored>,
    blocks: Vec<Arc<Block>>,
    deepest: usize,
    /// By depth and arm: the number of a run, and its values.
    runs: Vec<[(usize, Vec<u32>); 2]>,
}

impl View {
    pub fn new(stored: Arc<Stored>) -> Self {
        Self { stored, blocks: Vec::new(), deepest: 0, runs: Vec::new() }
    }

    #[inline]
    pub fn get(&mut self, x: usize, y: usize, meter: &Meter) -> Result<Option<u32>, Halt> {
        let (size, depth, arm) = (x.max(y), x.min(y), usize::from(x < y && !self.stored.rules.moves.is_symmetric()));
        self.deepest = self.deepest.max(depth);
        while size / STRIP >= self.blocks.len() {
            if size < FARTHEST_IN_BAND && self.deepest.saturating_mul(self.deepest) <= BAND_ADVANTAGE * size {
                return self.in_band(size, arm, depth, meter);
            }
            if size >= FARTHEST_IN_TABLE {
                return Ok(None);
            }
            let Some(block) = self.stored.block(self.blocks.len(), size, meter)? else { return Ok(None) };
            self.blocks.push(block);
        }
        let (block, place) = (&self.blocks[size / STRIP], place(size, arm, depth));
        Ok(Some(u32::from(block.low[place]) | block.high.get(place).map_or(0, |&high| u32::from(high) << 16)))
    }

    fn in_band(&mut self, size: usize, arm: usize, depth: usize, meter: &Meter) -> Result<Option<u32>, Halt> {
        if self.runs.len() <= depth {
            self.runs.resize_with(depth + 1, Default::default);
        }
        let (number, run) = &mut self.runs[depth][arm];
        if *number != size / RUN || run.is_empty() {
            let (Stored { rules, program, bands, .. }, first) = (&*self.stored, size / RUN * RUN);
            let mut band = lock(&bands[arm]);
            if band.row(depth).len() < first + RUN {
                band.extend(depth, first + RUN - 1, &mut rules.terminal_test(program), meter)?;
            }
            (*number, *run) = (size / RUN, band.row(depth).iter().skip(first).take(RUN).copied().collect());
        }
        Ok(run.get(size % RUN).copied())
    }
}
