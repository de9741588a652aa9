//! The terms of a morphic word at positions that fit a machine word.

use upto_lang::Word;

/// Images are written out up to this length.
const LONGEST_BLOCK: u64 = 1 << 16;
/// A word that needs more grows as a polynomial, and its far terms are left to exact evaluation.
const MOST_LEVELS: usize = 1 << 15;

pub(crate) struct Letters {
    word: Word,
    /// The length of each letter's image, from the level of `blocks` up. They saturate.
    lengths: Vec<Vec<u64>>,
    /// Each letter's image at one level.
    blocks: Vec<Vec<u8>>,
    /// Where the block that was last read starts, and whose it is.
    latest: (u64, usize),
}

impl Letters {
    pub fn new(word: &Word) -> Self {
        let longer = |lengths: &Vec<u64>| {
            let length =
                |image: &Vec<u8>| image.iter().fold(0u64, |sum, &part| sum.saturating_add(lengths[usize::from(part)]));
            (lengths[0] < u64::MAX).then(|| word.images.iter().map(length).collect())
        };
        let mut lengths: Vec<_> =
            std::iter::successors(Some(vec![1; word.images.len()]), longer).take(MOST_LEVELS).collect();
        let mut blocks: Vec<_> = (0..word.images.len() as u8).map(|letter| vec![letter]).collect();
        let levels = lengths[1..]
            .iter()
            .take(512)
            .take_while(|lengths| lengths.iter().all(|&length| length <= LONGEST_BLOCK))
            .count();
        for _ in lengths.drain(..levels) {
            let block =
                |image: &Vec<u8>| image.iter().map(|&part| &blocks[usize::from(part)][..]).collect::<Vec<_>>().concat();
            blocks = word.images.iter().map(block).collect();
        }
        Self { word: word.clone(), lengths, blocks, latest: (0, 0) }
    }

    pub fn term(&mut self, position: u64) -> Option<i64> {
        if position.wrapping_sub(self.latest.0) >= self.blocks[self.latest.1].len() as u64 {
            let level = self.lengths.partition_point(|lengths| lengths[0] <= position);
            let (mut rest, mut letter) = (Some(position).filter(|_| level < self.lengths.len())?, 0);
            for lengths in self.lengths[..level].iter().rev() {
                let mut parts = self.word.images[letter].iter().map(|&part| usize::from(part));
                letter = parts.find(|&part| rest.checked_sub(lengths[part]).map(|later| rest = later).is_none())?;
            }
            self.latest = (position - rest, letter);
        }
        Some(self.word.coding[usize::from(self.blocks[self.latest.1][(position - self.latest.0) as usize])])
    }
}
