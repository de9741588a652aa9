//! For each line of each slide, the set of values met on it so far.
//!
//! A *line* is a maximal run of cells one stride apart. The options of a cell by a slide are the earlier cells of its
//! line, so its value is the mex of the union of these sets and of the values that its steps reach.
//!
//! A set is a bitset with a *summary*, which has a bit for each word that is full, so a mex tests about two words
//! however large it is. Words of the same index are stored together, so that neighbouring lines are close in memory.
//! The words are atomic only so that threads can hand lines on: two never work on one line at once.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use bytemuck::zeroed_vec;
use upto_limits::{Halt, Lease, Memory};

use super::STRIP;
use super::rules::{TableGame, Take};

const WORDS_FREED_AT_ONCE: usize = 1 << 18;

/// The parallel lines of one slide, numbered from `start` to `end`.
struct Pencil {
    /// The slide's stride in lowest terms.
    direction: Take,
    /// The greatest common divisor of the stride's parts: this many lines interleave on each straight line.
    interleaved: usize,
    start: usize,
    /// The number of the line through `(0, 0)`.
    origin: usize,
    end: usize,
}

pub(super) struct Lines {
    /// There is room for the cells of every size below this.
    pub sizes: usize,
    pencils: Vec<Pencil>,
    /// Word `w` of a line's set, or of its summary, is at index `w * stride + line`.
    stride: usize,
    bits: Vec<AtomicU64>,
    /// The summaries.
    full: Vec<AtomicU64>,
    /// How many of a line's first summary words are full.
    low: Vec<AtomicU32>,
    lease: Lease,
}

/// Where the lines of the cells below some size lie, and the room that their sets need.
struct Layout {
    pencils: Vec<Pencil>,
    stride: usize,
    words: usize,
    summaries: usize,
}

impl Layout {
    fn new(game: &TableGame, sizes: usize) -> Self {
        // In a symmetric game a column is the row of the same number, and `x >= y`.
        let mut slides = game.slides.clone();
        if game.symmetric {
            slides = [[0, 1], [1, 1]].into_iter().filter(|slide| game.slides.contains(slide)).collect();
        }
        let (mut pencils, mut end) = (Vec::new(), 0);
        for [x, y] in slides {
            let interleaved = (1..=x.max(y)).rfind(|factor| x % factor == 0 && y % factor == 0).unwrap_or(1);
            let (start, origin) = (end, end + if game.symmetric { 0 } else { x * sizes });
            end = origin + y * sizes + interleaved;
            pencils.push(Pencil { direction: [x / interleaved, y / interleaved], interleaved, start, origin, end });
        }
        // Away from a power of two, lest the words of a line compete for one place in the cache.
        let stride = end.next_multiple_of(512) + 72;
        let words = game.value_limit(sizes) / 64 + 1;
        let summaries = words / 64 + 1;
        Self { pencils, stride, words, summaries }
    }

    fn bytes(&self) -> u64 {
        (8 * self.stride as u64).saturating_mul((self.words + self.summaries + 1) as u64)
    }
}

impl Lines {
    /// Empty sets with room for no size.
    pub fn none(memory: &Memory) -> Self {
        let lease = memory.empty_lease();
        Self { sizes: 0, pencils: Vec::new(), stride: 1, bits: Vec::new(), full: Vec::new(), low: Vec::new(), lease }
    }

    /// Makes room for the cells below `sizes`. The old sets are freed as they are copied, so the two are never whole in
    /// memory at once. A halt leaves all as it was.
    pub fn grow(&mut self, game: &TableGame, sizes: usize) -> Result<(), Halt> {
        let layout = Layout::new(game, sizes);
        self.lease.resize(layout.bytes())?;
        let Layout { pencils, stride, words, summaries } = layout;
        let spans = self.pencils.iter().zip(&pencils);
        let moves: Vec<_> =
            spans.map(|(from, to)| (from.start..from.end, from.start + to.origin - from.origin)).collect();
        // These zeros are not written, so the system need not supply a page until it is used.
        let (bits, full): (Vec<AtomicU64>, Vec<AtomicU64>) =
            (zeroed_vec(words * stride), zeroed_vec(summaries * stride));
        for (source, target) in [(&mut self.bits, &bits), (&mut self.full, &full)] {
            for index in (0..source.len() / self.stride).rev() {
                for (lines, start) in &moves {
                    let old = source[index * self.stride..][lines.clone()].iter().map(|word| word.load(Relaxed));
                    let pairs = old.zip(&target[index * stride + start..]);
                    pairs.filter(|&(word, _)| word != 0).for_each(|(word, new)| new.store(word, Relaxed));
                }
                source.truncate(index * self.stride);
                if source.capacity() - source.len() > WORDS_FREED_AT_ONCE {
                    source.shrink_to_fit();
                }
            }
        }
        let low: Vec<_> = (0..stride).map(|_| AtomicU32::new(0)).collect();
        for (lines, start) in moves {
            self.low[lines].iter().zip(&low[start..]).for_each(|(old, new)| new.store(old.load(Relaxed), Relaxed));
        }
        self.sizes = sizes;
        self.pencils = pencils;
        self.stride = stride;
        (self.bits, self.full, self.low) = (bits, full, low);
        Ok(())
    }

    /// The line of each pencil through a cell.
    pub fn through(&self, x: usize, y: usize) -> impl Iterator<Item = usize> {
        self.pencils.iter().map(move |&Pencil { direction: [a, b], interleaved, origin, .. }| {
            let phase = if interleaved == 1 { 0 } else { x.checked_div(a).unwrap_or(y) % interleaved };
            origin + b * x * interleaved + phase - a * y * interleaved
        })
    }

    /// The least value on none of the lines and not among `others`.
    #[inline(always)]
    pub fn mex(&self, lines: &[usize], others: &[usize]) -> usize {
        let union = |words: &[AtomicU64], index: usize| {
            lines.iter().fold(0, |union, line| union | words[index * self.stride + line].load(Relaxed))
        };
        let mut summary = lines.iter().fold(0, |low, &line| low.max(self.low[line].load(Relaxed))) as usize;
        loop {
            let mut open = !union(&self.full, summary);
            while open != 0 {
                let word = 64 * summary + open.trailing_zeros() as usize;
                let mark = |seen: u64, value: &usize| seen | u64::from(value / 64 == word) << (value % 64);
                let seen = others.iter().fold(union(&self.bits, word), mark);
                if seen != u64::MAX {
                    return 64 * word + seen.trailing_ones() as usize;
                }
                open &= open - 1;
            }
            summary += 1;
        }
    }

    #[inline(always)]
    pub fn insert(&self, lines: &[usize], value: usize) {
        for &line in lines {
            let word = &self.bits[value / 64 * self.stride + line];
            let bits = word.load(Relaxed) | 1 << (value % 64);
            word.store(bits, Relaxed);
            if bits == u64::MAX {
                self.note_full(line, value / 64);
            }
        }
    }

    /// [`Self::mex`] and [`Self::insert`] along an arm, for a symmetric game of rows, columns and diagonals alone.
    #[inline(never)]
    pub fn fill_arm(&self, row: usize, first_column: usize, arm: &mut [u32]) {
        let first_diagonal = self.through(first_column, row).last().unwrap_or_default();
        let starts = self.first_open_summaries([row, first_column, first_diagonal], arm.len());
        for (index, (slot, (mut summary, mut open))) in arm.iter_mut().zip(starts).enumerate() {
            let lines = [row, first_column + index, first_diagonal + index];
            *slot = loop {
                while open == 0 {
                    summary += 1;
                    let full = &self.full[summary * self.stride..];
                    open = !lines.iter().fold(0, |union, &line| union | full[line].load(Relaxed));
                }
                let word = 64 * summary + open.trailing_zeros() as usize;
                let bits = &self.bits[word * self.stride..];
                let seen = lines.map(|line| bits[line].load(Relaxed));
                let unseen = !(seen[0] | seen[1] | seen[2]);
                if unseen != 0 {
                    for at in 0..3 {
                        let more = seen[at] | (unseen & unseen.wrapping_neg());
                        bits[lines[at]].store(more, Relaxed);
                        if more == u64::MAX {
                            self.note_full(lines[at], word);
                        }
                    }
                    break (64 * word) as u32 + unseen.trailing_zeros();
                }
                open &= open - 1;
            };
        }
    }

    /// For each cell of an arm, the index of the first summary word that shows a word full on none of the cell's lines,
    /// and a mask of such words. Finding them for all cells at once saves a mispredicted branch for each cell. A word
    /// that fills meanwhile costs only a wasted test.
    #[inline(always)]
    fn first_open_summaries(&self, [row, column, diagonal]: [usize; 3], cells: usize) -> [(usize, u64); STRIP] {
        let mut starts = [(0, 0); STRIP];
        for summary in self.low[row].load(Relaxed) as usize.. {
            let full = &self.full[summary * self.stride..];
            let (in_row, mut some_lack) = (full[row].load(Relaxed), false);
            if in_row == u64::MAX {
                continue;
            }
            for ((start, column), diagonal) in starts[..cells].iter_mut().zip(&full[column..]).zip(&full[diagonal..]) {
                let (lacks, open) = (start.1 == 0, !(in_row | column.load(Relaxed) | diagonal.load(Relaxed)));
                *start = (select_unpredictable(lacks, summary, start.0), select_unpredictable(lacks, open, start.1));
                some_lack |= start.1 == 0;
            }
            if !some_lack {
                break;
            }
        }
        starts
    }

    #[cold]
    fn note_full(&self, line: usize, word: usize) {
        let summary = |index: usize| &self.full[index * self.stride + line];
        summary(word / 64).store(summary(word / 64).load(Relaxed) | 1 << (word % 64), Relaxed);
        let mut low = self.low[line].load(Relaxed);
        while summary(low as usize).load(Relaxed) == u64::MAX {
            low += 1;
        }
        self.low[line].store(low, Relaxed);
    }
}
