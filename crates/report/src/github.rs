//! Annotations for GitHub Actions. A report's text appears only escaped inside a workflow command, since the runner
//! would obey a command that it found in a plain line.

use crate::command::reproduction;
use crate::text::{evidence, outcome, visible, visible_lines};
use crate::{ClaimReport, Document, Report, Status};

impl Document<'_> {
    /// An error for each result that fails the run, a warning or a notice for each other claim, and the closing summary.
    pub fn annotations(&self) -> String {
        let failure = |message: &String| format!("::error title=upto::{}", data(&visible_lines(message)));
        let mut lines: Vec<_> = self.failures().map(failure).collect();
        for report in self.reports {
            lines.extend(report.claims.iter().map(|claim| annotation(report, claim)));
        }
        lines.push(self.tally().to_string());
        lines.join("\n")
    }
}

fn annotation(report: &Report, claim: &ClaimReport) -> String {
    let level = match claim.status() {
        Status::AsExpected if claim.warnings.is_empty() && claim.stuck_seconds.is_none() => "notice",
        Status::AsExpected => "warning",
        _ => "error",
    };
    let (file, title) = (property(&report.spec.path), property(&format!("{}: {}", claim.name, claim.verdict)));
    let message = [vec![outcome(claim)], evidence(claim), vec![reproduction(report, claim)]].concat().join("\n");
    format!("::{level} file={file},line={},title={title}::{}", claim.line.max(1), data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&visible(text)).replace(':', "%3A").replace(',', "%2C")
}
