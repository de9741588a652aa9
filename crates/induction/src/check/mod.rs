//! The trusted part: it turns a certificate into problems of linear arithmetic, and guesses nothing.
//!
//! An expression becomes a linear form over *atoms* such as `f(n - 1)`, `n//2` or `k*fib(k)`. Each atom has an integer
//! value at every point, which is 0 where the spec's expression has none, so that facts about atoms are simply true.
//! Beside the form goes a formula for what the expression *needs* in order to have that value. A lemma asserts both.

mod axioms;
pub mod certificate;
pub mod evaluate;
mod folds;
pub mod fraction;
pub mod normal;
pub mod obligations;
pub mod recurrence;
pub mod statement;
pub mod step;
pub mod substitute;
pub mod terms;
#[cfg(test)]
mod tests;
mod translate;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use upto_lang::{DefId, Phrases, Program};
use upto_limits::Meter;
use upto_presburger::{Form, Formula, Unknown};

use self::evaluate::Evaluator;
use self::recurrence::Recurrence;
use self::terms::Terms;

/// A recursive function, in terms of its parameters. A truth value is 0 or 1.
///
/// `defined(f(x))` means that evaluation ends when each call in turn is required to have what it needs. So it is true
/// just where `needs` is, and there the reference evaluator finds `value`.
pub struct Function {
    pub parameters: Vec<Unknown>,
    pub needs: Formula,
    pub value: Form,
}

/// The terms of one program, with all that is true of them by definition.
pub struct Theory<'p> {
    pub program: &'p Program,
    pub terms: Terms,
    /// Has each function that an atom calls.
    pub functions: FxHashMap<DefId, Rc<Function>>,
    pub meter: Rc<Meter>,
    phrases: Phrases<'p>,
    recurs: FxHashMap<DefId, bool>,
    evaluator: Evaluator,
    axioms: axioms::Cache,
}

impl<'p> Theory<'p> {
    /// The recurrences must have been checked.
    pub fn new(program: &'p Program, recurrences: Vec<Recurrence>, meter: &Rc<Meter>) -> Self {
        Self {
            program,
            terms: Terms::new(recurrences, meter),
            functions: FxHashMap::default(),
            meter: meter.clone(),
            phrases: Phrases::new(program),
            recurs: FxHashMap::default(),
            evaluator: Evaluator::new(meter),
            axioms: axioms::Cache::default(),
        }
    }

    /// Whether a definition calls itself. Any other is written out where it is used.
    pub fn recurs(&mut self, id: DefId) -> bool {
        *self.recurs.entry(id).or_insert_with(|| self.program.recurs(id))
    }
}
