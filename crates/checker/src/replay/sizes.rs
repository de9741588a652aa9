//! Rechecks the sizes that a report says it covered: by a sample, or by a new run.

use std::time::Instant;

use upto_lang::reference::Outcome;
use upto_number::IBig;
use upto_report::{Method, Point, Verdict, text};

use super::{Finding, Mismatch, Replay, require};
use crate::audit::confirm;
use crate::audit::first_points::{self, FirstPoints};
use crate::audit::samples::{Effort, sample};
use crate::engine::Engine;
use crate::evidence::{Evidence, Listing};
use crate::points::{Place, Sizes, shown};
use crate::problem::Problem;
use crate::{Bound, Options};

const EFFORT: Effort = Effort { points: 256, steps: confirm::STEPS };

impl Replay<'_> {
    /// The sizes at which the report says that the claim holds.
    pub(super) fn spans(&self, problem: &Problem) -> Vec<Sizes> {
        let evidence = &self.standing.evidence;
        let last = match &evidence.failure {
            Some(failure) if failure.is_known_to_be_first => Some(&failure.size - IBig::ONE),
            None if self.claim.is_finite() && self.said.verdict == Verdict::Proved => problem.last.clone(),
            _ => return evidence.coverage.sizes(),
        };
        last.and_then(|last| Sizes::between(problem.first.clone(), last)).into_iter().collect()
    }

    pub(super) fn sample(&mut self, problem: &Problem, spans: &[Sizes]) -> Finding {
        let Some(last) = spans.last().map(|sizes| sizes.last.clone()) else { return Ok(()) };
        let problem = &Problem { last: Some(last), ..problem.clone() };
        let is_covered = |place: &Place| spans.iter().any(|sizes| sizes.contains(&place.size));
        let first = FirstPoints::new(problem, &self.meter, first_points::STEPS);
        if let Some(place) = first.event.as_ref().map(|event| event.place()).filter(|place| is_covered(place)) {
            return Err(Mismatch(format!("the claim does not hold at {}", shown(&problem.claim, &place.point))));
        }
        let mut reference = problem.reference(&self.meter, 0);
        let seeded = sample(problem, spans, &mut reference, EFFORT).map_err(|why| Mismatch(why.to_string()))?;
        let tested = || first.points.iter().chain(&seeded).filter(|(place, _)| is_covered(place));
        let met = first.reference.assumptions() | reference.assumptions();
        if !met.without(self.standing.evidence.assumptions).is_empty() {
            self.check_assumptions_at(problem, tested().map(|(place, _)| place))?;
        }
        if self.meter.spend(0).is_err() {
            self.out.cut_short("the sample of the sizes covered");
            return Ok(());
        }
        let (leading, count) = (first.points.len(), seeded.len());
        self.out.say(format!(
            "rechecked: the first {leading} points and {count} seeded points of the sizes covered, by the reference"
        ));
        if self.said.verdict == Verdict::Verified && tested().all(|(_, outcome)| *outcome == Outcome::Skipped) {
            self.out.say("not rechecked: that `where` admits a point, since it admits none of those");
        }
        self.out.say("not rechecked: any other point; --full redoes them all");
        Ok(())
    }

    /// The reference has met an assumption that the report lacks. A method that passes over points, or a rewrite that
    /// stops early, may have had no need of it; so the points that were swept are tested as the sweep tests them.
    fn check_assumptions_at<'p>(&mut self, problem: &Problem, places: impl Iterator<Item = &'p Place>) -> Finding {
        let spans = self.standing.evidence.coverage.spans();
        let was_passed_over = |place: &Place| {
            spans.iter().any(|span| {
                span.sizes.contains(&place.size) && !matches!(span.method, Method::Sweep | Method::Reference)
            })
        };
        let (passed_over, swept): (Vec<_>, Vec<_>) = places.partition(|place| was_passed_over(place));
        let engine = Engine::for_calls(&problem.program, &problem.claim, &problem.memory);
        let mut evaluator = engine.evaluator(self.meter.clone());
        for place in swept {
            let _ = evaluator.exact.test(evaluator.claim, &place.point);
            self.check_assumptions(
                evaluator.end_span().1,
                &format!("the claim at {}", shown(self.claim, &place.point)),
            )?;
        }
        if !passed_over.is_empty() {
            self.out.say("not rechecked: that it needs no further assumption; the reference makes one");
        }
        Ok(())
    }

    /// Runs the claim again, over the spans and as far as any point that the report names.
    pub(super) fn redo(&mut self, problem: &Problem, spans: &[Sizes]) -> Finding {
        let said = self.standing.evidence.clone();
        let complete_to = said.listing.as_ref().and_then(|listing| listing.complete_to.clone());
        let last_listed = said.listing.as_ref().and_then(|listing| listing.points.last());
        let last_listed = last_listed.map(|point| self.read_place(problem, point)).transpose()?.flatten();
        let ends = [spans.last().map(|sizes| sizes.last.clone()), said.event_size().cloned(), complete_to.clone()];
        let Some(last) = ends.into_iter().flatten().chain(last_listed.map(|place| place.size)).max() else {
            return require(self.said.verdict != Verdict::Proved, || "the claim admits no point".into());
        };
        let again =
            self.spec.check(&self.options_to(&last)).map_err(|error| Mismatch(error.to_string()))?.claims.remove(0);
        let found = Evidence::read(&again)?;

        if found.event_size().is_some_and(|size| spans.iter().any(|sizes| sizes.contains(size))) {
            let place =
                event_point(&found).filter(|point| !point.is_empty()).map_or("its one point".into(), text::point);
            return Err(Mismatch(format!("the claim does not hold at {place}")));
        }
        let went_all_the_way = found.coverage.includes(&Sizes { first: problem.first.clone(), last: last.clone() });
        let was_cut_short = match again.verdict {
            Verdict::Incomplete => !went_all_the_way,
            Verdict::Error => found.event_size().is_none(),
            _ => false,
        };
        if was_cut_short {
            self.out.cut_short(&format!(
                "the sizes past {}",
                again.verified_up_to.as_deref().map_or("the start".into(), text::bound)
            ));
            return Ok(());
        }
        let is_first = self.said.counterexample.as_ref().is_some_and(|found| found.first);
        let is_same_failure = found.failure.is_some() && event_point(&found) == event_point(&said);
        require(!is_first || is_same_failure, || "a full run finds another first counterexample".into())?;
        let is_first_error =
            said.failure.is_none() && said.event_size().is_some() && said.event_size() == found.event_size();
        let is_same_error = found.error.is_some() && event_point(&found) == event_point(&said);
        require(!is_first_error || is_same_error, || "a full run stops at another point of the error's size".into())?;
        let holds = |verdict| matches!(verdict, Verdict::Verified | Verdict::Proved);
        require(!holds(self.said.verdict) || holds(again.verdict), || "the claim admits no point".into())?;
        if let Some((listed, found)) = said.listing.as_ref().zip(found.listing.as_ref()) {
            self.compare_lists(problem, listed, found)?;
        }
        // Another method, or more sizes, may need more assumptions.
        if again.method == said.method && said.coverage.spans().len() <= 1 && self.standing.goal.shard.is_none() {
            self.check_assumptions(found.assumptions, "a full run")?;
        } else if !found.assumptions.without(said.assumptions).is_empty() {
            self.out.say("not rechecked: that it needs no further assumption; the new run makes one");
        }

        let reach = match found.event_size().filter(|size| **size < last && complete_to.is_none()) {
            Some(size) => format!(" up to {}, where it stops in a gap of the report", text::bound(&size.to_string())),
            None if self.claim.is_finite() => String::new(),
            None => format!(" up to {}", text::bound(&last.to_string())),
        };
        self.out.say(format!("rechecked: every point{reach}, by `{}`", again.method));
        Ok(())
    }

    fn options_to(&self, last: &IBig) -> Options {
        let mut options = Options {
            claims: vec![self.claim.name.clone()],
            bound: Some(Bound(upto_lang::Bound::UpTo(last.clone()))),
            time: self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            memory: self.options.memory,
            jobs: self.options.jobs,
            interrupt: self.options.interrupt.clone(),
            ..Options::default()
        };
        options.run.counterexamples = self.standing.evidence.listing.as_ref().map(|listing| listing.points.len() + 1);
        options
    }

    /// `found` is a new run's list, with room for one more.
    fn compare_lists(&mut self, problem: &Problem, listed: &Listing, found: &Listing) -> Finding {
        if self.standing.goal.shard.is_some() {
            self.out.say("not rechecked: that the list has every failure of the shard's share");
            return Ok(());
        }
        let next =
            found.points.get(listed.points.len()).map(|point| self.read_place(problem, point)).transpose()?.flatten();
        let is_complete = next.is_none_or(|next| listed.complete_to < Some(next.size));
        require(is_complete && found.points.starts_with(&listed.points), || {
            "a full run lists other counterexamples".into()
        })
    }
}

fn event_point(evidence: &Evidence) -> Option<&Point> {
    evidence.failure.as_ref().map(|failure| &failure.point).or_else(|| evidence.error.as_ref()?.point.as_ref())
}
