//! Questions about the digits of a number that need no list of them.

use dashu_base::{BitTest, DivRem};
use dashu_int::UBig;
use upto_limits::{Halt, Meter};

use crate::Number;
use crate::product_cost;

const LARGEST_BASE: u64 = 256;
/// How many words of the lowest digits are searched before the whole number is converted.
const LOW_WORDS: usize = 8;

/// The digits of a natural number in a small base.
pub struct Digits {
    value: UBig,
    base: u64,
    /// How many digits fit a word.
    per_word: u32,
}

impl Digits {
    /// `None` unless `value` is a natural number and `base` is an integer from 2 to 256.
    pub fn new(value: &Number, base: &Number) -> Option<Self> {
        let base = u64::try_from(base.small()?).ok().filter(|base| (2..=LARGEST_BASE).contains(base))?;
        Some(Self { value: value.integer()?.try_into().ok()?, base, per_word: u64::MAX.ilog(base) })
    }

    /// The result of `total = weight*total + digit` for each digit, from the lowest. 0 has no digit here. `None` unless
    /// the total is an integer, the weight is from 1 to the base, and the numbers are far from the limit.
    pub fn weighed_from_the_lowest(
        mut self,
        total: &Number,
        weight: i64,
        meter: &Meter,
    ) -> Result<Option<Number>, Halt> {
        let weight = u64::try_from(weight).ok().filter(|weight| (1..=self.base).contains(weight));
        let is_modest = self.value.bit_len() as u64 + total.bits() < crate::MAX_BITS / 2;
        let Some((mut total, weight)) = total.integer().zip(weight).filter(|_| is_modest) else { return Ok(None) };
        while !self.value.is_zero() {
            meter.spend(20 + self.value.bit_len() as u64 / 32)?;
            let (rest, mut word) = self.value.div_rem(self.base.pow(self.per_word));
            let (mut part, mut scale) = (0, 1);
            for _ in 0..if rest.is_zero() { word.ilog(self.base) + 1 } else { self.per_word } {
                // Dividing by a constant is several times quicker.
                let (higher, digit) = if self.base == 10 { word.div_rem(10u64) } else { word.div_rem(self.base) };
                (word, part, scale) = (higher, part * weight + digit, scale * weight);
            }
            (total, self.value) = (total * scale + part, rest);
        }
        Ok(Some(total.into()))
    }

    /// Whether some digit passes the test. The lowest digits are tried first, since in a long number one of them
    /// usually does.
    pub fn any(mut self, test: impl Fn(i64) -> bool, meter: &Meter) -> Result<bool, Halt> {
        let full_word = self.base.pow(self.per_word);
        for _ in 0..LOW_WORDS {
            if self.value < UBig::from(full_word) {
                break;
            }
            meter.spend(self.value.bit_len() as u64 / 64)?;
            let (rest, word) = self.value.div_rem(full_word);
            self.value = rest;
            if self.spell(word, &mut [0; 64]).iter().any(|&digit| test(digit.into())) {
                return Ok(true);
            }
        }
        Ok(self.tally(meter)?.into_iter().any(|(digit, _)| test(digit)))
    }

    /// Each digit that occurs, with its count, in the order of first appearance.
    pub fn tally(&self, meter: &Meter) -> Result<Vec<(i64, i64)>, Halt> {
        let _lease = meter.memory().lease(self.value.bit_len() as u64)?;
        let (mut counts, mut order) = ([0; LARGEST_BASE as usize], Vec::new());
        for word in self.words(meter)? {
            meter.spend(self.per_word.into())?;
            for &digit in self.spell(word, &mut [0; 64]) {
                let count = &mut counts[usize::from(digit)];
                if *count == 0 {
                    if digit == 0 && order.is_empty() {
                        continue;
                    }
                    order.push(digit);
                }
                *count += 1;
            }
        }
        if order.is_empty() {
            return Ok(vec![(0, 1)]);
        }
        Ok(order.into_iter().map(|digit| (digit.into(), counts[usize::from(digit)])).collect())
    }

    /// The digits of one word, with leading zeros.
    fn spell<'d>(&self, mut word: u64, digits: &'d mut [u8; 64]) -> &'d [u8] {
        let digits = &mut digits[..self.per_word as usize];
        for digit in digits.iter_mut().rev() {
            // Base 10 is singled out because the compiler turns division by a constant into a multiplication.
            let rest = if self.base == 10 { word / 10 } else { word / self.base };
            (*digit, word) = ((word - rest * self.base) as u8, rest);
        }
        digits
    }

    /// The digits in base `base^per_word`, the highest first, found by splitting the number in halves repeatedly.
    fn words(&self, meter: &Meter) -> Result<Vec<u64>, Halt> {
        let (mut powers, mut power) = (Vec::new(), UBig::from(self.base.pow(self.per_word)));
        while power <= self.value {
            meter.spend(product_cost(power.bit_len() as u64))?;
            let square = power.sqr();
            powers.push(std::mem::replace(&mut power, square));
        }
        let mut parts = vec![self.value.clone()];
        for power in powers.iter().rev() {
            let mut halves = Vec::with_capacity(2 * parts.len());
            for part in parts {
                meter.spend(product_cost(part.bit_len() as u64))?;
                let (high, low) = part.div_rem(power);
                if !(high.is_zero() && halves.is_empty()) {
                    halves.push(high);
                }
                halves.push(low);
            }
            parts = halves;
        }
        Ok(parts.into_iter().map(|part| part.try_into().expect("each part is below a word's power")).collect())
    }
}
