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
mod counts;
mod digits;
mod establish;
mod few_values;
mod folds;
mod games;
mod least;
mod linear;
mod powers;
mod prepare;
mod quantifiers;
mod recurrences;
mod survey;
mod translate;
mod variables;
mod words;

use std::rc::Rc;

pub use certificate::Certificate;
pub(super) use establish::{Board, Candidates, Check, Subject};
pub(super) use games::position;
pub(super) use linear::{Linear, Unit};
pub(super) use prepare::Prepared;
pub(super) use recurrences::signed_code;
pub use survey::applies;
pub(super) use survey::reached;
pub(super) use translate::{Symbol, Translator, frame_of};
use upto_lang::{Claim, Program, Value};
use upto_limits::{Halt, Meter};
use upto_solver::automata::{Logic, Numeration, Track};
use variables::Spelling;

/// Why a claim was not decided. This says nothing about whether it is true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// This part of the spec lies outside the method.
    Outside(String),
    /// A step of the argument does not hold.
    Unshown(String),
    /// This part of the spec has an automaton in another numeration.
    Needs(Box<Numeration>, String),
    /// The variable on this track should be spelt otherwise. Whatever binds it starts again, so no caller sees this.
    Respell(Track, Spelling),
    /// The work reached a limit or was stopped.
    Halted(Halt),
    /// The search was stopped, with this still to do.
    Unfinished(String),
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
    let logic = Logic::new(certificate.numeration.parse().map_err(Failure::Unshown)?, meter);
    recheck_with(&Prepared::new(program, claim, meter)?, wanted, certificate, &logic, meter)
}

/// The logic must be that of the certificate's numeration.
pub(super) fn recheck_with(
    prepared: &Prepared,
    wanted: usize,
    certificate: &Certificate,
    logic: &Logic,
    meter: &Rc<Meter>,
) -> Step<Decision> {
    Translator::new(prepared, logic, meter.clone(), certificate).decide(certificate.by_cases, wanted)
}
