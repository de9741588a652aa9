//! Games whose moves are linear or are translations, one value at a time: each position of that value marks those that can move to it.

use std::io::{self, Read, Write};
use std::rc::Rc;
use std::sync::Arc;

use upto_lang::reference::Reference;
use upto_lang::{Ask, Game, GameQuery, Inapplicable, Move, Program};
use upto_limits::{Halt, Lease, Memory, Meter};
use upto_logic::symbolic::planning_meter;
use upto_solver::bytes::write_words;
use upto_solver::marking::{Cells, Descent, LinearGame, MarkingPlan, Relation, Translations};

use super::BoxSolver;
use crate::backends::{Bits, Offer};
use crate::recognise::translations::Translation;
use crate::recognise::{convention, linear};

/// Each value needs all those below it.
const HIGHEST_VALUE: u32 = 64;
/// Where moves raise heaps, far more than the box is laid out. With many heaps a hash table is then smaller.
const MOST_BYTES_PER_POSITION: u64 = 256;

/// Enough to list the amounts of two loops over the longest sides, as far as marking them could ever finish.
const STEPS_TO_LIST: u64 = 1 << 32;
const STEPS_FOR_A_TRIAL: u64 = 2_000_000;
const TRIAL_HEAP: i64 = 24;

pub struct Marking;

pub struct Rules {
    program: Arc<Program>,
    parameters: Vec<i64>,
    linear: LinearGame,
    /// The other moves, each with where it is allowed unless that is everywhere.
    listed: Vec<(Translation, Option<Vec<Relation>>)>,
}

impl Rules {
    fn of(program: &Arc<Program>, game: &Game, parameters: &[i64]) -> Result<Self, Inapplicable> {
        let with = |moves: &[Move]| linear::moves(program, &Game { moves: moves.into(), ..game.clone() }, parameters);
        let rules = |linear, listed| Self { program: program.clone(), parameters: parameters.into(), linear, listed };
        let why = match with(&game.moves) {
            Ok(moves) if moves.are_few => {
                return Err(format!("a position of `{}` has only a few options", game.name).into());
            }
            Ok(moves) => return Ok(rules(moves.rules(game)?, Vec::new())),
            Err(why) => why,
        };
        let (linear, others): (Vec<_>, Vec<_>) =
            game.moves.iter().cloned().partition(|rule| with(std::slice::from_ref(rule)).is_ok());
        let list = |rule: &Move| {
            let translation = Translation::of(game, rule)?;
            let is_restricted = game.terminal.is_some() || !translation.conditions.is_empty();
            let allowed =
                is_restricted.then(|| linear::where_allowed(program, game, parameters, &translation.conditions));
            Some((translation, allowed.transpose().ok()?))
        };
        let (linear, listed) =
            (with(&linear)?.rules(game)?, others.iter().map(list).collect::<Option<_>>().ok_or_else(|| why.clone())?);
        let (rules, meter) = (rules(linear, listed), planning_meter(STEPS_FOR_A_TRIAL));
        let trial =
            rules.translations(&vec![TRIAL_HEAP; game.coordinates], meter.clone(), &mut meter.memory().empty_lease());
        if trial.is_some() && rules.linear.descent == Descent::EachHeap { Ok(rules) } else { Err(why) }
    }

    fn translations(&self, corner: &[i64], meter: Rc<Meter>, lease: &mut Lease) -> Option<Vec<Translations<'_>>> {
        let mut reference = Reference::exact(&self.program, meter);
        let mut amounts =
            |translation: &Translation| translation.amounts(&self.parameters, corner, &mut reference, lease);
        self.listed
            .iter()
            .map(|(translation, allowed)| {
                Some(Translations { amounts: amounts(translation)?, allowed: allowed.as_deref() })
            })
            .collect()
    }
}

impl BoxSolver for Marking {
    type Rules = Rules;
    type Table = Cells;

    fn recognise(program: &Arc<Program>, game: &Game, parameters: &[i64]) -> Result<Rules, Inapplicable> {
        Rules::of(program, game, parameters)
    }

    fn offer(game: &Game, rules: &Rules, query: GameQuery) -> Result<Offer, Inapplicable> {
        let Ask::Has(..=HIGHEST_VALUE) = query.ask else {
            return Err(format!("marking finds single values of `{}`, up to {HIGHEST_VALUE}", game.name).into());
        };
        let (heaps, kind) = (rules.linear.heaps, if rules.listed.is_empty() { "linear moves" } else { "translations" });
        let name = format!("marking from the positions of one value ({kind} on {heaps} heaps)");
        Ok(Offer { name, power: heaps as u32 })
    }

    fn solve(rules: &Rules, sides: &[usize], query: GameQuery, meter: &Meter) -> Result<Option<Cells>, Halt> {
        let Ask::Has(value) = query.ask else { return Ok(None) };
        let plan = MarkingPlan::new(&rules.linear, sides, convention(query.play), value);
        let volume = sides.iter().fold(1u64, |volume, &side| volume.saturating_mul(side as u64));
        let room = volume.saturating_mul(MOST_BYTES_PER_POSITION).max(1 << 20).min(meter.memory().available());
        let Some(plan) = plan.filter(|plan| plan.bytes() <= room) else { return Ok(None) };
        let (corner, mut lease) =
            (sides.iter().map(|&side| side as i64 - 1).collect::<Vec<_>>(), meter.memory().empty_lease());
        let translations =
            rules.translations(&corner, meter.with_steps(STEPS_TO_LIST.min(meter.steps_left())).into(), &mut lease);
        // An interruption must not be taken to mean that the rules do not suit the solver.
        meter.spend(0)?;
        translations.map_or(Ok(None), |translations| plan.solve(&translations, meter))
    }

    fn save(cells: &Cells, out: &mut dyn Write) -> io::Result<()> {
        write_words(out, cells.bits())
    }

    fn restore(
        rules: &Rules,
        sides: &[usize],
        query: GameQuery,
        input: &mut dyn Read,
        memory: &Memory,
    ) -> Option<io::Result<Cells>> {
        let Ask::Has(value) = query.ask else { return None };
        Some(MarkingPlan::new(&rules.linear, sides, convention(query.play), value)?.restore(input, memory))
    }

    fn sides(cells: &Cells) -> &[usize] {
        cells.sides()
    }

    fn get(cells: &Cells, position: &[i64]) -> Option<i64> {
        cells.get(position).map(i64::from)
    }

    fn bits(cells: &Cells) -> Option<Bits<'_>> {
        Some(Bits { sides: cells.sides(), strides: cells.strides(), words: cells.bits() })
    }
}
