//! From text to tokens.

use upto_number::Number;

use super::slips;
use crate::load::mistake::Mistake;
use crate::text::excerpt::quoted;
use crate::{Source, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Number(Number),
    Name(&'a str),
    /// A keyword or a sign, in its usual spelling.
    Symbol(&'static str),
    /// Reported when the parser gets here, so that mistakes come in the order of the text.
    Bad(Box<Mistake>),
    End,
}

const KEYWORDS: &[&str] =
    &["and", "else", "false", "for", "if", "iff", "implies", "in", "let", "not", "or", "then", "true"];

/// The first match counts, so a sign must come before any that is a prefix of it.
const SIGNS: &[&str] = &[
    "==", "!=", "<=", ">=", "//", "..", "<", ">", "=", "+", "-", "*", "/", "%", "^", "(", ")", "{", "}", "[", "]", ",",
    ";", ".",
];

/// Spellings from papers and other languages that can mean only one thing.
const SYNONYMS: &[(&str, &str)] = &[
    ("**", "^"),
    ("≤", "<="),
    ("⩽", "<="),
    ("≥", ">="),
    ("⩾", ">="),
    ("≦", "<="),
    ("≧", ">="),
    ("≠", "!="),
    ("‐", "-"),
    ("‑", "-"),
    ("∕", "/"),
    ("∙", "*"),
    ("−", "-"),
    ("–", "-"),
    ("·", "*"),
    ("⋅", "*"),
    ("×", "*"),
    ("∗", "*"),
    ("∈", "in"),
];

const PHI: [char; 4] = ['φ', 'ϕ', '𝜑', '𝜙'];

fn starts_name(character: char) -> bool {
    character == '_' || character.is_alphabetic() && !PHI.contains(&character) && slips::script(character).is_none()
}

fn word(text: &str) -> &str {
    let end = text.find(|character: char| !starts_name(character) && !character.is_ascii_digit());
    &text[..end.unwrap_or(text.len())]
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && word(text) == text && !KEYWORDS.contains(&text)
}

/// The tokens of `whole`, the last of which is [`Token::End`].
pub fn tokens(source: &Source, whole: Span) -> Vec<(Token<'_>, Span)> {
    let mut tokens: Vec<(Token, Span)> = Vec::new();
    let mut rest = source.written(whole).trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if first == '#' && !is_length_sign(rest, tokens.last(), source, whole.end) {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            let start = whole.end as usize - rest.len();
            let (token, length) = token(rest, first);
            let span = Span::of(start..start + length);
            tokens.push((token.unwrap_or_else(|mistake| Token::Bad(Box::new(Mistake { span, ..mistake }))), span));
            length
        };
        rest = rest[length..].trim_start();
    }
    let end = tokens.last().map_or(whole.start, |last| last.1.end);
    tokens.push((Token::End, Span { start: end, end }));
    tokens
}

/// Whether `rest` starts with the length operator `#`, as in PARI's `2*#divisors(n)`. Read as a comment, it would
/// silently make the next line the operand.
fn is_length_sign(rest: &str, before: Option<&(Token, Span)>, source: &Source, end: u32) -> bool {
    let Some((Token::Symbol(sign), span)) = before else { return false };
    let gap = source.written(Span { start: span.end, end: end - rest.len() as u32 });
    let operand = &rest[1..];
    matches!(*sign, "=" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "//" | "%" | "^")
        && !gap.contains('\n')
        && operand[word(operand).len()..].starts_with(['(', '[', '{'])
}

/// The token at the start of `text`, and its length.
fn token(text: &str, first: char) -> (Result<Token<'_>, Mistake>, usize) {
    if first.is_ascii_digit() {
        return number(text);
    }
    if PHI.contains(&first) {
        return (Ok(Token::Name("phi")), first.len_utf8());
    }
    if starts_name(first) {
        let word = word(text);
        let keyword = KEYWORDS.iter().find(|keyword| **keyword == word);
        return (Ok(keyword.map_or(Token::Name(word), |keyword| Token::Symbol(keyword))), word.len());
    }
    let mut spellings = SYNONYMS.iter().copied().chain(SIGNS.iter().map(|&sign| (sign, sign)));
    let known = spellings.find(|(written, _)| text.starts_with(written));
    let foreign = slips::foreign_sign(text).filter(|(sign, _)| known.is_none_or(|known| sign.len() > known.0.len()));
    let refuse = |sign: &str| Mistake::new(Span::default(), format!("{} has no meaning in a spec", quoted(sign)));
    match (foreign, known) {
        (Some((sign, help)), _) => (Err(refuse(sign).help(help)), sign.len()),
        (None, Some((written, sign))) => (Ok(Token::Symbol(sign)), written.len()),
        (None, None) => (Err(refuse(&text[..first.len_utf8()]).help(slips::stray(first))), first.len_utf8()),
    }
}

fn number(text: &str) -> (Result<Token<'_>, Mistake>, usize) {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let digits_end = |mut at: usize| {
        while is_digit(at) || bytes.get(at) == Some(&b'_') && is_digit(at + 1) {
            at += 1;
        }
        at
    };
    let mut end = digits_end(0);
    if bytes.get(end) == Some(&b'.') && is_digit(end + 1) {
        end = digits_end(end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if is_digit(exponent) {
            end = digits_end(exponent);
        }
    }
    let (literal, suffix) = (&text[..end], word(&text[end..]));
    let refuse = |message: String| Mistake::new(Span::default(), message);
    let in_other_base = |(prefix, radix): (char, u32)| {
        suffix.strip_prefix(prefix).is_some_and(|digits| u128::from_str_radix(digits, radix).is_ok())
    };
    if literal == "0" && [('x', 16), ('o', 8), ('b', 2)].into_iter().any(in_other_base) {
        let written = &text[..end + suffix.len()];
        return (Err(refuse(format!("{} is not decimal", quoted(written))).help("write it in base 10")), written.len());
    }
    if is_name(suffix) {
        let written = &text[..end + suffix.len()];
        let mistake = refuse(format!("{} is neither a number nor a name", quoted(written)));
        return (
            Err(mistake.help(format!("a product needs its sign: {}", quoted(&format!("{literal}*{suffix}"))))),
            written.len(),
        );
    }
    // Otherwise `{1,000}` would be read as two numbers.
    if bytes[0] == b'0' && is_digit(1) {
        let mistake = refuse(format!("the number {} starts with a zero", quoted(literal)));
        return (Err(mistake.help("drop the zero; to group digits, write `1_000` and not `1,000`")), end);
    }
    let number = literal.parse().map(Number::Small).or_else(|_| Number::from_literal(literal));
    (number.map(Token::Number).map_err(|failure| refuse(failure.to_string())), end)
}
