//! The value of one expression.

use std::time::{Duration, Instant};

use upto_lang::Question;
use upto_lang::reference::Fault;
use upto_limits::Halt;
use upto_number::real::Real;

use crate::engine::Engine;
use crate::resources::alarm::Alarm;
use crate::spec::Asked;
use crate::{Error, Options, Spec, on_large_stack};

impl Spec {
    /// The exact value of an expression that may use the spec's definitions, games and data. A real is given
    /// as a decimal, correctly rounded.
    pub fn eval(&self, expression: &str, options: &Options) -> Result<String, Error> {
        on_large_stack(|| {
            let Asked { program, claim, callee } =
                self.ask(Question { expression: expression.into(), ..Question::default() })?;
            let memory = options.budget();
            let alarm = Alarm::new(&options.interrupt, Duration::ZERO, options.time.map(|time| Instant::now() + time));
            let engine = Engine::for_calls(&program, &claim, &memory);
            let value = engine.evaluator(alarm.meter(&memory)).exact.call_to_digits(callee, &[], Real::USUAL_DIGITS);
            value.map(|value| value.to_string()).map_err(|fault| self.complaint(&program, fault, options))
        })
    }

    pub(crate) fn complaint(&self, program: &upto_lang::Program, fault: Fault, options: &Options) -> Error {
        match fault {
            Fault::Undefined { message, span } => {
                Error::rendered(program.text.render(&self.shown_path, span, &message))
            }
            Fault::Halted(Halt::OutOfMemory { needed }) => Error::new(options.out_of_memory(needed)),
            Fault::Halted(halt) => Error::new(halt),
        }
    }
}
