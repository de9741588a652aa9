//! Keeps the memory of a plain game flat, by computing its lines a second time in place of storing them.
//!
//! A cell of size `s` takes the line at `s` from the opposite edge. That line is next looked at when the places get
//! there, which in Wythoff's game is at the size `phi*s`. So from some size on, the *cut*, a solver keeps no such lines.
//! A copy of it trails at the size of its places, and supplies them just in time. The copy has the same cut, and in time a
//! copy of its own. Only the last of the chain stores much, and all together do `1 + 1/phi + 1/phi^2 + ...` times the work.

use std::io::{self, Read, Write};

use upto_limits::{Halt, Memory, Meter};

use super::level::Level;
use super::{BATCH, SlidingSolver};
use crate::bytes::{damaged, read_word, write_words};

/// Lines are stored until they take this much, or this part of the memory limit.
const MOST_BYTES: u64 = 64 << 20;
const PARTS_OF_MEMORY: u64 = 16;
/// A copy must trail by this part of the size at least, which keeps the chain short and the extra work bounded.
const LEAST_LAG: u64 = 4;
/// Far more than sizes of 60 bits can need.
const MOST_COPIES: usize = 200;

/// The bytes past which a plain game stores no more lines.
#[doc(hidden)]
pub fn room_for_lines(memory: &Memory) -> u64 {
    MOST_BYTES.min(memory.limit() / PARTS_OF_MEMORY)
}

#[derive(Debug)]
pub(super) struct Trail {
    /// A multiple of [`BATCH`], past every irregular shell.
    pub cut: u64,
    /// It has supplied the lines below its next size. It is made when the first is needed.
    copy: Option<Box<SlidingSolver>>,
}

impl SlidingSolver {
    fn least_gap(&self) -> u64 {
        self.levels.iter().map(Level::least_gap).min().unwrap_or(0)
    }

    /// Makes a cut at the next size, if the lines take too much room and the game allows it.
    pub(super) fn consider_a_cut(&mut self) {
        let (size, room) = (self.next_size(), room_for_lines(&self.memory));
        if self.trail.is_none()
            && size.is_multiple_of(BATCH as u64)
            && self.levels.iter().map(Level::bytes).sum::<u64>() > room
            && self.least_gap() > (size / LEAST_LAG).max(2 * BATCH as u64)
            && self.game.terminals.last().is_none_or(|last| last.size() < size)
        {
            self.trail = Some(Trail { cut: size, copy: None });
        }
    }

    /// Supplies every line that the shells below `end` can look at. Gives the last line for which room is needed.
    pub(super) fn supply_lines(&mut self, end: u64, meter: &Meter) -> Result<u64, Halt> {
        let (start, needed) = (self.next_size(), end.saturating_sub(self.least_gap()));
        let Some(Trail { cut, copy }) = self.trail.as_mut().filter(|trail| trail.cut <= start) else { return Ok(end) };
        if needed < *cut {
            return Ok(*cut);
        }
        let copy = copy.get_or_insert_with(|| {
            let fresh = Self::of(&self.game, self.terminal_value, self.levels.len(), &self.memory);
            Box::new(Self { trail: Some(Trail { cut: *cut, copy: None }), ..fresh })
        });
        for level in &mut self.levels {
            level.reserve(needed + 2 * BATCH as u64, end, false)?;
        }
        while copy.next_size() <= needed {
            let sizes = copy.advance(u64::MAX, meter)?.sizes();
            if sizes.start >= *cut {
                self.levels.iter_mut().zip(&copy.levels).for_each(|(level, copy)| level.take_lines_from(copy, &sizes));
            }
        }
        Ok(needed)
    }

    pub(super) fn save_trail(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(Trail { cut, copy }) = &self.trail else { return Ok(()) };
        write_words(out, &[*cut, copy.is_some().into()])?;
        copy.iter().try_for_each(|copy| copy.save(out))
    }

    /// `depth` is how many solvers this one trails.
    pub(super) fn restore_trail(&mut self, input: &mut dyn Read, depth: usize) -> io::Result<()> {
        let (cut, has_a_copy) = (read_word(input)?, read_word(input)? != 0);
        let is_regular = cut > self.next_size() || self.least_gap() > 2 * BATCH as u64;
        if !cut.is_multiple_of(BATCH as u64) || !is_regular || depth > MOST_COPIES {
            return Err(damaged());
        }
        let fresh = || Self::of(&self.game, self.terminal_value, self.levels.len(), &self.memory);
        let copy = has_a_copy.then(|| fresh().restore_at(input, depth + 1).map(Box::new)).transpose()?;
        self.trail = Some(Trail { cut, copy });
        Ok(())
    }
}
