//! `upto check`: each claim of each spec gets its turn and its share of the time.

mod spec_run;
mod supervise;

use std::time::{Duration, Instant};

use upto_report::{ClaimReport, Report};

use crate::session::Progress;
use crate::{Error, Options, Spec, on_large_stack};
use spec_run::SpecRun;

/// Time left over is dealt out again only if it is at least this much, and a fiftieth of the whole.
const WORTH_ANOTHER_ROUND: Duration = Duration::from_millis(200);

/// A turn may overstay by over a second, so none starts later than this after the time is up.
const LAST_CALL: Duration = Duration::from_millis(300);

/// What came of one spec.
pub struct Checked {
    /// The results of the claims that were asked for.
    pub report: Report,
    /// Whether each of them is as expected, or falls short only by a limit on time, memory or numbers.
    pub is_within_limits: bool,
    /// Set if the report did not reach its file.
    pub write_error: Option<Error>,
}

/// Hears of a run as it goes. Each spec is announced, then its claims, then its result.
pub trait Observer {
    /// The results of the spec with this index come next.
    fn started(&mut self, _spec: usize) {}
    /// A search is under way.
    fn progress(&mut self, _progress: &Progress) {}
    /// A diagnostic that changes no result.
    fn note(&mut self, _text: &str) {}
    /// A claim has had its last turn.
    fn finished(&mut self, _claim: &ClaimReport) {}
    /// A spec is done.
    fn checked(&mut self, _result: &Result<Checked, Error>) {}
}

impl Observer for () {}

impl Spec {
    /// Checks the claims, and gives the report.
    pub fn check(&self, options: &Options) -> Result<Report, Error> {
        let checked = check_all(&[(self, options)], &mut ()).remove(0)?;
        checked.write_error.map_or(Ok(checked.report), Err)
    }
}

/// Checks each spec with its options. The first spec's `time` is for the whole run.
pub fn check_all(specs: &[(&Spec, &Options)], observer: &mut dyn Observer) -> Vec<Result<Checked, Error>> {
    on_large_stack(|| {
        let started = Instant::now();
        if let Some((_, options)) = specs.first().filter(|(_, options)| options.jobs > Some(options.threads())) {
            observer.note(&format!("note: the memory limit has room for only {} of the jobs", options.threads()));
        }
        // Every report's folder is tried before any sweep starts.
        let mut runs: Vec<_> = specs.iter().map(|(spec, options)| SpecRun::open(spec, options, observer)).collect();
        let time = specs.first().and_then(|(_, options)| options.time);
        if let Some(time) = time {
            share_time(&mut runs, started, time, observer);
        }
        let finish = |(index, run): (usize, Result<SpecRun, Error>)| {
            observer.started(index);
            let result = run.map(|mut run| {
                for claim in 0..run.entries.len() {
                    if time.is_none() {
                        run.take_turn(claim, None, observer);
                    }
                    observer.finished(&run.entries[claim].report());
                }
                run.close(observer)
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
            for (index, entry) in run.entries.iter().enumerate().filter(|(_, entry)| entry.wants_time()) {
                turns.push((!entry.claim.is_finite() && entry.claim.counterexample.is_none(), spec, index));
            }
        }
        // Those that are likely to end early go first, so that one round is usually enough.
        turns.sort_unstable();
        // A claim that a turn this long has failed before leaves its time to the others, if there are any.
        let even_share = left() / turns.len().max(1) as u32;
        let is_wasted = |&(_, spec, index): &(bool, usize, usize)| {
            runs[spec].as_ref().is_ok_and(|run| run.entries[index].would_waste(even_share))
        };
        let (wasted, hopeful): (Vec<_>, Vec<_>) = turns.into_iter().partition(is_wasted);
        let (turns, passed_over) = if hopeful.is_empty() { (wasted, hopeful) } else { (hopeful, wasted) };
        for (_, spec, index) in passed_over {
            runs[spec].iter_mut().for_each(|run| run.entries[index].pass_over());
        }

        for (taken, &(_, spec, index)) in turns.iter().enumerate() {
            let Ok(run) = &mut runs[spec] else { continue };
            if started.elapsed() > time + LAST_CALL {
                run.entries[index].pass_over();
                continue;
            }
            let share = left() / (turns.len() - taken) as u32;
            run.take_turn(index, Instant::now().checked_add(share), observer);
        }
        let interrupted = runs.iter().flatten().any(|run| run.options.is_interrupted());
        if turns.is_empty() || interrupted || left() < WORTH_ANOTHER_ROUND.max(time / 50) {
            return;
        }
    }
}
