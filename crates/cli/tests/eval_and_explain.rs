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
