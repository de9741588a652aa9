//! Saved state is a sequence of little-endian words, moved in large pieces.

use std::io::{self, Read, Write};

const WORDS_AT_ONCE: usize = 1 << 13;

/// The error for words that make no sense.
pub fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the saved state is damaged or belongs to another game")
}

/// The count is not written.
pub fn write_words(out: &mut dyn Write, words: &[u64]) -> io::Result<()> {
    words.chunks(WORDS_AT_ONCE).try_for_each(|piece| {
        out.write_all(piece.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    })
}

/// The next word.
pub fn read_word(input: &mut dyn Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

/// The next words. A count that does not fit in memory is an error.
pub fn read_words(input: &mut dyn Read, count: usize) -> io::Result<Vec<u64>> {
    let mut words = Vec::new();
    words.try_reserve_exact(count)?;
    let mut buffer = vec![[0; 8]; count.min(WORDS_AT_ONCE)];
    while words.len() < count {
        let piece = &mut buffer[..(count - words.len()).min(WORDS_AT_ONCE)];
        input.read_exact(piece.as_flattened_mut())?;
        words.extend(piece.iter().map(|bytes| u64::from_le_bytes(*bytes)));
    }
    Ok(words)
}

/// Writes quarter words, with their count first.
pub fn write_shorts(out: &mut dyn Write, shorts: &[u16]) -> io::Result<()> {
    write_words(out, &[shorts.len() as u64])?;
    shorts.chunks(WORDS_AT_ONCE).try_for_each(|piece| {
        out.write_all(piece.iter().map(|short| short.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    })
}

/// Reads what [`write_shorts`] wrote, if their count is as expected.
pub fn read_shorts(input: &mut dyn Read, is_expected: impl Fn(usize) -> bool) -> io::Result<Vec<u16>> {
    let count = usize::try_from(read_word(input)?).ok().filter(|&count| is_expected(count)).ok_or_else(damaged)?;
    let mut shorts = vec![0u16; count];
    input.read_exact(bytemuck::cast_slice_mut(&mut shorts))?;
    shorts.iter_mut().for_each(|short| *short = u16::from_le(*short));
    Ok(shorts)
}
