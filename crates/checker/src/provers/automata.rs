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

fn settled(problem: &Problem, result: Result<Decision, Failure>) -> Result<(Shown, Proof), NoProof> {
    let Decision { failures, certificate, summary, lemmas } = result.map_err(|failure| match failure {
        Failure::Outside(why) | Failure::Unshown(why) => NoProof::Refused(why.into()),
        Failure::WrongNumeration => NoProof::Refused("the claim needs other digits".into()),
        Failure::Halted(halt) => NoProof::Halted(halt),
    })?;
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
        "no guess settled within the limits"
    }

    fn applies(&self, problem: &Problem) -> Result<(), Inapplicable> {
        automata::applies(&problem.program, &problem.claim)
    }

    fn attempt(&self, problem: &Problem, wanted: usize, meter: &Rc<Meter>) -> Result<(Shown, Proof), NoProof> {
        let engine = Engine::for_calls(&problem.program, &problem.claim, &problem.memory);
        let mut oracle = Computed(engine.evaluator(Rc::new(meter.with_steps(u64::MAX))).exact);
        settled(problem, automata::decide(&problem.program, &problem.claim, wanted, &mut oracle, meter))
    }

    fn recheck(
        &self,
        problem: &Problem,
        certificate: &serde_json::Value,
        wanted: usize,
        meter: &Rc<Meter>,
    ) -> Result<(Shown, Proof), NoProof> {
        let certificate = serde_json::from_value(certificate.clone())
            .map_err(|error| NoProof::Refused(format!("the certificate is malformed: {error}").into()))?;
        settled(problem, automata::recheck(&problem.program, &problem.claim, wanted, &certificate, meter))
    }
}
