//! `upto period`: the least period of a sequence, proved or observed.

use std::path::PathBuf;

use clap::Args;
use upto_checker::internal::{Cut, Pattern, PeriodFinding, Question};
use upto_checker::{Bound, Options, Spec};
use upto_report::Status;

use super::terms::query::cut_short;
use crate::arguments::{Constants, Limits};
use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("time", |time| time.help("Stop after this long: 90s, 30m, 8h [default: 10s without --bound]")))]
pub struct Period {
    /// The spec whose definitions, games and data the expression may use
    spec: PathBuf,

    /// The sequence, such as 'g.grundy(n)'
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,

    /// One variable over consecutive integers: 'n >= 0', 'n in 1..5000'
    #[arg(long = "for", value_name = "DOMAIN")]
    domain: String,

    /// The last index to look at [default: as far as a proof needs]
    #[arg(long, allow_negative_numbers = true)]
    bound: Option<Bound>,

    #[command(flatten)]
    constants: Constants,

    #[command(flatten)]
    limits: Limits,
}

impl Period {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let spec = Spec::load(&self.spec, &self.constants.set)?;
        let mut options = Options::default();
        options.bound = self.bound;
        self.limits.apply(&mut options);
        let question = Question { expression: self.expression, domain: Some(self.domain), filter: None };
        let PeriodFinding { variable, pattern, proof, terms, cut } =
            upto_checker::internal::period(&spec, question, &options)?;
        let seen = format!("{terms} term{}", if terms == 1 { "" } else { "s" });
        console.print(match pattern {
            Some(Pattern { period, preperiod, saltus }) => {
                let standing = if proof.is_ok() { "proved".into() } else { format!("only observed, on {seen}") };
                format!("period {period}, pre-period {preperiod}, saltus {saltus}: {standing}")
            }
            None => format!("no period seen in {seen}"),
        });
        match proof {
            Ok(reasons) if reasons.is_empty() => {
                console.print(format!("  The expression is linear in {variable} plus a periodic part."));
            }
            Ok(reasons) => reasons.iter().for_each(|reason| console.print(format!("  {reason}"))),
            Err(why) => console.print(format!("  No proof: {why}.")),
        }
        cut.map_or(Ok(Status::AsExpected), |cut| cut_short(Cut::Limit(cut)))
    }
}
