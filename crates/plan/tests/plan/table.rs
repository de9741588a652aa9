//! The streamed table against the literal mex.

use std::sync::Mutex;

use upto_limits::{Memory, Meter};
use upto_plan::two_heaps::plan_table;
use upto_testing::games::{WYTHOFF, game};
use upto_testing::load;

#[test]
fn threads_stream_each_cell_once_with_its_mex() {
    const SIDE: usize = 300;
    for steps in [&[][..], &[(1, 2), (2, 1)], &[(3, 1)]] {
        let mut expected = vec![[0; SIDE]; SIDE];
        for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
            let slides = (1..SIDE).flat_map(|k| [(k, 0), (0, k), (k, k)]);
            let mut seen = [false; 3 * SIDE];
            for (a, b) in slides.chain(steps.iter().copied()).filter(|&(a, b)| a <= x && b <= y) {
                seen[expected[x - a][y - b]] = true;
            }
            expected[x][y] = seen.iter().position(|seen| !seen).unwrap();
        }
        let steps: Vec<_> = steps.iter().map(|(a, b)| format!("(x - {a}, y - {b})")).collect();
        let moves: Vec<_> = WYTHOFF.iter().copied().chain(steps.iter().map(String::as_str)).collect();
        let claim = "[claim.c]\nfor = 'x >= 0, y >= 0'\nholds = 'g.grundy(x, y) <= x + 2*y'\nbound = 9\n";
        let program = load(&(game("g", &moves, "false") + claim));
        let stream = plan_table(&program, &program.claims[0]).unwrap().stream(Some(SIDE - 1), &Memory::new(u64::MAX));
        let found = Mutex::new(Vec::<[i64; 3]>::new());
        let work = || {
            while let Some(strip) = stream.next_strip(&Meter::unlimited()).unwrap() {
                strip
                    .compute(&mut |part, rows| found.lock().unwrap().extend(rows.iter().filter(|_| part == 0)))
                    .unwrap();
            }
        };
        std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(work))));
        let mut found = found.into_inner().unwrap();
        found.sort_unstable();
        let cells = (0..SIDE * SIDE).map(|index| (index / SIDE, index % SIDE));
        assert!(cells.map(|(x, y)| [x, y, expected[x][y]].map(|part| part as i64)).eq(found), "{moves:?}");
    }
}

#[test]
fn a_stream_that_resumes_is_audited_and_refuses_the_state_of_another_game() {
    let stream = |terminal: &str, last| {
        let claim = "[claim.c]\nfor = 'x >= 0, y >= 0'\nholds = 'g.grundy(x, y) <= x + 2*y'\nbound = 9\n";
        let program = load(&(game("g", WYTHOFF, terminal) + claim));
        plan_table(&program, &program.claims[0]).unwrap().stream(Some(last), &Memory::new(u64::MAX))
    };
    let (meter, mut saved) = (Meter::unlimited(), Vec::new());
    let [first, second] = [300, 900].map(|last| stream("false", last));
    while let Some(strip) = first.next_strip(&meter).unwrap() {
        strip.compute(&mut |_, _| {}).unwrap();
    }
    assert_eq!(first.save(&mut saved).unwrap(), 384);
    assert_eq!(second.restore(&mut &saved[..], &meter).unwrap(), 384);
    while let Some(strip) = second.next_strip(&meter).unwrap() {
        strip.compute(&mut |_, _| {}).unwrap();
    }
    assert_eq!(second.check_mex_rule(900).unwrap().farthest, 900);
    assert!(stream("x + y <= 2", 900).restore(&mut &saved[..], &meter).is_err());
}
