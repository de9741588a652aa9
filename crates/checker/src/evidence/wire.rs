//! Between a claim's [`Standing`] and its entry in a JSON report.

use std::time::Duration;

use upto_lang::{Bound, Claim};
use upto_number::{Assumptions, IBig};
use upto_report::{Audit, ClaimError, ClaimReport, Counterexample, Covered, Proof, Shard, Verdict, text};

use super::judge::Judgement;
use super::{
    Audits, Confirmation, Coverage, CoveredSpan, Ending, Evidence, Failure, Goal, Limit, Listing, NoAnswer, Reach,
    Standing, StoppedAt,
};
use crate::points::Sizes;

/// A field that no run would have written so.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("`{field}` is `{}`, which is not an integer in decimal", text::abridged(.written))]
    NotDecimal { field: &'static str, written: String },
    #[error("the counterexample has no `size`")]
    NoSize,
    #[error("this release knows no assumption `{0}`")]
    UnknownAssumption(String),
}

/// Reads a size, which must be written just as a run would write it.
pub(crate) fn read_size(field: &'static str, written: &str) -> Result<IBig, Malformed> {
    let size = written.parse::<IBig>().ok().filter(|size| size.to_string() == written);
    size.ok_or_else(|| Malformed::NotDecimal { field, written: written.into() })
}

fn read_optional(field: &'static str, written: &Option<String>) -> Result<Option<IBig>, Malformed> {
    written.as_deref().map(|written| read_size(field, written)).transpose()
}

impl Evidence {
    /// The evidence in a report. Its verdict, and all else that only follows from the evidence, is ignored.
    pub fn read(said: &ClaimReport) -> Result<Self, Malformed> {
        let mut evidence =
            Self { proof: said.proof.clone(), method: said.method, seconds: said.seconds, ..Self::default() };
        let span = |span: &Covered| {
            let sizes =
                Sizes { first: read_size("covered.from", &span.from)?, last: read_size("covered.to", &span.to)? };
            Ok(CoveredSpan { sizes, method: span.method, version: span.version.clone(), admitted: span.admitted })
        };
        evidence.coverage.extend(said.covered.iter().map(span).collect::<Result<Vec<_>, _>>()?);
        if let Some(found) = &said.counterexample {
            evidence.failure = Some(Failure {
                size: read_optional("counterexample.size", &found.size)?.ok_or(Malformed::NoSize)?,
                point: found.point.clone(),
                confirmation: Confirmation {
                    by_reference: found.confirmed,
                    by_rules: found.confirmation.clone(),
                    values: found.values.clone(),
                    witnesses: found.witnesses.clone(),
                },
                proof: found.proof.clone(),
                is_known_to_be_first: false,
            });
        }
        let complete_to = read_optional("searched_up_to", &said.searched_up_to)?;
        evidence.listing = said.counterexamples.clone().map(|points| Listing { points, complete_to });
        if let Some(ClaimError { message, point, size }) = said.error.clone() {
            evidence.error = Some(NoAnswer { message, point, size: read_optional("error.size", &size)? });
        }
        for sentence in &said.assumptions {
            let known = Assumptions::from_sentence(sentence);
            evidence.assumptions |= known.ok_or_else(|| Malformed::UnknownAssumption(sentence.clone()))?;
        }
        evidence.audits = Audits { sentences: said.cross_checks.clone(), ..Audits::default() };
        for audit in &said.audits {
            let farthest = Some(read_size("audits.farthest", &audit.farthest)?);
            evidence.audits.record(audit.kind, Reach { farthest, points: audit.points });
        }
        Ok(evidence)
    }
}

impl Standing {
    /// Where a report left this claim. What is expected of it comes from `claim`, and not from the report.
    pub fn read(said: &ClaimReport, claim: &Claim, shard: Option<Shard>) -> Result<Self, Malformed> {
        let bound = match said.bound.as_deref() {
            None => None,
            Some("all") => Some(Bound::All),
            Some(written) => Some(Bound::UpTo(read_size("bound", written)?)),
        };
        let mut standing = Self::new(Goal::new(claim, bound, shard), Evidence::read(said)?);
        if claim.is_finite() {
            let is_first = said.counterexample.as_ref().is_some_and(|found| found.first);
            standing.evidence.failure.iter_mut().for_each(|failure| failure.is_known_to_be_first = is_first);
        } else {
            standing.goal.first = read_optional("first_size", &said.first_size)?;
        }
        standing.ending = match said.verdict {
            Verdict::Incomplete => Ending::Recorded(said.reason.clone().unwrap_or_default()),
            _ => said.reason.clone().map_or(Ending::Done, Ending::ShardsMissing),
        };
        let stuck_for = said.stuck_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        standing.wall = said.wall;
        standing.stopped_at = said.stopped_at.clone().map(|point| StoppedAt { point, stuck_for });
        Ok(standing)
    }

    /// The claim's entry in a report.
    pub fn report(&self, claim: &Claim, mathematics: &str) -> ClaimReport {
        let Self { goal, evidence, .. } = self;
        let judgement = self.judge();
        let verdict = judgement.verdict;
        let has_sizes = !goal.is_finite;
        let stopped_at =
            self.stopped_at.as_ref().filter(|_| matches!(verdict, Verdict::Incomplete | Verdict::Verified));
        let listing = evidence.listing.as_ref();
        let audit =
            |(kind, reach): (&_, &Reach)| Some(Audit::new(*kind, reach.points, reach.farthest.as_ref()?.to_string()));
        ClaimReport {
            name: claim.name.clone(),
            statement: claim.statement.clone(),
            description: claim.description.clone(),
            source: claim.source.clone(),
            line: claim.line,
            mathematics: mathematics.into(),
            verdict,
            as_expected: judgement.as_expected,
            bound: goal.bound.clone().map(|bound| crate::Bound(bound).to_string()),
            verified_up_to: written(&judgement.holds_up_to).filter(|_| has_sizes && verdict != Verdict::Proved),
            first_size: written(&goal.first).filter(|_| has_sizes),
            covered: self.covered(&judgement),
            counterexample: (evidence.failure.clone().filter(|_| verdict == Verdict::Refuted))
                .map(|failure| failure.written(judgement.failure_is_first)),
            recorded_counterexample: goal.recorded.as_ref().map(|recorded| recorded.point.clone()),
            recorded_is_wrong: judgement.recorded_is_wrong,
            counterexamples: listing.map(|listing| listing.points.clone()),
            searched_up_to: listing.and_then(|listing| written(&listing.complete_to)),
            error: (evidence.error.clone().filter(|_| verdict == Verdict::Error))
                .map(|NoAnswer { message, point, size }| ClaimError { message, point, size: written(&size) }),
            reason: self.reason(&judgement),
            left_native_code: self.left_native_code.clone(),
            stopped_at: stopped_at.map(|stop| stop.point.clone()),
            stuck_seconds: stopped_at.and_then(|stop| Some(stop.stuck_for?.as_millis() as f64 / 1e3)),
            wall: self.wall.filter(|_| matches!(verdict, Verdict::Incomplete | Verdict::Verified)),
            proof: (verdict == Verdict::Proved).then(|| {
                evidence
                    .proof
                    .clone()
                    .filter(|proof| has_sizes || proof.certificate.is_some())
                    .unwrap_or_else(exhaustion)
            }),
            method: evidence.method,
            cross_checks: evidence.audits.sentences.clone(),
            audits: evidence.audits.farthest.iter().filter_map(audit).collect(),
            warnings: self.warnings.clone(),
            assumptions: evidence.assumptions.sentences().map(String::from).collect(),
            seconds: (evidence.seconds * 1e3).round() / 1e3,
        }
    }

    fn covered(&self, judgement: &Judgement) -> Vec<Covered> {
        // The spans of a finite claim are values of its first variable, of use only for going on.
        let is_settled = judgement.verdict == Verdict::Proved || judgement.failure_is_first;
        let mut coverage =
            if self.goal.is_finite && is_settled { Coverage::default() } else { self.evidence.coverage.clone() };
        if let Some(size) = self.evidence.event_size() {
            coverage.cut_at(size);
        }
        let span = |CoveredSpan { sizes, method, version, admitted }| Covered {
            from: sizes.first.to_string(),
            to: sizes.last.to_string(),
            method,
            version,
            admitted,
        };
        coverage.spans().iter().cloned().map(span).collect()
    }

    /// Why the claim is incomplete, or its counterexample not known to be the first.
    fn reason(&self, judgement: &Judgement) -> Option<String> {
        match (&self.ending, judgement.verdict) {
            (Ending::ShardsMissing(gap), Verdict::Refuted) if !judgement.failure_is_first => return Some(gap.clone()),
            (_, Verdict::Incomplete) => {}
            _ => return None,
        }
        if judgement.is_vacuous || self.ending == Ending::NoPoint {
            let last = self.goal.last.as_ref().filter(|last| !self.goal.is_finite && **last >= IBig::ZERO);
            let within = last.map(|last| format!(" up to {}", text::exact_size(&last.to_string()))).unwrap_or_default();
            return Some(format!("the claim admits no point{within}, so nothing was tested"));
        }
        let stop = match &self.ending {
            Ending::NotStarted => return Some("not started".into()),
            Ending::Checkpoint => return Some("a checkpoint: the run had not ended when this was written".into()),
            Ending::ShardsMissing(reason) | Ending::Recorded(reason) => return Some(reason.clone()),
            Ending::Stopped(Limit::Signal) => return Some("stopped by a signal".into()),
            Ending::Done | Ending::NoPoint => {
                return self
                    .goal
                    .shard
                    .map(|shard| format!("shard {shard} has done its share; `upto merge` joins the shards"));
            }
            Ending::Stopped(Limit::Time) => "stopped at the time limit".into(),
            Ending::Stopped(Limit::Memory(sentence) | Limit::NumberSize(sentence)) => sentence.clone(),
            Ending::GaveUp(method, why) => format!("`{method}` stopped: {why}"),
        };
        let was_swept = self.goal.bound == Some(Bound::All) && !self.evidence.coverage.is_empty();
        let opening = if was_swept { format!("no proof was found, and the sweep {stop}") } else { stop };
        Some([&[opening], &self.why_no_proof[..]].concat().join("\n"))
    }
}

impl Failure {
    fn written(self, first: bool) -> Counterexample {
        let Confirmation { by_reference, by_rules, values, witnesses } = self.confirmation;
        let size = Some(self.size.to_string());
        Counterexample {
            point: self.point,
            size,
            values,
            witnesses,
            first,
            confirmed: by_reference,
            proof: self.proof,
            confirmation: by_rules,
        }
    }
}

fn written(size: &Option<IBig>) -> Option<String> {
    size.as_ref().map(IBig::to_string)
}

fn exhaustion() -> Proof {
    let summary = "The claim has finitely many points, and each was tested.".into();
    Proof { method: "exhaustion".into(), summary, ..Proof::default() }
}
