//! `upto eval`: one exact value.

use std::path::PathBuf;

use clap::Args;
use upto_checker::{Options, Spec};
use upto_report::Status;

use crate::arguments::Constants;
use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
pub struct Eval {
    /// The spec whose definitions, games and data the expression may use
    spec: PathBuf,

    /// An expression, such as 'a(32)' or 'floor(10^20*phi)'
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,

    #[command(flatten)]
    constants: Constants,
}

impl Eval {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let spec = Spec::load(&self.spec, &self.constants.set)?;
        console.print(spec.eval(&self.expression, &Options::default())?);
        Ok(Status::AsExpected)
    }
}
