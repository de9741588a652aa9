//! The `induction` method.

use std::rc::Rc;
use std::time::{Duration, Instant};

use upto_induction::{Failure, OtherProvers};
use upto_lang::{Claim, Inapplicable};
use upto_limits::Meter;
use upto_number::IBig;
use upto_report::induction::{Certificate, Part, Statement};
use upto_report::{Method, Proof, text};

use super::automata::Automata;
use super::{NoProof, Prover, Shown};
use crate::points::Sizes;
use crate::problem::Problem;
use crate::resources::alarm::Alarm;

const STEPS_FOR_A_LOOK: u64 = 5_000_000;
/// How long automata may try a claim that is named in `uses`.
const TIME_FOR_A_LEMMA: Duration = Duration::from_secs(4);
/// A point that `where` admits is sought below ten to each of these powers.
const DIGITS_TRIED: [usize; 8] = [1, 2, 3, 4, 6, 9, 18, 40];

pub(crate) struct Induction;

/// Automata, for the other claims of a problem's spec.
struct ForLemmas<'a>(&'a Problem);

impl OtherProvers for ForLemmas<'_> {
    fn prove(&self, claim: &Claim, meter: &Rc<Meter>) -> Option<Proof> {
        let problem = Problem::new(&self.0.program, claim, None, meter).ok().filter(|_| !claim.is_finite())?;
        Automata.applies(&problem).ok()?;
        let alarm = Alarm::new(meter.stop_flag(), Duration::ZERO, Some(Instant::now() + TIME_FOR_A_LEMMA));
        let (shown, proof) = Automata.attempt(&problem, 1, &alarm.meter(meter.memory())).ok()?;
        (shown == Shown::Always).then_some(proof)
    }

    fn recheck(&self, claim: &Claim, proof: &Proof, meter: &Rc<Meter>) -> Result<(), Failure> {
        let wrong = || Failure::Unshown("it is no proof of that claim by automata".into());
        let problem =
            Problem::new(&self.0.program, claim, None, meter).ok().filter(|_| !claim.is_finite()).ok_or_else(wrong)?;
        let certificate =
            proof.certificate.as_ref().filter(|_| proof.method == Method::Automata.name()).ok_or_else(wrong)?;
        match Automata.recheck(&problem, certificate, 1, meter) {
            Ok((Shown::Always, _)) => Ok(()),
            Err(NoProof::Halted(halt)) => Err(halt.into()),
            _ => Err(wrong()),
        }
    }
}

impl From<Failure> for NoProof {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Outside(why) => Self::Refused(why.into()),
            Failure::Unshown(why) => Self::Stuck(why.into()),
            Failure::Halted(halt) => Self::Halted(halt),
        }
    }
}

/// For a certificate that has been checked.
fn settled(problem: &Problem, certificate: &Certificate) -> Result<(Shown, Proof), NoProof> {
    let first = &problem.first;
    let admits =
        |digits| problem.admits_a_point_in(&Sizes { first: first.clone(), last: first + IBig::from(10).pow(digits) });
    if !DIGITS_TRIED.into_iter().any(admits) {
        return Err(NoProof::Stuck("it is never false, but no point was found that `for` and `where` admit".into()));
    }
    let (mut lemmas, mut loops, mut used) = (0, 0, Vec::new());
    for part in &certificate.parts {
        match part {
            Part::Loop(_) => loops += 1,
            Part::Cited(citation) => {
                used.push(format!("the claim `{}`, which it proves by {}", citation.claim, citation.proof.method))
            }
            Part::Lemmas(group) => {
                for lemma in group {
                    match &lemma.says {
                        Statement::Claim { claim, .. } if *claim == problem.claim.name => {}
                        Statement::Claim { claim, .. } => {
                            used.push(format!("the claim `{claim}`, which it proves first"))
                        }
                        Statement::Guess { .. } => lemmas += 1,
                    }
                }
            }
        }
    }
    let found = [(lemmas, "lemma"), (loops, "loop invariant")].into_iter().filter(|(count, _)| *count > 0);
    let found: Vec<_> = found.map(|(count, noun)| text::counted(count, noun)).collect();
    let help = if found.is_empty() { String::new() } else { format!(", with {}", found.join(" and ")) };
    let summary = format!(
        "By induction{help}. Each step is decided in linear integer arithmetic, and shows also that every value is defined."
    );
    let certificate = serde_json::to_value(certificate).ok();
    Ok((Shown::Always, Proof { method: Method::Induction.to_string(), summary, lemmas: used, certificate }))
}

impl Prover for Induction {
    fn method(&self) -> Method {
        Method::Induction
    }

    fn lacks(&self) -> &str {
        "its lemmas were not all tried within the limits"
    }

    fn applies(&self, problem: &Problem) -> Result<(), Inapplicable> {
        let meter = Rc::new(Meter::new(Default::default(), problem.memory.clone()).with_steps(STEPS_FOR_A_LOOK));
        upto_induction::applies(&problem.program, &problem.claim, &meter).map_err(|failure| match failure {
            Failure::Outside(why) | Failure::Unshown(why) => why.into(),
            Failure::Halted(_) => "its terms are too large when written out".into(),
        })
    }

    fn attempt(&self, problem: &Problem, _: usize, meter: &Rc<Meter>) -> Result<(Shown, Proof), NoProof> {
        settled(problem, &upto_induction::prove(&problem.program, &problem.claim, &ForLemmas(problem), meter)?)
    }

    fn recheck(
        &self,
        problem: &Problem,
        certificate: &serde_json::Value,
        _: usize,
        meter: &Rc<Meter>,
    ) -> Result<(Shown, Proof), NoProof> {
        let certificate = super::read_certificate(certificate)?;
        upto_induction::recheck(&problem.program, &problem.claim, &certificate, &ForLemmas(problem), meter)?;
        settled(problem, &certificate)
    }
}
