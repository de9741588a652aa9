//! Claims that read one game only at the current cell or its mirror image, so that no value need be kept.
//!
//! Each query is replaced by a third variable, in which the stream passes the cell's Grundy value. Only half the board
//! is visited if the game and the claim are both shown to be symmetric.

mod stream;
mod targets;

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use upto_lang::Inapplicable;
use upto_lang::{Ask, Callee, Claim, Expr, GameId, GameQuery, Kind, Program, Relation};
use upto_number::Function;
use upto_solver::sliding::Convention;

use upto_games::recognise::{FARTHEST_IN_TABLE, TableRules};

pub use self::stream::{TableStream, TableStrip};
use super::ends::Ends;
use super::expose::{EXTRA as VALUE, Exposer};
use crate::narrow::narrow_queries;
use upto_games::recognise::{Heaps, convention};
use upto_logic::symbolic::{Evaluator, frame_of};
use upto_logic::{Formula, Linear, Logic};

/// A claim's two variables, and the game's value there.
pub type TableRow = [i64; 3];

/// A claim with its game's value as a third variable.
#[derive(Clone, Debug)]
pub struct TablePlan {
    /// Its domain is empty, and `filter` rejects cells outside the original's.
    pub claim: Claim,
    /// The method and the game's rules, in words for the user.
    pub description: String,
    /// Whether the game and the claim are both symmetric. Then only rows with `x <= y` are streamed.
    pub is_halved: bool,
    program: Arc<Program>,
    game: GameId,
    rules: TableRules,
    convention: Convention,
    /// Whether the value at the mirror cell is needed too. It takes the upper 32 bits of the third variable.
    with_mirror: bool,
}

/// A query at the claim's two variables.
struct Reading {
    query: GameQuery,
    heaps: Heaps,
    fixed: Vec<i64>,
    mirrored: bool,
}

fn reading(program: &Program, expr: &Expr) -> Option<Reading> {
    let Kind::Call(Callee::Game(query), args) = &expr.kind else { return None };
    let heaps = Heaps::of(program, &program.games[query.game.0]).ok()?;
    let mirrored = match heaps.0.map(|index| &args[index].kind) {
        [Kind::Local(0), Kind::Local(1)] => false,
        [Kind::Local(1), Kind::Local(0)] => true,
        _ => return None,
    };
    let fixed = heaps.others(args).map(Expr::as_small).collect::<Option<_>>()?;
    Some(Reading { query: *query, heaps, fixed, mirrored })
}

/// Prepares a claim for streaming, or says why it does not suit.
pub fn plan_table(program: &Arc<Program>, claim: &Claim) -> Result<TablePlan, Inapplicable> {
    let mut ends = Ends::of(claim)?;
    program.uses_only(claim, upto_logic::symbolic::TAKES)?;
    let mut exposer = Exposer::new(program, &claim.frame);
    ends.least.iter_mut().chain(&mut ends.greatest).for_each(|end| *end = exposer.expose(end));
    let (mut filter, mut holds) =
        (claim.filter.as_ref().map(|part| exposer.expose(part)), exposer.expose(&claim.holds));
    let frame = exposer.into_frame();

    let (mut readings, mut needs_values) = (Vec::new(), false);
    for part in filter.iter().chain([&holds]) {
        part.walk(&mut |expr| {
            if matches!(expr.kind, Kind::Call(Callee::Game(_), _)) {
                readings.push(reading(program, expr));
            }
        });
        let mut narrowed = part.clone();
        narrow_queries(&mut narrowed, &|_| true);
        needs_values |= narrowed
            .contains(&|expr| matches!(expr.kind, Kind::Call(Callee::Game(GameQuery { ask: Ask::Grundy, .. }), _)));
    }
    let readings: Vec<_> = readings.into_iter().collect::<Option<_>>().ok_or("it reads a game at other cells")?;
    let first = readings.first().filter(|_| needs_values).ok_or("it needs no more than a few small values")?;
    let source = |reading: &Reading| (reading.query.game, reading.query.play, reading.fixed.clone());
    if readings.iter().any(|reading| source(reading) != source(first)) {
        return Err("it reads more than one table".into());
    }
    if !fills_the_board(program, &ends, frame.len()) {
        return Err("its points are not shown to be the cells of a table, by their larger heap".into());
    }
    let game = &program.games[first.query.game.0];
    let rules = TableRules::of(program, game, first.heaps, &first.fixed)?;
    let with_mirror = !rules.moves.is_symmetric() && readings.iter().any(|reading| reading.mirrored);

    let mut replace = |expr: &mut Expr| {
        let Some(Reading { query, mirrored, .. }) = reading(program, expr) else { return };
        let value = match (with_mirror, mirrored) {
            (false, _) => Expr::local(VALUE),
            (true, false) => Expr::apply(Function::BitAnd, [Expr::local(VALUE), Expr::constant(i64::from(u32::MAX))]),
            (true, true) => Expr::apply(Function::FloorDivide, [Expr::local(VALUE), Expr::constant(1i64 << 32)]),
        };
        expr.kind = match query.ask {
            Ask::Grundy => value.kind,
            Ask::Has(wanted) => Expr::compare(Relation::Equal, value, Expr::constant(i64::from(wanted))).kind,
        };
    };
    filter.iter_mut().chain([&mut holds]).for_each(|part| part.rewrite(&mut replace));
    let filter = ends.conditions().chain(filter).reduce(Expr::and);
    let variables = claim.variables.iter().cloned().chain(["value".into()]).collect();
    Ok(TablePlan {
        is_halved: rules.moves.is_symmetric() && filter.iter().chain([&holds]).all(is_symmetric),
        claim: Claim { variables, frame, domain: Vec::new(), filter, holds, counterexample: None, ..claim.clone() },
        description: format!("the whole table of `{}`, streamed ({})", game.name, rules.describe()),
        program: program.clone(),
        game: first.query.game,
        rules,
        convention: convention(first.query.play),
        with_mirror,
    })
}

/// Whether swapping the two variables changes only the order of operands that commute.
fn is_symmetric(expr: &Expr) -> bool {
    let in_order = |mut expr: Expr| {
        expr.rewrite(&mut |expr| {
            let operands = match &mut expr.kind {
                Kind::Apply(
                    Function::Add | Function::Multiply | Function::Min | Function::Max | Function::Xor,
                    args,
                ) => args,
                Kind::Apply(Function::Abs, args) => match &mut args[0].kind {
                    Kind::Apply(Function::Subtract, args) => args,
                    _ => return,
                },
                _ => return,
            };
            operands.sort_by_cached_key(|operand| FxBuildHasher.hash_one(operand));
        });
        expr
    };
    let mut swapped = expr.clone();
    swapped.map_slots(&mut |slot| if slot < 2 { 1 - slot } else { slot });
    in_order(swapped) == in_order(expr.clone())
}

/// Whether each point of the domain is a cell whose larger heap is the point's size, and the domain is not shown to
/// lie in a bounded number of rows.
fn fills_the_board(program: &Program, ends: &Ends, frame_length: usize) -> bool {
    let logic = &Logic::new();
    let [x, y]: [Linear; 2] = [(); 2].map(|()| logic.variable(64).into());
    let frame = &mut frame_of(&[x.clone(), y.clone()], frame_length);
    let mut evaluator = Evaluator::new(program, logic);
    let mut value_of = |end: &Expr| {
        let symbol = evaluator.evaluate(end, frame);
        evaluator.integer(&symbol)
    };
    let mut domain = vec![logic.at_most(&value_of(&ends.least[0]), &x), logic.at_most(&value_of(&ends.least[1]), &y)];
    let mut wanted = vec![logic.non_negative(&x), logic.non_negative(&y)];
    if let Some(greatest) = &ends.greatest {
        domain.push(logic.at_most(&y, &value_of(greatest)));
        wanted.push(logic.at_most(&y, &x));
    }
    let domain = logic.all(domain);
    let is_shallow = logic.refutes(&[domain, logic.at_most(&Linear::constant(FARTHEST_IN_TABLE), &y)]);
    evaluator.was_defined(Formula::TRUE) && !is_shallow && logic.refutes(&[domain, !logic.all(wanted)])
}
