//! Membership in `digits`, and `any`, `all`, `count` and `sum` over them, with one evaluation for each distinct digit.
//!
//! Equal digits give equal terms, so each term is multiplied by the count of its digit. Digits are taken in the order
//! of their first appearance, as plain evaluation would meet them.

use std::ops::ControlFlow::{Break, Continue};

use upto_number::quick::Digits;
use upto_number::{Function, Listing, Number};

use super::Speedups;
use crate::reference::{Interpreter, Step};
use crate::{Clause, Collection, Expr, Fold, Kind, Pattern, Reducer, Slot, Span, Value};

fn digit_arguments(collection: &Collection) -> Option<&[Expr]> {
    match collection {
        Collection::Listing(Listing::Digits, args) => Some(args),
        _ => None,
    }
}

/// The body as a test of a digit, if it compares the variable with a constant. That cannot fail, so the digits may be
/// tested in any order.
fn as_plain_test(body: &Expr, slot: Slot) -> Option<impl Fn(i64) -> bool> {
    let Kind::Compare(relation, sides) = &body.kind else { return None };
    let constant = sides[1].as_small().filter(|_| sides[0].kind == Kind::Local(slot))?;
    Some(move |digit: i64| relation.admits(digit.cmp(&constant)))
}

impl Interpreter<'_, Speedups<'_>> {
    fn digits(&mut self, args: &[Expr], frame: &mut [Value]) -> Step<Option<Digits>> {
        Ok(Digits::new(&self.eval_number(&args[0], frame)?, &self.eval_number(&args[1], frame)?))
    }

    pub(super) fn is_a_digit(&mut self, item: &Expr, among: &Collection, frame: &mut [Value]) -> Step<Option<Value>> {
        let Some(args) = digit_arguments(among) else { return Ok(None) };
        let Value::Number(item) = self.eval(item, frame)? else { return Ok(None) };
        let Some(digits) = self.digits(args, frame)? else { return Ok(None) };
        Ok(Some(digits.any(|digit| Some(digit) == item.small(), &self.meter)?.into()))
    }

    pub(super) fn fold_digits(&mut self, fold: &Fold, frame: &mut [Value], span: Span) -> Step<Option<Value>> {
        let [Clause::For(Pattern::Bind(slot), collection), rest @ ..] = &fold.clauses[..] else { return Ok(None) };
        // The value of the body that ends the fold, if one does.
        let decisive = match fold.reducer {
            Reducer::Any => Some(true),
            Reducer::All => Some(false),
            Reducer::Count | Reducer::Combine(Function::Add) => None,
            _ => return Ok(None),
        };
        let Some(args) = digit_arguments(collection) else { return Ok(None) };
        let Some(digits) = self.digits(args, frame)? else { return Ok(None) };
        if let (Some(decisive), Some(test), []) = (decisive, as_plain_test(&fold.body, *slot), rest) {
            return Ok(Some((digits.any(|digit| test(digit) == decisive, &self.meter)? == decisive).into()));
        }
        let mut total = Number::ZERO;
        for (digit, count) in digits.tally(&self.meter)? {
            frame[*slot] = digit.into();
            let flow = self.each(rest, frame, &mut |this, frame| {
                let term = match this.eval(&fold.body, frame)? {
                    Value::Truth(truth) if Some(truth) == decisive => return Ok(Break(())),
                    Value::Truth(truth) => i64::from(truth).into(),
                    // Whether a sum of irrationals is exact depends on its order, so evaluate plainly.
                    Value::Number(Number::Surd(_)) | Value::Real(_) => return Ok(Break(())),
                    value => value.number().clone(),
                };
                let terms = this.apply_exactly(Function::Multiply, &[term, count.into()], span)?;
                total = this.apply_exactly(Function::Add, &[total.clone(), terms], span)?;
                Ok(Continue(()))
            })?;
            if flow.is_break() {
                return Ok(decisive.map(Value::from));
            }
        }
        Ok(Some(decisive.map_or(total.into(), |decisive| (!decisive).into())))
    }
}
