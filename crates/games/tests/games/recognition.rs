//! Which games are served, and that the answers are right.

use upto_games::{Games, Route};

use upto_lang::{Ask, Callee, GameId, GameQuery, Play, Value};
use upto_limits::{Halt, Memory, Meter};
use upto_testing::games::{COLUMN, DIAGONAL, ROW, WYTHOFF, game, random_game};
use upto_testing::{load, reference};

const DEFINITIONS: &str = r#"define = """
one = 1
take(a, k) = a - k
small(x, y) = x + y <= 2*one
directions = {(1, 0), (0, 1), (1, 1)}
endless(n) = if n < 0 then 0 else endless(n + 1)
"""
"#;

fn has(value: u32, play: Play) -> GameQuery {
    GameQuery { game: GameId(0), play, ask: Ask::Has(value) }
}

fn games(text: &str) -> Games {
    Games::new(load(&format!("{DEFINITIONS}{text}")), Memory::new(u64::MAX))
}

/// Checks that each position of a small square is served, with the reference's answer.
fn assert_served(text: &str, query: GameQuery, arguments: impl Fn(i64, i64) -> Vec<i64>) {
    let program = load(&format!("{DEFINITIONS}{text}"));
    let games = Games::new(program.clone(), Memory::new(u64::MAX));
    assert!(matches!(games.route(query), Route::Solver { .. }), "{text}{:?}", games.route(query));
    let (mut reader, mut reference, meter) = (games.reader(query), reference(&program), Meter::unlimited());
    for args in (0..20).flat_map(|x| (0..20).map(move |y| (x, y))).map(|(x, y)| arguments(x, y)) {
        let values: Vec<Value> = args.iter().map(|&arg| arg.into()).collect();
        let expected = reference.call(Callee::Game(query), &values).unwrap().is_true();
        assert_eq!(reader.get(&args, &meter), Ok(Some(expected.into())), "{text}{query:?} at {args:?}");
    }
}

/// By the solver of single values. The whole table and marking take more games, and must then be right.
fn assert_refused(text: &str) {
    let (games, query) = (games(text), has(0, Play::Normal));
    if matches!(games.route(query), Route::Solver(offer) if ["the whole table", "marking"].iter().any(|name| offer.name.starts_with(name)))
    {
        return assert_served(text, query, |x, y| vec![x, y]);
    }
    assert!(matches!(games.route(query), Route::General { .. }), "{text}");
    assert_eq!(games.reader(query).get(&[1, 2], &Meter::unlimited()), Ok(None));
}

#[test]
fn spellings_of_the_slides_are_recognised() {
    let spellings: &[&[&str]] = &[
        WYTHOFF,
        &[COLUMN, ROW],
        &["(j, y - x + j) for j in 0..x - 1", "(x, j) for j in 0..y - 1", "(j, y) for j in 0..x if j != x"],
        &["(x - k, y) for k in 1..max(x, y)", "(x, y - k) for k in 1..x + y", "(x - k, y - k) for k in 1..x"],
        &["(x - a*k, y - b*k) for a in 0..1 for b in 0..1 if a + b > 0 for k in 1..max(x, y)"],
        &["(x - a*k, y - b*k) for k in 1..x + y for (a, b) in directions"],
        &["p for k in 1..x + y for p in {(x - k, y), (x, y - k), (x - k, y - k)}"],
        &["(x - i, y - j) for i in 0..x for j in 0..y if i + j > 0 and (i == 0 or j == 0 or i == j)"],
        &["(take(x, k), y) for k in one..x", COLUMN, "(x - k, y - k) for k in 1..x if k <= y"],
        &["(x - 1, y)", "(x - k, y) for k in 2..x", COLUMN, DIAGONAL, "(x - 2*k, y - 2*k) for k in 1..x // 2"],
        &[ROW, COLUMN, "(x - k, y - k) for k in 1..(x + y - abs(x - y))/2"],
        &[ROW, COLUMN, "(x - k, y - k) for k in 1..x if x <= y", "(x - k, y - k) for k in 1..y if y < x"],
    ];
    spellings
        .iter()
        .for_each(|moves| assert_served(&game("g", moves, "false"), has(1, Play::Normal), |x, y| vec![x, y]));
}

#[test]
fn finite_terminal_sets_are_found() {
    for terminal in [
        "small(x, y)",
        "max(x, y) < 3",
        "(x, y) in {(4, 9), (9, 4), (1000000, 7)}",
        "x == 4 and y == 9 or x == 9 and y == 5",
        "(x - 13)^2 + (y - 12)^2 <= 1",
        "x*x + y*y <= 100",
        "(x + 1)*(y + 1) <= 6",
        "x in 2..5 and y < x and is_prime(x + y)",
        "any(x == k and y == k*k for k in 1..4)",
        "x/2 + y/3 < 1.5",
    ] {
        assert_served(&game("g", WYTHOFF, terminal), has(0, Play::Normal), |x, y| vec![x, y]);
    }
}

#[test]
fn games_that_just_miss_are_refused() {
    for column in [
        "(x, y - k) for k in 1..y - 1",
        "(x, y - k) for k in 2..y",
        "(x, y - k) for k in 0..y",
        "(x, y - k) for k in 1..min(y, 200)",
        "(x, y - k) for k in 1..y if k != 1000000",
        "(x, y - k) for k in 1..y if x*y != 1234567",
        "(x, y - 2*k) for k in 1..y",
        "(x, y - k - gcd(k, 6) + 1) for k in 1..y",
        "(x, y - k) for k in 1..y + 0*(1 // (x - 500))",
        "(x, y - k) for k in 1..y + endless(x)",
        "(x, y - k) for k in 1..(2*y + x)/2",
    ] {
        assert_refused(&game("g", &[ROW, column, DIAGONAL], "false"));
    }
    for extra in ["(x - k, y - k) for k in 1..x - 1", "(x + 1, y) if x == 999", "(x - 1/2, y)"] {
        assert_refused(&game("g", &[ROW, COLUMN, extra], "false"));
    }
    for terminal in ["x == 0", "x*y <= 2", "x == y + 5000", "1 // (x - 700) > 5 and x + y < 3"] {
        assert_refused(&game("g", WYTHOFF, terminal));
    }
    let endless = games(&game("g", WYTHOFF, "endless(x) > 0"));
    assert_eq!(endless.reader(has(0, Play::Normal)).get(&[1, 2], &Meter::unlimited()), Ok(None));
}

#[test]
fn random_games_agree_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..40 {
        let query = has(random.u32(0..5), if random.bool() { Play::Normal } else { Play::Misere });
        assert_served(&random_game("g", &mut random), query, |x, y| vec![x, y]);
    }
}

#[test]
fn parameters_are_fixed_first() {
    let declared = game("g", WYTHOFF, "x + y <= t") + "parameters = 't'\n";
    assert_served(&declared, has(0, Play::Normal), |x, y| vec![(x + y) % 5, x, y]);
    let carried = "[game.g]\nposition = '(x, t, y)'\nterminal = 'x + y <= t'\n\
        moves = ['(x - a*k, t, y - b*k) for (a, b) in directions for k in 1..x + y']";
    assert_served(carried, has(1, Play::Misere), |x, y| vec![x, y % 3, y]);

    let stepped = game("g", &[ROW, COLUMN, "(x - t*k, y - k) for k in 1..y"], "false") + "parameters = 't'\n";
    let mut reader = games(&stepped).reader(has(0, Play::Normal));
    let answers =
        [[1, 3, 5], [-2, 3, 5], [1, -3, 5], [1, 3, i64::MAX]].map(|args| reader.get(&args, &Meter::unlimited()));
    assert_eq!(answers, [Some(1), None, None, None].map(Ok));
}

#[test]
fn threads_share_a_history_that_survives_halts() {
    let (games, query) = (games(&game("g", WYTHOFF, "false")), has(0, Play::Normal));
    let starved = Meter::unlimited().with_steps(20_000);
    assert_eq!(games.reader(query).get(&[0, 1 << 30], &starved), Err(Halt::OutOfSteps));
    std::thread::scope(|scope| {
        for mut reader in [(); 3].map(|()| games.reader(query)) {
            scope.spawn(move || {
                let meter = Meter::unlimited();
                for n in 1..200_000i64 {
                    let low = (n + (5 * n * n).isqrt()) / 2;
                    assert_eq!(reader.get(&[low + n, low], &meter), Ok(Some(1)));
                    assert_eq!(reader.get(&[low - 1, low + n], &meter), Ok(Some(0)));
                }
            });
        }
    });
}
