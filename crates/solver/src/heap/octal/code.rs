//! The rules of a game that takes tokens and may split the rest.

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

    /// The numbers of tokens whose digits have one of these bits.
    pub(super) fn takes(&self, bits: u8) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().enumerate().filter(move |(_, digit)| **digit & bits != 0).map(|(taken, _)| taken)
    }

    /// The numbers of tokens that a split may take.
    pub(super) fn taken_by_splits(&self) -> impl Iterator<Item = usize> + Clone {
        self.takes(Self::TWO_HEAPS | Self::UNEQUAL_HEAPS)
    }

    /// The parity of what a split takes, if that is the same for every split.
    pub(super) fn parity_taken(&self) -> Option<usize> {
        let mut parities = self.taken_by_splits().map(|taken| taken % 2);
        parities.next().filter(|&first| parities.all(|parity| parity == first))
    }

    /// The values of the options that leave nothing, one heap, or equal halves.
    pub(super) fn plain_options(&self, values: &[u16], heap: usize) -> impl Iterator<Item = u16> {
        self.0.iter().zip((0..=heap).rev()).flat_map(|(digit, left)| {
            let leaves_zero = if left == 0 { Self::NO_HEAP } else { Self::TWO_HEAPS };
            let zero = (digit & leaves_zero != 0 && left % 2 == 0).then_some(0);
            zero.into_iter().chain((digit & Self::ONE_HEAP != 0 && left > 0).then(|| values[left]))
        })
    }

    /// The other options: the splits into unequal parts.
    pub(super) fn splits(&self, heap: usize) -> impl Iterator<Item = Splits> {
        let totals = self.taken_by_splits().filter(move |taken| taken + 2 <= heap).map(move |taken| heap - taken);
        totals.map(|total| Splits { total, last: (total - 1) / 2 })
    }
}

/// The splits `a + (total - a)` for `a` from 1 to `last`.
#[derive(Clone, Copy)]
pub(super) struct Splits {
    pub total: usize,
    pub last: usize,
}

impl Splits {
    /// The entries for the smaller parts and for the larger, leaving out the first `skipped` splits.
    pub fn sides<T>(self, table: &[T], skipped: usize) -> (&[T], &[T]) {
        let skipped = skipped.min(self.last);
        (&table[skipped + 1..self.last + 1], &table[self.total - self.last..self.total - skipped])
    }
}
