//! Checks a run of consecutive positions of a game, whether the claim reads them or not. A claim may read only one
//! residue class, and a solver that is wrong at the others goes on from wrong values.

use upto_lang::{Ask, Callee, GameQuery, Value};
use upto_limits::Meter;

use super::rules::{Call, RuleChecker};
use crate::engine::Engine;
use crate::error::Disagreement;

const LONGEST_RUN: i64 = 1 << 14;

/// Goes down from the call's position until the steps run out. The rule is too slow for so many positions, so it
/// is applied only to those that look wrong if their moves take the same amounts as the first one's.
pub(super) fn check_run_below(
    engine: &Engine,
    checker: &mut RuleChecker,
    (callee, args): &Call,
    meter: &Meter,
) -> Result<(), Disagreement> {
    let (Callee::Game(query), Some(top)) = (*callee, args.iter().map(Value::small).collect::<Option<Vec<_>>>()) else {
        return Ok(());
    };
    let amounts = amounts_taken(checker, query, args, &top);
    let mut reader = engine.games.reader(query);
    let mut is_p = |position: &[i64]| {
        meter.spend(1).ok().and_then(|()| reader.get(position, meter).ok()?).map(|answer| answer != 0)
    };
    let (mut position, mut option, last) = (top.clone(), top.clone(), top.len() - 1);
    let mut looks_right = |position: &[i64]| {
        for amount in amounts.as_ref()? {
            (0..=last).for_each(|index| option[index] = position[index] - amount[index]);
            if option.iter().all(|&heap| heap >= 0) && is_p(&option)? {
                return Some(!is_p(position)?);
            }
        }
        is_p(position)
    };
    for heap in ((top[last] - LONGEST_RUN).max(0)..top[last]).rev() {
        position[last] = heap;
        let is_suspect = looks_right(&position) != Some(true);
        if is_suspect && !checker.check(&(*callee, position.iter().map(|&arg| arg.into()).collect()))? {
            break;
        }
    }
    Ok(())
}

/// What each move takes from each argument, the smallest moves first. Only for outcomes of a game that does not split.
fn amounts_taken(checker: &mut RuleChecker, query: GameQuery, args: &[Value], top: &[i64]) -> Option<Vec<Vec<i64>>> {
    let game = &checker.reference.program().games[query.game.0];
    (query.ask == Ask::Has(0) && !game.splits).then_some(())?;
    let taken = |option: &Value| {
        let after = args[..game.parameters].iter().chain(option.parts());
        top.iter().zip(after).map(|(before, after)| before.checked_sub(after.small()?)).collect()
    };
    checker.reference.options(query.game, args).ok()?.iter().rev().map(taken).collect()
}
