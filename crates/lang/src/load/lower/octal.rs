//! The moves that an octal or hexadecimal code stands for.

use upto_number::Function;

use super::expression::at;
use super::scope::Scope;
use super::types::NUMBER;
use crate::{Clause, Collection, Expr, Move, Pattern, Relation, Slot, Span};

/// The digit at place `k` says what may be left when `k` counters are taken from `heap`: its bit 1 allows nothing, its
/// bit 2 one heap, its bit 4 two heaps, and its bit 8 three, none of them empty.
pub fn moves(digits: &[u8], code: Span, heap: Slot, scope: &mut Scope) -> Vec<Move> {
    let apply = |function, left, right| at(code, Expr::apply(function, [left, right]));
    let mut moves = Vec::new();
    for (taken, digit) in (0..).zip(digits) {
        let rest = || apply(Function::Subtract, Expr::local(heap), Expr::constant(taken));
        let only_if =
            |relation| vec![Clause::If(at(code, Expr::compare(relation, Expr::local(heap), Expr::constant(taken))))];
        if digit & 1 != 0 {
            moves.push(Move { clauses: only_if(Relation::Equal), parts: vec![Expr::constant(0)], lists_parts: false });
        }
        if digit & 2 != 0 {
            moves.push(Move { clauses: only_if(Relation::Greater), parts: vec![rest()], lists_parts: false });
        }
        if digit & 4 != 0 {
            let smaller = scope.slot(NUMBER);
            let sizes =
                Collection::Range(Expr::constant(1), Some(apply(Function::FloorDivide, rest(), Expr::constant(2))));
            moves.push(Move {
                clauses: vec![Clause::For(Pattern::Bind(smaller), sizes)],
                parts: vec![Expr::local(smaller), apply(Function::Subtract, rest(), Expr::local(smaller))],
                lists_parts: false,
            });
        }
        if digit & 8 != 0 {
            let [least, middle] = [(); 2].map(|()| scope.slot(NUMBER));
            let up_to = |from, total, heaps| {
                Collection::Range(from, Some(apply(Function::FloorDivide, total, Expr::constant(heaps))))
            };
            let other_two = || apply(Function::Subtract, rest(), Expr::local(least));
            moves.push(Move {
                clauses: vec![
                    Clause::For(Pattern::Bind(least), up_to(Expr::constant(1), rest(), 3)),
                    Clause::For(Pattern::Bind(middle), up_to(Expr::local(least), other_two(), 2)),
                ],
                parts: vec![
                    Expr::local(least),
                    Expr::local(middle),
                    apply(Function::Subtract, other_two(), Expr::local(middle)),
                ],
                lists_parts: false,
            });
        }
    }
    moves
}
