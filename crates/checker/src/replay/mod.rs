//! Re-checks a report from nothing but the report. Reports come from strangers, so nothing here opens
//! a path, writes a file, or runs without a limit.

mod proof;

use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;
use std::time::{Duration, Instant};

use upto_lang::reference::{Fault, Outcome, Reference};
use upto_lang::{Claim, Question, Value};
use upto_limits::Meter;
use upto_number::IBig;
use upto_report::{ClaimReport, Counterexample, Point, Report, Status, Tool, Verdict, text};

use crate::alarm::Alarm;
use crate::confirm::{CONFIRMATION_STEPS, parts};
use crate::cross_check::{Prefix, sample};
use crate::methods::Engine;
use crate::problem::{Problem, shown, size_of};
use crate::search::Sizes;
use crate::spec::sha256;
use crate::verdict::{Goal, number, settle, sizes_of};
use crate::{Bound, Error, Options, Spec, on_large_stack};

const QUICK_TIME: Duration = Duration::from_secs(60);
const SAMPLES: usize = 256;

/// What a replay did and did not recheck, in sentences.
pub struct Replayed {
    pub lines: Vec<String>,
    pub status: Status,
}

/// The report says something that is not so.
struct Mismatch(String);

type Finding = Result<(), Mismatch>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Finding {
    if holds { Ok(()) } else { Err(Mismatch(complaint())) }
}

/// Samples the report's results, or with `full` redoes them. Of the options, only the limits count.
pub fn replay(report: &Report, full: bool, options: &Options) -> Result<Replayed, Error> {
    if sha256(report.spec.text.as_bytes()) != report.spec.sha256 {
        let lines = vec!["MISMATCH: the text of the spec does not have the SHA-256 that the report gives".into()];
        return Ok(Replayed { lines, status: Status::Unexpected });
    }
    if report.claims.is_empty() {
        return Err(Error::new("the report has no claims"));
    }
    let spec = Spec::from_record(&report.spec)?;
    let deadline = options.time.or((!full).then_some(QUICK_TIME)).map(|time| Instant::now() + time);
    let alarm = Alarm::new(&options.interrupt, Duration::ZERO, deadline);
    let mut replayed = Replayed { lines: Vec::new(), status: Status::AsExpected };
    for said in &report.claims {
        replayed.lines.push(format!("{} ({})", text::visible(&said.name), said.verdict));
        let meter = alarm.meter(&options.budget());
        let mut replay = Replay { spec: &spec, report, said, options, deadline, meter, out: &mut replayed };
        if let Err(Mismatch(complaint)) = on_large_stack(|| replay.run(full)) {
            replay.say(format!("MISMATCH: {complaint}"));
            replayed.status = replayed.status.worst(Status::Unexpected);
        }
    }
    Ok(replayed)
}

struct Replay<'a> {
    spec: &'a Spec,
    report: &'a Report,
    said: &'a ClaimReport,
    options: &'a Options,
    deadline: Option<Instant>,
    meter: Rc<Meter>,
    out: &'a mut Replayed,
}

impl Replay<'_> {
    fn say(&mut self, line: String) {
        self.out.lines.push(format!("  {}", text::visible(&line)));
    }

    fn cut_short(&mut self, what: &str) {
        self.say(format!("NOT RECHECKED: {what}, for lack of time or memory"));
        self.out.status = self.out.status.worst(Status::Incomplete);
    }

    fn reference(&self, steps: u64) -> Reference<'_> {
        Reference::new(&self.spec.program, Rc::new(self.meter.with_steps(steps)))
    }

    fn run(&mut self, full: bool) -> Finding {
        let (spec, said) = (self.spec, self.said);
        let claim = spec.program.claims.iter().find(|claim| claim.name == said.name);
        let claim = claim.ok_or_else(|| Mismatch("the spec has no such claim".into()))?;
        // Another version may word or hash the same claim differently.
        if self.report.tool.version == Tool::default().version {
            let same =
                claim.statement == said.statement && spec.mathematics(&said.name).as_ref() == Some(&said.mathematics);
            require(same, || "the spec, its data or its constants are not those that were checked".into())?;
        }
        let problem =
            match Problem::new(&spec.program, claim, said.bound.as_deref().and_then(number), self.meter.clone()) {
                Ok(problem) => problem,
                Err(stumble) if stumble.fault.is_mathematical() => {
                    return require(said.verdict == Verdict::Error, || "the claim's domain has an error".into());
                }
                Err(_) => {
                    self.cut_short("the claim's domain");
                    return Ok(());
                }
            };
        self.check_verdict(claim, &problem)?;
        if let Some(found) = said.counterexample.as_ref().filter(|found| found.confirmed || found.proof.is_none()) {
            self.check_counterexample(claim, &problem, found)?;
        }
        let proof = said.counterexample.as_ref().map_or(&said.proof, |found| &found.proof);
        if let Some(proof) = proof.as_ref().filter(|_| !claim.is_finite()) {
            return self.check_proof(claim, &problem, proof);
        }
        for point in said.counterexamples.iter().flatten().skip(1) {
            self.check_listed(claim, point)?;
        }
        if let Some(error) = &said.error {
            self.check_error(claim, error.point.as_ref())?;
        }
        let spans = self.spans(claim, &problem);
        if full { self.redo(claim, &spans) } else { self.sample(&problem, &spans) }
    }

    /// The verdict and the bound must follow from what the report says was covered and found.
    fn check_verdict(&self, claim: &Claim, problem: &Problem) -> Finding {
        let (said, mut implied) = (self.said, self.said.clone());
        implied.recorded_counterexample =
            claim.counterexample.as_ref().map(|point| crate::problem::named(claim, point));
        let goal =
            Goal { first: problem.first.clone(), last: problem.last.clone(), time_was_the_bound: said.bound.is_none() };
        settle(&mut implied, claim, &goal);
        let reach = |report: &ClaimReport| report.verified_up_to.as_deref().map(number);
        let first = |report: &ClaimReport| report.counterexample.as_ref().map(|found| found.first);
        let follows = (said.verdict == implied.verdict || said.verdict == Verdict::Incomplete)
            && reach(said) <= reach(&implied)
            && (claim.is_finite() || first(said) <= first(&implied))
            && said.recorded_counterexample == implied.recorded_counterexample;
        require(follows, || "the verdict or the bound does not follow from the rest of the report".into())
    }

    /// The values of a point, which must be written just as a run would write them.
    fn read_point(&self, claim: &Claim, point: &Point) -> Result<Vec<Value>, Mismatch> {
        let read = |(name, ty): (&String, &upto_lang::Type)| {
            let written = point.get(name)?;
            let asked =
                Spec::parse("").ok()?.ask(Question { expression: written.clone(), ..Question::default() }).ok()?;
            let meter = Rc::new(self.meter.with_steps(CONFIRMATION_STEPS));
            let value = Reference::new(&asked.program, meter).call(asked.callee, &[]).ok()?;
            (value.ty() == *ty && value.to_string() == *written).then_some(value)
        };
        let values: Option<Vec<Value>> = claim.variables.iter().zip(&claim.frame).map(read).collect();
        let inside = |values: &Vec<Value>| {
            values.len() == point.len() && self.reference(CONFIRMATION_STEPS).in_domain(claim, values) != Ok(false)
        };
        values.filter(inside).ok_or_else(|| Mismatch(format!("{} is not a point of the claim", text::point(point))))
    }

    fn check_counterexample(&mut self, claim: &Claim, problem: &Problem, found: &Counterexample) -> Finding {
        if self.meter.spend(0).is_err() {
            self.cut_short("the counterexample");
            return Ok(());
        }
        let point = self.read_point(claim, &found.point)?;
        let (size, place) = (size_of(&problem.claim, &point), shown(claim, &point));
        require(found.size.as_deref().and_then(number) == Some(size.clone()), || {
            format!("{place} is not of the size given")
        })?;
        let mut reference = self.reference(CONFIRMATION_STEPS);
        let (outcome, values, by) = match reference.test(claim, &point) {
            Err(fault) if !fault.is_mathematical() => {
                drop(reference);
                let engine = Engine::for_calls(&problem.program, claim, &problem.memory);
                let mut evaluator = engine.evaluator(self.meter.clone());
                let outcome = evaluator.exact.test(evaluator.claim, &point);
                let values = if outcome.is_ok() {
                    parts(&mut evaluator.exact, evaluator.claim, &point)
                } else {
                    Default::default()
                };
                (outcome, values, "the fast methods, since the reference would take too long")
            }
            outcome => {
                reference.meter().set_steps(CONFIRMATION_STEPS);
                let values = parts(&mut reference, claim, &point);
                drop(reference);
                (outcome, values, "the reference")
            }
        };
        if outcome.as_ref().is_err_and(|fault| !fault.is_mathematical()) || self.meter.spend(0).is_err() {
            self.cut_short("the counterexample");
            return Ok(());
        }
        require(outcome == Ok(Outcome::Fails), || format!("the claim does not fail at {place}"))?;
        for (part, value) in &found.values {
            require(values.get(part) == Some(value), || {
                format!("`{}` is not {} at {place}", text::abridged(part), text::abridged(value))
            })?;
        }
        self.say(format!("rechecked: it fails at {place}, with the values given, by {by}"));
        let earlier = self.reference(CONFIRMATION_STEPS).each_point(&problem.claim, &size, &mut |reference, other| {
            Ok(match other == point {
                true => Break(None),
                false if reference.test(claim, other)? == Outcome::Fails => Break(Some(shown(claim, other))),
                false => Continue(()),
            })
        });
        match earlier {
            Ok(Break(Some(other))) => Err(Mismatch(format!("the claim fails earlier, at {other}"))),
            Ok(_) => Ok(()),
            Err(stumble) => {
                require(!stumble.fault.is_mathematical(), || format!("the claim has an error before {place}"))?;
                self.say("not rechecked: the earlier points of the same size".into());
                Ok(())
            }
        }
    }

    fn check_listed(&mut self, claim: &Claim, listed: &Point) -> Finding {
        if self.meter.spend(0).is_err() {
            self.cut_short(&format!("the listed counterexample {}", text::point(listed)));
            return Ok(());
        }
        let point = self.read_point(claim, listed)?;
        let outcome = self.reference(CONFIRMATION_STEPS / 8).test(claim, &point);
        let place = shown(claim, &point);
        if outcome.as_ref().is_err_and(|fault| !fault.is_mathematical()) {
            self.say(format!("not rechecked: the listed counterexample {place}, too costly for the reference"));
            return Ok(());
        }
        self.say(format!("rechecked: the listed counterexample {place}"));
        require(outcome == Ok(Outcome::Fails), || format!("the claim does not fail at {place}"))
    }

    fn check_error(&mut self, claim: &Claim, point: Option<&Point>) -> Finding {
        let Some(point) = point.filter(|point| point.len() == claim.variables.len()) else {
            self.say("not rechecked: the error, which is at no one point".into());
            return Ok(());
        };
        let point = self.read_point(claim, point)?;
        let outcome = self.reference(CONFIRMATION_STEPS).test(claim, &point);
        self.say(match outcome {
            Ok(_) => return Err(Mismatch(format!("the claim has no error at {}", shown(claim, &point)))),
            Err(Fault::Undefined { .. }) => {
                format!("rechecked: the error at {}, by the reference", shown(claim, &point))
            }
            Err(Fault::Halted(_)) => "not rechecked: the error, too costly for the reference".into(),
        });
        Ok(())
    }

    /// The sizes at which the report says that the claim holds.
    fn spans(&self, claim: &Claim, problem: &Problem) -> Vec<Sizes> {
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

    fn sample(&mut self, problem: &Problem, spans: &[Sizes]) -> Finding {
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

    fn redo(&mut self, claim: &Claim, spans: &[Sizes]) -> Finding {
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
