//! Guesses which values are seldom integers, so that compiled code holds them as balls of floats. A wrong guess costs only time.

use upto_lang::speedups::Chain;
use upto_lang::{Callee, DefId, Expr, Kind, Reducer, Type};
use upto_number::Function as F;

use crate::recursion::self_calls;
use crate::{Plan, Storage, TablePolicy};

/// The body is written out several times for each call, so it must be short.
const MOST_NODES: usize = 80;
const MOST_SELF_CALLS: usize = 3;

/// A recurrence, or a running sum or product, whose terms may be kept as balls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChainOfBalls {
    /// The first index past the base cases.
    pub from: i64,
    /// It only divides by something that varies, as many recurrences of integers do.
    pub may_be_whole: bool,
}

impl ChainOfBalls {
    /// So many of the latest terms are kept.
    pub const TERMS: usize = 64;
}

/// Whether it rounds or tests anything, so that a real inside it may not reach its value.
fn is_rounded(expr: &Expr) -> bool {
    expr.contains(&|part| {
        matches!(part.kind, Kind::Apply(F::Floor | F::Ceil | F::FloorDivide | F::Sign, _) | Kind::Compare(..))
    })
}

impl Plan {
    /// Whether a real, a root or a unit fraction reaches the value, or else a part of which `counts` holds.
    pub fn seems_inexact(&self, expr: &Expr, counts: &dyn Fn(&Expr) -> bool) -> bool {
        let any = |exprs: &[Expr]| exprs.iter().any(|expr| self.seems_inexact(expr, counts));
        match &expr.kind {
            _ if counts(expr) || (!self.real_constants.is_empty() && self.real_constants.contains_key(expr)) => true,
            Kind::Real(..) | Kind::Apply(F::Sqrt, _) => true,
            Kind::Apply(F::Divide, args) if args[0].as_small() == Some(1) => true,
            Kind::Apply(F::Power, args) if args[1].as_constant().is_some_and(|exponent| !exponent.is_integer()) => true,
            Kind::Apply(
                F::Add | F::Subtract | F::Multiply | F::Divide | F::Power | F::Negate | F::Abs | F::Min | F::Max,
                args,
            ) => any(args),
            Kind::If(parts) => any(&parts[1..]),
            Kind::Let(_, parts) => any(&parts[1..]) || (any(&parts[..1]) && !is_rounded(&parts[1])),
            Kind::Fold(fold) => matches!(fold.reducer, Reducer::Combine(_)) && self.seems_inexact(&fold.body, counts),
            Kind::Call(callee @ Callee::Definition(id), _) => match self.storage.get(callee) {
                Some(Storage::Inline) => self.seems_inexact(&self.program.definitions[id.0].body, counts),
                _ => self.chains_of_balls.get(id).is_some_and(|chain| !chain.may_be_whole),
            },
            _ => false,
        }
    }

    fn as_chain_of_balls(&self, id: DefId, Chain { from, lookback }: Chain) -> Option<ChainOfBalls> {
        let (definition, mut nodes) = (&self.program.definitions[id.0], 0);
        definition.body.walk(&mut |_| nodes += 1);
        let is_short = nodes <= MOST_NODES && self_calls(definition, id).len() <= MOST_SELF_CALLS;
        (is_short && definition.result == Type::Number && (lookback? as usize) < ChainOfBalls::TERMS).then_some(())?;
        let divides =
            |expr: &Expr| matches!(&expr.kind, Kind::Apply(F::Divide, args) if args[1].as_constant().is_none());
        let may_be_whole = !self.seems_inexact(&definition.body, &|_| false);
        self.seems_inexact(&definition.body, &divides).then_some(ChainOfBalls { from, may_be_whole })
    }

    /// A chain may be inexact only through another, so the search is made twice.
    pub(crate) fn with_chains_of_balls(mut self) -> Self {
        for _ in 0..2 {
            let chains = self.storage.iter().filter_map(|(callee, storage)| match (*callee, *storage) {
                (Callee::Definition(id), Storage::Table(TablePolicy { chain: Some(chain), .. })) => {
                    Some((id, self.as_chain_of_balls(id, chain)?))
                }
                _ => None,
            });
            self.chains_of_balls = chains.collect();
        }
        self
    }
}
