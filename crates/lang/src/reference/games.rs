//! Grundy values by their definition: the mex of the values of all the options.
//!
//! An option that is a sum of positions has the xor of their values, by the Sprague-Grundy theorem. That fails in
//! misère play, where the whole sum is one position of another game. There a position with no option has the value 1.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::FxHashSet;
use upto_limits::Meter;

use super::collections::mex;
use super::lists::Room;
use super::{Aid, Fault, Interpreter, Step, Unwind, frame_with, undefined};
use crate::{Ask, Callee, GameId, GameQuery, Play, Span, Value};

/// The source of `g.period()`, which takes a prover that this crate does not have.
pub trait Periods: std::fmt::Debug + Send + Sync {
    /// The least pre-period and period of the Grundy values of a game of one heap, once they are proved.
    fn find(&self, game: GameId, parameters: &[Value], meter: &Meter) -> Result<[usize; 2], Fault>;
}

fn is_not_an_integer(value: &Value) -> bool {
    matches!(value, Value::Number(_) | Value::Real(_)) && !value.is_integer()
}

#[inline]
fn is_negative(value: &Value) -> bool {
    matches!(value, Value::Number(number) if number.signum() < 0)
}

/// Is given an option as the positions whose sum it is.
type Visit<'a, 'p, A> = dyn FnMut(&mut Interpreter<'p, A>, &[Value]) -> Step<ControlFlow<()>> + 'a;

impl<'p, A: Aid> Interpreter<'p, A> {
    pub(super) fn check_position(&self, game: GameId, args: &[Value], span: Span) -> Step<()> {
        let game = &self.program.games[game.0];
        let (parameters, coordinates) = args.split_at(game.parameters);
        let mut lists = parameters.iter().filter(|parameter| matches!(parameter, Value::List(_)));
        if let Some(wrong) = lists.find_map(|list| list.find(&is_not_an_integer)) {
            return undefined(
                span,
                format!("a parameter of `{}` needs integers and was given {}", game.name, wrong.abridged()),
            );
        }
        match coordinates.iter().find_map(|arg| arg.find(&|value| is_not_an_integer(value) || is_negative(value))) {
            None => Ok(()),
            Some(wrong) => undefined(
                span,
                format!("a position of `{}` needs non-negative integers and was given {}", game.name, wrong.abridged()),
            ),
        }
    }

    fn each_option(&mut self, game: GameId, args: &[Value], visit: &mut Visit<'_, 'p, A>) -> Step<ControlFlow<()>> {
        let game = &self.program.games[game.0];
        if let Some(summand) = game.summand {
            return self.each_option_of_a_sum(summand, &args[..game.parameters], args[game.parameters].items(), visit);
        }
        let frame = &mut frame_with(args, game.frame.len());
        if let Some(terminal) = &game.terminal
            && self.eval(terminal, frame)?.is_true()
        {
            return Ok(Continue(()));
        }
        for family in &game.moves {
            let flow = self.each(&family.clauses, frame, &mut |this, frame| {
                let values = this.eval_all(&family.parts, frame)?;
                let parts = if family.lists_parts { values[0].items() } else { &values };
                if let Some(wrong) = parts.iter().find_map(|part| part.find(&is_not_an_integer)) {
                    let (name, wrong) = (&game.name, wrong.abridged());
                    let message = format!("an option of `{name}` has the coordinate {wrong}, which is not an integer");
                    return undefined(family.parts[0].span, message);
                }
                if parts.iter().any(|part| part.contains(&is_negative)) { Ok(Continue(())) } else { visit(this, parts) }
            })?;
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(Continue(()))
    }

    /// A move is made in one part. The option is sorted, and has no part without a move.
    fn each_option_of_a_sum(
        &mut self,
        summand: GameId,
        parameters: &[Value],
        parts: &[Value],
        visit: &mut Visit<'_, 'p, A>,
    ) -> Step<ControlFlow<()>> {
        let args_of = |part: &Value| [parameters, part.parts()].concat();
        let live = |this: &mut Self, parts: &[Value]| -> Step<Vec<Value>> {
            let mut live = Vec::new();
            for part in parts {
                let has_a_move = this.each_option(summand, &args_of(part), &mut |_, _| Ok(Break(())))?.is_break();
                live.extend(has_a_move.then(|| part.clone()));
            }
            Ok(live)
        };
        let parts = live(self, parts)?;
        for (place, part) in parts.iter().enumerate().filter(|(place, part)| parts[..*place].last() != Some(part)) {
            self.depth += 2;
            let flow = self.each_option(summand, &args_of(part), &mut |this, pieces| {
                let mut option = [&parts[..place], &parts[place + 1..], &live(this, pieces)?].concat();
                this.meter.spend(option.len() as u64)?;
                option.sort();
                visit(this, &[Value::list(option)])
            });
            self.depth -= 2;
            if flow?.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }

    pub(super) fn distinct_options(&mut self, game: GameId, args: &[Value]) -> Step<Vec<Value>> {
        let (mut options, mut room) = (BTreeSet::new(), Room::new(Span::default()));
        let _ = self.each_option(game, args, &mut |this, parts| {
            if options.insert(parts[0].clone()) {
                room.add(&parts[0], &this.meter)?;
            }
            Ok(Continue(()))
        })?;
        Ok(options.into_iter().collect())
    }

    /// The pre-period and the period.
    pub(super) fn period(&mut self, game: GameId, parameters: &[Value]) -> Step<Vec<Value>> {
        self.check_position(game, parameters, Span::default())?;
        if parameters.iter().any(Value::has_real) {
            return undefined(Span::default(), "a period is proved only for exact parameters".into());
        }
        let Some(periods) = &self.program.periods else {
            return undefined(Span::default(), "periods are not proved here".into());
        };
        let found = periods.find(game, parameters, &self.meter).map_err(Unwind::Fault)?;
        Ok(found.map(|heaps| upto_number::Number::from(heaps).into()).into())
    }

    /// The items of `Collection::Period`.
    pub fn preperiod_and_period(&mut self, game: GameId, parameters: &[Value]) -> Result<Vec<Value>, Fault> {
        self.drive(|this| this.period(game, parameters))
    }

    #[inline(never)]
    pub(super) fn grundy(&mut self, query: GameQuery, args: &[Value]) -> Step<Value> {
        let parameters = &args[..self.program.games[query.game.0].parameters];
        let mut values = FxHashSet::default();
        let _ = self.each_option(query.game, args, &mut |this, parts| {
            let mut sum = 0;
            for part in parts {
                let args = [parameters, part.parts()].concat();
                sum ^= this.eval_call(Callee::Game(query), args, Span::default())?.small().unwrap_or_default();
            }
            values.insert(sum);
            Ok(Continue(()))
        })?;
        Ok(if values.is_empty() && query.play == Play::Misere { 1 } else { mex(&values) }.into())
    }

    /// The Grundy value by the mex rule at this one position. The options' values may come from the memo or the aid.
    pub fn grundy_from_options(&mut self, query: GameQuery, args: &[Value]) -> Result<Value, Fault> {
        self.drive(|this| this.grundy(query, args))
    }

    /// Calls `visit` with each option, as the positions whose sum it is. An option may come more than once.
    pub fn visit_options(
        &mut self,
        game: GameId,
        args: &[Value],
        visit: &mut dyn FnMut(&[Value]),
    ) -> Result<(), Fault> {
        self.drive(|this| {
            let mut visit = |_: &mut Self, parts: &[Value]| {
                visit(parts);
                Ok(Continue(()))
            };
            this.each_option(game, args, &mut visit).map(drop)
        })
    }

    /// The first option with this Grundy value, as the positions whose sum it is.
    pub fn option_with_value(
        &mut self,
        query: GameQuery,
        args: &[Value],
        wanted: i64,
    ) -> Result<Option<Vec<Value>>, Fault> {
        let game = &self.program.games[query.game.0];
        // Far out, a solver may know who wins and no Grundy value.
        let asks_who_wins = query.ask == Ask::Has(0) && wanted == 0 && !game.splits;
        let callee = Callee::Game(GameQuery { ask: if asks_who_wins { Ask::Has(0) } else { Ask::Grundy }, ..query });
        self.drive(|this| {
            let mut found = None;
            let _ = this.each_option(query.game, args, &mut |this, parts| {
                let mut sum = 0;
                for part in parts {
                    let value =
                        this.eval_call(callee, [&args[..game.parameters], part.parts()].concat(), Span::default())?;
                    sum ^= if asks_who_wins { i64::from(!value.is_true()) } else { value.small().unwrap_or_default() };
                }
                found = (sum == wanted).then(|| parts.to_vec());
                Ok(if found.is_some() { Break(()) } else { Continue(()) })
            })?;
            Ok(found)
        })
    }

    /// The distinct options of a position in a game that does not split, ascending.
    pub fn options(&mut self, game: GameId, args: &[Value]) -> Result<Vec<Value>, Fault> {
        self.drive(|this| this.distinct_options(game, args))
    }
}
