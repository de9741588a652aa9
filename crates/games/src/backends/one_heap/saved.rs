//! Writes and reads the tables, as little-endian numbers: for each, its query, its arguments and its blocks.

use std::io::{self, Read, Write};

use upto_lang::{Ask, GameId, GameQuery, Play};
use upto_limits::lock;

use super::OneHeap;
use super::table::{OUTCOMES_PER_BLOCK, VALUES_PER_BLOCK};
use crate::recognise::one_heap::Heap;

fn put(out: &mut dyn Write, number: usize) -> io::Result<()> {
    out.write_all(&(number as u64).to_le_bytes())
}

fn take(input: &mut dyn Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

fn misfit() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a saved table of a one-heap game does not fit this spec")
}

pub fn save(backend: &OneHeap, out: &mut dyn Write) -> io::Result<()> {
    let tables = lock(&backend.tables).clone();
    put(out, tables.len())?;
    for ((query, args), table) in tables {
        put(out, query.game.0)?;
        put(out, (query.play == Play::Misere).into())?;
        put(out, (query.ask == Ask::Grundy).into())?;
        args.iter().try_for_each(|arg| out.write_all(&arg.to_le_bytes()))?;
        let mut blocks = Vec::new();
        table.catch_up(&mut blocks);
        put(out, blocks.len())?;
        for block in blocks {
            put(out, block.len())?;
            out.write_all(&block.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        }
    }
    Ok(())
}

pub fn restore(backend: &OneHeap, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
    for _ in 0..take(input)? {
        let game = games.get(take(input)? as usize).copied().flatten().ok_or_else(misfit)?;
        let arity = backend.program.games[game.0].arity();
        let play = if take(input)? == 0 { Play::Normal } else { Play::Misere };
        let ask = if take(input)? == 0 { Ask::Has(0) } else { Ask::Grundy };
        let args = (0..arity).map(|_| take(input).map(u64::cast_signed)).collect::<io::Result<Vec<_>>>()?;
        let table =
            backend.table(GameQuery { game, play, ask }, &args).map_err(io::Error::other)?.ok_or_else(misfit)?;
        for index in 0..take(input)? as usize {
            let words = Some(take(input)? as usize).filter(|&words| words <= OUTCOMES_PER_BLOCK).ok_or_else(misfit)?;
            let mut bytes = vec![0; 2 * words];
            input.read_exact(&mut bytes)?;
            let block = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
            if !table.restore(index, block).map_err(io::Error::other)? {
                return Err(misfit());
            }
        }
    }
    Ok(())
}

/// For each table: the heaps below 64, then heaps that grow by a quarter each time.
pub fn sample(backend: &OneHeap) -> Vec<(GameQuery, Vec<i64>)> {
    let mut positions = Vec::new();
    for ((query, args), table) in lock(&backend.tables).iter() {
        let Ok(Heap(slot)) = Heap::of(&backend.program.games[query.game.0]) else { continue };
        let mut blocks = Vec::new();
        table.catch_up(&mut blocks);
        let known = blocks.len() * if query.ask == Ask::Grundy { VALUES_PER_BLOCK } else { OUTCOMES_PER_BLOCK };
        let heaps = std::iter::successors(Some(0), |heap| Some(heap + 1 + if *heap < 64 { 0 } else { heap / 4 }));
        for heap in heaps.take_while(|&heap| heap < known) {
            let mut args = args.clone();
            args[slot] = heap as i64;
            positions.push((*query, args));
        }
    }
    // The small ones are the cheapest to check, and an audit stops when its steps are spent.
    positions.sort_by_key(|(query, args)| (args.iter().max().copied(), *query));
    positions
}
