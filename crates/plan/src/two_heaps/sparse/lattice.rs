//! Checks the streamed cells of each value against the mex rule, at sizes that no table could hold.
//!
//! The stream keeps no history, and a far cell has millions of options. But take the lattice of cells whose heaps
//! are both multiples of a power of two, the *spacing*. Their options lie on one row, column and diagonal in every
//! `spacing`, so keeping the streamed cells on just those lines tells which options of a lattice cell have the
//! value. The spacing grows as the square root of the size, and later as the size, which keeps the memory flat. Nothing
//! here shares code or state with the solver.
//!
//! Two things are checked of the value `v`, away from terminals:
//! - No kept cell has a kept cell as an option.
//! - A lattice cell with no option of value `v` has the value `v`, or a lower one. A row holds each lower value at
//!   most once, so at most `v` such cells of a row may be missing from the stream.

use std::io::{self, Read, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use upto_solver::sliding::{Cell, SlidingGame};

use super::SparsePlan;
use crate::two_heaps::rule_audit::{CellsChecked, MexBroken};

const FIRST_SPACING: u64 = 64;
const WIDEST_SPACING: u64 = 1 << 29;
/// The spacing doubles once this many times its square is below the size.
const SIZES_PER_SQUARE: u64 = 16;
/// It also doubles past so many kept cells, while that leaves enough lines.
const MOST_KEPT: usize = 1 << 17;
const FEWEST_LINES: u64 = 1 << 12;
/// How many of the lattice's rows, and of its columns, are checked from end to end.
const CHECKED_LINES: u64 = 4;
/// How many of the farthest kept cells are checked.
const CHECKED_CELLS: usize = 512;

/// The moves that take `start` from the heaps, and then `stride` any number of times. A step has no stride.
#[derive(Clone, Copy, Debug)]
struct MoveFamily {
    start: Cell,
    stride: Option<Cell>,
}

impl MoveFamily {
    fn all_of(rules: &SlidingGame) -> Vec<Self> {
        let slides = [(1, 0), (0, 1)].into_iter().chain(rules.has_diagonal().then_some((1, 1)));
        let slides = slides.map(|(x, y)| Self { start: Cell { x, y }, stride: Some(Cell { x, y }) });
        let steps = rules.steps().iter().map(|&start| Self { start, stride: None });
        let rays = rules.rays().iter().map(|ray| Self { start: ray.start, stride: Some(ray.stride) });
        slides.chain(steps).chain(rays).collect()
    }

    /// Names the line through `cell` by a linear form that a stride leaves unchanged, modulo 2^64.
    fn line_from(self, cell: Cell) -> u64 {
        let stride = self.stride.unwrap_or(Cell { x: 1, y: 0 });
        stride.y.wrapping_mul(cell.x).wrapping_sub(stride.x.wrapping_mul(cell.y))
    }

    /// The line of the positions that can move to `option`.
    fn line_to(self, option: Cell) -> u64 {
        self.line_from(Cell { x: option.x + self.start.x, y: option.y + self.start.y })
    }

    fn leads(self, from: Cell, to: Cell) -> bool {
        let rest = from.x.checked_sub(to.x + self.start.x).zip(from.y.checked_sub(to.y + self.start.y));
        let Some((x, y)) = rest else { return false };
        let Some(stride) = self.stride else { return (x, y) == (0, 0) };
        let strides = x.checked_div(stride.x).unwrap_or_else(|| y / stride.y);
        (x, y) == (strides * stride.x, strides * stride.y)
    }
}

/// The game and value that one bit of the stream's masks stands for.
#[derive(Debug)]
struct Atom {
    rules: SlidingGame,
    families: Vec<MoveFamily>,
    value: u32,
    mirrored: bool,
}

impl Atom {
    fn position(&self, cell: &[i64; 3]) -> Cell {
        let cell = Cell { x: cell[0] as u64, y: cell[1] as u64 };
        if self.mirrored { cell.mirrored() } else { cell }
    }

    fn is_terminal(&self, cell: Cell) -> bool {
        self.rules.terminals().binary_search(&cell).is_ok()
    }
}

/// Negative if a slide from a lattice cell could reach the cell. A slide keeps a heap, or their difference, a multiple
/// of the spacing; and only a remainder of 0, less 1, is negative.
#[inline(always)]
fn slide_line_sign(&[x, y, _]: &[i64; 3], spacing: u64) -> i64 {
    let low_bits = spacing as i64 - 1;
    ((x & low_bits) - 1) | ((y & low_bits) - 1) | (((x - y) & low_bits) - 1)
}

/// The streamed cells that could be options of lattice cells.
#[derive(Debug)]
pub struct LatticeAudit {
    atoms: Vec<Atom>,
    has_only_slides: bool,
    spacing: u64,
    /// As the stream gave them: ascending in size.
    kept: Vec<[i64; 3]>,
    /// Whether it has seen the stream from size 0, and so can say that a cell has no option of a value.
    is_complete: bool,
}

impl LatticeAudit {
    pub(super) fn new(plan: &SparsePlan, is_complete: bool) -> Self {
        let atom = |feed: &super::Feed| {
            let rules = plan.sources[feed.source].rules.clone();
            Atom { families: MoveFamily::all_of(&rules), rules, value: feed.value, mirrored: feed.mirrored }
        };
        Self {
            atoms: plan.feeds.iter().map(atom).collect(),
            has_only_slides: plan.sources.iter().all(|source| source.rules.is_plain()),
            spacing: FIRST_SPACING,
            kept: Vec::new(),
            is_complete,
        }
    }

    /// Whether the cell lies on a line along which a lattice cell might move to it.
    fn is_watched(&self, cell: &[i64; 3]) -> bool {
        let on_a_line = |atom: &Atom| {
            atom.families.iter().any(|family| family.line_to(atom.position(cell)) & (self.spacing - 1) == 0)
        };
        if self.has_only_slides { slide_line_sign(cell, self.spacing) < 0 } else { self.atoms.iter().any(on_a_line) }
    }

    /// Must be shown every cell of the stream, once and in order. The cells come in groups of `IMAGES`: each alone,
    /// or each followed by its mirror image, which halves the cost.
    pub(super) fn observe<const IMAGES: usize>(&mut self, cells: &[[i64; 3]]) {
        let Some(last) = cells.last() else { return };
        let size = last[0].max(last[1]) as u64;
        while SIZES_PER_SQUARE * self.spacing < size / self.spacing
            || (self.kept.len() > MOST_KEPT && size / self.spacing > FEWEST_LINES && self.spacing < WIDEST_SPACING)
        {
            self.spacing *= 2;
            self.kept = std::mem::take(&mut self.kept).into_iter().filter(|cell| self.is_watched(cell)).collect();
        }

        let (groups, rest) = cells.as_chunks::<16>();
        for group in groups {
            let signs =
                (0..16 / IMAGES).fold(0, |signs, index| signs | slide_line_sign(&group[index * IMAGES], self.spacing));
            if signs < 0 || !self.has_only_slides {
                self.keep_watched(group);
            }
        }
        self.keep_watched(rest);
    }

    #[inline(never)]
    fn keep_watched(&mut self, cells: &[[i64; 3]]) {
        for cell in cells {
            if self.is_watched(cell) {
                self.kept.push(*cell);
            }
        }
    }

    /// Checks cells of sizes up to `last`, which the stream must have reached.
    pub(super) fn check(&self, last: u64) -> Result<CellsChecked, MexBroken> {
        let mut checked = CellsChecked::default();
        for (bit, atom) in self.atoms.iter().enumerate() {
            let of_atom = self.kept.iter().filter(|cell| cell[2] >> bit & 1 == 1).map(|cell| atom.position(cell));
            let cells: Vec<Cell> = of_atom.filter(|cell| cell.size() <= last).collect();
            let lines = Lines::new(atom, &cells, self.spacing);
            for &cell in cells.iter().rev().take(CHECKED_CELLS).filter(|&&cell| !atom.is_terminal(cell)) {
                if lines.holds_an_option_of(cell) {
                    return Err(MexBroken(cell));
                }
                checked.add(cell);
            }
            if self.is_complete {
                self.check_for_missing_cells(&lines, &cells, last, &mut checked)?;
            }
        }
        Ok(checked)
    }

    fn check_for_missing_cells(
        &self,
        lines: &Lines,
        cells: &[Cell],
        last: u64,
        checked: &mut CellsChecked,
    ) -> Result<(), MexBroken> {
        let on_lattice = |cell: &&Cell| (cell.x | cell.y).is_multiple_of(self.spacing);
        let streamed: FxHashSet<&Cell> = cells.iter().filter(on_lattice).collect();
        let is_missing = |cell: &Cell| {
            !lines.holds_an_option_of(*cell) && !streamed.contains(cell) && !lines.atom.is_terminal(*cell)
        };
        let count = last / self.spacing;
        for line in (0..CHECKED_LINES).map(|turn| count - count * turn / (2 * CHECKED_LINES)).filter(|&line| line > 0) {
            let row = (0..=line).map(|place| Cell { x: place * self.spacing, y: line * self.spacing });
            for edge in [row.clone().collect::<Vec<_>>(), row.map(Cell::mirrored).collect()] {
                if let Some(cell) = edge.iter().copied().filter(is_missing).nth(lines.atom.value as usize) {
                    return Err(MexBroken(cell));
                }
                edge.into_iter().for_each(|cell| checked.add(cell));
            }
        }
        Ok(())
    }

    pub(super) fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        let head = [self.is_complete.into(), self.spacing as i64, self.kept.len() as i64];
        let words = head.into_iter().chain(self.kept.iter().flatten().copied());
        out.write_all(&words.flat_map(i64::to_le_bytes).collect::<Vec<u8>>())
    }

    pub(super) fn restore(plan: &SparsePlan, input: &mut dyn Read) -> io::Result<Self> {
        let mut word = || {
            let mut bytes = [0; 8];
            input.read_exact(&mut bytes)?;
            let word = i64::from_le_bytes(bytes);
            if word < 0 { Err(io::Error::from(io::ErrorKind::InvalidData)) } else { Ok(word) }
        };
        let mut audit = Self::new(plan, word()? != 0);
        audit.spacing = (word()? as u64).clamp(FIRST_SPACING, WIDEST_SPACING).next_power_of_two();
        audit.kept = (0..word()?).map(|_| Ok([word()?, word()?, word()?])).collect::<io::Result<_>>()?;
        Ok(audit)
    }
}

/// The kept cells of one atom, by the lines along which they can be reached.
struct Lines<'a> {
    atom: &'a Atom,
    /// The key is a family's number and a line.
    cells: FxHashMap<(usize, u64), Vec<Cell>>,
}

impl<'a> Lines<'a> {
    fn new(atom: &'a Atom, kept: &[Cell], spacing: u64) -> Self {
        let mut cells = FxHashMap::<_, Vec<Cell>>::default();
        for (number, family) in atom.families.iter().enumerate() {
            for &cell in kept.iter().filter(|&&cell| family.line_to(cell).is_multiple_of(spacing)) {
                cells.entry((number, family.line_to(cell))).or_default().push(cell);
            }
        }
        Self { atom, cells }
    }

    fn holds_an_option_of(&self, cell: Cell) -> bool {
        self.atom.families.iter().enumerate().any(|(number, family)| {
            let on_line = self.cells.get(&(number, family.line_from(cell)));
            on_line.into_iter().flatten().any(|&option| family.leads(cell, option))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use upto_limits::Meter;

    use super::*;

    const LAST: i64 = 2_000_000;

    /// The audit of a variant of Wythoff's game with these further moves, after `spoil` changes or drops each far cell.
    fn audit(moves: &str, value: u32, spoil: impl Fn([i64; 3]) -> Option<[i64; 3]>) -> Result<CellsChecked, MexBroken> {
        let text = format!(
            "[game.g]\nposition = '(x, y)'\nterminal = 'x + y <= 2'\nmoves = ['(x - k, y) for k in 1..x', \
             '(x, y - k) for k in 1..y', '(x - k, y - k) for k in 1..min(x, y)', {moves}]\n\
             [claim.c]\nfor = 'x >= 0, y >= 0'\nwhere = 'g.grundy(x, y) == {value}'\nholds = 'x*y != 5'"
        );
        let program = Arc::new(upto_lang::load(&text, &Default::default()).unwrap());
        let plan = crate::two_heaps::plan_sparse(&program, &program.claims[0]).unwrap();
        let (meter, mut cells) = (Meter::unlimited(), Vec::new());
        plan.stream(meter.memory()).advance(LAST, &mut cells, &meter).unwrap();
        let far = |cell: &[i64; 3]| cell[0].max(cell[1]) > 1_000_000;
        let cells: Vec<_> =
            cells.into_iter().filter_map(|cell| if far(&cell) { spoil(cell) } else { Some(cell) }).collect();
        let mut audit = LatticeAudit::new(&plan, true);
        cells.chunks(1000).for_each(|batch| audit.observe::<1>(batch));
        // Cells that come with their mirror images have a quicker path, which must keep the same ones.
        let mirrored: Vec<_> =
            cells.iter().filter(|[x, y, _]| x < y).flat_map(|&[x, y, mask]| [[x, y, mask], [y, x, mask]]).collect();
        let [mut singly, mut in_pairs] = [(); 2].map(|()| LatticeAudit::new(&plan, true));
        for batch in mirrored.chunks(1000) {
            singly.observe::<1>(batch);
            in_pairs.observe::<2>(batch);
        }
        assert!(moves == "'(x - 1, y - 3)'" || singly.kept == in_pairs.kept);
        audit.check(LAST as u64)
    }

    #[test]
    fn true_cells_pass_and_cells_that_go_wrong_far_out_do_not() {
        for (moves, value) in [("", 0), ("", 2), ("'(x - 1, y - 2)', '(x - 2, y - 1)'", 0), ("'(x - 1, y - 3)'", 1)] {
            assert!(audit(moves, value, Some).unwrap().farthest > 1_990_000, "{moves}");
            assert!(audit(moves, value, |_| None).is_err(), "dropped: {moves}");
            assert!(audit(moves, value, |cell| (cell[0] % 7 != 0).then_some(cell)).is_err(), "thinned: {moves}");
            assert!(audit(moves, value, |[x, y, mask]| Some([x & !1, y, mask])).is_err(), "moved: {moves}");
        }
    }
}
