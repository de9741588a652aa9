//! One spec's part of a run: where each claim stands, and the report that is made from that.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use upto_lang::Claim;
use upto_report::{ClaimReport, Report, Run, Verdict};

use super::supervise::OwnedTurn;
use super::{Checked, Observer};
use crate::evidence::{Ending, Limit, Standing};
use crate::files::{Integrity, ReportFile, StateFile, StoredReport, seal};
use crate::resources::host;
use crate::session::inherited::Heir;
use crate::session::{Listener, Progress};
use crate::{Error, Options, Spec};

/// Each write waits for the disk, which a spec of many quick claims would notice.
const WORTH_A_WRITE: Duration = Duration::from_millis(200);

/// A claim, and where it stands.
pub(super) struct Entry<'a> {
    pub claim: &'a Claim,
    /// The claim's place in the spec.
    place: usize,
    /// Its thread may still be at work, and another turn would only start a second.
    was_abandoned: bool,
    mathematics: String,
    standing: Standing,
    state: Option<StateFile>,
}

impl Entry<'_> {
    pub fn report(&self) -> ClaimReport {
        self.standing.report(self.claim, &self.mathematics)
    }

    /// Whether a turn, or another, would take it further.
    pub fn wants_time(&self) -> bool {
        match self.standing.ending {
            Ending::NotStarted => true,
            Ending::Stopped(Limit::Time) => !self.standing.evidence.is_settled() && !self.was_abandoned,
            _ => false,
        }
    }

    pub fn would_waste(&self, turn: Duration) -> bool {
        self.standing.would_waste(turn)
    }

    /// Leaves the claim where it stands, for want of time.
    pub fn pass_over(&mut self) {
        self.standing.ending = Ending::Stopped(Limit::Time);
    }

    /// Whether the claim is as expected, or falls short only by a limit on time, memory or numbers.
    fn is_within_limits(&self) -> bool {
        let judgement = self.standing.judge();
        let was_limited = matches!(&self.standing.ending, Ending::Stopped(limit) if *limit != Limit::Signal);
        let is_open = judgement.verdict == Verdict::Incomplete && !judgement.is_vacuous && !judgement.recorded_is_wrong;
        judgement.as_expected || (was_limited && is_open)
    }
}

pub(super) struct SpecRun<'a> {
    spec: &'a Spec,
    pub options: &'a Options,
    /// Copies for the threads that take the turns.
    owned: (Arc<Spec>, Arc<Options>),
    pub entries: Vec<Entry<'a>>,
    /// Results of the resumed report that this run was not asked for. They stay in the file.
    carried: Vec<ClaimReport>,
    run: Run,
    file: Option<ReportFile>,
    write_error: Option<Error>,
}

/// The report that `--resume` goes on from, with its own spec.
struct Earlier {
    stored: StoredReport,
    /// Loaded again, so that comparing does not depend on which release wrote the report.
    spec: Spec,
    shown_path: String,
}

impl Earlier {
    fn read(file: &ReportFile, observer: &mut dyn Observer) -> Option<Self> {
        let shown_path = file.path().display().to_string();
        let why = match file.earlier() {
            None => "does not exist yet".into(),
            Some(Err(why)) => format!("cannot be resumed, since {why}"),
            Some(Ok(stored)) if stored.integrity == Integrity::Altered => {
                format!("cannot be resumed, since {}", Integrity::COMPLAINT)
            }
            Some(Ok(stored)) => match Spec::from_record(&stored.report.spec) {
                Ok(spec) => return Some(Self { stored, spec, shown_path }),
                Err(_) => "cannot be resumed, since the spec in it does not load".into(),
            },
        };
        observer.note(&format!("note: the run starts over: {shown_path} {why}"));
        None
    }

    /// Where the report left the heir's claim. Fails with the reason why that is of no use.
    fn standing(&self, heir: &Heir) -> Option<Result<Standing, Stale>> {
        let said = self.stored.report.claims.iter().find(|said| said.name == heir.claim.name)?;
        let then = self.spec.claim(&said.name).map(|claim| self.spec.mathematics(claim));
        if then != Some(heir.spec.mathematics(heir.claim)) || then.as_ref() != Some(&said.mathematics) {
            return Some(Err(Stale::OtherMathematics));
        }
        Some(heir.inherit(&self.stored, said).map_err(Stale::Malformed))
    }
}

/// Why a claim's entry in a report cannot be resumed.
#[derive(Debug, thiserror::Error)]
enum Stale {
    #[error("is of other mathematics, or of another --set, so it cannot be resumed")]
    OtherMathematics,
    #[error("cannot be resumed, since {0}")]
    Malformed(crate::evidence::Malformed),
}

impl<'a> SpecRun<'a> {
    pub fn open(spec: &'a Spec, options: &'a Options, observer: &mut dyn Observer) -> Result<Self, Error> {
        let selected: std::collections::HashSet<_> = spec.selected(options)?.iter().map(|claim| &claim.name).collect();
        let started = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let run = Run {
            started,
            processor: host::processor(),
            threads: options.threads(),
            shard: options.run.shard,
            method: options.method,
            is_second_opinion: options.run.is_second_opinion,
            resumed_from: options.run.resume.then(Default::default),
        };
        let path = options.run.report.as_deref();
        let file = path.map(|path| ReportFile::open(path, options.run.superseded.as_deref())).transpose()?;
        let earlier = file.as_ref().filter(|_| options.run.resume).and_then(|file| Earlier::read(file, observer));
        let owned = (Arc::new(spec.clone()), Arc::new(options.clone()));
        let mut this =
            Self { spec, options, owned, entries: Vec::new(), carried: Vec::new(), run, file, write_error: None };
        for (place, claim) in spec.program.claims.iter().enumerate() {
            let heir = Heir { spec, claim, options };
            let inherited = earlier.as_ref().and_then(|earlier| earlier.standing(&heir));
            if let (Some(Ok(standing)), Some(results)) = (&inherited, &mut this.run.resumed_from) {
                results.insert(claim.name.clone(), (&standing.report(claim, "")).into());
            }
            if !selected.contains(&claim.name) {
                let kept = inherited.and_then(Result::ok);
                this.carried.extend(kept.map(|standing| standing.report(claim, &spec.mathematics(claim))));
                continue;
            }
            if let (Some(Err(stale)), Some(Earlier { shown_path, .. })) = (&inherited, &earlier) {
                observer.note(&format!("note: `{}` starts over: {shown_path} {stale}", claim.name));
            }
            let inherited = inherited.and_then(Result::ok);
            let resumed_spec = inherited.as_ref().and(earlier.as_ref()).map(|earlier| earlier.spec.clone());
            let mathematics = spec.mathematics(claim);
            let state =
                path.map(|path| StateFile::new(path, &claim.name, mathematics.clone(), resumed_spec, &options.run));
            this.entries.push(Entry {
                claim,
                place,
                was_abandoned: false,
                mathematics,
                standing: heir.start(inherited),
                state,
            });
        }
        Ok(this)
    }

    fn report(&self, carried: &[ClaimReport]) -> Report {
        let mut claims: Vec<_> = self.entries.iter().map(Entry::report).chain(carried.iter().cloned()).collect();
        claims.sort_by_key(|claim| claim.line);
        let mut report = Report { spec: self.spec.record.clone(), run: self.run.clone(), claims, ..Report::default() };
        report.tool.commit = self.options.run.commit.map(String::from);
        seal(&mut report);
        report
    }

    fn write(&mut self) {
        if let Some(mut file) = self.file.take() {
            self.write_error = file.write(&self.report(&self.carried)).err();
            self.file = Some(file);
        }
    }

    pub fn take_turn(&mut self, index: usize, deadline: Option<Instant>, observer: &mut dyn Observer) {
        let began = Instant::now();
        let (spec, options) = self.owned.clone();
        let entry = &mut self.entries[index];
        let (standing, state) = (entry.standing.clone(), entry.state.take());
        let turn = OwnedTurn { spec, options, claim: entry.place, deadline, standing, state };
        let taken = turn.supervise(&mut Relay { run: self, index, observer });
        let entry = &mut self.entries[index];
        entry.standing = taken.standing;
        entry.state = taken.state;
        entry.was_abandoned = taken.was_abandoned;
        let is_about_to_close = deadline.is_none() && index + 1 == self.entries.len();
        if began.elapsed() >= WORTH_A_WRITE && !is_about_to_close {
            self.write();
        }
    }

    pub fn close(mut self, observer: &mut dyn Observer) -> Checked {
        self.write();
        if let (Some(file), None) = (self.file.take(), &self.write_error)
            && let Some(note) = file.close(&self.report(&self.carried))
        {
            observer.note(&note);
        }
        let is_within_limits = self.entries.iter().all(Entry::is_within_limits);
        Checked { report: self.report(&[]), is_within_limits, write_error: self.write_error }
    }
}

/// Passes on what a session says, and writes its checkpoints.
struct Relay<'r, 'a> {
    run: &'r mut SpecRun<'a>,
    index: usize,
    observer: &'r mut dyn Observer,
}

impl Listener for Relay<'_, '_> {
    fn progress(&mut self, progress: &Progress) {
        self.observer.progress(progress);
    }

    fn note(&mut self, text: &str) {
        self.observer.note(text);
    }

    fn checkpoint(&mut self, standing: Standing) -> bool {
        self.run.entries[self.index].standing = standing;
        let failed_before = self.run.write_error.is_some();
        self.run.write();
        if let (Some(error), false) = (&self.run.write_error, failed_before) {
            self.observer.note(&format!("{error}; the run goes on, and will try again"));
        }
        self.run.write_error.is_none()
    }
}
