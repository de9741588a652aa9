//! Markdown to paste into an issue: a table of all claims, then as many details as a comment has room for.

mod escape;
mod pieces;

use pieces::{Room, TABLE_HEAD};

use crate::Document;
use crate::document::{Entry, by_report};

/// GitHub takes 65,536 characters; this leaves room for the note on what is left out. No character is shorter than a
/// byte.
const MOST_BYTES: usize = 65_000;

/// Rows of claims that are as expected leave this much for the details of those that are not.
const BYTES_FOR_FAILURES: usize = 16_000;

impl Document<'_> {
    /// Fewer than 65,536 characters. Whatever is shortened or left out says so.
    pub fn markdown(&self) -> String {
        let ample = self.fitted(Room::AMPLE);
        if ample.lacks_details { self.fitted(Room::TIGHT).text } else { ample.text }
    }

    /// Hands out the bytes in order of worth: to rows, to details, and then to specs, each with the worst news first.
    fn fitted(&self, room: Room) -> Fitted {
        let entries = self.entries();
        let unchecked = self.failures().count();
        let failing = unchecked + entries.iter().filter(|entry| entry.fails()).count();
        let rows = self.failures().map(|message| pieces::failure_row(message));
        let rows: Vec<_> = rows.chain(entries.iter().map(pieces::claim_row)).collect();
        let details = self.failures().map(|message| pieces::failure(message, room));
        let details: Vec<_> = details.chain(self.details(&entries, room)).collect();

        let mut text = format!("**{}**\n\n", escape::prose(&self.tally().to_string(), usize::MAX));
        if !rows.is_empty() {
            text += TABLE_HEAD;
        }
        let mut left = MOST_BYTES - text.len();
        let mut rows_kept = fitting(&rows[..failing], &mut left, 0);
        if rows_kept == failing {
            let reserve = details[..failing].iter().map(String::len).sum::<usize>().min(BYTES_FOR_FAILURES);
            rows_kept += fitting(&rows[failing..], &mut left, reserve);
        }
        let detailed = if rows_kept == rows.len() { rows_kept } else { rows_kept.min(failing) };
        let details_kept = fitting(&details[..detailed], &mut left, 0);

        let mut body = details[..details_kept.min(unchecked)].concat();
        let mut specs_kept = 0;
        for group in by_report(&entries[..details_kept.saturating_sub(unchecked)]) {
            body.extend(group.iter().map(|entry| details[unchecked + entry.rank].as_str()));
            let spec = [pieces::folded_spec(group[0].report)];
            if fitting(&spec, &mut left, 0) == 1 {
                body += &spec[0];
                specs_kept += 1;
            }
        }
        let note = left_out(rows.len(), rows_kept, details_kept, by_report(&entries).len(), specs_kept);
        let text = format!("{text}{}\n{note}{body}", rows[..rows_kept].concat());
        Fitted { text: text.trim_end().into(), lacks_details: details_kept < details.len() }
    }

    /// The details of each claim. The first claim of each report brings the report's heading.
    fn details(&self, entries: &[Entry], room: Room) -> Vec<String> {
        let mut is_opened = vec![false; self.reports.len()];
        let section = |entry: &Entry| {
            let details = pieces::details(entry.report, entry.claim, room);
            match std::mem::replace(&mut is_opened[entry.report_index], true) {
                true => details,
                false => pieces::opening(entry.report, room) + &details,
            }
        };
        entries.iter().map(section).collect()
    }
}

struct Fitted {
    text: String,
    lacks_details: bool,
}

/// How many of the first pieces fit in the bytes `left` and spare `reserve` of them. Their bytes are taken.
fn fitting(pieces: &[String], left: &mut usize, reserve: usize) -> usize {
    let take = |piece: &&String| {
        let fits = piece.len() + reserve <= *left;
        *left -= if fits { piece.len() } else { 0 };
        fits
    };
    pieces.iter().take_while(take).count()
}

fn left_out(results: usize, rows_kept: usize, details_kept: usize, specs: usize, specs_kept: usize) -> String {
    let losses = [
        (results - rows_kept, "the rows", results, "results"),
        (results - details_kept, "the details", results, "results"),
        (specs - specs_kept, "the text", specs, "specs"),
    ];
    let losses = losses.iter().filter(|(lost, ..)| *lost > 0);
    let losses: Vec<_> = losses.map(|(lost, part, all, noun)| format!("{part} of {lost} of {all} {noun}")).collect();
    if losses.is_empty() {
        return String::new();
    }
    format!(
        "*Left out to fit in a comment: {}. The first line counts every claim, and `--format html` shows everything.*\n\n",
        losses.join("; ")
    )
}
