//! `upto new`: a commented spec to start from.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use upto_checker::internal::{Sequence, read_sequence};
use upto_report::{Status, text};

use crate::console::Console;
use crate::failure::Failure;

const STARTER: &str = r#"# Check this spec with `upto check FILE`; look at a value with `upto eval FILE 'a(10)'`.
title = "Sums of odd numbers are squares"
# source = "Where the conjecture was published"

# Definitions may be recursive, and come in any order. Arithmetic is exact.
define = """
a(0) = 0
a(n) = a(n - 1) + 2*n - 1
"""

# Published terms guard against a slip in a definition.
# In place of `terms`, `file = "b000290.txt"` reads a data file next to this one.
[data.known]
offset = 0
terms = "0, 1, 4, 9, 16, 25, 36, 49"

[claim.matches-known-terms]
for = "n in known"
holds = "a(n) == known(n)"

[claim.squares]
for = "n >= 0"
# where = "n % 2 == 1"  # skips the other points
holds = "a(n) == n^2"
bound = 10_000  # how far to check; `--bound` overrides it
"#;

const LINE_WIDTH: usize = 100;

#[derive(Args)]
pub struct New {
    /// The spec to write, which must not exist yet
    file: PathBuf,

    /// Start from the terms of a data file: an OEIS entry, a b-file, a list or a CSV
    #[arg(long, value_name = "DATA_FILE")]
    from: Option<PathBuf>,
}

impl New {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let sequence = self.from.as_deref().map(read_sequence).transpose()?;
        let spec = match sequence.as_ref().zip(self.from.as_deref()) {
            Some((sequence, _)) if !sequence.indices.is_empty() => {
                return Err(Failure::new(
                    "`terms` cannot hold these indices; name the file in `[data]` instead, as `file = \"...\"`",
                ));
            }
            Some((sequence, origin)) => starter_from(sequence, origin),
            None => STARTER.to_owned(),
        };
        if spec.len() as u64 > upto_checker::internal::MAX_SPEC_BYTES {
            return Err(Failure::new(
                "the terms are too long to copy into a spec; name their file in `[data]` instead",
            ));
        }
        let shown = self.file.display().to_string();
        write_new(&self.file, &spec).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Failure::new(format!("{shown} exists already; choose another name")),
            _ => Failure::new(format!("cannot write {shown}: {error}")),
        })?;
        console.print(format!("Wrote {}. Edit it, then give it to `upto check`.", text::visible(&shown)));
        if sequence.is_some_and(|sequence| sequence.is_triangle) {
            console
                .print("The terms are a triangle read by rows, so they have two indices: a(n, k) is entry k of row n.");
            console.print("If they are a square array read by antidiagonals, change `layout`.");
        }
        Ok(Status::AsExpected)
    }
}

fn write_new(path: &Path, spec: &str) -> std::io::Result<()> {
    File::create_new(path)?.write_all(spec.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))
}

/// A b-file gives its A-number only in its name, as in `b000045.txt`.
fn number_in_name(path: &Path) -> Option<u32> {
    path.file_stem()?.to_str()?.strip_prefix(['b', 'A']).filter(|digits| digits.len() == 6)?.parse().ok()
}

fn wrapped(terms: &[String]) -> String {
    let (mut lines, mut line_start) = (String::new(), 0);
    for term in terms {
        if !lines.is_empty() {
            let is_full = lines.len() - line_start + term.len() > LINE_WIDTH;
            lines += if is_full { ",\n" } else { ", " };
            if is_full {
                line_start = lines.len();
            }
        }
        lines += term;
    }
    lines
}

/// The name is the only free text, and it goes nowhere but into an escaped string.
fn starter_from(sequence: &Sequence, origin: &Path) -> String {
    let id = sequence.number.or_else(|| number_in_name(origin)).map(|number| format!("A{number:06}"));
    let title = toml::Value::from(sequence.name.as_deref().or(id.as_deref()).unwrap_or("A sequence"));
    let source = match &id {
        Some(id) => format!("source = \"https://oeis.org/{id}\""),
        None => "# source = \"Where the terms were published\"".to_owned(),
    };
    let data = id.as_deref().unwrap_or("known");
    let (offset, first, terms) = (sequence.offset, &sequence.terms[0], wrapped(&sequence.terms));
    let (index, start, variables, domain, layout) = if sequence.is_triangle {
        let layout = format!(
            "# A triangle read by rows: {data}(n, k) is entry k of row n, for {offset} <= k <= n.\n\
             layout = \"triangle\"  # for a square array: \"antidiagonals\" or \"antidiagonals-up\""
        );
        ("n, k", format!("{offset}, {offset}"), "(n, k)", format!("n >= {offset}, k in {offset}..n"), layout)
    } else {
        let layout = format!("# layout = \"triangle\"  # or \"antidiagonals\": a table is then {data}(n, k)");
        ("n", offset.to_string(), "n", format!("n >= {offset}"), layout)
    };
    format!(
        r#"# Check this spec with `upto check FILE`; look at a value with `upto eval FILE 'a({start})'`.
title = {title}
{source}

# Replace this with the sequence's own rule, so that `a` goes on past the published terms.
define = """
a({index}) = {data}({index})
"""

# Once `a` has its own rule, this guards against a slip in it.
[claim.matches-known-terms]
for = "{variables} in {data}"
holds = "a({index}) == {data}({index})"

# Replace this with your conjecture.
[claim.first-term]
# for = "{domain}"
holds = "a({start}) == {first}"
# bound = 10_000

[data.{data}]
offset = {offset}
{layout}
terms = """
{terms}
"""
"#
    )
}
