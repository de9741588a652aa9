//! Symbolic evaluation: evaluates expressions on unknown integers, giving formulas.
//!
//! Beside each value the evaluator builds a formula that holds wherever evaluation *might* fail or never
//! end. Whatever it does not understand counts as such a failure. Values mean something only where
//! that formula is false, so every caller must refute it, by `Evaluator::was_defined`, before relying on them.

mod arithmetic;
mod collections;

use std::rc::Rc;
use std::sync::Arc;

use upto_lang::Leaf;
use upto_lang::TupleShaped;
use upto_lang::reference::Reference;
use upto_lang::{Callee, DefId, Expr, Kind, Program, Relation, Sort, Value};
use upto_limits::{Memory, Meter};
use upto_number::Calculator;

use crate::formula::{Formula, Linear, Logic};
pub use arithmetic::{Fraction, Quantity};
pub use collections::Items;

/// The types that can be evaluated at unknowns. A method that reasons about a claim or a game checks this first.
pub const TAKES: &[Sort] = &[Sort::Truth, Sort::Number, Sort::Tuple];
const MAX_NODES: u32 = 200_000;
const MAX_DEPTH: u32 = 300;
const STEPS_FOR_CONSTANTS: u64 = 2_000_000;

/// A budget of `steps` and 64 MiB for evaluation during analysis, which must end soon whatever the spec says.
pub fn planning_meter(steps: u64) -> Rc<Meter> {
    Rc::new(Meter::new(Arc::default(), Memory::new(1 << 26)).with_steps(steps))
}

/// A value that may depend on the unknowns.
#[derive(Clone, Debug)]
pub enum Symbol {
    /// True exactly where the formula holds.
    Truth(Formula),
    /// A number, known exactly or in part.
    Number(Quantity),
    /// A tuple, part by part.
    Tuple(Vec<Symbol>),
    /// The result of something that is already counted as a failure.
    Undefined,
}

impl TupleShaped for Symbol {
    fn from_parts(parts: Vec<Self>) -> Self {
        Self::Tuple(parts)
    }

    fn as_tuple(&self) -> Option<&[Self]> {
        if let Self::Tuple(parts) = self { Some(parts) } else { None }
    }

    fn exact_leaf(&self) -> Option<Value> {
        match self {
            Self::Truth(formula) => formula.as_constant().map(Value::from),
            Self::Number(Quantity::Constant(number)) => Some(number.clone().into()),
            Self::Number(_) | Self::Tuple(_) | Self::Undefined => None,
        }
    }
}

impl From<&Value> for Symbol {
    fn from(value: &Value) -> Self {
        Self::lifted(value, &mut |leaf| match leaf {
            Leaf::Truth(truth) => Self::Truth(truth.into()),
            Leaf::List(_) => unreachable!("whoever evaluates at unknowns checks `TAKES` first"),
            Leaf::Number(number) => Self::Number(Quantity::Constant(number.clone())),
        })
    }
}

impl From<Linear> for Symbol {
    fn from(form: Linear) -> Self {
        Self::Number(form.into())
    }
}

/// A frame (the local variables, one to a slot) of `length` slots that starts with these integers.
pub fn frame_of(integers: &[Linear], length: usize) -> Vec<Symbol> {
    let known = integers.iter().cloned().map(Symbol::from);
    known.chain(std::iter::repeat(Symbol::Undefined)).take(length.max(integers.len())).collect()
}

/// Evaluates expressions at unknowns, and collects the condition under which any of them might fail.
pub struct Evaluator<'a> {
    program: &'a Program,
    logic: &'a Logic,
    reference: Reference<'a>,
    calculator: Calculator,
    /// The path condition: what holds wherever the current expression is reached. Failures count only there.
    pub path: Formula,
    failure: Formula,
    /// Game queries, outside any called definition, that are taken to be false wherever they are defined.
    pub assumed_false: &'a [Expr],
    open_calls: Vec<DefId>,
    nodes: u32,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    /// An evaluator whose path condition is true, with no failure recorded.
    pub fn new(program: &'a Program, logic: &'a Logic) -> Self {
        let meter = planning_meter(STEPS_FOR_CONSTANTS);
        Self {
            program,
            logic,
            reference: Reference::exact(program, meter.clone()),
            calculator: Calculator::new(meter),
            path: Formula::TRUE,
            failure: Formula::FALSE,
            assumed_false: &[],
            open_calls: Vec::new(),
            nodes: 0,
            depth: 0,
        }
    }

    /// Whether all that was evaluated since the last call is shown to have a value wherever `given` holds. False if
    /// a constant rests on an assumption, such as a probable prime.
    pub fn was_defined(&mut self, given: Formula) -> bool {
        let failure = std::mem::replace(&mut self.failure, Formula::FALSE);
        let is_exact = self.reference.assumptions().is_empty() && self.calculator.assumptions().is_empty();
        is_exact && self.logic.refutes(&[given, failure])
    }

    fn fail_where(&mut self, condition: Formula) {
        self.failure = self.logic.or(self.failure, self.logic.and(self.path, condition));
    }

    /// Records a possible failure wherever the path condition holds.
    pub fn give_up(&mut self) -> Symbol {
        self.fail_where(Formula::TRUE);
        Symbol::Undefined
    }

    fn within<T>(&mut self, condition: Formula, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.path;
        self.path = self.logic.and(outer, condition);
        let result = work(self);
        self.path = outer;
        result
    }

    /// Where a condition holds. Arbitrary where its evaluation might fail.
    pub fn truth(&mut self, expr: &Expr, frame: &mut [Symbol]) -> Formula {
        if let Symbol::Truth(formula) = self.evaluate(expr, frame) { formula } else { Formula::FALSE }
    }

    /// The value of `expr`, whose variables are in `frame`. Possible failures are recorded for `was_defined`.
    pub fn evaluate(&mut self, expr: &Expr, frame: &mut [Symbol]) -> Symbol {
        if self.nodes >= MAX_NODES || self.depth >= MAX_DEPTH {
            return self.give_up();
        }
        self.nodes += 1;
        self.depth += 1;
        let symbol = self.evaluate_node(expr, frame);
        self.depth -= 1;
        symbol
    }

    fn evaluate_all(&mut self, exprs: &[Expr], frame: &mut [Symbol]) -> Vec<Symbol> {
        exprs.iter().map(|expr| self.evaluate(expr, frame)).collect()
    }

    fn evaluate_node(&mut self, expr: &Expr, frame: &mut [Symbol]) -> Symbol {
        match &expr.kind {
            Kind::Constant(value) => value.into(),
            Kind::Local(slot) => frame[*slot].clone(),
            Kind::List(..) | Kind::Real(..) | Kind::Coefficient(..) => self.give_up(),
            Kind::Apply(function, args) => {
                let args = self.evaluate_all(args, frame);
                self.apply(*function, &args)
            }
            Kind::Call(callee, args) => {
                let args = self.evaluate_all(args, frame);
                if self.open_calls.is_empty() && self.assumed_false.contains(expr) {
                    args.iter().for_each(|arg| drop(self.natural(arg)));
                    return Symbol::Truth(Formula::FALSE);
                }
                self.call(*callee, args)
            }
            Kind::Compare(relation, sides) => {
                let sides = self.evaluate_all(&sides[..], frame);
                Symbol::Truth(self.compare(*relation, &sides[0], &sides[1]))
            }
            Kind::If(parts) => {
                let condition = self.truth(&parts[0], frame);
                if let Some(truth) = condition.as_constant() {
                    return self.evaluate(&parts[if truth { 1 } else { 2 }], frame);
                }
                let then = self.within(condition, |this| this.evaluate(&parts[1], frame));
                let otherwise = self.within(!condition, |this| this.evaluate(&parts[2], frame));
                self.choose(condition, then, otherwise)
            }
            Kind::Let(pattern, parts) => {
                self.evaluate(&parts[0], frame).assign(pattern, frame);
                self.evaluate(&parts[1], frame)
            }
            Kind::Tuple(parts) => {
                let tuple = Symbol::Tuple(self.evaluate_all(parts, frame));
                if tuple.leaves().len() > 1000 { self.give_up() } else { tuple }
            }
            Kind::In(item, collection) => self.membership(item, collection, frame),
            Kind::Fold(fold) => self.closed_value(expr, frame).unwrap_or_else(|| self.fold(fold, frame)),
            Kind::NoClause(_) => self.give_up(),
        }
    }

    /// The reference interpreter's value for an expression that uses no unknown.
    fn closed_value(&mut self, expr: &Expr, frame: &[Symbol]) -> Option<Symbol> {
        let is_unknown = |symbol: &Symbol| !matches!(symbol, Symbol::Undefined) && symbol.exact().is_none();
        let mut bound_inside = Vec::new();
        expr.walk(&mut |inner| bound_inside.extend(inner.bound_slots()));
        let is_open = |inner: &Expr| match inner.kind {
            Kind::Local(slot) if matches!(frame[slot], Symbol::Undefined) => !bound_inside.contains(&slot),
            Kind::Local(slot) => is_unknown(&frame[slot]),
            _ => false,
        };
        if expr.contains(&is_open) {
            return None;
        }
        let mut values: Vec<_> = frame.iter().map(|symbol| symbol.exact().unwrap_or(false.into())).collect();
        self.reference.evaluate(expr, &mut values).ok().map(|value| (&value).into())
    }

    fn call(&mut self, callee: Callee, mut args: Vec<Symbol>) -> Symbol {
        if let Some(values) = args.iter().map(Symbol::exact).collect::<Option<Vec<_>>>() {
            return self.reference.call(callee, &values).map_or_else(|_| self.give_up(), |value| (&value).into());
        }
        match callee {
            Callee::Definition(id) if !self.open_calls.contains(&id) => {
                let definition = &self.program.definitions[id.0];
                args.resize(definition.frame.len(), Symbol::Undefined);
                self.open_calls.push(id);
                let result = self.evaluate(&definition.body, &mut args);
                self.open_calls.pop();
                result
            }
            _ => self.give_up(),
        }
    }

    fn choose(&mut self, condition: Formula, then: Symbol, otherwise: Symbol) -> Symbol {
        match (then, otherwise) {
            (Symbol::Undefined, other) | (other, Symbol::Undefined) => other,
            (Symbol::Truth(then), Symbol::Truth(otherwise)) => {
                Symbol::Truth(self.logic.branch(condition, then, otherwise))
            }
            (Symbol::Number(then), Symbol::Number(otherwise)) => {
                self.choose_quantity(condition, &then, &otherwise).map_or_else(|| self.give_up(), Symbol::Number)
            }
            (Symbol::Tuple(then), Symbol::Tuple(otherwise)) => {
                Symbol::Tuple(then.into_iter().zip(otherwise).map(|(a, b)| self.choose(condition, a, b)).collect())
            }
            _ => self.give_up(),
        }
    }

    fn compare(&self, relation: Relation, left: &Symbol, right: &Symbol) -> Formula {
        match (relation, left, right) {
            (_, Symbol::Number(left), Symbol::Number(right)) => self.compare_quantities(relation, left, right),
            (Relation::Unequal, ..) => !self.compare(Relation::Equal, left, right),
            (Relation::Equal, Symbol::Truth(left), Symbol::Truth(right)) => self.logic.branch(*left, *right, !*right),
            (Relation::Equal, Symbol::Tuple(left), Symbol::Tuple(right)) => {
                self.logic.all(left.iter().zip(right).map(|(left, right)| self.compare(relation, left, right)))
            }
            _ => self.logic.unknown_truth(),
        }
    }
}
