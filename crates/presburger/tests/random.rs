//! The solver on seeded random formulas, against enumeration and against z3.

use std::process::Command;

use fastrand::Rng;
use upto_limits::Meter;
use upto_number::IBig;
use upto_presburger::{Answer, Form, Formula, Formulas, Unknown, smtlib, solve};

/// A formula kept apart from the solver's own store, so that its simplifications are tested too.
enum Tree {
    Compare(&'static str, Vec<i64>, i64),
    Join(&'static str, Vec<Tree>),
}

fn number(value: i64) -> String {
    if value < 0 { format!("(- {})", -value) } else { value.to_string() }
}

impl Tree {
    fn random(rng: &mut Rng, unknowns: usize, largest: i64, depth: u32) -> Self {
        if depth == 0 || rng.u8(..3) == 0 {
            let coefficients = (0..unknowns)
                .map(|_| if rng.usize(..unknowns) < 3 { rng.i64(-largest..=largest) } else { 0 })
                .collect();
            return Self::Compare(["<=", "<", "="][rng.usize(..3)], coefficients, rng.i64(-3 * largest..=3 * largest));
        }
        let (operator, count) =
            [("and", 2), ("or", 2), ("or", 3), ("=>", 2), ("=", 2), ("ite", 3), ("not", 1)][rng.usize(..7)];
        Self::Join(operator, (0..count).map(|_| Self::random(rng, unknowns, largest, depth - 1)).collect())
    }

    fn holds(&self, point: &[i64]) -> bool {
        match self {
            Self::Compare(relation, coefficients, constant) => {
                let total: i64 = coefficients.iter().zip(point).map(|(c, x)| c * x).sum();
                (relation.contains('<') && total < *constant) || (relation.contains('=') && total == *constant)
            }
            Self::Join(operator, parts) => {
                let part = |index: usize| parts[index].holds(point);
                match *operator {
                    "and" => part(0) && part(1),
                    "or" => (0..parts.len()).any(part),
                    "=>" => !part(0) || part(1),
                    "=" => part(0) == part(1),
                    "ite" => part(if part(0) { 1 } else { 2 }),
                    _ => !part(0),
                }
            }
        }
    }

    fn stored(&self, formulas: &mut Formulas) -> Formula {
        match self {
            Self::Compare(relation, coefficients, constant) => {
                let add = |sum: Form, (index, &c): (u32, &i64)| sum.plus_times(&c.into(), &Unknown(index).into());
                let (left, right) = ((0..).zip(coefficients).fold(Form::default(), add), Form::constant(*constant));
                match *relation {
                    "<=" => formulas.at_most(&left, &right),
                    "<" => formulas.less(&left, &right),
                    _ => formulas.equal(&left, &right),
                }
            }
            Self::Join(operator, parts) => {
                let parts: Vec<_> = parts.iter().map(|part| part.stored(formulas)).collect();
                match *operator {
                    "and" => formulas.all(&parts),
                    "or" => formulas.any(&parts),
                    "=>" => formulas.implies(parts[0], parts[1]),
                    "=" => formulas.iff(parts[0], parts[1]),
                    "ite" => formulas.choice(parts[0], parts[1], parts[2]),
                    _ => !parts[0],
                }
            }
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Compare(relation, coefficients, constant) => {
                let terms: Vec<_> =
                    coefficients.iter().enumerate().map(|(i, &c)| format!("(* {} x{i})", number(c))).collect();
                format!("({relation} (+ 0 {}) {})", terms.join(" "), number(*constant))
            }
            Self::Join(operator, parts) => {
                format!("({operator} {})", parts.iter().map(Self::text).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

fn problem(rng: &mut Rng, unknowns: usize) -> Vec<Tree> {
    let largest = [1, 2, 3, 5, 9][rng.usize(..5)];
    (0..rng.usize(unknowns..3 * unknowns + 4)).map(|_| Tree::random(rng, unknowns, largest, 2)).collect()
}

/// Whether the trees can all be true, and the indices of those that are said to clash. A model is checked here.
fn decide(trees: &[Tree], unknowns: usize) -> Option<Result<(), Vec<usize>>> {
    let mut formulas = Formulas::default();
    let assertions: Vec<_> = trees.iter().map(|tree| tree.stored(&mut formulas)).collect();
    match solve(&formulas, &assertions, &Meter::unlimited().with_steps(20_000_000)).unwrap() {
        Answer::Possible(model) => {
            let value = |index| i64::try_from(model.value(&Unknown(index).into())).unwrap();
            let point: Vec<_> = (0..unknowns as u32).map(value).collect();
            assert!(trees.iter().all(|tree| tree.holds(&point)), "{point:?}");
            Some(Ok(()))
        }
        Answer::Impossible(needed) => Some(Err(needed)),
        Answer::Undecided => None,
    }
}

#[test]
fn it_agrees_with_enumeration_in_a_box() {
    let mut rng = Rng::with_seed(15);
    let mut counts = [0, 0];
    for _ in 0..3000 {
        let mut trees = problem(&mut rng, 3);
        for (index, sign) in (0..3).flat_map(|index| [(index, 1), (index, -1)]) {
            trees.push(Tree::Compare("<=", (0..3).map(|other| sign * i64::from(other == index)).collect(), 4));
        }
        let answer = decide(&trees, 3).expect("a bounded problem is decided");
        counts[usize::from(answer.is_ok())] += 1;
        if let Err(needed) = answer {
            let mut points = (0..11 * 11 * 11).map(|code| [code % 11 - 5, code / 11 % 11 - 5, code / 121 - 5]);
            assert!(!points.any(|point| needed.iter().all(|&index| trees[index].holds(&point))));
        }
    }
    assert!(counts.iter().all(|&count| count > 600), "{counts:?}");
}

#[test]
fn divisibility_is_seen_where_nothing_is_bounded() {
    let equation = |coefficients: &[i64], constant| Tree::Compare("=", coefficients.into(), constant);
    // x is even and odd; and a strip with no integer point, from Pugh's paper on the Omega test.
    assert!(decide(&[equation(&[1, -2, 0], 0), equation(&[1, 0, -2], 1)], 3).unwrap().is_err());
    let strip = [([11, 13], 45), ([-11, -13], -27), ([7, -9], 4), ([-7, 9], 10)];
    assert!(decide(&strip.map(|(form, most)| Tree::Compare("<=", form.into(), most)), 2).unwrap().is_err());
}

#[test]
fn numbers_that_are_too_long_give_no_answer() {
    let mut formulas = Formulas::default();
    let huge = formulas.equal(&Unknown(0).into(), &Form::constant(IBig::from(10).pow(50)));
    assert!(matches!(solve(&formulas, &[huge], &Meter::unlimited()), Ok(Answer::Undecided)));
}

/// `UPTO_RANDOM_CASES` sets how many. z3 gets the trees as they were made; and for every tenth, the formulas as
/// `smtlib` writes them.
#[test]
#[ignore = "needs z3"]
fn it_agrees_with_z3() {
    let count = std::env::var("UPTO_RANDOM_CASES").map_or(1500, |count| count.parse().unwrap());
    let (mut rng, mut script, mut ours) =
        (Rng::with_seed(1929), String::from("(set-option :timeout 2000)\n"), Vec::new());
    script.extend((0..8).map(|index| format!("(declare-const x{index} Int)\n")));
    for case in 0..count {
        let unknowns = rng.usize(1..=8);
        let trees = problem(&mut rng, unknowns);
        ours.push(decide(&trees, unknowns).map(|answer| answer.is_ok()));
        let mut formulas = Formulas::default();
        script += "(push)\n";
        for tree in &trees {
            let stored = tree.stored(&mut formulas);
            let text =
                if case % 10 == 0 { smtlib::term(&formulas, stored, &|x| format!("x{}", x.0)) } else { tree.text() };
            script += &format!("(assert {text})\n");
        }
        script += "(check-sat)\n(pop)\n";
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    let output = String::from_utf8(Command::new("z3").arg("-smt2").arg(file.path()).output().unwrap().stdout).unwrap();
    assert_eq!(output.lines().count(), count, "{output}");
    let mut tally = std::collections::BTreeMap::new();
    for (case, (ours, theirs)) in ours.iter().zip(output.lines()).enumerate() {
        let ours = ours.map_or("unknown", |is_possible| if is_possible { "sat" } else { "unsat" });
        assert!(
            ours == theirs || ours == "unknown" || theirs == "unknown",
            "case {case}: {ours}, and z3 says {theirs}"
        );
        *tally.entry((ours, theirs)).or_insert(0) += 1;
    }
    println!("ours and z3's: {tally:?}");
    let agreed = [("sat", "sat"), ("unsat", "unsat")].map(|both| tally[&both]);
    assert!(agreed.iter().all(|&each| each > count / 5) && agreed[0] + agreed[1] >= count - count / 100, "{tally:?}");
}
