//! A report's text as Markdown that shows that text and does nothing else.
//!
//! GitHub finds mentions, references, formulas and emoji after it has parsed the Markdown, so a backslash does not
//! stop them. It leaves code alone, so the words that could be any of these become code.

use crate::markup::split_at_code;
use crate::text::{visible, visible_lines};

/// One line of ordinary text, of which at most `characters` are shown.
pub(super) fn prose(text: &str, characters: usize) -> String {
    let text = visible(text);
    let (kept, note) = clipped(text.trim(), characters);
    let mut runs: Vec<(&str, bool)> = Vec::new();
    for (piece, is_code) in split_at_code(kept.trim_end()) {
        if is_code {
            runs.push((piece, true));
        } else {
            runs.extend(piece.split_inclusive(' ').flat_map(split_word).filter(|(run, _)| !run.is_empty()));
        }
    }
    // Two spans side by side would run their backticks together.
    let marked_up = runs.chunk_by(|left, right| left.1 == right.1).map(|alike| {
        let text: String = alike.iter().map(|(run, _)| *run).collect();
        if alike[0].1 { in_backticks(&text) } else { with_backslashes(&text) }
    });
    with_note(without_block_marker(marked_up.collect()), note)
}

/// A word between the punctuation around it, each part with whether it must be code.
fn split_word(word: &str) -> [(&str, bool); 3] {
    let (before, rest) = word.split_at(word.len() - word.trim_start_matches('(').len());
    let (core, after) = rest.split_at(rest.trim_end_matches([' ', ',', '.', ';', ')']).len());
    [(before, false), (core, is_active(core) || rest.to_ascii_lowercase().contains("www.")), (after, false)]
}

/// Whether GitHub or GitLab might make more of the word than text.
fn is_active(word: &str) -> bool {
    let precedes = |marks: &str, next: fn(char) -> bool| {
        word.chars().zip(word.chars().skip(1)).any(|(mark, after)| marks.contains(mark) && next(after))
    };
    let is_commit = |run: &str| {
        run.len() >= 7
            && run.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
            && !run.bytes().all(|byte| byte.is_ascii_digit())
    };
    word.contains(['@', '#', '$', '`'])
        || word.contains("://")
        || word.matches(':').count() > 1
        || word.to_ascii_lowercase().contains("gh-")
        || precedes("!%&~", |after| after.is_alphanumeric() || after == '"')
        || word.split(|character: char| !character.is_alphanumeric()).any(is_commit)
}

fn with_backslashes(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\*_[]<&~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// At the start of a line these would begin a quote, a list or a rule, or one of GitLab's commands such as `/close`.
fn without_block_marker(mut line: String) -> String {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let markers = if digits == 0 { ">-+=:/" } else { ".)" };
    if line[digits..].starts_with(|character| markers.contains(character)) {
        line.insert(digits, '\\');
    }
    line
}

/// One line as code.
pub(super) fn span(text: &str, characters: usize) -> String {
    let text = visible(text);
    let (kept, note) = clipped(&text, characters);
    with_note(in_backticks(kept), note)
}

fn in_backticks(text: &str) -> String {
    // The shortest that will do: GitHub ignores delimiters of over 80, and a span has no room to rule out all those.
    let length = (1..).find(|&length| backtick_runs(text).all(|run| run != length)).unwrap_or(1);
    let (ticks, pad) = ("`".repeat(length), if text.is_empty() || text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// Lines as a block of code, and the blank line that ends it.
pub(super) fn block(language: &str, text: &str, characters: usize) -> String {
    let text = visible_lines(text);
    let (kept, note) = clipped(&text, characters);
    let code = match backtick_runs(kept).max().unwrap_or(0) {
        _ if kept.is_empty() => String::new(),
        // GitHub counts a fence only up to 255, so a long enough run would close any fence.
        200.. => kept.lines().map(|line| format!("    {line}\n")).collect::<String>() + "\n",
        longest => format!("{fence}{language}\n{kept}\n{fence}\n\n", fence = "`".repeat(longest.max(2) + 1)),
    };
    code + &note.map(|note| note + "\n\n").unwrap_or_default()
}

/// A row of a table. A bar ends a cell even inside code.
pub(super) fn row(cells: &[&str]) -> String {
    cells.iter().map(|cell| format!("| {} ", cell.replace('|', "\\|"))).collect::<String>() + "|\n"
}

/// The start of the text, and a note if there is more.
fn clipped(text: &str, characters: usize) -> (&str, Option<String>) {
    let (kept, rest) = text.split_at(text.char_indices().nth(characters).map_or(text.len(), |(index, _)| index));
    (kept, (!rest.is_empty()).then(|| format!("*(shortened: {} more characters)*", rest.chars().count())))
}

fn with_note(text: String, note: Option<String>) -> String {
    note.into_iter().fold(text, |text, note| format!("{text} {note}"))
}

fn backtick_runs(text: &str) -> impl Iterator<Item = usize> {
    text.split(|character| character != '`').map(str::len)
}
