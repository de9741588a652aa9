//! What one rendering covers. Each format adds its method to [`Document`], in its own module.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::text::{Tally, remarks, visible};
use crate::{ClaimReport, Report, Status, Verdict};

/// The reports of a run, and what went wrong beside them, so that a broken spec never looks like a pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct Document<'a> {
    /// One for each spec that was checked.
    pub reports: &'a [Report],
    /// The message for each spec that could not be checked.
    pub unchecked: &'a [String],
    /// The message for each report that could not be written.
    pub unwritten: &'a [String],
}

impl Document<'_> {
    pub(crate) fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.reports.iter().flat_map(|report| &report.claims).for_each(|claim| tally.add_claim(claim));
        self.unchecked.iter().for_each(|_| tally.add_unchecked_spec());
        self.unwritten.iter().for_each(|_| tally.add_unwritten_report());
        tally
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &String> {
        self.unchecked.iter().chain(self.unwritten)
    }

    /// Every claim: those that fail the run, worst first, then those with a caveat, then the rest in the order given.
    pub(crate) fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for (report_index, report) in self.reports.iter().enumerate() {
            for (claim_index, claim) in report.claims.iter().enumerate() {
                entries.push(Entry { report, claim, report_index, claim_index, rank: 0 });
            }
        }
        entries.sort_by_key(|entry| Reverse((entry.claim.status(), caveats(entry.claim).next().is_some())));
        entries.into_iter().enumerate().map(|(rank, entry)| Entry { rank, ..entry }).collect()
    }
}

/// A claim, and where it stands in a document.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub report: &'a Report,
    pub claim: &'a ClaimReport,
    pub report_index: usize,
    pub claim_index: usize,
    /// Its place in [`Document::entries`].
    pub rank: usize,
}

impl Entry<'_> {
    pub fn fails(&self) -> bool {
        self.claim.status() != Status::AsExpected
    }
}

/// The entries of each report, with the reports in the order in which they first appear. No group is empty.
pub(crate) fn by_report<'a>(entries: &[Entry<'a>]) -> Vec<Vec<Entry<'a>>> {
    let mut groups: IndexMap<usize, Vec<Entry>> = IndexMap::new();
    entries.iter().for_each(|entry| groups.entry(entry.report_index).or_default().push(*entry));
    groups.into_values().collect()
}

/// What the verdict alone does not tell a reader of the table.
pub(crate) fn caveats(claim: &ClaimReport) -> impl Iterator<Item = &'static str> {
    let caveats = [
        (claim.status() == Status::Unexpected, "not as expected"),
        (claim.stuck_seconds.is_some(), "stuck at one point"),
        (!claim.warnings.is_empty(), "with a warning"),
    ];
    caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat))
}

/// The first line of a failure's message, and the place in a spec that it points at.
pub(crate) fn cause_and_place(message: &str) -> (&str, Option<&str>) {
    let place = message.lines().find_map(|line| line.trim_start().strip_prefix("--> "));
    (message.lines().next().unwrap_or_default(), place)
}

/// The spec's path, and the options that tell its reports apart.
pub(crate) fn subject(report: &Report) -> String {
    let mut text = report.spec.path.clone();
    text.extend(report.spec.set.iter().map(|(name, value)| format!(" --set {name}={value}")));
    text.extend(report.run.shard.map(|shard| format!(" --shard {shard}")));
    text.extend(report.run.is_second_opinion.then_some(" (swept)"));
    text
}

/// The claim's [`remarks`], each as one sentence.
pub(crate) fn facts(claim: &ClaimReport) -> Vec<String> {
    remarks(claim).into_iter().map(|remark| remark.sentence()).collect()
}

/// The verdict as a heading. It holds no text from the report.
pub(crate) fn headline(claim: &ClaimReport) -> String {
    let verdict = match claim.verdict {
        Verdict::Verified => "Verified",
        Verdict::Refuted => "Refuted",
        Verdict::Proved => "Proved",
        Verdict::Incomplete => "Incomplete",
        Verdict::Error => "Error",
    };
    if claim.status() == Status::Unexpected { format!("{verdict}, not as expected") } else { verdict.into() }
}

/// Such as `upto 0.1.0, 2026-01-01T00:00:00Z, Xeon, spec SHA-256 ab12...`.
pub(crate) fn provenance(report: &Report) -> String {
    let tool = format!("{} {}", report.tool.name, report.tool.version);
    let hash = format!("spec SHA-256 {}", report.spec.sha256);
    let facts = [&tool, &report.run.started, &report.run.processor, &hash];
    facts.into_iter().filter(|fact| !fact.is_empty()).map(|fact| visible(fact)).collect::<Vec<_>>().join(", ")
}
