//! The commands that look at a spec without checking it.

mod common;

use common::{Scratch, conjecture};

#[test]
fn eval_prints_exact_values() {
    let scratch = Scratch::with(&[("spec.toml", "define = '''\nk = 2\nf(n) = k^n\n'''\n")]);
    for (arguments, value) in [
        (&["f(100)"][..], "1267650600228229401496703205376\n"),
        (&["f(2)", "--set", "k=3"], "9\n"),
        (&["-f(-1)"], "-1/2\n"),
        (&["f(3) == 8"], "true\n"),
    ] {
        assert_eq!(scratch.upto(&[&["eval", "spec.toml"], arguments].concat()).exits(0).stdout, value);
    }
}

#[test]
fn eval_explains_a_mistake_on_standard_error() {
    let scratch = Scratch::with(&[("spec.toml", "define = 'k = 2'\n")]);
    for expression in ["1/0", "1 +", "absent(3)"] {
        let outcome = scratch.upto(&["eval", "spec.toml", expression]).exits(2).complains_of("error: ");
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn explain_names_the_method_and_checks_nothing() {
    let scratch = Scratch::with(&[("spec.toml", &conjecture("wythoff-variant.toml"))]);
    let outcome = scratch.upto(&["explain", "spec.toml", "--claim", "grundy-one", "--bound", "1e9"]).exits(0);
    assert!(!outcome.prints("grundy-one").prints("sparse").stdout.contains("eight-is-sharp"));
    assert!(!scratch.path("reports").exists());
}

#[test]
fn explain_and_the_run_say_where_native_code_is_left() {
    let spec = |holds: &str, bound: &str| {
        format!(
            "define = 'H(n) = if n == 0 then 0 else H(n - 1) + 1/n'\n[claim.c]\nfor = 'n >= 2'\nholds = '{holds}'\nbound = {bound}"
        )
    };
    // 34! is the first factorial past 2^127.
    for (holds, bound, said, is_most) in [
        ("factorial(n) % 7 != 8", "300", "first at n = 34, where `factorial` meets a number of 128 bits", true),
        ("factorial(n) % 7 != 8", "40", "first at n = 34", false),
        ("denominator(H(n)) > 1", "300", "first at n = 2, where `H` takes or gives a number that is no integer", true),
    ] {
        let scratch = Scratch::with(&[("a.toml", &spec(holds, bound))]);
        let explained = scratch.upto(&["explain", "a.toml"]).exits(0).stdout;
        assert!(explained.contains(&format!("it leaves native code for exact arithmetic: {said}")), "{explained}");
        let summary = scratch.upto(&["check", "a.toml"]).exits(0).stdout;
        assert_eq!(summary.contains("most points left native code"), is_most, "{summary}");
    }
    let scratch = Scratch::with(&[("a.toml", &spec("n*n > n", "1e6"))]);
    assert!(!scratch.upto(&["explain", "a.toml"]).exits(0).stdout.contains("native code"));
}

#[test]
fn explain_foretells_the_memory_of_a_table_from_the_width_of_its_values() {
    // 10^9 terms of 4 bytes are 3.7 GB, and of 8 bytes 7.5 GB.
    for (term, gigabytes) in [("n", 3.7), ("n*n", 7.5)] {
        let spec = format!(
            "define = 'a(n) = if n < 2 then 1 else {term} + (a(n - 1) + a(n // 2)) % 2'\n\
             [claim.c]\nfor = 'n >= 0'\nholds = 'a(n) > 0'\nbound = 1e9"
        );
        let explained = Scratch::with(&[("a.toml", &spec)]).upto(&["explain", "a.toml"]).exits(0).stdout;
        let figure =
            explained.split_once("memory: about ").and_then(|(_, rest)| rest.split_once(" GB")).expect(&explained).0;
        assert!((0.7..1.4).contains(&(figure.parse::<f64>().unwrap() / gigabytes)), "{explained}");
    }
}
