//! The four ways to print terms.

use std::io::{self, Write};

use clap::ValueEnum;
use upto_checker::internal::Value;
use upto_report::text;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// The values on one line, with commas, as the OEIS's search box takes them
    List,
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
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, format: Format, offset: Option<i64>) -> Self {
        Self { out, format, is_empty: true, next_index: offset.map(i128::from), renumbers: offset.is_some() }
    }

    pub fn begin(&mut self, variables: &[String], expression: &str) -> io::Result<()> {
        match self.format {
            Format::List | Format::Bfile => Ok(()),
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
        let is_first = std::mem::take(&mut self.is_empty);
        match self.format {
            Format::List => {
                self.put(if is_first { "" } else { ", " })?;
                self.value(value)?;
            }
            Format::Bfile => {
                if !value.is_integer() {
                    return Err(Refusal::Unfit(format!("a b-file holds only integers, not {}", value.abridged())));
                }
                let index = self.index(point)?;
                self.put(itoa::Buffer::new().format(index))?;
                self.put(" ")?;
                self.value(value)?;
                self.put("\n")?;
            }
            Format::Csv => {
                for (cell, end) in point.iter().map(|cell| (cell, ",")).chain([(value, "\n")]) {
                    if is_a_plain_number(cell) { self.value(cell) } else { self.put(&csv_text(&cell.to_string())) }?;
                    self.put(end)?;
                }
            }
            // No value's text has a character that JSON escapes.
            Format::Json => {
                self.put(if is_first { "\n{\"point\":[" } else { ",\n{\"point\":[" })?;
                for (place, coordinate) in point.iter().enumerate() {
                    self.put(if place == 0 { "\"" } else { ",\"" })?;
                    self.value(coordinate)?;
                    self.put("\"")?;
                }
                self.put("],\"value\":\"")?;
                self.value(value)?;
                self.put("\"}")?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.format {
            Format::List if !self.is_empty => self.put("\n")?,
            Format::Json => self.put("\n]}\n")?,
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

    fn value(&mut self, value: &Value) -> io::Result<()> {
        match value.small() {
            Some(small) => self.put(itoa::Buffer::new().format(small)),
            None => write!(self.out, "{value}"),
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
