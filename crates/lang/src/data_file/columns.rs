//! A term on each row, alone or after its one or two indices.

use rustc_hash::FxHashSet;

use super::headings::{self, Indices, is_a_letter, mentions, names_terms};
use super::indexed::{IndexedTerm, in_any_order, in_order};
use super::integers::{integer, is_meant_as_a_number, ungrouped};
use super::rows::Row;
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
        [only] if heading.is_none_or(|header| !names_terms(header.cell(only))) => {}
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
        return Err(headings::unclear(header));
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
            if !names_terms(header.cell(index))
                && !header.cell(index + 1).is_empty()
                && rows[0].cells.len() > index + 1 =>
        {
            Err(Fault::at(rows[0].line, "the column of terms is empty"))
        }
        (&[term], _) => {
            let terms = rows.iter().map(|row| integer(row.cell(term)).map_err(|cause| Fault::at(row.line, cause)));
            terms.collect::<Result<_, _>>().map(Sequence::of)
        }
        (&[first, second], Some(header)) => {
            let names = [header.cell(first), header.cell(second)];
            match headings::indices_among(names[0], names[1]) {
                Some(Indices::First) => in_any_order(indexed(&[first], second)?, gaps),
                Some(Indices::Second) => in_any_order(indexed(&[second], first)?, gaps),
                None => Err(headings::unclear_names(header, names)),
            }
        }
        (&[_, _], None)
            if gaps == Gaps::Allowed
                && rows.iter().all(|row| ungrouped(row.text.trim(), |mark| mark == ',').is_some()) =>
        {
            Err(Fault::at(
                rows[0].line,
                "each comma may follow an index or divide thousands; add a header, or remove them",
            ))
        }
        (&[index, term], None) => in_order(indexed(&[index], term)?, gaps),
        (&[first, second, third], _)
            if let Some([row, column, term]) = two_indices(header, rows, [first, second, third]) =>
        {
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
            + "; keep the indices first, in their order, and then one column of terms, or if this is one list, end each line but the last with a comma",
    )
}

fn is_for_notes(heading: Option<&Row>, rows: &[Row], column: usize) -> bool {
    let name = heading.map_or("", |header| header.cell(column)).to_lowercase();
    let is_named_so = ["note", "comment", "remark", "source"].iter().any(|word| name.starts_with(word));
    let mut cells = rows.iter().map(|row| row.cell(column));
    if is_named_so {
        return cells.any(|cell| integer(cell).is_err());
    }
    cells.all(|cell| !cell.contains(char::is_numeric) && !is_meant_as_a_number(cell))
}

/// As `about 1, 5` is.
fn may_be_a_spoilt_row(header: &Row, columns: &[usize]) -> bool {
    let is_a_title = header.filled().next().is_some_and(|first| first.eq_ignore_ascii_case("table"));
    columns.len() > 1
        && header.filled().count() == columns.len()
        && header.filled().any(|cell| integer(cell).is_ok())
        && !is_a_title
}

/// The columns of the two indices and of the term. `None` if the three may be one index and two sequences, or a matrix.
fn two_indices(header: Option<&Row>, rows: &[Row], columns: [usize; 3]) -> Option<[usize; 3]> {
    let [first, second, third] = columns;
    let stays = |pair: &[Row]| pair[0].cell(first) == pair[1].cell(first);
    let Some(header) = header else {
        let index = |row: &Row, column| row.cell(column).parse::<i64>().ok();
        let counts_up = |pair: &[Row]| {
            let column = if stays(pair) { second } else { first };
            index(&pair[0], column).is_some_and(|before| before.checked_add(1) == index(&pair[1], column))
        };
        let is_a_walk = rows.len() > 3 && rows.windows(2).all(counts_up) && rows.windows(2).any(stays);
        return is_a_walk.then_some(columns);
    };
    let names = columns.map(|column| header.cell(column));
    let is_call_at = |name: &str, [a, b]: [&str; 2]| name.replace(' ', "").ends_with(&format!("({a},{b})"));
    if is_call_at(names[2], [names[1], names[0]]) {
        // The columns give the indices one order, and the name of the terms another.
        None
    } else if mentions(names[2], names[0]) && mentions(names[2], names[1]) {
        Some(columns)
    } else if is_call_at(names[0], [names[2], names[1]]) {
        Some([third, second, first])
    } else if names[0].len() > 1 && names_terms(names[0]) {
        (is_a_letter(names[1]) && is_a_letter(names[2])).then_some([second, third, first])
    } else {
        let has_a_repeat = rows.iter().map(|row| row.cell(first)).collect::<FxHashSet<_>>().len() < rows.len();
        (has_a_repeat && !names[1].contains('(')).then_some(columns)
    }
}
