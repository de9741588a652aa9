//! What a table needs to go on from its last strip: the lines' sets, and that strip's values if the game has steps.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use upto_limits::lock;

use super::{FINISHED, STRIP, Table, Trail};
use crate::bytes::{damaged, read_word, read_words, write_words};

impl Table {
    /// Lets the strips under way finish, and hands out no other meanwhile. Gives the first size that is not computed.
    #[doc(hidden)]
    pub fn save(&self, out: &mut dyn Write) -> io::Result<usize> {
        let front = lock(&self.front);
        front.trail.iter().for_each(|trail| trail.wait_for(FINISHED));
        if self.spoiled_from.load(Relaxed) != usize::MAX {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        write_words(out, &[front.next_size as u64])?;
        front.lines.save(out)?;
        for row in front.trail.iter().flat_map(|trail| trail.values.chunks(STRIP)) {
            write_words(out, &row.iter().map(|value| value.load(Relaxed).into()).collect::<Vec<_>>())?;
        }
        Ok(front.next_size)
    }

    /// For a new table, of the same game as the one that was saved. Gives the first size that is not computed.
    #[doc(hidden)]
    pub fn restore(&self, input: &mut dyn Read) -> io::Result<usize> {
        let front = &mut *lock(&self.front);
        let next_size = usize::try_from(read_word(input)?).map_err(|_| damaged())?;
        let lines = Arc::get_mut(&mut front.lines).filter(|lines| lines.sizes == 0).ok_or_else(damaged)?;
        lines.restore(&self.game, input)?;
        if next_size > lines.sizes || !next_size.is_multiple_of(STRIP) {
            return Err(damaged());
        }
        if let Some(first_size) = next_size.checked_sub(STRIP) {
            let trail = Trail::new(self, first_size).map_err(io::Error::other)?;
            for row in trail.values.chunks(STRIP) {
                row.iter().zip(read_words(input, STRIP)?).for_each(|(value, word)| value.store(word as u32, Relaxed));
            }
            trail.depths_done.store(FINISHED, Relaxed);
            front.trail = Some(trail.into());
        }
        front.next_size = next_size;
        Ok(next_size)
    }

    /// Whether each line through a cell that has been computed has met this value.
    #[doc(hidden)]
    pub fn has_met(&self, x: usize, y: usize, value: u32) -> bool {
        let (x, y) = if self.game.symmetric { (x.max(y), x.min(y)) } else { (x, y) };
        let lines = &lock(&self.front).lines;
        lines.through(x, y).chain(self.game.symmetric.then_some(y)).all(|line| lines.contains(line, value as usize))
    }
}
