//! Proofs by automata against the reference, and certificates that have been tampered with.

use upto_checker::internal::replay;
use upto_checker::{Method, Options, Report, Spec, Verdict};
use upto_report::Status;
use upto_testing::for_all;
use upto_testing::fragments::automata::{THEOREMS, spec, stating};

use crate::check;

pub fn decide(text: &str, counterexamples: Option<usize>) -> Report {
    let mut options = Options::default();
    (options.method, options.run.counterexamples) = (Some(Method::Automata), counterexamples);
    options.bound = Some("all".parse().unwrap());
    Spec::parse(text).unwrap_or_else(|error| panic!("{error}")).check(&options).unwrap()
}

#[test]
fn random_formulas_fail_where_the_reference_does() {
    let verdicts = for_all(150, spec, |text| {
        let (decided, expected) = (decide(text, Some(8)).claims.remove(0), check(text, Some(Method::Reference)));
        if let Some(error) = &decided.error {
            assert!(error.message.contains("does not apply"), "{text}{error:?}");
        } else {
            assert_ne!(expected.verdict, Verdict::Error, "{text}");
            let (found, listed) =
                (decided.counterexamples.unwrap_or_default(), expected.counterexamples.unwrap_or_default());
            let is_near = |point: &&upto_report::Point| point.values().all(|value| value.parse::<i64>().unwrap() <= 14);
            assert!(found.iter().filter(is_near).eq(listed.iter().take(8)), "{text}{found:?}\n{listed:?}");
        }
        decided.verdict
    });
    let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    assert!(count(Verdict::Proved) > 5 && count(Verdict::Refuted) > count(Verdict::Error), "{verdicts:?}");
}

#[test]
fn proofs_of_published_theorems_replay() {
    for (domain, holds) in THEOREMS {
        let report = decide(&stating(domain, holds), None);
        assert_eq!(report.claims[0].verdict, Verdict::Proved, "{holds}");
        assert_eq!(replay(&report.into(), false, &Options::default()).unwrap().status, Status::AsExpected, "{holds}");
    }
}

#[test]
fn a_proper_automaton_of_other_rules_never_passes() {
    // Each change shows only far out, where no sweep or sample would notice.
    for (theorem, rule, changed) in [
        (0, "k in 1..y\"", "k in 1..y if y != 10^9 or k > 10^6\""),
        (0, "\"(x, y - k) for", "\"(x + 1, y) if x == 10^9 and y == 0\", \"(x, y - k) for"),
        (2, "n - G(G(n - 1))", "n - G(G(n - 1)) + (if n == 10^9 then 1 else 0)"),
        (2, "n - G(G(n - 1))", "if n == 10^9 then G(n) else n - G(G(n - 1))"),
        (2, "n - G(G(n - 1))", "if n == 10^9 then G(n + 1) - 1 else n - G(G(n - 1))"),
    ] {
        let text = stating(THEOREMS[theorem].0, THEOREMS[theorem].1);
        let mut forged = Spec::parse(&text.replacen(rule, changed, 1)).unwrap().check(&Options::default()).unwrap();
        let (claim, proved) = (&mut forged.claims[0], decide(&text, None).claims.remove(0));
        (claim.verdict, claim.proof, claim.verified_up_to) = (proved.verdict, proved.proof, None);
        let replayed = replay(&forged.clone().into(), false, &Options::default()).unwrap();
        assert!(
            replayed.lines.iter().any(|line| line.contains("the certificate fails")),
            "{changed}: {:?}",
            replayed.lines
        );
    }
}

#[test]
fn a_certificate_excuses_nothing_else_in_a_report() {
    let status = |report: &Report| replay(&report.clone().into(), false, &Options::default()).unwrap().status;
    let listed = decide(&stating("n >= 0", "n % 7 != 3"), Some(2));
    assert_eq!(status(&listed), Status::AsExpected);
    let mut forged = listed.clone();
    forged.claims[0].searched_up_to = Some("1000".into());
    assert_eq!(status(&forged), Status::Unexpected);

    let mut forged = decide(&stating("n in 1..10", "n > 0"), None);
    let mut found = listed.claims[0].counterexample.clone().unwrap();
    (found.confirmed, found.first) = (false, false);
    let claim = &mut forged.claims[0];
    (claim.verdict, claim.proof, claim.counterexample) = (Verdict::Refuted, None, Some(found));
    assert_eq!(status(&forged), Status::Unexpected);
}

#[test]
fn a_malformed_certificate_of_periods_never_passes() {
    let text = "[game.g]\noctal = '0.77'\n[claim.c]\nfor = 'n >= 0'\nholds = 'g.grundy(n) < 9'\nbound = 'all'";
    let report = Spec::parse(text).unwrap().check(&Options::default()).unwrap();
    let status = |certificate: serde_json::Value| {
        let mut report = report.clone();
        report.claims[0].proof.as_mut().unwrap().certificate = Some(certificate);
        replay(&report.into(), false, &Options::default()).unwrap().status
    };
    let stating =
        |from: i64| serde_json::json!({"games": [{"sequence": "g.grundy(n)", "preperiod": from, "period": 12}]});
    assert_eq!(status(stating(71)), Status::AsExpected);
    for wrong in [stating(70), stating(-1), serde_json::json!(null), serde_json::json!({"games": []})] {
        assert_eq!(status(wrong), Status::Unexpected);
    }
}
