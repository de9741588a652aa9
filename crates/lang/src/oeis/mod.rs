//! From the text of an OEIS file to its terms: a b-file, an entry in the internal format, or a JSON reply.
//!
//! The content decides the format, since people save these under any name. Nothing here does I/O.

mod b_file;
mod entry;
mod json;

use std::fmt;

use crate::BadInput;
use crate::text::excerpt::quoted;

/// What a file says about one sequence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sequence {
    /// The index of the first term; 0 if the file gives none.
    pub offset: i64,
    /// In decimal, as a report records them.
    pub terms: Vec<String>,
    /// 45 for A000045.
    pub number: Option<u32>,
    /// The entry's one-line description. A b-file has none.
    pub name: Option<String>,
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
pub fn read_bytes(bytes: &[u8]) -> Result<Sequence, Fault> {
    match crate::decode(bytes) {
        Ok(text) => read(&text),
        Err(_) if !bytes.contains(&0) => read(&String::from_utf8_lossy(bytes)),
        Err(why) => Err(Fault::of_file(why)),
    }
}

/// Reads a file's text. A sequence that it gives has at least one term.
pub fn read(text: &str) -> Result<Sequence, Fault> {
    let text = text.trim_start_matches('\u{feff}');
    let (number, first) = lines(text).next().ok_or_else(|| Fault::of_file("the file is empty"))?;
    if first.starts_with('<') {
        Err(Fault::at(number, "this is an HTML page, perhaps an error page; download the file again as plain text"))
    } else if lines(text).any(|(_, line)| entry::field(line).is_some_and(|(tag, _)| matches!(tag, 'I' | 'S' | 'O'))) {
        entry::read(text)
    } else if first == "null" || lines(text).take(2).any(|(_, line)| line.starts_with(['{', '['])) {
        // The second line counts too, so that JSON under a comment or a fence is refused as JSON.
        json::read(text)
    } else {
        b_file::read(text)
    }
}

/// The lines that are not blank, trimmed and numbered. A line ends in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(all.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// Whether the text is a decimal integer. Leading zeros are refused, since they suggest that a number such as `1,000`
/// was split at its comma.
pub(crate) fn is_plain_integer(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '−']).unwrap_or(text);
    digits == "0"
        || (digits.starts_with(|c| matches!(c, '1'..='9')) && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn term(text: &str) -> Result<String, BadInput> {
    match text {
        "" => Err("a term is missing next to a comma".into()),
        _ if is_plain_integer(text) => Ok(text.replace('−', "-")),
        _ => Err(format!("the term {} is not a plain integer", quoted(text)).into()),
    }
}

fn comma_separated(text: &str) -> Result<Vec<String>, BadInput> {
    text.split(',').map(|written| term(written.trim())).collect()
}

/// The largest absolute value of a first index. It is far enough inside `i64` that no later index overflows.
pub(crate) const MAX_OFFSET: u64 = 1 << 62;

fn index(what: &str, text: &str) -> Result<i64, BadInput> {
    let index = text.replace('−', "-").parse::<i64>().ok().filter(|index| index.unsigned_abs() <= MAX_OFFSET);
    index.ok_or_else(|| format!("the {what} {} is not an integer between -2^62 and 2^62", quoted(text)).into())
}

/// The OEIS writes an offset as `a,b`, where `a` is the index of the first term. `b` is not needed.
fn offset(text: &str) -> Result<i64, BadInput> {
    index("offset", text.split_once(',').map_or(text, |(first, _)| first).trim())
}
