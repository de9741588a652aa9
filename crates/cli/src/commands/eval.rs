//! `upto eval`: one exact value.

use std::path::PathBuf;

use clap::Args;
use upto_checker::internal::{Question, table};
use upto_checker::{Options, Spec};
use upto_report::Status;

use super::terms::query::cut_short;
use crate::arguments::{Constants, Limits, Rounding, TIME_AS_A_LIMIT};
use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("time", |time| time.help(TIME_AS_A_LIMIT)))]
pub struct Eval {
    /// The spec whose definitions, games and data the expression may use
    spec: PathBuf,

    /// An expression, such as 'a(32)' or 'floor(10^20*phi)'
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,

    #[command(flatten)]
    rounding: Rounding,

    #[command(flatten)]
    constants: Constants,

    #[command(flatten)]
    limits: Limits,
}

impl Eval {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let spec = Spec::load(&self.spec, &self.constants.set)?;
        let mut options = Options::default();
        self.limits.apply(&mut options);
        let question = Question { expression: self.expression, ..Question::default() };
        match table(&spec, question, &options)?.to_places(self.rounding.digits).only_value() {
            Ok(value) => console.print(self.rounding.text(&value).map_err(Failure::new)?),
            Err(cut) => return cut_short(cut),
        }
        Ok(Status::AsExpected)
    }
}
