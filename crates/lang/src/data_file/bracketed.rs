//! Lists in brackets, as PARI, Python and Mathematica print them, perhaps with the lines of the session around them.

use super::indexed::{IndexedTerm, in_order};
use super::integers::{integer, is_meant_as_a_number};
use super::{Fault, Gaps, Sequence, content_lines};
use crate::text::excerpt::quoted;

const OPENING: [char; 3] = ['[', '{', '('];
const CLOSING: [char; 3] = [']', '}', ')'];

/// The numbers between a pair of brackets that hold no others.
struct Innermost {
    line: usize,
    numbers: Vec<String>,
}

/// `None` if no line opens a list.
pub fn read(text: &str, gaps: Gaps) -> Option<Result<Sequence, Fault>> {
    let mut lines = content_lines(text).filter(|(_, line)| *line != "?");
    let (number, first) = lines.find(|(_, line)| list_in(line).is_some() || is_meant_as_a_number(line))?;
    let lines = std::iter::once((number, list_in(first)?)).chain(lines);
    Some(innermost_lists(lines).and_then(|lists| sequence(lists, gaps)))
}

/// The line from its first bracket on, if it starts a list. `%1 =`, `Out[1]=`, `v =` or `array` may come before.
fn list_in(line: &str) -> Option<&str> {
    let value = line.rsplit_once(['=', ':']).filter(|_| !line.starts_with(OPENING)).map_or(line, |(_, value)| value);
    let name = value.trim_start().trim_start_matches(|c: char| c.is_alphabetic() || c == '.');
    let list = if name.starts_with("([") || value.trim_start().starts_with("c(") { name } else { value.trim_start() };
    let inside = list.strip_prefix(OPENING)?.trim_start_matches(|c: char| OPENING.contains(&c) || " '\"-−".contains(c));
    let is_bare = line.starts_with(['[', '{']);
    let has_only_numbers = !list.contains(|c: char| c.is_alphabetic() || "^*/".contains(c));
    let has_several = list.contains([',', ' ']) || !list.contains(CLOSING);
    ((inside.is_empty() || inside.starts_with(char::is_numeric)) && (is_bare || (has_only_numbers && has_several)))
        .then_some(list)
}

fn innermost_lists<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Result<Vec<Innermost>, Fault> {
    let mut lists = Vec::new();
    // `inside` is the text since the last bracket, and `opened` the line of that bracket if it was an opening one.
    let (mut depth, mut inside, mut opened) = (0usize, String::new(), None);
    let (mut last_line, mut is_finished) = (1, false);
    for (number, line) in lines {
        if is_finished && !line.starts_with(OPENING) {
            let cause = format!("{} follows the end of the list; the file must hold one list only", quoted(line));
            return Err(Fault::at(number, cause));
        }
        // Mathematica breaks a line with a backslash, even within a number.
        let (line, line_break) = line.strip_suffix('\\').map_or((line, Some('\n')), |line| (line, None));
        for character in line.chars().chain(line_break) {
            let (opens, closes) = (OPENING.contains(&character), CLOSING.contains(&character));
            if !opens && !closes {
                inside.push(character);
                continue;
            }
            match opened.filter(|_| closes) {
                Some(line) => lists.push(Innermost { line, numbers: numbers(&inside, line)? }),
                None => check_between_lists(&inside, number)?,
            }
            let deeper = if opens { Some(depth + 1) } else { depth.checked_sub(1) };
            depth = deeper.ok_or_else(|| Fault::at(number, "a bracket closes that was not opened"))?;
            (inside, opened) = (String::new(), opens.then_some(number));
        }
        (last_line, is_finished) = (number, depth == 0 && !line.ends_with(','));
    }
    if depth > 0 {
        return Err(Fault::at(last_line, "the list is not closed, so it seems to be cut short"));
    }
    check_between_lists(&inside, last_line).map(|()| lists)
}

fn check_between_lists(text: &str, line: usize) -> Result<(), Fault> {
    match text.trim_matches(|c: char| c.is_whitespace() || ",;~.".contains(c)) {
        "" => Ok(()),
        stray => Err(Fault::at(line, format!("{} stands outside the lists of numbers", quoted(stray)))),
    }
}

/// NumPy separates them by spaces, and all others by commas.
fn numbers(text: &str, mut line: usize) -> Result<Vec<String>, Fault> {
    let text = text.trim_end();
    let has_commas = text.contains(',');
    let mut numbers = Vec::new();
    for piece in text.split_inclusive(|c: char| if has_commas { c == ',' } else { c.is_whitespace() }) {
        line += piece.matches('\n').count();
        let written = piece.trim_end_matches(',').trim().trim_matches(['"', '\'']);
        if written.contains(char::is_whitespace) {
            return Err(Fault::at(line, format!("a comma is missing in {}", quoted(written))));
        } else if has_commas || !written.is_empty() {
            numbers.push(integer(written).map_err(|cause| Fault::at(line, cause))?);
        }
    }
    Ok(numbers)
}

fn sequence(mut lists: Vec<Innermost>, gaps: Gaps) -> Result<Sequence, Fault> {
    if lists.len() <= 1 {
        return Ok(Sequence::of(lists.pop().map(|list| list.numbers).unwrap_or_default()));
    }
    if lists.iter().all(|list| list.numbers.len() == 2) {
        let pairs = lists.iter().map(|pair| IndexedTerm::read(pair.line, &[&pair.numbers[0]], &pair.numbers[1]));
        return in_order(pairs.collect::<Result<_, _>>()?, gaps);
    }
    let line = lists[1].line;
    let rows: Vec<_> = lists.into_iter().map(|list| list.numbers).collect();
    Sequence::of_triangle(&rows).ok_or_else(|| {
        Fault::at(
            line,
            "these lists are neither pairs of an index and a term nor the rows of a triangle; keep one flat list",
        )
    })
}
