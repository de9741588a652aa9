//! Marking against the reference's plain mex, on random linear rules.

use fastrand::Rng;
use upto_lang::Ask;

use crate::wider::{assert_agrees, query, solver};

const MARKING: &str = "marking";

fn spec(position: &str, moves: &[String], terminal: &str) -> String {
    format!("[game.g]\nposition = '({position})'\nmoves = {moves:?}\nterminal = '{terminal}'\n")
}

/// `A`, `B` and `C` stand for the heaps in some order, and each `#` for a small number.
fn random_move(random: &mut Rng, heaps: &[&str], may_raise: bool) -> String {
    let falling = [
        "A - k|B|C| for k in 1..A",
        "k|B|C| for k in 0..A - 1",
        "A - k|B - k|C| for k in 1..min(A, B)",
        "A - #*k|B - #*k|C| for k in 1..A",
        "A - k|B - k|C - k| for k in #..A",
        "A - #|B - # + 1|C|",
        "A - k|B - j|C| for k in 1..A for j in k..#*k + # - 1",
        "A - k|B - j|C| for k in 1..A for j in 0..B if (k + j) % 3 == # - 1",
        "A - k|B|C| for k in 1..A//2",
        "A - k|B|C| for k in 1..#*B if A != B + #",
        "A - k|B|C| for k in {1, # + 1} if even(A) or B > #",
        "A|0|C| if B > 0 and A + C >= #",
        "A // 2|B|C| if A > 0",
        "A - k|B - j|C| for k in 1..A for j in 1..B if abs(k - j) < #",
    ];
    let raising =
        ["A - k|B + j|C| for k in 1..A for j in 0..k - 1", "A - 2*k|B + k|C| for k in 1..A", "A - # - 3|B + #|C|"];
    let not_linear = [
        "A - k*k|B|C| for k in 1..isqrt(A)",
        "A - k|B - k|C| for k in 1..min(A, B) if is_prime(k + #)",
        "A - k|B - floor(k*phi)|C| for k in 1..A if A + # > B",
        "A - 2^k|B - j|C| for k in 0..A for j in 0..B if j % (k + 1) < #",
        "A - k*j|B - j|C - 1| for k in 1..A for j in 1..B if odd(A + B)",
    ];
    let shape = match (may_raise, random.u8(..4)) {
        (true, ..2) => random.choice(raising),
        (false, 0) => random.choice(not_linear),
        _ => random.choice(falling),
    }
    .unwrap();
    let mut order: Vec<_> = (0..heaps.len()).collect();
    random.shuffle(&mut order);
    let word = |character| match character {
        'A'..='C' => order.get(character as usize - 'A' as usize).map_or("1", |&heap| heaps[heap]).into(),
        '#' => random.u8(1..4).to_string(),
        _ => character.to_string(),
    };
    let text: String = shape.chars().map(word).collect();
    let parts: Vec<_> = text.split('|').collect();
    let option: Vec<_> =
        (0..heaps.len()).map(|heap| parts[order.iter().position(|&own| own == heap).unwrap()]).collect();
    format!("({}){}", option.join(", "), parts[3])
}

#[test]
fn random_rules_agree_with_the_reference() {
    let count = std::env::var("UPTO_RANDOM_CASES").map_or(150, |count| count.parse().unwrap());
    let mut marked = 0;
    for seed in 0..count {
        let random = &mut Rng::with_seed(seed);
        let (heaps, may_raise) = (&["x", "y", "z"][..random.usize(2..4)], random.u8(..3) == 0);
        let moves: Vec<_> = (0..random.usize(1..5)).map(|_| random_move(random, heaps, may_raise)).collect();
        let text = spec(
            &heaps.join(", "),
            &moves,
            random.choice(["false", "false", "x + y <= 2", "x == y and x > 3"]).unwrap(),
        );
        let query = query(Ask::Has(random.choice([0, 0, 1, 2]).unwrap()), random.u8(..3) == 0);
        let mut ranges = match (heaps.len(), may_raise) {
            (2, false) => vec![0..5, 0..80],
            (2, true) => vec![0..12, 0..12],
            _ => vec![0..4, 0..6, 0..7],
        };
        random.shuffle(&mut ranges);
        let name = solver(&text, query);
        if name.contains("only a few options") {
            continue;
        }
        assert!(!name.starts_with("general"), "{text}{name}");
        assert_agrees(&text, &name, query, &ranges);
        marked += u64::from(name.starts_with(MARKING));
    }
    assert!(marked > count / 2);
}

#[test]
fn spellings_of_one_game_get_the_same_solver() {
    for (position, moves, ranges) in [
        (
            "x, y, z, p",
            "(k, y, z, p) for k in 0..x - 1; (x, k, z, p) for k in 0..y - 1; (x, y, k, p) for k in 0..z - 1; (x, y, z, 0) if p == 1 and x + y + z > 0",
            &[0..7, 0..7, 0..7, 0..2][..],
        ),
        (
            "pass, c, a, b",
            "(pass - 1, c, a, b) if not (a == 0 and b == 0 and c == 0); (pass, c, a - k, b) for k in 1..a; (pass, c - k, a, b) for k in 1..c; (pass, c, a, k) for k in 0..b if k < b",
            &[0..2, 0..7, 0..7, 0..7],
        ),
        (
            "x, y",
            "(x - k, y) for k in 1..x; (x, y - k) for k in 1..y; (x - k, y - l) for k in 1..x for l in 1..y if max(k, l) < 2*min(k, l) + 1",
            &[0..30, 0..30],
        ),
        (
            "a, b",
            "(c, d) for c in 0..a for d in 0..b if (c == a) != (d == b) or (c < a and a - c <= 2*(b - d) and b - d <= 2*(a - c))",
            &[0..20, 0..20],
        ),
        (
            "u, v, w",
            "(u + j, v, w - i) for j in 0..w for i in j + 1..w; (a, b, w) for a in 0..u for b in v..u + v if a + b < u + v; (u, v - i, w + j) for i in 1..v for j in 0..v if j < i",
            &[0..6, 0..6, 0..6],
        ),
        ("x, y", "(x - k, y + k) for k in 1..x; (x, y - k) for k in 1..2", &[0..15, 0..15]),
        ("x, y", "(x + k, y - k) for k in 1..y; (x - k, y) for k in 1..2", &[0..15, 0..15]),
    ] {
        let text = spec(position, &moves.split("; ").map(String::from).collect::<Vec<_>>(), "false");
        for misere in [false, true] {
            assert_agrees(&text, MARKING, query(Ask::Has(0), misere), ranges);
        }
    }
}

#[test]
fn rules_that_may_fail_or_go_on_for_ever_or_depend_on_the_position_are_refused() {
    for rule in [
        "(x + 1, y - 1); (x - 1, y + 1)",
        "(x/2, y) if x > 0",
        "(x - k*k, y - k) for k in 1..x // 9",
        "(x - k*k, y - k) for k in 0..x",
        "(x - k*k, y + 1) for k in 1..x",
        "(x - k, y - 1) for k in 1..x if is_prime(k + y)",
        "(x - k*k, y - j) for k in 1..x for j in 1..isqrt(y - k)",
        "(x - k*k, y - 6 // (k - 9)^2) for k in 1..x",
        "(x - 1, 2*y)",
        "(x, y)",
    ] {
        let name = solver(
            &spec("x, y", &rule.split("; ").map(String::from).collect::<Vec<_>>(), "false"),
            query(Ask::Has(0), false),
        );
        assert!(name.starts_with("general"), "{rule}: {name}");
    }
}
