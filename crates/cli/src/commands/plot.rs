//! `upto plot`: a picture of an expression in one or two variables.

use std::path::PathBuf;

use clap::Args;
use upto_plot::{Encoding, Figure, Kind};
use upto_report::{Status, text};

use super::terms::query::{Query, cut_short};
use crate::failure::Failure;

#[derive(Args)]
pub struct Plot {
    #[command(flatten)]
    query: Query,

    /// The picture to write: a .png or .svg file
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// The heading [default: the spec's title, or else the expression]
    #[arg(long)]
    title: Option<String>,
}

impl Plot {
    pub fn run(self) -> Result<Status, Failure> {
        let path = self.output.display();
        let encoding = match self.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Encoding::Png,
            Some("svg") => Encoding::Svg,
            _ => return Err(Failure::new(format!("cannot tell the format of {path}: end its name in .png or .svg"))),
        };
        let (spec, options) = self.query.load()?;
        let table = upto_checker::internal::table(&spec, self.query.question(), &options)?;
        let expression = &self.query.expression;
        let (kind, x_label, y_label) = match table.variables() {
            [x] => (Kind::Scatter, x, expression),
            [x, y] => (if table.is_condition() { Kind::Cells } else { Kind::HeatMap }, x, y),
            all => return Err(Failure::new(format!("a plot has one or two variables, but --for has {}", all.len()))),
        };
        let samples = match table.samples() {
            Ok(samples) if samples.rows.is_empty() => {
                return Err(Failure::new("nothing to draw: --for, --where and --bound leave no point"));
            }
            Ok(samples) => samples,
            Err(cut) => return cut_short(cut),
        };
        let legend = match &self.query.filter {
            Some(filter) => format!("{expression}, where {filter}"),
            None => expression.clone(),
        };
        let figure = Figure {
            kind,
            title: &one_line(self.title.as_deref().or(spec.title()).unwrap_or(expression)),
            x_label,
            y_label: &one_line(y_label),
            legend: &one_line(&legend),
            rows: &samples.rows,
        };
        let written = figure.encode(encoding).and_then(|bytes| std::fs::write(&self.output, bytes));
        written.map_err(|error| Failure::new(format!("cannot write {path}: {error}")))?;
        Ok(Status::AsExpected)
    }
}

fn one_line(label: &str) -> String {
    text::visible(&label.split_whitespace().collect::<Vec<_>>().join(" ")).to_string()
}
