//! From the evidence to the verdict. Nothing else in `upto` decides one.

use upto_number::IBig;
use upto_report::Verdict;

use super::{Ending, Limit, Standing};

/// All that follows from a claim's evidence. The exit status is a function of its first three fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub as_expected: bool,
    pub recorded_is_wrong: bool,
    /// Whether there is a failure, and every point before it is known to hold.
    pub failure_is_first: bool,
    /// The claim holds at every size up to this one.
    pub holds_up_to: Option<IBig>,
    /// Whether all that was asked for was searched, and `where` admitted nothing.
    pub is_vacuous: bool,
}

impl Standing {
    pub fn judge(&self) -> Judgement {
        let Self { goal, evidence, .. } = self;
        let mut coverage = evidence.coverage.clone();
        if let Some(size) = evidence.event_size() {
            coverage.cut_at(size);
        }
        let first_open = goal.first.as_ref().map(|first| coverage.first_open(first));
        let holds_up_to = first_open.as_ref().filter(|open| Some(*open) > goal.first.as_ref()).map(|open| open - 1);
        let is_complete = match &goal.last {
            Some(last) => first_open.as_ref() > Some(last),
            // With no bound, the time was the bound.
            None => {
                let has_had_its_time = matches!(self.ending, Ending::Done | Ending::Stopped(Limit::Time));
                goal.bound.is_none() && has_had_its_time && holds_up_to.is_some()
            }
        };
        let admitted =
            coverage.spans().iter().any(|span| span.admitted && Some(&span.sizes.first) < first_open.as_ref());
        let failure_is_first = (evidence.failure.as_ref())
            .is_some_and(|failure| failure.is_known_to_be_first || Some(&failure.size) <= first_open.as_ref());

        // An error at no size is the spec's or the program's, and a fresh run would meet it before any point.
        let verdict = if evidence.error.as_ref().is_some_and(|error| error.size.is_none()) {
            Verdict::Error
        } else if evidence.failure.is_some() {
            Verdict::Refuted
        } else if evidence.error.is_some() {
            Verdict::Error
        } else if evidence.proof.is_some() || (is_complete && admitted && goal.is_finite) {
            Verdict::Proved
        } else if is_complete && admitted {
            Verdict::Verified
        } else {
            Verdict::Incomplete
        };

        let recorded_is_wrong = goal.recorded.as_ref().is_some_and(|recorded| {
            let holds_there = recorded.size.as_ref().is_some_and(|size| coverage.contains(size));
            // A failure that an error hides is not in the report, so nothing there may rest on it.
            let fails_sooner =
                evidence.failure.as_ref().filter(|_| verdict == Verdict::Refuted).is_some_and(|failure| {
                    failure.point != recorded.point
                        && (failure_is_first || Some(&failure.size) <= recorded.size.as_ref())
                });
            holds_there || fails_sooner || verdict == Verdict::Proved
        });
        let share_is_done = goal.share().is_some_and(|share| share.iter().all(|sizes| coverage.includes(sizes)));
        let is_vacuous = verdict == Verdict::Incomplete && is_complete;
        let is_acceptable = match verdict {
            Verdict::Refuted => goal.recorded.is_some(),
            Verdict::Proved | Verdict::Verified => true,
            Verdict::Incomplete => share_is_done && !is_vacuous,
            _ => false,
        };
        let as_expected = is_acceptable && !recorded_is_wrong;
        Judgement { verdict, as_expected, recorded_is_wrong, failure_is_first, holds_up_to, is_vacuous }
    }
}
