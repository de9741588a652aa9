//! Writes and reads the tables, as little-endian numbers: for each, its query, its arguments and its blocks.

use std::io::{self, Read, Write};

use upto_lang::{Ask, GameId, GameQuery};
use upto_limits::lock;
use upto_solver::bytes::{read_shorts, write_shorts};

use super::OneHeap;
use super::table::{OUTCOMES_PER_BLOCK, VALUES_PER_BLOCK};
use crate::backends::saved::{misfit, put, put_query, sampled_heaps, take, take_query};
use crate::recognise::one_heap::Heap;

pub fn save(backend: &OneHeap, out: &mut dyn Write) -> io::Result<()> {
    let tables = lock(&backend.tables).clone();
    put(out, tables.len())?;
    for ((query, args), table) in tables {
        put_query(out, query, &args)?;
        let mut blocks = Vec::new();
        table.catch_up(&mut blocks);
        put(out, blocks.len())?;
        blocks.iter().try_for_each(|block| write_shorts(out, block))?;
    }
    Ok(())
}

pub fn restore(backend: &OneHeap, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
    for _ in 0..take(input)? {
        let (query, args) = take_query(input, games, |game| backend.program.games[game.0].arity())?;
        let table = backend.table(query, &args).map_err(io::Error::other)?.ok_or_else(misfit)?;
        for index in 0..take(input)? {
            let block = read_shorts(input, |count| count <= OUTCOMES_PER_BLOCK)?.into();
            if !table.restore(index, block).map_err(io::Error::other)? {
                return Err(misfit());
            }
        }
    }
    Ok(())
}

pub fn sample(backend: &OneHeap) -> Vec<(GameQuery, Vec<i64>)> {
    let mut positions = Vec::new();
    for ((query, args), table) in lock(&backend.tables).iter() {
        let Ok(Heap(slot)) = Heap::of(&backend.program.games[query.game.0]) else { continue };
        let mut blocks = Vec::new();
        table.catch_up(&mut blocks);
        let known = blocks.len() * if query.ask == Ask::Grundy { VALUES_PER_BLOCK } else { OUTCOMES_PER_BLOCK };
        for heap in sampled_heaps(64, known) {
            let mut args = args.clone();
            args[slot] = heap as i64;
            positions.push((*query, args));
        }
    }
    // The small ones are the cheapest to check, and an audit stops when its steps are spent.
    positions.sort_by_key(|(query, args)| (args.iter().max().copied(), *query));
    positions
}
