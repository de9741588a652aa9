//! Arithmetic on the first terms of power series with rational coefficients.
//!
//! Quotients, powers and exponentials each obey a recurrence, which is quick if the operand has few terms. For dense ones,
//! [`Speed::Fast`] multiplies by Kronecker's substitution, and solves the recurrence by halves.

use dashu_base::{BitTest, Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig, Word};
use upto_limits::{Lease, Meter};

use super::Speed;
use crate::{Number, Result, check_size, product_cost};

/// Up to so many terms other than 0, a factor is multiplied term by term.
const FEW_TERMS: usize = 32;

/// Each result has as many terms as the first operand.
pub(super) struct Terms<'m> {
    pub meter: &'m Meter,
    pub speed: Speed,
    /// For the terms made so far.
    pub lease: Lease,
}

/// The terms other than 0, each with its exponent.
fn support(series: &[Number]) -> Vec<(usize, &Number)> {
    series.iter().enumerate().filter(|(_, term)| **term != Number::ZERO).collect()
}

impl Terms<'_> {
    /// Counts a new term against the limits.
    pub fn made(&mut self, term: Number) -> Result<Number> {
        let words = term.bits() / 64;
        self.meter.spend(if term.is_integer() { 2 + words / 4 } else { 30 + words * words })?;
        Ok(term)
    }

    fn kept(&mut self, term: Number) -> Result<Number> {
        if term.heap_bytes() > 0 {
            self.lease.resize(self.lease.bytes() + term.heap_bytes())?;
        }
        self.made(term)
    }

    fn add_product(&mut self, sum: &mut Number, a: &Number, b: &Number) -> Result<()> {
        if *a != Number::ZERO && *b != Number::ZERO {
            *sum = self.made(sum.plus(&a.times(b)?)?)?;
        }
        Ok(())
    }

    pub fn each(&mut self, length: usize, term: impl Fn(usize) -> Result<Number>) -> Result<Vec<Number>> {
        (0..length).map(|n| self.kept(term(n)?)).collect()
    }

    pub fn product(&mut self, a: &[Number], b: &[Number]) -> Result<Vec<Number>> {
        let product = self.partial_product(a, b, a.len())?;
        product.into_iter().map(|term| self.kept(term)).collect()
    }

    fn partial_product(&mut self, a: &[Number], b: &[Number], length: usize) -> Result<Vec<Number>> {
        let (first, second) = (support(a), support(b));
        if self.speed == Speed::Fast && first.len().min(second.len()) > FEW_TERMS {
            return self.by_substitution(a, b, length);
        }
        let mut product = vec![Number::ZERO; length];
        for (i, x) in first {
            for &(j, y) in second.iter().take_while(|(j, _)| i + j < length) {
                self.add_product(&mut product[i + j], x, y)?;
            }
        }
        Ok(product)
    }

    /// The numerators over the least common denominator, and that.
    fn cleared(&self, series: &[Number]) -> Result<(Vec<IBig>, UBig)> {
        let fractions: Vec<_> = series.iter().filter_map(Number::fraction).collect();
        let mut common = UBig::ONE;
        for fraction in fractions.iter().rev() {
            self.meter.spend(product_cost(common.bit_len() as u64))?;
            common *= fraction.denominator() / (&common).gcd(fraction.denominator());
            check_size(common.bit_len() as u64)?;
        }
        self.meter.memory().lease((series.len() * common.bit_len() / 8) as u64)?;
        Ok((
            fractions.iter().map(|fraction| fraction.numerator() * (&common / fraction.denominator())).collect(),
            common,
        ))
    }

    /// Each series is taken at `x = 2^(a whole number of words)`, so large that the terms of the product do not overlap.
    fn by_substitution(&mut self, a: &[Number], b: &[Number], length: usize) -> Result<Vec<Number>> {
        let ((a, first), (b, second)) = (self.cleared(a)?, self.cleared(b)?);
        let longest = |terms: &[IBig]| terms.iter().map(|term| term.unsigned_abs().bit_len()).max().unwrap_or(0);
        let width = (longest(&a) + longest(&b) + a.len().bit_len() + 1).div_ceil(Word::BITS as usize);
        let bits = ((a.len() + b.len()) * width) as u64 * u64::from(Word::BITS);
        let _room = self.meter.memory().lease(2 * bits)?;
        self.meter.spend(bits / 2)?;
        let packed = |terms: &[IBig]| {
            let mut words = [Sign::Positive, Sign::Negative].map(|_| vec![0; terms.len() * width]);
            for (n, (sign, own)) in terms.iter().map(IBig::as_sign_words).enumerate() {
                words[usize::from(sign == Sign::Negative)][n * width..][..own.len()].copy_from_slice(own);
            }
            IBig::from(UBig::from_words(&words[0])) - UBig::from_words(&words[1])
        };
        let product = packed(&a) * packed(&b);
        let ((sign, words), denominator) = (product.as_sign_words(), Number::from(first * second));
        let (mut digits, base, mut borrowed) = (words.chunks(width), IBig::ONE << (width * Word::BITS as usize), false);
        let next = |_| {
            let digit = IBig::from(UBig::from_words(digits.next().unwrap_or_default()) + u8::from(borrowed));
            borrowed = &digit * 2 >= base;
            self.made(Number::from(if borrowed { digit - &base } else { digit } * sign).over(&denominator)?)
        };
        (0..length).map(next).collect()
    }

    /// The series `b` with `b[n] = next(n, kernel[1]*b[n - 1] + ... + kernel[n]*b[0])`.
    fn solve(&mut self, kernel: &[Number], next: &dyn Fn(usize, Number) -> Result<Number>) -> Result<Vec<Number>> {
        let (mut terms, support) = (vec![Number::ZERO; kernel.len()], support(kernel));
        let longest = if self.speed == Speed::Fast && support.len() > FEW_TERMS { 4 * FEW_TERMS } else { usize::MAX };
        self.solve_block(&mut terms, 0, (kernel, &support, longest), next)?;
        Ok(terms)
    }

    /// On entry, the block holds the parts of its sums that come from the terms before it.
    fn solve_block(
        &mut self,
        block: &mut [Number],
        start: usize,
        kernel @ (dense, support, longest): (&[Number], &[(usize, &Number)], usize),
        next: &dyn Fn(usize, Number) -> Result<Number>,
    ) -> Result<()> {
        let length = block.len();
        if length > longest {
            let (lower, upper) = block.split_at_mut(length / 2);
            self.solve_block(lower, start, kernel, next)?;
            for (sum, part) in
                upper.iter_mut().zip(&self.partial_product(lower, &dense[..length], length)?[length / 2..])
            {
                *sum = self.made(sum.plus(part)?)?;
            }
            return self.solve_block(upper, start + length / 2, kernel, next);
        }
        for n in 0..length {
            let mut sum = block[n].clone();
            for &(k, factor) in support.iter().skip_while(|(k, _)| *k == 0).take_while(|(k, _)| *k <= n) {
                self.add_product(&mut sum, factor, &block[n - k])?;
            }
            block[n] = self.kept(next(start + n, sum)?)?;
        }
        Ok(())
    }

    /// The divisor's constant term must not be 0.
    pub fn quotient(&mut self, a: &[Number], b: &[Number]) -> Result<Vec<Number>> {
        self.solve(b, &|n, sum| a[n].minus(&sum)?.over(&b[0]))
    }

    /// `x` times the derivative.
    fn weighted(&mut self, a: &[Number]) -> Result<Vec<Number>> {
        self.each(a.len(), |n| a[n].times(&n.into()))
    }

    /// From `b' = a'*b`, with the constant term `first`.
    pub fn exp(&mut self, a: &[Number], first: &Number) -> Result<Vec<Number>> {
        let kernel = self.weighted(a)?;
        self.solve(&kernel, &|n, sum| if n == 0 { Ok(first.clone()) } else { sum.over(&n.into()) })
    }

    /// From `b' = a'/a`, with the constant term 0.
    pub fn log(&mut self, a: &[Number]) -> Result<Vec<Number>> {
        let weighted = self.weighted(a)?;
        let quotient = self.quotient(&weighted, a)?;
        self.each(a.len(), |n| quotient[n].over(&n.max(1).into()))
    }

    /// `a^exponent`, where `a[0]` is not 0 and its power is `first`.
    pub fn power(&mut self, a: &[Number], exponent: &Number, first: &Number) -> Result<Vec<Number>> {
        let support = support(a);
        if self.speed == Speed::Fast && support.len() > FEW_TERMS {
            return self.dense_power(a, exponent, first);
        }
        // J. C. P. Miller's recurrence, from `a*b' = exponent*a'*b`.
        let (mut terms, step) = (vec![first.clone()], exponent.plus(&Number::ONE)?);
        for n in 1..a.len() {
            let mut sum = Number::ZERO;
            for &(k, factor) in support[1..].iter().take_while(|(k, _)| *k <= n) {
                self.add_product(&mut sum, &step.times(&k.into())?.minus(&n.into())?.times(factor)?, &terms[n - k])?;
            }
            terms.push(self.kept(sum.over(&a[0].times(&n.into())?)?)?);
        }
        Ok(terms)
    }

    fn dense_power(&mut self, a: &[Number], exponent: &Number, first: &Number) -> Result<Vec<Number>> {
        let Some(count @ 1..) = exponent.small() else {
            let logarithm = self.log(a)?;
            let multiple = self.each(a.len(), |n| logarithm[n].times(exponent))?;
            return self.exp(&multiple, first);
        };
        let mut power = a.to_vec();
        for bit in (0..count.ilog2()).rev() {
            power = self.product(&power, &power)?;
            if count >> bit & 1 == 1 {
                power = self.product(&power, a)?;
            }
        }
        Ok(power)
    }
}
