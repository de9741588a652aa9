//! Finds the shape of a file of cells: its headings, and whether its terms run across, down, or both.

use super::headings::{self, Indices};
use super::indexed::{IndexedTerm, in_any_order};
use super::integers::{integer, is_meant_as_a_number};
use super::rows::{self, Row};
use super::{Fault, Gaps, Sequence, a_number, columns};
use crate::text::excerpt::quoted;

const ELLIPSES: [&str; 2] = ["...", "…"];

pub fn read(text: &str, gaps: Gaps) -> Result<Sequence, Fault> {
    let mut rows = rows::split(text)?;
    let is_data = |row: &Row| row.starts_with_a_number() || is_labelled(row) || has_a_corner(row);
    let Some(first) = rows.iter().position(is_data) else {
        if let [indices, terms] = &rows[..]
            && [indices, terms].iter().all(|row| row.cells.len() == 2)
        {
            return two_rows(indices, terms, gaps);
        }
        return Err(Fault::of_file("the file has text but no terms"));
    };
    let mut body = rows.split_off(first);
    // Tables that are joined together repeat their header, and a source may stand under the last.
    body.retain(|row| rows.last().is_none_or(|header| header.cells != row.cells));
    while body.last().is_some_and(is_a_footnote) && body.len() > 1 + usize::from(!body[0].starts_with_a_number()) {
        body.pop();
    }
    let heading = rows.last();
    let is_crowded = |row: &&Row| 2 * row.filled().filter(|cell| integer(cell).is_ok()).count() > row.cells.len();
    if let Some(row) = rows.iter().find(is_crowded).or(heading.filter(|row| headings::may_hold_a_term(row))) {
        return Err(headings::unclear(row));
    }
    match &body[..] {
        [header, rest @ ..]
            if has_a_corner(header) && rest.iter().all(Row::starts_with_a_number) && !rest.is_empty() =>
        {
            grid(header, rest)
        }
        [only] if !only.starts_with_a_number() => labelled_list(only),
        [first, second, ..] if first.filled().next().and_then(a_number).is_some() => {
            Err(Fault::at(second.line, "a second sequence starts here; keep the line of one A-number only"))
        }
        [first, second] if !first.starts_with_a_number() => two_rows(first, second, gaps),
        _ if is_one_list(heading, &body) => {
            let terms = body.iter().map(|row| terms_across(row, 0)).collect::<Result<Vec<_>, _>>()?;
            Ok(Sequence::of_triangle(&terms).unwrap_or_else(|| Sequence::of(terms.concat())))
        }
        _ => columns::read(heading, &body, gaps),
    }
}

fn labelled_list(row: &Row) -> Result<Sequence, Fault> {
    let label: Vec<_> = row.cells.iter().take(after_label(row)).skip_while(|cell| cell.is_empty()).collect();
    if let Some(Err(cause)) =
        label.iter().skip(1).find(|cell| cell.is_empty() || cell.contains(char::is_numeric)).map(|cell| integer(cell))
    {
        return Err(Fault::at(row.line, cause));
    }
    if label[0].rsplit_once(' ').is_some_and(|(_, last)| integer(last).is_ok()) {
        return Err(Fault::at(
            row.line,
            format!("{} may end in the first term; end the label with a colon", quoted(label[0])),
        ));
    }
    let number = a_number(label[0].trim_end_matches(':')).map(|(number, _)| number);
    Ok(Sequence { number, ..Sequence::of(terms_across(row, after_label(row))?) })
}

/// One has the indices and the other the terms, each after its name.
fn two_rows(first: &Row, second: &Row, gaps: Gaps) -> Result<Sequence, Fault> {
    let names = [first, second].map(|row| row.filled().next().unwrap_or_default().trim_end_matches([':', '=', ' ']));
    if integer(names[1]).is_ok() {
        return Err(headings::unclear(first));
    }
    let (indices, terms) = match headings::indices_among(names[0], names[1]) {
        Some(Indices::First) => (first, second),
        Some(Indices::Second) => (second, first),
        None => return Err(headings::unclear_names(first, names)),
    };
    let columns = after_label(indices)..indices.cells.len().max(terms.cells.len());
    let pairs = columns.map(|column| (indices.cell(column), terms.cell(column))).filter(|pair| *pair != ("", ""));
    let read = pairs.map(|(index, term)| IndexedTerm::read(terms.line, &[index], term));
    in_any_order(read.collect::<Result<_, _>>()?, gaps)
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
    // A spreadsheet with an empty column also ends its lines in commas, but gives them all one length and no spaces.
    let is_wrapped = wrapped.iter().all(|row| row.cells.last().is_some_and(String::is_empty))
        && wrapped.iter().any(|row| row.cells.len() != last.cells.len() || row.text.contains(", "))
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
        if skips_a_column(header, row) {
            return Err(Fault::at(row.line, "spaces seem to stand for an empty cell here; write `.` in it"));
        }
        for (column, cell) in
            row.cells.iter().enumerate().skip(1).filter(|(_, cell)| !matches!(cell.as_str(), "" | "."))
        {
            terms.push(IndexedTerm::read(row.line, &[row.cell(0), header.cell(column)], cell)?);
        }
    }
    in_any_order(terms, Gaps::Allowed)
}

/// Whether a short row, spaced to line up with the header, has a term to the right of its column.
fn skips_a_column(header: &Row, row: &Row) -> bool {
    let [labels, terms] = [header, row].map(|row| {
        let characters: Vec<_> = row.text.chars().chain([' ']).collect();
        let is_edge = |&place: &usize| (characters[place] == ' ') != (place == 0 || characters[place - 1] == ' ');
        // The start and the end of each cell after the first.
        let edges: Vec<_> = (0..characters.len()).filter(is_edge).collect();
        edges[edges.len().saturating_sub(2 * (row.cells.len() - 1))..].to_vec()
    });
    let is_spaced = !row.text.contains(['\t', ',', ';', '&']) && row.text.contains("  ");
    is_spaced
        && row.cells.len() < header.cells.len()
        && labels.chunks(2).zip(terms.chunks(2)).any(|(label, term)| term[0] > label[1])
}
