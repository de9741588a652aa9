//! A run over several specs: each claim gets its turn and its share of the time, and each spec its report.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};

use upto_lang::Claim;
use upto_number::IBig;
use upto_report::{ClaimReport, Method, Report, Run};

use crate::claim_start::{blank_report, resumed};
use crate::files::{ReportFile, StateFile};
use crate::schedule::{Findings, Todo};
use crate::session::{Listener, Session};
use crate::{Error, Options, Spec, host, on_large_stack};

/// Time left over is dealt out again only if it is at least this much, and a fiftieth of the whole.
const WORTH_ANOTHER_ROUND: Duration = Duration::from_millis(200);

pub struct Checked {
    pub report: Report,
    /// Set if the report did not reach its file.
    pub write_error: Option<Error>,
}

/// Hears of a run as it goes. Each spec is announced, then its claims, then its result.
pub trait Observer {
    fn started(&mut self, _spec: usize) {}
    fn progress(&mut self, _progress: &Progress) {}
    /// A diagnostic that changes no result.
    fn note(&mut self, _text: &str) {}
    fn finished(&mut self, _claim: &ClaimReport) {}
    fn checked(&mut self, _result: &Result<Checked, Error>) {}
}

impl Observer for () {}

pub struct Progress {
    pub claim: String,
    pub method: Method,
    pub reached: Option<String>,
    pub fraction: Option<f64>,
    pub sizes_per_second: f64,
    pub remaining: Option<Duration>,
}

impl Progress {
    pub(crate) fn new(
        claim: &str,
        method: Method,
        todo: &Todo,
        findings: &Findings,
        began: Instant,
        deadline: Option<Instant>,
    ) -> Self {
        let length = |first: &IBig, last: &IBig| (last - first + IBig::ONE).to_f64().value();
        let done: f64 = findings.checked.iter().map(|(sizes, _)| length(&sizes.first, &sizes.last)).sum();
        let total: Option<f64> = todo.iter().map(|(first, last)| Some(length(first, last.as_ref()?))).sum();
        let elapsed = began.elapsed().as_secs_f64();
        let by_time = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        // Ranges go through the digits at an even pace, and not through the sizes.
        let total = total.filter(|_| method != Method::Ranges);
        let by_work = total.and_then(|total| Duration::try_from_secs_f64(elapsed * (total - done) / done).ok());
        let remaining = by_time.into_iter().chain(by_work).min();
        Self {
            claim: claim.into(),
            method,
            reached: findings.checked.last().map(|(sizes, _)| sizes.last.to_string()),
            fraction: remaining.map(|remaining| elapsed / (elapsed + remaining.as_secs_f64())),
            sizes_per_second: done / elapsed,
            remaining,
        }
    }
}

/// One spec's part of a run.
struct SpecRun<'a> {
    spec: &'a Spec,
    options: &'a Options,
    claims: Vec<&'a Claim>,
    /// For each claim, whether more time would take it further.
    hungry: Vec<bool>,
    report: Report,
    file: Option<ReportFile>,
    write_error: Option<Error>,
}

struct Turn<'r, 'a> {
    run: &'r mut SpecRun<'a>,
    index: usize,
    observer: &'r mut dyn Observer,
}

impl Listener for Turn<'_, '_> {
    fn progress(&mut self, progress: &Progress) {
        self.observer.progress(progress);
    }

    fn note(&mut self, text: &str) {
        self.observer.note(text);
    }

    fn checkpoint(&mut self, report: &ClaimReport) -> bool {
        self.run.report.claims[self.index] = report.clone();
        let failed_before = self.run.write_error.is_some();
        self.run.write();
        if let (Some(error), false) = (&self.run.write_error, failed_before) {
            self.observer.note(&format!("{error}; the run goes on, and will try again"));
        }
        self.run.write_error.is_none()
    }
}

impl<'a> SpecRun<'a> {
    fn open(spec: &'a Spec, options: &'a Options, observer: &mut dyn Observer) -> Result<Self, Error> {
        let claims = spec.selected(options)?;
        let started = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let run = Run { started, processor: host::processor(), threads: options.threads(), shard: options.shard };
        let blanks = claims.iter().map(|claim| blank_report(spec, claim, options)).collect();
        let mut report = Report { spec: spec.record.clone(), run, claims: blanks, ..Report::default() };
        report.tool.commit = options.commit.map(String::from);
        let mut file =
            options.report.as_ref().map(|path| ReportFile::open(path, options.superseded.as_deref())).transpose()?;
        if let Some(file) = file.as_mut().filter(|_| options.resume) {
            let (earlier, notes) = file.results_to_resume(spec, &report);
            notes.iter().for_each(|note| observer.note(note));
            for claim in &mut report.claims {
                if let Some(earlier) = earlier.iter().find(|earlier| earlier.name == claim.name) {
                    *claim = resumed(claim.clone(), earlier, options);
                }
            }
        }
        Ok(Self { spec, options, hungry: vec![true; claims.len()], claims, report, file, write_error: None })
    }

    fn write(&mut self) {
        self.write_error = self.file.as_mut().and_then(|file| file.write(&self.report).err());
    }

    fn take_turn(&mut self, index: usize, deadline: Option<Instant>, observer: &mut dyn Observer) {
        let (spec, claim, options, report) =
            (self.spec, self.claims[index], self.options, self.report.claims[index].clone());
        let state = options.report.as_ref().map(|path| StateFile::new(path, &report));
        let listener = &mut Turn { run: self, index, observer };
        let (report, hungry) =
            Session { spec, claim, options, deadline, state, listener, report, why_no_proof: Vec::new() }.run();
        // Each write waits for the disk, which a spec of many quick claims would notice.
        let worth_a_write = report.seconds >= 0.2;
        (self.report.claims[index], self.hungry[index]) = (report, hungry);
        if worth_a_write && index + 1 < self.claims.len() {
            self.write();
        }
    }

    fn close(mut self) -> Checked {
        self.write();
        if let (Some(file), None) = (self.file, &self.write_error) {
            file.close(&self.report);
        }
        Checked { report: self.report, write_error: self.write_error }
    }
}

/// Checks each spec with its options. The first spec's `time` is for the whole run.
pub fn check_all(specs: &[(&Spec, &Options)], observer: &mut dyn Observer) -> Vec<Result<Checked, Error>> {
    on_large_stack(|| {
        let started = Instant::now();
        // Every report's folder is tried before any sweep starts.
        let mut runs: Vec<_> = specs.iter().map(|(spec, options)| SpecRun::open(spec, options, observer)).collect();
        let time = specs.first().and_then(|(_, options)| options.time);
        if let Some(time) = time {
            share_time(&mut runs, started, time, observer);
        }
        let finish = |(index, run): (usize, Result<SpecRun, Error>)| {
            observer.started(index);
            let result = run.map(|mut run| {
                for claim in 0..run.claims.len() {
                    if time.is_none() {
                        run.take_turn(claim, None, observer);
                    }
                    observer.finished(&run.report.claims[claim]);
                }
                run.close()
            });
            observer.checked(&result);
            result
        };
        runs.into_iter().enumerate().map(finish).collect()
    })
}

/// Each claim gets an equal part of what is left. Time that the last ones leave goes round again.
fn share_time(runs: &mut [Result<SpecRun, Error>], started: Instant, time: Duration, observer: &mut dyn Observer) {
    let left = || time.saturating_sub(started.elapsed());
    loop {
        let mut turns = Vec::new();
        for (spec, run) in runs.iter().enumerate().filter_map(|(spec, run)| Some((spec, run.as_ref().ok()?))) {
            for (index, claim) in run.claims.iter().enumerate().filter(|(index, _)| run.hungry[*index]) {
                turns.push((!claim.is_finite() && claim.counterexample.is_none(), spec, index));
            }
        }
        // Those that are likely to end early go first, so that one round is usually enough.
        turns.sort_unstable();
        for (taken, &(_, spec, index)) in turns.iter().enumerate() {
            let Ok(run) = &mut runs[spec] else { continue };
            let share = left() / (turns.len() - taken) as u32;
            run.take_turn(index, Instant::now().checked_add(share), observer);
            if share >= WORTH_ANOTHER_ROUND && run.report.claims[index].seconds >= 0.2 {
                run.write();
            }
        }
        let interrupted = runs.iter().flatten().any(|run| run.options.interrupt.load(Relaxed));
        if turns.is_empty() || interrupted || left() < WORTH_ANOTHER_ROUND.max(time / 50) {
            return;
        }
    }
}
