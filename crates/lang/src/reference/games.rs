//! Grundy values by their definition: the mex of the values of all the options.
//!
//! An option that is a sum of positions has the xor of their values, by the Sprague-Grundy theorem. That fails in
//! misère play, so loading refuses misère questions about games that split. In misère play a position with no option
//! has the value 1.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use rustc_hash::FxHashSet;

use super::collections::mex;
use super::{Aid, Interpreter, Step, frame_with, undefined};
use crate::{Callee, GameId, GameQuery, Play, Span, Value};

impl<A: Aid> Interpreter<'_, A> {
    pub(super) fn check_position(&self, game: GameId, args: &[Value], span: Span) -> Step<()> {
        let game = &self.program.games[game.0];
        match args[game.parameters..].iter().find(|arg| !arg.number().is_integer() || arg.number().signum() < 0) {
            None => Ok(()),
            Some(wrong) => undefined(
                span,
                format!("a position of `{}` needs non-negative integers and was given {}", game.name, wrong.abridged()),
            ),
        }
    }

    /// Calls `visit` with each option, as the positions whose sum it is.
    fn each_option(
        &mut self,
        game: GameId,
        args: &[Value],
        mut visit: impl FnMut(&mut Self, &[Value]) -> Step<()>,
    ) -> Step<()> {
        let game = &self.program.games[game.0];
        let frame = &mut frame_with(args, game.frame.len());
        if let Some(terminal) = &game.terminal
            && self.eval(terminal, frame)?.is_true()
        {
            return Ok(());
        }
        for family in &game.moves {
            let _ = self.each(&family.clauses, frame, &mut |this, frame| {
                let parts = this.eval_all(&family.parts, frame)?;
                let mut coordinates = parts.iter().flat_map(Value::parts).map(Value::number);
                if let Some(wrong) = coordinates.clone().find(|coordinate| !coordinate.is_integer()) {
                    let (name, wrong) = (&game.name, wrong.abridged());
                    let message = format!("an option of `{name}` has the coordinate {wrong}, which is not an integer");
                    return undefined(family.parts[0].span, message);
                }
                if coordinates.all(|coordinate| coordinate.signum() >= 0) {
                    visit(this, &parts)?;
                }
                Ok(Continue(()))
            })?;
        }
        Ok(())
    }

    pub(super) fn distinct_options(&mut self, game: GameId, args: &[Value]) -> Step<Vec<Value>> {
        let (mut options, mut lease) = (BTreeSet::new(), self.meter.memory().empty_lease());
        self.each_option(game, args, |_, parts| {
            options.insert(parts[0].clone());
            Ok(lease.cover(options.len() as u64 / 1024 * (192 << 10))?)
        })?;
        Ok(options.into_iter().collect())
    }

    #[inline(never)]
    pub(super) fn grundy(&mut self, query: GameQuery, args: &[Value]) -> Step<Value> {
        let parameters = &args[..self.program.games[query.game.0].parameters];
        let mut values = FxHashSet::default();
        self.each_option(query.game, args, |this, parts| {
            let mut sum = 0;
            for part in parts {
                let args = [parameters, part.parts()].concat();
                sum ^= this.eval_call(Callee::Game(query), args, Span::default())?.small().unwrap_or_default();
            }
            values.insert(sum);
            Ok(())
        })?;
        Ok(if values.is_empty() && query.play == Play::Misere { 1 } else { mex(&values) }.into())
    }

    /// The Grundy value by the mex rule at this one position. The options' values may come from the memo or the aid.
    pub fn grundy_from_options(&mut self, query: GameQuery, args: &[Value]) -> Result<Value, super::Fault> {
        self.drive(|this| this.grundy(query, args))
    }

    /// Calls `visit` with each option, as the positions whose sum it is. An option may come more than once.
    pub fn visit_options(
        &mut self,
        game: GameId,
        args: &[Value],
        visit: &mut dyn FnMut(&[Value]),
    ) -> Result<(), super::Fault> {
        self.drive(|this| {
            this.each_option(game, args, |_, parts| {
                visit(parts);
                Ok(())
            })
        })
    }

    /// The distinct options of a position in a game that does not split, ascending.
    pub fn options(&mut self, game: GameId, args: &[Value]) -> Result<Vec<Value>, super::Fault> {
        self.drive(|this| this.distinct_options(game, args))
    }
}
