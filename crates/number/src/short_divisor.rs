//! Greatest common divisors and exact quotients, where one number is long and the other fits a word.
//!
//! That is most of the work in a sum or a continued fraction with small terms. A division for each word of the long number
//! waits for the one before, so these use products alone, and are several times as quick.

use dashu_base::Gcd;
use dashu_int::{DoubleWord, UBig, Word};

/// A shorter number is not worth the setting up.
const FEWEST_WORDS: usize = 8;
/// The words that are taken in one step.
const STEP: usize = 6;

/// The divisor, if it is not 0 and `STEP + 2` products of a word and a residue fit in a double word.
fn short(divisor: &[Word], long: &[Word]) -> Option<Word> {
    let &[divisor] = divisor else { return None };
    (divisor < 1 << (Word::BITS - 3) && long.len() >= FEWEST_WORDS).then_some(divisor)
}

/// By Horner's rule, with each power of the word's base replaced by its residue.
fn remainder(words: &[Word], divisor: Word) -> Word {
    let reduce = |value: DoubleWord| {
        Word::try_from(value).map_or_else(|_| (value % DoubleWord::from(divisor)) as Word, |word| word % divisor)
    };
    let mut residues = [1; STEP + 2];
    residues[1] = divisor.wrapping_neg() % divisor;
    for power in 2..STEP + 2 {
        residues[power] = reduce(DoubleWord::from(residues[power / 2]) * DoubleWord::from(residues[power - power / 2]));
    }
    let weighed = |words: &[Word], residues: &[Word]| -> DoubleWord {
        words.iter().zip(residues).map(|(&word, &residue)| DoubleWord::from(word) * DoubleWord::from(residue)).sum()
    };
    let (steps, highest) = words.as_chunks::<STEP>();
    let total = steps.iter().rev().fold(weighed(highest, &residues), |total, words| {
        weighed(words, &residues) + weighed(&[total as Word, (total >> Word::BITS) as Word], &residues[STEP..])
    });
    reduce(total)
}

/// Of two magnitudes, lowest word first, that are not both 0.
pub(crate) fn gcd(a: &[Word], b: &[Word]) -> UBig {
    let (long, other) = if a.len() < b.len() { (b, a) } else { (a, b) };
    match short(other, long) {
        Some(1) => UBig::ONE,
        Some(divisor) => divisor.gcd(remainder(long, divisor)).into(),
        None => UBig::from_words(long).gcd(UBig::from_words(other)),
    }
}

/// The quotient by a divisor that is known to leave no remainder.
///
/// From the lowest word up, each word of the quotient is what is left there times the divisor's inverse modulo the base
/// (Jebelean, "An algorithm for exact division", 1993).
pub(crate) fn exact_quotient(long: &[Word], divisor: &UBig) -> UBig {
    let Some(divisor) = short(divisor.as_words(), long) else { return UBig::from_words(long) / divisor };
    let odd = divisor >> divisor.trailing_zeros();
    if odd == 1 {
        return UBig::from_words(long) >> divisor.trailing_zeros() as usize;
    }
    // An odd number is its own inverse to three bits, and each of Newton's steps doubles them.
    let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(Word::wrapping_sub(2, odd.wrapping_mul(inverse))));
    let mut owed = 0;
    let next = |&word: &Word| {
        let (left, borrows) = word.overflowing_sub(owed);
        let digit = left.wrapping_mul(inverse);
        owed = ((DoubleWord::from(digit) * DoubleWord::from(odd)) >> Word::BITS) as Word + Word::from(borrows);
        digit
    };
    UBig::from_words(&long.iter().map(next).collect::<Vec<_>>()) >> divisor.trailing_zeros() as usize
}
