//! What the backends' saved tables have in common: each begins with its query and its fixed arguments.

use std::io::{self, Read, Write};

use upto_lang::{Ask, GameId, GameQuery, Play};
use upto_solver::bytes::{read_word, write_words};

pub fn misfit() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a saved table of a game does not fit this spec")
}

pub fn put(out: &mut dyn Write, number: usize) -> io::Result<()> {
    write_words(out, &[number as u64])
}

pub fn take(input: &mut dyn Read) -> io::Result<usize> {
    read_word(input)?.try_into().map_err(|_| misfit())
}

pub fn put_query(out: &mut dyn Write, query: GameQuery, args: &[i64]) -> io::Result<()> {
    let ask = match query.ask {
        Ask::Has(0) => 0,
        Ask::Grundy => 1,
        Ask::Has(value) => u64::from(value) + 1,
    };
    write_words(out, &[query.game.0 as u64, (query.play == Play::Misere).into(), ask])?;
    write_words(out, &args.iter().map(|arg| arg.cast_unsigned()).collect::<Vec<_>>())
}

/// `games` maps the saved game's number to this program's, and `count` gives the number of its arguments that were saved.
pub fn take_query(
    input: &mut dyn Read,
    games: &[Option<GameId>],
    count: impl Fn(GameId) -> usize,
) -> io::Result<(GameQuery, Vec<i64>)> {
    let game = games.get(take(input)?).copied().flatten().ok_or_else(misfit)?;
    let play = if take(input)? == 0 { Play::Normal } else { Play::Misere };
    let ask = match take(input)? {
        0 => Ask::Has(0),
        1 => Ask::Grundy,
        code => Ask::Has((code - 1).try_into().map_err(|_| misfit())?),
    };
    let args = (0..count(game)).map(|_| read_word(input).map(u64::cast_signed)).collect::<io::Result<_>>()?;
    Ok((GameQuery { game, play, ask }, args))
}

/// Heaps to test in a table that knows those below `end`: the first few, then heaps that grow by a quarter each time.
pub fn sampled_heaps(first_few: usize, end: usize) -> impl Iterator<Item = usize> {
    let next = move |heap: &usize| Some(heap + 1 + if *heap < first_few { 0 } else { heap / 4 });
    std::iter::successors(Some(0), next).take_while(move |&heap| heap < end)
}
