//! The least period, pre-period and saltus of a sequence, for `upto period`.
//!
//! The terms' differences repeat exactly where the terms repeat with a saltus, so the search is on those.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use upto_lang::Inapplicable;
use upto_lang::reference::FaultAt;
use upto_lang::{Bound, Expr, Question, Value};
use upto_limits::{Halt, Lease, Meter};
use upto_number::{IBig, Number};
use upto_proofs::periodicity::{Obstacle, Reduction, Repeat};

use super::tabulate::{Cut, table};
use crate::problem::Problem;
use crate::provers::periodicity::{reasons, search};
use crate::resources::alarm::Alarm;
use crate::{Error, Options, Spec, on_large_stack};

/// With neither a bound nor a time limit.
const USUAL_TIME: Duration = Duration::from_secs(10);
const USUAL_TERMS: usize = 1_000_000;
/// A step's place in the list, with room to grow, and in the search, which may have it twice.
const BYTES_PER_TERM: u64 = 40;
const BYTES_PER_DISTINCT_STEP: u64 = 160;

/// `a(n + period) = a(n) + saltus` from `preperiod` on.
pub struct Pattern {
    /// In terms.
    pub period: usize,
    /// The first value of the variable at which the pattern holds.
    pub preperiod: IBig,
    /// What each period adds.
    pub saltus: Number,
}

/// What came of the search for a period.
pub struct PeriodFinding {
    /// The name of the sequence's index.
    pub variable: String,
    /// What the computed terms suggest, if anything.
    pub pattern: Option<Pattern>,
    /// Why the pattern lasts for ever, or why that is not proved.
    pub proof: Result<Vec<String>, Inapplicable>,
    /// How many terms were computed.
    pub terms: usize,
    /// The limit that came before the last term asked for.
    pub cut: Option<Error>,
}

/// How one term leads to the next.
#[derive(PartialEq, Eq, Hash)]
enum Step {
    Difference(Number),
    /// Between numbers with unrelated roots, whose difference is no [`Number`]: that of their rational parts, and the
    /// multiple of a root in each.
    AcrossRoots {
        rational: Number,
        roots: [Number; 2],
    },
    /// Between truth values or tuples.
    Pair([Value; 2]),
}

impl Step {
    fn between(previous: &Value, term: &Value) -> Self {
        let of_numbers = |previous: &Number, term: &Number| {
            term.minus(previous).map(Self::Difference).or_else(|_| {
                let [before, after] = [previous, term].map(Number::rational_part);
                let roots = [previous.minus(&before)?, term.minus(&after)?];
                upto_number::Result::Ok(Self::AcrossRoots { rational: after.minus(&before)?, roots })
            })
        };
        let step = match (previous, term) {
            (Value::Number(previous), Value::Number(term)) => of_numbers(previous, term).ok(),
            _ => None,
        };
        step.unwrap_or_else(|| Self::Pair([previous.clone(), term.clone()]))
    }

    fn heap_bytes(&self) -> u64 {
        match self {
            Self::Difference(difference) => difference.heap_bytes(),
            Self::AcrossRoots { rational, roots } => roots.iter().chain([rational]).map(Number::heap_bytes).sum(),
            Self::Pair(terms) => terms.iter().map(Value::heap_bytes).sum(),
        }
    }
}

/// The steps from each term to the next, numbered by first appearance.
struct Steps {
    distinct: IndexSet<Step>,
    list: Vec<usize>,
    first: Option<IBig>,
    /// The latest index and term.
    last: Option<(Number, Value)>,
    bytes: u64,
    lease: Lease,
}

impl Steps {
    fn terms(&self) -> usize {
        self.list.len() + usize::from(self.last.is_some())
    }

    fn push(&mut self, index: &Value, term: &Value) -> Result<(), Cut> {
        let follows =
            |index: &Number| self.last.as_ref().is_none_or(|(last, _)| last.plus(&Number::ONE).as_ref() == Ok(index));
        let index = match index {
            Value::Number(index) if index.is_integer() && follows(index) => index,
            _ => {
                let why = format!("a period needs consecutive integers, and the domain comes to {}", index.abridged());
                return Err(Cut::Mistake(Error::new(why)));
            }
        };
        if term.has_real() {
            return Err(Cut::Mistake(Error::new(format!(
                "a period needs exact terms, and one is {}",
                term.abridged()
            ))));
        }
        if let Some((_, previous)) = &self.last {
            let step = Step::between(previous, term);
            let known = self.distinct.get_index_of(&step);
            self.bytes += BYTES_PER_TERM + known.map_or(BYTES_PER_DISTINCT_STEP + step.heap_bytes(), |_| 0);
            self.lease.cover(self.bytes).map_err(|halt| Cut::Limit(Error::new(halt)))?;
            self.list.push(known.unwrap_or_else(|| self.distinct.insert_full(step).0));
        } else {
            self.first = index.integer();
        }
        self.last = Some((index.clone(), term.clone()));
        Ok(())
    }

    /// The tail that repeats most, if it holds two periods and half of all the steps.
    fn observed(&self) -> Option<Repeat> {
        let (count, most) = (self.list.len(), std::cell::Cell::new(0));
        let is_best = |Repeat { preperiod, period }| {
            let (length, repeated) = (count - preperiod, count - preperiod - period);
            repeated >= period.max(2) && length >= preperiod && repeated > most.replace(most.get().max(repeated))
        };
        // The memory was paid for with the steps.
        Repeat::longest_tail(&self.list, &Meter::unlimited(), is_best).ok()?
    }

    /// The least repeat, given that the steps from `start` to the end recur for ever.
    fn proved(&self, start: usize) -> Option<Repeat> {
        let twice = self.list.get(start..)?.repeat(2);
        let period = Repeat::longest_tail(&twice, &Meter::unlimited(), |_| true).ok()??.period;
        Some(Repeat { preperiod: start, period }.earliest(&self.list))
    }

    fn pattern(&self, Repeat { preperiod, period }: Repeat) -> Option<Pattern> {
        let steps = || self.list[preperiod..][..period].iter().map(|&step| &self.distinct[step]);
        // A pair recurs only if its terms do, and a step across roots only if the roots do.
        let terms_recur = steps().any(|step| matches!(step, Step::Pair(_)));
        let roots_recur = steps().any(|step| matches!(step, Step::AcrossRoots { .. }));
        let saltus = steps().try_fold(Number::ZERO, |sum, step| match step {
            Step::Difference(difference) if !terms_recur && !roots_recur => sum.plus(difference),
            Step::Difference(gain) | Step::AcrossRoots { rational: gain, .. } if !terms_recur => {
                sum.plus(&gain.rational_part())
            }
            _ => Ok(sum),
        });
        let saltus = saltus.ok()?;
        Some(Pattern { period, preperiod: self.first.clone()? + preperiod, saltus })
    }
}

/// Seeks a proof for half of the time, and then computes the terms that it needs, or else all that it may.
pub fn period(spec: &Spec, question: Question, options: &Options) -> Result<PeriodFinding, Error> {
    let started = Instant::now();
    let bound = match options.bound.as_ref().map(|bound| &bound.0) {
        Some(Bound::UpTo(bound)) => Some(bound.clone()),
        Some(Bound::All) | None => None,
    };
    let mut asked = on_large_stack(|| spec.ask(question.clone()))?;
    let [variable] = &asked.claim.variables[..] else {
        return Err(Error::new("a period needs one variable, as in --for 'n >= 0'"));
    };
    let is_open = bound.is_none() && !asked.claim.is_finite();
    let time = options.time.or(is_open.then_some(USUAL_TIME));
    let memory = options.budget();
    let alarm = Alarm::new(&options.interrupt, Duration::ZERO, time.map(|time| started + time / 2));
    asked.claim.holds = Expr::call(asked.callee, vec![Expr::local(0)]);
    let problem = on_large_stack(|| Problem::new(&asked.program, &asked.claim, bound.clone(), &alarm.meter(&memory)))
        .map_err(|FaultAt { fault, .. }| spec.complaint(&asked.program, fault, options))?;
    let proof = prove(&problem, &alarm.meter(&memory));

    let last = match &proof {
        Ok(Reduction { threshold, period, .. }) => threshold + period,
        Err(_) if is_open && options.time.is_none() => &problem.first + (USUAL_TERMS - 1),
        Err(_) => bound.unwrap_or_else(|| (&problem.first + u32::MAX).max(i64::MAX.into())),
    };
    let mut limits = options.clone();
    limits.bound = Some(crate::Bound(Bound::UpTo(last.clone())));
    limits.time = time.map(|time| time.saturating_sub(started.elapsed()));
    // The terms' evaluator and their list get half each.
    limits.memory = Some(memory.limit() / 2);
    let (distinct, list, first, latest) = Default::default();
    let mut steps = Steps { distinct, list, first, last: latest, bytes: 0, lease: limits.budget().empty_lease() };
    let flow = table(spec, question, &limits)?.each(|point, term| match steps.push(&point[0], term) {
        Ok(()) if proof.is_ok() && *point[0].number() == last.clone().into() => Break(None),
        Ok(()) => Continue(()),
        Err(cut) => Break(Some(cut)),
    });
    let cut = match flow {
        Err(Cut::Mistake(error)) | Ok(Break(Some(Cut::Mistake(error)))) => return Err(error),
        Err(Cut::Limit(error)) | Ok(Break(Some(Cut::Limit(error)))) => Some(error),
        Ok(_) => None,
    };

    let proved = proof.and_then(|Reduction { threshold, games, .. }| {
        let start = usize::try_from(threshold - &problem.first).ok().filter(|_| cut.is_none());
        let repeat = start.and_then(|start| steps.proved(start));
        Ok((repeat.ok_or(Inapplicable::from(format!("a proof needs the terms up to {last}")))?, reasons(&games)))
    });
    let repeat = proved.as_ref().map_or_else(|_| steps.observed(), |(repeat, _)| Some(*repeat));
    let was_interrupted = options.interrupt.load(std::sync::atomic::Ordering::Relaxed);
    Ok(PeriodFinding {
        variable: variable.clone(),
        pattern: repeat.and_then(|repeat| steps.pattern(repeat)),
        proof: proved.map(|(_, reasons)| reasons),
        terms: steps.terms(),
        cut: cut.filter(|_| !is_open || was_interrupted || steps.terms() == 0),
    })
}

/// A threshold and a period, not always the least, that lie within the problem's bound.
fn prove(problem: &Problem, meter: &Meter) -> Result<Reduction, Inapplicable> {
    let reduction = search(problem, problem.last.as_ref(), meter).map_err(|obstacle| match obstacle {
        Obstacle::Refused(why) => why,
        Obstacle::Halted(Halt::OutOfMemory { .. }) => "the search for a proof ran out of memory".into(),
        Obstacle::Halted(_) => "the search for a proof ran out of time".into(),
    })?;
    let needed = &reduction.threshold + &reduction.period;
    if !reduction.has_one_saltus {
        return Err("the terms are not shown to grow at one rate".into());
    }
    if problem.last.as_ref().is_some_and(|last| *last < needed) {
        return Err(format!("a proof needs the terms up to {needed}").into());
    }
    Ok(reduction)
}
