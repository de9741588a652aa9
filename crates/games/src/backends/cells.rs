//! Lists the cells of one value of a sliding game, in time proportional to the side of the board.

use upto_lang::{Ask, GameQuery, Program};
use upto_limits::{Halt, Meter};
use upto_solver::sliding::SlidingSolver;

use crate::recognise::HIGHEST_VALUE;
use crate::recognise::{Heaps, convention, recognise};

/// The cells with both heaps below `limit` that have the value that the query tests for. `fixed` has an entry for
/// each argument, and only those of the heaps may be `None`. The result is `None` if the sliding solver does not apply.
pub fn cells_of_value(
    program: &Program,
    query: GameQuery,
    fixed: &[Option<i64>],
    limit: u64,
    meter: &Meter,
) -> Result<Option<Vec<[u64; 2]>>, Halt> {
    let game = &program.games[query.game.0];
    let rules = Heaps::of(program, game).ok().and_then(|heaps| {
        recognise(program, game, heaps, &heaps.others(fixed).copied().collect::<Option<Vec<_>>>()?).ok()
    });
    let (Some(rules), Ask::Has(value @ ..=HIGHEST_VALUE)) = (rules, query.ask) else { return Ok(None) };
    let (mut solver, mut cells) =
        (SlidingSolver::new(&rules, convention(query.play), value, meter.memory()), Vec::new());
    while solver.next_size() < limit {
        cells.extend(solver.advance(limit - 1, meter)?.cells(value).map(|cell| [cell.x, cell.y]));
    }
    Ok(Some(cells))
}
