//! Shows that an expression is total (cannot fail), provided that its free numeric variables are natural numbers.
//!
//! It is an abstract interpretation that tracks a lower bound for each integer: enough to show that a divisor is
//! positive, or an argument lies in a function's domain. The proviso is returned as a test, to be made at each point.

use std::collections::{BTreeMap, BTreeSet};

use upto_lang::{Callee, Clause, Collection, Expr, Fold, Kind, Pattern, Program, Reducer, Slot, Type};
use upto_number::{Function, Listing, Range};

use super::Rewriter;
use super::shapes::{all_of, is_from};

const MOST_NODES: usize = 400;

/// An integer, or a truth value, with its least possible value if that is known.
#[derive(Clone, Copy)]
struct Defined(Option<i64>);

const ANY: Defined = Defined(None);
const NATURAL: Defined = Defined(Some(0));

impl Defined {
    fn reaches(self, least: i64) -> bool {
        self.0.is_some_and(|low| low >= least)
    }
}

type Known = BTreeMap<Slot, Defined>;

struct Prover<'p> {
    program: &'p Program,
    nodes_left: usize,
}

impl Rewriter<'_, '_> {
    /// A test of the other free variables, under which the conditions are defined for each `variable` from `low` on.
    pub(super) fn when_defined(&self, conditions: &[Expr], variable: Slot, low: i64) -> Option<Expr> {
        let all = all_of(conditions.iter().cloned());
        let (mut known, guard) = self.assume_natural(&all.free_slots() - &[variable].into())?;
        known.insert(variable, Defined(Some(low)));
        Prover { program: self.program, nodes_left: MOST_NODES }.expr(&all, &mut known).map(|_| guard)
    }

    /// A test of the free variables, under which nothing in the comprehension fails once its first loop has begun.
    pub(super) fn when_terms_are_defined(&self, fold: &Fold) -> Option<Expr> {
        let (mut known, guard) = self.assume_natural(Expr::from(Kind::Fold(fold.clone().into())).free_slots())?;
        let mut prover = Prover { program: self.program, nodes_left: MOST_NODES };
        let [Clause::For(Pattern::Bind(slot), first), rest @ ..] = &fold.clauses[..] else { return None };
        let item = match first {
            Collection::Range(low, Some(_)) => prover.expr(low, &mut known).unwrap_or(ANY),
            Collection::Listing(listing, _) => least_item(*listing),
            _ => prover.item(first, &mut known)?,
        };
        known.insert(*slot, item);
        prover.terms(rest, &fold.body, &mut known).map(|_| guard)
    }

    fn assume_natural(&self, slots: BTreeSet<Slot>) -> Option<(Known, Expr)> {
        let numbers = slots.iter().filter(|&&slot| self.frame[slot] == Type::Number);
        let guard = all_of(numbers.map(|&slot| is_from(Expr::local(slot), Expr::constant(0))));
        let is_compound = slots.iter().any(|&slot| matches!(self.frame[slot], Type::Tuple(_) | Type::List(_)));
        (!is_compound).then(|| (slots.into_iter().map(|slot| (slot, NATURAL)).collect(), guard))
    }
}

fn least_item(listing: Listing) -> Defined {
    Defined(Some(listing.facts().least_item))
}

impl Prover<'_> {
    fn expr(&mut self, expr: &Expr, known: &mut Known) -> Option<Defined> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        match &expr.kind {
            Kind::Constant(value) if value.ty() == Type::Truth => Some(ANY),
            Kind::Constant(value) => value.small().map(|small| Defined(Some(small))),
            Kind::Local(slot) => known.get(slot).copied(),
            Kind::Apply(function, args) => apply(*function, &self.all(args, known)?, args),
            Kind::Compare(_, sides) => self.all(&sides[..], known).map(|_| ANY),
            Kind::If(parts) => self.all(&parts[..], known).map(|parts| Defined(parts[1].0.min(parts[2].0))),
            Kind::Let(Pattern::Bind(slot), parts) => {
                let value = self.expr(&parts[0], known)?;
                known.insert(*slot, value);
                self.expr(&parts[1], known)
            }
            Kind::Call(Callee::Definition(id), args) => {
                let mut inner = self.all(args, known)?.into_iter().enumerate().collect();
                self.expr(&self.program.definitions.get(id.0)?.body, &mut inner)
            }
            Kind::In(item, collection) => self.expr(item, known).and(self.item(collection, known)).map(|_| ANY),
            Kind::Fold(fold) => {
                self.terms(&fold.clauses, &fold.body, known)?;
                match fold.reducer {
                    Reducer::Count | Reducer::Mex => Some(NATURAL),
                    Reducer::Combine(function) => {
                        matches!(function, Function::Add | Function::Xor | Function::Gcd).then_some(ANY)
                    }
                    Reducer::Any | Reducer::All => Some(ANY),
                    Reducer::Nth(_) | Reducer::Last | Reducer::Collect | Reducer::Unique => None,
                }
            }
            _ => None,
        }
    }

    fn all(&mut self, exprs: &[Expr], known: &mut Known) -> Option<Vec<Defined>> {
        exprs.iter().map(|expr| self.expr(expr, known)).collect()
    }

    fn terms(&mut self, clauses: &[Clause], body: &Expr, known: &mut Known) -> Option<Defined> {
        for clause in clauses {
            match clause {
                Clause::If(condition) => drop(self.expr(condition, known)?),
                Clause::For(Pattern::Bind(slot), collection) => {
                    let item = self.item(collection, known)?;
                    known.insert(*slot, item);
                }
                Clause::For(..) => return None,
            }
        }
        self.expr(body, known)
    }

    fn item(&mut self, collection: &Collection, known: &mut Known) -> Option<Defined> {
        match collection {
            Collection::Range(low, Some(high)) => self.expr(high, known).and(self.expr(low, known)),
            Collection::Set(items) => Some(Defined(self.all(items, known)?.iter().map(|item| item.0).min().flatten())),
            Collection::Listing(listing @ (Listing::Divisors | Listing::PrimeFactors), args) => {
                self.expr(&args[0], known)?.reaches(1).then(|| least_item(*listing))
            }
            _ => None,
        }
    }
}

fn apply(function: Function, args: &[Defined], written: &[Expr]) -> Option<Defined> {
    use Function as F;
    let (first, last) = (args[0], args[args.len() - 1]);
    let both = |join: fn(i64, i64) -> Option<i64>| Defined(first.0.zip(last.0).and_then(|(a, b)| join(a, b)));
    let natural_if = |holds: bool| if holds { NATURAL } else { ANY };
    Some(match function {
        F::Add => both(i64::checked_add),
        F::Subtract => Defined(first.0.zip(written[1].as_small()).and_then(|(a, b)| a.checked_sub(b))),
        F::Multiply if first.reaches(0) && last.reaches(0) => both(i64::checked_mul),
        F::Min => Defined(first.0.min(last.0)),
        F::Max => Defined(first.0.max(last.0)),
        F::Floor | F::Ceil => first,
        F::Abs => NATURAL,
        F::Multiply | F::Negate => ANY,
        F::FloorDivide if last.reaches(1) => natural_if(first.reaches(0)),
        F::Remainder if last.reaches(1) => NATURAL,
        // Any other power, and any function that grows like one, could pass the limit on numbers.
        F::Power if written[1].as_small().is_some_and(|exponent| (0..=64).contains(&exponent)) => {
            natural_if(first.reaches(0))
        }
        _ if !function.is_defined_at_integers(|index, least| args[index].reaches(least)) => return None,
        _ => match function.facts().range {
            Range::From(least, _) => Defined(Some(least.into())),
            Range::Truth | Range::AnyInteger => ANY,
            Range::Any => return None,
        },
    })
}
