//! Rewrites a claim so that its game queries appear in its own text, without changing its meaning.
//!
//! Definitions that lead to a query are inlined, names for the two variables are replaced by them,
//! and constants are computed. Only what cannot fail is moved or dropped. Every other local gets a slot
//! after [`EXTRA`].

use upto_lang::reference::Reference;
use upto_lang::{Callee, DefId, Expr, Kind, Program, Slot, Type};

use upto_logic::symbolic::planning_meter;

/// The slot after the two variables, in which the stream passes what it knows of the cell.
pub(super) const EXTRA: Slot = 2;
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

impl<'a> Exposer<'a> {
    pub fn new(program: &'a Program, claim_frame: &[Type]) -> Self {
        Self {
            program,
            reference: Reference::exact(program, planning_meter(STEPS_FOR_CONSTANTS)),
            frame: [&vec![Type::Number; EXTRA + 1], &claim_frame[EXTRA..]].concat(),
            written_out: 0,
        }
    }

    pub fn into_frame(self) -> Vec<Type> {
        self.frame
    }

    pub fn expose(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        expr.map_slots(&mut |slot| slot + usize::from(slot >= EXTRA));
        self.simplify(&mut expr);
        expr
    }

    fn simplify(&mut self, expr: &mut Expr) {
        if let Kind::Let(pattern, parts) = &mut expr.kind {
            let [value, body] = &mut **parts;
            self.simplify(value);
            let is_dropped = is_plain(value);
            if is_dropped {
                body.substitute(pattern, value);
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
                if let Some(body) = self.program.definitions[id.0].inlined(args, &mut self.frame, is_plain) {
                    self.written_out += 1;
                    *expr = body;
                    self.simplify(expr);
                }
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
        queries_a_game && !reached.contains(&id) && self.written_out < MAX_WRITTEN_OUT
    }
}
