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
    claim.proof = Some(Proof { summary: format!("By {text}"), lemmas: vec![text.into()], ..Proof::default() });
    let found = claim.counterexample.as_mut().unwrap();
    (found.point, found.values) = (point.clone(), point);
    report
}

fn every_format(document: Document) -> [String; 5] {
    let html = document.html(|_| Vec::new());
    [document.text(), document.markdown(), html, document.junit().unwrap(), document.annotations()]
}

/// Markdown as GitHub parses it.
fn events(markdown: &str) -> Parser<'_> {
    let github = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, github | Options::ENABLE_FOOTNOTES | Options::ENABLE_MATH | Options::ENABLE_GFM)
}

/// The text outside code, in which GitHub goes on to look for mentions and references.
fn ordinary_text(markdown: &str) -> String {
    let (mut text, mut in_block) = (String::new(), false);
    for event in events(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_block = true,
            Event::End(TagEnd::CodeBlock) => in_block = false,
            Event::Text(piece) if !in_block => text += &piece,
            _ => text.push('\n'),
        }
    }
    text
}

/// The elements, without their text.
fn structure(markdown: &str) -> Vec<String> {
    let elements = events(markdown).filter(|event| !matches!(event, Event::Text(_) | Event::Code(_)));
    elements.map(|event| format!("{event:?}")).collect()
}

/// The text of each cell of the table, below its head.
fn table(markdown: &str) -> Vec<Vec<String>> {
    let mut rows: Vec<Vec<String>> = Vec::new();
    let body = events(markdown).skip_while(|event| *event != Event::End(TagEnd::TableHead));
    for event in body.take_while(|event| *event != Event::End(TagEnd::Table)) {
        match event {
            Event::Start(Tag::TableRow) => rows.push(Vec::new()),
            Event::Start(Tag::TableCell) => rows.last_mut().unwrap().push(String::new()),
            Event::Text(text) | Event::Code(text) => *rows.last_mut().unwrap().last_mut().unwrap() += &text,
            _ => {}
        }
    }
    rows
}

/// So many reports of one claim, named by its place. Those from `first_failure` on are not as expected.
fn numbered(count: usize, first_failure: usize) -> Vec<Report> {
    let mut reports = vec![example(); count];
    for (index, report) in reports.iter_mut().enumerate() {
        (report.claims[0].name, report.claims[0].as_expected) = (format!("c{index}"), index < first_failure);
    }
    reports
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
fn a_reports_text_reads_in_markdown_as_it_was_written() {
    let plain = structure(&of(&[filled_with("plain")]).markdown());
    let texts = [
        "*a* __b__ ~~c~~ [d](e) ![f](g)",
        "[^h] <b>i</b> <!-- &lt; &#64;j \\* \\",
        "a | b \\| c \\\\| @d|e @f\\|g",
        "@user (@org/team), #12 a/b#3 GH-4",
        "!5 ~bug %6 &7 deadbeef1 :+1:",
        "$x$ $$y$$ $``z",
        "https://a.example www.b.example c@d.example",
        "` a `` b ``` c",
        "# a #",
        "> a",
        "[!NOTE]",
        "[ ] a",
        "- a",
        "---",
        "+ a",
        "1. a",
        "2) a",
        "~~~",
        "/close",
    ];
    for text in texts {
        let markdown = of(&[filled_with(text)]).markdown();
        assert_eq!(structure(&markdown), plain, "{markdown}");
        let quote = events(&markdown).skip_while(|event| !matches!(event, Event::Start(Tag::BlockQuote(_))));
        let shown = quote.skip(2).map_while(|event| match event {
            Event::Text(piece) | Event::Code(piece) => Some(piece.into_string()),
            _ => None,
        });
        assert_eq!(shown.collect::<String>(), text);
        assert_eq!(table(&markdown)[0][..2], [text.to_owned(), format!("refuted at {text} = {text}, not as expected")]);
        let ordinary = ordinary_text(&markdown);
        for active in ["@", "#", "$", "GH-4", "!5", "~bug", "%6", "&7", "deadbeef1", ":+1:", "://", "www."] {
            assert!(!ordinary.contains(active), "{active} in {ordinary}");
        }
        assert!(!markdown.contains("> /close"));
    }
}

#[test]
fn no_text_breaks_out_of_its_place_in_markdown() {
    let fences = format!("\n{}\n@EVIL\n", "`".repeat(300));
    let runs: String = (1..100).map(|length| "`".repeat(length) + "@EVIL").collect();
    for text in [HOSTILE, &fences, &runs, "`a`@EVIL`b` \\`@EVIL`", "    @EVIL\\", &HOSTILE.repeat(500)] {
        let markdown = Document { unchecked: &[text.into()], ..of(&[filled_with(text)]) }.markdown();
        assert!(markdown.contains("### Refuted") && markdown.len() < 65_536);
        assert!(!ordinary_text(&markdown).contains('@'), "{markdown}");
        assert!(!structure(&markdown).concat().contains("EVIL"), "{markdown}");
    }
}

#[test]
fn prose_is_in_no_code_and_in_whole_paragraphs() {
    let mut report = example();
    let summary =
        "The values repeat from some heap on, and a well-known theorem on two-sided periods applies. ".repeat(9);
    report.spec.description = Some("Take a heap\nof nachos.".into());
    report.claims[0].proof = Some(Proof { summary: summary.clone(), ..Proof::default() });
    report.claims[0].counterexamples = Some((0..50).map(|n| Point::from([("n".into(), n.to_string())])).collect());
    let list = (0..50).map(|n| format!("n = {n}")).collect::<Vec<_>>().join("; ");
    let reports = [report];
    for shown in [ordinary_text(&of(&reports).markdown()), of(&reports).html(|_| Vec::new())] {
        for prose in ["Fibonachos", "Take a heap of nachos.", "refuted at n = 3", summary.trim(), &list] {
            assert!(shown.contains(prose), "no {prose} in {shown}");
        }
    }
}

#[test]
fn one_table_of_all_claims_comes_first_with_failures_on_top() {
    let mut reports = numbered(4, 3);
    reports[1].claims[0].warnings.push("odd".into());
    reports[2].claims[0].verdict = Verdict::Incomplete;
    reports[2].claims[0].as_expected = false;
    let document = Document { unchecked: &["error: broken\n --> a.toml:1:2".into()], ..of(&reports) };

    let markdown = document.markdown();
    let rows = table(&markdown);
    assert_eq!(rows.iter().map(|row| &row[0]).collect::<Vec<_>>(), ["", "c3", "c2", "c1", "c0"]);
    assert_eq!([&rows[0][1], &rows[3][1]], ["error: broken", "refuted at n = 3, as recorded, with a warning"]);
    assert_eq!(rows[0][2], "a.toml:1:2");
    assert!(markdown.rfind("\n| ") < markdown.find("\n## ") && !markdown.contains("Left out"));

    let page = document.html(|_| Vec::new());
    let (rows, details) = page.split_once("</table>").unwrap();
    let links = rows.split("href='#").skip(1).map(|link| link.split_once("</a>").unwrap().0.split_once("'>").unwrap());
    let (targets, names): (Vec<_>, Vec<_>) = links.unzip();
    assert_eq!(names, ["error: broken", "c3", "c2", "c1", "c0"]);
    for (target, name) in targets.iter().zip(names) {
        let section = details.split("<section ").find(|section| section.starts_with(&format!("id='{target}'")));
        assert!(section.unwrap().contains(name));
    }
}

#[test]
fn a_picture_stays_with_its_claim_when_failures_go_first() {
    let mut report = example();
    report.claims.push(ClaimReport { name: "unfinished".into(), ..ClaimReport::default() });
    let samples = vec![Sample { offset: 0, at: "3".into(), heights: [0.0, 1.0], fails: true }];
    let sides = Comparison {
        variable: "n".into(),
        fixed: "".into(),
        sides: ["a".into(), "b".into()],
        are_truths: false,
        samples,
    };
    let page = of(&[report]).html(|_| vec![Some(Picture::Comparison(sides.clone())), None]);
    let sections: Vec<_> = page.split("<section").skip(1).collect();
    assert!(sections[0].contains("unfinished") && !sections[0].contains("<svg") && sections[1].contains("<svg"));
}

#[test]
fn long_markdown_loses_specs_then_details_then_rows_and_says_so() {
    let mut long = example();
    long.spec.text = "# é\n".repeat(50_000);
    let markdown = of(&[long, example()]).markdown();
    assert!(markdown.contains("comment: the text of 1 of 2 specs.") && markdown.matches("### ").count() == 2);

    for (count, first_failure, has_every_row) in [(300, 298, true), (3000, 2998, false), (3000, 1000, false)] {
        let markdown = of(&numbered(count, first_failure)).markdown();
        let (rows, details) = (table(&markdown), markdown.matches("\n### ").count());
        assert!((60_000..65_536).contains(&markdown.len()) && markdown.starts_with(&format!("**{count} claims")));
        assert_eq!(rows.len() == count, has_every_row);
        assert_eq!(markdown.contains(&format!("the rows of {} of {count} ", count - rows.len())), !has_every_row);
        assert!(markdown.contains(&format!("the details of {} of {count} ", count - details)));
        let failures = count - first_failure;
        assert!(rows.iter().take(failures).all(|row| row[1].contains("not as expected")));
        assert!(failures > 2 || markdown.matches("### Refuted, not as expected").count() == 2);
    }
}

#[test]
fn the_worst_results_are_among_githubs_ten_annotations() {
    let mut reports = numbered(13, 0);
    reports[..12].iter_mut().for_each(|report| report.claims[0].verdict = Verdict::Incomplete);
    let annotations = of(&reports).annotations();
    assert!(annotations.lines().next().unwrap().contains("title=c12") && annotations.contains("leaves out 3 of"));
    assert!(!of(&numbered(20, 10)).annotations().contains("leaves out"));
}

#[test]
fn a_reports_text_adds_no_tag_to_the_page() {
    let tags = |text: &str| {
        let samples = vec![Sample { offset: 0, at: text.into(), heights: [0.0, 1.0], fails: true }];
        let (variable, fixed, sides) = (text.into(), text.into(), [text.into(), text.into()]);
        let picture = Picture::Comparison(Comparison { variable, fixed, sides, are_truths: false, samples });
        let page = of(&[filled_with(text)]).html(|_| vec![Some(picture.clone())]);
        let page = page.replace("<code>", "").replace("</code>", "").replace("<wbr>", "");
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
