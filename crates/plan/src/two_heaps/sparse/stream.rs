//! Merges the cells of all atoms into one stream, in the order of a claim's points.
//!
//! The cells of one size form two *edges* and a corner, and a cell's *place* on its edge is its smaller heap. The
//! solvers go through the same batches of sizes in step. Apart from terminals, each atom has at most one cell on an
//! edge, so merging is picking the least of a few places. A batch with terminals or corners is sorted instead.

use std::hint::select_unpredictable;
use std::io::{self, Write};

use upto_limits::{Halt, Meter};
use upto_solver::sliding::{BATCH, Cell, Edge, NO_PLACE, Prepared, Shells, SlidingSolver};

use super::{Feed, LatticeAudit, SparsePlan};
use crate::two_heaps::rule_audit::{CellsChecked, MexBroken};

/// The cells where some atom is true, as `[first, second, mask]`. It keeps only the few that its audit needs.
#[derive(Debug)]
pub struct Support {
    solvers: Vec<SlidingSolver>,
    feeds: Vec<Feed>,
    symmetric: bool,
    audit: LatticeAudit,
}

impl Support {
    pub(super) fn new(plan: &SparsePlan, solvers: Vec<SlidingSolver>, audit: LatticeAudit) -> Self {
        let symmetric = plan.sources.iter().all(|source| source.rules.is_symmetric());
        Self { solvers, feeds: plan.feeds.clone(), symmetric, audit }
    }

    /// The least size whose cells have not been given out.
    pub fn next_size(&self) -> i64 {
        self.solvers[0].next_size() as i64
    }

    /// Appends the cells of the sizes `next_size()..=through`, by size, then first, then second. After a
    /// halt the sizes below the new `next_size()` have been appended, and no others.
    pub fn advance(&mut self, through: i64, cells: &mut Vec<[i64; 3]>, meter: &Meter) -> Result<(), Halt> {
        while self.next_size() <= through {
            let prepared = self.solvers.iter_mut().map(|solver| solver.prepare(through as u64, meter));
            let prepared = prepared.collect::<Result<Vec<_>, _>>()?;
            let batch = Batch { shells: prepared.into_iter().map(Prepared::solve).collect(), feeds: &self.feeds };
            let is_plain = self.feeds.iter().all(|feed| batch.shells[feed.source].exceptions(feed.value).is_empty());
            let given_before = cells.len();
            let atoms_agree = is_plain && batch.atoms_agree(self.symmetric);
            match self.feeds.len() {
                _ if atoms_agree => batch.copy(self.symmetric, cells),
                2 if is_plain => batch.merge::<2>(cells),
                3 if is_plain => batch.merge::<3>(cells),
                4 if is_plain => batch.merge::<4>(cells),
                _ => batch.sort(cells),
            }
            if atoms_agree && self.symmetric {
                self.audit.observe::<2>(&cells[given_before..]);
            } else {
                self.audit.observe::<1>(&cells[given_before..]);
            }
        }
        Ok(())
    }

    /// Writes the state, for [`SparsePlan::restore`].
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        self.solvers.iter().try_for_each(|solver| solver.save(out))?;
        self.audit.save(out)
    }

    /// Checks some of the cells given out, of sizes up to `last`, against the mex rule.
    pub fn check_mex_rule(&self, last: i64) -> Result<CellsChecked, MexBroken> {
        self.audit.check(last.min(self.next_size() - 1).max(0) as u64)
    }
}

struct Batch<'a> {
    /// One for each source.
    shells: Vec<&'a Shells>,
    feeds: &'a [Feed],
}

#[inline(always)]
fn entry(cell: Cell, mask: i64) -> [i64; 3] {
    [cell.x as i64, cell.y as i64, mask]
}

/// Appends the cells of one edge in order, given the place of each atom.
#[inline(always)]
fn merge_edge<const ATOMS: usize>(edge: Edge, size: u64, mut places: [u64; ATOMS], cells: &mut Vec<[i64; 3]>) {
    loop {
        let least = places.into_iter().fold(NO_PLACE, u64::min);
        if least == NO_PLACE {
            return;
        }
        let mut mask = 0;
        for (bit, place) in places.iter_mut().enumerate() {
            mask |= i64::from(*place == least) << bit;
            *place = if *place == least { NO_PLACE } else { *place };
        }
        cells.push(entry(edge.cell(size, least), mask));
    }
}

impl Batch<'_> {
    fn places(&self, bit: usize, edge: Edge) -> &[u64] {
        let Feed { source, value, mirrored } = self.feeds[bit];
        self.shells[source].places(value, if mirrored { edge.opposite() } else { edge })
    }

    /// Whether all atoms have the same cells in this batch. That is usual: most claims have one, or equate them.
    fn atoms_agree(&self, symmetric: bool) -> bool {
        let agree_on = |&edge: &Edge| (1..self.feeds.len()).all(|bit| self.places(bit, edge) == self.places(0, edge));
        Edge::BOTH[..if symmetric { 1 } else { 2 }].iter().all(agree_on)
    }

    /// Appends the cells of the first atom as those of all. Counting the occupied edges, in place of
    /// branching on them, matters: their pattern is hard for the processor to predict.
    fn copy(&self, symmetric: bool, cells: &mut Vec<[i64; 3]>) {
        let (first_size, mask) = (self.shells[0].sizes().start, (1 << self.feeds.len()) - 1);
        let [upper, lower] = Edge::BOTH.map(|edge| self.places(0, edge));
        let (mut occupied, mut count) = ([0u16; 2 * BATCH], 0);
        let mut note = |index: usize, place: u64| {
            occupied[count % (2 * BATCH)] = index as u16;
            count += usize::from(place != NO_PLACE);
        };
        if symmetric {
            upper.iter().enumerate().for_each(|(slot, &place)| note(slot, place));
            cells.extend(occupied[..count].iter().flat_map(|&slot| {
                Edge::BOTH.map(|edge| entry(edge.cell(first_size + u64::from(slot), upper[usize::from(slot)]), mask))
            }));
        } else {
            for (slot, (&above, &below)) in upper.iter().zip(lower).enumerate() {
                note(2 * slot, above);
                note(2 * slot + 1, below);
            }
            cells.extend(occupied[..count].iter().map(|&index| {
                let (slot, edge) = (usize::from(index / 2), usize::from(index % 2));
                let (size, place) = (first_size + slot as u64, [upper, lower][edge][slot]);
                entry(
                    select_unpredictable(edge == 0, Edge::Upper.cell(size, place), Edge::Lower.cell(size, place)),
                    mask,
                )
            }));
        }
    }

    fn merge<const ATOMS: usize>(&self, cells: &mut Vec<[i64; 3]>) {
        let [upper, lower] = Edge::BOTH.map(|edge| std::array::from_fn::<_, ATOMS, _>(|bit| self.places(bit, edge)));
        for (slot, size) in self.shells[0].sizes().enumerate() {
            merge_edge(Edge::Upper, size, upper.map(|places| places[slot]), cells);
            merge_edge(Edge::Lower, size, lower.map(|places| places[slot]), cells);
        }
    }

    fn sort(&self, cells: &mut Vec<[i64; 3]>) {
        let mut found = Vec::new();
        for (bit, feed) in self.feeds.iter().enumerate() {
            let of_game = self.shells[feed.source].cells(feed.value);
            found.extend(of_game.map(|cell| (if feed.mirrored { cell.mirrored() } else { cell }, 1 << bit)));
        }
        // The stable sort makes use of the runs that are already in order.
        found.sort_by_key(|(cell, _)| *cell);
        let by_cell = found.chunk_by(|left, right| left.0 == right.0);
        cells.extend(by_cell.map(|same| entry(same[0].0, same.iter().fold(0, |mask, (_, bit)| mask | bit))));
    }
}
