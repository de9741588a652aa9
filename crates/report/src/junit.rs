//! JUnit XML, as GitLab and Jenkins read it: a suite for each report, and a test for each claim.

use std::collections::HashMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::command::reproduction;
use crate::text::{evidence, outcome, visible, visible_lines};
use crate::{ClaimReport, Document, Report, Status};

impl Document<'_> {
    /// One `<testsuites>` element. A test passes exactly when its claim would let `upto check` exit with 0.
    pub fn junit(&self) -> Result<String, impl std::error::Error + use<>> {
        let mut root = quick_junit::Report::new("upto");
        let mut names = Names::default();
        for report in self.reports {
            let mut suite = TestSuite::new(visible(&report.spec.path));
            suite.add_test_cases(report.claims.iter().map(|claim| test_case(report, claim, &mut names)));
            suite.set_time(total_time(&report.claims));
            root.add_test_suite(suite);
        }
        if self.failures().next().is_some() {
            let mut suite = TestSuite::new("upto");
            suite.add_test_cases(self.failures().map(|message| failure(message, &mut names)));
            root.add_test_suite(suite);
        }
        root.set_time(total_time(self.reports.iter().flat_map(|report| &report.claims)));
        root.to_string()
    }
}

/// How often each name was asked for. GitLab drops all but the first of the tests that share a name.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn unique(&mut self, mut name: String) -> String {
        while let Some(uses) = self.0.get_mut(&name) {
            *uses += 1;
            name = format!("{name} ({uses})");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

fn test_case(report: &Report, claim: &ClaimReport, names: &mut Names) -> TestCase {
    let (path, outcome) = (visible(&report.spec.path), outcome(claim));
    let account = [vec![outcome.clone()], evidence(claim), vec![reproduction(report, claim)]].concat().join("\n");
    let mut status = match claim.status() {
        Status::AsExpected => TestCaseStatus::success(),
        Status::Unexpected | Status::Incomplete => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_type(claim.verdict.name()).set_message(outcome).set_description(&account);
    let mut case = TestCase::new(names.unique(format!("{path}: {}", visible(&claim.name))), status);
    // Jenkins takes what precedes the last dot for the package.
    case.set_classname(path.strip_suffix(".toml").unwrap_or(&path).replace('/', "."));
    case.set_time(total_time([claim]));
    case.extra.insert("file".into(), path.into());
    case.extra.insert("line".into(), claim.line.max(1).to_string().into());
    if claim.status() == Status::AsExpected {
        case.set_system_out(account);
    }
    case
}

fn failure(message: &str, names: &mut Names) -> TestCase {
    let cause = visible(message.lines().next().unwrap_or_default());
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(&cause).set_description(visible_lines(message));
    let mut case = TestCase::new(names.unique(cause), status);
    case.set_classname("upto").set_time(Duration::ZERO);
    case
}

fn total_time<'a>(claims: impl IntoIterator<Item = &'a ClaimReport>) -> Duration {
    Duration::try_from_secs_f64(claims.into_iter().map(|claim| claim.seconds).sum()).unwrap_or_default()
}
