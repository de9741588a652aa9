//! Terms that come with their indices: their order, repeats and gaps.

use super::integers::{index, integer};
use super::{Fault, Gaps, Sequence};

pub struct IndexedTerm {
    line: usize,
    /// One or two numbers.
    index: Vec<i64>,
    term: String,
}

impl IndexedTerm {
    pub fn read(line: usize, indices: &[&str], term: &str) -> Result<Self, Fault> {
        let index = indices.iter().map(|written| index("index", written)).collect::<Result<_, _>>();
        index.and_then(|index| Ok(Self { line, index, term: integer(term)? })).map_err(|cause| Fault::at(line, cause))
    }
}

/// For columns that no header names. Only their order shows that the first holds indices.
pub fn in_order(terms: Vec<IndexedTerm>, gaps: Gaps) -> Result<Sequence, Fault> {
    let ascends = terms.len() < 2 || terms[0].index <= terms[1].index;
    let turns_back =
        |pair: &&[IndexedTerm]| pair[0].index != pair[1].index && (pair[0].index < pair[1].index) != ascends;
    if let Some([before, after]) = terms.windows(2).find(turns_back) {
        let (before, line, after) = (before.index[0], after.line, after.index[0]);
        return Err(Fault::at(line, format!("the indices must ascend or descend, but {after} follows {before}")));
    }
    in_any_order(terms, gaps)
}

/// A table of two indices may have any shape.
pub fn in_any_order(mut terms: Vec<IndexedTerm>, gaps: Gaps) -> Result<Sequence, Fault> {
    terms.sort_by(|a, b| a.index.cmp(&b.index));
    let mut is_consecutive = terms.iter().all(|term| term.index.len() == 1);
    for [before, after] in terms.array_windows() {
        match (&before.index[..], &after.index[..]) {
            (index, next) if index == next => {
                let index = index.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
                return Err(Fault::at(after.line, format!("the index {index} is repeated")));
            }
            (&[index], &[next]) if next != index + 1 && gaps == Gaps::Refused => {
                let cause = format!("there is a gap in the indices: {next} follows {index}");
                return Err(Fault::at(after.line, cause + "; if terms are left out on purpose, add `gaps = true`"));
            }
            (index, next) => is_consecutive &= next[0] == index[0] + 1,
        }
    }
    let offset = terms.first().map_or(0, |first| first.index[0]);
    let (indices, terms) = terms.into_iter().map(|term| (term.index, term.term)).unzip();
    Ok(Sequence { offset, indices: if is_consecutive { Vec::new() } else { indices }, ..Sequence::of(terms) })
}
