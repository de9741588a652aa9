//! The whole table against the literal mex.

use upto_games::{Games, Route};
use upto_lang::{Ask, Callee, GameId, GameQuery, Play};
use upto_limits::{Memory, Meter};
use upto_testing::games::{COLUMN, DIAGONAL, ROW, WYTHOFF, game};
use upto_testing::{load, reference};

const EXTRA_MOVES: &[&[&str]] = &[
    &[DIAGONAL],
    &["(x - 1, y - 2)", "(x - 2, y - 1)"],
    &["(x - 3, y - 1)"],
    &["(x - k, y - 2*k) for k in 1..x"],
    &["(x - 2*k, y - 2*k) for k in 1..x"],
    &["(x - 3*k, y - 2*k) for k in 1..y"],
    &["(x - k, y - k) for k in 1..7"],
];
const TERMINALS: &[&str] = &["false", "x + y <= 2", "x == 0", "min(x, y) < 2", "x*y % 17 == 3", "x == y + 5"];
const VALUES: GameQuery = GameQuery { game: GameId(0), play: Play::Normal, ask: Ask::Grundy };

#[test]
fn random_games_agree_with_the_literal_mex() {
    let (mut random, meter) = (fastrand::Rng::with_seed(5), Meter::unlimited());
    for round in 0..14 {
        let mut moves = [&[ROW, COLUMN], EXTRA_MOVES[round % EXTRA_MOVES.len()]].concat();
        moves.extend(EXTRA_MOVES.iter().filter(|_| round >= 7 && random.u8(0..4) == 0).copied().flatten());
        let text = game("g", &moves, if round == 0 { "false" } else { TERMINALS[random.usize(..TERMINALS.len())] });
        let query = GameQuery { play: if random.bool() { Play::Normal } else { Play::Misere }, ..VALUES };
        let program = load(&text);
        let (games, mut reference) = (Games::new(program.clone(), Memory::new(u64::MAX)), reference(&program));
        // A reader that stays shallow is served from a band, and one that has been deep from strips.
        let (mut shallow, mut deep) = (games.reader(query), games.reader(query));
        deep.get(&[400, 400], &meter).unwrap();
        let cells = (0..270).flat_map(|x| (0..if x < 30 { 30 } else { 6 }).flat_map(move |y| [[x, y], [y, x]]));
        for cell in cells {
            let expected = reference.call(Callee::Game(query), &cell.map(Into::into)).unwrap().small();
            assert_eq!(deep.get(&cell, &meter), Ok(expected), "{text}{cell:?}");
            if cell[0].min(cell[1]) < 6 {
                assert_eq!(shallow.get(&cell, &meter), Ok(expected), "{text}{cell:?}");
            }
        }
    }
}

#[test]
fn games_that_just_miss_are_refused() {
    for extra in ["(x - 1, y - 2) if x != 900", "(x - k, y - k) for k in 2..x", "(x - 2, y + 1)", "(x - 1, y - 65)"] {
        let games = Games::new(load(&game("g", &[ROW, COLUMN, extra], "false")), Memory::new(u64::MAX));
        assert!(matches!(games.route(VALUES), Route::General { .. }), "{extra}");
    }
}

#[test]
fn a_few_rows_far_out_need_little_memory() {
    let games = Games::new(load(&game("g", WYTHOFF, "false")), Memory::new(20 << 20));
    // Row 1 of Wythoff's game runs 1, 2, 0, and then the same plus 3.
    assert_eq!(games.reader(VALUES).get(&[1, 300_002], &Meter::unlimited()), Ok(Some(300_000)));
}
