//! Grundy values of games that take tokens and may split the rest, by the sparse-space method.
//!
//! A value is *common* if it has an odd number of bits under a mask, and otherwise *rare*; a heap is called after its
//! value. The value of a split is the exclusive or of its parts' values, so a split with a common value has one rare
//! part, and the few rare heaps give all common options. The other splits are searched only until the rare values below
//! the first missing common one are found. The mask affects speed alone. Where no mask makes rare heaps few, the splits
//! are searched for each value in turn.
//!
//! The method is described in Berlekamp, Conway and Guy's *Winning Ways*.

use upto_limits::{Halt, Lease, Memory, Meter};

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

#[inline(always)]
fn mark<const N: usize>(seen: &mut [u32; 1 << 16], values: [u16; N]) {
    values.into_iter().for_each(|value| seen[usize::from(value)] = 1);
}

/// Digit `k` says what may be left after taking `k` tokens, as a sum of this type's constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OctalCode(Vec<u8>);

impl OctalCode {
    /// Nothing is left.
    pub const NO_HEAP: u8 = 1;
    /// One heap is left.
    pub const ONE_HEAP: u8 = 2;
    /// Any two heaps are left.
    pub const TWO_HEAPS: u8 = 4;
    /// Two heaps of different sizes are left, as in Grundy's game. No true octal game has this.
    pub const UNEQUAL_HEAPS: u8 = 8;

    /// `None` if a digit is above 15, or a move changes nothing.
    pub fn new(mut digits: Vec<u8>) -> Option<Self> {
        while digits.pop_if(|digit| *digit == 0).is_some() {}
        let passes = digits.first().is_some_and(|digit| digit & (Self::NO_HEAP | Self::ONE_HEAP) != 0);
        (!passes && digits.iter().all(|&digit| digit < 16)).then_some(Self(digits))
    }

    /// From the digit before the point to the last that is not zero.
    pub fn digits(&self) -> &[u8] {
        &self.0
    }
}

/// The splits `a + (total - a)` for `a` from 1 to `last`.
#[derive(Clone, Copy)]
struct Splits {
    total: usize,
    last: usize,
}

impl Splits {
    /// The entries for the smaller parts and for the larger, leaving out the first `skipped` splits.
    fn sides<T>(self, table: &[T], skipped: usize) -> (&[T], &[T]) {
        let skipped = skipped.min(self.last);
        (&table[skipped + 1..self.last + 1], &table[self.total - self.last..self.total - skipped])
    }
}

/// Computes the Grundy values in normal play, from the empty heap up.
pub struct OctalSolver {
    code: OctalCode,
    values: Vec<u16>,
    /// The low byte of each value, so that a vector instruction can test twice as many splits.
    low_bytes: Vec<u8>,
    /// A power of two above every value.
    limit: usize,
    /// The bits whose parity makes a value common. Zero when no mask makes rare heaps few.
    mask: u16,
    /// The common values below `limit`, ascending.
    common: Vec<u16>,
    /// The rare heaps above zero, ascending, with their values.
    rare: Vec<(u32, u16)>,
    /// For the heap in hand: the values found among its options, and its splits. A mark is a whole word,
    /// which is quicker to store than a byte.
    seen: Box<[u32; 1 << 16]>,
    splits: Vec<Splits>,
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
            mask: 0,
            common,
            rare,
            seen: Box::new([0; 1 << 16]),
            splits,
            lease,
        })
    }

    /// The values found so far.
    pub fn values(&self) -> &[u16] {
        &self.values
    }

    /// Computes the first `count` values. Returns false if a value reaches 2^15 or a heap 2^32.
    pub fn extend_to(&mut self, count: usize, meter: &Meter) -> Result<bool, Halt> {
        while self.values.len() < count {
            let work = if self.mask == 0 { self.values.len() / 64 } else { self.rare.len() };
            meter.spend(((1 + work) * (1 + self.splits.len())) as u64)?;
            let value = self.next_value();
            if !self.accept(value)? {
                return Ok(false);
            }
        }
        Ok(true)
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
        if self.mask != 0 && !self.is_common(value) {
            reserve(&mut self.rare, 1, &mut self.lease)?;
            self.rare.push((heap as u32, value));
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

    fn is_common(&self, value: u16) -> bool {
        (value & self.mask).count_ones() % 2 == 1
    }

    /// Picks the mask with the fewest rare heaps. The Walsh-Hadamard transform of the histogram of values gives, for
    /// every mask at once, the number of rare heaps minus the number of common ones.
    fn choose_mask(&mut self) -> Result<(), Halt> {
        let mut excess = vec![0i64; self.limit];
        self.values[1..].iter().for_each(|&value| excess[usize::from(value)] += 1);
        for bit in (0..self.limit.ilog2()).map(|shift| 1 << shift) {
            for low in (0..self.limit).filter(|low| low & bit == 0) {
                (excess[low], excess[low + bit]) = (excess[low] + excess[low + bit], excess[low] - excess[low + bit]);
            }
        }
        let (best, heaps) = ((0..self.limit).min_by_key(|&mask| excess[mask]).unwrap_or(0), self.values.len() - 1);
        let rare_count = (heaps as i64 + excess[best]) as usize / 2;
        self.mask = 0;
        self.rare.clear();
        // Marking one rare heap costs as much as searching a dozen splits or more.
        if rare_count * 16 < heaps {
            reserve(&mut self.rare, rare_count, &mut self.lease)?;
            self.mask = best as u16;
            self.common = (0..self.limit as u16).filter(|&value| self.is_common(value)).collect();
            for heap in 1..=heaps {
                if !self.is_common(self.values[heap]) {
                    self.rare.push((heap as u32, self.values[heap]));
                }
            }
        }
        Ok(())
    }

    fn next_value(&mut self) -> u16 {
        let heap = self.values.len();
        self.seen[..=self.limit].fill(0);
        self.splits.clear();
        for (digit, total) in self.code.0.iter().zip((0..=heap).rev()) {
            if digit & if total == 0 { OctalCode::NO_HEAP } else { OctalCode::ONE_HEAP } != 0 {
                self.seen[if total == 0 { 0 } else { usize::from(self.values[total]) }] = 1;
            }
            if total >= 2 && digit & (OctalCode::TWO_HEAPS | OctalCode::UNEQUAL_HEAPS) != 0 {
                let allows_halves = digit & OctalCode::TWO_HEAPS != 0;
                self.seen[0] |= u32::from(allows_halves && total % 2 == 0);
                self.splits.push(Splits { total, last: (total - 1) / 2 });
            }
        }
        if self.mask == 0 {
            return self.search_each_value(self.limit) as u16;
        }
        self.mark_rare_splits();
        let ceiling = self
            .common
            .iter()
            .map(|&value| usize::from(value))
            .find(|&value| self.seen[value] == 0)
            .unwrap_or(self.limit);
        let by_bytes = self.limit <= MOST_VALUES_FOR_BYTES;
        (if by_bytes { self.search_all_values(ceiling) } else { self.search_each_value(ceiling) }) as u16
    }

    fn mark_rare_splits(&mut self) {
        let seen = &mut *self.seen;
        // The loop may mark a split into equal halves, of value 0, even where the rules forbid it. So the mark for 0 is
        // put back afterwards: 0 is rare, and is left to the search.
        let had_zero = seen[0];
        for splits in &self.splits {
            let values = &self.values[..splits.total];
            let rare = &self.rare[..self.rare.partition_point(|&(heap, _)| (heap as usize) < splits.total)];
            let value_with = |(heap, value): (u32, u16)| value ^ values[values.len() - heap as usize];

            let (groups, rest) = rare.as_chunks::<GROUP>();
            groups.iter().for_each(|group| mark(seen, std::array::from_fn::<_, GROUP, _>(|i| value_with(group[i]))));
            rest.iter().for_each(|&part| mark(seen, [value_with(part)]));
        }
        seen[0] = had_zero;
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
