//! Saved state is a sequence of little-endian words, moved in large pieces.

use std::io::{self, Read, Write};

const WORDS_AT_ONCE: usize = 1 << 13;

pub(super) fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the saved state is damaged or belongs to another game")
}

pub(super) fn write_words(out: &mut dyn Write, words: &[u64]) -> io::Result<()> {
    words.chunks(WORDS_AT_ONCE).try_for_each(|piece| {
        out.write_all(piece.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    })
}

pub(super) fn read_word(input: &mut dyn Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

pub(super) fn read_words(input: &mut dyn Read, count: usize) -> io::Result<Vec<u64>> {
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
