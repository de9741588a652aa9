//! Games of three or more heaps that slide, by a set of values for each line.

use std::io::{self, Read, Write};
use std::sync::Arc;

use upto_lang::{Ask, Game, GameQuery, Inapplicable, Program};
use upto_limits::{Halt, Memory, Meter};
use upto_solver::lines::{Group, Keep, LinePlan, LineTable};

use super::BoxSolver;
use crate::backends::Offer;
use crate::recognise::{convention, many_heaps};

pub struct Lines;

fn keep(query: GameQuery) -> Option<Keep> {
    match query.ask {
        Ask::Has(value) => u16::try_from(value).ok().map(Keep::Has),
        Ask::Grundy => Some(Keep::Value),
    }
}

impl BoxSolver for Lines {
    type Rules = Vec<Group>;
    type Table = LineTable;

    fn recognise(program: &Arc<Program>, game: &Game, parameters: &[i64]) -> Result<Vec<Group>, Inapplicable> {
        many_heaps::groups(program, game, parameters)
    }

    fn offer(game: &Game, _: &Vec<Group>, query: GameQuery) -> Result<Offer, Inapplicable> {
        keep(query).ok_or_else(|| format!("the tested value of `{}` is too large", game.name))?;
        let name = format!("a set of values for each line (slides on {} heaps)", game.coordinates);
        Ok(Offer { name, power: game.coordinates as u32 })
    }

    fn solve(groups: &Vec<Group>, sides: &[usize], query: GameQuery, meter: &Meter) -> Result<Option<LineTable>, Halt> {
        let plan = keep(query).and_then(|keep| LinePlan::new(groups, sides, keep));
        plan.filter(|plan| plan.bytes() <= meter.memory().available())
            .map(|plan| plan.solve(convention(query.play), meter))
            .transpose()
    }

    fn save(table: &LineTable, out: &mut dyn Write) -> io::Result<()> {
        table.save(out)
    }

    fn restore(
        groups: &Vec<Group>,
        sides: &[usize],
        query: GameQuery,
        input: &mut dyn Read,
        memory: &Memory,
    ) -> Option<io::Result<LineTable>> {
        Some(LinePlan::new(groups, sides, keep(query)?)?.restore(input, memory))
    }

    fn sides(table: &LineTable) -> &[usize] {
        table.sides()
    }

    fn get(table: &LineTable, position: &[i64]) -> Option<i64> {
        table.get(position).map(i64::from)
    }
}
