//! Re-checks a report from nothing but the report. Reports come from strangers, so nothing here opens
//! a path, writes a file, or runs without a limit.

mod points;
mod proof;
mod sizes;

use std::rc::Rc;
use std::time::{Duration, Instant};

use upto_lang::Claim;
use upto_lang::reference::Reference;
use upto_limits::Meter;
use upto_report::{ClaimReport, Report, Status, Tool, Verdict, text};

use crate::alarm::Alarm;
use crate::problem::Problem;
use crate::spec::sha256;
use crate::verdict::{Goal, number, settle};
use crate::{Error, Options, Spec, on_large_stack};

const QUICK_TIME: Duration = Duration::from_secs(60);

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
        } else if claim.statement != said.statement {
            self.say(format!("not rechecked: the statement as worded; in the spec it reads `{}`", claim.statement));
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
        let first_listed = said.counterexamples.as_ref().map(|listed| listed.first());
        require(
            first_listed.is_none_or(|first| first == said.counterexample.as_ref().map(|found| &found.point)),
            || "the list of counterexamples does not start with the first".into(),
        )?;
        let proof = said.counterexample.as_ref().map_or(&said.proof, |found| &found.proof);
        let proof = proof.as_ref().filter(|_| !claim.is_finite());
        if let Some(found) = said.counterexample.as_ref().filter(|found| found.confirmed || proof.is_none()) {
            self.check_counterexample(claim, &problem, found)?;
        }
        if let Some(proof) = proof {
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
}
