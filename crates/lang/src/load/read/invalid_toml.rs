//! Explaining a file that is not TOML.

use crate::Span;
use crate::load::mistake::Mistake;

const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

pub fn explain(text: &str, error: &toml::de::Error) -> Mistake {
    let message = format!("this is not valid TOML: {}", error.message().trim());
    let Some(range) = error.span() else { return Mistake::new(Span::default(), message) };
    let start = text.floor_char_boundary(range.start);
    let mistake = Mistake::new(Span::of(start..range.end.max(start + 1).min(text.len())), &message);
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or("");

    if message.contains("escape") {
        return mistake.help("a backslash begins an escape; text with backslashes goes in 'single quotes'");
    }
    if message.contains("duplicate") {
        return mistake.help("a key may be given once in its table, and each table needs a name of its own");
    }
    if let Some((offset, quote)) = line.match_indices(CURLY_QUOTES).next() {
        let span = Span::of(line_start + offset..line_start + offset + quote.len());
        let mistake = Mistake::new(span, format!("the curly quote {quote} cannot begin or end a string"));
        return mistake.help("write the straight quote \"");
    }
    if message.contains("carriage return") {
        return mistake.help("save the file with LF or CRLF line ends");
    }
    if line.trim_start().starts_with("```") {
        return mistake.help("this line is a Markdown fence that was copied with the spec; delete it");
    }
    let outside_strings = line.split(['"', '\'', '#']).next().unwrap_or("");
    if let Some((offset, space)) = outside_strings.match_indices(|c: char| c.is_whitespace() && !c.is_ascii()).next() {
        let span = Span::of(line_start + offset..line_start + offset + space.len());
        let message = format!("this is a no-break or other special space, {}", space.escape_unicode());
        return Mistake::new(span, message).help("outside a string, type a plain space");
    }
    let Some((key, value)) = line.split_once('=').filter(|_| line.len() <= 200) else { return mistake };
    let (key, value) = (key.trim(), value.split('#').next().unwrap_or("").trim());
    if key.ends_with(')') {
        mistake.help("definitions go inside one string: define = \"\"\" ... \"\"\"")
    } else if value.starts_with('"') && value.matches('"').count() == 1 {
        mistake.help("close the string with \", or use \"\"\" at both ends for several lines")
    } else if value.is_empty() || value.contains(['"', '\'']) {
        mistake
    } else if value.starts_with(['[', '{']) {
        mistake.help("inside brackets, whatever is not a plain number goes in quotes, as in \"2^64\"")
    } else if value.contains(',') && key == "bound" {
        mistake.help(format!("group digits with `_`: {key} = {}", value.replace(',', "_")))
    } else {
        mistake.help(format!("whatever is not a plain number goes in quotes: {key} = \"{value}\""))
    }
}
