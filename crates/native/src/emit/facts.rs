//! What is known at each place in the code: bounds that branches and checks have shown, and results
//! already computed. It lets later checks and look-ups be left out.
//!
//! A fact holds on entry to a block if it holds on every edge into it. Every edge is written before its block is
//! entered, except those back to the head of a loop. These can be ignored: a fact is about values that are never
//! reassigned, so what held on entering the loop still holds.

use std::collections::HashMap;

use cranelift_codegen::ir::{Block, InstBuilder, Value};
use upto_lang::Relation;
use upto_number::Function;

use super::{Emitter, Int};

/// Only the latest facts are kept, so that long code compiles in linear time.
const MOST_FACTS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum Fact {
    Within(Int),
    /// The function, applied to the value and the constant, gave this integer.
    Computed(Function, Value, i128, Int),
}

#[derive(Default)]
pub(super) struct Facts {
    here: Vec<Fact>,
    on_entry: HashMap<Block, Vec<Fact>>,
    /// The comparison that each truth value stands for.
    comparisons: HashMap<Value, (Relation, Int, Int)>,
    /// Whether the code being written is seldom run.
    pub rare: bool,
}

impl Facts {
    fn add(&mut self, fact: Fact) {
        if self.here.len() == MOST_FACTS {
            self.here.remove(0);
        }
        self.here.push(fact);
    }

    pub fn note_bounds(&mut self, int: Int) {
        if int.value.is_some() {
            self.add(Fact::Within(int));
        }
    }

    pub fn note_comparison(&mut self, truth: Value, relation: Relation, a: Int, b: Int) {
        self.comparisons.insert(truth, (relation, a, b));
    }

    pub fn note_result(&mut self, function: Function, argument: Int, constant: i128, result: Int) {
        if let Some(value) = argument.value {
            self.add(Fact::Computed(function, value, constant, result));
        }
    }

    pub fn result(&self, function: Function, argument: Int, constant: i128) -> Option<Int> {
        let found = self.here.iter().find_map(|fact| match *fact {
            Fact::Computed(f, value, c, result) if (f, Some(value), c) == (function, argument.value, constant) => {
                Some(result)
            }
            _ => None,
        });
        found.map(|result| self.refine(result))
    }

    /// The integer with the narrowest bounds known here.
    pub fn refine(&self, int: Int) -> Int {
        self.here.iter().fold(int, |int, fact| match fact {
            Fact::Within(known) if known.value == int.value => int.within(known.low, known.high),
            _ => int,
        })
    }

    fn assume(&mut self, truth: Value, holds: bool) {
        let Some(&(relation, a, b)) = self.comparisons.get(&truth) else { return };
        let admits = |sign: i8| relation.admits(sign.cmp(&0)) == holds;
        for (this, other, sign) in [(a, b, 1), (b, a, -1)] {
            let gap = i128::from(!admits(0));
            let low = if admits(-sign) { i128::MIN } else { other.low.saturating_add(gap) };
            let high = if admits(sign) { i128::MAX } else { other.high.saturating_sub(gap) };
            // If `x != c` and `c` is one of the bounds of `x`, that bound moves in by 1.
            let excluded = |end: i128| i128::from(gap == 1 && other.known() == Some(end));
            let narrowed = this
                .within(low, high)
                .within(this.low.saturating_add(excluded(this.low)), this.high.saturating_sub(excluded(this.high)));
            if narrowed != this {
                self.note_bounds(narrowed);
            }
        }
    }

    fn flow_into(&mut self, block: Block) {
        let here = &self.here;
        self.on_entry
            .entry(block)
            .and_modify(|known| known.retain(|fact| here.contains(fact)))
            .or_insert_with(|| here.clone());
    }
}

impl Emitter<'_, '_> {
    pub(super) fn block(&mut self) -> Block {
        let block = self.b.create_block();
        if self.facts.rare {
            self.b.set_cold_block(block);
        }
        block
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.b.switch_to_block(block);
        self.facts.here = self.facts.on_entry.get(&block).cloned().unwrap_or_default();
    }

    pub(super) fn jump(&mut self, block: Block) {
        self.jump_with(block, &[]);
    }

    pub(super) fn jump_with(&mut self, block: Block, args: &[Value]) {
        self.facts.flow_into(block);
        self.b.ins().jump(block, &args.iter().map(|&arg| arg.into()).collect::<Vec<_>>());
    }

    pub(super) fn fork(&mut self, condition: Value, yes: Block, no: Block) {
        let before = self.facts.here.clone();
        for (block, holds) in [(yes, true), (no, false)] {
            self.facts.assume(condition, holds);
            self.facts.flow_into(block);
            self.facts.here.clone_from(&before);
        }
        self.b.ins().brif(condition, yes, &[], no, &[]);
    }
}
