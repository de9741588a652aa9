//! Reports as text for a terminal, in pieces, so that each claim can be shown as soon as it ends.
//!
//! ```text
//! conjectures/fibonachos.toml
//!   verified    ties      up to 10^7  (sweep, 1.20 s)
//!   refuted     majority  at n = 3, as recorded  (sweep, 4 ms)
//!       for n >= 1: a(n) > n/2 iff in_odd_block(n)
//!         a(n)             is 2
//!         in_odd_block(n)  is false
//! ```
//!
//! No piece ends in a line break.

mod claim;
mod notation;
mod summary;
mod tally;

pub use claim::{Listing, claim, name_width};
pub(crate) use claim::{evidence, one_line, outcome, parts, remarks, witnesses};
pub use notation::{abridged, bound, bytes, duration, exact_size, point, visible, visible_lines};
pub use tally::{Tally, counted};

use crate::{Document, Report};

/// A whole report: its heading, each claim, and the closing summary.
pub fn report(report: &Report) -> String {
    Document { reports: std::slice::from_ref(report), ..Document::default() }.text()
}

impl Document<'_> {
    /// Each report in turn, and one closing summary. Failures are only counted: they belong on standard error.
    pub fn text(&self) -> String {
        let mut listing = Listing::default();
        let mut paragraphs: Vec<_> = self.reports.iter().map(|report| results(report, &mut listing)).collect();
        paragraphs.extend(self.summary());

        paragraphs.push(self.tally().to_string());
        paragraphs.join("\n\n")
    }
}

fn results(report: &Report, listing: &mut Listing) -> String {
    let width = name_width(report.claims.iter().map(|each| each.name.as_str()));
    let mut lines = vec![heading(&report.spec.path, report.spec.title.as_deref())];
    lines.extend(report.claims.iter().map(|each| listing.claim(each, width)));
    lines.join("\n")
}

/// The line above the claims of one spec.
pub fn heading(path: &str, title: Option<&str>) -> String {
    match title {
        Some(title) => format!("{}: {}", visible(path), visible(title)),
        None => visible(path),
    }
}
