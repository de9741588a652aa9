//! Grundy values of games that take tokens and may split the rest, by the sparse-space method.
//!
//! A value is *common* if it has an odd number of bits under a mask, and otherwise *rare*. A split with a
//! common value has one rare part, so the few rare heaps give all common options. The other splits are
//! searched only until the rare values below the first missing common one are found. The mask affects
//! speed alone. Where no mask makes rare heaps few, the splits are searched for each value in turn.

use upto_limits::{Halt, Lease, Memory, Meter};

use super::reserve;
use super::scan::{self, ByteSet};

/// Values stay below this, so that every mex fits 16 bits.
const VALUE_LIMIT: usize = 1 << 15;
/// With more values than this, too many share a low byte for a search by bytes to pay.
const MOST_VALUES_FOR_BYTES: usize = 512;
/// So many splits for each possible value are marked outright, since most of them show something new.
const MARKED_PER_VALUE: usize = 2;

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
    low_bytes: Vec<u8>,
    /// A power of two above every value.
    limit: usize,
    /// Zero where the plain method is used.
    mask: u16,
    /// The rare heaps above zero, ascending, with their values.
    rare: Vec<(u32, u16)>,
    /// For the heap in hand: the values found among its options, and its splits.
    seen: Box<[bool; 1 << 16]>,
    splits: Vec<Splits>,
    lease: Lease,
}

impl OctalSolver {
    /// A solver that has computed nothing yet.
    pub fn new(code: OctalCode, memory: &Memory) -> Result<Self, Halt> {
        let lease = memory.lease(1 << 16)?;
        let (values, low_bytes, rare, splits) = Default::default();
        Ok(Self { code, values, low_bytes, limit: 1, mask: 0, rare, seen: Box::new([false; 1 << 16]), splits, lease })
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

    /// Takes the next value, as from an earlier run. Returns false if it or its heap is too large.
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
        self.limit = self.limit.max((usize::from(value) + 1).next_power_of_two());
        if heap.is_power_of_two() {
            self.choose_mask()?;
        }
        Ok(true)
    }

    fn is_common(&self, value: u16) -> bool {
        (value & self.mask).count_ones() % 2 == 1
    }

    /// The Walsh-Hadamard transform of the histogram gives, for each mask, rare heaps less common ones.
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
        self.seen[..=self.limit].fill(false);
        self.splits.clear();
        for (digit, total) in self.code.0.iter().zip((0..=heap).rev()) {
            if digit & if total == 0 { OctalCode::NO_HEAP } else { OctalCode::ONE_HEAP } != 0 {
                self.seen[if total == 0 { 0 } else { usize::from(self.values[total]) }] = true;
            }
            if total >= 2 && digit & (OctalCode::TWO_HEAPS | OctalCode::UNEQUAL_HEAPS) != 0 {
                let allows_halves = digit & OctalCode::TWO_HEAPS != 0;
                self.seen[0] |= allows_halves && total % 2 == 0;
                self.splits.push(Splits { total, last: (total - 1) / 2 });
            }
        }
        if self.mask == 0 {
            return self.search_each_value(self.limit) as u16;
        }
        self.mark_rare_splits();
        let is_missing_common = |&value: &usize| !self.seen[value] & self.is_common(value as u16);
        let ceiling = (0..self.limit).find(is_missing_common).unwrap_or(self.limit);
        let by_bytes = self.limit <= MOST_VALUES_FOR_BYTES;
        (if by_bytes { self.search_all_values(ceiling) } else { self.search_each_value(ceiling) }) as u16
    }

    fn mark_rare_splits(&mut self) {
        let seen = &mut *self.seen;
        // Halves are marked here even where they are not allowed. Zero is rare, so the search decides it.
        let had_zero = seen[0];
        for splits in &self.splits {
            let values = &self.values[..splits.total];
            let rare = &self.rare[..self.rare.partition_point(|&(heap, _)| (heap as usize) < splits.total)];
            let mut mark = |&(heap, value): &(u32, u16)| {
                seen[usize::from(value ^ values[values.len() - heap as usize])] = true;
            };
            let (groups, rest) = rare.as_chunks::<8>();
            groups.iter().for_each(|group| group.iter().for_each(&mut mark));
            rest.iter().for_each(mark);
        }
        seen[0] = had_zero;
    }

    fn mark_splits(&mut self, from: usize, to: usize) {
        let seen = &mut *self.seen;
        for splits in &self.splits {
            let (left, right) = Splits { last: splits.last.min(to), ..*splits }.sides(&self.values, from);
            left.iter().zip(right.iter().rev()).for_each(|(a, b)| seen[usize::from(a ^ b)] = true);
        }
    }

    /// The mex, given that `ceiling` is no option, from one pass that looks for all missing values at once.
    fn search_all_values(&mut self, ceiling: usize) -> usize {
        let marked = MARKED_PER_VALUE * self.limit;
        self.mark_splits(0, marked);
        let seen = &mut *self.seen;
        let (mut wanted, mut missing) = (ByteSet::default(), 0);
        for value in (0..ceiling).filter(|&value| !seen[value]) {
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
                if value < ceiling && !seen[value] {
                    seen[value] = true;
                    missing -= 1;
                    let namesake = value ^ 256;
                    wanted.set(value as u8, namesake < ceiling && !seen[namesake]);
                }
            }
        }
        if missing == 0 { ceiling } else { seen.iter().take_while(|&&is_seen| is_seen).count() }
    }

    /// The mex, given that `ceiling` is no option, from a search for each missing value in turn.
    fn search_each_value(&mut self, ceiling: usize) -> usize {
        let (mut marked, mut searched) = (MARKED_PER_VALUE * self.limit, 0);
        self.mark_splits(0, marked);
        for value in 0..ceiling {
            // Marking keeps pace with searching, so that many long searches cannot cost far more than it.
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
            if !self.seen[value] && !self.splits.iter().any(&mut search) {
                return value;
            }
        }
        ceiling
    }
}
