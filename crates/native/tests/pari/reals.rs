//! Every tier of reals encloses the value.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use upto_lang::reference::Outcome;
use upto_lang::{Expr, Kind};
use upto_limits::Meter;
use upto_number::real::{self, Precision, Reals, Scalar};
use upto_number::{Calculator, Function, IBig, Number};
use upto_testing::{Grammar, Symbol, for_all, load};

use crate::common::runner;
use crate::{ask_gp, columns};

/// `z` is 0, and keeps compiled code from being given the value as a constant. `X` is any number, `P` a positive one, `S` one
/// for which `exp` overflows or underflows a float at worst, and `K` an integer.
#[rustfmt::skip]
const EXPRESSIONS: Grammar = Grammar(&[
    Symbol::term('X', &["K", "-K", "K/K", "pi", "euler_gamma*K"], &[
        "X + X", "X - X", "X*X", "X/P", "P/X", "log(P)", "log(P)", "exp(S)", "sqrt(P)", "P^S", "X^D", "X^(-D)", "abs(X)", "min(X, X)",
        "max(X, X)", "exp(log(K + z)) - K", "log(K + 1) - log(K)", "(exp(1/K) - 1)*K", "sqrt(K^2 + D) - K", "X + X - X", "P",
    ]),
    Symbol::term('P', &["K", "K/K", "pi", "1 + 1/K", "1 - 1/(K + 1)"], &["P + P", "P*P", "P/P", "exp(S)", "sqrt(P)", "P^(D/D)", "abs(X)"]),
    Symbol::term('S', &["D/D", "-D/K", "1/K", "700 + D + z", "-700 - 9*D + z", "90*D/D + z", "-D*1000 + z", "pi"], &["log(P)", "S - S"]),
    Symbol::term('K', &["D + z", "DD + z", "DDDD + z", "DDDDDDDDD + z", "2^53 + D + z", "2^62 - DDD + z", "10^DD + z", "3^(DD + 600) + z", "2^D + z"], &[]),
    Symbol::word('D', &["1", "2", "3", "4", "5", "6", "7", "8", "9"]),
]);

fn value(expr: &Expr, reals: &mut Reals) -> real::Outcome<Scalar> {
    let mut args = expr.children().into_iter().map(|child| value(child, reals)).collect::<real::Outcome<Vec<_>>>()?;
    // Such a power would stay exact, in up to millions of digits, and so test no tier.
    if let (Kind::Apply(Function::Power, _), [Scalar::Exact(base), Scalar::Exact(exponent)]) = (&expr.kind, &args[..])
        && exponent.small().is_some_and(|exponent| exponent.unsigned_abs().saturating_mul(base.bits()) > 1 << 16)
    {
        args[0] = reals.blurred(&args[0])?;
    }
    match &expr.kind {
        Kind::Constant(constant) => Ok(constant.scalar()),
        Kind::Apply(function, _) => reals.apply(*function, &args),
        Kind::Real(function, _) => reals.evaluate(*function, &args),
        _ => Ok(0.into()),
    }
}

/// A row has an expression, `m` and `e`, and says that the value is within `2*2^e` of `m*2^e`. The precisions above 1024 bits
/// are slow, so they take only some of the rows.
fn check(rows: &str) {
    let mut calculator = Calculator::new(Rc::new(Meter::unlimited()));
    let mut narrow_enough = BTreeMap::<String, [usize; 2]>::new();
    for (index, row) in rows.lines().enumerate() {
        let [expression, m, e] = columns(row);
        let unit = Number::from(2i64).power(&e.parse().unwrap()).unwrap();
        let middle = Number::from(m.parse::<IBig>().unwrap()).times(&unit).unwrap();
        let ends = |slack: &Number| [middle.minus(slack).unwrap(), middle.plus(slack).unwrap()];
        let tight = unit.plus(&unit).unwrap();
        let loose = tight.plus(&(&middle).max(&middle.negated()).over(&1_000_000i64.into()).unwrap()).unwrap();
        let mut note = |tier: String, is_narrow: bool| {
            let counts = narrow_enough.entry(tier).or_default();
            *counts = [counts[0] + usize::from(is_narrow), counts[1] + 1];
        };

        let bound = |slack: &str| format!("{m}*2^({e}) {slack}");
        let program = load(&format!(
            "define = 'low = {}  high = {}  margin = abs({m})*2^({e})/10^6'\n[claim.c]\nfor = 'z in 0..0, loose in 0..1'\n\
             holds = 'let v = {expression}; if loose == 0 then low <= v <= high else low - margin < v < high + margin'",
            bound(&format!("- 2*2^({e})")),
            bound(&format!("+ 2*2^({e})")),
        ));
        for precision in [upto_native::Precision::Narrow, upto_native::Precision::Wide] {
            let mut runner = runner(&program, precision, (0, 0));
            let [tight, loose] = [0, 1].map(|loose| runner.test(&[0.into(), loose.into()]).unwrap());
            assert!(![tight, loose].contains(&Some(Outcome::Fails)), "{row}");
            note(format!("{precision:?} code"), loose.is_some());
        }

        let written = program.claims[0].holds.children()[0];
        for precision in std::iter::successors(Some(Precision::HARDWARE), |precision| precision.raised()) {
            if index % (precision.bits() as usize / 1024).pow(2).max(1) != 0 {
                continue;
            }
            let found = value(written, &mut Reals { calculator: &mut calculator, precision });
            let judge = Reals { calculator: &mut calculator, precision: Precision::HIGHEST };
            let orders = |slack| ends(slack).map(|end| judge.orders(found.as_ref().ok()?, &Scalar::Exact(end)).ok());
            if let [Some(low), Some(high)] = orders(&tight) {
                assert!(
                    low.0[1] != Ordering::Less && high.0[0] != Ordering::Greater,
                    "{row} at {precision:?}: {found:?}"
                );
            }
            let is_narrow = matches!(orders(&loose), [Some(low), Some(high)] if low.0[0].is_gt() && high.0[1].is_lt());
            note(format!("{} bits", precision.bits()), is_narrow);
        }
    }
    println!("within a millionth, and all: {narrow_enough:?}");
    assert!(
        narrow_enough.len() == 8 && narrow_enough.values().all(|[narrow, all]| 4 * narrow > *all),
        "{narrow_enough:?}"
    );
}

#[test]
fn each_tier_encloses_the_sample() {
    check(include_str!("reals.tsv"));
}

/// The difference between two precisions stands for PARI's own error.
#[test]
#[ignore = "it needs gp"]
fn each_tier_encloses_what_pari_gives() {
    let mut script = String::from(
        r#"z = 0; Lg(x) = if(x > 0, log(x), error()); Rt(x) = if(x >= 0, sqrt(x), error());
at(f, bits) = localbitprec(bits); f();
row(s, f, bits) = iferr(my(a = at(f, bits + 4000), b = at(f, 2*bits + 8000), e = max(exponent(a - b) + 8, exponent(b) - bits)); \
  if(type(b) != "t_COMPLEX" && b != 0 && abs(e) < 60000, print(s, "\t", round(b/2^e), "\t", e)), E, );
"#,
    );
    let expressions = for_all(250, |choices| EXPRESSIONS.expand(choices, "X", &[], 3), String::clone);
    for (index, expression) in expressions.iter().enumerate() {
        let names = [("log", "Lg"), ("sqrt", "Rt"), ("pi", "Pi"), ("euler_gamma", "Euler")];
        let for_gp = names.iter().fold(expression.clone(), |text, (ours, theirs)| text.replace(ours, theirs));
        let bits = match index {
            _ if expressions.len() < 1000 => 300,
            _ if index % 16 == 0 => 5000,
            _ => 1200,
        };
        writeln!(script, "row(\"{expression}\", () -> {for_gp}, {bits});").unwrap();
    }
    check(&ask_gp("reals", &script));
}
