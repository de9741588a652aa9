//! All the cells of one value found so far, shared between threads and grown on demand.
//!
//! A cell's *size* is its larger heap and its *place* the smaller. The *shell* of a size is its cells: two edges and
//! a corner. Apart from terminals, an edge has at most one cell of the value. Neighbouring shells tend to have it at
//! nearly the same place, so a one-byte offset from a common base is enough for most; the rest are listed.
//!
//! Blocks never change once written, so a reader that holds one needs no lock.

use std::sync::{Arc, Mutex};

use upto_limits::lock;
use upto_limits::{Halt, Lease, Memory, Meter};
use upto_limits::{try_lock, wait_for};
use upto_solver::sliding::{BATCH, Cell, Convention, Edge, NO_PLACE, Shells, SlidingGame, SlidingSolver};

/// How many sizes share a base.
const GROUP: usize = 64;
/// In place of an offset: the edge has no cell of the value.
const EMPTY: u8 = u8::MAX;
/// In place of an offset: the edge's cells are in the block's list.
const LISTED: u8 = u8::MAX - 1;

/// For each size of a batch, the place of the value on one edge. The corner counts as part of the upper edge.
struct EdgeCodes {
    bases: [u64; BATCH / GROUP],
    offsets: [u8; BATCH],
}

/// One whole batch of shells.
pub struct Block {
    upper: EdgeCodes,
    /// Absent if the game is symmetric.
    lower: Option<Box<EdgeCodes>>,
    listed: Box<[Cell]>,
}

impl EdgeCodes {
    fn new(shells: &Shells, value: u32, edge: Edge, listed: &mut Vec<Cell>) -> Self {
        let first = shells.sizes().start;
        let mut places = shells.places(value, edge).to_vec();
        let mut offsets = [EMPTY; BATCH];
        for &cell in shells.exceptions(value).iter().filter(|cell| (cell.x > cell.y) == (edge == Edge::Lower)) {
            let slot = (cell.size() - first) as usize;
            if places[slot] == NO_PLACE {
                places[slot] = cell.place();
            } else {
                offsets[slot] = LISTED;
                listed.push(cell);
            }
        }
        let base_of = |group: usize| places[group * GROUP..][..GROUP].iter().copied().min().unwrap_or(0);
        let bases: [u64; BATCH / GROUP] = std::array::from_fn(base_of);
        for (slot, &place) in places.iter().enumerate().filter(|(_, place)| **place != NO_PLACE) {
            match u8::try_from(place - bases[slot / GROUP]) {
                Ok(offset) if offset < LISTED && offsets[slot] == EMPTY => offsets[slot] = offset,
                _ => {
                    offsets[slot] = LISTED;
                    listed.push(edge.cell(first + slot as u64, place));
                }
            }
        }
        Self { bases, offsets }
    }
}

impl Block {
    /// The bytes of a block for one edge, with the pointers to it.
    pub const BYTES_PER_EDGE: u64 = size_of::<Self>() as u64 + 96;

    fn new(shells: &Shells, value: u32, symmetric: bool) -> Self {
        let mut listed = Vec::new();
        let upper = EdgeCodes::new(shells, value, Edge::Upper, &mut listed);
        let lower = (!symmetric).then(|| Box::new(EdgeCodes::new(shells, value, Edge::Lower, &mut listed)));
        listed.sort_unstable();
        Self { upper, lower, listed: listed.into() }
    }

    /// Whether a cell with one of this block's sizes has the value.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        let (size, place) = (cell.size(), cell.place());
        let (codes, edge) = match &self.lower {
            Some(lower) if cell.x > cell.y => (&**lower, Edge::Lower),
            _ => (&self.upper, Edge::Upper),
        };
        let slot = size as usize % BATCH;
        match codes.offsets[slot] {
            LISTED => self.listed.binary_search(&edge.cell(size, place)).is_ok(),
            offset => (offset != EMPTY) & (place.wrapping_sub(codes.bases[slot / GROUP]) == u64::from(offset)),
        }
    }
}

struct Growth {
    solver: SlidingSolver,
    bytes: u64,
    lease: Lease,
}

pub struct History {
    value: u32,
    symmetric: bool,
    blocks: Mutex<Vec<Arc<Block>>>,
    growth: Mutex<Growth>,
}

impl History {
    pub fn new(rules: &SlidingGame, convention: Convention, value: u32, memory: &Memory) -> Self {
        let solver = SlidingSolver::new(rules, convention, value, memory);
        let growth = Growth { solver, bytes: size_of_val(rules.terminals()) as u64, lease: memory.empty_lease() };
        Self { value, symmetric: rules.is_symmetric(), blocks: Mutex::default(), growth: Mutex::new(growth) }
    }

    /// Extends a reader's own list of blocks to include block `index`, solving further if need be.
    pub fn extend(&self, known: &mut Vec<Arc<Block>>, index: usize, meter: &Meter) -> Result<(), Halt> {
        wait_for(meter, || {
            let has_block = |known: &mut Vec<_>| {
                known.extend_from_slice(&lock(&self.blocks)[known.len()..]);
                index < known.len()
            };
            if !has_block(known)
                && let Some(mut growth) = try_lock(&self.growth)
            {
                self.grow(&mut growth, index, meter)?;
            }
            Ok(has_block(known).then_some(()))
        })
    }

    fn grow(&self, growth: &mut Growth, index: usize, meter: &Meter) -> Result<(), Halt> {
        let block_bytes = Block::BYTES_PER_EDGE * if self.symmetric { 1 } else { 2 };
        while growth.solver.next_size() / BATCH as u64 <= index as u64 {
            growth.lease.cover(growth.bytes + block_bytes)?;
            let block = Block::new(growth.solver.advance(u64::MAX, meter)?, self.value, self.symmetric);
            growth.bytes += block_bytes + size_of_val(&*block.listed) as u64;
            lock(&self.blocks).push(Arc::new(block));
        }
        Ok(())
    }
}
