//! Tells other tools' files from specs and reports. In doubt a file is ours, so that its reader says what is wrong.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::{Table, Value};
use upto_checker::internal::{MAX_SPEC_BYTES, decode};

/// A larger JSON file is not looked into.
const MAX_JSON_BYTES: u64 = 64 << 20;

/// Files that may be empty, or have keys that their user named, such as a dependency `folds`.
const OTHER_TOOLS: &[&str] = &[
    "Cargo.toml",
    "Manifest.toml",
    "Project.toml",
    "clippy.toml",
    "lakefile.toml",
    "mise.toml",
    "pixi.toml",
    "poetry.toml",
    "pyproject.toml",
    "ruff.toml",
    "rustfmt.toml",
    "uv.toml",
];

/// Whether the file is sound TOML with no trace of a spec, even a misspelt one.
pub fn is_no_spec(path: &Path) -> bool {
    let Some(top) = read(path, MAX_SPEC_BYTES).and_then(|text| text.parse::<Table>().ok()) else { return false };
    if top.iter().any(|(key, value)| opens_a_spec(key, value)) {
        return false;
    }
    let is_just_begun = top.keys().all(|key| resembles(key, &["title", "source", "description", "format"]));
    OTHER_TOOLS.iter().any(|name| path.ends_with(name)) || !(is_just_begun || has_mathematics(&top))
}

/// Whether the file is sound JSON with no trace of a report.
pub fn is_no_report(path: &Path) -> bool {
    let json = read(path, MAX_JSON_BYTES).and_then(|text| text.parse::<serde_json::Value>().ok());
    json.is_some_and(|json| json["tool"]["name"] != "upto" && (json["spec"].is_null() || json["claims"].is_null()))
}

fn read(path: &Path, limit: u64) -> Option<String> {
    let mut bytes = Vec::new();
    let length = File::open(path).ok()?.take(limit + 1).read_to_end(&mut bytes).ok()?;
    decode(&bytes).ok().filter(|_| length as u64 <= limit)
}

/// Whether this is one of a spec's own keys at the top, or what people write in its place.
fn opens_a_spec(key: &str, value: &Value) -> bool {
    let has_named_tables = value.as_table().is_some_and(|table| table.values().any(Value::is_table));
    resembles(key, &["claim", "claims", "conjecture", "theorem"])
        || value.is_str() && resembles(key, &["define", "definition"])
        || has_named_tables && resembles(key, &["game", "data", "word"])
}

/// Whether a table at any depth has a key of a claim or a game, whatever the table is called.
fn has_mathematics(table: &Table) -> bool {
    table.iter().any(|(key, value)| match value {
        Value::Table(inner) => has_mathematics(inner),
        Value::Array(items) if items.iter().filter_map(Value::as_table).any(has_mathematics) => true,
        // Other tools have a `for` too, but not one that gives a variable its range.
        Value::String(text) if resembles(key, &["for", "forall"]) => text.contains(['<', '>']) || text.contains(" in "),
        Value::String(_) if resembles(key, &["holds", "statement", "octal"]) => true,
        _ => ["holds", "moves", "counterexample"].contains(&key.as_str()),
    })
}

/// Whether one slip of the keys, or capitals, would turn one of the words into `key`.
fn resembles(key: &str, words: &[&str]) -> bool {
    let key = key.to_lowercase();
    words.iter().any(|word| key.len() <= word.len() + 4 && strsim::osa_distance(&key, word) <= 1)
}
