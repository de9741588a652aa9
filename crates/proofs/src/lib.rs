//! Decides a claim at every size, where it is a first-order statement about addition and about sets that
//! finite automata recognise from the digits of their members.
//!
//! The automaton of a game's positions or of a recurrence is guessed from computed values, or read from a
//! certificate. Either way it is then checked by induction, so neither the values nor the guess is trusted.
//!
//! Internal to `upto`: nothing here is a stable interface.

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
pub use establish::Oracle;
use establish::Source;
pub use survey::applies;
use translate::Translator;
use upto_lang::{Claim, Program, Value};
use upto_limits::{Halt, Meter};
use upto_solver::automata::{Logic, Numeration};

/// The steps that each numeration gets at first. They are quadrupled in each round.
const FIRST_BUDGET: u64 = 20_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// This part of the spec lies outside the method.
    Outside(String),
    /// A step of the argument does not hold.
    Unshown(String),
    /// The claim needs another numeration.
    WrongNumeration,
    Halted(Halt),
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

type Step<T> = Result<T, Failure>;

/// The claim is defined at every point, and `where` admits one.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The least points at which it fails: as many as were wanted, or all.
    pub failures: Vec<Vec<Value>>,
    pub certificate: Certificate,
    /// The argument in words, and the known results that it uses.
    pub summary: String,
    pub lemmas: Vec<String>,
}

/// Tries the numerations in turn, with more steps in each round, until the meter halts it.
pub fn decide(
    program: &Program,
    claim: &Claim,
    wanted: usize,
    oracle: &mut dyn Oracle,
    meter: &Rc<Meter>,
) -> Step<Decision> {
    let (program, claim) = &narrowed(program, claim);
    let others = [
        Numeration::base(2),
        Numeration::base(3),
        Numeration::metallic(2),
        Numeration::metallic(3),
        Numeration::base(5),
    ];
    let mut numerations: Vec<_> = [Numeration::ZECKENDORF].into_iter().chain(others.into_iter().flatten()).collect();
    if survey::mentions_golden_ratio(program, claim) {
        numerations.truncate(1);
    }
    let mut budget = FIRST_BUDGET;
    loop {
        let (mut still_open, mut out_of_memory) = (Vec::new(), None);
        for (rank, &numeration) in numerations.iter().enumerate() {
            // The two usual ones get the most.
            let allowed = (if rank < 2 { budget } else { budget / 4 }).min(meter.steps_left());
            let own = Rc::new(meter.with_steps(allowed));
            let logic = Logic::new(numeration, &own);
            match Translator::new(program, &logic, own.clone(), Source::Guesses(&mut *oracle)).decide(claim, wanted) {
                Err(Failure::Halted(Halt::OutOfSteps)) => still_open.push(numeration),
                Err(Failure::Halted(halt @ Halt::OutOfMemory { .. })) => out_of_memory = Some(halt),
                Err(Failure::WrongNumeration) => {}
                // From the certificate alone, as a reader will, which also drops what only wrong guesses used.
                result => return recheck(program, claim, wanted, &result?.certificate, meter),
            }
            meter.spend(allowed.max(1))?;
        }
        if still_open.is_empty() {
            return Err(out_of_memory.map_or(Failure::WrongNumeration, Failure::Halted));
        }
        // A search that stops at once, for too many variables, is not helped by more steps.
        (numerations, budget) = (still_open, budget.checked_mul(4).ok_or(Halt::OutOfSteps)?);
    }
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
    Translator::new(program, &logic, meter.clone(), Source::Certificate(certificate)).decide(claim, wanted)
}

/// With comparisons of Grundy values turned into questions about single values.
fn narrowed(program: &Program, claim: &Claim) -> (Program, Claim) {
    let (mut program, mut claim) = (program.clone(), claim.clone());
    let bodies = program.definitions.iter_mut().map(|definition| &mut definition.body);
    bodies.chain(claim.expressions_mut()).for_each(|expr| upto_games::narrow_queries(expr, &|_| true));
    (program, claim)
}
