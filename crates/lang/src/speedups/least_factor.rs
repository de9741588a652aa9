//! `first(prime_factors(n))` and `min(prime_factors(n))`, without the factors after the least.

use upto_number::{Function, Listing, Number};

use super::Speedups;
use crate::reference::{Interpreter, Step};
use crate::{Clause, Collection, Expr, Fold, Kind, Pattern, Reducer, Value};

/// The number whose least prime factor the fold gives.
pub(super) fn of_what(fold: &Fold) -> Option<&Expr> {
    let [Clause::For(Pattern::Bind(slot), Collection::Listing(Listing::PrimeFactors, args))] = &fold.clauses[..] else {
        return None;
    };
    let is_least = [Reducer::Combine(Function::Min), Reducer::Nth(Expr::constant(1))].contains(&fold.reducer);
    (is_least && fold.body.kind == Kind::Local(*slot)).then_some(&args[0])
}

impl Interpreter<'_, Speedups<'_>> {
    pub(super) fn least_factor(&mut self, number: &Expr, frame: &mut [Value]) -> Step<Option<Value>> {
        let n = self.eval_number(number, frame)?;
        (n.is_integer() && n > Number::ONE)
            .then(|| self.apply(Function::LeastPrimeFactor, &[n], number.span))
            .transpose()
    }
}
