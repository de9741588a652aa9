//! How large a spec may be. Each limit is far above real use, and keeps loading quick and small.

use super::mistake::{Mistake, Outcome};
use crate::Span;

/// UTF-16 text can grow by half when it is decoded, so this admits every file that may be read.
const MAX_TEXT_BYTES: usize = 24 << 20;
/// The TOML parser keeps a hundred bytes or so for each token.
const MAX_TOML_TOKENS: usize = 2_000_000;
/// For all the expressions of a spec together.
pub const MAX_CODE_BYTES: usize = 2 << 20;
/// For definitions, games, data tables and claims, each.
const MAX_ITEMS: usize = 20_000;
pub const MAX_TERM_DIGITS: usize = 100_000;
pub const MAX_OCTAL_DIGITS: usize = 1000;
/// Bounds are written out in full, in reports and at each checkpoint.
pub const MAX_BOUND_POWER_OF_TEN: usize = 10_000;
/// For working out a bound or a recorded counterexample.
pub const LITERAL_STEPS: u64 = 10_000_000;

pub fn check_text(text: &str) -> Outcome<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Mistake::new(Span::default(), "the text is too large for a spec"));
    }
    if text.len() > MAX_TOML_TOKENS && toml_parser::Source::new(text).lex().nth(MAX_TOML_TOKENS).is_some() {
        let message = format!("a spec may hold {MAX_TOML_TOKENS} TOML tokens at most");
        return Err(Mistake::new(Span::default(), message).help("put a long list of terms into a data file"));
    }
    Ok(())
}

/// `spans` has the place of each item of one kind.
pub fn check_count(plural: &str, mut spans: impl Iterator<Item = Span>) -> Outcome<()> {
    match spans.nth(MAX_ITEMS) {
        Some(span) => Err(Mistake::new(span, format!("a spec may hold {MAX_ITEMS} {plural} at most"))),
        None => Ok(()),
    }
}
