//! Showing a message with the line that it is about.

use crate::{Source, Span};

/// How many characters of a long line are shown on each side of the underlined text, and of that text.
const CONTEXT: usize = 70;

/// The text with control characters and invisible ones escaped, so that it is safe to print on a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let invisible = matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
        if character == '\t' {
            shown.push(' ');
        } else if character.is_control() || invisible {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn head(text: &str) -> String {
    match text.char_indices().nth(CONTEXT) {
        Some((cut, _)) => format!("{}...", printable(&text[..cut])),
        None => printable(text),
    }
}

fn tail(text: &str) -> String {
    match text.char_indices().nth_back(CONTEXT) {
        Some((cut, _)) => format!("...{}", printable(&text[cut..])),
        None => printable(text),
    }
}

/// The text in backticks, cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", head(text))
}

pub(crate) fn excerpt(source: &Source, path: &str, span: Span, message: &str, help: Option<&str>) -> String {
    let mut lines: Vec<String> = format!("error: {message}").lines().map(printable).collect();
    let mut margin = String::from(" ");
    if let Some(place) = source.place(span) {
        let (line, column) = place.line_and_column();
        let number = if place.option.is_some() { margin.clone() } else { line.to_string() };
        margin = " ".repeat(number.len());
        lines.push(match place.option {
            Some(option) => format!("{margin}--> {}, column {column}", printable(option)),
            None => format!("{margin}--> {}:{line}:{column}", printable(path)),
        });
        let rest = place.text[place.range.start..].lines().next().unwrap_or("");
        let (marked, after) = rest.split_at(place.range.len().min(rest.len()));
        let before = tail(&place.text[place.line_start()..place.range.start]);
        let marked = head(marked);
        let underline = " ".repeat(before.chars().count()) + &"^".repeat(marked.chars().count().max(1));
        lines.push(format!("{margin} |"));
        lines.push(format!("{number} | {before}{marked}{}", head(after)));
        lines.push(format!("{margin} | {underline}"));
    } else {
        lines.push(format!("{margin}--> {}", printable(path)));
    }
    lines.extend(help.map(|help| format!("{margin} = help: {}", printable(help))));
    lines.join("\n")
}
