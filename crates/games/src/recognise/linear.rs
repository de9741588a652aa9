//! Writes the moves of a game as linear inequalities between a position and its option, and shows that play ends.

use upto_lang::{Clause, Expr, Game, Inapplicable, Kind, Move, Program};
use upto_logic::moves::{Family, expand};
use upto_logic::symbolic::{Evaluator, frame_of};
use upto_logic::{Formula, Linear, Logic, Variable};
use upto_solver::marking::{Descent, LinearGame, Relation};

const MOST_HEAPS: usize = 8;
const MOST_RELATIONS: usize = 400;

/// A game has few options if it has no more families of moves than this, and no loop changes a heap by more than this.
const FEW_OPTIONS: usize = 24;
const SHORT_MOVE: i64 = 4;

/// The moves of a game, as far as they are linear.
pub struct LinearMoves {
    relations: Vec<Relation>,
    descent: Option<Descent>,
    /// Whether every position has only a few options.
    pub are_few: bool,
}

impl LinearMoves {
    pub fn rules(self, game: &Game) -> Result<LinearGame, Inapplicable> {
        let may_not_end =
            || format!("a move of `{}` may raise the sum of its heaps, or go round in a circle", game.name);
        Ok(LinearGame {
            heaps: game.coordinates,
            relations: self.relations,
            descent: self.descent.ok_or_else(may_not_end)?,
        })
    }
}

/// The positions that are not terminal and meet these conditions, as those that can move to the empty one.
pub fn where_allowed(
    program: &Program,
    game: &Game,
    parameters: &[i64],
    conditions: &[Clause],
) -> Result<Vec<Relation>, Inapplicable> {
    let empty = Expr { kind: Kind::Tuple(vec![Expr::constant(0); game.coordinates]), ..Expr::constant(0) };
    let moves = vec![Move { lists_parts: false, clauses: conditions.into(), parts: vec![empty] }];
    Ok(self::moves(program, &Game { moves, ..game.clone() }, parameters)?.relations)
}

/// The moves of `game` at these parameters.
pub fn moves(program: &Program, game: &Game, parameters: &[i64]) -> Result<LinearMoves, Inapplicable> {
    let (name, logic, heaps) = (&game.name, &Logic::new(), game.coordinates);
    if !(2..=MOST_HEAPS).contains(&heaps) {
        return Err(format!("`{name}` is not played on 2 to {MOST_HEAPS} heaps").into());
    }
    // The option's heaps, and then the position's.
    let ends: Vec<Variable> = (0..2 * heaps).map(|_| logic.variable(64)).collect();
    let forms: Vec<Linear> = ends.iter().map(|&heap| heap.into()).collect();
    let (option, position) = forms.split_at(heaps);
    let args: Vec<_> =
        parameters.iter().map(|&value| Linear::constant(value)).chain(position.iter().cloned()).collect();
    let on_board = |heaps: &[Linear]| logic.all(heaps.iter().map(|heap| logic.non_negative(heap)));
    let may_fail = || format!("the rules of `{name}` may fail, or are not linear in its heaps").into();

    let mut evaluator = Evaluator::new(program, logic);
    let is_terminal = game
        .terminal
        .as_ref()
        .map_or(Formula::FALSE, |terminal| evaluator.truth(terminal, &mut frame_of(&args, game.frame.len())));
    let is_live = logic.and(on_board(position), !is_terminal);
    let is_terminal_defined = evaluator.was_defined(on_board(position));
    let families = expand(game, &args, &mut evaluator, logic)?;
    if !is_terminal_defined || !evaluator.was_defined(is_live) {
        return Err(may_fail());
    }
    let reached = |family: &Family| family.option[game.parameters..].to_vec();
    let mut relations = Vec::new();
    for family in &families {
        let leads_there =
            logic.all(option.iter().zip(reached(family)).map(|(heap, reached)| logic.equal(heap, &reached)));
        let is_a_move = logic.all([is_live, family.guard, leads_there, on_board(option)]);
        for system in logic.cases(is_a_move, &[&ends[..], &family.counters].concat()).ok_or_else(may_fail)? {
            relations.push(
                relation(&system, &ends).ok_or_else(|| format!("the rules of `{name}` have a very large number"))?,
            );
        }
    }
    if relations.len() > MOST_RELATIONS {
        return Err(format!("the moves of `{name}` have too many cases to analyse").into());
    }
    let always = |descent: &Descent| {
        let escapes = |family: &Family| {
            [is_live, family.guard, on_board(&reached(family)), !falls(logic, *descent, position, &reached(family))]
        };
        families.iter().all(|family| logic.refutes(&escapes(family)))
    };
    let descent = [Descent::EachHeap, Descent::Sum { is_reversed: false }, Descent::Sum { is_reversed: true }]
        .into_iter()
        .find(always);
    let is_short = |family: &Family| {
        let drops = position.iter().zip(reached(family)).map(|(before, after)| before - &after);
        let is_short = logic
            .all(drops.map(|drop| logic.between(&Linear::constant(-SHORT_MOVE), &drop, &Linear::constant(SHORT_MOVE))));
        family.counters.is_empty() || logic.refutes(&[is_live, family.guard, !is_short])
    };
    Ok(LinearMoves { relations, descent, are_few: families.len() <= FEW_OPTIONS && families.iter().all(is_short) })
}

fn relation(system: &[Linear], ends: &[Variable]) -> Option<Relation> {
    let mut columns = ends.to_vec();
    for variable in system.iter().flat_map(Linear::variables) {
        columns.extend(Some(variable).filter(|variable| !columns.contains(variable)));
    }
    let row = |form: &Linear| {
        let numbers =
            [form.constant_term()].into_iter().chain(columns.iter().map(|&variable| form.coefficient(variable)));
        numbers.map(|number| number.try_into().ok()).collect()
    };
    system.iter().map(row).collect::<Option<_>>().map(Relation)
}

fn falls(logic: &Logic, descent: Descent, position: &[Linear], option: &[Linear]) -> Formula {
    let mut drops: Vec<_> = position.iter().zip(option).map(|(before, after)| before - after).collect();
    let total = drops.iter().fold(Linear::constant(0), |total, drop| &total + drop);
    let Descent::Sum { is_reversed } = descent else {
        return logic.all(drops.iter().chain([&total.plus(-1)]).map(|drop| logic.non_negative(drop)));
    };
    if is_reversed {
        drops.reverse();
    }
    let first_change =
        |later, drop: &Linear| logic.or(logic.non_negative(&drop.plus(-1)), logic.and(logic.is_zero(drop), later));
    [total].iter().chain(&drops).rev().fold(Formula::FALSE, first_change)
}
