//! The shell command that checks a claim again. People paste it, so no word of a report may act as shell syntax.

use crate::text::visible;
use crate::{ClaimReport, Report};

/// One line, for a POSIX shell.
pub(crate) fn reproduction(report: &Report, claim: &ClaimReport) -> String {
    let path = &report.spec.path;
    let path = if path.starts_with('-') { format!("./{path}") } else { path.clone() };
    let mut command = format!("upto check {}", quoted(&path));
    let mut option = |name: &str, value: &str| {
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        command += &format!(" --{name}{joint}{}", quoted(value));
    };
    for (name, value) in &report.spec.set {
        option("set", &format!("{name}={value}"));
    }
    option("claim", &claim.name);
    if let Some(bound) = bound(claim) {
        option("bound", &compact(bound));
    }
    if let Some(points) = claim.counterexamples.as_ref().filter(|points| !points.is_empty()) {
        option("counterexamples", &points.len().to_string());
    }
    if let Some(shard) = report.run.shard {
        option("shard", &shard.to_string());
    }
    command
}

/// The bound asked for; for a sweep that only time limited, the size that it reached.
fn bound(claim: &ClaimReport) -> Option<&String> {
    let reached = [
        claim.searched_up_to.as_ref(),
        claim.counterexample.as_ref().and_then(|found| found.size.as_ref()),
        claim.error.as_ref().and_then(|error| error.size.as_ref()),
        claim.verified_up_to.as_ref(),
    ];
    claim.bound.as_ref().or(claim.first_size.as_ref().and(reached.into_iter().flatten().next()))
}

/// `25000000` as `25e6`.
fn compact(bound: &str) -> String {
    let significant = bound.trim_end_matches('0');
    match bound.len() - significant.len() {
        zeros @ 5.. if significant.parse::<u64>().is_ok() => format!("{significant}e{zeros}"),
        _ => bound.into(),
    }
}

fn quoted(word: &str) -> String {
    if let Ok(quoted) = shlex::try_quote(word)
        && visible(word) == word
    {
        return quoted.into_owned();
    }
    // Control characters act on a terminal even between quotes, so they are spelled out.
    let spelled = |byte: u8| match byte {
        b'.' | b'/' | b'=' | b'-' | b' ' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("$'{}'", word.bytes().map(spelled).collect::<String>())
}
