//! Quicker ways to the same values and errors, for the exact fallback of a sweep. The reference
//! proper never comes here.

mod chains;
mod digits;
mod residues;
mod rounding;

use rustc_hash::{FxHashMap, FxHashSet};
use upto_number::Function;
use upto_number::quick::Nearby;

use self::chains::Terms;
use super::{Reference, Step};
use crate::{Callee, Expr, Kind, Value};

pub(super) struct Speedups {
    pub nearby: Nearby,
    chains: FxHashMap<Callee, Terms>,
    /// A sample of the calls that the memo last forgot, as hashes.
    forgotten: FxHashSet<u64>,
}

impl Speedups {
    /// To be asked when the memo is full: whether it has computed again much of what it last forgot.
    pub fn is_thrashing<'c>(&mut self, calls: impl Iterator<Item = (Callee, &'c [Value])>) -> bool {
        use std::hash::BuildHasher;
        let hashes = calls.map(|call| rustc_hash::FxBuildHasher.hash_one(call));
        let sample: FxHashSet<u64> = hashes.filter(|hash| hash % 61 == 0).collect();
        let thrashing = 4 * self.forgotten.intersection(&sample).count() > self.forgotten.len();
        self.forgotten = if thrashing { FxHashSet::default() } else { sample };
        thrashing
    }
}

impl Reference<'_> {
    /// Turns the speed-ups on. Each chain is a definition in one integer, the index from which every term
    /// needs the one before, and how far it looks back if that is fixed.
    pub fn with_speedups(mut self, chains: impl IntoIterator<Item = (Callee, i64, Option<u32>)>) -> Self {
        let memory = self.meter.memory();
        let chains = chains.into_iter().map(|(callee, from, back)| (callee, Terms::new(from, back, memory))).collect();
        let nearby = Nearby::new(self.meter.clone());
        self.speedups = Some(Box::new(Speedups { nearby, chains, forgotten: FxHashSet::default() }));
        self
    }

    /// The value of an expression of a shape that has a quicker way.
    #[inline(never)]
    pub(super) fn eval_quickly(&mut self, expr: &Expr, frame: &mut [Value]) -> Step<Option<Value>> {
        match &expr.kind {
            Kind::Apply(function @ (Function::Floor | Function::Ceil | Function::FloorDivide), args) => {
                self.round(*function, args, frame, expr.span).map(|number| Some(number.into()))
            }
            Kind::Apply(Function::Remainder, args) if args[0].is_built_on_a_power() => self.residue(args, frame),
            Kind::Compare(relation, sides) => self.compare_unreduced(*relation, sides, frame),
            Kind::In(item, collection) => self.is_a_digit(item, collection, frame),
            Kind::Fold(fold) => self.fold_digits(fold, frame, expr.span),
            _ => Ok(None),
        }
    }
}
