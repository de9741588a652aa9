//! `upto terms` and `upto plot`.

mod common;

use std::io::{Cursor, Read};
use std::process::{Command, Stdio};

use common::{Outcome, Scratch, UPTO};

const SPEC: &str = "title = '<script>&'
define = '''
k = 2
a(1) = 1
a(2) = 1
a(n) = a(a(n - 1)) + a(n - a(n - 1))
'''";

fn scratch() -> Scratch {
    Scratch::with(&[("spec.toml", SPEC)])
}

fn terms(expression: &str, domain: &str, options: &[&str]) -> Outcome {
    scratch().upto(&[&["terms", "spec.toml", expression, "--for", domain], options].concat())
}

fn plot(expression: &str, domain: &str, file: &str) -> Vec<u8> {
    let scratch = scratch();
    scratch.upto(&["plot", "spec.toml", expression, "--for", domain, "--output", file]).exits(0);
    std::fs::read(scratch.path(file)).unwrap()
}

#[test]
fn a_list_follows_the_domain_and_its_options() {
    // OEIS A004001.
    assert_eq!(terms("a(n)", "n >= 1", &["--bound", "10"]).exits(0).stdout, "1, 1, 2, 2, 3, 4, 4, 4, 5, 6\n");
    assert_eq!(terms("k^n", "n in 1..6", &["--set", "k=3", "--where", "is_prime(n)"]).stdout, "9, 27, 243\n");
    assert!(terms("n", "n > 0", &[]).stdout.ends_with(", 999, 1000\n"));
    assert_eq!(terms("n", "n in 3..2", &[]).exits(0).stdout, "");
}

#[test]
fn terms_stay_exact_past_64_and_128_bits() {
    let powers: Vec<String> = (0..128).map(|n| (1u128 << n).to_string()).collect();
    assert_eq!(terms("2^n", "n in 0..127", &[]).stdout, powers.join(", ") + "\n");
}

#[test]
fn a_bfile_has_integers_at_consecutive_indices() {
    assert_eq!(terms("n^3", "n in -1..1", &["--format", "bfile"]).stdout, "-1 -1\n0 0\n1 1\n");
    assert_eq!(terms("10*n + j", "n in 1..2, j in 1..n", &["--format", "bfile"]).stdout, "1 11\n2 21\n3 22\n");
    terms("n/2", "n in 0..3", &["--format", "bfile"]).exits(2).complains_of("at n = 1: a b-file holds only integers");
    let primes = ["--format", "bfile", "--where", "is_prime(n)", "--offset", "1"];
    terms("n", "n in 1..6", &primes[..4]).exits(2).complains_of("at n = 5").complains_of("--offset");
    assert_eq!(terms("n", "n in 1..6", &primes).exits(0).stdout, "1 2\n2 3\n3 5\n");
}

#[test]
fn csv_has_no_formula_or_date() {
    let csv = terms("-min(n, 9)/2", "n in -1..2", &["--format", "csv"]).stdout;
    assert_eq!(csv, "n,\"'-min(n, 9)/2\"\n-1,'1/2\n0,0\n1,'-1/2\n2,-1\n");
}

#[test]
fn an_error_names_its_point_after_well_formed_terms() {
    let outcome = terms("1/(3 - n)", "n >= 1", &["--format", "json"]).exits(2).complains_of("at n = 3");
    let json: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(json["terms"], serde_json::json!([{"point": ["1"], "value": "1/2"}, {"point": ["2"], "value": "1"}]));
}

#[test]
fn endless_terms_stop_at_the_time_limit_or_a_closed_pipe() {
    terms("n", "n >= 1", &["--bound", "1e30", "--where", "n < 3", "--time", "100ms"]).exits(3);
    let scratch = scratch();
    let mut child = Command::new(UPTO)
        .args(["terms", "spec.toml", "n", "--for", "n >= 1", "--bound", "1e15"])
        .current_dir(scratch.root())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_grid_has_x_rightwards_and_y_upwards() {
    let quadrants = |expression| {
        let file = plot(expression, "x in 0..1, y in 0..1", "grid.png");
        let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        let (width, height) = (frame.width as usize, frame.height as usize);
        [(1, 1), (2, 1), (1, 2), (2, 2)]
            .map(|(x, y)| bytes[3 * (height * y / 3 * width + width * x / 3)..][..3].to_vec())
    };
    assert_eq!(quadrants("x > y").map(|colour| colour != [255; 3]), [false, false, false, true]);
    // The two ends of viridis.
    let [greatest, _, _, least] = quadrants("y - x");
    assert_eq!((greatest, least), (vec![0xfd, 0xe7, 0x25], vec![0x44, 0x01, 0x54]));
}

#[test]
fn an_svg_is_small_and_needs_no_font() {
    let few = String::from_utf8(plot("a(n)", "n in 1..20", "few.svg")).unwrap();
    assert_eq!(few.matches("<circle").count(), 20 + 1, "a dot for each term, and the legend's");
    assert!(few.contains("<title>&lt;script&gt;&amp;</title>") && !few.contains("<text"));
    assert!(plot("n^2 % 10007", "n in 1..200000", "many.svg").len() < 3 << 20);
    assert!(plot("7", "x in 1..1, y in 1..1", "one.svg").starts_with(b"<svg"));
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    for (expression, domain, file, cause) in [
        ("n", "n in 1..3", "a.gif", ".png or .svg"),
        ("n", "n in 3..1", "a.png", "nothing to draw"),
        ("x", "x in 0..1, y in 0..1, z in 0..1", "a.png", "one or two variables"),
        ("(n, n)", "n in 1..3", "a.png", "tuple"),
        ("10^(200*n)", "n in 1..3", "a.png", "at n = 2"),
        ("n", "n in 1..3", "absent/a.png", "cannot write"),
    ] {
        let scratch = scratch();
        scratch.upto(&["plot", "spec.toml", expression, "--for", domain, "-o", file]).exits(2).complains_of(cause);
        assert!(!scratch.path(file).exists());
    }
}

#[test]
fn a_grid_is_the_published_table() {
    // OEIS A004481.
    let scratch = Scratch::with(&[("w.toml", &common::conjecture("wythoff.toml"))]);
    let table = |domain, format| {
        scratch.upto(&["terms", "w.toml", "wythoff.grundy(x, y)", "--for", domain, "--format", format]).exits(0).stdout
    };
    assert!(table("x in 0..5, y in 0..5", "grid").ends_with("\n  5 | 5 3 4 0 6 8\n"));
    assert_eq!(table("x in 1..2, y in x..3", "grid"), "x\\y | 1 2 3\n----+------\n  1 | 2 0 4\n  2 | . 1 5\n");
    let rows = "$x$ $\\backslash$ $y$ & 0 & 1 \\\\\n\\hline\n0 & 0 \\\\\n1 & 1 & 2 \\\\\n";
    assert_eq!(table("x in 0..1, y in 0..x", "latex"), format!("\\begin{{tabular}}{{r|rr}}\n{rows}\\end{{tabular}}\n"));
    terms("x", "x in 0..1, y in 0..1, z in 0..1", &["--format", "grid"]).exits(2).complains_of("one or two variables");
    terms("x", "x >= 0, y >= 0", &["--format", "grid"]).exits(2).complains_of("at most 100000 cells");
}

#[test]
fn latex_keeps_an_expression_as_text_and_sets_values_as_mathematics() {
    terms("phi^n_1 % 9 - 2", "n_1 in 1..1", &["--format", "latex"])
        .prints(r"\texttt{phi\symbol{94}n\symbol{95}1 \symbol{37} 9 - 2} & $(-3 + \sqrt{5})/2$ \\");
    terms("(exp(-20), n > 0)", "n in 1..1", &["--format", "latex"]).prints(r" \cdot 10^{-9}, \mathrm{true})$");
}

#[test]
fn digits_are_correctly_rounded() {
    let eval = |expression, digits| scratch().upto(&["eval", "spec.toml", expression, "--digits", digits]);
    // OEIS A000796, A002193 and A060295.
    for (expression, digits, expected) in [
        ("pi", "4", "3.1416"),
        ("-pi", "0", "-3"),
        ("pi", "50", "3.14159265358979323846264338327950288419716939937511"),
        ("-sqrt(2)", "7", "-1.4142136"),
        ("exp(pi*sqrt(163))", "11", "262537412640768744.00000000000"),
        ("exp(pi*sqrt(163))", "14", "262537412640768743.99999999999925"),
        ("(1/8, -1/8, -1/1000, 3, [2/3], true)", "2", "(0.13, -0.13, 0.00, 3.00, [0.67], true)"),
        ("exp(log(2)) - 2", "3", "0.000"),
    ] {
        assert_eq!(eval(expression, digits).exits(0).stdout.trim_end(), expected);
    }
    eval("exp(log(5/2))", "0").exits(2).complains_of("half way");
    assert_eq!(terms("-1/n", "n in 3..3", &["--digits", "2", "--format", "csv"]).stdout, "n,'-1/n\n3,-0.33\n");
}

#[test]
fn eval_stops_at_its_limits() {
    let eval =
        |expression, limit: [&str; 2]| scratch().upto(&[&["eval", "spec.toml", expression], &limit[..]].concat());
    eval("first(n for n in 1.. if n*n % 4 == 3)", ["--time", "100ms"]).exits(3);
    eval("a(10^10)", ["--memory", "64M"]).exits(3).complains_of("memory");
}

#[test]
fn a_line_too_long_for_the_oeis_is_warned_of_once() {
    let outcome = terms("10^n", "n in 994..997", &["--format", "bfile"]).exits(0);
    assert_eq!((outcome.stdout.lines().count(), outcome.stderr.lines().count()), (4, 1));
    outcome.complains_of("index 996 has 1001 characters");
}

#[test]
fn only_a_small_heat_map_has_numbers_in_it() {
    let white_texts =
        |domain| String::from_utf8(plot("x*y", domain, "map.svg")).unwrap().matches("<g fill=\"#ffffff\"").count();
    // The products 0, 0, 0 are on dark cells, and 1 is on a light one.
    assert_eq!((white_texts("x in 0..1, y in 0..1"), white_texts("x in 0..99, y in 0..99")), (3, 0));
}
