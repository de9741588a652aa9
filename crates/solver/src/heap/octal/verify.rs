//! Shows that each rare value below a heap's guess is the value of an option, for a whole block of heaps at once.
//!
//! Each frequent value has a bit for each recent heap. To reach a wanted value, take a small part whose value differs from it
//! by a frequent one: the bits of that one, shifted by the part, are the heaps for which this split does it.

use upto_limits::{Lease, Memory};

use super::{Mask, OctalCode, scan};

/// The heaps in a block.
pub(super) const BLOCK: usize = 2048;
const WORDS: usize = BLOCK / 64;
/// The largest small part.
const FARTHEST: usize = 1 << 15;
const FREQUENT_VALUES: usize = 64;
/// A heap that so many small parts have not served is searched on its own, and so are the last few.
const MOST_PARTS: usize = 1 << 11;
const FEW_HEAPS: u32 = 3;
/// So many parts are tried between two looks at what is left.
const PARTS_AT_ONCE: usize = 32;

/// A bit for each heap of a block.
type Heaps = [u64; WORDS];

pub(super) struct Verifier {
    mask: Mask,
    /// For each wanted value, once it is needed: where the bytes of the larger parts start, from those of the heap `reach` below.
    larger_parts: Vec<Option<Vec<u32>>>,
    reach: usize,
    /// For each value, its place among the frequent ones, or else one past them.
    places: Vec<usize>,
    /// By place, then a bit for each heap from `origin` to `end`.
    bits: Vec<u8>,
    origin: usize,
    end: usize,
    /// In bytes.
    width: usize,
    /// For each value, the heaps of the block in hand that have it.
    guessed: Vec<Heaps>,
    _lease: Lease,
}

impl Verifier {
    /// `limit` is a power of two above every value and every guess. `None` if it does not fit.
    pub fn new(mask: Mask, values: &[u16], limit: usize, memory: &Memory) -> Option<Self> {
        // Below half the heap, so that the parts are unequal.
        let reach = (values.len() / 16 * 8).min(FARTHEST);
        let width = (2 * FARTHEST + BLOCK) / 8 + 64;
        let _lease =
            memory.lease((width * (FREQUENT_VALUES + 1) + (4 * MOST_PARTS + BLOCK / 4) * limit) as u64).ok()?;
        let (origin, mut counts) = (values.len() - reach, vec![0; limit]);
        values[origin..].iter().for_each(|&value| counts[usize::from(value)] += 1);
        let mut frequent: Vec<_> = (0..limit).filter(|&value| counts[value] > 0).collect();
        frequent.sort_by_key(|&value| -counts[value]);
        let mut places = vec![FREQUENT_VALUES; limit];
        frequent.iter().take(FREQUENT_VALUES).enumerate().for_each(|(place, &value)| places[value] = place);
        let (bits, guessed) = (vec![0; width * (FREQUENT_VALUES + 1)], vec![[0; WORDS]; limit]);
        Some(Self {
            mask,
            larger_parts: vec![None; limit],
            reach,
            places,
            bits,
            origin,
            end: origin,
            width,
            guessed,
            _lease,
        })
    }

    /// How many of the guesses from the heap `first` on are right, before the first that is not. Each is tested against the
    /// guesses before it, so this counts only if all earlier blocks are right. Blocks must come in order, perhaps with gaps.
    #[inline(always)]
    pub fn count_right(&mut self, code: &OctalCode, values: &[u16], first: usize) -> usize {
        self.take_in(values, first);
        let (mut right, mut above): (_, Heaps) = (values.len() - first, [0; WORDS]);
        for value in (0..self.guessed.len()).rev() {
            let lanes_at =
                |offset| if self.mask.is_common(first + offset, value as u16) { 0 } else { (u64::MAX / 3) << offset };
            let where_rare = lanes_at(0) | lanes_at(1);
            let mut heaps = above;
            heaps.iter_mut().for_each(|word| *word &= where_rare);
            if heaps != [0; WORDS] {
                self.list_parts(code, values, value);
                for (word, mut left) in self.unserved(heaps, value, first).into_iter().enumerate() {
                    while left != 0 {
                        let lane = 64 * word + left.trailing_zeros() as usize;
                        if lane < right && !is_an_option(code, values, first + lane, value as u16) {
                            right = lane;
                        }
                        left &= left - 1;
                    }
                }
            }
            let guessed = std::mem::take(&mut self.guessed[value]);
            for word in 0..WORDS {
                above[word] |= guessed[word];
            }
        }
        right
    }

    fn take_in(&mut self, values: &[u16], first: usize) {
        if first + BLOCK > self.origin + 8 * self.width {
            self.bits.fill(0);
            (self.origin, self.end) = (first - self.reach, first - self.reach);
        }
        for (bit, &value) in (self.end - self.origin..).zip(&values[self.end..]) {
            self.bits[self.places[usize::from(value)] * self.width + bit / 8] |= 1 << (bit % 8);
        }
        self.end = values.len();
        for (lane, &value) in values[first..].iter().enumerate() {
            self.guessed[usize::from(value)][lane / 64] |= 1 << (lane % 64);
        }
    }

    /// Small parts in their own order mix the frequent values well. One alone would not do: each seems to keep to its own heaps.
    /// Only shifts by whole bytes are taken.
    fn list_parts(&mut self, code: &OctalCode, values: &[u16], value: usize) {
        if self.larger_parts[value].is_some() {
            return;
        }
        let (mut starts, takes): (_, Vec<_>) = (Vec::new(), code.taken_by_splits().collect());
        for distance in (8..self.reach).step_by(8) {
            for &taken in takes.iter().filter(|&&taken| taken < distance) {
                let place = self.places[value ^ usize::from(values[distance - taken])];
                if place < FREQUENT_VALUES && starts.len() < MOST_PARTS {
                    starts.push((place * self.width + (self.reach - distance) / 8) as u32);
                }
            }
        }
        self.larger_parts[value] = Some(starts);
    }

    /// Those of these heaps for which no split of this value is found.
    #[inline(always)]
    fn unserved(&self, mut heaps: Heaps, value: usize, first: usize) -> Heaps {
        let bits = &self.bits[(first - self.reach - self.origin) / 8..];
        for starts in self.larger_parts[value].as_deref().unwrap_or_default().chunks(PARTS_AT_ONCE) {
            for &start in starts {
                let words = bits[start as usize..start as usize + BLOCK / 8].as_chunks().0;
                for word in 0..WORDS {
                    heaps[word] &= !u64::from_le_bytes(words[word]);
                }
            }
            let mut left = 0;
            for word in heaps {
                left += u32::from(word != 0);
            }
            if left <= FEW_HEAPS {
                break;
            }
        }
        heaps
    }
}

fn is_an_option(code: &OctalCode, values: &[u16], heap: usize, value: u16) -> bool {
    code.plain_options(values, heap).any(|option| option == value)
        || code.splits(heap).any(|splits| {
            let (left, right) = splits.sides(values, 0);
            scan::find(left, right, value).is_some()
        })
}
