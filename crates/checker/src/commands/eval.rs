//! The value of one expression.

use upto_lang::Question;
use upto_lang::reference::Fault;
use upto_limits::Halt;

use super::tabulate::{Cut, table};
use crate::{Error, Options, Spec};

impl Spec {
    /// The exact value of an expression that may use the spec's definitions, games and data. A real is given
    /// as a decimal, correctly rounded.
    pub fn eval(&self, expression: &str, options: &Options) -> Result<String, Error> {
        let value =
            table(self, Question { expression: expression.into(), ..Question::default() }, options)?.only_value();
        value.map(|value| value.to_string()).map_err(|(Cut::Limit(error) | Cut::Mistake(error))| error)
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
