//! Joins the reports of shards into the report that one run would have made.

use upto_lang::Claim;
use upto_number::IBig;
use upto_report::{ClaimReport, Report, Verdict, text};

use crate::alarm::Alarm;
use crate::claim_start::blank_report;
use crate::problem::Problem;
use crate::verdict::{Goal, gaps, normalise, number, settle};
use crate::{Error, Options, Spec, on_large_stack};

/// Each report comes with the name that messages give it. Fails if they are not of the same mathematics.
pub fn merge(reports: &[(String, Report)]) -> Result<Report, Error> {
    on_large_stack(|| {
        let (first_name, first) = reports.first().ok_or_else(|| Error::new("there is no report to merge"))?;
        let spec = Spec::from_record(&first.spec)?;
        let mut distinct: Vec<&Report> = Vec::new();
        for (name, report) in reports {
            let own = Spec::from_record(&report.spec)?;
            for claim in &report.claims {
                let mathematics = own.mathematics(&claim.name);
                if mathematics.is_none() || mathematics != spec.mathematics(&claim.name) {
                    return Err(Error::new(format!(
                        "{name} and {first_name} are not of the same mathematics: the claim `{}`, what it uses, or --set differs",
                        claim.name
                    )));
                }
            }
            if !distinct.iter().any(|known| known.has_same_results(report)) {
                distinct.push(report);
            }
        }
        distinct.sort_by_key(|report| report.run.shard.map(|shard| (shard.count, shard.index)));
        let mut merged = Report { spec: spec.record.clone(), run: distinct[0].run.clone(), ..Report::default() };
        merged.run.shard = None;
        for claim in &spec.program.claims {
            let parts: Vec<&ClaimReport> =
                distinct.iter().flat_map(|report| &report.claims).filter(|part| part.name == claim.name).collect();
            if !parts.is_empty() {
                merged.claims.push(merge_claim(&spec, claim, &parts, &missing_shards(&distinct)));
            }
        }
        Ok(merged)
    })
}

fn missing_shards(reports: &[&Report]) -> String {
    let Some(count) = reports.iter().find_map(|report| report.run.shard).map(|shard| shard.count) else {
        return String::new();
    };
    let is_present = |index| reports.iter().any(|report| report.run.shard == Some(upto_report::Shard { index, count }));
    let missing: Vec<String> =
        (0..count).filter(|&index| !is_present(index)).take(20).map(|index| format!("{index}/{count}")).collect();
    if missing.is_empty() { String::new() } else { format!("; no report of shard {}", missing.join(", ")) }
}

fn merge_claim(spec: &Spec, claim: &Claim, parts: &[&ClaimReport], missing: &str) -> ClaimReport {
    let options = Options::default();
    let mut report = blank_report(spec, claim, &options);
    let last = parts.iter().filter_map(|part| number(part.bound.as_deref()?)).max();
    report.bound = last.as_ref().map(IBig::to_string).or_else(|| parts.iter().find_map(|part| part.bound.clone()));
    report.first_size = parts.iter().find_map(|part| part.first_size.clone());
    report.method = parts.iter().find(|part| !part.covered.is_empty()).unwrap_or(&parts[0]).method;
    report.proof = parts.iter().find_map(|part| part.proof.clone());
    for part in parts {
        report.covered.extend(part.covered.iter().cloned());
        report.seconds += part.seconds;
        for (all, more) in
            [(&mut report.cross_checks, &part.cross_checks), (&mut report.assumptions, &part.assumptions)]
        {
            more.iter().for_each(|line| all.extend((!all.contains(line)).then(|| line.clone())));
        }
    }
    // No two shards share a size, so the least event is the one that a single run would have met.
    let event_size = |part: &&&ClaimReport| {
        let size =
            part.counterexample.as_ref().map(|found| &found.size).or(part.error.as_ref().map(|error| &error.size));
        size.and_then(|size| number(size.as_deref()?))
    };
    if let Some(part) =
        parts.iter().filter(|part| part.counterexample.is_some() || part.error.is_some()).min_by_key(event_size)
    {
        (report.counterexample, report.error, report.method) =
            (part.counterexample.clone(), part.error.clone(), part.method);
    }
    let meter = Alarm::new(&options.interrupt, std::time::Duration::ZERO, None).meter(&options.budget());
    meter.set_steps(crate::confirm::CONFIRMATION_STEPS);
    let goal = match Problem::new(&spec.program, claim, last.clone(), meter) {
        Ok(problem) => Goal { first: problem.first, last: problem.last, time_was_the_bound: false },
        Err(_) => Goal {
            first: report.first_size.as_deref().and_then(number).unwrap_or_default(),
            last,
            time_was_the_bound: false,
        },
    };
    normalise(&mut report.covered, None);
    let open = gaps(&report.covered, &goal.first, goal.last.as_ref());
    let gap = open.first().map(|(first, last)| {
        let end = last.as_ref().map_or("on".into(), |last| format!("to {}", text::bound(&last.to_string())));
        let more = if open.len() > 1 { format!(", the first of {} gaps", open.len()) } else { String::new() };
        format!("no shard covers the sizes from {} {end}{more}{missing}", text::bound(&first.to_string()))
    });
    report.reason = gap.clone();
    settle(&mut report, claim, &goal);
    if report.verdict == Verdict::Refuted && report.counterexample.as_ref().is_some_and(|found| !found.first) {
        report.reason = gap;
    }
    report
}
