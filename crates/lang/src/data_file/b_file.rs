//! B-files: an index and a term on each line, and comments after `#`.

use super::indexed::{IndexedTerm, in_order};
use super::{Fault, Gaps, Sequence, lines};

/// `None` if some line is not two numbers.
pub fn read(text: &str, gaps: Gaps) -> Option<Result<Sequence, Fault>> {
    let is_figures = |word: &&str| word.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | '−' | '+'));
    let mut terms = Vec::new();
    for (number, line) in lines(text) {
        let mut words = line.split_once('#').map_or(line, |(before, _)| before).split_whitespace();
        if let Some(index) = words.next() {
            let (index, term) = Some(index).filter(is_figures).zip(words.next().filter(is_figures))?;
            terms.push(words.next().is_none().then(|| IndexedTerm::read(number, &[index], term))?);
        }
    }
    Some(terms.into_iter().collect::<Result<_, _>>().and_then(|terms| in_order(terms, gaps)))
}
