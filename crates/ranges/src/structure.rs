//! What the method needs to know of definitions: which recur, and which only add to a parameter.

use std::collections::BTreeMap;

use upto_lang::{Callee, DefId, Expr, Kind, Pattern, Program, Slot, Type};
use upto_number::Function;

pub struct Shape {
    pub recurs: bool,
    /// A parameter `p` for which `f(.., p) = p + f(.., 0)`. Calls that differ only in it can share one result.
    pub accumulator: Option<Slot>,
}

impl Shape {
    pub fn of(program: &Program, id: DefId) -> Self {
        let definition = &program.definitions[id.0];
        let accumulates = |&slot: &Slot| {
            let is_number = definition.frame[slot] == Type::Number && definition.result == Type::Number;
            is_number && Accumulator { id, slot, carriers: [(slot, 1)].into() }.weight(&definition.body) == Some(1)
        };
        Self { recurs: program.recurs(id), accumulator: (0..definition.arity).find(accumulates) }
    }
}

struct Accumulator {
    id: DefId,
    slot: Slot,
    /// The variables that hold a multiple of the parameter plus something independent of it, each with its multiplier.
    carriers: BTreeMap<Slot, i64>,
}

impl Accumulator {
    fn is_free(&self, expr: &Expr) -> bool {
        !expr.contains(&|expr| matches!(expr.kind, Kind::Local(slot) if self.carriers.contains_key(&slot)))
    }

    /// The `w` for which `expr` is `w*p` plus something independent of the parameter `p`. It assumes
    /// `f(.., p) = p + f(.., 0)` of recursive calls, so a weight of 1 for the body proves that by induction.
    fn weight(&mut self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            _ if self.is_free(expr) => Some(0),
            Kind::Local(slot) => self.carriers.get(slot).copied(),
            Kind::Apply(Function::Add, args) => self.weight(&args[0])?.checked_add(self.weight(&args[1])?),
            Kind::Apply(Function::Subtract, args) => self.weight(&args[0])?.checked_sub(self.weight(&args[1])?),
            Kind::If(parts) if self.is_free(&parts[0]) => {
                let weight = self.weight(&parts[1])?;
                (matches!(parts[2].kind, Kind::NoClause(_)) || self.weight(&parts[2])? == weight).then_some(weight)
            }
            Kind::Let(pattern, parts) => {
                if !self.is_free(&parts[0]) {
                    let (Pattern::Bind(slot), weight) = (pattern, self.weight(&parts[0])?) else { return None };
                    self.carriers.insert(*slot, weight);
                }
                self.weight(&parts[1])
            }
            Kind::Call(Callee::Definition(id), args) if *id == self.id => {
                let others_are_free = args.iter().enumerate().all(|(at, arg)| at == self.slot || self.is_free(arg));
                others_are_free.then(|| self.weight(&args[self.slot]))?
            }
            _ => None,
        }
    }
}
