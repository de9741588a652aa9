//! The small members of a set, by computation.

use upto_lang::reference::Fault;
use upto_lang::{Ask, Callee, DefId, GameQuery, Value};

use super::Oracle;
use crate::automata::check::{Step, Subject, Translator, signed_code};

const STEPS_PER_VALUE: u64 = 60;
const BYTES_PER_MEMBER: u64 = 64;

/// All the members with every coordinate below `limit`.
pub fn members(
    translator: &mut Translator,
    oracle: &mut dyn Oracle,
    subject: &Subject,
    limit: u64,
) -> Step<Vec<Vec<u64>>> {
    let _lease = translator.meter.memory().lease(limit.saturating_mul(2 * BYTES_PER_MEMBER))?;
    translator.meter.spend(limit.saturating_mul(STEPS_PER_VALUE))?;
    let (board, ask) = match subject {
        Subject::Graph(id) => return graph(translator, oracle, *id, limit),
        Subject::Positions(board, value) => (board, Ask::Has(*value)),
        Subject::GrundyValues(board) => (board, Ask::Grundy),
    };
    let query = GameQuery { game: board.game, play: board.play, ask };
    if ask != Ask::Grundy
        && let Some(cells) =
            upto_games::cells_of_value(translator.program, query, &board.fixed, limit, &translator.meter)?
    {
        return Ok(cells.into_iter().map(Vec::from).collect());
    }
    let tracks = board.tracks() as u32;
    let count = limit.saturating_pow(tracks);
    translator.meter.spend(count.saturating_mul(STEPS_PER_VALUE))?;
    let (mut members, mut lease) = (Vec::new(), translator.meter.memory().empty_lease());
    for index in 0..count {
        let mut point: Vec<u64> = (0..tracks).rev().map(|place| index / limit.pow(place) % limit).collect();
        let mut free = point.iter().map(|&coordinate| coordinate as i64);
        let args: Vec<Value> =
            board.fixed.iter().filter_map(|arg| arg.or_else(|| free.next())).map(Value::from).collect();
        match defined(translator, oracle.value(Callee::Game(query), &args))? {
            Value::Truth(false) => continue,
            Value::Truth(true) => {}
            value => point.extend(value.small().map(i64::unsigned_abs)),
        }
        members.push(point);
        lease.cover(members.len() as u64 * BYTES_PER_MEMBER)?;
    }
    Ok(members)
}

fn graph(translator: &mut Translator, oracle: &mut dyn Oracle, id: DefId, limit: u64) -> Step<Vec<Vec<u64>>> {
    let (is_signed, mut members) = (translator.is_signed(id)?, Vec::new());
    for argument in translator.first_argument(id)?..limit as i64 {
        let (callee, args) = (Callee::Definition(id), [argument.into()]);
        // The oracle knows only the spec's own definitions.
        let is_written = id.0 < translator.prepared.written;
        let value = if is_written { oracle.value(callee, &args) } else { translator.exact.call(callee, &args) };
        let value = match defined(translator, value)? {
            Value::Truth(truth) => Some(truth.into()),
            value if is_signed => value.small().map(signed_code),
            value => value.small().and_then(|value| u64::try_from(value).ok()),
        };
        let Some(value) = value else {
            return translator
                .outside("takes values that are fractions or huge, or is negative only after its first terms");
        };
        members.extend((value < limit).then(|| vec![argument as u64, value]));
    }
    Ok(members)
}

fn defined(translator: &Translator, value: Result<Value, Fault>) -> Step<Value> {
    match value {
        Ok(value) => Ok(value),
        Err(Fault::Halted(halt)) => Err(halt.into()),
        Err(Fault::Undefined { message, .. }) => translator.outside(&format!("is not defined everywhere: {message}")),
    }
}
