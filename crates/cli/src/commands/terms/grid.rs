//! Terms laid out in rows and columns, as a paper prints them.

use std::collections::{BTreeMap, BTreeSet};

use upto_checker::internal::Value;
use upto_report::text;

use super::format::Refusal;

/// Far more than anyone reads. With these, the grid needs no share of `--memory`.
const MOST_CELLS: usize = 100_000;
const MOST_BYTES: usize = 8 << 20;

/// The first variable labels the rows and the second the columns. A lone variable labels the columns of one row.
#[derive(Default)]
pub struct Grid {
    pub variables: Vec<String>,
    /// On one line.
    pub expression: String,
    columns: BTreeSet<Value>,
    rows: BTreeMap<Option<Value>, BTreeMap<Value, String>>,
    widest: usize,
}

impl Grid {
    pub fn new(variables: &[String], expression: &str) -> Self {
        let expression = text::visible(&expression.split_whitespace().collect::<Vec<_>>().join(" "));
        Self { variables: variables.to_vec(), expression, ..Self::default() }
    }

    pub fn add(&mut self, point: &[Value], cell: String) -> Result<(), Refusal> {
        let Some((column, row)) = point.split_last() else { return Ok(()) };
        let row = row.first().cloned();
        let rows = self.rows.len() + usize::from(!self.rows.contains_key(&row));
        let cells = rows * (self.columns.len() + usize::from(!self.columns.contains(column)));
        self.widest = self.widest.max(cell.len());
        if cells > MOST_CELLS || cells * self.widest > MOST_BYTES {
            let limits = format!("{MOST_CELLS} cells and {} MiB", MOST_BYTES >> 20);
            return Err(Refusal::Unfit(format!("a table has at most {limits}; narrow --for, or use --format csv")));
        }
        self.columns.insert(column.clone());
        self.rows.entry(row).or_default().insert(column.clone(), cell);
        Ok(())
    }

    pub fn column_labels(&self) -> Vec<String> {
        self.columns.iter().map(Value::to_string).collect()
    }

    /// The label of each row, if there are two variables, and its cells up to the last that has a term.
    pub fn rows(&self) -> impl Iterator<Item = (Option<String>, Vec<Option<&str>>)> {
        self.rows.iter().map(|(label, cells)| {
            let reached = self.columns.iter().take_while(|&column| Some(column) <= cells.keys().next_back());
            (
                label.as_ref().map(Value::to_string),
                reached.map(|column| cells.get(column).map(String::as_str)).collect(),
            )
        })
    }

    pub fn text(&self) -> String {
        let labels = self.column_labels();
        let mut lines = vec![(self.variables.join("\\"), labels.iter().map(String::as_str).collect::<Vec<_>>())];
        lines.extend(self.rows().map(|(label, cells)| {
            (
                label.unwrap_or_else(|| self.expression.clone()),
                cells.into_iter().map(|cell| cell.unwrap_or(".")).collect(),
            )
        }));
        let margin = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        let width_of = |column| {
            lines.iter().filter_map(|(_, cells)| cells.get(column)).map(|cell: &&str| cell.chars().count()).max()
        };
        let mut widths: Vec<usize> = (0..labels.len()).filter_map(width_of).collect();
        // One space would not tell the cells from the items in them.
        if lines.iter().flat_map(|(_, cells)| cells).any(|cell| cell.contains(' ')) {
            widths.iter_mut().for_each(|width| *width += 2);
        }
        let padded = |text: &str, width: usize| " ".repeat(width - text.chars().count()) + text;
        let mut lines: Vec<_> = lines
            .iter()
            .map(|(label, cells)| {
                let cells: String = cells.iter().zip(&widths).map(|(cell, width)| padded(cell, width + 1)).collect();
                format!("{} |{cells}\n", padded(label, margin))
            })
            .collect();
        lines.insert(
            1,
            format!("{}+{}\n", "-".repeat(margin + 1), "-".repeat(widths.iter().sum::<usize>() + widths.len())),
        );
        lines.concat()
    }
}
