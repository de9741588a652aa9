//! What a search keeps as it goes: checkpoints, its tables, and what stands if its turn is abandoned.

use std::time::Instant;

use upto_lang::reference::Fault;

use crate::evidence::{Ending, Failure};
use crate::points::{Place, named};
use crate::search::End;
use crate::search::schedule::Findings;
use crate::session::Session;

use super::redone_by_shards;
use super::{Run, Search, add_findings, first_event};

impl Search<'_, '_> {
    pub(super) fn restore_state(&mut self, run: &mut Run) {
        let Session { options, claim, listener, state, standing, timing, rebuilds, .. } = &mut *self.session;
        let is_one_of_several = options.run.shard.is_some_and(|shard| shard.count > 1);
        if is_one_of_several && run.strategy.builds_on_earlier_sizes() && !claim.is_finite() {
            listener.note(&redone_by_shards(&claim.name));
        }
        if standing.evidence.coverage.is_empty() {
            return;
        }
        *rebuilds = run.strategy.builds_on_earlier_sizes();
        let Some(state) = state else { return };
        let meter = timing.search.meter(&self.problem.memory);
        match state.restore(run.strategy.as_ref(), self.problem, &self.todo[0].first, &meter) {
            Ok(Some(restored)) => {
                run.strategy = restored;
                *rebuilds = false;
            }
            Ok(None) => {}
            Err(unusable) => listener.note(&unusable.to_string()),
        }
    }

    pub(super) fn checkpoint(&mut self, run: &mut Run, findings: &Findings) {
        let is_trusted = run.expectation.check(self.problem, &findings.sizes(), first_event(findings).as_ref()).is_ok();
        if !is_trusted || !self.failures.is_empty() {
            return;
        }
        let Session { state, listener, standing, timing, .. } = &mut *self.session;
        // State that is ahead of the report is of no use, so it is saved as a draft one tick before the
        // report, and put in place after it.
        run.state_is_drafted = !run.state_is_drafted;
        if run.state_is_drafted {
            let drafted =
                state.as_mut().map(|state| state.draft_checkpoint(run.strategy.as_ref(), self.problem.memory.used()));
            drafted.and_then(Result::err).iter().for_each(|unsaved| listener.note(&unsaved.to_string()));
            return;
        }
        let mut standing = standing.clone();
        add_findings(&mut standing.evidence, findings);
        // A failure is confirmed before it is reported, and nothing past it counts as covered.
        findings.failures.iter().for_each(|place| standing.evidence.coverage.cut_at(&place.size));
        standing.evidence.seconds += timing.started.elapsed().as_secs_f64();
        standing.ending = Ending::Checkpoint;
        standing.stopped_at = None;
        if listener.checkpoint(standing) {
            state.iter_mut().for_each(|state| state.publish());
        }
        timing.last_checkpoint = Instant::now();
    }

    /// What was found, for the case that confirming it outlasts the turn.
    pub(super) fn leave_fallback(&mut self, run: &Run) {
        let session = &mut *self.session;
        let mut standing = session.standing.clone();
        match (self.failures.first(), &run.end) {
            (Some(Place { size, point }), _) => {
                standing.evidence.failure = Some(Failure::unconfirmed(size.clone(), named(session.claim, point)));
            }
            (None, Some((place, End::Fault(fault @ Fault::Undefined { message, span }))))
                if fault.is_mathematical() =>
            {
                standing.evidence.error = Some(session.no_answer(Some(&place.size), &place.point, message, *span));
            }
            (None, _) => {}
        }
        session.leave_fallback(self.problem, standing);
    }

    pub(super) fn save_state(&mut self, run: &Run) {
        let Session { state, claim, listener, timing, .. } = &mut *self.session;
        if let Some(state) = state.as_mut().filter(|_| self.failures.is_empty() && !claim.is_finite())
            && let Err(unsaved) =
                state.finish(run.strategy.as_ref(), self.problem.memory.used(), timing.search.has_rung())
        {
            listener.note(&unsaved.to_string());
        }
    }
}
