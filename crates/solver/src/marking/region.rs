//! The positions that must be solved for a box to be known, and where each is kept.

use super::Descent;

const MOST_BITS: usize = 1 << 44;
const LONGEST_SIDE: usize = 1 << 31;

pub struct Region {
    /// Of the box that is asked for.
    pub sides: Vec<usize>,
    /// Where a move may raise a heap, the region is every position with at most this sum. Else it is the box.
    pub most_sum: Option<i64>,
    /// The heaps in the order of the dictionary. The last has its bits side by side, and its rows start at whole words.
    pub axes: Vec<usize>,
    pub strides: Vec<usize>,
    pub words: usize,
}

impl Region {
    pub fn new(descent: Descent, sides: &[usize]) -> Option<Self> {
        (sides.len() > 1 && sides.iter().all(|side| (1..LONGEST_SIDE).contains(side))).then_some(())?;
        let mut axes: Vec<_> = (0..sides.len()).collect();
        match descent {
            Descent::EachHeap => axes.sort_by_key(|&axis| sides[axis]),
            Descent::Sum { is_reversed: true } => axes.reverse(),
            Descent::Sum { is_reversed: false } => {}
        }
        let most_sum = (descent != Descent::EachHeap).then(|| sides.iter().map(|side| side - 1).sum::<usize>());
        let (mut strides, mut bits) = (vec![0; sides.len()], 1usize);
        for &axis in axes.iter().rev() {
            strides[axis] = bits;
            bits = bits
                .checked_mul(most_sum.map_or(sides[axis], |most| most + 1))
                .filter(|&bits| bits < MOST_BITS)?
                .next_multiple_of(64);
        }
        Some(Self { sides: sides.into(), most_sum: most_sum.map(|most| most as i64), axes, strides, words: bits / 64 })
    }

    /// `None` if the position is outside.
    #[inline]
    pub fn place(&self, position: &[i64]) -> Option<usize> {
        let is_inside = match self.most_sum {
            None => position.iter().zip(&self.sides).all(|(&heap, &side)| (heap as usize) < side),
            Some(most) => position.iter().all(|heap| (0..=most).contains(heap)) && position.iter().sum::<i64>() <= most,
        };
        is_inside.then(|| position.iter().zip(&self.strides).map(|(&heap, stride)| heap as usize * stride).sum())
    }
}
