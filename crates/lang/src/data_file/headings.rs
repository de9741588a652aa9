//! What the text above or beside the numbers says of them.

use super::Fault;
use super::integers::integer;
use super::rows::Row;

/// Which of two columns, or rows, holds the indices.
pub enum Indices {
    First,
    Second,
}

/// `None` if the names could be read either way.
pub fn indices_among(first: &str, second: &str) -> Option<Indices> {
    let is_usual_index = |name: &str| ["n", "index"].iter().any(|usual| name.eq_ignore_ascii_case(usual));
    if mentions(second, first) || is_usual_index(first) {
        Some(Indices::First)
    } else if mentions(first, second) || (is_usual_index(second) && !is_a_letter(first)) {
        Some(Indices::Second)
    } else {
        (!is_usual_index(second) && !names_terms(first)).then_some(Indices::First)
    }
}

/// As `T(n, k)` mentions `k`.
pub fn mentions(name: &str, variable: &str) -> bool {
    name != variable && name.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == variable)
}

/// `a` does not count, being the usual name of the terms.
pub fn is_a_letter(name: &str) -> bool {
    name.chars().count() == 1 && !names_terms(name)
}

pub fn names_terms(name: &str) -> bool {
    name.contains('(') || ["a", "term", "terms", "value", "values"].iter().any(|usual| name.eq_ignore_ascii_case(usual))
}

/// Whether the line just above the terms may hold the first, as `about 5` and `Primes: 2` may. To pass over it would
/// shift all the others.
pub fn may_hold_a_term(heading: &Row) -> bool {
    let words: Vec<_> = heading.filled().flat_map(str::split_whitespace).collect();
    match words[..] {
        [.., label, number] if integer(number).is_ok() => {
            label.ends_with([':', '=']) || (words.len() == 2 && !label.starts_with(char::is_uppercase))
        }
        _ => false,
    }
}

pub fn unclear(row: &Row) -> Fault {
    Fault::at(
        row.line,
        format!("{} may be a heading or hold terms; if it is a heading, start it with `#`", row.shown()),
    )
}

pub fn unclear_names(row: &Row, [first, second]: [&str; 2]) -> Fault {
    let [first, second] = [first, second].map(crate::text::excerpt::quoted);
    Fault::at(
        row.line,
        format!("it is not clear whether {first} or {second} is the index; name them as in `n` and `a(n)`"),
    )
}
