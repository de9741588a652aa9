//! Lenstra's elliptic-curve method, on Montgomery's curves with Suyama's parameters.
//!
//! If the order of a point modulo a prime factor has only primes up to a first bound, and one more up to a second, a multiple of
//! the point is at infinity there, and its `z` shares that factor with `n`. The time depends on the factor, and little on `n`.

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use dashu_int::monty::{Montgomery, MontgomeryRepr};
use upto_limits::Meter;

use super::{primes_below, splitting};
use crate::{Result, product_cost};

/// After so many curves, the first bound is this: for factors of about 10, 15, 20, 25 and 30 digits.
const LEVELS: [(u64, u64); 5] = [(0, 300), (8, 2000), (40, 11_000), (140, 50_000), (450, 250_000)];
/// The second bound, as a multiple of the first.
const REACH: u64 = 50;
/// The second stage takes giant steps of this length.
const STRIDE: u64 = 210;

/// The coordinates `x` and `z`, which a point shares with its negative.
#[derive(Clone)]
struct Point<'r>(Montgomery<'r>, Montgomery<'r>);

/// `B*y^2 = x^3 + A*x^2 + x`, by `(A + 2)/4`.
struct Curve<'r>(Montgomery<'r>);

impl<'r> Point<'r> {
    /// The sum, given the difference.
    fn plus(&self, other: &Self, difference: &Self) -> Self {
        let (u, v) = ((&self.0 - &self.1) * (&other.0 + &other.1), (&self.0 + &self.1) * (&other.0 - &other.1));
        Self((&u + &v).sqr() * &difference.1, (u - v).sqr() * &difference.0)
    }
}

impl<'r> Curve<'r> {
    fn doubled(&self, Point(x, z): &Point<'r>) -> Point<'r> {
        let (sum, difference) = ((x + z).sqr(), (x - z).sqr());
        let cross = &sum - &difference;
        Point(sum * &difference, (difference + &self.0 * &cross) * cross)
    }

    /// The multiples by `count >= 1` and by `count + 1`, by Montgomery's ladder.
    fn multiples(&self, point: &Point<'r>, count: u64) -> [Point<'r>; 2] {
        (0..count.ilog2()).rev().fold([point.clone(), self.doubled(point)], |[low, high], bit| {
            let middle = low.plus(&high, point);
            if count >> bit & 1 == 1 { [middle, self.doubled(&high)] } else { [self.doubled(&low), middle] }
        })
    }
}

/// Tries one curve. Later attempts take longer, and find larger factors.
pub(super) fn divisor(n: &UBig, ring: &MontgomeryRepr, attempt: u64, meter: &Meter) -> Result<Option<UBig>> {
    let bound = LEVELS.iter().rfind(|(after, _)| attempt > *after).map_or(LEVELS[0].1, |(_, bound)| *bound);
    let cost = 8 + product_cost(n.bit_len() as u64);
    let sigma = ring.reduce(attempt + 6);
    let (u, v) = (sigma.sqr() - ring.reduce(5u8), sigma * ring.reduce(4u8));
    let cube = |x: &Montgomery| ring.reduce(x.residue().pow(3));
    let below = cube(&u) * &v * ring.reduce(16u8);
    let Some(inverse) = below.inv() else { return Ok(splitting(below.residue(), n)) };
    let curve = Curve(cube(&(&v - &u)) * (&u * ring.reduce(3u8) + &v) * inverse);
    let mut point = Point(cube(&u), cube(&v));

    let _room = meter.memory().lease(2 * REACH * bound)?;
    meter.spend(REACH * bound / 4)?;
    let primes = primes_below(REACH * bound);
    let (small, large) = primes.split_at(primes.partition_point(|&prime| u64::from(prime) <= bound));
    for (index, prime) in small.iter().map(|&prime| u64::from(prime)).enumerate() {
        meter.spend(150 * cost)?;
        [point, _] = curve.multiples(&point, prime.pow(bound.ilog(prime)));
        // With a gcd now and then, two small factors are seldom met at once.
        if (index % 16 == 0 || index + 1 == small.len()) && !point.1.residue().gcd(n).is_one() {
            return Ok(splitting(point.1.residue(), n));
        }
    }

    // A prime is `STRIDE*step` plus or minus `offset`, and it kills the point if those two multiples have one `x`.
    let twice = curve.doubled(&point);
    let mut odd = vec![point.clone(), twice.plus(&point, &point)];
    while odd.len() as u64 <= STRIDE / 4 {
        odd.push(odd[odd.len() - 1].plus(&twice, &odd[odd.len() - 2]));
    }
    let ([stride, _], mut step) = (curve.multiples(&point, STRIDE), bound / STRIDE);
    let ([mut giant, mut next], mut product) = (curve.multiples(&stride, step), ring.reduce(1u8));
    for prime in large.iter().map(|&prime| u64::from(prime)) {
        meter.spend(3 * cost)?;
        while prime > STRIDE * step + STRIDE / 2 {
            let after = next.plus(&stride, &giant);
            (giant, next, step) = (next, after, step + 1);
        }
        let baby = &odd[(prime.abs_diff(STRIDE * step) / 2) as usize];
        product *= &giant.0 * &baby.1 - &giant.1 * &baby.0;
    }
    Ok(splitting(product.residue(), n))
}
