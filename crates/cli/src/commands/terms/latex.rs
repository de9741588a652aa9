//! A grid as a `tabular` that needs no package.

use super::grid::Grid;

pub fn tabular(grid: &Grid) -> String {
    let labels = grid.column_labels();
    let corner = grid.variables.iter().map(|variable| name(variable)).collect::<Vec<_>>().join(r" $\backslash$ ");
    let line = |label: String, cells: Vec<String>| format!("{} \\\\\n", [vec![label], cells].concat().join(" & "));
    let mut text = format!("\\begin{{tabular}}{{r|{}}}\n", "r".repeat(labels.len()));
    text += &line(corner, labels.iter().map(|label| value(label)).collect());
    text += "\\hline\n";
    for (label, cells) in grid.rows() {
        let label = label.map_or_else(|| name(&grid.expression), |label| value(&label));
        text += &line(label, cells.into_iter().map(|cell| cell.map(value).unwrap_or_default()).collect());
    }
    text + "\\end{tabular}\n"
}

/// The user's text stays text: no character of it is a command.
fn name(text: &str) -> String {
    if text.len() == 1 && text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return format!("${text}$");
    }
    let escaped = text.chars().map(|c| match c {
        '\\' | '{' | '}' | '$' | '&' | '#' | '^' | '_' | '%' | '~' | ';' | '"' => format!("\\symbol{{{}}}", c as u32),
        _ if c.is_ascii() => c.into(),
        // Plain LaTeX stops at most other characters.
        _ => format!("U+{:04X}", c as u32),
    });
    format!("\\texttt{{{}}}", escaped.collect::<String>())
}

/// From a value as `upto` prints it.
fn value(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return text.into();
    }
    let mut math = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let figures = |text: &str| text.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(text.len());
        let (piece, length) = if let Some(radicand) = rest.strip_prefix("sqrt(") {
            (format!(r"\sqrt{{{}}}", &radicand[..figures(radicand)]), "sqrt()".len() + figures(radicand))
        } else if let Some(truth) = ["true", "false"].into_iter().find(|truth| rest.starts_with(truth)) {
            (format!(r"\mathrm{{{truth}}}"), truth.len())
        } else if let Some(exponent) = rest.strip_prefix('e') {
            (format!(r" \cdot 10^{{{}}}", &exponent[..figures(exponent)]), 1 + figures(exponent))
        } else {
            (
                match next {
                    '*' => String::new(),
                    '±' => r"\pm".into(),
                    _ => next.into(),
                },
                next.len_utf8(),
            )
        };
        math += &piece;
        rest = &rest[length..];
    }
    format!("${math}$")
}
