//! The rows and sections that a Markdown document is made of. Each ends outside any block, so any may be left out.

use super::escape::{block, prose, row, span};
use crate::command::reproduction;
use crate::document::{Entry, cause_and_place, caveats, facts, headline, provenance, subject};
use crate::induction::Passage;
use crate::text::{duration, one_line, outcome, parts};
use crate::{ClaimReport, Proof, Report};

pub(super) const TABLE_HEAD: &str = "| Claim | Result | Spec | Method |\n| --- | --- | --- | --- |\n";

/// The most characters in a cell of the table.
const CELL: usize = 200;

/// How many characters a line of text and a block of code may take, and how many items a list.
#[derive(Clone, Copy)]
pub(super) struct Room {
    line: usize,
    block: usize,
    items: usize,
}

impl Room {
    pub const AMPLE: Self = Self { line: 3000, block: 60_000, items: 1000 };
    pub const TIGHT: Self = Self { line: 600, block: 2000, items: 12 };
}

/// What needs a look is in bold.
pub(super) fn claim_row(entry: &Entry) -> String {
    let Entry { report, claim, .. } = entry;
    let outcome = prose(&outcome(claim), CELL);
    let caveats: String = caveats(claim).map(|caveat| format!(", {caveat}")).collect();
    let result = format!("{outcome}{caveats}");
    let result = if entry.fails() || !caveats.is_empty() { format!("**{result}**") } else { result };
    row(&[&span(&claim.name, CELL), &result, &span(&subject(report), CELL), &claim.method.to_string()])
}

/// The row for a spec that was not checked, or a report that was not written.
pub(super) fn failure_row(message: &str) -> String {
    let (cause, place) = cause_and_place(message);
    let place = place.map(|place| span(place, CELL)).unwrap_or_default();
    row(&["", &format!("**{}**", prose(cause, CELL)), &place, ""])
}

/// A block, since the message points at a place in a line of the spec.
pub(super) fn failure(message: &str, room: Room) -> String {
    format!("## Error\n\n{}", block("text", message, room.block))
}

/// What goes above the claims of a report.
pub(super) fn opening(report: &Report, room: Room) -> String {
    let spec = &report.spec;
    let title = spec.title.as_ref().map_or_else(|| span(&spec.path, room.line), |title| prose(title, room.line));
    let (subject, origin) = (span(&subject(report), room.line), prose(&provenance(report), room.line));
    format!("## {title}\n\n{}{subject}, checked by {origin}\n\n", about(&spec.description, &spec.source, room))
}

fn about(description: &Option<String>, source: &Option<String>, room: Room) -> String {
    let line = |text: &String| prose(&one_line(text), room.line);
    let description = description.iter().map(|text| format!("> {}\n\n", line(text)));
    description.chain(source.iter().map(|text| format!("Source: {}\n\n", line(text)))).collect()
}

pub(super) fn details(report: &Report, claim: &ClaimReport, room: Room) -> String {
    let mut text = format!("### {}: {}\n\n", headline(claim), span(&claim.name, room.line));
    text += &about(&claim.description, &claim.source, room);
    text += &block("text", &one_line(&claim.statement), room.block);
    let result = prose(&outcome(claim), room.line);
    text += &format!("Result: {result} ({}, {})\n\n", claim.method, prose(&duration(claim.seconds), room.line));
    text += &list(&facts(claim), room);
    if let Some(lines) = claim.counterexample.as_ref().map(parts).filter(|lines| !lines.is_empty()) {
        text += &format!("At the counterexample:\n\n{}", block("text", &lines.join("\n"), room.block));
    }
    text += &proof(claim, room);
    // Part of a command would be another command, so it is whole or absent.
    let command = reproduction(report, claim);
    if command.len() > room.block {
        return text + "*The command that reproduces this is left out for length.*\n\n";
    }
    text + "To reproduce:\n\n" + &block("sh", &command, room.block)
}

/// The lemmas and steps of a proof by induction. Part of one would mislead, so it is whole or absent.
fn proof(claim: &ClaimReport, room: Room) -> String {
    let whole = Room { line: usize::MAX, items: usize::MAX, ..room };
    let passage = |Passage { name, statement, steps }: Passage| {
        format!("**{}.** {}\n\n{}", prose(&name, CELL), prose(&statement, usize::MAX), list(&steps, whole))
    };
    match claim.proof.iter().flat_map(Proof::passages).map(passage).collect::<String>() {
        text if text.is_empty() => text,
        text if text.len() > room.block => "*The proof is left out for length.*\n\n".into(),
        text => format!("<details><summary>The proof</summary>\n\n{text}</details>\n\n"),
    }
}

fn list(items: &[String], room: Room) -> String {
    let mut text: String =
        items.iter().take(room.items).map(|item| format!("- {}\n", prose(item, room.line))).collect();
    if items.len() > room.items {
        text += &format!("- *(shortened: {} more)*\n", items.len() - room.items);
    }
    if text.is_empty() { text } else { text + "\n" }
}

/// The whole spec, since part of one cannot be run.
pub(super) fn folded_spec(report: &Report) -> String {
    format!("<details><summary>The spec</summary>\n\n{}</details>\n\n", block("toml", &report.spec.text, usize::MAX))
}
