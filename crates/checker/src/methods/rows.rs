//! Tests a list of points in compiled code.

use upto_lang::Value;
use upto_lang::reference::Outcome;
use upto_native::Precision;

use crate::engine::{Evaluator, Worker};
use crate::points::Place;
use crate::search::Searched;

/// Points in their order, end to end.
#[derive(Clone, Copy)]
pub(super) struct Rows<'r> {
    pub words: &'r [i64],
    pub width: usize,
    /// How many words of a row are the swept variables of the claim as it was written.
    pub variables: usize,
}

/// Says whether the search is over.
pub(super) fn test_rows(evaluator: &mut Evaluator, worker: &Worker, rows: Rows, found: &mut Searched) -> bool {
    let (Rows { words, width, variables }, mut next) = (rows, 0);
    while next < words.len() / width {
        let native = evaluator.native.clone();
        let run = native
            .borrow_mut()
            .runner(Precision::Narrow)
            .map(|runner| (runner.test_rows(words, width, next), runner.reached()));
        let (index, known) = match run {
            Some((Ok(None), _)) => return false,
            Some((Ok(Some((index, fails))), _)) => (index, fails.then_some(Ok(Outcome::Fails))),
            Some((Err(halt), index)) => (index as usize, Some(Err(halt.into()))),
            None => (next, None),
        };
        let row = &words[index * width..][..width];
        let size = row[..variables].iter().copied().max().unwrap_or_default();
        let mut place = Place { size: size.into(), point: row.iter().copied().map(Value::from).collect() };
        let result = known.unwrap_or_else(|| evaluator.test(&[Precision::Wide], &place, worker).0);
        place.point.truncate(variables);
        if found.note(|| place, result, worker.wanted) {
            return true;
        }
        next = index + 1;
    }
    false
}
