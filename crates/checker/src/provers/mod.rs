//! The methods that settle a claim at every size, and the check of their certificates.

mod automata;
pub(crate) mod induction;
pub(crate) mod periodicity;

use std::rc::Rc;

use upto_lang::Inapplicable;
use upto_lang::{Bound, Claim};
use upto_limits::{Halt, Meter};
use upto_number::IBig;
use upto_report::{Method, Proof};

use crate::Options;
use crate::points::Place;
use crate::problem::Problem;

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
    Refused(Inapplicable),
    /// The method applies, and has tried all that it can. This is the step that it could not show.
    Stuck(Inapplicable),
    Halted(Halt),
    /// The search was stopped, with this still to do.
    Unfinished(String),
}

impl From<Halt> for NoProof {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

pub(crate) trait Prover {
    fn method(&self) -> Method;

    /// What was missing when an attempt ran out of time or memory.
    fn lacks(&self) -> &str;

    /// A quick look at the claim's shape. Fails with the part that lies outside the method.
    fn applies(&self, problem: &Problem) -> Result<(), Inapplicable>;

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

pub(crate) fn read_certificate<T: serde::de::DeserializeOwned>(value: &serde_json::Value) -> Result<T, NoProof> {
    T::deserialize(value).map_err(|error| NoProof::Refused(format!("the certificate is malformed: {error}").into()))
}

/// The quickest first.
const PROVERS: &[&dyn Prover] = &[&periodicity::Periodicity, &automata::Automata, &induction::Induction];

/// The one that also takes finite claims.
pub(crate) const FOR_FAR_POINTS: &dyn Prover = &automata::Automata;

pub(crate) fn by_method(method: Method) -> Option<&'static dyn Prover> {
    PROVERS.iter().copied().find(|prover| prover.method() == method)
}

/// The one that is named, or all if a proof is asked for.
pub(crate) fn for_claim(claim: &Claim, options: &Options) -> Vec<&'static dyn Prover> {
    match options.method {
        _ if claim.is_finite() => Vec::new(),
        Some(method) => by_method(method).into_iter().collect(),
        None if options.bound_of(claim) == Some(Bound::All) => PROVERS.to_vec(),
        None => Vec::new(),
    }
}
