//! Any bytes, as the choices that build a spec: no method may contradict the reference on it.

#![no_main]

mod case;
#[rustfmt::skip]
mod grammar;
mod writer;

use std::time::{Duration, Instant};

use case::Case;
use upto_checker::{Method, Options, Spec, Verdict};
use upto_number::IBig;
use upto_report::{ClaimReport, Point};

const TIME: Duration = Duration::from_millis(400);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let case = Case::new(bytes);
    show(&case.text);
    let spec = Spec::parse(&case.text).unwrap_or_else(|error| panic!("{}\n{error}", case.text));
    let reference = Run::new(&case, &spec, Some(Method::Reference), false);
    if reference.report.verdict == Verdict::Incomplete && !reference.in_time && reference.report.covered.is_empty() {
        return;
    }
    let by = |method, wants_proof| {
        let fast = Run::new(&case, &spec, method, wants_proof);
        if let Err(why) = compare(&case, &fast, &reference) {
            let (text, listed) = (&case.text, case.listed);
            panic!("{why}, by {method:?}, listing {listed:?}\n{text}\n{:?}\n\n{:?}", fast.report, reference.report);
        }
        fast.report.method
    };
    let chosen = by(None, false);
    for method in Method::ALL.into_iter().filter(|&method| method != Method::Reference && method != chosen) {
        by(Some(method), false);
    }
    if case.wants_proof {
        by(None, true);
    }
});

fn show(text: &str) {
    if std::env::var_os("UPTO_FUZZ_SHOW").is_some() {
        eprintln!("{text}");
    }
}

struct Run {
    report: ClaimReport,
    /// Whether it ended before the time limit could cut it short.
    in_time: bool,
}

impl Run {
    fn new(case: &Case, spec: &Spec, method: Option<Method>, wants_proof: bool) -> Self {
        let mut options = Options::default();
        (options.method, options.run.counterexamples, options.jobs) = (method, case.listed, Some(case.jobs));
        (options.time, options.memory) = (Some(TIME), Some(256 << 20));
        options.bound = Some(if wants_proof { "all" } else { &case.bound }.parse().unwrap());
        let started = Instant::now();
        let report = spec.check(&options).unwrap().claims.remove(0);
        show(&format!("# {}: {} in {:.3} s", method.map_or("auto", Method::name), report.verdict, report.seconds));
        Self { report, in_time: started.elapsed() < TIME }
    }

    /// The first point that fails or has no value.
    fn event(&self) -> Option<(Verdict, Option<&Point>)> {
        let failure = self.report.counterexample.as_ref().map(|found| Some(&found.point));
        let point = failure.or(self.report.error.as_ref().map(|error| error.point.as_ref()))?;
        Some((self.report.verdict, point))
    }

    /// Whether it says that the claim is defined and true at the point.
    fn vouches_for(&self, case: &Case, point: &Point) -> bool {
        self.report.verdict == Verdict::Proved || reaches(case, &self.report.verified_up_to, point)
    }
}

fn reaches(case: &Case, limit: &Option<String>, point: &Point) -> bool {
    let number = |text: &String| text.parse::<IBig>().unwrap();
    let size = case.swept.iter().map(|&name| number(&point[name])).max();
    size.zip(limit.as_ref()).is_some_and(|(size, limit)| size <= number(limit))
}

fn require(holds: bool, complaint: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(complaint) }
}

/// Either run may have stopped early, so each is held only to what it says.
fn compare(case: &Case, fast: &Run, reference: &Run) -> Result<(), &'static str> {
    if let Some(error) = &fast.report.error {
        require(!error.message.contains("disagrees") && !error.message.contains("panicked"), "the run caught a bug")?;
        if error.message.contains("does not apply") {
            return Ok(());
        }
        require(error.point.is_some() || reference.report.error.is_some(), "an error belongs to no point")?;
    }
    if let (Some(found), Some(expected)) = (fast.event(), reference.event()) {
        require(found == expected, "the first failure or error differs")?;
    }
    for (one, other) in [(fast, reference), (reference, fast)] {
        if let Some((_, Some(point))) = one.event() {
            require(!other.vouches_for(case, point), "one passes a point at which the other stops")?;
        }
        if let Some((listed, others)) = one.report.counterexamples.as_ref().zip(other.report.counterexamples.as_ref()) {
            require(listed.iter().zip(others).all(|(a, b)| a == b), "the counterexamples differ")?;
            let is_missed = |point: &Point| reaches(case, &other.report.searched_up_to, point);
            require(!listed.iter().skip(others.len()).any(is_missed), "a list lacks a counterexample")?;
        }
    }
    let is_vacuous = reference.in_time && reference.report.reason.iter().any(|why| why.contains("admits no point"));
    require(!is_vacuous || fast.report.verdict != Verdict::Verified, "a claim with no point is verified")
}
