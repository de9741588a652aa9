//! The `automata` method, with compiled code as the source of values to guess from.

use std::rc::Rc;

use upto_lang::Inapplicable;
use upto_lang::reference::Fault;
use upto_lang::speedups::Exact;
use upto_lang::{Callee, Value};
use upto_limits::Meter;
use upto_proofs::automata::{self, Decision, Failure, Oracle};
use upto_report::{Method, Proof};

use super::{NoProof, Prover, Shown};
use crate::engine::Engine;
use crate::points::Place;
use crate::points::size_of;
use crate::problem::Problem;

pub(crate) struct Automata;

struct Computed<'e>(Exact<'e>);

impl Oracle for Computed<'_> {
    fn value(&mut self, callee: Callee, args: &[Value]) -> Result<Value, Fault> {
        self.0.tidy();
        self.0.call(callee, args)
    }
}

impl From<Failure> for NoProof {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Outside(why) | Failure::Unshown(why) => Self::Refused(why.into()),
            Failure::Needs(numeration, part) => {
                Self::Refused(format!("`{part}` needs the digits of {numeration}").into())
            }
            Failure::Respell(..) => unreachable!("whatever binds a variable respells it"),
            Failure::Halted(halt) => Self::Halted(halt),
            Failure::Unfinished(lack) => Self::Unfinished(lack),
        }
    }
}

fn settled(problem: &Problem, result: Result<Decision, Failure>) -> Result<(Shown, Proof), NoProof> {
    let Decision { failures, certificate, summary, lemmas } = result?;
    let places: Vec<_> =
        failures.into_iter().map(|point| Place { size: size_of(&problem.claim, &point), point }).collect();
    let proof = Proof {
        method: Method::Automata.to_string(),
        summary,
        lemmas,
        certificate: serde_json::to_value(certificate).ok(),
    };
    Ok((if places.is_empty() { Shown::Always } else { Shown::Fails(places) }, proof))
}

impl Prover for Automata {
    fn method(&self) -> Method {
        Method::Automata
    }

    fn lacks(&self) -> &str {
        "its automata grew too large for the limits"
    }

    fn applies(&self, problem: &Problem) -> Result<(), Inapplicable> {
        automata::applies(&problem.program, &problem.stated)
    }

    fn attempt(&self, problem: &Problem, wanted: usize, meter: &Rc<Meter>) -> Result<(Shown, Proof), NoProof> {
        let engine = Engine::for_calls(&problem.program, &problem.claim, &problem.memory);
        let mut oracle = Computed(engine.evaluator(Rc::new(meter.with_steps(u64::MAX))).exact);
        settled(problem, automata::decide(&problem.program, &problem.stated, wanted, &mut oracle, meter))
    }

    fn recheck(
        &self,
        problem: &Problem,
        certificate: &serde_json::Value,
        wanted: usize,
        meter: &Rc<Meter>,
    ) -> Result<(Shown, Proof), NoProof> {
        let certificate = super::read_certificate(certificate)?;
        settled(problem, automata::recheck(&problem.program, &problem.stated, wanted, &certificate, meter))
    }
}
