//! Tells the common values from the rare.

#[derive(Clone, Copy)]
pub(super) struct Mask {
    pub bits: u16,
    /// If the heap's parity counts, the parity of what a split takes.
    taken: Option<usize>,
}

impl Mask {
    /// The mask with the fewest rare heaps above zero, and their number. `limit` is a power of two above every value.
    ///
    /// The Walsh-Hadamard transform of the histogram of values gives, for every mask at once, the number of rare heaps
    /// minus the number of common ones.
    pub fn best(values: &[u16], limit: usize, parity_taken: Option<usize>) -> (Self, usize) {
        // The heap's parity is the bit above those of the values.
        let mut excess = vec![0i64; 2 * limit];
        for (heap, &value) in (1..).zip(&values[1..]) {
            excess[usize::from(value) + parity_taken.map_or(0, |taken| (heap + taken) % 2) * limit] += 1;
        }
        for bit in (0..excess.len().ilog2()).map(|shift| 1 << shift) {
            for low in (0..excess.len()).filter(|low| low & bit == 0) {
                (excess[low], excess[low + bit]) = (excess[low] + excess[low + bit], excess[low] - excess[low + bit]);
            }
        }
        let best = (0..excess.len()).min_by_key(|&mask| excess[mask]).unwrap_or(0);
        let rare_count = (values.len() as i64 - 1 + excess[best]) as usize / 2;
        (Self { bits: (best % limit) as u16, taken: parity_taken.filter(|_| best >= limit) }, rare_count)
    }

    #[inline(always)]
    pub fn is_common(self, heap: usize, value: u16) -> bool {
        ((value & self.bits).count_ones() as usize + self.taken.map_or(0, |taken| heap + taken)) % 2 == 1
    }

    /// The bits below the mask's lowest. The mask must have one.
    #[inline(always)]
    fn below(self) -> u16 {
        (self.bits & self.bits.wrapping_neg()) - 1
    }

    /// The place of a value among the common values, or among the rare ones, in ascending order. It is the value without
    /// the mask's lowest bit, so the rank of an exclusive or is the exclusive or of the ranks.
    #[inline(always)]
    pub fn rank(self, value: u16) -> usize {
        usize::from(value & self.below() | value >> 1 & !self.below())
    }

    /// The value of this rank that is common for the heap.
    #[inline(always)]
    pub fn common_value(self, heap: usize, rank: usize) -> u16 {
        let value = rank as u16 & self.below() | (rank as u16 & !self.below()) << 1;
        value | (u16::from(!self.is_common(heap, value)) * (self.below() + 1))
    }
}
