//! Proofs by induction in linear integer arithmetic.
//!
//! `search/` guesses a certificate from computed values, and `check/` verifies it. Only the check is trusted.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod check;
mod export;
mod print;
mod search;

use std::rc::Rc;

pub use export::{SmtFile, export};
use upto_lang::{Claim, Program};
use upto_limits::{Halt, Meter};
use upto_report::Proof;
use upto_report::induction::Certificate;

use crate::check::Theory;
use crate::check::statement::Needs;

/// Why there is no proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The part of the claim that the method cannot express.
    Outside(String),
    /// The step that was not shown, or what is wrong with a certificate.
    Unshown(String),
    /// The work was stopped, or ran out of memory.
    Halted(Halt),
}

type Result<T> = std::result::Result<T, Failure>;

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

impl Failure {
    fn outside(what: &str) -> Self {
        Self::Outside(format!("it uses {what}"))
    }

    fn too_large() -> Self {
        Self::Outside("its terms are too large when written out".into())
    }

    /// For work with a budget of its own, whose end says nothing about the time that is left.
    fn of_a_budget(halt: Halt) -> Self {
        if halt == Halt::OutOfSteps { Self::Unshown("a value takes too long to compute".into()) } else { halt.into() }
    }

    fn within(self, place: &str) -> Self {
        match self {
            Self::Outside(why) | Self::Unshown(why) => Self::Unshown(format!("in {place}, {why}")),
            Self::Halted(_) => self,
        }
    }
}

/// The methods that may prove a claim named in `uses`, where induction does not.
pub trait OtherProvers {
    /// A proof that the claim holds everywhere, if one is soon found.
    fn prove(&self, claim: &Claim, meter: &Rc<Meter>) -> Option<Proof>;

    /// Succeeds only if the proof shows that the claim holds everywhere.
    fn recheck(&self, claim: &Claim, proof: &Proof, meter: &Rc<Meter>) -> Result<()>;
}

/// Fails with the part of the claim that the method cannot express.
pub fn applies(program: &Program, claim: &Claim, meter: &Rc<Meter>) -> Result<()> {
    with_room(|| Theory::new(program, Vec::new(), meter).rule_of_claim(claim, Needs::Shown).map(drop))
}

/// Searches for a certificate, and checks it.
pub fn prove(program: &Program, claim: &Claim, others: &dyn OtherProvers, meter: &Rc<Meter>) -> Result<Certificate> {
    let certificate = with_room(|| search::certificate(program, claim, others, meter))?;
    recheck(program, claim, &certificate, others, meter)
        .map_err(|failure| failure.within("the argument that was found"))?;
    Ok(certificate)
}

/// Succeeds only if the certificate shows that the claim is defined and true at every point.
pub fn recheck(
    program: &Program,
    claim: &Claim,
    certificate: &Certificate,
    others: &dyn OtherProvers,
    meter: &Rc<Meter>,
) -> Result<()> {
    with_room(|| check::certificate::check(program, claim, certificate, others, meter))
}

/// Leaves stack enough for any recursion over one term.
fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(12 << 20, 32 << 20, work)
}
