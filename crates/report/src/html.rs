//! One HTML page that needs nothing else: no script, no link out and no outside resource.

use crate::command::reproduction;
use crate::document::{Entry, by_report, cause_and_place, caveats, facts, headline, provenance, subject};
use crate::induction::Passage;
use crate::markup::{escaped, prose, with_entities};
use crate::text::{abridged, duration, one_line, outcome, visible_lines};
use crate::{ClaimReport, Document, Picture, Proof, Report, Status, Verdict, svg};

const HEAD: &str = concat!(
    "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n",
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n",
    "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<style>\n",
    include_str!("html.css"),
    "</style>\n",
);

impl Document<'_> {
    /// `illustrate` gives the picture, if any, of each claim of a report.
    pub fn html(&self, illustrate: impl Fn(&Report) -> Vec<Option<Picture>>) -> String {
        let name = |report: &Report| escaped(report.spec.title.as_ref().unwrap_or(&report.spec.path));
        let title = if let [report] = self.reports { name(report) } else { "upto reports".into() };
        let summary = escaped(&self.tally().to_string());
        let mut page = format!("{HEAD}<title>{title}</title>\n</head>\n<body>\n<h1>{summary}</h1>\n");
        let entries = self.entries();
        page += &self.table(&entries);
        for (index, message) in self.failures().enumerate() {
            page += &format!("<section id='error-{index}' class='unexpected'>{}</section>\n", preformatted(message));
        }
        for group in by_report(&entries) {
            let report = group[0].report;
            let (spec, pictures) = (&report.spec, illustrate(report));
            page += &format!("<h2>{}</h2>\n{}", name(report), about(&spec.description, &spec.source));
            page.extend(
                group.iter().map(|entry| result(entry, pictures.get(entry.claim_index).and_then(Option::as_ref))),
            );
            let (path, text, origin) =
                (escaped(&subject(report)), preformatted(&spec.text), escaped(&provenance(report)));
            page += &format!("<details><summary>The spec, <code>{path}</code></summary>{text}</details>\n");
            page += &format!("<p><small>Checked by {origin}</small></p>\n");
        }
        page + "</body>\n</html>"
    }

    /// A row for each result, which links to its details.
    fn table(&self, entries: &[Entry]) -> String {
        let failure = |(index, message): (usize, &String)| {
            let (cause, place) = cause_and_place(message);
            let link =
                format!("<a href='#error-{index}'>{}</a> {}", prose(cause), small_path(place.unwrap_or_default()));
            format!("<tr class='unexpected'><td colspan='2'>{link}</td><td class='method'></td></tr>\n")
        };
        let rows: String = self.failures().enumerate().map(failure).chain(entries.iter().map(row)).collect();
        if rows.is_empty() {
            return rows;
        }
        format!(
            "<table class='claims'>\n<tr><th>Claim</th><th>Result</th><th class='method'>Method</th></tr>\n{rows}</table>\n"
        )
    }
}

fn row(entry: &Entry) -> String {
    let Entry { report, claim, rank, .. } = entry;
    let (name, spec) = (escaped(&claim.name), small_path(&subject(report)));
    let mut result = escaped(&outcome(claim));
    result.extend(caveats(claim).map(|caveat| format!(", <b>{caveat}</b>")));
    format!(
        "<tr class='{}'><td><a href='#claim-{rank}'>{name}</a> {spec}</td><td>{result}</td>\
         <td class='method'>{} <small>{}</small></td></tr>\n",
        class(claim),
        claim.method,
        escaped(&duration(claim.seconds))
    )
}

/// On a narrow screen it breaks between folders.
fn small_path(path: &str) -> String {
    format!("<small>{}</small>", escaped(path).replace('/', "/<wbr>"))
}

fn about(description: &Option<String>, source: &Option<String>) -> String {
    let description = description.iter().map(|text| format!("<p>{}</p>\n", prose(&one_line(text))));
    let source = source.iter().map(|text| format!("<p><small>Source: {}</small></p>\n", prose(&one_line(text))));
    description.chain(source).collect()
}

fn class(claim: &ClaimReport) -> &'static str {
    match (claim.status(), claim.verdict) {
        (Status::Error | Status::Unexpected, _) => "unexpected",
        (_, Verdict::Incomplete) => "unfinished",
        (_, Verdict::Refuted) => "recorded",
        _ => "expected",
    }
}

fn result(entry: &Entry, picture: Option<&Picture>) -> String {
    let Entry { report, claim, rank, .. } = entry;
    let mut text = format!("<section id='claim-{rank}' class='{}'>\n", class(claim));
    text += &format!("<h3><span>{}:</span> {}</h3>\n", headline(claim), escaped(&claim.name));
    let (outcome, time) = (escaped(&outcome(claim)), escaped(&duration(claim.seconds)));
    text += &format!("<p>{outcome} <small>({}, {time})</small></p>\n", claim.method);
    text += &(preformatted(&one_line(&claim.statement)) + &about(&claim.description, &claim.source));
    if let Some(found) = claim.counterexample.as_ref().filter(|found| !found.values.is_empty()) {
        text += "<table><tr><th>At the counterexample</th><th>Value</th></tr>\n";
        for (part, value) in &found.values {
            let (part, value) = (escaped(&one_line(part)), escaped(&abridged(value)));
            text += &format!("<tr><td><code>{part}</code></td><td><code>{value}</code></td></tr>\n");
        }
        text += "</table>\n";
    }
    let witnesses = claim.counterexample.iter().flat_map(crate::text::witnesses);
    text.extend(witnesses.map(|witness| format!("<p><code>{}</code></p>\n", escaped(&witness))));
    text.extend(facts(claim).iter().map(|fact| format!("<p>{}</p>\n", prose(fact))));
    text += &proof(claim);
    text.extend(picture.map(svg::figure));
    text + "<p><small>To reproduce:</small></p>" + &preformatted(&reproduction(report, claim)) + "</section>\n"
}

/// The lemmas and steps of a proof by induction.
fn proof(claim: &ClaimReport) -> String {
    let passage = |Passage { name, statement, steps }: Passage| {
        let steps: String = steps.iter().map(|step| format!("<li>{}</li>\n", prose(step))).collect();
        format!("<p><b>{}.</b> {}</p>\n<ul>\n{steps}</ul>\n", escaped(&name), prose(&statement))
    };
    match claim.proof.iter().flat_map(Proof::passages).map(passage).collect::<String>() {
        text if text.is_empty() => text,
        text => format!("<details open class='proof'><summary>The proof</summary>\n{text}</details>\n"),
    }
}

fn preformatted(text: &str) -> String {
    format!("<pre>{}</pre>\n", with_entities(&visible_lines(text)))
}
