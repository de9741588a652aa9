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
    const HEAPS: usize = 700;
    let (mut random, meter) = (fastrand::Rng::with_seed(2), Meter::unlimited());
    for _ in 0..25 {
        let digits = vec![4 * random.u8(..2), random.u8(..8), random.u8(..8), random.u8(1..8)];
        let mut expected: Vec<u16> = Vec::new();
        for heap in 0..HEAPS {
            let mut options = Vec::new();
            for (taken, &digit) in digits.iter().enumerate().take(heap + 1) {
                let left = heap - taken;
                options.extend((digit & 1 != 0 && left == 0).then_some(0));
                options.extend((digit & 2 != 0 && left > 0).then(|| expected[left]));
                options.extend(
                    (1..=left / 2).filter(|_| digit & 4 != 0).map(|part| expected[part] ^ expected[left - part]),
                );
            }
            expected.push(mex(&options));
        }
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
