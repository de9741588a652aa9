//! The interpreter with quicker ways to the same values and errors. A search uses it where no faster method applies.
//!
//! It has its own type, [`Exact`], so it cannot be passed where a cross-check asks for the reference.

mod chains;
mod digits;
mod first_places;
mod least_factor;
mod loops;
mod residues;
mod rounding;

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use upto_limits::Meter;
use upto_number::Function;
use upto_number::Number;
use upto_number::quick::Nearby;
use upto_number::real::Precision;
use upto_number::series::Speed;

use self::chains::Terms;
use self::first_places::FirstPlaces;
use self::loops::Loop;
use crate::reference::{Aid, Interpreter, Shortcuts, Step};
use crate::{Callee, DefId, Expr, Kind, Program, Value};

/// The interpreter with every speed-up.
pub type Exact<'p> = Interpreter<'p, Speedups<'p>>;

/// A recurrence in one integer whose every term from `from` on needs the one before. Filling it
/// upwards therefore computes nothing that the term asked for would not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chain {
    /// The first index past the base cases.
    pub from: i64,
    /// How far it looks back, if no further than a constant.
    pub lookback: Option<u32>,
}

/// What the speed-ups keep from one evaluation to the next.
pub struct Speedups<'p> {
    shortcuts: Box<dyn Shortcuts + 'p>,
    nearby: Nearby,
    chains: FxHashMap<Callee, Terms>,
    searches: FxHashMap<Callee, FirstPlaces>,
    loops: FxHashMap<Callee, Loop>,
    /// The value of the one call that the body in hand makes of itself.
    at_hand: Option<(Callee, Value)>,
    /// A sample of the calls that the memo last forgot, as hashes.
    forgotten: FxHashSet<u64>,
}

impl<'p> Speedups<'p> {
    /// Calls go to `shortcuts` first, and the definitions that are `chains` are filled upwards.
    pub fn new(
        shortcuts: impl Shortcuts + 'p,
        chains: impl IntoIterator<Item = (Callee, Chain)>,
        meter: &Rc<Meter>,
    ) -> Self {
        let terms = |(callee, chain): (Callee, Chain)| (callee, Terms::new(chain.from, chain.lookback, meter.memory()));
        Self {
            shortcuts: Box::new(shortcuts),
            nearby: Nearby::new(meter.clone()),
            chains: chains.into_iter().map(terms).collect(),
            searches: FxHashMap::default(),
            loops: FxHashMap::default(),
            at_hand: None,
            forgotten: FxHashSet::default(),
        }
    }

    /// Says that `search(target)` is the first place from `start` on at which `key` gives `(true, target)`, or that
    /// `search(target, last)` is whether there is one up to `last`.
    pub fn index(&mut self, search: Callee, key: DefId, start: i64, meter: &Meter) {
        self.searches.insert(search, FirstPlaces::new(key, start, meter.memory()));
    }

    /// Lets the long fractions of a chain be replaced by intervals. What is then decided is still right, but an error may be
    /// only for want of the exact term.
    pub fn blur(&mut self, chain: DefId) {
        self.chains.entry(Callee::Definition(chain)).and_modify(|terms| terms.is_blurred = true);
    }

    /// Says that a definition recurs, and has no chain. If it calls itself once, its inner calls may go unremembered.
    pub fn consider_unrolling(&mut self, program: &Program, id: DefId) {
        self.loops.extend(
            Loop::linear(&program.definitions[id.0], id)
                .filter(|_| program.recurs_alone(id))
                .map(|kind| (Callee::Definition(id), kind)),
        );
    }

    /// Says that a definition calls itself only as its last act, or by way of something that is remembered.
    pub fn run_as_a_loop(&mut self, program: &Program, id: DefId) {
        self.loops.insert(Callee::Definition(id), Loop::of(&program.definitions[id.0], id));
    }
}

impl Aid for Speedups<'_> {
    const PRECISION: Precision = Precision::HARDWARE;
    const SPEED: Speed = Speed::Fast;

    fn forget_reals(&mut self) {
        self.chains.values_mut().for_each(Terms::forget_reals);
    }

    #[inline(never)]
    fn evaluate(exact: &mut Interpreter<Self>, expr: &Expr, frame: &mut [Value]) -> Step<Option<Value>> {
        match &expr.kind {
            Kind::Apply(Function::Add | Function::Subtract, _) => Ok(rounding::small_sum(expr, frame).map(Value::from)),
            Kind::Apply(function @ (Function::Floor | Function::Ceil | Function::FloorDivide), args) => {
                exact.round(*function, args, frame, expr.span).map(Some)
            }
            Kind::Apply(Function::Remainder, args) if args[0].is_built_on_a_power() => exact.residue(args, frame),
            Kind::Compare(relation, sides) => exact.compare_unreduced(*relation, sides, frame, expr.span),
            Kind::Call(callee, _) => Ok(exact.aid.at_hand.take_if(|(own, _)| own == callee).map(|(_, value)| value)),
            Kind::In(item, collection) => exact.is_a_digit(item, collection, frame),
            Kind::Fold(fold) if let Some(number) = least_factor::of_what(fold) => exact.least_factor(number, frame),
            Kind::Fold(fold) => exact.fold_digits(fold, frame, expr.span),
            _ => Ok(None),
        }
    }

    fn apply(&mut self, function: Function, args: &[Number]) -> Option<upto_number::Result<Number>> {
        self.nearby.apply(function, args)
    }

    fn recall(&mut self, callee: Callee, args: &[Value]) -> Option<Value> {
        // A speed-up may have gone round `evaluate`, and the value must not be left for a deeper call.
        if let Some((_, value)) = self.at_hand.take_if(|(own, _)| *own == callee) {
            return Some(value);
        }
        self.chains.get(&callee)?.get(args[0].small()?).cloned()
    }

    fn call(exact: &mut Interpreter<Self>, callee: Callee, args: &[Value]) -> Step<Option<Value>> {
        if let Some(value) = Shortcuts::call(&mut *exact.aid.shortcuts, callee, args)? {
            return Ok(Some(value));
        }
        for way in [Interpreter::look_up, Interpreter::run_loop, Interpreter::fill_chain] {
            if let Some(value) = way(exact, callee, args)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn remembers(&self, callee: Callee) -> bool {
        Shortcuts::remembers(&*self.shortcuts, callee)
    }

    /// The memo should grow if over a quarter of a sample of the calls that it last forgot have been computed again.
    fn wants_a_larger_memo<'c>(&mut self, calls: impl Iterator<Item = (Callee, &'c [Value])>) -> bool {
        let hashes = calls.map(|call| rustc_hash::FxBuildHasher.hash_one(call));
        let sample: FxHashSet<u64> = hashes.filter(|hash| hash % 61 == 0).collect();
        let is_thrashing = 4 * self.forgotten.intersection(&sample).count() > self.forgotten.len();
        self.forgotten = if is_thrashing { FxHashSet::default() } else { sample };
        is_thrashing
    }
}
