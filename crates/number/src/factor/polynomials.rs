//! The factor base of the quadratic sieve, and its polynomials `((a*x + b)^2 - k*n)/a`.
//!
//! `a` is a product of primes of the base, so `k*n` has many square roots `b` modulo `a`. They are visited in the order of a Gray
//! code, and each step moves the roots modulo every prime by an amount that is known beforehand (Contini, 1997).

use std::collections::HashSet;

use dashu_base::{BitTest, SquareRoot};
use dashu_int::{IBig, UBig};

use super::primes_below;

/// The usual size of a prime of `a`.
const PRIME_OF_A: u32 = 2000;

fn power(base: u32, exponent: u32, modulus: u32) -> u32 {
    (0..exponent.bit_len()).rev().fold(1, |power, bit| {
        let square = times(power, power, modulus);
        if exponent >> bit & 1 == 1 { times(square, base, modulus) } else { square }
    })
}

fn times(a: u32, b: u32, modulus: u32) -> u32 {
    (u64::from(a) * u64::from(b) % u64::from(modulus)) as u32
}

/// By Euclid's algorithm.
fn inverse(value: u32, prime: u32) -> u32 {
    let ((mut a, mut b), (mut x, mut y)) = ((prime, value), (0i64, 1i64));
    while b != 0 {
        (a, b, x, y) = (b, a % b, y, x - i64::from(a / b) * y);
    }
    x.rem_euclid(prime.into()) as u32
}

fn is_residue(value: u32, prime: u32) -> bool {
    power(value, prime / 2, prime) == 1
}

/// Of a quadratic residue, by the method of Tonelli and Shanks.
fn square_root(value: u32, prime: u32) -> u32 {
    let (twos, square) = ((prime - 1).trailing_zeros(), |x| times(x, x, prime));
    let odd = (prime - 1) >> twos;
    let mut generator = power((2..prime).find(|&other| !is_residue(other, prime)).unwrap_or(1), odd, prime);
    let (mut root, mut error) = (power(value, odd.div_ceil(2), prime), power(value, odd, prime));
    for order in (1..twos).rev() {
        if power(error, 1 << (order - 1), prime) != 1 {
            (root, error) = (times(root, generator, prime), times(error, square(generator), prime));
        }
        generator = square(generator);
    }
    root
}

/// The primes modulo which `multiple` is a square.
pub(super) struct Base {
    /// `k*n`
    pub multiple: UBig,
    pub primes: Vec<u32>,
    /// A square root of `multiple` modulo each.
    roots: Vec<u32>,
}

impl Base {
    /// The multiplier is the one by which small primes divide the values most (Knuth and Schroeppel).
    pub fn new(n: &UBig, size: usize) -> Self {
        let odd_primes = &primes_below(32 * size as u64 + 256)[1..];
        let residues: Vec<_> = odd_primes[..40].iter().map(|&prime| (prime, n % prime)).collect();
        let merit = |&k: &u32| {
            let share = |&(prime, residue): &(u32, u32)| {
                let roots = if k % prime == 0 { 1 } else { 2 * u8::from(is_residue(times(k, residue, prime), prime)) };
                f64::from(roots) * f64::from(prime).log2() / f64::from(prime - 1)
            };
            let of_two = [2.0, 0.5, 1.0, 0.5][(n % 8u32 * k % 8 / 2) as usize];
            (1024.0 * (of_two + residues.iter().map(share).sum::<f64>() - f64::from(k).log2() / 2.0)) as i64
        };
        let multiple =
            n * (1..64).step_by(2).filter(|k| k % 9 != 0 && k % 25 != 0 && k % 49 != 0).max_by_key(merit).unwrap_or(1);
        let root = |&prime: &u32| match &multiple % prime {
            0 => Some((prime, 0)),
            residue => is_residue(residue, prime).then(|| (prime, square_root(residue, prime))),
        };
        let (primes, roots) = [(2, 1)].into_iter().chain(odd_primes.iter().filter_map(root)).take(size).unzip();
        Self { multiple, primes, roots }
    }
}

/// Chooses values of `a` near `sqrt(2*k*n)/half_width`, for which the values of the polynomial are least.
pub(super) struct Leads<'b> {
    base: &'b Base,
    half_width: u32,
    random: fastrand::Rng,
    used: HashSet<Vec<usize>>,
}

impl<'b> Leads<'b> {
    pub fn new(base: &'b Base, half_width: u32) -> Self {
        Self { base, half_width, random: fastrand::Rng::with_seed(0), used: HashSet::new() }
    }

    /// The first polynomial of a new `a`; `None` if there seem to be no more.
    pub fn next(&mut self) -> Option<Polynomial<'b>> {
        let Base { multiple, primes, roots } = self.base;
        let target = ((multiple * 2u8).sqrt() / self.half_width).to_f64().value();
        let count = target.log(f64::from(PRIME_OF_A.min(primes[primes.len() / 2]))).ceil().max(2.0);
        let place_of = |size: f64| primes.partition_point(|&prime| f64::from(prime) < size).min(primes.len() - 1);
        let middle = place_of(target.powf(1.0 / count));
        for tries in 0..4096 {
            let reach = 12 + tries / 16;
            let pool = middle.saturating_sub(reach).max(1)..(middle + reach).min(primes.len());
            let mut places: Vec<_> = (1..count as usize).map(|_| self.random.usize(pool.clone())).collect();
            places.push(place_of(places.iter().fold(target, |rest, &place| rest / f64::from(primes[place]))));
            places.sort_unstable();
            let are_usable =
                places.is_sorted_by(|a, b| a < b) && places.iter().all(|&place| place > 0 && roots[place] != 0);
            if are_usable && self.used.insert(places.clone()) {
                return Some(Polynomial::new(self.base, places, self.half_width));
            }
        }
        None
    }
}

pub(super) struct Polynomial<'b> {
    base: &'b Base,
    pub a: UBig,
    pub b: IBig,
    /// Where the primes of `a` are in the base.
    pub places: Vec<usize>,
    /// `b` is a sum of these, with signs. With each, how far a change of its sign moves the roots.
    parts: Vec<(IBig, Vec<u32>)>,
    /// For each prime, the first two places of the interval at which it divides the value. Those of 2 and of the primes of `a`
    /// mean nothing.
    pub starts: [Vec<u32>; 2],
    visited: usize,
}

impl<'b> Polynomial<'b> {
    fn new(base: &'b Base, places: Vec<usize>, half_width: u32) -> Self {
        let a: UBig = places.iter().map(|&place| UBig::from(base.primes[place])).product();
        let inverses: Vec<_> = base.primes.iter().map(|&prime| inverse(&a % prime, prime)).collect();
        let over_a = |value: &UBig| -> Vec<u32> {
            base.primes.iter().zip(&inverses).map(|(&prime, &inverse)| times(value % prime, inverse, prime)).collect()
        };
        let part = |&place: &usize| {
            let (prime, rest) = (base.primes[place], &a / base.primes[place]);
            &rest * times(base.roots[place], inverse(&rest % prime, prime), prime)
        };
        let parts: Vec<UBig> = places.iter().map(part).collect();
        let b: UBig = parts.iter().sum();
        let shifts = over_a(&b);
        let starts = [false, true].map(|is_negated| {
            let start = |(place, &prime): (usize, &u32)| {
                let root = times(base.roots[place], inverses[place], prime);
                (if is_negated { prime - root } else { root } + prime - shifts[place] + half_width) % prime
            };
            base.primes.iter().enumerate().map(start).collect()
        });
        let parts = parts.iter().map(|part| (IBig::from(part * 2u8), over_a(&(part * 2u8)))).collect();
        Self { base, a, b: b.into(), places, parts, starts, visited: 1 }
    }

    /// Goes on to the next `b`, unless this was the last. One sign stays, since `-b` gives the same values.
    pub fn advance(&mut self) -> bool {
        let flipped = self.visited.trailing_zeros() as usize;
        if flipped + 1 == self.parts.len() {
            return false;
        }
        let ((twice, moves), becomes_negative) = (&self.parts[flipped], self.visited >> flipped & 2 == 0);
        self.b = if becomes_negative { &self.b - twice } else { &self.b + twice };
        for starts in &mut self.starts {
            for ((start, &by), &prime) in starts.iter_mut().zip(moves).zip(&self.base.primes) {
                let moved = *start + if becomes_negative { by } else { prime - by };
                *start = moved.min(moved.wrapping_sub(prime));
            }
        }
        self.visited += 1;
        true
    }
}
