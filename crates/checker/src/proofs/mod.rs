//! The methods that settle a claim at every size, and the check of their certificates.

pub(crate) mod periodicity;

use std::rc::Rc;

use upto_limits::{Halt, Meter};
use upto_number::IBig;
use upto_report::{Method, Proof};

pub(crate) use self::periodicity::Periodicity;
use crate::problem::Problem;
use crate::search::Place;

/// What an argument shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shown {
    /// The claim is defined and true at every point, and `where` admits one.
    Always,
    /// It is defined everywhere, and these are its least failures: as many as were wanted, or all.
    Fails(Vec<Place>),
    /// Each point of a larger size comes out as does some point up to this one: skipped, true, false or undefined.
    SettledBy(IBig),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NoProof {
    /// Which part lies outside the method, or what is wrong with a certificate.
    Refused(String),
    Halted(Halt),
}

impl From<Halt> for NoProof {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

pub(crate) trait Prover {
    fn method(&self) -> Method;

    /// A quick look at the claim's shape. Fails with the part that lies outside the method.
    fn applies(&self, problem: &Problem) -> Result<(), String>;

    /// Searches until the meter halts it. The proof must hold a certificate.
    fn attempt(&self, problem: &Problem, wanted: usize, meter: &Rc<Meter>) -> Result<(Shown, Proof), NoProof>;

    /// What a certificate shows, without any search. It may come from a stranger.
    fn recheck(
        &self,
        problem: &Problem,
        certificate: &serde_json::Value,
        wanted: usize,
        meter: &Rc<Meter>,
    ) -> Result<(Shown, Proof), NoProof>;
}
