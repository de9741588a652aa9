//! Rechecks the fields of a claim's entry that need no evaluation: they must follow from the spec and the evidence.

use upto_report::{Verdict, text};

use super::{Finding, Replay, require};
use crate::evidence::read_size;
use crate::files::Integrity;

impl Replay<'_> {
    pub(super) fn check_wording(&mut self) -> Finding {
        let Self { claim, said, .. } = *self;
        require(claim.statement == said.statement, || {
            format!("the statement is not the one that was checked; in the spec it reads `{}`", claim.statement)
        })?;
        require(self.spec.mathematics(claim) == said.mathematics, || {
            "the spec, its data or its constants are not those that were checked".into()
        })?;
        if (&claim.description, &claim.source, claim.line) != (&said.description, &said.source, said.line) {
            // Release 0.1.0 did not bring these up to date in the claims that a resumed run left out.
            let complaint = "its description, source or line is not that of the spec";
            require(self.stored.integrity == Integrity::Unsealed, || complaint.into())?;
            self.out.say(format!("note: {complaint}"));
        }
        Ok(())
    }

    /// Derives the entry again from its evidence, as a run does. It may never say more than follows.
    pub(super) fn check_verdict(&mut self) -> Finding {
        let said = self.said;
        let derived = self.standing.report(self.claim, &said.mathematics);
        let follows = |holds: bool, field: &str| {
            require(holds, || format!("`{field}` does not follow from the rest of the report"))
        };
        let reach =
            |written: &Option<String>| written.as_deref().map(|size| read_size("verified_up_to", size)).transpose();
        follows(reach(&said.verified_up_to)? <= reach(&derived.verified_up_to)?, "verified_up_to")?;
        let is_modest =
            said.verdict == Verdict::Incomplete && matches!(derived.verdict, Verdict::Verified | Verdict::Proved);
        follows(said.verdict == derived.verdict || is_modest, "verdict")?;
        follows(said.bound == derived.bound, "bound")?;
        follows(said.first_size.is_none() || said.first_size == derived.first_size, "first_size")?;
        follows(said.recorded_counterexample == derived.recorded_counterexample, "recorded_counterexample")?;
        follows(said.proof.is_none() || (said.verdict == Verdict::Proved && said.proof == derived.proof), "proof")?;
        let is_first = |entry: &upto_report::ClaimReport| entry.counterexample.as_ref().map(|found| found.first);
        follows(is_first(said) <= is_first(&derived), "counterexample.first")?;
        follows(said.as_expected <= derived.as_expected, "as_expected")?;
        follows(said.recorded_is_wrong <= derived.recorded_is_wrong, "recorded_is_wrong")?;

        if (said.as_expected, said.recorded_is_wrong) != (derived.as_expected, derived.recorded_is_wrong) {
            // Release 0.1.0 drew fewer conclusions from a shard or a checkpoint.
            let is_unfinished = said.verdict == Verdict::Incomplete || is_first(said) == Some(false);
            follows(
                is_unfinished && self.stored.integrity == Integrity::Unsealed,
                "as_expected` or `recorded_is_wrong",
            )?;
            self.out.say("note: the evidence says more about the recorded counterexample than the report does");
        }

        let evidence = &self.standing.evidence;
        if let Some(size) = evidence.event_size() {
            let is_below = evidence.coverage.spans().iter().all(|span| span.sizes.last < *size);
            require(is_below, || {
                format!("`covered` goes on to the size {}, where it stops", text::exact_size(&size.to_string()))
            })?;
        }
        let first_listed = evidence.listing.as_ref().map(|listing| listing.points.first());
        require(
            first_listed.is_none_or(|first| first == evidence.failure.as_ref().map(|failure| &failure.point)),
            || "the list of counterexamples does not start with the first".into(),
        )?;
        self.out.say("rechecked: the statement is the spec's, and the verdict follows from what was covered and found");
        Ok(())
    }
}
