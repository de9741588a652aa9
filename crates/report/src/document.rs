//! What one rendering covers. Each format adds its method to [`Document`], in its own module.

use crate::text::{Tally, visible};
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
