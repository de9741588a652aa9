//! The automata against arithmetic and brute force.

use std::sync::Arc;

use dashu_int::{IBig, UBig};
use fastrand::Rng;
use upto_solver::automata::{Automaton, Logic, Numeration, Sign, Table, Track};
use upto_solver::{Halt, Memory, Meter};

const X: Track = Track(0);
const Y: Track = Track(1);
const Z: Track = Track(2);

fn in_each_numeration(test: impl Fn(&Logic, &mut Rng) -> Result<(), Halt>) {
    for name in
        ["Zeckendorf", "base 2", "base 3", "metallic 2", "Tribonacci", "Narayana", "morphism 001/01", "morphism 01/001"]
    {
        let numeration: Numeration = name.parse().unwrap();
        assert_eq!(numeration.to_string(), name);
        test(&Logic::new(numeration, &Meter::unlimited()), &mut Rng::with_seed(1)).unwrap();
    }
}

/// Whether `a` holds where track `i` is `point[i]`.
fn holds(logic: &Logic, a: &Automaton, point: &[u64]) -> bool {
    logic.accepts(a, &a.tracks().iter().map(|track| point[track.0 as usize].into()).collect::<Vec<_>>())
}

fn cube(side: u64) -> impl Iterator<Item = [u64; 3]> {
    (0..side.pow(3)).map(move |i| [i % side, i / side % side, i / side / side])
}

#[derive(Debug)]
enum Formula {
    Linear(Vec<(Track, i64)>, i64, Sign),
    Not(Box<Self>),
    Join(usize, Box<Self>, Box<Self>),
    SomeUpTo(Track, u64, Box<Self>),
}

impl Formula {
    fn atom(rng: &mut Rng, factor: i64, constant: i64) -> Self {
        let mut tracks = [X, Y, Z];
        rng.shuffle(&mut tracks);
        let terms = tracks[..rng.usize(..=3)].iter().map(|&track| (track, rng.i64(-factor..=factor))).collect();
        Self::Linear(terms, rng.i64(-constant..=constant), if rng.bool() { Sign::Zero } else { Sign::NotNegative })
    }

    fn random(rng: &mut Rng, depth: u32) -> Self {
        if depth == 0 {
            return Self::atom(rng, 2, 5);
        }
        let inner = Box::new(Self::random(rng, depth - 1));
        match rng.usize(..7) {
            connective @ 0..4 => Self::Join(connective, inner, Box::new(Self::random(rng, depth - 1))),
            4 => Self::Not(inner),
            _ => Self::SomeUpTo(Track(rng.u32(..3)), rng.u64(..14), inner),
        }
    }

    fn holds(&self, mut point: [u64; 3]) -> bool {
        match self {
            Self::Linear(terms, constant, sign) => {
                let sum = constant + terms.iter().map(|(track, c)| c * point[track.0 as usize] as i64).sum::<i64>();
                sum == 0 || (sum > 0 && *sign == Sign::NotNegative)
            }
            Self::Not(inner) => !inner.holds(point),
            Self::Join(connective, a, b) => {
                let (a, b) = (a.holds(point), b.holds(point));
                [a && b, a || b, a == b, a && !b][*connective]
            }
            Self::SomeUpTo(track, bound, inner) => (0..=*bound).any(|value| {
                point[track.0 as usize] = value;
                inner.holds(point)
            }),
        }
    }

    fn automaton(&self, logic: &Logic) -> Result<Automaton, Halt> {
        match self {
            Self::Linear(terms, constant, sign) => logic.linear(terms, &(*constant).into(), *sign),
            Self::Not(inner) => logic.not(&inner.automaton(logic)?),
            Self::Join(connective, a, b) => {
                let join = [Logic::and, Logic::or, Logic::iff, Logic::and_not][*connective];
                join(logic, &a.automaton(logic)?, &b.automaton(logic)?)
            }
            Self::SomeUpTo(track, bound, inner) => {
                let bounded = logic.linear(&[(*track, -1)], &(*bound).into(), Sign::NotNegative)?;
                logic.exists(*track, &logic.and(&bounded, &inner.automaton(logic)?)?)
            }
        }
    }

    /// Compares with brute force, and shows that the automaton is proper and canonical.
    fn check(&self, logic: &Logic, points: impl Iterator<Item = [u64; 3]>) -> Result<(), Halt> {
        let a = self.automaton(logic)?;
        for point in points {
            assert_eq!(holds(logic, &a, &point), self.holds(point), "{self:?} at {point:?} in {}", logic.numeration());
        }
        let read = logic.from_table(a.tracks().len(), &a.table())?.expect("a proper automaton");
        assert_eq!(logic.renamed(&read, a.tracks())?, a);
        assert_eq!(logic.not(&logic.not(&a)?)?, a);
        Ok(())
    }
}

#[test]
fn linear_relations_agree_with_arithmetic() {
    in_each_numeration(|logic, rng| {
        for round in 0..40 {
            let formula = if round < 34 { Formula::atom(rng, 4, 20) } else { Formula::atom(rng, 2, 400) };
            formula.check(logic, cube(8).chain((0..2000).map(|_| [(); 3].map(|()| rng.u64(..300)))))?;
        }
        Ok(())
    });
}

#[test]
fn formulas_agree_with_brute_force() {
    in_each_numeration(|logic, rng| (0..40).try_for_each(|_| Formula::random(rng, 3).check(logic, cube(9))));
}

#[test]
fn huge_constants_are_exact() {
    in_each_numeration(|logic, _| {
        let huge = UBig::from(10u8).pow(30);
        let equal = logic.linear(&[(X, 1), (Y, -2)], &-IBig::from(huge.clone()), Sign::Zero)?;
        let at_most = logic.linear(&[(X, -1), (Y, 2)], &huge.clone().into(), Sign::NotNegative)?;
        for y in [UBig::ZERO, 12_345u32.into(), &huge / 7u8, &huge * &huge] {
            for offset in 0..9u8 {
                let point = [&huge + &y * 2u8 + offset - 4u8, y.clone()];
                assert_eq!(logic.accepts(&equal, &point), offset == 4);
                assert_eq!(logic.accepts(&at_most, &point), offset <= 4);
            }
        }
        assert_eq!(logic.least(&equal, X)?, Some(huge));
        Ok(())
    });
}

#[test]
fn the_widest_numerations_add() -> Result<(), Halt> {
    let meter = Meter::unlimited();
    for numeration in [Numeration::base(16), Numeration::metallic(8)] {
        let sum = Formula::Linear(vec![(X, 1), (Y, 1), (Z, -1)], 1, Sign::Zero);
        let points = cube(12).map(|[x, y, slip]| [x * 37, y * 101, x * 37 + y * 101 + slip]);
        sum.check(&Logic::new(numeration.unwrap(), &meter), points)?;
    }
    assert!(["base 1", "base 17", "metallic 0", "metallic 9", ""].iter().all(|n| n.parse::<Numeration>().is_err()));
    Ok(())
}

#[test]
fn least_values_agree_with_search() {
    in_each_numeration(|logic, rng| {
        let small = logic.linear(&[(X, -1), (Y, -1), (Z, -1)], &14.into(), Sign::NotNegative)?;
        for _ in 0..40 {
            let formula = Formula::random(rng, 2);
            let a = logic.and(&small, &formula.automaton(logic)?)?;
            let members: Vec<_> = cube(15).filter(|&p| p.iter().sum::<u64>() < 15 && formula.holds(p)).collect();
            for track in [X, Y, Z] {
                assert_eq!(logic.least(&a, track)?, members.iter().map(|p| p[track.0 as usize].into()).min());
            }
        }
        // The shortest word has x = y = 500.
        let line = logic.linear(&[(X, 1), (Y, 1)], &(-1000).into(), Sign::Zero)?;
        assert_eq!([logic.least(&line, X)?, logic.least(&line, Z)?], [Some(UBig::ZERO), Some(UBig::ZERO)]);
        Ok(())
    });
}

#[test]
fn a_shift_takes_each_weight_to_the_next() {
    in_each_numeration(|logic, _| {
        let weights: Vec<u64> = (0..12).map(|length| logic.numeration().weight(length).unwrap()).collect();
        let (is_weight, shift) = (logic.is_weight(X)?, logic.shifted(Y, X)?);
        for n in 0..60 {
            assert_eq!(holds(logic, &is_weight, &[n]), weights.contains(&n));
            let greedy = |(rest, sum), pair: &[u64]| (rest % pair[0], sum + rest / pair[0] * pair[1]);
            let (_, image) = weights.windows(2).rev().fold((n, 0), greedy);
            // Where a digit's worth depends on the digits before, the greedy rule is not the numeration's.
            let is_greedy = logic.numeration().to_string() != "morphism 01/001";
            assert!(!is_greedy || (0..200).all(|x| holds(logic, &shift, &[x, n]) == (x == image)));
        }
        assert!(logic.from_table(2, &shift.table())?.is_some());
        Ok(())
    });
}

fn wythoff_pairs(count: u64) -> Vec<Vec<u64>> {
    let lower = |n: u64| (n + (5 * n * n).isqrt()) / 2;
    (0..count).flat_map(|n| [vec![lower(n), lower(n) + n], vec![lower(n) + n, lower(n)]]).collect()
}

#[test]
fn the_guesser_recovers_wythoff_and_hofstadter() -> Result<(), Halt> {
    let meter = Meter::unlimited();
    let logic = Logic::new(Numeration::ZECKENDORF, &meter);
    let mut g = vec![0];
    for n in 1..3000 {
        g.push(n - g[g[n - 1]]);
    }
    let graph: Vec<_> = (0..).zip(g).map(|(n, value)| vec![n, value as u64]).collect();
    for (members, states) in [(wythoff_pairs(3000), 7), (graph, 5)] {
        let guess = logic.guess(2, &members, 9)?;
        assert_eq!(guess.states(), states);
        assert_eq!(guess, logic.guess(2, &members, 14)?);
        assert!(members.iter().all(|p| holds(&logic, &guess, p) && !holds(&logic, &guess, &[p[0], p[1] + 1])));
    }
    Ok(())
}

#[test]
fn guesses_from_noise_are_proper() {
    in_each_numeration(|logic, rng| {
        for round in 0..100 {
            let (arity, length) = (round % 3, round % 5);
            let limit = logic.numeration().weight(length).unwrap();
            let members: Vec<_> = (0..rng.u8(..20)).map(|_| (0..arity).map(|_| rng.u64(..limit)).collect()).collect();
            let guess = logic.guess(arity, &members, length)?;
            assert_eq!(logic.from_table(arity, &guess.table())?, Some(guess));
        }
        Ok(())
    });
}

#[test]
fn corrupted_tables_are_refused_or_mean_another_set() -> Result<(), Halt> {
    let meter = Meter::unlimited();
    let logic = Logic::new(Numeration::ZECKENDORF, &meter);
    let pairs = logic.guess(2, &wythoff_pairs(100), 9)?;
    let good = pairs.table();
    for (state, letter, to) in cube(9).map(|[s, l, t]| (s as usize, l as usize, t as u32)) {
        let mut table = good.clone();
        let Some(cell) = table.next.get_mut(state).and_then(|row| row.get_mut(letter)) else { continue };
        *cell = to;
        if let Some(read) = logic.from_table(2, &table)? {
            assert_eq!(logic.not(&logic.iff(&read, &pairs)?)?.is_empty(), table == good);
        }
    }
    for arity in [0, 1, 3, 64, usize::MAX] {
        assert_eq!(logic.from_table(arity, &good)?, None);
    }
    type Rows = &'static [&'static [u32]];
    let refused: [(&str, &[bool], Rows); 7] = [
        ("no state", &[], &[]),
        ("uneven lists", &[false, false], &[&[0, 0]]),
        ("short row", &[false], &[&[0]]),
        ("invalid words", &[true], &[&[0, 0]]),
        ("zeros matter", &[true, false], &[&[1, 1], &[1, 1]]),
        ("not minimal", &[false, false], &[&[0, 1], &[1, 1]]),
        ("out of order", &[false, false, true], &[&[0, 2], &[1, 1], &[2, 1]]),
    ];
    for (fault, accepting, next) in refused {
        let table = Table { accepting: accepting.to_vec(), next: next.iter().map(|row| row.to_vec()).collect() };
        assert_eq!(logic.from_table(1, &table)?, None, "{fault}");
    }
    Ok(())
}

#[test]
fn budgets_end_what_is_too_large() {
    let run = |meter: Meter, terms: &[(Track, i64)]| {
        Logic::new(Numeration::ZECKENDORF, &meter).linear(terms, &IBig::ONE, Sign::Zero)
    };
    let steep = [(X, i64::MAX), (Y, i64::MIN), (Z, 1)];
    assert_eq!(run(Meter::unlimited().with_steps(100_000), &steep), Err(Halt::OutOfSteps));
    assert!(matches!(run(Meter::new(Arc::default(), Memory::new(1 << 20)), &steep), Err(Halt::OutOfMemory { .. })));
    let wide: Vec<_> = (0..40).map(|track| (Track(track), 1)).collect();
    assert_eq!(run(Meter::unlimited(), &wide), Err(Halt::OutOfSteps));
}

#[test]
fn the_weights_are_the_published_ones() {
    // A000073, A000930, A001333 and A001906.
    for (name, weights) in [
        ("Tribonacci", [1, 2, 4, 7, 13, 24, 44]),
        ("Narayana", [1, 2, 3, 4, 6, 9, 13]),
        ("metallic 2", [1, 3, 7, 17, 41, 99, 239]),
        ("morphism 001/01", [1, 3, 8, 21, 55, 144, 377]),
    ] {
        let numeration: Numeration = name.parse().unwrap();
        assert_eq!(std::array::from_fn(|length| numeration.weight(length).unwrap()), weights);
    }
    // Letters that are alike count as one.
    for (morphism, name) in [("01/10", "base 2"), ("01/2/23/0", "Zeckendorf"), ("02/0/01", "Tribonacci")] {
        let shape = format!("morphism {morphism}").parse::<Numeration>().unwrap();
        assert_eq!(shape.to_string(), name);
    }
}

#[test]
fn random_morphisms_add_rightly_or_run_out_of_steps() {
    let (rng, mut added) = (&mut Rng::with_seed(5), 0);
    for _ in 0..80 {
        let letters = rng.u8(2..5);
        let mut images: Vec<Vec<u8>> =
            (0..letters).map(|_| (0..rng.usize(1..4)).map(|_| rng.u8(..letters)).collect()).collect();
        images[0].insert(0, 0);
        let meter = Meter::unlimited().with_steps(8_000_000);
        let logic = Logic::new(Numeration::of_morphism(&images).unwrap(), &meter);
        let sum = Formula::Linear(
            vec![(X, 1), (Y, rng.i64(1..3)), (Z, -1)],
            rng.i64(-3..4),
            [Sign::Zero, Sign::NotNegative][rng.usize(..2)],
        );
        let points =
            cube(9).flat_map(|[x, y, slip]| [1, 2].map(|rate| [x * 37, y * 11, x * 37 + rate * y * 11 + slip / 2]));
        added += usize::from(sum.check(&logic, cube(9).chain(points)).is_ok());
    }
    assert!((15..80).contains(&added), "{added}");
}
