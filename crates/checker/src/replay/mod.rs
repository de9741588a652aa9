//! Re-checks a report from nothing but the report. Reports come from strangers, so nothing here opens
//! a path, writes a file, or runs without a limit.

mod fields;
mod points;
mod proof;
mod sizes;

use std::collections::HashSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use upto_lang::Claim;
use upto_lang::fingerprint::sha256;
use upto_limits::Meter;
use upto_number::Assumptions;
use upto_report::{ClaimReport, Status, Verdict, text};

use crate::evidence::{Malformed, Standing};
use crate::files::{Integrity, StoredReport};
use crate::problem::Problem;
use crate::resources::alarm::Alarm;
use crate::{Error, Options, Spec, on_large_stack};

const QUICK_TIME: Duration = Duration::from_secs(60);

/// What a replay did and did not recheck.
pub struct Replayed {
    /// In sentences, under a line for each claim.
    pub lines: Vec<String>,
    /// `Unexpected` if the report is wrong, and `Incomplete` if the replay was cut short.
    pub status: Status,
}

impl Replayed {
    fn say(&mut self, line: impl AsRef<str>) {
        self.lines.push(format!("  {}", text::visible(line.as_ref())));
    }

    fn note(&mut self, finding: Finding) {
        if let Err(Mismatch(complaint)) = finding {
            self.say(format!("MISMATCH: {complaint}"));
            self.status = self.status.worst(Status::Unexpected);
        }
    }

    fn cut_short(&mut self, what: &str) {
        self.say(format!("NOT RECHECKED: {what}, for lack of time or memory"));
        self.status = self.status.worst(Status::Incomplete);
    }
}

/// The report says something that is not so.
struct Mismatch(String);

impl From<Malformed> for Mismatch {
    fn from(malformed: Malformed) -> Self {
        Self(malformed.to_string())
    }
}

type Finding = Result<(), Mismatch>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Finding {
    if holds { Ok(()) } else { Err(Mismatch(complaint())) }
}

/// Samples the report's results, or with `full` redoes them. Of the options, only the limits count.
pub fn replay(stored: &StoredReport, full: bool, options: &Options) -> Result<Replayed, Error> {
    let report = &stored.report;
    let mut out = Replayed { lines: vec!["the report".into()], status: Status::AsExpected };
    out.note(require(stored.integrity != Integrity::Altered, || Integrity::COMPLAINT.into()));
    if sha256(report.spec.text.as_bytes()) != report.spec.sha256 {
        out.note(Err(Mismatch("the text of the spec does not have the SHA-256 that the report gives".into())));
        return Ok(out);
    }
    if report.claims.is_empty() {
        return Err(Error::new("the report has no claims"));
    }
    let spec = Spec::from_record(&report.spec)?;
    out.note(require(spec.record == report.spec, || "its title, source or description is not that of its spec".into()));
    let names: HashSet<_> = report.claims.iter().map(|said| &said.name).collect();
    out.note(require(names.len() == report.claims.len(), || "it has two results for one claim".into()));
    out.say("not rechecked: how the run went (its machine, times, methods, audits and warnings, and where it stopped)");

    let deadline = options.time.or((!full).then_some(QUICK_TIME)).map(|time| Instant::now() + time);
    let alarm = Alarm::new(&options.interrupt, Duration::ZERO, deadline);
    for said in &report.claims {
        out.lines.push(format!("{} ({})", text::visible(&said.name), said.verdict));
        let meter = alarm.meter(&options.budget());
        let finding = on_large_stack(|| {
            let claim = spec.claim(&said.name).ok_or_else(|| Mismatch("the spec has no such claim".into()))?;
            let standing = Standing::read(said, claim, report.run.shard)?;
            Replay { spec: &spec, stored, claim, said, standing, options, deadline, meter, out: &mut out }.run(full)
        });
        out.note(finding);
    }
    Ok(out)
}

/// The replay of one claim.
struct Replay<'a> {
    spec: &'a Spec,
    stored: &'a StoredReport,
    claim: &'a Claim,
    said: &'a ClaimReport,
    /// The evidence that `said` gives.
    standing: Standing,
    options: &'a Options,
    deadline: Option<Instant>,
    meter: Rc<Meter>,
    out: &'a mut Replayed,
}

impl Replay<'_> {
    fn run(&mut self, full: bool) -> Finding {
        self.check_wording()?;
        let problem = match Problem::new(&self.spec.program, self.claim, self.standing.goal.bound_size(), &self.meter) {
            Ok(problem) => problem,
            Err(at) if at.fault.is_mathematical() => {
                let asserts_nothing = matches!(self.said.verdict, Verdict::Error | Verdict::Incomplete);
                require(asserts_nothing && self.said.verified_up_to.is_none(), || {
                    "the claim's domain has an error".into()
                })?;
                self.out.say("rechecked: the claim's domain has an error");
                return Ok(());
            }
            Err(_) => {
                self.out.cut_short("the claim's domain");
                return Ok(());
            }
        };
        self.standing.goal.locate(&problem);
        // A run that was stopped may not have come to look at the recorded counterexample.
        if self.said.verdict != Verdict::Incomplete
            && let Some(outside) = problem.recorded_is_outside(self.claim, &self.meter)
        {
            require(self.said.verdict == Verdict::Error, || outside.clone())?;
            self.out.say(format!("rechecked: {outside}"));
            self.out.say("not rechecked: anything else, since no run gets past that");
            return self.check_verdict();
        }
        self.check_verdict()?;

        let evidence = self.standing.evidence.clone();
        if evidence.is_settled() || !evidence.coverage.is_empty() {
            self.check_assumptions(problem.assumptions, "the claim's domain")?;
        }
        let proof = evidence.failure.as_ref().map_or(&evidence.proof, |failure| &failure.proof);
        let proof = proof.as_ref().filter(|proof| !self.claim.is_finite() || proof.certificate.is_some());
        if let Some(failure) =
            evidence.failure.as_ref().filter(|failure| failure.confirmation.by_reference || proof.is_none())
        {
            self.check_counterexample(&problem, failure)?;
        }
        if let Some(proof) = proof {
            return self.check_proof(&problem, proof);
        }
        for point in evidence.listing.iter().flat_map(|listing| &listing.points).skip(1) {
            self.check_listed(&problem, point)?;
        }
        if evidence.listing.is_some() && !full {
            self.out.say("not rechecked: that the list leaves out no counterexample; --full checks that");
        }
        if let Some(error) = &evidence.error {
            self.check_error(&problem, error)?;
        }
        let spans = self.spans(&problem);
        // No sample bears out "proved", so a proof by exhaustion is redone whole.
        if full || self.said.verdict == Verdict::Proved {
            self.redo(&problem, &spans)
        } else {
            self.sample(&problem, &spans)
        }
    }

    /// The report must own to all that `what` rests on.
    fn check_assumptions(&self, needed: Assumptions, what: &str) -> Finding {
        match needed.without(self.standing.evidence.assumptions).sentences().next() {
            Some(sentence) => {
                Err(Mismatch(format!("{what} rests on an assumption that the report leaves out: {sentence}")))
            }
            None => Ok(()),
        }
    }
}
