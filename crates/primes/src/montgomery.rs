//! Montgomery's multiplication modulo an odd word, and the Miller-Rabin test that is built on it.
//!
//! A residue `x` is held as `x*2^64`, so a product must be divided by 2^64. Subtracting the multiple of the modulus
//! that has the same low word makes that division exact, and it is then only a shift.

/// Residues are held multiplied by 2^64.
pub(crate) struct Ring {
    modulus: u64,
    inverse: u64,
    pub one: u64,
}

/// The inverse of an odd number modulo 2^64. Each of Newton's steps doubles the correct bits.
pub(crate) const fn inverse(odd: u64) -> u64 {
    let (mut inverse, mut bits) = (odd.wrapping_mul(3) ^ 2, 5);
    while bits < 64 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
        bits *= 2;
    }
    inverse
}

impl Ring {
    pub fn new(modulus: u64) -> Self {
        Self { modulus, inverse: inverse(modulus), one: modulus.wrapping_neg() % modulus }
    }

    pub fn minus(&self, a: u64, b: u64) -> u64 {
        let (difference, borrowed) = a.overflowing_sub(b);
        if borrowed { difference.wrapping_add(self.modulus) } else { difference }
    }

    pub fn times(&self, a: u64, b: u64) -> u64 {
        let product = u128::from(a) * u128::from(b);
        let multiple = u128::from((product as u64).wrapping_mul(self.inverse)) * u128::from(self.modulus);
        self.minus((product >> 64) as u64, (multiple >> 64) as u64)
    }

    /// Whether the modulus is a strong probable prime to each of `bases`. Their powers are computed side by side, so
    /// that the processor can overlap the multiplications.
    fn passes<const N: usize>(&self, bases: [u64; N]) -> bool {
        let (twos, minus_one) = ((self.modulus - 1).trailing_zeros(), self.modulus - self.one);
        let odd = (self.modulus - 1) >> twos;
        let bases = bases.map(|base| ((u128::from(base) << 64) % u128::from(self.modulus)) as u64);
        let mut powers = bases;
        for bit in (0..odd.ilog2()).rev() {
            for (power, &base) in powers.iter_mut().zip(&bases) {
                *power = self.times(*power, *power);
                if odd >> bit & 1 == 1 {
                    *power = self.times(*power, base);
                }
            }
        }
        powers.into_iter().all(|power| {
            let squares = std::iter::successors(Some(power), |&power| Some(self.times(power, power)));
            power == self.one || squares.take(twos as usize).any(|square| square == minus_one)
        })
    }
}

/// Miller-Rabin for an odd number above 61, with bases that are known to leave no exception: Jaeschke's
/// for the two lower ranges, and the first twelve primes for all words.
pub(crate) fn is_odd_prime(n: u64) -> bool {
    let ring = Ring::new(n);
    ring.passes([2])
        && match n {
            ..4_759_123_141 => ring.passes([7, 61]),
            4_759_123_141..341_550_071_728_321 => ring.passes([3, 5, 7, 11, 13, 17]),
            _ => ring.passes([3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37]),
        }
}
