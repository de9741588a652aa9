//! `upto terms`: the values of an expression over a domain, streamed as they are found.

mod format;
mod grid;
mod latex;
pub(super) mod query;

use std::io::{self, BufWriter, ErrorKind};
use std::ops::ControlFlow::{Break, Continue};

use clap::Args;
use upto_report::Status;

use self::format::{Format, Refusal, Writer};
use self::query::{Query, cut_short};
use crate::arguments::Rounding;
use crate::failure::Failure;

#[derive(Args)]
pub struct Terms {
    #[command(flatten)]
    query: Query,

    /// How to print the values
    #[arg(long, value_enum, default_value = "list")]
    format: Format,

    #[command(flatten)]
    rounding: Rounding,

    /// Number the lines of a b-file from this index, whatever the variables are
    #[arg(long, value_name = "INDEX", allow_negative_numbers = true)]
    offset: Option<i64>,
}

impl Terms {
    pub fn run(self) -> Result<Status, Failure> {
        if self.offset.is_some() && self.format != Format::Bfile {
            return Err(Failure::new("--offset numbers the lines of a b-file; add --format bfile"));
        }
        if self.rounding.digits.is_some() && self.format == Format::Bfile {
            return Err(Failure::new("a b-file holds only integers, so it takes no --digits"));
        }
        let (spec, options) = self.query.load()?;
        let table =
            upto_checker::internal::table(&spec, self.query.question(), &options)?.to_places(self.rounding.digits);
        let variables = table.variables().len();
        if matches!(self.format, Format::Grid | Format::Latex) && variables > 2 {
            return Err(Failure::new(format!("a table has one or two variables, but --for has {variables}")));
        }
        let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let mut writer = Writer::new(out, self.format, self.offset, self.rounding);
        if let Err(error) = writer.begin(table.variables(), &self.query.expression) {
            return unwritten(error);
        }
        let ended = table.each(|point, value| match writer.term(point, value) {
            Ok(()) => Continue(()),
            Err(refusal) => Break((refusal, table.shown(point))),
        });
        // The terms so far go out, well formed, before any complaint.
        let written = writer.finish();
        match (ended, written) {
            (Ok(Break((Refusal::Output(error), _))), _) | (_, Err(error)) => unwritten(error),
            (Ok(Break((Refusal::Unfit(why), point))), _) => Err(Failure::new(format!("at {point}: {why}"))),
            (Ok(Continue(())), _) => Ok(Status::AsExpected),
            (Err(cut), _) => cut_short(cut),
        }
    }
}

/// A reader that has seen enough, as `head` does, is no error.
fn unwritten(error: io::Error) -> Result<Status, Failure> {
    match error.kind() {
        ErrorKind::BrokenPipe => Ok(Status::AsExpected),
        _ => Err(Failure::new(format!("cannot write to standard output: {error}"))),
    }
}
