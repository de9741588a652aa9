//! JSON: what `upto terms` prints, or a reply from the OEIS. That is an object with `results`, a bare array of
//! entries, or a lone entry.

use serde_json::Value;

use super::entry::has_tabl;
use super::indexed::{IndexedTerm, in_any_order};
use super::integers::{comma_separated, offset};
use super::{Fault, Gaps, Sequence, lines};
use crate::BadInput;

/// Whether the text starts as JSON with objects does. The second line counts too, so that JSON under a comment or a
/// fence is refused as JSON.
pub fn is_meant(text: &str) -> bool {
    let has_an_object = text.split('{').skip(1).any(|rest| rest.trim_start().starts_with('"'));
    matches!(text.trim(), "null" | "[]")
        || (has_an_object && lines(text).take(2).any(|(_, line)| line.starts_with(['{', '['])))
}

pub fn read(text: &str) -> Result<Sequence, Fault> {
    let reply: Value = serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        Fault::at(error.line(), format!("invalid JSON at column {}: {cause}", error.column()))
    })?;
    if let Some(terms) = reply["terms"].as_array().filter(|_| reply.get("variables").is_some()) {
        return printed_terms(text, terms);
    }
    let entries = match reply.get("results").unwrap_or(&reply) {
        Value::Null => &[],
        Value::Array(entries) => entries.as_slice(),
        entry => std::slice::from_ref(entry),
    };
    let (entry, refuse) = match entries {
        [] => return Err(Fault::of_file("the reply holds no entry; search for one by `id:` and its A-number")),
        [entry] => (entry, |key, cause: BadInput| Fault { line: line_of(text, key, 0), cause: cause.to_string() }),
        _ => return Err(several(text, entries)),
    };
    let data = entry["data"].as_str().filter(|data| !data.trim().is_empty());
    let data = data.ok_or_else(|| refuse("data", "the entry needs `data`, a string of terms and commas".into()))?;
    let first_index = match &entry["offset"] {
        Value::Null => Ok(0),
        Value::String(written) => offset(written),
        other => offset(&other.to_string()),
    };
    Ok(Sequence {
        offset: first_index.map_err(|cause| refuse("offset", cause))?,
        terms: comma_separated(data).map_err(|cause| refuse("data", cause))?,
        indices: Vec::new(),
        is_triangle: entry["keyword"].as_str().is_some_and(has_tabl),
        number: number(entry),
        name: entry["name"].as_str().map(str::to_owned),
    })
}

/// No term is lost from JSON by a slip, so its gaps are those of `--where`.
fn printed_terms(text: &str, terms: &[Value]) -> Result<Sequence, Fault> {
    let written = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut line_numbers = lines(text).flat_map(|(number, line)| line.matches("\"point\"").map(move |_| number));
    let arity = terms.first().and_then(|first| first["point"].as_array()).map_or(0, Vec::len);
    let read = |term: &Value| {
        let line = line_numbers.next().unwrap_or(1);
        let point = term["point"].as_array().filter(|point| point.len() == arity && matches!(arity, 1 | 2));
        let point = point.ok_or_else(|| Fault::at(line, "each `point` must have one index, or each two"))?;
        let point: Vec<_> = point.iter().map(written).collect();
        IndexedTerm::read(line, &point.iter().map(String::as_str).collect::<Vec<_>>(), &written(&term["value"]))
    };
    in_any_order(terms.iter().map(read).collect::<Result<_, _>>()?, Gaps::Allowed)
}

fn number(entry: &Value) -> Option<u32> {
    // Other tools may have saved it as `"A000045"` or `45.0`.
    entry["number"].to_string().trim_matches('"').trim_start_matches('A').trim_end_matches(".0").parse().ok()
}

fn several(text: &str, entries: &[Value]) -> Fault {
    let names: Vec<_> = entries.iter().filter_map(number).take(10).map(|number| format!("A{number:06}")).collect();
    let names = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
    let cause = format!("the reply holds {} entries{names}; search for one by `id:` and its A-number", entries.len());
    Fault { line: line_of(text, "number", 1), cause }
}

/// The line of a key, after passing over `skipped` uses of it. The text is searched, since parsed JSON has no line
/// numbers.
fn line_of(text: &str, key: &str, skipped: usize) -> Option<usize> {
    let (start, _) = text.match_indices(&format!("\"{key}\"")).nth(skipped)?;
    Some(text[..start].matches('\n').count() + 1)
}
