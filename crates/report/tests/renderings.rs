//! Markdown, HTML, JUnit and annotations, read back by independent parsers.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use upto_report::{ClaimReport, Comparison, Document, Picture, Point, Proof, Report, Sample, Verdict};

const HOSTILE: &str = "EVIL <script>EVIL</script> ]]> ` EVIL `` | @EVIL %0A,\n::error::EVIL\r\n```\nEVIL\n</details>\
                       [EVIL](x) \"'& \u{1b}[2J\u{0}\u{202e}\u{ffff} \\";

fn example() -> Report {
    serde_json::from_str(include_str!("example.json")).unwrap()
}

fn of(reports: &[Report]) -> Document<'_> {
    Document { reports, ..Document::default() }
}

/// A report with this text in every field that takes any.
fn filled_with(text: &str) -> Report {
    let (mut report, some) = (example(), Some(text.to_owned()));
    let point = Point::from([(text.into(), text.into())]);
    let spec = &mut report.spec;
    (spec.title, spec.source, spec.description) = (some.clone(), some.clone(), some.clone());
    (spec.path, spec.text, spec.sha256, spec.set) = (text.into(), text.into(), text.into(), point.clone());
    (report.tool.version, report.run.processor) = (text.into(), text.into());
    let claim = &mut report.claims[0];
    (claim.name, claim.statement, claim.as_expected) = (text.into(), text.into(), false);
    (claim.description, claim.source, claim.bound) = (some.clone(), some.clone(), some.clone());
    (claim.reason, claim.searched_up_to, claim.counterexamples) = (some.clone(), some, Some(vec![point.clone()]));
    claim.proof = Some(Proof { summary: text.into(), lemmas: vec![text.into()], ..Proof::default() });
    let found = claim.counterexample.as_mut().unwrap();
    (found.point, found.values) = (point.clone(), point);
    report
}

fn every_format(document: Document) -> [String; 5] {
    let html = document.html(|_| Vec::new());
    [document.text(), document.markdown(), html, document.junit().unwrap(), document.annotations()]
}

#[track_caller]
fn assert_only_in_code(markdown: &str, marker: &str) {
    let mut in_block = false;
    for event in Parser::new_ext(markdown, Options::all()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_block = true,
            Event::End(TagEnd::CodeBlock) => in_block = false,
            Event::Code(_) => {}
            other => assert!(in_block || !format!("{other:?}").contains(marker), "{other:?} in {markdown}"),
        }
    }
}

#[test]
fn every_format_shows_lists_and_proofs() {
    let mut report = example();
    let claim = &mut report.claims[0];
    claim.counterexamples = Some(["3", "11"].map(|n| Point::from([("n".into(), n.into())])).into());
    claim.searched_up_to = Some("500".into());
    let proof = Proof { summary: "by a period".into(), lemmas: vec!["Guy and Smith".into()], ..Proof::default() };
    report.claims.push(ClaimReport { verdict: Verdict::Proved, proof: Some(proof), ..ClaimReport::default() });
    for shown in every_format(of(&[report])) {
        for fact in ["complete up to 500): n = 3; n = 11", "by a period", "relies on: Guy and Smith", "3/2"] {
            assert!(shown.contains(fact), "no {fact} in {shown}");
        }
    }
}

#[test]
fn no_format_lets_a_control_character_through() {
    for shown in every_format(Document { unchecked: &[HOSTILE.into()], ..of(&[filled_with(HOSTILE)]) }) {
        assert!(shown.chars().all(|c| c == '\n' || !(c.is_control() || c == '\u{202e}')), "{shown:?}");
    }
}

#[test]
fn markdown_keeps_a_reports_text_in_code() {
    let fences = format!("\n{}\nEVIL\n", "`".repeat(300));
    for text in [HOSTILE, &fences, "`EVIL`", " EVIL\\", &HOSTILE.repeat(500)] {
        let markdown = Document { unchecked: &[text.into()], ..of(&[filled_with(text)]) }.markdown();
        assert!(markdown.contains("EVIL") && markdown.len() < 65_536);
        assert_only_in_code(&markdown, "EVIL");
    }
}

#[test]
fn long_markdown_is_cut_with_a_note_and_keeps_the_bad_news() {
    let mut long = example();
    long.spec.text = "# é\n".repeat(50_000);
    let markdown = of(&[long.clone(), long]).markdown();
    assert!(markdown.len() < 65_536 && markdown.matches("(shortened: ").count() == 2);

    let mut reports = vec![example(); 1000];
    reports[999].claims[0].as_expected = false;
    let markdown = of(&reports).markdown();
    assert!(markdown.len() < 65_536 && markdown.contains("The rest is left out"));
    assert!(markdown.starts_with("**1000 claims") && markdown.contains("### Refuted, not as expected"));
}

#[test]
fn a_reports_text_adds_no_tag_to_the_page() {
    let tags = |text: &str| {
        let samples = vec![Sample { offset: 0, at: text.into(), heights: [0.0, 1.0], fails: true }];
        let (variable, fixed, sides) = (text.into(), text.into(), [text.into(), text.into()]);
        let picture = Picture::Comparison(Comparison { variable, fixed, sides, are_truths: false, samples });
        let page = of(&[filled_with(text)]).html(|_| vec![Some(picture.clone())]);
        page.split('<').map(|tag| tag.split('>').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(tags(HOSTILE), tags(&format!("{}\n", "harmless ".repeat(3)).repeat(5)));
}

#[test]
fn junit_is_well_formed_with_unique_names() {
    let mut reports = [example(), example(), filled_with(HOSTILE)];
    reports[2].claims[0].seconds = -1.0;
    let xml = Document { unchecked: &[HOSTILE.into()], ..of(&reports) }.junit().unwrap();
    let tree = roxmltree::Document::parse(&xml).unwrap();
    let counts = ["tests", "failures", "errors"].map(|name| tree.root_element().attribute(name).unwrap());
    assert_eq!(counts, ["4", "1", "1"]);
    let cases: Vec<_> = tree.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    let facts = ["classname", "file", "time"].map(|name| cases[0].attribute(name).unwrap());
    assert_eq!(facts, ["conjectures.fibonachos", "conjectures/fibonachos.toml", "0.004"]);
    assert_ne!(cases[0].attribute("name"), cases[1].attribute("name"));
    assert!(cases[2].attribute("name").unwrap().contains("<script>EVIL</script> ]]>"));
}

#[test]
fn a_claim_gives_exactly_one_workflow_command() {
    let mut report = filled_with(HOSTILE);
    report.claims[0].line = 7;
    let annotations = of(&[report]).annotations();
    let [command, summary] = annotations.lines().collect::<Vec<_>>()[..] else { panic!("{annotations}") };
    let (properties, message) = command.strip_prefix("::error ").unwrap().split_once("::").unwrap();
    let [_, line, _] = properties.split(',').collect::<Vec<_>>()[..] else { panic!("{properties}") };
    assert_eq!(line, "line=7");
    assert!(message.starts_with("refuted at") && message.contains("%250A") && !summary.contains("EVIL"));
}
