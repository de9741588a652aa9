//! The life of a report: after any history of runs, stops, resumes, shards, merges and edits, the result is that of one
//! fresh run of the final spec by the reference, and it replays.

mod draft;
mod folder;
mod tables;

use draft::{Draft, Edit};
use folder::Folder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use upto_checker::internal::{StoredReport, replay};
use upto_checker::report::{ClaimReport, Status};
use upto_checker::{Method, Options, Report, Verdict};

/// Every history ends with a resume to this bound.
const LAST_BOUND: u32 = 900;

#[derive(Clone, Debug)]
enum Event {
    Edit(Edit),
    Run {
        bound: u32,
        resume: bool,
        only_first_claim: bool,
        saves_state: bool,
    },
    /// A resume whose stop flag is up from the start.
    Interrupted,
    /// Shards, of which some are lost, with an edit that keeps the mathematics between them. Their merge replaces
    /// the report.
    Shards {
        bound: u32,
        arrive: Vec<bool>,
        between: Edit,
    },
    /// Each span in the file is made to end at 900.
    Damage,
    /// Each state file is overwritten.
    DamageState,
}

fn events() -> impl Strategy<Value = Event> {
    let bound = || 0..=LAST_BOUND;
    let likely = || prop::bool::weighted(0.8);
    prop_oneof![
        5 => draft::edits().prop_map(Event::Edit),
        6 => (bound(), likely(), prop::bool::weighted(0.2), likely()).prop_map(
            |(bound, resume, only_first_claim, saves_state)| Event::Run { bound, resume, only_first_claim, saves_state }
        ),
        1 => Just(Event::Interrupted),
        2 => (bound(), prop::collection::vec(likely(), 2..4), draft::rewordings())
            .prop_map(|(bound, arrive, between)| Event::Shards { bound, arrive, between }),
        1 => Just(Event::Damage),
        1 => Just(Event::DamageState),
    ]
}

/// What a reader takes from a result.
fn gist(claim: &ClaimReport) -> impl PartialEq + std::fmt::Debug + use<> {
    let failure = claim.counterexample.clone().map(|found| (found.point, found.first, found.values));
    let error = claim.error.clone().map(|error| error.point);
    let reached = claim.verified_up_to.clone().filter(|_| claim.verdict != Verdict::Error);
    let assumptions = (claim.verdict != Verdict::Error).then(|| claim.assumptions.clone());
    (
        claim.statement.clone(),
        claim.verdict,
        claim.status(),
        reached,
        failure,
        error,
        assumptions,
        claim.warnings.clone(),
    )
}

fn assert_replays(stored: &StoredReport) -> Result<(), TestCaseError> {
    let replayed = replay(stored, false, &Options::default()).unwrap();
    prop_assert_eq!(replayed.status, Status::AsExpected, "{:#?}", replayed.lines);
    Ok(())
}

/// Whatever a report says on the way must be true, even if it does not yet say all.
fn assert_true(report: &Report, draft: &Draft) -> Result<(), TestCaseError> {
    let truth = Folder::fresh(draft, LAST_BOUND, Some(Method::Reference));
    for claim in report.claims.iter().filter(|claim| claim.verdict != Verdict::Error) {
        let truth = truth.claims.iter().find(|truth| truth.name == claim.name).unwrap();
        let has_result = claim.verdict == Verdict::Proved || claim.counterexample.is_some();
        prop_assert!(
            !has_result || !claim.statement.contains("tau(2^89 - 1)") || !claim.assumptions.is_empty(),
            "{claim:#?}"
        );
        let size = |written: &Option<String>| written.as_ref().map(|size| size.parse::<i64>().unwrap());
        if let Some(first) = &truth.counterexample {
            prop_assert!(
                claim.verdict != Verdict::Proved && size(&claim.verified_up_to) < size(&first.size),
                "{claim:#?}"
            );
            let found = claim.counterexample.as_ref().filter(|found| found.first);
            prop_assert!(found.is_none_or(|found| found.point == first.point), "{claim:#?}");
        }
    }
    Ok(())
}

fn live(mut draft: Draft, history: Vec<Event>) -> Result<(), TestCaseError> {
    let folder = Folder::new();
    for event in history {
        match event {
            Event::Edit(edit) => {
                draft.apply(edit);
                continue;
            }
            Event::Damage => {
                folder.damage();
                continue;
            }
            Event::DamageState => {
                folder.damage_state();
                continue;
            }
            Event::Run { bound, resume, only_first_claim, saves_state } => {
                let mut options = folder.options(bound, resume);
                options.run.always_save_state = saves_state;
                options.claims.extend(only_first_claim.then(|| "first".into()));
                let earlier_notes = folder.notes().len();
                folder.run(&draft, &options);
                let has_read_state = folder.notes()[earlier_notes..].iter().any(|note| note.contains("the state file"));
                prop_assert!(resume || !has_read_state, "{:?}", folder.notes());
            }
            Event::Interrupted => {
                let options = folder.options(LAST_BOUND, true);
                options.interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
                folder.run(&draft, &options);
            }
            Event::Shards { bound, arrive, between } => {
                if !folder.merge_shards(&mut draft, bound, &arrive, between) {
                    continue;
                }
            }
        }
        let stored = folder.report();
        assert_replays(&stored)?;
        assert_true(&stored.report, &draft)?;
    }
    let resumed = folder.run(&draft, &folder.options(LAST_BOUND, true));
    let fresh = Folder::fresh(&draft, LAST_BOUND, Some(Method::Reference));
    for (resumed, fresh) in resumed.claims.iter().zip(&fresh.claims) {
        prop_assert_eq!(gist(resumed), gist(fresh), "{}", draft.text());
    }
    // An audit could turn a mix-up of tables into a note and a rebuild, which would hide it from the comparison.
    prop_assert!(folder.notes().iter().all(|note| !note.contains("does not obey")), "{:?}", folder.notes());
    assert_replays(&folder.report())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("UPTO_RANDOM_CASES").map_or(60, |count| count.parse().unwrap()),
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_history_ends_as_one_fresh_run_does(draft in draft::drafts(), history in prop::collection::vec(events(), 1..7)) {
        live(draft, history)?;
    }

    /// Few random histories leave saved tables for an edit to come upon, so these start with that.
    #[test]
    fn so_does_a_history_that_starts_with_saved_tables(
        draft in draft::drafts(),
        bound in 1..200u32,
        edit in draft::rewordings(),
        more in prop::collection::vec(events(), 0..2),
    ) {
        let run = Event::Run { bound, resume: false, only_first_claim: false, saves_state: true };
        live(draft, [vec![run, Event::Edit(edit)], more].concat())?;
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_run_that_starts_over_takes_nothing_from_state_files(draft in draft::drafts(), bound in 1..200u32) {
        let run = |bound| Event::Run { bound, resume: false, only_first_claim: false, saves_state: true };
        live(draft, vec![run(bound), Event::DamageState, run(2 * bound)])?;
    }

    #[test]
    fn an_edit_after_a_refutation_leaves_a_whole_report(draft in draft::drafts()) {
        let run = || Event::Run { bound: 1, resume: false, only_first_claim: false, saves_state: false };
        let draft = draft.refuted_at_once();
        live(draft.clone(), vec![run(), Event::Edit(Edit::Rename), Event::Interrupted])?;
        live(draft, vec![run(), Event::Edit(Edit::Record(Some(600)))])?;
    }

    #[test]
    fn a_run_that_is_killed_keeps_its_assumptions(draft in draft::drafts().prop_map(Draft::with_an_assumption)) {
        let folder = Folder::new();
        folder.kill_at_checkpoint(&draft);
        let resumed = folder.run(&draft, &folder.options(LAST_BOUND, true));
        let fresh = Folder::fresh(&draft, LAST_BOUND, Some(Method::Reference));
        prop_assert_eq!(&resumed.claims[0].assumptions, &fresh.claims[0].assumptions);
        prop_assert_eq!(fresh.claims[0].assumptions.len(), 1);
    }
}
