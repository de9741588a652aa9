//! Writes and reads the tables: for each, its query, its fixed arguments and its strips. Bands are left out.

use std::io::{self, Read, Write};
use std::sync::Arc;

use upto_lang::{GameId, GameQuery};

use super::{Fixed, Stored, WholeTable};
use crate::backends::saved::{misfit, put, put_query, sampled_heaps, take, take_query};

fn begun(backend: &WholeTable) -> Vec<((GameQuery, Fixed), Arc<Stored>)> {
    let tables = backend.tables.entries().into_iter().filter_map(|(key, table)| Some((key, table.ok()?)));
    tables.filter(|(_, table)| table.sizes() > 0).collect()
}

pub fn save(backend: &WholeTable, out: &mut dyn Write) -> io::Result<()> {
    let tables = begun(backend);
    put(out, tables.len())?;
    tables.iter().try_for_each(|((query, fixed), table)| put_query(out, *query, fixed).and_then(|()| table.save(out)))
}

pub fn restore(backend: &WholeTable, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
    for _ in 0..take(input)? {
        let (query, fixed) = take_query(input, games, |id| backend.program.games[id.0].arity().saturating_sub(2))?;
        backend.table(query, &fixed).map_err(|_| misfit())?.restore(input)?;
    }
    Ok(())
}

pub fn sample(backend: &WholeTable) -> Vec<(GameQuery, Vec<i64>)> {
    let mut positions = Vec::new();
    for ((query, fixed), table) in begun(backend) {
        let Ok(heaps) = backend.heaps(query.game) else { continue };
        let cells = sampled_heaps(8, table.sizes()).flat_map(|size| [[size, size * 3 / 4], [size * 7 / 8, size]]);
        positions
            .extend(cells.map(|cell| (query, heaps.arguments(cell.map(|heap| heap as i64), fixed.iter().copied()))));
    }
    positions
}
