//! Writes and reads the solved boxes: for each, its query, its parameters, its sides and the solver's own bytes.

use std::io::{self, Read, Write};
use std::sync::Arc;

use upto_lang::{GameId, GameQuery};
use upto_limits::{lock, try_lock};

use super::{BoxSolver, Boxes, Parameters, volume};
use crate::backends::saved::{misfit, put, put_query, sampled_heaps, take, take_query};

type Solved<S> = ((GameQuery, Parameters), Arc<<S as BoxSolver>::Table>);

/// `None` while a box is being solved.
fn solved<S: BoxSolver>(backend: &Boxes<S>) -> Option<Vec<Solved<S>>> {
    let mut solved = Vec::new();
    for (key, growing) in backend.boxes.entries() {
        let Some(growing) = growing else { continue };
        solved.extend(try_lock(&growing.state)?.table.clone().map(|table| (key, table)));
    }
    Some(solved)
}

pub fn save<S: BoxSolver>(backend: &Boxes<S>, out: &mut dyn Write) -> io::Result<()> {
    let solved = solved(backend).ok_or(io::ErrorKind::WouldBlock)?;
    put(out, solved.len())?;
    solved.iter().try_for_each(|((query, parameters), table)| {
        put_query(out, *query, parameters)?;
        S::sides(table).iter().try_for_each(|&side| put(out, side))?;
        S::save(table, out)
    })
}

pub fn restore<S: BoxSolver>(backend: &Boxes<S>, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
    for _ in 0..take(input)? {
        let game = |id: GameId| &backend.program.games[id.0];
        let (query, parameters) = take_query(input, games, |id| game(id).parameters)?;
        let sides = (0..game(query.game).coordinates).map(|_| take(input)).collect::<io::Result<Vec<_>>>()?;
        let growing = backend.growing_box(query, &parameters).ok_or_else(misfit)?;
        let table = S::restore(&growing.rules, &sides, query, input, &backend.memory).ok_or_else(misfit)??;
        let state = &mut *lock(&growing.state);
        (state.table, state.most_needed) = (Some(Arc::new(table)), volume(&sides));
    }
    Ok(())
}

/// Positions near the main diagonal, off it by amounts that vary.
pub fn sample<S: BoxSolver>(backend: &Boxes<S>) -> Vec<(GameQuery, Vec<i64>)> {
    let mut positions = Vec::new();
    for ((query, parameters), table) in solved(backend).unwrap_or_default() {
        let sides = S::sides(&table);
        for size in sampled_heaps(8, sides.iter().copied().max().unwrap_or(0)) {
            for spread in 0..4 {
                let heaps =
                    sides.iter().enumerate().map(|(heap, side)| (size.saturating_sub(heap * spread) % side) as i64);
                positions.push((query, parameters.iter().copied().chain(heaps).collect()));
            }
        }
    }
    positions
}
