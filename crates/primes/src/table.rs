//! The functions that are kept in pages, and the shape and cost of a page.

/// Nothing from here on is sieved. It lies past 10^15, where the counting of primes ends.
const SIEVE_LIMIT: u64 = 1 << 50;
const LAST_COUNTED: u64 = 10u64.pow(15);
const LAST_INDEX: u64 = 10u64.pow(13);

/// A function of one natural number whose values can be sieved a page at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sieved {
    /// 1 for a prime, and else 0.
    IsPrime,
    /// The n-th prime, counting 2 as the first.
    Prime,
    /// How many primes are at most `n`.
    PrimePi,
    /// The number of distinct prime factors.
    Omega,
    /// The number of prime factors, with multiplicity.
    BigOmega,
    /// The Möbius function.
    Mobius,
    /// The number of divisors.
    Tau,
    /// Euler's totient function.
    Totient,
    /// The sum of the divisors.
    Sigma,
    /// The least prime factor of a composite number, and 0 for the others.
    LeastFactor,
}

impl Sieved {
    /// How many such functions there are. Each has `self as usize` below this.
    pub const COUNT: usize = Self::LeastFactor as usize + 1;

    /// A page holds the values of `2^page_bits` arguments.
    pub fn page_bits(self) -> u32 {
        match self {
            Self::IsPrime => 18,
            Self::Omega | Self::BigOmega | Self::Mobius => 16,
            Self::Tau | Self::Totient | Self::Sigma | Self::LeastFactor => 15,
            Self::PrimePi => 14,
            Self::Prime => 12,
        }
    }

    /// The width of a value in a page. Values are little-endian, and signed unless they are single bits.
    pub fn value_bits(self) -> u32 {
        match self {
            Self::IsPrime => 1,
            Self::Omega | Self::BigOmega | Self::Mobius => 8,
            Self::Tau | Self::LeastFactor => 32,
            Self::Prime | Self::PrimePi | Self::Totient | Self::Sigma => 64,
        }
    }

    pub(crate) fn page_bytes(self) -> usize {
        (self.value_bits() as usize) << self.page_bits() >> 3
    }

    /// Whether the function is defined at `n`, and `n` is in reach.
    pub fn admits(self, n: u64) -> bool {
        match self {
            Self::IsPrime => true,
            Self::PrimePi => n <= LAST_COUNTED,
            Self::Prime => (1..=LAST_INDEX).contains(&n),
            _ => n >= 1,
        }
    }

    /// Whether every argument of the page that starts at `low` is in reach. A page holds a value for 0
    /// even where the function has none.
    pub(crate) fn has_page(self, low: u64) -> bool {
        low < SIEVE_LIMIT && self.admits(low + (1 << self.page_bits()) - 1)
    }

    /// About how many single answers cost as much as the page that starts at `low`.
    pub(crate) fn misses_worth_a_page(self, low: u64) -> u64 {
        let (per_page, per_answer) = match self {
            Self::Prime | Self::PrimePi => return 32,
            Self::IsPrime => (150_000, 60),
            Self::Omega | Self::BigOmega | Self::Mobius | Self::LeastFactor => (80_000, 300),
            Self::Tau | Self::Totient | Self::Sigma => (300_000, 300),
        };
        (per_page + (1 << (low.max(1).ilog2() / 2))) / per_answer
    }

    #[inline]
    pub(crate) fn read(self, page: &[u8], n: u64) -> i64 {
        let at = (n & ((1 << self.page_bits()) - 1)) as usize;
        match self.value_bits() {
            1 => (page[at / 8] >> (at % 8) & 1).into(),
            8 => (page[at] as i8).into(),
            32 => i32::from_le_bytes(page.as_chunks().0[at]).into(),
            _ => i64::from_le_bytes(page.as_chunks().0[at]),
        }
    }

    /// Fills a page whose values are 32 or 64 bits wide.
    pub(crate) fn write(self, page: &mut [u8], values: impl Iterator<Item = u64>) {
        if self.value_bits() == 32 {
            page.as_chunks_mut().0.iter_mut().zip(values).for_each(|(to, value)| *to = (value as u32).to_le_bytes());
        } else {
            page.as_chunks_mut().0.iter_mut().zip(values).for_each(|(to, value)| *to = value.to_le_bytes());
        }
    }
}
