//! The ways to print terms.

use std::io::{self, Write};

use clap::ValueEnum;
use upto_checker::internal::Value;
use upto_report::text;

use super::grid::Grid;
use super::latex;
use crate::arguments::Rounding;
use crate::console;

/// The most characters that the OEIS takes on a line of a b-file: oeis.org/wiki/B-files.
const LONGEST_LINE: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// The values on one line, with commas, as the OEIS's search box takes them
    List,
    /// A table with a row for each value of the first variable, and a column for each of the second
    Grid,
    /// The grid as a LaTeX `tabular`
    Latex,
    /// An OEIS b-file: an index and an integer on each line
    Bfile,
    /// A column for each variable and one for the value, under a header
    Csv,
    /// One object, with every value as a string
    Json,
}

/// Why a term was not written.
pub enum Refusal {
    /// The format cannot hold it.
    Unfit(String),
    Output(io::Error),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub struct Writer<W> {
    out: W,
    format: Format,
    is_empty: bool,
    /// The index of a b-file's next line, once it is known.
    next_index: Option<i128>,
    /// Whether the user chose the first index.
    renumbers: bool,
    rounding: Rounding,
    has_a_long_line: bool,
    /// It is printed whole at the end, when the widths of its columns are known.
    grid: Grid,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, format: Format, offset: Option<i64>, rounding: Rounding) -> Self {
        Self {
            out,
            format,
            is_empty: true,
            next_index: offset.map(i128::from),
            renumbers: offset.is_some(),
            rounding,
            has_a_long_line: false,
            grid: Grid::default(),
        }
    }

    pub fn begin(&mut self, variables: &[String], expression: &str) -> io::Result<()> {
        match self.format {
            Format::List | Format::Bfile => Ok(()),
            Format::Grid | Format::Latex => {
                self.grid = Grid::new(variables, expression);
                Ok(())
            }
            Format::Csv => {
                let names = variables.iter().map(String::as_str).chain([expression]);
                writeln!(self.out, "{}", names.map(csv_text).collect::<Vec<_>>().join(","))
            }
            Format::Json => {
                let (expression, variables) = (serde_json::json!(expression), serde_json::json!(variables));
                write!(self.out, r#"{{"expression":{expression},"variables":{variables},"terms":["#)
            }
        }
    }

    pub fn term(&mut self, point: &[Value], value: &Value) -> Result<(), Refusal> {
        // Rounding may fail, so it comes before any of the term is written.
        let rounded = self.rounding.digits.map(|_| self.rounding.text(value)).transpose();
        let rounded = rounded.map_err(|why| Refusal::Unfit(why.to_string()))?;
        let is_first = std::mem::take(&mut self.is_empty);
        match self.format {
            Format::List => {
                self.put(if is_first { "" } else { ", " })?;
                self.value(value, rounded)?;
            }
            Format::Grid | Format::Latex => self.grid.add(point, rounded.unwrap_or_else(|| value.to_string()))?,
            Format::Bfile => self.line_of_b_file(point, value)?,
            Format::Csv => {
                for coordinate in point {
                    self.field(coordinate, None)?;
                    self.put(",")?;
                }
                self.field(value, rounded)?;
                self.put("\n")?;
            }
            // No value's text has a character that JSON escapes.
            Format::Json => {
                self.put(if is_first { "\n{\"point\":[" } else { ",\n{\"point\":[" })?;
                for (place, coordinate) in point.iter().enumerate() {
                    self.put(if place == 0 { "\"" } else { ",\"" })?;
                    self.value(coordinate, None)?;
                    self.put("\"")?;
                }
                self.put("],\"value\":\"")?;
                self.value(value, rounded)?;
                self.put("\"}")?;
            }
        }
        Ok(())
    }

    fn line_of_b_file(&mut self, point: &[Value], value: &Value) -> Result<(), Refusal> {
        if !value.is_integer() {
            return Err(Refusal::Unfit(format!("a b-file holds only integers, not {}", value.abridged())));
        }
        let mut buffer = itoa::Buffer::new();
        let index = buffer.format(self.index(point)?);
        let long_term = value.small().is_none().then(|| value.to_string());
        let length = index.len() + 1 + long_term.as_ref().map_or(0, String::len);
        if length > LONGEST_LINE && !std::mem::replace(&mut self.has_a_long_line, true) {
            console::diagnose(format!(
                "warning: the line of index {index} has {length} characters, and the OEIS takes at most {LONGEST_LINE}; \
                 end the b-file before it"
            ));
        }
        self.put(index)?;
        self.put(" ")?;
        self.value(value, long_term)?;
        Ok(self.put("\n")?)
    }

    fn field(&mut self, value: &Value, rounded: Option<String>) -> io::Result<()> {
        if is_a_plain_number(value) || (rounded.is_some() && matches!(value, Value::Number(_) | Value::Real(_))) {
            return self.value(value, rounded);
        }
        self.put(&csv_text(&rounded.unwrap_or_else(|| value.to_string())))
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.format {
            Format::List if !self.is_empty => self.put("\n")?,
            Format::Json => self.put("\n]}\n")?,
            Format::Grid => self.out.write_all(self.grid.text().as_bytes())?,
            Format::Latex => self.out.write_all(latex::tabular(&self.grid).as_bytes())?,
            _ => {}
        }
        self.out.flush()
    }

    /// The OEIS starts the index of a triangle or array at the number of its first row.
    fn index(&mut self, point: &[Value]) -> Result<i128, Refusal> {
        let leading = point.first().and_then(Value::small).map(i128::from);
        let follows_variable = point.len() == 1 && !self.renumbers;
        match self.next_index.or(leading) {
            Some(index) if !follows_variable || leading == Some(index) => {
                self.next_index = Some(index + 1);
                Ok(index)
            }
            _ => Err(Refusal::Unfit(
                "a b-file's indices must be consecutive 64-bit integers; --offset 1 numbers the terms from 1".into(),
            )),
        }
    }

    /// `text` stands for the value, if it is given.
    fn value(&mut self, value: &Value, text: Option<String>) -> io::Result<()> {
        match (text, value.small()) {
            (Some(text), _) => self.put(&text),
            (None, Some(small)) => self.put(itoa::Buffer::new().format(small)),
            (None, None) => write!(self.out, "{value}"),
        }
    }

    fn put(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(text.as_bytes())
    }
}

/// Whether a spreadsheet reads it as the number that it is.
fn is_a_plain_number(value: &Value) -> bool {
    value.is_integer() || matches!(value, Value::Real(real) if real.certain_digits() > 1)
}

/// A field that a spreadsheet leaves as text. Only names and calls are sure to be no formula, number or date.
fn csv_text(raw: &str) -> String {
    let field = text::visible(raw).to_string();
    let name = field.split('(').next().unwrap_or_default();
    let is_plain =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    let field = if is_plain { field } else { format!("'{field}") };
    if field.contains([',', ';', '"']) { format!("\"{}\"", field.replace('"', "\"\"")) } else { field }
}
