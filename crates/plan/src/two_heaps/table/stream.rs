//! The cells of a table with their values, a strip at a time.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::OnceLock;

use upto_games::recognise::FARTHEST_IN_TABLE;
use upto_lang::reference::Reference;
use upto_limits::{Halt, Memory, Meter};
use upto_logic::symbolic::planning_meter;
use upto_solver::sliding::Cell;
use upto_solver::table::{Band, STRIP, Strip, Table};

use super::targets::{FIRST_ROWS, Targets};
use super::{TablePlan, TableRow};
use crate::two_heaps::rule_audit::{CellsChecked, MexBroken};

/// Enough to list the options of all the cells that are audited, in a table of a few hours.
const STEPS_FOR_TARGETS: u64 = 10_000_000;

impl TablePlan {
    /// The rows of the sizes up to `last`, or as far as a table can go.
    pub fn stream(&self, last: Option<usize>, memory: &Memory) -> TableStream {
        let last = last.filter(|&last| last < FARTHEST_IN_TABLE);
        let table = Table::new(self.rules.moves.clone(), self.convention, last.map(|last| last + 1), memory);
        TableStream { plan: self.clone(), table, last: last.unwrap_or(FARTHEST_IN_TABLE), targets: OnceLock::new() }
    }
}

/// Hands out strips in order. Threads share it.
pub struct TableStream {
    plan: TablePlan,
    table: Table,
    last: usize,
    targets: OnceLock<Targets>,
}

impl TableStream {
    /// How many consecutive sizes a strip covers.
    pub const STRIP: usize = STRIP;

    /// The greatest size that is streamed.
    pub fn last_size(&self) -> usize {
        self.last
    }

    /// About how much memory it takes at this size.
    pub fn bytes_at(&self, size: f64) -> f64 {
        self.table.bytes_at(size.clamp(0.0, FARTHEST_IN_TABLE as f64) as usize)
    }

    fn targets(&self) -> &Targets {
        self.targets.get_or_init(|| self.targets_from(0))
    }

    fn targets_from(&self, first: usize) -> Targets {
        let TablePlan { program, rules, game, .. } = &self.plan;
        let mut reference = Reference::exact(program, planning_meter(STEPS_FOR_TARGETS));
        let bound = Some(self.last).filter(|&last| last < FARTHEST_IN_TABLE);
        Targets::new(first, bound, |cell| rules.options(&mut reference, *game, cell))
    }

    /// Writes what a later stream needs to go on. Gives the size at which that would start.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<usize> {
        self.table.save(out)
    }

    /// For a new stream. What is read is tested against the first rows, which another solver computes afresh. Gives the size
    /// at which the stream starts.
    pub fn restore(&self, input: &mut dyn Read, meter: &Meter) -> io::Result<usize> {
        let (first, TablePlan { program, rules, convention, .. }) = (self.table.restore(input)?, &self.plan);
        let mut bands =
            [0, 1].map(|small_heap| Band::new(rules.moves.clone(), *convention, small_heap, meter.memory()));
        for band in &mut bands {
            band.extend(FIRST_ROWS - 1, first, &mut rules.terminal_test(program), meter).map_err(io::Error::other)?;
        }
        let known = |cell: Cell| {
            let row = bands[usize::from(cell.x > cell.y)].row(cell.place() as usize);
            row.get(cell.size() as usize).copied().filter(|_| cell.size() < first as u64)
        };
        let cells = (0..FIRST_ROWS as u64).flat_map(|x| (0..first as u64).map(move |y| Cell { x, y }));
        let is_lost = |cell: &Cell| {
            known(*cell).is_some_and(|value| !self.table.has_met(cell.x as usize, cell.y as usize, value))
        };
        if let Some(cell) = cells.flat_map(|cell| [cell, cell.mirrored()]).find(is_lost) {
            return Err(io::Error::other(MexBroken(cell)));
        }
        self.targets.get_or_init(|| self.targets_from(first)).recall(known);
        Ok(first)
    }

    /// Checks some of the cells streamed, of sizes up to `last`, against the mex rule.
    pub fn check_mex_rule(&self, last: u64) -> Result<CellsChecked, MexBroken> {
        self.targets().check(last, self.plan.convention)
    }

    /// The next strip that no thread has taken. `None` once they pass the last size.
    pub fn next_strip(&self, meter: &Meter) -> Result<Option<TableStrip<'_>>, Halt> {
        Ok(self.table.next_strip(self.last, meter)?.map(|strip| TableStrip { stream: self, strip }))
    }
}

/// A strip to compute at once, since later ones wait for it.
pub struct TableStrip<'s> {
    stream: &'s TableStream,
    strip: Strip<'s>,
}

impl TableStrip<'_> {
    /// The sizes that it covers. The last strip may reach beyond the last size that is streamed.
    pub fn sizes(&self) -> Range<usize> {
        self.strip.sizes()
    }

    /// Shows each cell (only those with `x <= y` if the plan is halved) to `visit` once, in no useful order, with the number of
    /// its part: 0 up to the last size that is streamed, and 1 beyond it. `None` means that all must be discarded, because the terminal condition could not be evaluated.
    pub fn compute(self, visit: &mut dyn FnMut(usize, &[TableRow])) -> Option<()> {
        let (TableStream { plan, last, .. }, mut rows) = (self.stream, Vec::with_capacity(2 * STRIP));
        let mut watch = self.stream.targets().watch(self.strip.sizes().start);
        let mirror_weight = i64::from(plan.with_mirror) << 32;
        self.strip.compute(&mut plan.rules.terminal_test(&plan.program), &mut |hook| {
            watch.observe(hook.depth as u64, hook.first_size as u64, hook.arms);
            let within = (last + 1).saturating_sub(hook.first_size).min(hook.arms[0].len());
            for (part, places) in
                [0..within, within..hook.arms[0].len()].into_iter().enumerate().filter(|(_, places)| !places.is_empty())
            {
                let (depth, first) = (hook.depth as i64, (hook.first_size + places.start) as i64);
                let cells = hook.arms[0][places.clone()].iter().zip(&hook.arms[1][places]).enumerate();
                let cells =
                    cells.map(|(index, (&wide, &tall))| (first + index as i64, i64::from(wide), i64::from(tall)));
                rows.clear();
                rows.extend(cells.clone().map(|(size, wide, tall)| [depth, size, tall + wide * mirror_weight]));
                if !plan.is_halved {
                    let off_diagonal = cells.skip(usize::from(first == depth));
                    rows.extend(off_diagonal.map(|(size, wide, tall)| [size, depth, wide + tall * mirror_weight]));
                }
                visit(part, &rows);
            }
        })
    }
}
