//! Games of one heap against the literal mex, and games that just miss each solver's conditions.

use upto_games::{GameReader, Games, Route};
use upto_lang::{Ask, Callee, GameId, GameQuery, Play};
use upto_limits::{Memory, Meter};
use upto_testing::{load, reference};

const VALUES: GameQuery = GameQuery { game: GameId(0), play: Play::Normal, ask: Ask::Grundy };
const OUTCOMES: GameQuery = GameQuery { ask: Ask::Has(0), ..VALUES };

fn spec(moves: &str) -> String {
    format!("[game.g]\nposition = 'n'\nmoves = {:?}\n", moves.split(';').collect::<Vec<_>>())
}

fn games(text: &str) -> Games {
    Games::new(load(text), Memory::new(u64::MAX))
}

fn read(reader: &mut GameReader, heap: usize) -> i64 {
    reader.get(&[heap as i64], &Meter::unlimited()).unwrap().expect("the heap is served")
}

fn assert_agrees(text: &str, query: GameQuery) {
    let program = load(text);
    let (mut reader, mut literal) = (games(text).reader(query), reference(&program));
    for heap in 0..200 {
        let value = literal.call(Callee::Game(query), &[heap.into()]).unwrap();
        let expected = if query.ask == Ask::Grundy { value.small() } else { Some(value.is_true().into()) };
        assert_eq!(reader.get(&[heap], &Meter::unlimited()), Ok(expected), "{text} at {heap}");
    }
}

#[test]
fn random_subtraction_sets_agree_with_the_mex() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let moves: Vec<_> = (0..random.u8(1..5)).map(|_| format!("n - {}", random.u8(1..25))).collect();
        for play in [Play::Normal, Play::Misere] {
            assert_agrees(&spec(&moves.join(";")), GameQuery { play, ..VALUES });
        }
    }
    let mut reader = games(&spec("n - k for k in 1..6")).reader(VALUES);
    assert_eq!(read(&mut reader, 7_000_000_000_003), 3);
}

#[test]
fn endless_sets_agree_with_the_mex() {
    for moves in [
        "n - k^2 for k in 1..isqrt(n)",
        "n - k^3 for k in 2..iroot(n, 3);n - 5",
        "n - fib(i) for i in 2..fib_index(n)",
        "n - prime(i) for i in 1..prime_pi(n)",
        "n - k for k in 1..n if is_prime(k)",
        "n - 2^k for k in 0..ilog(n + 1, 2)",
    ] {
        for play in [Play::Normal, Play::Misere] {
            assert_agrees(&spec(moves), GameQuery { play, ..OUTCOMES });
        }
    }
}

#[test]
fn the_sieve_agrees_across_segments_and_a_restore() {
    let text = spec("n - k^2 for k in 1..isqrt(n)");
    let (first, second, mut saved) = (games(&text), games(&text), Vec::new());
    read(&mut first.reader(OUTCOMES), 40_000);
    first.save(&mut saved).unwrap();
    second.restore(&mut &saved[..], &[Some(upto_lang::GameId(0))]).unwrap();
    assert!(games(&text).restore(&mut &saved[..100], &[Some(upto_lang::GameId(0))]).is_err());
    let (mut reader, mut is_p) = (second.reader(OUTCOMES), Vec::<bool>::new());
    for heap in 0..140_000usize {
        is_p.push((1..=heap.isqrt()).all(|k| !is_p[heap - k * k]));
        assert_eq!(read(&mut reader, heap), i64::from(is_p[heap]), "at {heap}");
    }
}

#[test]
fn splitting_games_agree_with_the_mex() {
    for moves in [
        "split(a, n - a) for a in 1..(n - 1) // 2",
        "split(a, n - a) for a in 1..n - 1 if 2*a != n",
        "split(a, n - k - a) for k in 1..2 for a in 0..n - k",
        "split(n - 3 - a, a) for a in 1..n;n - 1 if n > 1",
    ] {
        assert_agrees(&spec(moves), VALUES);
    }
}

#[test]
fn octal_games_agree_with_the_mex_across_a_restore() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut codes: Vec<_> =
        (0..40).map(|_| (format!("{}{:03o}", 4 * random.u8(0..2), random.u16(1..512)), 1500)).collect();
    codes.extend(["06", "016", "056", "0127", "0376", "0007"].map(|code| (code.to_owned(), 10_000)));
    for (code, count) in codes {
        let text = format!("[game.g]\noctal = '{}.{}'", &code[..1], &code[1..]);
        let (first, second, mut saved) = (games(&text), games(&text), Vec::new());
        read(&mut first.reader(VALUES), count / 3);
        first.save(&mut saved).unwrap();
        second.restore(&mut &saved[..], &[Some(upto_lang::GameId(0))]).unwrap();
        let (mut reader, mut values) = (second.reader(VALUES), Vec::<usize>::new());
        for heap in 0..count {
            let mut seen = [false; 4096];
            for (digit, rest) in code.bytes().zip((0..=heap).rev()) {
                seen[0] |= digit & 1 != 0 && rest == 0;
                if digit & 2 != 0 && rest > 0 {
                    seen[values[rest]] = true;
                }
                if digit & 4 != 0 {
                    (1..=rest / 2).for_each(|part| seen[values[part] ^ values[rest - part]] = true);
                }
            }
            values.push(seen.iter().take_while(|&&is_seen| is_seen).count());
            assert_eq!(read(&mut reader, heap), values[heap] as i64, "{text} at {heap}");
        }
    }
}

#[test]
fn carried_coordinates_are_fixed_first() {
    let text = "[game.g]\nposition = '(x, n)'\nmoves = ['(x, n - k) for k in 1..x']";
    let mut reader = games(text).reader(VALUES);
    for (heap, most) in (0..40).flat_map(|heap| (0..9).map(move |most| (heap, most))) {
        assert_eq!(reader.get(&[most, heap], &Meter::unlimited()), Ok(Some(heap % (most + 1))));
    }
    assert_eq!(reader.get(&[-1, 3], &Meter::unlimited()), Ok(None));
}

#[test]
fn near_misses_are_not_served() {
    let texts = [
        "n - k for k in 0..2",
        "n - 1;n - 2 if n != 1000",
        "n - k for k in 1..n // 2",
        "n - k^2 for k in 1..isqrt(n) - 1",
        "n - k^2 for k in 1..isqrt(n) if k != n - 900",
        "n - 2^k for k in 0..ilog(n, 2)",
        "split(a, n - a) for a in 2..n - 2",
        "split(a, n - a) for a in 0..n",
        "split(a, n - a) for a in 1..min(n - 1, 5000)",
        "split(2*a, n - 2*a) for a in 1..(n - 1) // 2",
        "split(1, n - 2)",
    ];
    for text in texts.map(spec).into_iter().chain([spec("n - 1") + "terminal = 'n == 700'"]) {
        let Route::Solver(offer) = games(&text).route(OUTCOMES) else { continue };
        assert!(!["subtraction", "sparse space"].iter().any(|name| offer.name.contains(name)), "{text}");
    }
    // The loop stops short only far out, beyond what is tried before the offer.
    let mut reader = games(&spec("n - k^2 for k in 1..min(isqrt(n), 30) + isqrt(n) // 40")).reader(OUTCOMES);
    assert_eq!(reader.get(&[5000], &Meter::unlimited()), Ok(None));
}

/// Far enough for rare heaps to be sparse. The sum is the checksum that the C yardstick prints.
#[test]
fn grundys_game_agrees_with_the_yardstick() {
    let mut reader = games(&spec("split(a, n - a) for a in 1..(n - 1) // 2")).reader(VALUES);
    assert_eq!((0..=100_000).map(|heap| heap as i64 * read(&mut reader, heap)).sum::<i64>(), 332_517_723_212);
}
