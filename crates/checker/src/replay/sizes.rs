//! Rechecks the sizes that a report says it covered: by a sample, or by a new run.

use std::time::Instant;

use upto_lang::Claim;
use upto_number::IBig;
use upto_report::{ClaimReport, Point, Verdict, text};

use super::{Finding, Mismatch, Replay, require};
use crate::confirm::CONFIRMATION_STEPS;
use crate::cross_check::{Prefix, sample};
use crate::problem::{Problem, shown, size_of};
use crate::search::Sizes;
use crate::verdict::{number, sizes_of};
use crate::{Bound, Options};

const SAMPLES: usize = 256;

impl Replay<'_> {
    /// The sizes at which the report says that the claim holds.
    pub(super) fn spans(&self, claim: &Claim, problem: &Problem) -> Vec<Sizes> {
        let event_size = self
            .said
            .counterexample
            .as_ref()
            .filter(|found| found.first)
            .and_then(|found| number(found.size.as_deref()?));
        let last = match (claim.is_finite(), self.said.verdict) {
            (true, Verdict::Proved) => problem.last.clone(),
            (true, Verdict::Refuted) if event_size.is_some() => event_size.map(|size| size - IBig::ONE),
            _ => return self.said.covered.iter().filter_map(sizes_of).collect(),
        };
        last.map(|last| Sizes { first: problem.first.clone(), last })
            .into_iter()
            .filter(|sizes| sizes.first <= sizes.last)
            .collect()
    }

    pub(super) fn sample(&mut self, problem: &Problem, spans: &[Sizes]) -> Finding {
        let Some(last) = spans.iter().map(|sizes| sizes.last.clone()).max() else { return Ok(()) };
        let problem = Problem { last: Some(last), ..problem.clone() };
        let prefix = Prefix::new(&problem, &self.meter);
        let (leading, event) = prefix.summary();
        if let Some(place) =
            event.filter(|place| spans.iter().any(|sizes| sizes.first <= place.size && place.size <= sizes.last))
        {
            return Err(Mismatch(format!("the claim does not hold at {}", shown(&problem.claim, &place.point))));
        }
        let points =
            sample(&problem, spans, &mut self.reference(0), (SAMPLES, CONFIRMATION_STEPS)).map_err(Mismatch)?;
        if self.meter.spend(0).is_err() {
            self.cut_short("the sample of the sizes covered");
            return Ok(());
        }
        self.say(format!(
            "rechecked: the first {leading} points and {} seeded points of the sizes covered, by the reference",
            points.len()
        ));
        self.say("not rechecked: any other point; --full redoes them all".into());
        Ok(())
    }

    pub(super) fn redo(&mut self, claim: &Claim, spans: &[Sizes]) -> Finding {
        let said = self.said;
        let event = |report: &ClaimReport| {
            let found = report.counterexample.as_ref().map(|found| (found.size.clone(), Some(found.point.clone())));
            found.or(report.error.as_ref().map(|error| (error.size.clone(), error.point.clone())))
        };
        let size = |report: &ClaimReport| event(report).and_then(|(size, _)| number(&size?));
        let searched = said.searched_up_to.as_deref().and_then(number);
        let last_listed =
            said.counterexamples.iter().flatten().last().map(|point| self.read_point(claim, point)).transpose()?;
        let events = size(said).into_iter().chain(last_listed.map(|point| size_of(claim, &point)));
        let Some(last) = spans.iter().map(|sizes| sizes.last.clone()).chain(events).chain(searched.clone()).max()
        else {
            return Ok(());
        };
        let is_listed =
            |point: &&Point| self.read_point(claim, point).is_ok_and(|point| Some(size_of(claim, &point)) <= searched);
        let options = Options {
            claims: vec![claim.name.clone()],
            bound: Some(Bound(upto_lang::Bound::UpTo(last.clone().max(IBig::ZERO)))),
            time: self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            counterexamples: said.counterexamples.as_ref().map(|listed| listed.len() + 1),
            memory: self.options.memory,
            jobs: self.options.jobs,
            interrupt: self.options.interrupt.clone(),
            ..Options::default()
        };
        let again = self.spec.check(&options).map_err(|error| Mismatch(error.to_string()))?.claims.remove(0);
        if size(&again).is_some_and(|size| spans.iter().any(|sizes| sizes.first <= size && size <= sizes.last)) {
            let place = event(&again).and_then(|(_, point)| point).unwrap_or_default();
            return Err(Mismatch(format!("the claim does not hold at {}", text::point(&place))));
        }
        let went_all_the_way = again.verified_up_to.as_deref().and_then(number).is_some_and(|reached| reached >= last);
        if again.verdict == Verdict::Incomplete && !went_all_the_way
            || again.verdict == Verdict::Error && size(&again).is_none()
        {
            self.cut_short(&format!(
                "the sizes past {}",
                again.verified_up_to.as_deref().map_or("the start".into(), text::bound)
            ));
            return Ok(());
        }
        let is_first = said.counterexample.as_ref().is_some_and(|found| found.first);
        require(!is_first || event(&again) == event(said), || "a full run finds another first counterexample".into())?;
        let says_it_holds =
            said.verdict == Verdict::Verified || (said.verdict == Verdict::Proved && !claim.is_finite());
        require(!says_it_holds || again.verdict == Verdict::Verified, || "the claim admits no point".into())?;
        if let Some((listed, found)) = said.counterexamples.as_ref().zip(again.counterexamples.as_ref()) {
            let complete = listed.iter().filter(is_listed).eq(found.iter().filter(is_listed));
            require(complete && found.starts_with(listed), || "a full run lists other counterexamples".into())?;
        }
        let reach = match size(&again).filter(|size| *size < last && searched.is_none()) {
            Some(size) => format!(" up to {}, where it stops in a gap of the report", text::bound(&size.to_string())),
            None if claim.is_finite() => String::new(),
            None => format!(" up to {}", text::bound(&last.to_string())),
        };
        self.say(format!("rechecked: every point{reach}, by `{}`", again.method));
        Ok(())
    }
}
