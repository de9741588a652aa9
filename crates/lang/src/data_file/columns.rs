//! A term on each row, alone or after its one or two indices.

use rustc_hash::FxHashSet;

use super::indexed::{IndexedTerm, in_any_order, in_order};
use super::integers::{integer, is_meant_as_a_number};
use super::rows::Row;
use super::table::unclear_heading;
use super::{Fault, Gaps, Sequence};

/// Far more than any table of terms has. It bounds the work on a file of nothing but separators.
const MOST_COLUMNS: usize = 64;

pub fn read(heading: Option<&Row>, rows: &[Row], gaps: Gaps) -> Result<Sequence, Fault> {
    if let Some(row) = rows.iter().find(|row| row.cells.iter().skip(MOST_COLUMNS).any(|cell| !cell.is_empty())) {
        return Err(unclear_columns(row));
    }
    let mut columns: Vec<_> =
        (0..MOST_COLUMNS).filter(|&column| rows.iter().any(|row| !row.cell(column).is_empty())).collect();
    let is_numeric = |&column: &usize| !is_for_notes(heading, rows, column);
    match columns.iter().copied().filter(is_numeric).collect::<Vec<_>>()[..] {
        // Indices beside nothing but text must not pass for terms.
        [] => {}
        [only] if heading.is_none_or(|header| is_a_variable(header.cell(only))) => {}
        _ => columns.retain(is_numeric),
    }
    // pandas and R number the rows in a first column with no name.
    if heading.is_some_and(|header| {
        columns.len() > 2
            && header.cell(columns[0]).is_empty()
            && columns[1..].iter().all(|&column| !header.cell(column).is_empty())
    }) {
        columns.remove(0);
    }
    let header = heading.filter(|header| columns.iter().all(|&column| !header.cell(column).is_empty()));
    if let Some(header) = header.filter(|header| may_be_a_spoilt_row(header, &columns)) {
        return Err(unclear_heading(header));
    }
    if let Some(row) = rows.iter().find(|row| columns.iter().any(|&column| row.cell(column).is_empty())) {
        let (found, widest) = (row.shown(), rows.iter().max_by_key(|row| row.filled().count()).unwrap_or(row));
        let cause = format!("{found} lacks a column that line {} has, in {}", widest.line, widest.shown());
        return Err(Fault::at(row.line, cause + "; a number may be missing, or be split at its thousands"));
    }
    let indexed = |indices: &[usize], term: usize| {
        let read = |row: &Row| {
            IndexedTerm::read(
                row.line,
                &indices.iter().map(|&column| row.cell(column)).collect::<Vec<_>>(),
                row.cell(term),
            )
        };
        rows.iter().map(read).collect::<Result<Vec<_>, _>>()
    };
    match (&columns[..], header) {
        (&[index], Some(header))
            if is_an_index(header.cell(index)) && header.filled().count() == 2 && rows[0].cells.len() > 1 =>
        {
            Err(Fault::at(rows[0].line, "the column of terms is empty"))
        }
        (&[term], _) => {
            let terms = rows.iter().map(|row| integer(row.cell(term)).map_err(|cause| Fault::at(row.line, cause)));
            terms.collect::<Result<_, _>>().map(Sequence::of)
        }
        (&[term, index], Some(header)) if is_an_index(header.cell(index)) && !is_a_variable(header.cell(term)) => {
            in_any_order(indexed(&[index], term)?, gaps)
        }
        (&[index, term], Some(_)) => in_any_order(indexed(&[index], term)?, gaps),
        (&[index, term], None) => in_order(indexed(&[index], term)?, gaps),
        (&[row, column, term], _) if has_two_indices(header, rows, [row, column, term]) => {
            in_any_order(indexed(&[row, column], term)?, gaps)
        }
        _ => Err(unclear_columns(&rows[0])),
    }
}

fn unclear_columns(row: &Row) -> Fault {
    let cause = format!("it is not clear which of the {} columns hold indices and which terms", row.filled().count());
    Fault::at(
        row.line,
        cause
            + "; keep the indices first and then one column of terms, or if this is one list, end each line but the last with a comma",
    )
}

fn is_for_notes(heading: Option<&Row>, rows: &[Row], column: usize) -> bool {
    let name = heading.map_or("", |header| header.cell(column)).to_lowercase();
    let has_no_number =
        |row: &Row| !row.cell(column).contains(char::is_numeric) && !is_meant_as_a_number(row.cell(column));
    ["note", "comment", "remark", "source"].iter().any(|word| name.starts_with(word)) || rows.iter().all(has_no_number)
}

/// As `about 5` is. To pass over it would lose a term, and in a single column would shift all the others.
fn may_be_a_spoilt_row(header: &Row, columns: &[usize]) -> bool {
    let words: Vec<_> = header.filled().flat_map(str::split_whitespace).collect();
    match columns {
        [_] => matches!(words[..], [word, number] if !word.starts_with(char::is_uppercase) && integer(number).is_ok()),
        _ => {
            header.filled().count() == columns.len()
                && header.filled().any(|cell| integer(cell).is_ok())
                && !words[0].eq_ignore_ascii_case("table")
        }
    }
}

fn is_an_index(name: &str) -> bool {
    ["n", "index"].iter().any(|usual| name.eq_ignore_ascii_case(usual))
}

/// `a` is the usual name of the terms.
fn is_a_variable(name: &str) -> bool {
    is_an_index(name) || (name.chars().count() == 1 && !name.eq_ignore_ascii_case("a"))
}

/// Otherwise three columns may be one index and two sequences.
fn has_two_indices(header: Option<&Row>, rows: &[Row], [first, second, term]: [usize; 3]) -> bool {
    let is_named_so = header.is_some_and(|header| {
        let words: Vec<_> = header.cell(term).split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        [first, second].iter().all(|&column| words.contains(&header.cell(column)))
    });
    is_named_so || rows.iter().map(|row| row.cell(first)).collect::<FxHashSet<_>>().len() < rows.len()
}
