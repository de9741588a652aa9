//! Sweeps a cheap claim about cheap recurrences in one short loop, which computes the next terms and tests the next point.
//!
//! Each term waits for the one before, and the tests do not, so in one loop the processor overlaps the two. That loop calls
//! nothing and reports nothing: any point that it does not pass is left to the usual code.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::I64;
use cranelift_frontend::Variable;
use upto_lang::{Binding, Callee, Expr, Kind, Relation, Slot};
use upto_number::Function;
use upto_plan::{Storage, offset_from};

use super::collections::Body;
use super::{Emitter, Int};
use crate::runtime::context::Context;

/// Each thread computes such a term again, even if another has, so it must be cheap. So must the test.
const MOST_NODES: usize = 40;
/// Each takes a register.
const MOST_CHAINS: usize = 3;
const LARGEST_OFFSET: u64 = 64;
/// The points between two looks at the stop flag.
const RUN: i128 = 1 << 12;

/// A chain whose term `n + offset` is the last that the point `n` needs.
#[derive(Clone, Copy)]
pub(super) struct InStep {
    store: usize,
    offset: i64,
}

impl<'a, 'b> Emitter<'a, 'b> {
    /// The claim's variable and the chains that it calls there, if it suits the short loop.
    pub(super) fn chains_in_step(&self) -> Option<(Slot, Vec<InStep>)> {
        let claim = &self.plan.claim;
        let [Binding::Swept { slot, least }] = &claim.domain[..] else { return None };
        let (parts, (first, last)) = (|| claim.filter.iter().chain([&claim.holds]), self.blueprint.sizes);

        (!self.wide && first < last && i128::from(least.as_small()?) <= first && self.has_a_cheap_claim())
            .then_some(())?;
        let mut chains = Vec::new();
        for (store, spec) in self.blueprint.stores.iter().enumerate() {
            let mut offset = None;
            parts().for_each(|part| {
                part.walk(&mut |expr| match &expr.kind {
                    Kind::Call(callee, args) if *callee == spec.callee && args.len() == 1 => {
                        offset = offset.max(offset_from(&args[0], *slot));
                    }
                    _ => {}
                });
            });
            let (Some(offset), Callee::Definition(id)) = (offset, spec.callee) else { continue };
            let suits = spec.chain_from().is_some_and(|from| from < 1 << 60)
                && spec.result_words == 1
                && offset.unsigned_abs() <= LARGEST_OFFSET;
            (suits && self.weight(&self.plan.program.definitions[id.0].body) < MOST_NODES).then_some(())?;
            chains.push(InStep { store, offset });
        }
        ((1..=MOST_CHAINS).contains(&chains.len()) && self.plan.chains_of_balls.is_empty()).then_some((*slot, chains))
    }

    /// Whether testing a point takes few instructions, apart from calls that look at the stop flag themselves.
    pub(super) fn has_a_cheap_claim(&self) -> bool {
        self.plan.claim.filter.iter().chain([&self.plan.claim.holds]).all(|part| self.weight(part) < MOST_NODES)
    }

    /// The nodes, with inlined calls written out. Code that computes ahead gives up at a loop or a game.
    fn weight(&self, expr: &Expr) -> usize {
        let mut nodes = 0;
        expr.walk(&mut |expr| {
            nodes += match expr.kind {
                Kind::Call(callee @ Callee::Definition(id), _) => match self.plan.storage[&callee] {
                    Storage::Inline => self.weight(&self.plan.program.definitions[id.0].body),
                    Storage::Table(_) => 1,
                    Storage::Loop { .. } | Storage::Index(_) => MOST_NODES,
                },
                Kind::Call(Callee::Game(_), _) | Kind::Fold(_) => MOST_NODES,
                _ => 1,
            }
        });
        nodes
    }

    /// Tests the sizes from `first` to `last`. `usual` writes the code for one that the short loop does not pass.
    pub(super) fn sweep_in_step(
        &mut self,
        (slot, chains): (Slot, &[InStep]),
        first: Int,
        last: Int,
        usual: Body<'_, 'a, 'b, Int>,
    ) -> Option<()> {
        let last = self.require(last, i128::MIN, self.limits().1 - 1);
        let (counter, done, left_over) = (self.variable(first), self.block(), self.block());
        let header = self.next_block();
        let start = self.get(counter).within(first.low, i128::MAX);
        let is_over = self.compare_ints(Relation::Greater, start, last);
        self.branch_off(is_over, done);
        self.poll_between_points();
        let start = start.within(i128::MIN, last.high);
        self.store_words(offset_of!(Context, cursor), &[start]);

        let (given_up, exit) = (self.block(), self.exit);
        self.b.append_block_param(given_up, I64);
        (self.exit, self.speculating) = (given_up, true);
        if self.short_loop(slot, chains, counter, start, last).is_some() {
            self.note_progress(chains, counter, start);
            self.jump(header);
        }
        (self.exit, self.speculating) = (exit, false);
        self.terms_at_hand.clear();
        self.rows_at_hand.clear();
        self.enter(given_up);
        self.note_progress(chains, counter, start);
        self.jump(left_over);

        self.enter(left_over);
        let size = self.get(counter).within(first.low, last.high);
        if usual(self, size).is_some() {
            let next = self.add(size, Int::constant(1));
            self.set(counter, next);
            self.jump(header);
        }
        self.enter(done);
        Some(())
    }

    /// Moves `counter` on from `start`, past the points that hold or are skipped.
    fn short_loop(&mut self, slot: Slot, chains: &[InStep], counter: Variable, start: Int, last: Int) -> Option<()> {
        let (claim, mut latest, trouble) = (&self.plan.claim, Vec::new(), self.block());
        let lowest = |chain: &InStep| {
            i128::from(self.blueprint.stores[chain.store].chain_from().unwrap_or(0)) - i128::from(chain.offset) + 1
        };
        let start = self.require(start, chains.iter().map(lowest).max().unwrap_or(0), 1 << 62);
        let mut reach = || {
            for &InStep { store, offset } in chains {
                let before = self.add(start, Int::constant((offset - 1).into()));
                let value = self.recall(store, &[before], trouble)?;
                latest.push(self.variable(value));
                self.keep_rows_at_hand(store);
            }
            if claim.filter.is_none() {
                self.note_admitted();
            }
            let end = self.add(start, Int::constant(RUN - 1));
            let is_shorter = self.compare_ints(Relation::Less, last, end);
            let end = self.select(is_shorter, last, end).within(i128::MIN, end.high);
            self.count_briefly(start, end, &mut |this, size| {
                this.set(counter, size);
                for (&InStep { store, offset }, &latest) in chains.iter().zip(&latest) {
                    let [before, index] = [offset - 1, offset].map(|offset| this.named_sum(size, offset));
                    this.facts.note_result(Function::Subtract, index, 1, before);
                    let previous = this.get(latest);
                    this.terms_at_hand.push((store, before, previous));
                    let value = this.compute(store, &[index])?[0];
                    this.keep(store, &[index], value, trouble)?;
                    this.set(latest, value);
                    this.terms_at_hand.push((store, index, value));
                }
                let passed = this.block();
                this.frame[slot] = Some(size.into());
                this.test_point(claim.filter.is_some(), passed, trouble);
                this.enter(passed);
                Some(())
            })?;
            let next = self.add(end, Int::constant(1));
            self.set(counter, next);
            Some(())
        };
        let (ends, finished) = (reach().is_some(), self.block());
        if ends {
            self.jump(finished);
        }
        self.b.set_cold_block(trouble);
        self.enter(trouble);
        self.bail::<()>();
        ends.then(|| self.enter(finished))
    }

    /// `size + offset`, noted so that the same sum in the claim is known to be this one.
    fn named_sum(&mut self, size: Int, offset: i64) -> Int {
        let sum = self.add(size, Int::constant(offset.into()));
        self.facts.note_result(Function::Add, size, offset.into(), sum);
        self.facts.note_result(Function::Subtract, size, (-offset).into(), sum);
        sum
    }

    /// Tells the stores of the terms of the points from `start` to just before `counter`, if there are any.
    fn note_progress(&mut self, chains: &[InStep], counter: Variable, start: Int) {
        let next = self.get(counter);
        let has_moved = self.compare_ints(Relation::Greater, next, start);
        self.when(has_moved, false, |this| {
            let (next, start) = (this.truncate(next), this.truncate(start));
            let count = this.b.ins().isub(next, start);
            for chain in chains {
                let offset = this.long(chain.offset - 1);
                let index = this.b.ins().iadd(next, offset);
                this.note_kept(chain.store, index, count);
            }
            Some(())
        });
    }
}
