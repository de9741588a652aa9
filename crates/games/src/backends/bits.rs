//! The answers to one query in a whole box of positions.

/// A bit for each position whose heaps are below `sides`. Its place is the sum of each heap times its stride.
pub struct Bits<'b> {
    /// One for each heap.
    pub sides: &'b [usize],
    /// One for each heap. The least is 1.
    pub strides: &'b [usize],
    /// The lowest bit of each comes first.
    pub words: &'b [u64],
}

impl Bits<'_> {
    /// Calls `visit` with each position from `low` to `high`, heap by heap, whose bit is set. `None` if some of them
    /// are outside the box, or `visit` has said to stop.
    pub fn each_within(&self, low: &[i64], high: &[i64], visit: &mut impl FnMut(&[i64]) -> bool) -> Option<()> {
        if low.iter().zip(high).any(|(low, high)| low > high) {
            return Some(());
        }
        low.iter()
            .chain(high)
            .zip(self.sides.iter().cycle())
            .all(|(&heap, &side)| (heap as usize) < side)
            .then_some(())?;
        let mut axes: Vec<_> = (0..low.len()).collect();
        axes.sort_by_key(|&axis| self.strides[axis]);
        let (along, mut position) = (axes.remove(0), low.to_vec());
        let mut row: usize = axes.iter().map(|&axis| low[axis] as usize * self.strides[axis]).sum();
        'rows: loop {
            let (first, last) = (row + low[along] as usize, row + high[along] as usize);
            for word in first / 64..=last / 64 {
                let mut bits = self.words[word];
                while bits != 0 {
                    let place = 64 * word + bits.trailing_zeros() as usize;
                    position[along] = place as i64 - row as i64;
                    (!(first..=last).contains(&place) || visit(&position)).then_some(())?;
                    bits &= bits - 1;
                }
            }
            for &axis in &axes {
                if position[axis] < high[axis] {
                    (position[axis], row) = (position[axis] + 1, row + self.strides[axis]);
                    continue 'rows;
                }
                (position[axis], row) = (low[axis], row - (high[axis] - low[axis]) as usize * self.strides[axis]);
            }
            return Some(());
        }
    }
}
