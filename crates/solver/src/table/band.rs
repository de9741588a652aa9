//! The first few rows of a table, however far out, in memory proportional to their cells.
//!
//! A *row* holds the cells with one size of the small heap. Each value is the mex of its options. A slide along a row
//! has many options, so each of its lines keeps the set of values met so far. Any other move lowers the small heap or
//! is a single step, so its options are few and are looked up one by one.

use upto_limits::{Halt, Lease, Memory, Meter};

use super::rules::{IsTerminal, TableGame, Take, final_value};
use crate::sliding::Convention;

#[derive(Clone, Default)]
struct ValueSet {
    words: Vec<u64>,
    /// How many of the first words are full. A mex can skip them.
    full_words: usize,
}

impl ValueSet {
    fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }

    fn insert(&mut self, value: usize) {
        if self.words.len() <= value / 64 {
            self.words.resize(value / 64 + 1, 0);
        }
        self.words[value / 64] |= 1 << (value % 64);
        while self.word(self.full_words) == u64::MAX {
            self.full_words += 1;
        }
    }
}

#[derive(Default)]
struct Row {
    values: Vec<u32>,
    /// For each slide along the row, a set for each remainder modulo its stride.
    sets: Vec<Vec<ValueSet>>,
}

/// The cells where one of the heaps is small.
pub struct Band {
    game: TableGame,
    convention: Convention,
    small_heap: usize,
    rows: Vec<Row>,
    lease: Lease,
}

impl Band {
    /// For the cells where the heap numbered `small_heap`, 0 or 1, is small.
    pub fn new(game: TableGame, convention: Convention, small_heap: usize, memory: &Memory) -> Self {
        Self { game, convention, small_heap, rows: Vec::new(), lease: memory.empty_lease() }
    }

    /// The values computed so far where the small heap is `depth`, indexed by the other heap.
    pub fn row(&self, depth: usize) -> &[u32] {
        self.rows.get(depth).map_or(&[], |row| &row.values)
    }

    /// Computes the rows up to `depth` as far as `size`, or until `is_terminal` cannot tell.
    pub fn extend(&mut self, depth: usize, size: usize, is_terminal: IsTerminal, meter: &Meter) -> Result<(), Halt> {
        let turned = |take: &Take| [take[self.small_heap], take[1 - self.small_heap]];
        let (along, across): (Vec<_>, Vec<_>) = self.game.slides.iter().map(turned).partition(|take| take[0] == 0);
        let steps: Vec<_> = self.game.steps.iter().map(turned).collect();
        let sets_per_row: usize = along.iter().map(|take| take[1]).sum();
        // Twice what is filled, since vectors double.
        let bytes_per_cell = 8 + (sets_per_row * self.game.slides.len()).div_ceil(4);
        let length = |row| self.row(row).len().max(if row <= depth { size + 1 } else { 0 });
        let cells: usize = (0..self.rows.len().max(depth + 1)).map(length).sum();
        self.lease.resize((cells * bytes_per_cell) as u64)?;
        let mut marked = ValueSet::default();
        let mut options = Vec::new();
        for row in 0..=depth {
            if row == self.rows.len() {
                let sets = along.iter().map(|take| vec![ValueSet::default(); take[1]]).collect();
                self.rows.push(Row { values: Vec::new(), sets });
            }
            for column in self.row(row).len()..=size {
                meter.spend((1 + row * across.len()) as u64)?;
                let [x, y] = turned(&[row, column]);
                let Some(has_no_moves) = self.game.has_no_moves(x, y, is_terminal) else { return Ok(()) };
                options.clear();
                for (takes, most) in [(&across, usize::MAX), (&steps, 1)] {
                    for &[down, back] in takes {
                        let times = (1..=most).take_while(|times| times * down <= row && times * back <= column);
                        options.extend(times.map(|times| self.rows[row - times * down].values[column - times * back]));
                    }
                }
                let Row { values, sets } = &mut self.rows[row];
                let lines = || sets.iter().map(|sets| &sets[column % sets.len()]);
                let first_word = lines().map(|set| set.full_words).max().unwrap_or(0);
                let skipped = 64 * first_word;
                marked.words.clear();
                marked.full_words = 0;
                options
                    .iter()
                    .filter_map(|&value| (value as usize).checked_sub(skipped))
                    .for_each(|v| marked.insert(v));
                let seen = |word| lines().fold(marked.word(word - first_word), |seen, set| seen | set.word(word));
                let mut word = first_word;
                while seen(word) == u64::MAX {
                    word += 1;
                }
                let mex = 64 * word + seen(word).trailing_ones() as usize;
                let value = if has_no_moves { final_value(self.convention) } else { mex };
                for sets in sets {
                    let remainder = column % sets.len();
                    sets[remainder].insert(value);
                }
                values.push(value as u32);
            }
        }
        Ok(())
    }
}
