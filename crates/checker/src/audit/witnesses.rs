//! Why a claim fails at a point: the case that settles each `any` and `all`, and the move that wins from each
//! position that is asked to be P and is not.
//!
//! The walk follows the path that evaluation takes through the claim as written, and goes on into the conditions that
//! it calls. A witness that is too costly is left out.

use std::rc::Rc;

use upto_lang::reference::{Aid, Interpreter, frame_with};
use upto_lang::{
    Ask, Callee, Clause, Collection, Expr, Fold, GameQuery, Kind, Pattern, Play, Program, Reducer, Relation, Slot,
    Span, TupleShaped, Type, Value, variables_of_comprehension,
};
use upto_limits::Meter;
use upto_number::Function;
use upto_report::{Case, Reason, Witness};

use super::parts;
use super::rules::{RuleChecker, Source};
use crate::engine::Engine;
use crate::problem::Problem;

const MOST_WITNESSES: usize = 8;
/// How many calls deep the walk goes.
const MOST_DEPTH: usize = 4;
const STEPS_BESIDE_TABLES: u64 = 20_000_000;

pub(crate) fn find(
    reference: &mut Interpreter<impl Aid>,
    problem: &Problem,
    point: &[Value],
    steps: u64,
) -> Vec<Witness> {
    reference.meter().set_steps(steps);
    let mut walk = Walk { reference, program: &problem.program, calls: Vec::new(), found: Vec::new() };
    walk.condition(&problem.claim.holds, &mut frame_with(point, problem.claim.frame.len()));
    walk.found
}

/// For a point that is too far out for the reference alone.
pub(crate) fn by_engine(engine: &Engine, problem: &Problem, point: &[Value], meter: &Rc<Meter>) -> Vec<Witness> {
    find(&mut RuleChecker::new(engine, Source::Kept, meter, 0).reference, problem, point, STEPS_BESIDE_TABLES)
}

struct Walk<'a, 'p, A> {
    reference: &'a mut Interpreter<'p, A>,
    /// As written. The evaluator's own may have been rewritten.
    program: &'a Program,
    /// The calls of definitions that the walk is inside.
    calls: Vec<String>,
    found: Vec<Witness>,
}

impl<A: Aid> Walk<'_, '_, A> {
    fn value(&mut self, expr: &Expr, frame: &mut [Value]) -> Option<Value> {
        self.reference.evaluate(expr, frame).ok()
    }

    fn values(&mut self, exprs: &[Expr], frame: &mut [Value]) -> Option<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr, frame)).collect()
    }

    fn note(&mut self, expr: &Expr, reason: Reason) {
        let (part, within) = (self.program.text.snippet(expr.span), self.calls.last().cloned());
        let is_new = self.found.iter().all(|known| (&known.part, &known.within) != (&part, &within));
        if is_new && !part.is_empty() && self.found.len() < MOST_WITNESSES {
            self.found.push(Witness { part, within, reason });
        }
    }

    fn condition(&mut self, expr: &Expr, frame: &mut [Value]) -> Option<()> {
        self.reference.meter().spend(10).ok()?;
        match &expr.kind {
            Kind::If(parts) => {
                let taken = if self.value(&parts[0], frame)?.is_true() { 1 } else { 2 };
                self.condition(&parts[0], frame);
                self.condition(&parts[taken], frame)
            }
            Kind::Let(pattern, parts) => {
                self.condition(&parts[0], frame);
                self.value(&parts[0], frame)?.assign(pattern, frame);
                self.condition(&parts[1], frame)
            }
            Kind::Compare(relation, sides) => {
                for [side, other] in [[&sides[0], &sides[1]], [&sides[1], &sides[0]]] {
                    self.condition(side, frame);
                    if matches!(relation, Relation::Equal | Relation::Unequal)
                        && is_a_grundy_value(side)
                        && self.value(other, frame)?.small() == Some(0)
                    {
                        let reason = self.winning_move(side, frame)?;
                        self.note(if side.span == Span::default() { expr } else { side }, reason);
                    }
                }
                Some(())
            }
            Kind::Call(Callee::Game(query), _) if query.ask == Ask::Has(0) => {
                let reason = self.winning_move(expr, frame)?;
                self.note(expr, reason);
                Some(())
            }
            Kind::Call(Callee::Definition(id), args) => {
                let definition = Some(&self.program.definitions[id.0])
                    .filter(|definition| definition.result == Type::Truth && self.calls.len() < MOST_DEPTH)?;
                let args = self.values(args, frame)?;
                let shown = if args.is_empty() { String::new() } else { Value::tuple(args.clone()).abridged() };
                self.calls.push(format!("{}{shown}", definition.name));
                self.condition(&definition.body, &mut frame_with(&args, definition.frame.len()));
                self.calls.pop().map(drop)
            }
            Kind::Fold(fold) if matches!(fold.reducer, Reducer::Any | Reducer::All) => {
                self.deciding_case(expr, fold, frame)
            }
            _ => None,
        }
    }

    fn deciding_case(&mut self, expr: &Expr, fold: &Fold, frame: &mut [Value]) -> Option<()> {
        let is_any = fold.reducer == Reducer::Any;
        if self.value(expr, frame)?.is_true() != is_any {
            return None;
        }
        // The fold stopped at the case that decides it, which is therefore still in the frame.
        let mut slots = Vec::new();
        for clause in &fold.clauses {
            if let Clause::For(pattern, _) = clause {
                add_slots(pattern, &mut slots);
            }
        }
        let names =
            variables_of_comprehension(&self.program.text, expr.span).filter(|names| names.len() == slots.len())?;
        let at = names.into_iter().zip(slots.iter().map(|&slot| frame[slot].to_string())).collect();
        let case = Case { at, values: parts::inside(self.reference, &fold.body, frame.to_vec(), frame.len()) };
        self.note(expr, if is_any { Reason::Any(case) } else { Reason::All(case) });
        self.condition(&fold.body, frame)
    }

    /// For a game's function at a position, or the nim-sum that stands for it in a `sum`.
    fn winning_move(&mut self, expr: &Expr, frame: &mut [Value]) -> Option<Reason> {
        match &expr.kind {
            Kind::Let(pattern, parts) => {
                self.value(&parts[0], frame)?.assign(pattern, frame);
                self.winning_move(&parts[1], frame)
            }
            Kind::Call(Callee::Game(query), args) => {
                let value = self.value(expr, frame)?;
                if value == true.into() || value.small() == Some(0) {
                    return None;
                }
                let args = self.values(args, frame)?;
                let from = self.position(*query, &args).to_string();
                let pieces = self.reference.option_with_value(*query, &args, 0).ok()??;
                let to = pieces.iter().map(Value::to_string).collect::<Vec<_>>().join(" + ");
                Some(Reason::WinningMove { from, to: if pieces.is_empty() { "nothing".into() } else { to } })
            }
            Kind::Fold(fold) => self.winning_move_in_a_sum(expr, fold, frame),
            _ => None,
        }
    }

    /// It takes one part to the nim-sum of the others.
    fn winning_move_in_a_sum(&mut self, expr: &Expr, fold: &Fold, frame: &mut [Value]) -> Option<Reason> {
        let ([Clause::For(pattern, parts)], Kind::Call(Callee::Game(query), args)) =
            (&fold.clauses[..], &fold.body.kind)
        else {
            return None;
        };
        let total = self.value(expr, frame)?.small().filter(|&total| total != 0)?;
        let position = match parts {
            Collection::Items(list) => self.value(list, frame)?,
            Collection::Set(items) => Value::list(self.values(items, frame)?),
            _ => return None,
        };
        // A fold that a user wrote is a sum only if it runs over positions of one game.
        let mut slots = Vec::new();
        add_slots(pattern, &mut slots);
        let varies = |arg: &Expr| arg.contains(&|part| matches!(part.kind, Kind::Local(slot) if slots.contains(&slot)));
        let (parameters, coordinates) = args.split_at(self.program.games[query.game.0].parameters);
        if parameters.iter().any(varies)
            || !coordinates.iter().eq(&slots.iter().copied().map(Expr::local).collect::<Vec<_>>())
        {
            return None;
        }
        for (place, part) in position.items().iter().enumerate() {
            part.clone().assign(pattern, frame);
            let own = self.value(&fold.body, frame)?.small()?;
            if own ^ total < own {
                let args = self.values(args, frame)?;
                let pieces = self.reference.option_with_value(*query, &args, own ^ total).ok()??;
                let option = [&position.items()[..place], &pieces, &position.items()[place + 1..]].concat();
                return Some(Reason::WinningMove { from: position.to_string(), to: Value::list(option).to_string() });
            }
        }
        None
    }

    fn position(&self, query: GameQuery, args: &[Value]) -> Value {
        match &args[self.program.games[query.game.0].parameters..] {
            [only] => only.clone(),
            coordinates => Value::tuple(coordinates.to_vec()),
        }
    }
}

fn is_a_grundy_value(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Call(Callee::Game(query), _) => query.ask == Ask::Grundy,
        Kind::Let(_, parts) => is_a_grundy_value(&parts[1]),
        // Values of misère play do not add.
        Kind::Fold(fold) => {
            fold.reducer == Reducer::Combine(Function::Xor)
                && matches!(
                    fold.body.kind,
                    Kind::Call(Callee::Game(GameQuery { play: Play::Normal, ask: Ask::Grundy, .. }), _)
                )
        }
        _ => false,
    }
}

fn add_slots(pattern: &Pattern, slots: &mut Vec<Slot>) {
    match pattern {
        Pattern::Bind(slot) => slots.push(*slot),
        Pattern::Tuple(parts) => parts.iter().for_each(|part| add_slots(part, slots)),
    }
}
