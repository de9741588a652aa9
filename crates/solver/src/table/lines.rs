//! For each line of each slide, the set of values met on it so far.
//!
//! A *line* is a maximal run of cells one stride apart. The options of a cell by a slide are the earlier cells of its
//! line, so its value is the mex of the union of these sets and of the values that its steps reach.
//!
//! A set is a bitset with a *summary*, which has a bit for each word that is full, so a mex tests about two words
//! however large it is. Words of the same index are stored together, so that neighbouring lines are close in memory.
//! The words are atomic only so that threads can hand lines on: two never work on one line at once.

use std::hint::select_unpredictable;
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use bytemuck::zeroed_vec;
use upto_limits::{Halt, Lease, Memory};

use super::STRIP;
use super::rules::{TableGame, Take};
use crate::bytes::{damaged, read_word, read_words, write_words};
use crate::processor::in_best_instructions;

const WORDS_FREED_AT_ONCE: usize = 1 << 18;
const CELLS_BETWEEN_LOOKS: usize = 32;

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
pub(super) struct Layout {
    pencils: Vec<Pencil>,
    stride: usize,
    words: usize,
    summaries: usize,
}

impl Layout {
    pub fn new(game: &TableGame, sizes: usize) -> Self {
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

    pub fn bytes(&self) -> u64 {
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

    /// Writes the sets' words in groups of 64: a mask of those that are not 0, and then those.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        write_words(out, &[self.sizes as u64])?;
        let mut words = Vec::new();
        self.bits.chunks(64).try_for_each(|group| {
            let group = || group.iter().map(|word| word.load(Relaxed));
            words.clear();
            words.push(group().rev().fold(0, |mask, word| mask << 1 | u64::from(word != 0)));
            words.extend(group().filter(|&word| word != 0));
            write_words(out, &words)
        })
    }

    /// Reads what [`Self::save`] wrote into sets that have room for no size yet.
    pub fn restore(&mut self, game: &TableGame, input: &mut dyn Read) -> io::Result<()> {
        match read_word(input)? {
            0 => return Ok(()),
            sizes @ ..0x1_0000_0000 => self.grow(game, sizes as usize).map_err(io::Error::other)?,
            _ => return Err(damaged()),
        }
        for first in (0..self.bits.len()).step_by(64) {
            let mask = read_word(input)?;
            let places = (first..first + 64).filter(|place| mask >> (place % 64) & 1 == 1);
            for (place, word) in places.zip(read_words(input, mask.count_ones() as usize)?) {
                self.bits.get(place).ok_or_else(damaged)?.store(word, Relaxed);
                if word == u64::MAX {
                    self.note_full(place % self.stride, place / self.stride);
                }
            }
        }
        Ok(())
    }

    pub fn contains(&self, line: usize, value: usize) -> bool {
        self.bits.get(value / 64 * self.stride + line).is_some_and(|word| word.load(Relaxed) >> (value % 64) & 1 == 1)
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
        in_best_instructions(
            #[inline(always)]
            || self.fill_cells(row, first_column, arm),
        );
    }

    #[inline(always)]
    fn fill_cells(&self, row: usize, first_column: usize, arm: &mut [u32]) {
        let (words, stride) = (&self.bits[..], self.stride);
        let first_diagonal = self.through(first_column, row).last().unwrap_or_default();
        let (summaries, mut opens) = self.first_open_summaries([row, first_column, first_diagonal], arm.len());
        for (index, slot) in arm.iter_mut().enumerate() {
            let (mut summary, mut open) = (summaries[index % STRIP], opens[index % STRIP]);
            let lines = [row, first_column + index, first_diagonal + index];
            // The row's first open words soon fill. Looking at every cell would make each wait for the last.
            if index % CELLS_BETWEEN_LOOKS == 0 {
                let in_row = self.full[summary * stride + row].load(Relaxed);
                for later in (index..index + CELLS_BETWEEN_LOOKS).map(|later| later % STRIP) {
                    opens[later] &= !select_unpredictable(summaries[later] == summary, in_row, 0);
                }
            }
            assert!(
                lines[0] < stride && lines[1] < stride && lines[2] < stride,
                "so that no word needs a test of its own"
            );
            *slot = loop {
                while open == 0 {
                    summary += 1;
                    let full = &self.full[summary * stride..];
                    open = !lines.iter().fold(0, |union, &line| union | full[line].load(Relaxed));
                }
                let word = 64 * summary + open.trailing_zeros() as usize;
                let bits = &words[word * stride..word * stride + stride];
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
    fn first_open_summaries(
        &self,
        [row, column, diagonal]: [usize; 3],
        cells: usize,
    ) -> ([usize; STRIP], [u64; STRIP]) {
        let (mut summaries, mut opens, mut across) = ([0; STRIP], [0; STRIP], [u64::MAX; STRIP]);
        opens[cells..].fill(1);
        for summary in self.low[row].load(Relaxed) as usize.. {
            let full = &self.full[summary * self.stride..];
            let (in_row, mut some_lack) = (full[row].load(Relaxed), false);
            if in_row == u64::MAX {
                continue;
            }
            let (columns, diagonals) = (&full[column..column + cells], &full[diagonal..diagonal + cells]);
            // Atomic loads are not vectorised, so they have a loop of their own.
            for cell in 0..cells.min(STRIP) {
                across[cell] = columns[cell].load(Relaxed) | diagonals[cell].load(Relaxed);
            }
            for cell in 0..STRIP {
                let lacks = opens[cell] == 0;
                summaries[cell] = select_unpredictable(lacks, summary, summaries[cell]);
                opens[cell] = select_unpredictable(lacks, !(in_row | across[cell]), opens[cell]);
                some_lack |= opens[cell] == 0;
            }
            if !some_lack {
                break;
            }
        }
        (summaries, opens)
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
