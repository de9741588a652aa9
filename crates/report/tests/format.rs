//! The JSON form of a report, and the exit status that follows from it.

use serde_json::{Value, json};
use upto_report::{ClaimReport, Method, Report, Status, Verdict};

#[test]
fn a_report_with_unknown_and_missing_fields_is_read_and_written_back() {
    let report: Report = serde_json::from_str(include_str!("example.json")).unwrap();
    let written = serde_json::to_value(&report).unwrap();
    let claim = &written["claims"][0];
    assert_eq!(claim["verified_up_to"], "2");
    assert_eq!(claim.get("error"), Some(&Value::Null));
    let parts: Vec<_> = claim["counterexample"]["values"].as_object().unwrap().keys().collect();
    assert_eq!(parts, ["a(n)", "n/2", "a(n) > n/2", "in_odd_block(n)"]);
    assert_eq!(serde_json::from_value::<Report>(written).unwrap(), report);
}

#[test]
fn other_json_is_not_a_report() {
    assert!(serde_json::from_str::<Report>("{}").is_err());
}

#[test]
fn names_are_the_same_in_json_and_in_text() {
    for method in Method::ALL {
        assert_eq!(json!(method), method.to_string());
        assert_eq!(method.to_string().parse(), Ok(method));
    }
    for verdict in Verdict::ALL {
        assert_eq!(json!(verdict), verdict.to_string());
    }
    assert!("swep".parse::<Method>().unwrap_err().to_string().contains("reference, sweep"));
}

#[test]
fn statuses_take_precedence_in_the_order_2_1_3() {
    let mut report = Report::default();
    for (verdict, as_expected, code) in [
        (Verdict::Refuted, true, 0),
        (Verdict::Incomplete, false, 3),
        (Verdict::Proved, true, 3),
        (Verdict::Verified, false, 1),
        (Verdict::Incomplete, true, 1),
        (Verdict::Error, false, 2),
        (Verdict::Refuted, false, 2),
    ] {
        report.claims.push(ClaimReport { verdict, as_expected, ..ClaimReport::default() });
        assert_eq!(report.status().code(), code, "after {verdict}");
    }
    assert_eq!(Report::default().status(), Status::AsExpected);
}
