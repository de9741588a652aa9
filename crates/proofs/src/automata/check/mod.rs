//! The trusted part of a proof by automata: it checks candidate automata by induction, and decides the claim with them.
//!
//! Sets that automata recognise from the digits of their members are closed under the connectives and quantifiers, and
//! include the linear relations (Büchi; Bruyère and Hansel for numerations like Zeckendorf's). So a claim that is
//! first-order in addition and such sets has an automaton for its counterexamples, which is empty exactly if it holds.
//! Nothing here guesses: candidates come from a [`Candidates`], and in the end always from a certificate.

mod arithmetic;
mod cases;
mod certificate;
mod claim;
mod establish;
mod games;
mod linear;
mod quantifiers;
mod recurrences;
mod survey;
mod translate;

use std::rc::Rc;

pub use certificate::Certificate;
pub(super) use establish::{Candidates, Check, Subject};
pub use survey::applies;
pub(super) use survey::mentions_golden_ratio;
pub(super) use translate::Translator;
use upto_lang::{Claim, Program, Value};
use upto_limits::{Halt, Meter};
use upto_solver::automata::Logic;

/// Why a claim was not decided. This says nothing about whether it is true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// This part of the spec lies outside the method.
    Outside(String),
    /// A step of the argument does not hold.
    Unshown(String),
    /// The claim needs another numeration.
    WrongNumeration,
    /// The work reached a limit or was stopped.
    Halted(Halt),
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

pub(super) type Step<T> = Result<T, Failure>;

/// A claim decided at every size. It has also been shown that the claim is defined at every point, and that its `where`
/// admits at least one.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The least points at which it fails: as many as were wanted, or all if there are fewer.
    pub failures: Vec<Vec<Value>>,
    /// The automata from which `recheck` reaches the same decision.
    pub certificate: Certificate,
    /// The argument in words.
    pub summary: String,
    /// The known results that the argument uses without checking them.
    pub lemmas: Vec<String>,
}

/// Decides the claim from the certificate's automata, after checking each.
pub fn recheck(
    program: &Program,
    claim: &Claim,
    wanted: usize,
    certificate: &Certificate,
    meter: &Rc<Meter>,
) -> Step<Decision> {
    let (program, claim) = &narrowed(program, claim);
    let logic = Logic::new(certificate.numeration.parse().map_err(Failure::Unshown)?, meter);
    Translator::new(program, &logic, meter.clone(), certificate).decide(claim, wanted)
}

/// The program and claim with comparisons of Grundy values rewritten as tests for single values, since each value has
/// an automaton of its own.
pub(super) fn narrowed(program: &Program, claim: &Claim) -> (Program, Claim) {
    let (mut program, mut claim) = (program.clone(), claim.clone());
    let bodies = program.definitions.iter_mut().map(|definition| &mut definition.body);
    bodies.chain(claim.expressions_mut()).for_each(|expr| upto_plan::narrow_queries(expr, &|_| true));
    (program, claim)
}
