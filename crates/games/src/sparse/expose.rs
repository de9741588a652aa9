//! Rewrites a claim so that its game queries stand in the open, without changing its meaning.
//!
//! Definitions that lead to a query are written out, names for the two variables are replaced by them,
//! and constants are computed. Only what cannot fail is moved or dropped. Every other local gets a slot
//! after the mask's.

use upto_lang::reference::Reference;
use upto_lang::{Callee, DefId, Expr, Kind, Pattern, Program, Type};

use super::{MASK, bare_frame};
use crate::symbolic::planning_meter;

const STEPS_FOR_CONSTANTS: u64 = 200_000;
const MAX_WRITTEN_OUT: usize = 200;

pub(crate) struct Exposer<'a> {
    program: &'a Program,
    reference: Reference<'a>,
    frame: Vec<Type>,
    written_out: usize,
}

/// Whether the expression costs nothing, cannot fail, and means the same everywhere.
fn is_plain(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Constant(_) | Kind::Local(0 | 1) => true,
        Kind::Tuple(parts) => parts.iter().all(is_plain),
        _ => false,
    }
}

/// Puts a plain value in place of the names of a pattern.
fn substitute(pattern: &Pattern, value: &Expr, body: &mut Expr) {
    match (pattern, &value.kind) {
        (Pattern::Bind(slot), _) => body.rewrite(&mut |inner| {
            if inner.kind == Kind::Local(*slot) {
                inner.kind = value.kind.clone();
            }
        }),
        (Pattern::Tuple(patterns), Kind::Tuple(parts)) => {
            patterns.iter().zip(parts).for_each(|(pattern, part)| substitute(pattern, part, body));
        }
        (Pattern::Tuple(patterns), Kind::Constant(tuple)) => {
            let parts = tuple.parts().iter().cloned().map(Expr::constant);
            patterns.iter().zip(parts).for_each(|(pattern, part)| substitute(pattern, &part, body));
        }
        _ => unreachable!("a plain value of a tuple type is a tuple or a constant"),
    }
}

impl<'a> Exposer<'a> {
    pub fn new(program: &'a Program, claim_frame: &[Type]) -> Self {
        Self {
            program,
            reference: Reference::new(program, planning_meter(STEPS_FOR_CONSTANTS)),
            frame: [&bare_frame(), &claim_frame[MASK..]].concat(),
            written_out: 0,
        }
    }

    pub fn into_frame(self) -> Vec<Type> {
        self.frame
    }

    pub fn expose(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        expr.map_slots(&mut |slot| slot + usize::from(slot >= MASK));
        self.simplify(&mut expr);
        expr
    }

    fn simplify(&mut self, expr: &mut Expr) {
        if let Kind::Let(pattern, parts) = &mut expr.kind {
            let [value, body] = &mut **parts;
            self.simplify(value);
            let is_dropped = is_plain(value);
            if is_dropped {
                substitute(pattern, value, body);
            }
            self.simplify(body);
            if is_dropped {
                *expr = body.clone();
            }
            return;
        }
        expr.children_mut().into_iter().for_each(|child| self.simplify(child));
        match &expr.kind {
            Kind::Apply(_, args) | Kind::Call(Callee::Definition(_), args)
                if args.iter().all(|arg| arg.as_constant().is_some()) =>
            {
                // A value that rests on probable primes is left to the run, whose report says so.
                if let Ok(value) = self.reference.evaluate(expr, &mut [])
                    && self.reference.assumptions().is_empty()
                {
                    expr.kind = Kind::Constant(value);
                }
            }
            Kind::Call(Callee::Definition(id), args) if self.is_worth_writing_out(*id) => {
                *expr = self.write_out(*id, args);
            }
            _ => {}
        }
    }

    fn is_worth_writing_out(&self, id: DefId) -> bool {
        let reached = self.program.reached_from(id, |_| true);
        let asks = |id: &DefId| {
            self.program.definitions[id.0].body.contains(&|expr| matches!(expr.kind, Kind::Call(Callee::Game(_), _)))
        };
        let queries_a_game = reached.iter().chain([&id]).any(asks);
        // The message for a missing clause reads the arguments from the definition's own frame.
        let is_partial = self.program.definitions[id.0].body.contains(&|expr| matches!(expr.kind, Kind::NoClause(_)));
        queries_a_game && !reached.contains(&id) && !is_partial && self.written_out < MAX_WRITTEN_OUT
    }

    fn write_out(&mut self, id: DefId, args: &[Expr]) -> Expr {
        let (definition, offset) = (&self.program.definitions[id.0], self.frame.len());
        self.frame.extend_from_slice(&definition.frame);
        self.written_out += 1;
        let mut body = definition.body.clone();
        body.map_slots(&mut |slot| slot + offset);
        let (plain, computed): (Vec<_>, Vec<_>) =
            (offset..).map(Pattern::Bind).zip(args).partition(|(_, arg)| is_plain(arg));
        plain.iter().for_each(|(parameter, arg)| substitute(parameter, arg, &mut body));
        self.simplify(&mut body);
        computed.into_iter().rev().fold(body, |body, (parameter, arg)| Expr::bind(parameter, arg.clone(), body))
    }
}
