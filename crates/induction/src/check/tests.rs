//! Compares the trusted part with the reference evaluator and with plain evaluation, on random expressions.

use std::rc::Rc;

use fastrand::Rng;
use upto_lang::reference::{Reference, frame_with};
use upto_lang::{DefId, Program, Value};
use upto_limits::Meter;
use upto_number::{IBig, Number};
use upto_presburger::{Form, Formula, Unknown};
use upto_report::induction::Sort;

use super::Theory;
use super::recurrence::Recurrence;
use super::statement::Needs;
use super::step::{Hint, Step};
use super::terms::{Atom, Bodies, Head};

const DEFINITIONS: &str = "
    t(n) = if n < 3 then n // 2 else 2*t(n - 1) + t(n - 3)
    f(n) = if n <= 0 then 1 else if even(n) then f(n/2) + 1 else 3*f(n - 1) - n
    half(n) = if n <= 1 then n else half(n/2)
    g(n, up) = if n <= 0 then 0 else (if up then n else -1) + g(n - 2, not up)
    wins(n) = any(not wins(n - s) for s in {1, 3} if s <= n)
    part(0) = 5
    part(2) = 1/2
    steps(n) = if n > 3 then {1, n} else 0..n
";
const STEPS: u64 = 300_000;

struct Writer {
    random: Rng,
    variables: Vec<String>,
}

impl Writer {
    /// `N` stands for a number, `C` for a condition and `R` for a collection. `@` is a new variable, seen inside `[]`.
    fn fill(&mut self, shapes: &[&str], depth: u32) -> String {
        let (shape, index) = (*self.random.choice(shapes).unwrap(), format!("v{}", self.variables.len()));
        let mut text = String::from("(");
        for character in shape.chars() {
            match character {
                'N' => text += &self.number(depth.saturating_sub(1)),
                'C' => text += &self.condition(depth.saturating_sub(1)),
                'R' => text += &self.fill(&["1..N", "N..N", "0..x", "y..y + 2", "{N, N}", "steps(N)"], depth.min(1)),
                '@' => text += &index,
                '[' => self.variables.push(index.clone()),
                ']' => drop(self.variables.pop()),
                _ => text.push(character),
            }
        }
        text + ")"
    }

    fn number(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u8(..5) == 0 {
            let variable = self.random.choice(&self.variables).unwrap().clone();
            return if self.random.u8(..3) == 0 { format!("({})", self.random.i8(-3..8)) } else { variable };
        }
        let shapes = "N + N|N - N|0*N|1/(1 + (-1)^x)|N/(1 - (-1)^x)|N/(-1)^x|N/-(-1)^x|isqrt(3 - N)|N*N|N + 1|N/2|N/N|N // 3|N // -2|N % 4|N % -3|N // N|N % N|-N|N^2|N^-1|2^N|3^N|(-1)^N|(-2)^N|\
            (2/3)^N|N^N|2^N % 7|min(N, N)|max(N, N)|abs(N)|sign(N)|floor(N/3)|ceil(N/2)|fib(N)|fib(N + 3)|lucas(N - 2)|\
            fib_index(N)|ilog(N, 2)|ilog(N, N)|isqrt(N)|factorial(N)|binomial(N, N)|popcount(N)|valuation(N, 2)|t(N)|t(N - 2)|\
            f(N)|half(N)|g(N, C)|part(N)|if C then N else N|if x < 0 then 1/(-1)^x/(N*(-1)^x) else N|let @ = N; [N]|sum([N] for @ in R)|sum([N/2] for @ in R if [C])|\
            product([N] for @ in R)|max([N] for @ in R)|min([N] for @ in R if [C])|count([C] for @ in R)|\
            first([N] for @ in R if [C])|sum([N*w] for @ in R for w in [R])|max([N + w] for @ in R for w in [R] if w > 1)";
        self.fill(&shapes.split('|').collect::<Vec<_>>(), depth)
    }

    fn condition(&mut self, depth: u32) -> String {
        let plain = "N < N|N <= N|N == N|N != N|N > N|even(N)|odd(N)|is_fib(N)|is_square(N)|wins(N)|(N, N) == (N, N)";
        let nested = "C and false|C or true|all([isqrt(3 - @) >= 0 or true] for @ in R)|C and C|C or C|C implies C|C iff C|not C|N in R|N <= N < N|any([C] for @ in R)|all([C] for @ in R if [C])";
        let shapes = if depth == 0 || self.random.bool() { plain } else { nested };
        self.fill(&shapes.split('|').collect::<Vec<_>>(), depth)
    }
}

/// Calls `test` with a claim in `x` and `y` for each seed, and with some points.
fn for_random_claims(mut test: impl FnMut(&Program, &mut Theory, &[Vec<(Unknown, IBig)>])) {
    let count = std::env::var("UPTO_RANDOM_CASES").map_or(600, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut writer = Writer { random: Rng::with_seed(seed), variables: vec!["x".into(), "y".into()] };
        let holds = writer.condition(3);
        let text =
            format!("define = '''{DEFINITIONS}'''\nclaim.c = {{ for = 'x >= -99, y >= -99', holds = '{holds}' }}");
        let program = upto_lang::load(&text, &Default::default())
            .unwrap_or_else(|mistakes| panic!("{holds}: {:?}", mistakes.list()));
        let recurrence = Recurrence::new(DefId(0), 0, &[2, 0, 1], [0, 0, 1].map(IBig::from).into()).unwrap();
        let mut theory = Theory::new(&program, vec![recurrence], &Rc::new(Meter::unlimited()));
        let variables = ["x", "y"].map(|name| theory.terms.variable(name, Sort::Integer).unwrap());
        let point = |place| {
            variables.map(|variable| (variable, writer.random.i8(if place < 8 { -2..6 } else { -9..30 }).into())).into()
        };
        crate::with_room(|| test(&program, &mut theory, &(0..14).map(point).collect::<Vec<_>>()));
    }
}

#[test]
fn a_condition_that_has_what_it_needs_has_the_value_that_the_reference_gives() {
    let mut compared = 0;
    for_random_claims(|program, theory, points| {
        let claim = &program.claims[0];
        let Ok(rule) = theory.rule_of_claim(claim, Needs::Assumed) else { return };
        for point in points {
            let mut evaluation = theory.evaluation(STEPS);
            if evaluation.holds(rule.given, point) == Ok(true)
                && let Ok(truth) = evaluation.holds(rule.shows, point)
            {
                let values: Vec<Value> = point.iter().map(|(_, value)| Number::from(value.clone()).into()).collect();
                let mut reference = Reference::new(program, Rc::new(Meter::unlimited().with_steps(100 * STEPS)));
                match reference.evaluate(&claim.holds, &mut frame_with(&values, claim.frame.len())) {
                    Err(fault) if !fault.is_mathematical() => {}
                    found => assert_eq!(found, Ok(truth.into()), "{} at {values:?}", claim.statement),
                }
                compared += 1;
            }
        }
    });
    assert!(compared > 2000, "{compared}");
}

#[test]
fn every_axiom_and_every_fact_is_true() {
    let mut evaluated = 0;
    for_random_claims(|program, theory, points| {
        let Ok(rule) = theory.rule_of_claim(&program.claims[0], Needs::Shown) else { return };
        let step = Step {
            variables: rule.variables.clone(),
            assumed: Formula::TRUE,
            goal: rule.shows,
            measure: Vec::new(),
            premises: Vec::new(),
        };
        let [x, y] = [0, 1].map(|place| Form::from(rule.variables[place]));
        let mut facts = Vec::new();
        for atom in theory.terms.atoms_in(rule.shows, Bodies::Skip) {
            let mut hints = vec![Hint::Unfold(atom), Hint::Multiply([Form::from(atom).plus(-2), &x - &y])];
            hints.extend([x.clone(), y.plus(1), Form::constant(1)].map(|index| Hint::Take { index, of: atom }));
            hints.extend([2, 4, 6, 7].map(|modulus| Hint::Residues { of: atom, modulus }));
            facts.extend(hints.iter().filter_map(|hint| theory.fact(&step, hint).ok()));
        }
        let Ok(query) = theory.query(&step, facts) else { return };
        for (point, &assertion) in
            points.iter().flat_map(|point| query.assertions[1..].iter().map(move |assertion| (point, assertion)))
        {
            let truth = theory.evaluation(STEPS / 10).holds(assertion, point);
            assert_ne!(truth, Ok(false), "{} at {point:?}", theory.print_formula(assertion));
            evaluated += usize::from(truth.is_ok());
        }
    });
    assert!(evaluated > 100_000, "{evaluated}");
}

#[test]
fn a_printed_term_reads_back_with_the_same_values() {
    let mut compared = 0;
    for_random_claims(|program, theory, points| {
        let Ok(rule) = theory.rule_of_claim(&program.claims[0], Needs::Shown) else { return };
        let text = theory.print_formula(rule.shows);
        // A power of a constant that is not positive is read as other atoms, which agree only where it is defined.
        let is_odd_power = |&atom: &Unknown| matches!(&**theory.terms.atom(atom), Atom::Apply(Head::Builtin(upto_number::Function::Power | upto_number::Function::FloorDivide), parts) if parts.iter().any(|part| part.as_constant().is_none()) && parts[0].as_constant().is_some_and(|base| *base < 2.into()));
        if theory.terms.atoms_in(rule.shows, Bodies::Enter).iter().any(is_odd_power) {
            return;
        }
        let again = match theory.read_condition(&rule.variables, &text) {
            Err(crate::Failure::Outside(_)) => return,
            read => read.unwrap().truth,
        };
        for point in points {
            if let [Ok(before), Ok(after)] =
                [rule.shows, again].map(|formula| theory.evaluation(STEPS).holds(formula, point))
            {
                assert_eq!(before, after, "{text} at {point:?}");
                compared += 1;
            }
        }
    });
    assert!(compared > 2000, "{compared}");
}

#[test]
fn a_measure_falls_only_where_no_chain_can_go_on_for_ever() {
    let program = Program::default();
    let mut theory = Theory::new(&program, Vec::new(), &Rc::new(Meter::unlimited()));
    let forms = |values: &[i64]| values.iter().map(|&value| Form::constant(value)).collect::<Vec<_>>();
    let cases: [(&[i64], &[i64], bool); 8] = [
        (&[3], &[2], true),
        (&[0], &[-5], true),
        (&[-1], &[-2], false),
        (&[3], &[3], false),
        (&[3, 0], &[2, 9], true),
        (&[3, 1], &[4, 0], false),
        (&[3, -1], &[3, -2], false),
        (&[], &[], false),
    ];
    for (before, after, falls) in cases {
        assert_eq!(theory.terms.falls(&forms(before), &forms(after)), falls.into(), "{before:?} to {after:?}");
    }
}
