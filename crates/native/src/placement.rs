//! Chooses where in a cache line a compiled function starts.
//!
//! A short loop can take a quarter longer if it touches one cache line more than it needs, and Cranelift does not align
//! loops. Without this, the speed of a sweep would hang on the length of the code that happens to come before its loop.
//!
//! Loops are found from the x86-64 jumps that end the basic blocks, since Cranelift's own list of edges is out of order
//! in a function with cold blocks. A misread jump, or another processor's code, can cost only speed.

use std::collections::BTreeSet;
use std::ops::Range;

pub(crate) const LINE_BYTES: usize = 64;
/// One line more makes no difference to a longer loop.
const LONGEST_LOOP_BYTES: usize = 512;
/// A loop is taken to run this many times as often as the one round it.
const TURNS: u64 = 8;

/// The multiple of `alignment` within a line at which the function's short loops touch the fewest lines.
pub(crate) fn best_offset(code: &[u8], block_starts: &[u32], alignment: usize) -> usize {
    let loops = short_loops(&blocks(code, block_starts));
    let weight = |inner: &Range<usize>| {
        let depth = loops.iter().filter(|outer| outer.start <= inner.start && inner.end <= outer.end).count();
        TURNS.pow(depth.min(8) as u32)
    };
    let weights: Vec<u64> = loops.iter().map(weight).collect();
    let cost = |offset: &usize| -> u64 {
        let crossings =
            |bytes: &Range<usize>| (offset + bytes.end - 1) / LINE_BYTES - (offset + bytes.start) / LINE_BYTES;
        loops.iter().zip(&weights).map(|(bytes, weight)| crossings(bytes) as u64 * weight).sum()
    };
    (0..LINE_BYTES).step_by(alignment.max(1)).rev().min_by_key(cost).unwrap_or(0)
}

/// A basic block, and the starts of those that may run next.
struct Block {
    bytes: Range<usize>,
    next: Vec<usize>,
}

fn blocks(code: &[u8], starts: &[u32]) -> Vec<Block> {
    let ends = starts.iter().skip(1).map(|&start| start as usize).chain([code.len()]);
    let block = |(&start, end): (&u32, usize)| {
        let target = |after: usize, by: [u8; 4]| after.wrapping_add_signed(i32::from_le_bytes(by) as isize);
        let next = match code[start as usize..end] {
            [.., 0x0f, 0x80..=0x8f, a, b, c, d, 0xe9, e, f, g, h] => {
                vec![target(end - 5, [a, b, c, d]), target(end, [e, f, g, h])]
            }
            [.., 0x0f, 0x80..=0x8f, a, b, c, d] => vec![target(end, [a, b, c, d]), end],
            [.., 0xe9, a, b, c, d] => vec![target(end, [a, b, c, d])],
            _ => vec![end],
        };
        Block { bytes: start as usize..end, next }
    };
    starts.iter().zip(ends).map(block).collect()
}

/// A loop is a jump back to a block that leads to the jump. Cold code is placed last and jumps back too, but the place
/// where it rejoins does not lead to it.
fn short_loops(blocks: &[Block]) -> Vec<Range<usize>> {
    let mut loops = Vec::new();
    for (index, Block { bytes: header, .. }) in blocks.iter().enumerate() {
        let (mut reached, mut end) = (BTreeSet::from([header.start]), None);
        for block in blocks[index..].iter().take_while(|block| block.bytes.end - header.start <= LONGEST_LOOP_BYTES) {
            if reached.contains(&block.bytes.start) {
                reached.extend(&block.next);
                end = end.or(block.next.contains(&header.start).then_some(block.bytes.end));
            }
        }
        loops.extend(end.map(|end| header.start..end));
    }
    loops
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inner_loop_gets_a_line_to_itself_and_cold_code_has_no_say() {
        // An outer loop at 10..130 holds an inner one at 50..110. Cold code at 140 leaves before 30 and rejoins there.
        let (branch, jump): (&[u8], &[u8]) = (&[0x0f, 0x85], &[0xe9]);
        let mut code = vec![0x90; 150];
        for (end, opcode, to) in [(30, branch, 140), (110, branch, 50), (130, jump, 10), (150, jump, 30)] {
            let bytes = [opcode, &(to - end as i32).to_le_bytes()].concat();
            code[end - bytes.len()..end].copy_from_slice(&bytes);
        }
        let starts = [0, 10, 30, 50, 110, 130, 140];
        assert_eq!(short_loops(&blocks(&code, &starts)), [10..130, 50..110]);
        assert_eq!((best_offset(&code, &starts, 1), best_offset(&code, &starts, 16)), (18, 16));
    }
}
