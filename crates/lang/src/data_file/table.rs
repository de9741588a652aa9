//! Finds the shape of a file of cells: its headings, and whether its terms run across, down, or both.

use super::indexed::{IndexedTerm, in_any_order};
use super::integers::{integer, is_meant_as_a_number};
use super::rows::{self, Row};
use super::{Fault, Gaps, Sequence, a_number, columns};

const ELLIPSES: [&str; 2] = ["...", "…"];

pub fn read(text: &str, gaps: Gaps) -> Result<Sequence, Fault> {
    let mut rows = rows::split(text)?;
    let is_data = |row: &Row| row.starts_with_a_number() || is_labelled(row) || has_a_corner(row);
    let Some(first) = rows.iter().position(is_data) else {
        return Err(Fault::of_file("the file has text but no terms"));
    };
    let mut body = rows.split_off(first);
    // Tables that are joined together repeat their header, and a source may stand under the last.
    body.retain(|row| rows.last().is_none_or(|header| header.cells != row.cells));
    while body.last().is_some_and(is_a_footnote) && body.len() > 1 {
        body.pop();
    }
    let heading = rows.last();
    if let Some(crowded) =
        rows.iter().find(|row| 2 * row.filled().filter(|cell| integer(cell).is_ok()).count() > row.cells.len())
    {
        return Err(unclear_heading(crowded));
    }
    match &body[..] {
        [header, rest @ ..]
            if has_a_corner(header) && rest.iter().all(Row::starts_with_a_number) && !rest.is_empty() =>
        {
            grid(header, rest)
        }
        [only] if !only.starts_with_a_number() => {
            let mut skipped = only.cells.iter().take(after_label(only)).skip_while(|cell| cell.is_empty()).skip(1);
            if let Some(Err(cause)) =
                skipped.find(|cell| cell.is_empty() || cell.contains(char::is_numeric)).map(|cell| integer(cell))
            {
                return Err(Fault::at(only.line, cause));
            }
            let number = only.filled().next().and_then(|label| a_number(label.trim_end_matches(':')));
            Ok(Sequence {
                number: number.map(|(number, _)| number),
                ..Sequence::of(terms_across(only, after_label(only))?)
            })
        }
        [first, second, ..] if first.filled().next().and_then(a_number).is_some() => {
            Err(Fault::at(second.line, "a second sequence starts here; keep the line of one A-number only"))
        }
        [indices, terms] if !indices.starts_with_a_number() && after_label(indices) == after_label(terms) => {
            let columns = after_label(indices)..indices.cells.len().max(terms.cells.len());
            let pairs =
                columns.map(|column| (indices.cell(column), terms.cell(column))).filter(|pair| *pair != ("", ""));
            let read = pairs.map(|(index, term)| IndexedTerm::read(terms.line, &[index], term));
            in_any_order(read.collect::<Result<_, _>>()?, gaps)
        }
        _ if is_one_list(heading, &body) => {
            let terms = body.iter().map(|row| terms_across(row, 0)).collect::<Result<Vec<_>, _>>()?;
            Ok(Sequence::of_triangle(&terms).unwrap_or_else(|| Sequence::of(terms.concat())))
        }
        _ => columns::read(heading, &body, gaps),
    }
}

pub fn unclear_heading(row: &Row) -> Fault {
    Fault::at(
        row.line,
        format!("{} may be a heading or hold terms; if it is a heading, start it with `#`", row.shown()),
    )
}

/// The column of the first number.
fn after_label(row: &Row) -> usize {
    let label = row.cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
    (label + 1..row.cells.len()).find(|&column| is_meant_as_a_number(row.cell(column))).unwrap_or(label + 1)
}

/// Whether it is a name and then several numbers.
fn is_labelled(row: &Row) -> bool {
    let rest = || {
        row.cells.iter().skip(after_label(row)).filter(|cell| !cell.is_empty() && !ELLIPSES.contains(&cell.as_str()))
    };
    rest().count() > 1 && rest().all(|cell| is_meant_as_a_number(cell))
}

/// Whether it is the top row of a grid, with `x\y` above the labels of the rows.
fn has_a_corner(row: &Row) -> bool {
    let corner = row.cell(0);
    let has_labels = row.cells.len() > 1 && row.cells[1..].iter().all(|cell| integer(cell).is_ok());
    has_labels && corner.contains(['\\', '/']) && corner.contains(char::is_alphabetic) && !is_meant_as_a_number(corner)
}

fn is_a_footnote(row: &Row) -> bool {
    let words = row.filled().flat_map(str::split_whitespace);
    row.filled().all(|cell| ELLIPSES.contains(&cell)) || (!words.clone().any(is_meant_as_a_number) && words.count() > 1)
}

/// Whether the rows are one list, on one line or wrapped, or are the rows of a triangle.
fn is_one_list(heading: Option<&Row>, body: &[Row]) -> bool {
    let widths: Vec<_> = body.iter().map(|row| row.filled().count()).collect();
    let [wrapped @ .., last] = body else { return false };
    if wrapped.is_empty() {
        return widths[0] > 1 && heading.is_none_or(|header| header.filled().count() != widths[0]);
    }
    // A spreadsheet with an empty column also ends its lines in commas, but gives them all one length.
    let is_wrapped = wrapped.iter().all(|row| row.cells.last().is_some_and(String::is_empty))
        && wrapped.iter().any(|row| row.cells.len() != last.cells.len())
        && widths[0] > 2;
    is_wrapped || (body.len() >= 3 && (1..).zip(widths).all(|(length, width)| width == length))
}

/// The numbers of a row from a column on. Empty cells may stand around them, but not among them.
fn terms_across(row: &Row, from: usize) -> Result<Vec<String>, Fault> {
    let cells = row.cells.get(from..).unwrap_or_default();
    let end = cells
        .iter()
        .rposition(|cell| !cell.is_empty() && !ELLIPSES.contains(&cell.as_str()))
        .map_or(0, |last| last + 1);
    let terms = cells[..end].iter().skip_while(|cell| cell.is_empty()).map(|cell| integer(cell));
    terms.collect::<Result<_, _>>().map_err(|cause| Fault::at(row.line, cause))
}

/// The first index labels the rows and the second the columns. A dot or an empty cell has no term.
fn grid(header: &Row, rows: &[Row]) -> Result<Sequence, Fault> {
    let mut terms = Vec::new();
    for row in rows {
        for (column, cell) in
            row.cells.iter().enumerate().skip(1).filter(|(_, cell)| !matches!(cell.as_str(), "" | "."))
        {
            terms.push(IndexedTerm::read(row.line, &[row.cell(0), header.cell(column)], cell)?);
        }
    }
    in_any_order(terms, Gaps::Allowed)
}
