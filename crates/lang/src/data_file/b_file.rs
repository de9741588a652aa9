//! B-files: an index and a term on each line, and comments after `#`. Programs also print `1: 5` or `a(1) = 5`.

use super::indexed::{IndexedTerm, in_order};
use super::{Fault, Gaps, Sequence, lines};

/// `None` if some line is not two numbers.
pub fn read(text: &str, gaps: Gaps) -> Option<Result<Sequence, Fault>> {
    let is_figures = |word: &&str| word.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | '−' | '+'));
    let mut terms = Vec::new();
    for (number, line) in lines(text) {
        let line = line.split_once('#').map_or(line, |(before, _)| before);
        let (index, term) = match line.split_once([':', '=']) {
            Some((left, term)) => (argument(left.trim()), term.trim_end().trim_end_matches([',', ';'])),
            None => (line, ""),
        };
        let mut words = index.split_whitespace().chain(term.split_whitespace());
        if let Some(index) = words.next() {
            let (index, term) = Some(index).filter(is_figures).zip(words.next().filter(is_figures))?;
            terms.push(words.next().is_none().then(|| IndexedTerm::read(number, &[index], term))?);
        }
    }
    Some(terms.into_iter().collect::<Result<_, _>>().and_then(|terms| in_order(terms, gaps)))
}

/// The `1` of `a(1)`.
fn argument(text: &str) -> &str {
    let call = text.split_once('(').filter(|(name, _)| name.starts_with(char::is_alphabetic) && !name.contains(' '));
    call.and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or(text)
}
