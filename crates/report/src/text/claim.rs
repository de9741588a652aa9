//! One claim as text: a line for the verdict, and details below it only where there is something to look into.

use std::collections::HashSet;

use super::notation::{abridged, bound, bytes, duration, exact_size, point, visible};
use super::tally::counted;
use crate::{Case, ClaimReport, Counterexample, Point, Reason, Status, Verdict, Wall, Witness};

const PROSE_WIDTH: usize = 104;
/// A longer entry overflows its column, so that it does not push all the others aside.
const WIDEST_COLUMN: usize = 40;
const LIST_WIDTH: usize = 100;
const DETAIL_INDENT: &str = "      ";

/// The width of a column that lines up these names.
pub fn name_width<'a>(names: impl IntoIterator<Item = &'a str>) -> usize {
    let widths = names.into_iter().map(|name| visible(name).chars().count());
    widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
}

/// The result of one claim, with its name padded to [`name_width`]. A verdict that fails the run is in capitals.
pub fn claim(claim: &ClaimReport, name_width: usize) -> String {
    Listing::default().claim(claim, name_width)
}

/// Claims shown one after another. A sentence that explains a proof or an assumption is printed only once.
#[derive(Default)]
pub struct Listing {
    shown: HashSet<String>,
}

impl Listing {
    /// As [`claim`], without the sentences that an earlier claim had.
    pub fn claim(&mut self, claim: &ClaimReport, name_width: usize) -> String {
        let verdict = verdict(claim);
        let (name, time) = (visible(&claim.name), duration(claim.seconds));
        let mut text = format!("  {verdict:<10}  {name:<name_width$}  {}  ({}, {time})", extent(claim), claim.method);
        for line in details(&self.without_repeats(claim)) {
            text += &format!("\n{DETAIL_INDENT}{line}");
        }
        text
    }

    fn without_repeats(&mut self, claim: &ClaimReport) -> ClaimReport {
        let mut claim = claim.clone();
        let of_failure = claim.counterexample.iter_mut().filter_map(|found| found.proof.as_mut());
        for proof in claim.proof.iter_mut().chain(of_failure) {
            let sentences = proof.summary.split_inclusive(". ");
            proof.summary = sentences.filter(|sentence| self.shown.insert(sentence.trim().into())).collect();
            proof.lemmas.retain(|lemma| self.shown.insert(lemma.clone()));
        }
        // That a claim rests on an assumption must still show.
        for assumption in &mut claim.assumptions {
            if !self.shown.insert(assumption.clone()) {
                *assumption = "the same as above".into();
            }
        }
        claim
    }
}

fn verdict(claim: &ClaimReport) -> String {
    match claim.status() {
        Status::AsExpected => claim.verdict.name().to_owned(),
        _ => claim.verdict.name().to_uppercase(),
    }
}

/// The verdict and its extent as one phrase.
pub(crate) fn outcome(claim: &ClaimReport) -> String {
    let pause = if claim.verdict == Verdict::Incomplete { ":" } else { "" };
    format!("{}{pause} {}", claim.verdict, extent(claim))
}

/// Where the verdict applies.
fn extent(claim: &ClaimReport) -> String {
    let reached = claim.verified_up_to.as_deref().map(bound);
    match (claim.verdict, reached) {
        (Verdict::Proved, _) => "at every point".into(),
        (Verdict::Refuted, _) => {
            let place = at(claim.counterexample.as_ref().map(|found| &found.point));
            let recorded = claim.as_expected
                && claim.recorded_counterexample.is_some()
                && claim.counterexample.as_ref().is_some_and(|found| found.first);
            if recorded { format!("{place}, as recorded") } else { place }
        }
        (Verdict::Error, _) => at(claim.error.as_ref().and_then(|error| error.point.as_ref())),
        (Verdict::Verified, Some(reached)) => format!("up to {reached}"),
        (Verdict::Incomplete, Some(reached)) => match claim.bound.as_deref() {
            Some("all") => format!("not proved, but holds up to {reached}"),
            Some(wanted) if claim.verified_up_to != claim.bound => {
                format!("holds up to {reached}, short of {}", exact_size(wanted))
            }
            _ => format!("no failure up to {reached}"),
        },
        (Verdict::Verified | Verdict::Incomplete, None) => "no bound reached".into(),
    }
}

fn at(place: Option<&Point>) -> String {
    match place {
        Some(place) if !place.is_empty() => format!("at {}", point(place)),
        _ => "as stated".into(),
    }
}

fn details(claim: &ClaimReport) -> Vec<String> {
    let mut lines = Vec::new();
    if matches!(claim.verdict, Verdict::Refuted | Verdict::Error) {
        lines.push(one_line(&claim.statement));
    }
    lines.extend(claim.counterexample.iter().flat_map(parts).map(|part| format!("  {part}")));
    lines.extend(remarks(claim).into_iter().flat_map(Remark::lines));
    lines
}

/// The statement, whatever the verdict, and all the details.
pub(crate) fn evidence(claim: &ClaimReport) -> Vec<String> {
    let (mut lines, statement) = (details(claim), one_line(&claim.statement));
    if lines.first() != Some(&statement) {
        lines.insert(0, statement);
    }
    lines
}

/// One fact that qualifies or supports a verdict.
pub(crate) enum Remark {
    Line(String),
    /// A terminal may break it between words.
    Prose(String),
    /// A terminal may break it between these items.
    List(Vec<String>),
}

impl Remark {
    pub fn sentence(self) -> String {
        match self {
            Self::Line(text) | Self::Prose(text) => text,
            Self::List(items) => items.join(" "),
        }
    }

    fn lines(self) -> Vec<String> {
        match self {
            Self::Line(text) => vec![text],
            Self::Prose(text) => textwrap::wrap(&text, PROSE_WIDTH).into_iter().map(String::from).collect(),
            Self::List(items) => items.into_iter().fold(Vec::new(), |mut lines: Vec<String>, item| {
                match lines.last_mut() {
                    Some(line) if line.len() + item.len() < LIST_WIDTH => *line += &format!(" {item}"),
                    _ => lines.push(item),
                }
                lines
            }),
        }
    }
}

pub(crate) fn remarks(claim: &ClaimReport) -> Vec<Remark> {
    let mut lines = Vec::new();
    if let Some(found) = &claim.counterexample {
        if !found.first {
            lines.push("not known to be the first counterexample".into());
        }
        if !found.confirmed {
            lines.push("not confirmed by the reference evaluator alone".into());
            lines.extend(found.confirmation.as_deref().map(abridged));
        }
    }
    let mut remarks: Vec<_> = lines.drain(..).map(Remark::Line).chain(failing_points(claim)).collect();
    if let Some(recorded) = &claim.recorded_counterexample {
        if claim.status() == Status::Unexpected {
            lines.push(format!("but the spec records the first counterexample {}", at(Some(recorded))));
        } else if claim.verdict == Verdict::Verified {
            lines.push(format!("the recorded counterexample, {}, lies past the bound", point(recorded)));
        }
    }
    let explanations = claim.error.iter().map(|error| &error.message).chain(&claim.reason);
    lines.extend(explanations.flat_map(|text| text.lines()).map(abridged));
    lines.extend(where_it_stopped(claim));
    // The reason names any other wall.
    lines.extend(claim.wall.as_ref().filter(|met| matches!(met, Wall::Time { .. })).map(wall));
    // A finite claim's proof is only that each point was tried.
    let of_failure = claim.counterexample.as_ref().and_then(|found| found.proof.as_ref());
    if let Some(proof) = claim.proof.as_ref().or(of_failure).filter(|proof| proof.method != "exhaustion") {
        remarks.extend(lines.drain(..).map(Remark::Line));
        remarks.extend(Some(one_line(&proof.summary)).filter(|summary| !summary.is_empty()).map(Remark::Prose));
        lines.extend(proof.lemmas.iter().map(|lemma| format!("relies on: {}", one_line(lemma))));
    }
    lines.extend(claim.assumptions.iter().map(|assumption| format!("assumes: {}", one_line(assumption))));
    lines.extend(claim.warnings.iter().map(|warning| format!("warning: {}", one_line(warning))));
    remarks.extend(lines.into_iter().map(Remark::Line));
    let slowly =
        |why: &String| Remark::Prose(format!("most points left native code for exact arithmetic: {}", one_line(why)));
    remarks.extend(claim.left_native_code.iter().map(slowly));
    remarks
}

/// A claim that was to go as far as time allowed always stops somewhere, which matters only if it was stuck there.
fn where_it_stopped(claim: &ClaimReport) -> Option<String> {
    let place = claim.stopped_at.as_ref()?;
    let named = if place.is_empty() { "its one point".into() } else { point(place) };
    match claim.stuck_seconds {
        Some(seconds) => Some(format!(
            "stuck at {named}: most of the time ({}) went on that one point, which did not finish",
            duration(seconds)
        )),
        None => (claim.verdict == Verdict::Incomplete && !place.is_empty()).then(|| format!("stopped at {named}")),
    }
}

/// What the wall is, and what would pass it.
pub(super) fn wall(wall: &Wall) -> String {
    match *wall {
        Wall::Memory { bytes: limit } => {
            format!("wall: the memory limit of {}; a larger --memory goes on", bytes(limit))
        }
        Wall::NumberSize => "wall: the next size needs a number past the fixed limits".into(),
        Wall::Time { seconds, rebuilds, retries } => {
            let work = if rebuilds { "compute the tables again and go" } else { "go" };
            let next = if retries { "the next run tries again" } else { "a longer --time may go on" };
            format!("wall: a turn of {} is too short to {work} further; {next}", duration(seconds))
        }
        Wall::Unknown => "wall: one that this release does not know".into(),
    }
}

/// The list that `--counterexamples` asks for.
fn failing_points(claim: &ClaimReport) -> Option<Remark> {
    let points = claim.counterexamples.as_ref()?;
    let mut heading = counted(points.len(), "counterexample");
    if let Some(searched) = &claim.searched_up_to {
        heading += &format!(" (the list is complete up to {})", bound(searched));
    }
    let mut items = vec![if points.is_empty() { heading } else { heading + ":" }];
    items.extend(
        points.iter().enumerate().map(|(index, place)| point(place) + if index + 1 < points.len() { ";" } else { "" }),
    );
    Some(Remark::List(items))
}

pub(crate) fn parts(found: &Counterexample) -> Vec<String> {
    let names: Vec<_> = found.values.keys().map(|part| one_line(part)).collect();
    let width = name_width(names.iter().map(String::as_str));
    let rows = names.iter().zip(found.values.values());
    rows.map(|(part, value)| format!("{part:<width$}  is {}", abridged(value))).chain(witnesses(found)).collect()
}

/// A sentence for each.
pub(crate) fn witnesses(found: &Counterexample) -> impl Iterator<Item = String> {
    found.witnesses.iter().filter_map(|Witness { part, within, reason }| {
        let part = one_line(part);
        let of_case = |Case { at, values }: &Case, verb: &str| {
            let values: Vec<_> =
                values.iter().map(|(part, value)| format!("{} is {}", one_line(part), abridged(value))).collect();
            format!(
                "{part} {verb} at {}{}{}",
                point(at),
                if values.is_empty() { "" } else { ", where " },
                values.join(", ")
            )
        };
        let sentence = match reason {
            Reason::Any(case) => of_case(case, "holds"),
            Reason::All(case) => of_case(case, "fails"),
            Reason::WinningMove { from, to } => {
                format!("winning move for {part}: {} -> {}", abridged(from), abridged(to))
            }
            Reason::Unknown => return None,
        };
        Some(within.iter().map(|call| format!("in {}: ", abridged(call))).chain([sentence]).collect())
    })
}

/// Line breaks in a spec carry no meaning.
pub(crate) fn one_line(text: &str) -> String {
    abridged(&text.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
}
