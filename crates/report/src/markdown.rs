//! Markdown to paste into an issue. All text from a report goes in code spans and blocks, the only places where
//! GitHub and GitLab leave mentions, references, links and HTML alone.

use std::cmp::Reverse;

use crate::command::reproduction;
use crate::document::{headline, provenance};
use crate::text::{duration, one_line, outcome, parts, remarks, visible, visible_lines};
use crate::{ClaimReport, Document, Report};

/// GitHub takes 65,536 characters; this leaves room for the closing notes. No character is shorter than a byte.
const MOST_BYTES: usize = 65_000;

/// How many characters each kind of text may take.
#[derive(Clone, Copy)]
struct Room {
    span: usize,
    block: usize,
    spec: usize,
}

/// Tried in turn until the document fits.
const ROOMS: [Room; 5] = [
    Room { span: 2000, block: 60_000, spec: 60_000 },
    Room { span: 2000, block: 20_000, spec: 20_000 },
    Room { span: 1000, block: 4000, spec: 4000 },
    Room { span: 400, block: 1000, spec: 500 },
    Room { span: 200, block: 500, spec: 0 },
];

impl Document<'_> {
    /// Fewer than 65,536 characters. Whatever is shortened or left out says so.
    pub fn markdown(&self) -> String {
        let mut sections = Vec::new();
        for room in ROOMS {
            sections = self.sections(room);
            if sections.iter().map(String::len).sum::<usize>() <= MOST_BYTES {
                return sections.concat().trim_end().into();
            }
        }
        let mut text = String::new();
        for section in sections {
            if text.len() + section.len() > MOST_BYTES {
                break;
            }
            text += &section;
        }
        text + "*The rest is left out for length. The summary at the top counts every claim.*"
    }

    /// Pieces that each end outside any block. The worst news comes first, so that it is the last to be cut.
    fn sections(&self, room: Room) -> Vec<String> {
        let mut sections = vec![format!("**{}**\n\n", self.tally().to_string().replace('<', "&lt;"))];
        sections.extend(self.failures().map(|message| format!("## Error\n\n{}", block("text", message, room.block))));
        let mut reports: Vec<_> = self.reports.iter().collect();
        reports.sort_by_cached_key(|report| Reverse(report.status()));
        for report in reports {
            let spec = &report.spec;
            let title = span(spec.title.as_ref().unwrap_or(&spec.path), room);
            sections.push(format!("## {title}\n\n{}", about(&spec.description, &spec.source, room)));
            let mut claims: Vec<_> = report.claims.iter().collect();
            claims.sort_by_key(|claim| Reverse(claim.status()));
            sections.extend(claims.into_iter().map(|claim| result(report, claim, room)));
            sections.push(folded_spec(report, room));
        }
        sections
    }
}

fn about(description: &Option<String>, source: &Option<String>, room: Room) -> String {
    let description = description.iter().map(|text| format!("> {}\n\n", span(&one_line(text), room)));
    description.chain(source.iter().map(|text| format!("Source: {}\n\n", span(text, room)))).collect()
}

fn result(report: &Report, claim: &ClaimReport, room: Room) -> String {
    let mut text = format!("### {}: {}\n\n", headline(claim), span(&claim.name, room));
    let time = duration(claim.seconds).replace('<', "&lt;");
    text += &format!("Result: {} ({}, {time})\n\n", span(&outcome(claim), room), claim.method);
    text += &block("text", &one_line(&claim.statement), room.block);
    text += &about(&claim.description, &claim.source, room);
    if let Some(found) = claim.counterexample.as_ref().filter(|found| !found.values.is_empty()) {
        text += &format!("At the counterexample:\n\n{}", block("text", &parts(found).join("\n"), room.block));
    }
    let remarks = remarks(claim);
    if !remarks.is_empty() {
        text += &format!("Details:\n\n{}", block("text", &remarks.join("\n"), room.block));
    }
    // Part of a command would be another command, so it is whole or absent.
    let command = reproduction(report, claim);
    if command.len() > room.block {
        return text + "*The command that reproduces this is left out for length.*\n\n";
    }
    text + "To reproduce:\n\n" + &block("sh", &command, room.block)
}

fn folded_spec(report: &Report, room: Room) -> String {
    let (path, origin) = (span(&report.spec.path, room), span(&provenance(report), room));
    let spec = block("toml", &report.spec.text, room.spec);
    format!("<details><summary>The spec</summary>\n\nFile: {path}\n\n{spec}Checked by {origin}\n\n</details>\n\n")
}

/// The start of the text, and a note if there is more.
fn clipped(text: &str, characters: usize) -> (&str, Option<String>) {
    let (kept, rest) = text.split_at(text.char_indices().nth(characters).map_or(text.len(), |(index, _)| index));
    (kept, (!rest.is_empty()).then(|| format!("*(shortened: {} more characters)*", rest.chars().count())))
}

fn backtick_runs(text: &str) -> impl Iterator<Item = usize> {
    text.split(|character| character != '`').map(str::len)
}

fn span(text: &str, room: Room) -> String {
    let text = visible(text);
    let (kept, note) = clipped(&text, room.span);
    // The shortest that will do: GitHub ignores delimiters of over 80, and a span has no room to rule out all those.
    let length = (1..).find(|&length| backtick_runs(kept).all(|run| run != length)).unwrap_or(1);
    let (ticks, pad) = ("`".repeat(length), if kept.is_empty() || kept.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{kept}{pad}{ticks}{}", note.map(|note| format!(" {note}")).unwrap_or_default())
}

fn block(language: &str, text: &str, characters: usize) -> String {
    let text = visible_lines(text);
    let (kept, note) = clipped(&text, characters);
    let code = match backtick_runs(kept).max().unwrap_or(0) {
        _ if kept.is_empty() => String::new(),
        // GitHub counts a fence only up to 255, so a long enough run would close any fence.
        200.. => kept.lines().map(|line| format!("    {line}\n")).collect::<String>() + "\n",
        longest => format!("{fence}{language}\n{kept}\n{fence}\n\n", fence = "`".repeat(longest.max(2) + 1)),
    };
    code + &note.map(|note| note + "\n\n").unwrap_or_default()
}
