//! Recurrences whose terms are balls, such as a running sum of logarithms.
//!
//! A call fills its own window upwards, in a loop that is written where the call stands. Base cases are written out in place.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use upto_lang::{DefId, Relation};
use upto_plan::ChainOfBalls;

use super::expr::Want;
use super::reals::Ball;
use super::val::Join;
use super::{Emitter, Int, TRUSTED, Val};
use crate::runtime::ball_windows::{BallWindow, window_for};

/// A base case may call another, as that of a running sum does.
const NESTED_BASE_CASES: usize = 2;
/// The most bodies that one function has written out.
const MOST_BODIES: usize = 128;
const LAST_INDEX: i128 = 1 << 61;

/// The bodies that the code being written lies in.
#[derive(Default)]
pub(super) struct OpenBodies {
    /// Each with its window and the index of its term, or `None` for a base case.
    open: Vec<(DefId, Option<(Value, Int)>)>,
    written: usize,
}

impl Emitter<'_, '_> {
    /// The chain, if this call of it is to give a ball.
    pub(super) fn as_chain_of_balls(&self, id: DefId, want: Want) -> Option<ChainOfBalls> {
        let is_open = self.bodies.open.iter().any(|(open, _)| *open == id);
        let suits =
            |chain: &ChainOfBalls| want == Want::Approximate || (want == Want::Any && (is_open || !chain.may_be_whole));
        self.plan.chains_of_balls.get(&id).copied().filter(suits)
    }

    pub(super) fn call_chain_of_balls(
        &mut self,
        id: DefId,
        ChainOfBalls { from, .. }: ChainOfBalls,
        index: Int,
    ) -> Option<Val> {
        if self.speculating {
            return self.bail();
        }
        let enclosing = || self.bodies.open.iter().rev().filter(|(open, _)| *open == id).map(|(_, filling)| *filling);
        let (innermost, base_cases) = (enclosing().next(), enclosing().take_while(Option::is_none).count());
        let (mut join, is_early) =
            (Join::default(), self.compare_ints(Relation::Less, index, Int::constant(from.into())));
        self.when(is_early, true, |this| {
            let term = if base_cases < NESTED_BASE_CASES { this.body_at(id, index, None)? } else { this.bail()? };
            this.arrive(&mut join, Val::Real(term));
            None
        });
        let index = self.require(index, from.into(), LAST_INDEX);
        let window = match innermost {
            None => self.filled_window(id, from, index),
            Some(None) => self.bail(),
            Some(Some((window, next))) => {
                let back = self.subtract(next, index);
                self.require(back, 1, ChainOfBalls::TERMS as i128);
                Some(window)
            }
        };
        if let Some(window) = window {
            let address = self.place_of_term(window, index);
            let term = Ball {
                middle: self.b.ins().load(F64, TRUSTED, address, 0),
                radius: self.b.ins().load(F64, TRUSTED, address, 8),
            };
            self.arrive(&mut join, Val::Real(term));
        }
        self.merge(join)
    }

    fn body_at(&mut self, id: DefId, index: Int, window: Option<Value>) -> Option<Ball> {
        self.bodies.written += 1;
        if self.bodies.written > MOST_BODIES {
            return self.bail();
        }
        let definition = &self.plan.program.definitions[id.0];
        self.bodies.open.push((id, window.map(|window| (window, index))));
        let term =
            self.in_frame(vec![index.into()], &definition.frame, |this| this.eval(&definition.body, Want::Approximate));
        self.bodies.open.pop();
        self.ball(&term?)
    }

    fn place_of_term(&mut self, window: Value, index: Int) -> Value {
        let (index, mask, bytes) = (self.truncate(index), self.long(ChainOfBalls::TERMS as i64 - 1), self.long(16));
        let place = self.b.ins().band(index, mask);
        let offset = self.b.ins().imul(place, bytes);
        self.b.ins().iadd(window, offset)
    }

    fn filled_window(&mut self, id: DefId, from: i64, index: Int) -> Option<Value> {
        // No other place in the module's code has as many arrays before it.
        self.address_of(Vec::new());
        let [site, definition, first] = [self.arrays.len() as i64, id.0 as i64, from].map(|number| self.long(number));
        let last = self.truncate(index);
        let window = self.call_rust(window_for as *const (), &[self.context, site, definition, first, last]);
        let is_refused = self.is_zero(window);
        self.bail_if(is_refused);
        let next = self.b.ins().load(I64, TRUSTED, window, offset_of!(BallWindow, next) as i32);
        let next = self.widen(next).within(from.into(), LAST_INDEX + 1);
        self.count_up(next, Some(index), &mut |this, place| {
            let (term, address) = (this.body_at(id, place, Some(window))?, this.place_of_term(window, place));
            this.b.ins().store(TRUSTED, term.middle, address, 0);
            this.b.ins().store(TRUSTED, term.radius, address, 8);
            let after = this.add(place, Int::constant(1));
            let after = this.truncate(after);
            this.b.ins().store(TRUSTED, after, window, offset_of!(BallWindow, next) as i32);
            Some(())
        })?;
        Some(window)
    }
}
