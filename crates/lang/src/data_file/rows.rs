//! From lines to cells, whatever separates them.

use super::integers::{integer, is_meant_as_a_number, ungrouped};
use super::{Fault, a_number, all_lines, content_lines};
use crate::text::excerpt::quoted;

/// A number may have a comma inside it, so that comes last.
const SEPARATORS: [char; 5] = ['\t', ';', '&', '|', ','];

pub struct Row<'t> {
    pub line: usize,
    /// The line as it stands, for what its spaces tell.
    pub text: &'t str,
    pub cells: Vec<String>,
}

impl Row<'_> {
    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub fn starts_with_a_number(&self) -> bool {
        self.filled().next().is_some_and(is_meant_as_a_number)
    }

    /// For a message.
    pub fn shown(&self) -> String {
        quoted(&self.filled().collect::<Vec<_>>().join(" "))
    }
}

/// The rows that have something in them.
pub fn split(text: &str) -> Result<Vec<Row<'_>>, Fault> {
    let whole: Vec<_> = all_lines(text).collect();
    // The OEIS ends each row of a triangle with a semicolon.
    let without_end = |line| {
        Some(line)
            .filter(|line: &&str| line.matches(';').count() == 1 && text.contains(", "))
            .and_then(|line| line.strip_suffix(';'))
            .unwrap_or(line)
    };
    let lines = content_lines(text).filter(|(_, line)| !is_decoration(line));
    let lines: Vec<_> = lines.map(|(number, line)| (number, without_end(line))).collect();
    let mut rows = if text.contains("-+-") && lines.iter().all(|(_, line)| !line.starts_with('|')) {
        lines.iter().map(|&(line, text)| Row { line, text: whole[line - 1], cells: cells_of_grid(text) }).collect()
    } else {
        separated(&whole, &lines)?
    };
    rows.retain(|row| row.filled().next().is_some());
    Ok(rows)
}

/// A rule, a command of LaTeX, or Excel's word on its separator.
fn is_decoration(line: &str) -> bool {
    let is_rule = line.len() > 2 && line.chars().all(|c| "-+=|: ".contains(c));
    let is_command = line.strip_prefix('\\').is_some_and(|name| {
        ["begin", "end", "hline", "toprule", "midrule", "bottomrule"].iter().any(|command| name.starts_with(command))
    });
    is_rule || (is_command && !line.contains('&')) || line.starts_with("sep=")
}

/// A label, a bar, and numbers between spaces.
fn cells_of_grid(text: &str) -> Vec<String> {
    let (label, numbers) = text.rsplit_once('|').unwrap_or((text, ""));
    std::iter::once(label.trim()).chain(numbers.split_whitespace()).map(str::to_owned).collect()
}

/// The first that half of the lines of numbers have outside quotes; or else a space.
fn separator(lines: &[(usize, &str)]) -> char {
    let with =
        |test: fn(&str) -> bool| lines.iter().map(|(_, line)| *line).filter(|line| test(line)).collect::<Vec<_>>();
    let mut telling = with(is_meant_as_a_number);
    if telling.is_empty() {
        telling = with(|line| line.contains(char::is_numeric));
    }
    let has = |line: &str, separator: char| line.split('"').step_by(2).any(|unquoted| unquoted.contains(separator));
    let is_usual = |&separator: &char| 2 * telling.iter().filter(|line| has(line, separator)).count() >= telling.len();
    SEPARATORS.into_iter().find(is_usual).unwrap_or(' ')
}

fn separated<'t>(whole: &[&'t str], lines: &[(usize, &str)]) -> Result<Vec<Row<'t>>, Fault> {
    let separator = separator(lines);
    let prepared = lines.iter().map(|&(number, line)| match separator {
        ' ' => line.split_whitespace().collect::<Vec<_>>().join(" "),
        '&' => line.replace("\\hline", "").trim_end().trim_end_matches('\\').replace('$', ""),
        // The lines come trimmed, and these tabs are empty cells.
        '\t' => whole[number - 1].chars().take_while(|&c| c == '\t').chain(line.chars()).collect(),
        _ => line.to_owned(),
    });
    let prepared = prepared.collect::<Vec<_>>().join("\n");
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(prepared.as_bytes());
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(Fault::of_file)?;
        let place = record.position().map_or(0, |position| position.line() as usize - 1);
        let line = lines[place].0;
        // This is how a program writes an empty cell of a lone column. To pass over it would shift the later terms.
        if record.iter().eq([""])
            && separator == ' '
            && lines.get(place + 1).is_some_and(|next| is_meant_as_a_number(next.1))
        {
            return Err(Fault::at(line, "a term is missing; if this is only an empty row, remove it"));
        }
        check_commas(&record, separator).map_err(|cause| Fault::at(line, cause))?;
        let mut cells: Vec<_> = record.iter().map(bare).collect();
        if let Some([label, number]) = cells.first().and_then(|first| label_and_number(first)) {
            cells.splice(..1, [label, number]);
        }
        rows.push(Row { line, text: whole[line - 1], cells });
    }
    Ok(rows)
}

/// The two parts of `Primes: 2` or `A000040 2`, which no separator divides.
fn label_and_number(cell: &str) -> Option<[String; 2]> {
    let after_a_number = || a_number(cell).map(|(_, rest)| cell.len() - rest.len());
    let (label, number) = cell.split_at(cell.rfind([':', '=']).map(|mark| mark + 1).or_else(after_a_number)?);
    let parts = [label, number].map(|part| part.trim().to_owned());
    (label.contains(char::is_alphabetic) && integer(&parts[1]).is_ok()).then_some(parts)
}

/// Refuses a comma that could have either of two meanings.
fn check_commas(record: &csv::StringRecord, separator: char) -> Result<(), String> {
    let is_grouped = |text: &str| ungrouped(text.trim().trim_start_matches(['-', '−']), |mark| mark == ',').is_some();
    let cells: Vec<_> = record.iter().collect();
    let (doubtful, meanings) = match separator {
        ';' => (cells.iter().find(|cell| is_grouped(cell)).map(|cell| cell.to_string()), "a decimal"),
        ',' if cells.iter().skip(1).any(|cell| cell.starts_with(' ')) => {
            (cells.windows(2).map(|pair| pair.join(",")).find(|pair| is_grouped(pair)), "two numbers")
        }
        _ => (None, ""),
    };
    doubtful.map_or(Ok(()), |text| {
        Err(format!(
            "{} may be {meanings} or have a comma between its thousands; save it with digits alone",
            quoted(text.trim())
        ))
    })
}

/// Without the marks that keep a long number as text in a spreadsheet.
fn bare(cell: &str) -> String {
    let cell = cell.trim();
    cell.strip_prefix("=\"").unwrap_or(cell).trim_matches(['"', '\'']).trim().to_owned()
}
