//! Entries in the internal format, as served or as pasted from the web page with its heading.

use super::integers::{comma_separated, offset};
use super::{Fault, Sequence, a_number, lines};
use crate::BadInput;
use crate::text::excerpt::quoted;

/// The letter after `%`, and the rest of the line.
pub fn field(line: &str) -> Option<(char, &str)> {
    let mut rest = line.strip_prefix('%')?.chars();
    let tag = rest.next().filter(char::is_ascii_alphabetic)?;
    rest.clone().next().is_none_or(char::is_whitespace).then(|| (tag, rest.as_str().trim_start()))
}

/// Whether the keywords of an entry mark it as a triangle or a square array.
pub fn has_tabl(keywords: &str) -> bool {
    keywords.split([',', ' ']).any(|keyword| keyword == "tabl")
}

/// Terms spread over up to three lines, which must come in order.
struct TermLines {
    tags: [char; 3],
    lines_read: usize,
    terms: Vec<String>,
    /// The last line read, if its final comma promises another.
    unfinished: Option<usize>,
}

impl TermLines {
    fn new(tags: [char; 3]) -> Self {
        Self { tags, lines_read: 0, terms: Vec::new(), unfinished: None }
    }

    fn add(&mut self, line: usize, tag: char, text: &str) -> Result<(), BadInput> {
        if self.tags[..self.lines_read].contains(&tag) {
            return Err(format!("a second `%{tag}` line; the file must hold one entry only").into());
        }
        if tag != self.tags[self.lines_read] {
            return Err(
                format!("the `%{}` line is missing before this `%{tag}` line", self.tags[self.lines_read]).into()
            );
        }
        self.lines_read += 1;
        if !text.is_empty() {
            self.unfinished = text.ends_with(',').then_some(line);
            self.terms.extend(comma_separated(text.strip_suffix(',').unwrap_or(text))?);
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<String>, Fault> {
        match self.unfinished {
            Some(line) => Err(Fault::at(line, "the terms end in a comma, so the entry seems to be cut short")),
            None => Ok(self.terms),
        }
    }
}

pub fn read(text: &str) -> Result<Sequence, Fault> {
    let mut sequence = Sequence::default();
    // Old entries have absolute values in the first three lines, and signs in the others.
    let (mut plain, mut signed) = (TermLines::new(['S', 'T', 'U']), TermLines::new(['V', 'W', 'X']));
    let (mut has_offset, mut after_terms) = (false, false);
    for (number, line) in lines(text) {
        let fault = |cause: BadInput| Fault::at(number, cause);
        let Some((tag, mut content)) = field(line) else {
            // Skipping a wrapped line of terms would shift all the later ones.
            if after_terms || matches!(line.as_bytes(), [b'%', b'O' | b'S'..=b'X', ..]) {
                return Err(fault(format!("{} must start with a tag such as `%T` and a space", quoted(line)).into()));
            }
            continue;
        };
        // Where lines have no A-number, prose may still start with that of another sequence.
        if let Some((found, rest)) = a_number(content)
            && (matches!(tag, 'I' | 'O' | 'S'..='X') || sequence.number == Some(found))
        {
            let first = *sequence.number.get_or_insert(found);
            if first != found {
                return Err(fault(
                    format!("A{found:06} follows A{first:06}; the file must hold one entry only").into(),
                ));
            }
            content = rest;
        }
        after_terms = matches!(tag, 'S'..='X');
        match tag {
            'S'..='U' => plain.add(number, tag, content).map_err(fault)?,
            'V'..='X' => signed.add(number, tag, content).map_err(fault)?,
            'O' if has_offset => return Err(fault("a second `%O` line; the file must hold one entry only".into())),
            'O' => (sequence.offset, has_offset) = (offset(content).map_err(fault)?, true),
            'N' if sequence.name.is_none() => sequence.name = Some(content.to_owned()),
            'K' => sequence.is_triangle = has_tabl(content),
            _ => {}
        }
    }
    let (plain, signed) = (plain.finish()?, signed.finish()?);
    if plain.is_empty() {
        return Err(Fault::of_file("the entry has no `%S` line with terms"));
    }
    if !signed.iter().zip(&plain).all(|(signed, plain)| signed.trim_start_matches('-') == plain) {
        return Err(Fault::of_file("the signed terms from `%V` on do not match those from `%S` on"));
    }
    Ok(Sequence { terms: if signed.is_empty() { plain } else { signed }, ..sequence })
}
