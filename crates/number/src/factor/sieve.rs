//! The self-initialising quadratic sieve, with one large prime.
//!
//! It collects squares that are congruent modulo `n` to products of small primes. Once there are more than there are primes,
//! some of them multiply to `x^2 = y^2`, and `x - y` has a factor in common with `n` half of the time.

use std::collections::HashMap;

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::fast_div::ConstDivisor;
use dashu_int::{IBig, UBig};
use upto_limits::Meter;

use super::polynomials::{Base, Leads, Polynomial};
use super::{dependencies, splitting};
use crate::Result;

/// For numbers of up to so many bits: the size of the base, half the length of the interval, and how many elliptic curves
/// cost a small part of the sieve's time.
const SIZES: [(usize, usize, u32, u64); 12] = [
    (80, 80, 1 << 12, 0),
    (100, 150, 1 << 13, 0),
    (116, 260, 1 << 14, 0),
    (128, 400, 1 << 14, 1),
    (140, 600, 1 << 14, 2),
    (154, 950, 1 << 15, 8),
    (170, 1600, 1 << 15, 20),
    (186, 2600, 1 << 15, 40),
    (200, 4000, 1 << 16, 55),
    (216, 6000, 1 << 16, 100),
    (232, 9000, 1 << 17, 170),
    (256, 14_000, 1 << 17, 330),
];
/// Smaller primes take long to sieve with, and add little.
const LEAST_SIEVED: u32 = 40;
/// About how many bits of a value they and the rounding of logarithms account for.
const UNSIEVED_BITS: usize = 13;
/// A cofactor is kept if it is below this multiple of the largest prime, in the hope of meeting it again.
const LARGE_PRIMES: u64 = 64;
const SPARE_RELATIONS: usize = 32;

/// `root^2` is `large^2` times these factors. The factor 0 is -1, and the factor `i + 1` is prime `i` of the base.
#[derive(Clone)]
struct Relation {
    root: IBig,
    factors: Vec<u32>,
    large: u64,
}

fn sizes(n: &UBig) -> Option<(usize, usize, u32, u64)> {
    SIZES.into_iter().find(|row| n.bit_len() <= row.0)
}

/// `None` if the number is too long for the sieve.
pub(super) fn curves_to_try_first(n: &UBig) -> Option<u64> {
    sizes(n).map(|row| row.3)
}

/// `n` must be odd and no power.
pub(super) fn divisor(n: &UBig, meter: &Meter) -> Result<Option<UBig>> {
    let Some((_, size, half_width, _)) = sizes(n) else { return Ok(None) };
    meter.spend(400 * size as u64)?;
    let base = Base::new(n, size);
    if let Some(&prime) = base.primes.iter().find(|&&prime| n % prime == 0) {
        return Ok(Some(prime.into()));
    }
    let Some(relations) = collect(&base, half_width, meter)? else { return Ok(None) };
    let vectors: Vec<_> = relations.iter().map(|relation| &relation.factors[..]).collect();
    let ring = ConstDivisor::new(n.clone());
    for subset in dependencies::find(&vectors, base.primes.len() + 1, meter)? {
        meter.spend(100 * subset.len() as u64)?;
        let (mut x, mut y, mut exponents) = (ring.reduce(1u8), ring.reduce(1u8), vec![0u32; base.primes.len() + 1]);
        for relation in subset.into_iter().map(|index| &relations[index]) {
            (x, y) = (x * ring.reduce(relation.root.clone()), y * ring.reduce(relation.large));
            relation.factors.iter().for_each(|&factor| exponents[factor as usize] += 1);
        }
        for (&prime, exponent) in base.primes.iter().zip(&exponents[1..]) {
            y *= ring.reduce(prime).pow(&(exponent / 2).into());
        }
        if let Some(divisor) = splitting((x - y).residue(), n) {
            return Ok(Some(divisor));
        }
    }
    Ok(None)
}

fn collect(base: &Base, half_width: u32, meter: &Meter) -> Result<Option<Vec<Relation>>> {
    let largest = LARGE_PRIMES * u64::from(base.primes[base.primes.len() - 1]);
    let bits = base.multiple.bit_len() / 2 + half_width.ilog2() as usize - largest.bit_len() - UNSIEVED_BITS;
    let logarithms: Vec<u8> = base.primes.iter().map(|&prime| f64::from(prime).log2().round() as u8).collect();
    let first = base.primes.partition_point(|&prime| prime < LEAST_SIEVED);
    let (mut relations, mut partial) = (Vec::new(), HashMap::<u64, Relation>::new());
    let (mut leads, mut sums, mut lease) =
        (Leads::new(base, half_width), vec![0u8; 2 * half_width as usize], meter.memory().empty_lease());
    while let Some(mut polynomial) = leads.next() {
        lease.cover(300 * (relations.len() + partial.len()) as u64)?;
        loop {
            meter.spend(u64::from(half_width) / 4)?;
            // The top bit of a sum is set once it has enough bits.
            sums.fill(128 - bits as u8);
            for (place, (&prime, &logarithm)) in base.primes.iter().zip(&logarithms).enumerate().skip(first) {
                add_at_multiples(
                    &mut sums,
                    polynomial.starts.each_ref().map(|starts| starts[place] as usize),
                    prime as usize,
                    logarithm,
                );
            }
            let chunks = sums
                .chunks_exact(64)
                .enumerate()
                .filter(|(_, chunk)| chunk.iter().fold(0, |all, sum| all | sum) >= 128);
            for at in chunks.flat_map(|(index, _)| 64 * index..64 * index + 64).filter(|&at| sums[at] >= 128) {
                match relation_at(base, &polynomial, at as u32, half_width).filter(|relation| relation.large < largest)
                {
                    Some(relation) if relation.large == 1 => relations.push(relation),
                    Some(relation) => match partial.get(&relation.large) {
                        Some(other) => relations.push(Relation {
                            root: relation.root * &other.root,
                            factors: [&relation.factors[..], &other.factors].concat(),
                            large: relation.large,
                        }),
                        None => drop(partial.insert(relation.large, relation)),
                    },
                    None => {}
                }
            }
            if relations.len() > base.primes.len() + SPARE_RELATIONS {
                return Ok(Some(relations));
            }
            if !polynomial.advance() {
                break;
            }
        }
    }
    Ok(None)
}

#[inline]
fn add_at_multiples(sums: &mut [u8], [first, second]: [usize; 2], prime: usize, logarithm: u8) {
    let (mut low, mut high) = (first.min(second), first.max(second));
    while high < sums.len() {
        sums[low] = sums[low].wrapping_add(logarithm);
        sums[high] = sums[high].wrapping_add(logarithm);
        (low, high) = (low + prime, high + prime);
    }
    if let Some(sum) = sums.get_mut(low) {
        *sum = sum.wrapping_add(logarithm);
    }
}

/// Here `large` is the cofactor itself, and not yet its square. `None` if that is longer than a word.
fn relation_at(base: &Base, polynomial: &Polynomial, at: u32, half_width: u32) -> Option<Relation> {
    let root = IBig::from(i64::from(at) - i64::from(half_width)) * &polynomial.a + &polynomial.b;
    let value = IBig::from(root.sqr()) - &base.multiple;
    let mut factors = Vec::from_iter((value.sign() == Sign::Negative).then_some(0));
    let mut rest = value.unsigned_abs();
    let [first, second] = &polynomial.starts;
    let is_hit = |&place: &usize| [first[place], second[place]].contains(&(at % base.primes[place]));
    for place in [0].into_iter().chain(polynomial.places.iter().copied()).chain((1..base.primes.len()).filter(is_hit)) {
        let count = rest.remove_word(base.primes[place].into())?;
        factors.extend(std::iter::repeat_n(place as u32 + 1, count));
    }
    Some(Relation { root, factors, large: rest.try_into().ok()? })
}
