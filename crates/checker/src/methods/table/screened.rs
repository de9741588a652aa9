//! What compiled code made of the cells of some sizes.

use std::ops::Range;

use upto_native::Runner;
use upto_number::Assumptions;
use upto_plan::two_heaps::TableRow;

/// With more suspects than this in a strip, the plain sweep does better.
const MOST_SUSPECTS: usize = 1 << 12;

pub(super) fn size(row: &TableRow) -> usize {
    row[0].max(row[1]) as usize
}

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Screened {
    pub sizes: Range<usize>,
    /// The cells that fail or are undecided, in order.
    pub suspects: Vec<TableRow>,
    /// The list is complete for the sizes below this.
    pub end: usize,
    /// The least size at which `where` admits a cell.
    pub first_admitted: Option<usize>,
    assumptions: u8,
}

impl Screened {
    pub fn new(sizes: Range<usize>) -> Self {
        Self { suspects: Vec::new(), end: sizes.end, first_admitted: None, assumptions: 0, sizes }
    }

    pub fn give_up(&mut self) {
        self.end = self.sizes.start;
    }

    /// If the table is halved, each row stands for its mirror image too.
    pub fn take_in(&mut self, runner: &mut Runner, rows: &[TableRow], is_halved: bool) {
        let mut next = 0;
        while next < rows.len() && self.end > self.sizes.start {
            match runner.test_rows(rows.as_flattened(), rows[next].len(), next) {
                Ok(None) => break,
                Ok(Some((index, _))) => {
                    let [x, y, value] = rows[index];
                    self.suspects.push([x, y, value]);
                    self.suspects.extend((is_halved && x != y).then_some([y, x, value]));
                    next = index + 1;
                }
                Err(_) => self.give_up(),
            }
        }
        if runner.take_admitted() && self.first_admitted != Some(self.sizes.start) {
            for row in rows {
                let is_sooner = self.first_admitted.is_none_or(|first| size(row) < first);
                if is_sooner && runner.test_rows(row, row.len(), 0).is_ok() && runner.take_admitted() {
                    self.first_admitted = Some(size(row));
                }
            }
        }
        if self.suspects.len() > 2 * MOST_SUSPECTS {
            self.keep_least();
        }
    }

    pub fn finish(&mut self, assumptions: Assumptions) {
        self.assumptions = assumptions.to_bits();
        self.keep_least();
    }

    pub fn assumptions(&self) -> Assumptions {
        Assumptions::from_bits(self.assumptions)
    }

    fn keep_least(&mut self) {
        self.suspects.sort_unstable_by_key(|row| (size(row), *row));
        self.end = self.suspects.get(MOST_SUSPECTS).map_or(self.end, size).min(self.end);
        self.suspects.retain(|row| size(row) < self.end);
    }
}
