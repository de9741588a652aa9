//! One claim's turn: it sets up the problem, runs the provers and methods, and adds what they find to the evidence.

mod headway;
pub(crate) mod inherited;
mod progress;
mod proving;
mod stages;
mod timing;
mod trouble;
mod walls;

use std::time::{Duration, Instant};

use upto_lang::reference::Fault;
use upto_lang::{Bound, Claim, Span, Value};
use upto_limits::Halt;
use upto_number::IBig;

pub use progress::Progress;
pub(crate) use stages::redone_by_shards;
use timing::Timing;
use trouble::Trouble;

use crate::audit::confirm;
use crate::engine::Engine;
use crate::error::Disagreement;
use crate::evidence::{Ending, Failure, Limit, Listing, NoAnswer, Standing, StoppedAt};
use crate::files::StateFile;
use crate::points::{Place, named};
use crate::problem::Problem;
use crate::resources::threads::AtWork;
use crate::search::End;
use crate::search::schedule::Todo;
use crate::{Options, Spec, provers};

/// How long a claim with `bound = "all"` gets when no `--time` is given.
const PROOF_TIME: Duration = Duration::from_secs(60);
/// A run with only a time limit ends at this power of ten, which ranges can reach in a moment.
const FARTHEST_DIGITS: usize = 10_000;
/// A shorter wait at one point says nothing, since the scheduler looks only twenty times a second.
const LEAST_TIME_STUCK: Duration = Duration::from_millis(200);

/// What a session tells the run.
pub(crate) trait Listener {
    fn progress(&mut self, progress: &Progress);
    fn note(&mut self, text: &str);
    /// Returns whether the report has reached its file.
    fn checkpoint(&mut self, standing: Standing) -> bool;
    /// What stands if the turn has to be abandoned.
    fn fallback(&mut self, _standing: Standing) {}
}

/// What a turn is given.
pub(crate) struct Turn<'a> {
    pub spec: &'a Spec,
    pub claim: &'a Claim,
    pub options: &'a Options,
    pub deadline: Option<Instant>,
    pub state: Option<&'a mut StateFile>,
    pub listener: &'a mut dyn Listener,
}

struct Session<'a> {
    spec: &'a Spec,
    claim: &'a Claim,
    options: &'a Options,
    state: Option<&'a mut StateFile>,
    listener: &'a mut dyn Listener,
    timing: Timing,
    standing: Standing,
    /// Where a limit ended the search, and how long it had been there.
    stop: Option<(Place, Duration)>,
    /// Whether a method had to compute again the tables of sizes that were covered.
    rebuilds: bool,
    /// Whether work that an earlier turn left behind was still going on when this one began.
    is_crowded: bool,
}

impl Turn<'_> {
    /// Takes the claim on from where it stands.
    pub fn take(self, mut standing: Standing) -> Standing {
        let Self { spec, claim, options, deadline, mut state, listener } = self;
        let wants_proof = standing.goal.bound == Some(Bound::All);
        let timing = Timing::start(&options.interrupt, deadline.or(wants_proof.then(|| Instant::now() + PROOF_TIME)));
        state.iter_mut().for_each(|state| state.begin_turn());
        standing.ending = Ending::Done;
        standing.why_no_proof.clear();
        let at_work = AtWork::begin();
        let is_crowded = at_work.has_company();
        let mut session = Session {
            spec,
            claim,
            options,
            state,
            listener,
            timing,
            standing,
            stop: None,
            rebuilds: false,
            is_crowded,
        };
        session.run();
        session.standing.evidence.seconds += session.timing.started.elapsed().as_secs_f64();
        session.standing
    }
}

impl Session<'_> {
    fn run(&mut self) {
        let meter = self.timing.search.meter(&self.options.budget());
        let mut problem = match Problem::new(&self.spec.program, self.claim, self.standing.goal.bound_size(), &meter) {
            Ok(problem) => problem,
            Err(at) => return self.note_fault(None, &at.point, at.fault),
        };
        self.standing.goal.locate(&problem);
        self.standing.evidence.assumptions |= problem.assumptions;
        if self.standing.goal.bound.is_none() {
            problem.last.get_or_insert_with(|| IBig::from(10).pow(FARTHEST_DIGITS));
        }
        let first_open = |session: &Self| session.standing.evidence.coverage.first_open(&problem.first);
        let began_at = first_open(self);
        self.leave_fallback(&problem, self.standing.clone());
        if let Err(trouble) = self.solve(&problem) {
            self.standing.evidence.error = Some(NoAnswer { message: trouble.to_string(), point: None, size: None });
        }
        self.standing.stopped_at = self.where_it_stopped(&problem);
        self.standing.wall = self.wall_met(first_open(self) > began_at);
    }

    /// Says what stands if the turn never comes back from its next step.
    fn leave_fallback(&mut self, problem: &Problem, mut standing: Standing) {
        let point = problem.first_point_from(standing.evidence.coverage.first_open(&problem.first));
        standing.stopped_at = point.map(|point| StoppedAt { point: named(self.claim, &point), stuck_for: None });
        self.listener.fallback(standing);
    }

    fn solve(&mut self, problem: &Problem) -> Result<(), Trouble> {
        if let Some(message) = problem.recorded_is_outside(self.claim, &self.timing.search.meter(&problem.memory)) {
            return Err(Trouble::RecordedIsOutside(self.spec.located(&message, self.claim.counterexample_span)));
        }
        if self.standing.evidence.is_settled() || self.todo(problem)?.is_empty() {
            return Ok(());
        }
        if self.options.is_interrupted() {
            self.note_halt(Halt::Stopped);
            return Ok(());
        }
        let provers = provers::for_claim(self.claim, self.options);
        if self.claim.is_finite() {
            return self.settle_finite(problem);
        }
        if provers.is_empty() {
            return self.search(problem, self.options.method.filter(|method| !method.proves()));
        }
        self.prove(problem, provers)
    }

    /// The sizes that this run should check and no earlier one has.
    fn todo(&self, problem: &Problem) -> Result<Todo, Trouble> {
        let Standing { goal, evidence, .. } = &self.standing;
        if goal.shard.is_none() {
            return Ok(evidence.coverage.gaps(&problem.first, problem.last.as_ref()).into());
        }
        let share = goal.share().ok_or(Trouble::ProofInShards)?;
        Ok(share.iter().flat_map(|sizes| evidence.coverage.gaps(&sizes.first, Some(&sizes.last))).collect())
    }

    /// Confirms the first of the failures, of which there must be one, and adds them to the evidence.
    fn note_failures(
        &mut self,
        problem: &Problem,
        engine: Option<&Engine>,
        failures: &[Place],
        end: Option<&(Place, End)>,
    ) -> Result<(), Disagreement> {
        let Place { size, point } = &failures[0];
        let evidence = &mut self.standing.evidence;
        let steps = if evidence.method == upto_report::Method::Reference { u64::MAX } else { confirm::STEPS };
        let meter = self.timing.wrap_up.meter(&problem.memory);
        let (confirmation, assumptions) = confirm::failure(problem, engine, point, &meter, steps)?;
        evidence.assumptions |= assumptions;
        evidence.failure =
            Some(Failure { confirmation, ..Failure::unconfirmed(size.clone(), named(self.claim, point)) });
        if self.options.run.counterexamples.is_some() {
            let complete_to = match end {
                // A shard searches only its share.
                _ if self.claim.is_finite() || self.options.run.shard.is_some() => None,
                None => problem.last.clone(),
                // With one variable a size is one point, so the size of the last failure is complete too.
                Some((last, End::Enough)) if self.claim.variables.len() == 1 => Some(last.size.clone()),
                Some((place, _)) => Some(&place.size - 1),
            };
            let points = failures.iter().map(|place| named(self.claim, &place.point)).collect();
            evidence.listing = Some(Listing { points, complete_to });
        }
        Ok(())
    }

    fn note_fault(&mut self, size: Option<&IBig>, point: &[Value], fault: Fault) {
        let is_a_limit = !fault.is_mathematical() && size.is_some() && self.options.has_only_time();
        match fault {
            Fault::Undefined { message, span } if is_a_limit => {
                let sentence = format!("stopped at a limit on numbers: {}", self.spec.located(&message, span));
                self.standing.ending = Ending::Stopped(Limit::NumberSize(sentence));
            }
            Fault::Undefined { message, span } => {
                self.standing.evidence.error = Some(self.no_answer(size, point, &message, span));
            }
            Fault::Halted(halt) => self.note_halt(halt),
        }
    }

    fn no_answer(&self, size: Option<&IBig>, point: &[Value], message: &str, span: Span) -> NoAnswer {
        let point = (!point.is_empty()).then(|| named(self.claim, point));
        NoAnswer { message: self.spec.located(message, span), point, size: size.cloned() }
    }

    fn note_halt(&mut self, halt: Halt) {
        self.standing.ending = Ending::Stopped(match halt {
            Halt::OutOfMemory { .. } if self.is_crowded => Limit::Memory(
                "stopped at the memory limit, while unfinished work on an earlier claim held some of it".into(),
            ),
            Halt::OutOfMemory { needed } => Limit::Memory(self.options.out_of_memory(needed)),
            _ => Limit::of_alarm(self.options),
        });
    }

    /// The first point that is not finished, if a limit has ended the turn.
    fn where_it_stopped(&self, problem: &Problem) -> Option<StoppedAt> {
        let Ending::Stopped(_) = self.standing.ending else { return None };
        let (point, time_there) = match &self.stop {
            Some((place, time)) if place.point.len() >= self.claim.variables.len() => (place.point.clone(), *time),
            // The search was between points, or had not begun.
            stop => {
                let point = problem.first_point_from(self.todo(problem).ok()?.front()?.first.clone())?;
                (point, stop.as_ref().map(|(_, time)| *time).unwrap_or_default())
            }
        };
        let point = named(self.claim, &point);
        let earlier = self.standing.stopped_at.as_ref().filter(|earlier| earlier.point == point);
        let earlier = earlier.and_then(|earlier| earlier.stuck_for).unwrap_or_default();
        let time_there = earlier + time_there;
        let is_stuck = time_there >= LEAST_TIME_STUCK && 2 * time_there > earlier + self.timing.started.elapsed();
        Some(StoppedAt { point, stuck_for: is_stuck.then_some(time_there) })
    }
}
