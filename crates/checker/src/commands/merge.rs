//! `upto merge`: joins the reports of shards into the report that one run would have made.

use upto_lang::Bound;
use upto_report::{Report, text};

use crate::evidence::{Ending, Gap, Goal, Standing};
use crate::files::{Integrity, StoredReport, seal};
use crate::session::inherited::Heir;
use crate::{Error, Options, Spec, on_large_stack};

/// Each report comes with the name that messages give it. Fails if they are not of the same mathematics.
pub fn merge(reports: &[(String, StoredReport)]) -> Result<Report, Error> {
    on_large_stack(|| {
        let (first_name, first) = reports.first().ok_or_else(|| Error::new("there is no report to merge"))?;
        let spec = Spec::from_record(&first.report.spec)?;
        let mut distinct: Vec<&(String, StoredReport)> = Vec::new();
        for named @ (name, stored) in reports {
            check_fit(name, stored, first_name, &spec)?;
            if !distinct.iter().any(|(_, known)| known.report.has_same_results(&stored.report)) {
                distinct.push(named);
            }
        }
        distinct.sort_by_key(|(_, stored)| stored.report.run.shard.map(|shard| (shard.count, shard.index)));
        let missing = missing_shards(&distinct.iter().map(|(_, stored)| &stored.report).collect::<Vec<_>>());
        let mut merged =
            Report { spec: spec.record.clone(), run: distinct[0].1.report.run.clone(), ..Report::default() };
        (merged.run.shard, merged.run.resumed_from) = (None, None);
        for claim in &spec.program.claims {
            let heir = Heir { spec: &spec, claim, options: &Options::default() };
            let mut parts = Vec::new();
            for (name, stored) in &distinct {
                for said in stored.report.claims.iter().filter(|said| said.name == claim.name) {
                    let part = heir.inherit(stored, said);
                    parts.push(
                        part.map_err(|why| Error::new(format!("cannot merge `{}` of {name}: {why}", claim.name)))?,
                    );
                }
            }
            if !parts.is_empty() {
                merged.claims.push(join(&heir, parts, &missing)?.report(claim, &spec.mathematics(claim)));
            }
        }
        seal(&mut merged);
        Ok(merged)
    })
}

fn check_fit(name: &str, stored: &StoredReport, first_name: &str, spec: &Spec) -> Result<(), Error> {
    if stored.integrity == Integrity::Altered {
        return Err(Error::new(format!("cannot merge {name}: {}", Integrity::COMPLAINT)));
    }
    let own = Spec::from_record(&stored.report.spec)?;
    for said in &stored.report.claims {
        let is_of =
            |spec: &Spec| spec.claim(&said.name).is_some_and(|claim| spec.mathematics(claim) == said.mathematics);
        if !is_of(&own) || !is_of(spec) {
            return Err(Error::new(format!(
                "{name} and {first_name} are not of the same mathematics: the claim `{}`, what it uses, or --set differs",
                said.name
            )));
        }
    }
    Ok(())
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

/// One claim's standing, from those of all the reports that have it.
fn join(heir: &Heir, parts: Vec<Standing>, missing_shards: &str) -> Result<Standing, Error> {
    for failure in parts.iter().filter_map(|part| part.evidence.failure.as_ref()) {
        if parts.iter().any(|part| part.evidence.proof.is_some() || part.evidence.coverage.contains(&failure.size)) {
            let (name, point) = (&heir.claim.name, text::point(&failure.point));
            return Err(Error::new(format!(
                "one report says that `{name}` fails at {point}, and another that it holds there"
            )));
        }
    }
    let farthest = parts.iter().filter_map(|part| part.goal.bound_size()).max();
    let bound = farthest.map(Bound::UpTo).or_else(|| parts.iter().find_map(|part| part.goal.bound.clone()));
    let mut goal = Goal::new(heir.claim, bound, None);
    goal.first = parts.iter().find_map(|part| part.goal.first.clone());
    let evidence = parts.into_iter().map(|part| part.evidence).reduce(|mut all, more| {
        all.absorb(more);
        all
    });
    let mut joined = heir.locate(Standing::new(goal, evidence.unwrap_or_default()));
    // A shard's list has only the failures of its own share.
    joined.evidence.listing = None;
    let gaps = joined.evidence.coverage.gaps(&joined.goal.first.clone().unwrap_or_default(), joined.goal.last.as_ref());
    joined.ending = gaps.first().map_or(Ending::Done, |Gap { first, last }| {
        let end = last.as_ref().map_or("on".into(), |last| format!("to {}", text::exact_size(&last.to_string())));
        let more = if gaps.len() > 1 { format!(", the first of {} gaps", gaps.len()) } else { String::new() };
        Ending::ShardsMissing(format!(
            "no shard covers the sizes from {} {end}{more}{missing_shards}",
            text::exact_size(&first.to_string())
        ))
    });
    Ok(joined)
}
