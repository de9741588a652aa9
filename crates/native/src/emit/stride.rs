//! Sees when a loop has nothing to do at any number that is not prime.

use upto_lang::{Clause, Expr, Fold, Pattern, Reducer, Slot, Value};
use upto_number::Function;

/// The values that a loop must visit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stride {
    Every,
    /// It may visit others too.
    Primes,
}

fn is_prime(slot: Slot) -> Expr {
    Expr::apply(Function::IsPrime, [Expr::local(slot)])
}

/// The value of an expression wherever a variable is not prime, if it asks that first and then needs nothing else.
pub(super) fn off_the_primes(expr: &Expr, slot: Slot) -> Option<Value> {
    expr.value_unless(&is_prime(slot)).filter(|_| *expr.first_test() == is_prime(slot))
}

impl Stride {
    pub(super) fn of(skips_the_others: bool) -> Self {
        if skips_the_others { Self::Primes } else { Self::Every }
    }

    /// For a `for` part, given the parts after it.
    pub(super) fn before(pattern: &Pattern, rest: &[Clause]) -> Self {
        let (Pattern::Bind(slot), [Clause::If(condition), ..]) = (pattern, rest) else { return Self::Every };
        Self::of(off_the_primes(condition, *slot) == Some(false.into()))
    }
}

/// The clauses of a fold with `if is_prime(k)` added, if its body has no effect at any other `k`.
pub(super) fn with_prime_filter(Fold { reducer, clauses, body }: &Fold) -> Option<Vec<Clause>> {
    let Some(Clause::For(Pattern::Bind(slot), _)) = clauses.last() else { return None };
    let idle: Value = match reducer {
        Reducer::Any | Reducer::Count => false.into(),
        Reducer::All => true.into(),
        Reducer::Combine(function @ (Function::Add | Function::Multiply)) => Reducer::identity(*function)?.into(),
        _ => return None,
    };
    let filter = Clause::If(is_prime(*slot));
    (off_the_primes(body, *slot) == Some(idle)).then(|| [&clauses[..], &[filter]].concat())
}
