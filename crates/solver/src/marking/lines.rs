//! A flag for each line of a box in one direction: whether a position on it so far has the value.

use super::region::Region;

/// The flags may take this many times the room of one face of the box.
const MOST_FACES: usize = 64;

pub struct LineFlags {
    /// It lowers no heap, and raises one that is not the last of the dictionary.
    pub direction: Vec<i64>,
    /// A line is named by its point at which this heap is below its step. The other heaps may be negative there.
    axis: usize,
    /// The most steps back to that point.
    most_steps: i64,
    strides: Vec<usize>,
    bits: Vec<u64>,
}

/// The axis, the most steps, the strides and the number of bits.
fn layout(region: &Region, direction: &[i64]) -> (usize, i64, Vec<usize>, usize) {
    let axis = region.axes.iter().copied().find(|&axis| direction[axis] > 0).unwrap_or_default();
    let most_steps = (region.sides[axis] as i64 - 1) / direction[axis].max(1);
    let (mut strides, mut bits) = (vec![0; direction.len()], 1usize);
    for &other in region.axes.iter().rev() {
        strides[other] = bits;
        let extent =
            if other == axis { direction[axis] } else { region.sides[other] as i64 + most_steps * direction[other] };
        bits = bits.saturating_mul(extent as usize);
    }
    (axis, most_steps, strides, bits)
}

impl LineFlags {
    pub fn pays(region: &Region, direction: &[i64]) -> bool {
        let crosses_rows = region.axes[..direction.len() - 1].iter().any(|&axis| direction[axis] > 0);
        region.most_sum.is_none() && crosses_rows && direction.iter().all(|&step| step >= 0) && {
            let (axis, _, _, bits) = layout(region, direction);
            bits / MOST_FACES <= 64 * region.words / region.sides[axis]
        }
    }

    /// A row is read in whole words, which may run past its end.
    pub fn words(region: &Region, direction: &[i64]) -> usize {
        layout(region, direction).3 / 64 + 3
    }

    pub fn new(region: &Region, direction: &[i64]) -> Self {
        let (axis, most_steps, strides, _) = layout(region, direction);
        Self { direction: direction.into(), axis, most_steps, strides, bits: vec![0; Self::words(region, direction)] }
    }

    fn place(&self, position: &[i64]) -> usize {
        let step = self.direction[self.axis];
        let steps = if step == 1 { position[self.axis] } else { position[self.axis] / step };
        let offset = |heap: usize| {
            let forwards = if heap == self.axis { -steps } else { self.most_steps - steps };
            (position[heap] + forwards * self.direction[heap]) as usize * self.strides[heap]
        };
        (0..position.len()).map(offset).sum()
    }

    pub fn raise(&mut self, position: &[i64]) {
        let place = self.place(position);
        self.bits[place / 64] |= 1 << (place % 64);
    }

    /// Marks the positions of the row that starts at `first` whose lines are flagged.
    pub fn mark_row(&self, first: &[i64], row: &mut [u64]) {
        let place = self.place(first);
        for (word, pair) in row.iter_mut().zip(self.bits[place / 64..].windows(2)) {
            *word |= pair[0] >> (place % 64) | pair[1] << 1 << (63 - place % 64);
        }
    }
}
