//! A report's checksum, which shows damage and careless edits. A forger can recompute it.
//!
//! It is the SHA-256 of the report in a form that survives other tools: compact JSON without null fields, with sorted
//! keys, and with every number as a double. It leaves out itself, the times and the machine, so that two runs with the
//! same results have the same checksum.

use serde_json::Value;
use upto_lang::fingerprint::sha256;
use upto_report::Report;

/// The one release that wrote no checksum.
const UNSEALED_RELEASE: &str = "0.1.0";

/// Whether a report is as `upto` wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integrity {
    /// It matches its checksum.
    Intact,
    /// It is from before there were checksums.
    Unsealed,
    /// It does not match its checksum, or has lost it.
    Altered,
}

impl Integrity {
    /// What is wrong with an altered report.
    pub const COMPLAINT: &str = "it does not match its checksum, so it was changed or damaged after upto wrote it";

    /// Of a report as it was read. The JSON is hashed, and not the types, which may have gained fields since.
    pub(super) fn of(json: Value) -> Self {
        let Some(stated) = json["checksum"].as_str().map(String::from) else {
            return if json["tool"]["version"] == UNSEALED_RELEASE { Self::Unsealed } else { Self::Altered };
        };
        if stated == checksum(json) { Self::Intact } else { Self::Altered }
    }
}

/// Gives the report the checksum of what it now holds.
pub fn seal(report: &mut Report) {
    report.checksum = serde_json::to_value(&*report).ok().map(checksum);
}

fn checksum(mut json: Value) -> String {
    for place in ["/checksum", "/run/started", "/run/processor", "/run/threads"] {
        json.pointer_mut(place).map(Value::take);
    }
    for claim in json.get_mut("claims").and_then(Value::as_array_mut).into_iter().flatten() {
        claim.get_mut("seconds").map(Value::take);
    }
    make_canonical(&mut json);
    sha256(json.to_string().as_bytes())
}

fn make_canonical(json: &mut Value) {
    match json {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.sort_keys();
            fields.values_mut().for_each(make_canonical);
        }
        Value::Array(items) => items.iter_mut().for_each(make_canonical),
        Value::Number(number) => *json = number.as_f64().into(),
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
}
