//! Searches the splits of a heap for wanted values, in vector instructions where the processor has them.
//!
//! Split `i` has the value `left[i] ^ right[right.len() - 1 - i]`. The two slices are equally long.

#![allow(unsafe_code)]

use crate::processor::in_best_instructions;

/// A set of bytes, laid out for byte shuffles: the top bit and the low four choose a row, the rest a bit.
#[derive(Default)]
pub struct ByteSet([u8; 32]);

impl ByteSet {
    fn place(byte: u8) -> (usize, u8) {
        (usize::from(byte & 15 | byte >> 7 << 4), byte >> 4 & 7)
    }

    pub fn set(&mut self, byte: u8, is_member: bool) {
        let (row, bit) = Self::place(byte);
        self.0[row] = self.0[row] & !(1 << bit) | u8::from(is_member) << bit;
    }

    fn contains(&self, byte: u8) -> bool {
        let (row, bit) = Self::place(byte);
        self.0[row] >> bit & 1 != 0
    }
}

/// The first split whose value is in `wanted`.
#[inline]
pub fn find_any(left: &[u8], right: &[u8], wanted: &ByteSet) -> Option<usize> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::find_any(left, right, wanted) };
    }
    find_any_portably(left, right, wanted)
}

fn find_any_portably(left: &[u8], right: &[u8], wanted: &ByteSet) -> Option<usize> {
    left.iter().zip(right.iter().rev()).position(|(a, b)| wanted.contains(a ^ b))
}

/// Roughly how many splits come before the first of value `wanted`, or `None` if there is none. The count serves only
/// to measure the work done.
pub fn find(left: &[u16], right: &[u16], wanted: u16) -> Option<usize> {
    in_best_instructions(
        #[inline(always)]
        || find_portably(left, right, wanted),
    )
}

/// Has no branch within a chunk, so that the compiler vectorises it.
#[inline(always)]
fn find_portably(left: &[u16], right: &[u16], wanted: u16) -> Option<usize> {
    const CHUNK: usize = 128;
    let ((lefts, left_over), (right_over, rights)) = (left.as_chunks::<CHUNK>(), right.as_rchunks::<CHUNK>());
    for (chunk, (left, right)) in lefts.iter().zip(rights.iter().rev()).enumerate() {
        let mut is_found = false;
        for index in 0..CHUNK {
            is_found |= left[index] ^ right[CHUNK - 1 - index] == wanted;
        }
        if is_found {
            return Some(chunk * CHUNK);
        }
    }
    let mut least = u16::MAX;
    for (a, b) in left_over.iter().zip(right_over.iter().rev()) {
        least = least.min(a ^ b ^ wanted);
    }
    (least == 0).then_some(left.len())
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::ByteSet;

    #[target_feature(enable = "avx2")]
    fn load(bytes: &[u8; 32]) -> __m256i {
        // SAFETY: the 32 bytes are there, and the load needs no alignment.
        unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) }
    }

    #[target_feature(enable = "avx2")]
    pub fn find_any(left: &[u8], right: &[u8], wanted: &ByteSet) -> Option<usize> {
        let rows = load(&wanted.0);
        let (low_rows, high_rows) = (_mm256_permute4x64_epi64::<0x44>(rows), _mm256_permute4x64_epi64::<0xEE>(rows));
        let reversal = load(&std::array::from_fn(|index| 15 - index as u8 % 16));
        let bits = load(&std::array::from_fn(|index| 1 << (index % 8)));
        let ((lefts, left_over), (right_over, rights)) = (left.as_chunks::<32>(), right.as_rchunks::<32>());
        for (chunk, (left, right)) in lefts.iter().zip(rights.iter().rev()).enumerate() {
            let reversed = _mm256_permute4x64_epi64::<0x4E>(_mm256_shuffle_epi8(load(right), reversal));
            let values = _mm256_xor_si256(load(left), reversed);
            // A shuffle gives zero where the index has its top bit set.
            let flipped = _mm256_xor_si256(values, _mm256_set1_epi8(i8::MIN));
            let row = _mm256_or_si256(_mm256_shuffle_epi8(low_rows, values), _mm256_shuffle_epi8(high_rows, flipped));
            let bit = _mm256_shuffle_epi8(bits, _mm256_and_si256(_mm256_srli_epi16::<4>(values), _mm256_set1_epi8(7)));
            let hits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_and_si256(row, bit), bit));
            if hits != 0 {
                return Some(32 * chunk + hits.trailing_zeros() as usize);
            }
        }
        super::find_any_portably(left_over, right_over, wanted).map(|index| 32 * lefts.len() + index)
    }
}
