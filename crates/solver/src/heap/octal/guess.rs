//! For each heap in turn, the least common value that is no option. That is its Grundy value, unless it is rare.
//!
//! A split of common value has a rare part, and a common *partner* at a fixed distance below the heap. Each recent heap
//! keeps its value as a set with one member, so the options that one rare part gives to many consecutive heaps are a union
//! of consecutive words. Sets hold ranks, 32 to a word; the words for the same ranks form a *plane*.

use upto_limits::{Halt, Lease, Memory};

use super::{CALM, Mask, OctalCode, reserve};
use crate::processor::in_best_instructions;

/// The heaps that are served at once. Partners that are nearer than this are looked up one by one...
const LANES: usize = 64;
/// ...and so are those that are farther than this.
const FARTHEST: usize = 1 << 17;
/// With more, the unions cost as much as marking each option.
const MOST_PLANES: usize = 16;
/// The sets move back to the start of their planes after so many heaps, at the least.
const LEAST_SLACK: usize = 1 << 12;

pub(super) struct Guesser {
    mask: Mask,
    /// The values that were known at the start, and then the guesses.
    values: Vec<u16>,
    has_stopped: bool,
    /// By plane, then by heap from `origin` on. A rare heap has the empty set.
    sets: Vec<u32>,
    origin: usize,
    width: usize,
    /// The greatest distance of a partner that is read from `sets`.
    reach: usize,
    /// For each plane of options: where the partners' words lie, from those of the heap `reach` below. They are grouped by
    /// the low five bits of the rare part's rank, in the order of the Gray code.
    partners: Vec<[Vec<u32>; 32]>,
    /// The other options that may be common: the distance of a heap, and the value that is added to its own.
    singles: Vec<(usize, u16)>,
    lease: Lease,
}

impl Guesser {
    /// `None` if it would not pay, or does not fit.
    pub fn new(code: &OctalCode, mask: Mask, values: &[u16], rare: &[(u32, u16)], memory: &Memory) -> Option<Self> {
        let last_rare = rare.last().map_or(0, |&(heap, _)| heap as usize);
        // Then every rare heap is a part of some split, and no move takes a whole heap.
        (mask.bits != 0 && code.digits().len() < CALM / 2 && last_rare + CALM / 2 < values.len()).then_some(())?;
        let planes = values.iter().map(|&value| mask.rank(value)).max()? / 32 + 1;
        let parts = code
            .taken_by_splits()
            .flat_map(|taken| rare.iter().map(move |&(heap, value)| (heap as usize + taken, value)));
        let (by_words, mut singles): (Vec<_>, Vec<_>) = parts.partition(|part| (LANES..FARTHEST).contains(&part.0));
        singles.extend(code.takes(OctalCode::ONE_HEAP).map(|taken| (taken, 0)));
        let reach = by_words.iter().map(|part| part.0).max().unwrap_or(0);
        // An odd multiple of the lanes, lest the planes compete for one place in the cache.
        let width = (reach + reach.max(LEAST_SLACK)).next_multiple_of(2 * LANES) + LANES;
        (planes <= MOST_PLANES).then_some(())?;
        let lease = memory.lease((planes * (4 * width + 8 * by_words.len()) + 2 * values.len()) as u64).ok()?;
        let for_plane = |plane: usize| {
            std::array::from_fn(|step| {
                let group = by_words.iter().filter(|part| mask.rank(part.1) % 32 == step ^ step >> 1);
                let sources = group.map(|&(distance, value)| (distance, plane ^ (mask.rank(value) / 32)));
                let sources = sources.filter(|&(_, source)| source < planes);
                sources.map(|(distance, source)| (source * width + reach - distance) as u32).collect()
            })
        };
        let (sets, partners) = (vec![0; planes * width], (0..planes).map(for_plane).collect());
        let mut guesser = Self {
            mask,
            values: values.into(),
            has_stopped: false,
            sets,
            origin: 0,
            width,
            reach,
            partners,
            singles,
            lease,
        };
        guesser.start_again(values);
        Some(guesser)
    }

    pub fn values(&self) -> &[u16] {
        &self.values
    }

    pub fn make_room(&mut self, count: usize) -> Result<(), Halt> {
        let more = count.saturating_sub(self.values.len());
        reserve(&mut self.values, more, &mut self.lease)
    }

    /// Guesses on, a multiple of the lanes, up to `count` values. It stops for good at a guess that reaches `limit` or the
    /// end of the last plane.
    pub fn extend(&mut self, count: usize, limit: usize) {
        if !self.has_stopped {
            let mut values = std::mem::take(&mut self.values);
            in_best_instructions(
                #[inline(always)]
                || self.append(&mut values, count, limit),
            );
            (self.has_stopped, self.values) = (values.len() < count, values);
        }
    }

    fn start_again(&mut self, values: &[u16]) {
        self.sets.fill(0);
        self.origin = values.len() - self.reach;
        for (heap, &value) in values.iter().enumerate().skip(self.origin) {
            if self.mask.is_common(heap, value) {
                self.keep(heap, self.mask.rank(value));
            }
        }
    }

    #[inline(always)]
    fn keep(&mut self, heap: usize, rank: usize) {
        self.sets[rank / 32 * self.width + heap - self.origin] = 1 << (rank % 32);
    }

    #[inline(always)]
    fn append(&mut self, values: &mut Vec<u16>, count: usize, limit: usize) {
        let (mask, planes, mut options) = (self.mask, self.partners.len(), [[0; LANES]; MOST_PLANES]);
        while values.len() < count {
            if values.len() + LANES > self.origin + self.width {
                self.start_again(values);
            }
            let sets = &self.sets[values.len() - self.reach - self.origin..];
            for (options, partners) in options.iter_mut().zip(&self.partners) {
                *options = union(sets, partners);
            }
            for lane in 0..LANES {
                let heap = values.len();
                // Equal halves are left out, since 0 is rare wherever there are any.
                for &(distance, added) in &self.singles {
                    let value = values[heap - distance] ^ added;
                    if let Some(plane) = options.get_mut(mask.rank(value) / 32) {
                        plane[lane] |= u32::from(mask.is_common(heap, value)) << (mask.rank(value) % 32);
                    }
                }
                let mut rank = None;
                for (plane, options) in options[..planes].iter().enumerate().rev() {
                    let first = 32 * plane + options[lane].trailing_ones() as usize;
                    rank = std::hint::select_unpredictable(options[lane] == u32::MAX, rank, Some(first));
                }
                let Some(rank) = rank.filter(|&rank| usize::from(mask.common_value(heap, rank)) < limit) else {
                    return;
                };
                self.keep(heap, rank);
                values.push(mask.common_value(heap, rank));
            }
        }
    }
}

/// The options of consecutive heaps in one plane. Flipping one bit of every rank after each group flips, in all, just the bits
/// that the group's rare parts have.
#[inline(always)]
fn union(sets: &[u32], partners: &[Vec<u32>; 32]) -> [u32; LANES] {
    let mut options = [0; LANES];
    for (step, group) in partners.iter().enumerate() {
        for &start in group {
            let words = &sets[start as usize..start as usize + LANES];
            for lane in 0..LANES {
                options[lane] |= words[lane];
            }
        }
        let shift = 1 << (step + 1).trailing_zeros().min(4);
        let lower = u32::MAX / ((1 << shift) + 1);
        for set in &mut options {
            *set = (*set & lower) << shift | *set >> shift & lower;
        }
    }
    options
}
