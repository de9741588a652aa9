//! What `terms` and `plot` share: an expression, its domain and the limits.

use std::path::PathBuf;

use clap::Args;
use upto_checker::internal::{Cut, Question};
use upto_checker::{Bound, Options, Spec};
use upto_report::Status;

use crate::arguments::{Constants, Limits, TIME_AS_A_LIMIT};
use crate::console;
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("time", |time| time.help(TIME_AS_A_LIMIT)))]
pub struct Query {
    /// The spec whose definitions, games and data the expression may use
    spec: PathBuf,

    /// An expression in the variables of --for, such as 'a(n)'
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    pub expression: String,

    /// The variables and their values, as in a claim: 'n in 1..100', 'x >= 0, y in 0..x'
    #[arg(long = "for", value_name = "DOMAIN")]
    domain: String,

    /// Only the points where this holds
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    pub filter: Option<String>,

    /// The last value of variables that have no end, as in 'n >= 1'
    #[arg(long, default_value = "1000", allow_negative_numbers = true)]
    bound: Bound,

    #[command(flatten)]
    constants: Constants,

    #[command(flatten)]
    limits: Limits,
}

impl Query {
    pub fn load(&self) -> Result<(Spec, Options), Failure> {
        let spec = Spec::load(&self.spec, &self.constants.set)?;
        let mut options = Options::default();
        options.bound = Some(self.bound.clone());
        self.limits.apply(&mut options);
        Ok((spec, options))
    }

    pub fn question(&self) -> Question {
        Question { expression: self.expression.clone(), domain: Some(self.domain.clone()), filter: self.filter.clone() }
    }
}

/// A limit leaves the bound unreached; anything else is an error.
pub fn cut_short(cut: Cut) -> Result<Status, Failure> {
    match cut {
        Cut::Mistake(error) => Err(error.into()),
        Cut::Limit(error) => {
            console::diagnose(error);
            Ok(Status::Incomplete)
        }
    }
}
