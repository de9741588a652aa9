//! Further steps and rays on two heaps, and slides on many, against the reference.

use upto_games::{Games, Route};
use upto_lang::{Ask, Callee, GameId, GameQuery, Play, Value};
use upto_limits::{Memory, Meter};
use upto_testing::games::{COLUMN, DIAGONAL, ROW, game};
use upto_testing::{load, reference};

const LEVELS: &str = "one value at a time";
const LINES: &str = "a set of values for each line";

pub fn query(ask: Ask, misere: bool) -> GameQuery {
    GameQuery { game: GameId(0), play: if misere { Play::Misere } else { Play::Normal }, ask }
}

pub fn solver(text: &str, query: GameQuery) -> String {
    match Games::new(load(text), Memory::new(u64::MAX)).route(query) {
        Route::Solver(offer) => offer.name,
        Route::General { why } => format!("general: {why}"),
    }
}

/// Checks the solver's name, and its answers for all arguments in the ranges.
pub fn assert_agrees(text: &str, name: &str, query: GameQuery, ranges: &[std::ops::Range<i64>]) {
    assert!(solver(text, query).starts_with(name), "{text}{}", solver(text, query));
    let program = load(text);
    let mut reader = Games::new(program.clone(), Memory::new(u64::MAX)).reader(query);
    let mut reference = reference(&program);
    let points = ranges.iter().fold(vec![Vec::new()], |points: Vec<Vec<i64>>, range| {
        points.iter().flat_map(|point| range.clone().map(move |last| [&point[..], &[last]].concat())).collect()
    });
    for args in points {
        let values: Vec<Value> = args.iter().map(|&arg| arg.into()).collect();
        let value = reference.call(Callee::Game(query), &values).unwrap();
        let expected = if query.ask == Ask::Grundy { value.small().unwrap() } else { value.is_true().into() };
        assert_eq!(reader.get(&args, &Meter::unlimited()), Ok(Some(expected)), "{text}{query:?} at {args:?}");
    }
}

#[test]
fn random_steps_and_rays_agree_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let mut moves = vec![ROW.to_string(), COLUMN.to_string()];
        moves.extend(random.bool().then(|| DIAGONAL.to_string()));
        for _ in 0..random.usize(1..4) {
            let [a, b, p, q] = [0..6, 1..6, 1..4, 1..4].map(|range| random.u8(range));
            let ray = format!("(x - {a} - {p}*k, y - {b} - {q}*k) for k in 0..x");
            moves.push(if random.bool() { ray } else { format!("(x - {a}, y - {b})") });
        }
        let moves: Vec<&str> = moves.iter().map(String::as_str).collect();
        let text = game("g", &moves, &format!("x + 2*y < {}", random.u8(0..6)));
        assert_agrees(&text, LEVELS, query(Ask::Has(random.u32(0..4)), random.bool()), &[0..22, 0..22]);
    }
}

#[test]
fn bands_and_long_steps_are_recognised() {
    let band = "[game.g]\nposition = '(a, x, y)'\nmoves = ['(a, x - k, y) for k in 1..x', '(a, x, y - k) for k in 1..y', \
        '(a, x - k, y - j) for k in 1..x for j in max(1, k - a + 1)..min(y, k + a - 1)']";
    assert_agrees(band, LEVELS, query(Ask::Has(0), false), &[0..9, 0..20, 0..20]);
    let declared = game("g", &[ROW, COLUMN, "(x - t*k, y - k) for k in 1..y"], "false") + "parameters = 't'\n";
    assert_agrees(&declared, LEVELS, query(Ask::Has(1), true), &[0..4, 0..20, 0..20]);
    let long = game("g", &[ROW, COLUMN, DIAGONAL, "(x - 61, y - 99)", "(x - 1000000, y - 3)"], "false");
    assert_agrees(&long, LEVELS, query(Ask::Has(0), false), &[58..66, 96..104]);
}

#[test]
fn steps_and_rays_that_just_miss_are_refused() {
    for extra in [
        "(x - 1, y - 2) if x != 5000",
        "(x - 1, y - 2) if x == 5000",
        "(x - 2, y + 1)",
        "(x - 2*k, y - k) for k in 1..min(y, 500)",
        "(x - 2*k, y - k) for k in 1..y if k != 300",
        "(x - k - 1, y - k) for k in 1..y - 1",
    ] {
        let name = solver(&game("g", &[ROW, COLUMN, DIAGONAL, extra], "false"), query(Ask::Has(0), false));
        assert!(!name.starts_with(LEVELS), "{extra}");
    }
}

fn three_heaps(moves: &[&str], terminal: &str) -> String {
    game("g", moves, terminal).replace("'(x, y)'", "'(x, y, z)'")
}

#[test]
fn random_slides_on_three_heaps_agree_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..30 {
        let groups = (1..8).filter(|&group| random.bool() || [round % 7, 7 - round % 7].contains(&group));
        let slide = |group: i32| {
            let [a, b, c] = [0, 1, 2].map(|heap| group >> heap & 1);
            format!("(x - {a}*k, y - {b}*k, z - {c}*k) for k in 1..x + y + z")
        };
        let moves: Vec<String> = groups.map(slide).collect();
        let text = three_heaps(&moves.iter().map(String::as_str).collect::<Vec<_>>(), "false");
        let ask = [Ask::Grundy, Ask::Has(0), Ask::Has(random.u32(1..5))][random.usize(0..3)];
        assert_agrees(&text, LINES, query(ask, random.bool()), &[(); 3].map(|()| 0..random.i64(3..10)));
    }
}

fn nim() -> String {
    three_heaps(&["(k, y, z) for k in 0..x - 1", "(x, k, z) for k in 0..y - 1", "(x, y, k) for k in 0..z - 1"], "false")
}

#[test]
fn a_sweep_is_served_as_its_box_grows() {
    let mut reader = Games::new(load(&nim()), Memory::new(u64::MAX)).reader(query(Ask::Has(0), false));
    let meter = Meter::unlimited();
    for (size, x, y) in (0..180).flat_map(|size| (0..=size).flat_map(move |x| (0..=size).map(move |y| (size, x, y)))) {
        for at in [[x, y, size], [x, size, y], [size, x, y]] {
            assert_eq!(reader.get(&at, &meter), Ok(Some((x ^ y == size).into())));
        }
    }
}

#[test]
fn nim_values_are_the_exclusive_or() {
    let mut reader = Games::new(load(&nim()), Memory::new(u64::MAX)).reader(query(Ask::Grundy, false));
    let (mut random, meter) = (fastrand::Rng::with_seed(5), Meter::unlimited());
    for _ in 0..2000 {
        let [x, y, z] = [200, 20, 140].map(|side| random.i64(0..side));
        assert_eq!(reader.get(&[x, y, z], &meter), Ok(Some(x ^ y ^ z)));
    }
    for outside in [[-1, 2, 3], [i64::MAX; 3], [0, 50_000, 0]] {
        assert_eq!(reader.get(&outside, &meter), Ok(None));
    }
}

#[test]
fn slides_on_three_heaps_that_just_miss_are_refused() {
    let whole = "(x, y, z - k) for k in 1..z";
    for (third, terminal) in [
        ("(x, y, z - k) for k in 1..min(z, 900)", "false"),
        ("(x, y, z - k) for k in 1..z if x != 900", "false"),
        ("(x - k, y, z - 2*k) for k in 1..z", "false"),
        (whole, "x + y + z == 900"),
    ] {
        let text = three_heaps(&["(x - k, y, z) for k in 1..x", "(x, y - k, z) for k in 1..y", third], terminal);
        assert!(!solver(&text, query(Ask::Has(0), false)).starts_with(LINES), "{text}");
    }
}
