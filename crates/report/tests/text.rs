//! Reports as a person reads them.

use upto_report::{ClaimError, ClaimReport, Point, Report, Verdict, text};

fn example() -> Report {
    serde_json::from_str(include_str!("example.json")).unwrap()
}

fn at(n: &str) -> Option<Point> {
    Some(Point::from([("n".into(), n.into())]))
}

fn claim(verdict: Verdict) -> ClaimReport {
    ClaimReport { name: "c".into(), verdict, bound: Some("10000000".into()), ..ClaimReport::default() }
}

#[test]
fn a_failure_shows_its_point_and_the_value_of_each_part() {
    let expected = "\
conjectures/fibonachos.toml: Fibonachos
  refuted     majority-from-one  at n = 3, as recorded  (sweep, 4 ms)
      for n >= 1: a(n) > n/2 iff in_odd_block(n)
        a(n)             is 2
        n/2              is 3/2
        a(n) > n/2       is true
        in_odd_block(n)  is false

1 claim in 4 ms: 1 refuted. All as expected.";
    assert_eq!(text::report(&example()), expected);
}

#[test]
fn a_wrong_record_is_pointed_out() {
    let mut report = example();
    report.claims[0].as_expected = false;
    report.claims[0].recorded_counterexample = at("11");
    let shown = text::report(&report);
    assert!(shown.contains("REFUTED     majority-from-one  at n = 3  ("), "{shown}");
    assert!(shown.contains("records the first counterexample at n = 11"), "{shown}");
    assert!(shown.ends_with("1 refuted. 1 result not as expected."), "{shown}");
}

#[test]
fn a_verified_claim_takes_one_line() {
    let verified =
        ClaimReport { as_expected: true, verified_up_to: Some("10000000".into()), ..claim(Verdict::Verified) };
    assert_eq!(text::claim(&verified, 3), "  verified    c    up to 10^7  (reference, <1 ms)");
}

#[test]
fn an_incomplete_claim_says_how_far_it_got_and_why() {
    let stopped = ClaimReport {
        verified_up_to: Some("9999999".into()),
        reason: Some("out of time".into()),
        stopped_at: at("10000000"),
        ..claim(Verdict::Incomplete)
    };
    let expected = "  INCOMPLETE  c  holds up to 9,999,999, short of 10^7  (reference, <1 ms)
      out of time
      stopped at n = 10000000";
    assert_eq!(text::claim(&stopped, 0), expected);
}

#[test]
fn an_error_names_its_point_and_cause() {
    let error = Some(ClaimError { message: "division by zero".into(), point: at("5"), size: None });
    let failed = ClaimReport { statement: "for n >= 1:\n  1/(n - 5) < 2".into(), error, ..claim(Verdict::Error) };
    let expected = "  ERROR       c  at n = 5  (reference, <1 ms)
      for n >= 1: 1/(n - 5) < 2
      division by zero";
    assert_eq!(text::claim(&failed, 0), expected);
}

#[test]
fn short_or_round_bounds_are_exact() {
    for (decimal, shown) in [
        ("0", "0"),
        ("1000", "1000"),
        ("16000", "16,000"),
        ("-69999", "-69,999"),
        ("10000000", "10^7"),
        ("3000000", "3·10^6"),
        ("250000000", "2.5·10^8"),
        ("999999999", "999,999,999"),
        ("10000001", "10,000,001"),
        ("", ""),
        ("é", "é"),
    ] {
        assert_eq!(text::bound(decimal), shown);
    }
    assert_eq!(text::bound(&format!("1{}", "0".repeat(100))), "10^100");
}

#[test]
fn huge_numbers_keep_their_ends_and_length() {
    let (nines, end) = ("9".repeat(100), "9".repeat(20));
    assert_eq!(text::abridged(&format!("-{nines}/7")), format!("-{end}...{end} (100 digits)/7"));
    assert_eq!(text::exact_size(&nines), format!("{end}...{end} (100 digits)"));
    assert_eq!(text::bound(&nines), "9.9·10^99");
    assert_eq!(text::bound(&format!("-{nines}")), format!("-{end}...{end} (100 digits)"));
}

#[test]
fn times_use_the_unit_that_suits_them() {
    let shown = [0.25, 0.9999, 12.34, 59.99, 185.0, 28800.0].map(text::duration);
    assert_eq!(shown, ["250 ms", "1.00 s", "12.3 s", "1 min 00 s", "3 min 05 s", "8 h 00 min"]);
}

#[test]
fn control_characters_stay_text() {
    let mut report = example();
    report.spec.title = Some("Pólya\u{1b}[2J\n\u{202e}".into());
    report.claims[0].name = "a\rb".into();
    report.claims[0].statement = "\u{7}".into();
    let shown = text::report(&report);
    assert!(shown.contains(r"Pólya\u{1b}[2J\n\u{202e}"), "{shown}");
    assert!(shown.chars().all(|c| c == '\n' || !c.is_control()), "{shown:?}");
}
