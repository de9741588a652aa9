//! The audits of one method's part in a search: before it starts, and of the sizes that it covered.

use upto_lang::reference::Outcome;
use upto_report::{AuditKind, Method};

use crate::audit::first_points::{self, FirstPoints};
use crate::audit::samples::{Effort, sample, spot_check};
use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::Sizes;

use super::{Run, Search};

/// The audit by rules gets these steps, and more for each whole second that the search took. A step takes about
/// 10 ns, so that is some 3% of a long run.
const LEAST_STEPS_FOR_RULES: u64 = 1_000_000;
const STEPS_FOR_RULES_PER_SECOND: u64 = 3_000_000;

impl Search<'_, '_> {
    pub(super) fn audit_first_points(&mut self, run: &mut Run) -> Result<(), Disagreement> {
        let method = run.strategy.method();
        if method == Method::Reference {
            return Ok(());
        }
        let meter = self.session.timing.search.meter(&self.problem.memory);
        let first =
            self.first_points.get_or_insert_with(|| FirstPoints::new(self.problem, &meter, first_points::STEPS));
        first.reference.meter().set_steps(first_points::STEPS);
        let values = run.strategy.audit(&mut first.reference, &first.points, &meter)?;
        let points = first.points.len();
        if points + values > 0 {
            self.session.standing.evidence.audits.say(format!(
                "{method} agrees with the reference at the first {points} points, in {values} values and outcomes"
            ));
        }
        run.expectation = first.expectation();
        run.compared = first.reach();
        // A trial of ranges leaves them for the sweep. Any other method needs the memory.
        self.first_points.take_if(|_| method != Method::Ranges);
        Ok(())
    }

    /// The sizes at which the method says that the claim holds.
    fn passed(&self, run: &Run) -> Vec<Sizes> {
        let before_failure = |sizes: &Sizes| match self.failures.first() {
            Some(failure) => Sizes::between(sizes.first.clone(), sizes.last.clone().min(&failure.size - 1)),
            None => Some(sizes.clone()),
        };
        run.checked.iter().filter_map(before_failure).collect()
    }

    pub(super) fn audit_by_rules(&mut self, run: &Run) -> Result<(), Disagreement> {
        let spans = self.passed(run);
        if spans.last().map(|sizes| &sizes.last) > run.compared.farthest.as_ref() {
            let meter = self.session.timing.wrap_up.meter(&self.problem.memory);
            let steps = LEAST_STEPS_FOR_RULES + run.began.elapsed().as_secs() * STEPS_FOR_RULES_PER_SECOND;
            let reach = run.strategy.audit_by_rules(&spans, &meter, steps)?;
            self.session.standing.evidence.audits.record(AuditKind::Rule, reach);
        }
        Ok(())
    }

    pub(super) fn audit_by_reference(&mut self, run: &Run) -> Result<(), Disagreement> {
        let (problem, strategy) = (self.problem, run.strategy.as_ref());
        let method = strategy.method();
        if method == Method::Reference {
            return Ok(());
        }
        let spans = self.passed(run);
        let meter = self.session.timing.wrap_up.meter(&problem.memory);
        let audits = &mut self.session.standing.evidence.audits;

        let mut reference = problem.reference(&meter, 0);
        let points = sample(problem, &spans, &mut reference, Effort::USUAL)?;
        if !points.is_empty() {
            strategy.audit_far(&mut reference, &points, &meter)?;
            let count = points.len();
            audits.say(format!(
                "{method} agrees with the reference at {count} seeded points of the sizes that it covered"
            ));
        }
        drop(reference);

        let (ranges, steps_spent) = strategy.decided_at_once();
        let (spots, ranges) = spot_check(problem, ranges, steps_spent, &meter)?;
        if spots.points > 0 {
            let count = spots.points;
            audits.say(format!(
                "the reference confirms {count} ends and seeded inner points of {ranges} ranges decided at once"
            ));
        }
        // A far point that `where` leaves out says little, and would overstate the reach.
        let admitted = points.iter().filter(|(_, outcome)| *outcome != Outcome::Skipped);
        let beyond_the_first =
            admitted.map(|(place, _)| &place.size).filter(|size| Some(*size) > run.compared.farthest.as_ref());
        audits.record(AuditKind::Reference, Reach::of(beyond_the_first).and(spots).and(run.compared.clone()));
        Ok(())
    }
}
