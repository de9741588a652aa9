//! Which claims are reduced to their support, and that nothing is lost by it.

use upto_games::Games;
use upto_lang::reference::Outcome;
use upto_lang::{Callee, Kind, Value};
use upto_limits::{Memory, Meter};
use upto_plan::two_heaps::{SparsePlan, plan_sparse};
use upto_testing::games::{WYTHOFF, game, random_game};
use upto_testing::{load, reference};

const QUADRANT: &str = "x >= 0, y >= 0";
const DEFINITIONS: &str = r#"define = """
target = 1
h(0) = 0
h(n) = n - h(h(n - 1))
value(a, b) = v.grundy(a, b)
lost(p) = let (a, b) = p; w.is_p(b, a)
"""
"#;

fn spec(games: &str, [domain, filter, holds]: [&str; 3]) -> String {
    format!("{DEFINITIONS}{games}[claim.c]\nfor = '{domain}'\nwhere = '{filter}'\nholds = '{holds}'\n")
}

fn wythoff_and(terminal: &str) -> String {
    game("w", WYTHOFF, "false") + &game("v", WYTHOFF, terminal)
}

/// The support up to a size, in uneven strides and through halts and saves.
fn support(plan: &SparsePlan, last: i64) -> Vec<[i64; 3]> {
    let (meter, mut random) = (Meter::unlimited(), fastrand::Rng::with_seed(3));
    let (mut stream, mut cells) = (plan.stream(meter.memory()), Vec::new());
    while stream.next_size() <= last {
        let through = last.min(stream.next_size() + random.i64(0..last / 3));
        let _ = stream.advance(through, &mut cells, &meter.with_steps(random.u64(0..4 * last as u64)));
        let mut bytes = Vec::new();
        stream.save(&mut bytes).unwrap();
        stream = plan.restore(&mut &bytes[..], true, meter.memory()).unwrap();
    }
    assert!(cells.is_sorted_by(|a, b| (a[0].max(a[1]), a[0], a[1]) < (b[0].max(b[1]), b[0], b[1])));
    cells
}

/// Checks that the plan has the outcome of the claim at every point of a small square.
fn assert_reduced(text: &str) {
    const LAST: i64 = 24;
    let program = load(text);
    let claim = &program.claims[0];
    let plan = plan_sparse(&program, claim).unwrap_or_else(|why| panic!("{text}{why}"));
    let (cells, mut reference) = (support(&plan, LAST), reference(&program));
    for (x, y) in (-3..=LAST).flat_map(|x| (-3..=LAST).map(move |y| (x, y))) {
        let mut point: [Value; 2] = [x.into(), y.into()];
        let in_domain = reference.in_domain(claim, &point).unwrap();
        let expected = if in_domain { reference.test(claim, &point).unwrap() } else { Outcome::Skipped };
        let mask = cells.iter().find(|cell| cell[..2] == [x, y]).map_or(0, |cell| cell[2]);
        for (bit, atom) in plan.atoms().iter().enumerate().filter(|_| x >= 0 && y >= 0) {
            assert_eq!(reference.evaluate(atom, &mut point), Ok((mask >> bit & 1 == 1).into()), "{text}({x}, {y})");
        }
        if mask == 0 {
            assert!(expected == Outcome::Skipped || expected == Outcome::Holds && plan.off_support_admitted, "{text}");
        } else {
            assert_eq!(reference.test(&plan.claim, &[x, y, mask].map(Value::from)), Ok(expected), "{text}({x}, {y})");
        }
    }
}

#[test]
fn claims_that_hold_off_the_support_are_reduced() {
    for claim in [
        [QUADRANT, "max(x, y) >= 7", "v.grundy(x, y) == 1 iff w.is_p(x, y)"],
        [QUADRANT, "max(x, y) >= 8", "v.is_misere_p(x, y) iff w.is_p(x, y)"],
        [QUADRANT, "w.is_p(x, y)", "min(x, y) == floor(abs(x - y)*phi)"],
        [QUADRANT, "x + y > 2 and v.is_p(x, y)", "min(x, y) == h(abs(x - y) - 1)"],
        [QUADRANT, "w.is_p(x, y) and (x + 1) // (1000*x + y - 200_100) < 10^6", "x != y"],
        [QUADRANT, "x*y > floor(x*phi)", "w.is_p(x, y) implies v.is_p(x + 1, y)"],
        [QUADRANT, "true", "let a = x; value(a, y) == target iff lost((x, y))"],
        [QUADRANT, "true", "let g = value(x, y); g < 3 implies g == 1 or sum(k for k in 1..x) > y"],
        [QUADRANT, "true", "w.is_p(x, y) or x + y > 0 or x == y"],
        ["x >= 2, y >= x", "true", "w.is_p(x, y) == v.is_p(y, x)"],
        ["x >= 0, y in 0..x", "true", "not w.is_p(x, y)"],
        ["x >= -3, y > -2", "min(x, y) >= 0", "not w.is_p(x, y)"],
    ] {
        assert_reduced(&spec(&wythoff_and("x + y <= 2"), claim));
    }
    let far = wythoff_and("(x - 300)^2 + (y - 300)^2 <= 1");
    assert_reduced(&spec(&far, [QUADRANT, "true", "v.is_p(x, y) iff w.is_p(x, y)"]));
}

#[test]
fn claims_that_might_fail_off_the_support_are_refused() {
    for claim in [
        [QUADRANT, "(x + 1) // (1000*x + y - 200_100) < 10^6 and w.is_p(x, y)", "true"],
        [QUADRANT, "true", "w.is_p(x, y) iff min(x, y) == floor(1.618*abs(x - y))"],
        [QUADRANT, "true", "w.is_p(x, y) or x + 2*y != 900 or x != y"],
        [QUADRANT, "true", "w.is_p(x, y) or x*y != 1234567"],
        [QUADRANT, "true", "w.is_p(x, y) iff v.is_p(x + 1, y)"],
        [QUADRANT, "true", "v.grundy(x, y) > 1 implies x < 5000"],
        [QUADRANT, "h(x - 5) >= 0", "not w.is_p(x, y)"],
        [QUADRANT, "x*sqrt(2) + y*sqrt(3) > 0", "not w.is_p(x, y)"],
        [QUADRANT, "even(x/2)", "not w.is_p(x, y)"],
        ["x >= -1, y >= 0", "true", "not w.is_p(x, y)"],
        ["x >= 0, y in 0..x + 1", "true", "not w.is_p(x, y)"],
        ["x >= 0, y >= 1 // (x - 900)", "true", "not w.is_p(x, y)"],
    ] {
        let program = load(&spec(&wythoff_and("x + y <= 2"), claim));
        assert!(plan_sparse(&program, &program.claims[0]).is_err(), "{claim:?}");
    }
}

#[test]
fn the_support_of_random_games_agrees_with_the_reference_and_with_readers() {
    const LAST: i64 = 2500;
    let mut random = fastrand::Rng::with_seed(4);
    let meter = Meter::unlimited();
    for round in 0..30 {
        let atom = |_| {
            let (name, args) = (["w", "v"][random.usize(..2)], ["x, y", "y, x"][random.usize(..2)]);
            format!("{name}.{}grundy({args}) == {}", ["", "misere_"][random.usize(..2)], random.u8(..3))
        };
        let filter = (0..=round % 6).map(atom).collect::<Vec<_>>().join(" or ");
        let text =
            spec(&(random_game("w", &mut random) + &random_game("v", &mut random)), [QUADRANT, &filter, "x < y"]);
        assert_reduced(&text);

        let program = load(&text);
        let plan = plan_sparse(&program, &program.claims[0]).unwrap();
        let (cells, games) = (support(&plan, LAST), Games::new(program, Memory::new(u64::MAX)));
        for (bit, atom) in plan.atoms().iter().enumerate() {
            let Kind::Call(Callee::Game(query), args) = &atom.kind else { panic!("an atom is a query") };
            let (mut reader, mirrored) = (games.reader(*query), args[0].kind == Kind::Local(1));
            let mut is_true =
                |&[x, y]: &[i64; 2]| reader.get(&if mirrored { [y, x] } else { [x, y] }, &meter) == Ok(Some(1));
            let late_shells =
                (LAST - 30..=LAST).flat_map(|size| (0..size).flat_map(move |at| [[at, size], [size, at]]));
            let is_late = |cell: &&[i64; 3]| cell[0].max(cell[1]) >= LAST - 30 && cell[0] != cell[1];
            let streamed = cells.iter().filter(is_late).filter(|cell| cell[2] >> bit & 1 == 1).count();
            assert_eq!(late_shells.filter(&mut is_true).count(), streamed, "{text}");
            assert!(cells.iter().all(|&[x, y, mask]| is_true(&[x, y]) == (mask >> bit & 1 == 1)), "{text}");
        }
    }
}
