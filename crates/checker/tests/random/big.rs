//! Past 128 bits: chains, values from near arguments, unreduced fractions, residues and digits.

use upto_checker::{Options, Spec, Verdict};
use upto_testing::{Choices, Grammar, Symbol, for_all};

use crate::agree;

/// In the definitions and the forms, `A` is one of the terms and `C` a small constant. The claim fails at about every
/// other point, by the value's last bits, so a wrong value shows.
fn values_agree(usual: u64, define: &[&str], forms: &[&str], terms: &'static [&'static str]) {
    let symbols = [Symbol::term('A', terms, &[]), Symbol::word('C', &["1", "2", "3", "4", "5", "6", "7", "8", "9"])];
    let spec = |choices: &mut Choices| {
        let [define, value] = [define, forms].map(|forms| {
            let form = choices.pick(forms);
            Grammar(&symbols).expand(choices, form, &[], 0)
        });
        let holds = format!("let v = {value}; (3^90*n + floor(1009*v)) % 1000003 % 2 == 0");
        format!("define = '''\n{define}\n'''\n[claim.c]\nfor = 'n >= 0'\nholds = '{holds}'\nbound = 70")
    };
    let verdicts = for_all(usual, spec, |text| agree(text));
    let refuted = verdicts.iter().filter(|&&verdict| verdict == Verdict::Refuted).count();
    assert!(refuted > verdicts.len() / 2, "most specs should have values to compare");
}

#[test]
fn chains_agree() {
    let define = [
        "a(0) = 3^99\na(n) = a(n - 1) + A",
        "a(0) = 3^99\na(1) = 1/C\na(n) = C*a(n - 1) - a(n - 2) + A",
        "a(n) = if n < C then 5^70 else a(n - 1) + a(n // 2) + A",
        "a(0) = 3^99\na(n) = a(n - 1) + b(n - 1)\nb(0) = 1\nb(n) = b(n - 1) + a(n // C) + A",
        "a(0) = 3^99\na(n) = a(n - 1) + b(n)\nb(n) = if n == 3*C + 30 then a(n + C - 3) else A",
    ];
    let forms =
        ["a(n)", "a(n + 40) - a(n)", "a(3*n) + a(n)", "a(90 - n)", "a(n*n % 97)", "a(n + 300)", "a(n/1) + a(C)"];
    values_agree(40, &define, &forms, &["1/n", "n^C", "1/(n - 20*C)", "C^n", "phi*n"]);
}

#[test]
fn values_from_near_arguments_agree() {
    let terms = &[
        "3^(700 + C*n)",
        "(-7)^(900 - C*n)",
        "(C/7)^(400 + n*n % 31)",
        "phi^(n + 10*C)",
        "(n % 3 - 4)^(600 + n)",
        "factorial(C*n)",
        "factorial(60 + C - n)",
        "binomial(2*n + 40, n + 20)",
        "binomial(200 - n, C*n)",
        "binomial(300 + n*n % 7, 100 + n*n % 11)",
        "fib(2040 + C*n)",
        "lucas(2500 - C*n)",
        "fib(3000 + n*n % 17)",
    ];
    values_agree(40, &[""], &["A", "A + A", "A - A + A"], terms);
}

#[test]
fn rounding_and_comparing_agree() {
    let forms = [
        "floor(A/A)",
        "ceil(A/A + A)",
        "floor(A*A - A/C)",
        "A // A",
        "ceil(-abs(A/A)*A)",
        "if A/A < A - A then 1 else 0",
        "if abs(A - A) >= A*A then 1 else 0",
        "if (n + 3^90)/C*C == n + 3^90 + n % 2*A then 1 else 0",
    ];
    let terms = &[
        "3^90 + n",
        "(-5)^(n + 60)",
        "n - 9*C",
        "phi",
        "C - n*phi",
        "sqrt(n + 1)",
        "sqrt(20)",
        "-C/7",
        "fib(n + 200)",
    ];
    values_agree(80, &[""], &forms, terms);
}

#[test]
fn residues_agree() {
    let forms = [
        "(A + A) % (n + C)",
        "(A*A - A) % (7^(9*C) + n)",
        "(-A + C)^C % (60 - n)",
        "A*A % (2^62 - n)",
        "(A - A) % (C/2)",
    ];
    let terms = &["2^n", "(n - 9)^(C*n)", "C^(60 - n)", "n^7", "n - C", "(2^n + 1)^n", "n/2", "(-1)^n"];
    values_agree(60, &[""], &forms, terms);
}

#[test]
fn digits_agree() {
    let forms = [
        "if C - 1 in digits(A, 10 + 25*C) then 1 else 0",
        "if 0 in digits(A, 10) then 1 else 0",
        "sum(d^2 + n for d in digits(A, C + 1))",
        "sum(1/(d - 20*C) for d in digits(A, 256) if d != n)",
        "count(d == n % 3 for d in digits(A, C + 1))",
        "sum(sqrt(d) for d in digits(A, 3))",
        "if all(d != C for d in digits(A, 100)) then 1 else 0",
        "if any(d > 97 for d in digits(A, 100)) then 1 else 0",
        "if any(90/d == C for d in digits(A, 90)) then 1 else 0",
    ];
    let terms = &["7^(C*n + 50)", "10^(C*n) - n % 2", "(10^(9*n) - 1)/9 - n % 2*10^(4*n)", "2^(64*C)*(65 - n)"];
    values_agree(50, &[""], &forms, terms);
}

#[test]
fn a_far_term_of_a_chain_needs_little_memory() {
    // All the terms together have over 100 MB.
    let text = "define = '''\nf(0) = 1\nf(n) = 2*n*f(n - 1)\n'''\n\
                [claim.c]\nfor = 'n in {12000}'\nholds = 'f(n) == 2^n*factorial(n)'";
    let mut options = Options::default();
    options.memory = Some(32 << 20);
    assert!(matches!(
        Spec::parse(text).unwrap().check(&options).unwrap().claims[0].verdict,
        Verdict::Verified | Verdict::Proved
    ));
}
