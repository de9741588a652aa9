//! Takes over a claim's results from an earlier report of the same mathematics, for a resume or a merge.
//!
//! The mathematics is the same, but names and notation may not be, and counterexamples and proofs quote those. So
//! they are worked out again in the new spec's terms, which also checks them once more.

use std::rc::Rc;
use std::time::{Duration, Instant};

use upto_lang::{Claim, Type};
use upto_limits::Meter;
use upto_report::{ClaimReport, Proof};

use super::timing::WRAP_UP;
use super::{PROOF_TIME, walls};
use crate::audit::first_points::{self, FirstPoints};
use crate::audit::{confirm, warnings};
use crate::evidence::{Confirmation, Coverage, Ending, Evidence, Failure, Goal, Malformed, NoAnswer, Standing};
use crate::files::{Integrity, StoredReport};
use crate::points::{Sizes, named, read_point};
use crate::problem::Problem;
use crate::provers::{self, Shown};
use crate::resources::alarm::Alarm;
use crate::{Options, Spec};

/// A claim that needs longer to find its first size does so in its turn.
const STEPS_FOR_THE_DOMAIN: u64 = 200_000;

/// A claim of the spec in hand, before its turn.
pub(crate) struct Heir<'a> {
    pub spec: &'a Spec,
    pub claim: &'a Claim,
    pub options: &'a Options,
}

impl Heir<'_> {
    fn problem(&self, goal: &Goal) -> Option<Problem> {
        Problem::new(&self.spec.program, self.claim, goal.bound_size(), &self.meter().with_steps(STEPS_FOR_THE_DOMAIN))
            .ok()
    }

    fn meter(&self) -> Meter {
        Meter::new(self.options.interrupt.clone(), self.options.budget())
    }

    /// Fills in what depends on the spec alone: the sizes where they are quick to find, the warnings, and whether the
    /// recorded counterexample is a point of the claim.
    pub fn locate(&self, mut standing: Standing) -> Standing {
        if let Some(problem) = self.problem(&standing.goal) {
            standing.goal.locate(&problem);
            standing.evidence.assumptions |= problem.assumptions;
            standing.warnings = warnings::find(self.spec, &problem, &self.meter());
            if let Some(message) = problem.recorded_is_outside(self.claim, &self.meter()) {
                let message = self.spec.located(&message, self.claim.counterexample_span);
                standing.evidence.error = Some(NoAnswer { message, point: None, size: None });
            }
        }
        standing
    }

    /// Where `said`, an entry of `stored`, left the claim.
    pub fn inherit(&self, stored: &StoredReport, said: &ClaimReport) -> Result<Standing, Malformed> {
        let mut standing = Standing::read(said, self.claim, stored.report.run.shard)?;
        standing.wall.take_if(|wall| !walls::still_stands(wall, &stored.report, self.options));
        let is_edited = stored.report.spec.text != self.spec.record.text;
        let is_of_first_release = stored.integrity == Integrity::Unsealed;
        // An error at no point may be about the very text that has changed.
        if standing.evidence.error.take_if(|error| is_edited && error.size.is_none()).is_some() {
            standing.ending = Ending::NotStarted;
        }
        let mut standing = self.locate(standing);
        if is_edited || is_of_first_release {
            let problem = self.problem(&standing.goal);
            if let Some(problem) = problem.as_ref().filter(|_| is_of_first_release) {
                self.mend_first_release(&mut standing.evidence, problem);
            }
            self.reword(&mut standing.evidence, problem.as_ref(), said.statement == self.claim.statement);
        }
        Ok(standing)
    }

    /// Release 0.1.0 lost assumptions at checkpoints, showed some parts with the value of another, and kept old names
    /// after a rename. The last is for [`Self::reword`].
    fn mend_first_release(&self, evidence: &mut Evidence, problem: &Problem) {
        if let Some(span) = evidence.coverage.spans().first().filter(|span| span.sizes.first == problem.first) {
            let covered = problem.up_to(span.sizes.last.clone());
            evidence.assumptions |=
                FirstPoints::new(&covered, &self.meter(), first_points::STEPS).reference.assumptions();
        }
        let program = &self.spec.program;
        let is_a_number = |text: &str| {
            self.claim.holds.contains(&|part| {
                program.type_of(part, &self.claim.frame) == Type::Number && program.text.snippet(part.span) == text
            })
        };
        if let Some(failure) = &mut evidence.failure {
            let is_doubtful = |text: &str| is_a_number(text) || text.contains("not in");
            failure.confirmation.values.retain(|text, value| value.parse::<bool>().is_err() || !is_doubtful(text));
        }
    }

    /// What cannot be shown again is dropped, and a run will look for it anew.
    fn reword(&self, evidence: &mut Evidence, problem: Option<&Problem>, has_same_statement: bool) {
        let alarm = Alarm::new(&self.options.interrupt, Duration::ZERO, Some(Instant::now() + PROOF_TIME));
        let meter = alarm.meter(&self.options.budget());
        evidence.failure =
            evidence.failure.take().and_then(|failure| self.reconfirm(problem?, failure, has_same_statement, &meter));
        if evidence.failure.is_none() {
            evidence.listing = None;
        }
        if !self.claim.is_finite() || evidence.proof.as_ref().is_some_and(|proof| proof.certificate.is_some()) {
            evidence.proof = evidence.proof.take().and_then(|proof| {
                let problem = problem?;
                let (shown, proof) = recheck(problem, &proof, &meter)?;
                let is_whole = match shown {
                    Shown::Always => true,
                    Shown::SettledBy(last) => evidence.coverage.includes(&Sizes { first: problem.first.clone(), last }),
                    Shown::Fails(_) => false,
                };
                is_whole.then_some(proof)
            });
        }
    }

    fn reconfirm(
        &self,
        problem: &Problem,
        mut failure: Failure,
        has_same_statement: bool,
        meter: &Rc<Meter>,
    ) -> Option<Failure> {
        // An interrupt waits a moment for the values, since no later run would fill them in.
        let alarm = Alarm::new(&self.options.interrupt, WRAP_UP, Some(Instant::now() + PROOF_TIME));
        let patient = alarm.meter(&self.options.budget());
        let point = read_point(self.claim, &failure.point, &patient)?;
        let (again, _) = confirm::failure(problem, None, &point, &patient, confirm::STEPS).ok()?;
        if again.by_reference {
            failure.confirmation = again;
        } else if !has_same_statement {
            failure.confirmation = Confirmation::default();
        }
        if let Some(proof) = &failure.proof {
            let (Shown::Fails(places), proof) = recheck(problem, proof, meter)? else { return None };
            (named(self.claim, &places[0].point) == failure.point).then_some(())?;
            failure.proof = Some(proof);
        }
        Some(failure)
    }

    /// What a run starts from: nothing, or what it may keep of an earlier standing.
    pub fn start(&self, earlier: Option<Standing>) -> Standing {
        let mut goal = Goal::new(self.claim, self.options.bound_of(self.claim), self.options.run.shard);
        let method = self.options.method.unwrap_or(upto_report::Method::Sweep);
        let Some(earlier) = earlier else {
            return self.locate(Standing::new(goal, Evidence { method, ..Evidence::default() }));
        };
        let is_first = earlier.judge().failure_is_first;
        goal.first = earlier.goal.first;
        let mut evidence = earlier.evidence;
        let event_size = evidence.event_size().cloned();
        event_size.iter().for_each(|size| evidence.coverage.cut_at(size));
        // An error may be a limit's or a bug's, and a list is as long as this run asks: both are found again.
        evidence.error = None;
        evidence.listing = None;
        let is_within = |failure: &Failure| goal.bound_size().is_none_or(|last| failure.size <= last);
        evidence
            .failure
            .take_if(|failure| !is_first || !is_within(failure) || self.options.run.counterexamples.is_some());
        // A search that ends at a point may leave open whether `where` admitted any before it. With the point beyond the
        // bound, that would decide the verdict.
        let is_beyond = event_size.zip(goal.bound_size()).is_some_and(|(size, last)| size > last);
        if is_beyond && evidence.coverage.spans().iter().all(|span| !span.admitted) {
            evidence.coverage = Coverage::default();
        }
        self.locate(Standing { wall: earlier.wall, ..Standing::new(goal, evidence) })
    }
}

fn recheck(problem: &Problem, proof: &Proof, meter: &Rc<Meter>) -> Option<(Shown, Proof)> {
    let prover = provers::by_method(proof.method.parse().ok()?)?;
    prover.recheck(problem, proof.certificate.as_ref()?, 1, meter).ok()
}
