//! Grundy values of games that take tokens and may split the rest, by the sparse-space method.
//!
//! A value is *common* if it has an odd number of bits under a mask, and otherwise *rare*; a heap is called after its
//! value. The value of a split is the exclusive or of its parts' values, so a split with a common value has one rare
//! part, and the few rare heaps give all common options. The other splits are searched only until the rare values below
//! the first missing common one are found. The mask affects speed alone. Where no mask makes rare heaps few, the splits
//! are searched for each value in turn.
//!
//! Where every split takes an odd number of tokens, or every split an even number, the heap's parity may count as one more
//! bit under the mask, since the parities of the parts add up as their bits do.
//!
//! Once rare heaps have stopped coming, values are found a block at a time: `guess.rs` takes each heap to be common, and
//! `verify.rs` shows that it is.
//!
//! The method is described in Berlekamp, Conway and Guy's *Winning Ways*.

mod blocks;
mod code;
mod guess;
mod mask;
mod verify;

use upto_limits::{Halt, Lease, Memory, Meter};

use self::blocks::{Blocks, round_from};
pub use self::code::OctalCode;
use self::code::Splits;
use self::mask::Mask;

use super::reserve;
use super::scan::{self, ByteSet};

/// Values stay below this, so that every mex fits 16 bits.
const VALUE_LIMIT: usize = 1 << 15;
/// With more values than this, too many share a low byte for a search by bytes to pay.
const MOST_VALUES_FOR_BYTES: usize = 512;
/// Before any search, the values of this many splits for each possible value are marked as options, since most of the
/// first splits show a new value.
const MARKED_PER_VALUE: usize = 2;
/// Values are read in groups and then marked, since a load may have to wait for the address of every earlier store.
const GROUP: usize = 8;
/// Blocks are tried when this many heaps in a row have been common. Setting them up costs about as much as these did.
const CALM: usize = 1024;

#[inline(always)]
fn mark<const N: usize>(seen: &mut [u32; 1 << 16], values: [u16; N]) {
    values.into_iter().for_each(|value| seen[usize::from(value)] = 1);
}

/// Computes the Grundy values in normal play, from the empty heap up.
pub struct OctalSolver {
    code: OctalCode,
    values: Vec<u16>,
    /// The low byte of each value, so that a vector instruction can test twice as many splits.
    low_bytes: Vec<u8>,
    /// A power of two above every value.
    limit: usize,
    /// `None` when no mask makes rare heaps few.
    mask: Option<Mask>,
    /// The common values below `limit`, ascending, for even heaps and for odd.
    common: [Vec<u16>; 2],
    /// The rare heaps above zero, ascending, with their values.
    rare: Vec<(u32, u16)>,
    /// For the heap in hand: the values found among its options, and its splits. A mark is a whole word,
    /// which is quicker to store than a byte.
    seen: Box<[u32; 1 << 16]>,
    splits: Vec<Splits>,
    blocks: Option<Box<Blocks>>,
    threads: usize,
    /// Values that are verified and not yet asked for, the next one last.
    ahead: Vec<u16>,
    /// Blocks are not tried before this heap.
    calm_from: usize,
    lease: Lease,
}

impl OctalSolver {
    /// A solver that has computed nothing yet.
    pub fn new(code: OctalCode, memory: &Memory) -> Result<Self, Halt> {
        let lease = memory.lease(1 << 18)?;
        let (values, low_bytes, common, rare, splits) = Default::default();
        Ok(Self {
            code,
            values,
            low_bytes,
            limit: 1,
            mask: None,
            common,
            rare,
            seen: Box::new([0; 1 << 16]),
            splits,
            blocks: None,
            threads: 1,
            ahead: Vec::new(),
            calm_from: CALM,
            lease,
        })
    }

    /// Says how many threads it may use.
    #[doc(hidden)]
    pub fn use_threads(&mut self, threads: usize) {
        self.threads = threads;
    }

    /// The values found so far.
    pub fn values(&self) -> &[u16] {
        &self.values
    }

    /// Computes the first `count` values. Returns false if a value reaches 2^15 or a heap 2^32.
    pub fn extend_to(&mut self, count: usize, meter: &Meter) -> Result<bool, Halt> {
        while self.values.len() < count {
            if self.ahead.is_empty() && self.values.len() >= self.calm_from {
                self.look_ahead(meter)?;
            }
            let value = match self.ahead.last() {
                Some(&value) => value,
                None => {
                    let work = if self.mask.is_none() { self.values.len() / 64 } else { self.rare.len() };
                    meter.spend(((1 + work) * (1 + self.splits.len())) as u64)?;
                    self.next_value()
                }
            };
            if !self.accept(value)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Finds the values of the next blocks, as far as their heaps are common.
    fn look_ahead(&mut self, meter: &Meter) -> Result<(), Halt> {
        let first = self.values.len();
        reserve(&mut self.values, round_from(first), &mut self.lease)?;
        let Self { code, values, limit, rare, .. } = self;
        let set_up = || Blocks::new(code, self.mask?, values, rare, *limit, meter).map(Box::new);
        if let Some(mut blocks) = self.blocks.take().or_else(set_up) {
            let (verified, goes_on) = blocks.extend(code, values, self.threads, meter)?;
            self.ahead.extend(values.drain(first..).take(verified - first).rev());
            self.blocks = goes_on.then_some(blocks);
        }
        if self.blocks.is_none() {
            self.calm_from = first + self.ahead.len() + CALM.max(first / 64);
        }
        Ok(())
    }

    /// Appends the next heap's value without checking it, as when resuming a run. Returns false if the value or the
    /// heap is too large.
    #[doc(hidden)]
    pub fn accept(&mut self, value: u16) -> Result<bool, Halt> {
        let heap = self.values.len();
        if usize::from(value) >= VALUE_LIMIT || heap >= u32::MAX as usize {
            return Ok(false);
        }
        reserve(&mut self.values, 1, &mut self.lease)?;
        reserve(&mut self.low_bytes, 1, &mut self.lease)?;
        if self.mask.is_some_and(|mask| !mask.is_common(heap, value)) {
            reserve(&mut self.rare, 1, &mut self.lease)?;
            self.rare.push((heap as u32, value));
            self.calm_from = self.calm_from.max(heap + CALM);
        }
        if self.ahead.pop() != Some(value) {
            self.ahead.clear();
            self.blocks = None;
        }
        self.values.push(value);
        self.low_bytes.push(value as u8);
        let old_limit = self.limit;
        self.limit = self.limit.max((usize::from(value) + 1).next_power_of_two());
        if heap.is_power_of_two() || self.limit > old_limit {
            self.choose_mask()?;
        }
        Ok(true)
    }

    /// Picks the mask with the fewest rare heaps, if those are few.
    fn choose_mask(&mut self) -> Result<(), Halt> {
        let (mask, rare_count) = Mask::best(&self.values, self.limit, self.code.parity_taken());
        let heaps = self.values.len() - 1;
        (self.mask, self.blocks) = (None, None);
        self.rare.clear();
        // Marking one rare heap costs as much as searching a dozen splits or more.
        if rare_count * 16 < heaps {
            reserve(&mut self.rare, rare_count, &mut self.lease)?;
            self.mask = Some(mask);
            self.common =
                [0, 1].map(|heap| (0..self.limit as u16).filter(|&value| mask.is_common(heap, value)).collect());
            let rare = (1..=heaps).map(|heap| (heap as u32, self.values[heap]));
            self.rare.extend(rare.filter(|&(heap, value)| !mask.is_common(heap as usize, value)));
        }
        Ok(())
    }

    fn next_value(&mut self) -> u16 {
        let heap = self.values.len();
        self.seen[..=self.limit].fill(0);
        self.splits.clear();
        self.code.plain_options(&self.values, heap).for_each(|value| self.seen[usize::from(value)] = 1);
        self.splits.extend(self.code.splits(heap));
        let Some(mask) = self.mask else { return self.search_each_value(self.limit) as u16 };
        // The rare heaps may give a split into equal halves, of value 0, even where the rules forbid it. But where there
        // are equal halves 0 is rare, so its mark can be put back and left to the search.
        let had_zero = self.seen[0];
        self.mark_rare_splits();
        if !mask.is_common(heap, 0) {
            self.seen[0] = had_zero;
        }
        let ceiling = self.common[heap % 2]
            .iter()
            .map(|&value| usize::from(value))
            .find(|&value| self.seen[value] == 0)
            .unwrap_or(self.limit);
        let by_bytes = self.limit <= MOST_VALUES_FOR_BYTES;
        (if by_bytes { self.search_all_values(ceiling) } else { self.search_each_value(ceiling) }) as u16
    }

    fn mark_rare_splits(&mut self) {
        let seen = &mut *self.seen;
        for splits in &self.splits {
            let values = &self.values[..splits.total];
            let rare = &self.rare[..self.rare.partition_point(|&(heap, _)| (heap as usize) < splits.total)];
            let value_with = |(heap, value): (u32, u16)| value ^ values[values.len() - heap as usize];

            let (groups, rest) = rare.as_chunks::<GROUP>();
            groups.iter().for_each(|group| mark(seen, std::array::from_fn::<_, GROUP, _>(|i| value_with(group[i]))));
            rest.iter().for_each(|&part| mark(seen, [value_with(part)]));
        }
    }

    fn mark_splits(&mut self, from: usize, to: usize) {
        let seen = &mut *self.seen;
        for splits in &self.splits {
            let (left, right) = Splits { last: splits.last.min(to), ..*splits }.sides(&self.values, from);
            let ((lefts, left_over), (right_over, rights)) = (left.as_chunks::<GROUP>(), right.as_rchunks::<GROUP>());
            for (left, right) in lefts.iter().zip(rights.iter().rev()) {
                mark(seen, std::array::from_fn::<_, GROUP, _>(|i| left[i] ^ right[GROUP - 1 - i]));
            }
            left_over.iter().zip(right_over.iter().rev()).for_each(|(a, b)| mark(seen, [a ^ b]));
        }
    }

    /// The mex, given that `ceiling` is no option, from one pass that looks for all missing values at once.
    fn search_all_values(&mut self, ceiling: usize) -> usize {
        let marked = MARKED_PER_VALUE * self.limit;
        self.mark_splits(0, marked);
        let seen = &mut *self.seen;
        let (mut wanted, mut missing) = (ByteSet::default(), 0);
        for value in (0..ceiling).filter(|&value| seen[value] == 0) {
            wanted.set(value as u8, true);
            missing += 1;
        }
        for splits in &self.splits {
            let mut smaller = marked;
            while missing > 0 {
                let (left, right) = splits.sides(&self.low_bytes, smaller);
                let Some(index) = scan::find_any(left, right, &wanted) else { break };
                smaller += index + 1;
                let value = usize::from(self.values[smaller] ^ self.values[splits.total - smaller]);
                if value < ceiling && seen[value] == 0 {
                    seen[value] = 1;
                    missing -= 1;
                    // The other value with this low byte may still be missing.
                    let namesake = value ^ 256;
                    wanted.set(value as u8, namesake < ceiling && seen[namesake] == 0);
                }
            }
        }
        if missing == 0 { ceiling } else { seen.iter().take_while(|&&mark| mark != 0).count() }
    }

    /// The mex, given that `ceiling` is no option, from a search for each missing value in turn.
    fn search_each_value(&mut self, ceiling: usize) -> usize {
        let (mut marked, mut searched) = (MARKED_PER_VALUE * self.limit, 0);
        self.mark_splits(0, marked);
        for value in 0..ceiling {
            // After long searches, mark twice as many splits, so that searching never costs far more than marking every
            // split would.
            if searched > 16 * marked {
                self.mark_splits(marked, 2 * marked);
                (marked, searched) = (2 * marked, 0);
            }
            let mut search = |splits: &Splits| {
                let (left, right) = splits.sides(&self.values, marked);
                let place = scan::find(left, right, value as u16);
                searched += place.unwrap_or(left.len());
                place.is_some()
            };
            if self.seen[value] == 0 && !self.splits.iter().any(&mut search) {
                return value;
            }
        }
        ceiling
    }
}
