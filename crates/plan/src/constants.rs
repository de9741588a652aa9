//! Replaces expressions that use no variable by their values, where that is quick. A real stays as it is written, since
//! its precision may have to rise, and compiled code is given a ball around it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use upto_lang::reference::{Reference, frame_with};
use upto_lang::{Callee, Expr, Kind, Program, Value};
use upto_limits::Meter;
use upto_number::real::Ball;

const STEPS_EACH: u64 = 50_000;

pub(crate) struct Folder<'p> {
    reference: Reference<'p>,
    /// Expressions that failed or took too long. They are not tried again: the run may never reach them.
    left_alone: HashSet<Expr>,
    pub reals: HashMap<Expr, Ball>,
}

impl<'p> Folder<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Self {
            reference: Reference::new(program, Rc::new(Meter::unlimited())),
            left_alone: HashSet::new(),
            reals: HashMap::new(),
        }
    }

    pub(crate) fn fold(&mut self, expr: &mut Expr) {
        expr.rewrite(&mut |expr| self.fold_node(expr));
    }

    fn fold_node(&mut self, expr: &mut Expr) {
        match &expr.kind {
            Kind::If(parts) => {
                if let Some(condition) = parts[0].as_constant() {
                    *expr = parts[if condition.is_true() { 1 } else { 2 }].clone();
                }
                return;
            }
            Kind::Apply(..)
            | Kind::Compare(..)
            | Kind::Tuple(_)
            | Kind::List(..)
            | Kind::Real(..)
            | Kind::Call(Callee::Data(_), _) => {}
            Kind::Call(Callee::Definition(_), args) if args.is_empty() => {}
            _ => return,
        }
        if expr
            .children()
            .iter()
            .all(|child| child.as_constant().is_some() || (!self.reals.is_empty() && self.reals.contains_key(child)))
            && let Some(value) = self.value_of(expr, 0)
        {
            expr.kind = Kind::Constant(value);
        }
    }

    /// The value of an expression without free variables, whose bound variables use only the first `slots` slots.
    pub(crate) fn value_of(&mut self, expr: &Expr, slots: usize) -> Option<Value> {
        if self.left_alone.contains(expr) {
            return None;
        }
        self.reference.meter().set_steps(STEPS_EACH);
        match self.reference.evaluate(expr, &mut frame_with(&[], slots)) {
            // A probable prime must be met during the run, for the report to say so.
            _ if !self.reference.assumptions().is_empty() => {
                self.reference = Reference::new(self.reference.program(), self.reference.meter().clone());
            }
            Ok(Value::Real(real)) => self.reals.extend(real.ball().map(|ball| (expr.clone(), ball))),
            Ok(value) if value.has_real() => {}
            // An empty list does not show its type.
            Ok(value) if !value.contains(&|part| matches!(part, Value::List(list) if list.items().is_empty())) => {
                return Some(value);
            }
            _ => {}
        }
        self.left_alone.insert(expr.clone());
        None
    }
}
