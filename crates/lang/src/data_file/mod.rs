//! From the text of a data file to its terms.
//!
//! The content decides the format, since people save these under any name. A file that can be read in two ways is
//! refused. Nothing here does I/O.
//!
//! | File | Reads |
//! | --- | --- |
//! | `entry.rs` | An entry in the OEIS's internal format |
//! | `json.rs` | A reply from the OEIS, and what `upto terms` prints as JSON |
//! | `b_file.rs` | A b-file with nothing but comments beside it |
//! | `bracketed.rs` | A list from PARI, Python or Mathematica |
//! | `rows.rs`, `table.rs`, `columns.rs` | All else: the cells, the shape that they make, and columns of indices and terms |
//!
//! `headings.rs` tells from their names which columns hold indices.

mod b_file;
mod bracketed;
mod columns;
mod entry;
mod headings;
mod indexed;
mod integers;
mod json;
mod rows;
mod table;

use std::fmt;

pub(crate) use self::integers::{MAX_OFFSET, is_plain_integer};

/// What a file says about one sequence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sequence {
    /// The index of the first term; 0 if the file gives none.
    pub offset: i64,
    /// In decimal, as a report records them.
    pub terms: Vec<String>,
    /// The one or two indices of each term, ascending; or nothing, if they count up from `offset`.
    pub indices: Vec<Vec<i64>>,
    /// Whether the file says that the terms are a triangle, read by rows.
    pub is_triangle: bool,
    /// 45 for A000045.
    pub number: Option<u32>,
    /// The entry's one-line description. A b-file has none.
    pub name: Option<String>,
}

impl Sequence {
    fn of(terms: Vec<String>) -> Self {
        Self { terms, ..Self::default() }
    }

    /// Rows of 1, 2, 3, ... terms. Fewer than three could be much else.
    fn of_triangle(rows: &[Vec<String>]) -> Option<Self> {
        let is_triangle = rows.len() >= 3 && (1..).zip(rows).all(|(length, row)| row.len() == length);
        is_triangle.then(|| Self { is_triangle, ..Self::of(rows.concat()) })
    }
}

/// Whether a list may skip indices. A gap is more often a lost line than a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gaps {
    /// The indices must be consecutive.
    Refused,
    /// The spec says `gaps = true`.
    Allowed,
}

/// Why a file was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Counted from 1; `None` if the fault is the whole file's.
    pub line: Option<usize>,
    /// What is wrong, in words for the user.
    pub cause: String,
}

impl Fault {
    fn at(line: usize, cause: impl ToString) -> Self {
        Self { line: Some(line), cause: cause.to_string() }
    }

    fn of_file(cause: impl ToString) -> Self {
        Self { line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}: {}", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

/// Reads a file's bytes. Old files have Latin-1 in their comments, which does the terms no harm.
pub fn read_bytes(bytes: &[u8], gaps: Gaps) -> Result<Sequence, Fault> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\x1f\x8b") {
        return Err(Fault::of_file("this is a workbook or a compressed file; save it as CSV, or unpack it"));
    }
    match crate::decode(bytes) {
        Ok(text) => read(&text, gaps),
        Err(_) if !bytes.contains(&0) => read(&String::from_utf8_lossy(bytes), gaps),
        Err(why) => Err(Fault::of_file(why)),
    }
}

/// Reads a file's text. A sequence that it gives has at least one term.
pub fn read(text: &str, gaps: Gaps) -> Result<Sequence, Fault> {
    let text = text.trim_start_matches('\u{feff}');
    let (number, first) = lines(text).next().ok_or_else(|| Fault::of_file("the file is empty"))?;
    let sequence = if first.starts_with('<') {
        Err(Fault::at(number, "this is an HTML page, perhaps an error page; download the file again as plain text"))
    } else if first.starts_with("version https://git-lfs") {
        Err(Fault::at(number, "this is a Git LFS pointer, which stands in for the file; `git lfs pull` fetches that"))
    } else if lines(text).any(|(_, line)| entry::field(line).is_some_and(|(tag, _)| matches!(tag, 'I' | 'S' | 'O'))) {
        entry::read(text)
    } else if json::is_meant(text) {
        json::read(text)
    } else {
        b_file::read(text, gaps).or_else(|| bracketed::read(text, gaps)).unwrap_or_else(|| table::read(text, gaps))
    }?;
    if sequence.terms.is_empty() { Err(Fault::of_file("the file has no terms")) } else { Ok(sequence) }
}

/// A line ends in LF, CRLF or CR.
fn all_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// The lines that are not blank, trimmed and numbered.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(all_lines(text).map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// The same without comments, the commands of a session, and the fence that code has in Markdown.
fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    const NOT_CONTENT: [&str; 8] = ["```", "? ", "gp >", ">>>", "In[", "In [", "sage:", "time = "];
    let is_content = |(_, line): &(usize, &str)| !NOT_CONTENT.iter().any(|start| line.starts_with(start));
    let content = lines(text).filter(is_content).map(|(number, line)| {
        let starts_a_comment = |&place: &usize| {
            let (before, rest) = line.split_at(place);
            before.matches('"').count() % 2 == 0 && !is_a_spreadsheet_error(before, rest)
        };
        (number, line.find('#').filter(starts_a_comment).map_or(line, |place| line[..place].trim_end()))
    });
    content.filter(|(_, line)| !line.is_empty())
}

/// Whether `rest` starts with a cell such as `#N/A`, `#DIV/0!`, `#WERT!` or `###`. Each language has its own.
fn is_a_spreadsheet_error(before: &str, rest: &str) -> bool {
    let name = rest.split([',', ';', '\t']).next().unwrap_or_default().trim_end().trim_start_matches('#');
    match name {
        "" => before.ends_with([',', ';', '\t']) && rest.starts_with("##"),
        _ if name.starts_with(' ') || name.contains(char::is_lowercase) => false,
        _ => name.ends_with(['!', '?']) || !name.contains(|c: char| c.is_numeric() || c.is_whitespace()),
    }
}

/// The A-number that starts the text, and what follows it.
fn a_number(text: &str) -> Option<(u32, &str)> {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let digits = word.strip_prefix('A').filter(|digits| digits.len() >= 6)?;
    Some((digits.parse().ok()?, rest.trim_start()))
}
