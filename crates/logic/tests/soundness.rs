//! Formulas that are refuted have no solution, by trying every small pair.

use upto_logic::{Formula, Linear, Logic};
use upto_testing::{Choices, for_all};

/// `(a*x + b*y + c) // d >= e*x`, as `[a, b, c, d, e]`.
type Inequality = [i64; 5];

fn inequality(choices: &mut Choices) -> Inequality {
    let [a, b, c, e] = [(); 4].map(|()| choices.pick(&[0, 1, -1, 2, -2, 3, -5]));
    [a, b, c, choices.pick(&[1, 2, 3]), e]
}

#[test]
fn what_is_refuted_has_no_solution() {
    const REACH: i64 = 25;
    // Each clause is its first inequality, or the negation of its second.
    let make = |choices: &mut Choices| [(); 9].map(|()| [inequality(choices), inequality(choices)]);
    let refuted = for_all(400, make, |clauses| {
        let logic = Logic::new();
        let [x, y] = [(); 2].map(|()| Linear::variable(logic.variable(64)));
        let formula = |[a, b, c, d, e]: Inequality| {
            let sum = &(&x.times(&a.into()) + &y.times(&b.into())) + &Linear::constant(c);
            logic.at_most(&x.times(&e.into()), &logic.floor(&sum, &d.into()))
        };
        let formulas: Vec<Formula> =
            clauses.iter().map(|&[one, other]| logic.or(formula(one), !formula(other))).collect();
        let is_refuted = logic.refutes(&formulas);
        for (x, y) in (-REACH..REACH).flat_map(|x| (-REACH..REACH).map(move |y| (x, y))).filter(|_| is_refuted) {
            let holds = |[a, b, c, d, e]: Inequality| (a * x + b * y + c).div_euclid(d) >= e * x;
            assert!(!clauses.iter().all(|&[one, other]| holds(one) || !holds(other)), "({x}, {y}) is a solution");
        }
        is_refuted
    });
    assert!(refuted.iter().filter(|&&was| was).count() > refuted.len() / 10);
}
