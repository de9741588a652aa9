//! Replies in JSON: an object with `results`, a bare array of entries, or a lone entry.

use serde_json::Value;

use super::{Fault, Sequence, comma_separated, offset};
use crate::BadInput;

pub fn read(text: &str) -> Result<Sequence, Fault> {
    let reply: Value = serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        Fault::at(error.line(), format!("invalid JSON at column {}: {cause}", error.column()))
    })?;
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
        number: number(entry),
        name: entry["name"].as_str().map(str::to_owned),
    })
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
