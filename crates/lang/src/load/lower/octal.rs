//! The moves that an octal code stands for.

use upto_number::Function;

use super::expression::at;
use super::scope::Scope;
use super::types::NUMBER;
use crate::{Clause, Collection, Expr, Move, Pattern, Relation, Slot, Span};

/// The digit at place `k` says what may be left when `k` counters are taken from `heap`: its bit 1 allows nothing, its
/// bit 2 one heap, and its bit 4 two heaps, none of them empty.
pub fn moves(digits: &[u8], code: Span, heap: Slot, scope: &mut Scope) -> Vec<Move> {
    let apply = |function, left, right| at(code, Expr::apply(function, [left, right]));
    let mut moves = Vec::new();
    for (taken, digit) in (0..).zip(digits) {
        let rest = || apply(Function::Subtract, Expr::local(heap), Expr::constant(taken));
        let only_if =
            |relation| vec![Clause::If(at(code, Expr::compare(relation, Expr::local(heap), Expr::constant(taken))))];
        if digit & 1 != 0 {
            moves.push(Move { clauses: only_if(Relation::Equal), parts: vec![Expr::constant(0)] });
        }
        if digit & 2 != 0 {
            moves.push(Move { clauses: only_if(Relation::Greater), parts: vec![rest()] });
        }
        if digit & 4 != 0 {
            let smaller = scope.slot(NUMBER);
            let sizes =
                Collection::Range(Expr::constant(1), Some(apply(Function::FloorDivide, rest(), Expr::constant(2))));
            moves.push(Move {
                clauses: vec![Clause::For(Pattern::Bind(smaller), sizes)],
                parts: vec![Expr::local(smaller), apply(Function::Subtract, rest(), Expr::local(smaller))],
            });
        }
    }
    moves
}
