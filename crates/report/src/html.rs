//! One HTML page that needs nothing else: no script, no link and no outside resource.

use crate::command::reproduction;
use crate::document::{headline, provenance};
use crate::markup::{escaped, with_entities};
use crate::text::{abridged, duration, one_line, outcome, remarks, visible_lines};
use crate::{ClaimReport, Document, Picture, Report, Status, Verdict, svg};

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
        for message in self.failures() {
            page += &format!("<section class='unexpected'>{}</section>\n", preformatted(message));
        }
        for report in self.reports {
            let spec = &report.spec;
            page += &format!("<h2>{}</h2>\n{}", name(report), about(&spec.description, &spec.source));
            let mut pictures = illustrate(report).into_iter();
            page.extend(report.claims.iter().map(|claim| result(report, claim, pictures.next().flatten())));
            let (path, text, origin) = (escaped(&spec.path), preformatted(&spec.text), escaped(&provenance(report)));
            page += &format!("<details><summary>The spec, <code>{path}</code></summary>{text}</details>\n");
            page += &format!("<p><small>Checked by {origin}</small></p>\n");
        }
        page + "</body>\n</html>"
    }
}

fn about(description: &Option<String>, source: &Option<String>) -> String {
    let description = description.iter().map(|text| format!("<p>{}</p>\n", escaped(&one_line(text))));
    description.chain(source.iter().map(|text| format!("<p><small>Source: {}</small></p>\n", escaped(text)))).collect()
}

fn result(report: &Report, claim: &ClaimReport, picture: Option<Picture>) -> String {
    let class = match (claim.status(), claim.verdict) {
        (Status::Error | Status::Unexpected, _) => "unexpected",
        (_, Verdict::Incomplete) => "unfinished",
        (_, Verdict::Refuted) => "recorded",
        _ => "expected",
    };
    let mut text = format!("<section class='{class}'>\n");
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
    text.extend(remarks(claim).iter().map(|remark| format!("<p>{}</p>\n", escaped(remark))));
    text.extend(picture.as_ref().map(svg::figure));
    text + "<p><small>To reproduce:</small></p>" + &preformatted(&reproduction(report, claim)) + "</section>\n"
}

fn preformatted(text: &str) -> String {
    format!("<pre>{}</pre>\n", with_entities(&visible_lines(text)))
}
