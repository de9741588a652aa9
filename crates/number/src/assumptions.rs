//! What a result takes for granted without proof.

use std::ops::{BitOr, BitOrAssign};

/// A set of unproved statements. Whatever is computed from two results rests on the union of their sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Assumptions(u8);

/// Reports hold these sentences, so they must never be reworded.
const SENTENCES: [(Assumptions, &str); 1] =
    [(Assumptions::PROBABLE_PRIMES, "numbers above 2^64 that pass the Baillie-PSW test are prime")];

impl Assumptions {
    /// The result is unconditional.
    pub const NONE: Self = Self(0);
    /// No composite above 2^64 passes the Baillie-PSW test. Below 2^64 that has been checked.
    pub const PROBABLE_PRIMES: Self = Self(1);

    /// Whether nothing is assumed.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Those that are not among `others`.
    #[must_use]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Each assumption in the words of a report.
    pub fn sentences(self) -> impl Iterator<Item = &'static str> {
        SENTENCES.into_iter().filter(move |(one, _)| one.without(self).is_empty()).map(|(_, sentence)| sentence)
    }

    /// The assumption that this sentence of a report states; `None` if the sentence is unknown.
    pub fn from_sentence(sentence: &str) -> Option<Self> {
        SENTENCES.into_iter().find(|(_, known)| *known == sentence).map(|(one, _)| one)
    }

    /// The set as a byte, for an atomic or a state file.
    pub fn to_bits(self) -> u8 {
        self.0
    }

    /// The inverse of [`Self::to_bits`].
    pub fn from_bits(bits: u8) -> Self {
        Self(bits)
    }
}

impl BitOr for Assumptions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Assumptions {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
