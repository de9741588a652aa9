//! The solvers for one heap against the literal mex, and against published periods.

use upto_solver::Meter;
use upto_solver::heap::{
    OctalCode, OctalSolver, OutcomeSieve, PeriodProver, Repeat, SubtractionSet, SubtractionSolver,
};
use upto_solver::sliding::Convention;

fn mex(values: &[u16]) -> u16 {
    (0..).find(|value| !values.contains(value)).unwrap()
}

/// In misère play a position with no move has the value 1.
fn subtraction_values(amounts: &[u64], convention: Convention, count: usize) -> Vec<u16> {
    let mut values = Vec::new();
    for heap in 0..count {
        let options: Vec<u16> =
            amounts.iter().filter_map(|&amount| Some(values[heap.checked_sub(amount as usize)?])).collect();
        values.push(if options.is_empty() && convention == Convention::Misere { 1 } else { mex(&options) });
    }
    values
}

#[test]
fn subtraction_games_have_their_literal_values_and_outcomes() {
    let (mut random, meter) = (fastrand::Rng::with_seed(1), Meter::unlimited());
    for round in 0..60 {
        let set = SubtractionSet::new((0..random.usize(1..6)).map(|_| random.u64(1..90)).collect()).unwrap();
        let convention = [Convention::Normal, Convention::Misere][round % 2];
        let expected = subtraction_values(set.amounts(), convention, 20_000);
        let mut solver = SubtractionSolver::new(set.clone(), convention, meter.memory());
        for heap in (0..expected.len()).rev() {
            assert_eq!(solver.value(heap as u64, &meter), Ok(expected[heap]), "{set:?} at {heap}");
        }
        let mut sieve = OutcomeSieve::new(convention, meter.memory());
        let sieved = sieve.advance(set.amounts(), &meter).unwrap().to_vec();
        let end = sieve.end().min(expected.len() as u64);
        let zeros = (0..end).filter(|&heap| expected[heap as usize] == 0);
        assert!(sieved.into_iter().take_while(|&heap| heap < end).eq(zeros), "{set:?}");
    }
}

#[test]
fn octal_games_have_their_literal_values() {
    const HEAPS: usize = 1300;
    let (mut random, meter) = (fastrand::Rng::with_seed(2), Meter::unlimited());
    let random_code = |_| vec![4 * random.u8(..2), random.u8(..8), random.u8(..8), random.u8(1..8)];
    // In all of these a split takes 3, so the heap's parity may be in the mask, as it is for 0.106.
    let with_one_split = (0..64).map(|code| vec![0, code / 16, code / 4 % 4, 4 + code % 4]);
    for digits in (0..25).map(random_code).chain(with_one_split).chain([vec![0, 0, 4], vec![4, 1, 4], vec![0, 1, 6]]) {
        let expected = literal_octal_values(&digits, HEAPS);
        let mut solver = OctalSolver::new(OctalCode::new(digits.clone()).unwrap(), meter.memory()).unwrap();
        assert_eq!(solver.extend_to(HEAPS, &meter), Ok(true));
        assert_eq!(solver.values()[..HEAPS], expected, "{digits:?}");
    }
}

#[test]
fn published_periods_are_found_and_near_misses_are_not_confirmed() {
    let meter = Meter::unlimited();
    // Kayles, Dawson's Kayles and Dawson's Chess (Winning Ways, chapter 4).
    for (digits, preperiod, period) in [(vec![0, 7, 7], 71, 12), (vec![0, 0, 7], 53, 34), (vec![0, 1, 3, 7], 52, 34)] {
        let code = OctalCode::new(digits).unwrap();
        let mut prover = PeriodProver::octal(&code, Convention::Normal, meter.memory()).unwrap().unwrap();
        assert_eq!(prover.search(5000, &meter), Ok(Some(Repeat { preperiod, period })));
        for wrong in [Repeat { preperiod: preperiod - 1, period }, Repeat { preperiod, period: period / 2 }] {
            assert_eq!(prover.confirms(wrong, &meter), Ok(false), "{code:?}");
        }
    }
}

/// By the mex over every split.
fn literal_octal_values(digits: &[u8], count: usize) -> Vec<u16> {
    let mut values: Vec<u16> = Vec::new();
    for heap in 0..count {
        let mut is_option = [false; 1 << 12];
        for (&digit, left) in digits.iter().zip((0..=heap).rev()) {
            is_option[0] |= digit & 1 != 0 && left == 0;
            if digit & 2 != 0 && left > 0 {
                is_option[usize::from(values[left])] = true;
            }
            let parts = if digit & 4 != 0 { left / 2 } else { usize::from(digit / 8) * left.saturating_sub(1) / 2 };
            (1..=parts).for_each(|part| is_option[usize::from(values[part] ^ values[left - part])] = true);
        }
        values.push(is_option.iter().position(|&is_option| !is_option).unwrap() as u16);
    }
    values
}

/// Far enough for blocks, and for rare heaps that come in the middle of one: Officers has its last at 20,627.
#[test]
fn octal_games_with_few_rare_heaps_have_their_literal_values_far_out() {
    let games: [&[u8]; 12] = [
        &[0, 6],
        &[8],
        &[0, 1, 0, 6],
        &[0, 1, 6],
        &[0, 5, 6],
        &[0, 1, 2, 7],
        &[0, 3, 7, 6],
        &[0, 4, 5, 4],
        &[0, 1, 0, 4],
        &[0, 7, 7],
        &[0, 2, 0, 5],
        &[0, 3, 5, 4],
    ];
    let (mut random, meter) = (fastrand::Rng::with_seed(3), Meter::unlimited());
    let count = std::env::var("UPTO_RANDOM_CASES").map_or(12, |count| count.parse().unwrap());
    let random_code = |_| vec![random.choice([0, 0, 4, 8]).unwrap(), random.u8(..8), random.u8(..8), random.u8(1..8)];
    let others: Vec<_> = (0..count).map(random_code).collect();
    for (digits, heaps) in games.iter().map(|&game| (game, 26_000)).chain(others.iter().map(|code| (&code[..], 7000))) {
        let mut solver = OctalSolver::new(OctalCode::new(digits.into()).unwrap(), meter.memory()).unwrap();
        while solver.values().len() < heaps {
            solver.use_threads(random.usize(1..4));
            assert_eq!(solver.extend_to(heaps.min(solver.values().len() + random.usize(1..900)), &meter), Ok(true));
        }
        assert!(solver.values() == literal_octal_values(digits, heaps), "{digits:?}");
    }
}
