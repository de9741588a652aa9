//! What a resumed run has changed, for reading in the morning: the news first, and then each claim's gain.

use std::collections::BTreeMap;

use super::claim::{name_width, one_line, outcome, wall};
use super::notation::{abridged, bound, point, visible};
use crate::{ClaimReport, Document, EarlierResult, Report, Status, Verdict, Wall};

/// In the order shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum News {
    Failed,
    Refuted,
    Proved,
    Stalled,
    MetAWall,
    Advanced,
    Unchanged,
}

impl News {
    fn of(claim: &ClaimReport, earlier: Option<&EarlierResult>) -> Self {
        let is_new = earlier.is_none_or(|earlier| earlier.verdict != claim.verdict);
        let has_advanced =
            is_above(&claim.verified_up_to, earlier.and_then(|earlier| earlier.verified_up_to.as_deref()));
        let was_stopped = claim.verdict == Verdict::Incomplete || claim.stopped_at.is_some() || claim.wall.is_some();
        match claim.verdict {
            _ if matches!(claim.status(), Status::Error | Status::Unexpected) => Self::Failed,
            Verdict::Refuted if is_new => Self::Refuted,
            Verdict::Proved if is_new => Self::Proved,
            Verdict::Refuted | Verdict::Proved => Self::Unchanged,
            _ if matches!(claim.wall, Some(Wall::Time { .. })) => Self::Stalled,
            _ if !has_advanced && was_stopped => Self::Stalled,
            _ if !has_advanced => Self::Unchanged,
            _ if claim.wall.is_some() || claim.stuck_seconds.is_some() => Self::MetAWall,
            _ => Self::Advanced,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Failed => "Failed",
            Self::Refuted => "Newly refuted",
            Self::Proved => "Newly proved",
            Self::Stalled => "Stalled",
            Self::MetAWall => "Advanced, and then stalled",
            Self::Advanced => "Advanced",
            Self::Unchanged => "As before",
        }
    }
}

/// Compares integers in decimal, of any length. No bound is below every bound.
fn is_above(new: &Option<String>, old: Option<&str>) -> bool {
    let (Some(new), Some(old)) = (new, old) else { return new.is_some() };
    match (new.strip_prefix('-'), old.strip_prefix('-')) {
        (None, None) => (new.len(), new.as_str()) > (old.len(), old),
        (Some(new), Some(old)) => (new.len(), new) < (old.len(), old),
        (new, _) => new.is_none(),
    }
}

struct Row<'a> {
    name: String,
    claim: &'a ClaimReport,
    earlier: Option<&'a EarlierResult>,
}

impl Row<'_> {
    fn result(&self, news: News) -> String {
        let old = self.earlier.and_then(|earlier| earlier.verified_up_to.as_deref()).map(bound);
        let new = self.claim.verified_up_to.as_deref().map(bound);
        match (news, old, new) {
            (News::Advanced | News::MetAWall, Some(old), Some(new)) if old == new => format!("{old} → a little more"),
            (News::Stalled, old, Some(new)) if old.as_ref() == Some(&new) => format!("still {new}"),
            (News::Advanced | News::MetAWall | News::Stalled, old, Some(new)) => {
                format!("{} → {new}", old.unwrap_or("none".into()))
            }

            (News::Failed | News::Refuted | News::Proved, Some(old), _) => {
                format!("{old} → {}", outcome(self.claim))
            }
            _ => outcome(self.claim),
        }
    }

    fn why(&self, news: News) -> Option<String> {
        let claim = self.claim;
        let first_line = |text: &String| text.lines().next().map(one_line);
        match news {
            News::Failed => claim.error.as_ref().and_then(|error| first_line(&error.message)).or_else(|| {
                let recorded = claim.recorded_counterexample.as_ref()?;
                Some(format!("the spec records the first counterexample at {}", point(recorded)))
            }),
            News::Stalled | News::MetAWall => (claim.wall.as_ref().map(wall))
                .or_else(|| {
                    claim.stuck_seconds.and(claim.stopped_at.as_ref()).map(|at| format!("stuck at {}", point(at)))
                })
                .or_else(|| claim.reason.as_ref().and_then(first_line))
                .or_else(|| Some("its share of the time did not finish one more size".into())),
            _ => None,
        }
    }
}

fn name(report: &Report, claim: &ClaimReport) -> String {
    let file = report.spec.path.rsplit('/').next().unwrap_or_default();
    let aside = if report.run.is_second_opinion { " (swept)" } else { "" };
    visible(&format!("{} {}{aside}", file.trim_end_matches(".toml"), claim.name))
}

impl Document<'_> {
    /// What has changed since the reports that these resumed; `None` unless some run was given `--resume`.
    pub fn summary(&self) -> Option<String> {
        self.reports.iter().find(|report| report.run.resumed_from.is_some())?;
        let mut groups: BTreeMap<News, Vec<Row>> = BTreeMap::new();
        for report in self.reports {
            for claim in &report.claims {
                let earlier = report.run.resumed_from.as_ref().and_then(|results| results.get(&claim.name));
                groups.entry(News::of(claim, earlier)).or_default().push(Row {
                    name: name(report, claim),
                    claim,
                    earlier,
                });
            }
        }
        let mut lines = vec!["Summary".to_owned()];
        let troubles = self.unchecked.iter().chain(self.unwritten);
        lines.extend(
            troubles.map(|message| format!("  Failed: {}", abridged(message.lines().next().unwrap_or_default()))),
        );
        for (news, rows) in groups {
            lines.push(format!("  {} ({})", news.heading(), rows.len()));
            let width = name_width(rows.iter().map(|row| row.name.as_str()));
            for row in &rows {
                lines.push(format!("    {:<width$}  {}  ({})", row.name, row.result(news), row.claim.method));
                lines.extend(row.why(news).map(|why| format!("        {why}")));
            }
        }
        Some(lines.join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_news_comes_first_and_each_claim_has_its_old_and_new_bound() {
        let far = format!("9899{}1", "0".repeat(51));
        let claim = |name: &str, verdict, reached: &str| ClaimReport {
            name: name.into(),
            verdict,
            method: crate::Method::Sweep,
            as_expected: verdict != Verdict::Refuted,
            verified_up_to: Some(reached.into()),
            ..ClaimReport::default()
        };
        let mut report = Report::default();
        report.spec.path = "conjectures/s.toml".into();
        report.claims = vec![
            claim("far", Verdict::Verified, &far),
            ClaimReport { wall: Some(Wall::Memory { bytes: 256 << 20 }), ..claim("big", Verdict::Incomplete, "99") },
            claim("true", Verdict::Proved, "99"),
            claim("false", Verdict::Refuted, "99"),
        ];
        let summary =
            |report: &Report| Document { reports: std::slice::from_ref(report), ..Document::default() }.summary();
        assert_eq!(summary(&report), None);
        let earlier = EarlierResult { verdict: Verdict::Verified, verified_up_to: Some("99".into()) };
        report.run.resumed_from =
            Some(report.claims.iter().map(|claim| (claim.name.clone(), earlier.clone())).collect());
        let expected = "Summary
  Failed (1)
    s false  99 → refuted as stated  (sweep)
  Newly proved (1)
    s true  99 → proved at every point  (sweep)
  Stalled (1)
    s big  still 99  (sweep)
        wall: the memory limit of 256 MB; a larger --memory goes on
  Advanced (1)
    s far  99 → 9.8·10^55  (sweep)";
        assert_eq!(summary(&report).unwrap(), expected);
    }

    #[test]
    fn bounds_compare_as_integers() {
        let ascending = ["-100", "-99", "-1", "0", "9", "10"];
        for (i, new) in ascending.iter().enumerate() {
            for (j, old) in ascending.iter().enumerate() {
                assert_eq!(is_above(&Some(new.to_string()), Some(old)), i > j);
            }
        }
    }
}
