//! Subsets of vectors over the field of two elements that sum to 0, by Gaussian elimination.

use upto_limits::Meter;

use crate::Result;

/// Each vector lists its coordinates below `columns`, and one that is listed twice cancels. A subset lists its vectors.
pub(super) fn find(vectors: &[&[u32]], columns: usize, meter: &Meter) -> Result<Vec<Vec<usize>>> {
    let (own, all) = (columns.div_ceil(64), columns.div_ceil(64) + vectors.len().div_ceil(64));
    let _room = meter.memory().lease((8 * all * vectors.len()) as u64)?;
    // For each column, a row that ends there. The rest of a row says of which vectors it is the sum.
    let mut pivots: Vec<Option<Vec<u64>>> = vec![None; columns];
    let mut subsets = Vec::new();
    for (index, vector) in vectors.iter().enumerate() {
        let mut row = vec![0u64; all];
        vector
            .iter()
            .map(|&column| column as usize)
            .chain([64 * own + index])
            .for_each(|bit| row[bit / 64] ^= 1 << (bit % 64));
        // The last columns are the sparsest, so clearing them first fills in least.
        loop {
            let Some(word) = row[..own].iter().rposition(|&word| word != 0) else {
                subsets.push((0..=index).filter(|&other| row[own + other / 64] >> (other % 64) & 1 == 1).collect());
                break;
            };
            let pivot = &mut pivots[64 * word + row[word].ilog2() as usize];
            let Some(other) = pivot else {
                *pivot = Some(row);
                break;
            };
            meter.spend(1 + all as u64 / 16)?;
            row.iter_mut().zip(other).for_each(|(word, other)| *word ^= *other);
        }
    }
    Ok(subsets)
}
