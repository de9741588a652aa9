//! Annotations for GitHub Actions. A report's text appears only escaped inside a workflow command, since the runner
//! would obey a command that it found in a plain line.

use crate::command::reproduction;
use crate::document::caveats;
use crate::text::{evidence, outcome, visible, visible_lines};
use crate::{ClaimReport, Document, Report, Status};

/// GitHub makes annotations of a step's first ten commands of each level, and drops the rest without a word.
const SHOWN_OF_A_LEVEL: usize = 10;

impl Document<'_> {
    /// An error for each result that fails the run, worst first, a warning or a notice for each other claim, and the
    /// closing summary.
    pub fn annotations(&self) -> String {
        let failure = |message: &String| format!("::error title=upto::{}", data(&visible_lines(message)));
        let mut lines: Vec<_> = self.failures().map(failure).collect();
        lines.extend(self.entries().iter().map(|entry| annotation(entry.report, entry.claim)));
        let count = |command: &str| lines.iter().filter(|line| line.starts_with(command)).count();
        let dropped = ["::error", "::warning", "::notice"].map(|level| count(level).saturating_sub(SHOWN_OF_A_LEVEL));
        if let dropped @ 1.. = dropped.iter().sum::<usize>() {
            lines.push(format!(
                "GitHub shows {SHOWN_OF_A_LEVEL} annotations of each level, so it leaves out {dropped} of those above."
            ));
        }
        lines.push(self.tally().to_string());
        lines.join("\n")
    }
}

fn annotation(report: &Report, claim: &ClaimReport) -> String {
    let level = match claim.status() {
        Status::AsExpected if caveats(claim).next().is_none() => "notice",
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
