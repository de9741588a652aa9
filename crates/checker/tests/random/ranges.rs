//! Whole ranges against the reference, on random recursive programs and on other spellings of real ones.

use upto_checker::{Method, Options, Spec, Verdict};
use upto_testing::{for_all, fragments};

use crate::agree_by;

#[test]
fn failures_and_errors_are_those_of_the_reference() {
    let verdicts = for_all(1000, fragments::ranges::spec, |text| agree_by(Some(Method::Ranges), text));
    assert!([Verdict::Verified, Verdict::Refuted, Verdict::Error].iter().all(|verdict| verdicts.contains(verdict)));
}

#[test]
fn other_spellings_go_far() {
    for (define, holds) in [
        ("s(h, i) = if h == 0 then 0 else if fib(i) > h then s(h, 1) else h - s(h - fib(i), i + 1)", "2*s(n, 1) != n"),
        ("s(h, i) = if h == 0 then 0 else if 2^i <= h then h - s(h - 2^i, i + 1) else s(h, 0)", "4*s(n, 0) > n"),
        ("j(n) = if n == 1 then 1 else 2*j(n // 2) + 2*(n % 2) - 1", "j(n) == 2*(n - 2^ilog(n, 2)) + 1"),
    ] {
        let text = format!("define = '{define}'\n[claim.c]\nfor = 'n > 32'\nholds = '{holds}'\nbound = '10^18'");
        let mut options = Options::default();
        options.time = Some(std::time::Duration::from_secs(120));
        options.bound = Some("10^18".parse().unwrap());
        let report = Spec::parse(&text).unwrap().check(&options).unwrap().claims.remove(0);
        assert_eq!((report.verdict, report.method), (Verdict::Verified, Method::Ranges), "{text}");
    }
}
