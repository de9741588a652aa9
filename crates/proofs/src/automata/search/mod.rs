//! Seeks a certificate, in one numeration after another. Nothing here is trusted: `check/` tests the result as it would any
//! other certificate.

mod guesser;
mod hints;
mod samples;

use std::cell::RefCell;
use std::rc::Rc;

use guesser::Guesser;
use upto_lang::reference::Fault;
use upto_lang::{Callee, Claim, Program, Value};
use upto_limits::{Halt, Meter};
use upto_solver::automata::{Logic, Numeration};

use super::check::{Decision, Failure, Prepared, Step, Translator, recheck_with};

/// The steps that the likeliest numerations get at first. They are quadrupled in each round.
const FIRST_BUDGET: u64 = 20_000_000;

/// Computed values to guess from. Nothing rests on their being right.
pub trait Oracle {
    /// The value of a definition or a game query at these arguments.
    fn value(&mut self, callee: Callee, args: &[Value]) -> Result<Value, Fault>;
}

/// A numeration to try, and by how much its budget is divided.
type Entrant = (Numeration, u64);

/// Decides the claim, and finds up to `wanted` of its least counterexamples. Tries the numerations in turn, with more
/// steps in each round, until one serves, all are ruled out, or the meter halts it.
pub fn decide(
    program: &Program,
    claim: &Claim,
    wanted: usize,
    oracle: &mut dyn Oracle,
    meter: &Rc<Meter>,
) -> Step<Decision> {
    let search =
        Search { prepared: &Prepared::new(program, claim, meter)?, wanted, oracle: RefCell::new(oracle), meter };
    let (numeration, part) = match search.among(&hints::numerations(program, claim), None) {
        Err(Failure::Needs(numeration, part)) => (*numeration, part),
        result => return result,
    };
    search.among(&[(numeration, 1)], Some((numeration, part)))
}

struct Search<'a> {
    prepared: &'a Prepared,
    wanted: usize,
    oracle: RefCell<&'a mut dyn Oracle>,
    meter: &'a Rc<Meter>,
}

impl Search<'_> {
    /// Each numeration keeps its automata and guesses from round to round. Fails with `Needs` if it is none of these, unless
    /// some part is known to need one of them.
    fn among(&self, entrants: &[Entrant], mut needed: Option<(Numeration, String)>) -> Step<Decision> {
        let places = 0..entrants.len();
        let meters: Vec<_> = places.clone().map(|_| Rc::new(self.meter.with_steps(0))).collect();
        let logics: Vec<_> = places.clone().map(|at| Logic::new(entrants[at].0, &meters[at])).collect();
        let guessers: Vec<_> = places.clone().map(|_| Guesser::new(&self.oracle)).collect();
        let translator = |at: usize| Translator::new(self.prepared, &logics[at], meters[at].clone(), &guessers[at]);
        let mut translators: Vec<_> = places.clone().map(translator).collect();
        let ways = if hints::has_cases(&self.prepared.claim) { &[false, true][..] } else { &[false] };
        let mut open: Vec<_> = places.flat_map(|at| ways.iter().map(move |&by_cases| (at, by_cases))).collect();
        let (mut budget, mut last_failure) = (FIRST_BUDGET, Failure::Halted(Halt::OutOfSteps));
        while !open.is_empty() {
            for (at, by_cases) in open.clone() {
                if !open.contains(&(at, by_cases)) {
                    continue;
                }
                let share = if needed.is_some() { 1 } else { entrants[at].1 };
                let allowed = (budget / share).min(self.meter.steps_left());
                meters[at].set_steps(allowed);
                let result = translators[at].decide(by_cases, self.wanted).and_then(|found| {
                    // Decide again from the certificate alone, as a replay will. This also drops the automata that only
                    // wrong guesses used.
                    meters[at].set_steps(self.meter.steps_left());
                    recheck_with(self.prepared, self.wanted, &found.certificate, &logics[at], &meters[at])
                });
                match result {
                    Ok(decision) => return Ok(decision),
                    Err(Failure::Halted(Halt::OutOfSteps)) if self.meter.spend(allowed.max(1)).is_ok() => {}
                    Err(Failure::Halted(Halt::OutOfSteps | Halt::Stopped)) => {
                        let mut tried: Vec<_> = open.iter().map(|way| way.0).collect();
                        tried.dedup();
                        let names: Vec<_> = tried.iter().map(|&at| entrants[at].0.to_string()).collect();
                        let lack = guessers[tried[0]].lack(&self.prepared.program, entrants[tried[0]].0);
                        return Err(Failure::Unfinished(format!("in {}, {lack}", names.join(", "))));
                    }
                    Err(Failure::Needs(numeration, part)) => {
                        if let Some((other, other_part)) = needed {
                            return Err(Failure::Outside(format!(
                                "`{other_part}` needs the digits of {other} and `{part}` those of {numeration}, and no \
                                 automaton reads both"
                            )));
                        }
                        open.retain(|way| entrants[way.0].0 == *numeration);
                        needed = Some((*numeration, part.clone()));
                        if entrants.iter().all(|entrant| entrant.0 != *numeration) {
                            return Err(Failure::Needs(numeration, part));
                        }
                    }
                    Err(failure @ Failure::Halted(_)) => {
                        open.retain(|way| *way != (at, by_cases));
                        last_failure = failure;
                    }
                    Err(failure) => {
                        open.retain(|way| way.1 != by_cases);
                        last_failure = failure;
                    }
                }
            }
            // Too many variables exhaust any budget at once. The overflow of the budget then ends the loop.
            budget = budget.checked_mul(4).ok_or(Halt::OutOfSteps)?;
        }
        Err(last_failure)
    }
}
